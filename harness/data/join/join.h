/*
 * The one join of outputs to items, for `score` and `run` alike. docs/joining.md gives its rules.
 *
 * Files most often list the same items in the same order, so it first reads them side by side, in
 * flat memory, and checks on every row that they agree. Where they turn out not to, the pass fails
 * and join_restart says so; the next pass matches them through an index.
 *
 *     join_open, join_choose, and then
 *     do { join_begin; join_take and join_load to the end } while (failed && join_restart)
 */
#pragma once

#include "data/items.h"

/* Everything in it is borrowed. */
struct join_request {
    row_file *outputs;
    items *set;                  /* NULL: the file of outputs holds the items too */
    const GPtrArray *references; /* of row_file: each adds a reference to every item; may be NULL */
    size_t limit;                /* only this many leading items; 0: all */
    size_t jobs;                 /* 0: the usable cores */
    /* A piece ends once it has this much input or this many records. 0: 128 kB and 1,024. */
    size_t piece_bytes, piece_samples;
    /* For importers. */
    const char *filter;       /* the chain to read from a log that has several; may be NULL */
    const char *const *stops; /* that end a batch service's replies; may be NULL */
    bool raw_outputs;         /* a task will extract the answers, so take them before any filter */
    const struct batch_origin *batch; /* how the task would ask for a batch; may be NULL */
};

typedef struct join join;

join *join_open(const struct join_request *request);
void join_free(join *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(join, join_free)

/* The fields that its items and outputs could hold between them. */
field_set join_offers(const join *self);

struct join_choice {
    field_set wanted;     /* sought in the outputs, less those that the items have chosen */
    bool repeats;         /* a repeated id is a further sample, and not an error */
    bool matches_exactly; /* texts will be matched as they stand, so a log's marks must agree */
};

/* After items_choose. It may be called again between passes. */
bool join_choose(join *self, struct join_choice choice, GError **error);

/* The fields that its items and outputs hold between them. No field is in both. */
field_set join_fields(const join *self);

/* Sets the error for a field that no file has. */
bool join_fail_lacking(const join *self, int field, GError **error);

/* The fewest outputs that any item within the limit has, where a list of several texts counts as
 * several. Items with none, or only faults, do not count, and SIZE_MAX means that no item does.
 * Later passes use the index. */
bool join_fewest_samples(join *self, size_t *fewest, GError **error);

/* Starts a pass from the first item. */
bool join_begin(join *self, GError **error);

/* After a pass has failed: whether the cause was only that the files are not in step. */
bool join_restart(join *self);

/* In turn: cuts off some whole items, or sets *piece to NULL at the end. Cheap. A piece is bounded
 * in bytes, unless one item alone is larger, and its bounds depend on the input alone. */
struct join_piece;
bool join_take(join *self, arena *memory, struct join_piece **piece, size_t *bytes, GError **error);

/* An item with its outputs, in the file's order. It has none when they are missing. Where one file
 * holds both, the item's row is that of its first output. */
struct joined {
    const struct item *item;
    const struct row *outputs;
    size_t count;
};

/* On any thread: parses a piece. *list is in the arena, in item order. */
bool join_load(join *self, struct join_piece *piece, arena *memory, struct joined **list,
               size_t *count, GError **error);

/* After the last piece is loaded: the checks that need the whole pass. It may fail as a load does.
 * If not, it frees the pass's memory, with any index of the items that only the join had asked for.
 */
bool join_end(join *self, GError **error);

/* How much has been taken, from 0 to 1; negative when that is unknown. Any thread. */
double join_fraction(join *self);

/* A whole pass on the calling thread, restarted if need be, so `visit` may see an item twice. It
 * ends early when `visit` returns false. */
bool join_survey(join *self, bool (*visit)(void *context, const struct joined *each), void *context,
                 GError **error);
