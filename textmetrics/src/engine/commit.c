/* Adding a measured chunk to the running totals. */
#include "engine/evaluator.h"

#include <string.h>

tm_moments *tm_group_moments(const tm_scorer *scorer, size_t group) {
    size_t size = tm_moments_size(scorer->metric.descriptor);
    return (tm_moments *)((char *)scorer->group_moments.data + group * size);
}

static bool pad_with_zeros(tm_array *array, size_t count, size_t size) {
    size_t added = count - array->count;
    void *place = tm_array_extend(array, added, size);
    return place && memset(place, 0, added * size);
}

static bool keep_stats(tm_scorer *scorer, const double *stats, size_t items) {
    size_t width = scorer->metric.descriptor->width;
    for (size_t i = 0; i < width; i++) {
        double *column = tm_array_extend(&scorer->columns[i], items, sizeof *column);
        if (!column)
            return false;
        for (size_t item = 0; item < items; item++)
            column[item] = stats[item * width + i];
    }
    return true;
}

static bool add_to_groups(tm_scorer *scorer, const double *stats, size_t items,
                          const uint32_t *groups, size_t group_count) {
    const tm_descriptor *descriptor = scorer->metric.descriptor;
    if (!pad_with_zeros(&scorer->group_moments, group_count, tm_moments_size(descriptor)))
        return false;
    for (size_t first = 0, end = 0; first < items; first = end) {
        while (end < items && groups[end] == groups[first])
            end++;
        tm_moments_add(tm_group_moments(scorer, groups[first]), descriptor,
                       stats + first * descriptor->width, end - first);
    }
    return true;
}

/* The evaluator's count includes the chunk's items. */
static bool keep_documents(tm_evaluator *evaluator, size_t index, const tm_chunk *chunk,
                           const uint32_t *groups) {
    tm_scorer *scorer = &evaluator->scorers[index];
    if (evaluator->items > TM_FEW_DOCUMENTS) {
        scorer->documents = NULL;
        return true;
    }
    if (!scorer->documents)
        scorer->documents = tm_arena_zeroed(&evaluator->arena, 1, sizeof *scorer->documents);
    for (size_t item = 0; scorer->documents && item < chunk->items; item++)
        tm_documents_add(scorer->documents, &chunk->cuts[item],
                         chunk->stats[index] + item * scorer->metric.descriptor->width,
                         groups ? groups[item] : TM_NO_ID);
    return scorer->documents;
}

static bool commit_additive(tm_evaluator *evaluator, const tm_chunk *chunk,
                            const uint32_t *groups) {
    for (size_t i = 0; i < evaluator->scorer_count; i++) {
        tm_scorer *scorer = &evaluator->scorers[i];
        const double *stats = chunk->stats[i];
        if (tm_is_pooled(scorer))
            continue;
        if (chunk->variants[scorer->team - evaluator->teams] & ~(1U << scorer->metric.variant))
            scorer->metric.variant = TM_MIXED_VARIANTS;
        tm_moments_add(scorer->moments, scorer->metric.descriptor, stats, chunk->items);
        if (scorer->columns && !keep_stats(scorer, stats, chunk->items))
            return false;
        if (tm_weighs_documents(&scorer->metric) && !keep_documents(evaluator, i, chunk, groups))
            return false;
        if (groups &&
            !add_to_groups(scorer, stats, chunk->items, groups, evaluator->groups.labels.count))
            return false;
    }
    return true;
}

static const uint32_t *commit_groups(tm_evaluator *evaluator, tm_chunk *chunk) {
    tm_spelled spelled = {&chunk->group_spellings, chunk->groups, chunk->items};
    const uint32_t *groups =
        tm_label_set_add(&evaluator->groups, spelled, &chunk->arena, &chunk->error);
    if (!groups)
        return NULL;
    bool keeps_groups = evaluator->averages_groups && evaluator->settings.keep_stats;
    uint32_t *kept =
        keeps_groups ? tm_array_extend(&evaluator->item_groups, chunk->items, sizeof *kept) : NULL;
    if ((keeps_groups && !kept) ||
        !pad_with_zeros(&evaluator->group_sizes, evaluator->groups.labels.count, sizeof(size_t))) {
        tm_out_of_memory(&chunk->error);
        return NULL;
    }
    if (kept)
        memcpy(kept, groups, chunk->items * sizeof *kept);
    size_t *sizes = evaluator->group_sizes.data;
    for (size_t item = 0; item < chunk->items; item++)
        sizes[groups[item]]++;
    return groups;
}

bool tm_chunk_commit(tm_evaluator *evaluator, tm_chunk *chunk) {
    if (chunk->items == 0)
        return true;
    if (evaluator->items && !chunk->groups != !evaluator->group_sizes.count)
        return tm_fail(&chunk->error, TM_ERROR_INPUT, "some items have a group, and others none");
    if (evaluator->averages_groups && !chunk->groups)
        return tm_fail(&chunk->error, TM_ERROR_INPUT, "a mean of groups needs each item's group");
    const uint32_t *groups = chunk->groups ? commit_groups(evaluator, chunk) : NULL;
    if (chunk->groups && !groups)
        return false;
    for (size_t i = 0; i < evaluator->team_count; i++) {
        tm_store *store = evaluator->teams[i].store;
        if (store && !tm_store_add(store, &chunk->entries[i], chunk->items, groups, &chunk->arena,
                                   &chunk->error))
            return false;
    }
    evaluator->items += chunk->items;
    return commit_additive(evaluator, chunk, groups) || tm_out_of_memory(&chunk->error);
}

bool tm_commit_own_chunk(tm_evaluator *evaluator, bool is_measured, tm_error *error) {
    evaluator->is_closed = !is_measured || !tm_chunk_commit(evaluator, &evaluator->chunk);
    if (evaluator->is_closed && error)
        *error = evaluator->chunk.error;
    return !evaluator->is_closed;
}
