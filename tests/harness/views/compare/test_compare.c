#include "support/fake_model.h"
#include "support/fake_task.h"
#include "support/quiz.h"

/* Ten items gain and one loses, so McNemar's exact p is 2 * (1 + 11) / 2^11. */
static const char weak[] = "00000000001111111110", strong[] = "11111111110111111110";

static void store_pair(void) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "weak", weak, "");
    store_quiz("quiz", "strong", strong, "");
}

START_TEST(gives_the_exact_test_and_the_items_that_moved) {
    store_pair();
    g_autoptr(json_t) result = shell_json("assay compare quiz/weak quiz/strong --json");
    const json_t *match = json_at(result, "metrics.exact_match");
    ck_assert_double_eq_tol(number_at(match, "base"), 0.45, 1e-12);
    ck_assert_double_eq_tol(number_at(match, "new"), 0.9, 1e-12);
    ck_assert_double_eq_tol(number_at(match, "difference"), 0.45, 1e-12);
    ck_assert_double_eq_tol(number_at(match, "p"), 24.0 / 2048, 1e-12);
    ck_assert(number_at(match, "ci95.0") > 0 && number_at(match, "ci95.1") > 0.45);
    assert_json(json_at(match, "gained.count"), "10");
    assert_json(json_at(match, "lost"), "{'count':1,'items':[{'id':'q10','base':1.0,'new':0.0}]}");

    const json_t *distance = json_at(result, "metrics.levenshtein");
    ck_assert_double_eq_tol(number_at(distance, "difference"), -3 * 0.45, 1e-12);
    assert_json(json_at(distance, "outcome"), "'better'");
    assert_json(json_at(distance, "gained.count"), "10");

    g_autoptr(outcome) table = shell("assay compare quiz/strong quiz/weak");
    assert_contains(table->out, "weak is worse than strong on exact_match, by 0.4500.");
    assert_contains(table->out, "10 items lost on exact_match");
}
END_TEST

START_TEST(an_inconclusive_result_says_what_could_be_shown) {
    store_pair();
    store_quiz("quiz", "near", "11000000001111111100", "");
    g_autoptr(outcome) table = shell("assay compare quiz/weak quiz/near --fail-on-regression");
    ck_assert_int_eq(table->status, 0);
    assert_contains(table->out, "cannot be told apart on exact_match: 20 items reliably show only");
}
END_TEST

START_TEST(skipped_items_are_left_out_of_both_sides) {
    store_pair();
    store_quiz("quiz", "gappy", "--11111111-111111110", "--on-error skip");
    g_autoptr(json_t) result = shell_json("assay compare quiz/weak quiz/gappy --json");
    assert_json(json_at(result, "n"), "17");
    assert_json(json_at(result, "unpaired"), "3");
    ck_assert_double_eq_tol(number_at(result, "metrics.exact_match.base"), 8.0 / 17, 1e-12);
    ck_assert_double_eq_tol(number_at(result, "metrics.exact_match.p"), 2.0 / 256, 1e-12);
}
END_TEST

START_TEST(unlike_runs_are_refused_by_what_differs) {
    store_pair();
    store_quiz("quiz", "short", weak, "--limit 10");
    store_quiz("quiz", "plain", weak, "-m rouge1");
    store_quiz("quiz", "stemmed", weak, "-m rouge1 --stem");
    assert_fails("assay compare quiz/weak quiz/short", 2, "the items (20 with digest");
    assert_fails("assay compare quiz/plain quiz/stemmed", 2, "rouge1 (stem:no against stem:yes)");
    assert_fails("assay compare quiz/weak quiz/plain", 2, "share no metric");
    assert_fails("assay compare quiz/weak quiz/strong -m wer", 2, "was not scored with it");
    assert_fails("assay compare quiz/weak quiz/nobody", 2, "quiz/nobody");
    assert_fails("assay compare quiz/weak", 2, "two runs");
}
END_TEST

START_TEST(another_prompt_is_compared_and_mentioned) {
    store_pair();
    assert_succeeds("sed -i 's/Is /Say, is /' quiz.yaml");
    store_quiz("quiz", "polite", strong, "");
    g_autoptr(outcome) table = shell("assay compare quiz/weak quiz/polite");
    ck_assert_int_eq(table->status, 0);
    assert_contains(table->out, "Also differs: the prompt");
}
END_TEST

START_TEST(an_incomplete_run_comes_before_any_gate) {
    store_pair();
    write_answers("gappy.jsonl", "-0000000000000000000");
    assert_fails("assay run quiz.yaml --outputs gappy.jsonl --min exact_match=0.5", 3,
                 "incomplete");
    assert_fails("assay compare quiz/strong results/quiz/gappy-* --fail-on-regression", 3,
                 "incomplete");
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *message;
} gates[] = {
    {"compare quiz/weak quiz/strong --fail-on-regression", 0, ""},
    {"compare quiz/weak quiz/weak --fail-on-regression", 2, "are the same run"},
    {"compare results/quiz/weak-* quiz/weak --max-drop exact_match=0", 2, "are the same run"},
    {"compare quiz/weak quiz/weak --min exact_match=0.45", 0, ""},
    {"compare quiz/strong quiz/weak --fail-on-regression", 4, "weak is worse than strong"},
    {"compare quiz/strong quiz/weak --fail-on-regression -m levenshtein", 4, "on levenshtein"},
    {"compare quiz/strong quiz/weak --max-drop exact_match=0.45", 0, ""},
    {"compare quiz/strong quiz/weak --max-drop exact_match=0.44", 4, "worse by 0.45"},
    {"compare quiz/strong quiz/weak --max-drop levenshtein=1", 4, "worse by 1.35"},
    {"compare quiz/weak quiz/strong --max-drop levenshtein=0", 0, ""},
    {"compare quiz/weak quiz/strong --max-drop exact_macth=0", 2, "did you mean 'exact_match'"},
    {"compare quiz/weak quiz/strong --min exact_match=0.95", 4, "below the minimum of 0.95"},
    {"run quiz.yaml --outputs answers.jsonl --min exact_match=0.9", 0, ""},
    {"run quiz.yaml --outputs answers.jsonl --min quiz:exact_match=0.91", 4, "exact_match is 0.9"},
    {"run quiz.yaml --outputs answers.jsonl --max levenshtein=0.2", 4, "above the maximum of 0.2"},
    {"run quiz.yaml --outputs answers.jsonl --min quizz:exact_match=0", 2, "'quiz:exact_match'"},
    {"run quiz.yaml --outputs answers.jsonl --min exact_match=90%", 2, "a number"},
    {"run quiz.yaml --outputs answers.jsonl --min exact_match=", 2, "a number"},
    {"run quiz.yaml --outputs answers.jsonl --max exact_match=nan", 2, "a number"},
    {"score one-class.csv -m roc_auc --min roc_auc=0", 4, "undefined"},
    {"score one-class.csv -m roc_auc --max roc_auc=1", 4, "undefined"},
};

START_TEST(gates_set_the_exit_status) {
    store_pair();
    write_file("one-class.csv", "label,score\n1,0.2\n1,0.9\n");
    for (size_t i = 0; i < G_N_ELEMENTS(gates); i++) {
        g_autofree char *command = g_strconcat("assay ", gates[i].arguments, NULL);
        assert_fails(command, gates[i].status, gates[i].message);
    }
}
END_TEST

START_TEST(a_regression_gate_does_not_move_to_another_metric) {
    store_pair();
    store_quiz("quiz", "other", strong, "-m cer,levenshtein");
    assert_fails("assay compare quiz/weak quiz/other --fail-on-regression", 2, "exact_match, and");
    assert_succeeds("assay compare quiz/weak quiz/other --fail-on-regression -m levenshtein");
    assert_succeeds("assay compare quiz/weak quiz/other");
}
END_TEST

START_TEST(a_difference_with_no_test_does_not_pass) {
    write_quiz("quiz", 1);
    store_quiz("quiz", "old", "1", "");
    store_quiz("quiz", "new", "0", "");
    assert_fails("assay compare quiz/old quiz/new -m levenshtein --fail-on-regression", 4,
                 "cannot be tested");
}
END_TEST

START_TEST(scoring_again_is_not_advised_where_it_cannot_help) {
    write_file("t.txt", "a b c d e f");
    struct fake_model model = {.logprobs = FAKE_ECHO_IDS};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    json_decref(fake_run(server, "perplexity --data t.txt", "--name a --window 4"));
    json_decref(fake_run(server, "perplexity --data t.txt", "--name b --window 8"));
    assert_fails("assay compare perplexity/a perplexity/b", 2,
                 "(window:4|stride:4 against window:8|stride:8); ask one again");
}
END_TEST

START_TEST(gpt_4_beats_gpt_3_5_on_humaneval) {
    need_reference_data();
    g_autofree char *folder = reference_data("humaneval");
    g_autoptr(outcome) runs = shell("cd=%s; assay run humaneval --data $cd/HumanEval.jsonl.gz "
                                    "--outputs $cd/outputs/gpt-*.jsonl",
                                    folder);
    ck_assert_msg(runs->status == 0, "%s", runs->err);
    g_autoptr(json_t) result = shell_json("assay compare humaneval/gpt-3.5 humaneval/gpt-4 --json");
    const json_t *test = json_object_get(json_at(result, "metrics"), "pass@1");
    assert_json(json_at(test, "outcome"), "'better'");
    assert_json(json_at(test, "test"), "'mcnemar'");
}
END_TEST

static const struct {
    const char *make; /* a newer run of the name m */
    int status;
    const char *message;
} newest[] = {
    {"sed -i 1d m.jsonl; assay run quiz.yaml --outputs m.jsonl", 3, "is incomplete"},
    {"sed -i 1d m.jsonl; assay run quiz.yaml --outputs m.jsonl --limit 5", 3, "is incomplete"},
    {"assay run quiz.yaml --outputs m.jsonl --shard 0/2", 3, "is a shard"},
    {"assay run quiz.yaml --outputs m.jsonl; rm $(ls -t results/*/m-*/summary.json | head -1)", 3,
     "has no scores yet"},
    {"assay run quiz.yaml --outputs m.jsonl; : > $(ls -t results/*/m-*/summary.json | head -1)", 2,
     "is damaged"},
};

START_TEST(an_older_run_never_stands_in_for_the_newest) {
    store_pair();
    g_autoptr(json_t) older = run_quiz("quiz", "m", strong, "");
    assert_succeeds("cp answers.jsonl m.jsonl; touch -d yesterday results/*/*/summary.json");
    outcome_free(shell("%s", newest[_i].make));
    assert_fails("assay compare quiz/weak quiz/m --fail-on-regression", newest[_i].status,
                 newest[_i].message);
    assert_fails("assay compare quiz/m quiz/weak", newest[_i].status,
                 json_text_at(older, "run_dir"));
    g_autofree char *by_folder =
        g_strconcat("assay compare quiz/weak ", json_text_at(older, "run_dir"), NULL);
    assert_succeeds(by_folder);
    assert_succeeds("assay show quiz/m");
    store_quiz("quiz", "m", strong, "");
    assert_succeeds("assay compare quiz/weak quiz/m --fail-on-regression");
}
END_TEST

START_TEST(a_name_may_hold_slashes) {
    store_pair();
    store_quiz("quiz", "lab/model 7b", strong, "");
    assert_succeeds("assay compare quiz/weak 'quiz/lab/model 7b'");
    assert_fails("assay compare quiz/weak quiz/lab", 2, "neither a run folder");
}
END_TEST

START_TEST(examples_dialect_and_served_model_are_each_named) {
    write_quiz("quiz", 4);
    write_quiz_example("quiz", 100);
    ask_quiz("quiz", "a", "v1", "");
    ask_quiz("quiz", "same", "v1", "");
    write_quiz_example("quiz", 200);
    ask_quiz("quiz", "b", "v2", "--api completions");
    g_autoptr(json_t) alike = shell_json("assay compare quiz/a quiz/same --json");
    assert_json(json_at(alike, "differences"), "[]");
    g_autoptr(outcome) table = shell("assay compare quiz/a quiz/b");
    assert_contains(table->out, "Also differs: the few-shot examples (");
    assert_contains(table->out, "Also differs: the dialect (chat against completions).");
    assert_contains(table->out, "Also differs: the served model (v1 against v2).");
}
END_TEST

START_TEST(the_interpreter_and_the_sandbox_are_named) {
    write_code_quiz();
    assert_succeeds("assay run code.yaml --outputs a=code.jsonl b=code.jsonl && sed -i "
                    "-e 's/\"version\": .*/\"version\": \"2.7\"/' -e '/\"supervisor\",/d' "
                    "results/code/b-*/summary.json");
    g_autoptr(outcome) table = shell("assay compare code/a code/b");
    assert_contains(table->out, "Also differs: the interpreter (");
    assert_contains(table->out, " 2.7).");
    assert_contains(table->out, "Also differs: the sandbox layers (supervisor+");
}
END_TEST

START_TEST(a_scorers_metrics_are_compared_and_gated_by_their_names) {
    write_code_quiz();
    assert_succeeds("sed 's/x = ./x = 0/' code.jsonl > zeros.jsonl; "
                    "assay run code.yaml --outputs a=code.jsonl b=zeros.jsonl");
    g_autoptr(json_t) result =
        shell_json("assay compare code/a code/b -m strict,unit:pass@2 --json");
    assert_json(json_at(result, "metrics.strict.difference"), "-0.25");
    assert_json(json_at(result, "metrics.unit:pass@2.lost.count"), "2");
    assert_succeeds("assay compare code/b code/a --min unit:pass@2=1 --max code:strict=0.25");
    assert_fails("assay compare code/a code/b --min code:unit:pass@2=0.5", 4, "unit:pass@2 is 0");
    assert_fails("assay compare code/a code/b --max-drop unit:pass@2=0.5", 4, "worse by 1");
    assert_fails("assay compare code/a code/b --min unit:pass@3=0", 2, "mean 'unit:pass@2'");
    assert_fails("assay compare code/a code/b -m ,", 2, "empty");
}
END_TEST

static const char *const unlike[][2] = {
    {"-m rouge1", "-m rouge1 --stem"},
    {"-m rouge1 --stem --extract letter", "-m rouge1"},
    {"", "-m cer,wer"},
    {"", "--limit 10"},
    {"--limit 10", ""},
    {"--limit 5", "--limit 10"},
    {"", "--data \"it's mended.jsonl\""},
    {"--limit 10", "--data \"it's mended.jsonl\""},
    {"--limit 10 -m rouge1", "-m rouge1 --stem"},
};

START_TEST(the_command_in_a_refusal_makes_the_runs_comparable) {
    write_quiz("quiz", 20);
    write_answers("answers.jsonl", weak);
    g_autoptr(outcome) refusal =
        shell("sed 1s/yes/no/ quiz.jsonl > \"it's mended.jsonl\"; set -e; "
              "assay run quiz.yaml --outputs old=answers.jsonl -o 'my runs' %s; "
              "assay run quiz.yaml --outputs new=answers.jsonl -o 'my runs' %s; "
              "assay compare quiz/old quiz/new -o 'my runs'",
              unlike[_i][0], unlike[_i][1]);
    ck_assert_int_eq(refusal->status, 2);
    assert_contains(refusal->err, ":\n  assay run quiz.yaml --outputs 'my runs/quiz/");
    assert_succeeds(strstr(refusal->err, "  assay run quiz.yaml"));
    assert_succeeds("assay compare quiz/old quiz/new -o 'my runs'");
}
END_TEST

/* New: the commands that a refused comparison gives. */
static char *advice(const char *arguments) {
    g_autoptr(outcome) refusal = shell("assay compare %s", arguments);
    ck_assert_int_eq(refusal->status, 2);
    assert_contains(refusal->err, ":\n  assay run ");
    return g_strdup(strstr(refusal->err, "\n  assay run "));
}

/* Once q19 wants "no", strong has 19 of 20 right and weak 10. Ten items lose and one gains. */
static void store_regression(void) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "prod", strong, "");
    assert_succeeds("cp -r results/quiz/prod-* baseline");
    assert_fails("assay compare baseline quiz/prod --fail-on-regression", 2, "are the same run");
    assert_succeeds("sed -i 20s/yes/no/ quiz.jsonl");
    store_quiz("quiz", "prod", weak, "");
}

static void assert_prod_scores(const char *expected) {
    g_autoptr(json_t) result = shell_json("assay compare quiz/prod quiz/prod --json");
    assert_json(json_at(result, "metrics.exact_match.new"), expected);
}

START_TEST(the_advice_for_two_runs_of_one_name_ends_in_the_same_gate) {
    store_regression();
    g_autofree char *commands = advice("baseline quiz/prod --max-drop exact_match=0.1");
    assert_fails(commands, 4, "exact_match is worse by 0.45");
    assert_prod_scores("0.5");
}
END_TEST

static const char *const rescorings[] = {
    "assay run quiz.yaml --outputs baseline",
    "assay run quiz.yaml --outputs baseline -o once && assay run quiz.yaml --outputs once/quiz/p*",
    "assay run quiz.yaml --outputs baseline --shard 0/2",
    "for i in 0 1; do assay run quiz.yaml --outputs baseline --shard $i/2 -o parts; done && "
    "assay merge parts",
};

START_TEST(old_outputs_scored_again_do_not_displace_newer_ones) {
    store_regression();
    assert_succeeds(rescorings[_i]);
    assert_prod_scores("0.5");
    g_autoptr(json_t) board = shell_json("assay leaderboard --json");
    assert_json(json_at(board, "boards.-1.entries.0.value"), "0.5");
    assert_json(json_at(board, "unranked"), "[]");
}
END_TEST

START_TEST(the_newest_outputs_scored_again_or_a_renamed_run_become_the_latest) {
    store_regression();
    assert_succeeds("sed -i 20s/no/yes/ quiz.jsonl; assay run quiz.yaml --outputs quiz/prod");
    assert_prod_scores("0.45");
    assert_succeeds("assay run quiz.yaml --outputs kept=baseline");
    store_quiz("quiz", "prod", weak, "");
    assert_succeeds("assay run quiz.yaml --outputs prod=quiz/kept");
    assert_prod_scores("0.9");
}
END_TEST

START_TEST(a_trial_of_the_first_release_is_scored_again_with_its_limit) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "old", weak, "--limit 4");
    assert_succeeds(
        "sed -i /task_file/d results/quiz/old-*/run.json; sed -i 1s/yes/no/ quiz.jsonl");
    store_quiz("quiz", "new", strong, "");
    g_autofree char *commands = advice("quiz/old quiz/new --min exact_match=1");
    assert_fails(commands, 4, "exact_match is 0.75");
}
END_TEST

/* Gives the model's and the judge's reply alike, unless *refusing. */
static void approve(struct fake_call *call, void *refusing) {
    if (refusing && g_atomic_int_get((gint *)refusing) && strstr(fake_prompt(call), "Is 1 "))
        fake_send_json(call, 400, json_pack("{ss}", "error", "no"));
    else
        fake_answer(call, (struct fake_answer){.text = "Verdict: 5"});
}

START_TEST(the_advice_has_the_options_of_its_own_task_alone) {
    write_quiz("quiz", 2);
    write_quiz("judged", 2);
    assert_succeeds("sed -i 's/^metrics.*/metrics: [judge_score, rouge1]/' judged.yaml; "
                    "echo 'judge: {scale: [1, 5], rubric: \"{{reference}} {{output}}\"}' >> "
                    "judged.yaml");
    g_autoptr(fake_server) server = fake_server_start(approve, NULL, true);
    g_autoptr(outcome) runs =
        shell("for name in old new; do sed -i 1s/yes/yes,/ quiz.jsonl judged.jsonl; "
              "assay run quiz.yaml judged.yaml --base-url %s --model $name --stem --judge-model j "
              "--header 'X-Team: swordfish' || exit; done",
              fake_server_url(server));
    ck_assert_msg(runs->status == 0, "%s", runs->err);
    g_autofree char *plain = advice("quiz/old quiz/new");
    assert_succeeds(plain);
    assert_fails("assay compare judged/old judged/new", 2, "each [hidden] filled in");
    g_autofree char *hidden = advice("judged/old judged/new");
    assert_contains(hidden, " '--judge-header=X-Team: [hidden]'");
    g_autoptr(GString) filled = g_string_new(hidden);
    g_string_replace(filled, "[hidden]", "swordfish", 0);
    assert_succeeds(filled->str);
}
END_TEST

static void kill_the_caller(struct fake_call *call, void *refusing) {
    if (g_file_test("pid", G_FILE_TEST_EXISTS))
        outcome_free(shell("kill -KILL $(cat pid); rm pid"));
    approve(call, refusing);
}

/* The first run is incomplete, or is complete and then extended. */
static const char *const resumed[][2] = {{"", ""}, {"--limit 1", "--resume"}};

START_TEST(a_run_that_was_resumed_and_killed_is_the_newest) {
    write_quiz("quiz", 2);
    store_quiz("quiz", "base", "11", "");
    gint refusing = true;
    g_autoptr(fake_server) server = fake_server_start(kill_the_caller, &refusing, false);
    g_autofree char *run = g_strdup_printf("assay run quiz.yaml --base-url %s --model a --name x",
                                           fake_server_url(server));
    outcome_free(shell("%s %s", run, resumed[_i][0]));
    store_quiz("quiz", "x", "11", "");
    assert_succeeds("assay compare quiz/base quiz/x --max-drop exact_match=0");
    outcome_free(shell("echo $$ > pid; exec %s %s", run, resumed[_i][1]));
    assert_fails("assay compare quiz/base quiz/x --max-drop exact_match=0", 3, "newest run of");
    g_atomic_int_set(&refusing, false);
    outcome_free(shell("%s %s", run, resumed[_i][1]));
    assert_fails("assay compare quiz/base quiz/x --max-drop exact_match=0", 4, "worse by 1,");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, gives_the_exact_test_and_the_items_that_moved);
    tcase_add_test(tests, an_inconclusive_result_says_what_could_be_shown);
    tcase_add_test(tests, skipped_items_are_left_out_of_both_sides);
    tcase_add_test(tests, unlike_runs_are_refused_by_what_differs);
    tcase_add_test(tests, another_prompt_is_compared_and_mentioned);
    tcase_add_test(tests, an_incomplete_run_comes_before_any_gate);
    tcase_add_test(tests, gates_set_the_exit_status);
    tcase_add_test(tests, a_regression_gate_does_not_move_to_another_metric);
    tcase_add_test(tests, scoring_again_is_not_advised_where_it_cannot_help);
    tcase_add_test(tests, a_difference_with_no_test_does_not_pass);
    tcase_add_loop_test(tests, an_older_run_never_stands_in_for_the_newest, 0,
                        G_N_ELEMENTS(newest));
    tcase_add_test(tests, a_name_may_hold_slashes);
    tcase_add_test(tests, examples_dialect_and_served_model_are_each_named);
    tcase_add_test(tests, the_interpreter_and_the_sandbox_are_named);
    tcase_add_test(tests, a_scorers_metrics_are_compared_and_gated_by_their_names);
    tcase_add_loop_test(tests, the_command_in_a_refusal_makes_the_runs_comparable, 0,
                        G_N_ELEMENTS(unlike));
    tcase_add_test(tests, the_advice_for_two_runs_of_one_name_ends_in_the_same_gate);
    tcase_add_loop_test(tests, old_outputs_scored_again_do_not_displace_newer_ones, 0,
                        G_N_ELEMENTS(rescorings));
    tcase_add_test(tests, the_newest_outputs_scored_again_or_a_renamed_run_become_the_latest);
    tcase_add_test(tests, a_trial_of_the_first_release_is_scored_again_with_its_limit);
    tcase_add_test(tests, the_advice_has_the_options_of_its_own_task_alone);
    tcase_add_loop_test(tests, a_run_that_was_resumed_and_killed_is_the_newest, 0,
                        G_N_ELEMENTS(resumed));
    tcase_add_test(tests, gpt_4_beats_gpt_3_5_on_humaneval);
}
