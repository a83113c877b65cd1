#include "base/caller.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "cli/help.h"

#include <poll.h>
#include <sandbox.h>
#include <signal.h>
#include <stdio.h>
#include <textmetrics.h>
#include <unistd.h>

static void print_version(void) {
    say("assay %s\n", tm_version());
}

static const struct {
    const char *word;
    void (*print)(void);
} notices[] = {
    {"--help", help_print_overview}, {"-h", help_print_overview},
    {"help", help_print_overview},   {"--version", print_version},
    {"--man", help_print_man_page},  {"--completion", help_print_completion},
};

static const struct command *find_command(const char *name, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct command *const *command = commands; *command; command++) {
        if (g_str_equal(name, (*command)->name))
            return *command;
        g_ptr_array_add(names, (void *)(*command)->name);
    }
    g_ptr_array_add(names, NULL);
    fail_unknown(error, "command", name, (const char *const *)names->pdata);
    return NULL;
}

static bool dispatch(int argc, char **argv, GError **error) {
    if (argc < 2) {
        help_print_overview();
        return bad_input(error, "name a command");
    }
    bool asks_about_command = argc > 2 && g_str_equal(argv[1], "help");
    for (size_t i = 0; i < G_N_ELEMENTS(notices) && !asks_about_command; i++) {
        if (g_str_equal(argv[1], notices[i].word)) {
            notices[i].print();
            return true;
        }
    }
    const struct command *command = find_command(argv[1 + asks_about_command], error);
    if (command && asks_about_command)
        help_print_command(command);
    return command && (asks_about_command || command_run(command, argc - 1, argv + 1, error));
}

/* GLib sets these up on first use, and two threads that get there together can misread a number. */
static void warm_up_glib(void) {
    g_ascii_strtoll("0", NULL, 10);
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, ""));
}

static void do_nothing(int signal_number) {
    (void)signal_number;
}

/* A closed pipe or a limit on file size then fails one write, rather than end a run halfway.
 * Unlike SIG_IGN, a handler does not pass to the programs that the sandbox runs. */
static void survive_failed_writes(void) {
    const struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

/* A reader that has had enough, such as `head`, is no fault. */
static bool finish_output(GError **error) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    if ((fflush(stdout) == 0 && !ferror(stdout)) ||
        (poll(&output, 1, 0) == 1 && output.revents & (POLLERR | POLLHUP)))
        return true;
    g_clear_error(error);
    return fail_errno(error, STATUS_FAILURE, "write", "standard output");
}

int main(int argc, char **argv) {
    /* The program spawns itself, with an empty environment, as each sandbox's supervisor. */
    if (argc == 2 && g_str_equal(argv[1], SB_SUPERVISOR_ARGUMENT)) {
        if (!environ[0])
            return sb_supervise();
        warn(SB_SUPERVISOR_ARGUMENT " is for assay's own use; `assay doctor` tries the sandbox");
        return STATUS_BAD_INPUT;
    }
    memory_install();
    warm_up_glib();
    survive_failed_writes();
    caller_attach();
    g_autoptr(GError) error = NULL;
    bool done = dispatch(argc, argv, &error);
    if (finish_output(&error) && done)
        return STATUS_DONE;
    if (!caller_tell(error->message))
        warn("%s", error->message);
    return (int)error_status(error);
}
