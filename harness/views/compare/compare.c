#include "views/compare/compare.h"

#include "base/terminal.h"
#include "views/compare/pairing.h"

#include <math.h>

/* New: the items whose score moved in the direction of `sign`; NULL without per-item scores. */
static json_t *changed_items(const pairing *pair, size_t measure, int sign) {
    const double *before = statistics_item_scores(pair->base, measure);
    const double *after = statistics_item_scores(pair->candidate, measure);
    if (!before || !after)
        return NULL;
    const tm_changes changes = tm_find_changes(before, after, pair->base->ids->len, sign);
    const size_t *largest = changes.largest;
    json_t *listed = json_array();
    for (size_t i = 0; i < MIN(changes.count, TM_LARGEST_CHANGES); i++)
        json_array_append_new(listed,
                              json_pack("{ss so so}", "id", pair->base->ids->pdata[largest[i]],
                                        "base", json_finite(before[largest[i]]), "new",
                                        json_finite(after[largest[i]])));
    return json_pack("{sI so}", "count", (json_int_t)changes.count, "items", listed);
}

static json_t *verdict_of(const json_t *comparison, const tm_comparison *test, const char *metric,
                          const char *outcome) {
    const char *base = json_text_at(comparison, "base");
    const char *candidate = json_text_at(comparison, "new");
    if (isnan(test->p))
        return json_sprintf("The difference in %s cannot be tested: %s.", metric, test->reason);
    if (test->p < SIGNIFICANCE) {
        g_autofree char *size = format_score(fabs(test->difference));
        return json_sprintf("%s is %s than %s on %s, by %s.", candidate, outcome, base, metric,
                            size);
    }
    g_autofree char *opening =
        g_strdup_printf("%s and %s cannot be told apart on %s", candidate, base, metric);
    if (!(test->detectable > 0))
        return json_sprintf("%s.", opening);
    const json_int_t count = json_integer_value(json_at(comparison, "n"));
    const char *verb = count == 1 ? "shows" : "show";
    if (isinf(test->detectable))
        return json_sprintf("%s: %lld item%s reliably %s no difference, however large.", opening,
                            count, PLURAL(count), verb);
    g_autofree char *size = format_score(test->detectable);
    return json_sprintf("%s: %lld item%s reliably %s only a difference of %s or more.", opening,
                        count, PLURAL(count), verb, size);
}

static bool add_test(json_t *comparison, const pairing *pair, size_t index, GError **error) {
    tm_comparison test;
    if (!pairing_test(pair, index, &test, error))
        return false;
    const struct measure *measure = statistics_measure(pair->base, index);
    json_t *lower = measure_prefers_lower(measure);
    const int direction = json_is_true(lower) ? -1 : 1;
    const char *outcome = tm_comparison_outcome(&test, json_is_null(lower) ? 0 : direction);

    json_t *result =
        json_pack("{so so so so so so ss? so ss*}", "base", json_finite(test.base), "new",
                  json_finite(test.candidate), "difference", json_finite(test.difference), "stderr",
                  json_finite(test.standard_error), "ci95", json_interval(test.low, test.high), "p",
                  json_finite(test.p), "test", test.test, "detectable",
                  json_finite(test.detectable), "reason", test.reason);
    json_object_update_new(result, json_pack("{so ss so so* so*}", "lower_is_better", lower,
                                             "outcome", outcome, "verdict",
                                             verdict_of(comparison, &test, measure->name, outcome),
                                             "gained", changed_items(pair, index, direction),
                                             "lost", changed_items(pair, index, -direction)));
    json_object_set_new(json_at(comparison, "metrics"), measure->name, result);
    return true;
}

json_t *compare_statistics(const char *task, struct contender base, struct contender candidate,
                           GError **error) {
    const GArray *measures = base.statistics->measures;
    bool alike = measures->len == candidate.statistics->measures->len;
    for (size_t i = 0; alike && i < measures->len; i++)
        alike = g_str_equal(statistics_measure(base.statistics, i)->name,
                            statistics_measure(candidate.statistics, i)->name);
    if (!alike) {
        bad_input(error, "%s and %s were scored with different metrics; choose some with -m",
                  base.name, candidate.name);
        return NULL;
    }
    g_auto(pairing) pair = {0};
    if (!pairing_init(&pair, base.statistics, candidate.statistics, error))
        return NULL;
    const json_int_t paired = pair.base->ids->len;
    const json_int_t both = (json_int_t)base.statistics->ids->len + candidate.statistics->ids->len;
    g_autoptr(json_t) comparison =
        json_pack("{si ss? ss ss sI sI s{}}", "format", FORMAT, "task", task, "base", base.name,
                  "new", candidate.name, "n", paired, "unpaired", both - 2 * paired, "metrics");
    for (size_t i = 0; i < measures->len; i++)
        if (!add_test(comparison, &pair, i, error))
            return NULL;
    return g_steal_pointer(&comparison);
}
