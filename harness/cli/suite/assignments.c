#include "cli/suite/assignments.h"

#include "base/limits.h"
#include "cli/suite/key_consent.h"

#define TASK_AT(from, i) (&g_array_index((from)->tasks, struct suite_task, i))
#define MODEL_AT(from, i) (&g_array_index((from)->models, struct suite_model, i))

/* ---- Reading -------------------------------------------------------------------------------- */

static bool lists_task(const suite *from, const char *name) {
    for (guint i = 0; i < from->tasks->len; i++)
        if (is_called(TASK_AT(from, i), name))
            return true;
    return false;
}

static void check_layer(const suite *from, const struct layer *each, problems *found) {
    suite_keys_check(each, found);
    g_autoptr(GArray) keys = suite_keys_of(each);
    for (guint i = 0; i < keys->len; i++) {
        const struct suite_key *key = &g_array_index(keys, struct suite_key, i);
        g_autofree const char **names = json_keys(suite_key_is_by_task(key) ? key->content : NULL);
        for (const char **name = names; *name; name++) {
            GError *error = NULL;
            if (!lists_task(from, *name) && !bad_input(&error, "'%s' is none of the tasks", *name))
                suite_key_locate(key, &error);
            problems_add(found, NULL, &error);
        }
    }
}

static void check_suite(const suite *from, problems *found) {
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < from->tasks->len; i++) {
        const GPtrArray *layers = TASK_AT(from, i)->layers;
        for (guint k = 0; k < layers->len; k++)
            if (g_hash_table_add(checked, layers->pdata[k]))
                check_layer(from, layers->pdata[k], found);
    }
    for (guint i = 0; i < from->models->len; i++)
        check_layer(from, &MODEL_AT(from, i)->layer, found);
}

/* The command line decides first, and then the suites in their order. */
static void take_command_keys(assignments *self, const suite *from, struct run_options *command) {
    g_autoptr(GArray) keys = suite_keys_of(from->top);
    for (guint i = 0; i < keys->len; i++) {
        const struct suite_key *key = &g_array_index(keys, struct suite_key, i);
        const char *name = key->spec->name;
        bool yields = is_switched_off(command, name) ||
                      (g_str_equal(name, "format") && command->output.json) ||
                      (g_str_equal(name, "json") && command->format);
        struct option_value option = option_find(run_option_groups, command, name);
        if (suite_key_is_for_command(key) && !yields && !option_is_given(&option))
            suite_key_store(key, command, &self->memory, NULL);
    }
}

void assignments_read(assignments *self, struct run_options *command, const GPtrArray *words,
                      problems *found) {
    self->all = g_ptr_array_new_with_free_func((GDestroyNotify)assignment_free);
    self->suites = g_ptr_array_new_with_free_func((GDestroyNotify)suite_free);
    for (guint i = 0; i < words->len; i++) {
        GError *error = NULL;
        suite *made = suite_load(words->pdata[i], &error);
        problems_add(found, NULL, &error);
        if (!made)
            continue;
        g_ptr_array_add(self->suites, made);
        self->has_suite |= made->top != NULL;
        check_suite(made, found);
        if (made->top && !problems_count(found))
            take_command_keys(self, made, command);
    }
}

void assignments_clear(assignments *self) {
    g_clear_pointer(&self->all, g_ptr_array_unref);
    g_clear_pointer(&self->suites, g_ptr_array_unref);
    arena_release(&self->memory);
}

/* ---- Expanding ------------------------------------------------------------------------------ */

struct expansion {
    assignments *made;
    const struct run_options *command;
    bool has_one_task;
    ledger *given;
    problems *found;
};

/* The path that --data gives a task, or NULL. Its own name goes before one that it shares. */
static const char *typed_data(const struct expansion *self, const struct suite_task *listed) {
    const GPtrArray *arguments = self->command->data;
    const char *chosen = NULL, *path = NULL;
    bool is_exact = false;
    for (guint i = 0; i < arguments->len && !is_exact; i++) {
        const char *argument = arguments->pdata[i], *own = self->has_one_task ? argument : NULL;
        for (const char *equals = argument; (equals = strchr(equals, '=')); equals++) {
            g_autofree char *name = g_strndup(argument, (size_t)(equals - argument));
            own = is_called(listed, name) ? equals + 1 : own;
            is_exact |= g_str_equal(name, listed->name);
        }
        if (own && (!chosen || is_exact)) {
            chosen = argument;
            path = own;
        }
    }
    for (guint i = 0; i < arguments->len; i++) {
        GError *complaint = NULL;
        if (arguments->pdata[i] != chosen)
            bad_input(&complaint,
                      "--data %s is for no task; give one for each, as TASK=PATH when there are "
                      "several",
                      (const char *)arguments->pdata[i]);
        ledger_note(self->given, arguments->pdata[i], &complaint);
    }
    return path;
}

/* New: the names of the variants to run, or one NULL for a task that has none. */
static GPtrArray *choose_variants(const struct expansion *self, const assignment *plain) {
    const GPtrArray *wanted = plain->options.variants;
    const struct suite_key *key = assignment_key(plain, "variant");
    g_autofree const char **names = json_keys(plain->task->variants);
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < wanted->len; i++) {
        GError *complaint = NULL;
        const char *name = wanted->pdata[i];
        if (!*names)
            bad_input(&complaint, "--variant has no effect here: %s has no `variants`",
                      plain->task->name);
        else if (!g_strv_contains(names, name))
            fail_unknown(&complaint, "variant", name, names);
        if (complaint && key)
            suite_key_locate(key, &complaint);
        const json_t *member = key ? json_array_get(key->content, i) : NULL;
        ledger_note(self->given, member ? member : key ? key->content : (void *)name, &complaint);
    }
    for (const char **name = names; *name; name++)
        if (g_ptr_array_find_with_equal_func((GPtrArray *)wanted, *name, g_str_equal, NULL))
            g_ptr_array_add(chosen, (void *)*name);
    bool takes_all = !chosen->len;
    for (const char **name = names; takes_all && *name; name++)
        g_ptr_array_add(chosen, (void *)*name);
    if (!chosen->len)
        g_ptr_array_add(chosen, NULL);
    return chosen;
}

/* A model of saved outputs runs only the tasks that it has outputs for. */
static bool sits_out(const assignment *self) {
    return self->model && json_is_object(json_at(self->model->layer.keys.content, "outputs")) &&
           !self->options.outputs->len;
}

/* A --model that has no address was meant to pick one of the suite's. */
static bool check_typed_model(const suite *from, const assignment *plain, GError **error) {
    const struct run_options *options = &plain->options;
    const struct endpoint_options *typed = &options->scoring.request.servers.model;
    if (plain->model || !from->models->len || !typed->model || typed->base_url ||
        options->outputs->len || options->write_batch || options->check)
        return true;
    g_autofree const char **names = g_new0(const char *, from->models->len + 1);
    for (guint i = 0; i < from->models->len; i++)
        names[i] = MODEL_AT(from, i)->name;
    fail_unknown(error, "model", typed->model, names);
    g_prefix_error(error, "without --base-url, --model picks one of the suite's `models`: ");
    return false;
}

static bool assign(const struct expansion *self, const suite *from,
                   const struct run_options *options, const struct suite_task *listed,
                   const struct suite_model *model, GError **error) {
    g_autoptr(assignment) plain = assignment_new(options, listed, model, error);
    if (!plain || !check_typed_model(from, plain, error))
        return false;
    if (sits_out(plain))
        return true;
    g_autoptr(GPtrArray) variants = choose_variants(self, plain);
    if (variants->len > 1 && plain->options.outputs->len)
        return fail_at(listed->place, error,
                       "saved outputs answer one prompt, and %s has %u variants; name theirs with "
                       "--variant",
                       listed->name, variants->len);
    /* A check runs no prompt. */
    for (guint i = 0; i < (options->check ? 1 : variants->len); i++) {
        g_autoptr(assignment) made = assignment_new(options, listed, model, error);
        if (!made || !settle_keys(made, error))
            return false;
        made->options.scoring.task.variant = variants->pdata[i];
        g_ptr_array_add(self->made->all, g_steal_pointer(&made));
    }
    return true;
}

/* New: the models to run, or one NULL where the command line or the suite's top gives the model.
 * A --model that picks one of the suite's is taken out of the options. */
static GPtrArray *choose_models(assignments *self, const suite *from, struct run_options *options) {
    const char **typed = &options->scoring.request.servers.model.model;
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; !options->outputs->len && !options->check && i < from->models->len; i++)
        if (!*typed || g_str_equal(*typed, MODEL_AT(from, i)->name))
            g_ptr_array_add(chosen, MODEL_AT(from, i));
    self->picks_models |= chosen->len < from->models->len;
    if (chosen->len)
        *typed = NULL;
    else
        g_ptr_array_add(chosen, NULL);
    return chosen;
}

static void expand_suite(const struct expansion *self, const suite *from) {
    struct run_options options = *self->command;
    g_autoptr(GPtrArray) models = choose_models(self->made, from, &options);
    for (guint i = 0; i < from->tasks->len; i++) {
        options.scoring.task.data = typed_data(self, TASK_AT(from, i));
        for (guint k = 0; k < models->len; k++) {
            GError *error = NULL;
            bool is_full = self->made->all->len >= LIMIT_SUITE_RUNS;
            if (is_full)
                bad_input(&error, "more than %d runs in one command", LIMIT_SUITE_RUNS);
            else
                assign(self, from, &options, TASK_AT(from, i), models->pdata[k], &error);
            problems_add(self->found, NULL, &error);
            if (is_full)
                return;
        }
    }
}

void assignments_expand(assignments *self, const struct run_options *command, ledger *given,
                        problems *found) {
    const suite *first = self->suites->pdata[0];
    struct expansion work = {self, command, self->suites->len == 1 && first->tasks->len == 1, given,
                             found};
    for (guint i = 0; i < self->suites->len; i++)
        expand_suite(&work, self->suites->pdata[i]);
}
