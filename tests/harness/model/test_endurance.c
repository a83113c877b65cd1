/* Whatever the server does, and whenever the run is killed, the result is the clean run's. */
#include "support/fake_task.h"

#include <signal.h>
#include <sys/wait.h>

#define IMPATIENT "--request-timeout 0.25 --max-retries 30 "

enum { TRAP_PERCENT = 30, LONG_PROMPT = 800, KILLS = 50, KILLED_ITEMS = 2000 };

static void assert_same_scores(const json_t *summary, const json_t *clean) {
    ck_assert(json_is_true(json_at(summary, "complete")));
    ck_assert(json_equal(json_at(summary, "metrics"), json_at(clean, "metrics")));
    ck_assert(json_equal(json_at(summary, "counts"), json_at(clean, "counts")));
}

static void write_tasks(void) {
    write_sums(120, LONG_PROMPT, "");
    outcome_free(shell("sed 's/\"answer.*/\"answer\": 0}/' sums.jsonl > choices.jsonl"));
    write_file("choices.yaml", "name: choices\ndata: choices.jsonl\nprompt: \"{{sum}} =\"\n"
                               "choices: [one, two é]\nreference: answer\nmetrics: [accuracy]\n");
    outcome_free(shell("seq -f '{\"text\": \"%%g is a long line of text, é\"}' 80 > texts.jsonl"));
}

static const struct {
    const char *task, *options;
    enum fake_logprobs logprobs;
    int kinds_of_trap; /* that apply to it */
} runs[] = {
    {"sums.yaml", IMPATIENT, FAKE_NO_LOGPROBS, 18},
    {"sums.yaml", IMPATIENT "--stream", FAKE_NO_LOGPROBS, 18},
    {"sums.yaml", IMPATIENT "--api completions", FAKE_NO_LOGPROBS, 18},
    {"sums.yaml", IMPATIENT "--api anthropic", FAKE_NO_LOGPROBS, 18},
    {"choices.yaml", IMPATIENT "--api completions --limit 30", FAKE_ECHO_IDS, 16},
    {"choices.yaml", IMPATIENT "--api completions --limit 12", FAKE_FORCING, 14},
    {"perplexity --data texts.jsonl", IMPATIENT "--window 6", FAKE_ECHO_IDS, 16},
    {"perplexity --data texts.jsonl", IMPATIENT "--window 6", FAKE_ECHO_SHIFTED, 16},
    {"perplexity --data texts.jsonl", IMPATIENT "--window 6 --limit 6", FAKE_FORCING, 14},
};

/* New: what the run stored to be scored, by item and request. The run is then removed. */
static json_t *take_values(void) {
    static const char *const names[] = {"prediction", "logprobs", "loglikelihoods"};
    g_autoptr(json_t) lines = stored_outputs();
    json_t *values = json_object(), *line;
    size_t index;
    json_array_foreach (lines, index, line) {
        g_autofree char *key = g_strdup_printf("%s/%g", json_text_at(line, "id"),
                                               json_number_value(json_at(line, "request")));
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            json_object_set(values, key, json_object_get(line, names[i]));
    }
    outcome_free(shell("rm -r results"));
    return values;
}

START_TEST(traps_change_nothing) {
    write_tasks();
    struct fake_model honest = {.logprobs = runs[_i].logprobs}, tricky = honest;
    tricky.trap_percent = TRAP_PERCENT;
    g_autoptr(fake_server) clean_server = fake_server_start(fake_model_handle, &honest, false);
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &tricky, false);
    g_autoptr(json_t) clean = fake_run(clean_server, runs[_i].task, runs[_i].options);
    g_autoptr(json_t) clean_values = take_values();
    g_autoptr(json_t) summary = fake_run(server, runs[_i].task, runs[_i].options);
    g_autoptr(json_t) values = take_values();
    assert_same_scores(summary, clean);
    ck_assert(json_object_size(values) >= 12 && json_equal(values, clean_values));
    ck_assert_int_ge(__builtin_popcount(g_atomic_int_get(&tricky.traps_sprung)),
                     runs[_i].kinds_of_trap);
}
END_TEST

struct gate {
    struct fake_model model;
    gint served;
    gint most; /* it then stalls, so that no attempt can finish before it is killed */
};

static void count_and_answer(struct fake_call *call, void *context) {
    struct gate *gate = context;
    if (g_atomic_int_get(&gate->served) >= g_atomic_int_get(&gate->most)) {
        fake_stall(call);
        return;
    }
    fake_model_handle(call, &gate->model);
    g_atomic_int_inc(&gate->served);
}

/* Kills one in five at some moment of start-up, and the others some replies into the work. */
static void run_and_kill(const char *command, int attempt, struct gate *gate, GRand *random) {
    g_autofree char *line =
        g_strdup_printf("OPENAI_API_KEY=attempt-%d exec %s --concurrency 4", attempt, command);
    gint target = g_atomic_int_get(&gate->served) + g_rand_int_range(random, 1, 30);
    g_atomic_int_set(&gate->most, target + 5);
    GPid process;
    ck_assert(g_spawn_async(NULL, (char *[]){"/bin/sh", "-c", line, NULL}, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &process, NULL));
    while (attempt % 5 && g_atomic_int_get(&gate->served) < target)
        g_usleep(100);
    g_usleep((gulong)g_rand_int_range(random, 0, attempt % 5 ? 1000 : 15000));
    int status;
    ck_assert(kill(process, SIGKILL) == 0 && waitpid(process, &status, 0) == process);
    ck_assert(WIFSIGNALED(status));
}

/* Notes, for each item, the first attempt that began with its reply already stored. */
static void note_stored(int attempt, int *stored_before) {
    g_autoptr(outcome) log = shell("cat results/*/*/outputs.jsonl");
    for (const char *line = log->out, *end; (end = memchr(line, '\n', strlen(line)));
         line = end + 1) {
        long item = strtol(strstr(line, "\"id\":\"q") + strlen("\"id\":\"q"), NULL, 10);
        if (!stored_before[item])
            stored_before[item] = attempt;
    }
}

/* Each attempt names itself in its key, so that a request which the server reads late is not put
 * down to the next one. */
static void assert_never_asked_again(fake_server *server, const int *stored_before) {
    g_autoptr(json_t) requests = fake_server_requests(server);
    size_t index;
    const json_t *request;
    json_array_foreach (requests, index, request) {
        long item = strtol(json_text_at(request, "body.messages.0.content"), NULL, 10);
        const char *key = strstr(json_text_at(request, "head"), "attempt-");
        long attempt = strtol(key + strlen("attempt-"), NULL, 10);
        ck_assert_msg(!stored_before[item] || attempt < stored_before[item], "item %ld", item);
    }
}

START_TEST(fifty_kills_change_nothing_and_waste_no_stored_reply) {
    write_sums(KILLED_ITEMS, 0, "");
    struct gate gate = {.model.delay_ms = 2};
    g_autoptr(fake_server) server = fake_server_start(count_and_answer, &gate, true);
    g_autofree char *command = fake_command(server, "sums.yaml", "--json");
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree int *stored_before = g_new0(int, KILLED_ITEMS);
    for (int attempt = 1; attempt <= KILLS; attempt++) {
        run_and_kill(command, attempt, &gate, random);
        note_stored(attempt + 1, stored_before);
    }
    g_atomic_int_set(&gate.most, G_MAXINT);
    g_autoptr(json_t) summary =
        shell_json("OPENAI_API_KEY=attempt-%d %s --concurrency 64", KILLS + 1, command);
    assert_never_asked_again(server, stored_before);
    ck_assert_double_gt(number_at(summary, "usage.reused"), 200);
    g_autoptr(json_t) stored = stored_outputs();
    ck_assert_uint_eq(json_array_size(stored), KILLED_ITEMS);
    g_autoptr(json_t) clean = fake_run(server, "sums.yaml", "--concurrency 64 -o clean");
    assert_same_scores(summary, clean);
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, traps_change_nothing, 0, G_N_ELEMENTS(runs));
    tcase_add_test(tests, fifty_kills_change_nothing_and_waste_no_stored_reply);
}
