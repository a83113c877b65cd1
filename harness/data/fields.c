#include "data/fields.h"

#include <math.h>
#include <string.h>

/* Names in their plain form, between spaces. The rarer ones count only where no usual one is. */
static const struct {
    const char *usual, *rarer;
} field_keys[FIELD_COUNT] = {
    [FIELD_ID] = {" id taskid ", " questionid itemid qid "},
    [TM_PREDICTION] = {" prediction completion output response solution ",
                       " predictions pred predicted predictedlabel predictiontext ypred hypothesis "
                       "generation generatedtext messages "},
    [TM_REFERENCE] = {" reference references target label answer ",
                      " targets labels answers gold groundtruth truelabel ytrue expected ideal "
                      "messages "},
    [TM_SCORE] = {" score probabilities ", " scores probability probs prob yscore "},
    [TM_VERDICT] = {" passed "},
    [TM_TEXT] = {" text "},
    [TM_LOGPROBS] = {" logprobs ", " tokenlogprobs "},
    [TM_CHOICES] = {" choices "},
    [TM_LOGLIKELIHOODS] = {" loglikelihoods "},
    [TM_RETRIEVED] = {" retrieved "},
    [TM_RELEVANT] = {" relevant "},
    [TM_RELEVANCE] = {" relevance "},
    [TM_VECTOR] = {" vector embedding "},
    [FIELD_FINISH_REASON] = {" finishreason "},
};

enum { KEYS_LISTED = 20 };

static char *composed(const char *text) {
    char *result = g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return result ? result : g_strdup(text);
}

/* New: a key between spaces, without its letter case or anything that parts its words. */
static char *plain_form(const char *key) {
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    g_autofree char *whole = composed(valid);
    GString *plain = g_string_new(" ");
    for (const char *at = whole; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isspace(character) && character != '_' && character != '-' &&
            character != 0xfeff)
            g_string_append_unichar(plain, g_unichar_tolower(character));
    }
    return g_string_free(g_string_append_c(plain, ' '), false);
}

static bool is_among(const char *plain, const char *names) {
    return names && strstr(names, plain);
}

static const char *given_path(const struct field_names *names, int field) {
    return names ? names->paths[field] : NULL;
}

static bool is_spelling_of(const char *plain, const char *path) {
    g_autofree char *other = path ? plain_form(path) : NULL;
    return other && g_str_equal(plain, other);
}

field_set fields_named(const char *key, const struct field_names *names) {
    g_autofree char *plain = plain_form(key);
    field_set fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (is_among(plain, field_keys[field].usual) || is_among(plain, field_keys[field].rarer) ||
            is_spelling_of(plain, given_path(names, field)))
            fields |= TM_ROLE(field);
    return fields;
}

field_set fields_offered(const json_t *record, const struct field_names *names) {
    field_set fields = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)record, key, value)
        fields |= fields_named(key, names);
    for (int field = 0; record && field < FIELD_COUNT; field++)
        if (given_path(names, field) && json_at(record, names->paths[field]))
            fields |= TM_ROLE(field);
    return fields;
}

void field_map_set(struct field_map *map, int field, const json_t *record, const char *key) {
    map->found |= TM_ROLE(field);
    map->paths[field] = key;
    map->columns[field] = 0;
    const char *other = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)record, other, value) {
        if (g_str_equal(other, key))
            break;
        map->columns[field]++;
    }
}

static const char *key_spelt_like(const json_t *record, const char *path) {
    g_autofree char *plain = plain_form(path);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)record, key, value)
        if (is_spelling_of(plain, key))
            return key;
    return NULL;
}

/* One key is never both the prediction and the reference, unless the user says so. */
static bool is_taken(const struct field_map *map, int field, const char *key) {
    if (field != TM_PREDICTION && field != TM_REFERENCE)
        return false;
    return g_strcmp0(map->paths[field == TM_PREDICTION ? TM_REFERENCE : TM_PREDICTION], key) == 0;
}

static char *field_option(int field) {
    return g_strdelimit(g_strdup_printf("--%s-field", field_name(field)), "_", '-');
}

static bool find_among(struct field_map *map, int field, const char *names, const json_t *record,
                       struct place place, GError **error) {
    const char *key = NULL;
    json_t *value = NULL;
    if (!names || map->found & TM_ROLE(field))
        return true;
    json_object_foreach ((json_t *)record, key, value) {
        g_autofree char *plain = plain_form(key);
        if (!is_among(plain, names) || is_taken(map, field, key))
            continue;
        if (map->found & TM_ROLE(field)) {
            g_autofree char *option = field_option(field);
            return fail_at(place, error, "both '%s' and '%s' could be the %s; choose one with %s",
                           map->paths[field], key, field_name(field), option);
        }
        field_map_set(map, field, record, key);
    }
    return true;
}

bool field_map_find(struct field_map *map, const json_t *record, const struct field_names *names,
                    field_set wanted, struct place place, GError **error) {
    for (field_set rest = wanted; rest; rest &= rest - 1) {
        const char *path = given_path(names, first_field(rest));
        if (path && !json_at(record, path))
            path = key_spelt_like(record, path);
        if (path) {
            field_map_set(map, first_field(rest), record, path);
            map->given |= TM_ROLE(first_field(rest));
        }
    }
    for (field_set rest = wanted; rest; rest &= rest - 1) {
        int field = first_field(rest);
        if (!find_among(map, field, field_keys[field].usual, record, place, error) ||
            !find_among(map, field, field_keys[field].rarer, record, place, error))
            return false;
    }
    return true;
}

const char *field_key(const json_t *record, const struct field_names *names, int field) {
    struct field_map map = {0};
    return field_map_find(&map, record, names, TM_ROLE(field), (struct place){0}, NULL)
               ? map.paths[field]
               : NULL;
}

bool key_names_labels(const char *key) {
    g_autofree char *plain = key ? plain_form(key) : NULL;
    return plain && is_among(plain, " label truelabel ytrue ");
}

json_t *field_map_get(const struct field_map *map, int field, const json_t *record) {
    json_t *value = json_at(record, map->paths[field]);
    const char *key = value ? NULL : key_spelt_like(record, map->paths[field]);
    return key ? json_object_get(record, key) : value;
}

bool fail_no_field(int field, const char *path, const json_t *record, struct place place,
                   GError **error) {
    g_autoptr(GString) keys = g_string_new("");
    size_t count = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)record, key, value)
        if (count++ < KEYS_LISTED)
            g_string_append_printf(keys, "%s'%.60s'", count > 1 ? ", " : "", key);
    g_string_append(keys, count > KEYS_LISTED ? " and more" : count ? "" : "none");
    g_autofree char *option = field_option(field);
    if (path)
        return fail_at(place, error,
                       "no field '%s' for the %s (found: %s); add it, or name another with %s",
                       path, field_name(field), keys->str, option);
    return fail_at(place, error, "no %s field (found: %s); name it with %s", field_name(field),
                   keys->str, option);
}

char *id_text(const json_t *id) {
    double number = json_real_value(id);
    if (json_is_real(id) && number == floor(number))
        return g_strdup_printf("%.0f", number);
    char *text =
        g_strstrip(json_is_string(id) ? composed(json_string_value(id)) : json_to_text(id));
    char *point = text + (*text == '-');
    size_t digits = strspn(point, "0123456789");
    point += digits;
    if (digits && *point == '.' && point[1] && !point[1 + strspn(point + 1, "0")])
        *point = '\0';
    return text;
}

bool id_as_position(const char *id, size_t count, size_t *position) {
    guint64 number = 0;
    if (!count || !g_ascii_string_to_unsigned(id, 10, 0, count - 1, &number, NULL))
        return false;
    *position = number;
    return true;
}
