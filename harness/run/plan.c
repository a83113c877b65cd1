#include "run/plan.h"

#include "base/terminal.h"
#include "run/slice.h"
#include "score/scoring.h"
#include "task/conversation.h"

/* Fields that only a model or a scorer can supply. An item's own `score`, say, is something else.
 */
static const field_set output_only = OUTPUT_FIELDS | TM_ROLE(TM_SCORE) | TM_ROLE(TM_VERDICT) |
                                     TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_LOGLIKELIHOODS) |
                                     TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANCE);

/* Those that the metrics and scorers read, and those that the user has named. */
static field_set wanted_fields(const plan *self) {
    field_set wanted = self->scheme->fields;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (self->task->item_fields.paths[field] && (self->task->text || field == TM_GROUP))
            wanted |= TM_ROLE(field);
    if (task_has_choices(self->task))
        wanted = (wanted | TM_ROLE(TM_REFERENCE)) & ~TM_ROLE(TM_CHOICES);
    return wanted;
}

field_set plan_output_fields(const plan *self) {
    field_set wanted = wanted_fields(self);
    /* A task's items say what is right, whatever else a file of outputs holds. */
    return self->task->text
               ? wanted & ~(REFERENCE_FIELDS | TM_ROLE(TM_CHOICES) | TM_ROLE(TM_SOURCE))
               : wanted;
}

bool plan_open_items(plan *self, field_set wanted, GError **error) {
    const struct request *asked = self->request;
    struct items_request request = {
        self->task->data, SIDE_ITEMS,  self->task->item_fields,        wanted, asked->format,
        .digests = true,  asked->jobs, task_reads_formulas(self->task)};
    if (asked->references) {
        request.source.path = asked->references->pdata[0];
        request.side = SIDE_REFERENCES;
        request.digests = false;
    }
    self->drawn = g_array_new(false, false, sizeof(size_t));
    self->set = items_open(&request, error);
    return self->set != NULL;
}

bool plan_bind(plan *self, char *const *metrics, GError **error) {
    self->scheme = scheme_new(self->task, metrics, self->request->servers.judge.model, error);
    if (!self->scheme)
        return false;
    return !self->set || items_choose(self->set, wanted_fields(self) & ~output_only, error);
}

static bool narrow_keys(void *keys, const struct item *item, GError **error G_GNUC_UNUSED) {
    choices_narrow(item->row.fields[TM_CHOICES], item->row.fields[TM_REFERENCE], keys);
    return true;
}

/* Finds out how the references name choices, from every item, so that --limit changes none. */
static bool survey_keys(plan *self, GError **error) {
    key_readings *keys = &self->scheme->keys;
    if (task_has_choices(self->task))
        return !(items_fields(self->set) & TM_ROLE(TM_REFERENCE)) ||
               (items_index(self->set, 0, error) &&
                choices_survey(self->task, self->set, keys, error));
    if (!scheme_reads_keys(self->scheme, items_fields(self->set) | TM_ROLE(TM_LOGLIKELIHOODS)))
        return true;
    *keys = KEY_ANY_WAY;
    return items_index(self->set, 0, error) && items_each(self->set, narrow_keys, keys, error);
}

/* Leaves out the items that a scorer cannot pass on this host. With a limit, it looks at no more
 * of them than fill that. */
static bool keep_runnable(plan *self, GError **error) {
    size_t total = items_count(self->set), limit = self->request->selection.limit;
    size_t seen = 0, kept = 0, wanted = limit ? limit : total;
    g_autofree bool *unfit = g_new0(bool, total);
    g_autofree size_t *positions = g_new(size_t, total);
    while (seen < total && kept < wanted) {
        size_t count = MIN(wanted - kept, total - seen);
        for (size_t i = 0; i < count; i++)
            positions[i] = seen++;
        for (size_t k = 0; k < self->scheme->scorers->len; k++) {
            const struct scorer *each = scheme_scorer(self->scheme, k);
            if (each->state && each->kind->sift &&
                !each->kind->sift(each->state, positions, count, unfit, error))
                return false;
        }
        for (size_t i = 0; i < count; i++)
            kept += !unfit[positions[i]];
    }
    if (kept == 0)
        return bad_input(error, "%s: no item can run here; leave out --runnable to see why",
                         self->task->name);
    if (kept < seen && !self->request->quiet)
        warn("%s: --runnable leaves out %zu of %zu items, so this is not the whole task's score",
             self->task->name, seen - kept, seen);
    if (kept < seen)
        items_drop(self->set, unfit);
    return true;
}

bool request_check(const struct request *self, GError **error) {
    if (self->selection.limit && self->selection.slice)
        return bad_input(error, "--limit takes the first items and --sample takes random ones; "
                                "choose one");
    return check_on_error(self->on_error, error);
}

plan *plan_new(task *loaded, const struct request *request, GError **error) {
    g_autoptr(plan) self = g_new0(plan, 1);
    self->request = request;
    self->task = loaded;
    if (!request_check(request, error))
        return NULL;
    if (!loaded->text)
        return g_steal_pointer(&self);

    if (!plan_bind(self, loaded->metrics, error) ||
        !plan_open_items(self, wanted_fields(self) & ~output_only, error))
        return NULL;
    if (request->selection.limit && !request->quiet)
        warn_of_narrow_limit((struct item_walk){self->set}, request->selection.limit, loaded->name);
    if (!conversation_survey_references(loaded, self->set, error) || !survey_keys(self, error))
        return NULL;
    size_t jobs = request->jobs ? request->jobs : tm_usable_cores();
    self->context =
        (struct scorer_context){loaded, self->set,      &request->servers, &request->code,
                                jobs,   request->quiet, request->resume};
    bool awaits_judge = request->writes_batch && plan_has_judge(self) &&
                        !request->servers.judge.model && !request->code.runnable;
    if (plan_has_scorers(self) && !awaits_judge &&
        (!items_index(self->set, 0, error) ||
         !scheme_open_scorers(self->scheme, &self->context, error)))
        return NULL;
    if (request->code.runnable && plan_has_scorers(self) && !keep_runnable(self, error))
        return NULL;
    /* Listed requests were built under the limit, so what lies past it is not known. */
    size_t size = MAX(loaded->listed ? 0 : request->selection.limit, request->selection.slice);
    self->takes_all = size && self->set && slice_is_whole(self->set, size);
    return g_steal_pointer(&self);
}

void plan_free(plan *self) {
    g_clear_pointer(&self->scheme, scheme_free);
    g_clear_pointer(&self->set, items_free);
    g_clear_pointer(&self->drawn, g_array_unref);
    json_decref(self->rescore);
    task_free(self->task);
    g_free(self);
}

/* ---- Items ---------------------------------------------------------------------------------- */

/* New: the positions that a selection's shards cover between them. */
static GArray *all_selected(const plan *self, struct selection selection) {
    if (selection.slice)
        return slice_take(self->drawn, selection.slice);
    size_t count = items_count(self->set);
    /* Listed requests were built under the limit, which holds for each task of a group. */
    if (selection.limit && !self->task->listed)
        count = MIN(selection.limit, count);
    GArray *positions = g_array_sized_new(false, false, sizeof(size_t), (guint)count);
    for (size_t position = 0; position < count; position++)
        g_array_append_val(positions, position);
    return positions;
}

bool selection_check(struct selection selection, size_t total, GError **error) {
    return selection.shard.index < total ||
           bad_input(error, "shard %zu of %zu has no items; use at most %zu shards",
                     selection.shard.index, selection.shard.count, total);
}

GArray *plan_select(const plan *self, struct selection selection, GError **error) {
    if (!items_index(self->set, selection.limit, error) ||
        (selection.slice && !self->drawn->len &&
         !slice_draw((struct item_walk){self->set}, self->drawn, error)))
        return NULL;
    g_autoptr(GArray) positions = all_selected(self, selection);
    if (!selection_check(selection, positions->len, error))
        return NULL;
    size_t *list = (size_t *)positions->data, kept = 0, step = MAX(selection.shard.count, 1);
    for (size_t place = selection.shard.index; place < positions->len; place += step)
        list[kept++] = list[place];
    return g_array_set_size(g_steal_pointer(&positions), (guint)kept);
}

struct items_sum plan_sum_items(const plan *self, struct selection selection) {
    g_autoptr(GArray) positions = all_selected(self, selection);
    struct items_sum sum = {0};
    for (size_t i = 0; i < positions->len; i++)
        items_sum_add(&sum, items_digest(self->set, g_array_index(positions, size_t, i)));
    return sum;
}

char *plan_items_digest(const plan *self, struct items_sum sum) {
    static const int scored_fields[] = {TM_REFERENCE, TM_RELEVANT, TM_TEXT, TM_VECTOR, TM_SOURCE};
    /* A field under its usual name is the same whether or not it was named, or read. */
    g_autoptr(json_t) paths = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(scored_fields); i++) {
        const char *path = self->task->item_fields.paths[scored_fields[i]];
        if (path && !items_is_usual_field(self->set, scored_fields[i]))
            json_object_set_new(paths, field_name(scored_fields[i]), json_string(path));
    }
    const struct choice_spec *choices = &self->task->choices;
    if (choices->reference)
        json_object_set_new(paths, "form", json_pack("[is?]", choices->reference, choices->labels));
    g_autoptr(json_t) parts =
        json_pack("[I O?]", (json_int_t)(sum.sum >> 1), json_object_size(paths) ? paths : NULL);
    return json_digest(parts);
}

/* ---- Scorers and metrics -------------------------------------------------------------------- */

bool plan_check(const plan *self, field_set output_fields, size_t samples, GError **error) {
    struct meter_request request = {output_fields | items_fields(self->set), samples, .jobs = 1};
    int lacking = FIELD_COUNT;
    g_autoptr(statistics) trial = meters_new(self->scheme, request, &lacking, error);
    if (!(TM_ROLE(lacking) & ITEM_FIELDS))
        return trial != NULL;
    g_clear_error(error);
    return row_file_fail_lacking(items_file(self->set), lacking, error);
}

bool plan_try_scorers(const plan *self, struct trial trial, GError **error) {
    for (size_t i = 0; i < self->scheme->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(self->scheme, i);
        if (each->state && each->kind->check && !each->kind->check(each->state, trial, error))
            return false;
    }
    return true;
}

bool plan_prepare_scorers(const plan *self, GError **error) {
    if (!self->task->text || !plan_is_slow(self))
        return true;
    g_autoptr(GArray) chosen = plan_select(self, self->request->selection, error);
    return chosen &&
           plan_try_scorers(
               self, (struct trial){(const size_t *)chosen->data, .selected = chosen->len}, error);
}

void plan_offer(const plan *self, size_t position, const char *output) {
    for (size_t i = 0; i < self->scheme->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(self->scheme, i);
        const extractor *extract = self->scheme->extractors->pdata[each->sees];
        /* What an extractor would make of it is left for scoring, off the network's thread. */
        if (each->state && each->kind->offer && !extract->kind->find)
            each->kind->offer(each->state, position, output);
    }
}

bool plan_has_judge(const plan *self) {
    for (size_t i = 0; i < self->scheme->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(self->scheme, i);
        if (each->is_marked && each->kind->asks_endpoint)
            return true;
    }
    return false;
}

bool plan_is_slow(const plan *self) {
    for (size_t i = 0; i < self->scheme->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(self->scheme, i);
        if (each->is_marked && !each->kind->is_quick)
            return true;
    }
    return false;
}

bool plan_has_scorers(const plan *self) {
    for (size_t i = 0; i < self->scheme->scorers->len; i++)
        if (scheme_scorer(self->scheme, i)->is_marked)
            return true;
    return false;
}
