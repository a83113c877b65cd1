#include "data/input.h"

#include "data/stream.h"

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

bool input_open(struct input *input, const char *path, GError **error) {
    *input = (struct input){.line = 1, .line_end = '\n'};
    input->name = g_intern_string(g_str_equal(path, "-") ? "standard input" : path);
    input->stream = stream_open(path, input->name, error);
    if (!input->stream || !input_more(input, LIMIT_ROW_BYTES, error) ||
        !check_is_text(input, error))
        return false;
    while (starts_with(input, MAGIC("\xef\xbb\xbf")))
        input_skip(input, 3);
    input->line_end = find_line_end(input);
    input->on_disk = stream_is_on_disk(input->stream);
    return true;
}

void input_close(struct input *input) {
    g_clear_pointer(&input->stream, stream_free);
    g_clear_pointer(&input->buffer, g_free);
}

void input_rest(struct input *input) {
    stream_rest(input->stream);
    g_clear_pointer(&input->buffer, g_free);
    input->data = "";
    input->size = input->capacity = 0;
    input->ended = true;
}

bool input_return(struct input *input, gint64 offset, size_t line, GError **error) {
    input->line = line;
    if (input->buffer && offset >= input->buffer_offset) {
        size_t back = (size_t)(input_offset(input, input->data) - offset);
        input->data -= back;
        input->size += back;
        return true;
    }
    input->buffer_offset = offset;
    input->data = input->buffer;
    input->size = 0;
    return stream_return(input->stream, offset, error) && input_more(input, LIMIT_ROW_BYTES, error);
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
    if (!stream_read(input->stream, input->buffer + input->size, wanted, &count, error))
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
    return stream_fraction(input->stream);
}
