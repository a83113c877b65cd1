/* Per-item scores, and their distribution. */
#include "engine/evaluator.h"

#include <math.h>
#include <string.h>

enum { BINS = 20 };

const double *tm_kept_row(const tm_scorer *scorer, size_t item, double row[TM_MAX_WIDTH]) {
    for (size_t i = 0; i < scorer->metric.descriptor->width; i++)
        row[i] = ((const double *)scorer->columns[i].data)[item];
    return row;
}

static size_t score_count(const tm_scorer *scorer) {
    const tm_descriptor *descriptor = scorer->metric.descriptor;
    if (tm_is_pooled(scorer) || descriptor->has_no_item_score || scorer->metric.unavailable)
        return 0;
    return 1 + descriptor->extras;
}

static const char *score_name(const tm_instance *metric, size_t score, tm_arena *arena) {
    if (score == 0)
        return metric->name;
    const char *extra = metric->descriptor->stat_names[score];
    char *name = tm_arena_alloc(arena, strlen(metric->name) + strlen(extra) + sizeof "_", 1);
    if (name)
        stpcpy(stpcpy(stpcpy(name, metric->name), "_"), extra);
    return name;
}

/* Fills a column of `items` numbers for each score, from `stats` or else from those kept. */
static void fill_scores(const tm_scorer *scorer, const double *stats, size_t items,
                        double *scores) {
    const tm_descriptor *descriptor = scorer->metric.descriptor;
    for (size_t item = 0; item < items; item++) {
        double kept[TM_MAX_WIDTH];
        const double *row =
            stats ? stats + item * descriptor->width : tm_kept_row(scorer, item, kept);
        double value = tm_item_value(&scorer->metric, row);
        scores[item] = isfinite(value) ? value : NAN;
        for (size_t extra = 1; extra <= descriptor->extras; extra++)
            scores[extra * items + item] = row[extra];
    }
}

static void score_samples(const tm_evaluator *evaluator, const tm_chunk *chunk, tm_arena *arena,
                          tm_table *table) {
    const char **names = tm_arena_alloc(arena, evaluator->scorer_count, sizeof *names);
    tm_column *columns = tm_arena_alloc(arena, evaluator->scorer_count, sizeof *columns);
    *table = (tm_table){chunk->rows, 0, names, columns};
    for (size_t i = 0; !arena->failed && i < evaluator->scorer_count; i++) {
        if (!score_count(&evaluator->scorers[i]))
            continue;
        names[table->count] = evaluator->scorers[i].metric.name;
        columns[table->count++] = (tm_column){.numbers = chunk->marks[i]};
    }
}

const tm_table *tm_sample_scores(const tm_table *item_scores) {
    const tm_table *samples = &((const tm_score_tables *)item_scores)->samples;
    return samples->rows ? samples : NULL;
}

bool tm_score_items(const tm_evaluator *evaluator, const tm_chunk *chunk, tm_arena *arena,
                    tm_score_tables *tables) {
    size_t items = chunk ? chunk->items : evaluator->items;
    size_t count = 0;
    for (size_t i = 0; i < evaluator->scorer_count; i++)
        count += score_count(&evaluator->scorers[i]);
    const char **names = tm_arena_alloc(arena, count, sizeof *names);
    tm_column *columns = tm_arena_alloc(arena, count, sizeof *columns);
    double *scores = tm_arena_alloc(arena, items, count * sizeof *scores);
    *tables = (tm_score_tables){{items, count, names, columns}};
    if (chunk && chunk->marks)
        score_samples(evaluator, chunk, arena, &tables->samples);
    for (size_t i = 0; !arena->failed && i < evaluator->scorer_count; i++) {
        const tm_scorer *scorer = &evaluator->scorers[i];
        if (score_count(scorer))
            fill_scores(scorer, chunk ? chunk->stats[i] : NULL, items, scores);
        for (size_t score = 0; score < score_count(scorer); score++, scores += items) {
            *names++ = score_name(&scorer->metric, score, arena);
            *columns++ = (tm_column){.numbers = scores};
        }
    }
    return !arena->failed;
}

const tm_table *tm_evaluator_item_scores(const tm_evaluator *evaluator) {
    return evaluator->result && evaluator->settings.keep_stats ? &evaluator->scores.items : NULL;
}

/* Over the metric's own range where it has one, so that the bins of two models line up. */
static bool find_edges(const tm_descriptor *descriptor, const double *scores, size_t count,
                       double edges[BINS + 1]) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = scores[i] < low ? scores[i] : low;
        high = scores[i] > high ? scores[i] : high;
    }
    if (!isfinite(high - low))
        return false;
    if (isfinite(descriptor->high - descriptor->low)) {
        low = descriptor->low;
        high = descriptor->high;
    } else if (low == high) {
        high = low + fmax(1, fabs(low));
    }
    for (int bin = 0; bin < BINS; bin++)
        edges[bin] = low + (high - low) * bin / BINS;
    edges[BINS] = high;
    return true;
}

/* A bin holds its upper edge, so that running totals are the eCDF at those edges. */
static size_t bin_of(double score, const double edges[BINS + 1]) {
    size_t bin = 0;
    for (int edge = 1; edge < BINS; edge++)
        bin += score > edges[edge];
    return bin;
}

static void put_histogram(tm_branch *map, const double *edges, const double *counts, double total) {
    tm_branch distribution = tm_put_map(map, "distribution");
    tm_put_numbers(&distribution, "edges", edges, BINS + 1);
    tm_branch count_list = tm_put_list(&distribution, "counts");
    tm_branch ecdf = tm_put_list(&distribution, "ecdf");
    double so_far = 0;
    for (int bin = 0; bin < BINS; bin++) {
        so_far += counts[bin];
        tm_put_count(&count_list, NULL, counts[bin]);
        tm_put_number(&ecdf, NULL, so_far / total);
    }
}

void tm_put_distribution(tm_branch *map, const tm_table *item_scores, const tm_instance *metric) {
    const double *scores = NULL;
    for (size_t i = 0; i < item_scores->count; i++)
        if (item_scores->names[i] == metric->name)
            scores = item_scores->columns[i].numbers;
    double edges[BINS + 1];
    if (!scores || !find_edges(metric->descriptor, scores, item_scores->rows, edges))
        return;
    double counts[BINS] = {0};
    double total = 0;
    for (size_t i = 0; i < item_scores->rows; i++)
        if (!isnan(scores[i])) {
            counts[bin_of(scores[i], edges)]++;
            total++;
        }
    put_histogram(map, edges, counts, total);
}
