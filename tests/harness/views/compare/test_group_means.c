/* A mean of groups has one value by every way to it. Of the nine items the five even ones form a
 * group, and the four odd ones another. */
#include "support/quiz.h"

#define MEAN "group_mean:exact_match"

static const char weak[] = "100000101", strong[] = "111111110";

static double mean_of(const json_t *summary) {
    return number_at(summary, "metrics." MEAN ".value");
}

START_TEST(shards_merge_to_the_whole) {
    write_quiz("quiz", 9);
    g_autoptr(json_t) whole = run_quiz("quiz", "m", weak, "-o whole -m " MEAN);
    ck_assert_double_eq_tol(mean_of(whole), (3.0 / 5 + 0) / 2, 1e-12);
    assert_contains(json_text_at(whole, "metrics." MEAN ".signature"), "groups:mean");
    store_quiz("quiz", "m", weak, "--shard 0/2 -m " MEAN);
    store_quiz("quiz", "m", weak, "--shard 1/2 -m " MEAN);
    g_autoptr(json_t) merged = shell_json("assay merge results --json");
    ck_assert(json_equal(json_at(merged, "metrics"), json_at(whole, "metrics")));
}
END_TEST

START_TEST(compare_the_board_and_gates_agree) {
    write_quiz("quiz", 9);
    store_quiz("quiz", "weak", weak, "-m " MEAN);
    store_quiz("quiz", "strong", strong, "-m " MEAN);
    g_autoptr(json_t) compared = shell_json("assay compare quiz/weak quiz/strong --json");
    ck_assert_double_eq_tol(number_at(compared, "metrics." MEAN ".difference"), 0.9 - 0.3, 1e-12);
    g_autoptr(json_t) board = shell_json("assay leaderboard --format json");
    ck_assert_double_eq_tol(number_at(board, "boards.0.entries.0.value"), 0.9, 1e-12);
    ck_assert_double_eq(number_at(board, "boards.0.p.0.1"),
                        number_at(compared, "metrics." MEAN ".p"));
    assert_succeeds("assay compare quiz/weak quiz/strong --min " MEAN "=0.895");
    assert_fails("assay compare quiz/strong quiz/weak --max-drop " MEAN "=0.59", 4, MEAN);
    assert_succeeds(
        "assay show quiz/weak && assay report && grep -q '\"value\":0.9,' results/report.html");
}
END_TEST

START_TEST(pairs_that_skip_items_keep_their_groups) {
    write_quiz("quiz", 9);
    store_quiz("quiz", "weak", weak, "-m " MEAN);
    store_quiz("quiz", "strong", "-11111110", "--on-error skip -m " MEAN);
    g_autoptr(json_t) compared = shell_json("assay compare quiz/weak quiz/strong --json");
    ck_assert_double_eq_tol(number_at(compared, "metrics." MEAN ".base"), (2.0 / 4 + 0) / 2, 1e-12);
    ck_assert_double_eq_tol(number_at(compared, "metrics." MEAN ".new"), (3.0 / 4 + 1) / 2, 1e-12);
}
END_TEST

START_TEST(a_mean_that_lost_a_group_is_undefined) {
    write_quiz("quiz", 9);
    g_autoptr(json_t) lost = run_quiz("quiz", "lost", "1-1-1-1-1", "--on-error skip -m " MEAN);
    ck_assert(!json_is_number(json_at(lost, "metrics." MEAN ".value")));
    assert_contains(json_text_at(lost, "metrics." MEAN ".reason"), "was skipped");
    store_quiz("quiz", "weak", weak, "-m " MEAN);
    g_autoptr(json_t) board = shell_json("assay leaderboard --format json");
    ck_assert_str_eq(json_text_at(board, "boards.0.entries.0.model"), "weak");
}
END_TEST

START_TEST(a_group_is_not_lost_by_its_spelling) {
    write_file("t.yaml", "data: i.jsonl\ngroup: g\n");
    write_json("i.jsonl", "{'id':1,'answer':'a','g':'Law'}\n{'id':2,'answer':'a','g':' law'}\n"
                          "{'id':3,'answer':'a','g':true}\n{'id':4,'answer':'a','g':true}\n");
    write_json("m.jsonl", "{'id':1,'output':'a'}\n{'id':3,'output':'b'}\n");
    g_autoptr(json_t) run =
        shell_json("assay run t.yaml --outputs m.jsonl --on-error skip --json -m " MEAN);
    ck_assert_double_eq(mean_of(run), 0.5);
}
END_TEST

/* Of the odd items, shard 0 has only number 3. */
START_TEST(a_group_is_lost_only_if_no_shard_has_it) {
    write_quiz("quiz", 9);
    for (int shard = 0; shard < 3; shard++) {
        g_autofree char *options = g_strdup_printf("--shard %d/3 --on-error skip -m " MEAN, shard);
        store_quiz("quiz", "m", _i ? "1-1-1-1-1" : "101-10101", options);
    }
    g_autoptr(json_t) merged = shell_json("assay merge results --json");
    if (_i)
        assert_contains(json_text_at(merged, "metrics." MEAN ".reason"), "was skipped");
    else
        ck_assert_double_eq(mean_of(merged), 0.5);
}
END_TEST

START_TEST(pooled_and_averaged_runs_have_boards_apart) {
    write_quiz("quiz", 9);
    store_quiz("quiz", "pooled", weak, "-m exact_match");
    store_quiz("quiz", "averaged", weak, "-m " MEAN);
    store_quiz("quiz", "regrouped", weak, "--group-field n -m " MEAN);
    g_autoptr(json_t) board = shell_json("assay leaderboard --format json");
    ck_assert_uint_eq(json_array_size(json_at(board, "boards")), 3);
}
END_TEST

START_TEST(score_averages_and_compares_files) {
    write_file("old.csv", "prediction,reference,team\na,a,x\nb,a,y\nb,a,y\n");
    write_file("new.csv", "prediction,reference,team\na,a,x\na,a,y\nb,a,y\n");
    g_autoptr(json_t) scored = shell_json("assay score old.csv --group-field team --json -m " MEAN);
    ck_assert_double_eq(mean_of(scored), 0.5);
    assert_succeeds("assay score -p old.csv -p new.csv -r old.csv --group-field team -m " MEAN
                    " | grep -q '+0.2500'");
    assert_fails("assay score old.csv -m " MEAN, 2, "--group-field");
}
END_TEST

START_TEST(a_scorers_marks_are_averaged) {
    write_code_quiz();
    g_autoptr(json_t) run =
        shell_json("assay run code.yaml --outputs code.jsonl --group-field id --json "
                   "-m group_mean:unit,group_mean:unit:pass@2");
    ck_assert_double_eq(number_at(run, "metrics.group_mean:unit.value"), 0.75);
    ck_assert_double_eq(number_at(run, "metrics.group_mean:unit:pass@2.value"), 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, shards_merge_to_the_whole);
    tcase_add_test(tests, compare_the_board_and_gates_agree);
    tcase_add_test(tests, pairs_that_skip_items_keep_their_groups);
    tcase_add_test(tests, a_mean_that_lost_a_group_is_undefined);
    tcase_add_loop_test(tests, a_group_is_lost_only_if_no_shard_has_it, 0, 2);
    tcase_add_test(tests, a_group_is_not_lost_by_its_spelling);
    tcase_add_test(tests, pooled_and_averaged_runs_have_boards_apart);
    tcase_add_test(tests, score_averages_and_compares_files);
    tcase_add_test(tests, a_scorers_marks_are_averaged);
}
