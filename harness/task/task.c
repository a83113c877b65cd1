#include "base/limits.h"
#include "base/yaml_text.h"
#include "builtin_tasks.h"
#include "task/loader.h"

#include "base/key_files.h"

#include <math.h>
#include <sys/stat.h>

static const struct key_spec task_keys[] = {
    {"name", KEY_TEXT},
    {"description", KEY_TEXT},
    {"private", KEY_FLAG},
    {"data", KEY_TEXT | KEY_LIST | KEY_MAP},
    {"id", KEY_TEXT},
    {"reference", KEY_TEXT},
    {"source", KEY_TEXT},
    {"group", KEY_TEXT},
    {"pair", KEY_TEXT},
    {"text", KEY_TEXT},
    {"continuation", KEY_TEXT},
    {"system", KEY_TEXT},
    {"prompt", KEY_TEXT},
    {"chat_prompt", KEY_TEXT},
    {"group_prompts", KEY_MAP},
    {"variants", KEY_MAP},
    {"messages", KEY_TEXT},
    {"turns", KEY_TEXT | KEY_LIST},
    {"tools", KEY_TEXT | KEY_LIST},
    {"tool_choice", KEY_TEXT},
    {"schema", KEY_TEXT | KEY_MAP},
    {"fewshot", KEY_MAP},
    {"choices", KEY_TEXT | KEY_LIST | KEY_MAP},
    {"generation", KEY_MAP},
    {"extract", KEY_TEXT | KEY_MAP},
    {"scorers", KEY_MAP},
    {"tests", KEY_MAP},
    {"judge", KEY_TEXT | KEY_MAP},
    {"metrics", KEY_TEXT | KEY_LIST},
    {"stem", KEY_FLAG},
    {"compat", KEY_FLAG},
    {"positive", KEY_TEXT | KEY_NUMBER | KEY_FLAG},
    {"tokenizer", KEY_TEXT},
    {"lowercase", KEY_FLAG},
    {"ter_options", KEY_TEXT | KEY_LIST},
    {"min_grade", KEY_NUMBER},
    {0},
};

static const struct task_options no_options = {
    .settings.min_grade = NAN,
    .num_fewshot = NAN,
    .generation = {.reasoning_tokens = NAN, .temperature = NAN, .top_p = NAN, .seed = NAN},
};

/* ---- Finding and reading the file ---- */

char **task_builtin_names(void) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const struct embedded_file *file = builtin_tasks; file->name; file++) {
        g_autofree char *name = g_strndup(file->name, strlen(file->name) - strlen(".yaml"));
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

const char *task_builtin_text(const char *name) {
    g_autofree char *file_name = g_strconcat(name, ".yaml", NULL);
    for (const struct embedded_file *file = builtin_tasks; file->name; file++)
        if (g_str_equal(file->name, file_name))
            return file->text;
    return NULL;
}

static bool read_text(const char *name, char **text, size_t *size, GError **error) {
    if ((*text = g_strdup(task_builtin_text(name)))) {
        *size = strlen(*text);
        return true;
    }
    struct stat status;
    bool exists = stat(name, &status) == 0;
    if (!strpbrk(name, "./") && (!exists || S_ISDIR(status.st_mode))) {
        g_auto(GStrv) names = task_builtin_names();
        return fail_unknown(error, "task", name, (const char *const *)names);
    }
    if (exists && (status.st_size > LIMIT_TASK_BYTES || S_ISCHR(status.st_mode)))
        return bad_input(error,
                         "%s is not a task file, which is at most %d MB; data goes to --data", name,
                         LIMIT_TASK_BYTES >> 20);
    return g_file_get_contents(name, text, size, NULL) ||
           fail_errno(error, STATUS_BAD_INPUT, "read the task", name);
}

json_t *task_read_document(const task *self, const char *name, GError **error) {
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(self->folder, name, NULL);
    g_autofree char *text = NULL;
    size_t size = 0;
    struct stat status;
    if (self->shuns_key_files && !check_holds_no_keys(path, error))
        return NULL;
    if (stat(path, &status) == 0 && (status.st_size > LIMIT_TASK_BYTES || S_ISCHR(status.st_mode)))
        bad_input(error, "%s is larger than the limit of %d MB", path, LIMIT_TASK_BYTES >> 20);
    else if (!g_file_get_contents(path, &text, &size, NULL))
        fail_errno(error, STATUS_BAD_INPUT, "read", path);
    return text ? yaml_parse(path, text, size, NULL, error) : NULL;
}

/* Reads the file at the task's path, and takes the task's name from it. */
static bool read_file(task *self, GError **error) {
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!read_text(self->path, &text, &size, error))
        return false;
    self->text = arena_copy(&self->memory, text, size);
    self->content = yaml_parse(self->path, text, size, self->lines, error);
    if (!self->content)
        return false;
    if (!json_is_object(self->content))
        return bad_input(error, "%s: a task is a mapping of keys; `assay init` writes one",
                         self->path);
    self->description = json_text_at(self->content, "description");
    self->name = json_text_at(self->content, "name");
    if (self->name && *self->name)
        return true;
    g_autofree char *base = g_path_get_basename(self->path);
    const char *dot = strrchr(base, '.');
    g_autofree char *stem = g_utf8_make_valid(base, dot && dot != base ? dot - base : -1);
    self->name = arena_copy(&self->memory, stem, strlen(stem));
    return true;
}

/* ---- The items ---- */

const char *load_spelling(struct loader *self, const json_t *content) {
    return content ? value_spell(self->memory, value_from_json(self->memory, content)).data : NULL;
}

static bool load_items(struct loader *self, GError **error) {
    static const int named[] = {FIELD_ID, TM_REFERENCE, TM_RELEVANT, TM_GROUP,
                                TM_PAIR,  TM_TEXT,      TM_VECTOR,   TM_SOURCE};
    task *made = self->task;
    made->output_fields = self->options->fields;
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        const char *option = self->options->fields.paths[named[i]];
        made->item_fields.paths[named[i]] =
            option ? option : json_text_at(self->file.content, field_name(named[i]));
    }
    return load_data(self, error);
}

/* ---- The whole ---- */

static task *task_new(const char *path) {
    task *self = g_new0(task, 1);
    self->lines = json_object();
    self->templates = g_ptr_array_new_with_free_func((GDestroyNotify)template_free);
    g_autofree char *folder = g_path_get_dirname(path);
    self->name = self->path = arena_copy(&self->memory, path, strlen(path));
    self->folder = arena_copy(&self->memory, folder, strlen(folder));
    self->wordings = arena_new0(&self->memory, struct wording, 1);
    self->wording_count = 1;
    self->scorers = g_array_new(false, false, sizeof(struct scorer_spec));
    self->generation = no_options.generation;
    self->generation.stops = g_ptr_array_new_with_free_func(g_free);
    return self;
}

static struct loader loader_for(task *self, const struct task_options *options) {
    self->shuns_key_files = options && options->shuns_key_files;
    return (struct loader){self,
                           options ? options : &no_options,
                           {self->content, "", self->path, self->lines},
                           &self->memory};
}

static bool is_among(const char *key, const struct key_spec *keys) {
    while (keys->name && !g_str_equal(key, keys->name))
        keys++;
    return keys->name;
}

/* Refuses a key that is no slip of the hand, but belongs elsewhere, and says where. */
static bool check_misplaced_keys(const struct loader *self, GError **error) {
    static const struct {
        const char *path;
        const struct key_spec *keys;
    } places[] = {{"", task_keys}, {"generation", generation_keys}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *key;
        const json_t *content;
        json_object_foreach (json_at(self->file.content, places[i].path), key, content) {
            if (is_among(key, places[i].keys))
                continue;
            const char *path =
                arena_printf(self->memory, "%s%s%s", places[i].path, i ? "." : "", key);
            char *option = arena_copy(self->memory, key, strlen(key));
            if (is_among(path, generation_keys))
                return section_fail(&self->file, path, error,
                                    "unknown key '%s'; it goes under `generation`", key);
            if (self->options->has_option &&
                self->options->has_option(g_strdelimit(option, "_", '-')))
                return section_fail(&self->file, path, error,
                                    "unknown key '%s'; that is the command's option --%s, which a "
                                    "task does not hold",
                                    key, option);
        }
    }
    return true;
}

task *task_load(const char *name, const struct task_options *options, GError **error) {
    g_autoptr(task) self = task_new(name);
    if (!read_file(self, error))
        return NULL;
    struct loader loader = loader_for(self, options);
    if (is_suite(self->content)) {
        section_fail(&loader.file, "tasks", error, "this is a suite, and one task is wanted here");
        return NULL;
    }
    if (!check_misplaced_keys(&loader, error) ||
        !section_check_keys(&loader.file, "", task_keys, error) || !load_variant(&loader, error) ||
        !load_items(&loader, error) || !load_scoring(&loader, error) ||
        !load_asking(&loader, error))
        return NULL;
    return g_steal_pointer(&self);
}

task *task_from_options(const char *name, const struct task_options *options, GError **error) {
    g_autoptr(task) self = task_new(name);
    struct loader loader = loader_for(self, options);
    self->item_fields = self->output_fields = loader.options->fields;
    return load_data(&loader, error) && load_scoring(&loader, error) ? g_steal_pointer(&self)
                                                                     : NULL;
}

task *task_of_listed_requests(const char *name, const struct task_options *options,
                              GError **error) {
    g_autoptr(task) self = task_new(name);
    struct loader loader = loader_for(self, options);
    return load_scoring(&loader, error) && load_generation(&loader, error) ? g_steal_pointer(&self)
                                                                           : NULL;
}

json_t *task_peek(const char *name, json_t *lines, GError **error) {
    g_autoptr(task) self = task_new(name);
    if (!read_file(self, error))
        return NULL;
    json_object_update(lines, self->lines);
    json_object_set_new(self->content, "name", json_string(self->name));
    return g_steal_pointer(&self->content);
}

void task_free(task *self) {
    g_clear_pointer(&self->choices.templates, g_ptr_array_unref);
    g_ptr_array_unref(self->generation.stops);
    g_array_unref(self->scorers);
    json_decref(self->prompt_description);
    g_ptr_array_unref(self->templates);
    json_decref(self->content);
    json_decref(self->lines);
    arena_release(&self->memory);
    g_free(self);
}
