/* The model card, and checkpoints. Intervals are Wilson's, worked out by hand. */
#include "support/fake_task.h"
#include "support/quiz.h"

static const char top[] = "11111111111111111111", near[] = "11111111111111111100",
                  low[] = "11110000000000000000";

/* New: the Markdown before the boards. */
static char *card_text(const char *options) {
    g_autoptr(outcome) printed = shell("assay leaderboard --format markdown %s", options);
    ck_assert_msg(printed->status == 0, "%s", printed->err);
    return g_strndup(printed->out, (size_t)(strstr(printed->out, "<details>") - printed->out));
}

static void store_two_tasks(void) {
    write_quiz("long", 20);
    write_quiz("short", 10);
    store_quiz("long", "top", top, "");
    store_quiz("long", "near", near, "");
    store_quiz("long", "low", low, "");
    store_quiz("short", "top", "1111100000", "");
    store_quiz("short", "near", "1111100000", "");
}

/* The average of 1 and 0.5 reaches down by hypot(0.1611, 0.2634) / 2, and up by 0.2634 / 2. */
START_TEST(scores_have_intervals_ties_and_an_average) {
    store_two_tasks();
    g_autofree char *card = card_text("");
    assert_contains(card, "| Task | Metric | Shots | Items | top | near | low |\n");
    assert_contains(card, "| long | exact\\_match (%) |  | 20 | **100.0** (83.9–100.0) | "
                          "**90.0** (69.9–97.2) | 20.0 (8.1–41.6) |\n");
    assert_contains(card, "| **50.0** (23.7–76.3) | – |\n");
    assert_contains(card, "| Average | (%) |  |  | 75.0 (59.6–88.2) | 70.0 (53.4–83.7) |  |\n");
    g_autofree char *chosen = card_text("--name low --name top --task long");
    assert_contains(chosen, "| Items | top | low |\n");
    ck_assert(!strstr(chosen, "short"));
    assert_fails("assay leaderboard --name tpo", 2, "unknown name 'tpo'");
    assert_fails("assay leaderboard --task lon", 2, "unknown task 'lon'");
}
END_TEST

START_TEST(only_like_and_independent_scores_are_averaged) {
    write_quiz("first", 20);
    write_quiz("second", _i ? 10 : 20); /* the same items, or another scale */
    store_quiz("first", "m", top, "");
    store_quiz("second", "m", _i ? "1111100000" : near, _i ? "-m levenshtein" : "");
    g_autofree char *card = card_text("");
    ck_assert_msg(!strstr(card, "Average") && !strstr(card, "**"), "%s", card);
    ck_assert_int_eq(strstr(card, "| levenshtein ↓ |") != NULL, _i);
}
END_TEST

/* Each model wins one task. For a, the variants' mean is 1 less 0.1611, and the other task is 0
 * plus 0.2775. */
START_TEST(the_variants_of_a_task_count_once) {
    write_quiz("long", 20);
    write_quiz("short", 10);
    static const char *const variants[] = {"--task-name long@x", "--task-name long@y", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        store_quiz("long", "a", top, variants[i]);
        store_quiz("long", "b", low, variants[i]);
    }
    store_quiz("short", "a", "0000000000", "");
    store_quiz("short", "b", "1111111111", "");
    g_autofree char *card = card_text("");
    assert_contains(card, "| 50.0 (41.9–63.9) |");
    assert_contains(card, "| Mean rank | ↓ |  |  | 1.50 | 1.50 |\n");
    assert_contains(card, "count as one task");
    g_autoptr(json_t) boards = shell_json("assay leaderboard --json");
    assert_json_at(boards, "overall.entries.1.rank", "1");
}
END_TEST

START_TEST(a_variant_notes_only_a_served_model_of_another_name) {
    write_quiz("quiz", 4);
    ask_quiz("quiz", "m", "m", "--task-name quiz@x");
    ask_quiz("quiz", "m", "other", "--task-name quiz@y");
    g_autoptr(json_t) all = shell_json("assay leaderboard --json");
    ck_assert(!strstr(json_text_at(all, "variants.0.entries.0.notes"), "served by"));
    assert_contains(json_text_at(all, "variants.0.entries.1.notes"), "served by other");
}
END_TEST

static const char *const covering[] = {"--limit 20", "--sample 20", "--limit 21", "--sample 99"};

START_TEST(a_slice_of_all_the_items_is_the_whole_task) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "m", near, covering[_i]);
    g_autofree char *card = card_text("");
    assert_contains(card, "| 20 | 90.0 (69.9–97.2) |");
    ck_assert_msg(!strstr(card, "only") && !strstr(card, covering[_i]), "%s", card);
    store_quiz("quiz", "other", near, "--limit 19");
    g_autofree char *sliced = card_text("");
    assert_contains(sliced, "| first 19 only |");
}
END_TEST

START_TEST(gaps_and_slices_are_plain_to_see) {
    store_two_tasks();
    write_answers("low.jsonl", "-111111111");
    assert_fails("assay run short.yaml --outputs low.jsonl", 3, "incomplete");
    store_quiz("long", "near", "--1111111111111111tt", "--on-error skip");
    store_quiz("long", "top", top, "--limit 5");
    g_autofree char *card = card_text("");
    assert_contains(card, "| incomplete |\n");
    assert_contains(card, "<sup>1</sup>");
    assert_contains(card, "Note 1: 2 of 20 samples failed or are missing, and are left out; 10% of "
                          "the outputs are truncated.");
    ck_assert_msg(!strstr(card, "first 5"), "a trial that the whole run followed is shown");

    store_quiz("long", "new", top, "--limit 5");
    store_quiz("short", "new", "1111111111", "--sample 4");
    g_autofree char *sliced = card_text("");
    assert_contains(sliced, "| long (setup 2) | exact\\_match (%) |  | first 5 only |");
    assert_contains(sliced, "| short (setup 2) | exact\\_match (%) |  | random 4 only |");
    ck_assert(!strstr(sliced, "Average") && !strstr(sliced, "Mean rank"));
    g_autoptr(outcome) boards = shell("assay leaderboard");
    assert_contains(boards->out, "long: exact_match on 5 items; --limit 5\n");
}
END_TEST

START_TEST(the_protocol_tells_models_apart) {
    write_quiz("quiz", 4);
    write_quiz_example("quiz", 99);
    ask_quiz("quiz", "a", "x", "--extract boxed --where '.n < 3'");
    ask_quiz("quiz", "b", "x", "--extract boxed --where '.n < 3' --temperature 0.5");
    g_autofree char *card = card_text("");
    assert_contains(card, "| quiz † | exact\\_match (%) | 1 | filtered 3 only |");
    assert_contains(card, "| quiz | b | chat API, generated | temperature=0.5, max\\_tokens=1024 | "
                          "extract: boxed, by exact\\_match | where .n \\< 3 |\n");
}
END_TEST

static const char *const graded[][2] = {
    {"-m rouge1", "| by rouge1 (stem=no) |"},
    {"-m rouge1 --stem --compat", "| by rouge1 (stem=yes, --compat) |"},
    {"-m bleu --tokenizer none --lowercase", "| by bleu (tok=none, case=lc) |"},
};

START_TEST(the_protocol_has_the_settings_of_the_metric) {
    write_quiz("quiz", 4);
    store_quiz("quiz", "m", "1100", graded[_i][0]);
    g_autofree char *card = card_text("");
    assert_contains(card, graded[_i][1]);
}
END_TEST

START_TEST(a_run_that_stopped_early_is_called_so) {
    write_quiz("quiz", 60);
    g_autofree char *wrong = g_strnfill(60, '0');
    store_quiz("quiz", "old", wrong, "");
    ask_quiz("quiz", "new", "new", "--against old --concurrency 1");
    g_autofree char *card = card_text("");
    assert_contains(card, "| 0.0 (0.0–6.0) | stopped early |\n");
}
END_TEST

START_TEST(names_stay_text) {
    static const char *const cases[][3] = {
        {"a|b_*c*<i>", "a\\|b\\_\\*c\\*\\<i\\>",
         "a\\textbar\\allowbreak{}b\\_{*}c{*}\\textless{}i\\textgreater{}"},
        {"\\x{1}%$&", "\\\\x{1}%\\$\\&", "\\textbackslash{}x\\{1\\}\\%\\$\\&"},
        {"@a www.b m@5", "@<!-- -->a www\\.b m@5", "@a www.b m@5"},
        {"\x1b--é模", "\\\\x1b--é模",
         "\\textbackslash{}x1b-\\kern0pt{}-é{\\ifdefined\\Umathchar 模\\else[U+6A21]\\fi}"}};
    write_quiz("quiz", 2);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        store_quiz("quiz", cases[i][0], "10", "");
    g_autofree char *markdown = card_text("");
    g_autoptr(outcome) latex = shell("assay leaderboard --format latex");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_contains(markdown, cases[i][1]);
        assert_contains(latex->out, cases[i][2]);
    }
}
END_TEST

/* ---- Checkpoints ---------------------------------------------------------------------------- */

START_TEST(a_board_ranks_the_last_step_and_keeps_the_curve) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "m", top, "--step 0100");
    store_quiz("quiz", "m", low, "--step 0");
    store_quiz("quiz", "m", near, "--step 20");
    g_autoptr(json_t) all = shell_json("assay leaderboard --json");
    assert_json_at(all, "boards.0.entries.-1.model", "'m@100'");
    ck_assert(!json_at(all, "boards.0.entries.1"));
    const double expected[][2] = {{0, 0.2}, {20, 0.9}, {100, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const json_t *point = json_array_get(json_at(all, "boards.0.curves.0.points"), i);
        ck_assert_double_eq(number_at(point, "step"), expected[i][0]);
        ck_assert_double_eq_tol(number_at(point, "value"), expected[i][1], 1e-12);
    }
    g_autoptr(json_t) runs = shell_json("assay compare quiz/m@0 quiz/m --json");
    assert_json_at(runs, "new", "'m@100'");
    g_autoptr(json_t) names = shell_json("assay compare m@20 m@0 --json");
    assert_json_at(names, "outcome", "'worse'");
    g_autofree char *card = card_text("--name m@0 --name m");
    assert_contains(card, "| Items | m@100 | m@0 |\n");
    write_quiz("slow", 10);
    store_quiz("slow", "m", "1111100000", "--step 20");
    g_autofree char *uneven = card_text("");
    assert_contains(uneven, "| 100.0 (83.9–100.0) | 90.0 (69.9–97.2)<sup>1</sup> |\n");
    assert_fails("assay run quiz.yaml --outputs answers.jsonl --step 1.5", 2, "whole number");
}
END_TEST

START_TEST(no_reply_of_one_step_serves_another) {
    write_sums(6, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    static const struct {
        const char *options;
        size_t requests;
    } runs[] = {{"--step 1 --limit 4", 4},
                {"--step 2 --resume", 6},
                {"--resume", 6},
                {"--name m@2 --resume", 6},
                {"--step 1 --resume", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        json_decref(fake_run(server, "sums.yaml", runs[i].options));
        ck_assert_uint_eq(fake_request_count(server), runs[i].requests);
    }
}
END_TEST

START_TEST(merging_and_scoring_again_keep_the_step) {
    write_quiz("quiz", 20);
    store_quiz("quiz", "m", low, "--step 1 --shard 0/2");
    store_quiz("quiz", "m", top, "--step 2 --shard 1/2");
    assert_fails("assay merge results", 2, "the name");
    store_quiz("quiz", "m", low, "--step 1 --shard 1/2");
    store_quiz("quiz", "m", top, "--step 2 --shard 0/2");
    assert_succeeds("assay merge results -o whole");
    g_autoptr(json_t) again = shell_json("assay run quiz.yaml --outputs quiz/m@1 -o whole --json");
    assert_json_at(again, "model", "'m@1'");
    assert_json_at(again, "step", "1");
    ck_assert_double_eq_tol(number_at(again, "metrics.exact_match.value"), 0.2, 1e-12);
    g_autoptr(json_t) renamed =
        shell_json("assay run quiz.yaml --outputs other=quiz/m -o whole --json");
    assert_json_at(renamed, "model", "'other@2'");
    assert_fails("assay run quiz.yaml --outputs quiz/m@1 -o whole --step 2", 2, "of step 1");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, scores_have_intervals_ties_and_an_average);
    tcase_add_loop_test(tests, only_like_and_independent_scores_are_averaged, 0, 2);
    tcase_add_loop_test(tests, a_slice_of_all_the_items_is_the_whole_task, 0,
                        G_N_ELEMENTS(covering));
    tcase_add_test(tests, the_variants_of_a_task_count_once);
    tcase_add_test(tests, a_variant_notes_only_a_served_model_of_another_name);
    tcase_add_test(tests, gaps_and_slices_are_plain_to_see);
    tcase_add_test(tests, the_protocol_tells_models_apart);
    tcase_add_loop_test(tests, the_protocol_has_the_settings_of_the_metric, 0,
                        G_N_ELEMENTS(graded));
    tcase_add_test(tests, a_run_that_stopped_early_is_called_so);
    tcase_add_test(tests, names_stay_text);
    tcase_add_test(tests, a_board_ranks_the_last_step_and_keeps_the_curve);
    tcase_add_test(tests, no_reply_of_one_step_serves_another);
    tcase_add_test(tests, merging_and_scoring_again_keep_the_step);
}
