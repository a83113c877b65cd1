/* A row is one sample of one item, with the values that scoring can read found and named. */
#pragma once

#include "base/json.h"

/* The library's roles come first, so a tm_role is a field. */
enum field {
    FIELD_ID = TM_ROLE_COUNT,
    FIELD_FINISH_REASON, /* "length" marks a truncated output */
    FIELD_ERROR,         /* why there is no output: not the model's wrong answer */
    FIELD_COUNT
};

/* A set of fields; TM_ROLE(field) is one member. */
typedef unsigned field_set;

/* The fields whose value is always a list. */
#define LIST_FIELDS                                                                                \
    (TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_CHOICES) | TM_ROLE(TM_LOGLIKELIHOODS) |                     \
     TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT) | TM_ROLE(TM_RELEVANCE) | TM_ROLE(TM_VECTOR))

/* The fields that only an output has, and those that only what it is judged by has. */
#define OUTPUT_FIELDS (TM_ROLE(TM_PREDICTION) | TM_ROLE(FIELD_FINISH_REASON) | TM_ROLE(FIELD_ERROR))
#define REFERENCE_FIELDS (TM_ROLE(TM_REFERENCE) | TM_ROLE(TM_RELEVANT))

/* Those that say what an item is, whatever its outputs. */
#define ITEM_FIELDS (REFERENCE_FIELDS | TM_ROLE(TM_GROUP) | TM_ROLE(TM_PAIR) | TM_ROLE(TM_CHOICES))

/* Those that a row holds only when there is something to tell. */
#define OPTIONAL_FIELDS (TM_ROLE(FIELD_FINISH_REASON) | TM_ROLE(FIELD_ERROR))

#define ALL_FIELDS (TM_ROLE(FIELD_COUNT) - 1)

/* The key of a field in stored outputs: "prediction", "id", "finish_reason". */
const char *field_name(int field);

/* Where the user says that fields are. A NULL path means the usual names. */
struct field_names {
    const char *paths[FIELD_COUNT];
};

struct place {
    const char *path; /* outlives the row */
    size_t line;
};

/* Sets a bad-input error that starts with the place, and returns false. */
bool fail_at(struct place place, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

struct row {
    json_t *cells[FIELD_COUNT]; /* owned; NULL when absent */
    size_t item;                /* the item's position, from 0, which names it when it has no id */
    size_t sample;              /* 0 begins an item */
    bool missing;               /* the item has no output */
    struct place output_place, item_place;
};

void row_clear(struct row *row);

/* Puts the file and line that hold a row's value for `role` before an error; returns false. */
bool row_locate(const struct row *row, tm_role role, GError **error);

/* New: an array of struct row that clears the rows which leave it. */
GArray *rows_new(void);

/* These append empty rows, which stay where they are until the array next grows. */
struct row *rows_extend(GArray *rows, size_t count);
struct row *rows_add(GArray *rows, struct place place);

/* Rows in item order, in chunks of whole items whose bounds depend on the input alone. */
struct row_source {
    field_set fields; /* those that its rows hold */
    /* In turn: sets *chunk to the next one, or to NULL at the end. Cheap: parsing is for `load`. */
    bool (*take)(struct row_source *source, void **chunk, GError **error);
    /* On any thread: appends the chunk's rows to a GArray of struct row. */
    bool (*load)(struct row_source *source, void *chunk, GArray *rows, GError **error);
    void (*release)(void *chunk);
    /* How much has been taken, from 0 to 1; negative when that is unknown. Any thread. */
    double (*fraction)(struct row_source *source);
    void (*free)(struct row_source *source);
};
