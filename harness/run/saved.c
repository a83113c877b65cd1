#include "run/saved.h"

#include "base/terminal.h"
#include "model/request_digest.h"
#include "run/default_metrics.h"
#include "run/importers/importers.h"
#include "run/importers/lm_eval_marks.h"
#include "run/join_source.h"
#include "run/provenance.h"
#include "run/resume.h"
#include "run/slice.h"
#include "run/spellings.h"
#include "store/output_log.h"

static row_file *open_file(saved *self, const char *path, enum side side, field_set wanted,
                           GError **error) {
    const plan *planned = self->plan;
    struct expressions filters = planned->task->data.expressions;
    struct data_file file;
    if ((side == SIDE_BOTH && filters.filters &&
         !(self->filter = derivation_new(filters, NULL, error))) ||
        !data_file_find(path, planned->request->quiet, &file, error))
        return NULL;
    bool has_turns = task_has_turns(planned->task);
    struct read_request request = {file.name,
                                   side,
                                   planned->task->output_fields,
                                   wanted,
                                   planned->request->format,
                                   .importers = has_turns ? conversation_importers : importers,
                                   .turns = has_turns,
                                   .copy = file.stored == file.name ? NULL : file.stored,
                                   .derive = self->filter,
                                   .stem = file.stem,
                                   .calls = task_reads_calls(planned->task),
                                   .formulas = task_reads_formulas(planned->task)};
    return row_file_open(&request, error);
}

static join *open_join(const saved *self, const char *filter, size_t limit) {
    const plan *planned = self->plan;
    struct join_request request = {
        .outputs = self->outputs,
        .set = planned->set,
        .references = self->references,
        .limit = limit,
        .jobs = planned->request->jobs,
        .filter = filter,
        .stops = (const char *const *)self->stops,
        .raw_outputs = planned->task->text != NULL,
        .batch = self->batch,
    };
    if (planned->scheme && plan_is_slow(planned)) {
        request.piece_bytes = SLOW_CHUNK_BYTES;
        request.piece_samples = SLOW_CHUNK_SAMPLES;
    }
    return join_open(&request);
}

/* A name that the library lacks may be a log's own, which only the file can tell. */
static bool are_library_metrics(char *const *names) {
    while (names && *names && tm_metric_find(*names, NULL))
        names++;
    return names && !*names;
}

static bool bind_for_file(const saved *self, GError **error) {
    plan *planned = self->plan;
    char *const *asked = planned->task->metrics;
    if (row_file_facts(self->outputs)->importer == &lm_eval_importer)
        return lm_eval_bind(planned, self->outputs, asked, error);
    if (asked)
        return plan_bind(planned, asked, error);
    g_autoptr(join) files = open_join(self, NULL, planned->request->selection.limit);
    const char *list = default_metrics(files, self->outputs, planned->set, error);
    g_auto(GStrv) metrics = list ? g_strsplit(list, ",", -1) : NULL;
    return metrics && plan_bind(planned, metrics, error);
}

saved *saved_open(plan *self, const char *path, GError **error) {
    g_autoptr(saved) made = g_new0(saved, 1);
    made->plan = self;
    made->references = g_ptr_array_new_with_free_func((GDestroyNotify)row_file_free);
    bool binds_early = !self->scheme && are_library_metrics(self->task->metrics);
    if (binds_early && !plan_bind(self, self->task->metrics, error))
        return NULL;
    const GPtrArray *references = self->request->references;
    field_set wanted = self->scheme ? plan_output_fields(self) : ALL_FIELDS;
    made->outputs =
        open_file(made, path, self->set || references ? SIDE_OUTPUTS : SIDE_BOTH, wanted, error);
    if (!made->outputs)
        return NULL;
    if (self->task->text && row_file_facts(made->outputs)->importer) {
        made->batch = batch_origin_new(self->task->prompt_description);
        if (!(made->stops = batch_stops(self, error)))
            return NULL;
        if (is_batch_of_first_release(made->outputs))
            warn("%s: a batch of release 0.1.0 does not show what it asked, so be sure that the "
                 "questions, their order and the prompt are those that wrote it",
                 path);
    }

    /* Four words a line are judgements only beside a ranking. */
    if (!self->scheme && !(row_file_facts(made->outputs)->offered & TM_ROLE(TM_RETRIEVED)))
        wanted &= ~LIST_FIELDS;
    if (references && !self->set && !plan_open_items(self, wanted, error))
        return NULL;
    if (self->set)
        row_file_read_pairs_like(made->outputs, items_facts(self->set));
    for (size_t i = 1; references && i < references->len; i++) {
        row_file *more = open_file(made, references->pdata[i], SIDE_REFERENCES, wanted, error);
        if (!more)
            return NULL;
        row_file_read_pairs_like(more, items_facts(self->set));
        g_ptr_array_add(made->references, more);
    }
    /* A log's own figure may have the name of a metric. */
    if (binds_early && row_file_facts(made->outputs)->importer == &lm_eval_importer)
        g_clear_pointer(&self->scheme, scheme_free);
    return self->scheme || bind_for_file(made, error) ? g_steal_pointer(&made) : NULL;
}

void saved_free(saved *self) {
    g_clear_pointer(&self->outputs, row_file_free);
    g_clear_pointer(&self->filter, derivation_free);
    g_ptr_array_unref(self->references);
    g_strfreev(self->stops);
    g_clear_pointer(&self->slice, g_array_unref);
    g_clear_pointer(&self->batch, batch_origin_free);
    g_free(self);
}

static bool survey_spellings(const saved *self, join *files, GError **error) {
    scheme *rules = self->plan->scheme;
    return (rules->task->text || spellings_survey_keys(files, rules, error)) &&
           (!(join_fields(files) & TM_ROLE(TM_PREDICTION)) ||
            spellings_survey_outputs(files, row_file_facts(self->outputs), rules, error));
}

/* Whether every row gives the way in which choices are named, so that --limit changes none. Files
 * that join only under the limit do not. */
static bool survey_past_limit(const saved *self, const char *filter, struct join_choice choice) {
    if (!self->plan->request->selection.limit)
        return false;
    g_autoptr(join) whole = open_join(self, filter, 0);
    return join_choose(whole, choice, NULL) && survey_spellings(self, whole, NULL);
}

/* A task's plan has warned already, before any file of outputs was opened. */
static void check_limit(const saved *self, const char *filter, struct join_choice choice) {
    const struct request *request = self->plan->request;
    if (!request->selection.limit || request->quiet || self->plan->task->text)
        return;
    g_autoptr(join) whole = open_join(self, filter, 0);
    if (self->plan->set || join_choose(whole, choice, NULL))
        warn_of_narrow_limit((struct item_walk){self->plan->set, whole}, request->selection.limit,
                             NULL);
}

static bool draw_slice(saved *self, join *files, GError **error) {
    struct selection all_shards = {.slice = self->plan->request->selection.slice};
    g_clear_pointer(&self->slice, g_array_unref);
    if (!all_shards.slice)
        return true;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    if (self->plan->set)
        self->slice = plan_select(self->plan, all_shards, error);
    else if (slice_draw((struct item_walk){.files = files}, order, error))
        self->slice = slice_take(order, all_shards.slice);
    return self->slice;
}

/* New: a join whose fields suit the metrics. *samples is the fewest that any item has. */
static join *prepare_join(saved *self, const char *filter, size_t *samples, GError **error) {
    const plan *planned = self->plan;
    scheme *rules = planned->scheme;
    const task *source = planned->task;
    struct join_choice choice = {plan_output_fields(planned),
                                 source->text || scheme_counts_samples(rules)};
    for (size_t i = 0; !planned->set && i < rules->bindings->len; i++)
        choice.matches_exactly |= g_str_equal(scheme_binding(rules, i)->metric, "exact_match") &&
                                  !source->extract.name && !source->item_fields.paths[TM_REFERENCE];
    g_autoptr(join) files = open_join(self, filter, planned->request->selection.limit);
    if (!join_choose(files, choice, error))
        return NULL;

    /* The library knows which field a metric lacks, and the files know what they hold instead. */
    int lacking = FIELD_COUNT;
    struct meter_request request = {join_fields(files), .samples = SIZE_MAX, .jobs = 1};
    g_autoptr(statistics) trial = meters_new(rules, request, &lacking, error);
    if (trial && source->text && plan_has_scorers(planned) &&
        !(request.fields & TM_ROLE(TM_PREDICTION)))
        lacking = TM_PREDICTION;
    if (lacking != FIELD_COUNT) {
        g_clear_error(error);
        if (task_weighs_target(source) &&
            !(request.fields & (TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_LOGLIKELIHOODS))))
            bad_input(error,
                      "%s has no log-probabilities, and this task weighs a given text, so written "
                      "outputs cannot be scored; give each row `logprobs`, or run it on a model",
                      row_file_facts(self->outputs)->name);
        else
            join_fail_lacking(files, lacking, error);
        return NULL;
    }
    if (!trial)
        return NULL;

    check_limit(self, filter, choice);
    if (!draw_slice(self, files, error))
        return NULL;
    if (scheme_reads_keys(rules, request.fields) && !survey_past_limit(self, filter, choice) &&
        !survey_spellings(self, files, error))
        return NULL;
    /* Only a task's default metrics depend on the count, or sandboxes that it would spare. */
    *samples = SIZE_MAX;
    if (source->text && scheme_counts_samples(rules) && !join_fewest_samples(files, samples, error))
        return NULL;
    return g_steal_pointer(&files);
}

/* After a pass has failed: whether to make another, because the files were only out of step. */
static bool start_again(join *files, new_file *per_item, size_t written, GError **error) {
    if (!join_restart(files))
        return false;
    g_clear_error(error);
    return !per_item || new_file_truncate(per_item, written, error);
}

scored *saved_score(saved *self, const char *name, const char *filter, bool keep, GError **error) {
    const struct request *request = self->plan->request;
    struct scoring_job job = {self->plan->scheme,
                              name,
                              {.keep = keep, .jobs = request->jobs},
                              request->on_error,
                              request->per_item,
                              .quiet = request->quiet};
    g_autoptr(join) files = prepare_join(self, filter, &job.meters.samples, error);
    if (!files)
        return NULL;
    size_t written = request->per_item ? new_file_size(request->per_item) : 0;
    scored *result = NULL;
    do {
        struct join_source from =
            join_source(files, self->plan->scheme, request->selection, self->slice, NULL);
        result = join_begin(files, error) ? score_source(&job, &from.source, error) : NULL;
    } while (!result && start_again(files, request->per_item, written, error));
    return result;
}

struct log_check {
    char **question_paths;
    GError *error;
};

static bool check_log_lines(void *context, const struct joined *each) {
    struct log_check *self = context;
    for (const struct row *row = each->outputs; row < each->outputs + each->count; row++) {
        struct log_line line = log_line_digests(row->record);
        if (line.item_digest && line.item_digest != each->item->digest &&
            line.question_digest != question_digest(self->question_paths, each->item))
            return fail_at(row->place, &self->error,
                           "this is a run's log, and the item with this id has changed since; give "
                           "--outputs the run's folder, so that its items are followed");
    }
    return true;
}

/* A run's own log may be given as a file. It is then joined by id, which its digests can check. */
static bool check_if_log(const saved *self, join *files, const json_t *record, GError **error) {
    if (!log_line_digests(row_file_facts(self->outputs)->first).item_digest)
        return true;
    g_auto(GStrv) paths = question_paths(record);
    struct log_check check = {paths};
    if (!join_survey(files, check_log_lines, &check, error))
        return false;
    if (check.error)
        g_propagate_error(error, check.error);
    return !check.error;
}

/* New: the names of the fields that the file holds and the run's log will not. */
static json_t *unread_fields(const saved *self) {
    const struct file_facts *facts = row_file_facts(self->outputs);
    json_t *names = json_array();
    field_set unread = facts->offered & ~facts->fields & ~OPTIONAL_FIELDS & ~REFERENCE_FIELDS;
    for (; unread; unread &= unread - 1)
        json_array_append_new(names, json_string(field_name(first_field(unread))));
    return names;
}

run *saved_run(saved *self, const char *name, struct items_sum *sum, GError **error) {
    const plan *planned = self->plan;
    const struct request *request = planned->request;
    size_t samples = 0;
    g_autoptr(join) files = prepare_join(self, NULL, &samples, error);
    if (!files)
        return NULL;
    if (provenance_matters(planned->task, planned->set, self->outputs) &&
        (!provenance_check(planned->task, planned->set, self->outputs, g_steal_pointer(&files),
                           error) ||
         !(files = prepare_join(self, NULL, &samples, error))))
        return NULL;
    g_autoptr(json_t) record = run_record_new(planned, request->selection, name, error);
    if (!record || !check_if_log(self, files, record, error))
        return NULL;
    g_autofree char *path = g_utf8_make_valid(row_file_facts(self->outputs)->request.path, -1);
    json_object_set_new(record, "file", json_string(path));
    json_object_set_new(record, "unread", unread_fields(self));
    run_folder *folder = resume_saved(planned, record, error);
    if (!folder)
        return NULL;
    g_autoptr(run) made = run_new(planned, request->selection, folder, NULL, error);
    if (!made)
        return NULL;

    size_t written = request->per_item ? new_file_size(request->per_item) : 0;
    do {
        g_autoptr(new_file) log = run_folder_draft_outputs(folder, error);
        if (!log)
            return NULL;
        struct join_source from =
            join_source(files, self->plan->scheme, request->selection, self->slice, log);
        if (join_begin(files, error) && run_score(made, &from.source, samples, false, error)) {
            *sum = from.sum;
            return new_file_commit(log, error) ? g_steal_pointer(&made) : NULL;
        }
    } while (start_again(files, request->per_item, written, error));
    return NULL;
}
