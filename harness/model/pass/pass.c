#include "model/pass/pass.h"

#include "base/interrupt.h"
#include "base/terminal.h"
#include "model/cost/spending.h"
#include "model/pass/usage.h"

#include <math.h>
#include <pthread.h>

#define HOW_TO_RESUME "the replies so far are kept, and the same command resumes the run"

enum {
    /* Failures in a row that end the run: refusals, and requests that ran out of retries. */
    MOST_REFUSALS = 8,
    MOST_EXHAUSTED = 32,
    WARNINGS = 3,
};

struct pass {
    const endpoint *target;
    struct pass_owner owner;
    client *http;
    GQueue ready;    /* exchanges that have not begun */
    arena memory;    /* for the line being stored */
    size_t expected; /* samples */
    double finished; /* samples, in fractions where one takes several requests */
    size_t strikes;
    bool proven; /* the endpoint has answered this run before */
    json_t *served;
    pthread_mutex_t tallying; /* guards the tokens in `usage` */
    struct usage usage;
    progress *bar;
    GError *suspicion; /* it ends the run, unless a request under way succeeds */
    GError *error;
};

pass *pass_new(const endpoint *target, const struct pass_owner *owner) {
    pass *self = g_new(pass, 1);
    *self = (pass){.target = target,
                   .owner = *owner,
                   .served = json_array(),
                   .tallying = PTHREAD_MUTEX_INITIALIZER};
    usage_init(&self->usage);
    return self;
}

void pass_free(pass *self) {
    g_clear_pointer(&self->http, client_free);
    g_queue_clear_full(&self->ready, (GDestroyNotify)exchange_free);
    arena_release(&self->memory);
    json_decref(self->served);
    usage_clear(&self->usage);
    g_free(self);
}

static void abandon(pass *self, GError *error) {
    if (self->error)
        g_error_free(error);
    else
        self->error = error;
    client_halt(self->http);
}

/* ---- Storing -------------------------------------------------------------------------------- */

static bool note_model(pass *self, const char *name, GError **error) {
    size_t index;
    const json_t *known;
    json_array_foreach (self->served, index, known)
        if (g_strcmp0(json_string_value(known), name) == 0)
            return true;
    /* A run that is scored again brings its verdicts along, under any name. */
    const char *afresh = self->target->is_judge
                             ? "have all judged afresh by naming the second with --judge-model"
                             : "start afresh under another --name";
    if (name && json_array_size(self->served) && !self->target->pacing->allow_model_change)
        return bad_input(error,
                         "the %s's replies name two models, '%s' and then '%s', so the run has "
                         "stopped; serve the first again and repeat the command, %s, or give "
                         "--allow-model-change if the server is a router",
                         self->target->is_judge ? "judge" : "server",
                         json_string_value(json_array_get(self->served, 0)), name, afresh);
    json_array_append_new(self->served, json_string(name));
    return true;
}

bool pass_expect_model(pass *self, const value *content, GError **error) {
    self->proven = true;
    return note_model(self, value_text(value_get(content, "served_model")), error);
}

void pass_reuse(pass *self, const value *content, size_t replies) {
    pthread_mutex_lock(&self->tallying);
    usage_add_line(&self->usage, content);
    self->usage.reused += replies;
    pthread_mutex_unlock(&self->tallying);
}

/* The reply was paid for, so it is kept; but as a failure, which is never scored. */
static void check_model(pass *self, json_t *fields) {
    GError *error = NULL;
    const char *name = json_string_value(json_object_get(fields, "served_model"));
    if (json_object_get(fields, "error") || note_model(self, name, &error))
        return;
    abandon(self, error);
    json_object_set_new(fields, "error", json_sprintf("the reply is from another model, %s", name));
    json_object_set(fields, "partial", json_object_get(fields, "prediction"));
    json_object_del(fields, "prediction");
}

void pass_store(pass *self, struct output_key key, json_t *fields) {
    if (secrets_hide_within(self->target->secrets, CREDENTIALS, fields))
        json_object_set_new(fields, "hidden", json_true());
    check_model(self, fields);
    if (self->owner.finish && !json_object_get(fields, "error"))
        self->owner.finish(self->owner.context, fields);
    arena_empty(&self->memory);
    const value *content = value_from_json(&self->memory, fields);
    GError *error = NULL;
    if (!self->owner.store(self->owner.context, key, content, &self->memory, &error)) {
        abandon(self, error);
        return;
    }
    pass_reuse(self, content, 0);
    self->finished += 1 / (double)MAX(key.requests, 1);
    const char *why = value_text(value_get(content, "error"));
    if (why && self->usage.failed++ < WARNINGS && self->owner.set && !self->owner.quiet &&
        !self->error)
        warn("item %s: %s", items_id(self->owner.set, key.item), why);
}

/* ---- Faults --------------------------------------------------------------------------------- */

/* New. */
static char *remedy(const endpoint *target, const struct fault *fault) {
    const char *flag = target->flag;
    if (fault->kind == FAULT_KEY && target->has_key)
        return g_strdup_printf("check the key in %s, or name another variable with %sapi-key-env",
                               target->key_variable, flag);
    if (fault->kind == FAULT_KEY && target->key_variable)
        return g_strdup_printf("put the key in %s, or name a variable with %sapi-key-env",
                               target->key_variable, flag);
    const char *usual = target->dialect->key_variable;
    if (fault->kind == FAULT_KEY && usual && g_getenv(usual))
        return g_strdup_printf("the key in %s was not sent, since it may be another server's; name "
                               "this one's variable with %sapi-key-env",
                               usual, flag);
    if (fault->kind == FAULT_KEY)
        return g_strdup_printf("no key was sent; name its variable with %sapi-key-env", flag);
    if (fault->kind == FAULT_REJECTED && target->dialect->templated)
        return g_strdup("check --body-template and --reply-path");
    if (fault->kind == FAULT_REJECTED)
        return g_strdup_printf("check %smodel, %sapi and any setting that it names; "
                               "%sextra-body '{\"FIELD\": null}' leaves a field out",
                               flag, flag, flag);
    if (fault->kind == FAULT_ADDRESS)
        return g_strdup_printf("check %sbase-url, %smodel and %sapi", flag, flag, flag);
    return g_strdup(HOW_TO_RESUME);
}

bool fail_endpoint(const endpoint *target, const struct fault *fault, GError **error) {
    bool mendable = fault->kind == FAULT_KEY || fault->kind == FAULT_REJECTED ||
                    (fault->kind == FAULT_ADDRESS && fault->status);
    enum status status = mendable ? STATUS_BAD_INPUT : STATUS_FAILURE;
    if (is_the_caller(target->options.base_url) && fault->kind == FAULT_ADDRESS)
        return fail(error, status, "%s", fault->message);
    g_autofree char *advice = remedy(target, fault);
    g_autofree char *shown = secrets_hide(target->secrets, target->shown);
    int size = (int)strlen(fault->message) - g_str_has_suffix(fault->message, ".");
    return fail(error, fault_is_final(fault) ? status : STATUS_INCOMPLETE, "%s: %.*s; %s", shown,
                size, fault->message, advice);
}

/* A firewall or a moderator forbids single prompts, in the words that refuse a key. */
static bool dooms_run(const pass *self, const struct fault *fault) {
    return fault->kind >= FAULT_KEY &&
           !(fault->kind == FAULT_KEY && fault->status == 403 && self->proven);
}

/* Working through every item of a run that cannot succeed could take days. But a resumed run may
 * hold only the items that fail for causes of their own, and it must be able to end. */
static bool is_strike(const pass *self, struct output_key key, const struct fault *fault) {
    if (fault->kind == FAULT_TOO_LONG || fault->kind == FAULT_ITEM || fault->kind == FAULT_DOUBTFUL)
        return false;
    bool outage = fault->kind == FAULT_UNREACHABLE || fault->kind == FAULT_BUSY ||
                  fault->status == 502 || fault->status == 503;
    if (outage || !self->proven)
        return true;
    return fault->kind != FAULT_REJECTED &&
           self->owner.state(self->owner.context, key) != OUTPUT_FAILED;
}

static void take_fault(pass *self, struct exchange *exchange, const struct fault *fault) {
    bool refused = fault_is_final(fault);
    bool struck_out = is_strike(self, exchange->key, fault) &&
                      ++self->strikes >= (refused ? MOST_REFUSALS : MOST_EXHAUSTED);
    if (dooms_run(self, fault) || (struck_out && !refused)) {
        GError *error = NULL;
        fail_endpoint(self->target, fault, &error);
        abandon(self, error);
        return;
    }
    /* Refusals come sooner than answers, so they prove nothing until the rest have come. */
    if (struck_out && !self->suspicion)
        fail_endpoint(self->target, fault, &self->suspicion);
    if (!exchange->fields)
        exchange->fields = json_object();
    json_object_set_new(exchange->fields, "error",
                        json_sprintf("%s%s", fault->message, refused ? " (not retried)" : ""));
    self->usage.requested++;
    pass_store(self, exchange->key, exchange->fields);
}

/* ---- Asking --------------------------------------------------------------------------------- */

static void count(const pass *self, const struct exchange *exchange, int change) {
    if (self->owner.count)
        self->owner.count(self->owner.context, exchange->key.item, change);
}

void pass_add(pass *self, struct exchange *exchange) {
    count(self, exchange, 1);
    g_queue_push_tail(&self->ready, exchange);
}

bool pass_lacks(const pass *self, struct output_key key) {
    return self->owner.state(self->owner.context, key) != OUTPUT_STORED;
}

static struct exchange *take(void *context) {
    pass *self = context;
    if (self->suspicion)
        return NULL;
    GError *error = NULL;
    for (bool more = true; more && !self->ready.length && !self->error;)
        more = self->owner.next(self->owner.context, self, &error);
    if (error)
        abandon(self, error);
    return self->error ? NULL : g_queue_pop_head(&self->ready);
}

static void add_first(pass *self, struct exchange *exchange) {
    count(self, exchange, 1);
    g_queue_push_head(&self->ready, exchange);
}

static void store_reply(pass *self, struct exchange *exchange, double milliseconds) {
    float latency = (float)milliseconds;
    g_array_append_val(self->usage.latencies, latency);
    json_object_set_new(exchange->fields, "latency_ms", json_integer(lroundf(latency)));
    self->usage.requested++;
    pass_store(self, exchange->key, exchange->fields);
}

static void release_followers(pass *self, struct exchange *exchange) {
    GPtrArray *followers = exchange->followers;
    if (exchange->type->regroup)
        exchange->type->regroup(exchange);
    for (guint i = followers->len; i-- > 0;)
        if (!((struct exchange *)followers->pdata[i])->answered)
            add_first(self, g_ptr_array_steal_index(followers, i));
    for (guint i = 0; i < followers->len; i++)
        store_reply(self, followers->pdata[i], exchange->milliseconds);
}

static void ended(void *context, struct exchange *exchange, const struct fault *fault) {
    pass *self = context;
    if (exchange->next)
        add_first(self, g_steal_pointer(&exchange->next));
    if (!fault) {
        self->proven = true;
        self->strikes = 0;
        g_clear_error(&self->suspicion);
    }
    if (fault && !exchange->is_shortcut)
        take_fault(self, exchange, fault);
    else if (!fault && exchange->fields)
        store_reply(self, exchange, exchange->milliseconds);
    if (exchange->followers)
        release_followers(self, exchange);
    count(self, exchange, -1);
}

static void tick(void *context) {
    pass *self = context;
    if (!progress_is_due(self->bar))
        return;
    pthread_mutex_lock(&self->tallying);
    struct tokens used = tokens_of(self->usage.tokens);
    pthread_mutex_unlock(&self->tallying);
    g_autofree char *input = format_count(used.input), *output = format_count(used.output);
    g_autofree char *cost = format_cost(cost_of(used, &self->target->options));
    size_t requests = client_answered(self->http), failed = self->usage.failed;
    g_autoptr(GString) counts = g_string_new(NULL);
    g_string_printf(counts, "%zu request%s", requests, PLURAL(requests));
    if (failed)
        g_string_append_printf(counts, ", %zu error%s", failed, PLURAL(failed));
    if (used.input + used.output > 0)
        g_string_append_printf(counts, ", %s tokens in, %s out", input, output);
    if (used.input + used.output > 0 && is_priced(&self->target->options))
        g_string_append_printf(counts, ", cost %s", cost);
    progress_draw(self->bar, self->expected ? self->finished / (double)self->expected : -1,
                  counts->str);
}

/* Replaces any error, which the halt will have caused. */
static bool fail_spent(const pass *self, GError **error) {
    g_autofree char *why = spending_refusal(self->target);
    g_clear_error(error);
    return fail(error, STATUS_INCOMPLETE, "%s; " HOW_TO_RESUME ", with that much to spend again",
                why);
}

bool pass_run(pass *self, size_t expected, GError **error) {
    if (!self->target->shown)
        return bad_input(error, "name the server with %sbase-url", self->target->flag);
    if (!self->http) {
        self->http = client_new(self->target, self->owner.stop);
        if (self->owner.prepare && !self->owner.prepare(self->owner.context, self->http, error))
            return client_ran_out(self->http) && fail_spent(self, error);
    }
    self->expected = expected;
    self->bar = progress_new(self->owner.label, self->owner.quiet);
    interrupt_defer();
    client_run(self->http, &(struct exchange_source){self, take, ended, tick});
    interrupt_allow();
    progress_free(self->bar);
    self->usage.retries = client_retries(self->http);
    if (self->suspicion)
        abandon(self, g_steal_pointer(&self->suspicion));
    if (self->error) {
        g_propagate_error(error, g_steal_pointer(&self->error));
        return false;
    }
    if (client_ran_out(self->http))
        return fail_spent(self, error);
    return !interrupt_came() || fail(error, STATUS_INCOMPLETE, "interrupted; " HOW_TO_RESUME);
}

bool pass_run_in_turn(pass *self, GError **error) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static const pass *last_asker;
    static gint64 last_ended;
    double rpm = self->target->pacing->rpm;
    pthread_mutex_lock(&turn);
    /* This one's client knows nothing of when another's last request began. */
    if (rpm > 0 && last_asker && last_asker != self) {
        gint64 due = last_ended + (gint64)(60 * G_USEC_PER_SEC / rpm);
        g_usleep((gulong)MAX(due - g_get_monotonic_time(), 0));
    }
    bool asked = pass_run(self, 0, error);
    last_asker = self;
    last_ended = g_get_monotonic_time();
    pthread_mutex_unlock(&turn);
    return asked;
}

json_t *pass_usage(pass *self) {
    if (self->usage.hidden)
        warn("%zu of the %s's replies held a key, which is stored and scored as " HIDDEN,
             self->usage.hidden, self->target->is_judge ? "judge" : "model");
    return usage_summary(&self->usage, &self->target->options);
}

json_t *pass_served_models(const pass *self) {
    return json_array_size(self->served) ? json_deep_copy(self->served) : NULL;
}
