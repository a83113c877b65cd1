#include "score/code/toolchain.h"

static const struct key_spec ROW_KEYS[] = {
    {"tool", KEY_TEXT},
    {"file", KEY_TEXT},
    {"compile", KEY_TEXT},
    {"run", KEY_TEXT},
    {"before_tests", KEY_TEXT},
    {"after_tests", KEY_TEXT},
    {"main", KEY_TEXT},
    {"main_wrapper", KEY_TEXT},
    {"out_of_memory", KEY_TEXT},
    {"memory_bound", KEY_TEXT},
    {"processes", KEY_FLAG},
    {"readable", KEY_LIST},
    {0},
};

static const struct {
    const char *key;
    size_t offset;
} ROW_TEXTS[] = {
    {"tool", offsetof(struct sb_language, tool)},
    {"file", offsetof(struct sb_language, file)},
    {"compile", offsetof(struct sb_language, compile)},
    {"run", offsetof(struct sb_language, run)},
    {"before_tests", offsetof(struct sb_language, proof.before_tests)},
    {"after_tests", offsetof(struct sb_language, proof.after_tests)},
    {"main", offsetof(struct sb_language, proof.main)},
    {"main_wrapper", offsetof(struct sb_language, proof.main_wrapper)},
    {"out_of_memory", offsetof(struct sb_language, out_of_memory)},
};

static bool check_rows(const task *source, GError **error) {
    const char *name = NULL;
    json_t *row = NULL;
    json_object_foreach (json_at(source->spec, "tests.languages"), name, row) {
        g_autofree char *path = g_strconcat("tests.languages.", name, NULL);
        if (!json_is_object(row))
            return task_fail(source, path, error,
                             "'%s' must be a mapping with keys such as tool, "
                             "file and run",
                             name);
        if (!task_check_keys(source, path, ROW_KEYS, error))
            return false;
    }
    return true;
}

static bool fail_unknown_language(const json_t *rows, const char *name, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const struct sb_language *each = sb_languages; each->name; each++)
        g_ptr_array_add(known, (char *)each->name);
    const char *key = NULL;
    json_t *row = NULL;
    json_object_foreach ((json_t *)rows, key, row) {
        g_ptr_array_add(known, (char *)key);
    }
    g_ptr_array_add(known, NULL);
    return fail_unknown(error, "language", name, (const char *const *)known->pdata);
}

static void add_readable(toolchain *self, const task *source) {
    for (const char *const *path = self->language.readable; path && *path; path++)
        g_ptr_array_add(self->readable, g_strdup(*path));
    g_autofree char *folder = g_canonicalize_filename(source->folder, NULL);
    size_t index = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(self->row, "readable"), index, entry) {
        g_autofree char *path = json_to_text(entry);
        g_ptr_array_add(self->readable, g_canonicalize_filename(path, folder));
    }
    g_ptr_array_add(self->readable, NULL);
    self->language.readable = (const char *const *)self->readable->pdata;
}

static bool apply_row(toolchain *self, const task *source, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(ROW_TEXTS); i++) {
        const char *text = json_text_at(self->row, ROW_TEXTS[i].key);
        if (text)
            *(const char **)((char *)&self->language + ROW_TEXTS[i].offset) = text;
    }
    self->language.processes |= json_is_true(json_object_get(self->row, "processes"));
    add_readable(self, source);
    const char *bound = json_text_at(self->row, "memory_bound");
    if (!bound)
        return true;
    if (!g_str_equal(bound, "data") && !g_str_equal(bound, "address_space"))
        return task_fail(source, "tests.languages", error,
                         "memory_bound is '%s'; use address_space or data", bound);
    self->language.memory_bound =
        g_str_equal(bound, "data") ? SB_BOUND_DATA : SB_BOUND_ADDRESS_SPACE;
    return true;
}

static const char *canonical_name(const char *name) {
    const struct sb_language *builtin = sb_language_find(name);
    return builtin ? builtin->name : name;
}

static bool choose_language(toolchain *self, const task *source, const char *option,
                            GError **error) {
    const char *own = json_text_at(source->spec, "tests.language");
    if (!own && !option)
        return task_fail(source, "tests", error,
                         "the tests name no language; add `language: python` or pass --language");
    const char *name = option ? option : own;
    const json_t *rows = json_at(source->spec, "tests.languages");
    const struct sb_language *builtin = sb_language_find(name);
    self->language = builtin ? *builtin : (struct sb_language){.name = name};
    self->is_tasks_own = !own || g_str_equal(canonical_name(own), self->language.name);
    self->row = json_object_get(rows, self->language.name);
    if (!self->row)
        self->row = json_object_get(rows, name);
    if (!self->row)
        return builtin || fail_unknown_language(rows, name, error);
    return apply_row(self, source, error);
}

static bool start_runner(toolchain *self, const struct code_options *options, GError **error) {
    if (options->python && g_str_equal(self->language.name, "python"))
        self->language.tool = options->python;
    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "assay", "toolchains", NULL);
    struct sb_options settings = {&self->language, cache, .unsafe = options->unsafe_no_sandbox};
    struct sb_error cause;
    self->runner = sb_runner_new(&settings, &cause);
    return self->runner || bad_input(error, "%s", cause.message);
}

toolchain *toolchain_new(const task *source, const struct code_options *options, GError **error) {
    toolchain *self = g_new0(toolchain, 1);
    self->readable = g_ptr_array_new_with_free_func(g_free);
    if (check_rows(source, error) && choose_language(self, source, options->language, error) &&
        start_runner(self, options, error))
        return self;
    toolchain_free(self);
    return NULL;
}

void toolchain_free(toolchain *self) {
    if (!self)
        return;
    g_clear_pointer(&self->runner, sb_runner_free);
    g_ptr_array_unref(self->readable);
    g_free(self);
}

json_t *toolchain_layers(const toolchain *self) {
    const struct sb_layers *layers = sb_runner_layers(self->runner);
    json_t *active = json_array();
    for (int layer = 0; layer < SB_LAYER_COUNT; layer++)
        if (layers->active[layer])
            json_array_append_new(active, json_string(sb_layer_name(layer)));
    g_autofree char *tool = g_utf8_make_valid(sb_runner_tool(self->runner), -1);
    return json_pack("{s:o, s:s, s:s, s:s}", "layers", active, "language", self->language.name,
                     "tool", tool, "version", sb_runner_version(self->runner));
}
