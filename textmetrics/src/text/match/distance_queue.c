#include "text/match/distance_queue.h"

#include "base/inline.h"
#include "text/match/match.h"

enum { FEWEST_PAIRS = 8, ORDERS = TM_BUNDLE_WORDS * TM_LONGEST_HELD };

void tm_distance_queue_init(tm_distance_queue *queue, tm_workspace *workspace, tm_edits edits,
                            tm_arena *arena, size_t pairs) {
    *queue = (tm_distance_queue){workspace, edits, arena};
    queue->held = pairs >= FEWEST_PAIRS ? TM_NEW(arena, tm_held_pair, pairs) : NULL;
}

static tm_text narrowed(tm_sequence sequence, uint16_t *copy) {
    for (size_t i = 0; i < sequence.count; i++)
        copy[i] = (uint16_t)sequence.ids[i];
    return (tm_text){(const char *)copy, sequence.count * sizeof *copy};
}

bool tm_distance_queue_add(tm_distance_queue *queue, tm_sequence a, tm_sequence b, size_t alphabet,
                           size_t *distance) {
    if (!queue->held || tm_max(a.count, b.count) > TM_LONGEST_HELD || alphabet > UINT16_MAX)
        return tm_edit_distance(queue->workspace, queue->edits, a, b, alphabet, distance);
    uint16_t *copy = TM_NEW(queue->arena, uint16_t, a.count + b.count);
    if (copy)
        tm_distance_queue_hold(queue, narrowed(a, copy), narrowed(b, copy + a.count), sizeof *copy,
                               alphabet, distance);
    return copy;
}

TM_INLINE size_t symbol_at(const void *symbols, size_t index, size_t width) {
    return width == 1 ? ((const uint8_t *)symbols)[index] : ((const uint16_t *)symbols)[index];
}

typedef enum { CLEAR, SET, FETCH } step;

/* `masks` has a word for each symbol. SET marks where each stands, and FETCH copies their masks to
 * every `stride`th word of `matches`. */
TM_INLINE void take_step(step kind, size_t symbol, size_t at, uint64_t bit, uint64_t *masks,
                         uint64_t *matches, size_t stride) {
    if (kind == FETCH)
        matches[at * stride] = masks[symbol];
    else
        masks[symbol] = kind == SET ? masks[symbol] | bit : 0;
}

/* No step minds being taken twice, so the last run overlaps the one before. That spares a loop over
 * the last few symbols, whose end would be mispredicted. */
TM_INLINE void for_symbols(step kind, const void *symbols, size_t count, size_t width,
                           uint64_t *masks, uint64_t *matches, size_t stride) {
    enum { RUN = 8 };
    if (count < RUN) {
        NOT_UNROLLED for (size_t i = 0; i < count; i++) {
            take_step(kind, symbol_at(symbols, i, width), i, UINT64_C(1) << i, masks, matches,
                      stride);
        }
        return;
    }
    for (size_t start = 0; start < count; start += RUN) {
        size_t first = tm_min(start, count - RUN);
        uint64_t bit = UINT64_C(1) << first % TM_BLOCK;
        UNROLLED for (size_t i = 0; i < RUN; i++, bit <<= 1) {
            take_step(kind, symbol_at(symbols, first + i, width), first + i, bit, masks, matches,
                      stride);
        }
    }
}

/* The size is hidden from the compiler, whose own memset is far slower than the library's. */
TM_INLINE void clear_ascii(uint64_t *masks) {
    size_t size = TM_ASCII_ALPHABET * sizeof *masks;
    __asm__("" : "+r"(size));
    memset(masks, 0, size);
}

/* The masks of wide symbols are never cleared whole: only those of the columns are read, so only
 * they need to start at 0. */
TM_INLINE void put_matches(const tm_held_pair *pair, size_t width, size_t words, uint64_t *masks,
                           uint64_t *matches) {
    const char *rows = pair->rows, *columns = pair->columns;
    size_t row_count = pair->row_count, column_count = pair->column_count;
    if (width == 1)
        clear_ascii(masks);
    else
        for_symbols(CLEAR, columns, column_count, width, masks, NULL, 0);
    for (size_t word = 0; word < words; word++, rows += TM_BLOCK * width) {
        bool is_last = word + 1 == words;
        for_symbols(SET, rows, is_last ? row_count - word * TM_BLOCK : TM_BLOCK, width, masks, NULL,
                    0);
        for_symbols(FETCH, columns, column_count, width, masks, matches + word * TM_BUNDLE_PAIRS,
                    words * TM_BUNDLE_PAIRS);
        if (is_last)
            break;
        for_symbols(CLEAR, rows, TM_BLOCK, width, masks, NULL, 0);
    }
}

TM_INLINE void put_pair(const tm_held_pair *pair, size_t width, size_t words, uint64_t *masks,
                        uint64_t *matches) {
    if (words == 1)
        put_matches(pair, width, 1, masks, matches);
    else if (words == 2)
        put_matches(pair, width, 2, masks, matches);
    else
        put_matches(pair, width, words, masks, matches);
}

/* Computes as many of the pairs as make one bundle, and returns how many. */
static size_t sweep_some(const tm_distance_queue *queue, const tm_held_pair *const *pairs,
                         size_t count, uint64_t *masks, tm_bundle *bundle) {
    size_t words = tm_blocks(pairs[0]->row_count), taken = 0;
    for (; taken < tm_min(count, TM_BUNDLE_PAIRS) && tm_blocks(pairs[taken]->row_count) == words;
         taken++) {
        const tm_held_pair *pair = pairs[taken];
        if (pair->width == 1)
            put_pair(pair, 1, words, masks, &bundle->matches[0][taken]);
        else
            put_pair(pair, 2, words, masks, &bundle->matches[0][taken]);
        bundle->rows[taken] = pair->row_count;
        bundle->columns[taken] = pair->column_count;
    }
    bundle->words = words;
    bundle->count = taken;
    queue->workspace->kernels->sweep_bundle(bundle);
    for (size_t i = 0; i < taken; i++)
        *pairs[i]->distance = bundle->distances[i];
    return taken;
}

/* A counting sort. Returns the most words that one table has in all its columns. */
static size_t sort_pairs(const tm_distance_queue *queue, const tm_held_pair **sorted) {
    size_t orders = 0, most_words = 0;
    for (const tm_held_pair *pair = queue->held; pair < queue->held + queue->count; pair++) {
        orders = tm_max(orders, pair->order + 1);
        most_words = tm_max(most_words, tm_blocks(pair->row_count) * pair->column_count);
    }
    uint32_t starts[ORDERS + 1];
    memset(starts, 0, (orders + 1) * sizeof *starts);
    for (size_t i = 0; i < queue->count; i++)
        starts[queue->held[i].order + 1]++;
    for (size_t order = 0; order < orders; order++)
        starts[order + 1] += starts[order];
    for (size_t i = 0; i < queue->count; i++)
        sorted[starts[queue->held[i].order]++] = &queue->held[i];
    return most_words;
}

bool tm_distance_queue_flush(tm_distance_queue *queue) {
    enum { LINE = 64, MOST_MATCHES = TM_BUNDLE_WORDS * TM_LONGEST_HELD * TM_BUNDLE_PAIRS };
    if (queue->count == 0)
        return true;
    const tm_held_pair **sorted = TM_NEW(queue->arena, const tm_held_pair *, queue->count);
    if (!sorted)
        return false;
    /* Beside a large alphabet the size is always the same, so that each flush finds the masks'
     * pages where the last one left them, and need not fault in new ones. */
    size_t match_count = sort_pairs(queue, sorted) * TM_BUNDLE_PAIRS;
    if (queue->alphabet > MOST_MATCHES)
        match_count = MOST_MATCHES;
    tm_arena *work = &queue->workspace->work;
    tm_arena_empty(work);
    uint64_t *matches =
        TM_NEW(work, uint64_t, match_count + queue->alphabet + LINE / sizeof *matches);
    if (!matches)
        return false;
    matches += -(uintptr_t)matches % LINE / sizeof *matches; /* so no vector straddles two lines */
    uint64_t *masks = matches + match_count;
    tm_bundle bundle = {queue->edits, .matches = (void *)matches};
    for (size_t done = 0; done < queue->count;)
        done += sweep_some(queue, sorted + done, queue->count - done, masks, &bundle);
    queue->count = 0;
    return true;
}
