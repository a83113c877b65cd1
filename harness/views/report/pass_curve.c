#include "views/report/pass_curve.h"

#include <stdint.h>

/* Appends each scored item's verdicts and the offset of its end. Returns the fewest of any. */
static size_t gather_verdicts(const samples *run, bool skip_gaps, GArray *verdicts, GArray *ends) {
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < run->items->len; i++) {
        const struct sample_item *item = samples_item(run, i);
        const size_t start = verdicts->len;
        for (size_t line = item->first; line < item->first + item->count; line++) {
            const char *outcome = run->outcomes->pdata[line];
            const double passed = g_str_equal(outcome, "passed");
            if (!skip_gaps || !(g_str_equal(outcome, "error") || g_str_equal(outcome, "missing")))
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

json_t *pass_curve(const json_t *summary, const samples *run) {
    static const size_t usual[] = {1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000};
    if (!run || !json_at(summary, "verdicts"))
        return NULL;
    g_autoptr(GArray) verdicts = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) offsets = g_array_new(FALSE, TRUE, sizeof(size_t));
    g_array_set_size(offsets, 1);
    const bool skip_gaps = g_strcmp0(json_text_at(summary, "on_error.policy"), "skip") == 0;
    const size_t fewest = gather_verdicts(run, skip_gaps, verdicts, offsets);
    tm_batch batch = {.items = offsets->len - 1, .samples = (const size_t *)offsets->data};
    batch.columns[TM_VERDICT].numbers = (const double *)verdicts->data;
    json_t *curve = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && usual[i] < fewest; i++)
        json_array_append_new(curve, curve_point(&batch, usual[i]));
    json_array_append_new(curve, curve_point(&batch, fewest));
    return curve;
}
