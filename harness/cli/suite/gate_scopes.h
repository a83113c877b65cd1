/* A command's gates. Those of the command line watch every run, and each of a suite's watches the
 * runs of the task, the model or the suite that it stands in. */
#pragma once

#include "cli/suite/assignment.h"

typedef struct gate_scopes gate_scopes;

gate_scopes *gate_scopes_new(const struct gate_options *typed);
void gate_scopes_free(gate_scopes *self);

/* Before any work: notes the metrics of an assignment's plans, and then refuses the gates that
 * would meet none. */
void gate_scopes_plan(gate_scopes *self, const assignment *given, const GPtrArray *plans);
void gate_scopes_validate(const gate_scopes *self, problems *found);

/* Afterwards: notes each run's summary, which it borrows, and then checks them all. */
void gate_scopes_watch(gate_scopes *self, const assignment *given, summary *result);
bool gate_scopes_check(const gate_scopes *self, GError **error);
