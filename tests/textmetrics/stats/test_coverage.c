/*
 * Seeded simulations of what intervals and tests promise. Two systems' statistics on real items are
 * a population, whose values are the truth, and items are drawn from it with replacement. For a
 * true tie, a coin decides for each item which system is which. The figures are printed.
 */
#include "support/evaluation.h"

#include <math.h>

enum { MOST_COLUMNS = 40 };

struct population {
    evaluation *systems[2];
    GRand *random;
};

static struct population populate(const char *metric, json_t *first, json_t *second) {
    json_object_set_new(first, "keep_stats", json_true());
    json_object_set_new(second, "keep_stats", json_true());
    return (struct population){{evaluate_json(metric, first), evaluate_json(metric, second)},
                               g_rand_new_with_seed(1)};
}

static void population_clear(struct population *population) {
    evaluation_free(population->systems[0]);
    evaluation_free(population->systems[1]);
    g_rand_free(population->random);
}

/* A draw is twice an item's number, plus a coin. */
static void draw(const struct population *population, guint32 *draws, size_t size) {
    for (size_t i = 0; i < size; i++)
        draws[i] = g_rand_int(population->random) % (2 * population->systems[0]->batch.items);
}

static tm_evaluator *evaluate_draws(const struct population *population, const guint32 *draws,
                                    size_t size, unsigned system, bool by_coin) {
    const evaluation *first = population->systems[0];
    const tm_table *stats[] = {tm_evaluator_stats(first->evaluator, 0),
                               tm_evaluator_stats(population->systems[1]->evaluator, 0)};
    g_autofree double *numbers = g_new(double, size *stats[0]->count);
    tm_column columns[MOST_COLUMNS];
    for (size_t c = 0; c < stats[0]->count; c++) {
        const double *sources[] = {stats[0]->columns[c].numbers, stats[1]->columns[c].numbers};
        columns[c] = (tm_column){.numbers = numbers + c * size};
        for (size_t i = 0; i < size; i++)
            numbers[c * size + i] = sources[system ^ (by_coin & draws[i])][draws[i] / 2];
    }
    tm_evaluator *evaluator =
        tm_evaluator_new((const char *const *)first->names, 1, &first->settings, NULL);
    tm_table table = {size, stats[0]->count, stats[0]->names, columns};
    if (!tm_evaluator_add_stats(evaluator, &table, NULL, NULL) ||
        !tm_evaluator_finish(evaluator, NULL))
        ck_abort_msg("a resample could not be scored");
    return evaluator;
}

static tm_comparison compare_draws(const struct population *population, const guint32 *draws,
                                   size_t size, bool by_coin, tm_score *score) {
    tm_evaluator *base = evaluate_draws(population, draws, size, 0, by_coin);
    tm_evaluator *candidate = evaluate_draws(population, draws, size, 1, by_coin);
    tm_comparison comparison;
    tm_compare(base, candidate, 0, &comparison, NULL);
    *score = tm_evaluator_finish(base, NULL)->scores[0];
    tm_evaluator_free(base);
    tm_evaluator_free(candidate);
    return comparison;
}

static void check_size(const struct population *population, size_t size, int trials) {
    double truth = population->systems[0]->result->scores[0].value;
    double difference = population->systems[1]->result->scores[0].value - truth;
    g_autofree guint32 *draws = g_new(guint32, size);
    double covered = 0, difference_covered = 0, significant = 0;
    for (int trial = 0; trial < trials; trial++) {
        tm_score score;
        draw(population, draws, size);
        tm_comparison found = compare_draws(population, draws, size, false, &score);
        covered += score.low <= truth && truth <= score.high;
        difference_covered += found.low <= difference && difference <= found.high;
        significant += compare_draws(population, draws, size, true, &score).p < 0.05;
    }
    printf("%-8s %7.3f, %4zu items: covers %.1f%%, and the difference %.1f%%; ties significant "
           "%.1f%%\n",
           population->systems[0]->names[0], truth, size, 100 * covered / trials,
           100 * difference_covered / trials, 100 * significant / trials);
    fflush(stdout);
    ck_assert_double_eq_tol(covered / trials, 0.95, 0.03);
    ck_assert_double_ge(difference_covered / trials, 0.92);
    ck_assert_double_le(significant / trials, 0.065);
}

static void check_population(struct population population) {
    check_size(&population, 30, 5000);
    check_size(&population, 100, 3000);
    check_size(&population, 2000, 1000);
    population_clear(&population);
}

/* The second system gets two fifths of the first's verdicts afresh, at a rate of a half. */
START_TEST(scores_of_0_or_1) {
    skip_if_sanitized("it is too slow");
    need_reference_data();
    json_t *systems[] = {json_object(), json_object()};
    for (int item = 0; item < 100; item++) {
        bool passes = item / 10 < _i;
        add_cell(systems[0], "verdict", json_integer(passes));
        add_cell(systems[1], "verdict", json_integer(item % 10 < 4 ? item % 2 : passes));
    }
    check_population(populate("accuracy", systems[0], systems[1]));
}
END_TEST

/* With `cut`, each prediction loses its last third. */
static json_t *read_texts(const char *predictions, const char *references, bool cut) {
    g_auto(GStrv) predicted = reference_lines(predictions);
    g_auto(GStrv) actual = reference_lines(references);
    ck_assert_uint_eq(g_strv_length(predicted), g_strv_length(actual));
    json_t *input = json_object();
    for (size_t i = 0; predicted[i]; i++) {
        if (cut)
            *g_utf8_offset_to_pointer(predicted[i], g_utf8_strlen(predicted[i], -1) * 2 / 3) = '\0';
        add_cell(input, "prediction", json_string(predicted[i]));
        add_cell(input, "reference", json_string(actual[i]));
    }
    return input;
}

static json_t *read_translations(const char *system) {
    g_autofree char *name = g_strdup_printf("wmt22/de-en.%s.txt", system);
    return read_texts(name, "wmt22/de-en.refA.txt", false);
}

START_TEST(rouge) {
    skip_if_sanitized("it is too slow");
    need_reference_data();
    check_population(populate(_i ? "rouge2" : "rougeL",
                              read_texts("cnndm/simcls.txt", "cnndm/reference.txt", false),
                              read_texts("cnndm/simcls.txt", "cnndm/reference.txt", true)));
}
END_TEST

START_TEST(bleu) {
    skip_if_sanitized("it is too slow");
    need_reference_data();
    check_population(populate("bleu", read_translations("Online-A"), read_translations("LT22")));
}
END_TEST

/* The records of a file of JSON Lines, in lists by the value of `key`. */
static json_t *read_records(const char *name, const char *key) {
    g_auto(GStrv) lines = reference_lines(name);
    json_t *records = json_object();
    for (char **line = lines; *line; line++) {
        json_t *record = json_loads(*line, JSON_ALLOW_NUL, NULL);
        add_cell(records, json_string_value(json_object_get(record, key)), record);
    }
    return records;
}

static json_t *read_verdicts(const char *name) {
    g_autoptr(json_t) problems = read_records(name, "task_id");
    json_t *input = json_object();
    for (size_t problem = 0, i; problem < json_object_size(problems); problem++) {
        g_autofree char *id = g_strdup_printf("HumanEval/%zu", problem);
        json_t *sample;
        json_array_foreach (json_object_get(problems, id), i, sample)
            add_cell(input, "verdict",
                     json_integer(json_is_true(json_object_get(sample, "human_eval_passed"))));
        add_cell(input, "samples", json_integer((json_int_t)i));
    }
    return input;
}

static const char *const verdict_files[] = {"humaneval/codegen-16b-n100/outputs.jsonl.gz",
                                            "humaneval/outputs/codellama-7b-n10.jsonl"};

START_TEST(pass_at_k) {
    skip_if_sanitized("it is too slow");
    need_reference_data();
    check_population(populate(_i % 2 ? "pass@10" : "pass@1", read_verdicts(verdict_files[_i / 2]),
                              read_verdicts(verdict_files[1 - _i / 2])));
}
END_TEST

static json_t *read_summaries(const char *name) {
    g_autoptr(json_t) items = read_records("realsumm/items.jsonl", "id");
    g_autoptr(json_t) outputs = read_records(name, "id");
    json_t *input = json_object();
    const char *id;
    json_t *item;
    json_object_foreach (items, id, item) {
        json_t *output = json_array_get(json_object_get(outputs, id), 0);
        add_cell(input, "reference",
                 json_incref(json_object_get(json_array_get(item, 0), "reference")));
        add_cell(input, "prediction", json_incref(json_object_get(output, "prediction")));
    }
    return input;
}

static const char *const bootstrapped_metrics[] = {"rouge2", "rougeLsum", "bleu", "chrf"};

START_TEST(errors_agree_with_the_bootstrap) {
    skip_if_sanitized("it is too slow");
    need_reference_data();
    enum { DRAWS = 10000 };
    json_t *input =
        _i < 2 ? read_summaries("realsumm/outputs/bart.jsonl") : read_translations("Online-A");
    struct population population = populate(bootstrapped_metrics[_i], input, json_incref(input));
    const tm_score *score = &population.systems[0]->result->scores[0];
    size_t size = population.systems[0]->batch.items;
    g_autofree guint32 *draws = g_new(guint32, size);
    population.systems[0]->settings.keep_stats = false;
    double scatter = 0;
    for (int i = 0; i < DRAWS; i++) {
        draw(&population, draws, size);
        tm_evaluator *evaluator = evaluate_draws(&population, draws, size, 0, false);
        scatter += pow(tm_evaluator_finish(evaluator, NULL)->scores[0].value - score->value, 2);
        tm_evaluator_free(evaluator);
    }
    double ratio = score->standard_error / sqrt(scatter / DRAWS);
    printf("%s: the standard error is %.3f of the bootstrap's\n", bootstrapped_metrics[_i], ratio);
    ck_assert_double_eq_tol(ratio, 1, 0.05);
    population_clear(&population);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, scores_of_0_or_1, 1, 10);
    tcase_add_loop_test(tests, rouge, 0, 2);
    tcase_add_test(tests, bleu);
    tcase_add_loop_test(tests, pass_at_k, 0, 2 * G_N_ELEMENTS(verdict_files));
    tcase_add_loop_test(tests, errors_agree_with_the_bootstrap, 0,
                        G_N_ELEMENTS(bootstrapped_metrics));
}
