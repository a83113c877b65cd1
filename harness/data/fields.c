#include "data/fields.h"

#include "data/texts.h"

#include <math.h>

enum { USUAL, RARER, TIERS, MOST_NAMES = 16, KEYS_LISTED = 20 };

/* The rarer names count only where a record has no usual one. Each list ends with NULL. */
static const char *const known_names[FIELD_COUNT][TIERS][MOST_NAMES] = {
    [FIELD_ID] = {{"id", "task_id"}, {"question_id", "item_id", "qid"}},
    [TM_PREDICTION] = {{"prediction", "completion", "output", "response", "solution"},
                       {"predictions", "pred", "predicted", "predicted_label", "prediction_text",
                        "y_pred", "hypothesis", "generation", "generated_text", "messages",
                        "output_list", "generations"}},
    [TM_REFERENCE] = {{"reference", "references", "target", "label", "answer"},
                      {"targets", "labels", "answers", "gold", "ground_truth", "true_label",
                       "y_true", "expected", "ideal", "messages"}},
    [TM_SCORE] = {{"score", "probabilities"},
                  {"scores", "probability", "probs", "prob", "y_score"}},
    [TM_VERDICT] = {{"passed"}, {"graded_list"}},
    [TM_TEXT] = {{"text"}},
    [TM_LOGPROBS] = {{"logprobs"}, {"token_logprobs"}},
    [TM_CHOICES] = {{"choices"}},
    [TM_LOGLIKELIHOODS] = {{"loglikelihoods"}},
    [TM_RETRIEVED] = {{"retrieved"}},
    [TM_RELEVANT] = {{"relevant"}},
    [TM_RELEVANCE] = {{"relevance"}},
    [TM_VECTOR] = {{"vector", "embedding"}},
    /* `source` often says only where a row is from, so beside `text` the user is asked. */
    [TM_SOURCE] = {{"article", "document", "source_text", "source_document", "dialogue"},
                   {"source", "src", "documents", "context", "contexts", "passage", "report",
                    "transcript", "input", "text", "body", "content"}},
    [FIELD_FINISH_REASON] = {{"finish_reason"}},
    [FIELD_ERROR] = {{"error"}},
    [FIELD_REASONING] = {{"reasoning", "reasoning_content"}},
    [FIELD_TOOL_CALLS] = {{"tool_calls"}},
    [FIELD_EARLIER] = {{"earlier_replies"}},
};

/* ---- Comparing names ------------------------------------------------------------------------ */

/* The next character in lower case, passing over whatever parts words; 0 at the end. */
static inline gunichar next_letter(const char **at) {
    for (;;) {
        gunichar letter = (unsigned char)**at;
        if (letter < 0x80) {
            *at += letter != 0;
            if (letter != '_' && letter != '-' && !g_ascii_isspace(letter))
                return g_ascii_isupper(letter) ? letter | 0x20 : letter;
            continue;
        }
        gunichar whole = g_utf8_get_char_validated(*at, -1);
        if (!g_unichar_validate(whole))
            return (unsigned char)*(*at)++;
        *at = g_utf8_next_char(*at);
        if (!g_unichar_isspace(whole) && whole != 0xfeff)
            return g_unichar_tolower(whole);
    }
}

static bool same_letters(const char *first, const char *second) {
    for (gunichar letter; (letter = next_letter(&first)) == next_letter(&second);)
        if (!letter)
            return true;
    return false;
}

static bool is_among(const char *key, const char *const *names) {
    const char *rest = key;
    for (gunichar initial = next_letter(&rest); *names; names++)
        if (initial == (gunichar)(*names)[0] && same_letters(key, *names))
            return true;
    return false;
}

/* A path comes from a keyboard and a key from a file, which may code accents differently. */
static bool is_spelling_of(const char *key, const char *path) {
    if (same_letters(key, path))
        return true;
    if (g_str_is_ascii(path) || g_str_is_ascii(key) || !g_utf8_validate(key, -1, NULL) ||
        !g_utf8_validate(path, -1, NULL))
        return false;
    g_autofree char *whole_key = g_utf8_normalize(key, -1, G_NORMALIZE_NFC);
    g_autofree char *whole_path = g_utf8_normalize(path, -1, G_NORMALIZE_NFC);
    return same_letters(whole_key, whole_path);
}

bool key_names_labels(const char *key) {
    return key && is_among(key, (const char *[]){"label", "true_label", "y_true", NULL});
}

/* ---- Finding fields ------------------------------------------------------------------------- */

static const char *given_path(const struct field_names *names, int field) {
    return names ? names->paths[field] : NULL;
}

static size_t key_count(const value *record) {
    return value_is(record, VALUE_MAP) ? record->size : 0;
}

static const char *key_spelt_like(const value *record, const char *path) {
    for (size_t i = 0; i < key_count(record); i++)
        if (is_spelling_of(record->keys[i], path))
            return record->keys[i];
    return NULL;
}

static const value *exactly_at(const value *record, const char *path) {
    const value *found = value_at(record, path);
    if (found || key_count(record) != 1)
        return found;
    const value *bare = value_get(record, BARE_KEY);
    return value_is(bare, VALUE_LIST) ? value_at(bare, path) : NULL;
}

const value *field_get(const value *record, const char *path) {
    const value *found = exactly_at(record, path);
    const char *key = found ? NULL : key_spelt_like(record, path);
    return key ? value_get(record, key) : found;
}

const value *field_get_usual(const value *record, int field) {
    const value *found = NULL;
    for (int tier = USUAL; tier < TIERS && !found && known_names[field][tier][0]; tier++)
        for (size_t i = 0; i < key_count(record); i++)
            /* Servers write `reasoning` and `reasoning_content` both, and fill one of them. */
            if ((!found || found->kind == VALUE_NULL) &&
                is_among(record->keys[i], known_names[field][tier]))
                found = &record->members[i];
    return found;
}

/* A source goes by names too common to tell what kind of file or record holds them. */
static field_set without_source(field_set fields, const struct field_names *names) {
    return given_path(names, TM_SOURCE) ? fields : fields & ~TM_ROLE(TM_SOURCE);
}

field_set fields_named(const char *key, const struct field_names *names) {
    field_set fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        const char *path = given_path(names, field);
        if (is_among(key, known_names[field][USUAL]) || is_among(key, known_names[field][RARER]) ||
            (path && is_spelling_of(key, path)))
            fields |= TM_ROLE(field);
    }
    return without_source(fields, names);
}

field_set fields_offered(const value *record, const struct field_names *names) {
    field_set fields = 0;
    for (int field = 0; key_count(record) && field < FIELD_COUNT; field++) {
        const char *path = given_path(names, field);
        if ((path && field_get(record, path)) || field_get_usual(record, field))
            fields |= TM_ROLE(field);
    }
    return without_source(fields, names);
}

/* New. */
static char *field_option(int field) {
    return g_strdelimit(g_strdup_printf("--%s-field", field_name(field)), "_", '-');
}

static bool find_among(const value *record, int field, const char *const *names,
                       const char *paths[FIELD_COUNT], struct place place, GError **error) {
    /* One key is never two of the texts that are compared, unless the user says so. */
    bool is_compared = TM_ROLE(field) & (PAIR_FIELDS | TM_ROLE(TM_SOURCE));
    for (size_t i = 0; i < key_count(record); i++) {
        const char *key = record->keys[i];
        if (!is_among(key, names) ||
            (is_compared && field != TM_PREDICTION && g_strcmp0(key, paths[TM_PREDICTION]) == 0) ||
            (is_compared && field != TM_REFERENCE && g_strcmp0(key, paths[TM_REFERENCE]) == 0))
            continue;
        if (paths[field] && !(TM_ROLE(field) & OPTIONAL_FIELDS)) {
            g_autofree char *option = field_option(field);
            return fail_at(place, error, "both '%s' and '%s' could be the %s; choose one with %s",
                           paths[field], key, field_name(field), option);
        }
        paths[field] = key;
    }
    return true;
}

bool fields_find(const value *record, const struct field_names *names, field_set wanted,
                 const char *paths[FIELD_COUNT], struct place place, GError **error) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        const char *path = wanted & TM_ROLE(field) ? given_path(names, field) : NULL;
        paths[field] = !path || exactly_at(record, path) ? path : key_spelt_like(record, path);
    }
    for (field_set rest = wanted; rest; rest &= rest - 1) {
        int field = first_field(rest);
        for (int tier = USUAL; tier < TIERS && !paths[field]; tier++)
            if (!find_among(record, field, known_names[field][tier], paths, place, error))
                return false;
    }
    return true;
}

const char *field_key(const value *record, int field) {
    const char *paths[FIELD_COUNT];
    bool sound = fields_find(record, NULL, TM_ROLE(field), paths, (struct place){0}, NULL);
    return sound ? paths[field] : NULL;
}

bool fail_no_field(int field, const char *path, const value *record, struct place place,
                   GError **error) {
    g_autoptr(GString) keys = g_string_new(key_count(record) ? "" : "none");
    for (size_t i = 0; i < MIN(key_count(record), KEYS_LISTED); i++)
        g_string_append_printf(keys, "%s'%.60s'", i ? ", " : "", record->keys[i]);
    if (key_count(record) > KEYS_LISTED)
        g_string_append(keys, " and more");
    g_autofree char *option = field_option(field);
    if (path)
        return fail_at(place, error,
                       "no field '%s' for the %s (found: %s); add it, or name another with %s",
                       path, field_name(field), keys->str, option);
    return fail_at(place, error, "no %s field (found: %s); name it with %s", field_name(field),
                   keys->str, option);
}

/* ---- Ids ------------------------------------------------------------------------------------ */

const char *id_text(const value *id, arena *memory) {
    if (value_is(id, VALUE_REAL) && id->real == floor(id->real))
        return arena_printf(memory, "%.0f", id->real);
    const char *text = value_is(id, VALUE_TEXT) ? id->text : value_spell(memory, id).data;
    if (value_is(id, VALUE_INTEGER))
        return text;
    if (!g_str_is_ascii(text)) {
        g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
        text = arena_copy(memory, composed, strlen(composed));
    }
    tm_text trimmed = text_trimmed((tm_text){text, strlen(text)});
    size_t size = trimmed.size;
    text = trimmed.data;
    /* A spreadsheet writes 7 as 7.0. */
    size_t sign = *text == '-', point = sign;
    while (g_ascii_isdigit(text[point]))
        point++;
    if (point > sign && point + 1 < size && text[point] == '.' &&
        point + 1 + strspn(text + point + 1, "0") == size)
        size = point;
    return text[size] ? arena_copy(memory, text, size) : text;
}

bool id_as_position(const char *id, size_t count, size_t *position) {
    size_t number = 0;
    for (const char *at = id; *at; at++)
        if (!g_ascii_isdigit(*at) || __builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *at - '0', &number))
            return false;
    if (!*id || number >= count)
        return false;
    *position = number;
    return true;
}
