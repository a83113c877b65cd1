#include "views/compare/differences.h"

#include "base/task_names.h"
#include "store/scorer_files.h"
#include "store/signature.h"
#include "views/display.h"

/* With its keys sorted, since their order is no difference. */
static char *describe_sampling(const summary *run) {
    if (json_object_size(run->sampling) == 0)
        return g_strdup("none");
    g_autofree char *text = json_dumps(run->sampling, JSON_SORT_KEYS);
    g_autoptr(json_t) sorted = json_loads(text, JSON_ALLOW_NUL, NULL);
    return format_settings(sorted);
}

/* New: each fact of these aspects that the run knows, by the words for it in a message. */
static json_t *facts_of(const summary *run, unsigned aspects) {
    g_auto(arena) memory = {0};
    g_autofree const char **names = summary_names(run);
    g_autofree char *metrics = g_strjoinv(",", (char **)names);
    g_autofree char *sampling = describe_sampling(run);
    g_autofree char *served = describe_served_models(run);
    g_autofree char *judges = describe_served_judges(run->judge_usage);
    g_autofree char *interpreter = describe_interpreter(run);
    g_autofree char *layers = describe_layers(run);
    const struct shard shard = run->shard;
    const struct {
        enum aspect aspect;
        const char *name, *text;
    } facts[] = {
        {ASPECT_ITEMS, "the items",
         arena_printf(&memory, "%zu with digest %s", run->setup.count, run->setup.items)},
        {ASPECT_SHARD, "the shard",
         shard.count ? arena_printf(&memory, "%zu/%zu", shard.index, shard.count) : "all"},
        {ASPECT_METHOD, "the task", run->task},
        {ASPECT_METHOD, "the prompt or shots", run->setup.prompt},
        {ASPECT_METHOD, "the few-shot examples", run->setup.examples},
        {ASPECT_METHOD, "the dialect", run->api},
        {ASPECT_METHOD, "sampling", sampling},
        {ASPECT_METHOD, "samples for each item",
         run->samples ? arena_printf(&memory, "%zu", run->samples) : "none"},
        {ASPECT_METHOD, "the metrics", metrics},
        {ASPECT_MACHINERY, "the served model", served},
        {ASPECT_MACHINERY, "the judge's served model", judges},
        {ASPECT_MACHINERY, "the interpreter", interpreter},
        {ASPECT_LAYERS, "the sandbox layers", layers},
        {ASPECT_ENSEMBLE, "the name", run->model},
        {ASPECT_ENSEMBLE, "the model asked", run->endpoint_model ? run->endpoint_model : "none"},
        {ASPECT_ENSEMBLE, "the number of shards", arena_printf(&memory, "%zu", shard.count)},
        {ASPECT_ENSEMBLE, "the choice of --on-error", run->on_error},
    };
    json_t *known = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (aspects & facts[i].aspect)
            json_object_set_new(known, facts[i].name, json_string(facts[i].text));
    return known;
}

void differences_add(json_t *list, const summary *run, const summary *const *others, size_t count,
                     unsigned aspects) {
    g_autoptr(json_t) own = facts_of(run, aspects);
    g_autoptr(json_t) theirs = json_object();
    size_t asked = 0;
    const char *name;
    const json_t *fact;
    json_object_foreach (own, name, fact) {
        while (!json_object_get(theirs, name) && asked < count)
            json_object_update_missing_new(theirs, facts_of(others[asked++], aspects));
        const json_t *other = json_object_get(theirs, name);
        if (other && !json_equal(fact, other))
            json_array_append_new(list,
                                  json_sprintf("%s (%s against %s)", name, json_string_value(fact),
                                               json_string_value(other)));
    }
}

/* New: the parts of a signature that another lacks. */
static char *own_parts(const char *signature, const char *other) {
    g_auto(GStrv) parts = g_strsplit(signature, "|", -1);
    g_auto(GStrv) others = g_strsplit(other, "|", -1);
    g_autoptr(GString) own = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (!g_strv_contains((const char *const *)others, *part))
            g_string_append_printf(own, "%s%s", own->len ? "|" : "", *part);
    return g_strdup(own->len ? own->str : "none");
}

void differences_add_metric(json_t *list, const summary *a, const summary *b, const char *metric) {
    const struct score *first = summary_score(a, metric), *second = summary_score(b, metric);
    const char *file = scorer_files_conflict(a, b, metric);
    if (file)
        json_array_append_new(list, json_sprintf("%s, which the scorer of %s reads", file, metric));
    if (!first || !second || g_str_equal(first->signature, second->signature))
        return;
    g_autofree char *rest = without_extractor(first->signature);
    g_autofree char *other_rest = without_extractor(second->signature);
    if (are_variants(a->task, b->task) && g_str_equal(rest, other_rest))
        return;
    g_autofree char *only_first = own_parts(first->signature, second->signature);
    g_autofree char *only_second = own_parts(second->signature, first->signature);
    json_array_append_new(
        list, json_sprintf("the settings of %s (%s against %s)", metric, only_first, only_second));
}

char *differences_join(const json_t *list) {
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_string_append_printf(out, "%s%s", i ? ", and in " : "",
                               json_string_value(json_array_get(list, i)));
    return g_string_free(out, false);
}
