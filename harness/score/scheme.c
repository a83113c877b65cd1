#include "score/scheme.h"

bool scheme_add_extractor(scheme *self, const struct extract_spec *spec, size_t *index,
                          GError **error) {
    extractor *made = extractor_new(spec, error);
    *index = self->extractors->len;
    if (made)
        g_ptr_array_add(self->extractors, made);
    return made != NULL;
}

/* math_match finds answers in its own way. That way becomes the
 * task's own if nothing else reads the outputs, so that they are searched once. */
static void add_maths_extractor(scheme *self) {
    size_t asked = NO_EXTRACTOR, added = NO_EXTRACTOR;
    bool is_alone = self->scorers->len == 0;
    for (size_t i = 0; i < self->bindings->len; i++)
        is_alone &= binding_reads_maths(scheme_binding(self, i));
    self->maths = NO_EXTRACTOR;
    for (size_t i = 0; i < self->bindings->len; i++) {
        struct binding *each = &g_array_index(self->bindings, struct binding, i);
        if (!binding_reads_maths(each))
            continue;
        if (each->reads != asked) {
            added = asked = each->reads;
            extractor *own = extractor_new_for_maths(self->extractors->pdata[asked]);
            if (own && is_alone)
                g_ptr_array_remove_index(self->extractors, 0);
            if (own) {
                added = self->extractors->len;
                g_ptr_array_add(self->extractors, own);
            }
        }
        each->reads = added;
        self->maths = self->maths == NO_EXTRACTOR ? added : self->maths;
    }
}

static void clear_binding(void *binding) {
    g_free(((struct binding *)binding)->name);
    json_decref(((struct binding *)binding)->stated);
}

scheme *scheme_new(const task *source, char *const *metrics, bool may_judge, GError **error) {
    g_autoptr(scheme) self = g_new0(scheme, 1);
    self->task = source;
    self->extractors = g_ptr_array_new_with_free_func((GDestroyNotify)extractor_free);
    self->scorers = g_array_new(FALSE, FALSE, sizeof(struct scorer));
    self->bindings = g_array_new(FALSE, FALSE, sizeof(struct binding));
    g_array_set_clear_func(self->bindings, clear_binding);
    self->sections = json_array();
    self->fields = TM_ROLE(FIELD_ID) | OPTIONAL_FIELDS;

    size_t first = 0;
    if (!scheme_add_extractor(self, &source->extract, &first, error) ||
        !bind_metrics(self, metrics, may_judge, error))
        return NULL;
    add_maths_extractor(self);

    for (size_t i = 0; i < self->extractors->len; i++)
        if (extractor_is(self->extractors->pdata[i], "letter"))
            self->fields |= TM_ROLE(TM_CHOICES);

    /* The reference tools know nothing of reasoning, so --compat leaves plain text whole. */
    extractor *own = self->extractors->pdata[first];
    bool is_plain = !own->kind->find;
    for (size_t i = 0; i < self->scorers->len; i++)
        is_plain &= scheme_scorer(self, i)->sees != first;
    own->keeps_reasoning |= source->settings.compat && is_plain;
    return g_steal_pointer(&self);
}

bool scheme_open_scorers(scheme *self, struct scorer_context *context, GError **error) {
    for (size_t i = 0; i < self->scorers->len; i++) {
        struct scorer *each = scheme_scorer(self, i);
        if (!each->is_marked)
            continue;
        bool untouched = extractor_is(self->extractors->pdata[each->sees], "none");
        each->state = each->kind->open(&each->spec, untouched, context, error);
        if (!each->state)
            return false;
        g_autoptr(json_t) description = each->kind->describe(each->state);
        g_autofree char *digest = json_digest(description);
        each->origin = g_strdup_printf("%s:%.8s", each->kind->name, digest);
    }
    return true;
}

bool scheme_begin_scorers(const scheme *self, const run_folder *folder, GError **error) {
    for (size_t i = 0; i < self->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(self, i);
        if (each->state && each->kind->begin && !each->kind->begin(each->state, folder, error))
            return false;
    }
    return true;
}

size_t scheme_adopt_scorer(scheme *self, const struct scorer_kind *kind, const char *name,
                           void *state, const char *origin) {
    struct scorer added = {
        kind, {name, kind->name}, .is_marked = true, .state = state, .origin = g_strdup(origin)};
    g_array_append_val(self->scorers, added);
    self->fields |= TM_ROLE(TM_PREDICTION);
    return self->scorers->len - 1;
}

void scheme_free(scheme *self) {
    g_clear_error(&self->stray_key);
    for (size_t i = 0; i < self->scorers->len; i++) {
        struct scorer *each = scheme_scorer(self, i);
        if (each->state)
            each->kind->close(each->state);
        g_free(each->origin);
    }
    g_array_unref(self->scorers);
    g_array_unref(self->bindings);
    g_ptr_array_unref(self->extractors);
    json_decref(self->sections);
    g_free(self);
}

bool scheme_counts_samples(const scheme *self) {
    for (size_t i = 0; i < self->bindings->len; i++)
        if (binding_outer_metric(scheme_binding(self, i))->counts_samples)
            return true;
    return false;
}

bool scheme_reads_keys(const scheme *self, field_set fields) {
    return fields & TM_ROLE(TM_REFERENCE) &&
           (task_has_choices(self->task) || fields & TM_ROLE(TM_CHOICES));
}
