/* How an output is worded, with no reference: its length, what it repeats, and what it copies from
 * its source. With `compat` these are summ-eval's data statistics of texts that are split already.
 */
#include "text/rows.h"

#include "text/match/copying.h"
#include "text/tokens/rouge_words.h"

#include <math.h>

enum { LENGTH, COMPRESSION, COVERAGE, DENSITY, DISTINCT, REPETITION, NOVEL };

/* What the row's metrics share. */
typedef struct {
    size_t words, source_words;
    tm_fragments fragments;
    tm_ngram_kinds ngrams[TM_MAX_ORDER];
} analysis;

/* What the slice's metrics need. */
typedef struct {
    bool fragments;
    size_t max_order;
} needs;

typedef struct {
    tm_sequence text, source;
    size_t alphabet, source_words;
} numbered;

static bool split_into_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    return tm_rouge_words(workspace, text, false, words, NULL);
}

tm_split_fn *tm_wording_split(const tm_text_row *row) {
    return row->compat ? tm_split_at_spaces : split_into_words;
}

/* Several sources become one, with a gap after each so that no run of words spans two. */
static bool number_words(const tm_text_row *row, numbered *result) {
    tm_symbols words;
    if (!tm_row_words(row, tm_wording_split(row), &words))
        return false;
    size_t total = 0, sources = words.reference_count;
    for (size_t i = 0; i < sources; i++)
        total += words.references[i].count;
    uint32_t *joined = TM_NEW(&row->workspace->row, uint32_t, total + sources);
    *result = (numbered){words.prediction, {joined, total + sources}, words.alphabet, total};
    for (size_t i = 0; joined && i < sources; i++) {
        joined =
            mempcpy(joined, words.references[i].ids, words.references[i].count * sizeof *joined);
        *joined++ = 0;
    }
    return joined;
}

static bool analyse(const tm_text_row *row, const needs *wanted, analysis *result) {
    numbered words;
    if (!number_words(row, &words) ||
        !tm_sort_ngrams(row->workspace, words.text, words.source, words.alphabet, wanted->max_order,
                        result->ngrams))
        return false;
    result->words = words.text.count;
    result->source_words = words.source_words;
    if (!wanted->fragments)
        return true;
    /* summ-eval ignores case in fragments, though not in n-grams. */
    return (!row->compat || (tm_lower_row(row) && number_words(row, &words))) &&
           tm_find_fragments(row->workspace, words.text, words.source, words.alphabet,
                             &result->fragments);
}

typedef struct {
    uint64_t part, whole;
} fraction;

static fraction fraction_for(const tm_instance *metric, const analysis *found) {
    size_t order = metric->parameter;
    switch (metric->descriptor->kind) {
    case COMPRESSION:
        return (fraction){found->source_words, found->words};
    case COVERAGE:
        return (fraction){found->fragments.words, found->words};
    case DENSITY:
        return (fraction){found->fragments.squares, found->words};
    case DISTINCT:
        return (fraction){found->ngrams[order - 1].distinct, tm_ngram_count(found->words, order)};
    case REPETITION:
        return (fraction){found->ngrams[order - 1].repeated, found->ngrams[order - 1].distinct};
    case NOVEL:
        return (fraction){found->ngrams[order - 1].novel, found->ngrams[order - 1].distinct};
    default:
        return (fraction){found->words, 1};
    }
}

/* An output with nothing to divide by is left out of the mean, but summ-eval gives one with no
 * words 0 for its fragments. A row that failed counts, and as badly as can be. */
static void record(const tm_text_row *row, const tm_request *request, const analysis *found) {
    const tm_descriptor *descriptor = request->metric->descriptor;
    fraction own = fraction_for(request->metric, found);
    bool failed = tm_row_failed(row->slice, row->index);
    double *stats = tm_row_stats(row, request);
    stats[0] =
        failed ? descriptor->info.lower_is_better : tm_share(own.whole ? own.part : 0, own.whole);
    if (descriptor->width > 1)
        stats[1] = failed || own.whole > 0 || (row->compat && descriptor->kind <= DENSITY);
}

static bool measure_row(const tm_text_row *row) {
    analysis found = {0};
    if (!tm_check_characters(row, row->requests[0].metric) || !analyse(row, row->context, &found))
        return false;
    for (size_t i = 0; i < row->request_count; i++)
        record(row, &row->requests[i], &found);
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    needs wanted = {0};
    tm_role against = TM_ROLE_COUNT;
    for (size_t i = 0; i < count; i++) {
        const tm_instance *metric = requests[i].metric;
        wanted.fragments |=
            metric->descriptor->kind == COVERAGE || metric->descriptor->kind == DENSITY;
        wanted.max_order = tm_max(wanted.max_order, metric->parameter);
        if (metric->reads & TM_ROLE(TM_SOURCE))
            against = TM_SOURCE;
    }
    return tm_measure_rows_against(against, slice, requests, count, measure_row, &wanted);
}

#define OF_OUTPUT(pattern, meaning, ...)                                                           \
    .info = {pattern, "wording", meaning, "a text", __VA_ARGS__, .roles = TM_ROLE(TM_PREDICTION)}, \
    .sign = tm_sign_text
#define OF_SOURCE(pattern, meaning, range)                                                         \
    .info = {pattern,                                                                              \
             "wording",                                                                            \
             meaning,                                                                              \
             "a text and its source",                                                              \
             range,                                                                                \
             .roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_SOURCE),                                 \
             .has_no_direction = true},                                                            \
    .sign = tm_sign_text
#define MEAN(tag, most, why)                                                                       \
    .kind = (tag), .high = (most), TM_STATS("value", "counted"), .value = tm_ratio,                \
    .undefined = (why)
#define OF_WORDS(tag, most) MEAN(tag, most, "no output has any words")
#define OF_RUNS(tag)                                                                               \
    MEAN(tag, 1, "no output has that many words"), .min_parameter = 1, .max_parameter = TM_MAX_ORDER

static const tm_descriptor metrics[] = {
    {OF_OUTPUT("length", "Mean number of words in an output", "0 or more",
               .has_no_direction = true),
     .kind = LENGTH, .high = INFINITY, TM_STATS("words")},
    {OF_OUTPUT("distinct<n>", "Different runs of n words within each output, over all its runs",
               "0 to 1"),
     OF_RUNS(DISTINCT), .worst = TM_WORST_MEASURED},
    {OF_OUTPUT("repetition<n>", "Share of an output's different runs of n words that it repeats",
               "0 to 1", .lower_is_better = true),
     OF_RUNS(REPETITION), .worst = TM_WORST_MEASURED},
    {OF_SOURCE("compression", "The source's words over the output's", "0 or more"),
     OF_WORDS(COMPRESSION, INFINITY)},
    {OF_SOURCE("coverage", "Share of an output's words that its source has too", "0 to 1"),
     OF_WORDS(COVERAGE, 1)},
    {OF_SOURCE("density", "Mean length of the copied fragment that a word of an output is in",
               "0 or more"),
     OF_WORDS(DENSITY, INFINITY)},
    {OF_SOURCE("novel<n>", "Share of an output's different runs of n words that its source lacks",
               "0 to 1"),
     OF_RUNS(NOVEL)},
};

const tm_family tm_wording_family = {metrics, TM_COUNT(metrics), measure, tm_free_workspace};
