#include "data/derivation.h"

#include "base/terminal.h"
#include "data/jq_programs.h"

enum { SHOWN_CHARACTERS = 200 };

struct derivation {
    struct expressions source;
    jq_programs *programs; /* one for each expression */
};

static const char *describe(const struct expression *self, arena *memory) {
    if (self->field)
        return arena_printf(memory, "the derived field '%s'", self->field);
    return self->place.path ? "`where`" : "--where";
}

derivation *derivation_new(struct expressions source, GError **error) {
    g_auto(arena) memory = {0};
    size_t count = source.fields + source.filters, faulty = 0;
    const char **texts = arena_new(&memory, const char *, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = source.list[i].text;
    jq_programs *programs = jq_programs_new(texts, count, &faulty, error);
    if (!programs) {
        g_prefix_error(error, "%s is not valid jq: ", describe(&source.list[faulty], &memory));
        place_locate(source.list[faulty].place, error);
        return NULL;
    }
    return g_memdup2(&(derivation){source, programs}, sizeof(derivation));
}

void derivation_free(derivation *self) {
    jq_programs_free(self->programs);
    g_free(self);
}

static const value *evaluate(derivation *self, size_t which, const value *record,
                             struct record_origin origin, arena *memory, GError **error) {
    const value *result = jq_programs_run(self->programs, which, record, origin.stem,
                                          origin.text_cells, memory, error);
    if (!result)
        g_prefix_error(error, "%s ", describe(&self->source.list[which], memory));
    return result;
}

/* New: a value as a message shows it. */
static char *show(const value *shown) {
    g_autoptr(GString) json = g_string_new(NULL);
    value_append_json(json, shown);
    return shorten(json->str, SHOWN_CHARACTERS);
}

/* Whether a filter may read one of the fields from `first` on. */
static bool may_read(const derivation *self, const struct expression *filter, size_t first) {
    for (size_t i = first; i < self->source.fields; i++)
        if (strstr(filter->text, self->source.list[i].field))
            return true;
    return false;
}

/* Applies the filters that need no more than the first `derived` fields. */
static bool filter_record(derivation *self, const value *record, size_t derived,
                          struct record_origin origin, arena *memory, bool *kept, GError **error) {
    const struct expressions *source = &self->source;
    *kept = true;
    for (size_t i = source->fields; *kept && i < source->fields + source->filters; i++) {
        if (may_read(self, &source->list[i], derived))
            continue;
        const value *verdict = evaluate(self, i, record, origin, memory, error);
        if (!verdict)
            return false;
        /* To jq any text or number is true, so a slip such as = for == would keep every row. */
        if (verdict->kind != VALUE_FLAG && verdict->kind != VALUE_NULL) {
            g_autofree char *shown = show(verdict);
            return bad_input(error,
                             "%s must give true or false, as in .level == 3, but it gives %s",
                             describe(&source->list[i], memory), shown);
        }
        *kept = verdict->kind == VALUE_FLAG && verdict->flag;
    }
    return true;
}

const value *derivation_apply(derivation *self, const value *record, struct record_origin origin,
                              arena *memory, bool *kept, GError **error) {
    const struct expressions *source = &self->source;
    g_autoptr(GError) failure = NULL;
    size_t derived = 0;
    for (; derived < source->fields; derived++) {
        const value *result = evaluate(self, derived, record, origin, memory, &failure);
        if (!result)
            break;
        record = value_with(memory, record, source->list[derived].field, result);
    }
    if (!filter_record(self, record, derived, origin, memory, kept, failure ? NULL : error) &&
        !failure)
        return NULL;
    /* A filter may be there to leave out the very rows that no field can be derived from. */
    if (failure && *kept) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    for (; derived < source->fields; derived++)
        record = value_with(memory, record, source->list[derived].field, &value_null);
    return record;
}

bool derivation_fail_none_kept(const derivation *self, const char *name, const value *first,
                               GError **error) {
    g_auto(arena) memory = {0};
    g_autofree char *shown = show(first);
    const struct expression *last =
        &self->source.list[self->source.fields + self->source.filters - 1];
    return bad_input(error, "%s keeps no row of %s, whose first is %s", describe(last, &memory),
                     name, shown);
}
