/* Options that several commands take. */
#pragma once

#include "cli/command.h"
#include "score/scoring.h"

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

/* For struct scoring_options: -m, -j, --limit, --stem, --extract, --on-error and the like. */
extern const struct option_spec scoring_option_specs[];

/* For struct field_names: --id-field and the like. */
extern const struct option_spec field_option_specs[];
