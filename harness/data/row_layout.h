/* Where the fields are in one file's records, and the step from a record to its rows. */
#pragma once

#include "data/row_file.h"

/* What a system gives, and a failed request lacks. */
#define RESULT_FIELDS                                                                              \
    (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_SCORE) | TM_ROLE(TM_VERDICT) |                            \
     (LIST_FIELDS & ~(TM_ROLE(TM_CHOICES) | TM_ROLE(TM_RELEVANT))))

struct row_layout {
    const value *first;             /* the record that it was learnt from */
    field_set required;             /* every row has these, unless its request failed */
    field_set optional;             /* a row may have these */
    field_set unexpected;           /* `first` lacks these, so no row may have them */
    const char *paths[FIELD_COUNT]; /* NULL: by its usual names */
    bool bare;                      /* the records are bare values */
    bool ranking;                   /* a list of texts is one output, and not several */
    bool any_error; /* the user named the error, so it counts beside an output too */

    /* For formats in which every value is a text. */
    field_set lists;      /* a cell that spells a list is one */
    bool reference_lists; /* so is a reference that spells texts, unless the output is a list too */
    bool labelled;        /* the references are labels, and may not be empty */

    /* Set by row_layout_index, for records that have the same keys as `first`. */
    field_set in_columns, elsewhere;
    guint32 columns[FIELD_COUNT];
};

/* Call it once the members above are set. */
void row_layout_index(struct row_layout *layout);

/* Sets the layout's fields in a row that has its record and place, and tidies them. With `rows`,
 * an output that is a list of texts gives a row for each, and *rows is set to them or to `row`. */
bool row_layout_fill(const struct row_layout *layout, struct row *row, arena *memory,
                     struct rows *rows, GError **error);
