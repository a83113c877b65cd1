#include "data/join/clues.h"

#include "data/fields.h"

enum {
    NUMBER_DIGITS = 9,
    /* Where texts are sought under other names. Between shuffled files of a million rows, samples
     * of this size still share dozens. */
    SAMPLED_ROWS = 4096,
    SAMPLED_BYTES = 16 << 20,
    SAMPLED_ITEMS = 10000,
    TELLING_BYTES = 16, /* a shorter text may be in two fields by chance */
};

static void add_clue(struct clues *found, struct clue clue) {
    if (found->count < MOST_CLUES)
        found->list[found->count++] = clue;
}

/* ---- By name -------------------------------------------------------------------------------- */

static bool is_named_like_an_id(const char *key) {
    g_autofree char *lower = g_ascii_strdown(key, -1);
    return g_str_has_suffix(lower, "id") || g_str_has_suffix(lower, "idx") ||
           g_str_has_suffix(lower, "index") || g_str_equal(lower, "key");
}

/* Whether a key is what a file was brought for, and so may equal the items' by being right. */
static bool is_payload(const struct file_facts *facts, const char *key) {
    field_set about_items = TM_ROLE(FIELD_ID) | (REFERENCE_FILE_FIELDS & ~REFERENCE_FIELDS);
    for (field_set rest = facts->fields & ~about_items; rest; rest &= rest - 1)
        if (g_strcmp0(facts->paths[first_field(rest)], key) == 0)
            return true;
    return false;
}

/* pandas' "table" layout and reset_index() give an index without a name this one. */
static const char *plain_name(const char *key) {
    return g_str_equal(key, INDEX_KEY) ? "index" : key;
}

static void find_by_name(const struct file_facts *ours, const struct file_facts *theirs,
                         struct clues *found) {
    const char *id = ours->paths[FIELD_ID], *item_id = theirs->paths[FIELD_ID];
    for (size_t i = 0; i < ours->first->size; i++) {
        const char *key = ours->first->keys[i];
        bool is_id = g_strcmp0(key, id) == 0;
        if (is_payload(ours, key))
            continue;
        for (size_t k = 0; !theirs->bare && k < theirs->first->size; k++) {
            const char *item_key = theirs->first->keys[k];
            bool is_item_id = g_strcmp0(item_key, item_id) == 0;
            bool is_reference = g_strcmp0(item_key, theirs->paths[TM_REFERENCE]) == 0;
            /* One file's id may be in the other under a name that is not known for one. */
            bool renamed = (is_id && !item_id && is_named_like_an_id(item_key)) ||
                           (is_item_id && !id && is_named_like_an_id(key));
            bool same = g_ascii_strcasecmp(key, item_key) == 0 ||
                        (!value_get(theirs->first, key) && !value_get(ours->first, item_key) &&
                         g_str_equal(plain_name(key), plain_name(item_key)));
            if (renamed || (same && !(is_id && is_item_id)))
                add_clue(found, (struct clue){key, item_key, .is_reference = is_reference});
        }
        /* Scripts save an item's position under such names. */
        for (size_t base = 0; base <= 1 && !id && is_named_like_an_id(plain_name(key)); base++)
            add_clue(found, (struct clue){key, .base = base});
    }
}

/* ---- By value ------------------------------------------------------------------------------- */

/* Numbers turn up in unrelated fields all the time. */
static bool is_wording(const value *cell) {
    return value_text(cell) && cell->text[strspn(cell->text, "0123456789+-.eE ")];
}

static bool has_clue(const struct clues *found, const char *key, const char *item_key) {
    for (const struct clue *each = found->list; each < found->list + found->count; each++)
        if (each->item_key && g_str_equal(each->key, key) &&
            (!item_key || g_str_equal(each->item_key, item_key)))
            return true;
    return false;
}

/* New: the paths of a first record's texts that no name has paired: at the top, one level down, and
 * in the user's last message. What the model wrote is left out. */
static GPtrArray *unpaired_texts(const struct file_facts *ours, const struct clues *found,
                                 arena *memory) {
    GPtrArray *paths = g_ptr_array_new();
    for (size_t i = 0; i < ours->first->size && paths->len < MOST_CLUES; i++) {
        const char *key = ours->first->keys[i];
        const value *cell = &ours->first->members[i];
        for (size_t k = value_length(cell); k--;)
            if (g_strcmp0(value_text(value_get(&cell->members[k], "role")), "user") == 0) {
                g_ptr_array_add(paths, arena_printf(memory, "%s.%zu.content", key, k));
                break;
            }
        if (is_payload(ours, key) || fields_named(key, NULL) & OUTPUT_FIELDS ||
            has_clue(found, key, NULL))
            continue;
        if (is_wording(cell))
            g_ptr_array_add(paths, (char *)key);
        for (size_t k = 0; cell->kind == VALUE_MAP && k < MIN(cell->size, MOST_CLUES); k++) {
            char *path = arena_printf(memory, "%s.%s", key, cell->keys[k]);
            if (is_wording(&cell->members[k]) && !is_payload(ours, path))
                g_ptr_array_add(paths, path);
        }
    }
    return paths;
}

/* Adds a clue for each field of an item whose text is at one of the paths in some sampled row. */
static void pair_texts(const value *item, const char *reference, const GPtrArray *paths,
                       const fingerprint_set *texts, arena *memory, struct clues *found) {
    for (size_t k = 0, number = 0; k < item->size; k++) {
        const value *cell = &item->members[k];
        fingerprint text = is_wording(cell) ? fingerprint_of(cell, memory) : 0;
        for (size_t i = 0; text && i < paths->len; i++) {
            if (!fingerprint_set_find(&texts[i], text, &number) ||
                has_clue(found, paths->pdata[i], item->keys[k]))
                continue;
            struct clue clue = {paths->pdata[i], item->keys[k],
                                .is_reference = g_strcmp0(item->keys[k], reference) == 0,
                                .by_chance = cell->size < TELLING_BYTES};
            /* A short answer under any other name is most likely the model's own. */
            if (clue.is_reference && clue.by_chance)
                continue;
            clue.key = g_intern_string(clue.key);
            clue.item_key = g_intern_string(clue.item_key);
            add_clue(found, clue);
        }
    }
}

static bool find_by_value(row_file *partner, items *set, struct clues *found, GError **error) {
    g_auto(arena) memory = {0}, scratch = {0};
    g_autoptr(GPtrArray) paths = unpaired_texts(row_file_facts(partner), found, &memory);
    struct cut rows;
    if (!paths->len)
        return true;
    if (!row_file_rewind(partner, error) ||
        !row_file_cut(partner, &memory, SAMPLED_ROWS, SAMPLED_BYTES, false, &rows, error) ||
        !items_borrow_index(set, SAMPLED_ITEMS, error))
        return false;
    fingerprint_set *texts = arena_new0(&memory, fingerprint_set, paths->len);
    for (size_t row = 0, number = 0; row < rows.count; row++, arena_empty(&scratch)) {
        /* The pass that follows reports a broken row. */
        const value *record = row_file_parse(partner, &rows.records[row], &scratch, NULL);
        for (size_t i = 0; i < paths->len; i++)
            fingerprint_set_add(
                &texts[i], fingerprint_of(value_at(record, paths->pdata[i]), &scratch), &number);
    }
    bool sound = true;
    for (size_t i = 0; sound && i < MIN(items_count(set), SAMPLED_ITEMS);
         i++, arena_empty(&scratch)) {
        struct item item;
        sound = items_read(set, i, &scratch, &item, error);
        if (sound)
            pair_texts(item.row.record, items_facts(set)->paths[TM_REFERENCE], paths, texts,
                       &scratch, found);
    }
    for (size_t i = 0; i < paths->len; i++)
        fingerprint_set_clear(&texts[i]);
    items_return_index(set);
    return sound;
}

bool clues_find(row_file *partner, items *set, struct clues *found, GError **error) {
    const struct file_facts *ours = row_file_facts(partner), *theirs = items_facts(set);
    found->count = 0;
    if (ours->bare || ours->importer)
        return true;
    find_by_name(ours, theirs, found);
    if (ours->paths[FIELD_ID] && theirs->paths[FIELD_ID])
        return true;
    /* The reference may go by another of its usual names, such as `gold`. */
    const char *reference = theirs->paths[TM_REFERENCE];
    for (size_t i = 0; reference && i < ours->first->size; i++) {
        const char *key = ours->first->keys[i];
        if (fields_named(key, NULL) == TM_ROLE(TM_REFERENCE) && !is_payload(ours, key) &&
            !has_clue(found, key, NULL))
            add_clue(found, (struct clue){key, reference, .is_reference = true});
    }
    return find_by_value(partner, set, found, error);
}

/* ---- Their values --------------------------------------------------------------------------- */

fingerprint clue_of_item(const struct clue *self, const struct item *item, arena *memory) {
    return self->item_key ? fingerprint_of(value_get(item->row.record, self->item_key), memory)
                          : fingerprint_of_number(item_number(item) + self->base);
}

struct id_parts id_split(const char *id) {
    size_t size = strlen(id), end = size;
    while (end && !g_ascii_isdigit(id[end - 1]))
        end--;
    size_t start = end;
    while (start && g_ascii_isdigit(id[start - 1]))
        start--;
    if (start == end || end - start > NUMBER_DIGITS)
        return (struct id_parts){0};
    struct id_parts parts = {.is_number = end - start == size};
    for (size_t i = start; i < end; i++)
        parts.number = 10 * parts.number + (size_t)(id[i] - '0');
    parts.stem = fingerprint_of_bytes(id, start) ^ fingerprint_of_bytes(id + end, size - end) >> 1;
    return parts;
}
