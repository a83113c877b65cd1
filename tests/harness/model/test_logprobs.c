/* Perplexity and choices. The expected values follow from the rule in fake_model.h. */
#include "support/fake_task.h"

#include <math.h>

static void write_choices(void) {
    write_file("c.jsonl",
               "{\"q\": \"aa bb\", \"options\": [\"cc dd\", \"e\", \"é\"], \"answer\": 1}\n");
    write_file("c.yaml", "name: c\ndata: c.jsonl\nprompt: \"{{q}}\"\nchoices: options\n"
                         "reference: answer\nmetrics: [accuracy]\n");
}

/* New: a field's lists, joined in the order of their requests. */
static json_t *joined(const char *field) {
    g_autoptr(json_t) lines = stored_outputs();
    json_t *all = json_array(), *line;
    size_t index;
    for (json_int_t request = 0; request < (json_int_t)json_array_size(lines); request++)
        json_array_foreach (lines, index, line)
            if (json_integer_value(json_object_get(line, "request")) == request)
                json_array_extend(all, json_object_get(line, field));
    return all;
}

static const struct {
    enum fake_logprobs kind;
    const char *choices, *text;
} servers[] = {
    /* " cc" and " dd" are 3 bytes each; "é" is a space and two single bytes. */
    {FAKE_ECHO_IDS, "[-6.07,-2.03,-3.12]", "[-2.01,-3.02,-1.03,-1.04,-1.05]"},
    {FAKE_ECHO_TEXT, "[-6.05,-2.02,-3.09]", "[-2.01,-3.02,-1.03,-1.04,-1.05]"},
    {FAKE_ECHO_SHIFTED, "[-6.07,-2.03,-3.12]", "[-2.02,-3.03,-1.04,-1.05,-1.06]"},
    {FAKE_FORCING, "[-6.05,-2.02,-3.09]", "[-2.01,-3.02,-1.03,-1.04,-1.05]"},
};

START_TEST(each_choice_is_weighed) {
    write_choices();
    struct fake_model model = {.logprobs = servers[_i].kind};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    g_autoptr(json_t) summary = fake_run(server, "c.yaml", "--api completions");
    assert_json_at(summary, "metrics.accuracy.value", "1");
    g_autoptr(json_t) values = joined("loglikelihoods");
    assert_json_at(values, "", servers[_i].choices);
    g_autoptr(json_t) flags = joined("greedy");
    assert_json_at(flags, "1", "true");
    assert_json_at(flags, "0", "false");
}
END_TEST

/* The tokens before " c" and " dd" differ with the choice, and a choice's own are not weighed. */
START_TEST(choices_can_vary_the_context) {
    write_json("c.jsonl",
               "{'q': 'aa ', 'options': ['b b b', 'b', 'b b '], 'rest': 'c dd', 'answer': 1}");
    write_file("c.yaml", "data: c.jsonl\nprompt: '{{q}}'\nchoices: options\ncontinuation: rest\n");
    struct fake_model model = {.logprobs = servers[_i].kind};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    g_autoptr(json_t) summary = fake_run(server, "c.yaml", "--api completions");
    assert_json_at(summary, "metrics.accuracy.value", "1");
    g_autoptr(json_t) values = joined("loglikelihoods");
    bool starts = model.logprobs == FAKE_ECHO_IDS || model.logprobs == FAKE_ECHO_SHIFTED;
    assert_json_at(values, "", starts ? "[-5.11,-5.07,-5.09]" : "[-5.09,-5.05,-5.07]");
    fake_run_fails(server, "c.yaml", "", 2, "a chat model would not see");
    assert_fails("sed -i s/dd/ee/ c.jsonl; assay run c.yaml --outputs results/c/*", 2,
                 "the question of item 0 has changed");
}
END_TEST

static void write_targets(void) {
    write_json("t.jsonl", "{'start': 'aa', 'end': 'b c'}\n{'start': 'aa\\n', 'end': 'b.'}\n"
                          "{'start': 'aa', 'end': 'b ccc d'}\n{'start': 'aa', 'end': 'bbb'}\n");
    write_file("t.yaml", "data: t.jsonl\nprompt: '{{start}}'\ncontinuation: end\n");
}

/* The tokens are " b", " c"; "\n", "b", "."; " b", " ccc", " d"; and " bbb". */
START_TEST(a_continuation_is_right_when_every_token_is_the_likeliest) {
    write_targets();
    struct fake_model model = {.logprobs = servers[_i].kind};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    json_decref(fake_run(server, "t.yaml", "--name live"));
    bool starts = model.logprobs == FAKE_ECHO_IDS || model.logprobs == FAKE_ECHO_SHIFTED;
    double loss = 4.03 + 3.06 + 8.06 + 4.01 + (starts ? 0.09 : 0);
    g_autoptr(json_t) summary = shell_json("assay run t.yaml --outputs t/live --json");
    assert_json_at(summary, "metrics.accuracy.value", "0.5");
    ck_assert_double_eq_tol(log(number_at(summary, "metrics.perplexity.value")), loss / 4, 1e-9);
    fake_run_fails(server, "t.yaml", "--api anthropic", 2, "cannot weigh a continuation");
    fake_run_fails(server, "t.yaml", "--temperature 1", 2, "has no effect");
}
END_TEST

START_TEST(a_saved_continuation_is_one_unit_however_it_is_split) {
    write_targets();
    write_json(
        "o.jsonl",
        "{'logprobs': [-1, -2], 'passed': true}\n{'logprobs': [-1], 'passed': false}\n"
        "{'logprobs': [-1, -1, -1], 'passed': false}\n{'logprobs': [-1], 'passed': false}\n");
    g_autoptr(json_t) summary = shell_json("assay run t.yaml --outputs o.jsonl --json");
    assert_json_at(summary, "metrics.accuracy.value", "0.25");
    ck_assert_double_eq_tol(log(number_at(summary, "metrics.perplexity.value")), 2, 1e-9);
}
END_TEST

static void list_no_likeliest(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    int status = 200;
    json_t *reply = fake_logprobs_reply(FAKE_ECHO_TEXT, call, &status);
    json_object_del(json_at(reply, "choices.0.logprobs"), "top_logprobs");
    fake_send_json(call, status, reply);
}

START_TEST(a_flag_that_the_server_does_not_give_is_not_guessed) {
    write_targets();
    write_choices();
    g_autoptr(fake_server) server = fake_server_start(list_no_likeliest, NULL, false);
    json_decref(fake_run(server, "c.yaml", "--api completions"));
    g_autoptr(json_t) flags = joined("greedy");
    assert_json_at(flags, "", "[null,null,null]");
    fake_run_fails(server, "t.yaml", "", 3, "no top_logprobs");
}
END_TEST

START_TEST(a_forced_start_token_shows_wherever_runs_meet) {
    write_choices();
    struct fake_model plain = {.logprobs = FAKE_FORCING}, shifted = {.logprobs = FAKE_ECHO_SHIFTED};
    g_autoptr(fake_server) first = fake_server_start(fake_model_handle, &plain, false);
    g_autoptr(fake_server) second = fake_server_start(fake_model_handle, &shifted, false);
    json_decref(fake_run(first, "c.yaml", "--api completions --name a"));
    json_decref(fake_run(second, "c.yaml", "--api completions --name b"));
    /* Neither of these asks the server anything. */
    json_decref(fake_run(second, "c.yaml", "--api completions --name b --resume"));
    json_decref(shell_json("assay run c.yaml --outputs c/b --json"));
    g_autoptr(outcome) board = shell("assay leaderboard");
    assert_contains(board->out, "prefix=\"<s>\"");
    g_autoptr(outcome) compared = shell("assay compare c/a c/b 2>&1");
    assert_contains(compared->out, "none against prefix=\"<s>\"");
}
END_TEST

START_TEST(every_token_of_a_text_is_scored) {
    write_file("t.jsonl", "{\"text\": \"aa bb é\"}\n");
    struct fake_model model = {.logprobs = servers[_i].kind};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    json_decref(fake_run(server, "perplexity", "--data t.jsonl"));
    g_autoptr(json_t) values = joined("logprobs");
    assert_json_at(values, "", servers[_i].text);
}
END_TEST

static const enum fake_logprobs windowed[] = {FAKE_ECHO_IDS, FAKE_ECHO_TEXT, FAKE_FORCING};

START_TEST(windows_give_each_token_its_context) {
    static const char *const cases[][3] = {
        {"--window 4", "window:4|stride:4",
         "[-1.01,-2.02,-2.03,-2.04, -2.01,-2.02,-2.03,-2.04, -2.04]"},
        {"--window 4 --stride 2", "window:4|stride:2",
         "[-1.01,-2.02,-2.03,-2.04, -2.03,-2.04, -2.03,-2.04, -2.04]"},
        {"--window 20 --prefix '\\n\\n'", "prefix:%5Cn%5Cn", NULL},
    };
    write_file("t.jsonl", "{\"text\": \"a b c d e f g h i\"}\n");
    struct fake_model model = {.logprobs = windowed[_i]};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome_free(shell("rm -rf results"));
        g_autoptr(json_t) summary = fake_run(server, "perplexity --data t.jsonl", cases[i][0]);
        assert_contains(json_text_at(summary, "metrics.perplexity.signature"), cases[i][1]);
        g_autoptr(json_t) values = joined("logprobs");
        if (cases[i][2])
            assert_json_at(values, "", cases[i][2]);
        else
            assert_json_at(values, "0", model.logprobs == FAKE_ECHO_IDS ? "-1.03" : "-1.02");
    }
}
END_TEST

/* A value's whole part is its token's bytes, so the whole parts must add up to the text's size. */
START_TEST(every_byte_is_scored_once_whatever_the_windows) {
    static const char *const pieces[] = {"a", "word", " ", " longer", "\n", "é", "語", "😀", "."};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) text = g_string_new("a");
    while (text->len < 700)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    g_autoptr(json_t) item = json_pack("{ss}", "text", text->str);
    ck_assert_int_eq(json_dump_file(item, "t.jsonl", 0), 0);
    struct fake_model model = {.logprobs = servers[_i % G_N_ELEMENTS(servers)].kind};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, false);
    int window = g_rand_int_range(random, 2, 60);
    g_autofree char *options =
        g_strdup_printf("--window %d --stride %d", window, g_rand_int_range(random, 1, window + 1));
    json_decref(fake_run(server, "perplexity --data t.jsonl", options));
    g_autoptr(json_t) values = joined("logprobs");
    size_t bytes = 0, index;
    const json_t *value;
    json_array_foreach (values, index, value)
        bytes += (size_t)-json_number_value(value);
    ck_assert_uint_eq(bytes, text->len);
}
END_TEST

START_TEST(a_server_that_ignores_echo_is_refused) {
    write_choices();
    write_file("t.txt", "a b\n");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, false);
    fake_run_fails(server, "c.yaml", "--api completions", 2, "it ignores `echo`");
    fake_run_fails(server, "perplexity --data t.txt", "", 2, "cannot give the log-probabilities");
    fake_run_fails(server, "perplexity --data t.txt", "--api anthropic", 2, "no log-probabilities");
    fake_run_fails(server, "perplexity --data t.txt", "--n-samples 2", 2, "has no effect");
    g_autoptr(json_t) stored = stored_outputs();
    ck_assert_uint_eq(json_array_size(stored), 0);
}
END_TEST

static void fail_last_window(struct fake_call *call, void *failing) {
    if (g_atomic_int_get((gint *)failing) &&
        json_integer_value(json_at(call->body, "prompt.-1")) == ' ' + ('i' << 8))
        fake_send(call, 500, "", "{}");
    else
        fake_model_handle(call, &(struct fake_model){.logprobs = FAKE_ECHO_IDS});
}

START_TEST(a_text_resumes_at_the_window_that_it_lacks) {
    write_file("t.txt", "a b c d e f g h i");
    gint failing = 1;
    g_autoptr(fake_server) server = fake_server_start(fail_last_window, &failing, false);
    fake_run_fails(server, "perplexity --data t.txt", "--window 4 --max-retries 0", 3, "HTTP 500");
    g_atomic_int_set(&failing, 0);
    g_autoptr(json_t) summary = fake_run(server, "perplexity --data t.txt", "--window 4");
    assert_json_at(summary, "usage.requested", "1");
    ck_assert_double_eq_tol(number_at(summary, "metrics.bits_per_byte.value"), 17.24 / 17 / G_LN2,
                            1e-9);
}
END_TEST

static void answer_b(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    fake_answer(call, (struct fake_answer){.text = "The answer is B."});
}

START_TEST(a_chat_model_gives_a_letter) {
    write_choices();
    g_autoptr(fake_server) server = fake_server_start(answer_b, NULL, false);
    g_autoptr(json_t) summary = fake_run(server, "c.yaml", "");
    assert_json_at(summary, "metrics.accuracy.value", "1");
    assert_contains(json_text_at(summary, "metrics.accuracy.signature"), "choice:letter");
    g_autofree char *command = fake_command(server, "c.yaml", "--api completions --dry-run");
    g_autoptr(json_t) shown = shell_json("%s", command);
    assert_json_at(shown, "body.prompt", "'aa bb cc dd'");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_choice_is_weighed, 0, G_N_ELEMENTS(servers));
    tcase_add_loop_test(tests, choices_can_vary_the_context, 0, G_N_ELEMENTS(servers));
    tcase_add_loop_test(tests, a_continuation_is_right_when_every_token_is_the_likeliest, 0,
                        G_N_ELEMENTS(servers));
    tcase_add_test(tests, a_saved_continuation_is_one_unit_however_it_is_split);
    tcase_add_test(tests, a_flag_that_the_server_does_not_give_is_not_guessed);
    tcase_add_loop_test(tests, every_token_of_a_text_is_scored, 0, G_N_ELEMENTS(servers));
    tcase_add_loop_test(tests, windows_give_each_token_its_context, 0, G_N_ELEMENTS(windowed));
    tcase_add_loop_test(tests, every_byte_is_scored_once_whatever_the_windows, 0, 16);
    tcase_add_test(tests, a_forced_start_token_shows_wherever_runs_meet);
    tcase_add_test(tests, a_server_that_ignores_echo_is_refused);
    tcase_add_test(tests, a_text_resumes_at_the_window_that_it_lacks);
    tcase_add_test(tests, a_chat_model_gives_a_letter);
}
