#include "caller/script.h"

#include "common/error.h"
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn_shell(const char *const *arguments, int output, int errors, pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int code = posix_spawn(process, "/bin/sh", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static bool read_back(int file, struct sb_buffer *text) {
    return lseek(file, 0, SEEK_SET) == 0 && sb_read_to_end(file, text);
}

bool sb_script_run(const char *script, const char *tool, const char *cache,
                   struct sb_buffer *output, struct sb_error *error) {
    static const char wrapper[] = "TOOL=$2 CACHE=$3 && cd \"${CACHE:-.}\" && eval \"$1\"";
    const char *arguments[] = {"sh", "-c", wrapper, "sh", script, tool, cache, NULL};
    SB_AUTO_CLOSE out = memfd_create("output", MFD_CLOEXEC);
    SB_AUTO_CLOSE errors = memfd_create("errors", MFD_CLOEXEC);
    pid_t process = 0;
    if (out < 0 || errors < 0 || (errno = spawn_shell(arguments, out, errors, &process)) != 0)
        return sb_fail_errno(error, "cannot run /bin/sh");
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    if (status == 0)
        return read_back(out, output) || sb_fail_errno(error, "cannot read what %s printed", tool);

    SB_AUTO_BUFFER complaint = {0};
    read_back(errors, &complaint);
    while (complaint.size > 0 && complaint.data[complaint.size - 1] == '\n')
        complaint.data[--complaint.size] = '\0';
    return sb_fail(error, "%s does not work%s%.600s", tool, complaint.size > 0 ? ": " : "",
                   sb_buffer_text(&complaint).data);
}
