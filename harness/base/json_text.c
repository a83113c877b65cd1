#include "base/json_text.h"

#include "base/limits.h"
#include "data/input.h"

#include <string.h>

enum {
    FLAGS = JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES,
    ESCAPE_SIZE = 6, /* \uXXXX */
};

static size_t prefix_size(const char *at, const char *end, const char *prefix) {
    size_t size = strlen(prefix);
    return (size_t)(end - at) >= size && memcmp(at, prefix, size) == 0 ? size : 0;
}

/* Whether an escaped surrogate is here, whose second digit is one of `digits`. */
static bool is_surrogate(const char *at, const char *end, const char *digits) {
    return end - at >= ESCAPE_SIZE && at[0] == '\\' && at[1] == 'u' &&
           g_ascii_tolower(at[2]) == 'd' && at[3] && strchr(digits, g_ascii_tolower(at[3]));
}

/* Each of these two appends one piece of text, repaired, and returns its size as it stood. */
static size_t repair_escape(GString *out, const char *at, const char *end) {
    size_t size = MIN(2, (size_t)(end - at));
    if (is_surrogate(at, end, "89ab") && is_surrogate(at + ESCAPE_SIZE, end, "cdef")) {
        size = 2 * (size_t)ESCAPE_SIZE;
    } else if (is_surrogate(at, end, "89abcdef")) {
        g_string_append(out, "\\ufffd");
        return ESCAPE_SIZE;
    }
    g_string_append_len(out, at, (gssize)size);
    return size;
}

static size_t repair_word(GString *out, const char *at, const char *end) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (prefix_size(at, end, words[i])) {
            g_string_append(out, "null");
            return strlen(words[i]);
        }
    g_string_append_c(out, *at);
    return 1;
}

/* New: the text with what Python's json.dumps adds to JSON taken out. */
static GString *repair(tm_text text) {
    GString *out = g_string_sized_new(text.size);
    bool quoted = false;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        if (quoted && *at == '\\') {
            at += repair_escape(out, at, end);
        } else if (quoted || *at == '"') {
            quoted ^= *at == '"';
            g_string_append_c(out, *at++);
        } else {
            at += repair_word(out, at, end);
        }
    }
    return out;
}

static bool nests_within(json_t *value, int levels) {
    if (!json_is_object(value) && !json_is_array(value))
        return true;
    if (levels == 0)
        return false;
    for (size_t i = 0, size = json_array_size(value); i < size; i++)
        if (!nests_within(json_array_get(value, i), levels - 1))
            return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!nests_within(json_object_iter_value(at), levels - 1))
            return false;
    return true;
}

static bool fail_nesting(struct place place, GError **error) {
    return fail_at(place, error, "the JSON is nested deeper than the limit of %d levels",
                   LIMIT_NESTING);
}

static bool fail_parse(tm_text text, const json_error_t *fault, struct place place,
                       GError **error) {
    if (json_error_code(fault) == json_error_stack_overflow)
        return fail_nesting(place, error);
    if (!check_utf8(text, place, error))
        return false;
    g_autofree char *cause = g_utf8_make_valid(fault->text, -1);
    if (fault->line <= 1)
        return fail_at(place, error, "broken JSON at column %d: %s", fault->column, cause);
    return fail_at((struct place){place.path, place.line + (size_t)fault->line - 1}, error,
                   "broken JSON in the record that starts on line %zu: %s", place.line, cause);
}

static json_t *parse_repaired(tm_text text, json_error_t *fault) {
    g_autoptr(GString) repaired = repair(text);
    json_t *value = json_loadb(repaired->str, repaired->len, FLAGS, fault);
    /* Python's integers, such as a hash in a field that nobody reads, have no bound. */
    if (!value && json_error_code(fault) == json_error_numeric_overflow)
        value = json_loadb(repaired->str, repaired->len, FLAGS | JSON_DECODE_INT_AS_REAL, fault);
    return value;
}

json_t *json_text_parse(tm_text text, struct place place, GError **error) {
    json_error_t fault;
    g_autoptr(json_t) value = json_loadb(text.data, text.size, FLAGS, &fault);
    if (!value)
        value = parse_repaired(text, &fault);
    if (!value) {
        fail_parse(text, &fault, place, error);
        return NULL;
    }
    if (!nests_within(value, LIMIT_NESTING)) {
        fail_nesting(place, error);
        return NULL;
    }
    return g_steal_pointer(&value);
}

/* The quote that closes the string opened at `at`, or NULL. */
static const char *closing_quote(const char *at, const char *end) {
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            break;
    }
    return at;
}

size_t json_text_extent(tm_text text) {
    size_t depth = 0;
    for (const char *at = text.data, *end = at + text.size; at < end; at++) {
        bool closes = *at == '}' || *at == ']';
        if (depth == 0 && (closes || *at == ',' || g_ascii_isspace(*at)))
            return MAX((size_t)(at - text.data), 1);
        if (*at == '"' && !(at = closing_quote(at, end)))
            return 0;
        depth = depth + (*at == '{' || *at == '[') - closes;
        if (depth == 0 && (closes || *at == '"'))
            return (size_t)(at - text.data) + 1;
    }
    return 0;
}
