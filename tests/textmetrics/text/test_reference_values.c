/* The reference tools' values for real outputs, from expected.json. */
#include "support/text_scores.h"

#include <math.h>

/* The predictions, and each one's references in turn. */
typedef struct {
    GPtrArray *predictions, *references;
} corpus;

static corpus corpus_new(void) {
    return (corpus){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
}

static void corpus_clear(corpus *self) {
    g_ptr_array_unref(self->predictions);
    g_ptr_array_unref(self->references);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(corpus, corpus_clear)

static char *read_data(const char *name) {
    g_autofree char *path = reference_data(name);
    return read_file(path);
}

static json_t *read_expected(void) {
    g_autofree char *text = read_data("expected.json");
    return json_loads(text, 0, NULL);
}

/* Not g_strsplit: under ASan its time grows with the square of the text. */
static GPtrArray *read_lines(const char *name) {
    g_autofree char *text = read_data(name);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const char *last = text + strlen(text);
    for (const char *line = text, *end; (end = memchr(line, '\n', last - line)); line = end + 1)
        g_ptr_array_add(lines, g_strndup(line, end - line));
    return lines;
}

static json_t *read_records(const char *name) {
    g_autoptr(GPtrArray) lines = read_lines(name);
    json_t *records = json_array();
    for (size_t i = 0; i < lines->len; i++)
        json_array_append_new(records, json_loads(lines->pdata[i], 0, NULL));
    return records;
}

/* Rows with a prediction and as many references each. */
static corpus read_corpus(const char *name) {
    g_autoptr(json_t) rows = read_records(name);
    corpus texts = corpus_new();
    size_t i, j;
    json_t *row, *reference;
    json_array_foreach (rows, i, row) {
        g_ptr_array_add(texts.predictions, g_strdup(json_text_at(row, "prediction")));
        json_array_foreach (json_at(row, "references"), j, reference)
            g_ptr_array_add(texts.references, g_strdup(json_string_value(reference)));
    }
    return texts;
}

static double value_of(const corpus *texts, const char *metric, tm_settings settings) {
    size_t rows = texts->predictions->len;
    g_autoptr(json_t) score = score_texts(
        metric, settings, (const char **)texts->predictions->pdata,
        (const char **)texts->references->pdata, rows, texts->references->len / rows, NULL);
    return number_at(score, "value");
}

/* Checks each number of a map from metrics to values. */
static void check_values(const corpus *texts, tm_settings settings, json_t *expected) {
    const char *metric;
    json_t *wanted;
    ck_assert_uint_gt(json_object_size(expected), 0);
    json_object_foreach (expected, metric, wanted) {
        if (!json_is_number(wanted))
            continue;
        double value = value_of(texts, metric, settings);
        ck_assert_msg(fabs(value - json_number_value(wanted)) < 1e-12, "%s is %.17g, not %.17g",
                      metric, value, json_number_value(wanted));
    }
}

static void check_rouge(const corpus *texts, json_t *expected) {
    check_values(texts, (tm_settings){.compat = true}, json_object_get(expected, "rouge-score"));
    check_values(texts, (tm_settings){.compat = true, .stem = true},
                 json_object_get(expected, "rouge-score, stemmed"));
}

static void break_lines(GPtrArray *texts) {
    for (size_t i = 0; i < texts->len; i++)
        for (char *stop = texts->pdata[i]; (stop = strstr(stop, " . ")); stop += 3)
            stop[2] = '\n';
}

START_TEST(cnndm) {
    need_reference_data();
    g_autoptr(json_t) all = read_expected();
    json_t *expected = json_at(all, "cnndm");
    g_auto(corpus) texts = {read_lines("cnndm/simcls.txt"), read_lines("cnndm/reference.txt")};
    check_rouge(&texts, expected);
    check_values(&texts, (tm_settings){0}, expected);
    ck_assert_double_eq_tol(value_of(&texts, "rougeLsum", (tm_settings){0}), 0.421, 0.005);
    break_lines(texts.predictions);
    break_lines(texts.references);
    check_values(&texts, (tm_settings){.compat = true},
                 json_object_get(expected, "rouge-score, newline after each \" . \""));
}
END_TEST

static corpus read_system(const char *system, const json_t *items) {
    g_autofree char *name = g_strdup_printf("realsumm/outputs/%s.jsonl", system);
    g_autoptr(json_t) outputs = read_records(name);
    corpus texts = corpus_new();
    size_t i, j;
    json_t *output, *item;
    json_array_foreach (outputs, i, output) {
        g_ptr_array_add(texts.predictions, g_strdup(json_text_at(output, "prediction")));
        json_array_foreach (items, j, item)
            if (json_equal(json_object_get(item, "id"), json_object_get(output, "id")))
                g_ptr_array_add(texts.references, g_strdup(json_text_at(item, "reference")));
    }
    return texts;
}

START_TEST(realsumm) {
    need_reference_data();
    g_autoptr(json_t) all = read_expected();
    g_autoptr(json_t) items = read_records("realsumm/items.jsonl");
    const char *system;
    json_t *expected;
    ck_assert_uint_eq(json_object_size(json_at(all, "realsumm")), 14);
    json_object_foreach (json_at(all, "realsumm"), system, expected) {
        g_auto(corpus) texts = read_system(system, items);
        check_rouge(&texts, expected);
        check_values(&texts, (tm_settings){.compat = true}, json_at(expected, "rouge-metric"));
    }
}
END_TEST

START_TEST(squality_and_squad) {
    need_reference_data();
    g_autoptr(json_t) all = read_expected();
    g_auto(corpus) stories = read_corpus("squality/bart-dpr.jsonl");
    check_values(&stories, (tm_settings){.compat = true}, json_at(all, "squality.rouge-score"));
    g_auto(corpus) answers = read_corpus("squad/bert-ensemble.jsonl");
    g_autoptr(json_t) expected = json_pack("{sOsO}", "squad_em", json_at(all, "squad.exact_match"),
                                           "squad_f1", json_at(all, "squad.f1"));
    check_values(&answers, (tm_settings){.compat = true}, expected);
}
END_TEST

static GPtrArray *read_translation(const char *system, const char *name) {
    g_autofree char *file = g_strdup_printf("wmt22/%.5s.%s.txt", system, name);
    return read_lines(file);
}

START_TEST(wmt22) {
    need_reference_data();
    g_autoptr(json_t) all = read_expected();
    const char *system;
    json_t *expected;
    ck_assert_uint_eq(json_object_size(json_at(all, "wmt22")), 4);
    json_object_foreach (json_at(all, "wmt22"), system, expected) {
        g_auto(corpus) one = {read_translation(system, system + strlen("de-en.")),
                              read_translation(system, "refA")};
        g_autoptr(GPtrArray) second = read_translation(system, "refB");
        g_auto(corpus) two = {g_ptr_array_ref(one.predictions), g_ptr_array_new()};
        for (size_t i = 0; i < second->len; i++) {
            g_ptr_array_add(two.references, one.references->pdata[i]);
            g_ptr_array_add(two.references, second->pdata[i]);
        }
        check_values(&one, (tm_settings){0}, json_object_get(expected, "refA"));
        check_values(&two, (tm_settings){0}, json_object_get(expected, "refA+refB"));
    }
}
END_TEST

static const char *const scripts[] = {"de", "ru", "zh"};

START_TEST(texts_in_any_script_match_themselves) {
    need_reference_data();
    g_autofree char *name = g_strdup_printf("multilingual/%s.jsonl", scripts[_i]);
    g_autoptr(json_t) rows = read_records(name);
    g_auto(corpus) texts = {g_ptr_array_new()};
    texts.references = g_ptr_array_ref(texts.predictions);
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row) {
        g_ptr_array_add(texts.predictions, (char *)json_text_at(row, "prediction"));
        g_ptr_array_add(texts.predictions, (char *)json_text_at(row, "reference"));
    }
    ck_assert_double_eq(value_of(&texts, "rouge1", (tm_settings){0}), 1);
    ck_assert_double_eq(value_of(&texts, "rougeL", (tm_settings){0}), 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, cnndm);
    tcase_add_test(tests, realsumm);
    tcase_add_test(tests, squality_and_squad);
    tcase_add_test(tests, wmt22);
    tcase_add_loop_test(tests, texts_in_any_script_match_themselves, 0, G_N_ELEMENTS(scripts));
}
