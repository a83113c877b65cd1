#include "data/input.h"

#include "base/file.h"
#include "base/memory.h"
#include "data/conversion.h"
#include "data/saved_dataset.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { READ_BYTES = 128 << 10, GZIP_ONLY = 16 + MAX_WBITS };

#define GZIP_MAGIC "\x1f\x8b"

struct gzip {
    z_stream zlib;
    bool in_member; /* a gzip file is a series of members, as `cat` makes it */
    unsigned char packed[READ_BYTES];
};

/* ---- The bytes ------------------------------------------------------------------------------ */

static ssize_t read_some(struct input *input, char *to, size_t size) {
    if (!input->is_pipe)
        return pread(input->fd, to, size, input->origin + input->position);
    if (input->position < input->piped)
        return pread(input->spool, to, size, input->position);
    ssize_t count = read(input->fd, to, size);
    if (count <= 0)
        return count;
    input->piped += count;
    if (!input->spool_errno && !file_write_all(input->spool, to, (size_t)count)) {
        input->spool_errno = errno;
        close(input->spool);
        input->spool = -1;
    }
    return count;
}

/* Sets *count to the number of bytes read, which is less than `size` only at the end. */
static bool read_stored(struct input *input, char *to, size_t size, size_t *count, GError **error) {
    for (*count = 0; *count < size;) {
        ssize_t got = read_some(input, to + *count, size - *count);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail_errno(error, STATUS_BAD_INPUT, "read", input->name);
        *count += (size_t)MAX(got, 0);
        input->position += MAX(got, 0);
    }
    return true;
}

/* The caller puts `size` bytes that it has read already in `packed`. */
static void start_gzip(struct input *input, size_t size) {
    struct gzip *gzip = input->gzip = g_new0(struct gzip, 1);
    if (inflateInit2(&gzip->zlib, GZIP_ONLY) != Z_OK)
        out_of_memory();
    gzip->zlib.next_in = gzip->packed;
    gzip->zlib.avail_in = (unsigned)size;
}

static void forget_gzip(struct input *input) {
    if (input->gzip)
        inflateEnd(&input->gzip->zlib);
    g_clear_pointer(&input->gzip, g_free);
}

static bool fail_gzip(const struct input *input, const char *state, GError **error) {
    return bad_input(error, "%s: the gzip data is %s; fetch or write it again", input->name, state);
}

/* As read_stored. zlib's gzread would not do: it passes over any data after the last member. */
static bool read_gzip(struct input *input, char *to, size_t size, size_t *count, GError **error) {
    struct gzip *gzip = input->gzip;
    z_stream *zlib = &gzip->zlib;
    zlib->next_out = (unsigned char *)to;
    zlib->avail_out = (unsigned)size;
    while (zlib->avail_out) {
        size_t packed = zlib->avail_in;
        if (!packed) {
            zlib->next_in = gzip->packed;
            if (!read_stored(input, (char *)gzip->packed, READ_BYTES, &packed, error))
                return false;
            zlib->avail_in = (unsigned)packed;
        }
        if (!packed && gzip->in_member)
            return fail_gzip(input, "cut short", error);
        if (!packed)
            break;
        if (!gzip->in_member && !*zlib->next_in) { /* archivers pad with zeros */
            zlib->next_in++;
            zlib->avail_in--;
            continue;
        }
        if (!gzip->in_member && *zlib->next_in != (unsigned char)GZIP_MAGIC[0])
            return fail_gzip(input, "followed by other data", error);
        int code = inflate(zlib, Z_NO_FLUSH);
        if (code == Z_MEM_ERROR)
            out_of_memory();
        if (code != Z_OK && code != Z_STREAM_END)
            return fail_gzip(input, "damaged", error);
        gzip->in_member = code == Z_OK;
        if (code == Z_STREAM_END)
            inflateReset(zlib);
    }
    *count = size - zlib->avail_out;
    return true;
}

/* ---- Opening, and going back ---------------------------------------------------------------- */

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define WITH_PANDAS(reader)                                                                        \
    "python3 -c \"import pandas, sys; pandas." reader "(sys.argv[1])"                              \
    ".to_json('data.jsonl', orient='records', lines=True)\" FILE"

/* Files that people bring and that assay does not read. */
static const struct {
    const char *magic;
    size_t size;
    const char *kind, *conversion;
} foreign_files[] = {
    {MAGIC("PK\3\4"), "an Excel workbook or another zip archive", WITH_PANDAS("read_excel")},
    {MAGIC("\xd0\xcf\x11\xe0"), "an Excel workbook", WITH_PANDAS("read_excel")},
    {MAGIC("\xff\xfe\0\0"), "UTF-32 text", "iconv -f UTF-32 -t UTF-8 FILE"},
    {MAGIC("\xff\xfe"), "UTF-16 text", "iconv -f UTF-16 -t UTF-8 FILE"},
    {MAGIC("\xfe\xff"), "UTF-16 text", "iconv -f UTF-16 -t UTF-8 FILE"},
    {MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd", "zstd -dc FILE"},
    {MAGIC("\xfd\x37zXZ"), "compressed with xz", "xz -dc FILE"},
    {MAGIC("\x04\x22\x4d\x18"), "compressed with lz4", "lz4 -dc FILE"},
    {MAGIC("BZh91AY&SY"), "compressed with bzip2", "bzip2 -dc FILE"},
};

static bool starts_with(const struct input *input, const char *bytes, size_t size) {
    return input->size >= size && memcmp(input->data, bytes, size) == 0;
}

/* Parquet, an Arrow file (which Feather now is), the first Feather, or an Arrow stream. */
static bool is_columnar(const struct input *input) {
    return starts_with(input, MAGIC("PAR1\x15")) || starts_with(input, MAGIC("ARROW1\0")) ||
           (starts_with(input, MAGIC("FEA1")) && memchr(input->data, 0, input->size)) ||
           starts_with(input, MAGIC("\xff\xff\xff\xff"));
}

static bool check_is_text(const struct input *input, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_files); i++) {
        if (!starts_with(input, foreign_files[i].magic, foreign_files[i].size))
            continue;
        g_autoptr(GString) command = g_string_new(foreign_files[i].conversion);
        g_autofree char *quoted = g_shell_quote(input->name);
        g_string_replace(command, "FILE", quoted, 1);
        return bad_input(error, "%s is %s; convert it with: %s", input->name, foreign_files[i].kind,
                         command->str);
    }
    return true;
}

/* A stray carriage return within a text must not split it, so the first line end decides only
 * where the rest of the head bears it out. */
static char find_line_end(const struct input *input) {
    const char *first = memchr(input->data, '\r', input->size);
    if (!first || (first + 1 < input->data + input->size && first[1] == '\n'))
        return '\n';
    size_t returns = count_byte(input->data, input->size, '\r');
    return returns > count_byte(input->data, input->size, '\n') ? '\r' : '\n';
}

static bool open_descriptor(struct input *input, GError **error) {
    input->fd = input->path ? open(input->path, O_RDONLY | O_CLOEXEC)
                            : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return input->fd >= 0 || fail_errno(error, STATUS_BAD_INPUT, "read", input->name);
}

/* Fills the window with the head of a file, or of standard input for a NULL path. */
static bool open_head(struct input *input, const char *name, const char *path, GError **error) {
    *input = (struct input){g_intern_string(name), .line = 1, .line_end = '\n',
                            .path = g_intern_string(path), .spool = -1};
    if (!open_descriptor(input, error))
        return false;
    struct stat status;
    input->is_pipe = fstat(input->fd, &status) != 0 || !S_ISREG(status.st_mode);
    if (input->is_pipe) {
        input->path = NULL;
        input->spool = file_open_spool();
        input->spool_errno = input->spool < 0 ? errno : 0;
    } else {
        input->origin = lseek(input->fd, 0, SEEK_CUR);
        input->stored_size = status.st_size - input->origin;
    }
    if (!input_more(input, LIMIT_ROW_BYTES, error))
        return false;
    input->gzipped = starts_with(input, MAGIC(GZIP_MAGIC));
    if (!input->gzipped)
        return true;
    start_gzip(input, input->size);
    memcpy(input->gzip->packed, input->data, input->size);
    input->size = 0;
    return input_more(input, LIMIT_ROW_BYTES, error);
}

/* Writes all that is left of the input to a temporary file, which may have failed to open. */
static bool copy_rest(struct input *input, int copy, GError **error) {
    while (input->size) {
        if (copy < 0 || !file_write_all(copy, input->data, input->size))
            return fail_errno(error, STATUS_FAILURE, "write a temporary file in", g_get_tmp_dir());
        input_skip(input, input->size);
        if (!input_more(input, LIMIT_ROW_BYTES, error))
            return false;
    }
    return true;
}

/* Puts the conversion of a columnar file, and of any `more` Arrow streams that continue it, in its
 * place. pyarrow needs one file in which it can seek. */
static bool open_conversion(struct input *input, char *const *more, GError **error) {
    bool in_place = input_is_on_disk(input) && !*more;
    g_auto(descriptor) copy = in_place ? -1 : file_open_spool();
    if (!in_place && !copy_rest(input, copy, error))
        return false;
    for (const char *name = input->name; *more; more++) {
        input_close(input);
        if (!open_head(input, *more, *more, error) || !copy_rest(input, copy, error))
            return false;
        input->name = name;
    }
    g_autofree char *path = conversion_of(in_place ? input->fd : copy, input->name, error);
    if (!path)
        return false;
    input_close(input);
    input->converted = open_head(input, input->name, path, error);
    return input->converted;
}

static bool open_folder(struct input *input, const char *path, GError **error) {
    *input = (struct input){.fd = -1, .spool = -1};
    g_auto(GStrv) shards = saved_dataset_shards(path, error);
    if (!shards || !open_head(input, *shards, *shards, error))
        return false;
    input->name = g_intern_string(path);
    return open_conversion(input, shards + 1, error);
}

bool input_open(struct input *input, const char *path, const char *copy, GError **error) {
    bool standard = g_str_equal(path, "-");
    if (!standard && g_file_test(path, G_FILE_TEST_IS_DIR))
        return open_folder(input, path, error);
    const char *stored = standard ? NULL : path;
    if (!open_head(input, standard ? "standard input" : path, copy ? copy : stored, error))
        return false;
    if (is_columnar(input))
        return open_conversion(input, (char *[]){NULL}, error);
    if (!check_is_text(input, error))
        return false;
    while (starts_with(input, MAGIC("\xef\xbb\xbf")))
        input_skip(input, 3);
    input->line_end = find_line_end(input);
    return true;
}

void input_rest(struct input *input) {
    forget_gzip(input);
    if (input->path && input->fd >= 0) {
        close(input->fd);
        input->fd = -1;
    }
    g_clear_pointer(&input->buffer, g_free);
    input->data = "";
    input->size = input->capacity = 0;
    input->ended = true;
}

void input_close(struct input *input) {
    input_rest(input);
    if (input->fd >= 0)
        close(input->fd);
    if (input->spool >= 0)
        close(input->spool);
}

bool input_return(struct input *input, gint64 offset, size_t line, GError **error) {
    input->line = line;
    if (input->buffer && offset >= input->buffer_offset) {
        size_t back = (size_t)(input_offset(input, input->data) - offset);
        input->data -= back;
        input->size += back;
        return true;
    }
    if (input->spool_errno)
        return fail(error, STATUS_FAILURE,
                    "cannot keep a copy of %s to read it again: %s; set TMPDIR to a folder with "
                    "room, or give a file",
                    input->name, g_strerror(input->spool_errno));
    if (input->fd < 0 && !open_descriptor(input, error))
        return false;
    input->buffer_offset = offset;
    input->data = input->buffer;
    input->size = 0;
    input->position = input->gzipped ? 0 : offset;
    if (input->gzipped) {
        forget_gzip(input);
        start_gzip(input, 0);
        char passed[4096];
        for (size_t count = 1; offset && count; offset -= (gint64)count)
            if (!read_gzip(input, passed, MIN(sizeof passed, (size_t)offset), &count, error))
                return false;
    }
    return input_more(input, LIMIT_ROW_BYTES, error);
}

/* ---- The window ----------------------------------------------------------------------------- */

static bool fail_oversized(const struct input *input, size_t limit, GError **error) {
    return fail_at(input_place(input), error,
                   "the record that starts here is longer than the limit of %zu MB; put one "
                   "record on each line, and look for a quote or bracket that never closes",
                   limit >> 20);
}

bool input_more(struct input *input, size_t limit, GError **error) {
    if (input->size > limit)
        return fail_oversized(input, limit, error);
    if (input->data != input->buffer) {
        input->buffer_offset = input_offset(input, input->data);
        memmove(input->buffer, input->data, input->size);
    }
    /* Doubling keeps the work linear for a caller that scans the window again. */
    size_t wanted = MAX(READ_BYTES, MIN(input->size, limit - input->size)), count = 0;
    if (input->size + wanted > input->capacity) {
        input->capacity = input->size + wanted;
        input->buffer = g_realloc(input->buffer, input->capacity);
    }
    input->data = input->buffer;
    if (!(input->gzipped ? read_gzip : read_stored)(input, input->buffer + input->size, wanted,
                                                    &count, error))
        return false;
    input->size += count;
    input->ended = count < wanted;
    return true;
}

bool input_widen_to_line_end(struct input *input, size_t *end, GError **error) {
    for (size_t from = 0;;) {
        const char *found = memchr(input->data + from, input->line_end, input->size - from);
        if (found || input->ended) {
            *end = found ? (size_t)(found - input->data) : input->size;
            return *end <= LIMIT_ROW_BYTES || fail_oversized(input, LIMIT_ROW_BYTES, error);
        }
        from = input->size;
        if (!input_more(input, LIMIT_ROW_BYTES, error))
            return false;
    }
}

bool input_find_text(struct input *input, size_t from, size_t *at, GError **error) {
    for (*at = from;;) {
        while (*at < input->size && g_ascii_isspace(input->data[*at]))
            ++*at;
        if (*at < input->size || input->ended)
            return true;
        if (*at - from > LIMIT_ROW_BYTES)
            return fail_at(input_place(input), error,
                           "the blank space here is longer than the limit of %d MB",
                           LIMIT_ROW_BYTES >> 20);
        if (!input_more(input, from + LIMIT_ROW_BYTES, error))
            return false;
    }
}

void input_skip(struct input *input, size_t size) {
    input->line += count_byte(input->data, size, input->line_end);
    input->data += size;
    input->size -= size;
}

double input_fraction(const struct input *input) {
    if (input->stored_size <= 0)
        return -1;
    return MIN((double)input->position / (double)input->stored_size, 1);
}
