#include "data/formats/document.h"

#include "data/fields.h"

/* ---- SQuAD: articles hold paragraphs, which hold questions ---------------------------------- */

/* A question with one more member, where both exist. */
static const value *with_fact(const value *question, const value *source, const char *key,
                              arena *memory) {
    const value *fact = value_get(source, key);
    return fact && question->kind == VALUE_MAP ? value_with(memory, question, key, fact) : question;
}

static const value *read_squad(const value *articles, arena *memory) {
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(value));
    for (size_t i = 0; i < value_length(articles); i++) {
        const value *article = &articles->members[i];
        const value *paragraphs = value_get(article, "paragraphs");
        for (size_t k = 0; k < value_length(paragraphs); k++) {
            const value *paragraph = &paragraphs->members[k];
            const value *questions = value_get(paragraph, "qas");
            for (size_t q = 0; q < value_length(questions); q++) {
                const value *titled = with_fact(&questions->members[q], article, "title", memory);
                g_array_append_vals(records, with_fact(titled, paragraph, "context", memory), 1);
            }
        }
    }
    const void *members = arena_copy(memory, records->data, records->len * sizeof(value));
    return value_new_list(memory, members, records->len);
}

/* ---- pandas' "split": {columns: [name], index: [label], data: [[cell]]} --------------------- */

/* `index` may be NULL. */
static const value *read_split(const value *columns, const value *index, const value *rows,
                               arena *memory, GError **error) {
    if (index && value_length(index) != rows->size) {
        bad_input(error, "'index' has %zu values but 'data' has %u", value_length(index),
                  rows->size);
        return NULL;
    }
    const char **names = arena_new(memory, const char *, columns->size);
    for (size_t i = 0; i < columns->size; i++)
        names[i] = value_spell(memory, &columns->members[i]).data;
    value *records = arena_new(memory, value, rows->size);
    for (size_t i = 0; i < rows->size; i++) {
        const value *cells = &rows->members[i];
        if (value_length(cells) != columns->size) {
            bad_input(error, "row %zu of 'data' has %zu cells for %u columns", i + 1,
                      value_length(cells), columns->size);
            return NULL;
        }
        records[i] = (value){VALUE_MAP, columns->size, .members = cells->members, .keys = names};
        if (index)
            records[i] = *value_with(memory, &records[i], INDEX_KEY, &index->members[i]);
    }
    return value_new_list(memory, records, rows->size);
}

/* A series is split as {name, index: [label], data: [cell]}. */
static const value *read_split_series(const value *name, const value *index, const value *cells,
                                      arena *memory, GError **error) {
    value *rows = arena_new(memory, value, cells->size);
    for (size_t i = 0; i < cells->size; i++)
        rows[i] = (value){VALUE_LIST, 1, .members = &cells->members[i]};
    return read_split(value_new_list(memory, name, 1), index,
                      value_new_list(memory, rows, cells->size), memory, error);
}

/* ---- Columns: {name: [cell]}, or pandas' default, {name: {index: cell}} --------------------- */

static bool is_columns(const value *document, field_set named) {
    const value *column = document->members;
    for (size_t i = 0; i < document->size; i++)
        if (column->kind < VALUE_LIST || document->members[i].kind != column->kind)
            return false;
    /* One record may hold nothing but lists; a column of such a field is a list of lists. */
    if (named && !(named & ~LIST_FIELDS))
        return column->size && column->members[0].kind >= VALUE_LIST;
    return named || value_get(column, "0");
}

static const value *read_columns(const value *document, arena *memory, GError **error) {
    const value *first = document->members;
    size_t width = document->size;
    for (size_t k = 0; k < width; k++)
        if (document->members[k].size != first->size) {
            bad_input(error, "'%s' has %u values but '%s' has %u", document->keys[k],
                      document->members[k].size, document->keys[0], first->size);
            return NULL;
        }
    value *records = arena_new(memory, value, first->size);
    value *cells = arena_new(memory, value, first->size * width);
    g_autoptr(GHashTable) by_index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < first->size; i++) {
        records[i] = (value){VALUE_MAP, (guint32)width, .members = &cells[i * width],
                             .keys = document->keys};
        if (first->kind == VALUE_MAP)
            g_hash_table_insert(by_index, (char *)first->keys[i], &cells[i * width]);
    }
    for (size_t k = 0; k < width; k++) {
        const value *column = &document->members[k];
        for (size_t i = 0; i < column->size; i++) {
            value *row = column->kind == VALUE_MAP ? g_hash_table_lookup(by_index, column->keys[i])
                                                   : &cells[i * width];
            if (!row) {
                bad_input(error, "'%s' has the index '%s' but '%s' does not", document->keys[k],
                          column->keys[i], document->keys[0]);
                return NULL;
            }
            row[k] = column->members[i];
        }
    }
    for (size_t i = 0; first->kind == VALUE_MAP && i < first->size; i++)
        records[i] = *value_with(memory, &records[i], INDEX_KEY,
                                 value_new_text(memory, first->keys[i], strlen(first->keys[i])));
    return value_new_list(memory, records, first->size);
}

/* ---- One list of records beside other facts: {model: "m", results: [record]} ---------------- */

static const value *wrapped_records(const value *document, field_set named) {
    const value *found = NULL;
    for (size_t i = 0; i < document->size; i++) {
        const value *first = value_member(&document->members[i], 0);
        if (!value_is(first, VALUE_MAP) || value_get(first, "role"))
            continue;
        if (found)
            return NULL;
        found = &document->members[i];
    }
    if (!found || !named)
        return found;
    /* The object names a field itself, so it may be one record that has a list in it. */
    bool inner = fields_offered(found->members, NULL) & ~TM_ROLE(TM_TEXT);
    return inner && !(named & TM_ROLE(TM_REFERENCE)) ? found : NULL;
}

/* ---- {id: answer}, as SQuAD's predictions are, or {id: record} ------------------------------ */

/* `verdicts` may be NULL, or hold each id's beside its answers, as CRUXEval's results do. */
static const value *read_keyed(const value *document, const value *verdicts, arena *memory) {
    value *records = arena_new(memory, value, document->size);
    for (size_t i = 0; i < document->size; i++) {
        const value *record = &document->members[i];
        const char *id = document->keys[i];
        if (record->kind != VALUE_MAP)
            record = value_with(memory, NULL, verdicts ? "prediction" : BARE_KEY, record);
        if (verdicts && i < verdicts->size && g_str_equal(verdicts->keys[i], id))
            record = value_with(memory, record, "passed", &verdicts->members[i]);
        if (!field_get_usual(record, FIELD_ID))
            record = value_with(memory, record, "id",
                                &(value){VALUE_TEXT, (guint32)strlen(id), .text = id});
        records[i] = *record;
    }
    return value_new_list(memory, records, document->size);
}

bool document_records(const value *document, const struct field_names *names, arena *memory,
                      const value **records, GError **error) {
    *records = NULL;
    if (!document->size)
        return true;
    field_set named = fields_offered(document, names) & TELLING_FIELDS;
    const value *data = value_get(document, "data"), *columns = value_get(document, "columns");
    const value *index = value_get(document, "index"), *name = value_get(document, "name");
    const value *generations = value_get(document, "raw_generations");
    const value *verdicts = value_get(document, "raw_scored_generations");
    const value *wrapped = wrapped_records(document, named);
    /* A failed request, and other programs' records, may name no field. */
    bool one_record = named || value_get(document, "error") || value_get(document, "custom_id") ||
                      value_get(document, "filtered_resps");
    if (value_is(value_at(data, "0.paragraphs"), VALUE_LIST))
        *records = read_squad(data, memory);
    else if (value_is(columns, VALUE_LIST) && value_is(data, VALUE_LIST))
        *records = read_split(columns, index, data, memory, error);
    else if (name && document->size == 3 && value_is(index, VALUE_LIST) &&
             value_is(data, VALUE_LIST))
        *records = read_split_series(name, index, data, memory, error);
    else if (value_is(generations, VALUE_MAP) && value_is(verdicts, VALUE_MAP))
        *records = read_keyed(generations, verdicts, memory);
    else if (wrapped)
        *records = wrapped;
    else if (is_columns(document, named))
        *records = read_columns(document, memory, error);
    else if (one_record)
        return true;
    else
        *records = read_keyed(document, NULL, memory);
    return *records != NULL;
}
