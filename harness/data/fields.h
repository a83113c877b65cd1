/* Finding fields in a record, by their usual names or by the paths that the user gave. */
#pragma once

#include "data/row.h"

/* Starts the key of a column with no name, such as pandas' index. */
#define UNNAMED_MARK "#"
/* Where an index of pandas' has no name, in any format. */
#define INDEX_KEY UNNAMED_MARK "1"

/* Words this common are no sign that a line is a header, or that an object is a record. */
#define TELLING_FIELDS (ALL_FIELDS & ~(TM_ROLE(FIELD_ERROR) | TM_ROLE(FIELD_REASONING)))

/* The fields that a key could stand for. `names` may be NULL, here and below. */
field_set fields_named(const char *key, const struct field_names *names);

/* The fields for which a record has one candidate or more. */
field_set fields_offered(const value *record, const struct field_names *names);

/* Sets paths[field] for each wanted field that a record holds, at the user's path or else under a
 * usual name. The others stay NULL. Two candidates for one field are an error. */
bool fields_find(const value *record, const struct field_names *names, field_set wanted,
                 const char *paths[FIELD_COUNT], struct place place, GError **error);

/* The usual name under which a record holds a field; NULL when it has no candidate, or two. */
const char *field_key(const value *record, int field);

/* What a record holds at a path, or NULL. The path may lead into a bare value, or be a key that is
 * spelt in another way. */
const value *field_get(const value *record, const char *path);

/* What it holds under the first of a field's usual names that it has, or NULL. */
const value *field_get_usual(const value *record, int field);

/* Whether a key, which may be NULL, is a name for classes, such as `label`. */
bool key_names_labels(const char *key);

/* Sets the error for a field that a record lacks, with the keys it has and the option to use.
 * `path` is where it was sought, or NULL for its usual names. Returns false. */
bool fail_no_field(int field, const char *path, const value *record, struct place place,
                   GError **error);

/* An id in a spelling that is the same for 7, 7.0, "7" and " 7", however accents are coded. It
 * lasts as long as both `id` and the arena. */
const char *id_text(const value *id, arena *memory);

/* Whether an id is a whole number below `count`, and which. */
bool id_as_position(const char *id, size_t count, size_t *position);
