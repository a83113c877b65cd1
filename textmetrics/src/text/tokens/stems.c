/* Stemming a text's words, through a cache of the thread's recent ones. */
#include "text/tokens/porter.h"

#include "text/inline.h"
#include "text/unicode.h"

#include <stdlib.h>

enum {
    SHORTEST_STEMMED = 4,
    CACHE_BITS = 15,
    /* Clearing the cache takes as long as stemming this many words, so small jobs go without. */
    WORDS_BEFORE_CACHE = 2000,
    LONGEST_CACHED = TM_WORD_HEAD - 1
};

/* The last byte of `stem` holds its size. */
struct tm_cached_stem {
    uint64_t word[2];
    uint8_t stem[TM_WORD_HEAD];
};

static size_t stem_bytes(uint8_t *bytes, size_t size) {
    if (size < SHORTEST_STEMMED || tm_ascii_prefix(bytes, size) < size)
        return size;
    return tm_porter_stem(bytes, size);
}

static void fill(struct tm_cached_stem *entry, const tm_word *word) {
    memcpy(entry->word, word->head, sizeof entry->word);
    memcpy(entry->stem, word->head, sizeof entry->stem);
    entry->stem[LONGEST_CACHED] = stem_bytes(entry->stem, word->size);
}

/* The text keeps its short words as they were, since sentence ends are found by them. */
TM_INLINE void stem_word(tm_word *word, struct tm_cached_stem *entry) {
    uint8_t *bytes = word->bytes;
    if (!TM_LIKELY(word->size <= LONGEST_CACHED)) {
        tm_word_set(word, bytes, stem_bytes(bytes, word->size));
        return;
    }
    if (!TM_LIKELY(((entry->word[0] ^ word->head[0]) | (entry->word[1] ^ word->head[1])) == 0))
        fill(entry, word);
    tm_word_set(word, entry->stem, entry->stem[LONGEST_CACHED]);
    word->bytes = bytes;
}

void tm_stem_words(tm_workspace *workspace, tm_words words) {
    workspace->words_stemmed += words.count;
    if (!workspace->stems && workspace->words_stemmed >= WORDS_BEFORE_CACHE)
        workspace->stems = calloc((size_t)1 << CACHE_BITS, sizeof *workspace->stems);
    struct tm_cached_stem only = {0}, *cache = workspace->stems;
    for (tm_word *word = words.words; word < words.words + words.count; word++)
        stem_word(word, cache ? &cache[word->hash >> (32 - CACHE_BITS)] : &only);
}
