/* Nothing given is ignored: an option or a setting that can have no effect is refused. */
#pragma once

#include "cli/command.h"
#include "run/plan.h"

/* Where a command's outputs come from. */
enum mode {
    FROM_FILES = 1,
    FROM_RUNS = 2,
    FROM_ENDPOINT = 4, /* with --dry-run too, which takes the options of the run that it shows */
    WRITING_BATCH = 8,
    CHECKING = 16,
};

/* `given` is from options_given, and `modes` a set of enum mode. An option need have an effect on
 * only one of the plans. */
bool check_effects(const GArray *given, unsigned modes, const GPtrArray *plans, GError **error);

/* The same for one option, without the tasks' own settings. */
bool check_effect(const struct option_spec *spec, unsigned modes, const GPtrArray *plans,
                  GError **error);

/* Those settings alone. */
bool check_task_settings(const plan *self, const GArray *given, GError **error);
