/* The options of tasks that run generated code. */
#pragma once

#include "cli/command.h"
#include "score/code/code_tests.h"

/* For struct code_options. */
extern const struct option_spec code_option_specs[];
