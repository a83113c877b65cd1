/* The numbers of a card, as its cells. */
#pragma once

#include "base/json.h"

/* Whether a board's metric runs from 0 to 1, and so is shown in percent. */
bool is_in_percent(const json_t *board);

/* New: the cell of a {value, ci95}. */
json_t *figure_cell(const json_t *estimate, bool in_percent);

/* Whether the scores of a list of boards share a scale and are independent, so that they have an
 * average: all are percentages of right answers or of one metric, and there are several tasks, on
 * different items. */
bool can_average(const json_t *boards);

/* New: the {value, ci95} of a model's mean over such boards, in which each task counts once. */
json_t *average_of(const json_t *boards, const char *model);
