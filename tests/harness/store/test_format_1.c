/* The results folder in format-1/ must open in every later version. */
#include "support/quiz.h"

/* Mean ROUGE-1 F1 on those items, from rouge-score 0.1.2. */
static const double careful = 0.7087703962703962, opening = 0.5093402106168063,
                    terse = 0.5104361989512156;

static void copy_fixture(void) {
    assert_succeeds("cp -R " SOURCE_DIR "/tests/harness/store/format-1/. . && chmod -R u+w .");
}

START_TEST(its_runs_are_ranked_compared_shown_and_reported) {
    copy_fixture();
    g_autoptr(json_t) leaderboard = shell_json("assay leaderboard --json");
    const json_t *board = json_list_find(json_at(leaderboard, "boards"), "metric", "rouge1");
    ck_assert_double_eq_tol(number_at(board, "entries.0.value"), careful, 1e-12);
    ck_assert(number_at(board, "p.0.1") < 0.05);
    ck_assert_uint_eq(json_array_size(json_at(leaderboard, "unranked")), 2);

    g_autoptr(json_t) comparison = shell_json(
        "assay compare example-summaries/example-opening example-summaries/example-careful --json");
    ck_assert_double_eq_tol(number_at(comparison, "metrics.rouge1.difference"), careful - opening,
                            1e-12);
    ck_assert_uint_eq(json_object_size(json_at(comparison, "metrics")), 3);

    g_autoptr(outcome) shown = shell("assay show example-code/example-tiny --id clamp --full");
    assert_contains(shown->out, "assert clamp(5, 0, 3) == 3");
    g_autoptr(outcome) page = shell("assay report --file -");
    ck_assert_str_eq(page->err, "");
    assert_contains(page->out, "assert clamp(5, 0, 3) == 3");
    assert_contains(page->out, "\"k\":5");
}
END_TEST

START_TEST(its_shards_merge) {
    copy_fixture();
    g_autoptr(json_t) merged = shell_json("assay merge results --json");
    ck_assert_double_eq_tol(number_at(merged, "metrics.rouge1.value"), terse, 1e-12);
}
END_TEST

START_TEST(its_outputs_are_scored_again_and_compare_with_the_old_scores) {
    copy_fixture();
    g_autoptr(json_t) again =
        shell_json("assay run summaries/task.yaml -m rouge1,bleu --name again --json "
                   "--outputs results/example-summaries/example-careful-*");
    ck_assert_double_eq_tol(number_at(again, "metrics.rouge1.value"), careful, 1e-12);
    assert_succeeds("assay compare example-summaries/example-careful example-summaries/again "
                    "--max-drop bleu=0");
    g_autoptr(json_t) leaderboard = shell_json("assay leaderboard --json");
    ck_assert_uint_eq(json_array_size(json_at(leaderboard, "boards")), 2);
}
END_TEST

static const char *const readers[][2] = {
    {"summary.json", "show $run"},
    {"summary.json", "merge $run -o elsewhere"},
    {"samples.jsonl", "show $run"},
    {"stats-*", "compare $run $run"},
    {"run.json", "run summaries/task.yaml --outputs $run"},
    {"outputs.jsonl", "run summaries/task.yaml --outputs $run"},
    {"../../leaderboard.json", "report"},
};

START_TEST(a_newer_format_is_refused) {
    copy_fixture();
    g_autofree char *command =
        g_strdup_printf("run=$(echo results/example-summaries/example-careful-*); "
                        "sed -i -E 's/(\"format\": ?)1/\\19/' $run/%s && assay %s",
                        readers[_i][0], readers[_i][1]);
    assert_fails(command, 2, "has format 9, from a newer assay; upgrade");
}
END_TEST

START_TEST(a_new_run_shares_its_board_and_a_refusal_says_how_to_compare) {
    copy_fixture();
    assert_succeeds("assay run summaries/task.yaml -m rouge1 --name new "
                    "--outputs results/example-summaries/example-careful-*");
    g_autoptr(json_t) leaderboard = shell_json("assay leaderboard --json");
    const json_t *board = json_list_find(json_at(leaderboard, "boards"), "metric", "rouge1");
    ck_assert_uint_eq(json_array_size(json_at(board, "entries")), 3);

    static const char compare[] =
        "assay compare example-summaries/example-opening example-summaries/new";
    g_autoptr(outcome) refusal = shell("assay run summaries/task.yaml -m rouge1 --compat "
                                       "--outputs example-summaries/new >&2; %s",
                                       compare);
    ck_assert_int_eq(refusal->status, 2);
    assert_contains(refusal->err, "\n  assay run summaries/task.yaml --outputs results/");
    assert_succeeds(strstr(refusal->err, "\n  assay run"));
    assert_succeeds(compare);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, its_runs_are_ranked_compared_shown_and_reported);
    tcase_add_test(tests, its_shards_merge);
    tcase_add_test(tests, its_outputs_are_scored_again_and_compare_with_the_old_scores);
    tcase_add_loop_test(tests, a_newer_format_is_refused, 0, G_N_ELEMENTS(readers));
    tcase_add_test(tests, a_new_run_shares_its_board_and_a_refusal_says_how_to_compare);
}
