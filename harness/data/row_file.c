#include "data/row_file.h"

#include "data/cells.h"
#include "data/formats/format.h"
#include "run/importers/importers.h"

#include <string.h>

static const struct tool *const tools[] = {&lm_eval_tool, &batch_tool, &bigcode_tool};

static struct place first_place(const row_file *file) {
    return reader_place(file->reader, &file->reader->first_raw);
}

row_file *row_file_open(const struct read_request *request, GError **error) {
    reader *opened = reader_open(request, error);
    if (!opened)
        return NULL;
    row_file *file = g_new0(row_file, 1);
    file->reader = opened;
    bool outputs = request->side == SIDE_BOTH || request->side == SIDE_OUTPUTS;
    for (size_t i = 0; outputs && !file->tool && i < G_N_ELEMENTS(tools); i++)
        if (tools[i]->recognise(file))
            file->tool = tools[i];
    return file;
}

void row_file_free(row_file *file) {
    reader_free(file->reader);
    g_free(file);
}

/* The key of the one value beside the id, in a file that can only have been meant for it. */
static const char *lone_key(const row_file *file) {
    const reader *source = file->reader;
    enum side side = source->request.side;
    if (source->bare)
        return BARE_KEY;
    if (file->tool || side == SIDE_BOTH || side == SIDE_ITEMS)
        return NULL;
    const char *key = NULL, *lone = NULL;
    json_t *value = NULL;
    bool has_id = false;
    json_object_foreach (source->first, key, value) {
        field_set named = fields_named(key, &source->request.names);
        if (named & TM_ROLE(FIELD_ID))
            has_id = true;
        else if (g_str_has_prefix(key, UNNAMED_MARK))
            continue;
        else if (lone || named & (LIST_FIELDS | TM_ROLE(TM_SCORE) | TM_ROLE(TM_VERDICT)) ||
                 (side == SIDE_OUTPUTS && g_ascii_strncasecmp(key, "ref", 3) == 0))
            return NULL;
        else
            lone = key;
    }
    /* A lone column with an unknown name may be a table with no header. */
    return has_id || !source->format->text_cells ? lone : NULL;
}

/* The field, of those wanted, that such a value is; or 0. */
static field_set lone_field(const row_file *file, field_set wanted) {
    enum side side = file->reader->request.side;
    if (side == SIDE_REFERENCES || side == SIDE_ITEMS)
        return wanted & TM_ROLE(TM_REFERENCE);
    static const int order[] = {TM_PREDICTION, TM_SCORE, TM_LOGPROBS, TM_VECTOR, TM_RELEVANCE};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (wanted & TM_ROLE(order[i]))
            return TM_ROLE(order[i]);
    return 0;
}

field_set row_file_offers(const row_file *file) {
    if (file->tool)
        return file->tool_fields;
    field_set offers = fields_offered(file->reader->first, &file->reader->request.names);
    return lone_key(file) ? (offers & ~TM_ROLE(TM_TEXT)) | lone_field(file, ALL_FIELDS) : offers;
}

static field_set given_fields(const struct field_names *names) {
    field_set given = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        given |= names->paths[field] ? TM_ROLE(field) : 0;
    return given;
}

/* New: the first record's value for a field, as a list where its text spells one; else NULL. */
static json_t *first_as_list(const row_file *file, int field) {
    if (!(file->map.found & TM_ROLE(field)))
        return NULL;
    g_autoptr(json_t) cell = json_incref(field_map_get(&file->map, field, file->reader->first));
    if (!cell_read_list(&cell, false, first_place(file), NULL))
        return json_pack("[s]", "");
    return json_is_string(cell) ? NULL : g_steal_pointer(&cell);
}

/* A text that looks like a list may be just what the model was asked to write. So predictions
 * and references are lists only for ranking, as vectors, or as several texts beside a single one.
 */
static field_set find_lists(const row_file *file, field_set wanted) {
    field_set lists = LIST_FIELDS | TM_ROLE(TM_SCORE);
    field_set both = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE);
    g_autoptr(json_t) prediction = first_as_list(file, TM_PREDICTION);
    g_autoptr(json_t) reference = first_as_list(file, TM_REFERENCE);
    const json_t *element = json_array_get(reference ? reference : prediction, 0);
    if (wanted & (TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT)) || json_is_real(element))
        return lists | both;
    const char *path = file->map.paths[TM_REFERENCE];
    bool plural = path && *path && g_ascii_tolower(path[strlen(path) - 1]) == 's';
    bool several = reference && !prediction && json_is_string(element) && !file->reader->bare;
    return plural || several ? lists | TM_ROLE(TM_REFERENCE) : lists;
}

bool row_file_choose(row_file *file, field_set wanted, field_set strict, GError **error) {
    const reader *source = file->reader;
    const struct field_names *names = &source->request.names;
    field_set given = given_fields(names) & wanted;
    if (!field_map_find(&file->map, source->first, names, file->tool ? given : wanted,
                        first_place(file), error))
        return false;
    file->tool_fields &= (wanted | TM_ROLE(FIELD_ID) | TM_ROLE(FIELD_ERROR)) & ~file->map.found;
    if (file->map.found & TM_ROLE(FIELD_ID))
        file->ids_are_positions = false;
    /* The first row may well have met no fault. */
    if (given & ~file->map.found & TM_ROLE(FIELD_ERROR) && !source->format->text_cells)
        field_map_set(&file->map, FIELD_ERROR, source->first, names->paths[FIELD_ERROR]);
    field_set lone = file->tool ? 0 : lone_field(file, wanted) & ~file->map.found;
    /* A file of bare values has no names to get wrong. */
    field_set lacking = given & strict & ~file->map.given & ~(source->bare ? lone : 0) &
                        ~(file->map.found & TM_ROLE(FIELD_ERROR));
    if (lacking)
        return row_file_fail_lacking(file, first_field(lacking), error);
    if (lone && lone_key(file))
        field_map_set(&file->map, first_field(lone), source->first, lone_key(file));
    file->lists = source->format->text_cells ? find_lists(file, wanted) : 0;
    file->labelled = source->format->text_cells && key_names_labels(file->map.paths[TM_REFERENCE]);
    return true;
}

bool row_file_fail_lacking(const row_file *file, int field, GError **error) {
    const reader *source = file->reader;
    if (source->bare)
        return bad_input(error, "%s holds one value a row, and no %s; give %s", source->input.name,
                         field_name(field),
                         field == TM_REFERENCE ? "the outputs with -p and their references with -r"
                                               : "a file with named fields");
    return fail_no_field(field, source->request.names.paths[field], source->first,
                         first_place(file), error);
}

static bool tidy_cells(const row_file *file, field_set fields, struct place place, struct row *row,
                       GError **error) {
    for (; fields; fields &= fields - 1) {
        int field = first_field(fields);
        json_t **cell = &row->cells[field];
        if (field == TM_REFERENCE && file->labelled && !json_string_length(*cell))
            return fail_at(place, error, "the label is empty; give it a value or remove the row");
        if ((file->lists & TM_ROLE(field) &&
             !cell_read_list(cell, LIST_FIELDS & TM_ROLE(field), place, error)) ||
            !cell_tidy(cell, field, place, error))
            return false;
    }
    return true;
}

/* Scripts log a failed request as a null output beside an `error`. Beside a text, a field of that
 * name is as likely a remark on it. */
static void find_fault(const json_t *record, struct row *row) {
    const json_t *output = row->cells[TM_PREDICTION];
    json_t *fault = json_object_get(record, field_name(FIELD_ERROR));
    if ((!output || json_is_null(output)) && !row->cells[FIELD_ERROR] &&
        (json_string_length(fault) || json_object_size(fault)))
        row->cells[FIELD_ERROR] = json_incref(fault);
}

bool row_file_fill_from(const row_file *file, const json_t *record, struct place place,
                        field_set fields, struct row *row, GError **error) {
    fields &= file->map.found;
    for (field_set rest = fields; rest; rest &= rest - 1)
        row->cells[first_field(rest)] =
            json_incref(field_map_get(&file->map, first_field(rest), record));
    if (fields & TM_ROLE(TM_PREDICTION))
        find_fault(record, row);
    if (!tidy_cells(file, fields, place, row, error))
        return false;
    field_set excused = OPTIONAL_FIELDS | (row->cells[FIELD_ERROR] ? TM_ROLE(TM_PREDICTION) : 0);
    for (field_set rest = fields & ~excused; rest; rest &= rest - 1) {
        int field = first_field(rest);
        if (!row->cells[field])
            return fail_no_field(field, file->map.paths[field], record, place, error);
    }
    return true;
}

bool row_file_fill(const row_file *file, const struct raw_record *raw, field_set fields,
                   struct row *row, GError **error) {
    const reader *source = file->reader;
    struct place place = reader_place(source, raw);
    fields &= file->map.found;
    if (source->format->pick)
        return source->format->pick(source, raw, &file->map, fields, row->cells, error) &&
               tidy_cells(file, fields, place, row, error);
    g_autoptr(json_t) record = reader_parse(source, raw, error);
    return record && row_file_fill_from(file, record, place, fields, row, error);
}

/* Keeps what was asked of the tool, and adds what the user's own paths name. */
static bool finish_tool_row(const row_file *file, const json_t *record, field_set fields,
                            struct row *row, GError **error) {
    for (int field = 0; field < FIELD_COUNT; field++)
        if (!(fields & file->tool_fields & TM_ROLE(field)))
            g_clear_pointer(&row->cells[field], json_decref);
    return row_file_fill_from(file, record, row->output_place, fields, row, error);
}

bool row_file_read(const row_file *file, const struct raw_record *raw, field_set fields,
                   GArray *rows, GError **error) {
    struct place place = reader_place(file->reader, raw);
    if (!file->tool)
        return row_file_fill(file, raw, fields, rows_add(rows, place), error);
    size_t first = rows->len;
    g_autoptr(json_t) record = reader_parse(file->reader, raw, error);
    if (!record || !file->tool->read(file, record, place, rows, error))
        return false;
    for (size_t i = first; i < rows->len; i++)
        if (!finish_tool_row(file, record, fields, &g_array_index(rows, struct row, i), error))
            return false;
    return true;
}
