/*
 * lm-evaluation-harness's samples_*.jsonl: a line for each document and filter chain. Each leaf
 * under `resps` and `filtered_resps` is a string, and so is `target`.
 */
#include "data/cells.h"
#include "run/importers/importers.h"

#include <math.h>
#include <string.h>

enum request_kind { GENERATION, CHOICE, CONTINUATION, ROLLING };

static enum request_kind kind_of(const json_t *record) {
    const json_t *second = json_at(record, "arguments.gen_args_0.arg_1");
    if (json_is_string(second))
        return json_at(record, "arguments.gen_args_1") ? CHOICE : CONTINUATION;
    return second || !json_object_get(record, "bits_per_byte") ? GENERATION : ROLLING;
}

/* The log's own mark for the document, where its first metric gave one of 0 or 1. */
static json_t *logged_verdict(const json_t *record) {
    static const char *const marks[] = {"exact_match", "acc"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (json_is_number(json_object_get(record, marks[i])))
            return json_object_get(record, marks[i]);
    return NULL;
}

/* Where the contexts differ and not the choices, the log does not say which is right. */
static bool choices_differ(const json_t *record) {
    return !json_equal(json_at(record, "arguments.gen_args_0.arg_1"),
                       json_at(record, "arguments.gen_args_1.arg_1")) ||
           json_equal(json_at(record, "arguments.gen_args_0.arg_0"),
                      json_at(record, "arguments.gen_args_1.arg_0"));
}

static bool recognise_log(row_file *file) {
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
    const json_t *first = file->reader->first;
    if (!json_object_get(first, "doc_id") ||
        !json_is_array(json_object_get(first, "filtered_resps")))
        return false;
    enum request_kind kind = kind_of(first);
    bool no_target = kind == CHOICE && !choices_differ(first);
    file->tool_fields =
        TM_ROLE(FIELD_ID) | (kinds[kind].fields & ~(no_target ? REFERENCE_FIELDS : 0));
    file->metrics = kinds[kind].metrics;
    if (logged_verdict(first)) {
        file->tool_fields |= TM_ROLE(TM_VERDICT);
        /* The log leaves out what that run's exact_match ignored, so only its marks give its score.
         */
        file->metrics = kind == GENERATION || no_target ? "success_rate" : file->metrics;
    }
    file->ids_are_positions = true;
    return true;
}

/* New: a logged log-likelihood, alone or beside its flag; NULL when it is no number. */
static json_t *logged_number(const json_t *response) {
    g_autofree char *text =
        json_to_text(json_is_array(response) ? json_array_get(response, 0) : response);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end == text || *end || isnan(number) ? NULL : json_real(fmax(number, -G_MAXFLOAT));
}

static json_t *target_index(const json_t *target, const json_t *choices) {
    g_autofree char *text = json_to_text(target);
    size_t index = 0;
    if (id_as_position(text, json_array_size(choices), &index))
        return json_integer((json_int_t)index);
    json_t *choice = NULL;
    json_array_foreach (choices, index, choice)
        if (json_equal(choice, target))
            return json_integer((json_int_t)index);
    return json_string(text);
}

static bool read_choices(const json_t *record, struct row *row) {
    json_t *choices = row->cells[TM_CHOICES] = json_array();
    json_t *weights = row->cells[TM_LOGLIKELIHOODS] = json_array();
    const char *first_context = json_text_at(record, "arguments.gen_args_0.arg_0");
    size_t index = 0;
    json_t *response = NULL;
    json_array_foreach (json_object_get(record, "filtered_resps"), index, response) {
        g_autofree char *path = g_strdup_printf("arguments.gen_args_%zu", index);
        const char *context = json_text_at(json_at(record, path), "arg_0");
        const char *choice = json_text_at(json_at(record, path), "arg_1");
        if (!first_context || !context || !choice)
            return false;
        if (*first_context && !*context)
            break; /* the choices again with no context, for mutual information */
        json_array_append_new(choices, json_string(choice + (*choice == ' ')));
        if (json_array_append_new(weights, logged_number(response)) != 0)
            return false;
    }
    row->cells[TM_REFERENCE] = target_index(json_object_get(record, "target"), choices);
    return true;
}

static bool read_likelihood(const json_t *record, const char *text_path, struct row *row) {
    row->cells[TM_TEXT] = json_incref(json_at(record, text_path));
    row->cells[TM_LOGPROBS] = json_pack("[o]", logged_number(json_at(record, "filtered_resps.0")));
    return row->cells[TM_TEXT] && row->cells[TM_LOGPROBS];
}

/* A task has an extractor of its own, so it takes the outputs as they were before any filter. */
static bool read_generations(const row_file *file, const json_t *record, struct place place,
                             GArray *rows) {
    json_t *texts = json_at(record, file->set ? "resps.0" : "filtered_resps.0");
    g_autoptr(json_t) target = json_incref(json_object_get(record, "target"));
    if (!texts || !target)
        return false;
    /* Several targets are logged as Python prints their list. */
    if (strchr(json_is_string(target) ? json_string_value(target) : "", '\''))
        cell_read_list(&target, false, place, NULL);
    for (size_t i = 0; i < MAX(json_array_size(texts), 1); i++) {
        struct row *row = rows_add(rows, place);
        json_t *text = json_is_array(texts) ? json_array_get(texts, i) : texts;
        row->cells[TM_PREDICTION] = json_is_string(text) ? json_incref(text) : json_string("");
        row->cells[TM_REFERENCE] = json_incref(target);
    }
    return true;
}

static bool read_responses(const row_file *file, const json_t *record, struct place place,
                           GArray *rows) {
    switch (kind_of(record)) {
    case CHOICE:
        return read_choices(record, rows_add(rows, place));
    case CONTINUATION:
        return read_likelihood(record, "arguments.gen_args_0.arg_1", rows_add(rows, place));
    case ROLLING:
        return read_likelihood(record, "arguments.gen_args_0.arg_0", rows_add(rows, place));
    default:
        return read_generations(file, record, place, rows);
    }
}

/* Whether the texts that a document and an item both have are the same. A task may rewrite some
 * fields of its documents, so one will do, if it is long enough not to be a label. */
static bool is_same_document(const json_t *document, const json_t *item) {
    enum { TELLING_BYTES = 16 };
    const char *key = NULL;
    json_t *value = NULL;
    bool differs = false;
    json_object_foreach ((json_t *)document, key, value) {
        const json_t *other = json_object_get(item, key);
        if (!json_is_string(value) || !json_is_string(other))
            continue;
        if (json_equal(value, other) && json_string_length(value) >= TELLING_BYTES)
            return true;
        differs |= !json_equal(value, other);
    }
    return !differs;
}

static bool find_by_own_id(const items *set, const json_t *document, size_t *item) {
    const char *key = field_key(document, NULL, FIELD_ID);
    if (!key || !(items_fields(set) & TM_ROLE(FIELD_ID)))
        return false;
    g_autofree char *id = id_text(json_object_get(document, key));
    return items_find(set, id, item);
}

/* New: the id of the item that a document is. */
static json_t *item_id(const items *set, const json_t *record, struct place place, GError **error) {
    const json_t *document = json_object_get(record, "doc");
    g_autofree char *position = id_text(json_object_get(record, "doc_id"));
    size_t item = 0;
    if (find_by_own_id(set, document, &item))
        return json_string(items_id(set, item));
    g_autoptr(json_t) expected =
        id_as_position(position, items_count(set), &item) ? items_record(set, item) : NULL;
    if (expected && is_same_document(document, expected))
        return json_string(items_id(set, item));
    fail_at(place, error,
            "document %s of this log is not the task's item at that position; give --data the "
            "same data, or use `assay score` on the log alone",
            position);
    return NULL;
}

/* A run may have ignored case, punctuation or patterns, and the log does not say which. Matching
 * its texts as they stand would then give, under the same name, a figure far below its own. */
static bool check_mark(const json_t *record, const struct row *row, GError **error) {
    const json_t *output = row->cells[TM_PREDICTION];
    if (!output || json_number_value(json_object_get(record, "exact_match")) != 1 ||
        json_equal(output, row->cells[TM_REFERENCE]) ||
        json_list_has(row->cells[TM_REFERENCE], output))
        return true;
    return fail_at(row->output_place, error,
                   "that run's exact_match accepted an output that differs from its target, by "
                   "rules that the log leaves out; leave out -m to get its own figure, or say how "
                   "to read answers with --extract, such as number or none");
}

static bool read_sample(const row_file *file, const json_t *record, struct place place,
                        GArray *rows, GError **error) {
    const char *filter = json_text_at(record, "filter");
    const char *chosen = file->filter ? file->filter : json_text_at(file->reader->first, "filter");
    if (g_strcmp0(filter, chosen) != 0)
        return file->filter || file->set ||
               fail_at(place, error,
                       "a second filter chain, '%s', follows '%s'; choose one with --filter",
                       filter ? filter : "", chosen ? chosen : "");
    size_t first = rows->len;
    if (!json_object_get(record, "doc_id") || kind_of(record) != kind_of(file->reader->first) ||
        !read_responses(file, record, place, rows))
        return fail_at(place, error, "this is not an lm-evaluation-harness sample like the first");
    if (file->matches_exactly &&
        !check_mark(record, &g_array_index(rows, struct row, first), error))
        return false;
    g_autoptr(json_t) id = file->set ? item_id(file->set, record, place, error)
                                     : json_incref(json_object_get(record, "doc_id"));
    for (size_t i = first; id && i < rows->len; i++) {
        json_t **cells = g_array_index(rows, struct row, i).cells;
        cells[FIELD_ID] = json_incref(id);
        cells[TM_VERDICT] = file->set ? NULL : json_incref(logged_verdict(record));
    }
    return id != NULL;
}

const struct tool lm_eval_tool = {recognise_log, read_sample};

static bool add_filters(const reader *log, const struct block *block, GPtrArray *filters,
                        GError **error) {
    enum { MOST_FILTERS = 100 };
    for (size_t i = 0; i < block->count; i++) {
        g_autoptr(json_t) record = reader_parse(log, &block->records[i], error);
        if (!record)
            return false;
        const char *filter = json_text_at(record, "filter");
        if (filter && !g_ptr_array_find_with_equal_func(filters, filter, g_str_equal, NULL))
            g_ptr_array_add(filters, g_strdup(filter));
    }
    return filters->len <= MOST_FILTERS ||
           bad_input(error, "%s has more than %d filter chains", log->name, MOST_FILTERS);
}

char **lm_eval_filters(const struct read_request *request, GError **error) {
    g_autoptr(reader) log = reader_open(request, error);
    g_autoptr(GPtrArray) filters = g_ptr_array_new_with_free_func(g_free);
    while (log) {
        g_autofree struct block *block = reader_take(log, SIZE_MAX, error);
        if (!block || !add_filters(log, block, filters, error))
            break;
        if (!block->count) {
            g_ptr_array_add(filters, NULL);
            return (char **)g_ptr_array_steal(filters, NULL);
        }
    }
    return NULL;
}
