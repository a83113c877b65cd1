#include "score/extract/extract.h"

#include "score/extract/finders.h"

/* Frees the text, which may be NULL. */
static const value *taken(arena *memory, char *text) {
    const value *copy = text ? value_new_text(memory, text, strlen(text)) : NULL;
    g_free(text);
    return copy;
}

static const value *by_number(const struct search *search) {
    return taken(search->memory, find_number(search->text));
}

static const value *by_box(const struct search *search) {
    return taken(search->memory, find_boxed(search->text));
}

static const value *by_letter(const struct search *search) {
    return taken(search->memory, find_letter(search->text, search->choices));
}

static const value *by_list(const struct search *search) {
    return find_list(search->text, search->memory);
}

static const value *by_pattern(const struct search *search) {
    char *answer = NULL;
    pattern_find(search->pattern, search->text, &answer, search->error);
    return taken(search->memory, answer);
}

const struct extractor_kind extractor_kinds[] = {
    {"auto", "the output after any reasoning; a task's tests get the code in it"},
    {"none", "the output untouched; code is appended to the prompt as it is"},
    {"number", "the number after ####, else in \\boxed{}, else the last one", by_number},
    {"boxed", "the content of the last \\boxed{}", by_box, tidy_latex},
    {"letter", "the letter of the choice made", by_letter},
    {"list", "the members of a numbered or bulleted list", by_list},
    {"pattern", "pattern=REGEX: the first group of a PCRE2 pattern's last match", by_pattern},
    {0},
};

static bool set_up(extractor *self, const struct extract_spec *spec, GError **error) {
    const char *name = spec->name ? spec->name : "auto";
    const char *names[G_N_ELEMENTS(extractor_kinds)] = {0};
    for (size_t i = 0; extractor_kinds[i].name; i++) {
        names[i] = extractor_kinds[i].name;
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            self->kind = &extractor_kinds[i];
    }
    if (!self->kind)
        return fail_unknown(error, "extractor", name, names);
    self->keeps_reasoning = extractor_is(self, "none");
    if (self->kind->find != by_pattern) {
        self->signature = g_strdup(self->kind->name);
        return true;
    }

    if (!spec->pattern)
        return bad_input(error, "the pattern is missing: write pattern=REGEX, or in a task file "
                                "extract: {pattern: 'REGEX'}");
    g_autoptr(json_t) settings = json_pack("[ss]", spec->pattern, spec->first ? "first" : "last");
    g_autofree char *digest = json_digest(settings);
    self->signature = g_strdup_printf("pattern-%.8s", digest);
    self->pattern = pattern_new(spec->pattern, spec->first, error);
    return self->pattern != NULL;
}

extractor *extractor_new(const struct extract_spec *spec, GError **error) {
    g_autoptr(extractor) self = g_new0(extractor, 1);
    if (set_up(self, spec, error))
        return g_steal_pointer(&self);
    place_locate(spec->place, error);
    return NULL;
}

void extractor_free(extractor *self) {
    g_clear_pointer(&self->pattern, pattern_free);
    g_free(self->signature);
    g_free(self);
}

/* Sets *answer to NULL where the text holds none. */
static bool search_text(const extractor *self, tm_text text, const value *choices, arena *memory,
                        const value **answer, GError **error) {
    /* Finders read C strings, and would stop at a NUL. */
    if (strlen(text.data) < text.size) {
        char *copy = arena_copy(memory, text.data, text.size);
        for (size_t i = 0; i < text.size; i++)
            if (!copy[i])
                copy[i] = ' ';
        text.data = copy;
    }
    GError *cause = NULL;
    *answer = self->kind->find(&(struct search){self->pattern, text.data, choices, memory, &cause});
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

bool extract_answer(const extractor *self, const value *output, const value *choices, arena *memory,
                    struct extraction *found, GError **error) {
    *found = (struct extraction){output, .blank = value_is(output, VALUE_NULL)};
    if (!value_is(output, VALUE_TEXT))
        return true;
    tm_text whole = {output->text, output->size};
    tm_text text = self->keeps_reasoning ? whole : tm_without_reasoning(whole);
    if (text.size != whole.size) {
        /* A copy, since a text value ends in a NUL. */
        found->answer = value_new_text(memory, text.data, text.size);
        text.data = found->answer->text;
    }
    size_t spaces = 0;
    while (spaces < text.size && (g_ascii_isspace(text.data[spaces]) || !text.data[spaces]))
        spaces++;
    found->blank = spaces == text.size;
    if (!self->kind->find)
        return true;

    const value *answer = NULL;
    if (!search_text(self, text, choices, memory, &answer, error))
        return false;
    /* A pattern may name the very tags that were taken from around the answer. */
    if (!answer && self->pattern && text.size != whole.size &&
        !search_text(self, tm_after_reasoning(whole), choices, memory, &answer, error))
        return false;
    found->unparsed = !answer;
    if (answer)
        found->answer = answer;
    return true;
}

static bool extract_reference(const extractor *self, const value **reference, const value *choices,
                              arena *memory, GError **error) {
    /* A real such as 1e-05 must come to be spelt as the same number in an output would be. */
    if (!value_is(*reference, VALUE_TEXT) && !value_is(*reference, VALUE_REAL))
        return true;
    tm_text text = value_spell(memory, *reference);
    const value *answer = NULL;
    if (!search_text(self, text, choices, memory, &answer, error))
        return false;
    if (!answer && self->kind->tidy)
        answer = taken(memory, self->kind->tidy(text.data));
    if (answer)
        *reference = answer;
    return true;
}

/* A reference may be written as an output is, in <answer> tags say, and must then equal it. */
static const value *unwrapped(const value *reference, arena *memory) {
    if (value_is(reference, VALUE_TEXT)) {
        tm_text text = tm_without_reasoning((tm_text){reference->text, reference->size});
        bool is_changed = text.size > 0 && text.size < reference->size;
        return is_changed ? value_new_text(memory, text.data, text.size) : reference;
    }
    value *members = NULL;
    for (size_t i = 0; value_is(reference, VALUE_LIST) && i < reference->size; i++) {
        const value *member = unwrapped(&reference->members[i], memory);
        if (member == &reference->members[i])
            continue;
        if (!members)
            members = memcpy(arena_new(memory, value, reference->size), reference->members,
                             reference->size * sizeof *members);
        members[i] = *member;
    }
    return members ? value_new(memory, (value){VALUE_LIST, reference->size, .members = members})
                   : reference;
}

bool extract_references(const extractor *self, const value **references, const value *choices,
                        arena *memory, GError **error) {
    const value *list = *references;
    if (!self->kind->find) {
        *references = self->keeps_reasoning ? list : unwrapped(list, memory);
        return true;
    }
    if (!value_is(list, VALUE_LIST))
        return extract_reference(self, references, choices, memory, error);
    value *members = arena_new(memory, value, list->size);
    for (size_t i = 0; i < list->size; i++) {
        const value *member = &list->members[i];
        if (!extract_reference(self, &member, choices, memory, error))
            return false;
        /* A member that looks like a list, "1. FC Köln" say, is still one member. */
        members[i] = member->kind == VALUE_LIST ? list->members[i] : *member;
    }
    *references = value_new(memory, (value){VALUE_LIST, list->size, .members = members});
    return true;
}
