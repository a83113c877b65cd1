#include "views/summary_print.h"

#include "base/terminal.h"

/* Past this many rows or columns a table is left to --json and the report. */
enum { WIDEST_MATRIX = 12, LONGEST_TABLE = 100 };

static char *format_value(const json_t *value) {
    if (json_is_string(value) || json_is_integer(value))
        return json_to_text(value);
    return format_score(number_or_nan(value));
}

static void add_value(text_table *table, const json_t *value) {
    g_autofree char *text = format_value(value);
    text_table_add(table, "%s", text);
}

/* The score's further numbers, such as precision and recall, or why it has no value. */
static void add_notes(text_table *table, json_t *score) {
    g_autoptr(GString) notes = g_string_new(json_text_at(score, "reason"));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (score, key, value) {
        g_autofree char *text = format_value(value);
        if (json_is_number(value) && !g_str_equal(key, "value") && !g_str_equal(key, "stderr"))
            g_string_append_printf(notes, "%s %s  ", key, text);
    }
    if (json_at(score, "best_f1.f1")) {
        g_autofree char *f1 = format_value(json_at(score, "best_f1.f1"));
        g_autofree char *threshold = format_value(json_at(score, "best_f1.threshold"));
        g_string_append_printf(notes, "best F1 %s at %s", f1, threshold);
    }
    text_table_add(table, "%s", notes->str);
}

static void print_metrics(json_t *metrics) {
    static const char *const headings[] = {"metric", "value", "stderr", "95% interval", ""};
    g_autoptr(text_table) table = text_table_new("lrrrl");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        text_table_add(table, "%s", headings[i]);
    const char *name = NULL;
    json_t *score = NULL;
    json_object_foreach (metrics, name, score) {
        text_table_add(table, "%s", name);
        add_value(table, json_at(score, "value"));
        add_value(table, json_at(score, "stderr"));
        g_autofree char *interval = format_interval(json_at(score, "ci95"));
        text_table_add(table, "%s", interval);
        add_notes(table, score);
    }
    text_table_print(table);
}

static text_table *labelled_table(const char *corner, size_t columns) {
    g_autofree char *alignment = g_strnfill(columns + 1, 'r');
    alignment[0] = 'l';
    text_table *table = text_table_new(alignment);
    text_table_add(table, "%s", corner);
    return table;
}

/* Prints a mapping of rows, each a mapping with the same keys. */
static void print_grid(const char *corner, json_t *rows) {
    json_t *first = json_object_iter_value(json_object_iter(rows));
    if (!first)
        return;
    say("\n");
    if (json_object_size(rows) > LONGEST_TABLE) {
        say("%zu %s rows: see --json\n", json_object_size(rows), corner);
        return;
    }
    g_autoptr(text_table) table = labelled_table(corner, json_object_size(first));
    const char *name = NULL;
    const char *key = NULL;
    json_t *row = NULL;
    json_t *cell = NULL;
    json_object_foreach (first, key, cell) {
        text_table_add(table, "%s", key);
    }
    json_object_foreach (rows, name, row) {
        text_table_add(table, "%s", name);
        json_object_foreach (first, key, cell) {
            add_value(table, json_object_get(row, key));
        }
    }
    text_table_print(table);
}

static void print_confusion(const json_t *confusion) {
    const json_t *labels = json_at(confusion, "labels");
    size_t size = json_array_size(labels);
    if (size == 0 || size > WIDEST_MATRIX)
        return;
    g_autoptr(text_table) table = labelled_table("reference \\ prediction", size);
    for (size_t column = 0; column < size; column++)
        add_value(table, json_array_get(labels, column));
    for (size_t row = 0; row < size; row++) {
        const json_t *counts = json_array_get(json_at(confusion, "counts"), row);
        add_value(table, json_array_get(labels, row));
        for (size_t column = 0; column < size; column++)
            add_value(table, json_array_get(counts, column));
    }
    say("\n");
    text_table_print(table);
}

/* A family's metrics share their details, so the first that has one speaks for all. */
static json_t *first_detail(json_t *metrics, const char *key) {
    const char *name = NULL;
    json_t *score = NULL;
    json_object_foreach (metrics, name, score) {
        if (json_object_get(score, key))
            return json_object_get(score, key);
    }
    return NULL;
}

static void print_groups(json_t *groups) {
    g_autoptr(json_t) rows = json_object();
    const char *label = NULL;
    const char *name = NULL;
    json_t *group = NULL;
    json_t *score = NULL;
    json_object_foreach (groups, label, group) {
        json_t *row = json_pack("{sO}", "n", json_at(group, "n"));
        json_object_foreach (json_at(group, "metrics"), name, score) {
            g_autofree char *value = format_value(json_at(score, "value"));
            g_autofree char *error = format_value(json_at(score, "stderr"));
            json_object_set_new(row, name,
                                json_is_number(json_at(score, "stderr"))
                                    ? json_sprintf("%s (%s)", value, error)
                                    : json_string(value));
        }
        json_object_set_new(rows, label, row);
    }
    print_grid("group (stderr)", rows);
}

/* "title: 3 ok, 1 empty", without the zeros. */
static void print_counts(const char *title, json_t *counts) {
    g_autoptr(GString) line = g_string_new(NULL);
    const char *key = NULL;
    json_t *count = NULL;
    json_object_foreach (counts, key, count) {
        g_autofree char *words = g_strdelimit(g_strdup(key), "_", ' ');
        if (json_integer_value(count) > 0)
            g_string_append_printf(line, "%s%lld %s", line->len ? ", " : "",
                                   json_integer_value(count), words);
    }
    if (line->len > 0)
        say("%s: %s\n", title, line->str);
}

static void print_heading(const json_t *summary) {
    const char *task = json_text_at(summary, "task");
    const char *model = json_text_at(summary, "model");
    json_int_t items = json_integer_value(json_at(summary, "n"));
    say("%s%s%s: %lld item%s%s\n\n", task ? task : "", task && model ? " / " : "",
        model ? model : "", items, PLURAL(items),
        json_is_false(json_at(summary, "complete")) ? " so far (incomplete)" : "");
}

void summary_print(const json_t *summary, bool json) {
    if (json) {
        json_print_line(summary);
        return;
    }
    json_t *metrics = json_at(summary, "metrics");
    print_heading(summary);
    print_metrics(metrics);
    print_grid("class", first_detail(metrics, "classes"));
    print_confusion(first_detail(metrics, "confusion"));
    print_grid("group", first_detail(metrics, "rates"));
    print_groups(json_at(summary, "groups"));
    say("\n");
    print_counts("samples", json_at(summary, "counts"));
    print_counts("verdicts", json_at(summary, "verdicts"));
    json_int_t gaps = json_integer_value(json_at(summary, "on_error.count"));
    if (gaps > 0)
        say("--on-error %s applied to %lld sample%s\n", json_text_at(summary, "on_error.policy"),
            gaps, PLURAL(gaps));
    if (json_at(summary, "run_dir"))
        say("run: %s\n", json_text_at(summary, "run_dir"));
}
