#include "support/quiz.h"

#include "support/fake_server.h"

void write_quiz(const char *name, size_t count) {
    g_autoptr(GString) rows = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(rows,
                               "{\"id\": \"q%zu\", \"n\": %zu, \"answer\": \"yes\", "
                               "\"parity\": \"%s\"}\n",
                               i, i, i % 2 ? "odd" : "even");
    g_autofree char *data = g_strconcat(name, ".jsonl", NULL);
    g_autofree char *path = g_strconcat(name, ".yaml", NULL);
    g_autofree char *text = g_strdup_printf("name: %s\ndata: %s\ngroup: parity\n"
                                            "prompt: Is {{n}} a number?\n"
                                            "metrics: [exact_match, levenshtein]\n",
                                            name, data);
    write_file(data, rows->str);
    write_file(path, text);
}

void write_answers(const char *path, const char *marks) {
    g_autoptr(GString) rows = g_string_new(NULL);
    for (size_t i = 0; marks[i]; i++) {
        const char *output = marks[i] == '1' ? "yes" : marks[i] == 'e' ? "" : "no";
        if (marks[i] != '-')
            g_string_append_printf(
                rows, "{\"id\": \"q%zu\", \"output\": \"%s\", \"finish_reason\": \"%s\"}\n", i,
                output, marks[i] == 't' ? "length" : "stop");
    }
    write_file(path, rows->str);
}

json_t *run_quiz(const char *name, const char *model, const char *marks, const char *options) {
    g_autofree char *quoted = g_shell_quote(model);
    write_answers("answers.jsonl", marks);
    return shell_json("assay run %s.yaml --outputs answers.jsonl --name=%s --json %s", name, quoted,
                      options);
}

void store_quiz(const char *name, const char *model, const char *marks, const char *options) {
    json_decref(run_quiz(name, model, marks, options));
}

void write_quiz_example(const char *name, int number) {
    g_autofree char *row = g_strdup_printf("{\"n\": %d, \"answer\": \"yes\"}\n", number);
    write_file("examples.jsonl", row);
    g_autofree char *command = g_strdup_printf(
        "grep -q fewshot %s.yaml || echo 'fewshot: {count: 1, data: examples.jsonl}' >> %s.yaml",
        name, name);
    assert_succeeds(command);
}

static void say_yes(struct fake_call *call, void *served) {
    fake_send_json(call, 200,
                   json_pack("{ss s[{ss s{ss ss} ss}]}", "model", (const char *)served, "choices",
                             "text", "yes", "message", "role", "assistant", "content", "yes",
                             "finish_reason", "stop"));
}

void ask_quiz(const char *name, const char *model, const char *served, const char *options) {
    g_autoptr(fake_server) server = fake_server_start(say_yes, (void *)served, false);
    json_decref(shell_json("assay run %s.yaml --base-url %s --model asked --name %s --json %s",
                           name, fake_server_url(server), model, options));
}

void write_code_quiz(void) {
    write_file("code-items.jsonl", "{\"id\": \"a\"}\n{\"id\": \"b\"}\n");
    write_file("code.yaml",
               "name: code\ndata: code-items.jsonl\nscorers:\n"
               "  unit: {tests: {language: python, program: \"{{code}}\\nassert x > 0\"}}\n"
               "  strict: {tests: {language: python, program: \"{{code}}\\nassert x > 1\"}}\n"
               "metrics: ['unit:pass@2', strict]\n");
    write_file("code.jsonl", "{\"id\": \"a\", \"output\": \"x = 2\"}\n"
                             "{\"id\": \"a\", \"output\": \"x = 1\"}\n"
                             "{\"id\": \"b\", \"output\": \"x = 1\"}\n"
                             "{\"id\": \"b\", \"output\": \"x = 0\"}\n");
}

void assert_json(const json_t *value, const char *expected) {
    g_autofree char *text = g_strdelimit(g_strdup(expected), "'", '"');
    g_autoptr(json_t) wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    json_append(found, value);
    ck_assert_msg(json_equal(value, wanted), "wanted %s, got %.2000s", text, found->str);
}
