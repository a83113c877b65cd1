/* Edit distances. The rows of the table are the symbols of one sequence, 64 to a word, and its
 * columns are those of the other. */
#include "text/match/match.h"

#include "text/kernels/scalar.h"
#include "text/match/masks.h"
#include "text/match/stripes.h"

/* ---- Few rows: plain words, whose operations wait less on each other than vectors' do -------- */

enum { MAX_PLAIN_WORDS = 3 };

TM_INLINE size_t plain_distance_with(const tm_distance_table *task, const uint64_t *masks,
                                     tm_edits edits, size_t words) {
    column state[MAX_PLAIN_WORDS] = {first_column(), first_column(), first_column()};
    for (size_t i = 0; i < task->columns.count; i++) {
        const uint64_t *matches = masks + task->columns.ids[i] * words;
        carry from_above = {0};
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

TM_INLINE bool plain_distance(tm_arena *arena, const tm_distance_table *task, size_t words,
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

    tm_distance_table task = {edits, longer, shorter, alphabet};
    if (tm_blocks(shorter.count) <= MAX_PLAIN_WORDS &&
        tm_blocks(shorter.count) * longer.count < tm_blocks(longer.count) * shorter.count)
        task = (tm_distance_table){edits, shorter, longer, alphabet};

    tm_arena_empty(&workspace->work);
    switch (tm_blocks(task.rows.count)) {
    case 1:
        return plain_distance(&workspace->work, &task, 1, distance);
    case 2:
        return plain_distance(&workspace->work, &task, 2, distance);
    case 3:
        return plain_distance(&workspace->work, &task, MAX_PLAIN_WORDS, distance);
    default:
        return tm_striped_distance(workspace, &task, distance);
    }
}

bool tm_lcs_length(tm_workspace *workspace, tm_sequence a, tm_sequence b, size_t alphabet,
                   size_t *length) {
    size_t distance;
    if (!tm_edit_distance(workspace, TM_INDEL, a, b, alphabet, &distance))
        return false;
    *length = (a.count + b.count - distance) / 2;
    return true;
}
