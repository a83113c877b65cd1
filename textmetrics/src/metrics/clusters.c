/* How tight and how far apart clusters of points are, by Euclidean distance. */
#include "metrics/families.h"

#include "base/bounds.h"
#include "base/lanes.h"
#include "metrics/silhouette.h"

struct clusters {
    double *sizes;
    double *centres; /* a point for each cluster */
    double *spreads; /* the mean distance from the centre */
    double inertia;
};

static bool setup(tm_instance *metric, tm_error *error) {
    (void)error;
    tm_roles given = metric->settings->roles;
    tm_role label = tm_either(given, TM_PREDICTION, tm_either(given, TM_REFERENCE, TM_GROUP));
    metric->reads = TM_ROLE(TM_VECTOR) | TM_ROLE(label);
    return true;
}

static bool gather(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    entries->width = tm_row_size(slice, TM_VECTOR, 0);
    if (entries->width == 0)
        return tm_slice_fail(slice, TM_VECTOR, 0, "the vector is empty");
    for (size_t row = 1; row < slice->rows; row++)
        if (tm_row_size(slice, TM_VECTOR, row) != entries->width)
            return tm_slice_fail(slice, TM_VECTOR, row,
                                 "this vector has %zu numbers, and the one before it %zu",
                                 tm_row_size(slice, TM_VECTOR, row), entries->width);
    entries->numbers = tm_slice_number_lists(slice, TM_VECTOR);
    return entries->numbers &&
           tm_gather_labels(slice, tm_first_role(metric->reads), TM_ACTUAL, entries);
}

static void find_centres(const tm_pool *pool, struct clusters *clusters) {
    size_t width = pool->width;
    for (size_t i = 0; i < pool->size; i++) {
        size_t id = pool->labels[TM_ACTUAL][i];
        clusters->sizes[id]++;
        for (size_t axis = 0; axis < width; axis++)
            clusters->centres[id * width + axis] += pool->numbers[i * width + axis];
    }
    for (size_t id = 0; id < pool->class_count; id++)
        for (size_t axis = 0; axis < width; axis++)
            clusters->centres[id * width + axis] /= clusters->sizes[id];
}

static const void *prepare(const tm_pool *pool) {
    size_t width = pool->width;
    struct clusters *clusters = tm_arena_alloc(pool->scratch, 1, sizeof *clusters);
    double *numbers =
        tm_arena_zeroed(pool->scratch, pool->class_count, (2 + width) * sizeof *numbers);
    if (!clusters || !numbers)
        return NULL;
    *clusters = (struct clusters){.sizes = numbers,
                                  .spreads = numbers + pool->class_count,
                                  .centres = numbers + 2 * pool->class_count};
    find_centres(pool, clusters);
    for (size_t i = 0; i < pool->size; i++) {
        size_t id = pool->labels[TM_ACTUAL][i];
        double square =
            tm_squared_distance(pool->numbers + i * width, clusters->centres + id * width, width);
        clusters->inertia += square;
        clusters->spreads[id] += sqrt(square) / clusters->sizes[id];
    }
    return clusters;
}

static bool estimate_inertia(const tm_instance *metric, const tm_pool *pool,
                             tm_estimate *estimate) {
    (void)metric;
    estimate->value = ((const struct clusters *)pool->prepared)->inertia;
    return true;
}

static bool has_too_few_or_many_clusters(const tm_pool *pool) {
    return pool->class_count < 2 || pool->class_count == pool->size;
}

static const char NEEDS_CLUSTERS[] = "it needs at least two clusters, and fewer than the points";

/* Clusters with one centre are not compared, as in scikit-learn. */
static bool estimate_davies_bouldin(const tm_instance *metric, const tm_pool *pool,
                                    tm_estimate *estimate) {
    (void)metric;
    const struct clusters *clusters = pool->prepared;
    size_t width = pool->width;
    if (has_too_few_or_many_clusters(pool))
        return tm_undefined(estimate, NEEDS_CLUSTERS);
    if (pool->class_count > TM_MAX_CLUSTERS)
        return tm_mistaken(estimate, "there are more than " TM_QUOTE(TM_MAX_CLUSTERS) " clusters");
    double sum = 0;
    for (size_t a = 0; a < pool->class_count; a++) {
        double worst = 0;
        for (size_t b = 0; b < pool->class_count; b++) {
            double apart = sqrt(tm_squared_distance(clusters->centres + a * width,
                                                    clusters->centres + b * width, width));
            if (apart > 0)
                worst = fmax(worst, (clusters->spreads[a] + clusters->spreads[b]) / apart);
        }
        sum += worst;
    }
    estimate->value = isfinite(clusters->inertia) ? sum / (double)pool->class_count : INFINITY;
    return true;
}

static bool estimate_silhouette(const tm_instance *metric, const tm_pool *pool,
                                tm_estimate *estimate) {
    if (has_too_few_or_many_clusters(pool))
        return tm_undefined(estimate, NEEDS_CLUSTERS);
    if (pool->size > TM_MAX_SILHOUETTE_POINTS)
        return tm_mistaken(estimate,
                           "there are more than " TM_QUOTE(
                               TM_MAX_SILHOUETTE_POINTS) " points; score a random sample of them");
    return tm_silhouette(pool, metric->settings, estimate);
}

#define CLUSTERED(name, meaning, range, lower, least, most, function)                              \
    {                                                                                              \
        {name,                                                                                     \
         "vectors",                                                                                \
         meaning,                                                                                  \
         "vectors and cluster labels",                                                             \
         range,                                                                                    \
         lower,                                                                                    \
         .roles = TM_ROLE(TM_VECTOR) | TM_PREDICTION_AND_REFERENCE | TM_ROLE(TM_GROUP)},           \
            .low = (least), .high = (most), .estimate = (function)                                 \
    }

static const tm_descriptor metrics[] = {
    CLUSTERED("silhouette", "how much nearer points are to their own cluster than to the next",
              "-1 to 1", false, -1, 1, estimate_silhouette),
    CLUSTERED("davies_bouldin", "the mean overlap of each cluster with its most similar one",
              "0 or more", true, 0, INFINITY, estimate_davies_bouldin),
    CLUSTERED("inertia", "the sum of squared distances from the clusters' centres", "0 or more",
              true, 0, INFINITY, estimate_inertia),
};

static const tm_pooling pooling = {TM_LABEL(TM_ACTUAL), TM_ANY_WIDTH, .gather = gather,
                                   .prepare = prepare};

const tm_family tm_cluster_family = {metrics, TM_COUNT(metrics), .setup = setup,
                                     .pooling = &pooling};
