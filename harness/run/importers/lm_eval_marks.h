/*
 * What a log of lm-evaluation-harness is scored by. Each line has the values that its run gave the
 * document, and many come from a task's own code, so only they can give that run's figures.
 */
#pragma once

#include "run/plan.h"

/* Binds a plan's metrics for a log. Of the names in `asked`, those that the library lacks may be
 * the log's own. Without `asked`, they are all that the log names. */
bool lm_eval_bind(plan *planned, row_file *log, char *const *asked, GError **error);

/* ---- From lm_eval.c ------------------------------------------------------------------------- */

/* The library's metrics that suit a line's requests, separated by commas. */
const char *lm_eval_usual_metrics(const value *record);

/* The name of the value that is a line's verdict; NULL if it has none. */
const char *lm_eval_verdict_name(const value *record);

/* Sets a row's choices, log-likelihoods and reference. False unless the line has them all. */
bool lm_eval_read_choices(const value *record, arena *memory, struct row *row);
