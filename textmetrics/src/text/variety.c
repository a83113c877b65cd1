/* Distinct n-grams across all outputs. An entry is a word, or the end of an output, so the same
 * entries serve every n, and any selection of items can be scored again from them. */
#include "text/rows.h"

#include "base/sort.h"
#include "base/utf8.h"
#include "pool.h"
#include "text/match/match.h"

#include <float.h>

enum { END_OF_OUTPUT = 0 };

static uint64_t extend_hash(uint64_t hash, uint64_t next) {
    hash = (hash ^ next) * TM_GOLDEN_RATIO;
    return hash ^ hash >> 29;
}

/* A whole number above 0 that a double holds exactly. Runs store it, so it must never change. */
static double code_of(const tm_word *word) {
    uint64_t hash = extend_hash(0, word->size);
    for (uint32_t i = 0; i < word->size; i++)
        hash = extend_hash(hash, word->bytes[i]);
    return (double)((extend_hash(hash, 0) >> (64 - DBL_MANT_DIG)) + 1);
}

/* For each row of a slice. */
typedef struct {
    double **codes;
    size_t *starts;
} coded;

static bool code_row(const tm_text_row *row) {
    const coded *rows = row->context;
    tm_words words;
    if (!tm_check_characters(row, row->requests[0].metric) ||
        !tm_wording_split(row)(row->workspace, row->texts[0], &words))
        return false;
    double *codes = TM_NEW(row->slice->arena, double, words.count + 1);
    if (!codes)
        return false;
    for (size_t i = 0; i < words.count; i++)
        codes[i] = code_of(&words.words[i]);
    codes[words.count] = END_OF_OUTPUT;
    rows->codes[row->index] = codes;
    rows->starts[row->index + 1] = rows->starts[row->index] + words.count + 1;
    return true;
}

static bool gather(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    coded rows = {TM_NEW(slice->arena, double *, slice->rows),
                  TM_NEW_ZEROED(slice->arena, size_t, slice->rows + 1)};
    if (slice->arena->failed || !tm_slice_spell(slice, &TM_TEXT_OF("w"), 1, &entries->spellings) ||
        !tm_measure_rows_against(TM_ROLE_COUNT, slice, &(tm_request){metric}, 1, code_row, &rows))
        return false;
    size_t size = rows.starts[slice->rows];
    /* A pool's entries must have a label, so all get that one. */
    const uint32_t *labels = TM_NEW_ZEROED(slice->arena, uint32_t, size);
    double *codes = TM_NEW(slice->arena, double, size);
    if (slice->arena->failed)
        return false;
    for (size_t i = 0; i < slice->rows; i++)
        memcpy(codes + rows.starts[i], rows.codes[i],
               (rows.starts[i + 1] - rows.starts[i]) * sizeof *codes);
    *entries = (tm_entries){size, rows.starts, {labels}, entries->spellings, codes, 1};
    return true;
}

/* The share falls as outputs are added, so there is no value of the population for an interval. */
static bool estimate_distinct(const tm_instance *metric, const tm_pool *pool,
                              tm_estimate *estimate) {
    tm_sortable *ngrams = TM_NEW(pool->scratch, tm_sortable, pool->size);
    size_t order = metric->parameter, count = 0, words = 0, distinct = 0;
    for (size_t end = 0, run = 0; ngrams && end < pool->size; end++) {
        run = pool->numbers[end] == END_OF_OUTPUT ? 0 : run + 1;
        words += run > 0;
        if (run < order)
            continue;
        uint64_t hash = 0;
        for (size_t i = end + 1 - order; i <= end; i++)
            hash = extend_hash(hash, tm_key_of(pool->numbers[i]));
        ngrams[count++] = (tm_sortable){hash};
    }
    if (!ngrams || !tm_sort(ngrams, count, pool->scratch))
        return false;
    if (count == 0)
        return tm_undefined(estimate, "no output has that many words");
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || ngrams[i].key != ngrams[i - 1].key;
    estimate->value = tm_share(distinct, count);
    tm_put_count(&estimate->details, "distinct", (double)distinct);
    tm_put_count(&estimate->details, "ngrams", (double)count);
    tm_put_count(&estimate->details, "words", (double)words);
    return true;
}

static const tm_descriptor metrics[] = {
    {{"corpus_distinct<n>", "wording",
      "Different runs of n words in all the outputs together, over all their runs", "a text",
      "0 to 1", .roles = TM_ROLE(TM_PREDICTION)},
     .min_parameter = 1,
     .max_parameter = TM_MAX_ORDER,
     .high = 1,
     .sign = tm_sign_text,
     .estimate = estimate_distinct},
};

static const tm_pooling words = {TM_LABEL(TM_ACTUAL), 1, .gather = gather};

const tm_family tm_variety_family = {metrics, TM_COUNT(metrics), .free_scratch = tm_free_workspace,
                                     .pooling = &words};
