/*
 * The table is computed a stripe of rows at a time, so the masks stay small, and each stripe only
 * in the columns that the best path can cross (Ukkonen, 1985). Cells beside that band count as one
 * more than their neighbour in it, which is never too little.
 */
#include "text/match/stripes.h"

#include "text/match/masks.h"

enum { SPARE = TM_MAX_STRIPE_WORDS, NARROW = 32 };

typedef struct {
    tm_distance_table table;
    const tm_kernels *kernels;
    size_t registers, words; /* of each stripe */
    uint64_t *masks;         /* zero between stripes */
    uint32_t *offsets;
    tm_carry *carries;
} sweeper;

static bool sweeper_init(sweeper *self, tm_workspace *workspace, const tm_distance_table *table) {
    tm_arena *arena = &workspace->work;
    size_t lanes = workspace->kernels->lanes;
    size_t vectors = (tm_blocks(table->rows.count) + lanes - 1) / lanes;
    size_t stripes = (vectors + TM_MAX_REGISTERS - 1) / TM_MAX_REGISTERS;
    size_t registers = (vectors + stripes - 1) / stripes, words = registers * lanes;
    size_t columns = table->columns.count + 2 * SPARE;
    uint64_t *masks = tm_lines_zeroed(arena, table->alphabet * words * sizeof *masks);
    uint32_t *offsets = TM_NEW_ZEROED(arena, uint32_t, columns);
    tm_carry *carries = TM_NEW(arena, tm_carry, columns);
    if (arena->failed)
        return false;
    *self = (sweeper){*table, workspace->kernels, registers,      words,
                      masks,  offsets + SPARE,    carries + SPARE};
    return true;
}

static uint64_t *masks_of_word(const sweeper *self, uint32_t word) {
    uint32_t registers = self->registers;
    return self->masks + word % registers * self->kernels->lanes + word / registers;
}

static ptrdiff_t sweep(const sweeper *self, tm_sequence rows, size_t first, size_t end) {
    const uint32_t *restrict ids = self->table.columns.ids + first;
    uint32_t *restrict offsets = self->offsets, words = self->words;
    for (size_t i = 0; i < end - first; i++)
        offsets[i] = ids[i] * words;
    for (size_t word = 0; word < tm_blocks(rows.count); word++)
        tm_masks_set(masks_of_word(self, word), words, tm_block_of(rows, word));

    tm_stripe stripe = {self->table.edits, self->registers, rows.count,           end - first,
                        self->masks,       self->offsets,   self->carries + first};
    ptrdiff_t grown = self->kernels->sweep(&stripe);

    if (rows.count == self->table.rows.count)
        return grown;
    if (self->table.alphabet * words < 4 * rows.count)
        memset(self->masks, 0, self->table.alphabet * words * sizeof *self->masks);
    else
        for (size_t word = 0; word < tm_blocks(rows.count); word++)
            tm_masks_clear(masks_of_word(self, word), words, tm_block_of(rows, word));
    return grown;
}

/* A cell of the row above the next stripe. */
typedef struct {
    ptrdiff_t column, distance;
} edge;

static ptrdiff_t change_after(const sweeper *self, ptrdiff_t column) {
    const tm_carry *carry = &self->carries[column];
    return 1 -
           (ptrdiff_t)(carry->falls + (self->table.edits == TM_INDEL ? carry->falls : carry->held));
}

static void move_right_edge(const sweeper *self, edge *right, ptrdiff_t column) {
    while (right->column > column)
        right->distance -= change_after(self, --right->column);
    memset(self->carries + right->column, 0, (column - right->column + SPARE) * sizeof(tm_carry));
    *right = (edge){column, right->distance + column - right->column};
}

static ptrdiff_t least(ptrdiff_t a, ptrdiff_t b) {
    return a < b ? a : b;
}

/*
 * The cost of the best path that strays at most `slack` columns from the diagonals through the
 * table's corners, given that it is at most `bound`. From any cell, a path still has to pay for
 * each column that lies between it and the last diagonal. A swap needs a column more on each side.
 */
static size_t banded_distance(const sweeper *self, ptrdiff_t slack, ptrdiff_t bound) {
    ptrdiff_t rows = self->table.rows.count, columns = self->table.columns.count;
    ptrdiff_t height = self->words * TM_BLOCK;
    edge left = {0}, right = {0};
    for (ptrdiff_t top = 0; top < rows; top += height) {
        ptrdiff_t diagonal = top - (rows - columns);
        while (left.column + 2 < least(diagonal, right.column) &&
               (diagonal - left.column - 2 > slack ||
                left.distance + diagonal - left.column - 4 > bound))
            left.distance += change_after(self, left.column++);
        ptrdiff_t affordable = (bound - right.distance + right.column + diagonal) / 2;
        move_right_edge(self, &right, least(columns, least(top + slack, affordable) + height + 2));
        right.distance +=
            sweep(self, tm_part(self->table.rows, top, height), left.column, right.column);
        left.distance += height;
    }
    return right.distance;
}

/* Whether a few columns from `start` recur in the rows, inside the narrow band. */
static bool recurs(const tm_distance_table *table, size_t start) {
    enum { SAMPLE = 8 };
    const uint32_t *sample = table->columns.ids + start;
    size_t last = start + table->rows.count - table->columns.count + NARROW;
    for (size_t at = start - NARROW; at + SAMPLE <= last; at++)
        if (memcmp(table->rows.ids + at, sample, SAMPLE * sizeof *sample) == 0)
            return true;
    return false;
}

/* A narrow band settles similar texts, and bounds the cost of others. It is tried when it is cheap,
 * or when it is cheaper than the whole table and the texts look alike. */
static bool is_narrow_band_worthwhile(const sweeper *self) {
    size_t columns = self->table.columns.count;
    size_t width = self->words * TM_BLOCK + self->table.rows.count - columns + 2 * NARROW;
    return 4 * width < columns || (width < columns && recurs(&self->table, columns / 3) &&
                                   recurs(&self->table, 2 * columns / 3));
}

bool tm_striped_distance(tm_workspace *workspace, const tm_distance_table *table,
                         size_t *distance) {
    sweeper self;
    if (!sweeper_init(&self, workspace, table))
        return false;
    size_t rows = table->rows.count, columns = table->columns.count;
    *distance = table->edits == TM_INDEL ? rows + columns : rows;
    if (is_narrow_band_worthwhile(&self)) {
        *distance = tm_min(*distance, banded_distance(&self, NARROW, 2 * (rows + columns)));
        /* A path that left the band would cost more than this. */
        if (*distance <= rows - columns + 2 * NARROW)
            return true;
    }
    *distance = banded_distance(&self, columns, *distance);
    return true;
}
