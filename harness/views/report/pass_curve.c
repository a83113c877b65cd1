#include "views/report/pass_curve.h"

#include <stdint.h>

static bool is_gap(const char *outcome) {
    return g_str_equal(outcome, sample_status_name(SAMPLE_ERROR)) ||
           g_str_equal(outcome, sample_status_name(SAMPLE_MISSING));
}

/* Outcomes follow a run's first scorer, which among several need not be one that runs tests. */
static bool outcomes_are_verdicts(sample_index *run) {
    if (!run->run->verdicts)
        return false;
    g_auto(arena) memory = {0};
    for (size_t i = 0; i < run->samples->len; i++)
        if (!is_gap(sample_index_outcome(run, i)))
            return value_get(sample_index_line(run, i, &memory, NULL), "verdict") != NULL;
    return false;
}

/* Appends each scored item's verdicts and the offset of its end. Returns the fewest of any. */
static size_t gather_verdicts(const sample_index *run, bool skip_gaps, GArray *verdicts,
                              GArray *ends) {
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < run->items->len; i++) {
        const struct indexed_item *item = sample_index_item(run, i);
        const size_t start = verdicts->len;
        for (size_t line = item->first; line < item->first + item->count; line++) {
            const char *outcome = sample_index_outcome(run, line);
            const double passed = g_str_equal(outcome, "passed");
            if (!skip_gaps || !is_gap(outcome))
                g_array_append_val(verdicts, passed);
        }
        const size_t end = verdicts->len;
        if (end > start) {
            g_array_append_val(ends, end);
            fewest = MIN(fewest, end - start);
        }
    }
    return fewest;
}

static json_t *curve_point(const tm_batch *batch, size_t k) {
    g_autofree char *name = g_strdup_printf("pass@%zu", k);
    const tm_settings settings = {.roles = TM_ROLE(TM_VERDICT), .jobs = 1};
    tm_error error;
    tm_evaluator *evaluator = tm_evaluator_new((const char *[]){name}, 1, &settings, &error);
    if (!evaluator)
        return NULL;
    const tm_result *result =
        tm_evaluator_add(evaluator, batch, &error) ? tm_evaluator_finish(evaluator, &error) : NULL;
    json_t *point = result ? json_from_node(result->metrics->first) : NULL;
    json_object_del(point, "signature");
    json_object_set_new(point, "k", json_integer((json_int_t)k));
    tm_evaluator_free(evaluator);
    return point;
}

json_t *pass_curve(sample_index *run) {
    static const size_t usual[] = {1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000};
    if (!outcomes_are_verdicts(run))
        return NULL;
    g_autoptr(GArray) verdicts = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) offsets = g_array_new(FALSE, TRUE, sizeof(size_t));
    g_array_set_size(offsets, 1);
    const bool skip_gaps = g_strcmp0(run->run->on_error, "skip") == 0;
    const size_t fewest = gather_verdicts(run, skip_gaps, verdicts, offsets);
    tm_batch batch = {.items = offsets->len - 1, .samples = (const size_t *)offsets->data};
    batch.columns[TM_VERDICT].numbers = (const double *)verdicts->data;
    json_t *curve = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && usual[i] < fewest; i++)
        json_array_append_new(curve, curve_point(&batch, usual[i]));
    json_array_append_new(curve, curve_point(&batch, fewest));
    return curve;
}
