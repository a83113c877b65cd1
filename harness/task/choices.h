/* Multiple choice: an item's choices, and which of them its reference means. */
#pragma once

#include "task/task.h"

enum { MOST_CHOICES = 26 };

/* The names of enum reference_form, from its second on; it ends with NULL. */
extern const char *const reference_forms[];

/* A record's choices, as a list of texts in its own order; NULL on an error. */
const value *choices_given(const task *self, const value *record, arena *memory, GError **error);

/* Those in the order in which they are shown and lettered, which outputs go by. A shuffle depends
 * only on the choices' texts and on the fields of `record` that its prompt reads. */
const value *choices_shown(const task *self, const value *record, const value *given, arena *memory,
                           GError **error);

/* Both steps. */
const value *choices_of(const task *self, const value *record, arena *memory, GError **error);

/* The ways in which a reference can name a choice. A set of items keeps to one where it can, so
 * that the letter B is not taken for a choice whose text is "B". */
enum key_reading {
    KEY_AS_TEXT = 1,
    KEY_AS_LETTER = 2,
    KEY_AS_INDEX = 4,
    KEY_AS_NUMBER = 8, /* a JSON number that spells a choice: 12 for "12" */
    KEY_ANY_WAY = 15,
};
typedef unsigned key_readings;

/* Those under which this reference names one of these choices. */
key_readings choices_readings(const value *choices, const value *reference);

/* Drops from *shared the readings that do not fit this reference. One that is absent or names no
 * choice says nothing of the others, and drops none. */
void choices_narrow(const value *choices, const value *reference, key_readings *shared);

/* Sets *shared to the readings that fit every one of a task's indexed items; it may be empty. Where
 * the task says what its references are, it refuses one that is not that. */
bool choices_survey(const task *self, const items *set, key_readings *shared, GError **error);

/* Finds the choice by the first of the `shared` readings. With none, it goes by the reference
 * alone, and one that could mean two choices is an error. A JSON number is an index, unless it is
 * too large for one or the set's numbers fit only as KEY_AS_NUMBER. */
bool choices_find(const value *choices, const value *reference, key_readings shared, size_t *index,
                  GError **error);

/* Finds, among the choices that are `shown`, the one that a record's reference means. It goes by
 * what the task says of its references, and else as choices_find does. */
bool choices_key(const task *self, const value *record, const value *shown, const value *reference,
                 key_readings shared, size_t *index, GError **error);

/* "A" for 0. Static; the index is below MOST_CHOICES. */
const value *choice_letter(size_t index);
