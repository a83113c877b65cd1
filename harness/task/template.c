#include "task/template.h"

enum { LONGEST_PATH = 200 };

/* The length of the {{path}} that starts at `text`, or 0. Braces around anything else, such as a
 * C++ initialiser, are plain text. */
static size_t placeholder_size(const char *text) {
    if (text[0] != '{' || text[1] != '{')
        return 0;
    size_t size = 2;
    while (text[size] == ' ')
        size++;
    if (!g_ascii_isalpha(text[size]) && text[size] != '_' && (guchar)text[size] < 0x80)
        return 0;
    while (size < LONGEST_PATH && text[size] &&
           (g_ascii_isalnum(text[size]) || strchr("_-.[] ", text[size]) || text[size] & 0x80))
        size++;
    return text[size] == '}' && text[size + 1] == '}' ? size + 2 : 0;
}

json_t *template_field(const json_t *record, const char *path, GError **error) {
    json_t *value = json_at(record, path);
    if (value)
        return value;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *key = NULL;
    json_object_foreach ((json_t *)record, key, value) {
        if (g_ascii_strcasecmp(key, path) == 0)
            return value;
        g_ptr_array_add(names, (void *)key);
    }
    g_ptr_array_add(names, NULL);
    fail_unknown(error, "field", path, (const char *const *)names->pdata);
    return NULL;
}

char *template_render(const char *template, const json_t *record, const json_t *extra,
                      GError **error) {
    g_autoptr(GString) out = g_string_new(NULL);
    while (*template) {
        size_t size = placeholder_size(template);
        if (size == 0) {
            g_string_append_c(out, *template ++);
            continue;
        }
        g_autofree char *path = g_strstrip(g_strndup(template + 2, size - 4));
        const json_t *value = json_at(extra, path);
        if (!value && !(value = template_field(record, path, error)))
            return NULL;
        json_append_text(out, value);
        template += size;
    }
    return g_string_free(g_steal_pointer(&out), false);
}
