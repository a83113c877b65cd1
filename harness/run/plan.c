#include "run/plan.h"

#include "score/extract/extract.h"

#include <math.h>

/* Fields that only a model or a stage can supply. An item's own `score`, say, is something else. */
static const field_set output_only =
    TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_SCORE) | TM_ROLE(TM_VERDICT) | TM_ROLE(TM_LOGPROBS) |
    TM_ROLE(TM_LOGLIKELIHOODS) | TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANCE) |
    TM_ROLE(FIELD_FINISH_REASON) | TM_ROLE(FIELD_ERROR);

static const char *default_metrics(const task *self) {
    if (json_at(self->spec, "tests"))
        return "pass@1,pass@10,pass@100";
    if (json_at(self->spec, "judge"))
        return "judge_score";
    if (json_at(self->spec, "text"))
        return "bits_per_byte,perplexity";
    return json_at(self->spec, "choices") ? "accuracy" : NULL;
}

static bool choose_metrics(plan *self, GError **error) {
    const char *asked = self->request->scoring.metrics;
    const json_t *listed = json_at(self->task->spec, "metrics");
    g_autofree char *list = asked    ? g_strdup(asked)
                            : listed ? json_to_text(listed)
                                     : g_strdup(default_metrics(self->task));
    if (!list)
        return task_fail(self->task, "", error, "the task has no `metrics`; add them, or pass -m");
    self->metrics = metric_names_parse(list, error);
    if (!self->metrics)
        return !asked && task_locate(self->task, "metrics", error);
    self->fit_metrics_to_samples = !asked && !listed;
    self->fields = metric_names_fields(self->metrics);
    return true;
}

static bool choose_settings(plan *self, GError **error) {
    static const struct key_spec extract_keys[] = {{"pattern", KEY_TEXT}, {"match", KEY_TEXT}, {0}};
    const json_t *spec = self->task->spec;
    struct scoring_options *options = &self->scoring;
    *options = self->request->scoring;
    options->stem |= json_is_true(json_at(spec, "stem"));
    options->compat |= json_is_true(json_at(spec, "compat"));
    if (!options->positive && json_at(spec, "positive"))
        options->positive = self->positive = json_to_text(json_at(spec, "positive"));
    if (!options->tokenizer)
        options->tokenizer = json_text_at(spec, "tokenizer");
    if (isnan(options->min_grade))
        options->min_grade = json_number_value(json_at(spec, "min_grade"));
    if (!options->extract && !json_at(spec, "extract") && json_at(spec, "choices"))
        options->extract = "letter";
    if (!json_at(spec, "extract"))
        return true;
    if (!task_check_keys(self->task, "extract", extract_keys, error))
        return false;
    g_autoptr(extractor) trial = extractor_new(json_at(spec, "extract"), error);
    return trial || task_locate(self->task, "extract", error);
}

const char *plan_field_path(const plan *self, int field) {
    const char *asked = self->request->fields.paths[field];
    return asked ? asked : json_text_at(self->task->spec, field_name(field));
}

static bool load_items(plan *self, GError **error) {
    static const int named[] = {FIELD_ID, TM_REFERENCE, TM_RELEVANT, TM_GROUP,
                                TM_PAIR,  TM_TEXT,      TM_VECTOR};
    struct items_request request = {.data = json_at(self->task->spec, "data"),
                                    .folder = self->task->folder,
                                    .override = self->data,
                                    .wanted = self->fields & ~output_only,
                                    .jobs = self->scoring.jobs};
    if (json_at(self->task->spec, "tests") &&
        metric_names_over_samples(self->metrics) == g_strv_length(self->metrics))
        request.wanted = TM_ROLE(FIELD_ID);
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if ((request.names.paths[named[i]] = plan_field_path(self, named[i])))
            request.wanted |= TM_ROLE(named[i]);
    self->set = items_load(&request, error);
    return self->set != NULL;
}

static bool start_tests(plan *self, GError **error) {
    const json_t *spec = self->task->spec;
    if (!json_at(spec, "tests") || !(self->fields & TM_ROLE(TM_VERDICT)))
        return true;
    const char *extract =
        self->scoring.extract ? self->scoring.extract : json_text_at(spec, "extract");
    size_t jobs = self->scoring.jobs ? self->scoring.jobs : tm_usable_cores();
    self->tests = code_tests_new(self->task, self->set, &self->request->code,
                                 !extract || g_ascii_strcasecmp(extract, "none") != 0, jobs, error);
    return self->tests != NULL;
}

static bool start_judge(plan *self, GError **error) {
    json_t *spec = self->task->spec;
    char **reader = self->metrics;
    while (*reader && !(tm_metric_find(*reader, &(tm_error){0})->roles & TM_ROLE(TM_SCORE)))
        reader++;
    if (!*reader || (!json_at(spec, "judge") && !self->request->model.judge_model))
        return true;
    /* A built-in rubric has the name of the metric that reads it. */
    if (!json_at(spec, "judge") && !g_str_equal(*reader, "judge_score"))
        json_object_set_new(spec, "judge", json_string(*reader));
    self->judge = judge_new(self->task, &self->request->model, error);
    return self->judge != NULL;
}

plan *plan_new(task *loaded, const char *data, const struct run_request *request) {
    plan *self = g_new(plan, 1);
    *self = (plan){.request = request, .task = loaded, .data = data};
    return self;
}

bool plan_prepare(plan *self, GError **error) {
    return choose_metrics(self, error) && choose_settings(self, error) && load_items(self, error) &&
           start_tests(self, error) && start_judge(self, error);
}

void plan_free(plan *self) {
    g_clear_pointer(&self->judge, judge_free);
    g_clear_pointer(&self->tests, code_tests_free);
    g_clear_pointer(&self->set, items_free);
    g_strfreev(self->metrics);
    g_free(self->positive);
    task_free(self->task);
    g_free(self);
}

field_set plan_output_fields(const plan *self) {
    field_set either = (TM_ROLE(TM_TEXT) | TM_ROLE(TM_VECTOR)) & ~items_fields(self->set);
    field_set from_stages =
        (self->tests ? TM_ROLE(TM_VERDICT) : 0) | (self->judge ? TM_ROLE(TM_SCORE) : 0);
    return (self->fields & (output_only | either) & ~from_stages) | TM_ROLE(FIELD_ID) |
           (from_stages ? TM_ROLE(TM_PREDICTION) : 0);
}

/* The k of a metric such as pass@k; 1 for the rest. */
static size_t samples_needed(const char *name) {
    tm_error problem;
    size_t k = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
    return tm_metric_find(name, &problem)->counts_samples ? MAX(k, 1) : 1;
}

char **plan_metrics(const plan *self, size_t samples, GError **error) {
    g_autoptr(GStrvBuilder) fitting = g_strv_builder_new();
    for (char **name = self->metrics; *name; name++) {
        if (samples_needed(*name) <= MAX(samples, 1)) {
            g_strv_builder_add(fitting, *name);
        } else if (!self->fit_metrics_to_samples) {
            bad_input(error,
                      "%s needs at least %zu samples of every item, and one has %zu; it cannot "
                      "be estimated from fewer. Choose a smaller k, or more samples (--n-samples)",
                      *name, samples_needed(*name), samples);
            return NULL;
        }
    }
    return g_strv_builder_end(fitting);
}

struct selection plan_selection(const plan *self) {
    return (struct selection){self->scoring.limit, self->request->shard, self->request->shards};
}

char *plan_items_digest(const plan *self, struct selection selection) {
    static const int scored[] = {TM_REFERENCE, TM_RELEVANT, TM_TEXT, TM_VECTOR};
    guint64 sum = 0;
    for (size_t item = 0; item < selection_total(selection, self->set); item++)
        sum = sum * 31 + items_fingerprint(self->set, item);
    /* A field under its usual name is the same whether or not it was named, or read. */
    g_autoptr(json_t) paths = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(scored); i++) {
        const char *path = plan_field_path(self, scored[i]);
        if (path && !items_is_usual_field(self->set, scored[i]))
            json_object_set_new(paths, field_name(scored[i]), json_string(path));
    }
    g_autoptr(json_t) parts =
        json_pack("[I O?]", (json_int_t)(sum >> 1), json_object_size(paths) ? paths : NULL);
    return json_digest(parts);
}

/* Takes `description`. */
static void add_stage(json_t *origins, tm_role role, const char *stage, json_t *description) {
    g_autofree char *digest = json_digest(description);
    json_object_set_new(origins, tm_role_name(role), json_sprintf("%s:%.8s", stage, digest));
    json_decref(description);
}

static void add_field(json_t *origins, tm_role role, const char *path) {
    g_autofree char *lower = path ? g_utf8_strdown(path, -1) : NULL;
    if (lower)
        json_object_set_new(origins, tm_role_name(role),
                            json_sprintf("%s:%s", tm_role_name(role), lower));
}

json_t *plan_origins(const plan *self) {
    json_t *origins = json_object();
    if (self->tests)
        add_stage(origins, TM_VERDICT, "tests", code_tests_describe(self->tests));
    if (self->judge)
        add_stage(origins, TM_SCORE, "judge", judge_describe(self->judge));
    add_field(origins, TM_GROUP, plan_field_path(self, TM_GROUP));
    add_field(origins, TM_PAIR, plan_field_path(self, TM_PAIR));
    return origins;
}
