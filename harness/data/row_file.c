#include "data/cells.h"
#include "data/formats/rankings.h"
#include "data/importer.h"
#include "data/row_fields.h"

enum { FIRST_CUT_RECORDS = 1024 };

const char *const bare_keys[] = {BARE_KEY};

/* Sets the facts that follow from the format, once it stands before its first record. */
static bool start_records(row_file *file, GError **error) {
    file->facts.text_cells = file->format->text_cells;
    file->facts.spare_outputs = file->format->spare_outputs;
    file->start_offset = input_offset(&file->input, file->input.data);
    file->start_line = file->input.line;
    if (file->held)
        input_rest(&file->input);
    return learn_first_record(file, error);
}

row_file *row_file_open(const struct read_request *request, GError **error) {
    g_autoptr(row_file) file = g_new0(row_file, 1);
    struct input *input = &file->input;
    file->facts.request = *request;
    if (!input_open(input, request->path, request->copy, error))
        return NULL;
    file->name = file->facts.name = input->name;
    file->facts.stored = input->path;
    file->facts.converted = input->converted;
    if (!input->size) {
        bad_input(error, "%s is empty", input->name);
        return NULL;
    }
    file->format = format_choose(file, error);
    if (!file->format || !file->format->open(file, error) || !start_records(file, error))
        return NULL;
    const struct format *own = file->format;
    if (!gather_pair_rows(file, error) || (file->format != own && !start_records(file, error)))
        return NULL;
    file->derive = request->derive;
    if (file->derive && !learn_first_record(file, error))
        return NULL;
    return g_steal_pointer(&file);
}

void row_file_free(row_file *file) {
    if (file->state && file->format->close)
        file->format->close(file->state);
    input_close(&file->input);
    arena_release(&file->memory);
    g_free(file);
}

const struct file_facts *row_file_facts(const row_file *file) {
    return &file->facts;
}

void row_file_set_import(row_file *file, struct import_settings import) {
    file->facts.import = import;
}

void row_file_read_pairs_like(row_file *file, const struct file_facts *other) {
    if (file->facts.pairs != PAIRS_PLAIN && other->pairs != PAIRS_PLAIN)
        file->facts.pairs = other->pairs;
}

bool row_file_claim_warning(row_file *file) {
    bool first = !file->warned;
    file->warned = true;
    return first;
}

struct place row_file_place(const row_file *file, size_t line) {
    return (struct place){file->name, line};
}

/* ---- Cutting -------------------------------------------------------------------------------- */

bool row_file_cut(row_file *file, arena *memory, size_t most, size_t bytes, bool beside,
                  struct cut *cut, GError **error) {
    bool on_disk = input_is_on_disk(&file->input) && !file->held && !file->facts.request.large;
    size_t room = MIN(most, FIRST_CUT_RECORDS), count = 0, size = 0;
    struct raw_record *records = arena_new(memory, struct raw_record, room);
    file->beside = beside;
    for (; count < most && (size < bytes || !count); count++) {
        if (count == room) {
            room = MIN(most, 2 * room);
            records = memcpy(arena_new(memory, struct raw_record, room), records,
                             count * sizeof *records);
        }
        struct raw_record *raw = &records[count];
        if (!format_cut(file, raw, error))
            return false;
        if (!raw->line)
            break;
        raw->offset = on_disk ? input_offset(&file->input, raw->text.data) : -1;
        raw->text.data = arena_copy(memory, raw->text.data, raw->text.size);
        size += raw->text.size;
    }
    *cut = (struct cut){records, count, size};
    return true;
}

bool row_file_rewind(row_file *file, GError **error) {
    file->taken = 0;
    return file->held || input_return(&file->input, file->start_offset, file->start_line, error);
}

void row_file_rest(row_file *file) {
    input_rest(&file->input);
}

double row_file_fraction(row_file *file) {
    return input_fraction(&file->input);
}

/* ---- Reading -------------------------------------------------------------------------------- */

inline const value *row_file_parse_kept(const row_file *file, const struct raw_record *raw,
                                        arena *memory, bool *kept, GError **error) {
    const value *record = file->format->parse(file, raw, memory, error);
    if (record && record->kind != VALUE_MAP)
        record = value_new(memory, (value){VALUE_MAP, 1, .members = record, .keys = bare_keys});
    *kept = true;
    if (!record || !file->derive)
        return record;
    struct record_origin origin = {file->facts.request.stem, file->format->text_cells};
    record = derivation_apply(file->derive, record, origin, memory, kept, error);
    if (!record)
        place_locate(row_file_place(file, raw->line), error);
    return record;
}

const value *row_file_parse(const row_file *file, const struct raw_record *raw, arena *memory,
                            GError **error) {
    bool kept = true;
    return row_file_parse_kept(file, raw, memory, &kept, error);
}

bool row_file_peek(const row_file *file, const struct raw_record *raw, const char *const *keys,
                   size_t count, arena *memory, const value **members, GError **error) {
    if (file->format->peek && !file->held &&
        file->format->peek(raw->text, keys, count, memory, members))
        return true;
    const value *record = row_file_parse(file, raw, memory, error);
    for (size_t i = 0; record && i < count; i++)
        members[i] = field_get(record, keys[i]);
    return record != NULL;
}

bool row_file_read(const row_file *file, const struct raw_record *raw, arena *memory,
                   struct rows *rows, GError **error) {
    struct place place = row_file_place(file, raw->line);
    bool kept = true;
    const value *record = row_file_parse_kept(file, raw, memory, &kept, error);
    if (!record)
        return false;
    if (!kept) {
        const char *id = file->layout.paths[FIELD_ID];
        *rows = (struct rows){arena_new(memory, struct row, 1), 1, true};
        *rows->list = (struct row){record, {[FIELD_ID] = id ? field_get(record, id) : NULL}, place};
        return true;
    }
    if (!file->facts.importer) {
        struct row *row = arena_new(memory, struct row, 1);
        row->record = record;
        row->place = place;
        /* The loop is unrolled into a few stores. To clear the struct whole, GCC would use a string
         * instruction that takes a fifth of a short row's time. */
#pragma GCC unroll 32
        for (int field = 0; field < FIELD_COUNT; field++)
            row->fields[field] = NULL;
        return row_fill(file, row, memory, rows, error);
    }
    rows->left_out = false;
    if (!file->facts.importer->read(file, record, place, memory, rows, error))
        return false;
    for (size_t i = 0, count = rows->count; i < count; i++) {
        struct row *row = &rows->list[i];
        row->record = record;
        row->place = place;
        for (field_set rest = ALL_FIELDS & ~file->layout.imported; rest; rest &= rest - 1)
            row->fields[first_field(rest)] = NULL;
        struct rows own;
        if (!row_fill(file, row, memory, &own, error))
            return false;
        if (own.count > 1 && count > 1)
            return fail_at(place, error, "the prediction is a list of several texts; name one");
        if (count == 1)
            *rows = own;
        else
            *row = own.list[0];
    }
    return true;
}

bool row_read_alone(const struct read_request *request, const value *record, struct place place,
                    arena *memory, struct rows *rows, GError **error) {
    row_file file = {.facts = {*request, place.path, .first = record},
                     .format = &json_format,
                     .name = place.path,
                     .first_line = place.line,
                     .only_faults = cell_is_fault(field_get_usual(record, FIELD_ERROR)),
                     .has_calls = field_get_usual(record, FIELD_TOOL_CALLS)};
    if (!row_file_choose(&file, request->wanted, 0, error))
        return false;
    if (!(file.facts.fields & TM_ROLE(TM_PREDICTION)))
        return row_file_fail_lacking(&file, TM_PREDICTION, error);
    struct row *row = arena_new(memory, struct row, 1);
    *row = (struct row){record, .place = place};
    return row_fill(&file, row, memory, rows, error);
}
