#include "cli/shared_options.h"

const struct option_spec output_option_specs[] = {
    {"json", 0, OPTION_FLAG, offsetof(struct output_options, json), NULL,
     "print JSON, a line for each result"},
    {"quiet", 'q', OPTION_FLAG, offsetof(struct output_options, quiet), NULL,
     "show no progress or notes"},
    {0},
};

const char *output_format(const struct output_options *options, const char *format,
                          const char *const *known, GError **error) {
    if (!format)
        return options->json ? "json" : "table";
    if (options->json && !g_str_equal(format, "json"))
        bad_input(error, "--json and --format %s ask for different things; give one", format);
    else if (!g_strv_contains(known, format))
        fail_unknown(error, "format", format, known);
    else
        return format;
    return NULL;
}

const struct option_spec results_option_specs[] = {
    {"results", 'o', OPTION_TEXT, offsetof(struct results_options, folder), "DIR",
     "the results folder (default: results)"},
    {0},
};

const char *results_folder(const struct results_options *options) {
    return options->folder ? options->folder : "results";
}
