#include "support/quiz.h"

static const char marks[] = "1101e0111t01101";

static void store_shard(int index, int count, const char *answers, const char *options) {
    g_autofree char *all = g_strdup_printf("--shard %d/%d %s", index, count, options);
    store_quiz("quiz", "m", answers, all);
}

static void store_shards(int count, const char *answers, const char *options) {
    write_quiz("quiz", strlen(answers));
    for (int index = 0; index < count; index++)
        store_shard(index, count, answers, options);
}

static void assert_same_scores(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"n", "metrics", "groups", "counts", "on_error", "setup"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        ck_assert_msg(json_at(a, keys[i]) == json_at(b, keys[i]) ||
                          json_equal(json_at(a, keys[i]), json_at(b, keys[i])),
                      "%s differs", keys[i]);
}

static const struct {
    int shards;
    const char *marks, *options;
} cases[] = {
    {1, marks, ""},
    {4, marks, "-m cer,f1_macro,rouge1,bleu,edit_similarity"},
    {3, marks, "--limit 8"},
    {3, "-101e0--1t0110-", "--on-error skip"},
    {3, "-101e0--1t0110-", "--on-error wrong -m exact_match"},
    {3, "101", ""},
};

START_TEST(a_merged_run_is_the_unsharded_run) {
    g_autofree char *apart = g_strconcat(cases[_i].options, " -o shards", NULL);
    g_autofree char *alone = g_strconcat(cases[_i].options, " -o whole", NULL);
    store_shards(cases[_i].shards, cases[_i].marks, apart);
    g_autoptr(json_t) whole = run_quiz("quiz", "m", cases[_i].marks, alone);
    g_autoptr(json_t) merged = shell_json("assay merge shards --json");
    assert_same_scores(merged, whole);
    assert_succeeds("cmp results/quiz/*/samples.jsonl whole/quiz/*/samples.jsonl");
    assert_succeeds("rm -r shards; assay compare whole/quiz/m-* quiz/m && assay show quiz/m");
    g_autoptr(json_t) again = shell_json("assay run quiz.yaml --outputs %s %s --json",
                                         json_text_at(merged, "run_dir"), cases[_i].options);
    assert_same_scores(again, whole);
}
END_TEST

START_TEST(merging_twice_makes_one_run) {
    store_shards(3, marks, "");
    g_autoptr(json_t) first = shell_json("assay merge results --json");
    g_autoptr(json_t) second = shell_json("assay merge results/quiz/* --json");
    ck_assert(json_equal(first, second));
    g_autoptr(json_t) stored = json_read_stored("results/leaderboard.json", NULL);
    assert_json(json_at(stored, "unranked"), "[]");
    ck_assert(json_equal(json_at(stored, "boards.0.entries.0.run_dir"), json_at(first, "run_dir")));
    assert_fails("assay merge results --min exact_match=0.7", 4, "exact_match is 0.6");
}
END_TEST

START_TEST(new_shards_are_not_mixed_with_those_merged_before) {
    store_shards(2, "0000", "");
    assert_succeeds("assay merge results");
    store_shard(0, 2, "1111", "");
    assert_fails("assay merge results", 2, "shard 1 is missing");
    store_shard(1, 2, "1111", "");
    g_autoptr(json_t) merged = shell_json("assay merge results --json");
    assert_json(json_at(merged, "metrics.exact_match.value"), "1.0");
}
END_TEST

START_TEST(an_abandoned_trial_does_not_block_a_later_run) {
    write_quiz("quiz", strlen(marks));
    store_shard(0, 5, marks, "--limit 5");
    store_shards(2, marks, "");
    g_autoptr(json_t) merged = shell_json("assay merge results --json");
    assert_json(json_at(merged, "n"), "15");
}
END_TEST

START_TEST(a_missing_repeated_or_unlike_shard_is_named) {
    write_quiz("quiz", strlen(marks));
    store_shard(0, 3, marks, "-o a");
    assert_fails("assay merge a", 2, "quiz/m: of 3 shards, shards 1, 2 are missing");
    store_shard(1, 3, marks, "-o a");
    store_shard(1, 3, marks, "-o twice");
    assert_fails("assay merge a twice", 2, "shard 1 is repeated, in a/quiz/m-");
    static const char *const unlike[][2] = {
        {"--shard 2/4", "the number of shards (4 against 3)"},
        {"--shard 2/3 --limit 9", "the items (9 with"},
        {"--shard 2/3 -m exact_match", "the metrics (exact_match against exact_match,levenshtein)"},
        {"--shard 2/3 --extract letter", "the settings of exact_match"},
        {"--shard 2/3 --name other", "the name (other against m)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(unlike); i++) {
        g_autofree char *command = g_strdup_printf(
            "cp answers.jsonl m.jsonl; assay run quiz.yaml --outputs m.jsonl %s -o b%zu && "
            "assay merge a b%zu",
            unlike[i][0], i, i);
        assert_fails(command, 2, unlike[i][1]);
    }
    write_answers("m.jsonl", "11-111111111111");
    assert_fails("assay run quiz.yaml --outputs m.jsonl --shard 2/3 -o a; assay merge a", 3,
                 "shard 2 (a/quiz/m-");
    ck_assert(!g_file_test("results", G_FILE_TEST_EXISTS));
    assert_fails("mkdir empty; assay merge empty", 2, "neither a run folder nor a results folder");
}
END_TEST

START_TEST(a_damaged_shard_leaves_no_run_behind) {
    store_shards(2, marks, "-o shards");
    assert_fails("sed -i 1d shards/quiz/*/samples.jsonl; assay merge shards", 2, "damaged");
    assert_fails("ls results/quiz/m-*", 2, "");
}
END_TEST

START_TEST(whole_runs_are_copied_once) {
    write_quiz("quiz", strlen(marks));
    store_quiz("quiz", "a", marks, "-o here");
    store_quiz("quiz", "b", marks, "-o there");
    assert_succeeds("assay merge here there");
    assert_fails("assay merge here there", 0, "holds these runs already");
    assert_succeeds("rm -r here there; assay compare quiz/a quiz/b && assay show quiz/b");
}
END_TEST

START_TEST(a_gate_that_meets_no_score_is_an_error) {
    store_shards(2, marks, "-o shards");
    store_quiz("quiz", "whole", marks, "");
    assert_fails("assay merge results --min exact_match=0", 2, "meets no score");
    assert_fails("assay merge shards --min other:exact_match=0", 2, "only what is being scored");
}
END_TEST

START_TEST(shards_that_were_asked_differently_do_not_merge) {
    write_quiz("quiz", 4);
    write_quiz_example("quiz", 100);
    ask_quiz("quiz", "m", "v1", "--shard 0/2 -o first");
    ask_quiz("quiz", "m", "v1", "--shard 1/2 -o dialect --api completions");
    ask_quiz("quiz", "m", "v2", "--shard 1/2 -o served");
    write_quiz_example("quiz", 200);
    ask_quiz("quiz", "m", "v1", "--shard 1/2 -o examples");
    assert_fails("assay merge first examples --allow-mixed", 2, "the few-shot examples");
    assert_fails("assay merge first dialect --allow-mixed", 2, "the dialect (");
    assert_fails("assay merge first served", 2, "the served model (v2 against v1); --allow-mixed");
    assert_fails("assay merge first served --allow-mixed", 0, "the served model (v2 against v1)");
    assert_fails("assay merge first served", 0, "holds these runs already");
    g_autoptr(json_t) board = shell_json("assay leaderboard --json");
    assert_json(json_at(board, "boards.0.entries.0.served_models"), "['v1', 'v2']");
    assert_succeeds("cmp quiz.yaml results/quiz/*/task.yaml && "
                    "cmp first/quiz/*/examples.json results/quiz/*/examples.json");
}
END_TEST

START_TEST(scorers_merge_and_another_interpreter_is_named) {
    write_code_quiz();
    g_autoptr(json_t) whole =
        shell_json("assay run code.yaml --outputs code.jsonl -o whole --json");
    g_autoptr(json_t) merged =
        shell_json("for i in 0 1; do assay run code.yaml --outputs code.jsonl --shard $i/2 -o p$i; "
                   "done >&2; assay merge p0 p1 --json");
    assert_same_scores(merged, whole);
    assert_json(json_at(merged, "metrics.strict.value"), "0.25");
    ck_assert(json_equal(json_at(merged, "verdicts"), json_at(whole, "verdicts")));
    assert_fails("sed -i 's/\"version\": .*/\"version\": \"2.7\"/' p1/*/*/summary.json; "
                 "assay merge p0 p1 -o mixed",
                 2, "the interpreter (");
    g_autoptr(json_t) mixed = shell_json("assay merge p0 p1 -o mixed --allow-mixed --json");
    assert_contains(json_text_at(mixed, "sandbox.version"), " and 2.7");
}
END_TEST

/* The references hold what a careless search would take for a place in the log. */
START_TEST(long_outputs_are_found_in_the_joined_log) {
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < 5; i++) {
        g_autofree char *text = g_strnfill(9000 + i, (char)('a' + i));
        g_string_append_printf(rows,
                               "{\"id\": \"log\\\"%d\", \"reference\": \",\\\"log\\\":[0,1]\", "
                               "\"output\": \"%s\"}\n",
                               i, text);
    }
    write_file("m.jsonl", rows->str);
    assert_succeeds("for i in 0 1 2; do assay run qa --data m.jsonl --outputs m.jsonl --shard $i/3 "
                    "-o shards; done; assay merge shards && assay merge results -o copy");
    for (int i = 0; i < 5; i++) {
        g_autoptr(json_t) line = shell_json("assay show qa/m -o copy --id 'log\"%d' --json", i);
        g_autofree char *text = g_strnfill(9000 + i, (char)('a' + i));
        ck_assert(g_str_equal(json_text_at(line, "output"), text));
        ck_assert_str_eq(json_text_at(line, "reference"), ",\"log\":[0,1]");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_merged_run_is_the_unsharded_run, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, merging_twice_makes_one_run);
    tcase_add_test(tests, new_shards_are_not_mixed_with_those_merged_before);
    tcase_add_test(tests, an_abandoned_trial_does_not_block_a_later_run);
    tcase_add_test(tests, a_missing_repeated_or_unlike_shard_is_named);
    tcase_add_test(tests, a_damaged_shard_leaves_no_run_behind);
    tcase_add_test(tests, whole_runs_are_copied_once);
    tcase_add_test(tests, a_gate_that_meets_no_score_is_an_error);
    tcase_add_test(tests, shards_that_were_asked_differently_do_not_merge);
    tcase_add_test(tests, scorers_merge_and_another_interpreter_is_named);
    tcase_add_test(tests, long_outputs_are_found_in_the_joined_log);
}
