#include "cli/suite/gate_scopes.h"

struct scope {
    struct suite_key key; /* zeroed for the command line's */
    struct gate_options gates;
    json_t *planned;
    GPtrArray *summaries;
};

struct gate_scopes {
    GPtrArray *scopes;     /* the command line's is first */
    GPtrArray *regressing; /* the summaries that --fail-on-regression watches */
    arena memory;
};

static void scope_free(void *data) {
    struct scope *self = data;
    g_ptr_array_unref(self->gates.min);
    g_ptr_array_unref(self->gates.max);
    json_decref(self->planned);
    g_ptr_array_unref(self->summaries);
    g_free(self);
}

static struct scope *add_scope(gate_scopes *self, struct suite_key key, struct gate_options gates) {
    struct scope *made = g_new(struct scope, 1);
    *made = (struct scope){key,
                           {g_ptr_array_ref(gates.min), g_ptr_array_ref(gates.max)},
                           json_object(),
                           g_ptr_array_new()};
    g_ptr_array_add(self->scopes, made);
    return made;
}

gate_scopes *gate_scopes_new(const struct gate_options *typed) {
    gate_scopes *self = g_new(gate_scopes, 1);
    *self = (gate_scopes){g_ptr_array_new_with_free_func(scope_free), g_ptr_array_new()};
    add_scope(self, (struct suite_key){0}, *typed);
    return self;
}

void gate_scopes_free(gate_scopes *self) {
    g_ptr_array_unref(self->scopes);
    g_ptr_array_unref(self->regressing);
    arena_release(&self->memory);
    g_free(self);
}

static struct scope *scope_of(gate_scopes *self, const struct suite_key *key) {
    for (guint i = 0; i < self->scopes->len; i++) {
        struct scope *each = self->scopes->pdata[i];
        if (each->key.layer == key->layer && each->key.spec == key->spec)
            return each;
    }
    g_autoptr(GPtrArray) min = g_ptr_array_new(), max = g_ptr_array_new();
    struct run_options read = {.gates = {min, max}};
    suite_key_store(key, &read, &self->memory, NULL);
    return add_scope(self, *key, read.gates);
}

/* New. */
static GPtrArray *scopes_watching(gate_scopes *self, const assignment *given) {
    GPtrArray *scopes = g_ptr_array_new();
    g_ptr_array_add(scopes, self->scopes->pdata[0]);
    for (guint i = 0; i < given->gates->len; i++)
        g_ptr_array_add(scopes, scope_of(self, &g_array_index(given->gates, struct suite_key, i)));
    return scopes;
}

void gate_scopes_plan(gate_scopes *self, const assignment *given, const GPtrArray *plans) {
    g_autoptr(GPtrArray) scopes = scopes_watching(self, given);
    g_autoptr(json_t) planned = planned_metrics(plans);
    const char *task_name;
    json_t *names;
    for (guint i = 0; i < scopes->len; i++) {
        json_t *all = ((struct scope *)scopes->pdata[i])->planned;
        json_object_foreach (planned, task_name, names)
            if (json_array_extend(json_object_get(all, task_name), names) != 0)
                json_object_set_new(all, task_name, json_copy(names));
    }
}

void gate_scopes_validate(const gate_scopes *self, problems *found) {
    for (guint i = 0; i < self->scopes->len; i++) {
        const struct scope *each = self->scopes->pdata[i];
        GError *error = NULL;
        if (!gates_validate(&each->gates, each->planned, &error) && each->key.layer)
            suite_key_locate(&each->key, &error);
        problems_add(found, NULL, &error);
    }
}

void gate_scopes_watch(gate_scopes *self, const assignment *given, summary *result) {
    g_autoptr(GPtrArray) scopes = scopes_watching(self, given);
    for (guint i = 0; i < scopes->len; i++)
        g_ptr_array_add(((struct scope *)scopes->pdata[i])->summaries, result);
    if (given->options.fail_on_regression)
        g_ptr_array_add(self->regressing, result);
}

bool gate_scopes_check(const gate_scopes *self, GError **error) {
    g_auto(problems) failed = {0};
    GError *cause = NULL;
    for (guint i = 0; i < self->scopes->len; i++) {
        const struct scope *each = self->scopes->pdata[i];
        if (!gates_check(&each->gates, each->summaries, &cause) && each->key.layer)
            suite_key_locate(&each->key, &cause);
        problems_add(&failed, NULL, &cause);
    }
    against_check(self->regressing, &cause);
    problems_add(&failed, NULL, &cause);
    return problems_raise(&failed, NULL, error);
}
