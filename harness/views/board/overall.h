/* One ranking across tasks. Their metrics share no scale, so it is made of ranks. */
#pragma once

#include "base/json.h"

/*
 * New: {boards, entries: [{rank, model, mean_rank, values, tied_with}]} for the models that ran
 * every task, or NULL with under two tasks or no such model. `boards` are the positions of the
 * boards used: each task's first. Models are tied when they are tied on all of those.
 */
json_t *overall_rank(const json_t *boards);
