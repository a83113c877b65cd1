/* Pairs are counted for one first symbol at a time, by their second symbol, so memory stays linear
 * although the pairs are quadratic in number. */
#include "text/match/match.h"

#include "base/inline.h"

/* A sequence with each symbol's occurrences linked in order. Its length stands for "no more". */
typedef struct {
    tm_sequence text;
    uint32_t *first; /* by id */
    uint32_t *next;  /* by position */
} linked;

static bool link_occurrences(tm_arena *arena, tm_sequence text, size_t alphabet, linked *self) {
    *self = (linked){text, TM_NEW(arena, uint32_t, alphabet), TM_NEW(arena, uint32_t, text.count)};
    if (arena->failed)
        return false;
    for (size_t id = 0; id < alphabet; id++)
        self->first[id] = text.count;
    for (size_t i = text.count; i-- > 0;) {
        self->next[i] = self->first[text.ids[i]];
        self->first[text.ids[i]] = i;
    }
    return true;
}

typedef enum { ADD, TAKE, CLEAR } action;

/* Each of these symbols ends `pairs` pairs. Returns how many were taken. */
TM_INLINE size_t act(action what, const uint32_t *ids, size_t count, size_t pairs, size_t *counts) {
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        size_t *held = &counts[ids[i]];
        if (what == TAKE) {
            size_t shared = tm_min(*held, pairs);
            *held -= shared;
            taken += shared;
        } else {
            *held = what == ADD ? *held + pairs : 0;
        }
    }
    return taken;
}

/* Acts on the pairs that start with `id`, in runs over which the same occurrences are in reach. */
TM_INLINE size_t visit_pairs(action what, const linked *self, uint32_t id, size_t reach,
                             size_t *counts) {
    size_t length = self->text.count, taken = 0, in_reach = 0;
    size_t oldest = self->first[id], coming = oldest;
    for (size_t done = oldest; done + 1 < length;) {
        if (done == coming) {
            in_reach++;
            coming = self->next[coming];
        }
        size_t last = tm_min(tm_min(coming, oldest + reach), length - 1);
        taken += act(what, self->text.ids + done + 1, last - done, in_reach, counts);
        done = last;
        if (done == oldest + reach) {
            oldest = self->next[oldest];
            if (--in_reach == 0)
                done = coming;
        }
    }
    return taken;
}

bool tm_match_skip_bigrams(tm_workspace *workspace, tm_sequence prediction, tm_sequence reference,
                           size_t alphabet, size_t reach, size_t *hits) {
    tm_arena *arena = &workspace->work;
    tm_arena_empty(arena);
    linked predicted, referred;
    size_t *counts = TM_NEW_ZEROED(arena, size_t, alphabet);
    if (!link_occurrences(arena, prediction, alphabet, &predicted) ||
        !link_occurrences(arena, reference, alphabet, &referred))
        return false;
    *hits = 0;
    for (uint32_t id = 1; id < alphabet; id++) {
        if (referred.first[id] == reference.count)
            continue;
        visit_pairs(ADD, &predicted, id, reach, counts);
        *hits += visit_pairs(TAKE, &referred, id, reach, counts);
        if (alphabet / 8 < reach)
            memset(counts, 0, alphabet * sizeof *counts);
        else
            visit_pairs(CLEAR, &predicted, id, reach, counts);
    }
    return true;
}
