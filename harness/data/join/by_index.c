/* Each item's records, found beforehand and read again as its piece is loaded. */
#include "base/limits.h"
#include "data/join/passes.h"

#include <stdint.h>

enum {
    LEADING_ITEMS = 5000,  /* are read whatever the limit, so that a small file is checked whole */
    QUERY_BYTES = 2 << 10, /* counted for a TREC query, whose text only points to it */
};

void index_free(join *self) {
    for (size_t i = 0; self->index && i < self->partner_count; i++)
        listing_clear(&self->index[i]);
    g_clear_pointer(&self->index, g_free);
}

/* Chains the records of a matched listing, and refuses repeats that are no samples. `key` is the
 * field that matched them, or NULL for their ids. */
static bool chain_records(join *self, struct listing *listing, size_t count, const char *key,
                          GError **error) {
    g_clear_pointer(&listing->values, g_array_unref);
    g_clear_pointer(&listing->numbers, g_array_unref);
    guint32 *first = listing->first = g_new(guint32, count);
    guint32 *next = listing->next = (guint32 *)listing->owners->data;
    for (size_t item = 0; item < count; item++)
        first[item] = NO_RECORD;
    guint32 repeat = NO_RECORD, original = NO_RECORD; /* the earliest repeat, and what it repeats */
    for (guint32 record = listing->owners->len; record--;) {
        guint32 item = next[record];
        if (item == NO_ITEM)
            continue;
        next[record] = first[item];
        first[item] = record;
        if (next[record] < repeat) {
            repeat = next[record];
            original = record;
        }
    }
    self->total = self->request.limit ? MIN(count, self->request.limit) : count;
    bool outputs = listing == self->index;
    if (outputs && key)
        self->lends_ids = false; /* another field has overruled them */
    if (repeat == NO_RECORD || (outputs && self->choice.repeats))
        return true;
    g_auto(arena) memory = {0};
    struct place earlier = record_store_place(listing->store, original);
    return fail_at(
        record_store_place(listing->store, repeat), error,
        "the %s '%s' is repeated from %s:%zu; %s", key ? "value of" : "id",
        key ? key : listing_id(listing, repeat, &memory), earlier.path, earlier.line,
        outputs ? "give each row an id of its own, or score several samples with a metric such as "
                  "pass@1"
                : "give each reference an id of its own, and several of one item as a list");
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
    struct listing *listing = self->index;
    if (!listing_make(self, outputs, request->set, true, listing, error) ||
        !match_confirm(listing, done, error) ||
        (*done && !chain_records(self, listing, items_count(request->set), NULL, error)))
        return false;
    for (size_t item = 0; *done && item < request->limit; item++)
        *done = listing->first[item] != NO_RECORD;
    if (!*done)
        listing_clear(listing);
    return true;
}

bool index_build(join *self, GError **error) {
    items *set = self->request.set;
    struct listing *index = self->index = g_new0(struct listing, self->partner_count);
    if (!set)
        return listing_make(self, self->partners, NULL, false, index, error) &&
               chain_records(self, index, index->groups, NULL, error);
    bool done = false;
    if (!build_for_leading(self, &done, error))
        return false;
    if (done)
        return true;
    if (!items_borrow_index(set, 0, error))
        return false;

    /* Empty lines that end the references are items as far as another file has rows beside them. */
    size_t longest = 0;
    const items *whole = items_unfiltered(set) ? items_unfiltered(set) : set;
    for (size_t i = 0; i < self->partner_count; i++) {
        if (!listing_make(self, &self->partners[i], whole, false, &index[i], error))
            return false;
        longest = MAX(longest, index[i].groups - index[i].blank_end);
    }
    size_t rows = CLAMP(longest, items_count(whole), items_count(whole) + items_blank_end(whole));
    size_t count = items_count(set);
    for (size_t row = items_count(whole), position; row < rows; row++)
        count += items_find_number(set, row, &position);
    for (size_t i = 0; i < self->partner_count; i++) {
        const char *key = NULL;
        if (!(whole == set ? match_records(&index[i], count, &key, error)
                           : match_filtered(self, &index[i], rows, &key, error)) ||
            !chain_records(self, &index[i], count, key, error))
            return false;
        for (size_t item = 0; i && item < self->total; item++)
            if (index[i].first[item] == NO_RECORD)
                return fail_at(items_place(set, item), error, "%s has no row with this id",
                               self->partners[i].facts->name);
    }
    return true;
}

/* The number of an item's records. Their size is added to *bytes. */
static size_t measure(const struct listing *listing, size_t item, size_t *bytes) {
    size_t count = 0;
    for (guint32 at = listing->first[item]; at != NO_RECORD; at = listing->next[at], count++)
        *bytes += listing->partner->facts->spare_outputs ? QUERY_BYTES
                                                         : record_store_size(listing->store, at);
    return count;
}

void index_take(join *self, struct join_piece *piece, size_t *bytes) {
    const struct join_request *request = &self->request;
    size_t item = piece->first, samples = 0;
    for (; item < self->total && samples < request->piece_samples && *bytes < request->piece_bytes;
         item++) {
        size_t outputs = measure(self->index, item, bytes);
        samples += MAX(outputs, 1);
        for (size_t i = 1; i < self->partner_count; i++)
            measure(&self->index[i], item, bytes);
        *bytes += request->set ? items_size(request->set, item) : 0;
    }
    piece->count = item - piece->first;
}

/* In a run's outputs.jsonl, an error is replaced by a later line for the same request. */
static bool is_replaced(const struct row *row, const struct rows *later, size_t count) {
    if (!row->fields[FIELD_ERROR] || !value_get(row->record, "request_digest"))
        return false;
    double sample = value_number(value_get(row->record, "sample"));
    for (size_t i = 0; i < count; i++)
        if (later[i].count && value_number(value_get(later[i].list->record, "sample")) == sample)
            return true;
    return false;
}

struct rows *index_read_rows(const struct listing *listing, const struct join_piece *piece,
                             arena *memory, GError **error) {
    size_t records = 0, bytes = 0;
    for (size_t i = 0; i < piece->count; i++)
        records += measure(listing, piece->first + i, &bytes);
    guint32 *numbers = arena_new(memory, guint32, records), *number = numbers;
    for (size_t i = 0; i < piece->count; i++)
        for (guint32 at = listing->first[piece->first + i]; at != NO_RECORD; at = listing->next[at])
            *number++ = at;
    const struct raw_record *raw =
        record_store_read(listing->store, numbers, records, memory, error);
    if (!raw)
        return NULL;

    struct rows *list = arena_new0(memory, struct rows, piece->count);
    struct rows *parts = arena_new(memory, struct rows, records);
    for (size_t i = 0; i < piece->count; i++) {
        size_t count = 0, total = 0;
        for (guint32 at = listing->first[piece->first + i]; at != NO_RECORD;
             at = listing->next[at]) {
            if (!row_file_read(listing->partner->file, raw++, memory, &parts[count], error))
                return NULL;
            total += parts[count++].count;
            if (total > LIMIT_SAMPLES) {
                fail_at(record_store_place(listing->store, at), error,
                        "this item has more than the limit of %d samples", LIMIT_SAMPLES);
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
                if (!is_replaced(&parts[k].list[row], parts + k + 1, count - k - 1))
                    list[i].list[list[i].count++] = parts[k].list[row];
    }
    return list;
}

size_t index_left_out(const struct listing *listing, size_t item) {
    return listing->left_out ? g_array_index(listing->left_out, guint32, listing->first[item]) : 0;
}

bool index_fewest_samples(join *self, size_t *fewest, GError **error) {
    const struct listing *outputs = self->index;
    g_auto(arena) memory = {0};
    size_t least = SIZE_MAX;
    for (size_t item = 0, bytes = 0; item < self->total; item++) {
        /* A record holds one sample or more, so only an item with fewer records need be read. */
        size_t records = measure(outputs, item, &bytes);
        if (!records || records >= least)
            continue;
        arena_empty(&memory);
        const struct rows *rows =
            index_read_rows(outputs, &(struct join_piece){item, 1}, &memory, error);
        if (!rows)
            return false;
        for (size_t i = 0; i < rows->count; i++)
            if (!rows->list[i].fields[FIELD_ERROR])
                least = MIN(least, rows->count);
    }
    *fewest = least;
    return true;
}
