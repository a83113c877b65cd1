/* The families of text metrics, and the loop over rows that they share. A family's metrics split
 * a text the same way, and it does so once for all of them. */
#pragma once

#include "metric.h"
#include "text/workspace.h"

extern const tm_family tm_rouge_family, tm_edit_family, tm_bleu_family, tm_chrf_family,
    tm_ter_family, tm_wording_family, tm_variety_family, tm_short_answer_family;

/* A descriptor's `info`, from its pattern, family, meaning and range. */
#define TM_TEXT_INFO(pattern, family, meaning, ...)                                                \
    {                                                                                              \
        pattern, family, meaning, "a text and its references", __VA_ARGS__,                        \
            .roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE)                                \
    }

typedef struct {
    tm_workspace *workspace;
    tm_slice *slice;
    size_t index;
    const tm_request *requests;
    size_t request_count;
    bool compat;
    tm_text *texts; /* the prediction, then each reference; in NFC unless `compat` */
    size_t text_count;
    void *context;   /* the family's own, for the whole slice */
    tm_role against; /* what stands in the references' place; TM_ROLE_COUNT for one blank text */
} tm_text_row;

/* Fills the row's statistics. Fails when out of memory, or after one of the checks below. */
typedef bool tm_row_fn(const tm_text_row *row);

/* The thread's workspace, or NULL after a fault. */
tm_workspace *tm_workspace_of(tm_slice *slice);

/* For a family's `measure` and `free_scratch`. */
bool tm_measure_rows(tm_slice *slice, const tm_request *requests, size_t count, tm_row_fn *measure,
                     void *context);
/* The same, but a row with no references is not refused: it has one that is blank. */
bool tm_measure_any_rows(tm_slice *slice, const tm_request *requests, size_t count,
                         tm_row_fn *measure, void *context);
/* The same again, with the texts of another role, or of none, in place of the references. */
bool tm_measure_rows_against(tm_role against, tm_slice *slice, const tm_request *requests,
                             size_t count, tm_row_fn *measure, void *context);
/* As tm_measure_any_rows, leaving out the rows flagged in `skipped`, which may be NULL. */
bool tm_measure_other_rows(const bool *skipped, tm_slice *slice, const tm_request *requests,
                           size_t count, tm_row_fn *measure, void *context);
void tm_free_workspace(void *scratch);

static inline double *tm_row_stats(const tm_text_row *row, const tm_request *request) {
    return request->stats + row->index * request->metric->descriptor->width;
}

/* Refuse a row with a text past TM_MAX_TEXT_CHARACTERS, or past TM_MAX_TEXT_WORDS. */
bool tm_check_characters(const tm_text_row *row, const tm_instance *metric);
bool tm_check_words(const tm_text_row *row, const tm_instance *metric, const tm_symbols *words);

/* Lower-cases every text of the row, as Python does. */
bool tm_lower_row(const tm_text_row *row);

/* Splits every text of the row and numbers the words. */
typedef bool tm_split_fn(tm_workspace *workspace, tm_text text, tm_words *words);
bool tm_row_words(const tm_text_row *row, tm_split_fn *split, tm_symbols *symbols);

/* The words of length, distinct<n> and their kin. */
tm_split_fn *tm_wording_split(const tm_text_row *row);

/* Names the normal form, which also tells `compat` from the default. */
void tm_sign_text(const tm_instance *metric, tm_signature *signature);

static inline void tm_sign_case(bool is_lowered, tm_signature *signature) {
    tm_sign(signature, "case", is_lowered ? "lc" : "mixed");
}

static inline double tm_f1(double precision, double recall) {
    return precision + recall > 0 ? 2 * precision * recall / (precision + recall) : 0;
}

/* 0 of nothing is 0. */
static inline double tm_share(size_t part, size_t whole) {
    return (double)(ptrdiff_t)part / (double)(ptrdiff_t)tm_max(whole, 1);
}
