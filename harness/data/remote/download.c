#include "data/remote/download.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { NAME_BYTES = 150 }; /* with a hash and ".part", that fits in a file's name */

bool is_hash(const char *text, size_t digits) {
    return text && strlen(text) == digits && !text[strspn(text, "0123456789abcdef")];
}

static char *hash_of(int fd, size_t digits) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    g_autoptr(digester) sha256 = digester_new();
    g_autoptr(GChecksum) sha1 = g_checksum_new(G_CHECKSUM_SHA1);
    char buffer[1 << 16];
    ssize_t size = g_snprintf(buffer, sizeof buffer, "blob %jd", (intmax_t)status.st_size) + 1;
    g_checksum_update(sha1, (guchar *)buffer, size);
    for (off_t at = 0; (size = pread(fd, buffer, sizeof buffer, at)) > 0; at += size)
        if (digits == SHA256_DIGITS)
            digester_add(sha256, buffer, (size_t)size);
        else
            g_checksum_update(sha1, (guchar *)buffer, size);
    if (size < 0)
        return NULL;
    return digits == SHA256_DIGITS ? digester_finish_hex(sha256)
                                   : g_strdup(g_checksum_get_string(sha1));
}

char *file_hash(const char *path, size_t digits) {
    g_auto(descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? NULL : hash_of(fd, digits);
}

char *download_path(const struct download *self) {
    const char *last = strrchr(self->name, '/') + 1;
    g_autofree char *name = g_strdup(last + strlen(last) - MIN(strlen(last), NAME_BYTES));
    g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".-", '_');
    return g_strdup_printf("%s/assay/%s-%s", g_get_user_cache_dir(), self->hash, name);
}

/*
 * A copy that is not yet whole. Its lock only saves work: on a file system whose locks do not hold,
 * every process writes the same bytes at the same offsets, and none ever shortens it to less.
 */
struct part {
    const struct download *download;
    const char *path;
    int fd;
    progress *bar;
};

/* Opens the part and takes its lock. The process that had that may have finished, or removed it. */
static int open_part(const struct download *self, const char *path) {
    for (;;) {
        int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return fd;
        if (!self->quiet)
            warn("waiting for another process to download %s", self->name);
        flock(fd, LOCK_EX);
        struct stat opened, named;
        if (fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino)
            return fd;
        close(fd);
    }
}

static bool write_part(void *context, gint64 offset, const char *data, size_t size, gint64 total,
                       GError **error) {
    const struct part *self = context;
    gint64 promised = self->download->size, end = offset + (gint64)size;
    if (promised && end > promised)
        return fail(error, STATUS_FAILURE, "it is larger than %s says", self->download->promiser);
    progress_update_bytes(self->bar, (size_t)end, (size_t)(promised ? promised : total));
    return (lseek(self->fd, offset, SEEK_SET) >= 0 && file_write_all(self->fd, data, size)) ||
           fail_errno(error, STATUS_FAILURE, "write", self->path);
}

/* Fetches what the part lacks after `from`. New: the hash of the whole; NULL on an error. */
static char *complete(struct part *part, gint64 from, struct http_reply *reply, GError **error) {
    const struct download *self = part->download;
    g_autofree char *had = g_format_size((guint64)from);
    if (!self->quiet)
        warn("downloading %s%s%s", self->name, from ? ", resuming after " : "", from ? had : "");
    g_autoptr(progress) bar = part->bar = progress_new(strrchr(self->name, '/') + 1, self->quiet);
    struct http_request request = {self->url,  self->token, self->token_for, .resumes = true, from,
                                   write_part, part};
    if (!http_get(&request, reply, error)) {
        g_prefix_error(error, "cannot download %s: ", self->name);
        return NULL;
    }
    char *found = ftruncate(part->fd, reply->size) == 0 && fsync(part->fd) == 0
                      ? hash_of(part->fd, strlen(self->hash))
                      : NULL;
    if (!found)
        fail_errno(error, STATUS_FAILURE, "write", part->path);
    return found;
}

static bool fill_and_check(struct part *part, struct http_reply *reply, GError **error) {
    const struct download *self = part->download;
    gint64 had = lseek(part->fd, 0, SEEK_END);
    g_autofree char *found = complete(part, had, reply, error);
    if (found && had && !g_str_equal(found, self->hash)) { /* what it had may be the fault */
        g_free(found);
        found = complete(part, 0, reply, error);
    }
    if (found && g_str_equal(found, self->hash))
        return true;
    if (found || !lseek(part->fd, 0, SEEK_END))
        unlink(part->path);
    return found &&
           fail(error, STATUS_FAILURE, "%s has the %s %s, but %s expects %s; nothing was kept",
                self->name, strlen(found) == SHA256_DIGITS ? "SHA-256" : "git hash", found,
                self->promiser, self->hash);
}

bool download_fetch(const struct download *self, struct http_reply *reply, GError **error) {
    g_autofree char *path = download_path(self), *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *part_path = g_strconcat(path, ".part", NULL);
    g_auto(descriptor) fd =
        g_mkdir_with_parents(folder, 0700) == 0 ? open_part(self, part_path) : -1;
    if (fd < 0)
        return fail(error, STATUS_FAILURE,
                    "cannot keep a download in %s: %s; set XDG_CACHE_HOME to another folder",
                    folder, g_strerror(errno));
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        unlink(part_path);
        return true;
    }
    return fill_and_check(&(struct part){self, part_path, fd}, reply, error) &&
           (rename(part_path, path) == 0 || g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
            fail_errno(error, STATUS_FAILURE, "write", path));
}
