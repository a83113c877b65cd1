#include "data/fingerprint.h"

#include "data/fields.h"
#include "data/texts.h"

enum {
    NUMBER_DIGITS = 9,
    NUMBER_END = 1000000000,
    LONG_TEXT = 256, /* bytes, past which composing accents would cost more than parsing did */
    FIRST_SLOTS = 16,
    LOOK_AHEAD = 8,
};

fingerprint fingerprint_of_bytes(const char *data, size_t size) {
    guint64 hash = fingerprint_mix(size + 1), word = 0;
    for (; size >= sizeof word; data += sizeof word, size -= sizeof word) {
        memcpy(&word, data, sizeof word);
        hash = fingerprint_mix(hash ^ word);
    }
    for (word = 0; size; size--)
        word = word << 8 | (guchar)data[size - 1];
    return fingerprint_mix(hash ^ word) | G_GUINT64_CONSTANT(1) << 63;
}

fingerprint fingerprint_of_id(const char *id) {
    size_t digits = 0, number = 0;
    for (; digits < NUMBER_DIGITS && g_ascii_isdigit(id[digits]); digits++)
        number = 10 * number + (size_t)(id[digits] - '0');
    if (id[digits] || (digits > 1 && id[0] == '0'))
        return fingerprint_of_bytes(id, strlen(id));
    return digits ? fingerprint_of_number(number) : 0;
}

fingerprint fingerprint_of(const value *cell, arena *memory) {
    if (!cell || cell->kind == VALUE_NULL)
        return 0;
    if (cell->kind == VALUE_INTEGER && cell->integer >= 0 && cell->integer < NUMBER_END)
        return fingerprint_of_number((size_t)cell->integer);
    if (cell->kind == VALUE_TEXT && cell->size > LONG_TEXT) {
        tm_text text = text_trimmed(text_of(cell));
        if (text.size > LONG_TEXT)
            return fingerprint_of_bytes(text.data, text.size);
    }
    return fingerprint_of_id(id_text(cell, memory));
}

void fingerprint_set_clear(fingerprint_set *set) {
    g_free(set->members);
    g_free(set->slots);
    *set = (fingerprint_set){0};
}

/*
 * A slot is 0 when free. Otherwise its low bits, as many as index the slots, hold a member's number
 * plus 1, and its high bits some of the member's own, so that a search seldom reads another member.
 * Returns the member's slot, or the free one for it, and sets *tag to those high bits.
 */
static guint32 *find_slot(const fingerprint_set *set, fingerprint member, guint32 *tag) {
    guint64 mixed = fingerprint_mix(member);
    guint32 low = (guint32)(set->capacity - 1);
    *tag = (guint32)(mixed >> 32) & ~low;
    for (size_t at = mixed & low;; at = (at + 1) & low) {
        guint32 slot = set->slots[at];
        if (!slot || ((slot & ~low) == *tag && set->members[(slot & low) - 1] == member))
            return &set->slots[at];
    }
}

static void prefetch(const fingerprint_set *set, fingerprint member) {
    __builtin_prefetch(&set->slots[fingerprint_mix(member) & (set->capacity - 1)]);
}

static void grow(fingerprint_set *set) {
    set->capacity = MAX(2 * set->capacity, FIRST_SLOTS);
    set->members = g_renew(fingerprint, set->members, set->capacity / 4 * 3);
    g_free(set->slots);
    set->slots = g_new0(guint32, set->capacity);
    for (size_t i = 0; i < set->count; i++) {
        prefetch(set, set->members[MIN(i + LOOK_AHEAD, set->count - 1)]);
        guint32 tag = 0, *slot = find_slot(set, set->members[i], &tag);
        *slot = tag | (guint32)(i + 1);
    }
}

bool fingerprint_set_add(fingerprint_set *set, fingerprint member, size_t *number) {
    if (set->count == set->capacity / 4 * 3)
        grow(set);
    guint32 tag = 0, *slot = find_slot(set, member, &tag);
    bool is_new = !*slot;
    if (is_new) {
        set->members[set->count++] = member;
        *slot = tag | (guint32)set->count;
    }
    *number = (*slot ^ tag) - 1;
    return is_new;
}

bool fingerprint_set_add_all(fingerprint_set *set, const fingerprint *members, size_t count) {
    for (size_t i = 0, number = 0; i < count; i++) {
        if (!fingerprint_set_add(set, members[i], &number))
            return false;
        prefetch(set, members[MIN(i + LOOK_AHEAD, count - 1)]);
    }
    return true;
}

bool fingerprint_set_find(const fingerprint_set *set, fingerprint member, size_t *number) {
    guint32 tag = 0, slot = set->count ? *find_slot(set, member, &tag) : 0;
    if (slot)
        *number = (slot ^ tag) - 1;
    return slot != 0;
}
