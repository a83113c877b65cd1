#include "data/conversion.h"

#include "base/digest.h"
#include "base/python.h"
#include "converter.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SETTLED_SECONDS = 3, /* some file systems keep times to the nearest 2 seconds */
    KEPT_SECONDS = 30 * 24 * 60 * 60,
};

#define WITHOUT_PYTHON                                                                             \
    "Parquet and Arrow files are read with pyarrow, and there is no " PYTHON " on PATH; install "  \
    "Python, and then: " PYTHON " -m pip install pyarrow"

/* New. Every name in the cache depends on the script, so a new release converts again. */
static digester *start_name(void) {
    digester *name = digester_new();
    digester_add(name, converter->text, converter->size);
    return name;
}

/* New: the name of a file's conversion; NULL on an error. */
static char *content_name(int fd, GError **error) {
    g_autoptr(digester) content = start_name();
    char buffer[1 << 16];
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(fd, buffer, sizeof buffer, at)) > 0; at += size)
        digester_add(content, buffer, (size_t)size);
    if (size < 0) {
        fail_errno(error, STATUS_BAD_INPUT, "read", "it");
        return NULL;
    }
    g_autofree char *digest = digester_finish_hex(content);
    return g_strconcat(digest, ".jsonl", NULL);
}

/* New: the path of a stamp, which is a link to a file's conversion that is named by the file's
 * inode and times, and spares reading the file. NULL for a file that changed so lately that another
 * change might leave its times as they are. */
static char *stamp_path(const char *folder, int fd) {
    struct stat file;
    if (fstat(fd, &file) != 0 || time(NULL) - file.st_ctime < SETTLED_SECONDS || !file.st_nlink)
        return NULL;
    const gint64 facts[] = {(gint64)file.st_dev, (gint64)file.st_ino,  file.st_size,
                            file.st_mtime,       file.st_mtim.tv_nsec, file.st_ctime,
                            file.st_ctim.tv_nsec};
    g_autoptr(digester) stamp = start_name();
    digester_add(stamp, facts, sizeof facts);
    g_autofree char *digest = digester_finish_hex(stamp);
    return g_strdup_printf("%s/%s.stamp", folder, digest);
}

/* Whether a conversion is there. If so, it is marked as used. */
static bool find_conversion(const char *path) {
    const struct timespec accessed_now[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    return utimensat(AT_FDCWD, path, accessed_now, 0) == 0 || access(path, R_OK) == 0;
}

static void remove_unused(const char *folder) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat entry;
        if (lstat(path, &entry) == 0 && time(NULL) - entry.st_atime > KEPT_SECONDS)
            unlink(path);
    }
}

static bool convert(int fd, const char *folder, const char *name, GError **error) {
    if (g_mkdir_with_parents(folder, 0700) != 0 || access(folder, W_OK) != 0)
        return fail(error, STATUS_FAILURE,
                    "cannot keep its conversion in %s: %s; set XDG_CACHE_HOME to another folder",
                    folder, g_strerror(errno));
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    /* The lock only saves work. Without one, each process writes the same file, atomically. */
    G_GNUC_UNUSED g_auto(descriptor) lock = file_lock(lock_path, true, NULL);
    if (find_conversion(path))
        return true;
    remove_unused(folder);
    g_autoptr(new_file) draft = new_file_open(path, error);
    const struct python_launch launch = {converter->text, python_with_pyarrow(),
                                         .without_python = WITHOUT_PYTHON};
    if (!draft || !python_run(&launch, fd, draft, error))
        return false;
    g_autofree char *name_now = content_name(fd, error);
    if (name_now && !g_str_equal(name, name_now))
        return bad_input(error,
                         "it changed while it was being read; run again once it is complete");
    return name_now && new_file_commit(draft, error);
}

char *conversion_of(int fd, const char *name, GError **error) {
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "assay", "converted", NULL);
    g_autofree char *stamp = stamp_path(folder, fd);
    bool stamped = stamp && access(stamp, R_OK) == 0;
    g_autofree char *content = stamped ? g_file_read_link(stamp, error) : content_name(fd, error);
    g_autofree char *path = content ? g_build_filename(folder, content, NULL) : NULL;
    if (!path || (!find_conversion(path) && !convert(fd, folder, content, error))) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    if (stamp && !stamped && symlink(content, stamp) != 0)
        errno = 0; /* the next run only has to read the file again */
    return g_steal_pointer(&path);
}
