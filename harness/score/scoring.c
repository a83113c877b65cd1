/* Feeds a row source to the evaluator, whose threads do the parsing and extraction too. */
#include "score/scoring.h"

#include "base/terminal.h"
#include "score/lines.h"
#include "score/settings.h"
#include "score/tally.h"

struct pass {
    const struct scoring_job *job;
    struct row_source *source;
    struct answer_rules rules;
    enum on_error policy;
    scores *result;
    struct tally tally;
    progress *bar;
    bool source_failed;
    GError *error;
};

static void take_chunk(void *context, void **taken) {
    struct pass *pass = context;
    struct chunk *chunk = g_new0(struct chunk, 1);
    if (!pass->source_failed)
        pass->source_failed = !pass->source->take(pass->source, &chunk->input, &chunk->error);
    if (!chunk->input && !chunk->error)
        g_clear_pointer(&chunk, chunk_free);
    *taken = chunk;
}

static bool load_chunk(void *context, void *taken, tm_batch *batch) {
    const struct pass *pass = context;
    struct chunk *chunk = taken;
    if (chunk->error)
        return false;
    GArray *rows = g_array_new(false, true, sizeof(struct row));
    bool loaded = pass->source->load(pass->source, chunk->input, rows, &chunk->error);
    chunk->count = rows->len;
    chunk->rows = (struct row *)g_array_free(rows, false);
    chunk->answers = g_new0(struct answer, chunk->count);
    return loaded &&
           answers_find(&pass->rules, chunk->rows, chunk->answers, chunk->count, &chunk->error) &&
           chunk_fill_batch(chunk, pass->policy, tm_evaluator_roles(pass->result->evaluator),
                            batch);
}

static bool describe_chunk(void *context, void *taken, const tm_table *item_scores) {
    const struct scoring_job *job = ((const struct pass *)context)->job;
    struct chunk *chunk = taken;
    if (job->per_item)
        chunk->item_lines = item_lines(job, chunk, item_scores);
    if (job->samples)
        chunk->sample_lines = sample_lines(job, chunk, item_scores);
    return true;
}

static void keep_names(scores *result, const struct chunk *chunk) {
    for (size_t item = 0; item < chunk->items; item++) {
        const struct row *row = chunk_item(chunk, item);
        g_autoptr(json_t) id = row_id(row);
        g_ptr_array_add(result->ids, json_to_text(id));
        if (result->groups)
            g_ptr_array_add(result->groups, json_to_text(row->cells[TM_GROUP]));
    }
}

static bool write_lines(new_file *file, const GString *lines, GError **error) {
    return !lines || new_file_write(file, lines->str, lines->len, error);
}

static bool commit_chunk(void *context, void *taken) {
    struct pass *pass = context;
    struct chunk *chunk = taken;
    tally_add(&pass->tally, chunk);
    if (pass->job->keep_stats)
        keep_names(pass->result, chunk);
    progress_update(pass->bar, pass->tally.samples, pass->source->fraction(pass->source),
                    tally_gaps(&pass->tally));
    return write_lines(pass->job->per_item, chunk->item_lines, &chunk->error) &&
           write_lines(pass->job->samples, chunk->sample_lines, &chunk->error);
}

static void release_chunk(void *context, void *taken, const tm_error *problem) {
    struct pass *pass = context;
    struct chunk *chunk = taken;
    if (problem && !chunk->error) {
        fail_metric(&chunk->error, problem);
        if (problem->row != TM_NO_ROW)
            row_locate(chunk->scored[problem->row], problem->role, &chunk->error);
    }
    if (problem)
        pass->error = g_steal_pointer(&chunk->error);
    void *input = chunk->input;
    chunk_free(chunk);
    if (input)
        pass->source->release(input);
}

static bool read_policy(const char *name, enum on_error *policy, GError **error) {
    static const char *const names[] = {"wrong", "skip", NULL};
    *policy = !name                       ? ON_ERROR_INCOMPLETE
              : g_str_equal(name, "skip") ? ON_ERROR_SKIP
                                          : ON_ERROR_WRONG;
    return !name || g_strv_contains(names, name) ||
           fail_unknown(error, "--on-error choice", name, names);
}

static extractor *choose_extractor(const struct scoring_job *job, GError **error) {
    const char *name = job->options->extract;
    g_autoptr(json_t) named = name || !job->extract ? json_string(name ? name : "auto") : NULL;
    return extractor_new(named ? named : job->extract, error);
}

static bool start_evaluator(struct pass *pass, int *lacking, GError **error) {
    const struct scoring_job *job = pass->job;
    const char *extraction = pass->rules.extract->signature;
    g_autoptr(GString) context = g_string_new(job->context);
    if (!g_str_equal(extraction, "auto"))
        g_string_append_printf(context, "%sextract:%s", context->len ? "|" : "", extraction);
    field_set fields = pass->source->fields | (job->tests ? TM_ROLE(TM_VERDICT) : 0);
    pass->result->settings = settings_describe(job->options, fields, context->str);
    if (json_object_size(job->origins))
        json_object_set(pass->result->settings, "origins", (json_t *)job->origins);

    tm_settings settings = settings_read(pass->result->settings);
    settings.jobs = (unsigned)job->options->jobs;
    settings.keep_stats = job->keep_stats;
    tm_error problem;
    pass->result->evaluator =
        tm_evaluator_new((const char *const *)job->metrics, g_strv_length((char **)job->metrics),
                         &settings, &problem);
    if (pass->result->evaluator || problem.status != TM_ERROR_ROLE)
        return pass->result->evaluator || fail_metric(error, &problem);
    if (lacking)
        *lacking = problem.role;
    return bad_input(error,
                     "%s; if a field holds it under another name, give that with a field option "
                     "(see --help)",
                     problem.message);
}

static const tm_result *evaluate(struct pass *pass, GError **error) {
    const struct scoring_job *job = pass->job;
    g_autoptr(progress) bar = progress_new("scoring", job->quiet);
    pass->bar = bar;
    tm_source source = {.context = pass,
                        .take = take_chunk,
                        .load = load_chunk,
                        .scored = job->per_item || job->samples ? describe_chunk : NULL,
                        .commit = commit_chunk,
                        .release = release_chunk};
    tm_error problem;
    const tm_result *totals = tm_evaluator_run(pass->result->evaluator, &source, &problem)
                                  ? tm_evaluator_finish(pass->result->evaluator, &problem)
                                  : NULL;
    if (pass->error)
        g_propagate_error(error, pass->error);
    else if (!totals)
        fail_metric(error, &problem);
    return totals;
}

static void summarise(const struct pass *pass, const tm_result *totals) {
    const struct scoring_job *job = pass->job;
    json_int_t gaps = (json_int_t)tally_gaps(&pass->tally);
    bool complete = gaps == 0 || (pass->policy != ON_ERROR_INCOMPLETE && totals->items > 0);
    json_t *on_error = gaps > 0 && complete
                           ? json_pack("{ss sI}", "policy", job->options->on_error, "count", gaps)
                           : NULL;
    pass->result->summary =
        json_pack("{si ss? ss? sI sb so so so* sO* so*}", "format", FORMAT, "task", job->task_name,
                  "model", job->model_name, "n", (json_int_t)totals->items, "complete", complete,
                  "metrics", json_from_node(totals->metrics), "counts", tally_counts(&pass->tally),
                  "groups", totals->groups ? json_from_node(totals->groups) : NULL, "verdicts",
                  pass->tally.verdicts, "on_error", on_error);
    if (!complete)
        pass->result->gap = tally_explain_gaps(&pass->tally);
}

static scores *scores_new(bool keep_names, bool grouped) {
    scores *self = g_new0(scores, 1);
    self->ids = keep_names ? g_ptr_array_new_with_free_func(g_free) : NULL;
    self->groups = keep_names && grouped ? g_ptr_array_new_with_free_func(g_free) : NULL;
    return self;
}

scores *score_rows(const struct scoring_job *job, struct row_source *source, GError **error) {
    g_autoptr(scores) result = scores_new(job->keep_stats, source->fields & TM_ROLE(TM_GROUP));
    g_autoptr(extractor) extract = choose_extractor(job, error);
    struct pass pass = {.job = job, .source = source, .result = result};
    if (!extract || !read_policy(job->options->on_error, &pass.policy, error))
        return NULL;
    /* The reference tools know nothing of reasoning, so --compat leaves plain text whole. */
    bool as_reference_tool = job->options->compat && !job->tests && !extract->kind->find;
    pass.rules = (struct answer_rules){
        extract, as_reference_tool || g_str_equal(extract->kind->name, "none"), job->tests};
    const tm_result *totals = start_evaluator(&pass, NULL, error) ? evaluate(&pass, error) : NULL;
    if (totals)
        summarise(&pass, totals);
    tally_clear(&pass.tally);
    return totals ? g_steal_pointer(&result) : NULL;
}

bool scoring_check(const struct scoring_job *job, field_set fields, int *lacking, GError **error) {
    g_autoptr(scores) result = scores_new(false, false);
    g_autoptr(extractor) extract = choose_extractor(job, error);
    struct row_source source = {.fields = fields};
    struct pass pass = {.job = job, .source = &source, .rules.extract = extract, .result = result};
    return extract && read_policy(job->options->on_error, &pass.policy, error) &&
           start_evaluator(&pass, lacking, error);
}

void scores_free(scores *self) {
    if (self->evaluator)
        tm_evaluator_free(self->evaluator);
    if (self->ids)
        g_ptr_array_unref(self->ids);
    if (self->groups)
        g_ptr_array_unref(self->groups);
    json_decref(self->summary);
    json_decref(self->settings);
    g_free(self->gap);
    g_free(self);
}
