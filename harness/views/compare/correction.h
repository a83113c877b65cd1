/* Allowing for the number of tests in a comparison of two names. */
#pragma once

#include "base/json.h"

/*
 * Gives each test of a task or a group its `p_corrected`, and the `outcome` and `verdict` that
 * follow from that; and then gives the whole its own. Tasks and groups are two families under
 * Holm's correction, with half of the level each, so that many groups do not hide a task's
 * difference. The chance of any false finding is at most SIGNIFICANCE.
 */
void correct_tests(json_t *outcome);

/* Whether a test's outcome is that the two differ. */
bool is_finding(const json_t *test);
