/* Which folder a run goes on in: that of an earlier one whose replies it can use, or a new one. */
#pragma once

#include "run/plan.h"

/* For saved outputs, whose record has `file` or `rescored_from`. Only a judge's verdicts are paid
 * for, so it is a new folder unless the plan has a judge and the same outputs have an unfinished
 * run under this name. The caller writes the outputs afresh either way. */
run_folder *resume_saved(const plan *self, const json_t *record, GError **error);

/* Whether a folder holds any of a judge's verdicts. */
bool holds_verdicts(const run_folder *folder);

/* New: the stop strings that would end a live reply, which a batch cannot always carry; it ends with
 * NULL. */
char **batch_stops(const plan *self, GError **error);
