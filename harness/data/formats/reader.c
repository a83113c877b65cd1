#include "data/formats/reader.h"

#define FORMAT_ADDRESS(name) &(name),
static const struct format *const formats[] = {FORMATS(FORMAT_ADDRESS)};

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

static const struct format *choose_format(const struct reader *self, GError **error) {
    const char *named = self->request->format, *names[G_N_ELEMENTS(formats) + 1] = {0};
    const struct format *usual = format_by_extension(self->request->path);
    if (usual && !named)
        return usual;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const struct format *format = formats[i];
        if (named ? g_str_equal(named, format->name)
                  : !format->recognise || format->recognise(self))
            return format;
        names[i] = format->name;
    }
    fail_unknown(error, "input format", named, names);
    return NULL;
}

bool reader_open(struct reader *self, const struct read_request *request, GError **error) {
    *self = (struct reader){request};
    if (!input_open(&self->input, request->path, error))
        return false;
    self->name = self->input.name;
    if (!self->input.size)
        return bad_input(error, "%s is empty", self->name);
    self->format = choose_format(self, error);
    if (!self->format || !self->format->open(self, error))
        return false;
    self->start_offset = input_offset(&self->input, self->input.data);
    self->start_line = self->input.line;
    if (self->held)
        input_rest(&self->input);
    return true;
}

void reader_close(struct reader *self) {
    if (self->state && self->format->close)
        self->format->close(self->state);
    input_close(&self->input);
    arena_release(&self->memory);
}

bool reader_rewind(struct reader *self, GError **error) {
    self->taken = 0;
    return self->held || input_return(&self->input, self->start_offset, self->start_line, error);
}

bool check_blank_rows(const struct reader *self, size_t first, size_t last, GError **error) {
    return last - first <= LIMIT_BLANK_ROWS ||
           fail_at((struct place){self->name, first}, error,
                   "more than the limit of %d blank rows start here", LIMIT_BLANK_ROWS);
}
