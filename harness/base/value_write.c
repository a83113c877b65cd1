/* Values as text, as JSON, and as jansson holds them. */
#include "base/json.h"
#include "base/value.h"

enum { LANES = 16, LONGEST_ESCAPE = 6, STRETCH = 4096 };
typedef unsigned char lanes __attribute__((vector_size(LANES)));

static char *write_escape(char *to, unsigned char byte) {
    static const char letters[128] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                      ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    if (!letters[byte])
        return to + g_snprintf(to, LONGEST_ESCAPE + 1, "\\u%04X", byte);
    to[0] = '\\';
    to[1] = letters[byte];
    return to + 2;
}

/* How many of the next LANES bytes come before one that needs an escape. */
static size_t plain_bytes(const char *data) {
    lanes bytes;
    memcpy(&bytes, data, LANES);
    lanes marks = (lanes)((bytes < ' ') | (bytes == '"') | (bytes == '\\'));
    guint64 halves[2];
    memcpy(halves, &marks, LANES);
    if (halves[0])
        return (size_t)__builtin_ctzll(GUINT64_FROM_LE(halves[0])) / 8;
    return halves[1] ? 8 + (size_t)__builtin_ctzll(GUINT64_FROM_LE(halves[1])) / 8 : LANES;
}

/* Every output passes through here, and jansson's writer is ten times slower than reading them. */
void json_append_string(GString *out, const char *data, size_t size) {
    g_string_append_c(out, '"');
    for (const char *end = data + size; data < end;) {
        const char *stop = data + MIN(end - data, STRETCH);
        size_t length = out->len;
        g_string_set_size(out, length + (size_t)(stop - data) * LONGEST_ESCAPE + LANES);
        char *to = out->str + length;
        while (stop - data >= LANES) {
            size_t plain = plain_bytes(data);
            memcpy(to, data, LANES);
            to += plain;
            data += plain;
            if (plain < LANES)
                to = write_escape(to, (unsigned char)*data++);
        }
        for (; data < stop; data++) {
            if ((unsigned char)*data < ' ' || *data == '"' || *data == '\\')
                to = write_escape(to, (unsigned char)*data);
            else
                *to++ = *data;
        }
        g_string_truncate(out, (size_t)(to - out->str));
    }
    g_string_append_c(out, '"');
}

void json_append_key(GString *out, const char *key) {
    if (out->str[out->len - 1] != '{')
        g_string_append_c(out, ',');
    json_append_string(out, key, strlen(key));
    g_string_append_c(out, ':');
}

void json_append_integer(GString *out, gint64 number) {
    char digits[24], *at = digits + sizeof digits;
    guint64 rest = number < 0 ? -(guint64)number : (guint64)number;
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    g_string_append_len(out, at, digits + sizeof digits - at);
}

void value_append_json(GString *out, const value *self) {
    size_t start = out->len;
    switch (self ? self->kind : VALUE_NULL) {
    case VALUE_NULL:
        g_string_append(out, "null");
        break;
    case VALUE_FLAG:
        g_string_append(out, self->flag ? "true" : "false");
        break;
    case VALUE_INTEGER:
        json_append_integer(out, self->integer);
        break;
    case VALUE_BIG_INTEGER:
        g_string_append(out, self->text);
        break;
    case VALUE_REAL:
        json_append_number(out, self->real);
        if (!strpbrk(out->str + start, ".en"))
            g_string_append(out, ".0");
        break;
    case VALUE_TEXT:
        json_append_string(out, self->text, self->size);
        break;
    default:
        g_string_append_c(out, self->kind == VALUE_MAP ? '{' : '[');
        for (size_t i = 0; i < self->size; i++) {
            if (i > 0)
                g_string_append_c(out, ',');
            if (self->kind == VALUE_MAP) {
                json_append_string(out, self->keys[i], strlen(self->keys[i]));
                g_string_append_c(out, ':');
            }
            value_append_json(out, &self->members[i]);
        }
        g_string_append_c(out, self->kind == VALUE_MAP ? '}' : ']');
    }
}

void value_append_text(GString *out, const value *self) {
    switch (self ? self->kind : VALUE_NULL) {
    case VALUE_NULL:
        break;
    case VALUE_TEXT:
        g_string_append_len(out, self->text, self->size);
        break;
    case VALUE_REAL:
        json_append_number(out, self->real);
        break;
    case VALUE_LIST:
        for (size_t i = 0; i < self->size; i++) {
            if (i > 0)
                g_string_append_c(out, '\n');
            value_append_text(out, &self->members[i]);
        }
        break;
    case VALUE_MAP: {
        /* Stored digests rest on jansson's spelling of the numbers within a map. */
        g_autoptr(json_t) json = value_to_json(self);
        json_append(out, json);
        break;
    }
    default:
        value_append_json(out, self);
    }
}

tm_text value_spell(arena *memory, const value *self) {
    if (value_is(self, VALUE_TEXT))
        return (tm_text){self->text, self->size};
    g_autoptr(GString) text = g_string_new(NULL);
    value_append_text(text, self);
    return (tm_text){arena_copy(memory, text->str, text->len), text->len};
}

json_t *value_to_json(const value *self) {
    if (!self)
        return NULL;
    switch (self->kind) {
    case VALUE_NULL:
        return json_null();
    case VALUE_FLAG:
        return json_boolean(self->flag);
    case VALUE_INTEGER:
        return json_integer(self->integer);
    case VALUE_BIG_INTEGER:
    case VALUE_REAL:
        return json_finite(value_number(self));
    case VALUE_TEXT:
        return json_stringn_nocheck(self->text, self->size);
    default: {
        json_t *json = self->kind == VALUE_MAP ? json_object() : json_array();
        for (size_t i = 0; i < self->size; i++) {
            if (self->kind == VALUE_MAP)
                json_object_set_new_nocheck(json, self->keys[i], value_to_json(&self->members[i]));
            else
                json_array_append_new(json, value_to_json(&self->members[i]));
        }
        return json;
    }
    }
}

const value *value_from_json(arena *memory, const json_t *json) {
    if (!json)
        return NULL;
    if (json_is_string(json))
        return value_new_text(memory, json_string_value(json), json_string_length(json));
    if (json_is_integer(json))
        return value_new(memory, (value){VALUE_INTEGER, .integer = json_integer_value(json)});
    if (json_is_real(json))
        return value_new(memory, (value){VALUE_REAL, .real = json_real_value(json)});
    if (json_is_boolean(json))
        return json_is_true(json) ? &value_true : &value_false;
    if (json_is_null(json))
        return &value_null;

    size_t size = json_array_size(json) + json_object_size(json), index = 0;
    value *members = arena_new(memory, value, size);
    const char **keys = json_is_object(json) ? arena_new(memory, const char *, size) : NULL;
    const char *key;
    const json_t *member;
    json_object_foreach ((json_t *)json, key, member) {
        keys[index] = arena_copy(memory, key, strlen(key));
        members[index++] = *value_from_json(memory, member);
    }
    json_array_foreach (json, index, member)
        members[index] = *value_from_json(memory, member);
    return value_new(memory, (value){keys ? VALUE_MAP : VALUE_LIST, (guint32)size,
                                     .members = members, .keys = keys});
}
