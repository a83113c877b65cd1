/*
 * Which item each record of a partner is for, as docs/joining.md sets out. One kind of evidence
 * gives the records their items, and every clue may then object.
 */
#include "base/parallel.h"
#include "data/join/passes.h"

enum { ITEMS_AT_ONCE = 32 };

/* What the values of one clue, or of several together, are like. */
struct evidence {
    const struct clue *clue; /* NULL for several together */
    const fingerprint *of_items;
    guint32 *found; /* for each record, the first item with its value, or NO_ITEM */
    bool unique;    /* each item has a value of its own */
    bool varied;    /* most do */
    bool numbering; /* and they count the items, as any file's row numbers would */
    bool all_found; /* each record has the value of some item */
};

struct matching {
    const join *join;
    const struct listing *listing;
    const struct file_facts *facts; /* of the items' file */
    size_t items, records, clues;
    guint32 *owners;       /* the listing's */
    fingerprint *of_items; /* each clue's in turn */
    struct evidence evidence[MOST_CLUES];
    arena memory;
    _Atomic(GError *) error;
};

/* What gave the records their items, from the weakest reason to the strongest. The stronger it is,
 * the more a clue must show to overturn it. */
enum ground {
    BY_ROW_ORDER,
    BY_ROW_NUMBERS, /* a shared numbering that follows the rows' order */
    BY_NUMBERING,   /* any other shared numbering */
    BY_NUMBERED_IDS,
    BY_IDENTITY, /* other ids, or a field that identifies items */
};

static fingerprint value_of_record(const struct matching *self, size_t record, size_t clue) {
    return g_array_index(self->listing->values, fingerprint, record * self->clues + clue);
}

static void read_some_items(void *context, size_t part) {
    struct matching *self = context;
    g_auto(arena) memory = {0};
    GError *error = NULL, *none = NULL;
    size_t first = part * ITEMS_AT_ONCE, count = MIN(ITEMS_AT_ONCE, self->items - first);
    const struct item *list =
        items_read_range(self->join->request.set, first, count, &memory, &error);
    for (size_t i = 0; list && i < count; i++)
        for (size_t k = 0; k < self->clues; k++)
            self->of_items[k * self->items + first + i] =
                clue_of_item(&self->listing->partner->clues[k], &list[i], &memory);
    if (error && !atomic_compare_exchange_strong(&self->error, &none, error))
        g_error_free(error);
}

/* Release self->memory afterwards, even on a failure. */
static bool matching_start(struct matching *self, const join *files, const struct listing *listing,
                           size_t count, GError **error) {
    *self = (struct matching){files,
                              listing,
                              items_facts(files->request.set),
                              count,
                              listing->owners->len,
                              listing->partner->clue_count,
                              (guint32 *)listing->owners->data};
    self->of_items = arena_new(&self->memory, fingerprint, (self->clues * count));
    if (self->clues)
        parallel_for((count + ITEMS_AT_ONCE - 1) / ITEMS_AT_ONCE, read_some_items, self);
    if (self->error)
        g_propagate_error(error, self->error);
    return !self->error;
}

/* Compares the items' values with the records', which are `stride` apart. */
static struct evidence weigh(struct matching *self, const fingerprint *of_items,
                             const fingerprint *of_records, size_t stride) {
    g_auto(fingerprint_set) distinct = {0};
    g_autofree guint32 *firsts = g_new(guint32, self->items);
    struct id_series numbers = {0};
    for (size_t item = 0, number = 0; item < self->items; item++) {
        if (!of_items[item] || !fingerprint_set_add(&distinct, of_items[item], &number))
            continue;
        firsts[number] = (guint32)item;
        if (fingerprint_is_number(of_items[item]))
            id_series_add(&numbers, of_items[item]);
    }
    struct evidence made = {.of_items = of_items,
                            .found = arena_new(&self->memory, guint32, self->records),
                            .unique = distinct.count == self->items,
                            .varied = 2 * distinct.count > self->items,
                            .all_found = true};
    made.numbering =
        made.varied && numbers.count == distinct.count && id_series_is_counting(&numbers);
    for (size_t i = 0, number = 0; i < self->records; i++) {
        bool found = fingerprint_set_find(&distinct, of_records[i * stride], &number);
        made.found[i] = found ? firsts[number] : NO_ITEM;
        made.all_found &= found;
    }
    return made;
}

/* Whether it tells which item each record is for. */
static bool identifies(const struct evidence *self) {
    return self->unique && self->all_found && (!self->clue || clue_can_match(self->clue));
}

/* Whether each record is for the item at its own position. */
static bool follows_rows(const guint32 *owners, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (owners[i] != i)
            return false;
    return true;
}

/* The clues that are too weak alone, taken together. Its `unique` is false if there are none. */
static struct evidence combine(struct matching *self, bool with_reference) {
    g_autofree fingerprint *of_items = g_new0(fingerprint, self->items);
    g_autofree fingerprint *of_records = g_new0(fingerprint, self->records);
    size_t parts = 0;
    for (size_t k = 0; k < self->clues; k++) {
        const struct evidence *each = &self->evidence[k];
        if (!each->all_found || !each->clue->item_key ||
            (each->clue->is_reference ? !with_reference : each->unique))
            continue;
        parts++;
        for (size_t i = 0; i < self->items; i++)
            of_items[i] = fingerprint_mix(of_items[i] + each->of_items[i] + parts);
        for (size_t i = 0; i < self->records; i++)
            of_records[i] = fingerprint_mix(of_records[i] + value_of_record(self, i, k) + parts);
    }
    return parts > 1 ? weigh(self, of_items, of_records, 1) : (struct evidence){0};
}

/* ---- Objections ----------------------------------------------------------------------------- */

/* Whether a clue shows that the records are with the wrong items. *record is one of those. */
static bool objects(const struct matching *self, size_t clue, enum ground ground, size_t *record) {
    const struct evidence *each = &self->evidence[clue];
    const guint32 *owners = self->owners;
    struct tally tally = {0};
    size_t misplaced = 0; /* records that have another item's value, and not their own item's */
    for (size_t i = 0; i < self->records; i++) {
        if (owners[i] == NO_ITEM)
            continue;
        fingerprint own = value_of_record(self, i, clue), given = each->of_items[owners[i]];
        tally_add(&tally, own, given);
        if (own != given && each->found[i] != NO_ITEM && !misplaced++)
            *record = i;
    }
    bool reordered = tally_is_reordering(&tally), is_reference = each->clue->is_reference;
    if (!misplaced || !each->clue->item_key)
        return reordered && ground == BY_ROW_ORDER;
    if (each->numbering && !is_reference) {
        /* It may be each file's own row number, so it counts only against other numbers. */
        if (ground == BY_NUMBERING)
            return identifies(each) && !follows_rows(each->found, self->records);
        return reordered && ground != BY_IDENTITY && follows_rows(owners, self->records);
    }
    if (each->varied && !is_reference)
        return reordered || identifies(each) || 2 * misplaced > tally.compared;
    /* A few of a model's own answers may be a reordering of the right ones by chance. */
    return reordered && (each->unique || ground <= BY_ROW_NUMBERS ||
                         (ground != BY_IDENTITY && 4 * tally.differing > tally.compared));
}

/* Refuses the records' items if any clue objects. `key` is the field that gave them; NULL for the
 * order of the rows. */
static bool check_clues(const struct matching *self, enum ground ground, const char *key,
                        GError **error) {
    const items *set = self->join->request.set;
    for (size_t k = 0, record = 0; k < self->clues; k++) {
        if (!objects(self, k, ground, &record))
            continue;
        const struct evidence *each = &self->evidence[k];
        struct place place = record_store_place(self->listing->store, record);
        struct place given = items_place(set, self->owners[record]);
        struct place named = items_place(set, each->found[record]);
        if (key)
            return fail_at(
                place, error,
                "by its '%s' this row is for %s:%zu, but by its '%s' for %s:%zu; mend or "
                "remove whichever of the two is wrong",
                key, given.path, given.line, each->clue->key, named.path, named.line);
        return fail_at(place, error,
                       "by its '%s' this row is not for %s:%zu, so the rows are in another order "
                       "than the items, and no field tells which is for which; give both files "
                       "ids, or put them in one order",
                       each->clue->key, given.path, given.line);
    }
    return true;
}

/* ---- Ids and positions ---------------------------------------------------------------------- */

static bool check_length(const struct matching *self, GError **error) {
    const struct listing *listing = self->listing;
    size_t rows = CLAMP(self->items, listing->groups - listing->blank_end, listing->groups);
    size_t limit = self->join->request.limit;
    const char *name = listing->partner->facts->name;
    bool of_task = self->facts->request.side == SIDE_ITEMS;
    if (rows == self->items ||
        (limit && MIN(rows, self->items) >= limit && (rows < self->items || !of_task)))
        return true;
    if (of_task)
        return bad_input(error,
                         "%s has %zu output%s for %zu items; without ids on both sides they are "
                         "joined by position, so give one for each item%s",
                         name, rows, PLURAL(rows), self->items,
                         rows < self->items ? ", or use --limit" : "");
    return bad_input(error,
                     "%s has %zu row%s but %s has %zu; without ids in both they are joined by "
                     "position, so they must be equally long",
                     name, rows, PLURAL(rows), self->facts->name, self->items);
}

/* Ids that count the items hold in any order. Without an id 0 they must run from 1 with no gap, or
 * else they could as well count from 0 with the first item left out. */
static bool place_by_position_ids(struct matching *self, GError **error) {
    const struct listing *listing = self->listing;
    size_t base = listing->series.lowest > 0;
    if (base && !check_length(self, error))
        return false;
    if (base && listing->series.highest != listing->groups)
        return bad_input(error,
                         "the ids of %s have gaps, and may count the items from 0 or from 1; give "
                         "the items ids too",
                         listing->partner->facts->name);
    for (size_t i = 0; i < self->records; i++) {
        self->owners[i] = g_array_index(listing->numbers, guint32, self->owners[i]) - (guint32)base;
        if (self->owners[i] == self->items)
            return fail_at(record_store_place(listing->store, i), error,
                           "%s has no row with the id or position '%zu'", self->facts->name,
                           self->items);
    }
    return true;
}

static bool check_ids_in_order(struct matching *self, GError **error) {
    const struct listing *listing = self->listing;
    if (!listing->descent || !id_series_is_counting(&listing->series))
        return true;
    return fail_at(record_store_place(listing->store, listing->descent), error,
                   "the id '%s' comes after a higher one, so the rows may be in another order than "
                   "those of %s, which have no ids; give them ids too, or sort these rows",
                   listing_id(listing, listing->descent, &self->memory), self->facts->name);
}

/* Whether the items' ids do no more than count them. */
static bool ids_are_numbering(const struct matching *self) {
    struct id_series numbers = {0};
    for (size_t i = 0; self->clues && i < self->items; i++) {
        fingerprint id = fingerprint_of_id(items_id(self->join->request.set, i));
        if (!fingerprint_is_number(id))
            return false;
        id_series_add(&numbers, id);
    }
    return id_series_is_counting(&numbers);
}

/* ---- Choosing what to go by ----------------------------------------------------------------- */

static bool go_by(struct matching *self, const struct evidence *chosen, enum ground ground,
                  const char **key, GError **error) {
    memcpy(self->owners, chosen->found, self->records * sizeof *self->owners);
    *key = chosen->clue ? chosen->clue->key : "shared fields";
    return check_clues(self, ground, *key, error);
}

/* `numbered` is a clue that numbers the records just as they stand; it may be NULL. */
static bool go_by_row_order(struct matching *self, const struct evidence *numbered,
                            const char **key, GError **error) {
    for (size_t i = 0; i < self->records; i++)
        if (numbered || self->owners[i] >= self->items)
            self->owners[i] = numbered ? (guint32)i : NO_ITEM;
    g_autoptr(GError) objection = NULL;
    if ((numbered || check_length(self, &objection)) && check_ids_in_order(self, &objection) &&
        check_clues(self, numbered ? BY_ROW_NUMBERS : BY_ROW_ORDER, NULL, &objection))
        return true;
    struct evidence together = combine(self, true);
    if (identifies(&together))
        return go_by(self, &together, BY_IDENTITY, key, error);
    g_propagate_error(error, g_steal_pointer(&objection));
    return false;
}

/* Tries the kinds of evidence in the order of the table in docs/joining.md. */
static bool decide(struct matching *self, const char **key, GError **error) {
    const struct listing *listing = self->listing;
    const char *id = listing->partner->facts->paths[FIELD_ID];
    if (listing->placed)
        return check_clues(self, ids_are_numbering(self) ? BY_NUMBERED_IDS : BY_IDENTITY, id,
                           error);

    const struct evidence *numbered = NULL;
    for (const struct evidence *each = self->evidence; each < self->evidence + self->clues;
         each++) {
        if (!identifies(each))
            continue;
        if (!each->numbering)
            return go_by(self, each, BY_IDENTITY, key, error);
        if (!numbered || follows_rows(numbered->found, self->records))
            numbered = each;
    }
    struct evidence together = self->clues > 1 ? combine(self, false) : (struct evidence){0};
    if (identifies(&together))
        return go_by(self, &together, BY_IDENTITY, key, error);
    /* Ids that the items hold under another name are not their positions. */
    bool renamed = numbered && g_strcmp0(numbered->clue->key, id) == 0;
    if (listing->all_numbers && listing->series.highest <= self->items && !renamed)
        return place_by_position_ids(self, error) && check_clues(self, BY_NUMBERED_IDS, id, error);
    if (numbered && (renamed || !follows_rows(numbered->found, self->records)))
        return go_by(self, numbered, BY_NUMBERING, key, error);
    return go_by_row_order(self, numbered, key, error);
}

bool match_records(const join *files, struct listing *listing, size_t count, const char **key,
                   GError **error) {
    struct matching self;
    bool sound = matching_start(&self, files, listing, count, error);
    for (size_t k = 0; sound && k < self.clues; k++) {
        self.evidence[k] = weigh(&self, self.of_items + k * count,
                                 &g_array_index(listing->values, fingerprint, k), self.clues);
        self.evidence[k].clue = &listing->partner->clues[k];
    }
    *key = NULL;
    sound = sound && decide(&self, key, error);
    arena_release(&self.memory);
    return sound;
}

bool match_confirm(const join *files, const struct listing *listing, bool *agree, GError **error) {
    struct matching self;
    bool sound = matching_start(&self, files, listing, items_count(files->request.set), error);
    *agree = sound;
    for (size_t i = 0; *agree && i < self.records; i++)
        for (size_t k = 0; k < self.clues; k++)
            *agree &=
                value_of_record(&self, i, k) == self.of_items[k * self.items + self.owners[i]];
    arena_release(&self.memory);
    return sound;
}
