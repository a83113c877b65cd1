/* Each item's records, found beforehand and read again as its piece is loaded. */
#include "base/limits.h"
#include "data/join/passes.h"

#include <stdint.h>

enum {
    /* With a limit, so many items are read all the same, since a small file is soon checked whole.
     */
    LEADING_ITEMS = 5000,
    QUERY_BYTES = 2 << 10, /* taken for a TREC query, whose record is only a token */
};

/* A partner's records, chained item by item. */
struct chains {
    struct listing listing;
    guint32 *first; /* for each item; NO_RECORD where it has none */
    guint32 *next;  /* for each record; the listing's owners, written over */
};

struct index {
    bool lends_ids; /* as in struct join, unless another field overruled those ids */
    size_t partner_count;
    struct chains partners[];
};

void index_free(struct index *index) {
    for (size_t i = 0; i < index->partner_count; i++) {
        listing_clear(&index->partners[i].listing);
        g_free(index->partners[i].first);
    }
    g_free(index);
}

static void link_records(struct chains *self, size_t count) {
    g_clear_pointer(&self->listing.values, g_array_unref);
    g_clear_pointer(&self->listing.numbers, g_array_unref);
    self->first = g_new(guint32, count);
    self->next = (guint32 *)self->listing.owners->data;
    for (size_t item = 0; item < count; item++)
        self->first[item] = NO_RECORD;
    for (guint32 record = self->listing.owners->len; record--;) {
        guint32 item = self->next[record];
        if (item != NO_ITEM) {
            self->next[record] = self->first[item];
            self->first[item] = record;
        }
    }
}

/* `key` is the field that matched the records, or NULL for their ids. */
static bool check_no_repeats(const struct chains *self, size_t count, const char *key, bool outputs,
                             GError **error) {
    guint32 first = NO_RECORD, again = NO_RECORD;
    for (size_t item = 0; item < count; item++)
        if (self->first[item] != NO_RECORD && self->next[self->first[item]] < again)
            again = self->next[first = self->first[item]];
    if (again == NO_RECORD)
        return true;
    g_auto(arena) memory = {0};
    struct place earlier = record_store_place(self->listing.store, first);
    return fail_at(
        record_store_place(self->listing.store, again), error,
        "the %s '%s' is repeated from %s:%zu; %s", key ? "value of" : "id",
        key ? key : listing_id(&self->listing, again, &memory), earlier.path, earlier.line,
        outputs ? "give each row an id of its own, or score several samples with a metric such as "
                  "pass@1"
                : "give each reference an id of its own, and several of one item as a list");
}

/* Links the records of a matched listing, and refuses repeats that are no samples. */
static bool finish_chains(join *self, size_t which, size_t count, const char *key, GError **error) {
    struct chains *chains = &self->index->partners[which];
    link_records(chains, count);
    if (!which)
        self->index->lends_ids = self->lends_ids && !key;
    self->total = self->request.limit ? MIN(count, self->request.limit) : count;
    return (!which && self->choice.repeats) || check_no_repeats(chains, count, key, !which, error);
}

/*
 * Under a limit, ids can find the leading items without the rest being read. That stands, and sets
 * *done, only if each item within the limit has an output and every clue agrees.
 */
static bool build_for_leading(join *self, bool *done, GError **error) {
    const struct join_request *request = &self->request;
    const struct partner *outputs = self->partners;
    if (!request->limit || self->partner_count > 1 || !outputs->has_ids || outputs->facts->importer)
        return true;
    if (!items_borrow_index(request->set, MAX(request->limit, LEADING_ITEMS), error))
        return false;
    if (items_are_indexed(request->set))
        return true;
    struct chains *chains = self->index->partners;
    if (!listing_make(self, outputs, true, &chains->listing, error) ||
        !match_confirm(self, &chains->listing, done, error) ||
        (*done && !finish_chains(self, 0, items_count(request->set), NULL, error)))
        return false;
    for (size_t item = 0; *done && item < request->limit; item++)
        *done = chains->first[item] != NO_RECORD;
    if (!*done) {
        listing_clear(&chains->listing);
        g_clear_pointer(&chains->first, g_free);
    }
    return true;
}

static bool build(join *self, GError **error) {
    items *set = self->request.set;
    struct chains *partners = self->index->partners;
    if (!set)
        return listing_make(self, self->partners, false, &partners->listing, error) &&
               finish_chains(self, 0, partners->listing.groups, NULL, error);
    bool done = false;
    if (!build_for_leading(self, &done, error) || (!done && !items_borrow_index(set, 0, error)))
        return false;
    if (done)
        return true;

    size_t longest = 0;
    for (size_t i = 0; i < self->partner_count; i++) {
        struct listing *listing = &partners[i].listing;
        if (!listing_make(self, &self->partners[i], false, listing, error))
            return false;
        longest = MAX(longest, listing->groups - listing->blank_end);
    }
    size_t count = CLAMP(longest, items_count(set), items_count(set) + items_blank_end(set));
    for (size_t i = 0; i < self->partner_count; i++) {
        const char *key = NULL;
        if (!match_records(self, &partners[i].listing, count, &key, error) ||
            !finish_chains(self, i, count, key, error))
            return false;
        for (size_t item = 0; i && item < self->total; item++)
            if (partners[i].first[item] == NO_RECORD)
                return fail_at(items_place(set, item), error, "%s has no row with this id",
                               self->partners[i].facts->name);
    }
    return true;
}

bool index_build(join *self, GError **error) {
    self->index = g_malloc0(sizeof *self->index + self->partner_count * sizeof(struct chains));
    self->index->partner_count = self->partner_count;
    if (!build(self, error))
        g_clear_pointer(&self->index, index_free);
    return self->index != NULL;
}

/* The number of an item's records. Their size is added to *bytes. */
static size_t measure(const struct chains *self, size_t item, size_t *bytes) {
    size_t count = 0;
    for (guint32 at = self->first[item]; at != NO_RECORD; at = self->next[at], count++)
        *bytes += self->listing.partner->facts->spare_outputs
                      ? QUERY_BYTES
                      : record_store_size(self->listing.store, at);
    return count;
}

void index_take(join *self, struct join_piece *piece, size_t *bytes) {
    const struct index *index = self->index;
    const struct join_request *request = &self->request;
    size_t item = piece->first, samples = 0;
    for (; item < self->total && samples < request->piece_samples && *bytes < request->piece_bytes;
         item++) {
        size_t outputs = measure(index->partners, item, bytes);
        samples += MAX(outputs, 1);
        for (size_t i = 1; i < index->partner_count; i++)
            measure(&index->partners[i], item, bytes);
        *bytes += request->set ? items_size(request->set, item) : 0;
    }
    piece->count = item - piece->first;
}

/* Sets, for each item of a piece, all of a partner's rows. The list is in the arena, or NULL. */
static struct rows *read_rows(const struct chains *self, const struct join_piece *piece,
                              arena *memory, GError **error) {
    size_t records = 0, bytes = 0;
    for (size_t i = 0; i < piece->count; i++)
        records += measure(self, piece->first + i, &bytes);
    guint32 *numbers = arena_new(memory, guint32, records), *number = numbers;
    for (size_t i = 0; i < piece->count; i++)
        for (guint32 at = self->first[piece->first + i]; at != NO_RECORD; at = self->next[at])
            *number++ = at;
    const struct raw_record *raw =
        record_store_read(self->listing.store, numbers, records, memory, error);
    if (!raw)
        return NULL;

    struct rows *list = arena_new0(memory, struct rows, piece->count);
    struct rows *parts = arena_new(memory, struct rows, records);
    for (size_t i = 0; i < piece->count; i++) {
        size_t count = 0, total = 0;
        for (guint32 at = self->first[piece->first + i]; at != NO_RECORD; at = self->next[at]) {
            if (!row_file_read(self->listing.partner->file, raw++, memory, &parts[count], error))
                return NULL;
            total += parts[count++].count;
            if (total > LIMIT_SAMPLES) {
                join_fail_samples(record_store_place(self->listing.store, at), error);
                return NULL;
            }
        }
        if (count == 1) {
            list[i] = parts[0];
            continue;
        }
        list[i].list = arena_new(memory, struct row, total);
        for (size_t k = 0; k < count; k++)
            for (size_t row = 0; row < parts[k].count; row++)
                list[i].list[list[i].count++] = parts[k].list[row];
    }
    return list;
}

bool index_load(join *self, const struct join_piece *piece, arena *memory, struct joined *list,
                GError **error) {
    const struct index *index = self->index;
    const items *set = self->request.set;
    struct item *loaded = set ? items_read_range(set, piece->first, piece->count, memory, error)
                              : arena_new(memory, struct item, piece->count);
    const struct rows *outputs = loaded ? read_rows(index->partners, piece, memory, error) : NULL;
    if (!outputs)
        return false;
    for (size_t i = 0; i < piece->count; i++) {
        if (!set)
            join_make_item(&loaded[i], piece->first + i, outputs[i].list, memory);
        else if (index->lends_ids && outputs[i].count)
            loaded[i].id = id_text(outputs[i].list->fields[FIELD_ID], memory);
        list[i] = (struct joined){&loaded[i], outputs[i].list, outputs[i].count};
    }
    for (size_t which = 1; which < index->partner_count; which++) {
        const struct rows *references = read_rows(&index->partners[which], piece, memory, error);
        if (!references)
            return false;
        for (size_t i = 0; i < piece->count; i++)
            join_add_reference(&loaded[i], references[i].list, memory);
    }
    return true;
}

bool index_fewest_samples(join *self, size_t *fewest, GError **error) {
    const struct chains *outputs = self->index->partners;
    g_auto(arena) memory = {0};
    size_t least = SIZE_MAX;
    for (size_t item = 0, bytes = 0; item < self->total; item++) {
        /* A record holds one sample or more, so only an item with fewer records need be read. */
        size_t records = measure(outputs, item, &bytes);
        if (!records || records >= least)
            continue;
        arena_empty(&memory);
        const struct rows *rows = read_rows(outputs, &(struct join_piece){item, 1}, &memory, error);
        if (!rows)
            return false;
        least = MIN(least, rows->count);
    }
    *fewest = least;
    return true;
}
