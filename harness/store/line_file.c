#include "store/line_file.h"

struct line_file {
    char *path;
    GMappedFile *map;
    GArray *starts; /* size_t: of each line, and the end of the last */
};

line_file *line_file_open(const char *path, GError **error) {
    GMappedFile *map = g_mapped_file_new(path, FALSE, NULL);
    if (!map) {
        fail_errno(error, STATUS_BAD_INPUT, "read", path);
        return NULL;
    }
    line_file *file = g_new(line_file, 1);
    *file = (line_file){g_strdup(path), map, g_array_new(FALSE, FALSE, sizeof(size_t))};
    const char *text = g_mapped_file_get_contents(map);
    const size_t size = g_mapped_file_get_length(map);
    for (size_t start = 0;;) {
        g_array_append_val(file->starts, start);
        const char *end = start < size ? memchr(text + start, '\n', size - start) : NULL;
        if (!end)
            return file;
        start = (size_t)(end - text) + 1;
    }
}

void line_file_free(line_file *file) {
    if (!file)
        return;
    g_free(file->path);
    g_mapped_file_unref(file->map);
    g_array_unref(file->starts);
    g_free(file);
}

size_t line_file_count(const line_file *file) {
    return file->starts->len - 1;
}

tm_text line_file_text(const line_file *file, size_t first, size_t count) {
    if (count == 0)
        return (tm_text){"", 0};
    const size_t *start = &g_array_index(file->starts, size_t, first);
    return (tm_text){g_mapped_file_get_contents(file->map) + start[0], start[count] - start[0]};
}

json_t *line_file_parse(const line_file *file, size_t index, GError **error) {
    g_autoptr(json_t) line = NULL;
    if (index < line_file_count(file)) {
        const tm_text text = line_file_text(file, index, 1);
        line = json_loadb(text.data, text.size, JSON_ALLOW_NUL, NULL);
    }
    if (!json_is_object(line)) {
        line_file_damaged(file, index, error);
        return NULL;
    }
    if (json_object_get(line, "format") && !json_check_format(line, file->path, error))
        return NULL;
    return g_steal_pointer(&line);
}

bool line_file_damaged(const line_file *file, size_t index, GError **error) {
    return bad_input(error,
                     "%s:%zu: the file is damaged; `assay run TASK --outputs RUN_FOLDER` scores "
                     "the run again",
                     file->path, index + 1);
}
