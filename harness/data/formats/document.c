#include "data/formats/document.h"

#include "data/fields.h"

static bool all_members_are(json_t *object, json_type type) {
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (object, key, member)
        if (json_typeof(member) != type)
            return false;
    return json_object_size(object) > 0;
}

static json_t *first_member(json_t *object) {
    return json_object_iter_value(json_object_iter(object));
}

/* SQuAD: articles hold paragraphs, which hold questions. */

static bool is_squad(json_t *document, field_set named) {
    (void)named;
    return json_is_array(json_at(document, "data.0.paragraphs"));
}

static void add_questions(json_t *records, const json_t *article, const json_t *paragraph) {
    size_t index = 0;
    json_t *question = NULL;
    json_array_foreach (json_object_get(paragraph, "qas"), index, question) {
        json_t *record = json_copy(question);
        json_object_set(record, "title", json_object_get(article, "title"));
        json_object_set(record, "context", json_object_get(paragraph, "context"));
        json_array_append_new(records, record);
    }
}

static bool read_squad(json_t *document, json_t *records, GError **error) {
    (void)error;
    size_t i = 0, j = 0;
    json_t *article = NULL, *paragraph = NULL;
    json_array_foreach (json_object_get(document, "data"), i, article)
        json_array_foreach (json_object_get(article, "paragraphs"), j, paragraph)
            add_questions(records, article, paragraph);
    return true;
}

/* pandas' "split": {columns: [name], data: [[cell]]}. */

static bool is_split(json_t *document, field_set named) {
    (void)named;
    return json_is_array(json_object_get(document, "columns")) &&
           json_is_array(json_object_get(document, "data"));
}

static bool read_split(json_t *document, json_t *records, GError **error) {
    const json_t *columns = json_object_get(document, "columns");
    size_t i = 0, j = 0;
    json_t *cells = NULL, *cell = NULL;
    json_array_foreach (json_object_get(document, "data"), i, cells) {
        if (json_array_size(cells) != json_array_size(columns))
            return bad_input(error, "row %zu of 'data' has %zu cells for %zu columns", i + 1,
                             json_array_size(cells), json_array_size(columns));
        json_t *record = json_object();
        json_array_append_new(records, record);
        json_array_foreach (cells, j, cell) {
            g_autofree char *name = json_to_text(json_array_get(columns, j));
            json_object_set(record, name, cell);
        }
    }
    return true;
}

/* Columns: {name: [cell]}, or pandas' default, {name: {index: cell}}. */

static bool is_columns(json_t *document, field_set named) {
    if (!all_members_are(document, JSON_OBJECT) && !all_members_are(document, JSON_ARRAY))
        return false;
    /* One record may hold nothing but lists; a column of such a field is a list of lists. */
    json_t *column = first_member(document);
    json_t *cell = json_is_array(column) ? json_array_get(column, 0) : first_member(column);
    if (named && !(named & ~LIST_FIELDS))
        return json_is_array(cell) || json_is_object(cell);
    return named || json_object_get(column, "0");
}

static size_t column_size(const json_t *column) {
    return json_array_size(column) + json_object_size(column);
}

static bool read_columns(json_t *document, json_t *records, GError **error) {
    json_t *first = first_member(document), *column = NULL;
    const char *name = NULL;
    json_object_foreach (document, name, column)
        if (column_size(column) != column_size(first))
            return bad_input(error, "'%s' has %zu values but '%s' has %zu", name,
                             column_size(column), json_object_iter_key(json_object_iter(document)),
                             column_size(first));
    void *index = json_object_iter(first);
    for (size_t i = 0; i < column_size(first); i++, index = json_object_iter_next(first, index)) {
        json_t *record = json_object();
        json_array_append_new(records, record);
        json_object_foreach (document, name, column)
            json_object_set(record, name,
                            index ? json_object_get(column, json_object_iter_key(index))
                                  : json_array_get(column, i));
    }
    return true;
}

/* One list of records beside other facts: {model: "m", results: [record]}, or pandas' "table". */

static json_t *only_list_of_records(json_t *document) {
    json_t *found = NULL, *member = NULL;
    const char *key = NULL;
    json_object_foreach (document, key, member) {
        const json_t *first = json_array_get(member, 0);
        if (!json_is_object(first) || json_object_get(first, "role"))
            continue;
        if (found)
            return NULL;
        found = member;
    }
    return found;
}

static bool is_wrapped(json_t *document, field_set named) {
    const json_t *first = json_array_get(only_list_of_records(document), 0);
    field_set inner = fields_offered(first, NULL) & ~TM_ROLE(TM_TEXT);
    return first && (!named || (inner && !(named & TM_ROLE(TM_REFERENCE))));
}

static bool read_wrapped(json_t *document, json_t *records, GError **error) {
    (void)error;
    json_array_extend(records, only_list_of_records(document));
    return true;
}

/* {id: answer}, as SQuAD's predictions are, or {id: record}. */

static bool is_keyed(json_t *document, field_set named) {
    return !named && json_object_size(document) && !json_object_get(document, "custom_id") &&
           !json_object_get(document, "filtered_resps");
}

static bool read_keyed(json_t *document, json_t *records, GError **error) {
    (void)error;
    const char *id = NULL;
    json_t *value = NULL;
    json_object_foreach (document, id, value) {
        json_t *record =
            json_is_object(value) ? json_copy(value) : json_pack("{sO}", BARE_KEY, value);
        if (!(fields_offered(record, NULL) & TM_ROLE(FIELD_ID)))
            json_object_set_new(record, "id", json_string(id));
        json_array_append_new(records, record);
    }
    return true;
}

/* In the order in which they are tried. `named` are the fields that the object's keys name. */
static const struct {
    bool (*fits)(json_t *document, field_set named);
    bool (*read)(json_t *document, json_t *records, GError **error);
} layouts[] = {
    {is_squad, read_squad},     {is_split, read_split}, {is_wrapped, read_wrapped},
    {is_columns, read_columns}, {is_keyed, read_keyed},
};

bool document_records(json_t *document, const struct read_request *request, json_t **records,
                      GError **error) {
    field_set named = fields_offered(document, &request->names);
    *records = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (layouts[i].fits(document, named)) {
            *records = json_array();
            return layouts[i].read(document, *records, error);
        }
    return true;
}
