#include "data/row_fields.h"

#include "data/cells.h"
#include "data/formats/format.h"
#include "data/tool_calls.h"

/* ---- Finding a row's fields ----------------------------------------------------------------- */

static bool find_fields(const row_file *file, struct row *row, GError **error) {
    const struct layout *layout = &file->layout;
    const value *record = row->record;
    field_set sought = layout->required | layout->optional;
    if (value_has_same_keys(record, file->facts.first)) {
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
static field_set settle_fault(const row_file *file, struct row *row) {
    const struct layout *layout = &file->layout;
    field_set results = layout->required & RESULT_FIELDS, empty = 0;
    for (field_set rest = results; rest; rest &= rest - 1)
        if (cell_is_empty(row->fields[first_field(rest)]))
            empty |= TM_ROLE(first_field(rest));
    /* An error that the user named counts beside an output too. */
    bool named = layout->paths[FIELD_ERROR] != NULL;
    /* A log-probability or a score beside an empty text is a placeholder. */
    bool failed = named || empty & TM_ROLE(TM_PREDICTION) || (empty && empty == results);
    failed &= named || !row->fields[FIELD_TOOL_CALLS];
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
    if (!cell_has_brackets(reference) || cell_has_brackets(row->fields[TM_PREDICTION]))
        return false;
    const char *list = reference->text + strspn(reference->text, " ");
    char opening = list[1 + strspn(list + 1, " \n")];
    return *list == '[' && (opening == '"' || opening == '\'');
}

/* An agent's log has calls before its last message. Those steps become the earlier replies. */
static void keep_steps(struct row *row, arena *memory) {
    const value *steps = cell_steps(row->fields[TM_PREDICTION], memory);
    value *earlier = arena_new(memory, value, value_length(steps));
    for (size_t i = 0; i < value_length(steps); i++) {
        const value *message = &steps->members[i];
        struct row step = {
            .fields = {[TM_PREDICTION] = cell_content_text(value_get(message, "content"), memory),
                       [FIELD_TOOL_CALLS] = tool_calls_read(message, memory, NULL)}};
        earlier[i] = *row_reply(&step, memory);
    }
    if (steps)
        row->fields[FIELD_EARLIER] = value_new_list(memory, earlier, steps->size);
}

/* Calls are in a field of their own, or within an output that is a provider's message. Where they
 * are not scored, a field of that name may well be a count or a remark. */
static bool settle_calls(const row_file *file, struct row *row, arena *memory, GError **error) {
    const value **output = &row->fields[TM_PREDICTION], *given = row->fields[FIELD_TOOL_CALLS];
    bool sound = true, strict = file->facts.request.calls;
    if (!*output && file->layout.required & TM_ROLE(TM_PREDICTION)) {
        const char *key = file->has_calls ? cell_key_of_words(row->record) : NULL;
        *output = key ? value_get(row->record, key) : given ? &value_empty_text : NULL;
    }
    if (!given || (given->kind < VALUE_LIST && !cell_is_fault(given))) {
        given = cell_reply(*output);
        if (strict && !file->facts.request.turns)
            keep_steps(row, memory);
    } else if (!cell_read_list(&given, false, row->place, memory, error))
        return false;
    row->fields[FIELD_TOOL_CALLS] = given ? tool_calls_read(given, memory, &sound) : NULL;
    return sound || !strict ||
           fail_at(row->place, error,
                   "these tool calls cannot be read; give a list of {name, arguments}, or of calls "
                   "as the provider sent them");
}

/* A reply whose calls were saved under another name would look like one that called nothing. */
static bool check_no_stray_calls(const row_file *file, const struct row *row, arena *memory,
                                 GError **error) {
    const value *record = row->record;
    if (file->layout.paths[FIELD_TOOL_CALLS] || field_get_usual(record, FIELD_TOOL_CALLS))
        return true;
    for (size_t i = 0; i < record->size; i++)
        if (strcasestr(record->keys[i], "call") &&
            tool_calls_read(cell_spelt_value(&record->members[i], memory), memory, NULL))
            return fail_at(row->place, error,
                           "this row has no `tool_calls`, but has calls in '%s'; name the model's "
                           "with --tool-calls-field",
                           record->keys[i]);
    return true;
}

static bool tidy_fields(const row_file *file, struct row *row, arena *memory, GError **error) {
    const struct layout *layout = &file->layout;
    field_set required = layout->required, lists = layout->lists;
    const value *output = row->fields[TM_PREDICTION];
    if ((row->fields[FIELD_TOOL_CALLS] || file->has_calls ||
         (output && output->kind >= VALUE_LIST)) &&
        !settle_calls(file, row, memory, error))
        return false;
    if (row->fields[FIELD_ERROR])
        required &= ~settle_fault(file, row);
    if (file->facts.request.calls && !row->fields[FIELD_TOOL_CALLS] && !row->fields[FIELD_ERROR] &&
        cell_is_empty(row->fields[TM_PREDICTION]) &&
        !check_no_stray_calls(file, row, memory, error))
        return false;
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
static bool split_samples(const row_file *file, const struct row *row, arena *memory,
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
        if (!tidy_fields(file, sample, memory, error))
            return false;
        if ((*output)->kind >= VALUE_LIST)
            return fail_at(row->place, error,
                           "the prediction holds nested values; name one of them with a field "
                           "option, as in --prediction-field output.0.text");
    }
    return true;
}

/* Makes one row of the replies that its output lists, with all but the last as FIELD_EARLIER. */
static bool fold_turns(const row_file *file, struct row *row, arena *memory, GError **error) {
    const value *output = cell_replies(row->fields[TM_PREDICTION], memory);
    if (!output)
        return tidy_fields(file, row, memory, error);
    /* What is not given for each turn is the last one's. */
    struct row shared = *row;
    shared.fields[TM_PREDICTION] = output;
    for (field_set rest = OPTIONAL_FIELDS; rest; rest &= rest - 1) {
        const value *cell = row->fields[first_field(rest)];
        if (value_length(cell) == output->size && !value_is(cell->members, VALUE_MAP))
            row->fields[first_field(rest)] = NULL;
        else
            shared.fields[first_field(rest)] = NULL;
    }
    struct rows turns;
    value *earlier = arena_new(memory, value, output->size - 1);
    if (!split_samples(file, &shared, memory, &turns, error))
        return false;
    struct row *last = &turns.list[turns.count - 1];
    for (size_t i = 0; i + 1 < turns.count; i++) {
        earlier[i] = *row_reply(&turns.list[i], memory);
        if (value_get(&output->members[i], STEP_KEY))
            earlier[i] = *value_with(memory, &earlier[i], STEP_KEY, &value_true);
        if (turns.list[i].fields[FIELD_ERROR])
            last->fields[FIELD_ERROR] = turns.list[i].fields[FIELD_ERROR];
    }
    row->fields[TM_PREDICTION] = last->fields[TM_PREDICTION];
    if (!tidy_fields(file, row, memory, error))
        return false;
    for (field_set rest = OPTIONAL_FIELDS; rest; rest &= rest - 1)
        if (last->fields[first_field(rest)])
            row->fields[first_field(rest)] = last->fields[first_field(rest)];
    if (turns.count > 1)
        row->fields[FIELD_EARLIER] = value_new_list(memory, earlier, turns.count - 1);
    return true;
}

/* One conversation, or one for each list within the output. */
static bool read_conversations(const row_file *file, struct row *row, arena *memory,
                               struct rows *rows, GError **error) {
    const value *output = row->fields[TM_PREDICTION];
    if (!cell_replies(value_member(output, 0), memory))
        return fold_turns(file, row, memory, error);
    *rows = (struct rows){arena_new(memory, struct row, output->size), output->size};
    for (size_t i = 0; i < output->size; i++) {
        rows->list[i] = *row;
        rows->list[i].fields[TM_PREDICTION] = &output->members[i];
        if (!fold_turns(file, &rows->list[i], memory, error))
            return false;
    }
    return true;
}

bool row_fill(const row_file *file, struct row *row, arena *memory, struct rows *rows,
              GError **error) {
    if (!find_fields(file, row, error))
        return false;
    const value *output = row->fields[TM_PREDICTION];
    *rows = (struct rows){row, 1};
    if (file->facts.request.turns)
        return (!file->facts.text_cells ||
                cell_read_list(&row->fields[TM_PREDICTION], false, row->place, memory, error)) &&
               read_conversations(file, row, memory, rows, error);
    if (value_is(output, VALUE_LIST) && !file->layout.ranking &&
        file->layout.required & TM_ROLE(TM_PREDICTION)) {
        if (file->facts.request.calls && !row->fields[FIELD_TOOL_CALLS] && output->size &&
            value_length(tool_calls_read(output, memory, NULL)) == output->size &&
            !value_get(output->members, "role")) {
            row->fields[FIELD_TOOL_CALLS] = output;
            row->fields[TM_PREDICTION] = &value_empty_text;
        } else if (cell_holds_samples(output))
            return split_samples(file, row, memory, rows, error);
        /* In a field, that is a reply with no parts. A bare list is a problem's samples. */
        if (!output->size && file->facts.bare)
            return fail_at(row->place, error, "expected a list of one sample or more");
        if (!output->size)
            row->fields[TM_PREDICTION] = &value_empty_text;
    }
    return tidy_fields(file, row, memory, error);
}
