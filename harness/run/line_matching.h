/* Giving the lines of a stored log to today's items, which may have moved or have other ids. */
#pragma once

#include "store/output_index.h"

/* A line that does not belong to the item which now has its id. */
struct stray {
    const char *id;
    guint64 digest; /* by which it may be found elsewhere; 0 if it has none */
    guint64 item_digest;
    struct output_key key;
    struct log_place place;
    size_t number;
    bool failed;
};

typedef struct matching {
    output_index *index; /* the lines that have an item */
    size_t items;
    GArray *strays; /* struct stray */
    GStringChunk *ids;
    size_t replies;  /* lines in the index that are no failure */
    size_t followed; /* lines that were strays */
} matching;

matching *matching_new(size_t items);
void matching_free(matching *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matching, matching_free)

void matching_put(matching *self, const struct log_line *line, size_t position);
void matching_put_stray(matching *self, const struct log_line *line, guint64 digest);

/* Gives the strays of each id to an item that has their digest and no reply yet, and leaves the
 * rest in `strays`. `digests` are by position, and 0 matches nothing. Items that share a digest
 * take one id each if they are `interchangeable`, and otherwise none. */
void matching_follow(matching *self, const guint64 *digests, bool interchangeable);
