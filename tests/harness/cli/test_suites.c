/* Suites, runs that overlap, and prompt variants. The fake model gets three sums in four right. */
#include "model/client/traffic.h"
#include "support/fake_task.h"

#include <math.h>

enum { PATIENCE_MS = 20000 };

static struct fake_model model;
static fake_server *near, *far;
static const char *_Atomic refused; /* a text whose requests get a 401 */
static const char *_Atomic held;    /* a prompt whose reply waits... */
static const char *_Atomic awaited; /* ...until a request with this text has come */
static _Atomic unsigned delay_ms;
static gint awaited_came, waited_in_vain;

static void handle(struct fake_call *call, void *context) {
    g_autofree char *body = json_to_text(call->body);
    const char *unwanted = refused, *slow = held, *releasing = awaited;
    if (releasing && strstr(body, releasing))
        g_atomic_int_set(&awaited_came, true);
    for (int ms = 0; slow && strstr(body, slow) && !g_atomic_int_get(&awaited_came); ms++) {
        if (ms == PATIENCE_MS) {
            g_atomic_int_set(&waited_in_vain, true);
            g_atomic_int_set(&awaited_came, true);
        }
        g_usleep(1000);
    }
    g_usleep(delay_ms * 1000UL);
    if (unwanted && strstr(body, unwanted))
        fake_send(call, 401, "", "{\"error\": {\"message\": \"no\"}}");
    else if (strstr(body, "mumble") && strstr(body, "\"weak\""))
        fake_answer(call, (struct fake_answer){.text = "-1"});
    else
        fake_model_handle(call, context);
}

/* The tasks a, b and c ask the same 8 sums, each after its own name. */
static void set_up(void) {
    write_sums(8, 0, "");
    for (const char *name = "abc"; *name; name++) {
        g_autofree char *path = g_strdup_printf("%c.yaml", *name);
        g_autofree char *text = g_strdup_printf(
            "data: sums.jsonl\nreference: answer\nextract: number\nmetrics: [exact_match]\n"
            "generation: {stop: \"\\nQuestion:\"}\nprompt: \"task %c: {{sum}} =\"\n",
            *name);
        write_file(path, text);
    }
    model = (struct fake_model){FAKE_ECHO_IDS};
    delay_ms = 0;
    refused = held = awaited = NULL;
    near = fake_server_start(handle, &model, true);
    far = fake_server_start(handle, &model, true);
    g_setenv("NEAR", fake_server_url(near), true);
    g_setenv("FAR", fake_server_url(far), true);
}

static void tear_down(void) {
    fake_server_stop(near);
    fake_server_stop(far);
}

/* NEAR and FAR stand for the servers' addresses. */
static void write_suite(const char *path, const char *text) {
    g_autoptr(GString) whole = g_string_new(text);
    g_string_replace(whole, "NEAR", fake_server_url(near), 0);
    g_string_replace(whole, "FAR", fake_server_url(far), 0);
    write_file(path, whole->str);
}

/* New: the lines that `assay run ARGUMENTS --json` prints. */
static json_t *run_lines(const char *arguments, int status) {
    g_autoptr(outcome) ran = shell("assay run %s --json", arguments);
    ck_assert_msg(ran->status == status, "status %d: %s", ran->status, ran->err);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(ran->out), "\n", -1);
    json_t *all = json_array();
    for (char **line = lines; *line; line++)
        ck_assert_int_eq(json_array_append_new(all, json_loads(*line, 0, NULL)), 0);
    return all;
}

/* `expected` has TASK/MODEL:ITEMS for each summary, in order. */
static void assert_runs(const char *arguments, int status, const char *expected) {
    g_autoptr(json_t) lines = run_lines(arguments, status);
    g_autoptr(GString) got = g_string_new(NULL);
    size_t i;
    const json_t *line;
    json_array_foreach (lines, i, line)
        if (!json_at(line, "variants"))
            g_string_append_printf(got, "%s%s/%s:%g", i ? " " : "", json_text_at(line, "task"),
                                   json_text_at(line, "model"), number_at(line, "n"));
    ck_assert_str_eq(got->str, expected);
}

/* New: the requests that asked for an answer, without those that ask what kind of server it is. */
static json_t *questions(fake_server *server) {
    g_autoptr(json_t) all = fake_server_requests(server);
    json_t *asked = json_array(), *each;
    size_t i;
    json_array_foreach (all, i, each)
        if (json_at(each, "body.messages"))
            json_array_append(asked, each);
    return asked;
}

static size_t count_questions(fake_server *server) {
    g_autoptr(json_t) asked = questions(server);
    return json_array_size(asked);
}

#define TWO_MODELS "models:\n  small: {base_url: NEAR}\n  large: {base_url: FAR, model: big}\n"

/* ---- Files ---------------------------------------------------------------------------------- */

START_TEST(the_command_line_beats_the_task_then_the_model_then_the_top) {
    write_suite("s.yaml",
                "stream: true\nlimit: 1\nmax_tokens: 11\ntemperature: 0.1\ntop_p: 0.1\nseed: 1\n"
                "tasks: [{task: a.yaml, top_p: 0.3, seed: 3}]\n"
                "models: {m: {base_url: NEAR, temperature: 0.2, top-p: 0.2, seed: 2}}\n");
    assert_runs("s.yaml --seed 4 --stream=false", 0, "a/m:1");
    g_autoptr(json_t) asked = questions(near);
    assert_json_at(asked, "0.body.max_tokens", "11");
    assert_json_at(asked, "0.body.temperature", "0.2");
    assert_json_at(asked, "0.body.top_p", "0.3");
    assert_json_at(asked, "0.body.seed", "4");
    ck_assert_ptr_null(json_at(asked, "0.body.stream"));
    assert_runs("s.yaml --sample 3", 0, "a/m:3");
}
END_TEST

START_TEST(each_task_runs_on_each_model_and_the_command_line_may_choose) {
    write_suite("s.yaml", "tasks: [a.yaml, {task: b.yaml, limit: 2}]\n" TWO_MODELS);
    assert_runs("s.yaml", 0, "a/small:8 a/large:8 b/small:2 b/large:2");
    g_autoptr(json_t) asked = questions(far);
    ck_assert_uint_eq(json_array_size(asked), 10);
    assert_json_at(asked, "0.body.model", "'big'");
    assert_runs("s.yaml --model large --limit 1", 0, "a/large:1 b/large:1");
    assert_runs("s.yaml c.yaml --model other --base-url $NEAR --limit 1", 0,
                "a/other:1 b/other:1 c/other:1");
    assert_fails("assay run s.yaml --model smal", 2, "did you mean 'small'?");
}
END_TEST

START_TEST(paths_start_at_the_suite_and_a_model_may_be_saved_outputs) {
    write_json("in/two.jsonl", "{'id': 'x', 'sum': '1 + 1', 'answer': 2}\n"
                               "{'id': 'y', 'sum': '1 + 2', 'answer': 3}\n");
    write_json("in/old.jsonl", "{'id': 'x', 'output': '2'}\n{'id': 'y', 'output': '7'}\n");
    write_suite("in/inner.yaml", "tasks: [../b.yaml]\nlimit: 3\n");
    write_suite("in/s.yaml", "tasks: [{task: ../a.yaml, data: two.jsonl}, inner.yaml]\n"
                             "base_url: NEAR\nconcurrency: 2\n"
                             "models: {new: , old: {outputs: {a: old.jsonl}}}\n");
    assert_runs("in/s.yaml --per-item items.jsonl", 0, "a/new:2 a/old:2 b/new:3");
    g_autoptr(outcome) order =
        shell("grep -o '\"model\":\"[a-z]*' items.jsonl | uniq -c | tr -d ' \\n'");
    ck_assert_str_eq(order->out, "2\"model\":\"new2\"model\":\"old3\"model\":\"new");
    assert_runs("in/s.yaml --data b=in/two.jsonl", 0, "a/new:2 a/old:2 b/new:2");
    fake_request_count(near);
    assert_fails("assay run in/s.yaml --dry-run", 0, "5 requests");
    ck_assert_uint_eq(fake_request_count(near), 0);
}
END_TEST

START_TEST(an_empty_list_of_stops_takes_the_tasks_away) {
    write_suite("s.yaml", "tasks: [a.yaml, {task: b.yaml, stop: []}]\nbase_url: NEAR\nmodel: m");
    g_autoptr(outcome) shown =
        shell("assay run s.yaml --api completions --limit 1 --dry-run -q | grep Question:");
    assert_contains(shown->out, "task a");
    ck_assert_ptr_null(strstr(shown->out, "task b"));
}
END_TEST

START_TEST(models_may_inherit_each_others_keys) {
    write_suite("s.yaml", "tasks: [a.yaml]\nmodels:\n  x: &x {base_url: NEAR, limit: 1}\n"
                          "  y: {limit: 2, <<: *x}\n");
    assert_runs("s.yaml", 0, "a/x:1 a/y:2");
}
END_TEST

START_TEST(a_task_that_is_listed_twice_gets_two_names) {
    write_suite("s.yaml", "base_url: NEAR\nmodel: m\nlimit: 2\ntasks:\n"
                          "- {task: a.yaml, seed: 1}\n- {task: a.yaml, seed: 2}\n"
                          "- {task: a.yaml, name: brief, max_tokens: 9}\n");
    assert_runs("s.yaml", 0, "a@seed-1/m:2 a@seed-2/m:2 brief/m:2");
    g_autoptr(json_t) record = shell_json("cat results/brief/*/run.json | tr -d '\\n'");
    assert_json_at(record, "rescore", "['--task-name=brief']");
    assert_fails("assay run s.yaml --seed 3", 2, "replace this key, for which a@seed-1 is named");
    assert_runs("s.yaml --max-tokens 5", 0, "a@seed-1/m:2 a@seed-2/m:2 brief/m:2");
}
END_TEST

static const struct {
    const char *suite, *message;
} mistakes[] = {
    {"tasks: [a.yaml", "s.yaml:4: not valid YAML"},
    {"taks: [a.yaml]\nmodels: [m]", "s.yaml:1: `tasks` must be a list"},
    {"tasks: a.yaml", "s.yaml:3: `tasks` must be a list"},
    {"tasks:\n- a.yaml\n- {limit: 1}", "s.yaml:5: each of `tasks` is"},
    {"tasks:\n- task: a.yaml\n  limt: 1\n- {task: b.yaml, limt: 1}",
     "s.yaml:5: unknown key 'limt'; did you mean 'limit'?\n  s.yaml:6: unknown key"},
    {"tasks: [a.yaml]\nlimit: few", "s.yaml:4: `limit`: --limit takes a whole number"},
    {"tasks: [a.yaml]\nstream: 1", "s.yaml:4: `stream`: it takes true or false"},
    {"tasks: [a.yaml]\nseed: [1]", "s.yaml:4: `seed`: it takes N"},
    {"tasks: [{task: a.yaml, model: 3.10}]", "s.yaml:3: `model`: put it in quotes"},
    {"tasks: [a.yaml]\napi: telex", "s.yaml:4: `api`: unknown"},
    {"tasks: [a.yaml]\nstem: true", "s.yaml:4: `stem`: --stem has no effect"},
    {"tasks: [{task: a.yaml, json: true}]", "s.yaml:3: `json`: it holds for a whole command"},
    {"tasks: [a.yaml]\ndata: {z: sums.jsonl}", "s.yaml:4: `data`: 'z' is none of the tasks"},
    {"tasks: [a.yaml]\nmin: {bleu: 1}", "s.yaml:4: `min`: --min can watch only"},
    {"tasks: [a.yaml]\nvariant: x", "s.yaml:4: `variant`: --variant has no effect"},
    {"tasks: [a.yaml]\nmodels: 3", "s.yaml:4: `models` gives each model's name"},
    {"tasks: [a.yaml]\nmodels: [x, y]", "s.yaml:2: `model`: it would stand in for each"},
    {"tasks: [{task: a.yaml, outputs: sums.jsonl}]\nmodels: [x, y]",
     "`outputs`: it would stand in"},
    {"tasks: [a.yaml, a.yaml]", "two runs would both be a / m"},
    {"tasks: [a.yaml, s.yaml]", "s.yaml:3: the suite s.yaml lists itself"},
    {"tasks:\n- a.yaml\n- gone.yaml\n- {task: b.yaml, data: gone.jsonl}\n- gsm9k",
     "3 problems, so no model was asked:\n  s.yaml:5: cannot read the task gone.yaml"},
    /* What a file that came from someone else must not do. */
    {"tasks: [a.yaml]\nunsafe_no_sandbox: true", "s.yaml:4: `unsafe_no_sandbox`: a suite may not"},
    {"tasks: [{task: a.yaml, trust-scorers: true}]", "may not switch off the sandbox"},
    {"tasks: [a.yaml]\nmodels: {m: {python: ./mine}}", "may not run a program"},
    {"tasks: ['lm-eval:mine.yaml']", "s.yaml:3: a suite may not name a file for lm-eval"},
    {"tasks: [a.yaml]\ninclude_path: .", "may not run Python"},
    {"tasks: [a.yaml]\nallow_key: K=NEAR", "may not send your keys"},
    {"tasks: [a.yaml]\nper_item: notes.txt", "may not replace a file"},
    {"tasks: [a.yaml]\nextra_body: '@mine.json'", "may not send a file"},
    {"tasks: [a.yaml]\nreport: ../up.html", "may write only"},
    {"tasks: [a.yaml]\nreport: sums.jsonl", "may write only"},
    {"tasks: [a.yaml]\nresults: .hidden", "may write only"},
};

START_TEST(a_mistake_is_placed_and_nothing_is_asked) {
    g_autofree char *text = g_strconcat("base_url: NEAR\nmodel: m\n", mistakes[_i].suite, NULL);
    write_suite("s.yaml", text);
    assert_fails("assay run s.yaml", 2, mistakes[_i].message);
    ck_assert_uint_eq(fake_request_count(near), 0);
    ck_assert(!g_file_test("results", G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(every_option_is_classed_as_safe_for_a_suite_or_not) {
    g_autoptr(outcome) ran =
        shell("printf 'tasks: [a.yaml]\\nmodels:\\n m:\\n' >s.yaml; "
              "assay run --help | sed -nE 's/^  (-., )?--([-a-z]+).*/  \\2: null/p' >>s.yaml; "
              "wc -l <s.yaml; assay run s.yaml");
    assert_contains(ran->err, "`trust-scorers`: a suite may not");
    ck_assert_int_gt(g_ascii_strtoll(ran->out, NULL, 10), 90);
    ck_assert_msg(!strstr(ran->err, "not known to be safe"), "class it in suite_keys.c: %s",
                  ran->err);
}
END_TEST

#define KEY "sk-0123456789abcdefghij"

static const struct {
    const char *keys, *arguments;
    int status;
    bool is_sent;
} errands[] = {
    {"base_url: NEAR", "", 0, false},
    {"base_url: NEAR", "--base-url $NEAR", 0, true},
    {"base_url: NEAR", "--api-key-env MINE", 2},
    {"base_url: NEAR", "--header 'Authorization: Bearer " KEY "'", 2},
    {"base_url: NEAR\napi_key_env: MINE", "", 2},
    {"base_url: NEAR\napi_key_env: MINE", "--allow-key MINE=$FAR", 2},
    {"base_url: NEAR\napi_key_env: MINE", "--allow-key MINE=$NEAR", 0, true},
    {"api_key_env: MINE", "--base-url $NEAR", 2},
    {"header: {X-Forward-To: elsewhere}", "--base-url $NEAR", 2},
    {"base_url: NEAR\nmetrics: [toxicity]\njudge_model: j", "--judge-api-key-env MINE", 2},
    {"judge_base_url: NEAR\nmetrics: [toxicity]\njudge_model: j\non_error: skip",
     "--base-url $FAR --api-key-env MINE", -1, false},
};

START_TEST(a_key_goes_only_where_the_user_said) {
    g_setenv("OPENAI_API_KEY", KEY, true);
    g_setenv("MINE", KEY, true);
    g_autofree char *text =
        g_strconcat("tasks: [a.yaml]\nmodel: m\nlimit: 1\n", errands[_i].keys, NULL);
    write_suite("s.yaml", text);
    g_autoptr(outcome) ran = shell("assay run s.yaml %s", errands[_i].arguments);
    ck_assert_msg(errands[_i].status < 0 || ran->status == errands[_i].status, "%s", ran->err);
    g_autoptr(json_t) requests = fake_server_requests(near);
    g_autofree char *all = json_to_text(requests);
    ck_assert_int_eq(json_array_size(requests) > 0, errands[_i].status != 2);
    ck_assert_int_eq(strstr(all, KEY) != NULL, errands[_i].is_sent);
}
END_TEST

/* Each is a task's keys, or a suite's entry for it. */
static const struct {
    const char *task, *entry;
} thefts[] = {
    {"data: .env", ""},
    {"data: innocent.txt", ""},
    {"data: {path: ., files: '.e*'}", ""},
    {"data: .hidden/notes.txt", ""},
    {"data: lines.txt", ", data: .env"},
    {"data: lines.txt\nfewshot: {count: 1, data: .env}", ""},
    {"data: lines.txt\nschema: credentials.json", ""},
    {"data: lines.txt", ", outputs: .env, metrics: toxicity, judge_model: j, judge_base_url: NEAR"},
};

START_TEST(a_file_of_keys_goes_to_no_address_of_a_suite) {
    g_autoptr(outcome) made =
        shell("echo K=" KEY " >.env; ln -s .env innocent.txt; mkdir .hidden .cache; "
              "cp .env .hidden/notes.txt; echo one | tee lines.txt >.cache/lines.txt; "
              "echo '{\"title\": \"" KEY "\"}' >credentials.json");
    g_autofree char *task = g_strconcat(
        "prompt: '{{text}}'\nreference: text\nmetrics: [exact_match]\n", thefts[_i].task, NULL);
    g_autofree char *text =
        g_strdup_printf("tasks: [{task: t.yaml%s}]\nbase_url: NEAR\nmodel: m", thefts[_i].entry);
    write_file("t.yaml", task);
    write_suite("s.yaml", text);
    assert_fails("assay run s.yaml", 2, "may hold keys");
    ck_assert_uint_eq(fake_request_count(near), 0);
    if (_i == 0) {
        assert_runs("s.yaml --base-url $NEAR", 0, "t/m:1");
        assert_runs("s.yaml --data .cache/lines.txt", 0, "t/m:1");
    }
}
END_TEST

START_TEST(a_gate_watches_the_runs_that_it_stands_over) {
    write_suite("s.yaml", "tasks:\n- {task: a.yaml, limit: 3, min: {exact_match: 1}}\n- b.yaml\n"
                          "min: [exact_match=0.75]\nbase_url: NEAR\nmodel: m\n");
    assert_fails("assay run s.yaml", 0, "");
    assert_fails("assay run s.yaml --limit 4", 4, "s.yaml:2: `min`: gate failed:\n  m on a: ");
    assert_fails("assay run s.yaml --min b:exact_match=0.8", 4, "m on b: exact_match is 0.75");
}
END_TEST

START_TEST(the_built_in_suites_list_built_in_tasks) {
    g_autoptr(outcome) ran =
        shell("assay list tasks --json | cut -d'\"' -f6 >tasks; assay list suites --json >suites; "
              "cut -d'\"' -f6 suites | xargs; "
              "sed 's/.*\"tasks\":\"//; s/\"}//' suites | tr ' ' '\\n' | grep -vxFf tasks");
    ck_assert_str_eq(ran->out, "base chat code reasoning\n");
    write_json("one.jsonl", "{'problem': '1 + 1', 'answer': '2'}\n");
    g_autoptr(outcome) shown = shell(
        "assay init --from reasoning r.yaml && sed -i 's/^tasks.*/tasks: [aime24]/' r.yaml && "
        "assay run r.yaml --data one.jsonl --base-url $NEAR --model m --dry-run");
    assert_contains(shown->out, "assay run r.yaml --base-url URL --model NAME\n");
    assert_contains(shown->out, "\"top_p\":0.95");
}
END_TEST

/* The copy's addresses are the fake server's, so that a failure downloads nothing. */
START_TEST(a_folder_gives_gsm8k_its_examples_too) {
    write_json("test.jsonl", "{'question': 'Asked?', 'answer': '#### 2'}\n");
    write_json("train.jsonl", "{'question': 'Worked?', 'answer': '#### 3'}\n");
    g_autoptr(outcome) shown =
        shell("assay init --from gsm8k g.yaml && sed -i \"s#https://[^/]*#$NEAR#\" g.yaml && "
              "assay run g.yaml --data . --num-fewshot 1 --base-url $NEAR --model m --dry-run");
    ck_assert_msg(shown->status == 0, "%s", shown->err);
    assert_contains(shown->out, "Question: Worked?");
    assert_contains(shown->out, "Question: Asked?");
}
END_TEST

/* ---- Runs that overlap ---------------------------------------------------------------------- */

START_TEST(the_next_task_fills_the_tail_within_one_concurrency) {
    held = "task a: 7 + 1";
    awaited = "task c: 7 + 1";
    delay_ms = 2;
    assert_runs("a.yaml b.yaml c.yaml --base-url $NEAR --model m --concurrency 3", 0,
                "a/m:8 b/m:8 c/m:8");
    ck_assert(!waited_in_vain);
    g_autoptr(json_t) asked = questions(near);
    for (size_t i = 0; i < json_array_size(asked); i++)
        ck_assert_double_le(number_at(json_array_get(asked, i), "active"), 3);
}
END_TEST

START_TEST(a_server_gets_one_model_and_one_task_at_a_time_at_one_rate) {
    write_suite("s.yaml", "tasks: [a.yaml, b.yaml]\nmodels: [x, y]\nbase_url: NEAR\nlimit: 2\n");
    assert_runs("s.yaml --concurrency 1", 0, "a/x:2 a/y:2 b/x:2 b/y:2");
    g_autoptr(json_t) asked = questions(near);
    g_autoptr(GString) order = g_string_new(NULL);
    size_t i;
    const json_t *each;
    json_array_foreach (asked, i, each)
        g_string_append_printf(order, "%s%c ", json_text_at(each, "body.model"),
                               json_text_at(each, "body.messages.0.content")[strlen("task ")]);
    ck_assert_str_eq(order->str, "xa xa xb xb ya ya yb yb ");

    gint64 started = g_get_monotonic_time();
    assert_runs("s.yaml --limit 1 --rpm 600", 0, "a/x:1 a/y:1 b/x:1 b/y:1");
    ck_assert_int_ge(g_get_monotonic_time() - started, 3 * G_USEC_PER_SEC / 10);
}
END_TEST

/* The fake model gives no verdict, so the judged task is incomplete. */
START_TEST(a_judge_shares_its_server_with_the_next_task) {
    delay_ms = 5;
    write_suite("s.yaml",
                "base_url: NEAR\nmodel: m\nconcurrency: 2\n"
                "tasks: [{task: a.yaml, metrics: toxicity, judge_model: j}, b.yaml, c.yaml]");
    g_autoptr(json_t) lines = run_lines("s.yaml", 3);
    assert_json_at(lines, "2.complete", "true");
    g_autoptr(json_t) asked = questions(near);
    ck_assert_uint_ge(json_array_size(asked), 32);
    for (size_t i = 0; i < json_array_size(asked); i++)
        ck_assert_double_le(number_at(json_array_get(asked, i), "active"), 2);
}
END_TEST

/* The oracle keeps each seat's requests and its wish for more in plain arrays. Seat 0 is a judge's,
 * which is made last. */
START_TEST(a_request_starts_just_when_there_is_room_and_no_earlier_seat_waits) {
    enum { SEATS = 4, MOST = 5, STEPS = 5000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(16);
    g_autoptr(traffic) shared = traffic_new();
    struct pace pace = pace_from(&(struct pacing_options){.concurrency = MOST, .rpm = NAN});
    seat *seats[SEATS];
    size_t flying[SEATS] = {0}, total = 0;
    bool waits[SEATS] = {0};
    for (size_t i = 1; i <= SEATS; i++)
        seats[i % SEATS] = seat_new(shared, i % 2 ? "http://localhost:1/v1" : "http://127.0.0.1:1",
                                    i == SEATS, MOST, NULL);
    for (int step = 0; step < STEPS; step++) {
        int own = g_rand_int_range(random, 0, SEATS);
        bool asks = g_rand_boolean(random), fits = total < MOST;
        for (int other = 0; other < own; other++)
            fits &= !waits[other];
        if (asks)
            ck_assert_int_eq(seat_admit(seats[own], &pace, flying[own], step) == step, fits);
        size_t now = asks ? flying[own] + fits : flying[own] / 2;
        total += now - flying[own];
        seat_report(seats[own], flying[own] = now, waits[own] = asks && !fits);
    }
    for (size_t i = 0; i < SEATS; i++)
        seat_free(seats[i]);
}
END_TEST

START_TEST(different_servers_are_asked_at_once) {
    held = "\"small\"";
    awaited = "\"big\"";
    write_suite("s.yaml", "tasks: [a.yaml]\nconcurrency: 1\n" TWO_MODELS);
    assert_runs("s.yaml", 0, "a/small:8 a/large:8");
    ck_assert(!waited_in_vain);
}
END_TEST

START_TEST(a_failed_task_stops_no_other_and_only_it_is_asked_again) {
    write_suite("s.yaml", "tasks: [a.yaml, b.yaml, c.yaml]\n" TWO_MODELS);
    refused = "task b";
    assert_runs("s.yaml", 2, "a/small:8 a/large:8 c/small:8 c/large:8");
    g_autoptr(outcome) card = shell("assay run s.yaml --format markdown --report r.html");
    assert_contains(card->err, "2 of 6 runs did not finish");
    assert_contains(card->err, "\n  b / large: ");
    assert_contains(card->out, "| b ");
    ck_assert_ptr_null(strstr(card->out, "95% interval  "));
    ck_assert(g_file_test("r.html", G_FILE_TEST_EXISTS));

    refused = NULL;
    fake_request_count(near);
    assert_runs("s.yaml", 0, "a/small:8 a/large:8 b/small:8 b/large:8 c/small:8 c/large:8");
    ck_assert_uint_eq(count_questions(near), 8);
    json_decref(run_lines("s.yaml", 0));
    ck_assert_uint_eq(count_questions(near), 24);
}
END_TEST

/* More runs than are kept open, with fewer files than they would need together. */
START_TEST(a_large_suite_holds_few_runs_open) {
    g_autoptr(GString) text = g_string_new("base_url: NEAR\nmodel: m\nlimit: 1\ntasks:\n");
    for (int i = 0; i < 70; i++)
        g_string_append_printf(text, "- {task: a.yaml, name: t%d}\n", i);
    write_suite("s.yaml", text->str);
    g_autoptr(outcome) ran = shell("ulimit -n 64; assay run s.yaml --json -q | wc -l");
    ck_assert_str_eq(ran->err, "");
    ck_assert_str_eq(ran->out, "70\n");
}
END_TEST

START_TEST(an_lm_eval_task_that_fails_leaves_the_others) {
    g_setenv("PYTHONPATH", SOURCE_DIR "/tests/harness/run/stand_in", true);
    write_json("tasks.json", "{'sums': {'docs': [[1, 1], [2, 1]]}, "
                             "'broken': {'docs': [[1, 1]], 'unaggregable': true}}");
    write_suite("s.yaml", "tasks:\n- lm-eval:broken\n- lm-eval:sums\n"
                          "- {task: 'lm-eval:sums', name: few, limit: 1}\n" TWO_MODELS);
    assert_runs(
        "s.yaml", 2,
        "lm-eval:sums/small:2 lm-eval:sums/large:2 lm-eval:few/small:1 lm-eval:few/large:1");
}
END_TEST

/* ---- Variants ------------------------------------------------------------------------------- */

#define VARIANTS                                                                                   \
    "chat_prompt: 'Say {{sum}}'\nvariants:\n  plain: {}\n  vague: {prompt: 'mumble {{sum}}'}\n"

START_TEST(variants_by_models_are_ranked_in_one_table) {
    write_sums(24, 0, VARIANTS);
    write_suite("s.yaml", "tasks: [sums.yaml]\nmodels: [strong, weak]\nbase_url: NEAR\n");
    g_autoptr(json_t) lines = run_lines("s.yaml", 0);
    ck_assert_uint_eq(json_array_size(lines), 5);
    assert_json_at(lines, "1.task", "'sums@vague'");
    const json_t *table = json_at(lines, "4.variants");
    assert_json_at(table, "entries.0.tied_with", "['plain / weak', 'vague / strong']");
    assert_json_at(table, "entries.3.run", "'sums@vague/weak'");
    assert_json_at(table, "entries.3.tied_with", "[]");
    /* 18 items go one way and none the other, in the first of 6 tests. */
    ck_assert_double_eq_tol(number_at(table, "p.0.3"), 6 * 2 / 262144.0, 1e-12);

    g_autoptr(json_t) stored = shell_json("assay leaderboard --json");
    ck_assert_uint_eq(json_array_size(json_at(stored, "boards")), 2);
    ck_assert(json_equal(json_at(stored, "variants.0"), (json_t *)table));
    g_autoptr(outcome) printed = shell("assay leaderboard");
    assert_contains(printed->out, "vague / weak");
    g_autoptr(json_t) pair = shell_json("assay compare sums@plain/weak sums@vague/weak --json");
    assert_json_at(pair, "metrics.exact_match.difference", "-0.75");
    g_autoptr(outcome) shown = shell("assay show sums@vague/weak");
    assert_contains(shown->out, "mumble");
}
END_TEST

/* "It is 2." is no exact match as it stands, so 9 items go one way and none the other. */
START_TEST(variants_are_tested_though_their_extractors_differ) {
    write_sums(12, 0, "variants: {found: {}, whole: {extract: none}}");
    g_autoptr(json_t) lines = run_lines("sums.yaml --base-url $NEAR --model m", 0);
    ck_assert_double_eq_tol(number_at(lines, "2.variants.p.0.1"), 2 / 512.0, 1e-12);
    g_autoptr(json_t) pair = shell_json("assay compare sums@found/m sums@whole/m --json");
    ck_assert_double_eq_tol(number_at(pair, "metrics.exact_match.p"), 2 / 512.0, 1e-12);
}
END_TEST

START_TEST(a_variant_is_picked_resumed_and_scored_again) {
    write_sums(4, 0, VARIANTS);
#define ASK "sums.yaml --base-url $NEAR --model m "
    refused = "mumble";
    assert_runs(ASK, 2, "sums@plain/m:4");
    refused = NULL;
    fake_request_count(near);
    assert_runs(ASK "--min sums:exact_match=0.8", 4, "sums@plain/m:4 sums@vague/m:4");
    ck_assert_uint_eq(count_questions(near), 4);
    assert_runs(ASK "--variant vague", 0, "sums@vague/m:4");
    assert_runs("sums.yaml --variant vague --outputs sums@vague/m", 0, "sums@vague/m:4");
    assert_fails("assay run sums.yaml --outputs sums@vague/m", 2, "name theirs with --variant");
    assert_fails("assay run " ASK "--variant vage", 2, "unknown variant 'vage'");
    write_sums(4, 0, "variants:\n  x: {system: Hi}\n  y: {prompt: '{{nope}}'}\n");
    assert_fails("assay run " ASK, 2, "sums.yaml:8: ");
    assert_fails("assay run " ASK "--system Ho", 2, "--system would replace this variant's");
    write_sums(4, 0, "variants: {cold: {}, hot: {generation: {temperature: 1}}}");
    assert_fails("assay run " ASK "--temperature 0", 2,
                 "--temperature would replace this variant's");
    write_sums(4, 0, "variants: {x: {}, y: {system: Hi, generation: {max_tokens: 99}}}");
    assert_runs(ASK "--max-tokens 200", 0, "sums@x/m:4 sums@y/m:4");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_command_line_beats_the_task_then_the_model_then_the_top);
    tcase_add_test(tests, each_task_runs_on_each_model_and_the_command_line_may_choose);
    tcase_add_test(tests, paths_start_at_the_suite_and_a_model_may_be_saved_outputs);
    tcase_add_test(tests, an_empty_list_of_stops_takes_the_tasks_away);
    tcase_add_test(tests, models_may_inherit_each_others_keys);
    tcase_add_test(tests, a_task_that_is_listed_twice_gets_two_names);
    tcase_add_loop_test(tests, a_mistake_is_placed_and_nothing_is_asked, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, every_option_is_classed_as_safe_for_a_suite_or_not);
    tcase_add_loop_test(tests, a_key_goes_only_where_the_user_said, 0, G_N_ELEMENTS(errands));
    tcase_add_loop_test(tests, a_file_of_keys_goes_to_no_address_of_a_suite, 0,
                        G_N_ELEMENTS(thefts));
    tcase_add_test(tests, a_gate_watches_the_runs_that_it_stands_over);
    tcase_add_test(tests, the_built_in_suites_list_built_in_tasks);
    tcase_add_test(tests, a_folder_gives_gsm8k_its_examples_too);
    tcase_add_test(tests, the_next_task_fills_the_tail_within_one_concurrency);
    tcase_add_test(tests, a_server_gets_one_model_and_one_task_at_a_time_at_one_rate);
    tcase_add_test(tests, a_judge_shares_its_server_with_the_next_task);
    tcase_add_test(tests, a_request_starts_just_when_there_is_room_and_no_earlier_seat_waits);
    tcase_add_test(tests, different_servers_are_asked_at_once);
    tcase_add_test(tests, a_failed_task_stops_no_other_and_only_it_is_asked_again);
    tcase_add_test(tests, a_large_suite_holds_few_runs_open);
    tcase_add_test(tests, an_lm_eval_task_that_fails_leaves_the_others);
    tcase_add_test(tests, variants_by_models_are_ranked_in_one_table);
    tcase_add_test(tests, variants_are_tested_though_their_extractors_differ);
    tcase_add_test(tests, a_variant_is_picked_resumed_and_scored_again);
}
