/* A record is one value of a file. A row is a record whose fields have been found and named. */
#pragma once

#include "base/place.h"
#include "base/value.h"

/* The library's roles come first, so a tm_role is a field. */
enum field {
    FIELD_ID = TM_ROLE_COUNT,
    FIELD_FINISH_REASON, /* "length" marks a truncated output */
    FIELD_ERROR,         /* why there is no output: not the model's wrong answer */
    FIELD_REASONING,     /* thinking that was saved apart from the output */
    FIELD_GREEDY,        /* beside each log-likelihood: whether every token was the likeliest */
    FIELD_TOOL_CALLS,    /* a list of {name, arguments} that is not empty */
    FIELD_EARLIER, /* the replies to a conversation's earlier turns, as maps of these fields */
    FIELD_COUNT
};

/* A set of fields; TM_ROLE(field) is one member. */
typedef unsigned field_set;

/* The fields whose value is always a list. */
#define LIST_FIELDS                                                                                \
    (TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_CHOICES) | TM_ROLE(TM_LOGLIKELIHOODS) |                     \
     TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT) | TM_ROLE(TM_RELEVANCE) | TM_ROLE(TM_VECTOR))

/* Those that a row holds only when there is something to tell. They are sought on every row. */
#define OPTIONAL_FIELDS                                                                            \
    (TM_ROLE(FIELD_FINISH_REASON) | TM_ROLE(FIELD_ERROR) | TM_ROLE(FIELD_REASONING) |              \
     TM_ROLE(FIELD_TOOL_CALLS) | TM_ROLE(FIELD_EARLIER))

/* The fields that only an output has, and those that only what it is judged by has. */
#define OUTPUT_FIELDS (TM_ROLE(TM_PREDICTION) | OPTIONAL_FIELDS)
#define REFERENCE_FIELDS (TM_ROLE(TM_REFERENCE) | TM_ROLE(TM_RELEVANT))

/* The two texts that most metrics compare. */
#define PAIR_FIELDS (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))

/* Those that say what an item is, whatever its outputs. */
#define ITEM_FIELDS                                                                                \
    (REFERENCE_FIELDS | TM_ROLE(TM_GROUP) | TM_ROLE(TM_PAIR) | TM_ROLE(TM_CHOICES) |               \
     TM_ROLE(TM_SOURCE))

#define ALL_FIELDS (TM_ROLE(FIELD_COUNT) - 1)

/* The lowest member of a set that is not empty. */
static inline int first_field(field_set fields) {
    return __builtin_ctz(fields);
}

/* The key of a field in stored outputs: "prediction", "id", "finish_reason". */
const char *field_name(int field);

/* Where the user says that fields are. A NULL path means the usual names. */
struct field_names {
    const char *paths[FIELD_COUNT];
};

struct row {
    const value *record;              /* a map; a bare value is its one member, BARE_KEY */
    const value *fields[FIELD_COUNT]; /* NULL when absent */
    struct place place;
};

/* The fields of a row's own reply, as a map such as FIELD_EARLIER lists. */
const value *row_reply(const struct row *self, arena *memory);

#define BARE_KEY "text"

/* One thing that a model is asked about. */
struct item {
    size_t position; /* from 0, among the items that the task keeps */
    const char *id;  /* as id_text spells it; NULL where items go by position */
    guint64 digest;  /* of its record, whatever format held it; 0 unless digests were asked for */
    struct row row;
    size_t left_out;           /* the rows before it that a filter does not keep */
    struct large_texts *large; /* has the fields that were left in the file; may be NULL */
    /* Where it has a reference for each turn, their list; the row then has only the last. */
    const value *turn_references;
};

/* The position that it would have with no filter. */
static inline size_t item_number(const struct item *self) {
    return self->position + self->left_out;
}

/* Its id, or else its number in digits. */
const char *item_name(const struct item *self, arena *memory);
