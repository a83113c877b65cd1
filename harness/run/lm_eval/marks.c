#include "run/lm_eval/marks.h"

#include <math.h>

struct marker {
    lm_eval_child *child;
    size_t run;           /* its number there */
    arena memory;         /* holds what follows */
    const value *figures; /* {metrics, groups} */
    const value **marks;  /* for each item */
};

/* ---- The scorer ----------------------------------------------------------------------------- */

static bool copy_marks(void *state, const struct marking *batch, size_t count,
                       arena *memory G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    const struct marker *self = state;
    for (const struct marking *each = batch; each < batch + count; each++) {
        const value *given = self->marks[each->sample->item->position];
        *each->mark = (struct mark){.parts = value_get(given, "parts"),
                                    .answer = value_get(given, "answer"),
                                    .detail = value_text(value_get(given, "detail")),
                                    .error = value_text(value_get(given, "error"))};
    }
    return true;
}

/* Each group gets all of the tool's figures for it. One keeps its interval where the library came
 * to the same value. */
static void state_groups(const value *groups, summary *result) {
    if (groups->size && !result->groups)
        result->groups = json_object();
    for (size_t i = 0; i < groups->size; i++) {
        const value *values = value_get(&groups->members[i], "values");
        const json_t *own = json_at(json_object_get(result->groups, groups->keys[i]), "metrics");
        json_t *metrics = json_object();
        for (size_t k = 0; k < values->size; k++) {
            double figure = value_number(&values->members[k]);
            json_t *score = json_object_get(own, values->keys[k]);
            bool agrees =
                fabs(number_or_nan(json_at(score, "value")) - figure) <= 1e-6 * fabs(figure);
            score = agrees ? json_copy(score) : json_pack("{sn sn}", "stderr", "ci95");
            json_object_set_new(score, "value", json_finite(figure));
            json_object_set_new(metrics, values->keys[k], score);
        }
        json_object_set_new(result->groups, groups->keys[i],
                            json_pack("{so so}", "n",
                                      value_to_json(value_get(&groups->members[i], "n")), "metrics",
                                      metrics));
    }
}

static bool end(void *state, summary *result, GError **error G_GNUC_UNUSED) {
    struct marker *self = state;
    if (result)
        state_groups(value_get(self->figures, "groups"), result);
    arena_release(&self->memory);
    return true;
}

static void close_marker(void *state) {
    struct marker *self = state;
    lm_eval_child_release(self->child);
    arena_release(&self->memory);
    g_free(self);
}

static const struct scorer_kind lm_eval_scorer = {.name = "lm-eval",
                                                  .role = TM_SCORE,
                                                  .is_quick = true,
                                                  .score = copy_marks,
                                                  .end = end,
                                                  .close = close_marker};

/* ---- Its metrics ---------------------------------------------------------------------------- */

/* Binds one of a list of {name, metric, stated}. */
static void bind_figure(scheme *rules, const json_t *figure) {
    const char *name = json_text_at(figure, "name");
    size_t position = rules->bindings->len;
    bind_part(rules, position, name, 0, (struct scorer_part){name, PART_NUMBER});
    struct binding *bound = &g_array_index(rules->bindings, struct binding, position);
    bound->metric = g_intern_string(json_text_at(figure, "metric"));
    bound->stated = json_incref(json_at(figure, "stated"));
}

/* Makes these the plan's metrics, or those of them that -m names. */
static bool bind_figures(const plan *self, const json_t *figures, GError **error) {
    g_array_set_size(self->scheme->bindings, 0);
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    size_t index;
    const json_t *figure;
    json_array_foreach (figures, index, figure) {
        g_strv_builder_add(known, json_text_at(figure, "name"));
        if (!self->task->metrics)
            bind_figure(self->scheme, figure);
    }
    g_auto(GStrv) names = g_strv_builder_end(known);
    for (char **name = self->task->metrics; name && *name; name++) {
        if (!(figure = json_list_find(figures, "name", *name))) {
            fail_unknown(error, "metric", *name, (const char *const *)names);
            g_prefix_error(error, "%s: ", self->task->name);
            return false;
        }
        bind_figure(self->scheme, figure);
    }
    return *names || bad_input(error, "%s gives no figures", self->task->name);
}

bool lm_eval_adopt(plan *self, lm_eval_child *child, const json_t *described, GError **error) {
    struct marker *state = g_new(struct marker, 1);
    *state = (struct marker){g_rc_box_acquire(child), child->runs++};
    g_autofree char *digest = json_digest(json_at(described, "definition"));
    g_autofree char *origin =
        g_strdup_printf("lm-eval:%s:%.8s", json_text_at(described, "definition.lm_eval"), digest);
    scheme_adopt_scorer(self->scheme, &lm_eval_scorer, lm_eval_scorer.name, state, origin);
    return bind_figures(self, json_at(described, "metrics"), error);
}

/* ---- Marking -------------------------------------------------------------------------------- */

/* New: what bridge.py reads of each of an item's lines, or null if any is lacking. */
static json_t *replies_to(size_t position, const output_log *log, output_index *index,
                          GError **error) {
    static const char *const keys[] = {"prediction", "loglikelihoods", "greedy", "logprobs",
                                       "reasoning"};
    if (output_index_sample(index, position, 0) != OUTPUT_STORED)
        return json_null();
    g_auto(arena) memory = {0};
    size_t count = 0;
    const struct log_place *places = output_index_places(index, position, 0, &memory, &count);
    g_autoptr(json_t) replies = json_array();
    for (size_t i = 0; i < count; i++) {
        struct log_line line;
        if (!output_log_read(log, places[i], &memory, &line, error))
            return NULL;
        json_t *reply = json_object();
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            if (value_get(line.content, keys[k]))
                json_object_set_new(reply, keys[k],
                                    value_to_json(value_get(line.content, keys[k])));
        json_array_append_new(replies, reply);
    }
    return g_steal_pointer(&replies);
}

static bool exchange_marks(const plan *self, const output_log *log, output_index *index,
                           GError **error) {
    struct marker *state = scheme_scorer(self->scheme, 0)->state;
    size_t count = items_count(self->set);
    if (!lm_eval_send(state->child, json_pack("{sI}", "mark", (json_int_t)state->run), error))
        return false;
    for (size_t position = 0; position < count; position++) {
        json_t *replies = replies_to(position, log, index, error);
        if (!replies || !lm_eval_send(state->child, replies, error))
            return false;
    }
    if (!(state->figures = lm_eval_receive(state->child, &state->memory, error)))
        return false;
    const char *failure = value_text(value_get(state->figures, "failure"));
    if (failure)
        return bad_input(error, "%s", failure);
    state->marks = arena_new(&state->memory, const value *, count);
    for (size_t position = 0; position < count; position++)
        if (!(state->marks[position] = lm_eval_receive(state->child, &state->memory, error)))
            return false;
    g_autoptr(json_t) figures = value_to_json(value_get(state->figures, "metrics"));
    return bind_figures(self, figures, error);
}

bool lm_eval_mark(const plan *self, const output_log *log, output_index *index, GError **error) {
    const struct marker *state = scheme_scorer(self->scheme, 0)->state;
    pthread_mutex_lock(&state->child->marking);
    bool marked = exchange_marks(self, log, index, error);
    pthread_mutex_unlock(&state->child->marking);
    return marked;
}
