#include "model/listed.h"

#include "model/logprobs/echo.h"
#include "model/logprobs/likelihoods.h"
#include "model/logprobs/windows.h"

#include <math.h>

/* ---- Generating ----------------------------------------------------------------------------- */

/* A generator with settings of its own. The requests that have those settings share it. */
struct tuned {
    struct sampling sampling;
    struct generator generator;
};

static void tuned_free(void *self) {
    sampling_clear(&((struct tuned *)self)->sampling);
    g_free(self);
}

GHashTable *listed_generators_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tuned_free);
}

json_t *listed_describe_sampling(const model *self) {
    const struct generation *given = &self->job.task->generation;
    json_t *description = sampling_describe(&self->sampling);
    if (!given->max_tokens)
        json_object_del(description, "max_tokens");
    if (isnan(given->temperature))
        json_object_del(description, "temperature");
    return description;
}

static double given_or_listed(double given, const value *request, const char *key) {
    return isnan(given) ? value_number(value_get(request, key)) : given;
}

static struct generator *generator_of(const model *self, const value *request) {
    const struct generation *given = &self->job.task->generation;
    struct sampling wanted = self->sampling;
    if (!given->max_tokens)
        wanted.max_tokens = (size_t)value_number(value_get(request, "max_tokens"));
    wanted.temperature = given_or_listed(given->temperature, request, "temperature");
    wanted.top_p = given_or_listed(given->top_p, request, "top_p");
    /* Under one seed, repeats would all be the same. */
    wanted.seed =
        given_or_listed(given->seed, request, "seed") + value_number(value_get(request, "repeat"));
    wanted.stops = json_array_size(wanted.stops) ? json_incref(wanted.stops)
                                                 : value_to_json(value_get(request, "stop"));

    g_autoptr(json_t) settings = sampling_describe(&wanted);
    g_autofree char *key = json_to_text(settings);
    struct tuned *found = g_hash_table_lookup(self->generators, key);
    if (found) {
        sampling_clear(&wanted);
    } else {
        found = g_new(struct tuned, 1);
        found->sampling = wanted;
        found->generator = generator_for(self->target, &found->sampling, false);
        g_hash_table_insert(self->generators, g_steal_pointer(&key), found);
    }
    found->generator.marks = self->generator.marks;
    return &found->generator;
}

/* New: the body, without sampling fields. */
static json_t *encode(const model *self, const value *request, GError **error) {
    const value *given = value_get(request, "prompt");
    struct prompt prompt = {.text = given};
    value turns = *given;
    const char *role = value_text(value_at(given, "0.role"));
    if (role && g_str_equal(role, "system")) {
        prompt.system = value_text(value_at(given, "0.content"));
        turns = (value){VALUE_LIST, given->size - 1, .members = given->members + 1};
    }
    prompt.messages = &turns;
    json_t *base = self->target->dialect->encode(self->target, &prompt, error);
    if (base)
        json_object_update_missing_new(base, value_to_json(value_get(request, "extra")));
    return base;
}

/* ---- All of an item's requests -------------------------------------------------------------- */

static bool pose(const model *self G_GNUC_UNUSED, struct inquiry *inquiry,
                 arena *memory G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    static const char *const openings[] = {"text", "context", "prompts.0.prompt"};
    inquiry->listed = value_get(inquiry->item.row.record, "requests");
    inquiry->choices = value_get(inquiry->listed, "choices");
    for (size_t i = 0; i < G_N_ELEMENTS(openings) && !inquiry->sent; i++)
        inquiry->sent = value_at(inquiry->listed, openings[i]);
    return true;
}

static bool ask(model *self, pass *work, struct output_key key, const struct inquiry *inquiry,
                GError **error) {
    g_autoptr(json_t) text = value_to_json(value_get(inquiry->listed, "text"));
    if (text)
        windows_ask(&self->probe, &self->sampling, work, key, text);

    const value *listed = value_get(inquiry->listed, "prompts");
    size_t choices = value_length(inquiry->choices);
    key.requests = choices + value_length(listed);
    while (key.request < choices && !pass_lacks(work, key))
        key.request++;
    if (key.request < choices)
        choices_ask(&self->probe, work, key, inquiry->sent, inquiry->choices);

    for (key.request = choices; key.request < key.requests; key.request++) {
        const value *request = value_member(listed, key.request - choices);
        if (!pass_lacks(work, key))
            continue;
        g_autoptr(json_t) base = encode(self, request, error);
        if (!base)
            return false;
        pass_add(work, generator_ask(generator_of(self, request), base, key));
    }
    return true;
}

static json_t *preview(const model *self, const struct inquiry *inquiry,
                       size_t sample G_GNUC_UNUSED, GError **error) {
    g_autoptr(json_t) text = value_to_json(value_get(inquiry->listed, "text"));
    g_autoptr(json_t) bodies =
        inquiry->choices ? choices_preview(self->target, inquiry->sent, inquiry->choices)
                         : json_pack("[o*]", text ? echo_request(self->target, text) : NULL);

    const value *listed = value_get(inquiry->listed, "prompts");
    for (size_t i = 0; i < value_length(listed); i++) {
        const value *request = &listed->members[i];
        g_autoptr(json_t) base = encode(self, request, error);
        if (!base)
            return NULL;
        json_array_append_new(bodies, generator_request(generator_of(self, request), base, 0, 1));
    }
    return g_steal_pointer(&bodies);
}

/* A task with several kinds of request gets the solver of the one that needs most of a server. */
const struct solver *listed_solver(const task *source) {
    static const struct solver texts = {TM_ROLE(TM_LOGPROBS), false, NULL, pose, ask, preview};
    static const struct solver pairs = {TM_ROLE(TM_LOGLIKELIHOODS), false, "", pose, ask, preview};
    static const struct solver generated = {TM_ROLE(TM_PREDICTION), true, "", pose, ask, preview};
    return source->weighs_text                    ? &texts
           : source->listed & LISTS_CONTINUATIONS ? &pairs
                                                  : &generated;
}
