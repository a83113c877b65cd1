#include "score/meters.h"

#include <math.h>

/* New: the settings of the meter for the metrics that read the same columns as this one. */
static json_t *describe_meter(const scheme *rules, const struct binding *bound,
                              struct meter_request request) {
    const task *source = rules->task;
    const extractor *extract = rules->extractors->pdata[bound->reads];
    g_autoptr(GString) context = g_string_new(request.method);
    /* Where choices are weighed no text is read, so a finder's rules have no part in the score. */
    bool is_weighed =
        request.fields & TM_ROLE(TM_LOGLIKELIHOODS) && !(request.fields & TM_ROLE(TM_PREDICTION));
    if (extract->signature && !extractor_is(extract, "auto"))
        g_string_append_printf(context, "%sextract:%s", context->len ? "|" : "",
                               is_weighed && !extract->pattern ? extract->kind->name
                                                               : extract->signature);
    tm_settings settings = {
        .roles = request.fields & (TM_ROLE(TM_ROLE_COUNT) - 1),
        .stem = source->settings.stem,
        .compat = source->settings.compat,
        .positive = source->settings.positive,
        .tokenizer = source->settings.tokenizer,
        .lowercase = source->settings.lowercase,
        .ter_options = source->settings.ter_options,
        .min_grade = isnan(source->settings.min_grade) ? 0 : source->settings.min_grade,
        .context = context->str,
    };
    if (task_has_choices(source))
        settings.roles |= TM_ROLE(TM_CHOICES);
    g_auto(arena) memory = {0};
    tm_role marks = binding_mark_role(rules, bound);
    if (marks != TM_ROLE_COUNT) {
        const char *origin = scheme_scorer(rules, bound->scorer)->origin, *key = bound->part.key;
        settings.roles |= TM_ROLE(marks);
        settings.origins[marks] = key ? arena_printf(&memory, "%s.%s", origin, key) : origin;
    }
    for (tm_role role = TM_GROUP; role <= TM_PAIR; role++) {
        const char *path = source->item_fields.paths[role];
        g_autofree char *lower = path ? g_utf8_strdown(path, -1) : NULL;
        if (lower && source->text)
            settings.origins[role] = arena_printf(&memory, "%s:%s", tm_role_name(role), lower);
    }
    json_t *described = meter_settings(&settings);
    json_object_set(described, "stated", bound->stated);
    return described;
}

/* The k of a metric such as pass@k; 1 for the rest. */
static size_t samples_needed(const struct binding *bound) {
    const char *pattern = binding_outer_metric(bound)->pattern,
               *k = bound->metric + strlen(bound->metric);
    while (g_ascii_isdigit(k[-1]))
        k--;
    return binding_outer_metric(bound)->counts_samples && strchr(pattern, '<')
               ? strtoul(k, NULL, 10)
               : 1;
}

static bool read_alike(const struct binding *a, const struct binding *b) {
    return a->scorer == b->scorer && a->part.key == b->part.key && a->reads == b->reads &&
           a->needs_found_answer == b->needs_found_answer;
}

statistics *meters_new(const scheme *rules, struct meter_request request, int *lacking,
                       GError **error) {
    size_t count = 0;
    g_autoptr(json_t) settings = json_array();
    g_autofree struct measure_request *measures =
        g_new(struct measure_request, rules->bindings->len);
    for (size_t i = 0; i < rules->bindings->len; i++) {
        const struct binding *each = scheme_binding(rules, i);
        size_t needed = samples_needed(each), first = 0;
        while (!read_alike(scheme_binding(rules, first), each))
            first++;
        json_array_append_new(settings,
                              first == i ? describe_meter(rules, each, request) : json_null());
        if (needed <= MAX(request.samples, 1)) {
            measures[count++] =
                (struct measure_request){each->name, each->metric, json_array_get(settings, first)};
        } else if (!rules->by_default) {
            bad_input(error,
                      "%s needs at least %zu samples of every item, and one has %zu; it cannot be "
                      "estimated from fewer. Choose a smaller k, or more samples (--n-samples)",
                      each->name, needed, request.samples);
            return NULL;
        }
    }

    tm_error problem = {0};
    statistics *made = statistics_new(measures, count, request.keep, request.jobs, &problem, error);
    if (!made && problem.status == TM_ERROR_ROLE) {
        if (lacking)
            *lacking = problem.role;
        g_clear_error(error);
        bad_input(error,
                  "%s; if a field holds it under another name, give that with a field option (see "
                  "--help)",
                  problem.message);
    }
    return made;
}

const struct binding *meter_binding(const scheme *rules, const statistics *meters, size_t meter) {
    const struct measure *first = (const struct measure *)meters->measures->data;
    while (first->meter != meter)
        first++;
    const struct binding *bound = scheme_binding(rules, 0);
    while (!g_str_equal(bound->name, first->name))
        bound++;
    return bound;
}

/* New; NULL when the library refuses the settings. */
static char *signature_under(const char *metric, tm_settings settings) {
    settings.roles =
        tm_metric_find(metric, &(tm_error){0})->roles | TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_GROUP);
    tm_evaluator *empty = tm_evaluator_new(&metric, 1, &settings, &(tm_error){0});
    const tm_result *result = empty ? tm_evaluator_finish(empty, &(tm_error){0}) : NULL;
    char *signature = result ? g_strdup(result->scores->signature) : NULL;
    tm_evaluator_free(empty);
    return signature;
}

/* A signature names every setting that its metric heeds. */
bool settings_matter(const scheme *rules, tm_settings first, tm_settings second) {
    for (size_t i = 0; i < rules->bindings->len; i++) {
        g_autofree char *one = signature_under(scheme_binding(rules, i)->metric, first);
        g_autofree char *other = signature_under(scheme_binding(rules, i)->metric, second);
        if (!one || g_strcmp0(one, other) != 0)
            return true;
    }
    return false;
}
