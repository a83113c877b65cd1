/* The worked examples of Google's Machine Learning Glossary, apart from those about text. */
#include "support/evaluation.h"

#include <math.h>

static void add_rows(json_t *input, int count, int actual, int predicted, const char *group) {
    for (int i = 0; i < count; i++) {
        add_cell(input, "reference", json_integer(actual));
        add_cell(input, "prediction", json_integer(predicted));
        if (group)
            add_cell(input, "group", json_string(group));
    }
}

struct outcomes {
    int tp, fp, fn, tn;
};

static json_t *add_outcomes(json_t *input, struct outcomes counts, const char *group) {
    add_rows(input, counts.tp, 1, 1, group);
    add_rows(input, counts.fp, 0, 1, group);
    add_rows(input, counts.fn, 1, 0, group);
    add_rows(input, counts.tn, 0, 0, group);
    return input;
}

static const struct {
    const char *metric;
    struct outcomes counts;
    double value;
} outcome_examples[] = {
    {"accuracy", {.tp = 40, .fp = 10}, 0.8},
    {"accuracy", {.fn = 25, .tn = 36499}, 36499 / 36524.0},
    {"baseline_accuracy", {.fn = 25, .tn = 36499}, 36499 / 36524.0},
    {"precision", {.tp = 150, .fp = 50}, 0.75},
    {"recall", {.tp = 180, .fn = 20}, 0.9},
    {"f1", {.tp = 12, .fp = 8, .fn = 18}, 0.48}, /* precision 0.6, recall 0.4 */
    {"f1", {.tp = 9, .fp = 1, .fn = 81}, 0.18},  /* precision 0.9, recall 0.1 */
    {"entropy", {.tp = 100, .tn = 300}, 0.8112781244591328},
    {"entropy", {.tp = 200, .tn = 200}, 1},
    {"gini", {.tp = 100, .tn = 300}, 0.375},
    {"gini", {.tp = 200, .tn = 200}, 0.5},
    {"pass@1", {.tp = 5, .fn = 5}, 0.5},
    {"success_rate", {.tp = 5, .fn = 5}, 0.5},
    {"sparsity", {.tp = 2, .tn = 98}, 0.98},
};

START_TEST(examples_of_outcomes) {
    g_autoptr(evaluation) run =
        evaluate_json(outcome_examples[_i].metric,
                      add_outcomes(json_object(), outcome_examples[_i].counts, NULL));
    ck_assert_double_eq_tol(run->result->scores[0].value, outcome_examples[_i].value, 1e-12);
}
END_TEST

START_TEST(rare_disease) {
    enum { PATIENTS = 5000000 };
    g_autofree double *actual = g_new0(double, PATIENTS);
    g_autofree double *predicted = g_new0(double, PATIENTS);
    for (int i = 0; i < 50; i++)
        actual[i] = 1;
    for (int i = 20; i < 1000; i++)
        predicted[i] = 1;
    g_autoptr(evaluation) run =
        evaluation_prepare("recall accuracy", parse_quoted("{'prediction': [], 'reference': []}"));
    run->batch = (tm_batch){PATIENTS, .columns = {{.numbers = predicted}, {.numbers = actual}}};
    ck_assert(evaluation_run(run));
    ck_assert_double_eq(result_number(run, "recall/value"), 0.6);
    ck_assert_double_eq_tol(result_number(run, "accuracy/value"), 0.999806, 1e-12);
}
END_TEST

static evaluation *admissions(struct outcomes lilliput, struct outcomes brobdingnag) {
    json_t *input = add_outcomes(json_object(), lilliput, "Lilliput");
    return evaluate_json("equal_opportunity equalized_odds demographic_parity predictive_parity",
                         add_outcomes(input, brobdingnag, "Brobdingnag"));
}

START_TEST(equality_of_opportunity) {
    g_autoptr(evaluation) run =
        admissions((struct outcomes){45, 3, 45, 7}, (struct outcomes){5, 9, 5, 81});
    ck_assert_double_eq(result_number(run, "equal_opportunity/value"), 0);
    ck_assert_double_eq_tol(result_number(run, "equalized_odds/value"), 0.9 - 0.7, 1e-12);
    ck_assert_double_eq_tol(result_number(run, "demographic_parity/value"), 0.48 - 0.14, 1e-12);
    ck_assert_double_eq_tol(result_number(run, "predictive_parity/value"), 45 / 48.0 - 5 / 14.0,
                            1e-12);
    ck_assert_double_eq(result_number(run, "equal_opportunity/rates/Lilliput/tpr"), 0.5);
    ck_assert_double_eq(result_number(run, "demographic_parity/rates/Brobdingnag/selection_rate"),
                        0.14);
}
END_TEST

START_TEST(equalized_odds) {
    g_autoptr(evaluation) run =
        admissions((struct outcomes){45, 2, 45, 8}, (struct outcomes){5, 18, 5, 72});
    ck_assert_double_eq(result_number(run, "equalized_odds/value"), 0);
    ck_assert_double_eq_tol(result_number(run, "demographic_parity/value"), 0.47 - 0.23, 1e-12);
}
END_TEST

START_TEST(ranked_films) {
    assert_values("map@6 precision@3 precision@5", "{'relevance': [[1, 1, 0, 1, 0, 1]]}",
                  (1 + 1 + 0.75 + 4 / 6.0) / 4, 2 / 3.0, 0.6);
    assert_values("precision@3 precision@5 recall@4 recall@8",
                  "{'relevance': [[1, 1, 0, 1, 1, 1, 1, 1, 0, 1]]}", 2 / 3.0, 0.8, 0.375, 0.875);
}
END_TEST

/* A list that finds the first c of 100 relevant items has an average precision of c / 100. */
START_TEST(mean_average_precision) {
    json_t *input = json_object();
    const int found[] = {73, 77, 67, 82, 76};
    for (size_t user = 0; user < G_N_ELEMENTS(found); user++) {
        json_t *lists[] = {json_array(), json_array()};
        for (int i = 0; i < 100; i++) {
            json_array_append_new(lists[0], json_integer(i < found[user] ? i : -i));
            json_array_append_new(lists[1], json_integer(i));
        }
        add_cell(input, "retrieved", lists[0]);
        add_cell(input, "relevant", lists[1]);
    }
    g_autoptr(evaluation) run = evaluate_json("map@100", input);
    ck_assert_double_eq_tol(result_number(run, "map@100/value"), 0.75, 1e-12);
}
END_TEST

START_TEST(top_k_trees) {
    assert_values("accuracy@1 accuracy@3",
                  "{'reference': ['maple', 'dogwood', 'oak', 'linden', 'oak'], 'prediction': ["
                  "['elm', 'oak', 'maple', 'beech', 'poplar'],"
                  "['oak', 'dogwood', 'poplar', 'hickory', 'maple'],"
                  "['oak', 'basswood', 'locust', 'alder', 'linden'],"
                  "['maple', 'paw-paw', 'oak', 'basswood', 'poplar'],"
                  "['locust', 'linden', 'oak', 'maple', 'paw-paw']]}",
                  0.2, 0.8);
}
END_TEST

START_TEST(losses_of_five_examples) {
    assert_values("l1 l2 mae mse rmse",
                  "{'reference': [7, 5, 8, 4, 9], 'prediction': [6, 4, 11, 6, 8]}", 8, 16, 1.6, 3.2,
                  sqrt(3.2));
}
END_TEST

START_TEST(pass_at_ten) {
    json_t *input = json_object();
    for (int problem = 0; problem < 50; problem++) {
        add_cell(input, "samples", json_integer(10));
        for (int sample = 0; sample < 10; sample++)
            add_cell(input, "verdict", json_integer(problem < 30 && sample <= problem % 10));
    }
    g_autoptr(evaluation) run = evaluate_json("pass@10", input);
    ck_assert_double_eq(result_number(run, "pass@10/value"), 0.6);
}
END_TEST

START_TEST(areas_under_the_roc_curve) {
    assert_values("roc_auc", "{'reference': [0, 0, 1, 1], 'score': [1, 2, 3, 4]}", 1);
    assert_values("roc_auc", "{'reference': [0, 1, 1, 0], 'score': [1, 2, 3, 4]}", 0.5);
}
END_TEST

/* No 16 and 24 labels have the example's entropies of 0.2 and 0.1, so this keeps its weights:
 * the children have 1 bit and none, and the parent, with 8 of 40, has 0.72. */
START_TEST(information_gain) {
    json_t *input = add_outcomes(json_object(), (struct outcomes){.tp = 8, .tn = 8}, "left");
    g_autoptr(evaluation) run = evaluate_json(
        "information_gain", add_outcomes(input, (struct outcomes){.tn = 24}, "right"));
    ck_assert_double_eq_tol(run->result->scores[0].value, 0.7219280948873623 - 0.4 * 1, 1e-12);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, examples_of_outcomes, 0, G_N_ELEMENTS(outcome_examples));
    tcase_add_test(tests, rare_disease);
    tcase_add_test(tests, equality_of_opportunity);
    tcase_add_test(tests, equalized_odds);
    tcase_add_test(tests, ranked_films);
    tcase_add_test(tests, mean_average_precision);
    tcase_add_test(tests, top_k_trees);
    tcase_add_test(tests, losses_of_five_examples);
    tcase_add_test(tests, pass_at_ten);
    tcase_add_test(tests, areas_under_the_roc_curve);
    tcase_add_test(tests, information_gain);
}
