/* The verdicts that a judge's log holds already, found by their requests. One thread at a time. */
#pragma once

#include "store/output_log.h"

typedef struct verdicts verdicts;

verdicts *verdicts_new(void);
void verdicts_free(verdicts *self);

/* Add them all before the first call of the two below. */
void verdicts_add(verdicts *self, guint64 digest, const struct log_line *line);

/* Finds a verdict with this digest, by preference that sample's own. Each is given out once, so
 * that samples which are alike each keep a verdict. */
bool verdicts_take(verdicts *self, guint64 digest, const char *id, size_t sample,
                   struct log_place *place);

/* Whether the log has any line, if only a failure, with this digest. */
bool verdicts_mention(verdicts *self, guint64 digest);

/*
 * Release 0.1.0 stored no digest of a request. This one, of what the request was made from, stands
 * in for it: as a line's `of_output` with a NULL reference, and its `of_reference` with one.
 */
guint64 judged_digest(guint64 item_digest, tm_text answer, const value *reference);
