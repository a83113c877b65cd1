#include "score/columns.h"

#include <math.h>

/* What a column must be to hold every cell. */
struct shape {
    size_t values;
    bool lists, texts, keyed;
};

struct builder {
    tm_role role;
    tm_text *texts;
    double *numbers;
    size_t count;
    GPtrArray *owned;
};

/* An integer past 2^53, such as a document's id, would lose digits as a double. */
static bool needs_text(const json_t *value) {
    return json_is_string(value) ||
           (json_is_integer(value) && fabs(json_number_value(value)) >= 0x1p53);
}

static bool survey_list(const json_t *list, struct shape *shape) {
    shape->lists = true;
    shape->values += json_array_size(list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *value = json_array_get(list, i);
        if (json_is_array(value) || json_is_object(value))
            return false;
        shape->texts |= needs_text(value);
    }
    return true;
}

static bool survey_map(json_t *map, struct shape *shape) {
    shape->lists = shape->texts = shape->keyed = true;
    shape->values += json_object_size(map);
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (map, key, value) {
        if (!json_is_number(value) && !json_is_boolean(value))
            return false;
    }
    return true;
}

static bool survey(json_t *cell, tm_role role, bool failed, struct shape *shape, GError **error) {
    const tm_roles may_be_null = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_GROUP) | TM_ROLE(TM_PAIR);
    if (json_is_array(cell) || json_is_object(cell))
        return (json_is_array(cell) ? survey_list(cell, shape) : survey_map(cell, shape)) ||
               bad_input(error,
                         "the %s holds nested values; name one of them with a field "
                         "option, as in --prediction-field output.text",
                         tm_role_name(role));
    bool absent = !cell || json_is_null(cell);
    shape->values++;
    shape->texts |= needs_text(cell) || (absent && !failed);
    return !absent || failed || (cell && TM_ROLE(role) & may_be_null) ||
           bad_input(error, "the %s is %s; fill it in or remove the row", tm_role_name(role),
                     cell ? "null" : "missing");
}

static double number_of(const json_t *value) {
    return json_is_boolean(value)  ? json_is_true(value)
           : json_is_number(value) ? json_number_value(value)
                                   : NAN;
}

static tm_text text_of(struct builder *builder, const json_t *value) {
    if (json_is_string(value))
        return (tm_text){json_string_value(value), json_string_length(value)};
    char *text = json_to_text(value);
    g_ptr_array_add(builder->owned, text);
    return (tm_text){text, strlen(text)};
}

/* In a keyed column, a plain list is ranked in its order, or is relevant throughout. */
static void add_value(struct builder *builder, const json_t *value, size_t position) {
    bool ranked = builder->role == TM_RETRIEVED || builder->role == TM_PREDICTION;
    if (builder->texts)
        builder->texts[builder->count] = text_of(builder, value);
    if (builder->numbers && builder->texts)
        builder->numbers[builder->count] = ranked ? -(double)position : 1;
    else if (builder->numbers)
        builder->numbers[builder->count] = number_of(value);
    builder->count++;
}

static void add_list(struct builder *builder, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *value = json_array_get(list, i);
        /* Null marks a reference that this item lacks, or a first token, which has no context. */
        bool skips_null = builder->role == TM_REFERENCE || (builder->role == TM_LOGPROBS && i == 0);
        if (!skips_null || !json_is_null(value))
            add_value(builder, value, i);
    }
}

static void add_map(struct builder *builder, json_t *map) {
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (map, key, value) {
        builder->texts[builder->count] = (tm_text){key, strlen(key)};
        builder->numbers[builder->count++] = number_of(value);
    }
}

static void *allocate(GPtrArray *owned, size_t count, size_t size) {
    void *memory = g_malloc_n(count + 1, size);
    g_ptr_array_add(owned, memory);
    return memory;
}

bool column_from_rows(tm_batch *batch, tm_role role, const struct row *const *rows, size_t count,
                      GPtrArray *owned, GError **error) {
    struct shape shape = {0};
    for (size_t i = 0; i < count; i++)
        if (!survey(rows[i]->cells[role], role, batch->failed && batch->failed[i], &shape, error))
            return row_locate(rows[i], role, error);

    struct builder builder = {.role = role, .owned = owned};
    if (shape.texts)
        builder.texts = allocate(owned, shape.values, sizeof(tm_text));
    if (shape.keyed || !shape.texts)
        builder.numbers = allocate(owned, shape.values, sizeof(double));
    size_t *offsets = allocate(owned, count, sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        json_t *cell = rows[i]->cells[role];
        offsets[i] = builder.count;
        if (json_is_array(cell))
            add_list(&builder, cell);
        else if (json_is_object(cell))
            add_map(&builder, cell);
        else
            add_value(&builder, cell, 0);
    }
    offsets[count] = builder.count;
    batch->columns[role] =
        (tm_column){builder.texts, builder.numbers, shape.lists ? offsets : NULL};
    return true;
}
