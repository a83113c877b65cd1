#include "text/match/distance_queue.h"

#include "text/kernels/scalar.h"
#include "text/match/masks.h"
#include "text/match/match.h"

void tm_distance_queue_init(tm_distance_queue *queue, tm_workspace *workspace, tm_edits edits,
                            tm_arena *arena, size_t pairs) {
    queue->workspace = workspace;
    queue->edits = edits;
    queue->count = 0;
    queue->bundle = pairs >= 2 * TM_BUNDLE_PAIRS ? tm_lines_zeroed(arena, sizeof(tm_bundle)) : NULL;
}

void tm_distance_queue_flush(tm_distance_queue *queue) {
    size_t longest = 0;
    for (size_t i = 0; i < queue->count; i++)
        longest = tm_max(longest, queue->held[i].columns);
    if (longest)
        queue->workspace->kernels->sweep_bundle(queue->bundle, queue->edits, longest);
    for (size_t i = 0; i < queue->count; i++) {
        size_t columns = queue->held[i].columns;
        *queue->held[i].distance =
            columns + growth(queue->edits, queue->bundle->plus[columns - 1][i],
                             queue->bundle->minus[columns - 1][i], queue->held[i].rows);
    }
    queue->count = 0;
}

bool tm_distance_queue_add(tm_distance_queue *queue, tm_sequence a, tm_sequence b, size_t alphabet,
                           size_t *distance) {
    tm_sequence rows = a.count < b.count ? a : b, columns = a.count < b.count ? b : a;
    if (!queue->bundle || rows.count == 0 || rows.count > TM_BLOCK ||
        columns.count > TM_BUNDLE_COLUMNS)
        return tm_edit_distance(queue->workspace, queue->edits, a, b, alphabet, distance);

    tm_arena_empty(&queue->workspace->work);
    const uint64_t *masks = tm_masks_new(&queue->workspace->work, rows, alphabet, 1);
    if (!masks)
        return false;
    size_t place = queue->count++;
    tm_bundle *bundle = queue->bundle;
    UNROLLED for (size_t i = 0; i < columns.count; i++) {
        bundle->plus[i][place] = masks[columns.ids[i]];
    }
    queue->held[place].rows = rows.count;
    queue->held[place].columns = columns.count;
    queue->held[place].distance = distance;
    if (queue->count == TM_BUNDLE_PAIRS)
        tm_distance_queue_flush(queue);
    return true;
}
