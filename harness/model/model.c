#include "model/solver.h"

#include <string.h>

enum { LONGEST_SETTING = 60 };

static bool check_settings(const model *self, GError **error) {
    const struct model_options *options = self->target->options;
    if (options->prefix && !g_utf8_validate(options->prefix, -1, NULL))
        return bad_input(error, "--prefix must be UTF-8 text");
    if (!self->kind->generates && options->n_samples > 1)
        return bad_input(error, "log-probabilities do not vary, so --n-samples does not apply");
    return true;
}

model *model_new(const task *self, const struct model_options *options, GError **error) {
    g_autoptr(model) made = g_new0(model, 1);
    const struct dialect *dialect = dialect_find(options->api, error);
    made->kind = dialect ? kind_of(self, &dialect, error) : NULL;
    struct other_server judge = {options->judge_base_url, options->judge_api,
                                 options->judge_api_key_env};
    made->target = made->kind ? endpoint_new(options, dialect, "--", judge, error) : NULL;
    if (!made->target || !sampling_init(&made->sampling, self, made->target, error) ||
        !check_settings(made, error))
        return NULL;
    made->generator = generator_for(made->target, &made->sampling, false);
    made->probe.target = made->target;
    return g_steal_pointer(&made);
}

void model_free(model *self) {
    if (!self)
        return;
    probe_clear(&self->probe);
    sampling_clear(&self->sampling);
    endpoint_free(self->target);
    g_free(self);
}

size_t model_samples(const model *self) {
    return self->kind->generates ? self->sampling.samples : 1;
}

field_set model_fields(const model *self) {
    return TM_ROLE(self->kind->output) | TM_ROLE(FIELD_ERROR) |
           (self->kind->generates ? TM_ROLE(FIELD_FINISH_REASON) : 0);
}

static json_t *describe_method(const model *self) {
    if (self->kind->method)
        return json_string(self->kind->method);
    const char *prefix = self->target->options->prefix;
    g_autofree char *escaped = prefix ? g_uri_escape_string(prefix, NULL, TRUE) : NULL;
    return json_sprintf("window:%zu|stride:%zu%s%s", self->sampling.window, self->sampling.stride,
                        prefix ? "|prefix:" : "", prefix ? escaped : "");
}

/* Fields such as reasoning_effort move a score as much as any setting of ours. A long one, such as
 * a schema, is shown by its digest. */
static void describe_extra_fields(json_t *sampling, json_t *extra) {
    body_extend(sampling, extra);
    const char *name;
    const json_t *value;
    json_object_foreach (extra, name, value) {
        g_autofree char *text = json_to_text(value), *digest = json_digest(value);
        if (strlen(text) > LONGEST_SETTING)
            json_object_set_new(sampling, name, json_sprintf("#%.8s", digest));
    }
}

json_t *model_describe(const model *self) {
    bool samples = self->kind->generates && !self->target->dialect->templated;
    json_t *sampling = samples ? sampling_describe(&self->sampling) : json_object();
    /* Stops apply to a service's text too. */
    if (self->target->dialect->templated && json_array_size(self->sampling.stops))
        json_object_set_new(sampling, "stop", json_deep_copy(self->sampling.stops));
    json_t *asked = endpoint_describe(self->target);
    describe_extra_fields(sampling, json_object_get(asked, "extra_body"));
    return json_pack("{so so so}", "endpoint", asked, "sampling", sampling, "method",
                     describe_method(self));
}

void model_amend_sampling(json_t *sampling, const json_t *usage) {
    size_t index;
    const json_t *name;
    json_array_foreach (json_object_get(usage, "dropped"), index, name)
        json_object_del(sampling, json_string_value(name));
    const json_t *prefix = json_object_get(usage, "prefix");
    g_autofree char *quoted = prefix ? json_dumps(prefix, JSON_ENCODE_ANY) : NULL;
    json_object_set_new(sampling, "prefix", json_string(quoted));
}

static bool prepare(void *context, client *http, GError **error) {
    model *self = context;
    return self->kind->generates ||
           probe_run(&self->probe, http, self->kind->output == TM_LOGPROBS, error);
}

static bool plan(void *context, pass *work, struct output_key key, GError **error) {
    model *self = context;
    g_autoptr(json_t) input = self->kind->input(self->job, key.item, error);
    return input && self->kind->plan(self, work, key, input, error);
}

json_t *model_generate(model *self, const struct model_job *job, GError **error) {
    self->job = job;
    struct pass_request request = {.label = "asking",
                                   .target = self->target,
                                   .job = job,
                                   .log = job->log,
                                   .samples = model_samples(self),
                                   .context = self,
                                   .prepare = prepare,
                                   .plan = plan};
    return pass_run(&request, error);
}
