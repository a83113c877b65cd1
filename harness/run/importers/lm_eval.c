/*
 * lm-evaluation-harness's samples_*.jsonl: a line for each document and filter chain. Each leaf
 * under `resps` and `filtered_resps` is a string, and so is `target`.
 */
#include "data/cells.h"
#include "data/fields.h"
#include "data/parallel_read.h"
#include "run/importers/importers.h"
#include "run/importers/lm_eval_marks.h"

#include <math.h>

#define FIRST_CONTEXT "arguments.gen_args_0.arg_0"
#define FIRST_CONTINUATION "arguments.gen_args_0.arg_1"

enum request_kind { GENERATION, CHOICE, CONTINUATION, ROLLING };

static const struct {
    field_set fields;
    const char *metrics;
} kinds[] = {
    [GENERATION] = {TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE), "exact_match"},
    [CHOICE] = {TM_ROLE(TM_LOGLIKELIHOODS) | TM_ROLE(TM_CHOICES) | TM_ROLE(TM_REFERENCE),
                "accuracy,acc_norm"},
    [CONTINUATION] = {TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_TEXT), "perplexity"},
    [ROLLING] = {TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_TEXT),
                 "bits_per_byte,byte_perplexity,word_perplexity"},
};

static enum request_kind kind_of(const value *record) {
    const value *second = value_at(record, FIRST_CONTINUATION);
    if (value_text(second))
        return value_at(record, "arguments.gen_args_1") ? CHOICE : CONTINUATION;
    return second || !value_get(record, "bits_per_byte") ? GENERATION : ROLLING;
}

const char *lm_eval_verdict_name(const value *record) {
    /* Among choices, exact_match says only whether the right one was the greedy text. */
    if (value_is_number(value_get(record, "exact_match")) && kind_of(record) != CHOICE)
        return "exact_match";
    return value_is_number(value_get(record, "acc")) ? "acc" : NULL;
}

static const value *logged_verdict(const value *record) {
    const char *name = lm_eval_verdict_name(record);
    return name ? value_get(record, name) : NULL;
}

/* Where the contexts differ and not the choices, the log does not say which is right. */
static bool lacks_target(const value *record) {
    return kind_of(record) == CHOICE &&
           value_equal(value_at(record, FIRST_CONTINUATION),
                       value_at(record, "arguments.gen_args_1.arg_1")) &&
           !value_equal(value_at(record, FIRST_CONTEXT),
                        value_at(record, "arguments.gen_args_1.arg_0"));
}

static field_set recognise_log(const value *first) {
    if (!value_get(first, "doc_id") || !value_is(value_get(first, "filtered_resps"), VALUE_LIST))
        return 0;
    return TM_ROLE(FIELD_ID) | (logged_verdict(first) ? TM_ROLE(TM_VERDICT) : 0) |
           (kinds[kind_of(first)].fields & ~(lacks_target(first) ? REFERENCE_FIELDS : 0));
}

const char *lm_eval_usual_metrics(const value *record) {
    /* The log leaves out what that run's exact_match ignored, so only its marks give its score. */
    if (logged_verdict(record) && (kind_of(record) == GENERATION || lacks_target(record)))
        return "success_rate";
    return kinds[kind_of(record)].metrics;
}

/* ---- Reading a line. The next few return false where it lacks what they need. --------------- */

/* A logged log-likelihood, alone or beside its flag. */
static bool read_number(const value *response, arena *memory, value *number) {
    const value *logged = value_is(response, VALUE_LIST) ? value_member(response, 0) : response;
    const char *text = value_spell(memory, logged).data;
    char *end = NULL;
    double read = g_ascii_strtod(text, &end);
    *number = (value){VALUE_REAL, .real = fmax(read, -G_MAXFLOAT)};
    return end != text && !*end && !isnan(read);
}

static bool read_choices(const value *record, arena *memory, struct row *row) {
    const value *responses = value_get(record, "filtered_resps");
    const char *first_context = value_text(value_at(record, FIRST_CONTEXT));
    value *choices = arena_new(memory, value, value_length(responses));
    value *weights = arena_new(memory, value, value_length(responses));
    guint32 count = 0;
    for (; count < value_length(responses); count++) {
        const value *asked = value_at(record, arena_printf(memory, "arguments.gen_args_%u", count));
        const char *context = value_text(value_get(asked, "arg_0"));
        const value *choice = value_get(asked, "arg_1");
        if (!first_context || !context || !value_text(choice))
            return false;
        if (*first_context && !*context)
            break; /* the choices again with no context, for mutual information */
        guint32 space = *choice->text == ' ';
        choices[count] = (value){VALUE_TEXT, choice->size - space, .text = choice->text + space};
        if (!read_number(&responses->members[count], memory, &weights[count]))
            return false;
    }
    row->fields[TM_CHOICES] = value_new(memory, (value){VALUE_LIST, count, .members = choices});
    row->fields[TM_LOGLIKELIHOODS] =
        value_new(memory, (value){VALUE_LIST, count, .members = weights});

    /* The target is the right choice's index or its text, or a list of indices as Python prints it.
     */
    const value *target = value_get(record, "target");
    tm_text text = value_spell(memory, target);
    size_t index = 0;
    if (!id_as_position(text.data, count, &index))
        while (index < count && !value_equal(&choices[index], target))
            index++;
    row->fields[TM_REFERENCE] =
        index < count ? value_new(memory, (value){VALUE_INTEGER, .integer = (gint64)index})
                      : value_new_text(memory, text.data, text.size);
    cell_read_list(&row->fields[TM_REFERENCE], false, (struct place){0}, memory, NULL);
    return true;
}

bool lm_eval_read_choices(const value *record, arena *memory, struct row *row) {
    return kind_of(record) == CHOICE && !lacks_target(record) && read_choices(record, memory, row);
}

static bool read_likelihood(const value *record, const char *text_path, arena *memory,
                            struct row *row) {
    value *number = arena_new(memory, value, 1);
    row->fields[TM_TEXT] = value_at(record, text_path);
    row->fields[TM_LOGPROBS] = value_new(memory, (value){VALUE_LIST, 1, .members = number});
    return row->fields[TM_TEXT] &&
           read_number(value_at(record, "filtered_resps.0"), memory, number);
}

static bool read_generations(const value *record, bool raw, arena *memory, struct rows *rows) {
    const value *texts = value_at(record, raw ? "resps.0" : "filtered_resps.0");
    const value *target = value_get(record, "target");
    if (!texts || !target)
        return false;
    /* Several targets are logged as Python prints their list. */
    if (value_text(target) && strchr(target->text, '\''))
        cell_read_list(&target, false, (struct place){0}, memory, NULL);
    rows->count = MAX(value_length(texts), 1);
    rows->list = arena_new0(memory, struct row, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        const value *text = texts->kind == VALUE_LIST ? value_member(texts, i) : texts;
        rows->list[i].fields[TM_PREDICTION] = value_text(text) ? text : &value_empty_text;
        rows->list[i].fields[TM_REFERENCE] = target;
    }
    return true;
}

static bool read_responses(const value *record, bool raw, arena *memory, struct rows *rows) {
    enum request_kind kind = kind_of(record);
    if (kind == GENERATION)
        return read_generations(record, raw, memory, rows);
    *rows = (struct rows){arena_new0(memory, struct row, 1), 1};
    if (kind == CHOICE)
        return read_choices(record, memory, rows->list);
    return read_likelihood(record, kind == ROLLING ? FIRST_CONTEXT : FIRST_CONTINUATION, memory,
                           rows->list);
}

/* A run may have ignored case, punctuation or patterns, and the log does not say which. Matching
 * its texts as they stand would then give, under the same name, a figure far below its own. */
static bool check_mark(const value *record, const struct row *row, struct place place,
                       GError **error) {
    const value *output = row->fields[TM_PREDICTION], *target = row->fields[TM_REFERENCE];
    bool equal = value_equal(output, target);
    for (size_t i = 0; i < value_length(target); i++)
        equal |= value_equal(output, &target->members[i]);
    if (!output || equal || value_number(value_get(record, "exact_match")) != 1)
        return true;
    return fail_at(place, error,
                   "that run's exact_match accepted an output that differs from its target, by "
                   "rules that the log leaves out; leave out -m to get its own figure, or say how "
                   "to read answers with --extract, such as number or none");
}

static bool read_sample(const row_file *file, const value *record, struct place place,
                        arena *memory, struct rows *rows, GError **error) {
    const struct import_settings *asked = &row_file_facts(file)->import;
    const value *first = row_file_facts(file)->first;
    const char *filter = value_text(value_get(record, "filter"));
    const char *chosen = asked->filter ? asked->filter : value_text(value_get(first, "filter"));
    *rows = (struct rows){0};
    if (g_strcmp0(filter, chosen) != 0)
        return asked->filter || asked->raw_outputs ||
               fail_at(place, error,
                       "a second filter chain, '%s', follows '%s'; choose one with --filter",
                       filter ? filter : "", chosen ? chosen : "");
    const value *id = value_get(record, "doc_id");
    if (!id || kind_of(record) != kind_of(first) ||
        !read_responses(record, asked->raw_outputs, memory, rows))
        return fail_at(place, error, "this is not an lm-evaluation-harness sample like the first");
    for (size_t i = 0; i < rows->count; i++) {
        rows->list[i].fields[FIELD_ID] = id;
        rows->list[i].fields[TM_VERDICT] = asked->raw_outputs ? NULL : logged_verdict(record);
    }
    return !asked->matches_exactly || check_mark(record, rows->list, place, error);
}

/* ---- Which item a line is for --------------------------------------------------------------- */

/* Whether the texts that a document and an item share are equal, apart from the `excused` one. A
 * task may rewrite some fields, so one equal text is enough if it is too long to be a label. */
static bool is_same_document(const value *document, const value *item, const char *excused) {
    enum { TELLING_BYTES = 16 };
    bool differs = false;
    for (size_t i = 0; value_is(document, VALUE_MAP) && i < document->size; i++) {
        const value *own = &document->members[i], *other = value_get(item, document->keys[i]);
        if (!value_text(own) || !value_text(other))
            continue;
        if (value_equal(own, other) && own->size >= TELLING_BYTES)
            return true;
        differs |= !value_equal(own, other) && g_strcmp0(document->keys[i], excused) != 0;
    }
    return !differs;
}

static bool find_document(const row_file *file G_GNUC_UNUSED, const struct row *row,
                          const items *set, arena *memory, size_t *position, GError **error) {
    const value *document = value_get(row->record, "doc");
    const char *key = value_is(document, VALUE_MAP) ? field_key(document, FIELD_ID) : NULL;
    if (key && items_fields(set) & TM_ROLE(FIELD_ID) &&
        items_find(set, id_text(field_get(document, key), memory), position))
        return true;

    /* References are brought to a log because they are not its own. */
    const struct file_facts *facts = items_facts(set);
    const char *excused =
        facts->request.side == SIDE_REFERENCES ? facts->paths[TM_REFERENCE] : NULL;
    const char *number = id_text(row->fields[FIELD_ID], memory);
    struct item item;
    if (id_as_position(number, items_count(set), position)) {
        if (!items_read(set, *position, memory, &item, error))
            return false;
        if (is_same_document(document, item.row.record, excused))
            return true;
    }
    if (facts->request.side == SIDE_REFERENCES)
        return fail_at(row->place, error,
                       "document %s of this log is not the row of %s at that position", number,
                       facts->name);
    return fail_at(row->place, error,
                   "document %s of this log is not the task's item at that position; give --data "
                   "the same data, or use `assay score` on the log alone",
                   number);
}

const struct importer lm_eval_importer = {recognise_log, read_sample, .find_item = find_document};

/* ---- Its filter chains ---------------------------------------------------------------------- */

struct filter_search {
    const row_file *log;
    GPtrArray *names;
};

static bool peek_filter(void *context, const struct raw_record *raw, arena *memory, void *note,
                        GError **error) {
    static const char *const keys[] = {"filter"};
    return row_file_peek(((struct filter_search *)context)->log, raw, keys, 1, memory, note, error);
}

static bool add_filter(void *context, const struct raw_record *raw, const void *note,
                       GError **error) {
    enum { MOST_FILTERS = 100 };
    (void)raw;
    const struct filter_search *search = context;
    const char *name = value_text(*(const value *const *)note);
    if (name && !g_ptr_array_find_with_equal_func(search->names, name, g_str_equal, NULL))
        g_ptr_array_add(search->names, g_strdup(name));
    return search->names->len <= MOST_FILTERS ||
           bad_input(error, "%s has more than %d filter chains", row_file_facts(search->log)->name,
                     MOST_FILTERS);
}

char **lm_eval_filters(row_file *file, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct filter_search search = {file, names};
    struct parallel_read work = {file, .context = &search, .note_size = sizeof(const value *),
                                 .read = peek_filter, .use = add_filter};
    if (row_file_facts(file)->importer == &lm_eval_importer && !parallel_read(&work, error))
        return NULL;
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_steal(names, NULL);
}
