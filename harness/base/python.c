#include "base/python.h"

#include "base/memory.h"
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* -c puts the working folder first on the path, where a stray json.py would be run. */
#define LAUNCHER "import sys; sys.path = [p for p in sys.path if p]; exec(sys.argv.pop())"

static const char *named_by(const char *variable) {
    const char *interpreter = g_getenv(variable);
    return interpreter && *interpreter ? interpreter : NULL;
}

const char *python_chosen(const char *option) {
    return option ? option : named_by("ASSAY_PYTHON");
}

const char *python_with_pyarrow(void) {
    return python_chosen(named_by("ASSAY_PYARROW_PYTHON"));
}

/* New. */
static char **child_environment(const struct python_launch *launch) {
    static const char *const kept[] = {
        "PATH",       "HOME",           "TMPDIR",           "LD_LIBRARY_PATH", "PYTHONPATH",
        "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "VIRTUAL_ENV",     "CONDA_PREFIX",
        "PYENV_ROOT", "PYENV_VERSION",  "EBPYTHONPREFIXES"};
    char **environment = g_environ_setenv(NULL, "PYTHONUTF8", "1", true);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), true);
    g_auto(GStrv) names = g_listenv();
    for (const char *const *pattern = launch->variables; pattern && *pattern; pattern++)
        for (char **name = names; *name; name++)
            if (g_pattern_match_simple(*pattern, *name))
                environment = g_environ_setenv(environment, *name, g_getenv(*name), true);
    for (size_t i = 0; i < G_N_ELEMENTS(launch->withheld); i++)
        if (launch->withheld[i] && !strchr(launch->withheld[i], '='))
            environment = g_environ_unsetenv(environment, launch->withheld[i]);
    /* A set is then in the same order on every run, and so is what a script makes of it. */
    return g_environ_setenv(environment, "PYTHONHASHSEED", "0", true);
}

/* Starts the script on these streams, with its standard error in a new *log. */
static bool spawn(const struct python_launch *launch, int input, int output, int *log, pid_t *child,
                  GError **error) {
    if ((*log = file_open_spool()) < 0)
        return fail_errno(error, STATUS_FAILURE, "write a temporary file in", g_get_tmp_dir());
    g_auto(GStrv) environment = child_environment(launch);
    const char *program = launch->interpreter ? launch->interpreter : PYTHON;
    const char *arguments[] = {program, "-c", LAUNCHER, launch->script, NULL};
    const int streams[] = {input, output, *log};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; stream++)
        posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    int code = posix_spawnp(child, program, &actions, NULL, (char *const *)arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    if (code == ENOENT && !launch->interpreter)
        return bad_input(error, "%s", launch->without_python);
    return !code || fail(error, launch->interpreter ? STATUS_BAD_INPUT : STATUS_FAILURE,
                         "cannot run %s: %s", program, g_strerror(code));
}

static bool copy_output(int from, new_file *output, GError **error) {
    char buffer[1 << 16];
    for (ssize_t size; (size = read(from, buffer, sizeof buffer));) {
        if (size < 0 && errno != EINTR)
            return fail_errno(error, STATUS_FAILURE, "read from", PYTHON);
        if (size > 0 && !new_file_write(output, buffer, (size_t)size, error))
            return false;
    }
    return true;
}

/* Sets the error for a child that ended with this wait status, having written to `log`. */
static bool fail_child(int status, int log, GError **error) {
    if (WIFSIGNALED(status))
        return fail(error, STATUS_FAILURE, PYTHON " was ended by a signal (%s)",
                    g_strsignal(WTERMSIG(status)));
    char tail[2048] = "";
    off_t start = lseek(log, 0, SEEK_END) - (off_t)sizeof tail + 1;
    if (pread(log, tail, sizeof tail - 1, MAX(start, 0)) <= 0)
        return fail(error, STATUS_FAILURE, PYTHON " exited with status %d", WEXITSTATUS(status));
    const char *line_end = strrchr(g_strchomp(tail), '\n');
    g_autofree char *message = g_utf8_make_valid(line_end ? line_end + 1 : tail, -1);
    return fail(error, WEXITSTATUS(status) == STATUS_BAD_INPUT ? STATUS_BAD_INPUT : STATUS_FAILURE,
                "%s", message);
}

static bool wait_for(pid_t child, int *status, GError **error) {
    while (waitpid(child, status, 0) < 0)
        if (errno != EINTR)
            return fail_errno(error, STATUS_FAILURE, "wait for", PYTHON);
    return true;
}

bool python_run(const struct python_launch *launch, int input, new_file *output, GError **error) {
    int ends[2], status = 0;
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    g_auto(descriptor) log = -1;
    pid_t child = 0;
    bool started = spawn(launch, input, ends[1], &log, &child, error);
    close(ends[1]);
    bool copied = started && copy_output(ends[0], output, error);
    close(ends[0]); /* which ends a child that still writes */
    return started && wait_for(child, &status, copied ? error : NULL) && copied &&
           (status == 0 || fail_child(status, log, error));
}

/* ---- A script that stays to answer questions ------------------------------------------------ */

struct python_child {
    pid_t process; /* 0 once it has been waited for */
    FILE *socket;  /* not a pipe, where writing to a child that has failed would raise SIGPIPE */
    int log, status;
    char *line;
    size_t room;
};

python_child *python_start(const struct python_launch *launch, GError **error) {
    int ends[2];
    if (!os_socket_pair(ends)) {
        fail_errno(error, STATUS_FAILURE, "make a socket for", PYTHON);
        return NULL;
    }
    python_child *self = g_new0(python_child, 1);
    if (!(self->socket = fdopen(ends[0], "r")))
        out_of_memory();
    if (!spawn(launch, ends[1], ends[1], &self->log, &self->process, error))
        g_clear_pointer(&self, python_child_free);
    close(ends[1]);
    return self;
}

static void finish(python_child *self) {
    shutdown(fileno(self->socket), SHUT_RDWR);
    if (self->process)
        wait_for(self->process, &self->status, NULL);
    self->process = 0;
}

void python_child_free(python_child *self) {
    finish(self);
    (void)fclose(self->socket);
    if (self->log >= 0)
        close(self->log);
    free(self->line);
    g_free(self);
}

bool python_send(python_child *self, const GString *lines, GError **error) {
    for (size_t done = 0; done < lines->len;) {
        ssize_t size =
            send(fileno(self->socket), lines->str + done, lines->len - done, MSG_NOSIGNAL);
        if (size < 0 && errno != EINTR) {
            finish(self);
            return fail_child(self->status, self->log, error);
        }
        done += (size_t)MAX(size, 0);
    }
    return true;
}

const char *python_receive(python_child *self, GError **error) {
    ssize_t size = getline(&self->line, &self->room, self->socket);
    if (size > 0 && self->line[size - 1] == '\n')
        return self->line;
    finish(self);
    fail_child(self->status, self->log, error);
    return NULL;
}
