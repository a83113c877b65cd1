#include "views/compare/differences.h"

#include "views/display.h"
#include "store/summary.h"

/* New: a part of a summary, for a person. */
typedef char *describe_fn(const json_t *value);

static char *describe_plainly(const json_t *value) {
    if (!value || (json_is_object(value) && json_object_size(value) == 0))
        return g_strdup("none");
    return json_is_object(value) ? format_settings(value) : json_to_text(value);
}

static char *describe_shard(const json_t *shard) {
    if (!shard)
        return g_strdup("all");
    return g_strdup_printf("%lld/%lld", json_integer_value(json_at(shard, "index")),
                           json_integer_value(json_at(shard, "count")));
}

static char *describe_items(const json_t *setup) {
    return g_strdup_printf("%lld with digest %s", json_integer_value(json_at(setup, "count")),
                           json_text_at(setup, "items"));
}

static char *describe_keys(const json_t *object) {
    g_autofree const char **keys = json_keys(object);
    return g_strjoinv(",", (char **)keys);
}

static const struct {
    enum aspect aspect;
    const char *name, *path;
    describe_fn *describe;
} facets[] = {
    {ASPECT_ITEMS, "the items", "setup", describe_items},
    {ASPECT_SHARD, "the shard", "shard", describe_shard},
    {ASPECT_METHOD, "the task", "task", describe_plainly},
    {ASPECT_METHOD, "the prompt or shots", "setup.prompt", describe_plainly},
    {ASPECT_METHOD, "sampling", "sampling", describe_plainly},
    {ASPECT_METHOD, "samples for each item", "samples", describe_plainly},
    {ASPECT_METHOD, "the metrics", "metrics", describe_keys},
    {ASPECT_ENSEMBLE, "the name", "model", describe_plainly},
    {ASPECT_ENSEMBLE, "the model asked", "endpoint_model", describe_plainly},
    {ASPECT_ENSEMBLE, "the number of shards", "shard.count", describe_plainly},
};

void differences_add(json_t *list, const json_t *a, const json_t *b, unsigned aspects) {
    for (size_t i = 0; i < G_N_ELEMENTS(facets); i++) {
        const json_t *values[] = {json_at(a, facets[i].path), json_at(b, facets[i].path)};
        if (!(aspects & facets[i].aspect) || json_equal(values[0], values[1]))
            continue;
        g_autofree char *first = facets[i].describe(values[0]);
        g_autofree char *second = facets[i].describe(values[1]);
        if (!g_str_equal(first, second))
            json_array_append_new(
                list, json_sprintf("%s (%s against %s)", facets[i].name, first, second));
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

void differences_add_metric(json_t *list, const json_t *a, const json_t *b, const char *metric) {
    const char *first = json_text_at(summary_score(a, metric), "signature");
    const char *second = json_text_at(summary_score(b, metric), "signature");
    if (!first || !second || g_str_equal(first, second))
        return;
    g_autofree char *only_first = own_parts(first, second);
    g_autofree char *only_second = own_parts(second, first);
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
