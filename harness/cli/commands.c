#include "cli/command.h"

/* One row for each command, in the order of the help. */
// clang-format off
#define COMMANDS(ROW) \
    ROW(score) \
    ROW(run) \
    ROW(grade) \
    ROW(compare) \
    ROW(rate) \
    ROW(show) \
    ROW(merge) \
    ROW(leaderboard) \
    ROW(report) \
    ROW(list) \
    ROW(init) \
    ROW(doctor)
// clang-format on

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,

COMMANDS(DECLARE)
const struct command *const commands[] = {COMMANDS(ADDRESS) NULL};
