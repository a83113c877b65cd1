#include "run/run.h"

#include "model/dialects/dialect.h"
#include "run/resume.h"
#include "store/checkpoint.h"
#include "store/results_folder.h"

/* New: a digest of the scorers and of the metrics as they were named. */
static json_t *describe_scoring(const plan *self) {
    g_autoptr(json_t) all = json_array();
    for (size_t i = 0; i < self->scheme->scorers->len; i++)
        json_array_append_new(all, json_pack("[s?]", scheme_scorer(self->scheme, i)->origin));
    for (char *const *name = self->task->metrics; name && *name; name++)
        json_array_append_new(all, json_string(*name));
    g_autofree char *digest = json_digest(all);
    return json_string(digest);
}

json_t *run_record_new(const plan *self, struct selection selection, const char *name,
                       GError **error) {
    if (!name || !*name || !g_utf8_validate(name, -1, NULL)) {
        bad_input(error, "a run's name must be UTF-8 and not empty; give one with --name");
        return NULL;
    }
    g_autoptr(json_t) step = NULL;
    if (self->request->step && !(step = step_parse(self->request->step, error)))
        return NULL;
    const task *source = self->task;
    g_autofree char *file = g_utf8_make_valid(source->path, -1);
    json_t *record =
        json_pack("{ss ss ss sO* ss sO* sO}", "task", source->name, "model", name, "version",
                  tm_version(), "command", self->request->command, "task_file", file, "rescore",
                  self->rescore, "prompt", source->prompt_description);
    record_set_step(record, step);
    if (plan_has_scorers(self))
        json_object_set_new(record, "scoring", describe_scoring(self));
    if (source->listed)
        json_object_set_new(record, "listed",
                            json_pack("{sb sb}", "generated", source->listed & LISTS_PROMPTS,
                                      "weighed",
                                      source->listed & LISTS_CONTINUATIONS || source->weighs_text));
    if (source->is_private)
        json_object_set_new(record, "private", json_true());
    if (selection.limit && !self->takes_all)
        json_object_set_new(record, "limit", json_integer((json_int_t)selection.limit));
    if (selection.slice && !self->takes_all)
        json_object_set_new(record, "sample", json_integer((json_int_t)selection.slice));
    if (selection.shard.count)
        json_object_set_new(record, "shard",
                            json_pack("{sI sI}", "index", (json_int_t)selection.shard.index,
                                      "count", (json_int_t)selection.shard.count));
    return record;
}

run *run_new(const plan *self, struct selection selection, run_folder *folder,
             const json_t *examples, GError **error) {
    g_autoptr(run) made = g_new(run, 1);
    *made = (run){self, selection, folder};
    if (!run_folder_save_task(folder, self->task->text, examples, error))
        return NULL;
    return g_steal_pointer(&made);
}

void run_free(run *self) {
    g_clear_pointer(&self->watched, recall_free);
    if (!self->stored && !self->paid && !holds_verdicts(self->folder))
        run_folder_discard(self->folder);
    g_clear_pointer(&self->result, scored_free);
    run_folder_free(self->folder);
    g_free(self);
}

/* How the outputs were come by, where that changes what a score means. A file does not say, but its
 * fields show how its choices were made, and it then shares a board with like runs on endpoints. */
static const char *method_of(const run *self, field_set fields) {
    const char *stated = json_text_at(self->folder->record, "method");
    if (!stated && task_weighs_target(self->plan->task))
        return "continuation";
    if (stated || !task_has_choices(self->plan->task))
        return stated;
    return fields & TM_ROLE(TM_LOGLIKELIHOODS) ? "choice:likelihood" : "choice:letter";
}

/* Adds to a job what the run decides, and does it. */
static bool score_job(run *self, struct scoring_job job, struct source *from, GError **error) {
    const struct request *request = self->plan->request;
    g_clear_pointer(&self->result, scored_free);
    g_autoptr(GPtrArray) marked = runs_with_marks(self->plan, self->folder);
    g_autoptr(recall) stored = recall_new(self->plan->scheme, self->folder->path, marked, error);
    if (!stored)
        return false;
    if (job.watch)
        recall_remember_faults(stored);
    recall_repeat_faults(stored, self->watched);
    job.rules = self->plan->scheme;
    job.model = json_text_at(self->folder->record, "model");
    job.meters.method = method_of(self, from->fields);
    job.meters.jobs = request->jobs;
    job.on_error = request->on_error;
    job.folder = self->folder;
    job.stored = stored;
    job.quiet |= request->quiet;
    self->result = score_source(&job, from, error);
    /* Reusing the marks that were just made for a watch is no news. */
    bool done = self->result && (!job.samples || new_file_commit(job.samples, error)) &&
                recall_commit(stored, request->quiet || self->watched, error);
    if (job.watch)
        self->watched = g_steal_pointer(&stored);
    return done;
}

bool run_score(run *self, struct source *from, size_t samples, bool following, GError **error) {
    g_autoptr(new_file) lines = run_folder_draft(self->folder, SAMPLES_FILE, error);
    struct scoring_job job = {.meters = {.samples = samples, .keep = true},
                              .per_item = self->plan->request->per_item,
                              .samples = lines,
                              .quiet = following};
    return lines && score_job(self, job, from, error);
}

bool run_watch(run *self, struct source *from, size_t samples, const struct watch *watch,
               GError **error) {
    struct scoring_job job = {.meters.samples = samples, .quiet = true, .watch = watch};
    return score_job(self, job, from, error);
}

static bool reads_more(const template *one, const template *other) {
    for (const char *const *path = template_paths(one); *path; path++)
        if (!template_uses(other, *path))
            return true;
    return false;
}

/* New. A `chat_prompt` mostly rewords the `prompt`, and runs of both share a board. Where each
 * shows a field that the other does not, they ask different questions. With choices the signatures
 * differ already. */
static char *digest_prompt(const task *source, const json_t *record) {
    const struct wording *both = source->wordings;
    const char *api = json_text_at(record, "endpoint.api");
    const struct dialect *dialect = api ? dialect_find(api, NULL) : NULL;
    g_autoptr(json_t) prompt = json_copy(json_object_get(record, "prompt"));
    if (dialect && dialect->continues_text && !task_has_choices(source) && both->prompt &&
        both->chat_prompt && reads_more(both->prompt, both->chat_prompt) &&
        reads_more(both->chat_prompt, both->prompt))
        json_object_del(prompt, "chat_prompt");
    return json_digest(prompt);
}

bool run_store(run *self, struct items_sum sum, GError **error) {
    json_t *record = self->folder->record;
    summary *made = self->result->summary;
    made->run_dir = g_strdup(self->folder->path);
    made->created = g_strdup(json_text_at(record, "created"));
    made->step = json_incref(json_object_get(record, "step"));
    made->as_of = g_strdup(json_text_at(record, "as_of"));
    made->setup = (struct setup){plan_items_digest(self->plan, sum), sum.count,
                                 digest_prompt(self->plan->task, record),
                                 g_strdup(json_text_at(record, "examples"))};
    made->shard = self->selection.shard;
    /* A file of outputs may be the log of a private run. */
    const char *file = json_text_at(record, "file");
    g_autofree char *origin = file ? g_path_get_dirname(file) : NULL;
    made->is_private = self->plan->task->is_private || json_is_true(json_at(record, "private")) ||
                       (origin && run_is_private(origin));
    made->samples = (size_t)json_integer_value(json_object_get(record, "samples"));
    made->api = g_strdup(json_text_at(record, "endpoint.api"));
    made->endpoint_model = g_strdup(json_text_at(record, "endpoint.model"));
    made->sampling = json_incref(json_object_get(record, "sampling"));
    made->served_models = json_incref(json_object_get(record, "served_models"));

    size_t step = MAX(made->shard.count, 1);
    size_t own = (sum.count + step - 1 - made->shard.index) / step;
    const task *source = self->plan->task;
    json_t *data = source->listed ? json_pack("{ss}", "source", source->name)
                                  : items_describe(self->plan->set);
    json_object_set_new(record, "count", json_integer((json_int_t)own));
    json_object_set_new(data, "digest", json_string(made->setup.items));
    json_object_set_new(data, "count", json_integer((json_int_t)sum.count));
    json_object_set_new(record, "data", data);
    self->stored = run_folder_save_record(self->folder, error) &&
                   summary_store(made, self->result->statistics, error);
    return self->stored;
}
