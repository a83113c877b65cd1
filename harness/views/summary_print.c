#include "views/summary_print.h"

#include "base/terminal.h"
#include "views/display.h"
#include "views/table.h"

/* Past this many rows or columns a table is left to --json and the report. */
enum { WIDEST_MATRIX = 12, LONGEST_TABLE = 100 };

/* New: the score's further numbers, such as precision and recall, or why it has no value. */
static json_t *score_notes(const struct score *score) {
    g_autoptr(GString) notes = g_string_new(score->reason);
    const char *key;
    const json_t *detail;
    json_object_foreach (score->details, key, detail) {
        g_autofree char *text = format_cell(detail);
        if (json_is_number(detail))
            g_string_append_printf(notes, "%s %s  ", key, text);
    }
    if (json_at(score->details, "best_f1.f1")) {
        g_autofree char *f1 = format_cell(json_at(score->details, "best_f1.f1"));
        g_autofree char *threshold = format_cell(json_at(score->details, "best_f1.threshold"));
        g_string_append_printf(notes, "best F1 %s at %s", f1, threshold);
    }
    return json_string(notes->str);
}

static void print_scores(const summary *self) {
    g_autoptr(json_t) table =
        json_pack("[[sssss]]", "metric", "value", "stderr", "95% interval", "");
    for (size_t i = 0; i < self->scores->len; i++) {
        const struct score *score = summary_score_at(self, i);
        json_array_append_new(table, json_pack("[soooo]", score->name, json_finite(score->value),
                                               json_finite(score->standard_error),
                                               json_interval(score->low, score->high),
                                               score_notes(score)));
    }
    table_print(table, "lrrrl");
}

/* Prints a mapping of rows, each a mapping with the same keys. */
static void print_grid(const char *corner, json_t *rows) {
    if (json_object_size(rows) > LONGEST_TABLE)
        say("\n%zu %s rows: see --json\n", json_object_size(rows), corner);
    if (json_object_size(rows) > LONGEST_TABLE || json_object_size(rows) == 0)
        return;
    json_t *first = json_object_iter_value(json_object_iter(rows)), *row, *cell;
    g_autoptr(json_t) table = json_pack("[[s]]", corner);
    const char *name, *key;
    json_object_foreach (first, key, cell)
        json_array_append_new(json_array_get(table, 0), json_string(key));
    json_object_foreach (rows, name, row) {
        json_t *cells = json_pack("[s]", name);
        json_object_foreach (first, key, cell)
            json_array_append_new(cells, json_pack("O?", json_object_get(row, key)));
        json_array_append_new(table, cells);
    }
    say("\n");
    table_print(table, "l");
}

static void print_confusion(const json_t *confusion) {
    json_t *labels = json_at(confusion, "labels"), *label;
    if (json_array_size(labels) == 0 || json_array_size(labels) > WIDEST_MATRIX)
        return;
    g_autoptr(json_t) table = json_pack("[[s]]", "reference \\ prediction");
    json_array_extend(json_array_get(table, 0), labels);
    size_t i;
    json_array_foreach (labels, i, label) {
        json_t *cells = json_pack("[O]", label);
        json_array_extend(cells, json_array_get(json_at(confusion, "counts"), i));
        json_array_append_new(table, cells);
    }
    say("\n");
    table_print(table, "l");
}

static void print_groups(json_t *groups) {
    g_autoptr(json_t) rows = json_object();
    const char *label, *name;
    const json_t *group, *score;
    json_object_foreach (groups, label, group) {
        json_t *row = json_pack("{sO}", "n", json_at(group, "n"));
        json_object_foreach (json_at(group, "metrics"), name, score) {
            g_autofree char *figure = format_cell(json_at(score, "value"));
            g_autofree char *error = format_cell(json_at(score, "stderr"));
            json_object_set_new(row, name,
                                json_is_number(json_at(score, "stderr"))
                                    ? json_sprintf("%s (%s)", figure, error)
                                    : json_string(figure));
        }
        json_object_set_new(rows, label, row);
    }
    print_grid("group (stderr)", rows);
}

/* Prints "title: 3 ok, 1 timed out", without the zeros. */
static void print_counts(const char *title, json_t *counts) {
    g_autoptr(GString) line = g_string_new(NULL);
    const char *key;
    const json_t *count;
    json_object_foreach (counts, key, count) {
        g_autofree char *words = g_strdelimit(g_strdup(key), "_", ' ');
        if (json_integer_value(count) > 0)
            g_string_append_printf(line, "%s%lld %s", line->len ? ", " : "",
                                   json_integer_value(count), words);
    }
    if (line->len > 0)
        say("%s: %s\n", title, line->str);
}

static void print_verdicts(const summary *self) {
    const char *scorer;
    json_t *counts;
    json_object_foreach (self->scorer_verdicts, scorer, counts) {
        g_autofree char *title = g_strdup_printf("verdicts (%s)", scorer);
        print_counts(title, counts);
    }
    if (!self->scorer_verdicts)
        print_counts("verdicts", self->verdicts);
    json_int_t denied = json_integer_value(self->denied);
    if (denied > 0)
        say("denied by the sandbox: %lld sample%s failed on something that it refuses, such as a "
            "socket, a process or a file\n",
            denied, PLURAL(denied));
}

/* `whose` comes before each line. */
static void print_usage(const char *whose, const json_t *usage) {
    static const struct {
        const char *title;
        const char *figures[5][2]; /* a path, and the words after its number */
    } lines[] = {
        {"replies",
         {{"requested", "requested"},
          {"reused", "reused"},
          {"failed", "failed"},
          {"retries", "retries"},
          {"hidden", "with a key hidden in them"}}},
        {"tokens",
         {{"input_tokens", "in"},
          {"cached_tokens", "of them cached"},
          {"output_tokens", "out"},
          {"reasoning_tokens", "of them reasoning"}}},
        {"latency",
         {{"latency_ms.p50", "ms median"},
          {"latency_ms.p90", "ms p90"},
          {"latency_ms.p99", "ms p99"}}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t k = 0; k < G_N_ELEMENTS(lines[i].figures) && lines[i].figures[k][0]; k++) {
            const json_t *figure = json_at(usage, lines[i].figures[k][0]);
            g_autofree char *number = json_to_text(figure);
            if (json_is_number(figure))
                g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", number,
                                       lines[i].figures[k][1]);
        }
        if (line->len > 0)
            say("%s%s: %s\n", whose, lines[i].title, line->str);
    }
    const json_t *cost = json_at(usage, "cost");
    if (json_is_number(cost))
        say("%scost: %.4f\n", whose, json_number_value(cost));
    else if (cost)
        say("%scost: unknown, because the server reported no tokens or a shard had no price\n",
            whose);
    g_autofree char *dropped = json_to_text(json_at(usage, "dropped"));
    if (*dropped)
        say("not sent, because the %s refuses them: %s\n", *whose ? "judge" : "model",
            g_strdelimit(dropped, "\n", ' '));
}

void judge_usage_print(const json_t *usage) {
    g_autofree char *judges = describe_served_judges(usage);
    if (judges)
        say("judge served model: %s\n", judges);
    print_usage("judge ", usage);
}

char *describe_decision(const summary *self) {
    const json_t *found = self->against;
    if (!json_is_number(json_at(found, "difference")))
        return g_strdup(json_text_at(found, "verdict"));
    return g_strdup_printf(
        "%s\nThe difference is %+.4f on %lld of %zu items; its 95%% interval, which allows for "
        "stopping, is %+.4f to %+.4f.",
        json_text_at(found, "verdict"), number_or_nan(json_at(found, "difference")),
        json_integer_value(json_at(found, "n")), self->setup.count,
        number_or_nan(json_at(found, "ci95.0")), number_or_nan(json_at(found, "ci95.1")));
}

static void print_against(const summary *self) {
    g_autofree char *words = describe_decision(self);
    say("\n%s\n", words);
    if (summary_stopped_early(self))
        say("The run is not ranked; the same command with --resume completes it.\n");
    else if (self->complete)
        say("The run is complete, so `assay compare` can give a narrower one.\n");
}

void summary_print(const summary *self, bool json) {
    if (json) {
        g_autoptr(json_t) line = summary_to_json(self);
        json_print_line(line);
        return;
    }
    say("%s%s%s: %zu item%s%s\n\n", self->task ? self->task : "",
        self->task && self->model ? " / " : "", self->model ? self->model : "", self->items,
        PLURAL(self->items),
        self->complete                ? ""
        : summary_stopped_early(self) ? " (stopped early, so no intervals)"
                                      : " so far (incomplete)");
    print_scores(self);
    print_grid("class", first_detail(self, "classes"));
    print_confusion(first_detail(self, "confusion"));
    print_grid("group", first_detail(self, "rates"));
    print_groups(self->groups);
    say("\n");
    g_autoptr(json_t) counts = summary_counts(self);
    print_counts("samples", counts);
    print_verdicts(self);
    double tried = number_or_nan(json_at(self->sandbox, "solutions.tried"));
    double solved = number_or_nan(json_at(self->sandbox, "solutions.passed"));
    if (tried > 0)
        say("the task's own solutions: %.0f of %.0f pass here (%.4f)\n", solved, tried,
            solved / tried);
    if (self->on_error)
        say("--on-error %s applied to %zu sample%s\n", self->on_error, summary_gaps(self),
            PLURAL(summary_gaps(self)));
    if (self->run_dir)
        say("run: %s\n", self->run_dir);
    g_autofree char *served = describe_served_models(self);
    if (served)
        say("served model: %s\n", served);
    print_usage("", self->usage);
    judge_usage_print(self->judge_usage);
    if (self->against)
        print_against(self);
}
