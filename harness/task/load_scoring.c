#include "task/loader.h"

#include <math.h>

enum { LONGEST_SCORER_NAME = 64 };

static const struct key_spec pattern_keys[] = {{"pattern", KEY_TEXT}, {"match", KEY_TEXT}, {0}};

static bool name_extractor(const char *text, struct extract_spec *spec, GError **error) {
    bool has_pattern = g_str_has_prefix(text, "pattern=");
    spec->name = has_pattern ? "pattern" : text;
    if (has_pattern)
        spec->pattern = text + strlen("pattern=");
    if (spec->pattern || g_ascii_strcasecmp(text, "pattern") != 0)
        return true;
    return fail_at(spec->place, error,
                   "the pattern is missing: write pattern=REGEX, or in a task file extract: "
                   "{pattern: 'REGEX'}");
}

/* Reads the `extract` of the task or of a scorer, if it has one. */
static bool load_extract(const struct section *owner, struct extract_spec *spec, GError **error) {
    static const char *const matches[] = {"first", "last", NULL};
    const json_t *given = json_object_get(owner->content, "extract");
    if (!given)
        return true;
    spec->place = section_place(owner, "extract");
    if (json_is_string(given))
        return name_extractor(json_string_value(given), spec, error);
    if (!json_is_object(given))
        return fail_at(spec->place, error, "'extract' must be text or a mapping");
    if (!section_check_keys(owner, "extract", pattern_keys, error))
        return false;
    const char *match = json_text_at(given, "match");
    if (match && !g_strv_contains(matches, match)) {
        fail_unknown(error, "match", match, matches);
        return place_locate(section_place(owner, "extract.match"), error);
    }
    spec->pattern = json_text_at(given, "pattern");
    spec->first = g_strcmp0(match, "first") == 0;
    return name_extractor("pattern", spec, error);
}

/* A name goes into lists of metrics, NAME:METRIC, --min NAME=VALUE and the names of files. It may
 * be a metric's, and then hides that, so that a new metric breaks no task. */
static bool check_scorer_name(const struct loader *self, const char *name, GError **error) {
    bool plain = *name && *name != '-' && strlen(name) <= LONGEST_SCORER_NAME;
    for (const char *at = name; *at; at++)
        plain &= g_ascii_isalnum(*at) || *at == '_' || *at == '-' || (guchar)*at >= 0x80;
    if (!plain)
        return bad_input(error,
                         "'%s' cannot name a scorer; use up to %d letters, digits, _ and -, and "
                         "do not start with -",
                         name, LONGEST_SCORER_NAME);
    g_autofree char *prefix = g_strconcat(name, ":", NULL);
    if (g_str_equal(prefix, TM_GROUP_MEAN))
        return bad_input(error, "'%s' means a mean of groups; give the scorer another name", name);
    for (size_t i = 0; i < self->task->scorers->len; i++) {
        const char *other = g_array_index(self->task->scorers, struct scorer_spec, i).name;
        if (g_ascii_strcasecmp(name, other) == 0)
            return bad_input(error, "there is a scorer named '%s' already; rename one", other);
    }
    return true;
}

static bool load_named_scorers(struct loader *self, const struct section *all, GError **error) {
    if (json_object_size(all->content) == 0)
        return section_fail(all, "", error, "`scorers` is empty; name one, or remove the key");
    g_autofree const char **names = json_keys(all->content);
    for (const char **name = names; *name; name++) {
        struct section own = section_child(all, *name, self->memory);
        if (!check_scorer_name(self, *name, error))
            return place_locate(section_place(&own, ""), error);
        g_autofree const char **keys = json_keys(own.content);
        size_t kinds = json_object_size(own.content) - !!json_object_get(own.content, "extract");
        /* The settings of these kinds stand beside them. */
        const char *flat = json_object_get(own.content, "check")    ? "check"
                           : json_object_get(own.content, "python") ? "python"
                                                                    : NULL;
        if (kinds != 1 && !flat) {
            g_autofree char *listed = g_strjoinv(", ", (char **)keys);
            return section_fail(&own, "", error,
                                "the scorer '%s' must have one key for its kind, as in {judge: "
                                "...} or {check: ...}, and may have `extract`; it has %s",
                                *name, *listed ? listed : "no keys");
        }
        const char *kind = flat ? flat : keys[g_str_equal(keys[0], "extract")];
        struct scorer_spec spec = {*name, kind, false,
                                   flat ? own : section_child(&own, kind, self->memory)};
        if (!load_extract(&own, &spec.extract, error))
            return false;
        g_array_append_val(self->task->scorers, spec);
    }
    return true;
}

static bool load_scorers(struct loader *self, GError **error) {
    g_autofree const char **keys = json_keys(self->file.content);
    for (const char **key = keys; *key; key++) {
        struct section section = section_child(&self->file, *key, self->memory);
        if (g_str_equal(*key, "scorers") && !load_named_scorers(self, &section, error))
            return false;
        if (!g_str_equal(*key, "tests") && !g_str_equal(*key, "judge"))
            continue;
        if (!check_scorer_name(self, *key, error))
            return place_locate(section_place(&section, ""), error);
        struct scorer_spec spec = {*key, *key, true, section};
        g_array_append_val(self->task->scorers, spec);
    }
    return true;
}

static bool load_metrics(struct loader *self, GError **error) {
    const char *own = load_spelling(self, json_object_get(self->file.content, "metrics"));
    self->task->is_maths =
        own && g_regex_match_simple("(?<![-.\\w])math_match(?![-.\\w])", own, 0, 0);
    const char *list = self->options->metrics;
    if (!list && (list = own))
        self->task->metrics_place = section_place(&self->file, "metrics");
    if (!list)
        return true;
    g_auto(GStrv) words = g_strsplit_set(list, ", \n", -1);
    char **names = arena_new0(self->memory, char *, g_strv_length(words) + 1);
    size_t count = 0;
    for (char **word = words; *word; word++)
        if (**word && !g_strv_contains((const char *const *)names, *word))
            names[count++] = arena_copy(self->memory, *word, strlen(*word));
    self->task->metrics = names;
    return count > 0 || fail_at(self->task->metrics_place, error,
                                "the list of metrics is empty; `assay list metrics` shows them");
}

bool load_scoring(struct loader *self, GError **error) {
    const json_t *content = self->file.content;
    struct metric_settings *settings = &self->task->settings;
    *settings = self->options->settings;
    settings->stem |= json_is_true(json_object_get(content, "stem"));
    settings->compat |= json_is_true(json_object_get(content, "compat"));
    if (!settings->positive)
        settings->positive = load_spelling(self, json_object_get(content, "positive"));
    if (!settings->tokenizer)
        settings->tokenizer = json_text_at(content, "tokenizer");
    settings->lowercase |= json_is_true(json_object_get(content, "lowercase"));
    if (!settings->ter_options)
        settings->ter_options = load_spelling(self, json_object_get(content, "ter_options"));
    double min_grade = number_or_nan(json_object_get(content, "min_grade"));
    if (min_grade == 0)
        return section_fail(&self->file, "min_grade", error,
                            "`min_grade` must be above 0, since a grade of 0 means not relevant");
    if (isnan(settings->min_grade))
        settings->min_grade = min_grade;

    self->task->is_private = json_is_true(json_object_get(content, "private"));

    struct extract_spec *extract = &self->task->extract;
    if (!load_extract(&self->file, extract, error))
        return false;
    if (self->options->extract) {
        *extract = (struct extract_spec){0};
        if (!name_extractor(self->options->extract, extract, error))
            return false;
    }
    return load_scorers(self, error) && load_metrics(self, error);
}
