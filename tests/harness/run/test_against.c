#include "store/run_folder.h"
#include "support/fake_task.h"
#include "support/quiz.h"

enum { ITEMS = 200 };

#define PYTHON_SCORER "scorers: {mine: {python: 'grade.py:grade'}}"

/* Answers the quiz by its marks, as in write_answers, with '-' for a refusal. As a judge it gives
 * "yes" 5 and anything else 1. */
struct rival {
    char marks[ITEMS + 1];
    const char *right;
    unsigned wrong_delay_ms;
    bool refuses_first;
    bool is_vague; /* as a judge, it gives no verdict */
    gint asked, judged;
    gint key_expires; /* after so many requests; 0: never */
};

static void answer(struct fake_call *call, void *context) {
    struct rival *self = context;
    const char *prompt = fake_prompt(call), *question = strstr(prompt, "Is ");
    if (!question) {
        g_atomic_int_inc(&self->judged);
        const char *verdict = strstr(prompt, "Grade yes") ? "Verdict: 5" : "Verdict: 1";
        fake_answer(call, (struct fake_answer){self->is_vague ? "Well..." : verdict});
        return;
    }
    if (self->key_expires && (gint)call->number >= self->key_expires) {
        fake_send(call, 401, "", "{}");
        return;
    }
    g_atomic_int_inc(&self->asked);
    char mark = self->marks[strtoul(question + strlen("Is "), NULL, 10)];
    if (mark == '0')
        g_usleep(self->wrong_delay_ms * 1000UL);
    if (mark == '-' || (self->refuses_first && call->number == 0))
        fake_send(call, 400, "", "{\"error\": {\"message\": \"no\"}}");
    else
        fake_answer(call, (struct fake_answer){mark == '1' ? self->right : "no"});
}

/* Its marks repeat the pattern. */
static struct rival rival_of(const char *pattern) {
    struct rival made = {.right = "yes"};
    for (size_t i = 0; i < ITEMS; i++)
        made.marks[i] = pattern[i % strlen(pattern)];
    return made;
}

/* Writes the quiz with more keys, and stores the run "base". */
static void store_base(const char *pattern, const char *keys, const char *options) {
    write_quiz("quiz", ITEMS);
    g_autofree char *usual = read_file("quiz.yaml"), *text = g_strconcat(usual, keys, "\n", NULL);
    write_file("quiz.yaml", text);
    store_quiz("quiz", "base", rival_of(pattern).marks, options);
}

static json_t *run_against(const fake_server *server, const char *options) {
    g_autofree char *all = g_strconcat("--against base ", options, NULL);
    return fake_run(server, "quiz.yaml", all);
}

START_TEST(a_stopped_run_is_shown_but_not_ranked_until_it_is_resumed) {
    store_base("0", "", "");
    struct rival rival = rival_of("1");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autoptr(json_t) stopped = run_against(server, "--concurrency 2");
    assert_json_at(stopped, "against.outcome", "'better'");
    assert_json_at(stopped, "against.n", "9"); /* as in the library's tests */
    assert_json_at(stopped, "n", "9");
    assert_json_at(stopped, "complete", "false");
    assert_json_at(stopped, "metrics.exact_match.ci95", "null");
    assert_json_at(stopped, "groups.odd.metrics.exact_match.stderr", "null");
    ck_assert_int_le(rival.asked, 9 + 8 * 2);
    ck_assert_int_eq(number_at(stopped, "usage.requested"), rival.asked);

    g_autoptr(json_t) board = shell_json("assay leaderboard --format json | tr -d '\\n'");
    ck_assert_uint_eq(json_array_size(json_at(board, "boards.0.entries")), 1);
    assert_contains(json_text_at(board, "unranked.0.reason"), "stopped early");
    g_autoptr(outcome) shown = shell("assay show quiz/m --limit 1");
    assert_contains(shown->out, "1 of 9 items");
    assert_fails("assay compare quiz/base quiz/m", STATUS_INCOMPLETE, "--resume completes it");

    g_autoptr(json_t) whole =
        fake_run(server, "quiz.yaml", _i ? "--resume --against base" : "--resume");
    ck_assert_int_eq(rival.asked, ITEMS);
    ck_assert(records_agree(whole, stopped, "run_dir"));
    ck_assert_int_eq(records_agree(whole, stopped, "against.n"), _i);
    g_autoptr(json_t) plain = fake_run(server, "quiz.yaml", "--name plain");
    static const char *const same[] = {"metrics", "groups", "n", "complete", "setup", "counts"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        ck_assert_msg(records_agree(whole, plain, same[i]), "%s differs", same[i]);
}
END_TEST

/* In CI another model is behind the same address the next time. */
START_TEST(a_stopped_run_is_never_reused_unasked) {
    store_base("10", "", "");
    struct rival rival = rival_of("1");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    json_decref(run_against(server, ""));
    rival = rival_of("0");
    fake_run_fails(server, "quiz.yaml", "--against base --fail-on-regression", STATUS_GATE,
                   "m is worse than base");
}
END_TEST

START_TEST(a_verdict_on_other_items_does_not_make_resume_ask_for_all) {
    store_base("0", "", "");
    struct rival rival = rival_of("1");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    json_decref(run_against(server, "--concurrency 1 --sample 50"));
    g_autoptr(json_t) found = run_against(server, "--concurrency 1 --resume");
    assert_json_at(found, "n", "9");
    ck_assert_int_lt(rival.asked, ITEMS / 2);
}
END_TEST

/* The limit allows 12 replies of 7 tokens. The scorer is slow, so the model meets it before the
 * ninth item is tested. */
START_TEST(a_verdict_outlasts_a_limit_that_is_met_beyond_it) {
    write_file("grade.py", "import time\ndef grade(output, item):\n"
                           "    time.sleep(0.02 * (output == 'yes'))\n"
                           "    return output == 'yes'\n");
    store_base("0", PYTHON_SCORER, "-m mine --limit 40");
    struct rival rival = rival_of("1");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autoptr(json_t) found =
        run_against(server, "-m mine --limit 40 --concurrency 4 --max-tokens 7 --input-price 0 "
                            "--output-price 1000000 --max-cost 84");
    assert_json_at(found, "against.outcome", "'better'");
    ck_assert_int_le(rival.asked, 12);
    ck_assert_int_eq(number_at(found, "usage.requested"), rival.asked);
}
END_TEST

START_TEST(a_baseline_gives_no_replies_to_its_rival) {
    write_quiz("quiz", ITEMS);
    struct rival rival = rival_of("0");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    json_decref(fake_run(server, "quiz.yaml", ""));
    rival = rival_of("1");
    g_autoptr(json_t) found = fake_run(server, "quiz.yaml", "--against quiz/m --resume");
    assert_json_at(found, "against.outcome", "'better'");
}
END_TEST

START_TEST(timing_and_interruption_change_nothing) {
    store_base("1100", "", "");
    struct rival rival = rival_of("10111");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autoptr(json_t) alone = run_against(server, "--concurrency 1 --name a");
    assert_json_at(alone, "against.outcome", "'better'");
    rival.wrong_delay_ms = 20;
    g_autoptr(json_t) many = run_against(server, "--concurrency 32 --name b");

    rival = rival_of("10111");
    rival.key_expires = 12;
    g_autoptr(fake_server) failing = fake_server_start(answer, &rival, false);
    fake_run_fails(failing, "quiz.yaml", "--against base", STATUS_BAD_INPUT, "401");
    rival.key_expires = 0;
    g_autoptr(json_t) resumed = run_against(failing, "");
    assert_json_at(resumed, "usage.reused", "12");
    static const char *const same[] = {"against.n", "against.ci95", "against.outcome", "metrics"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        ck_assert(records_agree(alone, many, same[i]) && records_agree(alone, resumed, same[i]));
}
END_TEST

static const struct {
    const char *base, *candidate, *options, *outcome;
    int status;
} gated[] = {
    {"10", "10", "", "inconclusive", 0},
    {"10", "10", "--margin 0.1", "no_worse", 0},
    {"10", "01", "--margin 0.01", "inconclusive", STATUS_GATE},
    {"1", "0", "", "worse", STATUS_GATE},
    {"1", "0", "--margin 0.1", "worse", STATUS_GATE},
    {"1", "1111111110", "--margin 0.3", "no_worse", 0}, /* worse, but by less than is allowed */
    {"0", "1", "--margin 0", "better", 0},
    {"10", "10", "--margin 0", "inconclusive", STATUS_GATE},
    {"0", "1", "--limit 50", "better", 0},
    {"0", "1", "--sample 50", "better", 0},
    {"0", "1", "--n-samples 3 --temperature 1", "better", 0},
    {"0", "1", "-m levenshtein --score-range 0,3", "better", 0}, /* it falls */
};

START_TEST(each_outcome_drives_the_gate) {
    store_base(gated[_i].base, "", "");
    struct rival rival = rival_of(gated[_i].candidate);
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autofree char *command = fake_command(server, "quiz.yaml", gated[_i].options);
    g_autoptr(outcome) ended = shell("%s --against base --fail-on-regression --json", command);
    ck_assert_msg(ended->status == gated[_i].status, "%d: %s", ended->status, ended->err);
    g_autoptr(json_t) found = json_loads(ended->out, 0, NULL);
    ck_assert_str_eq(json_text_at(found, "against.outcome"), gated[_i].outcome);
    ck_assert_int_eq(json_is_true(json_at(found, "complete")),
                     g_str_equal(gated[_i].outcome, "inconclusive"));
    bool falls = json_is_true(json_at(found, "against.lower_is_better"));
    if (g_str_equal(gated[_i].outcome, "better"))
        ck_assert(falls ? number_at(found, "against.ci95.1") < 0
                        : number_at(found, "against.ci95.0") > 0);
}
END_TEST

/* The candidate gains on all of a small group, and loses a quarter of the large one. */
START_TEST(a_mean_of_groups_weighs_each_group_alike) {
    write_quiz("quiz", ITEMS);
    assert_succeeds(
        "sed -i -E '/\"n\": [0-9]*[05],/!s/even/odd/; /\"n\": [0-9]*5,/s/odd/even/' quiz.jsonl");
    store_quiz("quiz", "base", rival_of("01111").marks, "-m exact_match,group_mean:exact_match");
    struct rival rival = rival_of("10111");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autoptr(json_t) pooled = run_against(server, "-m exact_match");
    assert_json_at(pooled, "against.outcome", "'inconclusive'");
    assert_json_at(pooled, "against.difference", "0");
    g_autoptr(json_t) grouped = run_against(server, "-m group_mean:exact_match");
    assert_json_at(grouped, "against.outcome", "'better'");
}
END_TEST

START_TEST(a_failed_item_withholds_the_verdict_until_it_is_filled_or_counted) {
    store_base("0", "", "");
    struct rival rival = rival_of("11-");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autofree char *command = fake_command(server, "quiz.yaml", "--against base --concurrency 1");
    g_autoptr(outcome) ended = shell("%s --json", command);
    ck_assert_int_eq(ended->status, STATUS_INCOMPLETE);
    assert_contains(ended->out, "\"outcome\":\"inconclusive\"");
    ck_assert_int_lt(rival.asked, ITEMS / 2);

    g_autoptr(json_t) skipped = run_against(server, "--on-error skip --name s");
    assert_json_at(skipped, "against.n", "9");
    g_autoptr(json_t) wrong = run_against(server, "--on-error wrong --name w");
    ck_assert_double_eq(number_at(wrong, "against.n"), 9 + number_at(wrong, "counts.error"));
    ck_assert_double_gt(number_at(wrong, "counts.error"), 0);

    rival = rival_of("1");
    g_autoptr(json_t) filled = run_against(server, "--concurrency 1");
    assert_json_at(filled, "against.n", "9");
    ck_assert_double_ge(number_at(filled, "usage.reused"), 9);
}
END_TEST

START_TEST(items_that_the_baseline_skipped_are_left_out) {
    store_base("0-", "", "--on-error skip");
    struct rival rival = rival_of("10");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autoptr(json_t) found = run_against(server, "");
    assert_json_at(found, "against.n", "9");
    assert_json_at(found, "groups.even.n", "9");
}
END_TEST

START_TEST(a_judge_is_asked_for_no_verdict_twice) {
    struct rival rival = rival_of("1");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autofree char *judge =
        g_strdup_printf("-m judge_score --concurrency 2 --judge-model j --judge-base-url %s",
                        fake_server_url(server));
    store_base("0", "judge: {scale: [1, 5], rubric: 'Grade {{output}} for {{n}}'}", judge);
    rival.judged = 0;
    g_autoptr(json_t) stopped = run_against(server, judge);
    assert_json_at(stopped, "against.n", "9");
    ck_assert_int_eq(rival.asked, 13); /* in turns of 4, 4 and 5 */
    ck_assert_int_eq(rival.judged, 13);
    assert_json_at(stopped, "judge_usage.requested", "13");
    g_autofree char *resume = g_strconcat("--resume ", judge, NULL);
    json_decref(fake_run(server, "quiz.yaml", resume));
    ck_assert(rival.asked == ITEMS && rival.judged == ITEMS);

    rival.judged = 0;
    rival.is_vague = true;
    g_autofree char *vague = g_strconcat("--against base --name v --limit 6 ", judge, NULL);
    fake_run_fails(server, "quiz.yaml", vague, STATUS_INCOMPLETE, "holds no verdict");
    ck_assert_int_eq(rival.judged, 6);
}
END_TEST

static const struct {
    const char *keys, *returned, *metric, *options;
} scorers[] = {
    {"tests: {language: python, program: \"{{code}}\\nassert yes\"}", "", "-m pass@1", ""},
    {PYTHON_SCORER, "5 if 'yes' in output else 1", "-m mine", "--score-range 1,5"},
};

START_TEST(scorers_decide_as_metrics_do) {
    g_autofree char *code =
        g_strdup_printf("def grade(output, item):\n    return %s\n", scorers[_i].returned);
    write_file("grade.py", code);
    g_autofree char *few = g_strconcat("--limit 20 ", scorers[_i].metric, NULL);
    store_base("0", scorers[_i].keys, few);
    struct rival rival = rival_of("1");
    rival.right = "yes = 1";
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autofree char *options = g_strjoin(" ", few, scorers[_i].options, NULL);
    g_autoptr(json_t) found = run_against(server, options);
    assert_json_at(found, "against.outcome", "'better'");
    assert_json_at(found, "n", "9");
}
END_TEST

START_TEST(a_failed_first_item_hides_none_of_a_scorers_keys) {
    write_file("grade.py", "def grade(output, item):\n    return {'a': output == 'yes', 'b': 0}\n");
    store_base("0", PYTHON_SCORER, "-m mine");
    struct rival rival = rival_of("1");
    rival.refuses_first = true;
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    g_autoptr(json_t) found = run_against(server, "-m mine --concurrency 1 --on-error wrong");
    assert_json_at(found, "against.outcome", "'better'");
    assert_json_at(found, "against.n", "10");
}
END_TEST

START_TEST(a_changed_file_of_the_scorer_is_refused_before_any_request) {
    write_file("grade.py", "import pathlib\ndef grade(output, item):\n    return output == "
                           "pathlib.Path(__file__).with_name('word.txt').read_text()\n");
    write_file("word.txt", "yes");
    store_base("0", PYTHON_SCORER, "-m mine --limit 3");
    write_file("word.txt", "no");
    struct rival rival = rival_of("0");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    fake_run_fails(server, "quiz.yaml", "--against base -m mine --limit 3", STATUS_BAD_INPUT,
                   "word.txt, which the scorer reads, has changed");
    ck_assert_int_eq(rival.asked, 0);
}
END_TEST

START_TEST(a_score_beyond_the_bounds_ends_the_run) {
    store_base("1", "", "");
    struct rival rival = rival_of("0");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    fake_run_fails(server, "quiz.yaml", "--against base -m levenshtein --score-range 0,2",
                   STATUS_BAD_INPUT, "has a levenshtein of 3, and had 0");
}
END_TEST

/* The fake model finds the shorter choice likelier. */
START_TEST(choices_are_weighed_until_the_decision) {
    write_sums(40, 0, "");
    write_file("choices.yaml", "name: choices\ndata: choices.jsonl\nprompt: '{{sum}} ='\n"
                               "choices: options\nreference: answer\nmetrics: [accuracy]\n");
    assert_succeeds("sed 's/\"answer.*/\"answer\": 0, \"options\": [\"a\", \"long one\"]}/' "
                    "sums.jsonl > choices.jsonl; sed 's/\"sum.*/\"loglikelihoods\": [-2, -1]}/' "
                    "sums.jsonl > base.jsonl; assay run choices.yaml --outputs base.jsonl");
    struct fake_model model = {FAKE_ECHO_IDS};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    g_autoptr(json_t) found = fake_run(server, "choices.yaml", "--api completions --against base");
    assert_json_at(found, "against.outcome", "'better'");
    assert_json_at(found, "against.n", "9");
}
END_TEST

START_TEST(each_task_has_its_own_baseline) {
    store_base("0", "", "");
    write_quiz("other", 30);
    store_quiz("other", "base", rival_of("1").marks + ITEMS - 30, "");
    struct rival rival = rival_of("1");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    fake_run_fails(server, "quiz.yaml other.yaml", "--against quiz/base", STATUS_BAD_INPUT,
                   "a NAME that has run each");
    ck_assert_int_eq(rival.asked, 0);
    g_autofree char *command = fake_command(server, "quiz.yaml other.yaml", "--against base");
    g_autoptr(outcome) ended = shell("%s", command);
    ck_assert_int_eq(ended->status, 0);
    assert_contains(ended->out, "m is better than base on exact_match.");
    assert_contains(ended->out, "m is shown neither better nor worse than base");
    g_autoptr(outcome) card = shell("%s --name n --format markdown", command);
    assert_contains(card->out, "quiz: n is better than base on exact\\_match. The difference is");
}
END_TEST

static const char *const refusals[][2] = {
    {"--against nobody", "quiz/nobody is neither a run folder nor"},
    {"--against base -m levenshtein", "levenshtein has no known bound"},
    {"--against base -m chrf", "chrf is not the mean of its items' scores"},
    {"--against base -m f1_macro", "gives no score to a single item"},
    {"--against base -m repetition1", "depends on its output"},
    {"--against base -m length", "neither a higher nor a lower length is better"},
    {"--against base -m rouge1", "was not scored with it"},
    {"--against base --extract number", "was not scored as this run would be"},
    {"--against base --where '.n > 0'", "are not the 199"},
    {"--against base --margin 2", "2% of that is 0.02"},
    {"--against base --score-range 1", "such as 1,5"},
    {"--against base --score-range 0.5,1", "outside --score-range"},
    {"--against base --shard 0/2", "--shard cannot split it"},
    {"--against base --min exact_match=0.5", "may stop short"},
    {"--against base --write-batch b.jsonl", "none is asked here"},
    {"--against base lm-eval:piqa", "cannot stop it early"},
    {"--margin 0.02", "go with --against"},
    {"--fail-on-regression", "go with --against"},
};

START_TEST(what_cannot_be_decided_is_refused_before_any_request) {
    store_base("10", "", "-m exact_match,levenshtein,chrf,f1_macro,length,repetition1");
    struct rival rival = rival_of("1");
    g_autoptr(fake_server) server = fake_server_start(answer, &rival, false);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        fake_run_fails(server, "quiz.yaml", refusals[i][0], STATUS_BAD_INPUT, refusals[i][1]);
    ck_assert_int_eq(rival.asked, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_stopped_run_is_shown_but_not_ranked_until_it_is_resumed, 0, 2);
    tcase_add_test(tests, a_stopped_run_is_never_reused_unasked);
    tcase_add_test(tests, a_verdict_on_other_items_does_not_make_resume_ask_for_all);
    tcase_add_test(tests, a_verdict_outlasts_a_limit_that_is_met_beyond_it);
    tcase_add_test(tests, a_baseline_gives_no_replies_to_its_rival);
    tcase_add_test(tests, timing_and_interruption_change_nothing);
    tcase_add_loop_test(tests, each_outcome_drives_the_gate, 0, G_N_ELEMENTS(gated));
    tcase_add_test(tests, a_mean_of_groups_weighs_each_group_alike);
    tcase_add_test(tests, a_failed_item_withholds_the_verdict_until_it_is_filled_or_counted);
    tcase_add_test(tests, items_that_the_baseline_skipped_are_left_out);
    tcase_add_test(tests, a_judge_is_asked_for_no_verdict_twice);
    tcase_add_loop_test(tests, scorers_decide_as_metrics_do, 0, G_N_ELEMENTS(scorers));
    tcase_add_test(tests, a_failed_first_item_hides_none_of_a_scorers_keys);
    tcase_add_test(tests, a_changed_file_of_the_scorer_is_refused_before_any_request);
    tcase_add_test(tests, a_score_beyond_the_bounds_ends_the_run);
    tcase_add_test(tests, choices_are_weighed_until_the_decision);
    tcase_add_test(tests, each_task_has_its_own_baseline);
    tcase_add_test(tests, what_cannot_be_decided_is_refused_before_any_request);
}
