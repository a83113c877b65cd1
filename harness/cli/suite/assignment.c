#include "cli/suite/assignment.h"

enum { SHORTEST_TELLING_VALUE = 4 };

bool is_called(const struct suite_task *listed, const char *name) {
    return g_strv_contains(
        (const char *[]){listed->name, listed->own_name, listed->written, listed->file, NULL},
        name);
}

bool is_switched_off(const struct run_options *command, const char *flag) {
    g_autofree char *word = g_strdup_printf("--%s=false", flag);
    for (int i = 0; i < command->argc; i++)
        if (g_str_equal(command->argv[i], word))
            return true;
    return false;
}

/* Whether one of these has the option, or its rival, with which it could not stand. */
static bool is_settled(GHashTable *settled, const char *option) {
    static const char *const rivals[][2] = {{"limit", "sample"},
                                            {"sample", "limit"},
                                            {"outputs", "model"},
                                            {"model", "outputs"},
                                            {"base-url", "outputs"}};
    bool found = g_hash_table_contains(settled, option);
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        found |= g_str_equal(option, rivals[i][0]) && g_hash_table_contains(settled, rivals[i][1]);
    return found;
}

/* Narrows a mapping by task to this task's path, or to nothing. */
static void pick_own_path(struct suite_key *key, const struct suite_task *listed) {
    const char *name;
    const json_t *path, *paths = key->content;
    key->content = json_object_get(paths, listed->name);
    json_object_foreach ((json_t *)paths, name, path)
        if (!key->content && is_called(listed, name))
            key->content = path;
}

static bool take_key(assignment *self, const struct suite_key *key, GError **error) {
    struct option_value option = option_find(run_option_groups, &self->options, key->spec->name);
    /* A list is the command line's, and other assignments share it. */
    if (key->spec->kind == OPTION_EACH || key->spec->kind == OPTION_LIST)
        g_ptr_array_add(self->lists, *(GPtrArray **)option.value = g_ptr_array_new());
    const char **where = &self->options.scoring.task.where;
    const char *narrower = option.value == where ? g_steal_pointer(where) : NULL;
    if (!suite_key_store(key, &self->options, &self->memory, error))
        return suite_key_locate(key, error);
    if (narrower)
        *where =
            *where ? arena_printf(&self->memory, "(%s\n) and (%s\n)", *where, narrower) : narrower;
    if (option_is_given(&option))
        g_array_append_val(self->keys, *key);
    return true;
}

/* A run's names must stay true to what it is a run of. */
static bool check_names(const assignment *self, const struct suite_key *key, bool is_taken,
                        GError **error) {
    const char *option = key->spec->name;
    bool picks_system = g_str_equal(option, "model") || g_str_equal(option, "outputs");
    const GPtrArray *layers = self->task->layers;
    if (is_taken && picks_system && self->model && key->layer->kind != LAYER_MODEL &&
        !json_is_null(key->content))
        bad_input(error, "it would stand in for each of `models`, under their names; move it into "
                         "the model that it is for");
    else if (!is_taken && key->layer == layers->pdata[layers->len - 1] &&
             json_object_get(self->task->telling, key->name) && !g_str_equal(option, "data"))
        bad_input(error,
                  "the command line would replace this key, for which %s is named; leave that "
                  "option out, or give the entry a `name`",
                  self->task->name);
    else
        return true;
    return suite_key_locate(key, error);
}

/* `settled` has the options that the command line or a higher layer has decided. */
static bool take_layer(assignment *self, const struct layer *from, GHashTable *settled,
                       GError **error) {
    g_autoptr(GArray) keys = suite_keys_of(from);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (guint i = 0; i < keys->len; i++) {
        struct suite_key key = g_array_index(keys, struct suite_key, i);
        const char *option = key.spec->name;
        if (suite_key_is_by_task(&key))
            pick_own_path(&key, self->task);
        if (g_str_equal(option, "min") || g_str_equal(option, "max")) {
            g_array_append_val(self->gates, key);
        } else if (key.content && !suite_key_is_for_command(&key)) {
            bool is_taken = !is_switched_off(&self->options, option) &&
                            (!is_settled(settled, option) || g_str_equal(option, "where"));
            if (!check_names(self, &key, is_taken, error) ||
                (is_taken && !take_key(self, &key, error)))
                return false;
            if (is_taken)
                g_ptr_array_add(taken, (void *)option);
        }
    }
    for (guint i = 0; i < taken->len; i++)
        g_hash_table_add(settled, taken->pdata[i]);
    return true;
}

static bool take_layers(assignment *self, GHashTable *settled, GError **error) {
    const GPtrArray *layers = self->task->layers;
    for (enum layer_kind kind = LAYER_TASK; kind <= LAYER_INNER_TOP; kind++) {
        if (kind == LAYER_MODEL && self->model &&
            !take_layer(self, &self->model->layer, settled, error))
            return false;
        for (guint i = 0; i < layers->len; i++) {
            const struct layer *each = layers->pdata[i];
            if (each->kind == kind && !take_layer(self, each, settled, error))
                return false;
        }
    }
    return true;
}

/* A suite's model goes by its key, on the board and unless it says otherwise on its server too. */
static void name_runs(assignment *self) {
    struct run_options *options = &self->options;
    struct endpoint_options *model = &options->scoring.request.servers.model;
    if (self->model && !options->name && options->outputs->len < 2)
        options->name = self->model->name;
    if (self->model && !model->model && !options->outputs->len)
        model->model = self->model->name;
    /* An address on the command line is for the suite's other models. */
    if (assignment_key(self, "outputs") && !assignment_key(self, "base-url"))
        model->base_url = NULL;
    if (!options->scoring.task.name && !g_str_equal(self->task->name, self->task->own_name))
        options->scoring.task.name = self->task->name;
    if (assignment_key(self, "data"))
        options->scoring.task.data = options->data->pdata[0];
}

assignment *assignment_new(const struct run_options *command, const struct suite_task *listed,
                           const struct suite_model *model, GError **error) {
    g_autoptr(assignment) self = g_new(assignment, 1);
    *self =
        (assignment){*command,
                     listed,
                     model,
                     g_array_new(false, false, sizeof(struct suite_key)),
                     g_array_new(false, false, sizeof(struct suite_key)),
                     .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) given = options_given(run_option_groups, &self->options);
    for (guint i = 0; i < given->len; i++)
        g_hash_table_add(settled, (void *)g_array_index(given, struct option_value, i).spec->name);
    if (!command->scoring.task.data)
        g_hash_table_remove(settled, "data");
    if (!take_layers(self, settled, error))
        return NULL;
    name_runs(self);
    return g_steal_pointer(&self);
}

void assignment_free(assignment *self) {
    g_array_unref(self->keys);
    g_array_unref(self->gates);
    g_ptr_array_unref(self->lists);
    arena_release(&self->memory);
    g_free(self);
}

const struct suite_key *assignment_key(const assignment *self, const char *option) {
    for (guint i = 0; i < self->keys->len; i++)
        if (g_str_equal(g_array_index(self->keys, struct suite_key, i).spec->name, option))
            return &g_array_index(self->keys, struct suite_key, i);
    return NULL;
}

/* Where a message first names the key's option or its value, or NULL. */
static const char *mention_of(const struct suite_key *key, const char *message) {
    g_autofree char *flag = g_strconcat("--", key->spec->name, NULL);
    const char *text = json_text_at(key->content, json_is_array(key->content) ? "0" : "");
    const char *by_flag = strstr(message, flag);
    if (by_flag && (by_flag[strlen(flag)] == '-' || g_ascii_isalpha(by_flag[strlen(flag)])))
        by_flag = NULL;
    const char *by_value =
        text && strlen(text) >= SHORTEST_TELLING_VALUE ? strstr(message, text) : NULL;
    return by_flag && (!by_value || by_flag < by_value) ? by_flag : by_value;
}

bool assignment_locate(const assignment *self, GError **error) {
    const struct suite_key *about = NULL;
    const char *first = NULL;
    for (guint i = 0; i < self->keys->len; i++) {
        const struct suite_key *key = &g_array_index(self->keys, struct suite_key, i);
        const char *mention = mention_of(key, (*error)->message);
        if (mention && (!first || mention < first)) {
            first = mention;
            about = key;
        }
    }
    if (about)
        return suite_key_locate(about, error);
    if (self->task->place.path && !strstr((*error)->message, self->task->written))
        g_prefix_error(error, "%s: ", self->task->name);
    return place_locate(self->task->place, error);
}
