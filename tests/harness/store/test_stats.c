#include "store/statistics_file.h"
#include "support/quiz.h"

#include <math.h>

enum { ROWS = 300, COUNT = 5 };

static const char *const metrics[] = {"rouge1", "f1_macro", "roc_auc", "bleu", "mse", NULL};
static const char *const other_names[] = {"a:rouge1", "wer", "b:roc_auc", "bleu", "polite", NULL};

/* Under other names, the measures are spread over two meters. */
static statistics *blank_statistics(const char *const *names) {
    const tm_settings settings = {.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE) |
                                           TM_ROLE(TM_SCORE) | TM_ROLE(TM_GROUP)};
    g_autoptr(json_t) first = meter_settings(&settings);
    g_autoptr(json_t) second = meter_settings(&settings);
    struct measure_request requests[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        requests[i] = (struct measure_request){names[i], metrics[i],
                                               names != metrics && i % 2 ? second : first};
    statistics *made = statistics_new(requests, COUNT, true, 1, NULL, NULL);
    ck_assert(made);
    return made;
}

/* Random labels and scores, so that the statistics hold texts, offsets and awkward numbers. */
static statistics *random_statistics(const char *const *names, size_t rows) {
    static const tm_text labels[] = {{"0", 1}, {"1", 1}}, groups[] = {{"],", 2}, {"\\", 1}};
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    statistics *made = blank_statistics(names);
    for (size_t i = 0; i < rows; i++) {
        const double number =
            ldexp(g_rand_double(random) - 0.5, g_rand_int_range(random, -1070, 1000));
        tm_batch batch = {.items = 1};
        batch.columns[TM_PREDICTION].texts = &labels[g_rand_boolean(random)];
        batch.columns[TM_REFERENCE].texts = &labels[g_rand_boolean(random)];
        batch.columns[TM_GROUP].texts = &groups[i % 2];
        batch.columns[TM_SCORE].numbers = &number;
        tm_error error;
        for (size_t meter = 0; meter < made->meters->len; meter++)
            if (!tm_evaluator_add(statistics_meter(made, meter)->evaluator, &batch, &error))
                ck_abort_msg("%s", error.message);
        g_autofree char *id = g_strdup_printf("\"é\",]\n%zu", i);
        statistics_name_item(made, id, groups[i % 2].data);
    }
    ck_assert(statistics_finish(made, NULL));
    return made;
}

static statistics *read_back(const char *file, const char *const *names, bool identified,
                             GError **error) {
    return statistics_read(&(summary){.run_dir = ".", .statistics_file = (char *)file}, names,
                           identified, error);
}

static json_t *summarise(statistics *kept) {
    g_autoptr(summary) made = summary_new(kept, NULL);
    return summary_to_json(made);
}

/* The largest is written and read in many pieces. */
static const struct {
    const char *const *names;
    size_t rows;
} trips[] = {{metrics, ROWS}, {other_names, ROWS}, {metrics, 0}, {other_names, 20000}};

START_TEST(a_round_trip_is_exact) {
    g_autoptr(statistics) written = random_statistics(trips[_i].names, trips[_i].rows);
    ck_assert(statistics_write(written, "first", NULL));
    g_autoptr(statistics) read = read_back("first", trips[_i].names, true, NULL);
    g_autoptr(json_t) before = summarise(written);
    g_autoptr(json_t) after = summarise(read);
    ck_assert(json_equal(before, after));
    ck_assert_uint_eq(read->ids->len, trips[_i].rows);
    ck_assert(statistics_write(read, "second", NULL));
    assert_succeeds("cmp first second");
}
END_TEST

START_TEST(other_names_change_no_score_and_keep_the_metrics_direction) {
    g_autoptr(statistics) plain = random_statistics(metrics, ROWS);
    g_autoptr(statistics) named = random_statistics(other_names, ROWS);
    ck_assert_uint_eq(named->meters->len, 2);
    g_autoptr(json_t) first = summarise(plain);
    g_autoptr(json_t) second = summarise(named);
    ck_assert(number_at(first, "metrics.f1_macro.value") == number_at(second, "metrics.wer.value"));
    ck_assert(json_equal(json_at(first, "groups.\\.metrics.roc_auc"),
                         json_at(second, "groups.\\.metrics.b:roc_auc")));
    assert_json(json_at(second, "metrics.wer.lower_is_better"), "false");
    assert_json(json_at(second, "metrics.polite.lower_is_better"), "true");
    ck_assert(!json_at(first, "metrics.mse.lower_is_better"));
    static const char *const columns[][2] = {
        {"rouge1", "a:rouge1"}, {"rouge1_recall", "a:rouge1_recall"}, {"mse", "polite"}};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_autofree char *name = statistics_column_name(named, 0, columns[i][0]);
        ck_assert_str_eq(name, columns[i][1]);
    }
}
END_TEST

START_TEST(a_repeated_metric_gets_a_meter_of_its_own) {
    g_autoptr(json_t) settings = meter_settings(&(tm_settings){.roles = TM_ROLE(TM_VERDICT)});
    const struct measure_request requests[] = {{"unit", "pass@1", settings},
                                               {"unit:pass@1", "pass@1", settings},
                                               {"x", "pass@2", settings}};
    g_autoptr(statistics) made = statistics_new(requests, 3, false, 1, NULL, NULL);
    ck_assert_uint_eq(made->meters->len, 2);
    ck_assert(statistics_measure(made, 1)->meter == 1 && statistics_measure(made, 2)->index == 1);
}
END_TEST

START_TEST(one_metric_is_read_without_the_others) {
    g_autoptr(statistics) written = random_statistics(metrics, ROWS);
    ck_assert(statistics_write(written, "stats", NULL));
    assert_succeeds("sed -i '2,4s/.*/not JSON/' stats");
    g_autoptr(statistics) read =
        read_back("stats", (const char *[]){"bleu", "roc_auc", NULL}, false, NULL);
    g_autoptr(json_t) all = summarise(written);
    g_autoptr(json_t) some = summarise(read);
    ck_assert(json_equal(json_at(some, "metrics.roc_auc"), json_at(all, "metrics.roc_auc")));
    ck_assert_uint_eq(json_object_size(json_at(some, "metrics")), 2);
}
END_TEST

START_TEST(items_added_one_by_one_score_the_same) {
    g_autoptr(statistics) whole = random_statistics(metrics, ROWS);
    ck_assert(statistics_write(whole, "stats", NULL));
    g_autoptr(statistics_file) stored = statistics_file_read(
        &(summary){.run_dir = ".", .statistics_file = "stats"}, metrics, true, NULL);
    for (size_t i = 0; i < ROWS; i++)
        ck_assert(statistics_add(stored->blank, stored->items, i, 1, NULL));
    g_autoptr(json_t) before = summarise(whole);
    g_autoptr(json_t) after = summarise(stored->blank);
    ck_assert(json_equal(before, after));
}
END_TEST

static const struct {
    const char *edit, *message;
} damages[] = {
    {"1s/\"format\":1/\"format\":2/", "newer"},
    {"1s/\"n\":300/\"n\":301/", "stats:2: the file is damaged"},
    {"1s/\"n\":300/\"n\":-1/", "stats:1: the file is damaged"},
    {"1s/\"rouge1\"/7/", "stats:1: the file is damaged"},
    {"2s/\\[/[7,/", "stats:2: the file is damaged"},
    {"3s/\\[[^,]*,/[true,/", "stats:3: the file is damaged"},
    {"3s/\"columns\":{\"/&x/", "stats: "},
    {"3s/,[^,]*]/]/", "stats:3: the file is damaged"},
    {"3s/]/,]/", "stats:3: the file is damaged"},
    {"3d", "stats:3: the file is damaged"},
    {"$d", "stats:7: the file is damaged"},
    {"d", "stats:1: the file is damaged"},
};

START_TEST(damage_is_named) {
    g_autoptr(statistics) written = random_statistics(metrics, ROWS);
    ck_assert(statistics_write(written, "stats", NULL));
    g_autofree char *spoil = g_strdup_printf("sed -i '%s' stats", damages[_i].edit);
    assert_succeeds(spoil);
    g_autoptr(GError) error = NULL;
    ck_assert(!read_back("stats", metrics, true, &error));
    assert_contains(error->message, damages[_i].message);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_round_trip_is_exact, 0, G_N_ELEMENTS(trips));
    tcase_add_test(tests, other_names_change_no_score_and_keep_the_metrics_direction);
    tcase_add_test(tests, a_repeated_metric_gets_a_meter_of_its_own);
    tcase_add_test(tests, one_metric_is_read_without_the_others);
    tcase_add_test(tests, items_added_one_by_one_score_the_same);
    tcase_add_loop_test(tests, damage_is_named, 0, G_N_ELEMENTS(damages));
}
