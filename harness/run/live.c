#include "run/live.h"

#include <pthread.h>

/* How many items' tests are tried before anything is spent. */
enum { TRIAL_ITEMS = 3 };

struct live {
    const plan *plan;
    prompts *prompts;
    model *model;
    GArray *chosen;
    struct model_job job;
    gint stop;
    /* Set by generate(). */
    json_t *usage;
    GError *error;
};

live *live_new(const plan *self, GError **error) {
    const struct run_request *request = self->request;
    g_autoptr(live) made = g_new(live, 1);
    *made = (live){.plan = self, .chosen = selection_items(plan_selection(self), self->set)};
    made->model = model_new(self->task, &request->model, error);
    if (made->model)
        made->prompts = prompts_new(self->task, self->set, &request->prompt, self->data, error);
    made->job = (struct model_job){.set = self->set,
                                   .chosen = made->chosen,
                                   .prompts = made->prompts,
                                   .quiet = request->quiet,
                                   .stop = &made->stop};
    return made->prompts ? g_steal_pointer(&made) : NULL;
}

void live_free(live *self) {
    g_clear_pointer(&self->prompts, prompts_free);
    g_clear_pointer(&self->model, model_free);
    g_array_unref(self->chosen);
    json_decref(self->usage);
    g_clear_error(&self->error);
    g_free(self);
}

bool live_print_requests(live *self, GError **error) {
    return model_print_requests(self->model, &self->job, error);
}

bool live_write_batch(live *self, const char *path, GError **error) {
    return model_write_batch(self->model, &self->job, path, error);
}

/* New: run.json. The key holds only the first item, so that a run can grow with its data; the log
 * knows which of the others have changed. */
static json_t *describe_run(const live *self, const char *name) {
    const plan *planned = self->plan;
    json_t *record = model_describe(self->model);
    json_object_set_new(record, "model", json_string(name));
    json_object_set_new(record, "prompt",
                        prompts_describe(planned->task, &planned->request->prompt));
    g_autofree char *shared = prompts_digest(self->prompts);
    const char *text = plan_field_path(planned, TM_TEXT);
    g_autoptr(json_t) parts =
        json_pack("[O s s I s*]", record, planned->task->name, shared,
                  (json_int_t)(items_fingerprint(planned->set, 0) >> 1), text);
    g_autofree char *key = json_digest(parts);
    json_object_set_new(record, "key", json_string(key));
    json_object_set_new(record, "samples", json_integer((json_int_t)model_samples(self->model)));
    return record;
}

static void offer_to_sandbox(void *tests, size_t item, const char *text) {
    code_tests_offer(tests, item, text);
}

static void *generate(void *context) {
    live *self = context;
    self->usage = model_generate(self->model, &self->job, &self->error);
    output_log_end(self->job.log, self->error ? NULL : &self->error);
    return NULL;
}

static scores *generate_while_scoring(live *self, entry *run, GError **error) {
    pthread_t generator;
    output_log_begin(run->log);
    if (pthread_create(&generator, NULL, generate, self) != 0) {
        fail(error, STATUS_FAILURE, "cannot start a thread");
        return NULL;
    }
    scores *result = entry_score(run, true, error);
    g_atomic_int_set(&self->stop, !result);
    pthread_join(generator, NULL);
    return result;
}

/* A judge needs every output first. */
static scores *generate_then_score(live *self, entry *run, GError **error) {
    generate(self);
    return self->error ? NULL : entry_score(run, false, error);
}

/* The record then says what the server took, rather than what it was asked. */
static bool store(const live *self, entry *run, scores *result, GError **error) {
    json_object_set(result->summary, "usage", self->usage);
    model_amend_sampling(json_object_get(run->folder->record, "sampling"), self->usage);
    return run_folder_save_record(run->folder, error) && entry_store(run, result, error);
}

scores *live_run(live *self, const char *name, GError **error) {
    const plan *planned = self->plan;
    g_autoptr(json_t) record = describe_run(self, name);
    g_autoptr(entry) run =
        entry_open(planned, plan_selection(planned), record,
                   planned->request->resume ? RUN_LATEST : RUN_UNFINISHED, error);
    if (!run)
        return NULL;
    run->asked = model_fields(self->model);
    if (!entry_check(run, error) ||
        (planned->tests && !code_tests_check(planned->tests, (const size_t *)self->chosen->data,
                                             MIN(self->chosen->len, TRIAL_ITEMS), true, error)))
        return NULL;
    self->job.log = run->log;
    self->job.arrived = planned->tests ? offer_to_sandbox : NULL;
    self->job.context = planned->tests;
    g_autoptr(scores) result = planned->judge ? generate_then_score(self, run, error)
                                              : generate_while_scoring(self, run, error);
    if (self->error) {
        g_clear_error(error); /* what scoring made of the gap is beside the point */
        g_propagate_error(error, g_steal_pointer(&self->error));
        return NULL;
    }
    return result && store(self, run, result, error) ? g_steal_pointer(&result) : NULL;
}
