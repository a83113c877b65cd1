#include "score/extract/extract.h"

#include "score/extract/finders.h"

/* Adapts a finder that cannot fail to the table's signature. */
#define FINDER(name, call)                                                                         \
    static bool name(const extractor *self, const char *text, const json_t *choices,               \
                     json_t **answer, GError **error) {                                            \
        (void)self, (void)choices, (void)error;                                                    \
        *answer = call;                                                                            \
        return true;                                                                               \
    }

FINDER(by_number, find_number(text))
FINDER(by_box, find_boxed(text))
FINDER(by_letter, find_letter(text, choices))
FINDER(by_list, find_list(text))

static bool by_pattern(const extractor *self, const char *text, const json_t *choices,
                       json_t **answer, GError **error) {
    (void)choices;
    return pattern_find(self->pattern, text, answer, error);
}

const struct extractor_kind extractor_kinds[] = {
    {"auto", "the output after any reasoning; a task's tests get the code in it"},
    {"none", "the output untouched; code is appended to the prompt as it is"},
    {"number", "the number after ####, else in \\boxed{}, else the last one", by_number},
    {"boxed", "the content of the last \\boxed{}", by_box, tidy_latex},
    {"letter", "the letter of the choice made", by_letter},
    {"list", "the entries of a numbered or bulleted list", by_list},
    {"pattern", "pattern=REGEX: the first group of a PCRE2 pattern's last match", by_pattern},
    {0},
};

static const struct extractor_kind *kind_named(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(extractor_kinds)] = {0};
    for (size_t i = 0; extractor_kinds[i].name; i++) {
        if (g_ascii_strcasecmp(name, extractor_kinds[i].name) == 0)
            return &extractor_kinds[i];
        names[i] = extractor_kinds[i].name;
    }
    fail_unknown(error, "extractor", name, names);
    return NULL;
}

static bool set_pattern(extractor *self, const char *source, const char *match, GError **error) {
    static const char *const matches[] = {"first", "last", NULL};
    if (!source)
        return bad_input(error, "the pattern is missing: write pattern=REGEX, or in a task file "
                                "extract: {pattern: 'REGEX'}");
    if (!g_strv_contains(matches, match))
        return fail_unknown(error, "match", match, matches);
    g_autoptr(json_t) settings = json_pack("[ss]", source, match);
    g_autofree char *digest = json_digest(settings);
    self->signature = g_strdup_printf("pattern-%.8s", digest);
    self->pattern = pattern_new(source, g_str_equal(match, "first"), error);
    return self->pattern != NULL;
}

extractor *extractor_new(const json_t *spec, GError **error) {
    const char *name = json_is_string(spec) ? json_string_value(spec) : "pattern";
    const char *source = json_text_at(spec, "pattern");
    const char *match = json_text_at(spec, "match");
    if (g_str_has_prefix(name, "pattern=")) {
        source = strchr(name, '=') + 1;
        name = "pattern";
    }
    g_autoptr(extractor) self = g_new0(extractor, 1);
    self->kind = kind_named(name, error);
    if (!self->kind)
        return NULL;
    if (self->kind->find != by_pattern)
        self->signature = g_strdup(self->kind->name);
    else if (!set_pattern(self, source, match ? match : "last", error))
        return NULL;
    return g_steal_pointer(&self);
}

void extractor_free(extractor *self) {
    if (self->pattern)
        pattern_free(self->pattern);
    g_free(self->signature);
    g_free(self);
}

/* New; NULL on failure. */
static json_t *answer_in(const extractor *self, json_t *reference, const json_t *choices,
                         GError **error) {
    /* 1e-05 must be spelt as the same number in an output would be. */
    g_autofree char *number = json_is_real(reference) ? json_to_text(reference) : NULL;
    const char *text = number ? number : json_string_value(reference);
    json_t *answer = NULL;
    if (text && !self->kind->find(self, text, choices, &answer, error))
        return NULL;
    if (text && !answer && self->kind->tidy)
        answer = self->kind->tidy(text);
    return answer ? answer : json_incref(reference);
}

static json_t *answers_in(const extractor *self, const json_t *references, const json_t *choices,
                          GError **error) {
    g_autoptr(json_t) answers = json_array();
    for (size_t i = 0; i < json_array_size(references); i++) {
        json_t *reference = json_array_get(references, i);
        g_autoptr(json_t) answer = answer_in(self, reference, choices, error);
        if (!answer)
            return NULL;
        /* An entry that looks like a list, "1. FC Köln" say, is still one entry. */
        json_array_append(answers, json_is_array(answer) ? reference : answer);
    }
    return g_steal_pointer(&answers);
}

bool extract_references(const extractor *self, json_t **cell, const json_t *choices,
                        GError **error) {
    if (!*cell || !self->kind->find)
        return true;
    g_autoptr(json_t) references = *cell;
    *cell = json_is_array(references) ? answers_in(self, references, choices, error)
                                      : answer_in(self, references, choices, error);
    return *cell != NULL;
}
