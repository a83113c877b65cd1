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

void add_tests(TCase *tests) {
    tcase_add_test(tests, orders_and_filters_items);
    tcase_add_test(tests, says_why_and_keeps_escapes_from_the_terminal);
    tcase_add_test(tests, long_texts_and_many_samples_are_cut_unless_asked_for);
}
