#include "cli/code_options.h"

#include "base/limits.h"

#define AT(member) offsetof(struct code_options, member)

const struct option_spec code_option_specs[] = {
    {"language", 0, OPTION_TEXT, AT(language), "NAME",
     "the language of the answers, in place of the task's"},
    {"python", 0, OPTION_TEXT, AT(python), "PATH",
     "the Python interpreter, such as a virtual environment's (default: python3)"},
    {"timeout", 0, OPTION_NUMBER, AT(timeout), "SECONDS",
     "CPU time for each program (default: the task's, or 3)", 0.001, LIMIT_CODE_SECONDS},
    {"unsafe-no-sandbox", 0, OPTION_FLAG, AT(unsafe_no_sandbox), NULL,
     "let programs reach your files and the network"},
    {0},
};
