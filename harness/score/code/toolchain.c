#include "score/code/toolchain.h"

#include "base/python.h"

static const struct key_spec language_keys[] = {
    {"tool", KEY_TEXT},          {"file", KEY_TEXT},
    {"compile", KEY_TEXT},       {"run", KEY_TEXT},
    {"before_tests", KEY_TEXT},  {"after_tests", KEY_TEXT},
    {"main", KEY_TEXT},          {"main_wrapper", KEY_TEXT},
    {"out_of_memory", KEY_TEXT}, {"trial", KEY_TEXT},
    {"memory_bound", KEY_TEXT},  {"processes", KEY_FLAG},
    {"readable", KEY_LIST},      {0},
};

static const struct {
    const char *key;
    size_t offset;
    bool shapes_programs; /* once it is changed, the built-in trial may not be a right program */
} language_texts[] = {
    {"tool", offsetof(struct sb_language, tool)},
    {"file", offsetof(struct sb_language, file), true},
    {"compile", offsetof(struct sb_language, compile), true},
    {"run", offsetof(struct sb_language, run), true},
    {"before_tests", offsetof(struct sb_language, proof.before_tests), true},
    {"after_tests", offsetof(struct sb_language, proof.after_tests), true},
    {"main", offsetof(struct sb_language, proof.main), true},
    {"main_wrapper", offsetof(struct sb_language, proof.main_wrapper), true},
    {"out_of_memory", offsetof(struct sb_language, out_of_memory)},
    {"trial", offsetof(struct sb_language, trial)}, /* last, since the others may clear it */
};

/* Checks that a language is built in, or is one of the section's `languages`. */
static bool check_known(const struct section *tests, const char *name, GError **error) {
    const json_t *languages = json_object_get(tests->content, "languages");
    if (sb_language_find(name) || json_object_get(languages, name))
        return true;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const struct sb_language *each = sb_languages; each->name; each++)
        g_strv_builder_add(names, each->name);
    g_autofree const char **added = json_keys(languages);
    g_strv_builder_addv(names, added);
    g_auto(GStrv) known = g_strv_builder_end(names);
    return fail_unknown(error, "language", name, (const char *const *)known);
}

bool toolchain_check(const struct section *tests, GError **error) {
    g_auto(arena) memory = {0};
    struct section languages = section_child(tests, "languages", &memory);
    g_autofree const char **names = json_keys(languages.content);
    for (const char **name = names; *name; name++) {
        struct section language = section_child(&languages, *name, &memory);
        if (!json_is_object(language.content))
            return section_fail(&language, "", error,
                                "'%s' must be a mapping with keys such as tool, file and run",
                                *name);
        if (!section_check_keys(&language, "", language_keys, error))
            return false;
        const char *bound = json_text_at(language.content, "memory_bound");
        if (bound && !g_str_equal(bound, "data") && !g_str_equal(bound, "address_space"))
            return section_fail(&language, "memory_bound", error,
                                "memory_bound is '%s'; use address_space or data", bound);
    }
    const char *own = json_text_at(tests->content, "language");
    return !own || check_known(tests, own, error) ||
           place_locate(section_place(tests, "language"), error);
}

static void apply_changes(toolchain *self, const char *task_folder) {
    for (size_t i = 0; i < G_N_ELEMENTS(language_texts); i++) {
        const char *text = json_text_at(self->changes, language_texts[i].key);
        if (text && language_texts[i].shapes_programs)
            self->language.trial = NULL;
        if (text)
            *(const char **)((char *)&self->language + language_texts[i].offset) = text;
    }
    self->language.processes |= json_is_true(json_object_get(self->changes, "processes"));
    const char *bound = json_text_at(self->changes, "memory_bound");
    if (bound)
        self->language.memory_bound =
            g_str_equal(bound, "data") ? SB_BOUND_DATA : SB_BOUND_ADDRESS_SPACE;

    for (const char *const *path = self->language.readable; path && *path; path++)
        g_ptr_array_add(self->readable, g_strdup(*path));
    g_autofree char *folder = g_canonicalize_filename(task_folder, NULL);
    const json_t *further = json_object_get(self->changes, "readable");
    for (size_t i = 0; i < json_array_size(further); i++) {
        g_autofree char *path = json_to_text(json_array_get(further, i));
        g_ptr_array_add(self->readable, g_canonicalize_filename(path, folder));
    }
    g_ptr_array_add(self->readable, NULL);
    self->language.readable = (const char *const *)self->readable->pdata;
}

/* What `languages` says of a built-in language under any of its names, or else of `name`. */
static const json_t *find_changes(const struct section *tests, const char *name) {
    json_t *languages = json_object_get(tests->content, "languages"), *changes = NULL;
    const struct sb_language *builtin = sb_language_find(name);
    if (!builtin)
        return json_object_get(languages, name);
    if (json_object_get(languages, builtin->name))
        return json_object_get(languages, builtin->name);
    const char *key = NULL;
    json_object_foreach (languages, key, changes) {
        if (sb_language_find(key) == builtin)
            return changes;
    }
    return NULL;
}

sb_runner *toolchain_runner_new(const struct sb_language *language, bool unsafe,
                                struct sb_error *cause) {
    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "assay", "toolchains", NULL);
    return sb_runner_new(&(struct sb_options){language, cache, .unsafe = unsafe}, cause);
}

sb_box *toolchain_try(const sb_runner *runner, const struct sb_language *language,
                      struct sb_error *cause) {
    sb_box *box = sb_box_new(runner);
    if (!box)
        g_strlcpy(cause->message, "out of memory", sizeof cause->message);
    else if (!sb_box_try(box, language, cause))
        g_clear_pointer(&box, sb_box_free);
    return box;
}

toolchain *toolchain_new(const struct section *tests, const char *folder,
                         const struct code_options *options, GError **error) {
    const char *own = json_text_at(tests->content, "language");
    const char *name = options->language ? options->language : own;
    if (!name) {
        section_fail(tests, "", error,
                     "the tests name no language; add `language: python` or pass --language");
        return NULL;
    }
    if (!check_known(tests, name, error))
        return NULL;
    const struct sb_language *builtin = sb_language_find(name);
    toolchain *self = g_new(toolchain, 1);
    *self = (toolchain){
        .language = builtin ? *builtin : (struct sb_language){.name = name},
        .changes = find_changes(tests, name),
        .is_tasks_own =
            !own || g_str_equal(own, name) || (builtin && sb_language_find(own) == builtin),
        .readable = g_ptr_array_new_with_free_func(g_free),
    };
    if (self->changes)
        apply_changes(self, folder);
    /* A tool that the task names yields to --python, but not to a default. */
    const char *python =
        json_object_get(self->changes, "tool") ? options->python : python_chosen(options->python);
    if (python && g_str_equal(self->language.name, "python"))
        self->language.tool = python;

    struct sb_error cause;
    self->runner = toolchain_runner_new(&self->language, options->unsafe_no_sandbox, &cause);
    if (self->runner && (options->skips_trial ||
                         (self->tried = toolchain_try(self->runner, &self->language, &cause))))
        return self;
    fail(error, self->runner ? STATUS_FAILURE : STATUS_BAD_INPUT, "%s", cause.message);
    toolchain_free(self);
    return NULL;
}

void toolchain_free(toolchain *self) {
    sb_box_free(self->tried);
    g_clear_pointer(&self->runner, sb_runner_free);
    g_ptr_array_unref(self->readable);
    g_free(self);
}

bool toolchain_check_tests(const toolchain *self, const char *const *texts, bool has_cases,
                           GError **error) {
    const struct sb_proof *proof = &self->language.proof;
    if (!proof->main || proof->after_tests)
        return true;
    if (!strstr(texts[g_strv_length((char **)texts) - 1], proof->main))
        return has_cases ||
               bad_input(error, "its tests lack '%s', so they would never run", proof->main);
    if (self->language.run != sb_language_find("java")->run)
        return true;
    g_autofree char *text = g_strjoinv("\n", (char **)texts);
    if (g_regex_match_simple("^\\s*package\\s+[\\w.]+\\s*;", text, G_REGEX_MULTILINE, 0))
        return bad_input(error, "it declares a package, where Java would not find the class Main");
    return g_regex_match_simple("\\b(class|interface|enum|record)\\s+Main\\b", text, 0, 0) ||
           bad_input(error, "its tests have no class Main, which is the main class that Java runs");
}

bool toolchain_denied(const toolchain *self, enum sb_verdict verdict, const char *detail) {
    return verdict != SB_PASSED && verdict != SB_FAULT &&
           sb_runner_layers(self->runner)->active[SB_LAYER_SECCOMP] && sb_shows_denial(detail);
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

json_t *toolchain_conditions(const toolchain *self) {
    if (json_object_get(self->changes, "readable"))
        return NULL;
    return json_pack("[o I]", toolchain_layers(self), (json_int_t)sb_runner_stamp(self->runner));
}
