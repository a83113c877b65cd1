/* Which folder a run goes on in: that of an earlier one whose replies it can use, or a new one. */
#pragma once

#include "model/model.h"
#include "run/line_matching.h"
#include "run/plan.h"

/* A live run that is about to start. Everything in it is borrowed. */
struct live_wish {
    const plan *plan;
    const json_t *record;
    const model *model;
    const prompts *prompts;
    const guint64 *requests; /* from model_requests */
};

/*
 * Its folder, whose log holds, under today's ids, every reply that it may reuse and no other. Those
 * come from the earlier run that has most of them: an unfinished one at the same address, a
 * finished one with the record's `together`, or with --resume any. The run goes on in that folder,
 * unless a reply there would be lost; then the folder stays as it is, and the rest are copied to a
 * new one.
 */
run_folder *resume_live(const struct live_wish *wish, GError **error);

/* New, and changing nothing: the replies that resume_live would take over, and the *path of their
 * run. NULL where there are none, or another process is using them. */
matching *find_reusable(const struct live_wish *wish, char **path);

/* New: where in a log the replies to the run's requests are. */
matching *match_requests(const struct live_wish *wish, output_log *log, GError **error);

/* For saved outputs, whose record has `file` or `rescored_from`. Only a judge's verdicts are paid
 * for, so it is a new folder unless the plan has a judge and such outputs have an unfinished run
 * with verdicts under this name. A new one gets the verdicts of the same command's finished run,
 * while another run of that command is incomplete, or the latest ones where the scorers or metrics
 * have changed. The caller writes the outputs afresh either way.
 */
run_folder *resume_saved(const plan *self, const json_t *record, GError **error);

/* New: the paths of the runs whose marks a run in this folder may reuse. A finished run's are
 * reused only when that is asked for, or when a file is scored again with other scorers or metrics.
 */
GPtrArray *runs_with_marks(const plan *self, const run_folder *folder);

/* Whether a folder holds any of a judge's verdicts. */
bool holds_verdicts(const run_folder *folder);

/* New: the stop strings that would end a live reply, which a batch cannot always carry; it ends
 * with NULL. */
char **batch_stops(const plan *self, GError **error);
