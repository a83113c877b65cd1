/* Options that several commands take. */
#pragma once

#include "cli/command.h"

struct output_options {
    bool json;
    bool quiet;
};
extern const struct option_spec output_option_specs[];

struct results_options {
    const char *folder;
};
extern const struct option_spec results_option_specs[];

/* The folder asked for, or "results". */
const char *results_folder(const struct results_options *options);
