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
enum { ASCII_IDS = 129, CODE_POINTS = 0x110000, PAGE = 256 };

/* A serial number for each character, in pages that are made when first needed. Numbers up to
 * `stale` were given for earlier predictions and count as none, so rows need not clear them. */
struct tm_characters {
    uint64_t stale, last;
    uint64_t *pages[CODE_POINTS / PAGE];
};

/* The last chunk overlaps the one before, which spares a loop over the last few bytes. */
static size_t put_ascii(tm_text text, tm_spaces spaces, uint32_t *restrict ids) {
    enum { CHUNK = 16 };
    const uint8_t *restrict bytes = tm_bytes(text);
    if (spaces == TM_KEEP_SPACES && text.size >= CHUNK) {
        for (size_t start = 0; start < text.size; start += CHUNK) {
            size_t at = tm_min(start, text.size - CHUNK);
            NOT_UNROLLED for (size_t i = 0; i < CHUNK; i++) {
                ids[at + i] = (uint8_t)(bytes[at + i] + 1);
            }
        }
        return text.size;
    }
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        ids[count] = bytes[i] + 1;
        count += (spaces == TM_KEEP_SPACES) | !tm_is_ascii_space(bytes[i]);
    }
    return count;
}

/* A reference's character that the prediction lacks gets ASCII_IDS, which nothing else has. */
TM_INLINE size_t put_characters(tm_workspace *workspace, tm_text text, bool add, tm_spaces spaces,
                                uint32_t *restrict ids) {
    struct tm_characters *known = workspace->characters;
    uint64_t stale = known->stale, last = known->last;
    size_t count = 0;
    for (const uint8_t *at = tm_bytes(text), *end = at + text.size; at < end;) {
        int32_t code;
        size_t size = tm_decode(at, &code);
        at += size;
        if (size == 1) {
            ids[count] = code + 1;
        } else {
            uint64_t **page = &known->pages[(uint32_t)code / PAGE];
            if (!TM_LIKELY(*page) && !(*page = TM_NEW_ZEROED(&workspace->lasting, uint64_t, PAGE)))
                break;
            uint64_t *slot = *page + (uint32_t)code % PAGE, is_new = *slot <= stale;
            last += add & is_new;
            uint64_t serial = *slot ^ ((*slot ^ (add ? last : stale)) & -is_new);
            if (add)
                *slot = serial;
            ids[count] = ASCII_IDS + (serial - stale);
        }
        count += spaces == TM_KEEP_SPACES || !tm_is_space(code);
    }
    known->last = last;
    return count;
}

static size_t put_unicode(tm_workspace *workspace, tm_text text, bool add, tm_spaces spaces,
                          uint32_t *ids) {
    if (!workspace->characters)
        workspace->characters = TM_NEW_ZEROED(&workspace->lasting, struct tm_characters, 1);
    if (!workspace->characters)
        return 0;
    if (spaces == TM_KEEP_SPACES)
        return add ? put_characters(workspace, text, true, TM_KEEP_SPACES, ids)
                   : put_characters(workspace, text, false, TM_KEEP_SPACES, ids);
    return put_characters(workspace, text, add, TM_DROP_SPACES, ids);
}

bool tm_intern_characters(tm_workspace *workspace, const tm_text *texts, size_t count,
                          tm_spaces spaces, tm_symbols *symbols) {
    if (!start_symbols(&workspace->row, count, symbols))
        return false;
    workspace->lasting.failed = false;
    if (workspace->characters)
        workspace->characters->stale = workspace->characters->last;
    for (size_t i = 0; i < count; i++) {
        uint32_t *ids = TM_NEW(&workspace->row, uint32_t, texts[i].size);
        if (!ids)
            return false;
        *sequence_at(symbols, i) =
            (tm_sequence){ids, tm_utf8_is_ascii(texts[i])
                                   ? put_ascii(texts[i], spaces, ids)
                                   : put_unicode(workspace, texts[i], i == 0, spaces, ids)};
    }
    const struct tm_characters *known = workspace->characters;
    symbols->alphabet = ASCII_IDS + 1 + (known ? known->last - known->stale : 0);
    return !workspace->lasting.failed;
}
