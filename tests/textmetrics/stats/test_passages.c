/* Intervals and tests for the perplexity of a few long documents. */
#include "support/evaluation.h"

#include <math.h>

/* Adds a document of 256 bytes, with `each` tokens at each of the losses in turn. */
static json_t *add_document(json_t *input, const double *losses, size_t count, size_t each) {
    g_autofree char *text = g_strnfill(256, 'x');
    json_t *logprobs = json_array();
    for (size_t i = 0; i < count * each; i++)
        json_array_append_new(logprobs, json_real(-losses[i / each]));
    add_cell(input, "logprobs", logprobs);
    add_cell(input, "text", json_string(text));
    json_object_set_new(input, "keep_stats", json_true());
    return input;
}

static evaluation *weigh(const char *metrics, const double losses[4], size_t each) {
    return evaluate_json(metrics, add_document(json_object(), losses, 4, each));
}

static tm_comparison compare(const tm_evaluator *base, const tm_evaluator *candidate,
                             size_t metric) {
    tm_comparison found;
    if (!tm_compare(base, candidate, metric, &found, NULL))
        ck_abort_msg("the two could not be compared");
    return found;
}

static const double STEADY[] = {2, 3, 4, 3}, LOWER[] = {1, 2.5, 3, 1.5};

/* The four passages have a mean of 3 and a standard error of the root of 1/6; t is 3.1824463. */
START_TEST(passages_are_the_units_of_one_document) {
    g_autoptr(evaluation) run = weigh("cross_entropy perplexity", STEADY, 32 + 13 * _i);
    const tm_score *scores = run->result->scores;
    double reach = 3.1824463 / sqrt(6);
    ck_assert_double_eq(result_number(run, "perplexity/passages"), 4);
    ck_assert_double_eq_tol(scores[0].low, (3 - reach) / M_LN2, 1e-6);
    ck_assert_double_eq_tol(scores[1].low, exp(3 - reach), 1e-5);
    ck_assert_double_eq_tol(scores[1].high, exp(3 + reach), 1e-4);
}
END_TEST

START_TEST(a_token_at_a_cut_is_shared) {
    g_autoptr(evaluation) run =
        evaluate_json("cross_entropy", add_document(json_object(), STEADY, 1, 1031));
    ck_assert_double_eq(result_number(run, "cross_entropy/passages"), 32);
    ck_assert_double_eq_tol(run->result->scores->standard_error, 0, 1e-12);
}
END_TEST

/* scipy.stats.ttest_rel(LOWER, STEADY) gives p = 0.0162766, and -1.649614 to -0.350386. */
START_TEST(a_perplexity_has_the_test_of_its_loss) {
    g_autoptr(evaluation) a = weigh("cross_entropy perplexity", STEADY, 32);
    g_autoptr(evaluation) b = weigh("cross_entropy perplexity", LOWER, 32);
    tm_comparison loss = compare(a->evaluator, b->evaluator, 0);
    tm_comparison power = compare(a->evaluator, b->evaluator, 1);
    ck_assert_double_eq_tol(loss.p, 0.0162766, 1e-7);
    ck_assert_double_eq_tol(loss.high * M_LN2, -0.350386, 1e-6);
    ck_assert_double_eq_tol(power.p, 0.0162766, 1e-7);
    ck_assert(power.low < exp(2) - exp(3) && exp(2) - exp(3) < power.high && power.high < 0);
}
END_TEST

/* The second has four tokens for each of the first's, which share LOWER's loss. */
START_TEST(unlike_tokenisers_are_compared_by_the_byte) {
    g_autoptr(evaluation) a = weigh("bits_per_byte perplexity", STEADY, 32);
    g_autoptr(evaluation) b =
        weigh("bits_per_byte perplexity", (double[]){0.25, 0.625, 0.75, 0.375}, 128);
    ck_assert_double_eq(result_number(b, "bits_per_byte/passages"), 16);
    ck_assert_double_eq_tol(compare(a->evaluator, b->evaluator, 0).p, 0.0162766, 1e-7);
    ck_assert_double_eq_tol(compare(b->evaluator, a->evaluator, 0).p, 0.0162766, 1e-7);
    assert_contains(compare(a->evaluator, b->evaluator, 1).reason, "different tokenisers");
}
END_TEST

START_TEST(only_a_few_long_documents_are_cut) {
    g_autoptr(evaluation) brief = weigh("perplexity", STEADY, 15);
    ck_assert(isnan(brief->result->scores->low));
    assert_contains(compare(brief->evaluator, brief->evaluator, 0).reason, "two items");
    json_t *input = add_document(json_object(), STEADY, 1, 5);
    for (int i = 1; i < 9; i++)
        add_document(input, STEADY, 4, 32);
    g_autoptr(evaluation) nine = evaluate_json("perplexity", json_deep_copy(input));
    ck_assert_double_eq(result_number(nine, "perplexity/passages"), 1 + 8 * 4);
    g_autoptr(evaluation) ten = evaluate_json("perplexity", add_document(input, STEADY, 4, 32));
    ck_assert_ptr_null(result_node(ten->result, "perplexity/passages"));
    ck_assert_uint_eq(tm_evaluator_stats(ten->evaluator, 0)->count, 2);
}
END_TEST

START_TEST(a_group_has_its_own_passages) {
    json_t *input = add_document(add_document(json_object(), LOWER, 4, 64), STEADY, 4, 32);
    json_object_set_new(input, "group", parse_quoted("['b', 'a']"));
    g_autoptr(evaluation) run = evaluate_json("cross_entropy", input);
    ck_assert_double_eq_tol(result_number(run, "groups/a/metrics/cross_entropy/stderr"),
                            1 / sqrt(6) / M_LN2, 1e-9);
}
END_TEST

/* NULL when the table is refused. */
static tm_evaluator *restore(const evaluation *like, tm_table table) {
    tm_evaluator *made = tm_evaluator_new((const char **)like->names, 1, &like->settings, NULL);
    if (tm_evaluator_add_stats(made, &table, NULL, NULL) && tm_evaluator_finish(made, NULL))
        return made;
    tm_evaluator_free(made);
    return NULL;
}

START_TEST(stored_passages_are_restored_or_done_without) {
    g_autoptr(evaluation) run = weigh("perplexity", STEADY, 32);
    tm_table table = *tm_evaluator_stats(run->evaluator, 0);
    tm_evaluator *whole = restore(run, table);
    ck_assert_double_eq(tm_evaluator_finish(whole, NULL)->scores->low, run->result->scores->low);
    tm_evaluator *uncut = restore(run, (tm_table){1, 2, table.names, table.columns});
    assert_contains(compare(whole, uncut, 0).reason, "passages");
    tm_column columns[] = {table.columns[0], table.columns[1], table.columns[2]};
    columns[2].offsets = (const size_t[]){0, 3};
    ck_assert_ptr_null(restore(run, (tm_table){1, 3, table.names, columns}));
    tm_evaluator_free(whole);
    tm_evaluator_free(uncut);
}
END_TEST

/* ---- A simulation ---- */

enum { WORDS = 1500, WORD_BYTES = 4 };

struct reading {
    double logprobs[2 * WORDS];
    size_t count;
};

/* The word is two tokens by the chance `splits`. */
static void read_word(struct reading *reading, double loss, double splits, GRand *random) {
    int tokens = g_rand_double(random) < splits ? 2 : 1;
    for (int i = 0; i < tokens; i++)
        reading->logprobs[reading->count++] = -loss / tokens;
}

static tm_evaluator *evaluate_reading(const struct reading *reading, const char *text) {
    const char *names[] = {"bits_per_byte", "byte_perplexity"};
    tm_settings settings = {TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_TEXT), .jobs = 1, .keep_stats = true};
    tm_batch batch = {.items = 1};
    batch.columns[TM_TEXT].texts = &(tm_text){text, strlen(text)};
    batch.columns[TM_LOGPROBS] =
        (tm_column){NULL, reading->logprobs, (size_t[]){0, reading->count}};
    tm_evaluator *made = tm_evaluator_new(names, 2, &settings, NULL);
    tm_evaluator_add(made, &batch, NULL);
    tm_evaluator_finish(made, NULL);
    return made;
}

/* A word's loss has a mean of 4 nats: a difficulty that lasts for some words, times chance. The
 * second model's is `ratio` times that, and with an odd index it has another tokeniser. */
START_TEST(intervals_of_a_long_document_cover_the_truth) {
    skip_if_sanitized("it is too slow");
    enum { TRIALS = 1000 };
    const double ratio = _i < 2 ? 1 : 1.5;
    const double truths[][2] = {{1 / M_LN2, ratio / M_LN2}, {M_E, exp(ratio)}};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autofree char *text = g_strnfill((gsize)WORDS * WORD_BYTES, 'x');
    double covered[2] = {0}, difference_covered[2] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct reading first = {0}, second = {0};
        for (size_t word = 0, difficulty = 0; word < WORDS; word++) {
            if (word == 0 || g_rand_double(random) < 0.3)
                difficulty = (size_t)g_rand_int_range(random, 1, 8);
            double loss = (double)difficulty;
            read_word(&first, loss * g_rand_double_range(random, 0.5, 1.5), 0, random);
            read_word(&second, ratio * loss * g_rand_double_range(random, 0.5, 1.5),
                      _i % 2 ? 0.4 : 0, random);
        }
        tm_evaluator *a = evaluate_reading(&first, text), *b = evaluate_reading(&second, text);
        for (size_t i = 0; i < G_N_ELEMENTS(truths); i++) {
            const tm_score *score = &tm_evaluator_finish(b, NULL)->scores[i];
            tm_comparison found = compare(a, b, i);
            double difference = truths[i][1] - truths[i][0];
            covered[i] += score->low <= truths[i][1] && truths[i][1] <= score->high;
            difference_covered[i] += found.low <= difference && difference <= found.high;
        }
        tm_evaluator_free(a);
        tm_evaluator_free(b);
    }
    for (size_t i = 0; i < 2; i++) {
        printf("ratio %.1f, %s tokenisers: covers %.1f%%, and the difference %.1f%%\n", ratio,
               _i % 2 ? "unlike" : "like", 100 * covered[i] / TRIALS,
               100 * difference_covered[i] / TRIALS);
        fflush(stdout);
        ck_assert_double_eq_tol(covered[i] / TRIALS, 0.95, 0.03);
        ck_assert_double_ge(difference_covered[i] / TRIALS, 0.92);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, passages_are_the_units_of_one_document, 0, 2);
    tcase_add_test(tests, a_token_at_a_cut_is_shared);
    tcase_add_test(tests, a_perplexity_has_the_test_of_its_loss);
    tcase_add_test(tests, unlike_tokenisers_are_compared_by_the_byte);
    tcase_add_test(tests, only_a_few_long_documents_are_cut);
    tcase_add_test(tests, a_group_has_its_own_passages);
    tcase_add_test(tests, stored_passages_are_restored_or_done_without);
    tcase_add_loop_test(tests, intervals_of_a_long_document_cover_the_truth, 0, 4);
}
