/*
 * What the formats of runs and judgements share. Each gathers (query, document, number) triples,
 * which need not be in any order, so the file is held whole in a compact form. Its records are then
 * {id, retrieved or relevant: {document: number}}.
 */
#pragma once

#include "data/formats/format.h"

/* Whether the metrics may be for ranking, and whether they are known to be. */
static inline bool may_rank(const row_file *file) {
    return file->facts.request.wanted & RANKING_FIELDS;
}

static inline bool surely_ranks(const row_file *file) {
    const struct read_request *request = &file->facts.request;
    /* References may be judgements only where the outputs are a ranking. */
    return may_rank(file) && (request->wanted != ALL_FIELDS || request->side == SIDE_REFERENCES);
}

/* Whether the file is to hold a run, and not judgements. */
static inline bool is_run(const row_file *file) {
    return file->facts.request.side == SIDE_OUTPUTS;
}

typedef struct rankings rankings;

/* `key` is where records are to have their documents, or NULL for the usual name. */
rankings *rankings_new(const row_file *file, const char *key);

/* Makes a query the one that documents are added to. Naming it again later adds to the same. */
void rankings_choose_query(rankings *self, tm_text id, size_t line);
void rankings_add(rankings *self, tm_text document, double number);

/* How well a run's numbers would do as ranks. */
struct rank_survey {
    size_t unfit_line; /* of a query whose numbers cannot be ranks; 0 when there is none */
    bool ascend;       /* every query's come in ascending order */
    bool have_gaps;
    bool from_zero;
};

struct rank_survey rankings_survey(const rankings *self);

/* Takes the numbers for ranks, which they must be fit for, in place of scores. */
void rankings_use_ranks(rankings *self, struct rank_survey survey);

/* For a format whose state is the rankings. */
bool rankings_cut(row_file *file, struct raw_record *raw, GError **error);
const value *rankings_parse(const row_file *file, const struct raw_record *raw, arena *memory,
                            GError **error);
void rankings_free(void *self);

#define RANKINGS_FORMAT                                                                            \
    .spare_outputs = true, .cut = rankings_cut, .parse = rankings_parse, .close = rankings_free

/* In query_map_format.c: JSON that maps each query to its documents' numbers. */
extern const struct format query_map_format;

/* In pair_rows.c. Where each row of an open file, of any format, is one query and one document,
 * gathers them all and makes that the file's format. Otherwise it does nothing. */
bool gather_pair_rows(row_file *file, GError **error);
