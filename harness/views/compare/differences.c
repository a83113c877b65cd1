#include "views/compare/differences.h"

#include "views/display.h"

static char *describe_items(const summary *run) {
    return g_strdup_printf("%zu with digest %s", run->setup.count, run->setup.items);
}

static char *describe_shard(const summary *run) {
    return run->shard.count ? g_strdup_printf("%zu/%zu", run->shard.index, run->shard.count)
                            : g_strdup("all");
}

static char *describe_shard_count(const summary *run) {
    return g_strdup_printf("%zu", run->shard.count);
}

/* With its keys sorted, since their order is no difference. */
static char *describe_sampling(const summary *run) {
    if (json_object_size(run->sampling) == 0)
        return g_strdup("none");
    g_autofree char *text = json_dumps(run->sampling, JSON_SORT_KEYS);
    g_autoptr(json_t) sorted = json_loads(text, JSON_ALLOW_NUL, NULL);
    return format_settings(sorted);
}

static char *describe_samples(const summary *run) {
    return run->samples ? g_strdup_printf("%zu", run->samples) : g_strdup("none");
}

static char *describe_metrics(const summary *run) {
    g_autofree const char **names = summary_names(run);
    return g_strjoinv(",", (char **)names);
}

static char *describe_model_asked(const summary *run) {
    return g_strdup(run->endpoint_model ? run->endpoint_model : "none");
}

#define TEXT(member) NULL, offsetof(summary, member)
static const struct facet {
    enum aspect aspect;
    const char *name;
    describe_fn *describe;
    size_t text; /* without `describe`: the offset of a char * in the summary */
} facets[] = {
    {ASPECT_ITEMS, "the items", describe_items},
    {ASPECT_SHARD, "the shard", describe_shard},
    {ASPECT_METHOD, "the task", TEXT(task)},
    {ASPECT_METHOD, "the prompt or shots", TEXT(setup.prompt)},
    {ASPECT_METHOD, "the few-shot examples", TEXT(setup.examples)},
    {ASPECT_METHOD, "the dialect", describe_dialect},
    {ASPECT_METHOD, "sampling", describe_sampling},
    {ASPECT_METHOD, "samples for each item", describe_samples},
    {ASPECT_METHOD, "the metrics", describe_metrics},
    {ASPECT_MACHINERY, "the served model", describe_served_models},
    {ASPECT_MACHINERY, "the interpreter", describe_interpreter},
    {ASPECT_LAYERS, "the sandbox layers", describe_layers},
    {ASPECT_ENSEMBLE, "the name", TEXT(model)},
    {ASPECT_ENSEMBLE, "the model asked", describe_model_asked},
    {ASPECT_ENSEMBLE, "the number of shards", describe_shard_count},
    {ASPECT_ENSEMBLE, "the choice of --on-error", TEXT(on_error)},
};

static char *describe(const struct facet *facet, const summary *run) {
    return facet->describe ? facet->describe(run)
                           : g_strdup(G_STRUCT_MEMBER(char *, run, facet->text));
}

void differences_add(json_t *list, const summary *run, const summary *const *others, size_t count,
                     unsigned aspects) {
    for (const struct facet *facet = facets; facet < facets + G_N_ELEMENTS(facets); facet++) {
        g_autofree char *own = aspects & facet->aspect ? describe(facet, run) : NULL;
        g_autofree char *other = NULL;
        for (size_t i = 0; own && !other && i < count; i++)
            other = describe(facet, others[i]);
        if (other && !g_str_equal(own, other))
            json_array_append_new(list,
                                  json_sprintf("%s (%s against %s)", facet->name, own, other));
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
    if (!first || !second || g_str_equal(first->signature, second->signature))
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
