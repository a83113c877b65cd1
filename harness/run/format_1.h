/*
 * Runs that release 0.1.0 stored. Their lines hold no digest of a request, so what was asked is
 * known only from the record's `key` and each line's digest of its item.
 */
#pragma once

#include "run/plan.h"
#include "store/output_log.h"
#include "task/prompt.h"

bool is_from_first_release(const json_t *record);

/* Whether that live run made its requests from its items just as `record` will, at any address. */
bool first_release_asked_alike(const plan *self, const prompts *asked, const json_t *record,
                               const json_t *earlier);

/* Whether that judged run was of the same file as `record`, read against the same items. */
bool first_release_read_alike(const plan *self, const json_t *record, const json_t *earlier);

/* Reads again, as a reply is read today, a line of that release's live run whose reasoning it did
 * not know and may have cut at a stop string. One with no answer becomes a failure. Lines of other
 * runs are left alone, and `record` may be NULL. Any thread. */
void first_release_mend_reply(const json_t *record, struct log_line *line, arena *memory);

/*
 * Writes the logs of verdicts of the folder `from` into `to`, which may be the same one. Each of
 * that release's verdicts gains the digests of score/judge/verdicts.h. The one with the reference
 * is left out unless the same field was the reference: the run's summary shows that, and without a
 * summary `same_reference` decides.
 */
bool carry_verdicts(const plan *self, const char *from, const json_t *its_record, const char *to,
                    bool same_reference, GError **error);
