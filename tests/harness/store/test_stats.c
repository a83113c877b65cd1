#include "store/statistics.h"
#include "store/statistics_file.h"
#include "support/quiz.h"

#include <math.h>

enum { ROWS = 300 };

static const char *const metrics[] = {"rouge1", "f1_macro", "roc_auc", "bleu", "mse", NULL};

/* Random labels and scores, so that the statistics hold texts, offsets and awkward numbers. */
static scores *random_scores(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    static const tm_text labels[] = {{"0", 1}, {"1", 1}};
    tm_text predictions[ROWS], references[ROWS];
    double numbers[ROWS];
    g_autoptr(json_t) settings = json_pack("{s[sss]}", "roles", "prediction", "reference", "score");
    scores *result = rescore_begin(settings, metrics, NULL);
    ck_assert(result);
    result->ids = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < ROWS; i++) {
        predictions[i] = labels[g_rand_boolean(random)];
        references[i] = labels[g_rand_boolean(random)];
        numbers[i] = ldexp(g_rand_double(random) - 0.5, g_rand_int_range(random, -1070, 1000));
        g_ptr_array_add(result->ids, g_strdup_printf("\"é\"\n%zu", i));
    }
    tm_batch batch = {.items = ROWS};
    batch.columns[TM_PREDICTION].texts = predictions;
    batch.columns[TM_REFERENCE].texts = references;
    batch.columns[TM_SCORE].numbers = numbers;
    tm_error error;
    ck_assert_msg(tm_evaluator_add(result->evaluator, &batch, &error), "%s", error.message);
    ck_assert(rescore_finish(result, NULL));
    return result;
}

START_TEST(a_round_trip_is_exact) {
    g_autoptr(scores) written = random_scores();
    ck_assert(stats_write("first", written, NULL));
    g_autoptr(scores) read = stats_read("first", metrics, true, NULL);
    ck_assert(json_equal(read->summary, written->summary));
    ck_assert_str_eq(read->ids->pdata[ROWS - 1], written->ids->pdata[ROWS - 1]);
    ck_assert(stats_write("second", read, NULL));
    g_autofree char *first = read_file("first"), *second = read_file("second");
    ck_assert(g_str_equal(first, second));
}
END_TEST

START_TEST(one_metric_is_read_without_the_others) {
    g_autoptr(scores) written = random_scores();
    ck_assert(stats_write("stats", written, NULL));
    assert_succeeds("sed -i '2,4s/.*/not JSON/' stats");
    g_autoptr(scores) read = stats_read("stats", (const char *[]){"roc_auc", NULL}, false, NULL);
    ck_assert(json_equal(json_at(read->summary, "metrics.roc_auc"),
                         json_at(written->summary, "metrics.roc_auc")));
    ck_assert_uint_eq(json_object_size(json_at(read->summary, "metrics")), 1);
}
END_TEST

START_TEST(items_added_one_by_one_score_the_same) {
    g_autoptr(scores) whole = random_scores();
    g_autoptr(scores) copy = rescore_begin(whole->settings, metrics, NULL);
    for (size_t i = 0; i < ROWS; i++)
        ck_assert(rescore_add(copy, whole, i, 1, NULL));
    ck_assert(rescore_finish(copy, NULL));
    ck_assert(json_equal(copy->summary, whole->summary));
}
END_TEST

static const struct {
    const char *edit, *message;
} damages[] = {
    {"1s/\"format\":1/\"format\":2/", "newer"},
    {"1s/\"n\":300/\"n\":301/", "stats:3: the file is damaged"},
    {"1s/\"n\":300/\"n\":-1/", "stats:1: the file is damaged"},
    {"1s/\"rouge1\"/7/", "stats:1: the file is damaged"},
    {"2s/\\[/[7,/", "stats:2: the file is damaged"},
    {"3s/\\[[^,]*,/[true,/", "stats:3: the file is damaged"},
    {"3s/\"columns\":{\"/&x/", "stats: "},
    {"$d", "stats:7: the file is damaged"},
    {"d", "stats:1: the file is damaged"},
};

START_TEST(damage_is_named) {
    g_autoptr(scores) written = random_scores();
    ck_assert(stats_write("stats", written, NULL));
    g_autofree char *spoil = g_strdup_printf("sed -i '%s' stats", damages[_i].edit);
    assert_succeeds(spoil);
    g_autoptr(GError) error = NULL;
    ck_assert(!stats_read("stats", metrics, true, &error));
    assert_contains(error->message, damages[_i].message);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_round_trip_is_exact);
    tcase_add_test(tests, one_metric_is_read_without_the_others);
    tcase_add_test(tests, items_added_one_by_one_score_the_same);
    tcase_add_loop_test(tests, damage_is_named, 0, G_N_ELEMENTS(damages));
}
