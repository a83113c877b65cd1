#include "views/compare/compare.h"

#include "base/terminal.h"

#include <math.h>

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
    const json_t *changes = json_at(json_object_get(json_at(comparison, "metrics"), metric), key);
    const json_int_t count = json_integer_value(json_at(changes, "count"));
    if (count == 0)
        return;
    say("\n%lld item%s %s on %s%s\n", count, PLURAL(count), key, metric,
        (size_t)count > json_array_size(json_at(changes, "items")) ? "; the largest changes:"
                                                                   : ":");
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
