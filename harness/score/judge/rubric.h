/* What a judge is asked, and how its words become a score. */
#pragma once

#include "task/section.h"

extern const struct key_spec rubric_keys[];

/* The built-in rubric that a judge's section names, or NULL. */
const char *rubric_name(const struct section *self);

/* New: the section, checked, with a built-in rubric's keys filled in: {rubric, system, input,
 * max_tokens}, and `scale` ([worst, best]) or `labels` (each to a score). */
json_t *rubric_load(const struct section *self, GError **error);

/* New: the rubric's text with the instruction that says how to give the verdict. */
char *rubric_instruct(const json_t *rubric, const char *rendered);

/* Sets *score, from 0 to 1, or returns false when the words hold no verdict. */
bool rubric_read_verdict(const json_t *rubric, const char *words, double *score);
