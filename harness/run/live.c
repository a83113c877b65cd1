#include "run/live.h"

#include "base/terminal.h"
#include "run/against/decision.h"
#include "run/lm_eval/marks.h"
#include "run/log_source.h"
#include "run/resume.h"
#include "score/checks/budget_checks.h"

#include <pthread.h>

/* How many items the scorers try before anything is spent. */
enum { TRIAL_ITEMS = 3 };

struct live {
    const plan *plan;
    const char *name;
    GArray *chosen;
    prompts *prompts;
    model *model;
    baseline *against; /* NULL for a plain run */
    json_t *together;  /* the record's, where the command has several tasks */

    struct model_watcher watcher;

    /* While it runs. */
    struct model_output output;
    GError *error; /* from asking */
};

/* A later metric may be null, but a run whose first is null would be paid for and never ranked. */
static bool check_ranking(const live *self, GError **error) {
    const struct binding *ranking = scheme_binding(self->plan->scheme, 0);
    if (g_str_equal(ranking->metric, "acc_norm") &&
        !(model_fields(self->model) & TM_ROLE(TM_LOGLIKELIHOODS)))
        return bad_input(error,
                         "%s would rank by %s, which needs each choice's log-likelihood, but these "
                         "answers would be generated; give a task with `choices` and --api "
                         "completions, or put accuracy first",
                         self->plan->task->name, ranking->name);
    return true;
}

static bool open_baseline(live *self, GError **error) {
    if (!self->plan->request->against.run)
        return true;
    g_autoptr(json_t) asking = model_describe(self->model);
    struct meter_request outputs = {model_fields(self->model) | items_fields(self->plan->set),
                                    model_samples(self->model), json_text_at(asking, "method"),
                                    .jobs = 1};
    return (self->against = baseline_open(self->plan, self->chosen, outputs, error));
}

static bool reads_costs(const plan *self) {
    for (size_t i = 0; i < self->scheme->scorers->len; i++)
        if (check_reads_cost(&scheme_scorer(self->scheme, i)->spec))
            return true;
    return false;
}

live *live_new(const plan *self, const char *name, GError **error) {
    const struct request *request = self->request;
    const task *source = self->task;
    g_autoptr(live) made = g_new(live, 1);
    *made = (live){self, name};
    if ((source->fewshot.count || source->permute) && !items_index(self->set, 0, error))
        return NULL;
    made->chosen = plan_select(self, request->selection, error);
    if (!made->chosen)
        return NULL;
    made->prompts = prompts_new(source, self->set, error);
    if (!made->prompts)
        return NULL;
    made->model =
        model_new(&(struct model_job){source, self->set, made->chosen, made->prompts,
                                      &request->servers, request->quiet, reads_costs(self)},
                  error);
    return made->model && check_ranking(made, error) && open_baseline(made, error)
               ? g_steal_pointer(&made)
               : NULL;
}

void live_free(live *self) {
    g_clear_pointer(&self->model, model_free);
    g_clear_pointer(&self->against, baseline_free);
    g_clear_pointer(&self->prompts, prompts_free);
    g_clear_pointer(&self->chosen, g_array_unref);
    json_decref(self->together);
    json_decref(self->output.usage);
    json_decref(self->output.served_models);
    g_clear_error(&self->error);
    g_free(self);
}

bool live_write_batch(live *self, const char *path, const GPtrArray *after, GError **error) {
    return model_write_batch(self->model, path, after, error);
}

/* ---- The tasks of one command --------------------------------------------------------------- */

void live_join(live *self, json_t *together) {
    json_decref(self->together);
    self->together = json_incref(together);
}

void live_watch(live *self, void (*all_begun)(void *context), void *context) {
    self->watcher = (struct model_watcher){all_begun, context, warn_subject()};
}

/* ---- Running -------------------------------------------------------------------------------- */

/* New: run.json. Its key stands for all of its requests, in any order. */
static json_t *describe_run(const live *self, const guint64 *requests, GError **error) {
    json_t *record = run_record_new(self->plan, self->plan->request->selection, self->name, error);
    if (!record)
        return NULL;
    json_object_update_new(record, model_describe(self->model));
    guint64 sum = 0;
    for (size_t position = 0; position < items_count(self->plan->set); position++)
        sum += requests[position];
    json_int_t samples = (json_int_t)model_samples(self->model);
    g_autoptr(json_t) asked = json_pack("[II]", (json_int_t)(sum >> 1), samples);
    const json_t *examples = prompts_examples(self->prompts);
    g_autofree char *key = json_digest(asked), *shots = examples ? json_digest(examples) : NULL;
    json_object_update_new(record, json_pack("{sI sI ss* ss sO*}", "samples", samples, "count",
                                             (json_int_t)self->chosen->len, "examples", shots,
                                             "key", key, "together", self->together));
    if (self->against)
        json_object_set_new(record, "against",
                            decision_describe(self->against, &self->plan->request->against));
    return record;
}

bool live_print_requests(live *self, struct forecast *total, GError **error) {
    const guint64 *requests = model_requests(self->model, error);
    g_autoptr(json_t) record = requests ? describe_run(self, requests, error) : NULL;
    struct live_wish wish = {self->plan, record, self->model, self->prompts, requests};
    return record && forecast_run(&wish, self->model, total, error);
}

static void offer(const void *planned, size_t position, const char *text) {
    plan_offer(planned, position, text);
}

static void *ask(void *context) {
    live *self = context;
    bool filled = model_fill(self->model, &self->output, &self->error);
    output_index_set_filling(self->output.index, filled ? INDEX_FILLED : INDEX_ABANDONED);
    return NULL;
}

static bool ask_and_score(live *self, run *made, GError **error) {
    size_t samples = model_samples(self->model);
    struct log_source replies = {.plan = self->plan,
                                 .chosen = self->chosen,
                                 .log = self->output.log,
                                 .index = self->output.index,
                                 .samples = samples,
                                 .arriving = true};
    if (self->against)
        return decide(self->against, made, self->model, &self->output, replies, error);
    struct source *from = log_source_start(&replies, model_fields(self->model));
    bool good = false;
    output_index_set_filling(self->output.index, INDEX_FILLING);
    bool is_listed = self->plan->task->listed;
    if (plan_has_judge(self->plan) || is_listed) {
        /* The judge is often on the same server, and shares its pace. */
        ask(self);
        good = !self->error &&
               (!is_listed || lm_eval_mark(self->plan, replies.log, replies.index, error)) &&
               run_score(made, from, samples, false, error);
    } else {
        pthread_t asker;
        if (pthread_create(&asker, NULL, ask, self) != 0)
            return fail(error, STATUS_FAILURE, "cannot start a thread");
        good = run_score(made, from, samples, true, error);
        g_atomic_int_set(&self->output.stop, !good);
        pthread_join(asker, NULL);
    }
    if (!self->error)
        return good;
    g_clear_error(error); /* what scoring made of the gap is beside the point */
    g_propagate_error(error, g_steal_pointer(&self->error));
    return false;
}

bool live_check(live *self, GError **error) {
    struct trial trial = {(const size_t *)self->chosen->data, MIN(self->chosen->len, TRIAL_ITEMS),
                          .selected = self->chosen->len};
    return plan_check(self->plan, model_fields(self->model), model_samples(self->model), error) &&
           model_requests(self->model, error) && plan_try_scorers(self->plan, trial, error);
}

run *live_run(live *self, GError **error) {
    const plan *planned = self->plan;
    struct selection selection = planned->request->selection;
    const guint64 *requests = model_requests(self->model, error);
    g_autoptr(json_t) record = requests ? describe_run(self, requests, error) : NULL;
    if (!record)
        return NULL;

    struct live_wish wish = {planned, record, self->model, self->prompts, requests};
    run_folder *folder = resume_live(&wish, error);
    if (!folder)
        return NULL;
    g_autoptr(run) made =
        run_new(planned, selection, folder, prompts_examples(self->prompts), error);
    if (!made)
        return NULL;
    g_autoptr(output_log) log = output_log_open(folder->path, NULL, LOG_APPEND, error);
    g_autoptr(matching) stored = log ? match_requests(&wish, log, error) : NULL;
    if (!stored)
        return NULL;
    self->output =
        (struct model_output){log, stored->index, offer, planned, .watcher = self->watcher};
    bool good = ask_and_score(self, made, error);
    for (size_t position = 0; position < stored->items && !made->paid; position++)
        made->paid = output_index_item(stored->index, position).samples > 0;
    if (!good)
        return NULL;

    /* The record then says what the server took, rather than what it was asked. */
    model_amend_sampling(json_object_get(folder->record, "sampling"), self->output.usage);
    json_object_set(folder->record, "served_models", self->output.served_models);
    made->result->summary->usage = json_incref(self->output.usage);
    if (!run_store(made, plan_sum_items(planned, selection), error))
        return NULL;
    return g_steal_pointer(&made);
}
