#include "views/compare/compare.h"

#include "base/terminal.h"
#include "views/compare/pairing.h"
#include "store/statistics.h"
#include "store/summary.h"

#include <math.h>

enum { ITEMS_LISTED = 5 };

/* ---- The items that changed most ------------------------------------------------------------ */

static const double *item_scores(const scores *side, const char *metric) {
    const tm_table *table = tm_evaluator_item_scores(side->evaluator);
    for (size_t i = 0; table && i < table->count; i++)
        if (strcmp(table->names[i], metric) == 0)
            return table->columns[i].numbers;
    return NULL;
}

struct change {
    size_t item;
    double size;
};

static int largest_first(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->item < b->item ? -1 : 1;
}

/* New: the items whose score moved in the direction of `sign`; NULL without per-item scores. */
static json_t *changed_items(const pairing *pair, const char *metric, double sign) {
    const double *before = item_scores(pair->base, metric);
    const double *after = item_scores(pair->candidate, metric);
    if (!before || !after)
        return NULL;
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    for (size_t item = 0; item < pair->base->ids->len; item++) {
        const struct change change = {item, sign * (after[item] - before[item])};
        if (change.size > 0)
            g_array_append_val(changes, change);
    }
    g_array_sort(changes, largest_first);
    json_t *listed = json_array();
    for (size_t i = 0; i < MIN(changes->len, ITEMS_LISTED); i++) {
        const size_t item = g_array_index(changes, struct change, i).item;
        json_array_append_new(
            listed, json_pack("{s:s, s:o, s:o}", "id", pair->base->ids->pdata[item], "base",
                              json_finite(before[item]), "new", json_finite(after[item])));
    }
    return json_pack("{s:I, s:o}", "count", (json_int_t)changes->len, "items", listed);
}

/* ---- Verdicts ------------------------------------------------------------------------------- */

static const char *outcome_of(const tm_comparison *test, const char *metric) {
    if (isnan(test->p))
        return "untested";
    if (test->p >= SIGNIFICANCE)
        return "inconclusive";
    return test->difference * metric_direction(metric) > 0 ? "better" : "worse";
}

static json_t *verdict_of(const json_t *comparison, const tm_comparison *test, const char *metric) {
    const char *base = json_text_at(comparison, "base"),
               *candidate = json_text_at(comparison, "new");
    if (isnan(test->p))
        return json_sprintf("The difference in %s cannot be tested: %s.", metric, test->reason);
    if (test->p < SIGNIFICANCE) {
        g_autofree char *size = format_score(fabs(test->difference));
        return json_sprintf("%s is %s than %s on %s, by %s.", candidate, outcome_of(test, metric),
                            base, metric, size);
    }
    if (!(test->detectable > 0))
        return json_sprintf("%s and %s cannot be told apart on %s.", candidate, base, metric);
    g_autofree char *size = format_score(test->detectable);
    return json_sprintf("%s and %s cannot be told apart on %s: %lld items reliably show only a "
                        "difference of %s or more.",
                        candidate, base, metric, json_integer_value(json_at(comparison, "n")),
                        size);
}

static json_t *test_json(const tm_comparison *test) {
    json_t *interval = isnan(test->low)
                           ? json_null()
                           : json_pack("[o, o]", json_finite(test->low), json_finite(test->high));
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:s?, s:o, s:s*}", "base",
                     json_finite(test->base), "new", json_finite(test->candidate), "difference",
                     json_finite(test->difference), "stderr", json_finite(test->standard_error),
                     "ci95", interval, "p", json_finite(test->p), "test", test->test, "detectable",
                     json_finite(test->detectable), "reason", test->reason);
}

static bool add_metric(json_t *comparison, const pairing *pair, const char *metric, size_t index,
                       GError **error) {
    tm_comparison test;
    if (!pairing_test(pair, index, &test, error))
        return false;
    json_t *result = test_json(&test);
    const double direction = metric_direction(metric);
    json_object_update_new(result,
                           json_pack("{s:s, s:o, s:o*, s:o*}", "outcome", outcome_of(&test, metric),
                                     "verdict", verdict_of(comparison, &test, metric), "gained",
                                     changed_items(pair, metric, direction), "lost",
                                     changed_items(pair, metric, -direction)));
    json_object_set_new(json_object_get(comparison, "metrics"), metric, result);
    return true;
}

json_t *compare_scores(const scores *base, const scores *candidate, GError **error) {
    g_autoptr(pairing) pair = pairing_new(base, candidate, error);
    if (!pair)
        return NULL;
    const json_int_t paired = pair->base->ids->len;
    g_autoptr(json_t) comparison =
        json_pack("{s:i, s:O?, s:O, s:O, s:I, s:I, s:{}}", "format", FORMAT, "task",
                  json_at(base->summary, "task"), "base", json_at(base->summary, "model"), "new",
                  json_at(candidate->summary, "model"), "n", paired, "unpaired",
                  (json_int_t)base->ids->len + candidate->ids->len - 2 * paired, "metrics");
    g_autofree const char **metrics = scores_metric_names(base);
    for (size_t i = 0; metrics[i]; i++)
        if (!add_metric(comparison, pair, metrics[i], i, error))
            return NULL;
    return g_steal_pointer(&comparison);
}

/* ---- Printing ------------------------------------------------------------------------------- */

static void add_score(text_table *table, const json_t *number, bool with_sign) {
    const double value = number_or_nan(number);
    g_autofree char *text = format_score(value);
    text_table_add(table, "%s%s", with_sign && value > 0 ? "+" : "", text);
}

static void add_p(text_table *table, double p) {
    if (isnan(p))
        text_table_add(table, "-");
    else if (p < 0.0001)
        text_table_add(table, "<0.0001");
    else
        text_table_add(table, "%.4f", p);
}

static void print_tests(const json_t *comparison) {
    g_autoptr(text_table) table = text_table_new("lrrrlr");
    const char *const headings[] = {"metric",
                                    json_text_at(comparison, "base"),
                                    json_text_at(comparison, "new"),
                                    "difference",
                                    "95% interval",
                                    "p"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        text_table_add(table, "%s", headings[i]);
    const char *metric;
    const json_t *test;
    json_object_foreach (json_at(comparison, "metrics"), metric, test) {
        g_autofree char *interval = format_interval(json_at(test, "ci95"));
        text_table_add(table, "%s", metric);
        add_score(table, json_at(test, "base"), false);
        add_score(table, json_at(test, "new"), false);
        add_score(table, json_at(test, "difference"), true);
        text_table_add(table, "%s", interval);
        add_p(table, number_or_nan(json_at(test, "p")));
    }
    text_table_print(table);
}

static void print_changes(const json_t *comparison, const char *metric, const char *key) {
    const json_t *changes = json_at(summary_score(comparison, metric), key);
    const json_int_t count = json_integer_value(json_at(changes, "count"));
    if (count == 0)
        return;
    say("\n%lld item%s %s on %s%s\n", count, PLURAL(count), key, metric,
        count > ITEMS_LISTED ? "; the largest changes:" : ":");
    g_autoptr(text_table) table = text_table_new("lrr");
    text_table_add(table, "id");
    text_table_add(table, "%s", json_text_at(comparison, "base"));
    text_table_add(table, "%s", json_text_at(comparison, "new"));
    size_t i;
    const json_t *item;
    json_array_foreach (json_at(changes, "items"), i, item) {
        text_table_add(table, "%s", json_text_at(item, "id"));
        add_score(table, json_at(item, "base"), false);
        add_score(table, json_at(item, "new"), false);
    }
    text_table_print(table);
}

static void print_heading(const json_t *comparison) {
    const json_int_t count = json_integer_value(json_at(comparison, "n"));
    say("%s against %s, paired on %lld item%s\n", json_text_at(comparison, "new"),
        json_text_at(comparison, "base"), count, PLURAL(count));
    const json_int_t unpaired = json_integer_value(json_at(comparison, "unpaired"));
    if (unpaired > 0)
        say("Left out: %lld that only one of them has a score for.\n", unpaired);
    size_t i;
    const json_t *difference;
    json_array_foreach (json_at(comparison, "differences"), i, difference)
        say("Also differs: %s.\n", json_string_value(difference));
    say("\n");
}

void comparison_print(const json_t *comparison, bool json) {
    if (json) {
        json_print_line(comparison);
        return;
    }
    print_heading(comparison);
    print_tests(comparison);
    say("\n");
    json_t *metrics = json_at(comparison, "metrics");
    const char *metric;
    const json_t *test;
    json_object_foreach (metrics, metric, test)
        say("%s\n", json_text_at(test, "verdict"));
    const char *first = json_object_iter_key(json_object_iter(metrics));
    print_changes(comparison, first, "gained");
    print_changes(comparison, first, "lost");
}
