#include "data/formats/format.h"

#include "data/formats/rankings.h"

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

const struct format *format_choose(const row_file *self, GError **error) {
    const char *named = self->facts.request.format, *names[G_N_ELEMENTS(formats) + 1] = {0};
    if (self->input.converted)
        return &json_format;
    const struct format *usual = format_by_extension(self->facts.request.path);
    if ((!named || g_str_equal(named, json_format.name)) && query_map_format.recognise(self))
        return &query_map_format;
    /* MS MARCO names its files .tsv, though they have no header. */
    if (usual && !named)
        return usual == &table_format && trec_format.recognise(self) ? &trec_format : usual;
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

bool check_blank_rows(const row_file *self, size_t first, size_t last, GError **error) {
    return last - first <= LIMIT_BLANK_ROWS ||
           fail_at((struct place){self->name, first}, error,
                   "more than the limit of %d blank rows start here", LIMIT_BLANK_ROWS);
}
