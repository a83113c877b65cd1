#include "score/scoring.h"

#include "base/terminal.h"
#include "data/fingerprint.h"
#include "score/chunk_lines.h"
#include "score/open_keys.h"
#include "score/screening.h"
#include "store/sample_line.h"

#include <pthread.h>

/* Past this much input in memory, threads wait for chunks to be done, however many there are. */
enum { HELD_BYTES = 12 << 20 };

/* A chunk and all that scoring makes of it. Its memory is used again for a later one. */
struct work {
    struct marked marked;
    bool is_marked;
    GError *error;
    struct scored_samples chosen;
    tm_batch *batches; /* for each meter */
    struct chunk_scores scores;
    size_t counts[SAMPLE_STATUS_COUNT];
    bool awaits_log; /* its lines of samples.jsonl point at lines of the log not yet written */
    GString *item_lines, *sample_lines;
};

struct pass {
    const struct scoring_job *job;
    struct source *source;
    enum on_error policy;
    statistics *statistics;
    GArray *references;
    const struct binding **binding_of; /* each meter */
    screen *screen;
    bool passes_or_fails; /* the metric that ranks does */
    progress *bar;
    bool source_failed;
    struct work *first; /* marked ahead of the others, and not yet handed to the pipeline */
    GError *error;

    /* No sample vanishes. These are kept in turn. */
    size_t counts[SAMPLE_STATUS_COUNT], samples, denied;
    json_t *verdicts; /* a list: each scorer's counts */
    json_t *skipped;
    char *first_gap;

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t work_done;
    GPtrArray *idle; /* of struct work */
    size_t held_chunks, held_bytes;
    /* Meters after the first are not the pipeline's own, and serve one thread at a time. */
    pthread_mutex_t further_meters;
};

static tm_evaluator *evaluator_at(const struct pass *pass, size_t meter) {
    return g_array_index(pass->statistics->meters, struct meter, meter).evaluator;
}

static void free_work(void *pointer) {
    struct work *work = pointer;
    arena_release(&work->marked.chunk.memory);
    g_string_free(work->item_lines, TRUE);
    g_string_free(work->sample_lines, TRUE);
    g_free(work);
}

static bool fail_sample(struct work *work, const tm_error *problem) {
    fail_metric(&work->error, problem);
    if (problem->row != TM_NO_ROW)
        sample_locate(work->chosen.list[problem->row], problem->role, &work->error);
    return false;
}

/* ---- The steps of a chunk, as a tm_source --------------------------------------------------- */

static void release_chunk(void *context, void *taken, const tm_error *problem) {
    struct pass *pass = context;
    struct work *work = taken;
    struct chunk *chunk = &work->marked.chunk;
    if (problem && !work->error)
        fail_sample(work, problem);
    if (problem)
        pass->error = g_steal_pointer(&work->error);
    g_clear_error(&work->error);
    if (chunk->piece && pass->source->release)
        pass->source->release(pass->source, chunk);

    size_t bytes = chunk->bytes;
    arena_empty(&chunk->memory);
    *work = (struct work){.marked.chunk.memory = chunk->memory,
                          .item_lines = g_string_truncate(work->item_lines, 0),
                          .sample_lines = g_string_truncate(work->sample_lines, 0)};
    pthread_mutex_lock(&pass->lock);
    g_ptr_array_add(pass->idle, work);
    pass->held_chunks--;
    pass->held_bytes -= bytes;
    pthread_cond_broadcast(&pass->work_done);
    pthread_mutex_unlock(&pass->lock);
}

static void take_chunk(void *context, void **taken) {
    struct pass *pass = context;
    if ((*taken = g_steal_pointer(&pass->first)))
        return;
    pthread_mutex_lock(&pass->lock);
    /* The caller may hold one chunk already, so waiting for the last could be for ever. */
    while (pass->held_chunks > 1 && pass->held_bytes > HELD_BYTES)
        pthread_cond_wait(&pass->work_done, &pass->lock);
    struct work *work = NULL;
    if (pass->idle->len > 0)
        work = g_ptr_array_steal_index(pass->idle, pass->idle->len - 1);
    pthread_mutex_unlock(&pass->lock);
    if (!work) {
        work = g_new0(struct work, 1);
        work->item_lines = g_string_new(NULL);
        work->sample_lines = g_string_new(NULL);
    }

    struct chunk *chunk = &work->marked.chunk;
    if (!pass->source_failed)
        pass->source_failed = !pass->source->take(pass->source, chunk, &work->error);
    pthread_mutex_lock(&pass->lock);
    pass->held_chunks++;
    pass->held_bytes += chunk->bytes;
    pthread_mutex_unlock(&pass->lock);
    *taken = chunk->piece || work->error ? work : NULL;
    if (!*taken)
        release_chunk(pass, work, NULL);
}

static bool mark_work(const struct pass *pass, struct work *work) {
    const struct scoring_job *job = pass->job;
    work->is_marked =
        work->is_marked ||
        (!work->error && pass->source->load(pass->source, &work->marked.chunk, &work->error) &&
         mark_chunk(job->rules, pass->source->fields, job->stored, &work->marked, &work->error));
    return work->is_marked;
}

static bool load_chunk(void *context, void *taken, tm_batch *batch) {
    const struct pass *pass = context;
    const scheme *rules = pass->job->rules;
    struct work *work = taken;
    struct chunk *chunk = &work->marked.chunk;
    if (!mark_work(pass, work))
        return false;
    open_keys_check(rules, chunk);
    screen_chunk(pass->screen, &work->marked);
    for (size_t i = 0; i < chunk->count; i++)
        work->counts[chunk->samples[i].status]++;

    work->chosen = choose_samples(&work->marked, pass->policy);
    work->batches = arena_new(&chunk->memory, tm_batch, pass->statistics->meters->len);
    for (size_t i = 0; i < pass->statistics->meters->len; i++)
        if (!fill_batch(rules, pass->binding_of[i], tm_evaluator_roles(evaluator_at(pass, i)),
                        &work->marked, &work->chosen, &work->batches[i], &work->error))
            return false;
    *batch = work->batches[0];
    return true;
}

static void gather_scores(const struct pass *pass, struct work *work, size_t meter,
                          const tm_table *table) {
    arena *memory = &work->marked.chunk.memory;
    if (json_is_true(json_at(pass->binding_of[meter]->stated, "whole")))
        return;
    gather_columns(pass->statistics, meter, table, &work->scores.items, memory);
    if (pass->job->samples && tm_sample_scores(table))
        gather_columns(pass->statistics, meter, tm_sample_scores(table), &work->scores.samples,
                       memory);
}

static bool describe_chunk(void *context, void *taken, const tm_table *first_scores) {
    struct pass *pass = context;
    const struct scoring_job *job = pass->job;
    struct work *work = taken;
    struct chunk *chunk = &work->marked.chunk;
    if (work->chosen.items > 0)
        gather_scores(pass, work, 0, first_scores);
    for (size_t i = 1; work->chosen.items > 0 && i < pass->statistics->meters->len; i++) {
        tm_error problem;
        pthread_mutex_lock(&pass->further_meters);
        const tm_table *table =
            tm_evaluator_score_item(evaluator_at(pass, i), &work->batches[i], &problem);
        if (table)
            gather_scores(pass, work, i, table);
        pthread_mutex_unlock(&pass->further_meters);
        if (!table)
            return fail_sample(work, &problem);
    }
    for (size_t i = 0; job->per_item && i < work->chosen.items; i++)
        item_line_append(work->item_lines, job->rules->task->name, job->model,
                         work->chosen.list[work->chosen.starts[i]], !job->folder,
                         (struct item_scores){&work->scores.items, i}, &chunk->memory);
    for (size_t i = 0; job->samples && pass->source->commit && i < chunk->count; i++)
        work->awaits_log |= sample_line_needs_log(&chunk->samples[i]);
    if (job->samples && !work->awaits_log)
        append_sample_lines(work->sample_lines, job->rules, &work->marked, &work->chosen,
                            &work->scores, pass->passes_or_fails);
    return true;
}

static void count_one(json_t *counts, const char *key) {
    json_int_t count = json_integer_value(json_object_get(counts, key));
    json_object_set_new(counts, key, json_integer(count + 1));
}

static void count_samples(struct pass *pass, struct work *work) {
    struct chunk *chunk = &work->marked.chunk;
    for (enum sample_status status = 0; status < SAMPLE_STATUS_COUNT; status++)
        pass->counts[status] += work->counts[status];
    pass->samples += chunk->count;
    bool has_gap = work->counts[SAMPLE_ERROR] || work->counts[SAMPLE_MISSING];
    for (const struct sample *sample = chunk->samples; has_gap && !pass->first_gap; sample++)
        if (sample->status >= SAMPLE_ERROR)
            pass->first_gap =
                g_strdup_printf("item %s: %s", item_name(sample->item, &chunk->memory),
                                sample->error ? sample->error : "no output");
    bool may_lose_group =
        has_gap && pass->policy == ON_ERROR_SKIP && statistics_average_groups(pass->statistics);
    for (size_t i = 0; may_lose_group && i < chunk->count; i++) {
        const value *group = sample_field(&chunk->samples[i], TM_GROUP);
        if (group && chunk->samples[i].status >= SAMPLE_ERROR)
            count_one(pass->skipped, value_spell(&chunk->memory, group).data);
    }

    size_t scorers = pass->job->rules->scorers->len;
    for (size_t i = 0; scorers > 0 && i < chunk->count; i++) {
        const struct mark *marks = chunk->samples[i].marks;
        bool denied = false;
        for (size_t k = 0; k < scorers; k++) {
            if (marks[k].verdict)
                count_one(json_array_get(pass->verdicts, k), marks[k].verdict);
            denied |= marks[k].denied;
        }
        pass->denied += denied;
    }
}

static bool commit_chunk(void *context, void *taken) {
    struct pass *pass = context;
    const struct scoring_job *job = pass->job;
    struct work *work = taken;
    struct chunk *chunk = &work->marked.chunk;
    for (size_t i = 1; i < pass->statistics->meters->len; i++) {
        tm_error problem;
        pthread_mutex_lock(&pass->further_meters);
        bool added = tm_evaluator_add(evaluator_at(pass, i), &work->batches[i], &problem);
        pthread_mutex_unlock(&pass->further_meters);
        if (!added)
            return fail_sample(work, &problem);
    }
    for (size_t i = 0; job->meters.keep && i < work->chosen.items; i++) {
        const struct sample *first = work->chosen.list[work->chosen.starts[i]];
        const char *group = NULL;
        if (pass->source->fields & TM_ROLE(TM_GROUP))
            group = value_spell(&chunk->memory, sample_field(first, TM_GROUP)).data;
        statistics_name_item(pass->statistics, item_name(first->item, &chunk->memory), group);
        if (pass->references)
            g_array_append_vals(
                pass->references,
                &(fingerprint){fingerprint_of(sample_field(first, TM_REFERENCE), &chunk->memory)},
                1);
    }
    count_samples(pass, work);
    progress_update(pass->bar, pass->samples, pass->source->fraction(pass->source),
                    pass->counts[SAMPLE_ERROR] + pass->counts[SAMPLE_MISSING]);

    if ((pass->source->commit && !pass->source->commit(pass->source, chunk, &work->error)) ||
        (job->stored && !recall_keep(job->stored, chunk, &work->error)))
        return false;
    if (work->awaits_log)
        append_sample_lines(work->sample_lines, job->rules, &work->marked, &work->chosen,
                            &work->scores, pass->passes_or_fails);
    const GString *each = work->item_lines, *samples = work->sample_lines;
    return (!each->len || new_file_write(job->per_item, each->str, each->len, &work->error)) &&
           (!samples->len ||
            new_file_write(job->samples, samples->str, samples->len, &work->error));
}

/* ---- The whole pass ------------------------------------------------------------------------- */

/* Which metrics there are may show only in the first marks. */
static bool open_meters(struct pass *pass, GError **error) {
    const struct scoring_job *job = pass->job;
    void *first = NULL;
    if (open_keys_are_pending(job->rules))
        take_chunk(pass, &first);
    if ((pass->first = first) && mark_work(pass, first))
        open_keys_settle(job->rules, &pass->first->marked.chunk);

    struct meter_request request = job->meters;
    request.fields = pass->source->fields;
    /* Further threads would only hold more memory; those that wait for sandboxes are not these. */
    request.jobs = request.jobs ? MIN(request.jobs, tm_usable_cores()) : 0;
    pass->statistics = meters_new(job->rules, request, NULL, error);
    request.keep = false;
    statistics *spare = pass->statistics ? meters_new(job->rules, request, NULL, error) : NULL;
    if (!spare)
        return false;
    pass->binding_of = g_new(const struct binding *, spare->meters->len);
    for (size_t i = 0; i < spare->meters->len; i++)
        pass->binding_of[i] = meter_binding(job->rules, spare, i);
    pass->passes_or_fails =
        tm_metric_find(statistics_measure(spare, 0)->metric, NULL)->passes_or_fails;
    pass->screen = screen_new(job->rules, spare, job->on_error);
    return true;
}

static bool show_to_watch(const struct pass *pass, struct work *work) {
    const struct watch *watch = pass->job->watch;
    const struct scored_samples *chosen = &work->chosen;
    if (chosen->items == 0)
        return true;
    tm_error problem;
    const tm_table *scores =
        tm_evaluator_score_item(evaluator_at(pass, 0), work->batches, &problem);
    if (!scores)
        return fail_sample(work, &problem);
    for (size_t i = 0; i < chosen->items; i++)
        if (!watch->item(watch->context, chosen->list[chosen->starts[i]]->item->position,
                         scores->columns->numbers[i], &work->error))
            return false;
    return true;
}

/* One chunk at a time, where the evaluator's threads would take some ahead. */
static bool feed_watch(struct pass *pass, GError **error) {
    g_autoptr(progress) bar = pass->bar = progress_new("scoring", pass->job->quiet);
    void *work = NULL;
    for (take_chunk(pass, &work); work; take_chunk(pass, &work)) {
        bool sound = load_chunk(pass, work, &(tm_batch){0}) && show_to_watch(pass, work) &&
                     commit_chunk(pass, work);
        if (!sound)
            g_propagate_error(error, g_steal_pointer(&((struct work *)work)->error));
        release_chunk(pass, work, NULL);
        if (!sound)
            return false;
    }
    return true;
}

static bool feed_meters(struct pass *pass, GError **error) {
    const struct scoring_job *job = pass->job;
    g_autoptr(progress) bar = pass->bar = progress_new("scoring", job->quiet);
    tm_source steps = {pass, take_chunk, load_chunk, NULL, commit_chunk, release_chunk};
    if (job->per_item || job->samples)
        steps.scored = describe_chunk;
    tm_error problem;
    if (tm_evaluator_run(evaluator_at(pass, 0), &steps, &problem))
        return !pass->source->end || pass->source->end(pass->source, error);
    if (pass->error)
        g_propagate_error(error, g_steal_pointer(&pass->error));
    else
        fail_metric(error, &problem);
    return false;
}

static void add_verdicts(const struct pass *pass, summary *made) {
    size_t scorer = 0;
    json_t *counts = NULL;
    json_array_foreach (pass->verdicts, scorer, counts) {
        if (json_object_size(counts) == 0)
            continue;
        if (!made->verdicts) {
            made->verdicts = json_incref(counts);
            made->scorer_verdicts = json_array_size(pass->verdicts) > 1 ? json_object() : NULL;
        }
        if (made->scorer_verdicts)
            json_object_set(made->scorer_verdicts,
                            scheme_scorer(pass->job->rules, scorer)->spec.name, counts);
    }
    if (pass->denied > 0)
        made->denied = json_integer((json_int_t)pass->denied);
}

static bool summarise(struct pass *pass, scored *result, GError **error) {
    summary *made = result->summary = summary_new(result->statistics, error);
    if (!made)
        return false;
    size_t gaps = pass->counts[SAMPLE_ERROR] + pass->counts[SAMPLE_MISSING];
    made->task = g_strdup(pass->job->rules->task->name);
    made->model = g_strdup(pass->job->model);
    made->complete = gaps == 0 || (pass->policy != ON_ERROR_INCOMPLETE && made->items > 0);
    memcpy(made->counts, pass->counts, sizeof made->counts);
    add_verdicts(pass, made);
    if (json_object_size(pass->skipped) > 0)
        made->skipped = json_incref(pass->skipped);
    summary_check_groups(made, result->statistics);
    if (made->complete && gaps > 0)
        made->on_error = g_strdup(pass->job->on_error);
    if (!made->complete)
        result->gap = g_strdup_printf(
            "incomplete: of %zu samples, %zu are missing and %zu met a fault (first, %s). Fill the "
            "gap and run again, or choose --on-error wrong or --on-error skip",
            pass->samples, pass->counts[SAMPLE_MISSING], pass->counts[SAMPLE_ERROR],
            pass->first_gap);
    return true;
}

static bool end_scorer(const struct scorer *each, summary *made, GError **error) {
    if (!each->state || !each->kind->end)
        return true;
    if (!each->kind->end(each->state, made, error))
        return false;
    const json_t *files = each->kind->files_read ? each->kind->files_read(each->state) : NULL;
    if (made && json_object_size(files) > 0) {
        made->scorer_files = made->scorer_files ? made->scorer_files : json_object();
        json_object_set_new(made->scorer_files, each->origin, json_deep_copy(files));
    }
    return true;
}

bool check_on_error(const char *name, GError **error) {
    static const char *const names[] = {"wrong", "skip", NULL};
    return !name || g_strv_contains(names, name) ||
           fail_unknown(error, "--on-error choice", name, names);
}

scored *score_source(const struct scoring_job *job, struct source *from, GError **error) {
    const scheme *rules = job->rules;
    g_autoptr(scored) result = g_new0(scored, 1);
    if (job->meters.keep && !job->folder)
        result->references = g_array_new(false, false, sizeof(fingerprint));
    g_autoptr(json_t) verdicts = json_array();
    for (size_t i = 0; i < rules->scorers->len; i++)
        json_array_append_new(verdicts, json_object());
    g_autoptr(json_t) skipped = json_object();
    g_autoptr(GPtrArray) idle = g_ptr_array_new_with_free_func(free_work);
    struct pass pass = {job,
                        from,
                        ON_ERROR_INCOMPLETE,
                        .references = result->references,
                        .verdicts = verdicts,
                        .skipped = skipped,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .work_done = PTHREAD_COND_INITIALIZER,
                        .idle = idle,
                        .further_meters = PTHREAD_MUTEX_INITIALIZER};
    if (job->on_error)
        pass.policy = g_str_equal(job->on_error, "skip") ? ON_ERROR_SKIP : ON_ERROR_WRONG;

    bool sound = scheme_begin_scorers(rules, job->folder, error) && open_meters(&pass, error) &&
                 (job->watch ? feed_watch : feed_meters)(&pass, error);
    result->statistics = pass.statistics;
    if (pass.first)
        release_chunk(&pass, pass.first, NULL);
    g_ptr_array_set_size(idle, 0);
    sound = sound && summarise(&pass, result, error);
    for (size_t i = 0; i < rules->scorers->len; i++)
        sound &= end_scorer(scheme_scorer(rules, i), sound ? result->summary : NULL,
                            sound ? error : NULL);
    g_clear_pointer(&pass.screen, screen_free);
    g_free(pass.binding_of);
    g_free(pass.first_gap);
    return sound ? g_steal_pointer(&result) : NULL;
}

void scored_free(scored *self) {
    g_clear_pointer(&self->summary, summary_free);
    g_clear_pointer(&self->statistics, statistics_free);
    g_clear_pointer(&self->references, g_array_unref);
    g_free(self->gap);
    g_free(self);
}
