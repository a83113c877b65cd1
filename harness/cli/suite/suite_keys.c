#include "cli/suite/suite_keys.h"

#include "model/endpoint/endpoint.h"
#include "store/results_folder.h"

/* Only the user may choose these. Each has what it would let a file's author do. */
static const struct {
    const char *option, *danger;
} reserved[] = {
    {"unsafe-no-sandbox", "switch off the sandbox"},
    {"trust-scorers", "switch off the sandbox"},
    {"python", "run a program outside the sandbox"},
    {"include-path", "run Python outside the sandbox"},
    {"allow-key", "send your keys away"},
    {"per-item", "replace a file"},
    {"write-batch", "replace a file"},
    {"after", "choose what a batch holds"},
};

static const char *const for_command[] = {"results", "report", "format",   "json",  "quiet",
                                          "dry-run", "check",  "max-cost", "shard", NULL};

/* What any suite may set for its runs, beside each NAME-field. Before adding an option, ask whether
 * a stranger could use it to run a program, write a file, or have a key or a file sent away. */
static const char for_runs[] =
    " outputs data variant task-name name step resume release since until metrics stem compat "
    "extract positive tokenizer lowercase ter-options min-grade on-error limit sample where "
    "jobs min max against margin score-range fail-on-regression base-url model api api-key-env "
    "header extra-body body-template reply-path input-price cached-input-price output-price "
    "stream concurrency rpm request-timeout max-retries retry-wait allow-model-change n-samples "
    "temperature top-p max-tokens reasoning-tokens stop seed window stride prefix system "
    "num-fewshot permute judge-model judge-base-url judge-api judge-api-key-env judge-header "
    "judge-extra-body judge-input-price judge-cached-input-price judge-output-price language "
    "timeout runnable ";

/* New: the option's name for a key, in which _ and - are alike. */
static char *option_name(const char *key) {
    return g_strdelimit(g_strdup(key), "_", '-');
}

static const struct option_spec *spec_of(const char *key) {
    g_autofree char *name = option_name(key);
    return option_find(run_option_groups, &(struct run_options){0}, name).spec;
}

GArray *suite_keys_of(const struct layer *from) {
    GArray *keys = g_array_new(false, false, sizeof(struct suite_key));
    const char *name;
    const json_t *content;
    json_object_foreach ((json_t *)from->keys.content, name, content) {
        struct suite_key key = {from, name, content, spec_of(name)};
        if (key.spec && !layer_owns_key(from, name))
            g_array_append_val(keys, key);
    }
    return keys;
}

static bool is(const struct suite_key *self, const char *option) {
    return g_str_equal(self->spec->name, option);
}

bool suite_key_is_for_command(const struct suite_key *self) {
    return g_strv_contains(for_command, self->spec->name);
}

bool suite_key_is_by_task(const struct suite_key *self) {
    return json_is_object(self->content) &&
           (is(self, "data") || (is(self, "outputs") && self->layer->kind != LAYER_TASK));
}

bool suite_key_locate(const struct suite_key *self, GError **error) {
    g_prefix_error(error, "`%s`: ", self->name);
    return place_locate(section_place(&self->layer->keys, self->name), error);
}

/* ---- Values --------------------------------------------------------------------------------- */

/* Whether the help shows this in the option's value. */
static bool takes(const struct suite_key *self, const char *word) {
    return self->spec->value && strstr(self->spec->value, word);
}

static bool takes_path(const struct suite_key *self) {
    return takes(self, "FILE") || takes(self, "FOLDER") || takes(self, "DIR") ||
           takes(self, "RUN") || is(self, "data");
}

/* A stored run's TASK/NAME looks like a path, and is one only where there is such a file. */
static const char *resolve(const struct suite_key *self, const char *text, const char *results,
                           arena *memory) {
    const char *path = layer_path(self->layer, text, memory);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    bool is_run = takes(self, "RUN") || (is(self, "outputs") && names_a_run(results, text));
    const char *equals = takes(self, "[NAME=]") && !is_address(text) ? strchr(text, '=') : NULL;
    if (is_run || !equals)
        return is_run ? text : path;
    return arena_printf(memory, "%.*s=%s", (int)(equals - text), text,
                        resolve(self, equals + 1, results, memory));
}

static bool is_scalar(const json_t *content) {
    return !json_is_object(content) && !json_is_array(content) && !json_is_null(content);
}

/* Adds the value as it would be typed, once for each use of the option. */
static bool spell(const struct suite_key *self, GPtrArray *texts, GError **error) {
    const json_t *content = self->content, *member;
    bool is_many = self->spec->kind == OPTION_EACH || self->spec->kind == OPTION_LIST;
    const char *joint = takes(self, ": ") ? ": " : takes(self, "=") ? "=" : NULL, *name;
    bool fits = true;
    size_t i;
    if (is_scalar(content) || (json_is_object(content) && takes(self, "JSON"))) {
        g_ptr_array_add(texts, json_to_text(content));
    } else if (json_is_array(content) && !json_array_size(content) && is(self, "stop")) {
        g_ptr_array_add(texts, g_strdup("")); /* none, not even the task's */
    } else if (json_is_array(content) && is_many) {
        json_array_foreach (content, i, member) {
            fits &= is_scalar(member);
            g_ptr_array_add(texts, json_to_text(member));
        }
    } else if (json_is_array(content) && takes(self, "LIST")) {
        g_ptr_array_add(texts, g_strdelimit(json_to_text(content), "\n", ','));
    } else if (json_is_object(content) && is_many && joint) {
        json_object_foreach ((json_t *)content, name, member) {
            fits &= is_scalar(member);
            g_autofree char *text = json_to_text(member);
            g_ptr_array_add(texts, g_strconcat(name, joint, text, NULL));
        }
    } else {
        fits = false;
    }
    return fits || bad_input(error, "it takes %s%s", self->spec->value,
                             is_many ? ", or a list of those" : "");
}

bool suite_key_store(const struct suite_key *self, struct run_options *options, arena *memory,
                     GError **error) {
    struct option_value option = option_find(run_option_groups, options, self->spec->name);
    if (json_is_null(self->content))
        return true;
    if (self->spec->kind == OPTION_FLAG) {
        *(bool *)option.value = json_is_true(self->content);
        return json_is_boolean(self->content) || bad_input(error, "it takes true or false");
    }
    if (self->spec->kind == OPTION_TEXT && json_is_real(self->content))
        return bad_input(error, "put it in quotes, or a name such as 1.10 is read as 1.1");
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    if (!spell(self, texts, error))
        return false;
    for (guint i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i];
        if (takes_path(self) && *text)
            text = resolve(self, text, results_folder(&options->results), memory);
        if (!option_store(&option, arena_copy(memory, text, strlen(text)), error))
            return false;
    }
    return true;
}

/* ---- Checks --------------------------------------------------------------------------------- */

/* Whether a path stays below the suite's folder, through nothing hidden and no link. */
static bool stays_within(const struct suite_key *self, const char *path) {
    g_auto(arena) memory = {0};
    const char *plain = g_str_has_prefix(path, "./") ? path + 2 : path;
    bool stays = !g_regex_match_simple("^[/.]|/\\.", plain, 0, 0);
    for (char *part = arena_copy(&memory, plain, strlen(plain)), *slash = part; stays && slash;) {
        stays = !g_file_test(layer_path(self->layer, part, &memory), G_FILE_TEST_IS_SYMLINK);
        if ((slash = strrchr(part, '/')))
            *slash = '\0';
    }
    return stays;
}

/* What the option would let a suite's author do, or NULL where a suite may set it. */
static const char *danger_of(const char *option) {
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (g_str_equal(option, reserved[i].option))
            return reserved[i].danger;
    g_autofree char *word = g_strconcat(" ", option, " ", NULL);
    bool is_free = strstr(for_runs, word) || g_str_has_suffix(option, "-field") ||
                   g_strv_contains(for_command, option);
    return is_free ? NULL : "set an option that is not known to be safe";
}

static bool check_power(const struct suite_key *self, GError **error) {
    const char *option = self->spec->name, *text = json_string_value(self->content);
    const char *danger = danger_of(option);
    if (danger)
        return bad_input(error,
                         "a suite may not %s, since it can come from anyone; remove the key, "
                         "and give --%s on the command line if you want that",
                         danger, option);
    if (text && takes(self, "JSON") && *text == '@')
        return bad_input(error, "a suite may not send a file of yours; write the mapping here");
    if (takes(self, "URL") && is_the_caller(text))
        return bad_input(error, "it takes a server's address");
    bool is_written = is(self, "results") || is(self, "report");
    if (is_written && !(text && stays_within(self, text) &&
                        (is(self, "results") || g_str_has_suffix(text, ".html"))))
        return bad_input(error,
                         "a suite may write only a folder of results and an .html report, within "
                         "its own folder; give --%s on the command line for another place",
                         option);
    return true;
}

static bool check_key(const struct suite_key *self, struct run_options *scratch, arena *memory,
                      GError **error) {
    if (suite_key_is_for_command(self) && self->layer->kind != LAYER_TOP)
        return bad_input(error, "it holds for a whole command, so it goes at the top of the suite "
                                "that the command names");
    if (self->layer->kind == LAYER_MODEL && is(self, "name"))
        return bad_input(error, "a model's name is the key that its options stand under");
    if (is(self, "task-name"))
        return bad_input(error, "a task is renamed by `name`, in its entry");
    if ((is(self, "data") && json_is_array(self->content)) ||
        (suite_key_is_by_task(self) && !json_object_size(self->content)))
        return bad_input(error, "it takes a path, or a mapping with a path for each task");
    return check_power(self, error) && suite_key_store(self, scratch, memory, error);
}

static bool fail_unknown_key(const struct layer *from, const char *name, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *own = (const char *[]){"name", "description", "tasks", "models", NULL};
         *own; own++)
        if (layer_owns_key(from, *own))
            g_strv_builder_add(builder, *own);
    for (const struct option_group *group = run_option_groups; group->title; group++)
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            g_autofree char *key = g_strdelimit(g_strdup(spec->name), "-", '_');
            g_strv_builder_add(builder, key);
        }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    size_t count = g_strv_length(known);
    size_t nearest = tm_nearest_name(name, (const char *const *)known, count);
    if (nearest < count)
        return section_fail(&from->keys, name, error, "unknown key '%s'; did you mean '%s'?", name,
                            known[nearest]);
    return section_fail(&from->keys, name, error,
                        "unknown key '%s'; a suite's keys are the options of `assay run --help`, "
                        "and a task's own keys go in its file",
                        name);
}

void suite_keys_check(const struct layer *from, problems *found) {
    g_auto(arena) memory = {0};
    struct run_options scratch = {0};
    g_autoptr(GArray) lists = options_prepare(run_option_groups, &scratch);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const char *name;
    const json_t *content;
    json_object_foreach ((json_t *)from->keys.content, name, content) {
        struct suite_key key = {from, name, content, spec_of(name)};
        GError *error = NULL;
        if (layer_owns_key(from, name))
            continue;
        if (!key.spec)
            fail_unknown_key(from, name, &error);
        else if (!g_hash_table_add(seen, (void *)key.spec))
            section_fail(&from->keys, name, &error, "the key '%s' appears twice", name);
        else if (!check_key(&key, &scratch, &memory, &error))
            suite_key_locate(&key, &error);
        problems_add(found, NULL, &error);
    }
}
