/* What a file's first records show of where its fields are. */
#include "base/terminal.h"
#include "data/cells.h"
#include "data/formats/rankings.h"
#include "data/importer.h"

/* Looking ahead stops here, since a pipe may never end. */
enum { LOOK_AHEAD_BYTES = 32 << 20 };

static bool holds_outputs(const row_file *file) {
    return file->facts.request.side == SIDE_BOTH || file->facts.request.side == SIDE_OUTPUTS;
}

/* ---- Looking ahead, where one record is too little to go by --------------------------------- */

/* Shows `visit` the records that are kept, from the first on, until it returns false, and then
 * rewinds. A record lasts for its call. Sets *whole, which may be NULL, to whether it saw them all.
 */
static bool look_ahead(row_file *file, bool (*visit)(row_file *, const value *, size_t, void *),
                       void *context, bool *whole, GError **error) {
    g_auto(arena) memory = {0};
    struct raw_record raw = {0};
    if (!row_file_rewind(file, error))
        return false;
    file->beside = false;
    for (size_t bytes = 0; bytes < LOOK_AHEAD_BYTES; bytes += raw.text.size + 1) {
        if (!format_cut(file, &raw, error))
            return false;
        if (!raw.line)
            break;
        if (file->facts.request.large && !file->held) /* what was left in the file counts too */
            bytes = (size_t)(input_offset(&file->input, file->input.data) - file->start_offset);
        arena_empty(&memory);
        bool kept = true;
        const value *record = row_file_parse_kept(file, &raw, &memory, &kept, error);
        if (!record)
            return false;
        /* The first record is learnt from only in case a filter keeps none. */
        if (!kept && !file->facts.first)
            visit(file, record, raw.line, context);
        if (kept && !visit(file, record, raw.line, context))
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
        facts->offered = (*importer)->recognise(record);
        facts->importer = facts->offered ? *importer : NULL;
    }
    const char *path = facts->request.names.paths[FIELD_ERROR];
    const value *fault = path ? field_get(record, path) : field_get_usual(record, FIELD_ERROR);
    file->only_faults = holds_outputs(file) && !facts->importer && cell_is_fault(fault);
    if (!facts->first || !file->only_faults) {
        value *first = (value *)value_copy(&file->memory, record);
        /* Keys that every record shares are told to be the same by their address. */
        facts->bare = record->keys == bare_keys;
        if (facts->bare || (file->format->text_cells && !file->derive))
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

static bool visit_for_calls(row_file *file, const value *record, size_t line, void *context) {
    (void)line, (void)context;
    const char *path = file->facts.request.names.paths[FIELD_TOOL_CALLS];
    file->has_calls = path ? field_get(record, path) : field_get_usual(record, FIELD_TOOL_CALLS);
    return !file->has_calls && file->facts.request.calls;
}

/* Which of a table's prediction and reference are vectors, spelt as text. */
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

/* ---- Choosing fields ------------------------------------------------------------------------ */

/* The key of the one value beside the id, in a file that can only have been meant for it. */
static const char *lone_key(const row_file *file) {
    const struct file_facts *facts = &file->facts;
    enum side side = facts->request.side;
    if (facts->bare)
        return BARE_KEY;
    if (file->only_faults || file->has_calls || side == SIDE_BOTH || side == SIDE_ITEMS)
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
    return has_id || !file->format->text_cells ? lone : NULL;
}

/* Which of the wanted fields lone_key's value stands for; or 0. */
static field_set lone_field(const row_file *file, field_set wanted) {
    if (!holds_outputs(file))
        return wanted & TM_ROLE(TM_REFERENCE);
    static const int order[] = {TM_PREDICTION, TM_SCORE, TM_LOGPROBS, TM_VECTOR, TM_RELEVANCE};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (wanted & TM_ROLE(order[i]))
            return TM_ROLE(order[i]);
    return 0;
}

bool learn_first_record(row_file *file, GError **error) {
    struct file_facts *facts = &file->facts;
    facts->first = NULL;
    file->has_calls = false;
    if (!look_ahead(file, visit_for_first, NULL, NULL, error))
        return false;
    if (!facts->first)
        return bad_input(error, "%s is empty: it holds no rows", facts->name);
    if (facts->importer)
        return true;
    facts->offered = fields_offered(facts->first, &facts->request.names);
    if (holds_outputs(file) && !(facts->offered & RESULT_FIELDS) &&
        (facts->request.calls || facts->offered & TM_ROLE(FIELD_TOOL_CALLS)) &&
        !look_ahead(file, visit_for_calls, NULL, NULL, error))
        return false;
    if (lone_key(file))
        facts->offered = (facts->offered & ~TM_ROLE(TM_TEXT)) | lone_field(file, ALL_FIELDS);
    else if ((file->only_faults || file->has_calls) && !(facts->offered & RESULT_FIELDS))
        facts->offered |= TM_ROLE(TM_PREDICTION);
    return true;
}

bool row_file_fail_lacking(const row_file *file, int field, GError **error) {
    const struct file_facts *facts = &file->facts;
    const char *path = facts->request.names.paths[field];
    if (!facts->bare) {
        g_autoptr(GError) cause = NULL;
        fail_no_field(field, path, facts->first, row_file_place(file, file->first_line), &cause);
        bool ranks = surely_ranks(file) && TM_ROLE(field) & (RANKING_FIELDS | PAIR_FIELDS) && !path;
        return bad_input(error, "%s%s", cause->message,
                         ranks ? ", or give a query, a document and a number on every row from the "
                                 "first, under a header such as query-id, corpus-id, score"
                               : "");
    }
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
    bool whole = false, same_keys = file->format->text_cells;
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
    struct layout *layout = &file->layout;
    const char *path = layout->paths[TM_REFERENCE];
    struct vector_survey survey = {0};
    for (field_set rest = layout->required & PAIR_FIELDS; rest; rest &= rest - 1)
        if (layout->paths[first_field(rest)] && !layout->ranking && !file->facts.request.formulas)
            survey.numeric |= TM_ROLE(first_field(rest));
    if (visit_for_vectors(file, file->facts.first, 0, &survey) &&
        !look_ahead(file, visit_for_vectors, &survey, NULL, error))
        return false;
    layout->lists = LIST_FIELDS | TM_ROLE(TM_SCORE);
    if (layout->ranking || survey.numeric & survey.fractional)
        layout->lists |= PAIR_FIELDS;
    if (path && *path && g_ascii_tolower(path[strlen(path) - 1]) == 's')
        layout->lists |= TM_ROLE(TM_REFERENCE);
    layout->reference_lists = path && !file->facts.bare;
    layout->labelled = key_names_labels(path);
    return true;
}

/* Completes a layout whose sets of fields are known. */
static void locate_fields(row_file *file) {
    struct layout *layout = &file->layout;
    const struct file_facts *facts = &file->facts;
    for (field_set rest = layout->required | layout->optional; rest; rest &= rest - 1) {
        int field = first_field(rest);
        const char *path = layout->paths[field] = layout->optional & TM_ROLE(field)
                                                      ? facts->request.names.paths[field]
                                                      : facts->paths[field];
        const value *member = path ? value_get(facts->first, path) : NULL;
        if (member) {
            layout->in_columns |= TM_ROLE(field);
            layout->columns[field] = (guint32)(member - facts->first->members);
        } else if (path || field_get_usual(facts->first, field)) {
            layout->elsewhere |= TM_ROLE(field);
        }
    }
}

/* Whether what has a source's name is a file's lone value, which is an output or a reference; or
 * is a label or an address that says where the row is from. */
static bool is_no_source(const struct file_facts *facts) {
    const char *key = facts->paths[TM_SOURCE], *text = value_text(field_get(facts->first, key));
    if (g_ascii_strcasecmp(key, "source") == 0 && text && g_str_is_ascii(text) &&
        !strchr(text, ' '))
        return true;
    return (facts->bare && facts->request.side != SIDE_ITEMS) ||
           g_strcmp0(key, facts->paths[TM_PREDICTION]) == 0 ||
           g_strcmp0(key, facts->paths[TM_REFERENCE]) == 0;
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
    } else if (file->has_calls && wanted & ~found & TM_ROLE(TM_PREDICTION)) {
        found |= TM_ROLE(TM_PREDICTION);
        facts->paths[TM_PREDICTION] = cell_key_of_words(facts->first);
    } else if (file->only_faults && wanted & RESULT_FIELDS && !(found & RESULT_FIELDS)) {
        /* Any output that comes after these failed requests is sought on its own row. */
        found |= unseen = lone ? lone : TM_ROLE(first_field(wanted & RESULT_FIELDS));
        facts->paths[first_field(unseen)] = names->paths[first_field(unseen)];
    }
    if (found & ~named & TM_ROLE(TM_SOURCE) && is_no_source(facts)) {
        facts->paths[TM_SOURCE] = NULL;
        found &= ~TM_ROLE(TM_SOURCE);
    }
    field_set lacking = named & strict & ~facts->given & ~optional & ~unseen;
    if (lacking)
        return row_file_fail_lacking(file, first_field(lacking), error);
    if (!check_optional_paths(file, named & optional & ~facts->given, error))
        return false;

    field_set offered = facts->importer ? facts->offered : 0;
    field_set imported = ((offered & (wanted | TM_ROLE(FIELD_ID))) | optional) & ~(found | named);
    facts->fields = (found & wanted) | (offered & imported);
    file->layout = (struct layout){
        .imported = imported,
        .required = found & ~optional,
        .optional = facts->importer ? optional & named : optional,
        /* A file without these is joined or scored in another way, so they must not turn up later.
         */
        .unexpected =
            facts->importer ? 0 : wanted & ~found & (TM_ROLE(FIELD_ID) | TM_ROLE(TM_SCORE)),
        .ranking = (wanted == ALL_FIELDS ? found : wanted) & RANKING_FIELDS,
    };
    locate_fields(file);
    return !file->format->text_cells || choose_lists(file, error);
}
