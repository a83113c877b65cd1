#include "cli/shared_options.h"

const struct option_spec output_option_specs[] = {
    {"json", 0, OPTION_FLAG, offsetof(struct output_options, json), NULL,
     "print JSON, a line for each result"},
    {"quiet", 'q', OPTION_FLAG, offsetof(struct output_options, quiet), NULL,
     "show no progress or notes"},
    {0},
};

const struct option_spec results_option_specs[] = {
    {"results", 'o', OPTION_TEXT, offsetof(struct results_options, folder), "DIR",
     "the results folder (default: results)"},
    {0},
};

const char *results_folder(const struct results_options *options) {
    return options->folder ? options->folder : "results";
}
