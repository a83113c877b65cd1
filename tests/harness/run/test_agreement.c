/*
 * On generated files, in any row order, `score` and `run` give the value that the generator knows,
 * or both refuse. Each case is its loop index's seed; a failure prints both commands' output.
 */
#include "support/test.h"

#include <math.h>

enum { CASES_OF_EACH_TIE = 12, MOST_SAMPLES = 3 };

/* What ties an output to its item. */
enum tie {
    IDS,
    POSITIONS_FROM_0,
    POSITIONS_FROM_1,
    SHARED_NUMBER,
    SHARED_UUID,
    QUESTION,
    QUESTION_BESIDE_ROW_NUMBERS,
    TOPIC_AND_NUMBER,
    /* These cannot match rows, and only show when they have been shuffled. */
    OWN_IDS,
    TOPIC,
    IDS_GIVEN_AFTERWARDS,
    TIE_COUNT
};

/* Each side's columns beside its text, by the letters that cell() knows. */
static const struct {
    const char *of_items, *of_outputs;
} columns[TIE_COUNT] = {
    [IDS] = {"ir", "ir"},
    [POSITIONS_FROM_0] = {"", "0"},
    [POSITIONS_FROM_1] = {"", "1"},
    [SHARED_NUMBER] = {"x", "x"},
    [SHARED_UUID] = {"u", "u"},
    [QUESTION] = {"q", "q"},
    [QUESTION_BESIDE_ROW_NUMBERS] = {"rq", "rq"},
    [TOPIC_AND_NUMBER] = {"tn", "tn"},
    [OWN_IDS] = {"", "i"},
    [TOPIC] = {"t", "t"},
    [IDS_GIVEN_AFTERWARDS] = {"Rq", "Rq"},
};

struct line {
    int item;
    enum { RIGHT, WRONG, FAILED } outcome;
};

struct table {
    bool outputs, csv;
    const char *columns;
    GArray *lines;
};

/* New: the cell of a line in the column with this letter, whose name is set too. */
static char *cell(const struct table *table, char letter, guint row, const char **name) {
    struct line line = g_array_index(table->lines, struct line, row);
    switch (letter) {
    case 'i':
        return *name = "id", g_strdup_printf("q%d", line.item);
    case '0':
    case '1':
        return *name = "id", g_strdup_printf("%d", line.item + letter - '0');
    case 'R':
    case 'r':
        return *name = letter == 'R' ? "id" : "row", g_strdup_printf("%u", row);
    case 'x':
        return *name = "idx", g_strdup_printf("%d", line.item);
    case 'u':
        return *name = "uuid", g_strdup_printf("%08x-beef", (guint)line.item * 2654435761U);
    case 'q':
        return *name = "question", g_strdup_printf("What is %*d?", line.item % 7 * 60, line.item);
    case 't':
        return *name = "topic", g_strdup_printf("topic %d", line.item % 3);
    case 'n':
        return *name = "number", g_strdup_printf("%d", line.item / 3);
    case 's':
        return *name = "stamp", g_strdup_printf("%s:%u", table->outputs ? "10" : "09", row);
    case 'e':
        return *name = "error", g_strdup(line.outcome == FAILED ? "timed out" : "");
    default:
        *name = table->outputs ? "output" : "answer";
        if (line.outcome == FAILED)
            return g_strdup("");
        return g_strdup_printf("%s %d", line.outcome == RIGHT ? "tree" : "bush", line.item);
    }
}

/* New: the file's name. */
static char *write_table(const struct table *table, bool gzip) {
    g_autoptr(GString) header = g_string_new("");
    g_autoptr(GString) text = g_string_new("");
    for (guint row = 0; row < table->lines->len; row++) {
        g_string_append(text, table->csv ? "" : "{");
        for (const char *letter = table->columns; *letter; letter++) {
            const char *name = NULL, *comma = letter[1] ? "," : "";
            g_autofree char *content = cell(table, *letter, row, &name);
            const char *quote = content[strspn(content, "0123456789")] ? "\"" : "";
            if (!row)
                g_string_append_printf(header, "%s%s", name, *comma ? comma : "\n");
            if (table->csv)
                g_string_append_printf(text, "%s%s", content, comma);
            else
                g_string_append_printf(text, "\"%s\":%s%s%s%s", name, quote,
                                       *content ? content : "null", quote, comma);
        }
        g_string_append(text, table->csv ? "\n" : "}\n");
    }
    g_autofree char *path =
        g_strconcat(table->outputs ? "outputs" : "items", table->csv ? ".csv" : ".jsonl", NULL);
    write_file(path, g_string_prepend(text, table->csv ? header->str : "")->str);
    if (gzip)
        outcome_free(shell("gzip -1 %s", path));
    return g_strconcat(path, gzip ? ".gz" : "", NULL);
}

/* Leaves the first line, so that an item of another topic is out of its place. */
static void shuffle(GArray *array, GRand *random) {
    struct line *lines = (struct line *)array->data, first = lines[0];
    lines[0] = lines[1];
    lines[1] = first;
    for (int i = (int)array->len - 1; i > 1; i--) {
        int other = g_rand_int_range(random, 1, i + 1);
        struct line moved = lines[i];
        lines[i] = lines[other];
        lines[other] = moved;
    }
}

/* Whether the outputs' numbers count their rows, while the items have them in another order. */
static bool may_be_row_numbers(const GArray *outputs, const GArray *items) {
    bool moved = false;
    for (guint i = 0; i < outputs->len; i++) {
        if (g_array_index(outputs, struct line, i).item != (int)i)
            return false;
        moved |= g_array_index(items, struct line, i).item != (int)i;
    }
    return moved;
}

static bool one_in(GRand *random, int chances) {
    return g_rand_int_range(random, 0, chances) == 0;
}

struct expected {
    bool refused;
    double sum; /* of the items' shares of right outputs; one that is missing or failed is wrong */
    int items, missing, failed;
};

static void check(const char *command, struct expected expected, const char *metric) {
    g_autoptr(outcome) result = shell("%s", command);
    ck_assert_msg(result->status == (expected.refused ? 2 : 0), "%s\nexit %d: %.1000s", command,
                  result->status, result->err);
    if (expected.refused) {
        assert_contains(result->err, "row");
        return;
    }
    g_autoptr(json_t) summary = json_loads(result->out, JSON_DISABLE_EOF_CHECK, NULL);
    const json_t *score = json_object_get(json_object_get(summary, "metrics"), metric);
    ck_assert_msg(fabs(number_at(score, "value") - expected.sum / expected.items) < 1e-9,
                  "%s\nexpected %g: %.1000s", command, expected.sum / expected.items, result->out);
    ck_assert_double_eq(number_at(summary, "n"), expected.items);
    ck_assert_double_eq(json_number_value(json_at(summary, "counts.missing")), expected.missing);
    ck_assert_double_eq(json_number_value(json_at(summary, "counts.error")), expected.failed);
}

START_TEST(score_and_run_agree_with_the_generator) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    enum tie tie = _i % TIE_COUNT;
    bool matches = tie < OWN_IDS, shuffled = !one_in(random, 3);
    bool repeats = matches && one_in(random, 2);
    bool gaps = matches && tie != POSITIONS_FROM_1 && one_in(random, 2);
    int count = one_in(random, 8) ? 2500 : g_rand_int_range(random, 8, 60);
    int limit = one_in(random, 4) ? g_rand_int_range(random, 1, count) : 0;

    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct line));
    g_autoptr(GArray) outputs = g_array_new(false, false, sizeof(struct line));
    struct expected expected = {!matches && shuffled, .items = limit ? limit : count};
    for (int item = 0; item < count; item++) {
        g_array_append_val(items, ((struct line){item}));
        int samples = repeats ? g_rand_int_range(random, 1, MOST_SAMPLES + 1) : 1;
        if (gaps && item && one_in(random, 6))
            samples = 0;
        bool counted = item < expected.items;
        expected.missing += counted && !samples;
        for (int i = 0; i < samples; i++) {
            struct line line = {item, one_in(random, 10)  ? FAILED
                                      : one_in(random, 2) ? WRONG
                                                          : RIGHT};
            g_array_append_val(outputs, line);
            expected.failed += counted && line.outcome == FAILED;
            expected.sum += counted && line.outcome == RIGHT ? 1.0 / samples : 0;
        }
    }
    if (shuffled)
        shuffle(outputs, random);
    /* Where the items' own order says nothing, it may change too. */
    if (matches && *columns[tie].of_items && !limit && one_in(random, 3))
        shuffle(items, random);
    expected.refused |= tie == SHARED_NUMBER && may_be_row_numbers(outputs, items);

    const char *stamp = one_in(random, 2) ? "s" : "";
    g_autofree char *of_items = g_strconcat(columns[tie].of_items, stamp, "a", NULL);
    g_autofree char *of_outputs = g_strconcat(stamp, columns[tie].of_outputs, "ae", NULL);
    struct table item_table = {false, one_in(random, 2), of_items, items};
    struct table output_table = {true, one_in(random, 2), of_outputs, outputs};
    g_autofree char *items_path = write_table(&item_table, one_in(random, 4));
    g_autofree char *outputs_path = write_table(&output_table, one_in(random, 4));

    const char *metric = repeats ? "pass@1" : "exact_match";
    g_autofree char *task =
        g_strdup_printf("name: t\ndata: %s\nmetrics: [%s]\n", items_path, metric);
    write_file("t.yaml", task);
    bool piped = one_in(random, 3);
    g_autofree char *pipe = piped ? g_strdup_printf("cat %s | ", outputs_path) : g_strdup("");
    g_autofree char *options =
        g_strdup_printf("%s --on-error wrong --json %s%.0d", piped ? "-" : outputs_path,
                        limit ? "--limit " : "", limit);
    g_autofree char *score =
        g_strdup_printf("%sassay score -m %s -r %s -p %s", pipe, metric, items_path, options);
    g_autofree char *run = g_strdup_printf("%sassay run t.yaml --outputs %s", pipe, options);
    check(score, expected, metric);
    check(run, expected, metric);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, score_and_run_agree_with_the_generator, 0,
                        TIE_COUNT * CASES_OF_EACH_TIE);
}
