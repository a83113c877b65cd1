#include "score/open_keys.h"

#include "score/marking.h"

static bool reads_open_keys(const scheme *rules, const struct binding *bound) {
    return binding_mark_role(rules, bound) != TM_ROLE_COUNT &&
           scheme_scorer(rules, bound->scorer)->kind->has_open_keys;
}

bool open_keys_may_expand(const scheme *rules, const struct binding *bound) {
    return reads_open_keys(rules, bound) &&
           g_str_equal(bound->name, scheme_scorer(rules, bound->scorer)->spec.name);
}

bool open_keys_are_pending(const scheme *rules) {
    for (size_t i = 0; i < rules->bindings->len; i++)
        if (open_keys_may_expand(rules, scheme_binding(rules, i)))
            return true;
    return false;
}

/* New: the keys of a scorer's marks, in the order in which they first appear. */
static json_t *keys_of(const struct chunk *chunk, size_t scorer) {
    json_t *keys = json_object();
    for (size_t i = 0; i < chunk->count; i++) {
        const value *parts = chunk->samples[i].marks[scorer].parts;
        for (size_t k = 0; parts && k < parts->size; k++)
            json_object_set_new(keys, parts->keys[k], json_null());
    }
    return keys;
}

static bool is_bound(const scheme *rules, const char *name) {
    for (size_t i = 0; i < rules->bindings->len; i++)
        if (g_str_equal(scheme_binding(rules, i)->name, name))
            return true;
    return false;
}

bool open_keys_bind(scheme *rules, size_t position, size_t scorer, const char *key) {
    const struct scorer *read = scheme_scorer(rules, scorer);
    g_autofree char *name = g_strjoin(".", read->spec.name, key, NULL);
    if (is_bound(rules, name))
        return false;
    bind_part(rules, position, name, scorer, (struct scorer_part){key, PART_NUMBER});
    g_array_index(rules->bindings, struct binding, position).reads = read->sees;
    return true;
}

void open_keys_settle(scheme *rules, const struct chunk *first) {
    for (size_t i = rules->bindings->len; i-- > 0;) {
        if (!open_keys_may_expand(rules, scheme_binding(rules, i)))
            continue;
        size_t index = scheme_binding(rules, i)->scorer, position = i;
        g_autoptr(json_t) found = keys_of(first, index);
        if (json_object_size(found) < 2)
            continue;
        g_array_remove_index(rules->bindings, (guint)i);
        g_autofree const char **keys = json_keys(found);
        for (const char **key = keys; *key; key++)
            position += open_keys_bind(rules, position, index, *key);
    }
}

static const char *explain_lack(const char *scorer, const struct binding *bound,
                                const struct mark *mark, arena *memory) {
    g_autoptr(GString) given = g_string_new(mark->parts ? "" : "one value");
    for (size_t k = 0; mark->parts && k < mark->parts->size; k++)
        g_string_append_printf(given, "%s%s.%s", k ? ", " : "", scorer, mark->parts->keys[k]);
    if (bound->part.key)
        return arena_printf(memory, "the scorer %s gave no %s.%s, but %s", scorer, scorer,
                            bound->part.key, given->str);
    return arena_printf(memory,
                        "%s reads one value, and the scorer gave %s; name those in `metrics`",
                        bound->name, given->str);
}

void open_keys_check(const scheme *rules, struct chunk *chunk) {
    for (size_t i = 0; i < rules->bindings->len; i++) {
        const struct binding *bound = scheme_binding(rules, i);
        if (!reads_open_keys(rules, bound))
            continue;
        const char *scorer = scheme_scorer(rules, bound->scorer)->spec.name;
        for (struct sample *sample = chunk->samples; sample < chunk->samples + chunk->count;
             sample++) {
            const struct mark *mark = &sample->marks[bound->scorer];
            if (sample->status < SAMPLE_ERROR &&
                !(bound->part.key ? value_get(mark->parts, bound->part.key) : mark->value))
                sample_fail(sample, explain_lack(scorer, bound, mark, &chunk->memory),
                            &chunk->memory);
        }
    }
}
