#include "score/judge/judge.h"

#include "model/generation/generator.h"
#include "model/pass/pass.h"
#include "score/judge/rubric.h"
#include "base/reasoning.h"
#include "task/template.h"

#include <math.h>
#include <string.h>

struct judge {
    const task *judged;
    json_t *rubric;
    const char *input; /* the template for {{input}}, or NULL */
    struct model_options options;
    endpoint *target;
    struct sampling sampling;
    struct generator generator;
    const struct model_job *job; /* during judge_run */
};

/* The judge shares the model's pacing, and none of its sampling. It gets the model's key and
 * headers only when it is on the model's server. */
static struct model_options judge_options(const struct model_options *given, const json_t *rubric) {
    struct model_options own = {
        .base_url = given->judge_base_url,
        .model = given->judge_model,
        .api = given->judge_api,
        .api_key_env = given->judge_api_key_env,
        .headers = given->judge_headers,
        .extra_body = given->judge_extra_body,
        .input_price = given->judge_input_price,
        .output_price = given->judge_output_price,
        .stream = given->stream,
        .concurrency = given->concurrency,
        .rpm = given->rpm,
        .request_timeout = given->request_timeout,
        .max_retries = given->max_retries,
        .retry_wait = given->retry_wait,
        .max_tokens = (size_t)json_number_value(json_object_get(rubric, "max_tokens")),
        .reasoning_tokens = NAN,
        .top_p = NAN,
        .seed = NAN,
    };
    if (!own.base_url)
        own.base_url = given->base_url;
    if (!same_server(own.base_url, given->base_url))
        return own;
    if (!own.api && g_strcmp0(given->api, "anthropic") == 0)
        own.api = given->api;
    if (!own.api_key_env)
        own.api_key_env = given->api_key_env;
    if (!own.headers || !own.headers->len)
        own.headers = given->headers;
    return own;
}

static void read_verdict(void *context, json_t *fields) {
    const judge *self = context;
    const char *words = json_text_at(fields, "prediction");
    double score;
    /* A verdict in a reply that was cut off may be a quotation, or the 1 of 10. */
    if (g_strcmp0(json_text_at(fields, "finish_reason"), "length") == 0)
        json_object_set_new(fields, "error",
                            json_string("the judge ran out of tokens; raise judge.max_tokens"));
    else if (rubric_read_verdict(self->rubric, words, &score))
        json_object_set_new(fields, "score", json_real(score));
    else
        json_object_set_new(fields, "error", json_string("the judge's reply holds no verdict"));
}

static bool find_input(judge *self, GError **error) {
    if (!g_regex_match_simple("{{ *input *}}", json_text_at(self->rubric, "rubric"), 0, 0))
        return true;
    self->input = json_text_at(self->rubric, "input");
    if (!self->input)
        self->input = json_text_at(self->judged->spec, "prompt");
    return self->input ||
           task_fail(self->judged, "judge", error,
                     "this rubric shows the judge {{input}}; give the task a `prompt`, or write "
                     "judge: {rubric: ..., input: \"{{article}}\"}");
}

static bool connect_judge(judge *self, const struct model_options *given, GError **error) {
    if (!self->options.base_url || !self->options.model)
        return bad_input(error,
                         "task %s is scored by a judge; name one with --judge-base-url and "
                         "--judge-model",
                         self->judged->name);
    const struct dialect *dialect = dialect_find(self->options.api, error);
    if (dialect && dialect->templated)
        return bad_input(error, "--judge-api must be chat, completions or anthropic");
    struct other_server judged = {given->base_url, given->api, given->api_key_env, true};
    self->target =
        dialect ? endpoint_new(&self->options, dialect, "--judge-", judged, error) : NULL;
    return self->target && sampling_init(&self->sampling, NULL, self->target, error);
}

judge *judge_new(const task *self, const struct model_options *options, GError **error) {
    g_autoptr(judge) made = g_new0(judge, 1);
    made->judged = self;
    made->rubric = rubric_load(self, error);
    made->options = judge_options(options, made->rubric);
    if (!made->rubric || !find_input(made, error) || !connect_judge(made, options, error))
        return NULL;
    made->generator = generator_for(made->target, &made->sampling, false);
    made->generator.finish = read_verdict;
    made->generator.context = made;
    return g_steal_pointer(&made);
}

void judge_free(judge *self) {
    if (!self)
        return;
    sampling_clear(&self->sampling);
    endpoint_free(self->target);
    json_decref(self->rubric);
    g_free(self);
}

json_t *judge_describe(const judge *self) {
    g_autoptr(json_t) asked = endpoint_describe(self->target);
    json_t *description = json_deep_copy(self->rubric);
    /* A higher limit only mends the verdicts that were cut off, so the others still stand. */
    json_object_del(description, "max_tokens");
    json_object_set_new(description, "input", json_string(self->input));
    json_object_set(description, "model", json_object_get(asked, "model"));
    json_object_set(description, "extra_body", json_object_get(asked, "extra_body"));
    return description;
}

/* New: the values that a rubric can name beside the item's fields. */
static json_t *rubric_values(const judge *self, struct output_key key, const json_t *record,
                             GError **error) {
    g_autoptr(json_t) fields = NULL;
    if (!output_log_get(self->job->log, key.item, key.sample, &fields, error))
        return NULL;
    g_autofree char *input = self->input ? template_render(self->input, record, NULL, error) : NULL;
    if (self->input && !input)
        return NULL;
    g_autofree char *output = json_to_text(json_object_get(fields, "prediction"));
    tm_text answer = after_reasoning((tm_text){output, strlen(output)});
    struct row row = {0};
    items_fill_row(self->job->set, key.item, record, &row);
    json_t *values = json_pack("{ss% ss* sO*}", "output", answer.size ? answer.data : "",
                               answer.size, "input", input, "reference", row.cells[TM_REFERENCE]);
    row_clear(&row);
    return values;
}

static json_t *judge_prompt(const judge *self, struct output_key key, GError **error) {
    g_autoptr(json_t) record = items_record(self->job->set, key.item);
    g_autoptr(json_t) values = rubric_values(self, key, record, error);
    g_autofree char *rendered =
        values ? template_render(json_text_at(self->rubric, "rubric"), record, values, error)
               : NULL;
    if (!rendered)
        return NULL;
    g_autofree char *text = rubric_instruct(self->rubric, rendered);
    const char *system = json_text_at(self->rubric, "system");
    return json_pack("{ss* s[{ss ss}] ss+++}", "system", system, "messages", "role", "user",
                     "content", text, "text", system ? system : "", system ? "\n\n" : "", text,
                     "\n\n");
}

static bool plan(void *context, pass *work, struct output_key key, GError **error) {
    judge *self = context;
    g_autoptr(json_t) prompt = judge_prompt(self, key, error);
    if (!prompt)
        return task_locate(self->judged, "judge", error);
    pass_add(work, generator_ask(&self->generator, prompt, key, NULL));
    return true;
}

json_t *judge_run(judge *self, const struct model_job *job, output_log *verdicts, GError **error) {
    self->job = job;
    struct pass_request request = {.label = "judging",
                                   .target = self->target,
                                   .job = job,
                                   .log = verdicts,
                                   .context = self,
                                   .plan = plan};
    return pass_run(&request, error);
}
