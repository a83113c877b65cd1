/* Stemming a text's words, through a cache of the thread's recent ones. */
#include "text/tokens/porter.h"

#include "base/inline.h"
#include "base/utf8.h"

#include <stdlib.h>

enum {
    SHORTEST_STEMMED = 4,
    CACHE_BITS = 15,
    /* Clearing the cache takes as long as stemming this many words, so small jobs go without. */
    WORDS_BEFORE_CACHE = 2000,
    PREFETCHED = 256,
    LONGEST_CACHED = TM_WORD_HEAD - 1
};

/* The last byte of `stem` holds its size. */
struct tm_cached_stem {
    uint64_t word[2];
    uint8_t stem[TM_WORD_HEAD];
};

static struct tm_cached_stem *entry_of(struct tm_cached_stem *cache, const tm_word *word) {
    return &cache[word->hash >> (32 - CACHE_BITS)];
}

static void fill(struct tm_cached_stem *entry, const tm_word *word) {
    bool stemmed =
        word->size >= SHORTEST_STEMMED && !((word->head[0] | word->head[1]) & TM_TOP_BITS);
    memcpy(entry->word, word->head, sizeof entry->word);
    memcpy(entry->stem, word->head, sizeof entry->stem);
    entry->stem[LONGEST_CACHED] = stemmed ? tm_porter_stem(entry->stem, word->size) : word->size;
}

/* The text keeps its short words as they were, since sentence ends are found by them. */
TM_INLINE void stem_word(tm_word *word, struct tm_cached_stem *entry) {
    uint8_t *bytes = word->bytes;
    if (!TM_LIKELY(word->size <= LONGEST_CACHED)) {
        if (tm_utf8_is_ascii((tm_text){(char *)bytes, word->size}))
            tm_word_set(word, bytes, tm_porter_stem(bytes, word->size));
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
    for (size_t i = 0; cache && i < tm_min(words.count, PREFETCHED); i++)
        __builtin_prefetch(entry_of(cache, &words.words[i]));
    for (tm_word *word = words.words; word < words.words + words.count; word++)
        stem_word(word, cache ? entry_of(cache, word) : &only);
}
