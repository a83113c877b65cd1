#include "support/quiz.h"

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

void assert_json(const json_t *value, const char *expected) {
    g_autofree char *text = g_strdelimit(g_strdup(expected), "'", '"');
    g_autoptr(json_t) wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    json_append(found, value);
    ck_assert_msg(json_equal(value, wanted), "wanted %s, got %.2000s", text, found->str);
}
