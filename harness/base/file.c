#include "base/file.h"

#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_BYTES = 8 << 20 };

struct new_file {
    char *path;
    int fd;          /* the draft */
    char *temporary; /* its name, while it has one */
    int stream;      /* the pipe or device that it is for, or -1 */
    size_t unflushed;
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

int file_open_spool(void) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "assay-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        unlink(path);
    return fd;
}

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_is_same(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) && is_same(&a, &b);
}

/* Whether the path is "-" or another name, such as /dev/stdout, for standard output. */
static bool is_standard_output(const char *path) {
    struct stat named, output;
    return g_str_equal(path, "-") ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
            is_same(&named, &output));
}

/* A draft with no name leaves nothing behind, however the process ends. */
static int open_beside(new_file *file) {
    g_autofree char *folder = g_path_get_dirname(file->path);
    int fd = os_open_nameless(folder);
    if (fd >= 0)
        return fd;
    file->temporary = g_strconcat(file->path, ".XXXXXX", NULL);
    return g_mkstemp_full(file->temporary, O_WRONLY | O_CLOEXEC, 0666);
}

static int open_draft(new_file *file) {
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    bool to_output = is_standard_output(file->path);
    if (to_output || (exists && !S_ISREG(old.st_mode))) {
        file->stream = to_output ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(file->path, O_WRONLY | O_CLOEXEC);
        return file->stream >= 0 ? file_open_spool() : -1;
    }
    /* Renaming over a link would replace the link and not its file. */
    char *target = realpath(file->path, NULL);
    if (target) {
        g_free(file->path);
        file->path = target;
    }
    int fd = open_beside(file);
    if (fd >= 0 && exists)
        fchmod(fd, old.st_mode & 0777); /* a private file stays private */
    return fd;
}

new_file *new_file_open(const char *path, GError **error) {
    g_autoptr(new_file) file = g_new(new_file, 1);
    *file = (new_file){.path = g_strdup(path), .stream = -1};
    file->fd = open_draft(file);
    if (file->fd >= 0)
        return g_steal_pointer(&file);
    fail_errno(error, errno == ENOENT || errno == EISDIR ? STATUS_BAD_INPUT : STATUS_FAILURE,
               "write", path);
    return NULL;
}

new_file *new_file_open_part(GError **error) {
    g_autoptr(new_file) part = g_new(new_file, 1);
    *part = (new_file){g_strdup(g_get_tmp_dir()), file_open_spool(), .stream = -1};
    if (part->fd >= 0)
        return g_steal_pointer(&part);
    fail_errno(error, STATUS_FAILURE, "write a temporary file in", part->path);
    return NULL;
}

bool new_file_write(new_file *file, const char *data, size_t size, GError **error) {
    if (!file_write_all(file->fd, data, size))
        return fail_errno(error, STATUS_FAILURE, "write", file->path);
    /* The disk then works meanwhile, and the commit has little left to wait for. */
    file->unflushed += size;
    if (file->unflushed >= FLUSH_BYTES && file->stream < 0) {
        os_start_flush(file->fd);
        file->unflushed = 0;
    }
    return true;
}

size_t new_file_size(const new_file *file) {
    return (size_t)lseek(file->fd, 0, SEEK_CUR);
}

bool new_file_truncate(new_file *file, size_t size, GError **error) {
    return (ftruncate(file->fd, (off_t)size) == 0 && lseek(file->fd, (off_t)size, SEEK_SET) >= 0) ||
           fail_errno(error, STATUS_FAILURE, "write", file->path);
}

static bool copy_draft(const new_file *file, int to) {
    char buffer[1 << 16];
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(file->fd, buffer, sizeof buffer, at)) > 0; at += size)
        if (!file_write_all(to, buffer, (size_t)size))
            return false;
    return size == 0;
}

bool new_file_append(new_file *file, const new_file *part, GError **error) {
    return copy_draft(part, file->fd) || fail_errno(error, STATUS_FAILURE, "write", file->path);
}

static bool copy_to_stream(const new_file *file) {
    (void)fflush(stdout);
    return copy_draft(file, file->stream) || errno == EPIPE; /* its reader has had enough */
}

/* A link cannot replace a file, so the draft goes by a name of its own for a moment. */
static bool name_draft(new_file *file) {
    while (!file->temporary) {
        g_autofree char *name = g_strdup_printf("%s.%06x", file->path, g_random_int() >> 8);
        if (os_name_file(file->fd, name))
            file->temporary = g_steal_pointer(&name);
        else if (errno != EEXIST)
            return false;
    }
    return true;
}

bool new_file_commit(new_file *file, GError **error) {
    bool done = file->stream >= 0 ? copy_to_stream(file)
                                  : fsync(file->fd) == 0 && name_draft(file) &&
                                        rename(file->temporary, file->path) == 0;
    if (done)
        g_clear_pointer(&file->temporary, g_free);
    return done || fail_errno(error, STATUS_FAILURE, "write", file->path);
}

void new_file_free(new_file *file) {
    if (file->fd >= 0)
        close(file->fd);
    if (file->fd >= 0 && file->temporary)
        unlink(file->temporary);
    if (file->stream >= 0)
        close(file->stream);
    g_free(file->temporary);
    g_free(file->path);
    g_free(file);
}

bool file_replace(const char *path, const char *data, size_t size, GError **error) {
    g_autoptr(new_file) file = new_file_open(path, error);
    return file && new_file_write(file, data, size, error) && new_file_commit(file, error);
}

bool file_is_unchanged(int fd, const struct stat *found) {
    struct stat now;
    return fstat(fd, &now) == 0 && now.st_size == found->st_size &&
           now.st_mtim.tv_sec == found->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == found->st_mtim.tv_nsec;
}

int names_in_order(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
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
