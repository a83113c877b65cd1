#include "views/board/curves.h"

#include "store/checkpoint.h"
#include "views/compare/differences.h"

static int last_step_first(const void *left, const void *right) {
    const json_int_t a = json_integer_value((*(summary *const *)left)->step);
    const json_int_t b = json_integer_value((*(summary *const *)right)->step);
    return (a < b) - (a > b);
}

static int by_name(const void *a, const void *b, void *context G_GNUC_UNUSED) {
    return strcmp(a, b);
}

/* New: the summaries, borrowed, of each curve by its name, the last step first. */
static GTree *by_curve(const GPtrArray *runs) {
    GTree *curves = g_tree_new_full(by_name, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)runs, NULL, NULL);
    g_ptr_array_sort(sorted, last_step_first);
    for (size_t i = 0; i < sorted->len; i++) {
        summary *run = sorted->pdata[i];
        if (!run->step)
            continue;
        g_autofree char *name = curve_name(run->model, run->step);
        if (!g_tree_lookup(curves, name))
            g_tree_insert(curves, g_strdup(name), g_ptr_array_new());
        g_ptr_array_add(g_tree_lookup(curves, name), run);
    }
    return curves;
}

static gboolean add_curve(void *name, void *data, void *list) {
    const GPtrArray *steps = data;
    json_t *points = json_array(), *differences = json_array();
    for (size_t i = steps->len; i-- > 0;) {
        const summary *run = steps->pdata[i];
        json_t *point = json_pack("{ss sO sI ss}", "model", run->model, "step", run->step, "n",
                                  (json_int_t)run->items, "run_dir", run->run_dir);
        json_object_update_new(point, score_estimate(summary_score_at(run, 0)));
        json_array_append_new(points, point);
        if (json_array_size(differences) == 0)
            differences_add(differences, run, (const summary **)steps->pdata, 1, ASPECT_METHOD);
    }
    json_array_append_new(
        list, json_pack("{ss so so}", "name", name, "differences", differences, "points", points));
    return false;
}

json_t *curves_of(const GPtrArray *runs) {
    g_autoptr(GTree) curves = by_curve(runs);
    json_t *list = g_tree_nnodes(curves) ? json_array() : NULL;
    g_tree_foreach(curves, add_curve, list);
    return list;
}

static gboolean add_last(void *name G_GNUC_UNUSED, void *steps, void *kept) {
    g_ptr_array_add(kept, ((GPtrArray *)steps)->pdata[0]);
    return false;
}

GPtrArray *last_steps(const GPtrArray *runs) {
    GPtrArray *kept = g_ptr_array_new();
    for (size_t i = 0; i < runs->len; i++)
        if (!summary_at(runs, i)->step)
            g_ptr_array_add(kept, runs->pdata[i]);
    g_autoptr(GTree) curves = by_curve(runs);
    g_tree_foreach(curves, add_last, kept);
    return kept;
}
