/* A suite can come from anyone, so it sends none of the user's keys anywhere unasked. The rules are
 * those for a task's scorers, in model/endpoint/consent.h. */
#pragma once

#include "cli/suite/assignment.h"

/* Marks the addresses that the suite chose, gives each its provider's key, and refuses any other
 * key that the user has not allowed there. */
bool settle_keys(assignment *self, GError **error);
