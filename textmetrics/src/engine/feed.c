/* The two ways in: a batch, which is cut into chunks here, and a source, which brings its own. */
#include "engine/evaluator.h"

#include "base/pipeline.h"

#include <stdlib.h>

/* In rough nanoseconds. A chunk outweighs handing it to a thread, and still fits the cache. */
enum { CHUNK_COST = 1 << 18, NUMBER_COST = 8, TEXT_COST = 16, BYTE_COST = 4 };

struct slot {
    tm_chunk chunk;
    size_t first_item, items; /* of a batch */
    void *piece;              /* of a source */
};

struct feed {
    tm_evaluator *evaluator;
    const tm_batch *batch;
    size_t next_item, earlier_items; /* of the batch, and of those before it */
    const tm_source *source;
    struct slot *slots;
    void **scratch; /* for each team, for each worker after the first */
    tm_error *error;
};

static void **scratch_of(const struct feed *feed, unsigned worker) {
    return worker ? feed->scratch + (worker - 1) * feed->evaluator->team_count
                  : feed->evaluator->scratch;
}

static size_t column_cost(const tm_column *column, size_t first_row, size_t end_row) {
    size_t first = column->offsets ? column->offsets[first_row] : first_row;
    size_t end = column->offsets ? column->offsets[end_row] : end_row;
    if (!column->texts)
        return NUMBER_COST * (end - first);
    size_t cost = 0;
    for (size_t i = first; i < end; i++)
        cost += TEXT_COST + BYTE_COST * column->texts[i].size;
    return cost;
}

/* Weighs items in growing steps, so that cheap ones are not visited one by one. The bounds depend
 * on the batch alone. */
static size_t chunk_size(const tm_evaluator *evaluator, const tm_batch *batch, size_t first) {
    enum { LEAST_STEP = 4 };
    size_t end = first;
    for (size_t cost = 0; cost < CHUNK_COST && end < batch->items;) {
        size_t from = end;
        end += LEAST_STEP + (end - first) / 4;
        if (end > batch->items)
            end = batch->items;
        for (tm_roles roles = evaluator->reads; roles; roles &= roles - 1)
            cost += column_cost(&batch->columns[__builtin_ctz(roles)],
                                batch->samples ? batch->samples[from] : from,
                                batch->samples ? batch->samples[end] : end);
    }
    return end - first;
}

static bool take_items(void *context, size_t slot) {
    struct feed *feed = context;
    size_t items = chunk_size(feed->evaluator, feed->batch, feed->next_item);
    feed->slots[slot].first_item = feed->next_item;
    feed->slots[slot].items = items;
    feed->next_item += items;
    return items > 0;
}

static bool measure_items(void *context, size_t index, unsigned worker) {
    struct feed *feed = context;
    struct slot *slot = &feed->slots[index];
    if (!tm_may_go_on(&feed->evaluator->settings, worker, feed->earlier_items + slot->first_item))
        return tm_fail(&slot->chunk.error, TM_ERROR_SOURCE, TM_STOPPED);
    return tm_chunk_measure(feed->evaluator, &slot->chunk, feed->batch, slot->first_item,
                            slot->items, scratch_of(feed, worker));
}

static bool take_piece(void *context, size_t slot) {
    struct feed *feed = context;
    feed->source->take(feed->source->context, &feed->slots[slot].piece);
    return feed->slots[slot].piece;
}

static bool source_failed(struct slot *slot) {
    return tm_fail(&slot->chunk.error, TM_ERROR_SOURCE, "the source of the input failed");
}

static bool measure_piece(void *context, size_t index, unsigned worker) {
    struct feed *feed = context;
    const tm_source *source = feed->source;
    struct slot *slot = &feed->slots[index];
    tm_chunk *chunk = &slot->chunk;
    tm_batch batch = {0};
    if (!source->load(source->context, slot->piece, &batch))
        return source_failed(slot);
    if (!tm_chunk_measure(feed->evaluator, chunk, &batch, 0, batch.items, scratch_of(feed, worker)))
        return false;
    if (!source->scored)
        return true;
    tm_score_tables scores;
    if (!tm_score_items(feed->evaluator, chunk, &chunk->arena, &scores))
        return tm_out_of_memory(&chunk->error);
    return source->scored(source->context, slot->piece, &scores.items) || source_failed(slot);
}

static bool commit(void *context, size_t index) {
    struct feed *feed = context;
    const tm_source *source = feed->source;
    struct slot *slot = &feed->slots[index];
    if (!tm_chunk_commit(feed->evaluator, &slot->chunk))
        return false;
    return !source || !source->commit || source->commit(source->context, slot->piece) ||
           source_failed(slot);
}

static void release(void *context, size_t index, bool at_fault) {
    struct feed *feed = context;
    struct slot *slot = &feed->slots[index];
    if (at_fault && feed->error)
        *feed->error = slot->chunk.error;
    if (feed->source)
        feed->source->release(feed->source->context, slot->piece,
                              at_fault ? &slot->chunk.error : NULL);
}

static bool must_choose(void *context) {
    return ((struct feed *)context)->evaluator->must_choose;
}

static bool run_feed(struct feed *feed) {
    tm_evaluator *evaluator = feed->evaluator;
    tm_pipeline pipeline = {.context = feed,
                            .jobs = tm_usable_jobs(evaluator->settings.jobs),
                            .take = feed->source ? take_piece : take_items,
                            .work = feed->source ? measure_piece : measure_items,
                            .commit = commit,
                            .release = release,
                            .must_wait = must_choose};
    size_t slots = tm_pipeline_slots(pipeline.jobs);
    feed->slots = calloc(slots, sizeof *feed->slots);
    feed->scratch = calloc(pipeline.jobs * evaluator->team_count, sizeof *feed->scratch);
    bool ok =
        feed->slots && feed->scratch ? tm_pipeline_run(&pipeline) : tm_out_of_memory(feed->error);
    for (size_t i = 0; feed->slots && i < slots; i++)
        tm_arena_release(&feed->slots[i].chunk.arena);
    for (unsigned worker = 1; feed->scratch && worker < pipeline.jobs; worker++)
        tm_free_scratch(evaluator, scratch_of(feed, worker));
    free(feed->slots);
    free(feed->scratch);
    evaluator->is_closed = !ok;
    return ok;
}

bool tm_evaluator_add(tm_evaluator *evaluator, const tm_batch *batch, tm_error *error) {
    if (!tm_check_open(evaluator, error))
        return false;
    if (chunk_size(evaluator, batch, 0) < batch->items)
        return run_feed(&(struct feed){.evaluator = evaluator,
                                       .batch = batch,
                                       .earlier_items = evaluator->items,
                                       .error = error});
    bool measured =
        tm_chunk_measure(evaluator, &evaluator->chunk, batch, 0, batch->items, evaluator->scratch);
    return tm_commit_own_chunk(evaluator, measured, error);
}

const tm_table *tm_evaluator_score_item(tm_evaluator *evaluator, const tm_batch *item,
                                        tm_error *error) {
    tm_chunk *chunk = &evaluator->chunk;
    if (!tm_check_open(evaluator, error))
        return NULL;
    bool must_choose = evaluator->must_choose;
    bool ok = tm_chunk_measure(evaluator, chunk, item, 0, item->items, evaluator->scratch) &&
              (tm_score_items(evaluator, chunk, &chunk->arena, &evaluator->scores) ||
               tm_out_of_memory(&chunk->error));
    evaluator->must_choose = must_choose;
    if (!ok && error)
        *error = chunk->error;
    return ok ? &evaluator->scores.items : NULL;
}

bool tm_evaluator_run(tm_evaluator *evaluator, const tm_source *source, tm_error *error) {
    return tm_check_open(evaluator, error) &&
           run_feed(&(struct feed){.evaluator = evaluator, .source = source, .error = error});
}
