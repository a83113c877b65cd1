/* Means of groups: hand calculations, a naive oracle, and seeded simulations whose figures are
 * printed. */
#include "support/evaluation.h"

#include <math.h>

static tm_comparison compare(const char *metric, const char *base, const char *candidate) {
    g_autoptr(evaluation) before = evaluate(metric, base);
    g_autoptr(evaluation) after = evaluate(metric, candidate);
    tm_comparison found;
    ck_assert(tm_compare(before->evaluator, after->evaluator, 0, &found, NULL));
    return found;
}

/* The groups have means 2 and 7, and variances 1 and 8. So the error is sqrt(1/3 + 8/2) / 2, with
 * (13/3)^2 / (1/18 + 16) = 1.1696 degrees of freedom, where scipy's t is 9.0828. */
START_TEST(graded_scores_get_a_stratified_error) {
    g_autoptr(evaluation) run =
        evaluate("group_mean:judge_score judge_score",
                 "{'score': [1, 5, 2, 9, 3], 'group': ['a', 'b', 'a', 'b', 'a']}");
    const tm_score *mean = &run->result->scores[0];
    ck_assert_double_eq_tol(mean->value, 4.5, 1e-12);
    ck_assert_double_eq_tol(run->result->scores[1].value, 4, 1e-12);
    ck_assert_double_eq_tol(mean->standard_error, sqrt(13.0 / 3) / 2, 1e-12);
    ck_assert_double_eq_tol((mean->high - 4.5) / mean->standard_error, 9.0828, 1e-3);
    ck_assert_str_eq(mean->signature, "metric:judge_score|groups:mean");
    ck_assert_double_eq(result_number(run, "group_mean:judge_score/groups"), 2);
    ck_assert_double_eq(result_number(run, "groups/b/metrics/group_mean:judge_score/value"), 7);
}
END_TEST

START_TEST(one_group_or_lone_items_give_the_pooled_figures) {
    g_autoptr(evaluation) run =
        evaluate("group_mean:judge_score judge_score",
                 _i ? "{'score': [2, 5, 3, 4], 'group': ['a', 'b', 'c', 'd']}"
                    : "{'score': [1, 0, 1, 1], 'group': ['a', 'a', 'a', 'a']}");
    const tm_score *mean = &run->result->scores[0], *pooled = &run->result->scores[1];
    ck_assert_double_eq_tol(mean->value, pooled->value, 1e-12);
    ck_assert_double_eq_tol(mean->standard_error, pooled->standard_error, 1e-12);
    ck_assert_double_eq_tol(mean->low, pooled->low, 1e-9);
    ck_assert_double_eq_tol(mean->high, pooled->high, 1e-9);
}
END_TEST

START_TEST(a_perfect_score_still_has_an_interval) {
    g_autoptr(evaluation) run =
        evaluate("group_mean:accuracy", "{'verdict': [1, 1, 1, 1, 1], 'group': [1, 1, 2, 2, 2]}");
    ck_assert_double_eq(run->result->scores[0].high, 1);
    ck_assert_double_lt(run->result->scores[0].low, 0.6);
}
END_TEST

/* Every metric of every kind of random input, against the plain metric's own groups. */
START_TEST(it_is_the_mean_of_the_groups_values) {
    g_auto(GStrv) names = g_strsplit(random_metrics[_i], " ", -1);
    g_autoptr(json_t) input = random_input((size_t)_i, 300, 2, 5);
    for (char **name = names; *name; name++) {
        if (tm_metric_find(*name, NULL)->roles & TM_ROLE(TM_GROUP))
            continue;
        g_autofree char *both = g_strdup_printf("group_mean:%s %s", *name, *name);
        g_autoptr(evaluation) run = evaluate_json(both, json_incref(input));
        double sum = 0, variance = 0, count = 0;
        for (const tm_node *group = run->result->groups->first; group; group = group->next) {
            const tm_node *plain = group->first->next->first->next;
            const tm_node *error = plain->first->next;
            sum += plain->first->number;
            variance += error->number * error->number;
            count++;
        }
        const tm_score *mean = &run->result->scores[0];
        ck_assert_msg(isnan(sum) ? mean->reason != NULL : mean->value == sum / count, "%s", *name);
        if (isfinite(sum + variance))
            ck_assert_double_eq_tol(mean->standard_error, sqrt(variance) / count, 1e-9);
    }
}
END_TEST

START_TEST(samples_are_reduced_first) {
    assert_values("group_mean:math_match group_mean:pass@2 group_mean:math_match:pass^2",
                  "{'prediction': ['0.5', '3', '4', '4', '1', '1'], 'samples': [2, 2, 2],"
                  " 'reference': ['1/2', '1/2', '4', '4', '2', '2'],"
                  " 'group': ['a', 'a', 'b', 'b', 'b', 'b']}",
                  0.5, 0.75, 0.25);
}
END_TEST

START_TEST(a_group_without_a_value_is_named) {
    g_autoptr(evaluation) run =
        evaluate("group_mean:roc_auc", "{'score': [0.9, 0.1, 0.8, 0.7], 'reference': [1, 0, 1, 1],"
                                       " 'group': ['both', 'both', 'only', 'only']}");
    ck_assert(isnan(run->result->scores[0].value));
    ck_assert(g_str_has_prefix(run->result->scores[0].reason, "in the group 'only', "));
}
END_TEST

START_TEST(misuse_is_refused) {
    static const char *const cases[][2] = {{"group_mean:demographic_parity", "compares groups"},
                                           {"group_mean", "as in group_mean:accuracy"},
                                           {"accuracy:group_mean", "as in group_mean:accuracy"},
                                           {"group_mean:group_mean:accuracy", "can follow a colon"},
                                           {"group_mean:acuracy", "did you mean 'accuracy'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], "{'prediction': [1], 'reference': [1], 'group': ['a']}",
                       TM_NO_ROW, cases[i][1]);
    assert_refused("group_mean:accuracy", "{'verdict': [1]}", TM_NO_ROW, "needs 'group'");
}
END_TEST

/* Six items gain and none loses, so McNemar's exact p is 2 / 2^6. */
START_TEST(groups_of_one_size_get_the_exact_test) {
    const char *base = "{'verdict': [0, 0, 0, 0, 0, 0, 1, 0], 'group': [1, 2, 1, 2, 1, 2, 1, 2],"
                       " 'keep_stats': true}";
    const char *candidate = "{'verdict': [1, 1, 1, 1, 1, 1, 1, 0],"
                            " 'group': [1, 2, 1, 2, 1, 2, 1, 2], 'keep_stats': true}";
    tm_comparison mean = compare("group_mean:accuracy", base, candidate);
    tm_comparison pooled = compare("accuracy", base, candidate);
    ck_assert_str_eq(mean.test, "mcnemar");
    ck_assert_double_eq_tol(mean.p, 2.0 / 64, 1e-12);
    ck_assert_double_eq_tol(mean.low, pooled.low, 1e-7);
    ck_assert_double_eq_tol(mean.high, pooled.high, 1e-7);
}
END_TEST

/* The changes are the scores of the first test, so t is 4.5 / 1.0408 and scipy's p 0.11692. */
START_TEST(graded_changes_get_welchs_test) {
    tm_comparison found = compare(
        "group_mean:judge_score",
        "{'score': [7, 1, 0, 4, 2], 'group': ['a', 'b', 'a', 'b', 'a'], 'keep_stats': true}",
        "{'score': [8, 6, 2, 13, 5], 'group': ['a', 'b', 'a', 'b', 'a'], 'keep_stats': true}");
    ck_assert_str_eq(found.test, "t");
    ck_assert_double_eq_tol(found.difference, 4.5, 1e-12);
    ck_assert_double_eq_tol(found.standard_error, sqrt(13.0 / 3) / 2, 1e-12);
    ck_assert_double_eq_tol(found.p, 0.11692, 1e-4);
}
END_TEST

START_TEST(other_groupings_are_not_compared) {
    g_autoptr(evaluation) base = evaluate(
        "group_mean:accuracy", "{'verdict': [1, 0, 1], 'group': [1, 1, 2], 'keep_stats': true}");
    g_autoptr(evaluation) other = evaluate(
        "group_mean:accuracy", "{'verdict': [1, 0, 1], 'group': [1, 2, 2], 'keep_stats': true}");
    tm_error error;
    ck_assert(!tm_compare(base->evaluator, other->evaluator, 0, &(tm_comparison){0}, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "different groups"));
}
END_TEST

static const char *const compared_metrics[] = {"group_mean:exact_match", "group_mean:mae",
                                               "group_mean:recall", "group_mean:f1"};

/* Tiny uneven groups, under an additive, a graded and two pooled metrics. */
START_TEST(any_comparison_agrees_with_itself) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int tested = 0;
    for (int trial = 0; trial < 300; trial++) {
        json_t *inputs[] = {parse_quoted("{'keep_stats': true}"),
                            parse_quoted("{'keep_stats': true}")};
        double gain = g_rand_double(random);
        for (int items = g_rand_int_range(random, 1, 40); items > 0; items--) {
            int group = g_rand_int_range(random, 0, 9) / 4,
                truth = g_rand_int_range(random, 0, 4) > 0;
            for (size_t system = 0; system < G_N_ELEMENTS(inputs); system++) {
                bool is_right = g_rand_double(random) < (system ? gain : 0.4);
                add_cell(inputs[system], "group", json_integer(group));
                add_cell(inputs[system], "reference", json_integer(truth));
                add_cell(inputs[system], "prediction", json_integer(is_right == truth));
            }
        }
        g_autoptr(evaluation) base = evaluate_json(compared_metrics[_i], inputs[0]);
        g_autoptr(evaluation) candidate = evaluate_json(compared_metrics[_i], inputs[1]);
        tm_comparison up, down;
        ck_assert(tm_compare(base->evaluator, candidate->evaluator, 0, &up, NULL) &&
                  tm_compare(candidate->evaluator, base->evaluator, 0, &down, NULL));
        if (up.reason)
            continue;
        tested++;
        ck_assert_msg(up.low <= up.difference && up.difference <= up.high && up.p >= 0 &&
                          up.p <= 1 && (up.p < 0.05) == (up.low > 0 || up.high < 0),
                      "%g, from %g to %g, has p %g", up.difference, up.low, up.high, up.p);
        ck_assert_double_eq_tol(up.p, down.p, 1e-9);
        ck_assert_double_eq_tol(up.low, -down.high, 1e-6);
    }
    ck_assert_int_gt(tested, 150);
}
END_TEST

/* ---- Simulations ---------------------------------------------------------------------------- */

/* Sets of like groups. An item passes at `rate`; the second system draws a share `fresh` of its
 * marks again, at `new_rate`. */
static const struct design {
    const char *name;
    struct kind {
        size_t groups, items;
        double rate, fresh, new_rate;
    } kinds[3];
    /* About two graded changes carry the whole variance, which no t interval covers in full. */
    bool is_skewed;
} designs[] = {
    {"even", {{4, 50, 0.1, 0.3, 0.3}, {4, 50, 0.5, 0.3, 0.5}, {3, 50, 0.95, 0.3, 0.9}}},
    {"uneven", {{1, 20, 0.3, 0.4, 0.7}, {1, 400, 0.8, 0.2, 0.7}}},
    {"one small", {{1, 6, 0.7, 0.4, 0.2}, {5, 100, 0.97, 0.2, 0.97}}, true},
    {"small, rare", {{1, 10, 0.5, 0.2, 0.95}, {2, 300, 0.5, 0.2, 0.6}}, true},
    {"pairs", {{30, 2, 0.2, 0.5, 0.4}, {27, 2, 0.8, 0.5, 0.8}}},
    {"near 0", {{10, 18, 0.02, 0.2, 0.1}, {2, 30, 0.1, 0.2, 0.1}}},
    {"some lone", {{3, 1, 0.5, 0.5, 0.8}, {8, 12, 0.7, 0.5, 0.6}}},
};

/* A mark is the share of an item's samples that pass. */
static double draw_mark(GRand *random, double rate, int samples) {
    double passes = 0;
    for (int i = 0; i < samples; i++)
        passes += g_rand_double(random) < rate;
    return passes / samples;
}

static tm_comparison simulate(const struct design *design, GRand *random, int samples, bool is_tie,
                              tm_score *score) {
    enum { MOST_ITEMS = 1000 };
    double marks[2][MOST_ITEMS], groups[MOST_ITEMS], group = 0;
    size_t items = 0;
    for (const struct kind *kind = design->kinds; kind < design->kinds + 3; kind++)
        for (size_t i = 0; i < kind->groups * kind->items; i++, items++) {
            groups[items] = group += i % kind->items == 0;
            bool is_swapped = is_tie && g_rand_boolean(random);
            double first = marks[is_swapped][items] = draw_mark(random, kind->rate, samples);
            marks[!is_swapped][items] = g_rand_double(random) < kind->fresh
                                            ? draw_mark(random, kind->new_rate, samples)
                                            : first;
        }
    tm_settings settings = {TM_ROLE(TM_SCORE) | TM_ROLE(TM_GROUP), .jobs = 1, .keep_stats = true};
    tm_evaluator *systems[2];
    for (int i = 1; i >= 0; i--) {
        tm_batch batch = {.items = items};
        batch.columns[TM_SCORE].numbers = marks[i];
        batch.columns[TM_GROUP].numbers = groups;
        systems[i] =
            tm_evaluator_new((const char *[]){"group_mean:judge_score"}, 1, &settings, NULL);
        tm_evaluator_add(systems[i], &batch, NULL);
        *score = tm_evaluator_finish(systems[i], NULL)->scores[0];
    }
    tm_comparison found;
    if (!tm_compare(systems[0], systems[1], 0, &found, NULL) ||
        (found.p < 0.05) != (found.low > 0 || found.high < 0))
        ck_abort_msg("p %g is at odds with %g to %g", found.p, found.low, found.high);
    tm_evaluator_free(systems[0]);
    tm_evaluator_free(systems[1]);
    return found;
}

START_TEST(intervals_and_tests_keep_their_promise) {
    skip_if_sanitized("it is too slow");
    enum { TRIALS = 2000 };
    const struct design *design = &designs[_i / 2];
    int samples = _i % 2 ? 8 : 1;
    double groups = 0, truth = 0, difference = 0;
    for (const struct kind *kind = design->kinds; kind < design->kinds + 3; kind++) {
        groups += (double)kind->groups;
        truth += (double)kind->groups * kind->rate;
        difference += (double)kind->groups * kind->fresh * (kind->new_rate - kind->rate);
    }
    truth /= groups;
    difference /= groups;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double covered = 0, difference_covered = 0, significant = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        tm_score score;
        tm_comparison found = simulate(design, random, samples, false, &score);
        covered += score.low <= truth && truth <= score.high;
        difference_covered += found.low <= difference && difference <= found.high;
        significant += simulate(design, random, samples, true, &score).p < 0.05;
    }
    printf("%-11s %d samples: covers %.1f%%, and the difference %.1f%%; ties significant %.1f%%\n",
           design->name, samples, 100 * covered / TRIALS, 100 * difference_covered / TRIALS,
           100 * significant / TRIALS);
    fflush(stdout);
    ck_assert_double_ge(covered / TRIALS, 0.93);
    ck_assert_double_ge(difference_covered / TRIALS, design->is_skewed && samples > 1 ? 0.8 : 0.92);
    ck_assert_double_le(significant / TRIALS, 0.065);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, graded_scores_get_a_stratified_error);
    tcase_add_loop_test(tests, one_group_or_lone_items_give_the_pooled_figures, 0, 2);
    tcase_add_test(tests, a_perfect_score_still_has_an_interval);
    tcase_add_loop_test(tests, it_is_the_mean_of_the_groups_values, 0, RANDOM_KINDS);
    tcase_add_test(tests, samples_are_reduced_first);
    tcase_add_test(tests, a_group_without_a_value_is_named);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_test(tests, groups_of_one_size_get_the_exact_test);
    tcase_add_test(tests, graded_changes_get_welchs_test);
    tcase_add_test(tests, other_groupings_are_not_compared);
    tcase_add_loop_test(tests, any_comparison_agrees_with_itself, 0,
                        G_N_ELEMENTS(compared_metrics));
    tcase_add_loop_test(tests, intervals_and_tests_keep_their_promise, 0,
                        2 * G_N_ELEMENTS(designs));
}
