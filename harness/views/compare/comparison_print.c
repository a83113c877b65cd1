#include "views/compare/compare.h"

#include "base/terminal.h"
#include "views/compare/pairing.h"
#include "views/table.h"

#include <math.h>

static json_t *p_cell(double p) {
    if (isnan(p))
        return json_string("untested");
    /* Rounding must not carry it across the level that decides. */
    if (p < SIGNIFICANCE)
        p = fmin(p, SIGNIFICANCE - 0.0001);
    return p < 0.0001 ? json_string("<0.0001") : json_sprintf("%.4f", p);
}

static void print_tests(const json_t *comparison) {
    g_autoptr(json_t) table =
        json_pack("[[sOOsss]]", "metric", json_at(comparison, "base"), json_at(comparison, "new"),
                  "difference", "95% interval", "p");
    const char *metric;
    const json_t *test;
    json_object_foreach (json_at(comparison, "metrics"), metric, test) {
        const double difference = number_or_nan(json_at(test, "difference"));
        g_autofree char *size = format_score(difference);
        json_array_append_new(table, json_pack("[sOOs+Oo]", metric, json_at(test, "base"),
                                               json_at(test, "new"), difference > 0 ? "+" : "",
                                               size, json_at(test, "ci95"),
                                               p_cell(number_or_nan(json_at(test, "p")))));
    }
    table_print(table, "lrrrlr");
    say("\n");
    json_object_foreach (json_at(comparison, "metrics"), metric, test)
        say("%s\n", json_text_at(test, "verdict"));
}

/* The items that "gained" or "lost" on the first metric. */
static void print_changes(const json_t *comparison, const char *key) {
    void *first = json_object_iter(json_at(comparison, "metrics"));
    const json_t *changes = json_at(json_object_iter_value(first), key),
                 *items = json_at(changes, "items"), *item;
    const json_int_t count = json_integer_value(json_at(changes, "count"));
    if (count == 0)
        return;
    say("\n%lld item%s %s on %s%s\n", count, PLURAL(count), key, json_object_iter_key(first),
        (size_t)count > json_array_size(items) ? "; the largest changes:" : ":");
    g_autoptr(json_t) table =
        json_pack("[[sOO]]", "id", json_at(comparison, "base"), json_at(comparison, "new"));
    size_t i;
    json_array_foreach (items, i, item)
        json_array_append_new(table, json_pack("[OOO]", json_at(item, "id"), json_at(item, "base"),
                                               json_at(item, "new")));
    table_print(table, "l");
}

void comparison_print(const json_t *comparison, bool json) {
    if (json) {
        json_print_line(comparison);
        return;
    }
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
    print_tests(comparison);
    print_changes(comparison, "gained");
    print_changes(comparison, "lost");
}
