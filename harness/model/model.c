#include "base/terminal.h"
#include "model/client/pace.h"
#include "model/cost/spending.h"
#include "model/listed.h"
#include "model/logprobs/shortlist.h"
#include "model/request_digest.h"
#include "model/turns.h"

enum { LONGEST_SETTING = 60 };

/* The caller gets plain text, unless it asks for messages or the task needs them. Choices do, since
 * text would have them weighed. */
static const char *api_for(const task *source, const struct endpoint_options *options) {
    const struct conversation_spec *spec = &source->conversation;
    bool needs_chat = task_converses(source) || spec->tools || spec->tools_field || spec->schema ||
                      spec->schema_field || source->listed ||
                      (task_has_choices(source) && !source->choices.generate);
    return options->api || needs_chat || !is_the_caller(options->base_url)
               ? options->api
               : completions_dialect.name;
}

static bool check_caller(const model *self, const struct dialect *dialect, GError **error) {
    const task *source = self->job.task;
    if (dialect != &chat_dialect && dialect != &completions_dialect)
        return bad_input(error, "a model that is a function takes --api chat or completions");
    return (source->listed ? source->listed == (LISTS_REQUESTS | LISTS_PROMPTS)
                           : self->solver->generates) ||
           bad_input(error,
                     "%s would read log-probabilities, and a model that is a function gives only "
                     "text; %s",
                     source->name,
                     task_has_choices(source) ? "with --api chat it is asked for a letter"
                                              : "serve it, or save them for --outputs");
}

model *model_new(const struct model_job *job, GError **error) {
    const struct generation *given = &job->task->generation;
    const struct dialect *dialect = NULL;
    g_autoptr(model) self = g_new0(model, 1);
    self->job = *job;
    self->solver = solver_for(job->task, api_for(job->task, &job->servers->model), &dialect, error);
    if (!self->solver ||
        (is_the_caller(job->servers->model.base_url) && !check_caller(self, dialect, error)))
        return NULL;
    self->target = endpoint_of_model(job->servers, dialect, error);
    if (!self->target || !spending_check(self->target, true, error) ||
        !sampling_init(&self->sampling, given, self->target, error))
        return NULL;
    self->generator = generator_for(self->target, &self->sampling, false);
    self->generator.converses = task_has_turns(job->task);
    if (model_samples(self) == 1 || self->generator.converses || job->task->listed ||
        job->costs_matter)
        self->generator.several.most = 1;
    self->shared = prefixes_new();
    if (dialect->marks_cache && !json_object_get(self->target->extra_body, "cache_control"))
        self->marks = cache_marks_new();
    self->generators = job->task->listed ? listed_generators_new() : NULL;
    self->probe = (struct probe){.target = self->target, .prefix = given->prefix};
    return g_steal_pointer(&self);
}

void model_free(model *self) {
    probe_clear(&self->probe);
    g_clear_pointer(&self->generators, g_hash_table_unref);
    g_clear_pointer(&self->shared, prefixes_free);
    g_clear_pointer(&self->marks, cache_marks_free);
    g_clear_pointer(&self->agenda, agenda_free);
    sampling_clear(&self->sampling);
    endpoint_free(self->target);
    g_free(self->questions);
    g_free(self->requests);
    arena_release(&self->memory);
    g_free(self);
}

bool model_generates(const task *source, const struct server_options *servers) {
    if (source->listed)
        return source->listed & LISTS_PROMPTS;
    const struct dialect *dialect = NULL;
    const struct solver *solver =
        solver_for(source, api_for(source, &servers->model), &dialect, NULL);
    return solver ? solver->generates : !source->weighs_text && !task_weighs_target(source);
}

size_t model_samples(const model *self) {
    return self->solver->generates ? self->sampling.samples : 1;
}

field_set model_fields(const model *self) {
    return self->solver->outputs | TM_ROLE(FIELD_ERROR) |
           (self->solver->generates ? TM_ROLE(FIELD_FINISH_REASON) : 0);
}

static json_t *describe_method(const model *self) {
    if (self->solver->method)
        return json_string(self->solver->method);
    const char *prefix = self->probe.prefix;
    g_autofree char *escaped = prefix ? g_uri_escape_string(prefix, NULL, TRUE) : NULL;
    return json_sprintf("window:%zu|stride:%zu%s%s", self->sampling.window, self->sampling.stride,
                        prefix ? "|prefix:" : "", prefix ? escaped : "");
}

/* Fields such as reasoning_effort move a score as much as any setting of ours. A long one, such as
 * a schema, is shown by its digest. */
static void describe_extra_fields(json_t *sampling, json_t *extra) {
    body_extend(sampling, extra);
    const char *name;
    const json_t *field;
    json_object_foreach (extra, name, field) {
        g_autofree char *text = json_to_text(field), *digest = json_digest(field);
        if (strlen(text) > LONGEST_SETTING)
            json_object_set_new(sampling, name, json_sprintf("#%.8s", digest));
    }
}

json_t *model_describe(const model *self) {
    bool samples = self->solver->generates && !self->target->dialect->templated;
    json_t *sampling = self->job.task->listed & LISTS_PROMPTS ? listed_describe_sampling(self)
                       : samples                              ? sampling_describe(&self->sampling)
                                                              : json_object();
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

/* ---- Requests ------------------------------------------------------------------------------- */

bool model_pose(const model *self, size_t position, struct inquiry *inquiry, arena *memory,
                GError **error) {
    *inquiry = (struct inquiry){0};
    return items_read(self->job.set, position, memory, &inquiry->item, error) &&
           self->solver->pose(self, inquiry, memory, error);
}

/* Adds to a map, or to nothing, what an inquiry sends beside `sent`. */
static const value *with_extras(const value *map, const struct inquiry *inquiry, arena *memory) {
    const struct reply_form *form = &inquiry->prompt.form;
    if (inquiry->choices)
        map = value_with(memory, map, "sent_choices", inquiry->choices);
    if (form->tools)
        map = value_with(memory, map, "sent_tools", form->tools);
    if (form->tool_choice)
        map = value_with_text(memory, map, "sent_tool_choice", form->tool_choice);
    return form->schema ? value_with(memory, map, "sent_schema", form->schema) : map;
}

/* Of a conversation it covers the first turn; model/turns.h has the others. */
static guint64 inquiry_digest(guint64 settings, const struct inquiry *inquiry, arena *memory) {
    const value *extras = inquiry->choices ? inquiry->choices : with_extras(NULL, inquiry, memory);
    if (inquiry->prompt.later)
        extras = value_with(memory, extras, "turns", &value_true);
    return request_digest(settings, inquiry->listed ? inquiry->listed : inquiry->sent, extras);
}

/* Nothing is known of the cache of a user's service or function, and a text's windows share none.
 */
static void note_prefix(model *self, size_t position, const struct inquiry *inquiry) {
    if (self->target->dialect->templated || is_the_caller(self->target->options.base_url) ||
        self->job.task->weighs_text)
        return;
    prefixes_note(self->shared, position, inquiry->prompt.form.tools, inquiry->sent);
    g_autoptr(json_t) bodies = self->marks ? self->solver->preview(self, inquiry, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(bodies); i++)
        cache_marks_note(self->marks, json_array_get(bodies, i), model_samples(self));
}

const guint64 *model_requests(model *self, GError **error) {
    if (self->requests)
        return self->requests;
    g_autoptr(json_t) description = model_describe(self);
    g_autoptr(json_t) shaping = json_pack("[OO]", json_object_get(description, "sampling"),
                                          json_object_get(description, "method"));
    guint64 settings = endpoint_digest(self->target, shaping);
    json_object_set(description, "prompt", self->job.task->prompt_description);
    g_auto(GStrv) paths = question_paths(description);
    g_autofree guint64 *requests = g_new0(guint64, items_count(self->job.set));
    self->questions = g_renew(guint64, self->questions, items_count(self->job.set));
    for (guint i = 0; i < self->job.chosen->len; i++) {
        size_t position = g_array_index(self->job.chosen, size_t, i);
        struct inquiry inquiry;
        arena_empty(&self->memory);
        if (!model_pose(self, position, &inquiry, &self->memory, error))
            return NULL;
        requests[position] = inquiry_digest(settings, &inquiry, &self->memory);
        self->questions[position] = question_digest(paths, &inquiry.item);
        note_prefix(self, position, &inquiry);
    }
    self->generator.marks = self->marks;
    return self->requests = g_steal_pointer(&requests);
}

bool model_label_line(const model *self, struct log_line *line, arena *memory, GError **error) {
    size_t position = line->key.item;
    line->id = arena_printf(memory, "%s", items_id(self->job.set, position));
    line->item_digest = items_digest(self->job.set, position);
    line->request_digest = self->requests[position];
    line->question_digest = self->questions[position];
    if (line->key.request > 0 && !self->generator.converses)
        return true;
    struct inquiry inquiry;
    if (!model_pose(self, position, &inquiry, memory, error))
        return false;
    if (inquiry.prompt.later)
        line->key.requests = turns_count(&inquiry.prompt, line, memory);
    if (line->key.request == 0)
        line->content =
            with_extras(value_with(memory, line->content, "sent", inquiry.sent), &inquiry, memory);
    return true;
}

/* ---- Filling a log -------------------------------------------------------------------------- */

static size_t sample_count(const model *self) {
    return self->job.chosen->len * model_samples(self);
}

static struct output_key sample_at(const model *self, size_t place) {
    size_t samples = model_samples(self);
    return (struct output_key){g_array_index(self->job.chosen, size_t, place / samples),
                               place % samples};
}

static bool probe_logprobs(model *self, client *http, GError **error) {
    const task *source = self->job.task;
    /* What has no context follows the start token, which only ids can name. */
    bool wants_ids = source->weighs_text || source->listed & LISTS_EMPTY_CONTEXTS;
    if (!probe_run(&self->probe, http, wants_ids, error))
        return false;
    if (self->solver->outputs & TM_ROLE(TM_LOGLIKELIHOODS))
        self->probe.shortlists = shortlists_try(&self->probe, http);
    return true;
}

/* A provider is not asked what only llama-server would know. */
static void probe_generation(model *self, client *http) {
    const endpoint *target = self->target;
    struct several *several = &self->generator.several;
    bool matters = several->most > 1 || agenda_has_families(self->agenda);
    if (matters && (target->is_local || g_str_has_prefix(target->shown, "http:"))) {
        g_autoptr(json_t) props = client_try(http, ROUTE_PROPS, NULL);
        self->probe.slots = props_slots(props);
    }
    if (self->probe.slots)
        *several = (struct several){MIN(several->most, self->probe.slots), .streams = true};
    generator_try_several(&self->generator, http);
}

static bool prepare(void *context, client *http, GError **error) {
    model *self = context;
    if (self->solver->generates)
        probe_generation(self, http);
    else if (!probe_logprobs(self, http, error))
        return false;
    /* A user who sets the concurrency may have many servers behind the address. */
    if (self->probe.slots && !self->target->pacing->concurrency &&
        agenda_has_families(self->agenda)) {
        agenda_use_slots(self->agenda, self->probe.slots);
        client_limit(http, self->probe.slots);
    }
    return true;
}

static void tell_all_begun(const model *self) {
    struct model_watcher *watcher = &self->output->watcher;
    if (watcher->all_begun)
        watcher->all_begun(watcher->context);
    watcher->all_begun = NULL;
}

static bool ask_next(void *context, pass *work, GError **error) {
    model *self = context;
    struct output_key key;
    size_t count = agenda_next(self->agenda, generator_at_once(&self->generator), &key);
    /* The caller answers through one pipe, so its runs cannot overlap. */
    if (!count && agenda_is_done(self->agenda) && !is_the_caller(self->target->options.base_url))
        tell_all_begun(self);
    struct inquiry inquiry;
    arena_empty(&self->memory);
    if (!count || !model_pose(self, key.item, &inquiry, &self->memory, error))
        return false;
    inquiry.further = count - 1;
    return self->solver->ask(self, work, key, &inquiry, error);
}

static void count_exchange(void *context, size_t item, int change) {
    agenda_count(((model *)context)->agenda, item, change);
}

static enum output_state request_state(void *context, struct output_key key) {
    return output_index_request(((model *)context)->output->index, key);
}

static bool store_line(void *context, struct output_key key, const value *content, arena *memory,
                       GError **error) {
    model *self = context;
    const struct model_output *output = self->output;
    struct log_line line = {.key = key, .content = content};
    bool is_turn = self->generator.converses, failed = value_get(content, "error");
    if ((is_turn && key.request > 0 && !turns_label(self, &line, memory, error)) ||
        !model_label_line(self, &line, memory, error) ||
        !output_log_append(output->log, &line, &line.place, error))
        return false;
    output_index_put(output->index, line.key, line.place, failed);
    if (output->order)
        output->order->stored(output->order->context, line.key, failed);
    if (is_turn && !failed && key.request + 1 < line.key.requests) {
        struct inquiry inquiry;
        return model_pose(self, key.item, &inquiry, memory, error) &&
               turns_ask(self, self->work, key, &inquiry, error);
    }
    const char *text = value_text(value_get(content, "prediction"));
    if (!text)
        return true;
    const char *thinking = value_text(value_get(content, "reasoning"));
    agenda_note_reply(self->agenda, strlen(text) + (thinking ? strlen(thinking) : 0));
    output->arrived(output->context, key.item, text);
    return true;
}

/* Tallies the replies that are stored already, and counts the samples that are not. */
static bool take_stock(model *self, pass *work, size_t *lacking, GError **error) {
    const struct model_output *output = self->output;
    for (size_t place = 0; place < sample_count(self); place++) {
        struct output_key key = sample_at(self, place);
        *lacking += output_index_sample(output->index, key.item, key.sample) != OUTPUT_STORED;
        size_t count = 0;
        arena_empty(&self->memory);
        const struct log_place *places =
            output_index_places(output->index, key.item, key.sample, &self->memory, &count);
        for (size_t i = 0; i < count; i++) {
            struct log_line line;
            if (!output_log_read(output->log, places[i], &self->memory, &line, error))
                return false;
            if (line.failed)
                continue;
            if (!pass_expect_model(work, line.content, error))
                return false;
            pass_reuse(work, line.content, 1);
        }
    }
    return true;
}

static bool ask_all(model *self, size_t lacking, GError **error) {
    const struct model_order *order = self->output->order;
    g_clear_pointer(&self->agenda, agenda_free);
    self->agenda = agenda_new(&(struct agenda_job){
        .shared = self->shared,
        .chosen = self->job.chosen,
        .items = items_count(self->job.set),
        .samples = model_samples(self),
        .generates = self->solver->generates,
        .samples_go_together = generator_at_once(&self->generator) > 1,
        .index = self->output->index,
        .order = order,
        .concurrency = (size_t)pace_from(self->target->pacing).ceiling,
        .is_local = self->target->is_local,
        .pays_to_write = self->marks != NULL,
    });
    do {
        if (!pass_run(self->work, lacking, error))
            return false;
    } while (order && !agenda_is_done(self->agenda) && order->await(order->context));
    return true;
}

bool model_fill(model *self, struct model_output *output, GError **error) {
    self->output = output;
    warn_about(output->watcher.subject);
    g_autoptr(pass) work = pass_new(self->target, &(struct pass_owner){
                                                      .label = "asking",
                                                      .set = self->job.set,
                                                      .quiet = self->job.quiet,
                                                      .stop = &output->stop,
                                                      .context = self,
                                                      .prepare = prepare,
                                                      .next = ask_next,
                                                      .state = request_state,
                                                      .finish = self->solver->finish,
                                                      .count = count_exchange,
                                                      .store = store_line,
                                                  });
    self->work = work;
    size_t lacking = 0;
    bool filled =
        take_stock(self, work, &lacking, error) && (!lacking || ask_all(self, lacking, error));
    tell_all_begun(self);
    output->usage = pass_usage(work);
    output->served_models = pass_served_models(work);
    GError *unwritten = NULL;
    if (output_log_flush(output->log, &unwritten))
        return filled;
    g_clear_error(error); /* which may promise that the replies are kept */
    g_propagate_error(error, unwritten);
    return false;
}
