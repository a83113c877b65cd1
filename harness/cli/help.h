/* Help, the man page and bash completion, all from the table of commands. */
#pragma once

#include "cli/command.h"

void help_print_overview(void);
void help_print_command(const struct command *command);
void help_print_man_page(void);
void help_print_completion(void);
