#include "task/task.h"

#include "base/limits.h"
#include "builtin_tasks.h"
#include "base/yaml_text.h"

#include <sys/stat.h>

static const struct key_spec task_keys[] = {
    {"name", KEY_TEXT},
    {"description", KEY_TEXT},
    {"data", KEY_TEXT | KEY_MAP},
    {"id", KEY_TEXT},
    {"reference", KEY_TEXT},
    {"group", KEY_TEXT},
    {"pair", KEY_TEXT},
    {"text", KEY_TEXT},
    {"system", KEY_TEXT},
    {"prompt", KEY_TEXT},
    {"chat_prompt", KEY_TEXT},
    {"fewshot", KEY_MAP},
    {"choices", KEY_TEXT | KEY_LIST},
    {"generation", KEY_MAP},
    {"extract", KEY_TEXT | KEY_MAP},
    {"tests", KEY_MAP},
    {"judge", KEY_TEXT | KEY_MAP},
    {"metrics", KEY_TEXT | KEY_LIST},
    {"stem", KEY_FLAG},
    {"compat", KEY_FLAG},
    {"positive", KEY_TEXT | KEY_NUMBER | KEY_FLAG},
    {"tokenizer", KEY_TEXT},
    {"min_grade", KEY_NUMBER},
    {0},
};

static const struct key_spec data_keys[] = {
    {"path", KEY_TEXT},
    {"url", KEY_TEXT},
    {"sha256", KEY_TEXT},
    {"files", KEY_TEXT},
    {"columns", KEY_LIST},
    {"ids", KEY_LIST},
    {0},
};

static const struct key_spec fewshot_keys[] = {
    {"count", KEY_COUNT}, {"data", KEY_TEXT | KEY_MAP}, {"examples", KEY_LIST},
    {"answer", KEY_TEXT}, {"same", KEY_TEXT},           {0},
};

bool task_locate(const task *self, const char *path, GError **error) {
    json_int_t line = json_integer_value(json_object_get(self->lines, path));
    if (line > 0)
        g_prefix_error(error, "%s:%lld: ", self->path, line);
    else
        g_prefix_error(error, "%s: ", self->path);
    return false;
}

bool task_fail(const task *self, const char *path, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return task_locate(self, path, error);
}

static unsigned types_of(const json_t *value) {
    if (json_is_number(value) && json_number_value(value) >= 0)
        return json_is_integer(value) ? KEY_NUMBER | KEY_COUNT : KEY_NUMBER;
    return (json_is_string(value) ? KEY_TEXT : 0) | (json_is_boolean(value) ? KEY_FLAG : 0) |
           (json_is_array(value) ? KEY_LIST : 0) | (json_is_object(value) ? KEY_MAP : 0);
}

static char *describe_types(unsigned types) {
    static const char *const names[] = {
        "text", "a number from 0 up", "a whole number", "true or false", "a list", "a mapping"};
    GString *text = g_string_new(NULL);
    for (size_t bit = 0; bit < G_N_ELEMENTS(names); bit++)
        if (types & 1U << bit)
            g_string_append_printf(text, "%s%s", text->len ? " or " : "", names[bit]);
    return g_string_free(text, false);
}

static bool check_key(const char *key, const json_t *value, const struct key_spec *keys,
                      GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (; keys->name; keys++) {
        if (g_str_equal(key, keys->name)) {
            g_autofree char *wanted = describe_types(keys->types);
            return (types_of(value) & keys->types) ||
                   bad_input(error, "'%s' must be %s", key, wanted);
        }
        g_ptr_array_add(known, (void *)keys->name);
    }
    g_ptr_array_add(known, NULL);
    return fail_unknown(error, "key", key, (const char *const *)known->pdata);
}

bool task_check_keys(const task *self, const char *section, const struct key_spec *keys,
                     GError **error) {
    json_t *map = json_at(self->spec, section);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (map, key, value) {
        g_autofree char *path = g_strconcat(section, *section ? "." : "", key, NULL);
        if (!check_key(key, value, keys, error))
            return task_locate(self, path, error);
    }
    return true;
}

static char *without_extension(const char *path) {
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

char **task_builtin_names(void) {
    GPtrArray *names = g_ptr_array_new();
    for (const struct embedded_file *file = builtin_tasks; file->name; file++)
        g_ptr_array_add(names, without_extension(file->name));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

const char *task_builtin_text(const char *name) {
    g_autofree char *file_name = g_strconcat(name, ".yaml", NULL);
    for (const struct embedded_file *file = builtin_tasks; file->name; file++)
        if (g_str_equal(file->name, file_name))
            return file->text;
    return NULL;
}

static json_t *parse_file(const char *path, json_t *lines, GError **error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!strpbrk(path, "./") && (!exists || S_ISDIR(status.st_mode))) {
        g_auto(GStrv) names = task_builtin_names();
        fail_unknown(error, "task", path, (const char *const *)names);
    } else if (exists && (status.st_size > LIMIT_TASK_BYTES || S_ISCHR(status.st_mode))) {
        bad_input(error, "%s is not a task file, which is at most %d MB; data goes to --data", path,
                  LIMIT_TASK_BYTES >> 20);
    } else if (!g_file_get_contents(path, &text, &size, NULL)) {
        fail_errno(error, STATUS_BAD_INPUT, "read the task", path);
    }
    return text ? yaml_parse(path, text, size, lines, error) : NULL;
}

task *task_load(const char *name, GError **error) {
    const char *builtin = task_builtin_text(name);
    g_autoptr(task) self = g_new0(task, 1);
    self->path = g_strdup(name);
    self->folder = g_path_get_dirname(name);
    self->lines = json_object();
    self->spec = builtin ? yaml_parse(name, builtin, strlen(builtin), self->lines, error)
                         : parse_file(name, self->lines, error);
    if (self->spec && !json_is_object(self->spec))
        task_fail(self, "", error, "a task is a mapping of keys; `assay init` writes one");
    if (!json_is_object(self->spec) || !task_check_keys(self, "", task_keys, error) ||
        !task_check_keys(self, "data", data_keys, error) ||
        !task_check_keys(self, "fewshot", fewshot_keys, error) ||
        !task_check_keys(self, "fewshot.data", data_keys, error))
        return NULL;
    if (!json_string_length(json_object_get(self->spec, "name"))) {
        g_autofree char *stem = without_extension(name);
        g_autofree char *valid = g_utf8_make_valid(stem, -1);
        json_object_set_new(self->spec, "name", json_string(valid));
    }
    self->name = json_text_at(self->spec, "name");
    return g_steal_pointer(&self);
}

void task_free(task *self) {
    json_decref(self->spec);
    json_decref(self->lines);
    g_free(self->path);
    g_free(self->folder);
    g_free(self);
}
