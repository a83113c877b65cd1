#include "run/line_matching.h"

matching *matching_new(size_t items) {
    matching *self = g_new(matching, 1);
    *self = (matching){output_index_new(items), items,
                       g_array_new(false, false, sizeof(struct stray)), g_string_chunk_new(4096)};
    return self;
}

void matching_free(matching *self) {
    output_index_free(self->index);
    g_array_unref(self->strays);
    g_string_chunk_free(self->ids);
    g_free(self);
}

static void put(matching *self, struct output_key key, size_t position, struct log_place place,
                bool failed) {
    key.item = position;
    output_index_put(self->index, key, place, failed);
    self->replies += !failed;
}

void matching_put(matching *self, const struct log_line *line, size_t position) {
    put(self, line->key, position, line->place, line->failed);
}

void matching_put_stray(matching *self, const struct log_line *line, guint64 digest) {
    struct stray stray = {g_string_chunk_insert_const(self->ids, line->id),
                          digest,
                          line->item_digest,
                          line->key,
                          line->place,
                          line->number,
                          line->failed};
    g_array_append_val(self->strays, stray);
}

/* Equal ids share one pointer. */
static guint hash_owner(const void *stray) {
    return g_direct_hash(((const struct stray *)stray)->id);
}

static gboolean same_owner(const void *left, const void *right) {
    const struct stray *a = left, *b = right;
    return a->id == b->id && a->digest == b->digest;
}

/* Positions in the tables here are counted from 1, so that 0 is none. */
void matching_follow(matching *self, const guint64 *digests, bool interchangeable) {
    if (!self->strays->len)
        return;
    /* The items that share a digest and have no reply form a chain. */
    g_autoptr(GHashTable) first_free = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree guint *next_free = g_new(guint, self->items + 1);
    for (guint at = (guint)self->items; at > 0; at--) {
        void *digest = (void *)&digests[at - 1];
        bool is_shared = g_hash_table_contains(first_free, digest);
        bool is_free = digests[at - 1] && !output_index_item(self->index, at - 1).replies;
        next_free[at] = GPOINTER_TO_UINT(g_hash_table_lookup(first_free, digest));
        guint first = is_free ? at : next_free[at];
        g_hash_table_insert(first_free, digest,
                            GUINT_TO_POINTER(is_shared && !interchangeable ? 0 : first));
    }
    g_autoptr(GHashTable) homes = g_hash_table_new(hash_owner, same_owner);
    g_autoptr(GArray) strays = g_steal_pointer(&self->strays);
    self->strays = g_array_new(false, false, sizeof(struct stray));
    /* Replies choose before failures do. */
    for (guint turn = 0; turn < 2 * strays->len; turn++) {
        struct stray *stray = &g_array_index(strays, struct stray, turn % strays->len);
        if (stray->failed != (turn >= strays->len))
            continue;
        guint home = GPOINTER_TO_UINT(g_hash_table_lookup(homes, stray));
        if (!home && (home = GPOINTER_TO_UINT(g_hash_table_lookup(first_free, &stray->digest)))) {
            g_hash_table_insert(first_free, &stray->digest, GUINT_TO_POINTER(next_free[home]));
            g_hash_table_insert(homes, stray, GUINT_TO_POINTER(home));
        }
        if (home)
            put(self, stray->key, home - 1, stray->place, stray->failed);
        else
            g_array_append_val(self->strays, *stray);
        self->followed += home > 0;
    }
}
