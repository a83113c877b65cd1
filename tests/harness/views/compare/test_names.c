/* `compare NAME NAME`. McNemar's p for k changes, all one way, is 2^(1 - k). */
#include "support/fake_task.h"
#include "support/quiz.h"

static const char all[] = "11111111111111111111", odd[] = "01010101010101010101",
                  even[] = "10101010101010101010", most[] = "00000011111111111111";

static void store_pair(const char *task, const char *old, const char *new) {
    write_quiz(task, 20);
    store_quiz(task, "org/old", old, "");
    store_quiz(task, "new", new, "");
}

/* Two tasks and four groups, each family with half of the level. */
START_TEST(tests_are_corrected_for_their_number) {
    store_pair("a", all, odd);
    store_pair("b", most, all);
    g_autoptr(json_t) result = shell_json("assay compare org/old new --json");
    const json_t *a = json_at(result, "tasks.0.metrics.exact_match");
    const json_t *b = json_at(result, "tasks.1.metrics.exact_match");
    ck_assert_double_eq_tol(number_at(a, "p_corrected"), 2 * 2.0 / 512, 1e-12);
    ck_assert_double_eq_tol(number_at(b, "p"), 1.0 / 32, 1e-12);
    ck_assert_double_eq_tol(number_at(b, "p_corrected"), 2 * 1.0 / 32, 1e-12);
    assert_json_at(b, "outcome", "'inconclusive'");
    ck_assert_double_eq_tol(number_at(a, "groups.even.p_corrected"), 2 * 4.0 / 512, 1e-12);
    ck_assert_double_eq(number_at(a, "groups.even.difference"), -1);
    ck_assert_double_eq(number_at(a, "groups.odd.difference"), 0);
    ck_assert_double_eq_tol(number_at(b, "groups.odd.p"), 0.25, 1e-12);
    assert_json_at(result, "verdict",
                   "'new is worse than org/old on 1 of 2 tasks and 1 of 4 groups.'");
    assert_fails("assay compare org/old new --fail-on-regression", 4,
                 "a, group even: new is worse");
    assert_succeeds("assay compare new org/old --fail-on-regression");
    assert_fails("assay compare new org/old --max-drop b:exact_match=0.2", 4, "b: exact_match");
    assert_fails("assay compare org/old new --min exact_match=0.6", 4, "new on a");
    assert_fails("assay compare org/old new -m wer", 2, "none of the metrics");
    assert_fails("assay compare org/old new -m exact_match,wer", 2, "'wer'");
}
END_TEST

START_TEST(a_loss_in_one_group_is_not_hidden_by_a_gain) {
    store_pair("a", even, odd);
    g_autoptr(json_t) result = shell_json("assay compare org/old new -m levenshtein --json");
    assert_json_at(result, "outcome", "'mixed'");
    assert_json_at(result, "tasks.0.metrics.levenshtein.groups.even.outcome", "'worse'");
    assert_fails("assay compare org/old new --fail-on-regression", 4, "group even");
}
END_TEST

/* Each group has six items, whose distances all go from 0 to 3 or stay. A t-test gives that a p of
 * 0, though one pair of equal models in 32 does it. By random signs z is the root of 6, and then p
 * is 0.0143059 (scipy.stats.norm). */
START_TEST(a_few_like_changes_are_no_finding_among_many_tests) {
    write_quiz("a", 12);
    store_quiz("a", "old", "111111111111", "-m levenshtein");
    store_quiz("a", "new", "010101010101", "-m levenshtein");
    g_autoptr(json_t) result = shell_json("assay compare old new --json");
    const json_t *group = json_at(result, "tasks.0.metrics.levenshtein.groups.even");
    ck_assert_double_lt(number_at(group, "p"), 1e-9);
    ck_assert_double_eq_tol(number_at(group, "p_corrected"), 2 * 2 * 0.0143059, 1e-6);
    assert_json_at(group, "outcome", "'inconclusive'");
}
END_TEST

START_TEST(what_is_left_out_is_named_and_passes_no_gate) {
    store_pair("a", all, all);
    write_quiz("b", 20);
    store_quiz("b", "org/old", all, "");
    g_autoptr(outcome) lacking = shell("assay compare org/old new --fail-on-regression");
    ck_assert_int_eq(lacking->status, 0);
    assert_contains(lacking->out, "; 1 task was left out.\n");
    assert_contains(lacking->out, "Left out: b: new has no run of it.\n");
    assert_fails("assay compare org/old new --task a --task b", 2, "b: new has no run");

    store_quiz("b", "new", all, "--limit 5");
    assert_succeeds("assay compare org/old new");
    assert_fails("assay compare org/old new --fail-on-regression", 2, "differ in the items");
    g_autoptr(outcome) unlike =
        shell("assay compare org/old new -o $PWD/results --format markdown");
    assert_contains(unlike->out, "differ in the items");
    ck_assert_msg(!strstr(unlike->out, "results/"), "%s", unlike->out);
    write_answers("new.jsonl", "-1111111111111111111");
    assert_fails("assay run b.yaml --outputs new.jsonl", 3, "incomplete");
    assert_fails("assay compare org/old new --fail-on-regression", 3, "incomplete");
    g_autoptr(outcome) shared =
        shell("assay compare org/old new --format markdown && assay leaderboard --format markdown");
    assert_contains(shared->out, "Left out: b: the newest run");
    assert_contains(shared->out, "| b/new-");
    ck_assert_msg(!strstr(shared->out, "results/"), "%s", shared->out);

    assert_fails("assay compare org/old neww", 2, "unknown name 'neww'");
    assert_fails("assay compare org/old a/new", 2, "give two names");
    assert_fails("assay compare new new", 2, "both mean new");
    assert_fails("assay compare a/org/old a/new --task a", 2, "no effect");
}
END_TEST

START_TEST(a_group_is_paired_on_what_both_have_however_it_is_spelt) {
    write_quiz("a", 20);
    assert_succeeds("sed -i '1,8s/even/EVEN/' a.jsonl");
    store_quiz("a", "old", "-1111111111111111111", "--on-error skip");
    store_quiz("a", "new", "01-10101010101010101", "--on-error skip");
    g_autoptr(json_t) result = shell_json("assay compare old new --json");
    const json_t *groups = json_at(result, "tasks.0.metrics.exact_match.groups");
    ck_assert_uint_eq(json_object_size(groups), 2);
    ck_assert_double_eq_tol(number_at(groups, "EVEN.p"), 1.0 / 128, 1e-12);
    g_autoptr(outcome) shown = shell("assay show a/new --group Even --verdict wrong --limit 1");
    assert_contains(shown->out, "1 of 10 items in the group Even with the verdict wrong\n");
    assert_fails("assay show a/new --group od", 2, "unknown group 'od'");
}
END_TEST

START_TEST(markdown_has_the_verdict_first_and_folds_many_groups) {
    store_pair("a", all, odd);
    g_autoptr(outcome) few = shell("assay compare org/old new --format markdown");
    ck_assert(g_str_has_prefix(few->out, "**new is worse than org/old on 1 of 1 task and"));
    assert_contains(few->out, "| a | exact\\_match | 20 | 1.0000 | 0.5000 | -0.5000 |");
    ck_assert(!strstr(few->out, "<details>"));
    store_quiz("a", "org/old", all, "--group-field n");
    store_quiz("a", "new", odd, "--group-field n");
    g_autoptr(outcome) many = shell("assay compare org/old new --format markdown");
    assert_contains(many->out, "<details>\n<summary>a by group: 0 of 20 differ</summary>\n\n|");
    g_autoptr(outcome) runs = shell("assay compare a/org/old a/new --format markdown");
    ck_assert(g_str_has_prefix(runs->out, "**new is worse than org/old on exact\\_match, by 0.5"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, tests_are_corrected_for_their_number);
    tcase_add_test(tests, a_loss_in_one_group_is_not_hidden_by_a_gain);
    tcase_add_test(tests, a_few_like_changes_are_no_finding_among_many_tests);
    tcase_add_test(tests, what_is_left_out_is_named_and_passes_no_gate);
    tcase_add_test(tests, a_group_is_paired_on_what_both_have_however_it_is_spelt);
    tcase_add_test(tests, markdown_has_the_verdict_first_and_folds_many_groups);
}
