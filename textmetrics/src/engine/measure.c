/* From rows of a batch to the statistics and entries of its items, on any thread. */
#include "engine/evaluator.h"

#include <math.h>
#include <string.h>

/* The rows of a chunk, and how they make up items. */
struct rows {
    tm_slice slice;
    size_t items;
    const size_t *samples; /* as in the batch, from the chunk's first item; may be NULL */
};

static size_t first_row_of(const struct rows *rows, size_t item) {
    return rows->samples ? rows->samples[item] - rows->samples[0] : item;
}

static size_t first_failed_row(const tm_slice *slice) {
    const bool *found = slice->failed ? memchr(slice->failed, true, slice->rows) : NULL;
    return found ? (size_t)(found - slice->failed) : TM_NO_ROW;
}

static bool check_worst(const tm_evaluator *evaluator, tm_slice *slice) {
    for (size_t i = 0; slice->failed && i < evaluator->scorer_count; i++) {
        const tm_instance *metric = &evaluator->scorers[i].metric;
        if (metric->descriptor->worst == TM_WORST_NONE)
            return tm_slice_fail(slice, TM_ROLE_COUNT, first_failed_row(slice),
                                 "%s has no worst value, so a row with no output cannot count as "
                                 "wrong; skip such rows instead",
                                 metric->name);
    }
    return true;
}

static bool check_units(const tm_evaluator *evaluator, const tm_slice *slice) {
    for (tm_roles roles = evaluator->reads; roles; roles &= roles - 1) {
        tm_role role = (tm_role)__builtin_ctz(roles);
        const tm_column *column = &slice->columns[role];
        if (column->in_units && (role > TM_REFERENCE || !column->valid_utf8 || slice->failed ||
                                 !tm_evaluator_takes_units(evaluator)))
            return tm_fail(slice->error, TM_ERROR_INPUT, "here '%s' cannot hold texts in units",
                           tm_role_name(role));
    }
    return true;
}

static bool bind_rows(const tm_evaluator *evaluator, const tm_batch *batch, size_t first_item,
                      struct rows *rows) {
    tm_slice *slice = &rows->slice;
    rows->samples = batch->samples ? batch->samples + first_item : NULL;
    for (size_t i = 0; rows->samples && i < rows->items; i++)
        if (rows->samples[i + 1] <= rows->samples[i])
            return tm_fail(slice->error, TM_ERROR_INPUT, "item %zu has no samples", first_item + i);
    slice->first_row = rows->samples ? rows->samples[0] : first_item;
    slice->rows = first_row_of(rows, rows->items);
    slice->failed = batch->failed ? batch->failed + slice->first_row : NULL;
    if (first_failed_row(slice) == TM_NO_ROW)
        slice->failed = NULL;
    return check_worst(evaluator, slice) &&
           tm_slice_bind(slice, batch->columns, evaluator->reads) && check_units(evaluator, slice);
}

/* Families see a bounded number of rows, so that a choice is quick whatever the chunk's size. */
static bool choose_variants(tm_evaluator *evaluator, tm_slice first_rows, void **scratch) {
    enum { DECIDING_ROWS = 256 };
    if (first_rows.rows > DECIDING_ROWS)
        first_rows.rows = DECIDING_ROWS;
    for (size_t i = 0; i < evaluator->team_count; i++) {
        const tm_team *team = &evaluator->teams[i];
        unsigned variant = 0;
        first_rows.scratch = &scratch[i];
        if (team->family->choose &&
            !team->family->choose(&first_rows, &evaluator->settings, &variant))
            return false;
        for (size_t j = 0; j < team->count; j++)
            evaluator->scorers[team->members[j]].metric.variant = variant;
    }
    evaluator->must_choose = false;
    return true;
}

static void average(const double *samples, size_t count, size_t width, double *item) {
    for (size_t i = 0; i < width; i++) {
        double sum = 0;
        for (size_t sample = 0; sample < count; sample++)
            sum += samples[sample * width + i];
        item[i] = sum / (double)count;
    }
}

/* Each row's own score, which is NaN for a metric such as r2 that gives none. */
static double *mark_rows(tm_slice *slice, const tm_request *request) {
    const tm_descriptor *descriptor = request->metric->descriptor;
    if (descriptor->width == 1 && !descriptor->value && !descriptor->item_value)
        return request->stats;
    double *marks = tm_slice_alloc(slice, slice->rows, sizeof *marks);
    for (size_t row = 0; marks && row < slice->rows; row++)
        marks[row] = descriptor->has_no_item_score
                         ? NAN
                         : tm_item_value(request->metric, request->stats + row * descriptor->width);
    return marks;
}

/* Makes a scorer's statistics for each item of those that were measured for each row. */
static bool reduce_samples(const tm_evaluator *evaluator, size_t index, const tm_request *request,
                           struct rows *rows, tm_chunk *chunk) {
    const tm_instance *metric = &evaluator->scorers[index].metric;
    const tm_descriptor *descriptor = metric->descriptor;
    tm_slice *slice = &rows->slice;
    chunk->stats[index] = request->stats;
    if (!chunk->marks && !descriptor->reduce)
        return true;
    size_t width = descriptor->width;
    double *marks = mark_rows(slice, request);
    double *stats = chunk->stats[index] = tm_slice_alloc(slice, rows->items, width * sizeof *stats);
    if (chunk->marks)
        chunk->marks[index] = marks;
    for (size_t i = 0; marks && stats && i < rows->items; i++) {
        size_t row = first_row_of(rows, i), count = first_row_of(rows, i + 1) - row;
        if (!descriptor->reduce)
            average(request->stats + row * width, count, width, stats + i * width);
        else if (!descriptor->reduce(metric, &(tm_samples){slice, row, count, marks + row},
                                     stats + i * width))
            return false;
    }
    return marks && stats;
}

/* Metrics that have one marker, such as pass@1 and pass@10, share its measuring. */
static bool measure_additive(const tm_evaluator *evaluator, const tm_team *team, struct rows *rows,
                             tm_chunk *chunk) {
    tm_slice *slice = &rows->slice;
    struct share {
        tm_instance measured;
        size_t request;
    } *shares = tm_slice_alloc(slice, team->count, sizeof *shares);
    tm_request *requests = tm_slice_alloc(slice, team->count, sizeof *requests);
    size_t count = 0;
    for (size_t i = 0; !slice->arena->failed && i < team->count; i++) {
        const tm_instance *measured = &evaluator->scorers[team->members[i]].metric;
        if (measured->marker) {
            shares[i].measured = tm_measured_metric(measured);
            measured = &shares[i].measured;
        }
        size_t same = 0;
        while (same < count && (requests[same].metric->descriptor != measured->descriptor ||
                                requests[same].metric->parameter != measured->parameter))
            same++;
        shares[i].request = same;
        if (same == count)
            requests[count++] = (tm_request){
                measured,
                tm_slice_alloc(slice, slice->rows, measured->descriptor->width * sizeof(double))};
    }
    if (slice->arena->failed || !team->family->measure(slice, requests, count))
        return false;
    for (size_t i = 0; slice->failed && i < count; i++) {
        const tm_descriptor *descriptor = requests[i].metric->descriptor;
        for (size_t row = 0; descriptor->worst == TM_WORST_ZEROS && row < slice->rows; row++)
            if (slice->failed[row])
                memset(requests[i].stats + row * descriptor->width, 0,
                       descriptor->width * sizeof(double));
    }
    for (size_t i = 0; i < team->count; i++)
        if (!reduce_samples(evaluator, team->members[i], &requests[shares[i].request], rows, chunk))
            return false;
    return true;
}

static bool measure_pooled(const tm_evaluator *evaluator, const tm_team *team, struct rows *rows,
                           tm_chunk *chunk) {
    tm_slice *slice = &rows->slice;
    tm_entries *entries = &chunk->entries[team - evaluator->teams];
    *entries = (tm_entries){.size = slice->rows};
    if (!team->family->pooling->gather(slice, &evaluator->scorers[team->members[0]].metric,
                                       entries))
        return false;
    if (slice->rows == rows->items)
        return tm_store_merge_like(team->store, entries, chunk->groups,
                                   chunk->group_spellings.count, slice->arena);
    size_t *starts = tm_slice_alloc(slice, rows->items + 1, sizeof *starts);
    for (size_t i = 0; starts && i <= rows->items; i++) {
        size_t row = first_row_of(rows, i);
        starts[i] = entries->starts ? entries->starts[row] : row;
    }
    entries->starts = starts;
    return starts;
}

/* An item is in the group of its first sample. */
static bool find_groups(struct rows *rows, tm_chunk *chunk) {
    uint32_t *groups = tm_slice_labels(&rows->slice, TM_GROUP, &chunk->group_spellings);
    for (size_t i = 0; groups && rows->samples && i < rows->items; i++)
        groups[i] = groups[first_row_of(rows, i)];
    chunk->groups = groups;
    return groups;
}

static void cut_documents(struct rows *rows, tm_chunk *chunk) {
    chunk->cuts = tm_arena_alloc(&chunk->arena, rows->items, sizeof *chunk->cuts);
    for (size_t i = 0; chunk->cuts && i < rows->items; i++) {
        size_t row = first_row_of(rows, i);
        chunk->cuts[i] = tm_cut_document(&rows->slice, row, first_row_of(rows, i + 1) - row);
    }
}

bool tm_chunk_begin(const tm_evaluator *evaluator, tm_chunk *chunk, size_t items) {
    tm_arena_empty(&chunk->arena);
    chunk->items = items;
    chunk->marks = NULL;
    chunk->groups = NULL;
    chunk->cuts = NULL;
    chunk->group_spellings = (tm_dictionary){0};
    chunk->stats = tm_arena_zeroed(&chunk->arena, evaluator->scorer_count, sizeof *chunk->stats);
    chunk->entries = tm_arena_alloc(&chunk->arena, evaluator->team_count, sizeof *chunk->entries);
    chunk->variants =
        tm_arena_zeroed(&chunk->arena, evaluator->team_count, sizeof *chunk->variants);
    return !chunk->arena.failed || tm_out_of_memory(&chunk->error);
}

bool tm_chunk_measure(tm_evaluator *evaluator, tm_chunk *chunk, const tm_batch *batch,
                      size_t first_item, size_t items, void **scratch) {
    if (!tm_chunk_begin(evaluator, chunk, items))
        return false;
    if (items == 0)
        return true;
    struct rows rows = {
        {.settings = &evaluator->settings, .arena = &chunk->arena, .error = &chunk->error}, items};
    bool ok = bind_rows(evaluator, batch, first_item, &rows) &&
              (!evaluator->must_choose || choose_variants(evaluator, rows.slice, scratch));
    chunk->rows = rows.slice.rows;
    if (ok && chunk->rows > items)
        ok = (chunk->marks =
                  tm_slice_alloc(&rows.slice, evaluator->scorer_count, sizeof *chunk->marks));
    if (ok && (evaluator->reads & TM_ROLE(TM_GROUP)))
        ok = find_groups(&rows, chunk);
    for (size_t i = 0; ok && i < evaluator->team_count; i++) {
        const tm_team *team = &evaluator->teams[i];
        rows.slice.scratch = &scratch[i];
        rows.slice.variants = 0;
        ok = team->store ? measure_pooled(evaluator, team, &rows, chunk)
                         : measure_additive(evaluator, team, &rows, chunk);
        chunk->variants[i] = rows.slice.variants;
    }
    if (ok && (evaluator->reads & TM_ROLE(TM_LOGPROBS)) && items <= TM_FEW_DOCUMENTS)
        cut_documents(&rows, chunk);
    return chunk->arena.failed ? tm_out_of_memory(&chunk->error) : ok;
}
