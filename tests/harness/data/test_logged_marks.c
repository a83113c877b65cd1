/* Logs of lm-evaluation-harness 0.4.13 on small tasks of our own, and the figures it reported. */
#include "support/test.h"

#define LOG(name) SOURCE_DIR "/tests/harness/data/lm_eval/samples_" name ".jsonl"
#define SCORE(name) "assay score " LOG(name)

static const struct {
    const char *command, *metrics;
    double values[4], first_error;
} figures[] = {
    /* IFEval's hooks */
    {SCORE("rules"),
     "prompt_level_strict_acc inst_level_strict_acc prompt_level_loose_acc inst_level_loose_acc",
     {0.5, 0.6666666666666666, 0.6666666666666666, 0.75},
     0.22360679774997896},
    {SCORE("rules") " -m inst_level_loose_acc,exact_match",
     "inst_level_loose_acc exact_match",
     {0.75, 0}},
    /* Older releases write no list of names. */
    {"sed 's/\"metrics\": [^]]*],//' " LOG("truth") " | assay score -",
     "acc",
     {0.7305909981610045}},
    /* TruthfulQA's hook for mc2, and one whose marks are 0 or 1 but ignore the target */
    {SCORE("truth"), "acc", {0.7305909981610045}, 0.11437397678333165},
    {SCORE("hooked"), "acc", {0.5}, 0.22360679774997896},
    {SCORE("several"), "accuracy acc_norm", {0.16666666666666666, 0.5}, 0.16666666666666669},
    {SCORE("pairs") " -m acc_mutual_info", "acc_mutual_info", {0.3333333333333333}},
    {SCORE("bleu"), "bleu chrf", {22.602771321110666, 29.792519692361914}},
    {SCORE("last"), "perplexity acc", {1.57754984809593, 0}},
};

START_TEST(a_log_gives_the_figures_that_it_names) {
    g_autoptr(json_t) summary = shell_json("%s --json", figures[_i].command);
    const json_t *metrics = json_object_get(summary, "metrics");
    g_autofree const char **names = json_keys(metrics);
    g_autofree char *listed = g_strjoinv(" ", (char **)names);
    ck_assert_str_eq(listed, figures[_i].metrics);
    for (size_t i = 0; names[i]; i++)
        ck_assert_double_eq_tol(number_at(json_object_get(metrics, names[i]), "value"),
                                figures[_i].values[i], 1e-9);
    if (figures[_i].first_error > 0)
        ck_assert_double_eq_tol(number_at(json_object_get(metrics, *names), "stderr"),
                                figures[_i].first_error, 1e-9);
}
END_TEST

START_TEST(what_cannot_be_worked_out_is_named) {
    assert_fails(SCORE("pairs"), 0, "left out f1, mcc, since the log does not say");
    assert_fails(
        "sed 's/\"bleu\"/\"meteor\"/g; s/\"chrf\"/\"wer\"/g' " LOG("bleu") " | assay score -", 2,
        "does not say how its run worked out meteor, wer");
    assert_fails("sed '3s/\"acc\": /\"other\": /' " LOG("truth") " | assay score -", 2,
                 "standard input:3: this line has no number for acc");
    assert_fails(SCORE("truth") " -m acc_other", 2, "unknown metric 'acc_other'");
}
END_TEST

/* One of the six prompts is lost. */
START_TEST(logged_figures_are_compared_and_gated) {
    outcome_free(shell("sed '2s/\"prompt_level_strict_acc\": true/\"prompt_level_strict_acc\": "
                       "false/' " LOG("rules") " > worse"));
    g_autoptr(outcome) both = shell("assay score -p " LOG("rules") " worse");
    ck_assert_int_eq(both->status, 0);
    assert_contains(both->out, "-0.1667");
    assert_fails("assay score worse --min prompt_level_strict_acc=0.4", 4, "0.3333");
}
END_TEST

START_TEST(check_rate_counts_every_check_once) {
    write_json("t.jsonl", "{'score':[1,0,1]}\n{'score':[]}\n{'score':false}\n{'score':[true]}\n");
    g_autoptr(json_t) summary = shell_json("assay score t.jsonl -m check_rate --json");
    ck_assert_double_eq_tol(number_at(summary, "metrics.check_rate.value"), 3 / 5.0, 1e-12);
    assert_fails("echo '{\"score\": [1, 2]}' | assay score - -m check_rate", 2,
                 "a check must be 1, 0, true or false");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_log_gives_the_figures_that_it_names, 0, G_N_ELEMENTS(figures));
    tcase_add_test(tests, what_cannot_be_worked_out_is_named);
    tcase_add_test(tests, logged_figures_are_compared_and_gated);
    tcase_add_test(tests, check_rate_counts_every_check_once);
}
