/*
 * Which item each record of a partner is for, as docs/joining.md sets out. One kind of evidence
 * gives the records their items, and every clue may then object.
 */
#include "base/parallel.h"
#include "data/join/passes.h"

enum { ITEMS_AT_ONCE = 32 };

struct matching {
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
    const struct item *list = items_read_range(self->listing->set, first, count, &memory, &error);
    for (size_t i = 0; list && i < count; i++)
        for (size_t k = 0; k < self->clues; k++)
            self->of_items[k * self->items + first + i] =
                clue_of_item(&self->listing->partner->clues.list[k], &list[i], &memory);
    if (error && !atomic_compare_exchange_strong(&self->error, &none, error))
        g_error_free(error);
}

/* Release self->memory afterwards, even on a failure. */
static bool matching_start(struct matching *self, const struct listing *listing, size_t count,
                           GError **error) {
    *self = (struct matching){listing,
                              items_facts(listing->set),
                              count,
                              listing->owners->len,
                              listing->partner->clues.count,
                              (guint32 *)listing->owners->data};
    self->of_items = arena_new(&self->memory, fingerprint, (self->clues * count));
    if (self->clues)
        parallel_for((count + ITEMS_AT_ONCE - 1) / ITEMS_AT_ONCE, read_some_items, self);
    if (self->error)
        g_propagate_error(error, self->error);
    return !self->error;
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
    if (parts < 2)
        return (struct evidence){0};
    return evidence_weigh(NULL, of_items, self->items, of_records, self->records, 1, &self->memory);
}

/* ---- Objections ----------------------------------------------------------------------------- */

/* Whether numbers that are too doubtful to go by may all the same be those of the records' items,
 * so that the order of the rows cannot be trusted. */
static bool may_name_items(const struct matching *self, const struct evidence *each) {
    size_t limit = self->listing->limit;
    if (!each->all_found || each->reached < 2)
        return false;
    /* A field that the items have too, row for row, says something else. */
    for (size_t k = 0; k < self->clues; k++) {
        const struct evidence *other = &self->evidence[k];
        bool same = other->clue->key == each->clue->key && other->clue->item_key;
        for (size_t i = 0; same && i < MIN(self->records, self->items); i++)
            same = value_of_record(self, i, k) == other->of_items[i];
        if (same)
            return false;
    }
    /* The files' lengths speak for the order, unless the numbers are such as 0, 0, 1, 1. */
    if (self->records == self->items)
        return each->ascending && 2 * each->reached >= self->records;
    if (self->records == limit && each->counts_rows && each->found[0] == 1)
        return false; /* they count from 1 */
    return each->ascending || 2 * each->reached >= MIN(limit, self->records);
}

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
    if (!misplaced)
        return false;
    if (!each->clue->item_key || (each->scant && !reordered))
        return ground == BY_ROW_ORDER && (reordered || may_name_items(self, each));
    /* The rows of a part of the items, under a limit, are never a reordering of them all. */
    if (ground == BY_ROW_ORDER && self->records != self->items && each->all_found &&
        !is_reference && 4 * misplaced > tally.compared)
        return true;
    if (each->numbering && !is_reference) {
        /* It may be each file's own row number, so it counts only against other numbers. */
        if (ground == BY_NUMBERING)
            return evidence_identifies(each) && !each->counts_rows &&
                   !follows_rows(each->found, self->records);
        return reordered && ground != BY_IDENTITY && follows_rows(owners, self->records);
    }
    if (each->varied && !is_reference)
        return reordered || evidence_identifies(each) || 2 * misplaced > tally.compared;
    /* A few of a model's own answers may be a reordering of the right ones by chance. */
    return reordered && (each->unique || ground <= BY_ROW_NUMBERS ||
                         (ground != BY_IDENTITY && 4 * tally.differing > tally.compared));
}

/* Refuses the records' items if any clue objects. `key` is the field that gave them; NULL for the
 * order of the rows. */
static bool check_clues(const struct matching *self, enum ground ground, const char *key,
                        GError **error) {
    const items *set = self->listing->set;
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
                "remove whichever of the two is wrong, or name the right one with --id-field",
                key, given.path, given.line, each->clue->key, named.path, named.line);
        if (!each->clue->item_key || each->scant)
            return fail_at(place, error,
                           "by its '%s' this row is not for %s:%zu; if that field tells each row's "
                           "item, say so with --id-field '%s', and if not, remove it",
                           each->clue->key, given.path, given.line, each->clue->key);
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
    size_t limit = self->listing->limit;
    const char *name = listing->partner->facts->name;
    bool of_task = self->facts->request.side == SIDE_ITEMS;
    if (rows == self->items ||
        (limit && MIN(rows, self->items) >= limit && (rows < self->items || !of_task)))
        return true;
    if (self->items == 1 && of_task && self->facts->bare && self->facts->fields & TM_ROLE(TM_TEXT))
        return bad_input(error,
                         "%s has %zu outputs for 1 item: a text file is one document, and JSON "
                         "Lines with the field `text` gives a document a line",
                         name, rows);
    bool limit_helps =
        rows < self->items && (!listing->all_numbers || listing->series.highest <= rows);
    g_autofree char *advice = g_strdup_printf(", or use --limit %zu", rows);
    if (of_task)
        return bad_input(error,
                         "%s has %zu output%s for %zu item%s; without ids on both sides they are "
                         "joined by position, so give one for each item%s",
                         name, rows, PLURAL(rows), self->items, PLURAL(self->items),
                         limit_helps ? advice : "");
    return bad_input(error,
                     "%s has %zu row%s but %s has %zu; without ids in both they are joined by "
                     "position, so they must be equally long",
                     name, rows, PLURAL(rows), self->facts->name, self->items);
}

/* A limit lets a file of another length join by position. Its ids may then show that rows are lost:
 * they count with a gap, or start late. Those from 1 to the limit are taken to be whole. */
static bool check_none_lost(const struct matching *self, GError **error) {
    const struct listing *listing = self->listing;
    const struct id_series *ids = &listing->series;
    if (listing->groups == self->items || ids->count != listing->groups ||
        !id_series_is_counting(ids))
        return true;
    size_t latest_start = listing->groups == self->listing->limit ? 1 : 0;
    bool starts_late = ids->lowest > latest_start && ids->highest <= self->items;
    if (!starts_late && ids->highest - ids->lowest < ids->count)
        return true;
    return bad_input(error,
                     "the %zu ids of %s count from %zu to %zu, so rows may be missing, and the %zu "
                     "items have no ids to tell which; give them ids too",
                     ids->count, listing->partner->facts->name, ids->lowest, ids->highest,
                     self->items);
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
    if (base && !check_none_lost(self, error))
        return false;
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
        fingerprint id = fingerprint_of_id(items_id(self->listing->set, i));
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
    if ((numbered || (check_length(self, &objection) && check_none_lost(self, &objection))) &&
        check_ids_in_order(self, &objection) &&
        check_clues(self, numbered ? BY_ROW_NUMBERS : BY_ROW_ORDER, NULL, &objection))
        return true;
    struct evidence together = combine(self, true);
    if (evidence_identifies(&together))
        return go_by(self, &together, BY_IDENTITY, key, error);
    g_propagate_error(error, g_steal_pointer(&objection));
    return false;
}

/* The records are numbered in order and the items are not. Either the items kept their old numbers
 * when they were shuffled, or the records were sorted, and only another field can tell which. */
static bool settle_numbers(struct matching *self, const struct evidence *numbers, const char **key,
                           GError **error) {
    for (guint32 i = 0; i < self->records; i++)
        self->owners[i] = i;
    bool order_fits = check_clues(self, BY_NUMBERING, NULL, NULL);
    if (self->records == self->items &&
        order_fits != go_by(self, numbers, BY_NUMBERING, key, NULL)) {
        for (guint32 i = 0; order_fits && i < self->records; i++)
            self->owners[i] = i;
        *key = order_fits ? NULL : *key;
        return true;
    }
    const struct clue *clue = numbers->clue;
    const struct file_facts *facts = self->listing->partner->facts;
    return bad_input(
        error,
        "the '%s' of %s counts its rows in order, but the '%s' of %s is in another order; to match "
        "rows by it, give --id-field '%s', and to match them by position, remove it",
        clue->key, facts->name, clue->item_key, self->facts->name,
        g_strcmp0(clue->key, facts->paths[FIELD_ID]) == 0 ? clue->item_key : clue->key);
}

/* Tries the kinds of evidence in the order of the table in docs/joining.md. */
static bool decide(struct matching *self, const char **key, GError **error) {
    const struct listing *listing = self->listing;
    const char *id = listing->partner->facts->paths[FIELD_ID];
    if (listing->placed)
        return check_clues(self, ids_are_numbering(self) ? BY_NUMBERED_IDS : BY_IDENTITY, id,
                           error);

    const struct evidence *numbered = NULL, *in_doubt = NULL;
    for (const struct evidence *each = self->evidence; each < self->evidence + self->clues;
         each++) {
        if (!evidence_identifies(each))
            continue;
        if (!each->numbering)
            return go_by(self, each, BY_IDENTITY, key, error);
        if (each->counts_rows && !each->sorted && !follows_rows(each->found, self->records))
            in_doubt = each;
        else if (!numbered || follows_rows(numbered->found, self->records))
            numbered = each;
    }
    struct evidence together = self->clues > 1 ? combine(self, false) : (struct evidence){0};
    if (evidence_identifies(&together))
        return go_by(self, &together, BY_IDENTITY, key, error);
    bool are_positions = listing->all_numbers && listing->series.highest <= self->items;
    if (in_doubt && numbered && !numbered->counts_rows)
        return go_by(self, numbered, BY_NUMBERING, key, error);
    if (in_doubt && (!are_positions || g_strcmp0(in_doubt->clue->key, id) == 0))
        return settle_numbers(self, in_doubt, key, error);
    /* Ids that the items hold under another name are not their positions. */
    bool renamed = numbered && g_strcmp0(numbered->clue->key, id) == 0;
    if (are_positions && !renamed)
        return place_by_position_ids(self, error) && check_clues(self, BY_NUMBERED_IDS, id, error);
    if (numbered && (renamed || !follows_rows(numbered->found, self->records)))
        return go_by(self, numbered, BY_NUMBERING, key, error);
    return go_by_row_order(self, numbered, key, error);
}

bool match_records(struct listing *listing, size_t count, const char **key, GError **error) {
    struct matching self;
    bool sound = matching_start(&self, listing, count, error);
    for (size_t k = 0; sound && k < self.clues; k++)
        self.evidence[k] =
            evidence_weigh(&listing->partner->clues.list[k], self.of_items + k * count, count,
                           &g_array_index(listing->values, fingerprint, k), self.records,
                           self.clues, &self.memory);
    *key = NULL;
    sound = sound && decide(&self, key, error);
    arena_release(&self.memory);
    return sound;
}

bool match_confirm(const struct listing *listing, bool *agree, GError **error) {
    struct matching self;
    bool sound = matching_start(&self, listing, items_count(listing->set), error);
    *agree = sound;
    for (size_t i = 0; *agree && i < self.records; i++)
        for (size_t k = 0; k < self.clues; k++)
            *agree &=
                value_of_record(&self, i, k) == self.of_items[k * self.items + self.owners[i]];
    arena_release(&self.memory);
    return sound;
}
