#include "data/stream.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PACKED_BYTES = 64 << 10, GZIP_ONLY = 16 + MAX_WBITS };

static const unsigned char gzip_magic[2] = {0x1f, 0x8b};

struct gzip {
    z_stream zlib;
    bool in_member; /* a gzip file is a series of members, as `cat` makes it */
    unsigned char packed[PACKED_BYTES];
};

struct stream {
    const char *name;
    char *path; /* NULL unless it can be opened again */
    int fd;
    bool is_pipe, gzipped;
    gint64 origin, size;     /* of a file; standard input may start within one */
    _Atomic gint64 position; /* among the bytes as they are stored */
    struct gzip *gzip;       /* made when it is first needed */

    /* A pipe's first bytes, and the copy of the others. Losing the copy matters only to a caller
     * that goes back, so the cause is kept until then. */
    char start[sizeof gzip_magic];
    gint64 piped;
    int spool, spool_errno;
};

static ssize_t read_pipe(stream *self, char *to, size_t size) {
    gint64 at = self->position;
    if (at < self->piped && at < (gint64)sizeof self->start) {
        *to = self->start[at];
        return 1;
    }
    if (at < self->piped)
        return pread(self->spool, to, size, at);
    ssize_t count = read(self->fd, to, size);
    if (count <= 0)
        return count;
    self->piped += count;
    if (!self->spool_errno && !file_write_all(self->spool, to, (size_t)count)) {
        self->spool_errno = errno;
        close(self->spool);
        self->spool = -1;
    }
    return count;
}

static bool read_stored(stream *self, char *to, size_t size, size_t *count, GError **error) {
    for (*count = 0; *count < size;) {
        ssize_t got = self->is_pipe ? read_pipe(self, to + *count, size - *count)
                                    : pread(self->fd, to + *count, size - *count,
                                            self->origin + self->position);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail_errno(error, STATUS_BAD_INPUT, "read", self->name);
        *count += (size_t)MAX(got, 0);
        self->position += MAX(got, 0);
    }
    return true;
}

static bool fail_gzip(const stream *self, const char *state, GError **error) {
    return bad_input(error, "%s: the gzip data is %s; fetch or write it again", self->name, state);
}

static bool read_gzip(stream *self, char *to, size_t size, size_t *count, GError **error) {
    if (!self->gzip) {
        self->gzip = g_new0(struct gzip, 1);
        if (inflateInit2(&self->gzip->zlib, GZIP_ONLY) != Z_OK)
            out_of_memory();
    }
    struct gzip *gzip = self->gzip;
    z_stream *zlib = &gzip->zlib;
    zlib->next_out = (unsigned char *)to;
    zlib->avail_out = (unsigned)size;
    while (zlib->avail_out) {
        size_t packed = zlib->avail_in;
        if (!packed) {
            zlib->next_in = gzip->packed;
            if (!read_stored(self, (char *)gzip->packed, PACKED_BYTES, &packed, error))
                return false;
            zlib->avail_in = (unsigned)packed;
        }
        if (!packed && gzip->in_member)
            return fail_gzip(self, "cut short", error);
        if (!packed)
            break;
        if (!gzip->in_member && !*zlib->next_in) { /* archivers pad with zeros */
            zlib->next_in++;
            zlib->avail_in--;
            continue;
        }
        if (!gzip->in_member && *zlib->next_in != gzip_magic[0])
            return fail_gzip(self, "followed by other data", error);
        int code = inflate(zlib, Z_NO_FLUSH);
        if (code == Z_MEM_ERROR)
            out_of_memory();
        if (code != Z_OK && code != Z_STREAM_END)
            return fail_gzip(self, "damaged", error);
        gzip->in_member = code == Z_OK;
        if (code == Z_STREAM_END)
            inflateReset(zlib);
    }
    *count = size - zlib->avail_out;
    return true;
}

static void forget_gzip(stream *self) {
    if (self->gzip)
        inflateEnd(&self->gzip->zlib);
    g_clear_pointer(&self->gzip, g_free);
}

bool stream_read(stream *self, char *to, size_t size, size_t *count, GError **error) {
    return self->gzipped ? read_gzip(self, to, size, count, error)
                         : read_stored(self, to, size, count, error);
}

stream *stream_open(const char *path, const char *name, GError **error) {
    bool standard = g_str_equal(path, "-");
    int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        fail_errno(error, STATUS_BAD_INPUT, "read", name);
        return NULL;
    }
    stream *self = g_new(stream, 1);
    *self = (stream){name, .fd = fd, .spool = -1};
    struct stat status;
    self->is_pipe = fstat(fd, &status) != 0 || !S_ISREG(status.st_mode);
    if (self->is_pipe) {
        self->spool = file_open_spool();
        self->spool_errno = self->spool < 0 ? errno : 0;
    } else {
        self->path = standard ? NULL : g_strdup(path);
        self->origin = lseek(fd, 0, SEEK_CUR);
        self->size = status.st_size - self->origin;
    }
    size_t count = 0;
    if (!read_stored(self, self->start, sizeof self->start, &count, error)) {
        stream_free(self);
        return NULL;
    }
    self->gzipped = memcmp(self->start, gzip_magic, sizeof gzip_magic) == 0;
    self->position = 0;
    return self;
}

void stream_free(stream *self) {
    forget_gzip(self);
    if (self->fd >= 0)
        close(self->fd);
    if (self->spool >= 0)
        close(self->spool);
    g_free(self->path);
    g_free(self);
}

bool stream_is_on_disk(const stream *self) {
    return self->path && !self->gzipped;
}

void stream_rest(stream *self) {
    forget_gzip(self);
    if (self->path && self->fd >= 0) {
        close(self->fd);
        self->fd = -1;
    }
}

bool stream_return(stream *self, gint64 offset, GError **error) {
    if (self->spool_errno)
        return fail(error, STATUS_FAILURE,
                    "cannot keep a copy of %s to read it again: %s; set TMPDIR to a folder with "
                    "room, or give a file",
                    self->name, g_strerror(self->spool_errno));
    if (self->fd < 0)
        self->fd = open(self->path, O_RDONLY | O_CLOEXEC);
    if (self->fd < 0)
        return fail_errno(error, STATUS_BAD_INPUT, "read", self->name);
    forget_gzip(self);
    self->position = self->gzipped ? 0 : offset;
    char passed[4096];
    for (size_t count = 1; self->gzipped && offset && count; offset -= (gint64)count)
        if (!read_gzip(self, passed, MIN(sizeof passed, (size_t)offset), &count, error))
            return false;
    return true;
}

double stream_fraction(const stream *self) {
    return self->size > 0 ? MIN((double)self->position / (double)self->size, 1) : -1;
}
