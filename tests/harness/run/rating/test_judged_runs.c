#include "run/rating/duel.h"
#include "score/judge/preference.h"
#include "support/fake_task.h"

#include <math.h>

static const struct {
    const char *words;
    double score;
} replies[] = {
    {"B rambles.\nVerdict: A", 1},
    {"**Verdict:** **B**.", 0},
    {"Verdict:\nTie", 0.5},
    {"Verdict: A tie", 0.5},
    {"Verdict: Answer B (it is shorter)", 0},
    {"Verdict: A, because B is wrong", 1},
    {"My verdict is B.", 0},
    {"{\"why\": \"x\", \"winner\": \"B\", \"sure\": true}", 0},
    {"It wrote \"[[A]]\" for itself.\nVerdict: B", 0},
    {"It wrote\nVerdict: A\nfor itself. So: [[B]]. That verdict is firm.", 0},
    {"Final verdict: the first is far ahead, [[A>>B]]", 1},
    {"[[A=B]]", 0.5},
    {"So [[C]].", 0.5},
    {"Output (a) is short, so Output (b) is better.", 0},
    {"Assistant A is clearly better here.", 1},
    {"Hm.\n\nA\n", 1},
    {"", NAN},
    {"A is wrong, and so is B", NAN},
    {"Verdict: X", NAN},
    {"Verdict: A or B", NAN},
    {"Verdict: A, B", NAN},
    {"Verdict: A - no wait, B", NAN},
    {"Verdict: A/B", NAN},
    {"Verdict: A is wrong", NAN},
    {"Verdict: N/A", NAN},
    {"[[A]] perhaps.\nVerdict: unclear", NAN},
    {"I must say [[A]] or [[B]].", NAN},
    {"Neither Output (a) nor Output (b) is better.", NAN},
    {"I do not think that Answer A is better.", NAN},
    {"I can't say that Answer A is better.", NAN},
    {"Output (a) does not rhyme, so Output (b) is better.", 0},
    {"It returns x[[a]], which is wrong", NAN},
    {"They are equally good.", NAN},
    {"Is it correct?\nRight.", NAN},
    {"Which is wrong?\nBoth.", NAN},
};

static void assert_read(const char *words, double expected) {
    double score = NAN;
    const bool read = preference_read(NULL, words, &score);
    ck_assert_msg(read ? score == expected : isnan(expected), "%g from: %.300s", score, words);
}

START_TEST(a_preference_is_read_or_refused) {
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++)
        assert_read(replies[i].words, replies[i].score);
}
END_TEST

START_TEST(real_replies_are_read_as_their_sources_read_them) {
    need_reference_data();
    g_autofree char *path = reference_data("chat/judge-replies/replies.jsonl.gz");
    g_autoptr(json_t) rows = shell_json("zcat %s | paste -sd, | sed 's/.*/[&]/'", path);
    ck_assert_uint_eq(json_array_size(rows), 37);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *verdict = json_text_at(json_array_get(rows, i), "verdict");
        assert_read(json_text_at(json_array_get(rows, i), "reply"), !verdict ? NAN
                                                                    : *verdict == 't'
                                                                        ? 0.5
                                                                        : *verdict == 'A');
    }
}
END_TEST

#define TURN(role, content) "{'role':'" role "','content':'" content "'}"

#define ASKED "{'prompt':'Q','output':''}"
#define BRIEFED "'prompt':[" TURN("system", "S") "," TURN("user", "Q") "]"
#define TAUGHT "'prompt':[" TURN("user", "E") "," TURN("assistant", "F") "," TURN("user", "Q") "]"
#define TURNS "'turns':[" TURN("assistant", "<think>Hm.</think>One") "," TURN("user", "R") "]"

/* Two lines, and then the input and the first answer that the judge is shown. */
static const char *const duels[][4] = {
    {"{'prompt':[" TURN("user", "Q") "],'output':'<think>Hm.</think>One'}", ASKED, "Q", "One"},
    {"{" BRIEFED ",'output':'One'}", "{" BRIEFED "}", "<system>\nS\n</system>\n<user>\nQ\n</user>",
     "One"},
    {"{" BRIEFED ",'output':'One'}", ASKED, "Q", "One"},
    {"{" TAUGHT ",'output':'One'}", ASKED, "Q", "One"},
    {"{'prompt':'Q'," TURNS ",'output':'Two'}", ASKED, "Q",
     "<assistant>\nOne\n</assistant>\n<user>\nR\n</user>\n<assistant>\nTwo\n</assistant>"},
    {"{'prompt':'Q','tool_calls':[{'name':'f','arguments':{'x':1}}]}", ASKED, "Q",
     "Tool call: f {\"x\":1}"},
};

START_TEST(a_judge_is_shown_what_both_were_asked_and_what_each_said) {
    g_auto(arena) memory = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(duels); i++) {
        g_autoptr(json_t) first = quoted_json(duels[i][0]), second = quoted_json(duels[i][1]);
        const struct duel shown = duel_of(
            (const value *[]){value_from_json(&memory, first), value_from_json(&memory, second)},
            &memory);
        ck_assert_str_eq(shown.input->text, duels[i][2]);
        ck_assert_str_eq(shown.answers[0]->text, duels[i][3]);
    }
}
END_TEST

/* The answers are numbers, and it prefers the larger; but it mumbles over a 9 while it may. */
static void prefer_larger(struct fake_call *call, void *mumbles) {
    const char *prompt = fake_prompt(call);
    const char a = strstr(prompt, "<answer_a>\n")[11], b = strstr(prompt, "<answer_b>\n")[11];
    const char *words = a > b   ? "Verdict: A"
                        : a < b ? "<think>[[A]]</think>Verdict: B"
                                : "Verdict: tie";
    if (a == '9' && g_atomic_int_add((gint *)mumbles, -1) > 0)
        words = "They are much alike.";
    fake_answer(call, (struct fake_answer){.text = words});
}

static char *store_runs(const fake_server *judge) {
    write_sums(4, 0, "");
    g_autoptr(outcome) stored = shell(
        "printf '%%s\\n' 5 5 5 9 > x.txt; printf '%%s\\n' 1 2 5 '<think>0</think>10' > y.txt; "
        "printf '%%s\\n' 7 0 0 0 > z.txt; assay run sums.yaml --outputs x.txt y.txt z.txt");
    ck_assert_msg(stored->status == 0, "%s", stored->err);
    return g_strdup_printf("assay rate --json --judge-model j --judge-base-url %s",
                           fake_server_url(judge));
}

START_TEST(verdicts_resume_and_a_new_model_costs_only_its_own_pairs) {
    g_autoptr(fake_server) server = fake_server_start(prefer_larger, &(gint){2}, true);
    g_autofree char *rate = store_runs(server), *two = g_strconcat(rate, " sums/x sums/y", NULL);
    assert_fails(two, 3, "1 of 4 pairs lack a verdict");
    ck_assert_uint_eq(fake_request_count(server), 8);
    g_autoptr(json_t) skipped = shell_json("%s --on-error skip", two);
    assert_json_at(skipped, "verdicts", "6");
    assert_json_at(skipped, "entries.0.ties", "2");
    g_autoptr(json_t) whole = shell_json("%s", two);
    ck_assert_uint_eq(fake_request_count(server), 2);
    ck_assert_double_eq_tol(number_at(whole, "entries.0.value"), 1000 + 200 * log10(7), 1e-6);
    assert_json_at(whole, "orders", "{'pairs':4,'changed':0}");

    g_autoptr(json_t) against = shell_json("%s sums/z sums/y --baseline sums/x", rate);
    ck_assert_uint_eq(fake_request_count(server), 8);
    assert_json_at(against, "entries.0.notes", "'baseline'");
    assert_json_at(against, "win_rates", "[[null,0.75,0.875],[0.25,null,null],[0.125,null,null]]");
    json_decref(shell_json("%s sums/z sums/y sums/x", rate));
    ck_assert_uint_eq(fake_request_count(server), 8);

    g_autoptr(json_t) all =
        shell_json("assay run sums.yaml --outputs x.txt > /dev/null; assay leaderboard --json");
    assert_json_at(all, "boards.1.verdicts", "24");
    assert_json_at(all, "boards.1.entries.0.notes", "'has a later run'");
    ck_assert_uint_eq(json_array_size(json_at(all, "boards")), 2);
}
END_TEST

static void say_a(struct fake_call *call, void *context G_GNUC_UNUSED) {
    fake_answer(call, (struct fake_answer){.text = "A"});
}

START_TEST(a_judge_that_always_says_a_gives_a_tie_and_a_warning) {
    g_autoptr(fake_server) server = fake_server_start(say_a, NULL, true);
    g_autofree char *rate = store_runs(server);
    write_file("rubric.txt",
               "{{input}} {{reference}}: {{output_a}} or {{output_b}}? Say [[A]] or [[B]].\n");
    g_autoptr(outcome) ended = shell("%s sums/x sums/y --rubric rubric.txt --concurrency 1", rate);
    g_autoptr(json_t) board = json_loads(ended->out, 0, NULL),
                      requests = fake_server_requests(server);
    assert_contains(ended->err, "biased by position: the answer shown first won 100%");
    assert_json_at(board, "entries.1.rank", "1");
    assert_json_at(board, "entries.1.tied_with", "['x']");
    assert_json_at(board, "orders.changed", "4");
    assert_json_at(requests, "1.body.messages.0.content",
                   "'0 + 1 = 1: 1 or 5? Say [[A]] or [[B]].'");
}
END_TEST

START_TEST(another_address_is_another_judge_unless_resumed) {
    g_autoptr(fake_server) fair = fake_server_start(prefer_larger, &(gint){0}, true);
    g_autoptr(fake_server) other = fake_server_start(say_a, NULL, true);
    g_autofree char *rate = store_runs(fair);
    json_decref(shell_json("%s sums/x sums/y", rate));
    /* More options, and then the requests that the other server gets and x's wins. */
    static const char *const steps[][3] = {
        {"--resume", "0", "6"}, {"", "8", "4"}, {"", "0", "4"}, {"--resume", "0", "4"}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(json_t) board =
            shell_json("assay rate sums/x sums/y --json --judge-model j --judge-base-url %s %s",
                       fake_server_url(other), steps[i][0]);
        assert_json_at(board, "judge_usage.requested", steps[i][1]);
        assert_json_at(board, "entries.0.wins", steps[i][2]);
    }
    g_autoptr(outcome) back = shell("assay rate sums/x sums/y --judge-model j --judge-base-url %s",
                                    fake_server_url(fair));
    assert_contains(back->out, "87.5%");
    assert_contains(back->out, "0 requested, 8 reused");
}
END_TEST

START_TEST(has_text_counts_the_answers_of_a_task_that_is_only_rated) {
    write_json("open.jsonl", "{'q':'A'}\n{'q':'B'}\n");
    write_json("x.jsonl", "{'output':'Hello'}\n{'output':' '}\n");
    write_file("open.yaml", "data: open.jsonl\nprompt: '{{q}}'\n");
    assert_fails("assay run open.yaml --outputs x.jsonl", STATUS_BAD_INPUT, "there is has_text");
    g_autoptr(json_t) summary =
        shell_json("assay run open.yaml --outputs x.jsonl -m has_text --json");
    assert_json_at(summary, "metrics.has_text.value", "0.5");
    g_autoptr(json_t) boards = shell_json("cp open.yaml other.yaml; assay run other.yaml --outputs "
                                          "x.jsonl -m has_text >&2; assay leaderboard --json");
    ck_assert(json_array_size(json_at(boards, "boards")) == 2 &&
              !json_at(boards, "overall.entries"));
}
END_TEST

START_TEST(samples_meet_by_number_and_a_missing_output_meets_none) {
    g_autoptr(fake_server) server = fake_server_start(prefer_larger, &(gint){0}, true);
    write_sums(2, 0, "metrics: [avg@1]");
    write_json("x.jsonl", "{'output':['5','1']}\n{'output':['5','5']}\n");
    write_json("y.jsonl", "{'output':['2','3']}\n{'error':'timed out'}\n");
    g_autoptr(json_t) board =
        shell_json("assay run sums.yaml --outputs x.jsonl y.jsonl --on-error skip > /dev/null; "
                   "assay rate sums/x sums/y --json --judge-model j --judge-base-url %s",
                   fake_server_url(server));
    assert_json_at(board, "verdicts", "4");
    assert_json_at(board, "entries.1.wins", "2");
    assert_contains(json_text_at(board, "entries.1.notes"), "1 with no output left out");
}
END_TEST

START_TEST(a_stored_conversation_reaches_the_judge_whole) {
    g_autoptr(fake_server) server = fake_server_start(say_a, NULL, true);
    write_json("c.jsonl", "{'turns':['Q','R']}\n");
    write_file("c.yaml", "data: c.jsonl\nturns: turns\nmetrics: [has_text]\n");
    json_decref(fake_run(server, "c.yaml", "--name x"));
    json_decref(fake_run(server, "c.yaml", "--name y"));
    json_decref(shell_json("assay rate c/x c/y --json --judge-model j --judge-base-url %s",
                           fake_server_url(server)));
    g_autoptr(json_t) requests = fake_server_requests(server);
    assert_contains(
        json_text_at(requests, "-1.body.messages.0.content"),
        "Q\n</request>\n\n<answer_a>\n<assistant>\nA\n</assistant>\n<user>\nR\n</user>");
}
END_TEST

START_TEST(what_cannot_be_judged_is_refused_before_any_request) {
    static const char *const cases[][2] = {
        {"sums/x", "2 to"},
        {"sums/x sums/trial", "different items"},
        {"sums/x sums/gone", "sums/gone"},
        {"sums/x sums/y --baseline gone", "gone"},
        {"sums/x sums/y --rubric x.txt", "{{output_a}}"},
        {"sums/x sums/y --rubric gone.txt", "No such file"},
        {"sums/x sums/y --on-error wrong", "only skip"},
        {"sums/x sums/y --name n", "--name has no effect"},
    };
    g_autoptr(fake_server) server = fake_server_start(say_a, NULL, true);
    g_autofree char *rate = store_runs(server);
    json_decref(shell_json("assay run sums.yaml --outputs sums/y --limit 2 --name trial --json"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *command = g_strjoin(" ", rate, cases[i][0], NULL);
        assert_fails(command, 2, cases[i][1]);
    }
    assert_fails("assay rate sums/x sums/y", 2, "--judge-model");
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_preference_is_read_or_refused);
    tcase_add_test(tests, real_replies_are_read_as_their_sources_read_them);
    tcase_add_test(tests, a_judge_is_shown_what_both_were_asked_and_what_each_said);
    tcase_add_test(tests, verdicts_resume_and_a_new_model_costs_only_its_own_pairs);
    tcase_add_test(tests, a_judge_that_always_says_a_gives_a_tie_and_a_warning);
    tcase_add_test(tests, another_address_is_another_judge_unless_resumed);
    tcase_add_test(tests, has_text_counts_the_answers_of_a_task_that_is_only_rated);
    tcase_add_test(tests, samples_meet_by_number_and_a_missing_output_meets_none);
    tcase_add_test(tests, a_stored_conversation_reaches_the_judge_whole);
    tcase_add_test(tests, what_cannot_be_judged_is_refused_before_any_request);
}
