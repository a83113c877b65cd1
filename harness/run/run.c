#include "run/run.h"

#include "base/limits.h"

static void describe_selection(json_t *record, const entry *self) {
    struct selection selection = self->selection;
    json_object_set_new(record, "count", json_integer(self->chosen->len));
    if (selection.limit)
        json_object_set_new(record, "limit", json_integer((json_int_t)selection.limit));
    if (selection.shards)
        json_object_set_new(record, "shard",
                            json_pack("{sI sI}", "index", (json_int_t)selection.shard, "count",
                                      (json_int_t)selection.shards));
}

static output_log *open_log(const entry *self, const char *name, GError **error) {
    g_autofree char *path = run_folder_file(self->folder, name);
    return output_log_open(path, self->plan->set, error);
}

entry *entry_open(const plan *self, struct selection selection, json_t *record,
                  enum run_reuse reuse, GError **error) {
    g_autoptr(entry) made = g_new(entry, 1);
    *made = (entry){self, selection, selection_items(selection, self->set)};
    json_object_set_new(record, "task", json_string(self->task->name));
    if (!json_at(record, "prompt"))
        json_object_set_new(record, "prompt", prompts_describe(self->task, &self->request->prompt));
    describe_selection(record, made);
    made->samples = (size_t)CLAMP(json_integer_value(json_at(record, "samples")), 0, LIMIT_SAMPLES);
    if (made->chosen->len == 0)
        bad_input(error, "shard %zu of %zu has no items; use at most %zu shards", selection.shard,
                  selection.shards, selection_total(selection, self->set));
    else if (!json_string_length(json_at(record, "model")))
        bad_input(error, "an entry's name must be UTF-8 and not empty; give one with --name");
    else if ((made->folder = run_folder_open(self->request->results, record, reuse, error)))
        made->log = open_log(made, "outputs.jsonl", error);
    return made->log ? g_steal_pointer(&made) : NULL;
}

void entry_free(entry *self) {
    bool holds_replies = (self->judged && output_log_fields(self->judged)) ||
                         (self->asked && output_log_fields(self->log));
    if (self->folder && !self->stored && !holds_replies)
        run_folder_discard(self->folder);
    g_clear_pointer(&self->judged, output_log_free);
    g_clear_pointer(&self->log, output_log_free);
    g_clear_pointer(&self->folder, run_folder_free);
    g_array_unref(self->chosen);
    g_free(self);
}

/* How the outputs were come by, where that changes what a score means. A file does not say, but its
 * fields show how its choices were made, and it then shares a board with like runs on endpoints. */
static const char *method_of(const entry *self) {
    const char *stated = json_text_at(self->folder->record, "method");
    if (stated || !json_at(self->plan->task->spec, "choices"))
        return stated;
    return output_log_fields(self->log) & TM_ROLE(TM_LOGLIKELIHOODS) ? "choice:likelihood"
                                                                     : "choice:letter";
}

static size_t fewest_samples(const entry *self) {
    size_t fewest = self->samples;
    for (size_t i = 0; !self->samples && i < self->chosen->len; i++) {
        size_t samples = output_log_samples(self->log, g_array_index(self->chosen, size_t, i));
        if (samples > 0 && (fewest == 0 || samples < fewest))
            fewest = samples;
    }
    return fewest;
}

static char *prompt_of(void *context, size_t item) {
    const plan *self = context;
    g_autoptr(json_t) record = items_record(self->set, item);
    return prompt_preview(self->task, record);
}

static struct scoring_job job_for(const entry *self, char *const *metrics) {
    const plan *planned = self->plan;
    return (struct scoring_job){.task_name = planned->task->name,
                                .model_name = json_text_at(self->folder->record, "model"),
                                .metrics = metrics,
                                .options = &planned->scoring,
                                .extract = json_at(planned->task->spec, "extract"),
                                .tests = planned->tests,
                                .per_item = planned->request->per_item,
                                .keep_stats = true};
}

bool entry_check(const entry *self, GError **error) {
    g_auto(GStrv) metrics = plan_metrics(self->plan, fewest_samples(self), error);
    struct scoring_job job = job_for(self, metrics);
    struct row_source *rows = entry_rows(self);
    int lacking = FIELD_COUNT;
    bool sound = metrics && scoring_check(&job, rows->fields, &lacking, error);
    rows->free(rows);
    if (!(TM_ROLE(lacking) & ITEM_FIELDS))
        return sound;
    g_clear_error(error);
    return items_fail_lacking(self->plan->set, lacking, error);
}

/* New: the judge's usage. */
static json_t *run_judge(entry *self, GError **error) {
    g_autoptr(json_t) description = judge_describe(self->plan->judge);
    g_autofree char *digest = json_digest(description);
    g_autofree char *name = g_strdup_printf("judge-%.8s.jsonl", digest);
    self->judged = open_log(self, name, error);
    struct model_job job = {.set = self->plan->set,
                            .chosen = self->chosen,
                            .log = self->log,
                            .quiet = self->plan->request->quiet,
                            .stop = &(gint){0}};
    g_autoptr(json_t) usage =
        self->judged ? judge_run(self->plan->judge, &job, self->judged, error) : NULL;
    return usage && output_log_end(self->judged, error) ? g_steal_pointer(&usage) : NULL;
}

scores *entry_score(entry *self, bool following, GError **error) {
    g_autoptr(json_t) judge_usage = NULL;
    if (self->plan->judge && !(judge_usage = run_judge(self, error)))
        return NULL;
    g_auto(GStrv) metrics = plan_metrics(self->plan, fewest_samples(self), error);
    g_autofree char *samples_path = run_folder_file(self->folder, "samples.jsonl");
    g_autoptr(new_file) samples = metrics ? new_file_open(samples_path, error) : NULL;
    if (!samples)
        return NULL;
    g_autoptr(json_t) origins = plan_origins(self->plan);
    struct scoring_job job = job_for(self, metrics);
    job.context = method_of(self);
    job.origins = origins;
    job.samples = samples;
    /* Items for saved outputs may lack the prompt's fields, and are then not parsed for it. */
    g_autofree char *first_prompt = prompt_of((void *)self->plan, 0);
    job.prompt_of = first_prompt ? prompt_of : NULL;
    job.prompt_context = (void *)self->plan;
    job.quiet = self->plan->request->quiet || following; /* the client has a bar of its own */
    struct row_source *rows = entry_rows(self);
    g_autoptr(scores) result = score_rows(&job, rows, error);
    rows->free(rows);
    if (!result || !new_file_commit(samples, error))
        return NULL;
    if (judge_usage)
        json_object_set(result->summary, "judge_usage", judge_usage);
    return g_steal_pointer(&result);
}

bool entry_store(entry *self, scores *result, GError **error) {
    const json_t *record = self->folder->record;
    g_autofree char *items_digest = plan_items_digest(self->plan, self->selection);
    g_autofree char *prompt_digest = json_digest(json_at(record, "prompt"));
    json_object_update_new(
        result->summary,
        json_pack("{sO* sO* sO* sO* so* s{ss ss sI}}", "endpoint_model",
                  json_at(record, "endpoint.model"), "samples", json_at(record, "samples"),
                  "sampling", json_at(record, "sampling"), "shard", json_at(record, "shard"),
                  "sandbox", self->plan->tests ? code_tests_layers(self->plan->tests) : NULL,
                  "setup", "items", items_digest, "prompt", prompt_digest, "count",
                  (json_int_t)selection_total(self->selection, self->plan->set)));
    return self->stored = run_folder_store(self->folder, result, error);
}
