#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct new_file {
    char *path;
    char *temporary; /* NULL when written in place, or once committed */
    int fd;
};

bool file_write_all(int fd, const char *data, size_t size) {
    while (size > 0) {
        ssize_t written = write(fd, data, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            data += written;
            size -= (size_t)written;
        }
    }
    return true;
}

static int open_target(new_file *file) {
    struct stat status;
    if (g_str_equal(file->path, "-"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        return open(file->path, O_WRONLY | O_CLOEXEC);
    /* Renaming over a link, such as /dev/stdout, would replace the link and not its file. */
    char *target = realpath(file->path, NULL);
    if (target) {
        g_free(file->path);
        file->path = target;
    }
    file->temporary = g_strconcat(file->path, ".XXXXXX", NULL);
    return g_mkstemp_full(file->temporary, O_WRONLY | O_CLOEXEC, 0666);
}

new_file *new_file_open(const char *path, GError **error) {
    g_autoptr(new_file) file = g_new0(new_file, 1);
    file->path = g_strdup(path);
    file->fd = open_target(file);
    if (file->fd >= 0)
        return g_steal_pointer(&file);
    fail_errno(error, errno == ENOENT ? STATUS_BAD_INPUT : STATUS_FAILURE, "write", path);
    return NULL;
}

bool new_file_write(new_file *file, const char *data, size_t size, GError **error) {
    return file_write_all(file->fd, data, size) ||
           fail_errno(error, STATUS_FAILURE, "write", file->path);
}

bool new_file_commit(new_file *file, GError **error) {
    if (file->temporary && (fsync(file->fd) != 0 || rename(file->temporary, file->path) != 0))
        return fail_errno(error, STATUS_FAILURE, "write", file->path);
    g_clear_pointer(&file->temporary, g_free);
    return true;
}

void new_file_free(new_file *file) {
    if (file->fd >= 0) {
        close(file->fd);
        if (file->temporary)
            unlink(file->temporary);
    }
    g_free(file->temporary);
    g_free(file->path);
    g_free(file);
}

bool file_replace(const char *path, const char *data, size_t size, GError **error) {
    g_autoptr(new_file) file = new_file_open(path, error);
    return file && new_file_write(file, data, size, error) && new_file_commit(file, error);
}

bool folder_make(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail_errno(error, STATUS_FAILURE, "make the folder", path);
}

int file_lock(const char *path, bool wait, GError **error) {
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0 && flock(fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0)
        return fd;
    if (errno != EWOULDBLOCK)
        fail_errno(error, STATUS_FAILURE, "lock", path);
    if (fd >= 0)
        close(fd);
    return -1;
}
