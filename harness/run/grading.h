/*
 * `assay grade`: outputs come as lines, in any order and any number for an item, and each is
 * answered with its own scores. They are read, marked and measured by the steps that a run takes,
 * but each as the only sample of its item, and nothing is summed or stored.
 */
#pragma once

#include "run/plan.h"

/* Answers standard input on standard output until it ends. Fails as incomplete if any line got an
 * error in place of scores. */
bool grade_input(const plan *self, GError **error);
