#include "base/os.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#define OPEN_FILES "/proc/self/fd"

int os_open_nameless(const char *folder) {
    if (access(OPEN_FILES, X_OK) != 0)
        return -1; /* it could never be named */
    return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
}

bool os_name_file(int fd, const char *path) {
    g_autofree char *source = g_strdup_printf(OPEN_FILES "/%d", fd);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void os_start_flush(int fd) {
    (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}
