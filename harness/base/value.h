/*
 * A value is an immutable view of what a file holds: null, a flag, a number, a text, a list or a
 * map. It lives in an arena, most often its chunk's, so nothing here is freed or counted.
 * Every function takes NULL for a value that is absent.
 */
#pragma once

#include "base/arena.h"

#include <jansson.h>
#include <stdbool.h>
#include <textmetrics.h>

enum value_kind {
    VALUE_NULL, /* `real` is 0, or the NaN or infinity that stood in Python's JSON */
    VALUE_FLAG,
    VALUE_INTEGER,
    VALUE_BIG_INTEGER, /* past 64 bits; its digits are in `text` */
    VALUE_REAL,        /* written with a point or an exponent, so 5.0 is not 5 */
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_MAP,
};

typedef struct value {
    enum value_kind kind;
    guint32 size; /* a text's bytes, or the members of a list or map */
    union {
        bool flag;
        gint64 integer;
        double real;
        const char *text; /* UTF-8 with a NUL after it, and perhaps others within it */
        const struct value *members;
    };
    const char *const *keys; /* a map's, in the file's order; the rows of a table share theirs */
} value;

extern const value value_null, value_true, value_false, value_empty_text;

static inline bool value_is(const value *self, enum value_kind kind) {
    return self && self->kind == kind;
}

static inline bool value_is_number(const value *self) {
    return self && self->kind >= VALUE_INTEGER && self->kind <= VALUE_REAL;
}

/* A text's characters; NULL for anything else. */
static inline const char *value_text(const value *self) {
    return value_is(self, VALUE_TEXT) ? self->text : NULL;
}

/* The length of a list; 0 for anything else. */
static inline size_t value_length(const value *self) {
    return value_is(self, VALUE_LIST) ? self->size : 0;
}

/* A list's member, or NULL. */
static inline const value *value_member(const value *self, size_t index) {
    return index < value_length(self) ? &self->members[index] : NULL;
}

/* A number, or 0 or 1 for a flag; NaN for anything else. */
double value_number(const value *self);

/* A map's member, or NULL. */
const value *value_get(const value *self, const char *key);

/* Whether two maps have the same keys in the same order. */
static inline bool value_has_same_keys(const value *self, const value *other) {
    if (self->size != other->size)
        return false;
    for (size_t i = 0; self->keys != other->keys && i < self->size; i++)
        if (strcmp(self->keys[i], other->keys[i]) != 0)
            return false;
    return true;
}

/* Follows `a.b.0.c` or `a.b[0].c`; -1 is a list's last member, and a key that holds the dots itself
 * wins. NULL when there is nothing there. */
const value *value_at(const value *self, const char *path);

/* Of the same kind and content. The order of a map's keys does not count. */
bool value_equal(const value *first, const value *second);

/* ---- Making values -------------------------------------------------------------------------- */

/* A copy of `initial`, as in value_new(arena, (value){VALUE_INTEGER, .integer = 7}). */
static inline const value *value_new(arena *memory, value initial) {
    value *made = arena_new(memory, value, 1);
    *made = initial;
    return made;
}

/* Copies the bytes, which must be UTF-8. */
const value *value_new_text(arena *memory, const char *data, size_t size);

/* A copy of a map, or of nothing, in which `key` has this member. It borrows the key. */
const value *value_with(arena *memory, const value *map, const char *key, const value *member);

/* The same with a text, which it borrows too. */
const value *value_with_text(arena *memory, const value *map, const char *key, const char *text);

/* Borrows the members. */
const value *value_new_list(arena *memory, const value *members, size_t count);

/* The members of one list, and then those of another. Either may be NULL. */
const value *value_concat(arena *memory, const value *first, const value *second);

/* A copy that owes nothing to its source. */
const value *value_copy(arena *memory, const value *self);

/* ---- Writing them --------------------------------------------------------------------------- */

/* As a person would write it: a text bare, a number in its shortest spelling, a list joined by
 * newlines, null as nothing and a map as JSON. Digests of items are made of this. */
void value_append_text(GString *out, const value *self);

/* The same, ending with a NUL. A text is not copied. */
tm_text value_spell(arena *memory, const value *self);

/* Compact JSON. */
void value_append_json(GString *out, const value *self);

/* Bytes of UTF-8 as a JSON string. */
void json_append_string(GString *out, const char *data, size_t size);

/* The next key of an object that is open at the end of `out`, with its comma and colon. */
void json_append_key(GString *out, const char *key);

/* To and from jansson, which holds requests and small documents. The first is new, and rounds a
 * big integer. */
json_t *value_to_json(const value *self);
const value *value_from_json(arena *memory, const json_t *json);
