#include "task/suite.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/task_names.h"
#include "data/data_files.h"

enum { LONGEST_SPELT_VALUE = 24 };

bool layer_owns_key(const struct layer *self, const char *key) {
    static const char *const of_task[] = {"task", "name", NULL};
    static const char *const of_top[] = {"name", "description", "tasks", "models", NULL};
    return self->kind != LAYER_MODEL &&
           g_strv_contains(self->kind == LAYER_TASK ? of_task : of_top, key);
}

const char *layer_path(const struct layer *self, const char *path, arena *memory) {
    g_autofree char *folder = g_path_get_dirname(self->keys.file);
    bool stays = g_path_is_absolute(path) || is_address(path) || g_str_equal(folder, ".");
    return arena_printf(memory, "%s%s%s", stays ? "" : folder, stays ? "" : "/", path);
}

static void clear_task(void *element) {
    g_ptr_array_unref(((struct suite_task *)element)->layers);
}

void suite_free(suite *self) {
    g_array_unref(self->tasks);
    g_array_unref(self->models);
    json_decref(self->files);
    arena_release(&self->memory);
    g_free(self);
}

/* Its content is NULL where there is no such file, or one that could be read only once, as a pipe;
 * and where it is malformed, which sets the error. */
static struct section peek(suite *self, const char *file, GError **error) {
    bool is_there = task_builtin_text(file) || g_file_test(file, G_FILE_TEST_IS_REGULAR);
    json_t *lines = json_object(), *content = is_there ? task_peek(file, lines, error) : NULL;
    json_array_append_new(self->files, lines);
    json_array_append_new(self->files, content);
    return (struct section){content, "", file, lines};
}

static const struct layer *new_layer(suite *self, enum layer_kind kind, struct section keys) {
    struct layer *made = arena_new(&self->memory, struct layer, 1);
    *made = (struct layer){kind, keys};
    return made;
}

/* ---- Tasks ---------------------------------------------------------------------------------- */

static void add_task(suite *self, struct suite_task made, const json_t *content,
                     GPtrArray *layers) {
    made.own_name = content ? json_text_at(content, "name") : made.file;
    made.variants = json_object_get(content, "variants");
    made.layers = g_ptr_array_copy(layers, NULL, NULL);
    g_array_append_val(self->tasks, made);
}

static bool add_tasks(suite *self, const struct layer *top, GPtrArray *layers, GError **error);

static bool add_inner_suite(suite *self, const struct layer *entry, struct section inner,
                            GPtrArray *layers, GError **error) {
    const struct section *keys = &entry->keys;
    for (guint i = 0; i < layers->len; i++) {
        const char *outer = ((const struct layer *)layers->pdata[i])->keys.file;
        if (g_str_equal(outer, inner.file) || file_is_same(outer, inner.file))
            return section_fail(keys, "", error, "the suite %s lists itself", inner.file);
    }
    if (json_object_get(inner.content, "models"))
        return section_fail(keys, "", error,
                            "%s has `models` of its own, so name it on the command line",
                            inner.file);
    if (json_object_get(keys->content, "name"))
        return section_fail(keys, "name", error, "`name` renames one task, and %s is a suite",
                            inner.file);
    return add_tasks(self, new_layer(self, LAYER_INNER_TOP, inner), layers, error);
}

static bool add_entry(suite *self, const struct layer *entry, GPtrArray *layers, GError **error) {
    const struct section *keys = &entry->keys;
    const char *written = json_text_at(keys->content, json_is_string(keys->content) ? "" : "task");
    const char *name = json_text_at(keys->content, "name");
    if (!written || !*written)
        return section_fail(keys, "", error,
                            "each of `tasks` is a task's name or file, or a mapping that has that "
                            "as `task`, such as {task: gsm8k, limit: 100}");
    if (json_object_get(keys->content, "name") && (!name || !*name))
        return section_fail(keys, "name", error, "'name' must be text");
    if (json_array_size(self->files) / 2 > LIMIT_SUITE_RUNS)
        return section_fail(keys, "", error, "more than %d tasks", LIMIT_SUITE_RUNS);
    bool is_of_lm_eval = g_str_has_prefix(written, "lm-eval:");
    if (is_of_lm_eval && g_regex_match_simple("\\.ya?ml\\z", written, 0, 0))
        return section_fail(keys, "", error,
                            "a suite may not name a file for lm-eval, which would run its Python "
                            "outside the sandbox; list the task's name, and give its folder with "
                            "--include-path");
    const char *path = layer_path(entry, written, &self->memory);
    bool is_path = strpbrk(written, "./") || g_file_test(path, G_FILE_TEST_IS_REGULAR);
    bool is_name = task_builtin_text(written) || is_of_lm_eval;
    struct section file = peek(self, is_path && !is_name ? path : written, NULL);
    if (is_suite(file.content))
        return add_inner_suite(self, entry, file, layers, error);
    add_task(
        self,
        (struct suite_task){file.file, written, .name = name, .place = section_place(keys, "")},
        file.content, layers);
    return true;
}

/* `layers` is a stack, which is left as it was. */
static bool add_tasks(suite *self, const struct layer *top, GPtrArray *layers, GError **error) {
    struct section list = section_child(&top->keys, "tasks", &self->memory);
    if (!json_array_size(list.content))
        return section_fail(&list, "", error, "`tasks` must be a list, such as [gsm8k, ifeval]");
    g_ptr_array_add(layers, (void *)top);
    for (size_t i = 0; i < json_array_size(list.content); i++) {
        const struct layer *entry =
            new_layer(self, LAYER_TASK, section_member(&list, i, &self->memory));
        g_ptr_array_add(layers, (void *)entry);
        if (!add_entry(self, entry, layers, error))
            return false;
        g_ptr_array_remove_index(layers, layers->len - 1);
    }
    g_ptr_array_remove_index(layers, layers->len - 1);
    return true;
}

static const json_t *entry_of(const struct suite_task *listed) {
    return ((const struct layer *)listed->layers->pdata[listed->layers->len - 1])->keys.content;
}

static bool are_namesakes(const struct suite_task *one, const struct suite_task *other) {
    return !json_object_get(entry_of(other), "name") && g_str_equal(one->file, other->file);
}

/* A task that is listed again is named for the keys that set its entry apart. */
static const char *telling_name(suite *self, struct suite_task *listed) {
    /* These show in a run's name already. */
    static const char *const naming[] = {"task", "variant", "outputs", "model", NULL};
    g_autoptr(GString) name = g_string_new(listed->own_name);
    const char *key, *mark = VARIANT_MARK;
    json_t *given, *telling = json_object();
    json_array_append_new(self->files, telling);
    listed->telling = telling;
    json_object_foreach ((json_t *)entry_of(listed), key, given) {
        bool differs = false;
        for (guint i = 0; i < self->tasks->len; i++) {
            const struct suite_task *other = &g_array_index(self->tasks, struct suite_task, i);
            differs |= are_namesakes(listed, other) &&
                       !json_equal(given, json_object_get(entry_of(other), key));
        }
        if (!differs || g_strv_contains(naming, key))
            continue;
        g_autofree char *text = json_to_text(given), *digest = json_digest(given);
        bool is_plain =
            strlen(text) <= LONGEST_SPELT_VALUE && g_regex_match_simple("^[-\\w.]+\\z", text, 0, 0);
        g_string_append_printf(name, "%s%s-%.*s", mark, key, is_plain ? LONGEST_SPELT_VALUE : 6,
                               is_plain ? text : digest);
        mark = "+";
        json_object_set(telling, key, given);
    }
    return arena_copy(&self->memory, name->str, name->len);
}

/* ---- Models --------------------------------------------------------------------------------- */

static bool add_models(suite *self, GError **error) {
    struct section all = section_child(&self->top->keys, "models", &self->memory);
    size_t count = json_array_size(all.content) + json_object_size(all.content);
    g_autofree const char **names = json_keys(all.content);
    bool is_list = json_is_array(all.content), is_sound = count || !all.content;
    struct section each = all;
    for (size_t i = 0; is_sound && i < count; i++) {
        each = is_list ? section_member(&all, i, &self->memory)
                       : section_child(&all, names[i], &self->memory);
        struct suite_model made = {is_list ? json_string_value(each.content) : names[i],
                                   {LAYER_MODEL, each}};
        is_sound = made.name && *made.name &&
                   (is_list || json_is_object(each.content) || json_is_null(each.content));
        g_array_append_val(self->models, made);
    }
    return is_sound || section_fail(&each, "", error,
                                    "`models` gives each model's name and options, such as {small: "
                                    "{base_url: URL}}, or is a list of names");
}

suite *suite_load(const char *name, GError **error) {
    g_autoptr(suite) self = g_new(suite, 1);
    *self = (suite){.tasks = g_array_new(false, false, sizeof(struct suite_task)),
                    .models = g_array_new(false, false, sizeof(struct suite_model)),
                    .files = json_array()};
    g_array_set_clear_func(self->tasks, clear_task);
    g_autoptr(GPtrArray) layers = g_ptr_array_new();
    g_autoptr(GError) malformed = NULL;
    struct section file = peek(self, name, &malformed);
    if (malformed) {
        g_propagate_error(error, g_steal_pointer(&malformed));
        return NULL;
    }
    self->name = json_text_at(file.content, "name");
    self->description = json_text_at(file.content, "description");
    if (!is_suite(file.content)) {
        add_task(self, (struct suite_task){name, name}, file.content, layers);
    } else {
        self->top = new_layer(self, LAYER_TOP, file);
        if (!add_tasks(self, self->top, layers, error) || !add_models(self, error))
            return NULL;
    }
    for (guint i = 0; i < self->tasks->len; i++) {
        struct suite_task *each = &g_array_index(self->tasks, struct suite_task, i);
        if (!each->name)
            each->name = self->top ? telling_name(self, each) : each->own_name;
    }
    return g_steal_pointer(&self);
}
