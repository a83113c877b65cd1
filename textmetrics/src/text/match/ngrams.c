#include "text/match/match.h"

#include "text/id_table.h"
#include "text/match/masks.h"

/* ---- Short predictions: masks of positions --------------------------------------------------- */

enum { MAX_MASK_WORDS = 4 };

/*
 * `ends` holds, for each start in the reference, where the (n-1)-gram that starts there ends in the
 * prediction. Each is extended by a symbol and takes the first such n-gram that is still free.
 */
TM_INLINE void claim_ngrams(const uint64_t *masks, tm_sequence reference, size_t order,
                            uint64_t *ends, uint64_t *claimed, size_t words) {
    uint64_t unclaimed[MAX_MASK_WORDS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (size_t last = order - 1; last < reference.count; last++, ends += words) {
        const uint64_t *mask = masks + reference.ids[last] * words;
        uint64_t carry = 0, wanted = UINT64_MAX;
        UNROLLED for (size_t w = 0; w < words; w++) {
            uint64_t found = mask[w];
            if (order > 1) {
                found &= ends[w] << 1 | carry;
                carry = ends[w] >> 63;
            }
            ends[w] = found;
            found &= unclaimed[w] & wanted;
            unclaimed[w] ^= found & -found;
            wanted &= -(uint64_t)(found == 0);
        }
    }
    UNROLLED for (size_t w = 0; w < words; w++) {
        claimed[w] = ~unclaimed[w];
    }
}

TM_INLINE uint32_t count_bits(const uint64_t *mask, size_t words) {
    uint32_t count = 0;
    for (size_t w = 0; w < words; w++)
        count += __builtin_popcountll(mask[w]);
    return count;
}

TM_INLINE bool match_by_masks(tm_arena *arena, const tm_symbols *symbols, size_t max_order,
                              tm_ngram_hits *by_reference, tm_ngram_hits *pooled, size_t words) {
    size_t longest = 0;
    for (size_t r = 0; r < symbols->reference_count; r++)
        longest = tm_max(longest, symbols->references[r].count);
    const uint64_t *masks = tm_masks_new(arena, symbols->prediction, symbols->alphabet, words);
    uint64_t *ends = TM_NEW(arena, uint64_t, longest * words);
    if (!masks || !ends)
        return false;
    /* Every reference claims the first of equal n-grams, so their union is the pooled count. */
    uint64_t claimed[MAX_MASK_WORDS], by_any[TM_MAX_ORDER][MAX_MASK_WORDS] = {0};
    for (size_t r = 0; r < symbols->reference_count; r++) {
        for (size_t n = 0; n < max_order; n++) {
            claim_ngrams(masks, symbols->references[r], n + 1, ends, claimed, words);
            by_reference[r].of_order[n] = count_bits(claimed, words);
            for (size_t w = 0; w < words; w++)
                by_any[n][w] |= claimed[w];
        }
    }
    for (size_t n = 0; pooled && n < max_order; n++)
        pooled->of_order[n] = count_bits(by_any[n], words);
    return true;
}

/* ---- Long predictions: an id for each n-gram ------------------------------------------------- */

typedef struct {
    uint32_t start, id;
} ngram;

/* A text's n-grams of the current order. Those that cannot match any more are dropped. */
typedef struct {
    tm_sequence text;
    ngram *ngrams;
    size_t count;
} ngram_list;

typedef struct {
    ngram_list *lists; /* the prediction's, then each reference's */
    size_t list_count;
    size_t ids;                    /* of the current order */
    uint32_t *predicted, *counted; /* by id: how often the prediction, or one reference, has it */
    uint32_t *most;                /* by id: the most hits in any one reference */
    tm_id_table table;
} matcher;

static bool list_unigrams(tm_arena *arena, tm_sequence text, ngram_list *list) {
    ngram *ngrams = TM_NEW(arena, ngram, text.count);
    if (!ngrams)
        return false;
    for (size_t i = 0; i < text.count; i++)
        ngrams[i] = (ngram){i, text.ids[i]};
    *list = (ngram_list){text, ngrams, text.count};
    return true;
}

static bool matcher_init(matcher *self, tm_arena *arena, const tm_symbols *symbols) {
    size_t most_ids = tm_max(symbols->alphabet, symbols->prediction.count + 1);
    *self = (matcher){.lists = TM_NEW(arena, ngram_list, symbols->reference_count + 1),
                      .list_count = symbols->reference_count + 1,
                      .ids = symbols->alphabet,
                      .predicted = TM_NEW(arena, uint32_t, most_ids),
                      .counted = TM_NEW(arena, uint32_t, most_ids),
                      .most = TM_NEW(arena, uint32_t, most_ids)};
    if (!tm_id_table_init(&self->table, arena, symbols->prediction.count))
        return false;
    for (size_t i = 0; i < self->list_count; i++)
        if (!list_unigrams(arena, i ? symbols->references[i - 1] : symbols->prediction,
                           &self->lists[i]))
            return false;
    return true;
}

/* Two at a time, so that in a run of one id each count does not wait for the last to be stored. */
static void count_ids(const ngram_list *list, uint32_t *counts, size_t ids) {
    memset(counts, 0, ids * sizeof *counts);
    for (size_t i = 0; i + 1 < list->count; i += 2) {
        uint32_t first = list->ngrams[i].id, second = list->ngrams[i + 1].id;
        uint32_t of_second = counts[second] + 1 + (first == second);
        counts[first]++;
        counts[second] = of_second;
    }
    if (list->count % 2)
        counts[list->ngrams[list->count - 1].id]++;
}

/* Returns the pooled hits. */
static uint32_t count_hits(const matcher *self, size_t order, tm_ngram_hits *by_reference) {
    const uint32_t *restrict predicted = self->predicted, *counted = self->counted;
    uint32_t *restrict most = self->most;
    count_ids(&self->lists[0], self->predicted, self->ids);
    memset(most, 0, self->ids * sizeof *most);
    uint32_t pooled = 0;
    for (size_t r = 0; r + 1 < self->list_count; r++) {
        count_ids(&self->lists[r + 1], self->counted, self->ids);
        uint32_t hits = pooled = 0;
        for (size_t id = 0; id < self->ids; id++) {
            uint32_t shared = counted[id] < predicted[id] ? counted[id] : predicted[id];
            hits += shared;
            pooled += most[id] = shared > most[id] ? shared : most[id];
        }
        by_reference[r].of_order[order - 1] = hits;
    }
    return pooled;
}

/* Keeps the n-grams that matched and that have a symbol after them. */
static void drop_unmatched(ngram_list *list, const uint32_t *most, size_t order) {
    size_t kept = 0;
    while (kept < list->count && most[list->ngrams[kept].id]) /* these need not move */
        kept++;
    for (size_t i = kept; i < list->count; i++) {
        ngram gram = list->ngrams[i];
        list->ngrams[kept] = gram;
        kept += most[gram.id] != 0;
    }
    list->count = kept - (kept && list->ngrams[kept - 1].start + order == list->text.count);
}

TM_INLINE void extend(ngram_list list, tm_id_table *table, size_t order, bool add) {
    for (ngram *gram = list.ngrams; gram < list.ngrams + list.count; gram++) {
        uint64_t key = (uint64_t)gram->id << 32 | list.text.ids[gram->start + order];
        gram->id = add ? tm_id_add(table, key) : *tm_id_slot(table, key);
    }
}

/* Moves from n-grams of `order` to those one longer. */
static void next_order(matcher *self, size_t order) {
    tm_id_table table = self->table;
    if (order > 1) /* the table starts empty */
        memset(table.slots.ids, 0, (table.slots.mask + (size_t)1) * sizeof *table.slots.ids);
    for (size_t i = 0; i < self->list_count; i++)
        drop_unmatched(&self->lists[i], self->most, order);
    extend(self->lists[0], &table, order, true);
    for (size_t i = 1; i < self->list_count; i++)
        extend(self->lists[i], &table, order, false);
    self->ids = table.next;
}

static bool match_by_ids(tm_arena *arena, const tm_symbols *symbols, size_t max_order,
                         tm_ngram_hits *by_reference, tm_ngram_hits *pooled) {
    matcher self;
    if (!matcher_init(&self, arena, symbols))
        return false;
    for (size_t order = 1; order <= max_order; order++) {
        uint32_t hits = count_hits(&self, order, by_reference);
        if (pooled)
            pooled->of_order[order - 1] = hits;
        if (order < max_order)
            next_order(&self, order);
    }
    return true;
}

bool tm_match_ngrams(tm_workspace *workspace, const tm_symbols *symbols, size_t max_order,
                     tm_ngram_hits *by_reference, tm_ngram_hits *pooled) {
    tm_arena *arena = &workspace->work;
    tm_arena_empty(arena);
    switch (tm_blocks(symbols->prediction.count)) {
    case 0:
    case 1:
        return match_by_masks(arena, symbols, max_order, by_reference, pooled, 1);
    case 2:
        return match_by_masks(arena, symbols, max_order, by_reference, pooled, 2);
    case 3:
        return match_by_masks(arena, symbols, max_order, by_reference, pooled, 3);
    case 4:
        return match_by_masks(arena, symbols, max_order, by_reference, pooled, MAX_MASK_WORDS);
    default:
        return match_by_ids(arena, symbols, max_order, by_reference, pooled);
    }
}

bool tm_match_unigrams(tm_workspace *workspace, tm_sequence prediction, tm_sequence reference,
                       size_t alphabet, size_t *hits) {
    tm_symbols symbols = {prediction, &reference, 1, alphabet};
    tm_ngram_hits found;
    if (!tm_match_ngrams(workspace, &symbols, 1, &found, NULL))
        return false;
    *hits = found.of_order[0];
    return true;
}
