#include "data/row_file.h"

#include "base/terminal.h"
#include "data/cells.h"
#include "data/formats/reader.h"
#include "data/importer.h"
#include "data/row_layout.h"

/* Looking ahead stops here, since a pipe may never end. */
enum { LOOK_AHEAD_BYTES = 32 << 20, FIRST_CUT_RECORDS = 1024 };

#define PAIR_FIELDS (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))
#define RANKING_FIELDS (TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT))

struct row_file {
    struct file_facts facts;
    struct reader reader;
    size_t first_line;
    bool only_faults; /* no record was found without an error, so `first` may lack its output */
    struct row_layout layout;
    field_set imported; /* the chosen fields that the importer supplies */
    field_set vouched;  /* optional fields whose given paths have been checked */
};

static const char *const bare_keys[] = {BARE_KEY};

const struct file_facts *row_file_facts(const row_file *file) {
    return &file->facts;
}

void row_file_set_import(row_file *file, const struct import_settings *import) {
    file->facts.import = import;
}

struct place row_file_place(const row_file *file, size_t line) {
    return (struct place){file->reader.name, line};
}

static bool holds_outputs(const row_file *file) {
    return file->facts.request.side == SIDE_BOTH || file->facts.request.side == SIDE_OUTPUTS;
}

/* ---- Cutting -------------------------------------------------------------------------------- */

bool row_file_cut(row_file *file, arena *memory, size_t most, size_t bytes, bool beside,
                  struct cut *cut, GError **error) {
    struct reader *reader = &file->reader;
    bool on_disk = reader->input.on_disk && !reader->held;
    size_t room = MIN(most, FIRST_CUT_RECORDS), count = 0, size = 0;
    struct raw_record *records = arena_new(memory, struct raw_record, room);
    reader->beside = beside;
    for (; count < most && (size < bytes || !count); count++) {
        if (count == room) {
            room = MIN(most, 2 * room);
            records = memcpy(arena_new(memory, struct raw_record, room), records,
                             count * sizeof *records);
        }
        struct raw_record *raw = &records[count];
        if (!reader_cut(reader, raw, error))
            return false;
        if (!raw->line)
            break;
        raw->offset = on_disk ? input_offset(&reader->input, raw->text.data) : -1;
        raw->text.data = arena_copy(memory, raw->text.data, raw->text.size);
        size += raw->text.size;
    }
    *cut = (struct cut){records, count, size};
    return true;
}

bool row_file_rewind(row_file *file, GError **error) {
    return reader_rewind(&file->reader, error);
}

void row_file_rest(row_file *file) {
    input_rest(&file->reader.input);
}

double row_file_fraction(row_file *file) {
    return input_fraction(&file->reader.input);
}

/* ---- Reading -------------------------------------------------------------------------------- */

const value *row_file_parse(const row_file *file, const struct raw_record *raw, arena *memory,
                            GError **error) {
    const value *parsed = file->reader.format->parse(&file->reader, raw, memory, error);
    if (!parsed || parsed->kind == VALUE_MAP)
        return parsed;
    return value_new(memory, (value){VALUE_MAP, 1, .members = parsed, .keys = bare_keys});
}

bool row_file_peek(const row_file *file, const struct raw_record *raw, const char *const *keys,
                   size_t count, arena *memory, const value **members, GError **error) {
    const struct reader *reader = &file->reader;
    if (reader->format->peek && !reader->held &&
        reader->format->peek(raw->text, keys, count, memory, members))
        return true;
    const value *record = row_file_parse(file, raw, memory, error);
    for (size_t i = 0; record && i < count; i++)
        members[i] = field_get(record, keys[i]);
    return record != NULL;
}

/* The loop is unrolled into a few stores. To clear the struct whole, GCC would use a string
 * instruction that takes a fifth of a short row's time. */
static inline void start_row(struct row *row, const value *record, struct place place) {
    row->record = record;
    row->place = place;
#pragma GCC unroll 32
    for (int field = 0; field < FIELD_COUNT; field++)
        row->fields[field] = NULL;
}

bool row_file_read(const row_file *file, const struct raw_record *raw, arena *memory,
                   struct rows *rows, GError **error) {
    struct place place = row_file_place(file, raw->line);
    const value *record = row_file_parse(file, raw, memory, error);
    if (!record)
        return false;
    if (!file->facts.importer) {
        struct row *row = arena_new(memory, struct row, 1);
        start_row(row, record, place);
        return row_layout_fill(&file->layout, row, memory, rows, error);
    }
    if (!file->facts.importer->read(file, record, place, memory, rows, error))
        return false;
    for (size_t i = 0, count = rows->count; i < count; i++) {
        struct row *row = &rows->list[i];
        row->record = record;
        row->place = place;
        for (field_set rest = ALL_FIELDS & ~file->imported; rest; rest &= rest - 1)
            row->fields[first_field(rest)] = NULL;
        struct rows own;
        if (!row_layout_fill(&file->layout, row, memory, &own, error))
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

bool row_file_read_one(const row_file *file, const struct raw_record *raw, arena *memory,
                       struct row *row, GError **error) {
    start_row(row, row_file_parse(file, raw, memory, error), row_file_place(file, raw->line));
    return row->record && row_layout_fill(&file->layout, row, memory, NULL, error);
}

/* ---- Looking ahead, where one record is too little to go by --------------------------------- */

/* Shows `visit` the records from the first on, until it returns false, and then rewinds. A record
 * lasts for its call. Sets *whole, which may be NULL, to whether it saw them all. */
static bool look_ahead(row_file *file, bool (*visit)(row_file *, const value *, size_t, void *),
                       void *context, bool *whole, GError **error) {
    g_auto(arena) memory = {0};
    struct raw_record raw = {0};
    if (!row_file_rewind(file, error))
        return false;
    file->reader.beside = false;
    for (size_t bytes = 0; bytes < LOOK_AHEAD_BYTES; bytes += raw.text.size + 1) {
        if (!reader_cut(&file->reader, &raw, error))
            return false;
        if (!raw.line)
            break;
        arena_empty(&memory);
        const value *record = row_file_parse(file, &raw, &memory, error);
        if (!record)
            return false;
        if (!visit(file, record, raw.line, context))
            break;
    }
    if (whole)
        *whole = !raw.line;
    return row_file_rewind(file, error);
}

/* Learns from the first record, and again from the first that is not a failed request. */
static bool visit_for_first(row_file *file, const value *record, size_t line, void *context) {
    (void)context;
    struct file_facts *facts = &file->facts;
    const struct importer *const *importer = facts->request.importers;
    for (; holds_outputs(file) && importer && *importer && !facts->importer; importer++) {
        facts->offered = (*importer)->recognise(record, &facts->request);
        facts->importer = facts->offered ? *importer : NULL;
    }
    const char *path = facts->request.names.paths[FIELD_ERROR];
    const value *fault = path ? field_get(record, path) : field_get_usual(record, FIELD_ERROR);
    file->only_faults = holds_outputs(file) && !facts->importer && cell_is_fault(fault);
    if (!facts->first || !file->only_faults) {
        value *first = (value *)value_copy(&file->reader.memory, record);
        /* Keys that every record shares are told to be the same by their address. */
        facts->bare = record->keys == bare_keys;
        if (facts->bare || file->reader.format->text_cells)
            first->keys = record->keys;
        facts->first = first;
        file->first_line = line;
    }
    return file->only_faults;
}

/* The context is the set of fields that no record has had yet at the user's path. */
static bool visit_for_paths(row_file *file, const value *record, size_t line, void *context) {
    (void)line;
    field_set *unseen = context;
    for (field_set rest = *unseen; rest; rest &= rest - 1)
        if (field_get(record, file->facts.request.names.paths[first_field(rest)]))
            *unseen &= ~TM_ROLE(first_field(rest));
    return *unseen != 0;
}

/* Of the prediction and the reference, as columns of texts. */
struct vector_survey {
    field_set numeric;    /* every cell that is not empty spells a list of numbers */
    field_set fractional; /* and one of them is not whole */
};

static bool visit_for_vectors(row_file *file, const value *record, size_t line, void *context) {
    (void)line;
    struct vector_survey *survey = context;
    for (field_set rest = survey->numeric; rest; rest &= rest - 1) {
        int field = first_field(rest);
        const value *cell = field_get(record, file->layout.paths[field]);
        if (cell_is_empty(cell))
            continue;
        if (!cell_has_brackets(cell) || strspn(cell->text, "[]0123456789+-.eE, ") != cell->size)
            survey->numeric &= ~TM_ROLE(field);
        else if (strpbrk(cell->text, ".eE"))
            survey->fractional |= TM_ROLE(field);
    }
    return survey->numeric != 0;
}

/* ---- Opening, and choosing fields ----------------------------------------------------------- */

/* The key of the one value beside the id, in a file that can only have been meant for it. */
static const char *lone_key(const row_file *file) {
    const struct file_facts *facts = &file->facts;
    enum side side = facts->request.side;
    if (facts->bare)
        return BARE_KEY;
    if (file->only_faults || side == SIDE_BOTH || side == SIDE_ITEMS)
        return NULL;
    field_set remarks = TM_ROLE(FIELD_ERROR) | TM_ROLE(FIELD_FINISH_REASON);
    const char *lone = NULL;
    bool has_id = false;
    for (size_t i = 0; i < facts->first->size; i++) {
        const char *key = facts->first->keys[i];
        field_set named = fields_named(key, &facts->request.names);
        has_id |= (named & TM_ROLE(FIELD_ID)) != 0;
        if (named & TM_ROLE(FIELD_ID) || g_str_has_prefix(key, UNNAMED_MARK) ||
            (side == SIDE_OUTPUTS && named & remarks))
            continue;
        if (lone || named & (LIST_FIELDS | TM_ROLE(TM_SCORE) | TM_ROLE(TM_VERDICT)) ||
            (side == SIDE_OUTPUTS && g_ascii_strncasecmp(key, "ref", 3) == 0))
            return NULL;
        lone = key;
    }
    /* A lone column with an unknown name may be a table with no header. */
    return has_id || !file->reader.format->text_cells ? lone : NULL;
}

/* The field, of those wanted, that such a value is; or 0. */
static field_set lone_field(const row_file *file, field_set wanted) {
    if (!holds_outputs(file))
        return wanted & TM_ROLE(TM_REFERENCE);
    static const int order[] = {TM_PREDICTION, TM_SCORE, TM_LOGPROBS, TM_VECTOR, TM_RELEVANCE};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (wanted & TM_ROLE(order[i]))
            return TM_ROLE(order[i]);
    return 0;
}

row_file *row_file_open(const struct read_request *request, GError **error) {
    g_autoptr(row_file) file = g_new0(row_file, 1);
    struct file_facts *facts = &file->facts;
    facts->request = *request;
    if (!reader_open(&file->reader, &facts->request, error) ||
        !look_ahead(file, visit_for_first, NULL, NULL, error))
        return NULL;
    facts->name = file->reader.input.name;
    if (!facts->first) {
        bad_input(error, "%s is empty: it holds no rows", facts->name);
        return NULL;
    }
    file->reader.first = file->layout.first = facts->first;
    facts->spare_outputs = file->reader.format->spare_outputs;
    if (facts->importer)
        return g_steal_pointer(&file);
    facts->offered = fields_offered(facts->first, &request->names);
    if (lone_key(file))
        facts->offered = (facts->offered & ~TM_ROLE(TM_TEXT)) | lone_field(file, ALL_FIELDS);
    else if (file->only_faults && !(facts->offered & RESULT_FIELDS))
        facts->offered |= TM_ROLE(TM_PREDICTION);
    return g_steal_pointer(&file);
}

void row_file_free(row_file *file) {
    reader_close(&file->reader);
    g_free(file);
}

bool row_file_fail_lacking(const row_file *file, int field, GError **error) {
    const struct file_facts *facts = &file->facts;
    const char *path = facts->request.names.paths[field];
    if (!facts->bare)
        return fail_no_field(field, path, facts->first, row_file_place(file, file->first_line),
                             error);
    if (facts->first->members->kind == VALUE_LIST && (path || facts->given))
        return bad_input(error,
                         "the rows of %s are lists, and have no field '%s' for the %s; name it by "
                         "its position, from 0",
                         facts->name, path ? path : field_name(field), field_name(field));
    if (path)
        return bad_input(error,
                         "%s holds one value a row, and no field '%s' for the %s; leave the "
                         "option out, or give a file with named fields",
                         facts->name, path, field_name(field));
    return bad_input(error, "%s holds one value a row, and no %s; give %s", facts->name,
                     field_name(field),
                     field == TM_REFERENCE ? "the outputs with -p and their references with -r"
                                           : "a file with named fields");
}

/* A path for an optional field need not be on the first row, but one that is on none is a mistake.
 * An error's may be right all the same, in a run that met no fault. */
static bool check_optional_paths(row_file *file, field_set unseen, GError **error) {
    field_set asked = unseen &= ~file->vouched;
    bool whole = false, same_keys = file->reader.format->text_cells;
    if (unseen && !same_keys && !look_ahead(file, visit_for_paths, &unseen, &whole, error))
        return false;
    field_set refused = same_keys ? unseen : unseen & ~TM_ROLE(FIELD_ERROR);
    if (refused)
        return row_file_fail_lacking(file, first_field(refused), error);
    if (unseen && whole)
        warn("%s: no row has the field '%s', so none counts as a fault", file->facts.name,
             file->facts.request.names.paths[FIELD_ERROR]);
    file->vouched |= asked;
    return true;
}

/* Where every value is a text, says which cells are lists. Predictions and references are so only
 * for ranking, as vectors, or as several references. */
static bool choose_lists(row_file *file, GError **error) {
    struct row_layout *layout = &file->layout;
    const char *path = layout->paths[TM_REFERENCE];
    struct vector_survey survey = {0};
    for (field_set rest = layout->required & PAIR_FIELDS; rest; rest &= rest - 1)
        if (layout->paths[first_field(rest)] && !layout->ranking)
            survey.numeric |= TM_ROLE(first_field(rest));
    if (visit_for_vectors(file, layout->first, 0, &survey) &&
        !look_ahead(file, visit_for_vectors, &survey, NULL, error))
        return false;
    layout->lists = LIST_FIELDS | TM_ROLE(TM_SCORE);
    if (layout->ranking || survey.numeric & survey.fractional)
        layout->lists |= PAIR_FIELDS;
    if (path && *path && g_ascii_tolower(path[strlen(path) - 1]) == 's')
        layout->lists |= TM_ROLE(TM_REFERENCE);
    layout->reference_lists = path && !layout->bare;
    layout->labelled = key_names_labels(path);
    return true;
}

bool row_file_choose(row_file *file, field_set wanted, field_set strict, GError **error) {
    struct file_facts *facts = &file->facts;
    const struct field_names *names = &facts->request.names;
    field_set optional = holds_outputs(file) ? OPTIONAL_FIELDS : 0, named = 0, found = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        named |= names->paths[field] ? TM_ROLE(field) & (wanted | optional) : 0;
    if (!fields_find(facts->first, names, facts->importer ? named : wanted | optional, facts->paths,
                     row_file_place(file, file->first_line), error))
        return false;
    facts->given = 0;
    bool in_parts = false; /* a path leads into a bare value, which is thus no field as a whole */
    for (int field = 0; field < FIELD_COUNT; field++) {
        found |= facts->paths[field] ? TM_ROLE(field) : 0;
        if (named & TM_ROLE(field) && field_get(facts->first, names->paths[field])) {
            facts->given |= TM_ROLE(field);
            in_parts |= facts->bare && !g_str_equal(facts->paths[field], BARE_KEY);
        }
    }

    field_set lone = facts->importer ? 0 : lone_field(file, wanted), unseen = 0;
    if (lone & ~found && !in_parts && lone_key(file)) {
        facts->paths[first_field(lone)] = lone_key(file);
        found |= lone;
    } else if (file->only_faults && wanted & RESULT_FIELDS && !(found & RESULT_FIELDS)) {
        /* Any output that comes after these failed requests is sought on its own row. */
        found |= unseen = lone ? lone : TM_ROLE(first_field(wanted & RESULT_FIELDS));
        facts->paths[first_field(unseen)] = names->paths[first_field(unseen)];
    }
    field_set lacking = named & strict & ~facts->given & ~optional & ~unseen;
    if (lacking)
        return row_file_fail_lacking(file, first_field(lacking), error);
    if (!check_optional_paths(file, named & optional & ~facts->given, error))
        return false;

    field_set offered = facts->importer ? facts->offered : 0;
    file->imported = ((offered & (wanted | TM_ROLE(FIELD_ID))) | optional) & ~(found | named);
    facts->fields = (found & wanted) | (offered & file->imported);
    struct row_layout *layout = &file->layout;
    *layout = (struct row_layout){
        .first = facts->first,
        .required = found & ~optional,
        .optional = facts->importer ? optional & named : optional,
        /* Without these a file is still read, but in another way. */
        .unexpected =
            facts->importer ? 0 : wanted & ~found & (TM_ROLE(FIELD_ID) | TM_ROLE(TM_SCORE)),
        .bare = facts->bare,
        .ranking = (wanted == ALL_FIELDS ? found : wanted) & RANKING_FIELDS,
        .any_error = names->paths[FIELD_ERROR] != NULL,
    };
    for (int field = 0; field < FIELD_COUNT; field++)
        layout->paths[field] =
            optional & TM_ROLE(field) ? names->paths[field] : facts->paths[field];
    row_layout_index(layout);
    return !file->reader.format->text_cells || choose_lists(file, error);
}
