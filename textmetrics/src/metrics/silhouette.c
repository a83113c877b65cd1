/*
 * The silhouette needs the distance of every pair of points, and this finds each once. Points are
 * put in order of cluster and cut into panels, each within one cluster. A panel is measured against
 * itself and all later points, which serves both its own points and those later ones.
 */
#include "metrics/silhouette.h"

#include "base/pipeline.h"
#include "base/sort.h"
#include "text/kernels/kernels.h"

#include <math.h>

enum {
    PANEL = 64,
    TILE = 16,            /* points whose coordinates are interleaved, to fill vectors */
    ROWS = 8,             /* of a panel, that meet a tile at once */
    THREAD_WORK = 1 << 24 /* the multiplications that are worth a thread */
};

struct panel {
    size_t first, end;
    double own[PANEL];     /* the sum of distances within the cluster, from `first` on */
    double nearest[PANEL]; /* the least mean distance to a later cluster */
    double *later;         /* for each point after the panel, its sum of distances to the panel */
};

typedef void multiplier(const double *const rows[ROWS], const double *tile, size_t width,
                        double products[ROWS][TILE]);

struct cloud {
    size_t size, width;
    const tm_sortable *points; /* in order; the key is the cluster */
    size_t *cluster_ends;
    double *tiles, *norms;
    multiplier *multiply;
    const tm_settings *settings;

    size_t next;
    struct panel *panels;
    /* For each point. `pending` is its sum of distances to the cluster being committed. */
    double *own, *nearest, *pending;
};

static size_t cluster_end(const struct cloud *cloud, size_t point) {
    return cloud->cluster_ends[cloud->points[point].key];
}

static double cluster_size(const struct cloud *cloud, size_t point) {
    size_t cluster = cloud->points[point].key;
    return (double)(cloud->cluster_ends[cluster] -
                    (cluster ? cloud->cluster_ends[cluster - 1] : 0));
}

/* Its coordinates lie TILE apart. */
static double *coordinates(const struct cloud *cloud, size_t point) {
    return cloud->tiles + point / TILE * TILE * cloud->width + point % TILE;
}

/* Every instruction set adds in the same order, and so gives the same result. Two vectors of sums
 * for each of `height` rows stay in registers. */
#define MULTIPLIER(name, lanes, height, attributes)                                                \
    attributes static void name(const double *const rows[ROWS], const double *tile, size_t width,  \
                                double products[ROWS][TILE]) {                                     \
        typedef double vector __attribute__((vector_size((lanes) * sizeof(double)),                \
                                             aligned(sizeof(double)), may_alias));                 \
        for (size_t top = 0; top < ROWS; top += (height))                                          \
            for (size_t first = 0; first < TILE; first += 2 * (lanes)) {                           \
                vector sums[height][2] = {{{0}}};                                                  \
                for (size_t at = 0; at < width * TILE; at += TILE) {                               \
                    const vector *columns = (const vector *)(tile + at + first);                   \
                    for (size_t row = 0; row < (height); row++) {                                  \
                        sums[row][0] += rows[top + row][at] * columns[0];                          \
                        sums[row][1] += rows[top + row][at] * columns[1];                          \
                    }                                                                              \
                }                                                                                  \
                for (size_t i = 0; i < 2 * (height); i++)                                          \
                    ((vector *)(products[top + i / 2] + first))[i % 2] = sums[i / 2][i % 2];       \
            }                                                                                      \
    }

MULTIPLIER(multiply_portably, 2, 4, )
#ifdef __x86_64__
MULTIPLIER(multiply_avx2, 4, 4, __attribute__((target("avx2"))))
MULTIPLIER(multiply_avx512, 8, 8, __attribute__((target("avx512f"))))
#endif

static multiplier *fastest_multiplier(void) {
#ifdef __x86_64__
    const tm_kernels *kernels = tm_kernels_select(NULL);
    if (kernels == &tm_avx512_kernels)
        return multiply_avx512;
    if (kernels == &tm_avx2_kernels)
        return multiply_avx2;
#endif
    return multiply_portably;
}

static void multiply_tile(const struct cloud *cloud, const struct panel *panel, size_t tile,
                          double products[PANEL][TILE]) {
    for (size_t first = panel->first; first < panel->end; first += ROWS) {
        const double *rows[ROWS];
        for (size_t row = 0; row < ROWS; row++)
            rows[row] = coordinates(cloud, first + row < panel->end ? first + row : first);
        cloud->multiply(rows, coordinates(cloud, tile), cloud->width,
                        products + (first - panel->first));
    }
}

static void close_cluster(const struct cloud *cloud, struct panel *panel, size_t last_point,
                          double sums[PANEL]) {
    bool is_own = last_point < cluster_end(cloud, panel->first);
    for (size_t row = 0; row < panel->end - panel->first; row++) {
        if (is_own)
            panel->own[row] = sums[row];
        panel->nearest[row] =
            is_own ? INFINITY
                   : fmin(panel->nearest[row], sums[row] / cluster_size(cloud, last_point));
        sums[row] = 0;
    }
}

static bool measure_panel(void *context, size_t slot, unsigned worker) {
    const struct cloud *cloud = context;
    if (!tm_may_go_on(cloud->settings, worker, SIZE_MAX))
        return false;
    struct panel *panel = &cloud->panels[slot];
    const double *norms = cloud->norms + panel->first;
    double products[PANEL][TILE];
    double sums[PANEL] = {0};
    for (size_t point = panel->first; point < cloud->size; point++) {
        if (point == panel->first || point % TILE == 0)
            multiply_tile(cloud, panel, point - point % TILE, products);
        double to_panel = 0;
        for (size_t row = 0; row < panel->end - panel->first; row++) {
            double square = norms[row] + cloud->norms[point] - 2 * products[row][point % TILE];
            double distance = sqrt(fabs(square));
            sums[row] += distance;
            to_panel += distance;
        }
        panel->later[point] = to_panel;
        if (point + 1 == cluster_end(cloud, point))
            close_cluster(cloud, panel, point, sums);
    }
    return true;
}

static bool take_panel(void *context, size_t slot) {
    struct cloud *cloud = context;
    if (cloud->next == cloud->size)
        return false;
    size_t end = cluster_end(cloud, cloud->next);
    cloud->panels[slot].first = cloud->next;
    cloud->panels[slot].end = cloud->next = end - cloud->next > PANEL ? cloud->next + PANEL : end;
    return true;
}

static bool commit_panel(void *context, size_t slot) {
    struct cloud *cloud = context;
    const struct panel *panel = &cloud->panels[slot];
    for (size_t point = panel->first; point < panel->end; point++) {
        cloud->own[point] = cloud->pending[point] + panel->own[point - panel->first];
        cloud->nearest[point] = fmin(cloud->nearest[point], panel->nearest[point - panel->first]);
    }
    for (size_t point = panel->end; point < cloud->size; point++)
        cloud->pending[point] += panel->later[point];
    if (panel->end < cluster_end(cloud, panel->first))
        return true;
    double size = cluster_size(cloud, panel->first);
    for (size_t point = panel->end; point < cloud->size; point++) {
        cloud->nearest[point] = fmin(cloud->nearest[point], cloud->pending[point] / size);
        cloud->pending[point] = 0;
    }
    return true;
}

/* Distances come from products, which a far-off origin would swamp, so a point serves as origin.
 * Norms are summed as products are, which puts equal points at a distance of exactly 0. */
static void place_tile(struct cloud *cloud, const tm_pool *pool, size_t first) {
    const double *origin = pool->numbers;
    const double *given[TILE];
    for (size_t i = 0; i < TILE; i++)
        given[i] =
            origin + (first + i < cloud->size ? cloud->points[first + i].index : 0) * pool->width;
    double norms[TILE] = {0};
    double *placed = coordinates(cloud, first);
    for (size_t axis = 0; axis < pool->width; axis++, placed += TILE)
        for (size_t i = 0; i < TILE; i++) {
            double coordinate = placed[i] = given[i][axis] - origin[axis];
            norms[i] += coordinate * coordinate;
        }
    memcpy(cloud->norms + first, norms, sizeof norms);
}

static void place_points(struct cloud *cloud, const tm_pool *pool) {
    for (size_t point = 0; point < cloud->size; point++) {
        if (point % TILE == 0)
            place_tile(cloud, pool, point);
        cloud->cluster_ends[cloud->points[point].key] = point + 1;
        cloud->nearest[point] = INFINITY;
    }
}

/* To a cache line, so that no vector straddles two. */
static double *aligned(double *numbers) {
    enum { LINE = 64 };
    return numbers ? numbers + -(uintptr_t)numbers % LINE / sizeof *numbers : NULL;
}

static bool make_cloud(struct cloud *cloud, const tm_pool *pool, size_t slots) {
    tm_arena *scratch = pool->scratch;
    size_t size = pool->size;
    tm_sortable *points = tm_arena_alloc(scratch, size, sizeof *points);
    *cloud = (struct cloud){
        .size = size,
        .width = pool->width,
        .points = points,
        .cluster_ends = tm_arena_alloc(scratch, pool->class_count, sizeof(size_t)),
        .tiles = aligned(tm_arena_alloc(scratch, size + 2 * TILE, pool->width * sizeof(double))),
        .norms = tm_arena_alloc(scratch, size + TILE, sizeof(double)),
        .multiply = fastest_multiplier(),
        .panels = tm_arena_alloc(scratch, slots, sizeof(struct panel)),
        .own = tm_arena_alloc(scratch, size, sizeof(double)),
        .nearest = tm_arena_alloc(scratch, size, sizeof(double)),
        .pending = tm_arena_zeroed(scratch, size, sizeof(double))};
    for (size_t slot = 0; cloud->panels && slot < slots; slot++)
        cloud->panels[slot].later = tm_arena_alloc(scratch, size, sizeof(double));
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < size; i++)
        points[i] = (tm_sortable){pool->labels[TM_ACTUAL][i], (uint32_t)i};
    if (!tm_sort(points, size, scratch))
        return false;
    place_points(cloud, pool);
    return true;
}

/* A point alone in its cluster scores 0. */
static double mean_silhouette(const struct cloud *cloud) {
    double sum = 0;
    for (size_t point = 0; point < cloud->size; point++) {
        double others = cluster_size(cloud, point) - 1;
        double within = others > 0 ? cloud->own[point] / others : cloud->nearest[point];
        if (within != cloud->nearest[point])
            sum += (cloud->nearest[point] - within) / fmax(within, cloud->nearest[point]);
    }
    return sum / (double)cloud->size;
}

bool tm_silhouette(const tm_pool *pool, const tm_settings *settings, tm_estimate *estimate) {
    struct cloud cloud;
    bool is_small = pool->size * pool->size * (pool->width + TILE) < THREAD_WORK;
    tm_pipeline pipeline = {&cloud, is_small ? 1 : tm_usable_jobs(settings->jobs), take_panel,
                            measure_panel, commit_panel};
    if (!make_cloud(&cloud, pool, tm_pipeline_slots(pipeline.jobs)))
        return false;
    cloud.settings = settings;
    if (!tm_pipeline_run(&pipeline))
        return tm_undefined(estimate, TM_STOPPED);
    estimate->value = mean_silhouette(&cloud);
    return true;
}
