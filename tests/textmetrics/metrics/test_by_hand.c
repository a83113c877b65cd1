/* Each family on cases small enough to work out by hand, and on what it must refuse. */
#include "support/evaluation.h"

#include <math.h>

START_TEST(labels_match_however_they_are_spelled) {
    assert_values(
        "accuracy f1_macro",
        "{'prediction': [' Yes', 'STRASSE', 'e\\u0301', 'КОТ\\u3000', '1.0', '+.50', '1E3', "
        "'TRUE', '-0'],"
        " 'reference': ['yes\\n', 'straße', 'É', 'кот', '01', '0.5', '1000', '1', 'false']}",
        1, 1);
    assert_values("accuracy", "{'prediction': ['18.0', '0.1', 'x'], 'reference': [18, 0.1, 2]}",
                  2 / 3.0);
    assert_values("accuracy",
                  "{'prediction': ['12345678901234567890', 'a b', '1e', '1.2.3'],"
                  " 'reference': ['12345678901234567891', 'ab', '1', '1.23']}",
                  0);
    assert_values("accuracy", "{'prediction': ['b', 'b'], 'reference': [['a', 'B'], ['a']]}", 0.5);
}
END_TEST

START_TEST(samples_pass) {
    const char *two_of_five = "{'verdict': [1, 0, 0, 1, 0], 'samples': [5]}";
    assert_values("pass@1 pass@2 pass@4 pass^2 pass^3 accuracy", two_of_five, 0.4, 0.7, 1, 0.1, 0,
                  0.4);
    assert_refused("pass@6", two_of_five, 0,
                   "at least 6 samples of every item, and this one has 5");
    assert_values(
        "success_rate pass@1",
        "{'prediction': ['1', '2', '2.0', '2'], 'reference': [2, 2, 2, 2], 'samples': [1, 3]}",
        0.75, 0.5);
    assert_values("pass@1", "{'verdict': ['True', 'false']}", 0.5);
    assert_refused("pass@1", "{'verdict': [1, 0.5]}", 1, "must be 1, 0, true or false");
}
END_TEST

#define CHOICES                                                                                    \
    "'choices': [['no', 'éééé'], ['a', 'b', 'c']], 'loglikelihoods': [[-2, -3], [-1, -1, -5]]"

START_TEST(multiple_choice) {
    assert_values("accuracy acc_norm", "{" CHOICES ", 'reference': ['b', 'A']}", 0.5, 1);
    assert_values("accuracy acc_norm", "{" CHOICES ", 'reference': [0, 1]}", 0.5, 0);
    assert_values("accuracy", "{" CHOICES ", 'reference': ['No', 'c']}", 0.5);
    assert_values(
        "accuracy",
        "{'choices': [['True', 'False']], 'loglikelihoods': [[-1, -2]], 'reference': ['true']}", 1);
    assert_values("accuracy acc_norm", "{'prediction': ['b'], 'reference': ['B']}", 1, NAN);
    assert_refused("accuracy", "{" CHOICES ", 'reference': [0, 3]}", 1, "none of the 3 choices");
    assert_refused("acc_norm",
                   "{'choices': [['a']], 'loglikelihoods': [[-1, -2]], 'reference': [0]}", 0,
                   "2 log-likelihoods for 1 choices");
}
END_TEST

START_TEST(perplexity_is_over_the_corpus) {
    assert_values("perplexity word_perplexity byte_perplexity bits_per_byte cross_entropy",
                  "{'logprobs': [[-1, -2], [-3], []], 'text': [' a b\\n', 'é', '']}", exp(2),
                  exp(2), exp(6 / 7.0), 6 / 7.0 / M_LN2, 2 / M_LN2);
    assert_values("word_perplexity", "{'logprobs': [[-8]], 'text': [' a b\\n'], 'compat': true}",
                  exp(2));
    assert_values("perplexity", "{'logprobs': [[]]}", NAN);
    assert_values("perplexity", "{'logprobs': [[-9999]]}", NAN);
    assert_refused("perplexity", "{'logprobs': [[-1], [-1, 0.5]]}", 1, "above 0");
}
END_TEST

START_TEST(judges) {
    assert_values("judge_score", "{'score': [7, 10]}", 8.5);
    assert_values("faithfulness toxicity", "{'score': [0.5, null], 'failed': [1]}", 0.25, 0.75);
    assert_refused("toxicity", "{'score': [0, 7]}", 1, "from 0 to 1");
}
END_TEST

START_TEST(ranking) {
    assert_values("precision@5 recall@2 map map@2 map@r mrr mrr@1 r_precision accuracy@1",
                  "{'retrieved': [['x', 'A', 'a', 'b']], 'relevant': [['a', 'b', 'c', 'B']]}", 0.4,
                  1 / 3.0, 1 / 3.0, 1 / 6.0, 1 / 6.0, 0.5, 0, 1 / 3.0, 0);
    assert_values(
        "ndcg@2 mrr",
        "{'retrieved': [['a', 'b']], 'relevant': [{'a': 1, 'b': 2, 'c': -1}], 'min_grade': 2}",
        (1 + 2 / log2(3)) / (2 + 1 / log2(3)), 0.5);
    assert_values("ndcg",
                  "{'retrieved': [{'m': 1, 'a': 1}, {'m': 1, 'z': 1}], 'relevant': [['m'], ['m']]}",
                  (1 + 1 / log2(3)) / 2);
    assert_values("mrr", "{'retrieved': [{'d10': 1, 'd9': 1, 'D9': 2}], 'relevant': [['d9']]}",
                  0.5);
    assert_values("map", "{'prediction': [[1], [1], []], 'reference': [['1.0'], [], ['1']]}",
                  1 / 3.0);
    g_autoptr(evaluation) flags = evaluate("recall@1 precision@1", "{'relevance': [[1, 0]]}");
    assert_contains(result_node(flags->result, "recall@1/note")->text, "within the list");
    ck_assert_ptr_null(result_node(flags->result, "precision@1/note"));
}
END_TEST

#define PETS "'reference': ['cat', 'cat', 'dog', 'Cat'], 'prediction': ['cat', 'dog', 'dog', 'emu']"

START_TEST(classification) {
    assert_values(
        "precision_macro recall_macro f1_macro f1_weighted f1_micro kappa mcc baseline_accuracy",
        "{" PETS "}", 0.5, 4 / 9.0, 7 / 18.0, 13 / 24.0, 0.5, 3 / 11.0, 3 / sqrt(60), 0.75);
    assert_values("precision recall specificity fpr fnr", "{" PETS ", 'positive': 'DOG'}", 0.5, 1,
                  2 / 3.0, 1 / 3.0, 0);
    g_autoptr(evaluation) run = evaluate("accuracy f1_macro", "{" PETS "}");
    ck_assert_str_eq(result_node(run->result, "f1_macro/confusion/labels/2")->text, "emu");
    ck_assert_double_eq(result_number(run, "f1_macro/confusion/counts/0/2"), 1);
    ck_assert_double_eq(result_number(run, "f1_macro/confusion/counts/2/0"), 0);
    ck_assert_double_eq(result_number(run, "f1_macro/classes/cat/support"), 3);
    g_autoptr(evaluation) spelled =
        evaluate("kappa", "{'prediction': ['B', 'b'], 'reference': ['a', 'b']}");
    ck_assert_str_eq(result_node(spelled->result, "kappa/confusion/labels/1")->text, "b");
}
END_TEST

START_TEST(the_positive_class) {
    assert_values("precision recall",
                  "{'reference': ['Yes', 'yes', 'no'], 'prediction': ['YES', 'unsure', 'no']}", 1,
                  0.5);
    assert_values("precision recall mcc kappa", "{'reference': [0, 0], 'prediction': [0, 0]}", NAN,
                  NAN, NAN, NAN);
    assert_values("precision mcc", "{'reference': [0, 1], 'prediction': [0, 0], 'compat': true}", 0,
                  0);
    assert_refused("f1", "{" PETS "}", TM_NO_ROW, "--positive");
    assert_refused("f1", "{'reference': [-1, 0, 1], 'prediction': [1, 1, 1]}", TM_NO_ROW,
                   "--positive");
    assert_refused("f1", "{" PETS ", 'positive': 'dgo'}", TM_NO_ROW, "not among the labels");
    assert_refused("roc_auc", "{'reference': ['a', 'b'], 'score': [1, 2]}", TM_NO_ROW,
                   "--positive");
    assert_refused("hinge", "{'reference': ['1', 'b'], 'score': [1, 2]}", 1, "--positive");
    assert_refused("hinge", "{'reference': ['a', 'b'], 'score': [1, 2], 'positive': 'c'}",
                   TM_NO_ROW, "not among");
}
END_TEST

START_TEST(scores) {
    const char *input = "{'reference': [0, 0, 1, 1], 'score': [0.1, 0.4, 0.35, 0.8]}";
    double log_likelihood = log(0.9 * 0.6 * 0.35 * 0.8);
    assert_values("roc_auc pr_auc pr_auc_trapezoid log_loss minimax_loss", input, 0.75, 5 / 6.0,
                  19 / 24.0, -log_likelihood / 4, log_likelihood / 2);
    assert_values("hinge squared_hinge prediction_bias wasserstein_loss", input, 3.35 / 4,
                  3.6325 / 4, 0.0875, 0.325);
    g_autoptr(evaluation) run = evaluate("roc_auc prediction_bias", input);
    ck_assert_double_eq(result_number(run, "roc_auc/best_f1/threshold"), 0.35);
    ck_assert_double_eq(result_number(run, "roc_auc/best_f1/f1"), 0.8);
    ck_assert_double_eq(result_number(run, "roc_auc/curve/x/2"), 0.5);
    ck_assert_double_lt(result_number(run, "prediction_bias/signed"), 0);
    assert_values("roc_auc minimax_loss", "{'reference': [1, 1], 'score': [0.1, 0.4]}", NAN, NAN);
    assert_refused("log_loss", "{'reference': [1, 0], 'score': [1, 1.5]}", 1, "probabilities");
}
END_TEST

START_TEST(scores_for_each_class) {
    assert_values("log_loss accuracy@1 accuracy@2 roc_auc",
                  "{'reference': ['A', 'b'], 'score': [{'a': 0.5, 'b': 0.3, 'c': 0.2}, {'c': 0.2, "
                  "'b': 0.2, 'a': 0.6}]}",
                  -log(0.1) / 2, 0.5, 0.5, 0);
    assert_refused("log_loss", "{'reference': [0, 2], 'score': [[0.5, 0.5], [0.5, 0.5]]}", 1,
                   "none of the 2 classes");
    assert_refused("roc_auc", "{'reference': [0, 0], 'score': [[0.5, 0.5], [1]]}", 1,
                   "for each class");
    assert_refused("accuracy@1", "{'reference': [0], 'score': [0.5]}", 0, "for each class");
}
END_TEST

START_TEST(flips_and_gaps) {
    assert_values("flip_rate",
                  "{'prediction': ['a', 'b', 'A', 'c', 'a', 'a', 'b'], 'pair': ['1', '2', '1.0', "
                  "'2', '3', '', '']}",
                  0.5);
    assert_values("flip_rate demographic_parity", "{'prediction': [1], 'pair': [1], 'group': [1]}",
                  NAN, NAN);
#define UNRATED "'prediction': [1, 1, 0], 'reference': [1, 1, 0], 'group': ['a', 'b', 'c']"
    assert_values("equal_opportunity", "{" UNRATED "}", 0);
    assert_values("equal_opportunity", "{" UNRATED ", 'compat': true}", 1);
}
END_TEST

START_TEST(numbers) {
    assert_values("r2 pearson_r2 emd",
                  "{'reference': [1000000000001, 1000000000002, 1000000000003],"
                  " 'prediction': ['1000000000001', ' 1000000000003 ', '1.000000000002e12']}",
                  0, 0.25, 0);
    assert_values("r2 pearson_r2", "{'reference': [0.1, 0.1, 0.1], 'prediction': [1, 2, 3]}", NAN,
                  NAN);
    assert_values("emd", "{'prediction': [[0, 1], [3]], 'reference': [[5], []]}", 11 / 3.0);
    assert_values("mse", "{'prediction': [1e200], 'reference': [0]}", NAN);
    assert_refused("mae", "{'prediction': ['1', '1,5'], 'reference': [1, 2]}", 1,
                   "the prediction '1,5' is not a number");
    assert_refused("mae", "{'prediction': [1, 2], 'reference': [1, null]}", 1, "NaN");
    assert_refused("mae", "{'prediction': [[1], [2, 3]], 'reference': [1, 2]}", 1,
                   "not a list of 2");
}
END_TEST

START_TEST(vectors) {
    assert_values("cosine_similarity sparsity",
                  "{'prediction': [[3, 4], [0, 0]], 'reference': [[4, 3], [1, 1]]}", 0.48, 0.5);
    assert_values("inertia davies_bouldin silhouette",
                  "{'vector': [[0, 0], [2, 0], [10, 0]], 'prediction': ['a', 'a', 'b']}", 2,
                  1 / 9.0, (0.8 + 0.75) / 3);
    assert_values("inertia davies_bouldin silhouette", "{'vector': [[0], [2]], 'group': [1, 1]}", 2,
                  NAN, NAN);
    assert_refused("cosine_similarity", "{'prediction': [[1, 2]], 'reference': [[1, 2, 3]]}", 0,
                   "2 numbers");
    assert_refused("inertia", "{'vector': [[1, 2], [1]], 'prediction': [1, 1]}", 1, "1 numbers");
}
END_TEST

START_TEST(a_row_with_no_output_is_wrong) {
    assert_values("accuracy success_rate specificity f1_macro",
                  "{'prediction': [1, 0, null, 0], 'reference': [1, 0, 0, 0], 'failed': [2, 3]}",
                  0.5, 0.5, 1 / 3.0, 0.75);
    assert_values("accuracy", "{'prediction': [''], 'reference': [''], 'failed': [0]}", 0);
    assert_values("mrr", "{'retrieved': [['a'], ['a']], 'relevant': [['a'], ['a']], 'failed': [0]}",
                  0.5);
    assert_values("accuracy",
                  "{'loglikelihoods': [[-1, -2], []], 'reference': [0, 0], 'failed': [1]}", 0.5);
    assert_values("cosine_similarity",
                  "{'prediction': [[], [1, 1]], 'reference': [[1, 1], [1, 1]], 'failed': [0]}", 0);
    assert_refused("mae", "{'prediction': [1, null], 'reference': [1, 1], 'failed': [1]}", 1,
                   "no worst value");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, labels_match_however_they_are_spelled);
    tcase_add_test(tests, samples_pass);
    tcase_add_test(tests, multiple_choice);
    tcase_add_test(tests, perplexity_is_over_the_corpus);
    tcase_add_test(tests, judges);
    tcase_add_test(tests, ranking);
    tcase_add_test(tests, classification);
    tcase_add_test(tests, the_positive_class);
    tcase_add_test(tests, scores);
    tcase_add_test(tests, scores_for_each_class);
    tcase_add_test(tests, flips_and_gaps);
    tcase_add_test(tests, numbers);
    tcase_add_test(tests, vectors);
    tcase_add_test(tests, a_row_with_no_output_is_wrong);
}
