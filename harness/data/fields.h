/* Finding fields in a record, by their usual names or by the paths that the user gave. */
#pragma once

#include "data/row.h"

/* Starts the key of a column with no name, such as pandas' index. */
#define UNNAMED_MARK "#"

/* The lowest member of a set that is not empty. */
static inline int first_field(field_set fields) {
    return __builtin_ctz(fields);
}

/* The fields that a key could stand for. `names` may be NULL, here and below. */
field_set fields_named(const char *key, const struct field_names *names);

/* The fields for which a record has one candidate or more. */
field_set fields_offered(const json_t *record, const struct field_names *names);

/* Where a record holds a field; NULL when it has no candidate, or two. */
const char *field_key(const json_t *record, const struct field_names *names, int field);

/* Whether a key, which may be NULL, is a name for classes, such as `label`. */
bool key_names_labels(const char *key);

/* Where each field is in the records of one file. */
struct field_map {
    field_set found;
    field_set given;                /* those found at a path that the user gave */
    const char *paths[FIELD_COUNT]; /* borrowed from the record or the names */
    size_t columns[FIELD_COUNT];    /* the position of each among the record's keys */
};

/* Adds the wanted fields that the record holds. Two candidates for one are an error. */
bool field_map_find(struct field_map *map, const json_t *record, const struct field_names *names,
                    field_set wanted, struct place place, GError **error);

/* Says that a field is at one of the record's keys. */
void field_map_set(struct field_map *map, int field, const json_t *record, const char *key);

/* A field's value, or NULL. Its key may be spelt otherwise than in the first record. */
json_t *field_map_get(const struct field_map *map, int field, const json_t *record);

/* Sets the error for a field that a record lacks, with the keys it has and the option to use. */
bool fail_no_field(int field, const char *path, const json_t *record, struct place place,
                   GError **error);

/* New: an id in a spelling that is the same for 7, 7.0, "7" and " 7", however accents are coded. */
char *id_text(const json_t *id);

/* Whether an id is a whole number below `count`, and which. */
bool id_as_position(const char *id, size_t count, size_t *position);
