#include "support/fake_task.h"

void write_sums(size_t count, size_t padding, const char *more) {
    g_autoptr(GString) items = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(items, "{\"id\": \"q%zu\", \"sum\": \"%zu + 1\", \"answer\": %zu}\n",
                               i, i, i + 1);
    write_file("sums.jsonl", items->str);
    g_autoptr(GString) task = g_string_new("name: sums\ndata: sums.jsonl\nreference: answer\n"
                                           "extract: number\nprompt: \"");
    for (size_t i = 0; i < padding; i++)
        g_string_append(task, "so ");
    g_string_append_printf(task, "{{sum}} =\"\n%s\n", more);
    if (!strstr(more, "generation:"))
        g_string_append(task, "generation: {max_tokens: 20, stop: \"\\nQuestion:\"}\n");
    if (!strstr(more, "metrics:"))
        g_string_append(task, "metrics: [exact_match]\n");
    write_file("sums.yaml", task->str);
}

void write_matching_task(const char *rows, const char *keys) {
    write_json("i.jsonl", rows);
    g_autofree char *text =
        g_strdup_printf("name: t\ndata: i.jsonl\nmetrics: [exact_match]\n%s\n", keys);
    write_file("t.yaml", text);
}

char *fake_command(const fake_server *server, const char *task, const char *options) {
    return g_strdup_printf("assay run %s --base-url %s --model m --retry-wait 0.001 %s", task,
                           fake_server_url(server), options);
}

json_t *fake_run(const fake_server *server, const char *task, const char *options) {
    g_autofree char *command = fake_command(server, task, options);
    return shell_json("%s --json", command);
}

void fake_run_fails(const fake_server *server, const char *task, const char *options, int status,
                    const char *message) {
    g_autofree char *command = fake_command(server, task, options);
    assert_fails(command, status, message);
}

size_t fake_request_count(fake_server *server) {
    g_autoptr(json_t) requests = fake_server_requests(server);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(requests); i++)
        count += !g_str_equal(json_text_at(json_array_get(requests, i), "path"), "/props");
    return count;
}

json_t *stored_outputs(void) {
    return shell_json("printf [; cat results/*/*/outputs.jsonl | paste -sd,; printf ]");
}

json_t *quoted_json(const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    json_t *value = json_loads(json, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    ck_assert_msg(value, "not JSON: %s", text);
    return value;
}

/* 0 and 0.0 are the same to a server. */
static char *canonical(const json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
    g_autoptr(json_t) reals =
        json_loads(text ? text : "\"nothing\"",
                   JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    return json_dumps(reals, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(10));
}

void assert_json_at(const json_t *value, const char *path, const char *expected) {
    g_autoptr(json_t) wanted = quoted_json(expected);
    g_autofree char *got = canonical(*path ? json_at(value, path) : value);
    g_autofree char *text = canonical(wanted);
    ck_assert_msg(strcmp(got, text) == 0, "at '%s': wanted %.1000s, got %.1000s", path, text, got);
}
