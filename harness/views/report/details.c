#include "views/report/details.h"

#include "store/summary.h"

enum { MOST_CLASSES = 24, MOST_GROUPS = 60 };

static const char *const estimate_keys[] = {"value", "ci95", "reason"};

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
        json_copy_keys(row, summary_score(json_object_get(groups, names[i]), metric), estimate_keys,
                       G_N_ELEMENTS(estimate_keys));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *metric_details(const json_t *score) {
    const json_t *bins = json_at(score, "distribution");
    json_t *details = json_pack(
        "{sO* so*}", "curve", json_at(score, "curve"), "distribution",
        json_pack("{sO sO}", "edges", json_at(bins, "edges"), "counts", json_at(bins, "counts")));
    json_copy_keys(details, score, estimate_keys, G_N_ELEMENTS(estimate_keys));
    return details;
}

json_t *summary_details(const json_t *summary) {
    json_t *metrics = json_object(), *confusion = NULL;
    const char *name;
    const json_t *score;
    json_object_foreach (json_at(summary, "metrics"), name, score) {
        json_object_set_new(metrics, name, metric_details(score));
        if (!confusion && json_at(score, "confusion.labels.0"))
            confusion = commonest_classes(json_at(score, "confusion"));
    }
    json_t *details = json_pack("{so so*}", "metrics", metrics, "confusion", confusion);
    const json_t *groups = json_at(summary, "groups");
    if (json_object_size(groups) > 0)
        json_object_update_new(details,
                               json_pack("{so sI}", "groups",
                                         largest_groups(groups, json_text_at(summary, "metric")),
                                         "group_count", (json_int_t)json_object_size(groups)));
    return details;
}
