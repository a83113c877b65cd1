#include "base/python.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* -c puts the working folder first on the path, where a stray json.py would be run. */
#define LAUNCHER "import sys; sys.path = [p for p in sys.path if p]; exec(sys.argv.pop())"

/* New. */
static char **child_environment(void) {
    static const char *const kept[] = {
        "PATH",       "HOME",           "TMPDIR",           "LD_LIBRARY_PATH", "PYTHONPATH",
        "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "VIRTUAL_ENV",     "CONDA_PREFIX",
        "PYENV_ROOT", "PYENV_VERSION",  "EBPYTHONPREFIXES"};
    char **environment = g_environ_setenv(NULL, "PYTHONUTF8", "1", true);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), true);
    return environment;
}

/* Returns 0 or an errno. */
static int spawn(const char *script, const int streams[3], pid_t *child) {
    g_auto(GStrv) environment = child_environment();
    const char *arguments[] = {PYTHON, "-c", LAUNCHER, script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; stream++)
        posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    int code = posix_spawnp(child, PYTHON, &actions, NULL, (char *const *)arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    return code;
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

bool python_run(const char *script, int input, new_file *output, const char *without_python,
                GError **error) {
    g_auto(descriptor) log = file_open_spool();
    if (log < 0)
        return fail_errno(error, STATUS_FAILURE, "write a temporary file in", g_get_tmp_dir());
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    pid_t child = 0;
    int code = spawn(script, (int[]){input, ends[1], log}, &child);
    close(ends[1]);
    bool copied = !code && copy_output(ends[0], output, error);
    close(ends[0]); /* which ends a child that still writes */
    if (code == ENOENT)
        return bad_input(error, "%s", without_python);
    if (code)
        return fail(error, STATUS_FAILURE, "cannot run " PYTHON ": %s", g_strerror(code));
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return copied && fail_errno(error, STATUS_FAILURE, "wait for", PYTHON);
    return copied && (status == 0 || fail_child(status, log, error));
}
