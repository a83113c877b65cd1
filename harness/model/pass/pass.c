#include "model/pass/pass.h"

#include "base/terminal.h"
#include "model/pass/usage.h"

#include <math.h>
#include <string.h>

enum {
    /* Failures in a row that end the run: refusals, and requests that ran out of retries. */
    MOST_REFUSALS = 8,
    MOST_EXHAUSTED = 32,
    WARNINGS = 3,
};

struct pass {
    const struct pass_request *request;
    client *http;
    GQueue planned;
    size_t place, sample; /* the next to plan: a position in job->chosen, and its sample */
    size_t lacking;       /* samples, at the start */
    double finished;      /* samples, in fractions where one takes several requests */
    size_t strikes;
    bool proven; /* the endpoint has answered this run before */
    struct usage usage;
    progress *bar;
    GError *suspicion; /* it ends the run, unless a request under way succeeds */
    GError *error;
};

static void abandon(pass *self, GError *error) {
    if (self->error)
        g_error_free(error);
    else
        self->error = error;
    client_halt(self->http);
}

/* Moves to the next sample of the run, whether or not the log has it. */
static bool next_sample(pass *self, struct output_key *key) {
    const struct model_job *job = self->request->job;
    for (; self->place < job->chosen->len; self->place++, self->sample = 0) {
        size_t item = g_array_index(job->chosen, size_t, self->place);
        size_t fixed = self->request->samples;
        while (self->sample < (fixed ? fixed : output_log_samples(job->log, item))) {
            *key = (struct output_key){.item = item, .sample = self->sample++};
            if (fixed || output_log_has_sample(job->log, item, key->sample))
                return true;
        }
    }
    return false;
}

static bool take_stock(pass *self, GError **error) {
    output_log *log = self->request->log;
    for (struct output_key key; next_sample(self, &key);) {
        if (!output_log_has_sample(log, key.item, key.sample)) {
            self->lacking++;
            continue;
        }
        g_autoptr(json_t) fields = NULL;
        if (!output_log_get(log, key.item, key.sample, &fields, error))
            return false;
        usage_add_line(&self->usage, fields);
        self->usage.reused++;
    }
    self->proven = self->usage.reused > 0;
    self->place = self->sample = 0;
    return true;
}

void pass_add(pass *self, struct exchange *exchange) {
    g_queue_push_tail(&self->planned, exchange);
}

bool pass_lacks(const pass *self, struct output_key key) {
    return !output_log_has(self->request->log, key);
}

static struct exchange *take(void *context) {
    pass *self = context;
    const struct pass_request *request = self->request;
    struct output_key key;
    if (self->suspicion)
        return NULL;
    while (!self->planned.length && !self->error && next_sample(self, &key)) {
        GError *error = NULL;
        if (!output_log_has_sample(request->log, key.item, key.sample) &&
            !request->plan(request->context, self, key, &error))
            abandon(self, error);
    }
    return self->error ? NULL : g_queue_pop_head(&self->planned);
}

static void note_failure(pass *self, struct output_key key, const char *why) {
    const struct model_job *job = self->request->job;
    if (self->usage.failed++ < WARNINGS && !job->quiet)
        warn("item %s: %s", items_id(job->set, key.item), why);
}

void pass_store(pass *self, struct output_key key, json_t *fields) {
    const struct pass_request *request = self->request;
    secrets_hide_within(request->target->secrets, fields);
    GError *error = NULL;
    if (!output_log_append(request->log, key, fields, &error)) {
        abandon(self, error);
        return;
    }
    usage_add_line(&self->usage, fields);
    self->finished += 1 / (double)MAX(key.requests, 1);
    const char *why = json_text_at(fields, "error"), *text = json_text_at(fields, "prediction");
    if (why)
        note_failure(self, key, why);
    else if (text && request->job->arrived && request->log == request->job->log)
        request->job->arrived(request->job->context, key.item, text);
}

/* New. */
static char *remedy(const endpoint *target, const struct fault *fault) {
    const char *flag = target->flag;
    if (fault->kind == FAULT_KEY && target->has_key)
        return g_strdup_printf("check the key in %s", target->key_variable);
    if (fault->kind == FAULT_KEY && target->key_variable)
        return g_strdup_printf("put the key in %s, or name a variable with %sapi-key-env",
                               target->key_variable, flag);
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
    return g_strdup("the replies so far are kept, and the same command resumes the run");
}

bool fail_endpoint(const endpoint *target, const struct fault *fault, GError **error) {
    bool mendable = fault->kind == FAULT_KEY || fault->kind == FAULT_REJECTED ||
                    (fault->kind == FAULT_ADDRESS && fault->status);
    enum status status = mendable ? STATUS_BAD_INPUT : STATUS_FAILURE;
    g_autofree char *advice = remedy(target, fault);
    g_autofree char *shown = secrets_hide(target->secrets, target->shown);
    int size = (int)strlen(fault->message) - g_str_has_suffix(fault->message, ".");
    return fail(error, fault_is_final(fault) ? status : STATUS_INCOMPLETE, "%s: %.*s; %s", shown,
                size, fault->message, advice);
}

static bool failed_before(const pass *self, struct output_key key) {
    g_autoptr(json_t) fields = NULL;
    return output_log_get(self->request->log, key.item, key.sample, &fields, NULL) &&
           json_object_get(fields, "error");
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
    return fault->kind != FAULT_REJECTED && !failed_before(self, key);
}

static void store_fault(pass *self, struct exchange *exchange, const struct fault *fault) {
    if (!exchange->fields)
        exchange->fields = json_object();
    json_object_set_new(
        exchange->fields, "error",
        json_sprintf("%s%s", fault->message, fault_is_final(fault) ? " (not retried)" : ""));
    self->usage.requested++;
    pass_store(self, exchange->key, exchange->fields);
}

static void store_reply(pass *self, struct exchange *exchange) {
    float latency = (float)exchange->milliseconds;
    g_array_append_val(self->usage.latencies, latency);
    json_object_set_new(exchange->fields, "latency_ms", json_integer(lroundf(latency)));
    self->usage.requested++;
    pass_store(self, exchange->key, exchange->fields);
}

static void take_fault(pass *self, struct exchange *exchange, const struct fault *fault) {
    bool refused = fault_is_final(fault);
    bool struck_out = is_strike(self, exchange->key, fault) &&
                      ++self->strikes >= (refused ? MOST_REFUSALS : MOST_EXHAUSTED);
    if (dooms_run(self, fault) || (struck_out && !refused)) {
        GError *error = NULL;
        fail_endpoint(self->request->target, fault, &error);
        abandon(self, error);
        return;
    }
    /* Refusals come sooner than answers, so they prove nothing until the rest have come. */
    if (struck_out && !self->suspicion)
        fail_endpoint(self->request->target, fault, &self->suspicion);
    store_fault(self, exchange, fault);
}

static void ended(void *context, struct exchange *exchange, const struct fault *fault) {
    pass *self = context;
    if (exchange->next)
        g_queue_push_head(&self->planned, g_steal_pointer(&exchange->next));
    if (fault) {
        take_fault(self, exchange, fault);
        return;
    }
    self->proven = true;
    self->strikes = 0;
    g_clear_error(&self->suspicion);
    if (exchange->fields)
        store_reply(self, exchange);
}

static void tick(void *context) {
    pass *self = context;
    progress_update(self->bar, self->usage.requested, self->finished / (double)self->lacking,
                    self->usage.failed);
}

static bool ask(pass *self, GError **error) {
    const struct pass_request *request = self->request;
    g_autoptr(client) http = self->http = client_new(request->target, request->job->stop);
    if (request->prepare && !request->prepare(request->context, http, error))
        return false;
    self->bar = progress_new(request->label, request->job->quiet);
    client_run(http, &(struct exchange_source){self, take, ended, tick});
    progress_free(self->bar);
    if (self->suspicion)
        abandon(self, self->suspicion);
    self->usage.retries = client_retries(http);
    g_queue_clear_full(&self->planned, (GDestroyNotify)exchange_free);
    if (self->error)
        g_propagate_error(error, self->error);
    return !self->error;
}

json_t *pass_run(const struct pass_request *request, GError **error) {
    if (!request->target->shown) {
        bad_input(error, "name the server with %sbase-url", request->target->flag);
        return NULL;
    }
    pass self = {.request = request};
    usage_init(&self.usage);
    json_t *summary = NULL;
    if (take_stock(&self, error) && (!self.lacking || ask(&self, error)))
        summary = usage_summary(&self.usage, request->target->options);
    usage_clear(&self.usage);
    return summary;
}
