/* Which runs share a board, and what is kept when a run is repeated or scored again. */
#include "support/fake_task.h"

static const char items[] =
    "{\"label\":1,\"other\":0,\"race\":\"a\",\"sex\":\"f\",\"text\":\"ab\",\"title\":\"abcd\"}\n"
    "{\"label\":0,\"other\":0,\"race\":\"b\",\"sex\":\"m\",\"text\":\"cd\",\"title\":\"efgh\"}\n";

/* Two sets of options for the same items and outputs, and the boards that they make. */
static const struct {
    const char *first, *second;
    size_t boards;
} pairs[] = {
    {"-m accuracy", "-m accuracy,f1_macro --group-field race", 1},
    {"-m accuracy", "-m accuracy --reference-field Label", 1},
    {"-m accuracy", "-m accuracy --reference-field other", 2},
    {"-m demographic_parity --group-field race", "-m demographic_parity --group-field sex", 2},
    {"-m bits_per_byte", "-m bits_per_byte --text-field title", 2},
};

START_TEST(runs_share_a_board_when_their_scores_mean_the_same) {
    write_file("t.yaml", "data: items.jsonl\n");
    write_file("items.jsonl", items);
    write_file("m.jsonl", "{\"prediction\":1,\"logprobs\":[-1]}\n"
                          "{\"prediction\":0,\"logprobs\":[-2]}\n");
    g_autoptr(json_t) board =
        shell_json("assay run t.yaml --outputs a=m.jsonl %s >&2 && assay run t.yaml --outputs "
                   "b=m.jsonl %s >&2 && cat results/leaderboard.json",
                   pairs[_i].first, pairs[_i].second);
    ck_assert_uint_eq(json_array_size(json_at(board, "boards")), pairs[_i].boards);
}
END_TEST

START_TEST(tests_leave_a_metric_of_text_as_it_is) {
    write_file("t.yaml",
               "data: items.jsonl\ntests: {language: bash, program: \"{{code}}\\ntrue\"}\n");
    write_file("items.jsonl", "{\"reference\":\"true\"}\n");
    write_file("m.jsonl", "{\"output\":\"Try:\\n```bash\\ntrue\\n```\"}\n");
    const char *command = "assay run t.yaml --outputs m.jsonl --json -m rouge1";
    g_autoptr(json_t) alone = shell_json("%s", command);
    g_autoptr(json_t) tested = shell_json("%s,pass@1", command);
    ck_assert(json_equal(json_at(alone, "metrics.rouge1"), json_at(tested, "metrics.rouge1")));
    assert_contains(json_text_at(tested, "metrics.pass@1.signature"), "|tests:");
}
END_TEST

/* It mumbles until `mumbles` runs out. */
static void give_verdicts(struct fake_call *call, void *mumbles) {
    bool unsure = g_atomic_int_add((gint *)mumbles, -1) > 0;
    fake_answer(call, (struct fake_answer){.text = unsure ? "Hard to say." : "Verdict: 1"});
}

START_TEST(a_judge_of_saved_outputs_resumes_and_splits_no_board) {
    write_sums(3, 0, "");
    write_file("m.txt", "1\n2\n3\n");
    g_autoptr(json_t) plain = shell_json("assay run sums.yaml --outputs a=m.txt --json");
    g_autoptr(fake_server) server = fake_server_start(give_verdicts, &(gint){1}, true);
    g_autofree char *command =
        g_strdup_printf("assay run sums.yaml --outputs %s --name m -m exact_match,toxicity --json "
                        "--judge-model j --judge-base-url %s",
                        _i ? json_text_at(plain, "run_dir") : "m.txt", fake_server_url(server));
    assert_fails(command, STATUS_INCOMPLETE, "no verdict");
    json_decref(fake_server_requests(server));
    g_autoptr(json_t) summary = shell_json("%s", command);
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(requests), 1);
    assert_contains(json_text_at(summary, "metrics.toxicity.signature"), "|judge:");
    g_autoptr(json_t) board = shell_json("cat results/leaderboard.json");
    ck_assert_uint_eq(json_array_size(json_at(board, "boards.0.entries")), 2);
    g_autoptr(json_t) outputs = stored_outputs();
    ck_assert_uint_eq(json_array_size(outputs), 6);
}
END_TEST

START_TEST(a_command_that_judges_several_files_asks_only_for_its_gap) {
    write_sums(3, 0, "");
    write_file("x", "1\n2\n3\n");
    write_file("y", "4\n5\n6\n");
    g_autoptr(fake_server) server = fake_server_start(give_verdicts, &(gint){1}, true);
    g_autofree char *command = g_strdup_printf(
        "assay run sums.yaml --outputs x y -m toxicity --judge-model j --judge-base-url %s",
        fake_server_url(server));
    static const size_t requests[] = {6, 1, 6};
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        g_autoptr(outcome) result = shell("%s", command);
        ck_assert_int_eq(result->status, i ? 0 : STATUS_INCOMPLETE);
        ck_assert_uint_eq(fake_request_count(server), requests[i]);
    }
}
END_TEST

/* What the verdict 1 is worth at first and then, and its score then. */
static const char *const worths[][3] = {
    {"labels: {'1': 1, '2': 0}", "labels: {'1': 0.25, '2': 0}", "0.25"},
    {"scale: [1, 5]", "scale: [5, 1]", "1"},
};

START_TEST(a_verdict_that_is_given_another_score_is_not_bought_again) {
    write_file("m.txt", "1\n2\n");
    g_autoptr(fake_server) server = fake_server_start(give_verdicts, &(gint){0}, true);
    for (int again = 0; again < 2; again++) {
        g_autofree char *judge =
            g_strdup_printf("judge: {rubric: '{{output}}', %s}", worths[_i][again]);
        write_sums(2, 0, judge);
        g_autoptr(json_t) summary =
            shell_json("assay run sums.yaml --outputs %s -m judge_score --json --judge-model j "
                       "--judge-base-url %s",
                       again ? "sums/m" : "m.txt", fake_server_url(server));
        ck_assert_uint_eq(fake_request_count(server), again ? 0 : 2);
        if (again)
            assert_json_at(summary, "metrics.judge_score.value", worths[_i][2]);
    }
}
END_TEST

START_TEST(a_merged_run_is_extended) {
    write_sums(6, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    json_decref(fake_run(server, "sums.yaml", "--shard 0/2"));
    json_decref(fake_run(server, "sums.yaml", "--shard 1/2"));
    outcome_free(shell("assay merge results"));
    fake_request_count(server);
    write_sums(8, 0, "");
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--resume");
    ck_assert_uint_eq(fake_request_count(server), 2);
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
}
END_TEST

START_TEST(samples_that_never_came_are_missing_when_a_run_is_scored_again) {
    write_sums(2, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, false);
    g_autoptr(json_t) live = fake_run(server, "sums.yaml", "--n-samples 3");
    g_autofree char *command = g_strdup_printf(
        "sed -i '/\"sample\":2/d' %s/outputs.jsonl; assay run sums.yaml --outputs sums/m",
        json_text_at(live, "run_dir"));
    assert_fails(command, STATUS_INCOMPLETE, "of 6 samples, 2 are missing");
}
END_TEST

START_TEST(resuming_never_shrinks_a_finished_run) {
    write_sums(4, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, false);
    json_decref(fake_run(server, "sums.yaml", "--n-samples 3"));
    fake_run_fails(server, "sums.yaml", "--n-samples 3 --resume --limit 2", STATUS_BAD_INPUT,
                   "--resume extends");
    fake_run_fails(server, "sums.yaml", "--n-samples 2 --resume", STATUS_BAD_INPUT,
                   "--resume extends");
    write_sums(3, 0, "");
    g_autoptr(json_t) on_less_data = fake_run(server, "sums.yaml", "--n-samples 3 --resume");
    ck_assert(number_at(on_less_data, "usage.reused") == 9);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, runs_share_a_board_when_their_scores_mean_the_same, 0,
                        G_N_ELEMENTS(pairs));
    tcase_add_test(tests, tests_leave_a_metric_of_text_as_it_is);
    tcase_add_loop_test(tests, a_judge_of_saved_outputs_resumes_and_splits_no_board, 0, 2);
    tcase_add_test(tests, a_command_that_judges_several_files_asks_only_for_its_gap);
    tcase_add_loop_test(tests, a_verdict_that_is_given_another_score_is_not_bought_again, 0,
                        G_N_ELEMENTS(worths));
    tcase_add_test(tests, a_merged_run_is_extended);
    tcase_add_test(tests, resuming_never_shrinks_a_finished_run);
    tcase_add_test(tests, samples_that_never_came_are_missing_when_a_run_is_scored_again);
}
