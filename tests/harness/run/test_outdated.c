/* Runs of release 0.1.0 beside new ones. The README in outdated/ says what each holds. */
#include "store/outdated.h"
#include "support/fake_task.h"
#include "support/quiz.h"

static void copy_fixture(void) {
    assert_succeeds("cp -R '" SOURCE_DIR "/tests/harness/run/outdated/.' . && chmod -R u+w .");
}

static void answer_rightly(struct fake_call *call, void *context G_GNUC_UNUSED) {
    const char *prompt = fake_prompt(call), *text = strstr(prompt, "1") ? "red fox" : "blue jay";
    if (strstr(prompt, "Grade"))
        text = strstr(prompt, "hmm") ? "Verdict: 0" : "Verdict: 1";
    fake_answer(call, (struct fake_answer){.text = text});
}

/* New: the task's boards. */
static json_t *boards_of(const char *task) {
    g_autoptr(json_t) leaderboard = shell_json("assay leaderboard --json");
    json_t *boards = json_array(), *board;
    size_t i;
    json_array_foreach (json_at(leaderboard, "boards"), i, board)
        if (g_str_equal(json_text_at(board, "task"), task))
            json_array_append(boards, board);
    return boards;
}

static const struct {
    const char *name, *why;
    int status; /* of scoring it again */
} outdated[] = {
    {"quoted", "item b gets another squad_f1 today"},
    {"thought", "item b was scored with reasoning"},
    {"stopped", "was scored with reasoning"},
    {"unfinished", "item b was scored with reasoning", STATUS_INCOMPLETE},
    {"filtered", "item b was scored though it ended with 'safety'", STATUS_INCOMPLETE},
};

START_TEST(compare_refuses_outdated_scores_and_its_command_mends_them) {
    copy_fixture();
    assert_succeeds("assay run t.yaml --outputs right.txt");
    g_autoptr(outcome) refusal =
        shell("assay compare t/%s t/right --fail-on-regression", outdated[_i].name);
    ck_assert_int_eq(refusal->status, STATUS_BAD_INPUT);
    assert_contains(refusal->err, outdated[_i].why);
    g_auto(GStrv) lines = g_strsplit(refusal->err, "\n", -1);
    assert_fails(lines[1], outdated[_i].status, "");
    if (outdated[_i].status)
        return;
    g_autoptr(json_t) comparison = shell_json("%s --json", lines[2]);
    ck_assert_double_eq(number_at(comparison, "metrics.squad_f1.difference"), 0);
}
END_TEST

START_TEST(ordinary_text_stays_a_baseline_and_old_runs_compare_with_each_other) {
    copy_fixture();
    /* F1 is 1 and 1/2. */
    g_autoptr(json_t) comparison = shell_json("assay run t.yaml --outputs right.txt >&2; "
                                              "assay compare t/plain t/right --json");
    ck_assert_double_eq_tol(number_at(comparison, "metrics.squad_f1.difference"), 0.25, 1e-12);
    assert_succeeds("assay compare t/plain t/quoted");
    assert_fails("assay compare t/right t/quoted", STATUS_BAD_INPUT, "out of date");
}
END_TEST

START_TEST(a_board_drops_outdated_runs_only_once_it_has_a_new_one) {
    copy_fixture();
    g_autoptr(json_t) before = boards_of("t");
    ck_assert_uint_eq(json_array_size(json_at(before, "0.entries")), 6);
    assert_fails("assay run t.yaml --outputs right.txt", 0, "not ranked: results/t/quoted-");
    g_autoptr(json_t) beside = boards_of("t");
    ck_assert_uint_eq(json_array_size(json_at(beside, "0.entries")), 2);
    assert_json_at(beside, "0.entries.1.model", "'plain'");
    assert_fails("assay report --file - | grep -c -e --outputs.results", 1, "");

    outcome_free(shell("assay leaderboard | grep '^    assay run' > commands; sh commands"));
    g_autoptr(json_t) after = boards_of("t");
    ck_assert_uint_eq(json_array_size(json_at(after, "0.entries")), 5);
    assert_json_at(after, "0.entries.3.value", "1.0");
}
END_TEST

START_TEST(a_run_gives_way_to_its_successor) {
    copy_fixture();
    assert_succeeds("assay run box.yaml --outputs box/one");
    g_autoptr(json_t) split = boards_of("box");
    ck_assert_uint_eq(json_array_size(split), 2);
    ck_assert_ptr_null(json_at(split, "0.rescore"));
    ck_assert_uint_eq(json_array_size(json_at(split, "1.entries")), 1);
    assert_contains(json_text_at(split, "1.rescore.0"), "box.yaml --outputs results/box/two-");

    /* Scoring its file again replaces an old run too. */
    assert_succeeds(_i ? "assay run box.yaml --outputs two=right.txt"
                       : "assay leaderboard | grep '^    assay run' | sh");
    g_autoptr(json_t) joined = boards_of("box");
    ck_assert_uint_eq(json_array_size(joined), 1);
    ck_assert_uint_eq(json_array_size(json_at(joined, "0.entries")), 2);
    assert_contains(json_text_at(joined, "0.signature"), "boxed-2");

    assert_succeeds("assay run box.yaml --outputs box/one --limit 1");
    g_autoptr(json_t) with_trial = boards_of("box");
    ck_assert_uint_eq(json_array_size(json_at(with_trial, "0.entries")), 2);
}
END_TEST

START_TEST(merge_refuses_an_outdated_shard_until_it_is_scored_again) {
    copy_fixture();
    g_autoptr(outcome) refusal = shell("assay run t.yaml --outputs thought.txt --shard 0/2 "
                                       "-o shard >/dev/null; assay merge shard -o whole");
    ck_assert_int_eq(refusal->status, STATUS_BAD_INPUT);
    assert_contains(refusal->err, "shard 1 has scores from release 0.1.0");
    assert_succeeds(strstr(refusal->err, "\n  assay run"));
    g_autoptr(json_t) merged = shell_json("assay merge shard -o whole --json");
    assert_json_at(merged, "metrics.squad_f1.value", "1.0");
}
END_TEST

/* Both shards are old, or else the first or the second is new. */
START_TEST(merged_shards_are_not_bought_again) {
    copy_fixture();
    g_autoptr(fake_server) server = fake_server_start(answer_rightly, NULL, true);
    g_autofree char *command = g_strdup_printf(
        "assay run t.yaml --json --model live --base-url %s/v1 --resume", fake_server_url(server));
    if (_i < 2)
        json_decref(shell_json("%s --shard %d/2 -o shards", command, _i));
    assert_succeeds("assay merge shards -o whole --allow-mixed");
    g_autoptr(json_t) resumed = shell_json("%s -o whole", command);
    assert_json_at(resumed, "metrics.squad_f1.value", "1.0");
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

static const struct {
    const char *model;
    size_t requests;
} resumed_runs[] = {{"stopped", 0}, {"unfinished", 1}, {"filtered", 1}};

START_TEST(resuming_mends_a_reply_or_asks_again) {
    copy_fixture();
    g_autoptr(fake_server) server = fake_server_start(answer_rightly, NULL, true);
    g_autoptr(json_t) run =
        shell_json("assay run t.yaml --json --model %s --base-url %s/v1 --resume",
                   resumed_runs[_i].model, fake_server_url(server));
    assert_json_at(run, "metrics.squad_f1.value", "1.0");
    ck_assert_uint_eq(fake_request_count(server), resumed_runs[_i].requests);
}
END_TEST

START_TEST(only_a_verdict_that_saw_reasoning_is_asked_for_again) {
    copy_fixture();
    g_autoptr(fake_server) server = fake_server_start(answer_rightly, NULL, true);
    g_autoptr(json_t) run = shell_json("assay run judged.yaml --json --outputs judged/thought "
                                       "--judge-model judge --judge-base-url %s/v1",
                                       fake_server_url(server));
    assert_json_at(run, "metrics.judge_score.value", "1.0");
    ck_assert_uint_eq(fake_request_count(server), 1);
}
END_TEST

START_TEST(a_text_file_must_be_weighed_again) {
    copy_fixture();
    struct fake_model model = {FAKE_ECHO_TEXT};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, true);
    json_decref(fake_run(server, "perplexity", "--data book.txt"));
    g_autoptr(outcome) refusal = shell("assay compare perplexity/lines perplexity/m");
    ck_assert_int_eq(refusal->status, STATUS_BAD_INPUT);
    assert_contains(refusal->err, "ask its model again");
    ck_assert_ptr_null(strstr(refusal->err, "assay run"));
}
END_TEST

START_TEST(weighed_choices_share_a_board) {
    copy_fixture();
    assert_succeeds("assay run pick.yaml --outputs new=weighed.jsonl && "
                    "assay compare pick/weighed pick/new");
    g_autoptr(json_t) boards = boards_of("pick");
    ck_assert_uint_eq(json_array_size(boards), 1);
    assert_json_at(boards, "0.entries.0.value", "0.5");
    assert_json_at(boards, "0.entries.1.value", "0.5");
}
END_TEST

static const char *const readings[][2] = {
    {" yes ", " yes "},
    {"<think>a</think> yes", "yes"},
    {"a</thinking>\n\n  yes<|im_end|>", "  yes<|im_end|>"},
    {"\n[THINK]a", ""},
    {"strip <think> and </think>", "strip <think> and </think>"},
    {"<seed:think>a</seed:think>yes", "<seed:think>a</seed:think>yes"},
};

START_TEST(the_first_release_knew_three_pairs_of_tags) {
    tm_text answer = first_release_answer((tm_text){readings[_i][0], strlen(readings[_i][0])});
    g_autofree char *text = g_strndup(answer.data, answer.size);
    ck_assert_str_eq(text, readings[_i][1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, compare_refuses_outdated_scores_and_its_command_mends_them, 0,
                        G_N_ELEMENTS(outdated));
    tcase_add_test(tests, ordinary_text_stays_a_baseline_and_old_runs_compare_with_each_other);
    tcase_add_test(tests, a_board_drops_outdated_runs_only_once_it_has_a_new_one);
    tcase_add_loop_test(tests, a_run_gives_way_to_its_successor, 0, 2);
    tcase_add_test(tests, merge_refuses_an_outdated_shard_until_it_is_scored_again);
    tcase_add_loop_test(tests, merged_shards_are_not_bought_again, 0, 3);
    tcase_add_loop_test(tests, resuming_mends_a_reply_or_asks_again, 0, G_N_ELEMENTS(resumed_runs));
    tcase_add_test(tests, only_a_verdict_that_saw_reasoning_is_asked_for_again);
    tcase_add_test(tests, a_text_file_must_be_weighed_again);
    tcase_add_test(tests, weighed_choices_share_a_board);
    tcase_add_loop_test(tests, the_first_release_knew_three_pairs_of_tags, 0,
                        G_N_ELEMENTS(readings));
}
