#include "views/compare/compare.h"

#include "base/terminal.h"
#include "views/compare/correction.h"
#include "views/compare/pairing.h"
#include "views/markup.h"
#include "views/table.h"

#include <math.h>

/* Rows of groups. GitHub takes no comment of over 65,536 characters. */
enum { UNFOLDED_GROUPS = 8, MARKDOWN_GROUPS = 250, FEWEST_GROUPS = 5 };

static json_t *p_cell(double p) {
    if (isnan(p))
        return json_string("untested");
    /* Rounding must not carry it across the level that decides. */
    if (p < SIGNIFICANCE)
        p = fmin(p, SIGNIFICANCE - 0.0001);
    return p < 0.0001 ? json_string("<0.0001") : json_sprintf("%.4f", p);
}

/* Adds a test's scores, their difference, its interval and its p-value to a row. */
static json_t *with_figures(json_t *row, const json_t *test) {
    const double difference = number_or_nan(json_at(test, "difference"));
    g_autofree char *size = format_score(difference);
    const json_t *p = json_at(test, json_at(test, "p_corrected") ? "p_corrected" : "p");
    g_autoptr(json_t) cells =
        json_pack("[OOs+Oo]", json_at(test, "base"), json_at(test, "new"),
                  difference > 0 ? "+" : "", size, json_at(test, "ci95"), p_cell(number_or_nan(p)));
    json_array_extend(row, cells);
    return row;
}

/* ---- Two runs ------------------------------------------------------------------------------- */

static void print_tests(const json_t *comparison) {
    g_autoptr(json_t) table =
        json_pack("[[sOOsss]]", "metric", json_at(comparison, "base"), json_at(comparison, "new"),
                  "difference", "95% interval", "p");
    const char *metric;
    const json_t *test;
    json_object_foreach (json_at(comparison, "metrics"), metric, test)
        json_array_append_new(table, with_figures(json_pack("[s]", metric), test));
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
    const bool is_neutral = json_is_null(json_at(json_object_iter_value(first), "lower_is_better"));
    const char *verb = !is_neutral ? key : g_str_equal(key, "gained") ? "rose" : "fell";
    say("\n%lld item%s %s on %s%s\n", count, PLURAL(count), verb, json_object_iter_key(first),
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

/* ---- Several tasks -------------------------------------------------------------------------- */

#define ALIGNMENT "llrrrrlrl"

static json_t *new_table(const json_t *outcome, const char *corner) {
    return json_pack("[[sssOOssss]]", corner, "metric", "items", json_at(outcome, "base"),
                     json_at(outcome, "new"), "difference", "95% interval",
                     json_at(outcome, "outcome") ? "corrected p" : "p", "outcome");
}

static void add_row(json_t *table, const char *label, const char *metric, const json_t *count,
                    const json_t *test) {
    const bool lower = json_is_true(json_at(test, "lower_is_better"));
    json_t *row = with_figures(json_pack("[ss+O]", label, metric, lower ? " ↓" : "", count), test);
    json_array_append_new(
        row, json_pack("{sO sb}", "text", json_at(test, "outcome"), "bold", is_finding(test)));
    json_array_append_new(table, row);
}

static json_t *task_table(const json_t *outcome) {
    json_t *table = new_table(outcome, "task");
    size_t i;
    const char *metric;
    const json_t *each, *test;
    json_array_foreach (json_at(outcome, "tasks"), i, each)
        json_object_foreach (json_at(each, "metrics"), metric, test)
            add_row(table, json_text_at(each, "task"), metric, json_at(each, "n"), test);
    return table;
}

struct group_test {
    const char *group, *metric;
    const json_t *test;
};

/* Those with no test come last. */
static int order_by(const char *key, const struct group_test *left,
                    const struct group_test *right) {
    const double a = fmin(2, number_or_nan(json_at(left->test, key)));
    const double b = fmin(2, number_or_nan(json_at(right->test, key)));
    return (a > b) - (a < b);
}

static int clearest_first(const void *left, const void *right) {
    const int order = order_by("p_corrected", left, right);
    return order ? order : order_by("p", left, right);
}

struct group_table {
    json_t *table;
    char *title;
};

/* New: a task's groups, the clearest differences first. It has `most` rows, or with 0 a row for
 * each finding. Both are NULL where there is no row. */
static struct group_table group_table(const json_t *outcome, const json_t *task, size_t most) {
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(struct group_test));
    struct group_test each;
    const json_t *whole;
    size_t findings = 0;
    json_object_foreach (json_at(task, "metrics"), each.metric, whole) {
        json_object_foreach (json_at(whole, "groups"), each.group, each.test) {
            g_array_append_val(tests, each);
            findings += is_finding(each.test);
        }
    }
    g_array_sort(tests, clearest_first);
    const size_t shown = MIN(tests->len, most ? most : findings);
    if (shown == 0)
        return (struct group_table){0};
    json_t *table = new_table(outcome, "group");
    for (size_t i = 0; i < shown; i++) {
        each = g_array_index(tests, struct group_test, i);
        add_row(table, each.group, each.metric, json_at(each.test, "n"), each.test);
    }
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s by group: %zu of %u differ%s", json_text_at(task, "task"), findings,
                    tests->len, findings == 1 ? "s" : "");
    if (shown < tests->len)
        g_string_append_printf(title, " (%zu shown; --task or --json has more)", shown);
    return (struct group_table){table, g_string_free(title, false)};
}

/* Adds a sentence for each way in which the runs differ, with the tasks on which they do. */
static void add_differences(json_t *remarks, const json_t *tasks) {
    g_autoptr(json_t) where = json_object();
    size_t i, k;
    const json_t *each, *difference, *names;
    json_array_foreach (tasks, i, each) {
        json_array_foreach (json_at(each, "differences"), k, difference) {
            json_object_update_missing_new(where,
                                           json_pack("{s[]}", json_string_value(difference)));
            json_array_append(json_object_get(where, json_string_value(difference)),
                              json_at(each, "task"));
        }
    }
    const char *what;
    json_object_foreach (where, what, names) {
        g_autofree char *lines = json_to_text(names);
        g_autoptr(GString) list = g_string_new(lines);
        g_string_replace(list, "\n", ", ", 0);
        const bool is_all = json_array_size(names) == json_array_size(tasks);
        json_array_append_new(remarks, json_sprintf("Also differs%s%s: %s.", is_all ? "" : " on ",
                                                    is_all ? "" : list->str, what));
    }
}

/* New: sentences on what was left out or not tested, and on what else sets the runs apart. */
static json_t *remarks_of(const json_t *outcome) {
    json_t *remarks = json_array();
    size_t i;
    const char *metric;
    const json_t *each, *test;
    json_array_foreach (json_at(outcome, "left_out"), i, each)
        json_array_append_new(remarks, json_sprintf("Left out: %s: %s.", json_text_at(each, "task"),
                                                    json_text_at(each, "reason")));
    json_array_foreach (json_at(outcome, "tasks"), i, each) {
        const json_int_t unpaired = json_integer_value(json_at(each, "unpaired"));
        if (unpaired > 0)
            json_array_append_new(
                remarks, json_sprintf("Left out: %lld item%s of %s that only one has a score for.",
                                      unpaired, PLURAL(unpaired), json_text_at(each, "task")));
        json_object_foreach (json_at(each, "metrics"), metric, test)
            if (g_str_equal(json_text_at(test, "outcome"), "untested"))
                json_array_append(remarks, json_at(test, "verdict"));
    }
    add_differences(remarks, json_at(outcome, "tasks"));
    return remarks;
}

static const char *method_of(const json_t *outcome) {
    return json_at(outcome, "outcome")
               ? "Tests are paired, and p is corrected for the number of tasks and groups (Holm), "
                 "so the chance of any false finding is at most 5%. Intervals are not corrected."
               : "Tests are paired, at the 5% level, with no correction for their number.";
}

static void print_names(const json_t *outcome) {
    say("%s\n\n", json_text_at(outcome, "verdict"));
    g_autoptr(json_t) table = task_table(outcome), remarks = remarks_of(outcome);
    table_print(table, ALIGNMENT);
    const json_t *tasks = json_at(outcome, "tasks"), *each;
    size_t i;
    json_array_foreach (tasks, i, each) {
        struct group_table groups =
            group_table(outcome, each, json_array_size(tasks) == 1 ? SIZE_MAX : 0);
        if (!groups.table)
            continue;
        say("\n%s\n\n", groups.title);
        table_print(groups.table, ALIGNMENT);
        json_decref(groups.table);
        g_free(groups.title);
    }
    say("\n");
    json_array_foreach (remarks, i, each)
        say("%s\n", json_string_value(each));
    say("%s\n", method_of(outcome));
}

static void print_markdown_groups(const json_t *outcome) {
    const json_t *tasks = json_at(outcome, "tasks"), *each;
    size_t i, grouped = 0;
    json_array_foreach (tasks, i, each)
        grouped +=
            json_object_size(json_at(
                json_object_iter_value(json_object_iter(json_at(each, "metrics"))), "groups")) > 0;
    json_array_foreach (grouped ? tasks : NULL, i, each) {
        struct group_table groups =
            group_table(outcome, each, MAX(FEWEST_GROUPS, MARKDOWN_GROUPS / grouped));
        if (!groups.table)
            continue;
        const bool folded = (json_array_size(groups.table) - 1) * grouped > UNFOLDED_GROUPS;
        if (folded)
            markdown_fold(groups.title);
        else
            markdown_heading(4, groups.title);
        markdown_table(groups.table, ALIGNMENT);
        say("\n");
        if (folded)
            markdown_unfold();
        json_decref(groups.table);
        g_free(groups.title);
    }
}

static void print_markdown(const json_t *outcome) {
    g_autoptr(json_t) verdict =
        json_pack("{sO sb}", "text", json_at(outcome, "verdict"), "bold", true);
    g_autoptr(json_t) table = task_table(outcome), remarks = remarks_of(outcome);
    g_autoptr(json_t) method = json_string(method_of(outcome));
    markdown_paragraph(verdict);
    markdown_table(table, ALIGNMENT);
    say("\n");
    markdown_list(remarks);
    print_markdown_groups(outcome);
    markdown_paragraph(method);
}

/* New: a comparison of two runs in the shape of several, with its metrics' verdicts in one. */
static json_t *as_one_task(const json_t *comparison) {
    g_autoptr(GString) verdict = g_string_new(NULL);
    const char *metric;
    const json_t *test;
    json_object_foreach (json_at(comparison, "metrics"), metric, test)
        if (verdict->len == 0 || is_finding(test))
            g_string_append_printf(verdict, "%s ", json_text_at(test, "verdict"));
    return json_pack("{sO sO ss s[O]}", "base", json_at(comparison, "base"), "new",
                     json_at(comparison, "new"), "verdict", verdict->str, "tasks", comparison);
}

const char *const comparison_formats[] = {"table", "json", "markdown", NULL};

void comparison_print_as(const json_t *comparison, const char *format) {
    const bool of_names = json_at(comparison, "tasks");
    g_autoptr(json_t) wrapped = of_names ? NULL : as_one_task(comparison);
    if (g_str_equal(format, "markdown"))
        print_markdown(of_names ? comparison : wrapped);
    else if (of_names && g_str_equal(format, "table"))
        print_names(comparison);
    else
        comparison_print(comparison, g_str_equal(format, "json"));
}
