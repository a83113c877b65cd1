/* Edit distances. The rows of the table are the symbols of one sequence, 64 to a word, and its
 * columns are those of the other. */
#include "text/match/match.h"

#include "text/match/masks.h"

typedef uint64_t lanes;
#define KERNEL TM_INLINE
#include "text/kernels/recurrence.h"

typedef struct {
    tm_edits edits;
    tm_sequence rows, columns;
    size_t alphabet;
} problem;

/* ---- Few rows: plain words, whose operations wait less on each other than vectors' do -------- */

enum { MAX_PLAIN_WORDS = 3 };

TM_INLINE size_t plain_distance_with(const problem *task, const uint64_t *masks, tm_edits edits,
                                     size_t words) {
    column state[MAX_PLAIN_WORDS] = {first_column(), first_column(), first_column()};
    for (size_t i = 0; i < task->columns.count; i++) {
        const uint64_t *matches = masks + task->columns.ids[i] * words;
        carry from_above = {.plus = 1};
        UNROLLED for (size_t w = 0; w < words; w++) {
            from_above = advance(edits, &state[w], matches[w], from_above);
        }
    }
    ptrdiff_t distance = task->columns.count;
    UNROLLED for (size_t w = 0; w < words; w++) {
        distance += growth(edits, state[w].plus, state[w].minus, task->rows.count - w * TM_BLOCK);
    }
    return distance;
}

TM_INLINE bool plain_distance(tm_arena *arena, const problem *task, size_t words,
                              size_t *distance) {
    const uint64_t *masks = tm_masks_new(arena, task->rows, task->alphabet, words);
    if (!masks)
        return false;
    if (task->edits == TM_INDEL)
        *distance = plain_distance_with(task, masks, TM_INDEL, words);
    else if (task->edits == TM_LEVENSHTEIN)
        *distance = plain_distance_with(task, masks, TM_LEVENSHTEIN, words);
    else
        *distance = plain_distance_with(task, masks, TM_OSA, words);
    return true;
}

/* ---- Many rows: stripes of vectors, within a band around the diagonal ------------------------ */

enum { SPARE = TM_MAX_STRIPE_WORDS, CACHE_LINE = 64 };

typedef struct {
    problem task; /* with at least as many rows as columns */
    const tm_kernels *kernels;
    size_t registers, words; /* of each stripe */
    uint64_t *masks;         /* zero between stripes */
    uint32_t *offsets;
    uint8_t *carries;
} table;

static bool table_init(table *self, tm_workspace *workspace, const problem *task) {
    tm_arena *arena = &workspace->work;
    size_t lane_count = workspace->kernels->lanes;
    size_t vectors = (tm_blocks(task->rows.count) + lane_count - 1) / lane_count;
    size_t stripes = (vectors + TM_MAX_REGISTERS - 1) / TM_MAX_REGISTERS;
    size_t registers = (vectors + stripes - 1) / stripes, words = registers * lane_count;
    size_t columns = task->columns.count + 2 * SPARE;
    uint8_t *masks = TM_NEW_ZEROED(arena, uint8_t, task->alphabet * words * 8 + CACHE_LINE);
    uint32_t *offsets = TM_NEW_ZEROED(arena, uint32_t, columns);
    uint8_t *carries = TM_NEW_ZEROED(arena, uint8_t, columns);
    if (arena->failed)
        return false;
    masks += -(uintptr_t)masks % CACHE_LINE;
    *self = (table){*task,           workspace->kernels, registers, words, (uint64_t *)masks,
                    offsets + SPARE, carries + SPARE};
    return true;
}

static uint64_t *masks_of_word(const table *self, size_t word) {
    return self->masks + word % self->registers * self->kernels->lanes + word / self->registers;
}

static ptrdiff_t sweep(const table *self, tm_sequence rows, size_t first, size_t end) {
    const uint32_t *restrict ids = self->task.columns.ids + first;
    uint32_t *restrict offsets = self->offsets;
    for (uint32_t i = 0, words = self->words; i < end - first; i++)
        offsets[i] = ids[i] * words;
    for (size_t word = 0; word < tm_blocks(rows.count); word++)
        tm_masks_set(masks_of_word(self, word), self->words, tm_block_of(rows, word));

    tm_stripe stripe = {self->task.edits, self->registers, rows.count,           end - first,
                        self->masks,      self->offsets,   self->carries + first};
    ptrdiff_t grown = self->kernels->sweep(&stripe);

    if (rows.count < self->task.rows.count)
        for (size_t word = 0; word < tm_blocks(rows.count); word++)
            tm_masks_clear(masks_of_word(self, word), self->words, tm_block_of(rows, word));
    return grown;
}

/*
 * The cost of the best path that strays at most `slack` columns from the diagonals through the
 * table's corners (Ukkonen, 1985). Cells beside the band count as one more than their neighbour,
 * so the result is the number of columns plus the growth down each stripe's last column.
 */
static size_t banded_distance(const table *self, size_t slack) {
    size_t rows = self->task.rows.count, columns = self->task.columns.count;
    size_t height = self->words * TM_BLOCK;
    size_t behind = rows - columns + slack + 1; /* a swap looks one column further back */
    ptrdiff_t distance = columns;
    for (size_t top = 0, reached = 0; top < rows; top += height) {
        size_t first = top > behind ? top - behind : 0;
        size_t end = tm_min(columns, top + height + slack);
        memset(self->carries + reached, TM_CARRY_PLUS, end - reached);
        distance += sweep(self, tm_part(self->task.rows, top, height), first, end);
        reached = end;
    }
    return distance;
}

/* A path that strays by s costs at least the difference in length plus 2s. Narrow bands are tried
 * first: they settle similar texts, and bound the band that the others need. */
static size_t striped_distance(const table *self) {
    size_t rows = self->task.rows.count, columns = self->task.columns.count;
    size_t height = self->words * TM_BLOCK, least = rows - columns;
    size_t bound = self->task.edits == TM_INDEL ? rows + columns : rows;
    for (size_t slack = TM_BLOCK; 4 * (height + least + 2 * slack) < tm_min(columns, 2 * bound);
         slack *= 16) {
        bound = tm_min(bound, banded_distance(self, slack));
        if (bound <= least + 2 * slack)
            return bound;
    }
    return banded_distance(self, (bound - least) / 2);
}

/* ---- Choosing -------------------------------------------------------------------------------- */

/* Equal ends cost nothing. `a` is the shorter. */
static void trim_equal_ends(tm_sequence *a, tm_sequence *b) {
    size_t start = 0, end = 0;
    while (start < a->count && a->ids[start] == b->ids[start])
        start++;
    while (start + end < a->count && a->ids[a->count - 1 - end] == b->ids[b->count - 1 - end])
        end++;
    *a = tm_part(*a, start, a->count - start - end);
    *b = tm_part(*b, start, b->count - start - end);
}

bool tm_edit_distance(tm_workspace *workspace, tm_edits edits, tm_sequence a, tm_sequence b,
                      size_t alphabet, size_t *distance) {
    tm_sequence shorter = a.count < b.count ? a : b, longer = a.count < b.count ? b : a;
    trim_equal_ends(&shorter, &longer);
    *distance = longer.count;
    if (shorter.count == 0)
        return true;

    problem task = {edits, longer, shorter, alphabet};
    if (tm_blocks(shorter.count) <= MAX_PLAIN_WORDS &&
        tm_blocks(shorter.count) * longer.count < tm_blocks(longer.count) * shorter.count)
        task = (problem){edits, shorter, longer, alphabet};

    tm_arena_empty(&workspace->work);
    switch (tm_blocks(task.rows.count)) {
    case 1:
        return plain_distance(&workspace->work, &task, 1, distance);
    case 2:
        return plain_distance(&workspace->work, &task, 2, distance);
    case 3:
        return plain_distance(&workspace->work, &task, MAX_PLAIN_WORDS, distance);
    default:
        break;
    }
    table striped;
    if (!table_init(&striped, workspace, &task))
        return false;
    *distance = striped_distance(&striped);
    return true;
}

bool tm_lcs_length(tm_workspace *workspace, tm_sequence a, tm_sequence b, size_t alphabet,
                   size_t *length) {
    size_t distance;
    if (!tm_edit_distance(workspace, TM_INDEL, a, b, alphabet, &distance))
        return false;
    *length = (a.count + b.count - distance) / 2;
    return true;
}
