/* A task's variants in one ranking. Each has a board of its own, since its prompt differs; here the
 * prompt is what is being compared, so their runs are set side by side. */
#pragma once

#include "base/json.h"

/*
 * New: a board for each set of boards of TASK and TASK@VARIANT that agree in their items and in
 * their ranking metric, apart from its extractor. An entry's `model` is "VARIANT / MODEL", and it
 * also has `variant` and `run`, which is its TASK/NAME. One in `earlier`, which may be NULL, is
 * reused while its runs are the same.
 */
json_t *variants_rank(const json_t *boards, const json_t *earlier);
