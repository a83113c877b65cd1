#include "data/reader.h"

#include "base/limits.h"
#include "data/formats/format.h"

#include <string.h>

/* In the order in which they are tried. Any file is lines of text. */
static const struct format *const formats[] = {&json_format, &trec_format, &table_format,
                                               &lines_format};

enum { BLOCK_RECORDS = 1024, BLOCK_BYTES = 64 << 10 };

static bool ends_with(const char *text, size_t size, const char *ending) {
    size_t length = strlen(ending);
    return size > length && g_ascii_strncasecmp(text + size - length, ending, length) == 0;
}

static size_t size_without_gz(const char *path) {
    size_t size = strlen(path);
    return ends_with(path, size, ".gz") ? size - strlen(".gz") : size;
}

bool has_extension(const char *path, const char *extension) {
    return ends_with(path, size_without_gz(path), extension);
}

static const struct format *format_by_extension(const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        for (const char *const *extension = formats[i]->extensions; *extension; extension++)
            if (has_extension(path, *extension))
                return formats[i];
    return NULL;
}

char *file_stem(const char *path) {
    char *name = g_path_get_basename(path);
    name[size_without_gz(name)] = '\0';
    /* Only what looks like an extension goes: "gpt-3.5" and "de-en.Online-A" are whole names. */
    char *dot = strrchr(name, '.');
    if (dot && dot != name &&
        (format_by_extension(name) || !dot[1 + strspn(dot + 1, "abcdefghijklmnopqrstuvwxyz")]))
        *dot = '\0';
    return name;
}

static const struct format *format_by_name(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(name, formats[i]->name))
            return formats[i];
        names[i] = formats[i]->name;
    }
    fail_unknown(error, "input format", name, names);
    return NULL;
}

static const struct format *choose_format(const reader *self, GError **error) {
    if (self->request.format)
        return format_by_name(self->request.format, error);
    const struct format *format = format_by_extension(self->request.path);
    for (size_t i = 0; !format; i++)
        if (formats[i]->recognise(self))
            format = formats[i];
    return format;
}

bool check_blank_rows(const reader *self, size_t first, size_t last, GError **error) {
    return last - first <= LIMIT_BLANK_ROWS ||
           fail_at((struct place){self->name, first}, error,
                   "more than the limit of %d blank rows start here", LIMIT_BLANK_ROWS);
}

static json_t *as_record(json_t *value) {
    if (!value || json_is_object(value))
        return value;
    json_t *record = json_object();
    json_object_set_new_nocheck(record, BARE_KEY, value);
    return record;
}

static bool read_first(reader *self, GError **error) {
    struct raw_record raw = {0};
    self->padding = true;
    if (!self->format->split(self, &raw, error))
        return false;
    if (!raw.line)
        return bad_input(error, "%s is empty: it holds no rows", self->input.name);
    self->first_raw = raw;
    self->first_raw.text.data = g_memdup2(raw.text.data, raw.text.size);
    json_t *value = self->format->parse(self, &raw, error);
    self->bare = !json_is_object(value);
    self->first = as_record(value);
    return self->first != NULL;
}

reader *reader_open(const struct read_request *request, GError **error) {
    g_autoptr(reader) self = g_new0(reader, 1);
    self->request = *request;
    if (!input_open(&self->input, request->path, error))
        return NULL;
    self->name = self->input.name;
    if (!self->input.size) {
        bad_input(error, "%s is empty", self->name);
        return NULL;
    }
    self->format = choose_format(self, error);
    if (!self->format || (self->format->open && !self->format->open(self, error)) ||
        !read_first(self, error))
        return NULL;
    return g_steal_pointer(&self);
}

void reader_free(reader *self) {
    if (self->state)
        self->format->free_state(self->state);
    input_close(&self->input);
    json_decref(self->first);
    g_free((char *)self->first_raw.text.data);
    g_free(self);
}

static bool next_record(reader *self, struct raw_record *raw, GError **error) {
    if (self->first_taken)
        return self->format->split(self, raw, error);
    self->first_taken = true;
    *raw = self->first_raw;
    return true;
}

/* A block while it grows: the records, room for more of them, and then their texts end to end. */
struct draft {
    struct block *block;
    size_t texts_at, size, capacity;
};

static void draft_add(struct draft *draft, const struct raw_record *raw) {
    if (draft->size + raw->text.size > draft->capacity) {
        draft->capacity = draft->size + raw->text.size + draft->size / 2;
        draft->block = g_realloc(draft->block, draft->capacity);
    }
    if (raw->text.size)
        memcpy((char *)draft->block + draft->size, raw->text.data, raw->text.size);
    draft->size += raw->text.size;
    draft->block->records[draft->block->count++] = *raw;
}

/* Closes the gap, since a block may be kept for long, and points the records at their texts. */
static struct block *draft_finish(struct draft *draft) {
    size_t texts_at = sizeof(struct block) + draft->block->count * sizeof(struct raw_record);
    size_t bytes = draft->size - draft->texts_at;
    if (texts_at != draft->texts_at)
        memmove((char *)draft->block + texts_at, (char *)draft->block + draft->texts_at, bytes);
    struct block *block = g_realloc(draft->block, texts_at + bytes);
    const char *text = (const char *)block + texts_at;
    for (size_t i = 0; i < block->count; i++) {
        block->records[i].text.data = text;
        text += block->records[i].text.size;
    }
    return block;
}

static bool draft_fill(struct draft *draft, reader *self, size_t most, size_t bytes,
                       GError **error) {
    while (draft->block->count < most && draft->size - draft->texts_at < bytes) {
        struct raw_record raw = {0};
        if (!next_record(self, &raw, error))
            return false;
        if (!raw.line)
            break;
        draft_add(draft, &raw);
    }
    return true;
}

static struct block *take(reader *self, size_t most, size_t bytes, GError **error) {
    struct draft draft = {.texts_at = sizeof(struct block) + most * sizeof(struct raw_record)};
    draft.size = draft.texts_at;
    draft.capacity = draft.size + BLOCK_BYTES + BLOCK_BYTES / 4;
    draft.block = g_malloc(draft.capacity);
    draft.block->count = 0;
    if (draft_fill(&draft, self, most, bytes, error))
        return draft_finish(&draft);
    g_free(draft.block);
    return NULL;
}

struct block *reader_take(reader *self, size_t most, GError **error) {
    self->padding = false;
    return take(self, MIN(most, BLOCK_RECORDS), BLOCK_BYTES, error);
}

struct block *reader_take_exactly(reader *self, size_t count, GError **error) {
    self->padding = true;
    return take(self, count, SIZE_MAX, error);
}

bool reader_count_rest(reader *self, size_t *count, GError **error) {
    self->padding = false;
    for (;; ++*count) {
        struct raw_record raw = {0};
        if (!next_record(self, &raw, error))
            return false;
        if (!raw.line)
            return true;
    }
}

json_t *reader_parse(const reader *self, const struct raw_record *raw, GError **error) {
    return as_record(self->format->parse(self, raw, error));
}
