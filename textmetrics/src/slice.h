/*
 * A run of rows as a family sees it. The accessors convert a column to what is asked for and check
 * it. They return NULL once they have reported a fault; what they return lasts as long as the
 * slice. A failed row is never a fault: its prediction is an empty text, and whatever else cannot
 * be read is empty or 0.
 */
#pragma once

#include "base/dictionary.h"
#include "base/failure.h"

/* In place of a family's variant, where each row has its own and they are not all alike. */
enum { TM_MIXED_VARIANTS = 7 };

typedef struct {
    size_t rows;
    const bool *failed; /* NULL when no row of the slice failed */
    const tm_settings *settings;
    /* The family's own on this thread, kept from slice to slice; NULL at first. */
    void **scratch;
    tm_arena *arena;   /* emptied after the slice */
    unsigned variants; /* a family that picks its variant row by row sets the bit of each */

    /* As given, and unchecked. Offsets, where there are any, start at 0. */
    tm_column columns[TM_ROLE_COUNT];
    const tm_text *checked_texts[TM_ROLE_COUNT];
    const double *checked_numbers[TM_ROLE_COUNT];
    size_t first_row; /* within the batch */
    tm_error *error;
} tm_slice;

/* Points the slice's columns for `roles` at its rows of a batch. */
bool tm_slice_bind(tm_slice *slice, const tm_column *columns, tm_roles roles);

/* Row r holds the values tm_row_start(r) to tm_row_start(r + 1) - 1 of a list accessor. */
static inline size_t tm_row_start(const tm_slice *slice, tm_role role, size_t row) {
    const size_t *offsets = slice->columns[role].offsets;
    return offsets ? offsets[row] : row;
}

static inline size_t tm_row_size(const tm_slice *slice, tm_role role, size_t row) {
    return tm_row_start(slice, role, row + 1) - tm_row_start(slice, role, row);
}

static inline bool tm_row_failed(const tm_slice *slice, size_t row) {
    return slice->failed && slice->failed[row];
}

/* One valid UTF-8 text, or one finite number, for each row. */
const tm_text *tm_slice_texts(tm_slice *slice, tm_role role);
const double *tm_slice_numbers(tm_slice *slice, tm_role role);

/* Any number of them for each row. */
const tm_text *tm_slice_text_lists(tm_slice *slice, tm_role role);
const double *tm_slice_number_lists(tm_slice *slice, tm_role role);

/* The text lists of TM_REFERENCE, with at least one in every row. */
const tm_text *tm_slice_references(tm_slice *slice);

/* For each row, the id of its label's spelling in `spellings`, which lives in the slice's arena. */
uint32_t *tm_slice_labels(tm_slice *slice, tm_role role, tm_dictionary *spellings);

/* The same for any texts. Passes on a NULL. */
uint32_t *tm_slice_spell(tm_slice *slice, const tm_text *texts, size_t count,
                         tm_dictionary *spellings);

/* Memory that lasts as long as the slice. */
void *tm_slice_alloc(tm_slice *slice, size_t count, size_t size);

/* Report a TM_ERROR_INPUT in a row of the slice, or a TM_ERROR_MEMORY. Both return false. */
bool tm_slice_fail(tm_slice *slice, tm_role role, size_t row, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool tm_slice_out_of_memory(tm_slice *slice);
