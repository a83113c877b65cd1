#include "data/cells.h"

#include "base/json_text.h"
#include "base/yaml_text.h"

#include <string.h>

static void replace(json_t **cell, json_t *value) {
    json_decref(*cell);
    *cell = value;
}

/* New: a message's words. Content in parts may hold thinking and tool calls too. */
static json_t *message_text(const json_t *message) {
    json_t *content = json_object_get(message, "content"), *part = NULL;
    if (json_is_string(content))
        return json_incref(content);
    g_autoptr(GString) text = g_string_new("");
    size_t index = 0;
    json_array_foreach (content, index, part)
        if (json_is_string(json_object_get(part, "text")))
            json_append_text(text, json_object_get(part, "text"));
    return json_stringn_nocheck(text->str, text->len);
}

static bool is_message(const json_t *value) {
    return json_is_string(json_object_get(value, "role")) && json_object_get(value, "content");
}

/* New: the texts of SQuAD's [{text}] or of its {text: [...]} on Hugging Face; else NULL. */
static json_t *answer_texts(const json_t *answers) {
    if (json_is_array(json_object_get(answers, "text")))
        return json_incref(json_object_get(answers, "text"));
    if (!json_is_string(json_object_get(json_array_get(answers, 0), "text")))
        return NULL;
    json_t *texts = json_array(), *answer = NULL;
    size_t index = 0;
    json_array_foreach (answers, index, answer)
        json_array_append(texts, json_object_get(answer, "text"));
    return texts;
}

static bool unwrap(json_t **cell, int field, struct place place, GError **error) {
    const json_t *last =
        json_is_array(*cell) ? json_array_get(*cell, json_array_size(*cell) - 1) : *cell;
    if (is_message(last) || is_message(json_array_get(*cell, 0))) {
        if (g_strcmp0(json_text_at(last, "role"), "assistant") != 0)
            return fail_at(place, error,
                           "the messages do not end with the assistant's, so there is no %s",
                           field_name(field));
        replace(cell, message_text(last));
        return true;
    }
    json_t *texts = field == TM_REFERENCE ? answer_texts(*cell) : NULL;
    if (texts)
        replace(cell, texts);
    return true;
}

static bool tidy_null(json_t **cell, int field, struct place place, GError **error) {
    if (field == TM_PREDICTION)
        replace(cell, json_string_nocheck(""));
    else if (field == TM_RETRIEVED)
        replace(cell, json_array());
    else if (TM_ROLE(field) & OPTIONAL_FIELDS)
        replace(cell, NULL);
    else
        return fail_at(place, error, "the %s is null or NaN; give it a value or remove the row",
                       field_name(field));
    return true;
}

static bool is_empty_text(const json_t *value) {
    return json_is_string(value) && !json_string_length(value);
}

bool cell_tidy(json_t **cell, int field, struct place place, GError **error) {
    if (field == FIELD_ERROR && (json_is_false(*cell) || is_empty_text(*cell)))
        replace(cell, NULL);
    if (json_is_null(*cell))
        return tidy_null(cell, field, place, error);
    bool nested = json_is_array(*cell) || json_is_object(*cell);
    if (field == FIELD_ID && (nested || is_empty_text(*cell)))
        return fail_at(place, error, "the id is %s; give each row a text or a number",
                       nested ? "a list or an object" : "empty");
    if (nested && (field == TM_PREDICTION || field == TM_REFERENCE))
        return unwrap(cell, field, place, error);
    return true;
}

/* New: Python's lists read as YAML, except that it has no escapes between single quotes, and would
 * run together the elements that numpy parts with spaces alone. */
static json_t *parse_python_list(tm_text text, struct place place) {
    bool quoted = text.data[1] == '\'' || text.data[1] == '"';
    bool flags = g_str_has_prefix(text.data, "[True") || g_str_has_prefix(text.data, "[False");
    if (!(quoted || flags) || strpbrk(text.data, "\\\n") ||
        strstr(text.data, quoted ? "' '" : "e "))
        return NULL;
    return yaml_parse(place.path, text.data, text.size, NULL, NULL);
}

bool cell_read_list(json_t **cell, bool expected, struct place place, GError **error) {
    tm_text text = {json_string_value(*cell), json_string_length(*cell)};
    if (text.size < 2 || !strchr("[{", text.data[0]) || !strchr("]}", text.data[text.size - 1]))
        return true;
    json_t *list = json_text_parse(text, place, NULL);
    list = list ? list : parse_python_list(text, place);
    if (list)
        replace(cell, list);
    else if (expected || text.data[1] == '\'' || text.data[1] == '"')
        return fail_at(place, error,
                       "cannot read the list %.40s; save lists as JSON, such as with pandas' "
                       "to_json(orient='records', lines=True)",
                       text.data);
    return true;
}
