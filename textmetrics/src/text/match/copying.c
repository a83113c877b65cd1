#include "text/match/copying.h"

#include "text/id_table.h"

/* For each position of the two texts, the id of the n-gram that starts there. */
typedef struct {
    uint32_t *in_text, *in_source; /* 0 in the source, where the text lacks it */
    size_t order, ids;             /* every id is below `ids` */
} ngrams;

/* From n-grams to those of one more word. */
static bool lengthen(tm_arena *arena, tm_sequence text, tm_sequence source, ngrams *self) {
    size_t last = self->order++;
    tm_id_table table;
    if (!tm_id_table_init(&table, arena, text.count))
        return false;
    for (size_t i = 0; i + last < text.count; i++)
        self->in_text[i] = tm_id_add(&table, (uint64_t)self->in_text[i] << 32 | text.ids[i + last]);
    for (size_t i = 0; i + last < source.count; i++)
        if (self->in_source[i])
            self->in_source[i] =
                *tm_id_slot(&table, (uint64_t)self->in_source[i] << 32 | source.ids[i + last]);
    self->ids = table.next;
    return true;
}

static bool start_with_words(tm_arena *arena, tm_sequence text, tm_sequence source, size_t alphabet,
                             ngrams *self) {
    tm_arena_empty(arena);
    *self = (ngrams){TM_NEW(arena, uint32_t, text.count), TM_NEW(arena, uint32_t, source.count), 1,
                     alphabet};
    if (arena->failed)
        return false;
    memcpy(self->in_text, text.ids, text.count * sizeof *text.ids);
    memcpy(self->in_source, source.ids, source.count * sizeof *source.ids);
    return true;
}

static bool count_kinds(tm_arena *arena, const ngrams *self, size_t text_words, size_t source_words,
                        tm_ngram_kinds *kinds) {
    uint32_t *times = TM_NEW_ZEROED(arena, uint32_t, self->ids);
    bool *copied = TM_NEW_ZEROED(arena, bool, self->ids);
    if (arena->failed)
        return false;
    for (size_t i = 0; i + self->order <= text_words; i++)
        times[self->in_text[i]]++;
    for (size_t i = 0; i + self->order <= source_words; i++)
        copied[self->in_source[i]] = true;
    *kinds = (tm_ngram_kinds){0};
    for (size_t id = 1; id < self->ids; id++) {
        kinds->distinct += times[id] > 0;
        kinds->repeated += times[id] > 1;
        kinds->novel += times[id] > 0 && !copied[id];
    }
    return true;
}

bool tm_sort_ngrams(tm_workspace *workspace, tm_sequence text, tm_sequence source, size_t alphabet,
                    size_t max_order, tm_ngram_kinds *kinds) {
    tm_arena *arena = &workspace->work;
    ngrams found;
    for (size_t n = 0; n < max_order; n++)
        if (!(n ? lengthen(arena, text, source, &found)
                : start_with_words(arena, text, source, alphabet, &found)) ||
            !count_kinds(arena, &found, text.count, source.count, &kinds[n]))
            return false;
    return true;
}

/* ---- Fragments ------------------------------------------------------------------------------- */

/* What is known of one pair of the text's words. */
typedef struct {
    uint32_t first;         /* its first place in the source, plus 1; 0 for none */
    uint32_t start, length; /* the fragment that last began with it */
} pair;

typedef struct {
    tm_sequence text, source;
    const uint32_t
        *next; /* for each place in the source, the next with the same pair, as `first` */
} texts;

static size_t common_start(tm_sequence a, size_t a_start, tm_sequence b, size_t b_start,
                           size_t most) {
    size_t length = 0;
    most = tm_min(most, tm_min(a.count - a_start, b.count - b_start));
    while (length < most && a.ids[a_start + length] == b.ids[b_start + length])
        length++;
    return length;
}

/* As in the paper, the search goes on from the end of each match, and so misses a longer one that
 * starts inside it. An output that loops would have it made over and over, so it is remembered. */
static size_t longest_run(const texts *self, size_t start, size_t most, pair *known) {
    if (known->length && common_start(self->text, start, self->text, known->start,
                                      known->length + 1) > known->length)
        return known->length;
    size_t longest = 0, resume = 0;
    for (uint32_t place = known->first; place && longest < most; place = self->next[place - 1]) {
        if (place <= resume)
            continue;
        size_t length = common_start(self->text, start, self->source, place - 1, SIZE_MAX);
        longest = tm_max(longest, length);
        resume = place - 1 + length;
    }
    *known = (pair){known->first, start, longest};
    return longest;
}

bool tm_find_fragments(tm_workspace *workspace, tm_sequence text, tm_sequence source,
                       size_t alphabet, tm_fragments *fragments) {
    tm_arena *arena = &workspace->work;
    ngrams found;
    if (!start_with_words(arena, text, source, alphabet, &found) ||
        !lengthen(arena, text, source, &found))
        return false;
    bool *copied = TM_NEW_ZEROED(arena, bool, alphabet);
    pair *pairs = TM_NEW_ZEROED(arena, pair, found.ids);
    uint32_t *next = TM_NEW(arena, uint32_t, source.count);
    if (arena->failed)
        return false;
    for (size_t i = 0; i < source.count; i++)
        copied[source.ids[i]] = true;
    for (size_t i = tm_ngram_count(source.count, 2); i-- > 0;) {
        next[i] = pairs[found.in_source[i]].first;
        pairs[found.in_source[i]].first = i + 1;
    }

    texts both = {text, source, next};
    *fragments = (tm_fragments){0};
    for (size_t start = 0, end = 0, length; start < text.count; start += tm_max(length, 1)) {
        /* No run passes a pair that the source lacks. */
        for (end = tm_max(end, start + 1); end < text.count && pairs[found.in_text[end - 1]].first;)
            end++;
        length = end - start > 1
                     ? longest_run(&both, start, end - start, &pairs[found.in_text[start]])
                     : copied[text.ids[start]];
        fragments->words += length;
        fragments->squares += (uint64_t)length * length;
    }
    return true;
}
