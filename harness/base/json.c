#include "base/json.h"

#include "base/digest.h"
#include "base/file.h"

#include <math.h>
#include <stdio.h>

static json_t *child_named(const json_t *value, const char *name, size_t size) {
    g_autofree char *key = g_strndup(name, size);
    gint64 index = 0;
    if (!json_is_array(value))
        return json_object_get(value, key);
    if (!g_ascii_string_to_signed(key, 10, G_MININT, G_MAXINT, &index, NULL))
        return NULL;
    return json_array_get(value,
                          (size_t)(index < 0 ? index + (gint64)json_array_size(value) : index));
}

json_t *json_at(const json_t *value, const char *path) {
    while (value && *path) {
        json_t *whole = json_object_get(value, path);
        if (whole)
            return whole;
        path += *path == '[';
        size_t size = strcspn(path, ".[]");
        value = child_named(value, path, size);
        path += size;
        path += *path == ']';
        path += *path == '.';
    }
    return (json_t *)value;
}

const char *json_text_at(const json_t *value, const char *path) {
    return json_string_value(json_at(value, path));
}

double number_or_nan(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char **json_keys(const json_t *object) {
    const char **keys = g_new0(const char *, json_object_size(object) + 1);
    size_t count = 0;
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value)
        keys[count++] = key;
    return keys;
}

void json_copy_keys(json_t *to, const json_t *from, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (json_object_get(from, keys[i]))
            json_object_set(to, keys[i], json_object_get(from, keys[i]));
}

bool json_list_has(const json_t *list, const json_t *value) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), value))
            return true;
    return false;
}

json_t *json_list_find(const json_t *list, const char *key, const char *text) {
    size_t i;
    json_t *element;
    json_array_foreach (list, i, element)
        if (g_strcmp0(json_text_at(element, key), text) == 0)
            return element;
    return NULL;
}

static int append_bytes(const char *data, size_t size, void *out) {
    g_string_append_len(out, data, (gssize)size);
    return 0;
}

void json_append(GString *out, const json_t *value) {
    json_dump_callback(value, append_bytes, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

void json_append_line(GString *out, const json_t *value) {
    json_append(out, value);
    g_string_append_c(out, '\n');
}

void json_append_text(GString *out, const json_t *value) {
    if (json_is_string(value)) {
        g_string_append_len(out, json_string_value(value), (gssize)json_string_length(value));
    } else if (json_is_real(value)) {
        json_append_number(out, json_real_value(value));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (i > 0)
                g_string_append_c(out, '\n');
            json_append_text(out, json_array_get(value, i));
        }
    } else if (value && !json_is_null(value)) {
        json_append(out, value);
    }
}

char *json_to_text(const json_t *value) {
    GString *out = g_string_new(NULL);
    json_append_text(out, value);
    return g_string_free(out, false);
}

void json_append_number(GString *out, double number) {
    if (!isfinite(number)) {
        g_string_append(out, "null");
        return;
    }
    /* Scores are mostly the same few ratios of small counts, and are slow to spell. */
    enum { SLOT_BITS = 12 };
    static _Thread_local struct {
        guint64 bits;
        char text[TM_NUMBER_SIZE - 1];
        guint8 size;
    } recent[1 << SLOT_BITS];
    guint64 bits;
    memcpy(&bits, &number, sizeof bits);
    size_t slot = (bits * 0x9e3779b97f4a7c15U) >> (64 - SLOT_BITS);
    if (recent[slot].bits != bits || !recent[slot].size) {
        char text[TM_NUMBER_SIZE];
        recent[slot].bits = bits;
        recent[slot].size = (guint8)tm_format_number(number, text);
        memcpy(recent[slot].text, text, recent[slot].size);
    }
    size_t start = out->len;
    g_string_append_len(out, recent[slot].text, recent[slot].size);
    /* Written as a whole number, it would overflow a reader's integers. */
    if (fabs(number) >= 0x1p63 && !strpbrk(out->str + start, ".e"))
        g_string_append(out, ".0");
}

json_t *json_finite(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_from_node(const tm_node *node) {
    if (node->kind == TM_NODE_NUMBER)
        return json_finite(node->number);
    if (node->kind == TM_NODE_COUNT)
        return json_integer((json_int_t)node->number);
    if (node->kind == TM_NODE_TEXT)
        return json_string(node->text);
    json_t *value = node->kind == TM_NODE_LIST ? json_array() : json_object();
    for (const tm_node *child = node->first; child; child = child->next) {
        if (node->kind == TM_NODE_LIST)
            json_array_append_new(value, json_from_node(child));
        else
            json_object_set_new(value, child->key, json_from_node(child));
    }
    return value;
}

char *json_digest(const json_t *value) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_dump_callback(value, append_bytes, text, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
    char *digest = digest_hex(text->str, text->len);
    digest[16] = '\0';
    return digest;
}

bool json_check_format(const json_t *value, const char *path, GError **error) {
    json_int_t format = json_integer_value(json_object_get(value, "format"));
    if (format > FORMAT)
        return bad_input(error, "%s has format %lld, from a newer assay; upgrade to read it", path,
                         format);
    return format == FORMAT ||
           bad_input(error, "%s states no format; assay did not write it", path);
}

json_t *json_read_stored(const char *path, GError **error) {
    g_autofree char *text = NULL;
    size_t size = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, &size, &cause)) {
        bad_input(error, "%s", cause->message);
        return NULL;
    }
    json_error_t problem;
    g_autoptr(json_t) value = json_loadb(text, size, JSON_ALLOW_NUL, &problem);
    if (!value)
        bad_input(error, "%s:%d: the file is damaged: %s", path, problem.line, problem.text);
    return value && json_check_format(value, path, error) ? g_steal_pointer(&value) : NULL;
}

bool json_write_stored(const char *path, const json_t *value, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_dump_callback(value, append_bytes, text, JSON_INDENT(1));
    g_string_append_c(text, '\n');
    return file_replace(path, text->str, text->len, error);
}
