/* The rows of `assay score`: a file of outputs, alone or beside files of references. */
#pragma once

#include "data/row_file.h"

#include <stdatomic.h>

struct join_request {
    const char *outputs;
    const GPtrArray *references; /* paths; with none, the outputs' file holds them */
    struct field_names names;
    field_set wanted;   /* all of them where the metrics are not yet known */
    const char *format; /* may be NULL */
    const char *filter; /* may be NULL */
    size_t limit, jobs; /* may be 0 */
};

typedef struct join {
    struct join_request request;
    size_t count;
    row_file **files;      /* the outputs, then the references */
    field_set *supplied;   /* what each file puts in a row */
    size_t leader;         /* the file that says what the items are */
    bool samples;          /* a repeated id is a further sample */
    bool may_retry;        /* every file can be opened again */
    atomic_bool unaligned; /* reading in step failed, but an index may yet join the files */
} join;

join *join_open(const struct join_request *request, GError **error);
void join_free(join *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(join, join_free)

/* The fields that its rows could hold, and after join_choose those that they do. */
field_set join_offers(const join *self);
field_set join_fields(const join *self);

bool join_choose(join *self, field_set wanted, bool samples, GError **error);

/* Sets the error for a field that no file has. */
bool join_fail_lacking(const join *self, int field, GError **error);

/*
 * Files most often list the same items in the same order, and are then read in step, in flat
 * memory. Where their ids turn out to differ or repeat, that source fails with `unaligned` set:
 * open the files again and ask for `indexed`, which holds them in memory. It borrows the join.
 */
struct row_source *join_source(join *self, bool indexed, GError **error);

/* ---- For the two kinds of source ------------------------------------------------------------ */

struct row_source *join_in_step(join *self);
struct row_source *join_by_index(join *self, GError **error);

#define REPEATED_ID_ADVICE                                                                         \
    "give each row an id of its own, or score several samples with a metric such as pass@1"

/* Whether a file's ids are to be matched with the leader's. */
bool join_is_by_id(const join *self, size_t file);

/* Moves what a file of references supplies from `from` to `row`, adding to its references. */
void join_move_cells(const join *self, size_t file, struct row *from, struct row *row);

bool join_fail_unequal(const join *self, size_t file, size_t rows, size_t leader_rows,
                       GError **error);
