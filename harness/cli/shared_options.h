/* Options that several commands take. */
#pragma once

#include "cli/command.h"

struct output_options {
    bool json;
    bool quiet;
};
extern const struct option_spec output_option_specs[];

/* The format that --json or a --format, which may be NULL, asks for; with neither, "table". NULL
 * when it is not one of `known`, which ends with NULL. */
const char *output_format(const struct output_options *options, const char *format,
                          const char *const *known, GError **error);

struct results_options {
    const char *folder;
};
extern const struct option_spec results_option_specs[];

/* The folder asked for, or "results". */
const char *results_folder(const struct results_options *options);
