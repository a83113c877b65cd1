/* Runs and judgements with a row for each query and document, as BEIR, MTEB and ranx keep them. */
#include "data/formats/rankings.h"
#include "data/formats/trec_line.h"
#include "data/texts.h"

#include <math.h>

static const char *const query_names[] = {"query_id", "qid", "topic_id", "topic", "query", NULL};
static const char *const document_names[] = {"corpus_id", "doc_id",     "document_id", "docno",
                                             "pid",       "passage_id", NULL};
static const char *const grade_names[] = {"relevance", "rel", "grade", "label", "score", NULL};

enum { QUERY, DOCUMENT, NUMBER, COLUMNS };

/* The key that a record has for the first of these names, where that holds a single value. */
static const char *find_key(const value *record, const char *const *names) {
    for (; *names; names++) {
        const value *found = field_get(record, *names);
        if (found && found->kind < VALUE_LIST)
            return record->keys[found - record->members];
    }
    return NULL;
}

/* Numbers are spelt as ids are, but a text stays as it is: "1.0" and "1" are two documents. */
static tm_text name_in(const value *cell, arena *memory) {
    if (!value_is_number(cell))
        return value_text(cell) ? text_trimmed(text_of(cell)) : (tm_text){0};
    const char *digits = id_text(cell, memory);
    return (tm_text){digits, strlen(digits)};
}

static bool add_row(rankings *gathered, const value *record, const char *const keys[COLUMNS],
                    struct place place, arena *memory, GError **error) {
    tm_text names[NUMBER];
    for (int column = QUERY; column < NUMBER; column++) {
        names[column] = name_in(value_get(record, keys[column]), memory);
        if (!names[column].size)
            return fail_at(place, error, "'%s' holds no id; fill it in or remove the row",
                           keys[column]);
    }
    const value *cell = value_get(record, keys[NUMBER]);
    double number = value_number(cell);
    if (value_text(cell) ? !trec_read_number(name_in(cell, memory), &number) : isnan(number))
        return fail_at(place, error, "'%s' holds no number; give it one or remove the row",
                       keys[NUMBER]);
    rankings_choose_query(gathered, names[QUERY], place.line);
    rankings_add(gathered, names[DOCUMENT], number);
    return true;
}

static bool add_rows(row_file *file, rankings *gathered, const char *const keys[COLUMNS],
                     GError **error) {
    g_auto(arena) memory = {0};
    for (struct raw_record raw; format_cut(file, &raw, error); arena_empty(&memory)) {
        if (!raw.line)
            return true;
        const value *record = row_file_parse(file, &raw, &memory, error);
        if (!record ||
            !add_row(gathered, record, keys, row_file_place(file, raw.line), &memory, error))
            return false;
    }
    return false;
}

static const struct format gathered_format = {RANKINGS_FORMAT};

bool gather_pair_rows(row_file *file, GError **error) {
    const struct file_facts *facts = &file->facts;
    if (!may_rank(file) || facts->request.side == SIDE_BOTH || facts->importer || facts->bare ||
        facts->offered & (RANKING_FIELDS | TM_ROLE(TM_PREDICTION)))
        return true;
    const value *first = facts->first;
    const char *keys[COLUMNS] = {
        find_key(first, query_names), find_key(first, document_names),
        find_key(first, is_run(file) ? (const char *[]){"score", NULL} : grade_names)};
    bool by_rank = is_run(file) && !keys[NUMBER];
    if (by_rank)
        keys[NUMBER] = find_key(first, (const char *[]){"rank", NULL});
    if (!keys[QUERY] || !keys[DOCUMENT] || !keys[NUMBER])
        return true;

    rankings *gathered = rankings_new(file, NULL);
    bool sound = add_rows(file, gathered, keys, error);
    file->format = &gathered_format;
    file->state = gathered;
    file->held = true;
    if (!sound || !by_rank)
        return sound;
    struct rank_survey survey = rankings_survey(gathered);
    rankings_use_ranks(gathered, survey);
    return !survey.unfit_line ||
           fail_at(row_file_place(file, survey.unfit_line), error,
                   "the ranks of this row's query do not count 1, 2, 3; give each of its "
                   "documents a rank of its own, or a score");
}
