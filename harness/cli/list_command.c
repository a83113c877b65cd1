#include "base/terminal.h"
#include "cli/shared_options.h"
#include "score/extract/extract.h"
#include "task/suite.h"

static json_t *list_tasks(GError **error) {
    g_autoptr(json_t) rows = json_array();
    g_auto(GStrv) names = task_builtin_names();
    for (char **name = names; *name; name++) {
        g_autoptr(json_t) keys = task_peek(*name, NULL, NULL);
        if (is_suite(keys))
            continue;
        g_autoptr(task) builtin = task_load(*name, NULL, error);
        if (!builtin)
            return NULL;
        json_array_append_new(
            rows, json_pack("{ss ss ss?}", "name", *name, "data",
                            builtin->data.url || builtin->data.listed ? "downloaded" : "--data",
                            "description", builtin->description));
    }
    return g_steal_pointer(&rows);
}

static json_t *list_suites(GError **error) {
    g_autoptr(json_t) rows = json_array();
    g_auto(GStrv) names = task_builtin_names();
    for (char **name = names; *name; name++) {
        g_autoptr(suite) builtin = suite_load(*name, error);
        if (!builtin)
            return NULL;
        g_autoptr(GString) tasks = g_string_new(NULL);
        for (guint i = 0; i < builtin->tasks->len; i++)
            g_string_append_printf(tasks, "%s%s", i ? " " : "",
                                   g_array_index(builtin->tasks, struct suite_task, i).name);
        if (builtin->top)
            json_array_append_new(rows, json_pack("{ss ss? ss}", "name", *name, "description",
                                                  builtin->description, "tasks", tasks->str));
    }
    return g_steal_pointer(&rows);
}

static json_t *list_metrics(GError **error) {
    (void)error;
    json_t *rows = json_array();
    const tm_metric *metric = NULL;
    for (size_t i = 0; (metric = tm_metric_at(i)); i++)
        json_array_append_new(rows, json_pack("{ss ss ss ss ss ss}", "name", metric->pattern,
                                              "family", metric->family, "better",
                                              metric->has_no_direction  ? "neither"
                                              : metric->lower_is_better ? "lower"
                                                                        : "higher",
                                              "range", metric->range, "input", metric->input,
                                              "meaning", metric->meaning));
    return rows;
}

static json_t *list_extractors(GError **error) {
    (void)error;
    json_t *rows = json_array();
    for (const struct extractor_kind *kind = extractor_kinds; kind->name; kind++)
        json_array_append_new(rows,
                              json_pack("{ss ss}", "name", kind->name, "answer", kind->summary));
    return rows;
}

static const char *const subjects[] = {"tasks", "suites", "metrics", "extractors", NULL};
static json_t *(*const listers[])(GError **) = {list_tasks, list_suites, list_metrics,
                                                list_extractors};

static void print_table(const json_t *rows) {
    json_t *first = json_array_get(rows, 0);
    g_autofree char *alignment = g_strnfill(json_object_size(first), 'l');
    g_autoptr(text_table) table = text_table_new(alignment);
    const char *key = NULL;
    json_t *cell = NULL;
    json_object_foreach (first, key, cell) {
        text_table_add(table, "%s", key);
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_object_foreach (json_array_get(rows, i), key, cell) {
            g_autofree char *text = json_to_text(cell);
            text_table_add(table, "%s", text);
        }
    }
    text_table_print(table);
}

static void print_json(const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autoptr(json_t) line = json_pack("{si}", "format", FORMAT);
        json_object_update(line, json_array_get(rows, i));
        json_print_line(line);
    }
}

static bool run_list(void *context, const GPtrArray *words, GError **error) {
    const struct output_options *options = context;
    if (words->len != 1)
        return bad_input(error, "say what to list: tasks, suites, metrics or extractors");
    for (size_t i = 0; subjects[i]; i++) {
        if (!g_str_equal(words->pdata[0], subjects[i]))
            continue;
        g_autoptr(json_t) rows = listers[i](error);
        if (rows)
            (options->json ? print_json : print_table)(rows);
        return rows != NULL;
    }
    return fail_unknown(error, "list", words->pdata[0], subjects);
}

static const struct option_group groups[] = {{"Output", output_option_specs, 0}, {0}};

const struct command list_command = {
    .name = "list",
    .summary = "list the built-in tasks or suites, the metrics or the extractors",
    .usage = "list tasks|suites|metrics|extractors",
    .description = "Lists what `run`, -m and --extract accept. A metric comes with its meaning, "
                   "input, direction\nand range. Put " TM_GROUP_MEAN
                   " before its name for the plain mean of its groups' values.",
    .examples = "assay list tasks\nassay list metrics | grep -i rank\nassay list metrics --json",
    .groups = groups,
    .options_size = sizeof(struct output_options),
    .run = run_list,
};
