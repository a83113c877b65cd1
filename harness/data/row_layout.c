#include "data/row_layout.h"

#include "base/limits.h"
#include "data/cells.h"
#include "data/fields.h"

/* ---- Finding a row's fields ----------------------------------------------------------------- */

void row_layout_index(struct row_layout *layout) {
    const value *first = layout->first;
    layout->in_columns = layout->elsewhere = 0;
    for (field_set rest = layout->required | layout->optional; rest; rest &= rest - 1) {
        int field = first_field(rest);
        const char *path = layout->paths[field];
        const value *member = path ? value_get(first, path) : NULL;
        if (member) {
            layout->in_columns |= TM_ROLE(field);
            layout->columns[field] = (guint32)(member - first->members);
        } else if (path || field_get_usual(first, field)) {
            layout->elsewhere |= TM_ROLE(field);
        }
    }
}

static bool has_same_keys(const value *record, const value *first) {
    if (record->size != first->size)
        return false;
    for (size_t i = 0; record->keys != first->keys && i < record->size; i++)
        if (strcmp(record->keys[i], first->keys[i]) != 0)
            return false;
    return true;
}

static bool find_fields(const struct row_layout *layout, struct row *row, GError **error) {
    const value *record = row->record;
    field_set sought = layout->required | layout->optional;
    if (has_same_keys(record, layout->first)) {
        for (field_set rest = layout->in_columns; rest; rest &= rest - 1)
            row->fields[first_field(rest)] = &record->members[layout->columns[first_field(rest)]];
        sought = layout->elsewhere;
    } else {
        for (field_set rest = layout->unexpected; rest; rest &= rest - 1) {
            const value *found = field_get_usual(record, first_field(rest));
            if (found && found->kind != VALUE_NULL)
                return fail_at(row->place, error,
                               "this row has the field '%s' but the first does not; give it to "
                               "every row or to none",
                               record->keys[found - record->members]);
        }
    }
    for (; sought; sought &= sought - 1) {
        int field = first_field(sought);
        const char *path = layout->paths[field];
        row->fields[field] = path ? field_get(record, path) : field_get_usual(record, field);
    }
    return true;
}

/* ---- Tidying them --------------------------------------------------------------------------- */

/* Scripts log a failed request as an `error` beside no output. Beside a real one, a field of that
 * name is as likely a remark on it. Returns the fields that the row is excused from. */
static field_set settle_fault(const struct row_layout *layout, struct row *row) {
    field_set results = layout->required & RESULT_FIELDS, empty = 0;
    for (field_set rest = results; rest; rest &= rest - 1)
        if (cell_is_empty(row->fields[first_field(rest)]))
            empty |= TM_ROLE(first_field(rest));
    /* A log-probability or a score beside an empty text is a placeholder. */
    bool failed =
        layout->any_error || empty & TM_ROLE(TM_PREDICTION) || (empty && empty == results);
    if (layout->optional & TM_ROLE(FIELD_ERROR) &&
        (!failed || !cell_is_fault(row->fields[FIELD_ERROR]))) {
        row->fields[FIELD_ERROR] = NULL;
        return 0;
    }
    for (field_set rest = empty; rest; rest &= rest - 1)
        row->fields[first_field(rest)] = NULL;
    if (empty & TM_ROLE(TM_PREDICTION))
        row->fields[TM_PREDICTION] = &value_empty_text;
    return empty;
}

/* A text that spells a list may be just what the model was asked to write, as its output shows. */
static bool spells_references(const struct row *row) {
    const value *reference = row->fields[TM_REFERENCE];
    if (!cell_has_brackets(reference) || reference->text[0] != '[' ||
        cell_has_brackets(row->fields[TM_PREDICTION]))
        return false;
    char opening = reference->text[1 + strspn(reference->text + 1, " \n")];
    return opening == '"' || opening == '\'';
}

static bool tidy_fields(const struct row_layout *layout, struct row *row, arena *memory,
                        GError **error) {
    field_set required = layout->required, lists = layout->lists;
    if (row->fields[FIELD_ERROR])
        required &= ~settle_fault(layout, row);
    if (row->fields[FIELD_FINISH_REASON] && cell_is_empty(row->fields[FIELD_FINISH_REASON]))
        row->fields[FIELD_FINISH_REASON] = NULL;
    const value *reasoning = row->fields[FIELD_REASONING];
    if (reasoning && (reasoning->kind != VALUE_TEXT || !reasoning->size))
        row->fields[FIELD_REASONING] = NULL;
    if (layout->reference_lists && spells_references(row))
        lists |= TM_ROLE(TM_REFERENCE);

    for (; required; required &= required - 1) {
        int field = first_field(required);
        const value **cell = &row->fields[field];
        if (!*cell)
            return fail_no_field(field, layout->paths[field], row->record, row->place, error);
        bool is_text = (*cell)->kind == VALUE_TEXT;
        if (is_text ? (*cell)->size && !(lists & TM_ROLE(field)) : value_is_number(*cell))
            continue;
        if (field == TM_REFERENCE && layout->labelled && !(*cell)->size)
            return fail_at(row->place, error,
                           "the label is empty; give it a value or remove the row");
        if (lists & TM_ROLE(field) &&
            !cell_read_list(cell, LIST_FIELDS & TM_ROLE(field), row->place, memory, error))
            return false;
        if (!cell_tidy(cell, field, row->place, memory, error))
            return false;
    }
    return true;
}

/* ---- Several outputs in one record ---------------------------------------------------------- */

/* A row for each text in the row's output. A verdict, error or the like that is a list of the same
 * length is shared out among them. */
static bool split_samples(const struct row_layout *layout, const struct row *row, arena *memory,
                          struct rows *rows, GError **error) {
    size_t count = row->fields[TM_PREDICTION]->size;
    if (count > LIMIT_SAMPLES)
        return fail_at(row->place, error, "this row has more than the limit of %d samples",
                       LIMIT_SAMPLES);
    *rows = (struct rows){arena_new(memory, struct row, count), count};
    for (size_t i = 0; i < count; i++) {
        struct row *sample = &rows->list[i];
        *sample = *row;
        for (field_set rest = OUTPUT_FIELDS | TM_ROLE(TM_VERDICT); rest; rest &= rest - 1) {
            const value **cell = &sample->fields[first_field(rest)];
            if (value_length(*cell) == count)
                *cell = &(*cell)->members[i];
        }
        const value **output = &sample->fields[TM_PREDICTION];
        while (value_length(*output) == 1 && cell_holds_samples(*output))
            *output = (*output)->members;
        if (!tidy_fields(layout, sample, memory, error))
            return false;
        if ((*output)->kind >= VALUE_LIST)
            return fail_at(row->place, error,
                           "the prediction holds nested values; name one of them with a field "
                           "option, as in --prediction-field output.0.text");
    }
    return true;
}

bool row_layout_fill(const struct row_layout *layout, struct row *row, arena *memory,
                     struct rows *rows, GError **error) {
    if (!find_fields(layout, row, error))
        return false;
    const value *output = row->fields[TM_PREDICTION];
    if (rows)
        *rows = (struct rows){row, 1};
    if (rows && value_is(output, VALUE_LIST) && !layout->ranking &&
        layout->required & TM_ROLE(TM_PREDICTION)) {
        if (cell_holds_samples(output))
            return split_samples(layout, row, memory, rows, error);
        /* In a field, that is a reply with no parts. A bare list is a problem's samples. */
        if (!output->size && layout->bare)
            return fail_at(row->place, error, "expected a list of one sample or more");
        if (!output->size)
            row->fields[TM_PREDICTION] = &value_empty_text;
    }
    return tidy_fields(layout, row, memory, error);
}
