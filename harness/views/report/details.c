#include "views/report/details.h"

#include "views/display.h"

enum { MOST_CLASSES = 24, MOST_GROUPS = 60 };

static int largest_first(const void *left, const void *right, void *sizes) {
    const double a = ((const double *)sizes)[*(const size_t *)left];
    const double b = ((const double *)sizes)[*(const size_t *)right];
    return (a < b) - (a > b);
}

/* New: for each of `count` sizes, whether it is among the `most` largest. */
static bool *mark_largest(double *sizes, size_t count, size_t most) {
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (gint)count, sizeof *order, largest_first, sizes);
    bool *kept = g_new0(bool, count);
    for (size_t i = 0; i < MIN(count, most); i++)
        kept[order[i]] = true;
    return kept;
}

static json_t *kept_elements(const json_t *list, const bool *kept, size_t count) {
    json_t *elements = json_array();
    for (size_t i = 0; i < count; i++)
        if (kept[i])
            json_array_append(elements, json_array_get(list, i));
    return elements;
}

static json_t *commonest_classes(const json_t *confusion) {
    const json_t *labels = json_at(confusion, "labels"), *counts = json_at(confusion, "counts");
    const size_t classes = json_array_size(labels);
    g_autofree double *sizes = g_new0(double, classes);
    for (size_t row = 0; row < classes; row++)
        for (size_t column = 0; column < classes; column++)
            sizes[row] += json_number_value(json_array_get(json_array_get(counts, row), column));
    g_autofree bool *kept = mark_largest(sizes, classes, MOST_CLASSES);
    json_t *rows = json_array();
    for (size_t row = 0; row < classes; row++)
        if (kept[row])
            json_array_append_new(rows, kept_elements(json_array_get(counts, row), kept, classes));
    return json_pack("{so so sI}", "labels", kept_elements(labels, kept, classes), "counts", rows,
                     "classes", (json_int_t)classes);
}

static json_t *largest_groups(const json_t *groups, const char *metric) {
    static const char *const keys[] = {"value", "ci95", "reason"};
    g_autofree const char **names = json_keys(groups);
    const size_t count = json_object_size(groups);
    g_autofree double *sizes = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        sizes[i] = json_number_value(json_at(json_object_get(groups, names[i]), "n"));
    g_autofree bool *kept = mark_largest(sizes, count, MOST_GROUPS);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        if (!kept[i])
            continue;
        json_t *row = json_pack("{ss sf}", "name", names[i], "n", sizes[i]);
        const json_t *scores = json_at(json_object_get(groups, names[i]), "metrics");
        json_copy_keys(row, json_object_get(scores, metric), keys, G_N_ELEMENTS(keys));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *summary_details(const summary *run) {
    json_t *metrics = json_object();
    for (size_t i = 0; i < run->scores->len; i++) {
        const struct score *score = summary_score_at(run, i);
        json_t *shown = score_estimate(score), *bins = json_at(score->details, "distribution");
        json_object_set(shown, "curve", json_at(score->details, "curve"));
        json_object_set_new(shown, "distribution",
                            json_pack("{sO sO}", "edges", json_at(bins, "edges"), "counts",
                                      json_at(bins, "counts")));
        json_object_set_new(metrics, score->name, shown);
    }
    json_t *details = json_pack("{so}", "metrics", metrics);
    const json_t *confusion = first_detail(run, "confusion");
    if (json_at(confusion, "labels.0"))
        json_object_set_new(details, "confusion", commonest_classes(confusion));
    if (json_object_size(run->groups) > 0)
        json_object_update_new(
            details, json_pack("{so sI}", "groups",
                               largest_groups(run->groups, summary_score_at(run, 0)->name),
                               "group_count", (json_int_t)json_object_size(run->groups)));
    return details;
}
