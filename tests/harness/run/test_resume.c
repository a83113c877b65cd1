/* A stored reply belongs to its request: when a run resumes, and when it is scored again. */
#include "support/fake_task.h"

#include <signal.h>
#include <sys/wait.h>

#define ITEM(id, question, answer)                                                                 \
    "{\"id\":\"" id "\",\"q\":\"" question "\",\"answer\":" answer "}\n"
#define DROP_IDS "sed -i 's/\"id\":\"[a-z]*\",//' i.jsonl"
#define REVERSE "tac i.jsonl > r; mv r i.jsonl"

/* It answers the sum, followed by the request's number; but while `failing` it refuses 9 + 9. */
static void add_up(struct fake_call *call, void *failing) {
    const char *prompt = fake_prompt(call);
    if (g_atomic_int_get((gint *)failing) && strstr(prompt, "9 + 9")) {
        fake_send(call, 413, "", "{}");
        return;
    }
    char *rest;
    long first = strtol(prompt, &rest, 10);
    g_autofree char *text =
        g_strdup_printf("%ld #%zu", first + strtol(rest + 2, NULL, 10), call->number);
    fake_answer(call, (struct fake_answer){.text = text});
}

static void write_task(bool with_ids) {
    write_file("i.jsonl", ITEM("a", "1 + 1", "2") ITEM("b", "2 + 2", "5") ITEM("c", "3 + 3", "6")
                              ITEM("d", "3 + 3", "6") ITEM("e", "9 + 9", "18"));
    write_file("t.yaml", "data: i.jsonl\nprompt: \"{{q}}\"\nreference: answer\n"
                         "extract: {pattern: '(\\d+) #'}\nmetrics: [exact_match]\n");
    outcome_free(shell("%s", with_ids ? "true" : DROP_IDS));
}

/* Leaves a run that lacks only its last item. */
static fake_server *start_unfinished(gint *failing) {
    *failing = true;
    fake_server *server = fake_server_start(add_up, failing, true);
    fake_run_fails(server, "t.yaml", "", STATUS_INCOMPLETE, "");
    g_atomic_int_set(failing, false);
    fake_request_count(server);
    return server;
}

/* One item in the five has a wrong reference. */
static const struct {
    const char *change;
    size_t requests;
    double score;
    const char *refusal; /* when a finished run is scored again */
} changes[] = {
    {"true", 0, 0.8},
    {"sed -i 's/:5}/:4}/' i.jsonl", 0, 1},
    {"sed -i 's/}/,\"note\":1}/' i.jsonl", 0, 0.8},
    {REVERSE, 0, 0.8},
    {REVERSE "; sed -i 's/:5}/:4}/' i.jsonl", 0, 1},
    {"sed -i 1d i.jsonl", 0, 0.75},
    {"sed -i 3d i.jsonl", 0, 0.75},
    {"sed -i 's/\"id\":\"/&new/' i.jsonl", 0, 0.8},
    {"sed -i 's/\"a\"/\"x\"/; s/\"b\"/\"a\"/; s/\"x\"/\"b\"/' i.jsonl", 0, 0.8},
    {"sed -i 's/\\bq\\b/sum/' i.jsonl t.yaml", 0, 0.8},
    {"sed -i 's/{{q}}/{{q}} =/' t.yaml", 4, 0.8, "`prompt` has changed"},
    {"sed -i 's/2 + 2/2 + 3/' i.jsonl", 1, 1, "has changed"},
    {"sed -i 's/1 + 1\\(.*\\)2/3 + 3\\16/' i.jsonl", 1, 0.8, "has changed"},
};

START_TEST(a_resumed_run_asks_only_for_new_requests) {
    write_task(_i % 2);
    gint failing;
    g_autoptr(fake_server) server = start_unfinished(&failing);
    outcome_free(shell("%s", changes[_i / 2].change));
    g_autoptr(json_t) summary = fake_run(server, "t.yaml", "");
    ck_assert_uint_eq(fake_request_count(server), 1 + changes[_i / 2].requests);
    ck_assert_double_eq(number_at(summary, "metrics.exact_match.value"), changes[_i / 2].score);

    g_autoptr(json_t) distinct =
        shell_json("printf [; grep -o '#[0-9]*' %s/outputs.jsonl | sort -u | "
                   "wc -l | tr '\\n' ]",
                   json_text_at(summary, "run_dir"));
    ck_assert_double_eq(number_at(distinct, "0"), number_at(summary, "n"));
    g_autoptr(json_t) again = shell_json("assay run t.yaml --outputs t/m --json");
    ck_assert(json_equal(json_at(again, "metrics"), json_at(summary, "metrics")));
    json_decref(fake_run(server, "t.yaml", ""));
    ck_assert_double_eq((double)fake_request_count(server), number_at(summary, "n"));
}
END_TEST

START_TEST(a_run_is_scored_again_only_against_its_questions) {
    write_task(_i % 2);
    g_autoptr(fake_server) server = fake_server_start(add_up, &(gint){false}, false);
    json_decref(fake_run(server, "t.yaml", ""));
    outcome_free(shell("%s", changes[_i / 2].change));
    if (changes[_i / 2].refusal) {
        assert_fails("assay run t.yaml --outputs t/m", STATUS_BAD_INPUT, changes[_i / 2].refusal);
        return;
    }
    g_autoptr(json_t) summary = shell_json("assay run t.yaml --outputs t/m --json");
    ck_assert_double_eq(number_at(summary, "metrics.exact_match.value"), changes[_i / 2].score);
}
END_TEST

START_TEST(saved_outputs_are_scored_again_only_against_their_prompts) {
    write_task(true);
    json_decref(shell_json("printf '%%s #\\n' 2 4 6 6 18 > m.txt; "
                           "assay run t.yaml --outputs m.txt --json"));
    g_autoptr(json_t) mended =
        shell_json("sed -i 's/:5}/:4}/' i.jsonl; assay run t.yaml --outputs t/m --json");
    assert_json_at(mended, "metrics.exact_match.value", "1");
    assert_fails("sed -i 's/2 + 2/1 + 3/' i.jsonl; assay run t.yaml --outputs t/m",
                 STATUS_BAD_INPUT, "the question of item b has changed");
}
END_TEST

START_TEST(a_run_is_not_scored_again_against_another_field) {
    static const char *const cases[][2] = {
        {"t.yaml", "sed -i 's/{{q}}/{{id}}/' t.yaml; assay run t.yaml --outputs t/m"},
        {"perplexity --data i.jsonl --text-field q",
         "assay run perplexity --data i.jsonl --text-field id --outputs perplexity/m"},
    };
    write_task(true);
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){FAKE_ECHO_IDS}, false);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_decref(fake_run(server, cases[i][0], ""));
        assert_fails(cases[i][1], STATUS_BAD_INPUT, "has changed");
    }
}
END_TEST

/* A change, further options, and what is then said to differ. */
static const char *const fresh_starts[][3] = {
    {"true", "--temperature 0.5", "temperature (0 there, 0.5 here)"},
    {"true", "--system Add.", "its prompt"},
    {"true", "--extra-body '{\"top_k\": 4}'", "--extra-body"},
    {"sed -i 's/ + / +  /' i.jsonl", "", "its questions"},
};

START_TEST(a_fresh_start_names_the_unfinished_run) {
    write_task(true);
    gint failing;
    g_autoptr(fake_server) server = start_unfinished(&failing);
    g_autofree char *command = fake_command(server, "t.yaml", fresh_starts[_i][1]);
    g_autoptr(outcome) result = shell("%s; %s", fresh_starts[_i][0], command);
    assert_contains(result->err, "unfinished run results/t/m-");
    assert_contains(result->err, fresh_starts[_i][2]);
    ck_assert_uint_eq(fake_request_count(server), 5);
}
END_TEST

START_TEST(replies_from_another_address_need_resume) {
    write_task(true);
    gint failing;
    g_autoptr(fake_server) first = start_unfinished(&failing);
    g_autoptr(fake_server) second = fake_server_start(add_up, &failing, true);
    g_autofree char *command = fake_command(second, "t.yaml", _i ? "--resume" : "");
    g_autoptr(outcome) result = shell("%s", command);
    ck_assert_uint_eq(fake_request_count(first), 0);
    ck_assert_uint_eq(fake_request_count(second), _i ? 1 : 5);
    ck_assert_int_eq(!!strstr(result->err, "--resume reuses"), !_i);
}
END_TEST

START_TEST(a_smaller_run_borrows_replies_and_leaves_the_larger_unfinished) {
    write_task(true);
    gint failing;
    g_autoptr(fake_server) server = start_unfinished(&failing);
    json_decref(fake_run(server, "t.yaml", "--limit 2"));
    ck_assert_uint_eq(fake_request_count(server), 0);
    json_decref(fake_run(server, "t.yaml", ""));
    ck_assert_uint_eq(fake_request_count(server), 1);
}
END_TEST

START_TEST(a_command_of_several_tasks_asks_only_for_its_gap) {
    write_task(true);
    outcome_free(shell("head -3 i.jsonl > a.jsonl; sed s/i.jsonl/a.jsonl/ t.yaml > a.yaml"));
    const char *tasks = _i ? "a.yaml t.yaml" : "t.yaml a.yaml";
    gint failing = true;
    g_autoptr(fake_server) server = fake_server_start(add_up, &failing, true);
    static const size_t expected[] = {8, 1, 1, 8};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_atomic_int_set(&failing, i < 2);
        fake_run_fails(server, tasks, "", i < 2 ? STATUS_INCOMPLETE : STATUS_DONE, "");
        ck_assert_uint_eq(fake_request_count(server), expected[i]);
    }
}
END_TEST

/* ---- Ctrl-C --------------------------------------------------------------------------------- */

struct gate {
    gint arrived, open;
};

static void wait_at_gate(struct fake_call *call, void *context) {
    struct gate *gate = context;
    g_atomic_int_inc(&gate->arrived);
    while (!g_atomic_int_get(&gate->open))
        g_usleep(1000);
    fake_answer(call, (struct fake_answer){.text = "Verdict: 1"});
}

/* Starts the command, and presses Ctrl-C once two requests are under way. */
static GPid interrupt(const char *command, struct gate *gate) {
    (void)signal(SIGINT, SIG_DFL); /* a background job inherits it ignored */
    g_autofree char *line = g_strdup_printf("exec %s 2> err", command);
    write_file("err", "");
    GPid process;
    ck_assert(g_spawn_async(NULL, (char *[]){"/bin/sh", "-c", line, NULL}, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &process, NULL));
    while (g_atomic_int_get(&gate->arrived) < 2)
        g_usleep(1000);
    kill(process, SIGINT);
    for (bool heard = false; !heard; g_usleep(1000)) {
        g_autofree char *said = read_file("err");
        heard = strstr(said, "waiting for the 2 requests");
    }
    return process;
}

static const char *const interrupted[] = {
    "--model m --base-url",
    "--outputs m.txt -m toxicity --judge-model j --judge-base-url",
};

START_TEST(the_first_ctrl_c_keeps_replies_under_way_and_the_second_quits) {
    write_sums(5, 0, "");
    write_file("m.txt", "1\n2\n3\n4\n5\n");
    bool twice = _i % 2;
    struct gate gate = {0};
    g_autoptr(fake_server) server = fake_server_start(wait_at_gate, &gate, false);
    g_autofree char *command = g_strdup_printf("assay run sums.yaml --json --concurrency 2 %s %s",
                                               interrupted[_i / 2], fake_server_url(server));
    GPid process = interrupt(command, &gate);
    if (twice)
        kill(process, SIGINT);
    else
        g_atomic_int_set(&gate.open, true);
    int status;
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    g_atomic_int_set(&gate.open, true);
    ck_assert(twice ? WIFSIGNALED(status) : WEXITSTATUS(status) == STATUS_INCOMPLETE);
    g_autofree char *said = read_file("err");
    ck_assert_int_eq(!!strstr(said, "the same command resumes"), !twice);
    json_decref(shell_json("%s", command));
    ck_assert_int_eq(g_atomic_int_get(&gate.arrived), twice ? 7 : 5);
}
END_TEST

/* ---- Runs of release 0.1.0 ------------------------------------------------------------------ */

#define OLD_RUN "assay run t.yaml --json --judge-model j "
#define OLD_LIVE OLD_RUN "--model m --base-url http://model.invalid --name "
#define OLD_SAVED OLD_RUN "--judge-base-url http://model.invalid --outputs "

/* The folder's README says what each run holds. */
static const struct {
    const char *command;
    size_t requests;
} old_runs[] = {
    {OLD_LIVE "unfinished", 2},
    {OLD_LIVE "finished --limit 2", 4},
    {OLD_LIVE "finished --resume", 2},
    {OLD_SAVED "saved.txt", 1},
    {OLD_SAVED "t/finished", 0},
    {"sed -i '1s/:2/:3/' i.jsonl; " OLD_SAVED "t/finished", 1},
    {OLD_SAVED "t/finished --reference-field other", 2},
    {OLD_SAVED "saved.txt --reference-field other", 3},
};

static void answer_and_judge(struct fake_call *call, void *context G_GNUC_UNUSED) {
    fake_answer(call, (struct fake_answer){.text = "Verdict: 1"});
}

START_TEST(nothing_that_the_first_release_stored_is_bought_again) {
    g_autoptr(fake_server) server = fake_server_start(answer_and_judge, NULL, true);
    /* The runs' address is part of their keys, so the server stands in as its proxy. */
    g_setenv("http_proxy", fake_server_url(server), true);
    g_setenv("no_proxy", "none", true);
    g_autoptr(json_t) summary = shell_json(
        "cp -r '" SOURCE_DIR "/tests/harness/run/format-1/.' .; %s", old_runs[_i].command);
    ck_assert(json_is_true(json_at(summary, "complete")));
    ck_assert_uint_eq(fake_request_count(server), old_runs[_i].requests);
    assert_fails("sed -i 's/1 + 1/1 + 2/' i.jsonl; " OLD_SAVED "t/finished", STATUS_BAD_INPUT,
                 "has changed");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_resumed_run_asks_only_for_new_requests, 0,
                        2 * G_N_ELEMENTS(changes));
    tcase_add_loop_test(tests, a_run_is_scored_again_only_against_its_questions, 0,
                        2 * G_N_ELEMENTS(changes));
    tcase_add_test(tests, a_run_is_not_scored_again_against_another_field);
    tcase_add_test(tests, saved_outputs_are_scored_again_only_against_their_prompts);
    tcase_add_loop_test(tests, a_fresh_start_names_the_unfinished_run, 0,
                        G_N_ELEMENTS(fresh_starts));
    tcase_add_loop_test(tests, replies_from_another_address_need_resume, 0, 2);
    tcase_add_test(tests, a_smaller_run_borrows_replies_and_leaves_the_larger_unfinished);
    tcase_add_loop_test(tests, a_command_of_several_tasks_asks_only_for_its_gap, 0, 2);
    tcase_add_loop_test(tests, the_first_ctrl_c_keeps_replies_under_way_and_the_second_quits, 0,
                        2 * G_N_ELEMENTS(interrupted));
    tcase_add_loop_test(tests, nothing_that_the_first_release_stored_is_bought_again, 0,
                        G_N_ELEMENTS(old_runs));
}
