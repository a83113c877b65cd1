#include "data/join/clues.h"

#include "data/items.h"

enum { NUMBER_DIGITS = 9 };

/* Names under which scripts save an item's position. */
static const char *const position_keys[] = {"idx", "index", "doc_id", NULL};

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

size_t clues_find(const row_file *partner, const row_file *of_items,
                  struct clue clues[MOST_CLUES]) {
    const struct file_facts *ours = row_file_facts(partner), *theirs = row_file_facts(of_items);
    const char *id = ours->paths[FIELD_ID], *item_id = theirs->paths[FIELD_ID];
    size_t count = 0;
    for (size_t i = 0; !ours->bare && !ours->importer && i < ours->first->size; i++) {
        const char *key = ours->first->keys[i];
        bool is_id = g_strcmp0(key, id) == 0;
        if (is_payload(ours, key))
            continue;
        for (size_t k = 0; !theirs->bare && k < theirs->first->size && count < MOST_CLUES; k++) {
            const char *item_key = theirs->first->keys[k];
            bool is_item_id = g_strcmp0(item_key, item_id) == 0;
            /* One file's id may be in the other under a name that is not known for one. */
            bool renamed = (is_id && !item_id && is_named_like_an_id(item_key)) ||
                           (is_item_id && !id && is_named_like_an_id(key));
            if (renamed || (!(is_id && is_item_id) && g_ascii_strcasecmp(key, item_key) == 0))
                clues[count++] = (struct clue){
                    key, item_key,
                    .is_reference = g_strcmp0(item_key, theirs->paths[TM_REFERENCE]) == 0};
        }
        for (size_t base = 0; base <= 1 && count < MOST_CLUES; base++)
            if (!id && g_strv_contains(position_keys, key))
                clues[count++] = (struct clue){key, .base = base};
    }
    return count;
}

fingerprint clue_of_item(const struct clue *self, const struct item *item, arena *memory) {
    return self->item_key ? fingerprint_of(value_get(item->row.record, self->item_key), memory)
                          : fingerprint_of_number(item->position + self->base);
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
