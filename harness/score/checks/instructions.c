#include "score/checks/instructions.h"

#include "score/checks/instruction_kind.h"
#include "score/checks/language_adapter.h"

#include <math.h>

/* ---- Reading -------------------------------------------------------------------------------- */

static const struct instruction_kind *find_kind(const char *id, GError **error) {
    for (const struct instruction_kind *kind = instruction_kinds; kind->id; kind++)
        if (g_str_equal(kind->id, id))
            return kind;
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    for (const struct instruction_kind *kind = instruction_kinds; kind->id; kind++)
        g_strv_builder_add(known, kind->id);
    g_auto(GStrv) ids = g_strv_builder_end(known);
    fail_unknown(error, "instruction", id, (const char *const *)ids);
    return NULL;
}

/* A column with nulls may have turned its whole numbers into reals. */
static bool read_count(const value *given, size_t *count) {
    double number = value_is_number(given) ? value_number(given) : -1;
    bool is_count = number >= 0 && number <= G_MAXINT32 && number == floor(number);
    *count = is_count ? (size_t)number : 0;
    return is_count;
}

static bool read_phrases(const value *given, size_t count, bool trims, struct instruction *self,
                         arena *memory) {
    tm_text *list = arena_new(memory, tm_text, count);
    self->phrases = (struct phrases){list, count};
    for (size_t i = 0; i < count; i++) {
        if (!value_text(&given[i]))
            return false;
        tm_text text = {given[i].text, given[i].size};
        text = trims ? text_trim(text) : text;
        list[i] = self->kind->ignores_case ? text_lower(text, memory) : text;
        if (text.size == 0)
            return false;
    }
    return count > 0;
}

/* Returns NULL, or else what the argument should have been. */
static const char *read_argument(enum argument_use use, const value *given,
                                 struct instruction *self, arena *memory) {
    struct bounds *bounds = &self->bounds;
    const char *text = value_text(given) ? value_text(given) : "";
    bool sound = false;
    switch (use) {
    case AT_LEAST:
    case EXACTLY:
        sound = read_count(given, &bounds->least);
        bounds->below = use == EXACTLY ? bounds->least + 1 : UNBOUNDED;
        return sound ? NULL : "a whole number, 0 or more";
    case RELATION:
        if (!g_str_equal(text, "less than"))
            return g_str_equal(text, "at least") ? NULL : "'less than' or 'at least'";
        *bounds = (struct bounds){0, bounds->least};
        return NULL;
    case POSITION:
        sound = read_count(given, &self->position) && self->position - 1 < bounds->least;
        return sound ? NULL : "from 1 to the number of paragraphs";
    case PHRASE:
        return read_phrases(given, 1, true, self, memory) ? NULL : "a text that is not blank";
    case CHARACTER:
        sound = g_utf8_strlen(text, -1) == 1 && read_phrases(given, 1, false, self, memory);
        return sound ? NULL : "one character";
    case LANGUAGE:
        sound = language_is_known(text) && read_phrases(given, 1, false, self, memory);
        return sound ? NULL : "a language's code, such as de";
    case PHRASES:
        sound = read_phrases(value_member(given, 0), value_length(given), false, self, memory);
        return sound ? NULL : "a list of texts, none of them empty";
    }
    g_assert_not_reached();
}

static bool is_padding(const value *given) {
    return given->kind == VALUE_NULL || value_number(given) == 0 ||
           (given->kind >= VALUE_TEXT && given->size == 0);
}

static bool takes(const struct instruction_kind *kind, const char *name) {
    const struct argument *each = kind->arguments;
    while (each->name && !g_str_equal(each->name, name))
        each++;
    return each->name;
}

bool instruction_read(const value *id, const value *arguments, arena *memory,
                      struct instruction *read, GError **error) {
    *read = (struct instruction){value_spell(memory, id).data};
    if (!(read->kind = find_kind(read->id, error)))
        return false;
    bool is_map = value_is(arguments, VALUE_MAP);
    if (arguments && !is_map && !is_padding(arguments))
        return bad_input(error, "the arguments of %s must be a mapping", read->id);
    for (size_t i = 0; is_map && i < arguments->size; i++)
        if (!is_padding(&arguments->members[i]) && !takes(read->kind, arguments->keys[i]))
            return bad_input(error, "%s takes no argument `%s`", read->id, arguments->keys[i]);
    for (const struct argument *each = read->kind->arguments; each->name; each++) {
        const value *given = value_get(arguments, each->name);
        const char *wanted = read_argument(each->use, given ? given : &value_null, read, memory);
        if (wanted)
            return bad_input(error, "%s needs `%s` to be %s", read->id, each->name, wanted);
    }
    return true;
}

/* ---- Checking ------------------------------------------------------------------------------- */

static tm_text without_asterisks(tm_text text, arena *memory) {
    char *copy = arena_alloc(memory, text.size), *to = copy;
    for (tm_text part; text_take_part(&text, LITERAL("*"), &part); to += part.size)
        memcpy(to, part.data, part.size);
    return text_between(copy, to);
}

/* Adds those that loose checking tries after the reply itself. */
static void add_versions(struct checked_reply *reply) {
    const char *start = reply->text.data, *end = text_end(reply->text);
    const char *first_break = memchr(start, '\n', reply->text.size);
    if (first_break) {
        const char *last_break = memrchr(start, '\n', reply->text.size);
        const tm_text shorter[] = {text_between(first_break, end), text_between(start, last_break),
                                   text_between(first_break, last_break)};
        for (size_t i = 0; i < G_N_ELEMENTS(shorter); i++)
            reply->versions[reply->version_count++].text = text_trim(shorter[i]);
    }
    for (size_t i = 0, count = reply->version_count; i < count; i++) {
        const tm_text text = reply->versions[i].text;
        if (memchr(text.data, '*', text.size))
            reply->versions[reply->version_count++].text = without_asterisks(text, reply->memory);
    }
}

static bool version_passes(const struct instruction *self, struct checked_reply *reply,
                           size_t version, GString *why) {
    const struct instruction_kind *kind = self->kind;
    tm_text text = reply->versions[version].text, *lower = &reply->versions[version].lower;
    if (text_is_blank(text))
        return unmet(why, "the reply is blank");
    if (kind->ignores_case && !lower->data)
        *lower = text_lower(text, reply->memory);
    text = kind->ignores_case ? *lower : text;
    if (kind->check)
        return kind->check(self, text, why);
    if (kind->count)
        return check_count(kind->count(text), self->bounds, kind->noun, why);
    const tm_text phrase = *self->phrases.list;
    return check_count(kind->count_phrase(text, phrase), self->bounds, kind->noun, why) ||
           unmet(why, " (\"%.*s\")", EXCERPT(phrase));
}

enum following instruction_check(const struct instruction *self, struct checked_reply *reply,
                                 GString *why) {
    if (reply->version_count == 0)
        reply->versions[reply->version_count++].text = reply->text;
    if (version_passes(self, reply, 0, why))
        return FOLLOWED_STRICTLY;
    if (reply->version_count == 1)
        add_versions(reply);
    for (size_t i = 1; i < reply->version_count; i++)
        if (version_passes(self, reply, i, NULL))
            return FOLLOWED_LOOSELY;
    return NOT_FOLLOWED;
}
