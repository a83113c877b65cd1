/*
 * Inside the join. A pass goes in step (in_step.c) or by an index (by_index.c). The index decides
 * the result, by the rules in matching.c; a pass in step succeeds only where it can show that the
 * index would have paired the rows in the same way.
 */
#pragma once

#include "data/fields.h"
#include "data/join/clues.h"
#include "data/join/join.h"
#include "data/record_store.h"

#include <stdatomic.h>

#define NO_ITEM NO_RECORD

/* A file whose records are given to items: the outputs, and then each further file of references.
 */
struct partner {
    row_file *file;
    const struct file_facts *facts;
    bool has_ids;
    struct clue clues[MOST_CLUES];
    size_t clue_count;
};

struct join {
    struct join_request request;
    struct join_choice choice;
    struct partner *partners;
    size_t partner_count;
    bool items_have_ids;
    bool lends_ids; /* references with no ids are known by those of the outputs */
    bool needs_index;
    atomic_bool out_of_step;
    bool warned;         /* of outputs that the range of ids leaves out */
    atomic_size_t taken; /* items, in this pass */
    atomic_size_t total; /* items within the limit, once an index has counted them; else 0 */
    struct step *step;   /* during a pass in step */
    struct index *index; /* kept until join_end, or until the fields are chosen again */
};

struct join_piece {
    size_t first, count; /* its items */
    struct cut *cuts;    /* in step: each partner's records, and then the items' */
};

/* The item of a file that holds both, from its first output. */
static inline void join_make_item(struct item *item, size_t position, const struct row *output,
                                  arena *memory) {
    const value *id = output->fields[FIELD_ID];
    item->position = position;
    item->id = id ? id_text(id, memory) : NULL;
    item->digest = 0;
    item->row = *output;
}

/* Adds the reference on a row of a further file to an item's. */
void join_add_reference(struct item *item, const struct row *row, arena *memory);

/* Sets the error for an item with too many outputs, and returns false. */
bool join_fail_samples(struct place place, GError **error);

/* ---- in_step.c ------------------------------------------------------------------------------ */

bool step_begin(join *self, GError **error);
void step_free(struct step *step);
bool step_take(join *self, arena *memory, struct join_piece *piece, size_t *bytes, GError **error);
bool step_load(join *self, const struct join_piece *piece, arena *memory, struct joined *list,
               GError **error);
bool step_end(join *self, GError **error);

/* ---- by_index.c ----------------------------------------------------------------------------- */

bool index_build(join *self, GError **error);
void index_free(struct index *index);
void index_take(join *self, struct join_piece *piece, size_t *bytes);
bool index_load(join *self, const struct join_piece *piece, arena *memory, struct joined *list,
                GError **error);
bool index_fewest_samples(join *self, size_t *fewest, GError **error);

/* ---- listing.c ------------------------------------------------------------------------------ */

/* What one look through a partner finds. */
struct listing {
    const struct partner *partner;
    record_store *store;
    size_t blank_end; /* the last of its records are so many empty lines */
    bool placed;      /* ids, or an importer, have given each record its item */
    /* For each record, a guint32: its item if `placed`, or else its group. Records with one id are
     * a group, as is a record with none, and groups are numbered as they first appear. */
    GArray *owners;
    size_t groups;
    GArray *values; /* of fingerprint: for each record, those of the partner's clues */

    /* Of the groups' ids. */
    GArray *numbers;         /* guint32: each one's last number */
    bool all_numbers;        /* each is a number and nothing else */
    struct id_series series; /* those with the stem of the first */
    size_t descent;          /* the first record at which that series goes down; 0 if none */
};

/* With `leading`, only the leading items are indexed: records for others are passed over, and ids
 * against items with none are taken for positions from 0. Clear the listing even after a failure.
 */
bool listing_make(join *self, const struct partner *partner, bool leading, struct listing *listing,
                  GError **error);
void listing_clear(struct listing *listing);

/* A stored record's id, for a message. */
const char *listing_id(const struct listing *listing, size_t record, arena *memory);

/* ---- matching.c ----------------------------------------------------------------------------- */

/* Turns the listing's owners into items, of which there are `count`, or NO_ITEM for a record that
 * has none; or refuses. *key is the field that did so, or NULL for ids and positions. */
bool match_records(const join *self, struct listing *listing, size_t count, const char **key,
                   GError **error);

/* Sets *agree to whether each record of a placed listing has its item's value for every clue. */
bool match_confirm(const join *self, const struct listing *listing, bool *agree, GError **error);
