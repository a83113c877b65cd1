#include "model/generation/generator.h"

#include "model/pass/usage.h"
#include "model/reply.h"
#include "store/finish_reason.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_ALLOWANCE = 256, MOST_CUTS = 3, TRIAL_TOKENS = 24 };

struct generating {
    struct exchange exchange;
    struct generator *generator;
    json_t *base;     /* the dialect's body, without sampling fields */
    size_t allowance; /* for thinking */
    quirks asked_under;
    json_int_t limit; /* that was sent in the dialect's `limit_field`; else 0 */
    json_t *dropped;
    json_t *superseded; /* a first reply that thinking cut short */

    /* It has a strength while the reply in the exchange's fields waits for a test of its prompt. */
    struct suspicion suspicion;
    unsigned cuts; /* that tests have confirmed */

    /* The samples that follow it share its request. */
    size_t most, asked; /* samples: that it may ask for, and in the latest request */
    bool was_refused;   /* a request for more */
    json_t *shared;     /* the reply, until the followers have theirs */
    json_t *shared_usage;
};

struct generator generator_for(const endpoint *target, const struct sampling *sampling,
                               bool batch) {
    return (struct generator){target, sampling, batch,
                              quirks_expected(target, sampling->thinks, batch),
                              .several = several_for(target, batch)};
}

/* ---- Requests ------------------------------------------------------------------------------- */

/* A stop that fires while a model thinks destroys the answer, and a chat model ends by itself. So
 * the server gets stops only where it would run on, or where we will not see the reply. */
static void add_stops(const struct generator *self, json_t *body) {
    const struct dialect *dialect = self->target->dialect;
    if ((self->known & QUIRK_THINKS) || !(dialect->continues_text || self->batch))
        return;
    g_autoptr(json_t) stops = json_array();
    size_t index;
    json_t *stop;
    json_array_foreach (self->sampling->stops, index, stop) {
        bool blank = strspn(json_string_value(stop), " \t\r\n") == json_string_length(stop);
        if (json_array_size(stops) < dialect->most_stops && !(blank && dialect->no_blank_stops))
            json_array_append(stops, stop);
    }
    if (json_array_size(stops))
        json_object_set(body, dialect->stop_field, stops);
}

static void set_token_limit(const struct generator *self, size_t tokens, json_t *body) {
    const struct dialect *dialect = self->target->dialect;
    const char *field = self->target->options.max_tokens_field;
    if (!field)
        field = dialect->limit_field;
    if (!field)
        field = self->known & QUIRK_NEW_TOKEN_FIELD ? "max_completion_tokens" : "max_tokens";
    json_object_set_new(body, field, json_integer((json_int_t)MAX(tokens, dialect->fewest_tokens)));
}

static void add_sampling(const struct generator *self, size_t sample, size_t count, json_t *body) {
    const struct sampling *sampling = self->sampling;
    const struct dialect *dialect = self->target->dialect;
    json_object_set_new(body, "temperature", json_real(sampling->temperature));
    if (!isnan(sampling->top_p))
        json_object_set_new(body, "top_p", json_real(sampling->top_p));
    if (!isnan(sampling->seed) && dialect->seed_field)
        json_object_set_new(body, dialect->seed_field,
                            json_integer((json_int_t)sampling->seed + (json_int_t)sample));
    if (count > 1)
        json_object_set_new(body, "n", json_integer((json_int_t)count));
    if ((self->target->pacing->stream && !self->batch) || (count > 1 && self->several.streams)) {
        json_object_set_new(body, "stream", json_true());
        if (dialect->asks_for_usage)
            json_object_set_new(body, "stream_options", json_pack("{sb}", "include_usage", true));
    }
}

/* New. vLLM and llama-server give each further sample of a request the next seed, as we would. */
static json_t *complete_body(const struct generator *self, json_t *base, size_t sample,
                             size_t count, size_t allowance, json_t **dropped) {
    const struct dialect *dialect = self->target->dialect;
    json_t *body = json_copy(base);
    *dropped = NULL;
    if (!dialect->templated) {
        size_t room = self->known & QUIRK_THINKS ? allowance : 0;
        set_token_limit(self, self->sampling->max_tokens + room, body);
        add_sampling(self, sample, count, body);
        add_stops(self, body);
        *dropped = quirks_drop_fields(self->known, body);
        if (!isnan(self->sampling->seed) && !dialect->seed_field)
            json_array_append_new(*dropped, json_string("seed"));
    }
    body_extend(body, self->target->extra_body);
    /* Other settings, such as Anthropic's effort, share a map with the schema. */
    json_t *schema = dialect->schema_field ? json_object_get(base, dialect->schema_field) : NULL;
    if (schema && json_object_get(body, dialect->schema_field)) {
        json_t *both = json_copy(schema);
        json_object_update(both, json_object_get(body, dialect->schema_field));
        json_object_set_new(body, dialect->schema_field, both);
    }
    if (self->marks && !(self->known & QUIRK_NO_CACHE_MARKS))
        cache_marks_apply(self->marks, body);
    return body;
}

/* The tokens that --extra-body sets aside for thinking, which the limit must exceed; or 0. */
static size_t thinking_budget(const struct generator *self) {
    double budget = json_number_value(json_at(self->target->extra_body, "thinking.budget_tokens"));
    return budget >= 1 && budget <= G_MAXINT32 ? (size_t)budget : 0;
}

static size_t full_allowance(const struct generator *self) {
    return thinking_budget(self) ? thinking_budget(self) : self->sampling->reasoning_tokens;
}

json_t *generator_request(const struct generator *self, json_t *base, size_t sample, size_t count) {
    g_autoptr(json_t) dropped = NULL;
    return complete_body(self, base, sample, count, full_allowance(self), &dropped);
}

size_t generator_at_once(const struct generator *self) {
    size_t room = self->known & QUIRK_THINKS ? full_allowance(self) : 0;
    return several_at_once(&self->several, self->target, self->sampling->max_tokens + room);
}

void generator_try_several(struct generator *self, client *http) {
    if (isnan(self->sampling->seed) || generator_at_once(self) == 1)
        return;
    g_auto(arena) memory = {0};
    struct prompt prompt = several_trial_prompt(&memory);
    g_autoptr(json_t) base = self->target->dialect->encode(self->target, &prompt, NULL);
    g_autoptr(json_t) body = generator_request(self, base, 0, 2);
    set_token_limit(self, TRIAL_TOKENS, body);
    several_try_seed(&self->several, http, body);
}

json_t *generator_left_out(const struct generator *self) {
    json_t *dropped;
    g_autoptr(json_t) base = json_object();
    g_autoptr(json_t) body = complete_body(self, base, 0, 1, 0, &dropped);
    const char *field = self->target->dialect->stop_field;
    const json_t *sent = field ? json_object_get(body, field) : NULL;
    if (json_array_size(sent) < json_array_size(self->sampling->stops))
        json_array_append_new(dropped, json_string("stop"));
    return dropped;
}

static struct generating *follower(const struct generating *self, size_t index) {
    const GPtrArray *followers = self->exchange.followers;
    return followers && index < followers->len ? followers->pdata[index] : NULL;
}

static size_t most_samples(const struct generating *self) {
    return MIN(self->most, generator_at_once(self->generator));
}

/* Its own sample, and the next ones for as long as they are lacking. */
static size_t samples_to_ask(const struct generating *self) {
    size_t count = 1;
    while (follower(self, count - 1) && !follower(self, count - 1)->exchange.answered &&
           count < most_samples(self))
        count++;
    return count;
}

static json_t *compose(struct exchange *exchange, enum route *route G_GNUC_UNUSED) {
    struct generating *self = (struct generating *)exchange;
    if (self->suspicion.strength) {
        g_autoptr(json_t) longer = cut_test_request(self->base);
        json_t *test = generator_request(self->generator, longer, exchange->key.sample, 1);
        set_token_limit(self->generator, thinking_budget(self->generator) + 1, test);
        return test;
    }
    self->asked_under = self->generator->known;
    json_decref(self->dropped);
    self->asked = samples_to_ask(self);
    json_t *body = complete_body(self->generator, self->base, exchange->key.sample, self->asked,
                                 self->allowance, &self->dropped);
    const char *field = self->generator->target->dialect->limit_field;
    self->limit = field ? json_integer_value(json_object_get(body, field)) : 0;
    return body;
}

static bool change_settings(struct generating *self, const struct fault *fault) {
    quirks learnt = quirks_from_refusal(fault, self->asked_under);
    self->generator->known |= learnt;
    if (learnt)
        return true;
    /* Our own allowance must not be what makes a request too large. */
    bool too_large = fault->kind == FAULT_TOO_LONG ||
                     (fault->kind == FAULT_REJECTED && fault_says(fault, "max_\\w*tokens"));
    if (!too_large || !(self->asked_under & QUIRK_THINKS) || !self->allowance)
        return false;
    self->allowance = self->allowance > SMALLEST_ALLOWANCE ? self->allowance / 2 : 0;
    return true;
}

/* Servers refuse `n` in all sorts of words, and some just fail. */
static bool ask_for_fewer(struct generating *self, const struct fault *fault) {
    bool is_no_cause = fault->kind == FAULT_UNREACHABLE ||
                       (fault->kind == FAULT_BUSY && !fault_says(fault, "too large"));
    if (self->asked == 1 || is_no_cause)
        return false;
    self->most = self->asked / 2;
    self->was_refused = fault->kind == FAULT_REJECTED;
    return self->was_refused;
}

static bool adapt(struct exchange *exchange, const struct fault *fault) {
    struct generating *self = (struct generating *)exchange;
    if (self->generator->target->dialect->templated || self->suspicion.strength)
        return false;
    bool is_about_n = self->asked > 1 && several_refused(fault);
    return (!is_about_n && change_settings(self, fault)) || ask_for_fewer(self, fault);
}

/* ---- Replies -------------------------------------------------------------------------------- */

static bool finished_by(const json_t *fields, const char *reason) {
    return g_strcmp0(json_text_at(fields, "finish_reason"), reason) == 0;
}

static enum fault_kind kind_of_error(const struct dialect *dialect, const json_t *fields) {
    switch (finish_reason_find(json_text_at(fields, "finish_reason")).ending) {
    case ENDING_FILTERED:
        return FAULT_ITEM;
    case ENDING_UNUSABLE:
    case ENDING_UNKNOWN:
        return FAULT_DOUBTFUL;
    default: /* A service that answers without the path will do so again. */
        return dialect->templated ? FAULT_REJECTED : FAULT_PASSING;
    }
}

/* A chat reply that used up its tokens and shows nothing has spent them out of sight. */
static bool shows_thinking(const struct dialect *dialect, const json_t *fields) {
    if (json_object_get(fields, "reasoning") || json_at(fields, "usage.reasoning_tokens"))
        return true;
    return !dialect->continues_text && finished_by(fields, "length") &&
           !json_string_length(json_object_get(fields, "prediction")) &&
           !json_object_get(fields, "tool_calls");
}

/* Whether the model turned out to think, and lost its answer to limits meant for the answer. */
static bool thinking_was_cut(struct generating *self, const json_t *fields) {
    const struct dialect *dialect = self->generator->target->dialect;
    if (shows_thinking(dialect, fields))
        self->generator->known |= QUIRK_THINKS;
    if (!(self->generator->known & ~self->asked_under & QUIRK_THINKS))
        return false;
    if (finished_by(fields, "length"))
        return self->allowance > 0;
    return dialect->continues_text && json_array_size(self->generator->sampling->stops) &&
           !json_string_length(json_object_get(fields, "prediction"));
}

/* Takes the fields of the latest reply, and keeps the tokens that earlier ones cost. */
static void replace_fields(struct generating *self, json_t *fields) {
    usage_add_tokens(fields, json_object_get(self->exchange.fields, "usage"));
    json_decref(self->exchange.fields);
    self->exchange.fields = fields;
    json_object_set(fields, "superseded", self->superseded);
    json_object_set(fields, "shared_usage", json_object_get(self->shared_usage, "usage"));
    if (json_array_size(self->dropped))
        json_object_set(fields, "dropped", self->dropped);
}

static void rename_field(json_t *fields, const char *from, const char *to) {
    json_object_set(fields, to, json_object_get(fields, from));
    json_object_del(fields, from);
}

/* Settles the reply in the exchange's fields. Returns whether it must be asked for again. */
static bool accept_reply(struct generating *self) {
    json_t *fields = self->exchange.fields;
    if (!thinking_was_cut(self, fields)) {
        reply_apply_stops(fields, self->generator->sampling->stops);
        return false;
    }
    self->superseded = json_deep_copy(fields);
    json_object_del(fields, "prediction");
    json_object_set(fields, "superseded", self->superseded);
    return true;
}

/* Makes a reply with one sample the exchange's fields. Sets the fault where it is no answer. */
static bool take_reply(struct generating *self, const json_t *reply, struct fault *fault) {
    const endpoint *target = self->generator->target;
    json_t *fields = target->dialect->decode(target, reply);
    /* In the Responses interface, llama-server calls a reply complete that the limit has cut. */
    if (self->limit && finished_by(fields, "stop") &&
        json_integer_value(json_at(fields, "usage.output_tokens")) >= self->limit)
        json_object_set_new(fields, "finish_reason", json_string("length"));
    replace_fields(self, fields);
    const char *error = json_text_at(fields, "error");
    if (error)
        fault_set(fault, kind_of_error(target->dialect, fields), "%s", error);
    else if (self->generator->converses && !target->dialect->templated)
        json_object_set_new(fields, "as_received", reply_as_received(reply));
    return !error;
}

/* A resumed run replaces a line that failed, so the tokens of a reply go with one of its answers.
 */
static void hand_over_tokens(struct generating *self, struct generating *other) {
    if (!self->shared_usage || !json_object_get(self->exchange.fields, "error") ||
        json_object_get(other->exchange.fields, "error"))
        return;
    json_object_set(other->exchange.fields, "shared_usage", json_at(self->shared_usage, "usage"));
    json_object_del(self->exchange.fields, "shared_usage");
    g_clear_pointer(&self->shared_usage, json_decref);
}

/* Gives the followers their samples. Asking again for one that was filtered would bias them. */
static void share_out(struct generating *self) {
    g_autoptr(json_t) reply = g_steal_pointer(&self->shared);
    for (size_t i = 1; i < MIN(self->asked, json_array_size(json_at(reply, "choices"))); i++) {
        struct generating *other = follower(self, i - 1);
        other->asked_under = self->asked_under;
        json_decref(other->dropped);
        other->dropped = json_incref(self->dropped);
        g_autoptr(json_t) own = several_pick(reply, i);
        struct fault fault = {0};
        other->exchange.answered =
            take_reply(other, own, &fault) ? !accept_reply(other) : fault_is_final(&fault);
        fault_clear(&fault);
        if (other->exchange.answered)
            hand_over_tokens(self, other);
    }
}

static void set_cut_fault(const struct generating *self, enum fault_kind kind,
                          struct fault *fault) {
    fault_set(fault, kind,
              "the server read only %zu tokens of a longer prompt; give it a larger context, as "
              "OLLAMA_CONTEXT_LENGTH does for Ollama",
              self->suspicion.tokens);
}

/* A cut is worth one more attempt, since behind a balancer only some servers may be too small. */
static bool receive_test(struct generating *self, const json_t *usage, struct fault *fault) {
    size_t tokens = (size_t)json_integer_value(json_object_get(usage, "input_tokens"));
    bool was_cut = cut_confirmed(&self->generator->counts, self->suspicion, tokens);
    self->suspicion.strength = SUSPICION_NONE;
    usage_add_tokens(self->exchange.fields, usage);
    if (was_cut) {
        set_cut_fault(self, ++self->cuts < MOST_CUTS ? FAULT_DOUBTFUL : FAULT_TOO_LONG, fault);
        return false;
    }
    rename_field(self->exchange.fields, "partial", "prediction");
    share_out(self);
    return accept_reply(self);
}

/* New: the part of a reply that is the exchange's own. NULL when it must be asked for again. */
static json_t *own_part(struct generating *self, const json_t *reply, const json_t *usage) {
    struct generator *generator = self->generator;
    g_clear_pointer(&self->shared, json_decref);
    if (self->was_refused)
        generator->several.most = MIN(generator->several.most, self->most);
    size_t count = self->asked > 1 ? several_count(&generator->several, reply, self->asked) : 1;
    if (count == 1)
        return json_incref((json_t *)reply);
    if (!self->shared_usage)
        self->shared_usage = json_object();
    usage_add_tokens(self->shared_usage, usage);
    if (json_object_get(usage, "reasoning_tokens"))
        generator->known |= QUIRK_THINKS;
    self->shared = count ? several_in_order(reply) : NULL;
    return count ? several_pick(self->shared, 0) : NULL;
}

static bool receive(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    struct generating *self = (struct generating *)exchange;
    const endpoint *target = self->generator->target;
    g_autoptr(json_t) usage = reply_usage(reply);
    if (self->suspicion.strength)
        return receive_test(self, usage, fault);
    g_autoptr(json_t) own = own_part(self, reply, usage);
    if (!own)
        return true;
    bool answered = take_reply(self, own, fault);
    if (!answered && !self->shared)
        return false;
    struct token_count count = {
        (size_t)json_integer_value(json_object_get(usage, "input_tokens")),
        g_strcmp0(json_text_at(reply, "system_fingerprint"), "fp_ollama") == 0, target->is_local};
    struct suspicion suspicion = cut_suspected(&self->generator->counts, self->base, count);
    /* A service's request has the user's shape, and may not be what its model is given. */
    if (!suspicion.strength || target->dialect->templated) {
        share_out(self);
        return answered && accept_reply(self);
    }
    if (!answered)
        return false;
    rename_field(exchange->fields, "prediction", "partial");
    if (self->cuts && count.tokens == self->suspicion.tokens) {
        set_cut_fault(self, FAULT_TOO_LONG, fault);
        return false;
    }
    self->suspicion = suspicion;
    return true;
}

/* The followers that are still lacking form requests of their own. */
static void regroup(struct exchange *exchange) {
    struct generating *self = (struct generating *)exchange;
    struct exchange *leader = NULL;
    size_t count = 0;
    for (guint i = 0; follower(self, i);) {
        struct generating *each = follower(self, i);
        each->most = self->most;
        if (leader && !each->exchange.answered && count < most_samples(self) &&
            each->exchange.key.sample == leader->key.sample + count) {
            exchange_add_follower(leader, g_ptr_array_steal_index(exchange->followers, i));
            count++;
            continue;
        }
        leader = each->exchange.answered ? NULL : &each->exchange;
        count = 1;
        i++;
    }
}

static void clear(struct exchange *exchange) {
    struct generating *self = (struct generating *)exchange;
    json_decref(self->base);
    json_decref(self->dropped);
    json_decref(self->superseded);
    json_decref(self->shared);
    json_decref(self->shared_usage);
}

struct exchange *generator_ask(struct generator *self, json_t *base, struct output_key key) {
    static const struct exchange_type type = {compose, receive, adapt, clear, regroup};
    struct generating *made = exchange_new(sizeof *made, &type, key);
    made->generator = self;
    made->base = json_incref(base);
    made->allowance = full_allowance(self);
    made->most = MOST_CHOICES;
    return &made->exchange;
}

struct exchange *generator_ask_several(struct generator *self, json_t *base, struct output_key key,
                                       size_t count) {
    struct exchange *first = generator_ask(self, base, key);
    while (++key.sample < first->key.sample + count)
        exchange_add_follower(first, generator_ask(self, base, key));
    return first;
}
