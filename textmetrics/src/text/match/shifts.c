/*
 * Each round aligns the texts, lists the shifts that could mend an error, and makes the one that
 * lowers the distance most. A shift leaves the words before and after it alone, so the distances of
 * all starts and of all ends are kept, and trying it takes only the rows of the words that it
 * moves.
 */
#include "text/match/shifts.h"

#include <math.h>

/* All are sacreBLEU's, and change the result. */
enum {
    BEAM = 25,           /* columns on either side of the diagonal */
    LONGEST_PHRASE = 10, /* that a shift moves */
    FARTHEST_MATCH = 50, /* between a phrase's places in the two texts */
    MOST_TRIES = 1000    /* over all rounds; the round that reaches it makes no shift */
};

enum { FAR = 1 << 30 };

/* The distances of one start of the prediction to the reference's starts of `first` to `end` - 1
 * words. No alignment may pass outside those. */
typedef struct {
    uint32_t first, end;
    uint32_t *cells;
} row;

/* The phrase at `start` goes before the word at `target`. */
typedef struct {
    uint32_t start, length, target;
} shift;

typedef struct {
    uint32_t *words; /* the prediction, as shifted so far */
    size_t count;
    tm_sequence reference;
    const uint32_t *reversed; /* the reference, from its end */
    /* A row for each number of words. `behind` is for both texts reversed, and is filled on demand,
     * up to the row `known_behind`. */
    row *ahead, *behind;
    size_t known_behind;
    uint32_t *spare[2]; /* each has room for any row */

    /* Of the alignment: whether each word is an error, and how many of the prediction's words have
     * gone by with each number of the reference's. */
    bool *wrong, *missed;
    uint32_t *passed;
    shift *tries;
} search;

static inline uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t cell(const row *self, size_t column) {
    return column >= self->first && column < self->end ? self->cells[column - self->first] : FAR;
}

/* ---- Distances within the band --------------------------------------------------------------- */

/* Fills `next`, whose band starts and ends no earlier than that of the row above. */
static void advance(const row *above, const row *next, uint32_t word, const uint32_t *reference) {
    size_t column = next->first;
    uint32_t *out = next->cells, left = FAR;
    if (column == above->first) {
        *out++ = left = above->cells[0] + 1;
        column++;
    }
    const uint32_t *corner = above->cells + (column - 1 - above->first);
    for (size_t end = above->end; column < end; column++, corner++)
        *out++ = left =
            lesser(lesser(corner[0] + (reference[column - 1] != word), corner[1] + 1), left + 1);
    if (column < next->end)
        *out++ = left = lesser(corner[0] + (reference[column - 1] != word), left + 1);
    while (++column < next->end)
        *out++ = ++left;
}

/* The band follows the diagonal, and widens where that is so flat that rows would not touch. */
static void lay_bands(const search *self) {
    size_t count = self->count, columns = self->reference.count + 1;
    double slope = (double)self->reference.count / (double)count;
    size_t beam = slope / 2 > BEAM ? (size_t)ceil(slope / 2 + BEAM) : BEAM;
    for (size_t i = 1; i <= count; i++) {
        size_t diagonal = (size_t)((double)i * slope);
        self->ahead[i].first = diagonal > beam ? diagonal - beam : 0;
        self->ahead[i].end = i == count ? columns : tm_min(columns, diagonal + beam);
    }
    self->ahead[0] = (row){0, self->ahead[1].end};
    for (size_t i = 0; i <= count; i++)
        self->behind[count - i] =
            (row){columns - self->ahead[i].end, columns - self->ahead[i].first};
}

static bool make_rows(tm_arena *arena, row *rows, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += rows[i].end - rows[i].first;
    uint32_t *cells = TM_NEW(arena, uint32_t, total);
    if (!cells)
        return false;
    for (uint32_t column = 0; column < rows[0].end; column++)
        cells[column] = column;
    for (size_t i = 0; i < count; cells += rows[i].end - rows[i].first, i++)
        rows[i].cells = cells;
    return true;
}

/* Returns the whole distance, once the words from `start` on have changed. */
static uint32_t fill_ahead(const search *self, size_t start) {
    for (size_t i = start; i < self->count; i++)
        advance(&self->ahead[i], &self->ahead[i + 1], self->words[i], self->reference.ids);
    return cell(&self->ahead[self->count], self->reference.count);
}

static const row *row_behind(search *self, size_t words) {
    for (size_t i = self->known_behind; i < words; i = ++self->known_behind)
        advance(&self->behind[i], &self->behind[i + 1], self->words[self->count - 1 - i],
                self->reversed);
    return &self->behind[words];
}

/* Of equally good steps back, it takes a pair of words, then the prediction's word alone. */
static void align(const search *self) {
    size_t i = self->count, j = self->reference.count;
    while (i > 0 || j > 0) {
        uint32_t here = cell(&self->ahead[i], j);
        bool differ = i == 0 || j == 0 || self->words[i - 1] != self->reference.ids[j - 1];
        bool paired = i > 0 && j > 0 && cell(&self->ahead[i - 1], j - 1) + differ == here;
        bool extra = !paired && i > 0 && cell(&self->ahead[i - 1], j) + 1 == here;
        if (!extra) {
            self->passed[j] = i;
            self->missed[--j] = !paired || differ;
        }
        if (paired || extra)
            self->wrong[--i] = extra || differ;
    }
    self->passed[0] = 0;
}

/* ---- Shifts ---------------------------------------------------------------------------------- */

/* Lists the phrases that start at `start` and at `match` in the reference, and hold an error in
 * both. Each may go to the place of any of its words there. Returns the new count of tries. */
static size_t list_phrases(const search *self, size_t start, size_t match, size_t count,
                           size_t most) {
    size_t longest =
        tm_min(LONGEST_PHRASE, tm_min(self->count - start, self->reference.count - match));
    const uint32_t *places = self->passed + match;
    bool wrong = false, missed = false;
    for (size_t length = 1; length <= longest && self->words[start + length - 1] ==
                                                     self->reference.ids[match + length - 1];
         length++) {
        wrong |= self->wrong[start + length - 1];
        missed |= self->missed[match + length - 1];
        bool is_in_place = places[1] > start && places[1] <= start + length;
        for (size_t i = 0; wrong && missed && !is_in_place && i <= length && count < most; i++)
            if (i == 0 || places[i] != places[i - 1])
                self->tries[count++] = (shift){start, length, places[i]};
    }
    return count;
}

static size_t list_shifts(const search *self, size_t most) {
    size_t count = 0;
    for (size_t start = 0; start < self->count && count < most; start++) {
        size_t end = tm_min(self->reference.count, start + FARTHEST_MATCH + 1);
        uint32_t word = self->words[start];
        for (size_t match = start - tm_min(start, FARTHEST_MATCH); match < end; match++)
            if (self->reference.ids[match] == word)
                count = list_phrases(self, start, match, count, most);
    }
    return count;
}

/* A shift swaps the words from `first` with those from `middle`, which end before `end`. */
typedef struct {
    size_t first, middle, end;
} swap;

/* A target within the phrase, or right after it, is where the phrase will start. */
static swap swap_for(const search *self, shift move) {
    size_t end = move.start + move.length;
    if (move.target < move.start)
        return (swap){move.target, move.start, end};
    return (swap){move.start, end,
                  move.target > end ? move.target : tm_min(self->count, move.target + move.length)};
}

static uint32_t swapped_word(const search *self, swap change, size_t at) {
    at += change.middle - change.first;
    return self->words[at < change.end ? at : at - (change.end - change.first)];
}

static uint32_t distance_after(search *self, swap change) {
    row above = self->ahead[change.first];
    for (size_t i = change.first; i < change.end; i++) {
        row next = {self->ahead[i + 1].first, self->ahead[i + 1].end, self->spare[i % 2]};
        advance(&above, &next, swapped_word(self, change, i), self->reference.ids);
        above = next;
    }
    const uint32_t *rest = row_behind(self, self->count - change.end)->cells;
    uint32_t least = FAR;
    for (size_t i = 0, width = above.end - above.first; i < width; i++)
        least = lesser(least, above.cells[i] + rest[width - 1 - i]);
    return least;
}

/* Of shifts that gain as much: the longer phrase, the earlier one, and the earlier target. */
static bool is_preferred(shift a, shift b) {
    if (a.length != b.length)
        return a.length > b.length;
    return a.start != b.start ? a.start < b.start : a.target < b.target;
}

/* NULL when none of the tries lowers the distance. */
static const shift *best_shift(search *self, size_t count, uint32_t distance) {
    const shift *best = NULL;
    for (const shift *each = self->tries; each < self->tries + count; each++) {
        uint32_t after = distance_after(self, swap_for(self, *each));
        if (after < distance || (best && after == distance && is_preferred(*each, *best))) {
            best = each;
            distance = after;
        }
    }
    return best;
}

/* Returns the new distance. */
static uint32_t make_swap(search *self, swap change) {
    uint32_t *moved = self->spare[0];
    for (size_t i = change.first; i < change.end; i++)
        moved[i - change.first] = swapped_word(self, change, i);
    memcpy(self->words + change.first, moved, (change.end - change.first) * sizeof *moved);
    self->known_behind = tm_min(self->known_behind, self->count - change.end);
    return fill_ahead(self, change.first);
}

static bool begin(search *self, tm_arena *arena, tm_sequence prediction, tm_sequence reference) {
    size_t count = prediction.count, columns = reference.count + 1;
    tm_arena_empty(arena);
    uint32_t *reversed = TM_NEW(arena, uint32_t, reference.count);
    *self = (search){TM_NEW(arena, uint32_t, count),
                     count,
                     reference,
                     reversed,
                     TM_NEW(arena, row, count + 1),
                     TM_NEW(arena, row, count + 1),
                     .spare = {TM_NEW(arena, uint32_t, tm_max(count, columns)),
                               TM_NEW(arena, uint32_t, columns)},
                     TM_NEW(arena, bool, count),
                     TM_NEW(arena, bool, columns),
                     TM_NEW(arena, uint32_t, columns),
                     TM_NEW(arena, shift, MOST_TRIES)};
    if (arena->failed)
        return false;
    memcpy(self->words, prediction.ids, count * sizeof *self->words);
    for (size_t i = 0; i < reference.count; i++)
        reversed[i] = reference.ids[reference.count - 1 - i];
    lay_bands(self);
    return make_rows(arena, self->ahead, count + 1) && make_rows(arena, self->behind, count + 1);
}

bool tm_edits_with_shifts(tm_workspace *workspace, tm_sequence prediction, tm_sequence reference,
                          size_t *edits) {
    *edits = prediction.count + reference.count;
    if (prediction.count == 0 || reference.count == 0)
        return true;
    search self;
    if (!begin(&self, &workspace->work, prediction, reference))
        return false;
    uint32_t distance = fill_ahead(&self, 0), shifts = 0;
    for (size_t tries_left = MOST_TRIES;; shifts++) {
        align(&self);
        size_t count = list_shifts(&self, tries_left);
        tries_left -= count;
        const shift *best = tries_left ? best_shift(&self, count, distance) : NULL;
        if (!best)
            break;
        distance = make_swap(&self, swap_for(&self, *best));
    }
    *edits = shifts + distance;
    return true;
}
