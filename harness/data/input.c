#include "data/input.h"

#include "base/limits.h"
#include "base/memory.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 128 << 10 };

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
    {MAGIC("PAR1\x15"), "a Parquet file", WITH_PANDAS("read_parquet")},
    {MAGIC("ARROW1\0"), "an Arrow file", WITH_PANDAS("read_feather")},
    {MAGIC("PK\3\4"), "an Excel workbook or another zip archive", WITH_PANDAS("read_excel")},
    {MAGIC("\xd0\xcf\x11\xe0"), "an Excel workbook", WITH_PANDAS("read_excel")},
    {MAGIC("\xff\xfe\0\0"), "UTF-32 text", "iconv -f UTF-32 -t UTF-8 FILE"},
    {MAGIC("\xff\xfe"), "UTF-16 text", "iconv -f UTF-16 -t UTF-8 FILE"},
    {MAGIC("\xfe\xff"), "UTF-16 text", "iconv -f UTF-16 -t UTF-8 FILE"},
    {MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd", "zstd -dc FILE"},
    {MAGIC("\xfd\x37zXZ"), "compressed with xz", "xz -dc FILE"},
    {MAGIC("BZh91AY&SY"), "compressed with bzip2", "bzip2 -dc FILE"},
};

static bool starts_with(const struct input *input, const char *bytes, size_t size) {
    return input->size >= size && memcmp(input->data, bytes, size) == 0;
}

static bool fail_foreign(const char *name, const char *kind, const char *conversion,
                         GError **error) {
    g_autoptr(GString) command = g_string_new(conversion);
    g_autofree char *quoted = g_shell_quote(name);
    g_string_replace(command, "FILE", quoted, 1);
    return bad_input(error, "%s is %s; convert it with: %s", name, kind, command->str);
}

static bool check_is_text(const struct input *input, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_files); i++)
        if (starts_with(input, foreign_files[i].magic, foreign_files[i].size))
            return fail_foreign(input->name, foreign_files[i].kind, foreign_files[i].conversion,
                                error);
    return true;
}

size_t count_byte(const char *data, size_t size, char byte) {
    size_t count = 0;
    for (const char *at = data; (at = memchr(at, byte, size - (size_t)(at - data))); at++)
        count++;
    return count;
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

static bool open_file(struct input *input, const char *path, GError **error) {
    int fd = g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, STATUS_BAD_INPUT, "read", input->name);
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        input->file_size = status.st_size;
    input->file = gzdopen(fd, "rb");
    if (!input->file)
        out_of_memory();
    return true;
}

bool input_open(struct input *input, const char *path, GError **error) {
    *input = (struct input){.line = 1, .line_end = '\n'};
    input->name = g_intern_string(g_str_equal(path, "-") ? "standard input" : path);
    if (!open_file(input, path, error) || !input_more(input, LIMIT_ROW_BYTES, error) ||
        !check_is_text(input, error))
        return false;
    while (starts_with(input, MAGIC("\xef\xbb\xbf")))
        input_skip(input, 3);
    input->line_end = find_line_end(input);
    return true;
}

void input_close(struct input *input) {
    g_clear_pointer(&input->file, gzclose);
    g_clear_pointer(&input->buffer, g_free);
}

bool input_can_reopen(const char *path) {
    return !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static void make_room(struct input *input, size_t wanted) {
    if (input->data != input->buffer)
        memmove(input->buffer, input->data, input->size);
    if (input->size + wanted > input->capacity) {
        input->capacity = input->size + wanted;
        input->buffer = g_realloc(input->buffer, input->capacity);
    }
    input->data = input->buffer;
}

static bool check_read(struct input *input, GError **error) {
    int code = Z_OK;
    gzerror(input->file, &code);
    if (code == Z_ERRNO)
        return fail_errno(error, STATUS_BAD_INPUT, "read", input->name);
    return code == Z_OK || bad_input(error, "%s: the gzip data is %s; fetch or write it again",
                                     input->name, code == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool fail_oversized(const struct input *input, size_t limit, GError **error) {
    return fail_at(input_place(input), error,
                   "the record that starts here is longer than the limit of %zu MB; put one "
                   "record on each line, and look for a quote or bracket that never closes",
                   limit >> 20);
}

bool input_more(struct input *input, size_t limit, GError **error) {
    if (input->size > limit)
        return fail_oversized(input, limit, error);
    /* Doubling keeps the work linear for a caller that scans the window again. */
    size_t wanted = MAX(READ_BYTES, MIN(input->size, limit - input->size));
    make_room(input, wanted);
    int count = gzread(input->file, input->buffer + input->size, (unsigned)wanted);
    input->size += (size_t)MAX(count, 0);
    input->ended = count < (int)wanted;
    if (!check_read(input, error))
        return false;
    if (input->file_size)
        g_atomic_int_set(&input->permille_read,
                         (int)(gzoffset(input->file) * 1000 / input->file_size));
    return true;
}

bool input_find_line_end(struct input *input, size_t from, size_t *end, GError **error) {
    for (;;) {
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

bool input_find_other(struct input *input, size_t from, const char *bytes, size_t *at,
                      GError **error) {
    for (*at = from;;) {
        while (*at < input->size && input->data[*at] && strchr(bytes, input->data[*at]))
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

tm_text input_take_line(struct input *input, size_t end) {
    tm_text line = {input->data, end};
    while (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    size_t taken = MIN(end + 1, input->size);
    input->data += taken;
    input->size -= taken;
    input->line++;
    return line;
}

double input_fraction(struct input *input) {
    return input->file_size ? MIN(g_atomic_int_get(&input->permille_read) / 1000.0, 1) : -1;
}

/* Written without a branch so that the compiler makes vector code of it. */
static bool is_plain_ascii(tm_text text) {
    unsigned char odd = 0;
    for (size_t i = 0; i < text.size; i++)
        odd |= (signed char)text.data[i] <= 0;
    return !odd;
}

bool check_utf8(tm_text text, struct place place, GError **error) {
    const char *bad = NULL;
    if (is_plain_ascii(text) || g_utf8_validate_len(text.data, text.size, &bad))
        return true;
    place.line += count_byte(text.data, (size_t)(bad - text.data), '\n');
    g_autofree char *quoted = g_shell_quote(place.path);
    if (!*bad)
        return fail_at(place, error,
                       "the text holds a NUL byte; if it is UTF-16, convert it with: iconv -f "
                       "UTF-16LE -t UTF-8 %s",
                       quoted);
    return fail_at(place, error,
                   "the text is not UTF-8 (byte 0x%02x); convert it from its encoding, such as "
                   "with: iconv -f WINDOWS-1252 -t UTF-8 %s",
                   (unsigned char)*bad, quoted);
}
