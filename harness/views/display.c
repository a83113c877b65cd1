#include "views/display.h"

#include "base/file.h"
#include "base/terminal.h"

char *format_settings(const json_t *settings) {
    GString *out = g_string_new(NULL);
    const char *key;
    const json_t *setting;
    json_object_foreach ((json_t *)settings, key, setting) {
        g_string_append_printf(out, "%s%s=", out->len ? ", " : "", key);
        if (json_is_array(setting))
            json_append(out, setting);
        else
            json_append_text(out, setting);
    }
    return g_string_free(out, false);
}

/* Sorted, since a router's replies name its models in any order. */
static char *describe_models(const json_t *served) {
    if (json_array_size(served) == 0)
        return NULL;
    g_autofree char *lines = json_to_text(served);
    g_auto(GStrv) names = g_strsplit(lines, "\n", -1);
    qsort(names, g_strv_length(names), sizeof *names, names_in_order);
    return g_strjoinv(" and ", names);
}

char *describe_served_models(const summary *run) {
    return describe_models(run->served_models);
}

char *describe_served_judges(const json_t *usage) {
    return describe_models(json_at(usage, "served_models"));
}

char *describe_interpreter(const summary *run) {
    return json_text_at(run->sandbox, "tool")
               ? g_strjoin(" ", json_text_at(run->sandbox, "tool"),
                           json_text_at(run->sandbox, "version"), NULL)
               : NULL;
}

char *describe_layers(const summary *run) {
    if (!run->sandbox)
        return NULL;
    const json_t *layers = json_at(run->sandbox, "layers");
    return json_array_size(layers) ? g_strdelimit(json_to_text(layers), "\n", '+')
                                   : g_strdup("none");
}

json_t *first_detail(const summary *run, const char *key) {
    for (size_t i = 0; i < run->scores->len; i++)
        if (json_object_get(summary_score_at(run, i)->details, key))
            return json_object_get(summary_score_at(run, i)->details, key);
    return NULL;
}

/* ---- The lines of samples.jsonl ------------------------------------------------------------- */

char *sample_text(const value *member) {
    if (!member || member->kind == VALUE_NULL)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (member->kind == VALUE_LIST)
        value_append_json(text, member);
    else
        value_append_text(text, member);
    return g_utf8_make_valid(text->str, (gssize)text->len);
}

const value *sample_output(const value *line) {
    const value *output = value_get(line, "output");
    return value_get(line, "tool_calls") && value_equal(output, &value_empty_text) ? NULL : output;
}

const value *sample_answer(const value *line) {
    g_autofree char *answer = sample_text(value_get(line, "answer"));
    g_autofree char *output = sample_text(value_get(line, "output"));
    if (answer && output && g_str_equal(g_strstrip(answer), g_strstrip(output)))
        return NULL;
    return value_get(line, "answer");
}

const value *sample_detail(const value *line) {
    const value *marks = value_get(line, "marks"), *detail = value_get(line, "detail");
    if (value_is(marks, VALUE_MAP) && marks->size > 0 &&
        value_equal(detail, value_get(&marks->members[0], "detail")))
        return NULL;
    return detail;
}

/* A list of texts is several references, unless the output is a list too, as a ranking is. */
value sample_references(const value *line) {
    const value *reference = value_get(line, "reference");
    if (value_text(value_member(reference, 0)) && !value_is(value_get(line, "output"), VALUE_LIST))
        return *reference;
    return (value){VALUE_LIST, reference && reference->kind != VALUE_NULL, .members = reference};
}

const value *sample_prompt(const value *line) {
    const value *prompt = value_get(line, "prompt"), *first = value_member(prompt, 0);
    if (value_length(prompt) == 1 && g_strcmp0(value_text(value_get(first, "role")), "user") == 0 &&
        value_text(value_get(first, "content")))
        return value_get(first, "content");
    return prompt;
}

char *format_mark(const value *mark, const value *line) {
    const value *given = value_get(mark, "value"), *answer = value_get(mark, "answer");
    g_autofree char *verdict = sample_text(value_get(mark, "verdict"));
    g_autofree char *problem = sample_text(value_get(mark, "error"));
    g_autofree char *detail = sample_text(value_get(mark, "detail"));
    g_autofree char *judged = sample_text(answer);
    g_autofree char *number = format_score(value_number(given));
    GString *out = g_string_new(NULL);
    if (problem)
        g_string_append_printf(out, "error: %s", problem);
    else if (verdict)
        g_string_append(out, verdict);
    else if (value_is(given, VALUE_FLAG))
        g_string_append(out, given->flag ? "passed" : "wrong");
    else
        g_string_append(out, number);
    if (detail && *g_strchomp(detail))
        g_string_append_printf(out, "\n%s", detail);
    if (judged && !value_equal(answer, value_get(line, "answer")))
        g_string_append_printf(out, "\nanswer: %s", judged);
    return g_string_free(out, false);
}
