#include "text/tokens/intern.h"

#include "text/id_table.h"
#include "text/unicode.h"

static bool start_symbols(tm_arena *arena, size_t texts, tm_symbols *symbols) {
    symbols->reference_count = texts - 1;
    symbols->references = TM_NEW(arena, tm_sequence, texts - 1);
    return symbols->references;
}

static tm_sequence *sequence_at(tm_symbols *symbols, size_t text) {
    return text ? &symbols->references[text - 1] : &symbols->prediction;
}

/* ---- Words ---------------------------------------------------------------------------------- */

typedef struct {
    tm_slots slots;
    tm_word *words; /* by id */
    uint32_t next;
} vocabulary;

static bool tails_equal(const tm_word *a, const tm_word *b) {
    for (uint32_t end = a->size; end > TM_WORD_HEAD; end -= 8)
        if (tm_load_word(a->bytes + end - 8) != tm_load_word(b->bytes + end - 8))
            return false;
    return true;
}

/* The slot that holds the word's id, or the empty one where it belongs. */
TM_INLINE uint32_t *word_slot(const vocabulary *known, const tm_word *word) {
    for (uint32_t slot = word->hash >> known->slots.shift;; slot = (slot + 1) & known->slots.mask) {
        uint32_t id = known->slots.ids[slot];
        const tm_word *other = &known->words[id];
        uint64_t difference = (other->head[0] ^ word->head[0]) | (other->head[1] ^ word->head[1]) |
                              (other->size ^ word->size);
        if (TM_LIKELY((difference & -(uint64_t)(id != 0)) == 0) &&
            (TM_LIKELY(word->size <= TM_WORD_HEAD) || id == 0 || tails_equal(word, other)))
            return &known->slots.ids[slot];
    }
}

static uint32_t add_words(vocabulary known, tm_words text, uint32_t *ids) {
    for (size_t i = 0; i < text.count; i++) {
        uint32_t *slot = word_slot(&known, &text.words[i]);
        known.words[known.next] = text.words[i];
        ids[i] = tm_slot_claim(slot, &known.next);
    }
    return known.next;
}

static void find_words(vocabulary known, tm_words text, uint32_t *ids) {
    for (size_t i = 0; i < text.count; i++)
        ids[i] = *word_slot(&known, &text.words[i]);
}

bool tm_intern_words(tm_workspace *workspace, const tm_words *texts, size_t count,
                     tm_symbols *symbols) {
    tm_arena *work = &workspace->work;
    tm_arena_empty(work);
    vocabulary known = {tm_slots_new(work, texts[0].count),
                        TM_NEW(work, tm_word, texts[0].count + 1), 1};
    if (work->failed || !start_symbols(&workspace->row, count, symbols))
        return false;
    known.words[0] = (tm_word){0};
    for (size_t i = 0; i < count; i++) {
        uint32_t *ids = TM_NEW(&workspace->row, uint32_t, texts[i].count);
        if (!ids)
            return false;
        if (i == 0)
            symbols->alphabet = add_words(known, texts[i], ids);
        else
            find_words(known, texts[i], ids);
        *sequence_at(symbols, i) = (tm_sequence){ids, texts[i].count};
    }
    return true;
}

/* ---- Characters ----------------------------------------------------------------------------- */

/* An ASCII character's id is its code plus one. The ids of the others follow those. */
enum { ASCII_IDS = 128, CODE_POINTS = 0x110000 };

TM_INLINE size_t put_ascii(const uint8_t *restrict bytes, size_t size, tm_spaces spaces,
                           uint32_t *restrict ids) {
    size_t count = 0;
    if (spaces == TM_KEEP_SPACES) {
        for (; count < size; count++)
            ids[count] = bytes[count] + 1;
        return count;
    }
    for (size_t i = 0; i < size; i++) {
        ids[count] = bytes[i] + 1;
        count += !tm_is_ascii_space(bytes[i]);
    }
    return count;
}

TM_INLINE size_t put_characters(tm_id_table *others, tm_text text, size_t ascii, bool add,
                                tm_spaces spaces, uint32_t *ids) {
    const uint8_t *bytes = tm_bytes(text);
    size_t count = put_ascii(bytes, ascii, spaces, ids);
    for (size_t at = ascii; at < text.size;) {
        int32_t code;
        at += tm_decode(bytes + at, &code);
        if (code < 0x80)
            ids[count] = code + 1;
        else if (add)
            ids[count] = ASCII_IDS + tm_id_add(others, code);
        else
            ids[count] = *tm_id_slot(others, code) ? ASCII_IDS + *tm_id_slot(others, code) : 0;
        count += spaces == TM_KEEP_SPACES || !tm_is_space(code);
    }
    return count;
}

bool tm_intern_characters(tm_workspace *workspace, const tm_text *texts, size_t count,
                          tm_spaces spaces, tm_symbols *symbols) {
    size_t ascii = tm_ascii_prefix(tm_bytes(texts[0]), texts[0].size);
    tm_id_table others;
    tm_arena_empty(&workspace->work);
    if (!tm_id_table_init(&others, &workspace->work,
                          tm_min((texts[0].size - ascii) / 2, CODE_POINTS)) ||
        !start_symbols(&workspace->row, count, symbols))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t *ids = TM_NEW(&workspace->row, uint32_t, texts[i].size);
        if (!ids)
            return false;
        if (i > 0)
            ascii = tm_ascii_prefix(tm_bytes(texts[i]), texts[i].size);
        *sequence_at(symbols, i) =
            (tm_sequence){ids, put_characters(&others, texts[i], ascii, i == 0, spaces, ids)};
    }
    symbols->alphabet = ASCII_IDS + others.next;
    return true;
}
