#include "support/quiz.h"

static void assert_shows(const char *options, const char *ids) {
    g_autoptr(outcome) result =
        shell("assay show quiz/m %s | awk '/^== /{printf \"%%s \", $2}'", options);
    ck_assert_str_eq(g_strchomp(result->out), ids);
}

START_TEST(orders_and_filters_items) {
    write_quiz("quiz", 6);
    store_quiz("quiz", "m", "10t1e-", "--on-error skip");
    assert_shows("", "q5 q1 q2 q4 q0 q3");
    assert_shows("--best --limit 3", "q0 q3 q1");
    assert_shows("-m levenshtein --limit 2", "q5 q1");
    assert_shows("--verdict wrong", "q5 q1 q2 q4");
    assert_shows("--verdict truncated", "q2");
    assert_shows("--verdict passed", "q0 q3");
    assert_shows("--verdict unparsed", "");
    assert_shows("--id q3 --id q4", "q4 q3");
    assert_fails("assay show quiz/m --id q9", 2, "no item with the id 'q9'");
    assert_fails("assay show quiz/m --verdict trunkated", 2, "did you mean 'truncated'");
    assert_fails("assay show quiz/m -m wer", 2, "was not scored with it");
    g_autoptr(json_t) line = shell_json("assay show quiz/m --verdict empty --json");
    assert_json(json_at(line, "id"), "'q4'");
}
END_TEST

START_TEST(says_why_and_keeps_escapes_from_the_terminal) {
    write_file("items.jsonl", "{\"id\": 1, \"q\": \"2+2?\", \"answer\": \"4\"}\n");
    write_file("sums.yaml", "name: sums\ndata: items.jsonl\nprompt: 'Q: {{q}}'\nextract: number\n"
                            "metrics: [exact_match]\n");
    write_file("m.jsonl", "{\"id\": 1, \"output\": \"\\u001b]x\\u0007so\\nit is 5\\u0000\"}\n");
    g_autoptr(outcome) result =
        shell("assay run sums.yaml --outputs m.jsonl >&2 && assay show sums/m");
    assert_contains(result->out, "== 1  exact_match 0.0000\n"
                                 "  prompt     Q: 2+2?\n"
                                 "  reference  4\n"
                                 "  output     \\x1b]x\\x07so\n"
                                 "             it is 5\ufffd\n"
                                 "  answer     5\n"
                                 "  verdict    wrong\n");
}
END_TEST

START_TEST(long_texts_and_many_samples_are_cut_unless_asked_for) {
    write_quiz("quiz", 1);
    g_autofree char *words = g_strnfill(3000, 'x');
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int sample = 0; sample < 5; sample++)
        g_string_append_printf(rows, "{\"id\": \"q0\", \"output\": \"%s\"}\n", words);
    write_file("m.jsonl", rows->str);
    g_autoptr(outcome) cut = shell("assay run quiz.yaml --outputs m.jsonl && assay show quiz/m");
    assert_contains(cut->out, "[... 1800 characters left out ...]");
    assert_contains(cut->out, "-- and 2 more");
    g_autoptr(outcome) full = shell("assay show quiz/m --full");
    ck_assert(strstr(full->out, words) && strstr(full->out, "-- sample 4"));
}
END_TEST

START_TEST(a_live_prompt_is_shown_turn_by_turn) {
    write_quiz("quiz", 1);
    g_autofree char *words = g_strnfill(9000, 'x');
    g_autofree char *row = g_strdup_printf("{\"n\": \"%s\", \"answer\": \"no\"}\n", words);
    write_quiz_example("quiz", 0);
    write_file("examples.jsonl", row);
    ask_quiz("quiz", "m", "m", "");
    g_autoptr(outcome) cut = shell("assay show quiz/m");
    assert_contains(cut->out, "  user       Is xxx");
    assert_contains(cut->out, "characters left out");
    assert_contains(cut->out, "xxx a number?\n  assistant  no\n  user       Is 0 a number?\n");
    g_autoptr(outcome) full = shell("assay show quiz/m --full");
    ck_assert(strstr(full->out, words));
    g_autoptr(json_t) line = shell_json("assay show quiz/m --json");
    assert_json(json_at(line, "prompt.2"), "{'role': 'user', 'content': 'Is 0 a number?'}");
}
END_TEST

START_TEST(what_is_left_to_the_log_is_filled_in) {
    write_quiz("quiz", 2);
    g_autofree char *words = g_strnfill(9000, 'x');
    g_autofree char *rows = g_strdup_printf("{\"id\": \"q0\", \"output\": \"%s 😀é\"}\n"
                                            "{\"id\": \"q1\", \"output\": \"yes\"}\n",
                                            words);
    write_file("m.jsonl", rows);
    g_autoptr(outcome) printed =
        shell("assay run quiz.yaml --outputs m.jsonl >&2 && assay show quiz/m --id q0 --json");
    assert_contains(printed->out, "x \\uD83D\\uDE00\\u00E9\"");
    ck_assert(strstr(printed->out, words));
    assert_fails("sed -i '1s/\"q0\"/\"q7\"/' results/quiz/*/outputs.jsonl; assay show quiz/m", 2,
                 "samples.jsonl:1: the file is damaged");
}
END_TEST

START_TEST(each_scorers_mark_is_shown) {
    write_code_quiz();
    g_autoptr(outcome) result =
        shell("assay run code.yaml --outputs m=code.jsonl >&2 && assay show code/m -m strict");
    assert_contains(result->out, "worst strict first\n\n== b  unit:pass@2 1.0000  strict 0.0000\n");
    assert_contains(result->out, "  unit       passed\n  strict     failed\n");
    assert_contains(result->out, "assert x > 1");
}
END_TEST

/* ROUGE scores 0 on q0 either way, which is a verdict only where no item scores in between. */
START_TEST(one_item_is_judged_as_among_all_of_them) {
    write_quiz("quiz", 2);
    write_file("graded.jsonl", "{\"id\": \"q0\", \"output\": \"no\"}\n"
                               "{\"id\": \"q1\", \"output\": \"yes and no\"}\n");
    store_quiz("quiz", "binary", "01", "-m rouge1");
    assert_succeeds("assay run quiz.yaml --outputs graded.jsonl -m rouge1");
    g_autoptr(json_t) binary = shell_json("assay show quiz/binary --id q0 --json");
    g_autoptr(json_t) graded = shell_json("assay show quiz/graded --id q0 --json");
    assert_json(json_at(binary, "outcome"), "'wrong'");
    assert_json(json_at(graded, "outcome"), "'scored'");
}
END_TEST

/* Over 4 MB, so that the file is read in several stretches and an item's samples span two. */
START_TEST(a_large_file_keeps_each_items_samples_together) {
    write_quiz("quiz", 3);
    g_autofree char *words = g_strnfill(7000, 'x');
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < 1500; i++)
        g_string_append_printf(rows, "{\"id\": \"q%d\", \"output\": \"%s\"}\n", i / 500, words);
    write_file("m.jsonl", rows->str);
    g_autoptr(outcome) all = shell("assay run quiz.yaml --outputs m.jsonl -m exact_match >&2 && "
                                   "assay show quiz/m | grep -c -e '-- and 497 more'; "
                                   "assay show quiz/m --id q1 | grep -c -e '-- and 497 more'");
    ck_assert_str_eq(all->out, "3\n1\n");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, orders_and_filters_items);
    tcase_add_test(tests, says_why_and_keeps_escapes_from_the_terminal);
    tcase_add_test(tests, long_texts_and_many_samples_are_cut_unless_asked_for);
    tcase_add_test(tests, a_live_prompt_is_shown_turn_by_turn);
    tcase_add_test(tests, what_is_left_to_the_log_is_filled_in);
    tcase_add_test(tests, each_scorers_mark_is_shown);
    tcase_add_test(tests, one_item_is_judged_as_among_all_of_them);
    tcase_add_test(tests, a_large_file_keeps_each_items_samples_together);
}
