/* ROUGE. Each metric keeps the reference with the best F1, and the first of equals. */
#include "text/rows.h"

#include "base/bounds.h"
#include "text/match/match.h"
#include "text/tokens/intern.h"
#include "text/tokens/porter.h"
#include "text/tokens/rouge_words.h"

enum { ROUGE_N, ROUGE_L, ROUGE_LSUM, ROUGE_LMEAN, ROUGE_S, ROUGE_S_GAP, ROUGE_SU_GAP };

/* What the row's metrics share. */
typedef struct {
    tm_workspace *workspace;
    tm_symbols words;
    tm_sentences *sentences; /* the prediction's, then each reference's; if a metric needs them */
    tm_ngram_hits *ngrams;   /* by reference */
} analysis;

typedef struct {
    double precision, recall;
} overlap;

typedef bool scorer(const analysis *row, size_t reference, unsigned parameter, overlap *result);

static bool overlap_of(size_t hits, size_t predicted, size_t referred, overlap *result) {
    *result = (overlap){tm_share(hits, predicted), tm_share(hits, referred)};
    return true;
}

static bool rouge_n(const analysis *row, size_t reference, unsigned order, overlap *result) {
    return overlap_of(row->ngrams[reference].of_order[order - 1],
                      tm_ngram_count(row->words.prediction.count, order),
                      tm_ngram_count(row->words.references[reference].count, order), result);
}

static bool lcs_overlap(const analysis *row, tm_sequence predicted, tm_sequence referred,
                        overlap *result) {
    size_t hits;
    return tm_lcs_length(row->workspace, predicted, referred, row->words.alphabet, &hits) &&
           overlap_of(hits, predicted.count, referred.count, result);
}

static bool rouge_l(const analysis *row, size_t reference, unsigned unused, overlap *result) {
    (void)unused;
    return lcs_overlap(row, row->words.prediction, row->words.references[reference], result);
}

static bool rouge_lsum(const analysis *row, size_t reference, unsigned unused, overlap *result) {
    (void)unused;
    tm_passage predicted = {row->words.prediction, row->sentences[0]};
    tm_passage referred = {row->words.references[reference], row->sentences[reference + 1]};
    size_t hits;
    return tm_union_lcs(row->workspace, predicted, referred, row->words.alphabet, &hits) &&
           overlap_of(hits, predicted.symbols.count, referred.symbols.count, result);
}

/* A sentence that has no partner scores 0. */
static bool rouge_lmean(const analysis *row, size_t reference, unsigned unused, overlap *result) {
    (void)unused;
    tm_sentences predicted = row->sentences[0], referred = row->sentences[reference + 1];
    *result = (overlap){0};
    for (size_t i = 0; i < tm_min(predicted.count, referred.count); i++) {
        overlap pair;
        if (!lcs_overlap(row, tm_sentence(row->words.prediction, predicted, i),
                         tm_sentence(row->words.references[reference], referred, i), &pair))
            return false;
        result->precision += pair.precision;
        result->recall += pair.recall;
    }
    result->precision /= tm_max(predicted.count, 1);
    result->recall /= tm_max(referred.count, 1);
    return true;
}

/* As in ROUGE-1.5.5, SU counts the unigram of every word but the last. */
static tm_sequence counted_unigrams(tm_sequence words, bool wanted) {
    return (tm_sequence){words.ids, wanted ? tm_ngram_count(words.count, 2) : 0};
}

static size_t count_pairs(size_t words, size_t reach) {
    reach = tm_min(reach, words);
    return reach * words - reach * (reach + 1) / 2;
}

static bool skip_overlap(const analysis *row, size_t reference, size_t gap, bool with_unigrams,
                         overlap *result) {
    tm_sequence predicted = row->words.prediction, referred = row->words.references[reference];
    tm_sequence predicted_singles = counted_unigrams(predicted, with_unigrams);
    tm_sequence referred_singles = counted_unigrams(referred, with_unigrams);
    size_t alphabet = row->words.alphabet, reach = gap + 1, pairs, singles;
    return tm_match_skip_bigrams(row->workspace, predicted, referred, alphabet, reach, &pairs) &&
           tm_match_unigrams(row->workspace, predicted_singles, referred_singles, alphabet,
                             &singles) &&
           overlap_of(pairs + singles,
                      count_pairs(predicted.count, reach) + predicted_singles.count,
                      count_pairs(referred.count, reach) + referred_singles.count, result);
}

static bool rouge_s(const analysis *row, size_t reference, unsigned unused, overlap *result) {
    (void)unused;
    return skip_overlap(row, reference, TM_MAX_TEXT_WORDS, false, result);
}

static bool rouge_s_gap(const analysis *row, size_t reference, unsigned gap, overlap *result) {
    return skip_overlap(row, reference, gap, false, result);
}

static bool rouge_su_gap(const analysis *row, size_t reference, unsigned gap, overlap *result) {
    return skip_overlap(row, reference, gap, true, result);
}

static const struct {
    scorer *score;
    bool needs_sentences, limits_words;
} kinds[] = {
    [ROUGE_N] = {rouge_n},
    [ROUGE_L] = {rouge_l},
    [ROUGE_LSUM] = {rouge_lsum, .needs_sentences = true, .limits_words = true},
    [ROUGE_LMEAN] = {rouge_lmean, .needs_sentences = true},
    [ROUGE_S] = {rouge_s, .limits_words = true},
    [ROUGE_S_GAP] = {rouge_s_gap, .limits_words = true},
    [ROUGE_SU_GAP] = {rouge_su_gap, .limits_words = true},
};

static bool split_row(const tm_text_row *row, bool into_sentences, analysis *result) {
    tm_arena *arena = &row->workspace->row;
    tm_words *words = TM_NEW(arena, tm_words, row->text_count);
    result->sentences = TM_NEW(arena, tm_sentences, row->text_count);
    if (!words || !result->sentences)
        return false;
    for (size_t i = 0; i < row->text_count; i++) {
        if (!tm_rouge_words(row->workspace, row->texts[i], row->compat, &words[i],
                            into_sentences ? &result->sentences[i] : NULL))
            return false;
        if (row->slice->settings->stem)
            tm_stem_words(row->workspace, words[i]);
    }
    return tm_intern_words(row->workspace, words, row->text_count, &result->words);
}

static bool analyse(const tm_text_row *row, analysis *result) {
    size_t max_order = 0;
    bool needs_sentences = false;
    for (size_t i = 0; i < row->request_count; i++) {
        const tm_instance *metric = row->requests[i].metric;
        needs_sentences |= kinds[metric->descriptor->kind].needs_sentences;
        if (metric->descriptor->kind == ROUGE_N)
            max_order = tm_max(max_order, metric->parameter);
    }
    result->workspace = row->workspace;
    result->ngrams = TM_NEW(&row->workspace->row, tm_ngram_hits, row->text_count - 1);
    return result->ngrams && split_row(row, needs_sentences, result) &&
           (max_order == 0 ||
            tm_match_ngrams(row->workspace, &result->words, max_order, result->ngrams, NULL));
}

static bool score_best(const analysis *row, const tm_instance *metric, double *stats) {
    for (size_t reference = 0; reference < row->words.reference_count; reference++) {
        overlap found;
        if (!kinds[metric->descriptor->kind].score(row, reference, metric->parameter, &found))
            return false;
        double f1 = tm_f1(found.precision, found.recall);
        if (reference == 0 || f1 > stats[0]) {
            stats[0] = f1;
            stats[1] = found.precision;
            stats[2] = found.recall;
        }
    }
    return true;
}

static bool measure_row(const tm_text_row *row) {
    analysis shared;
    if (!tm_check_characters(row, row->requests[0].metric) || !analyse(row, &shared))
        return false;
    for (size_t i = 0; i < row->request_count; i++) {
        const tm_instance *metric = row->requests[i].metric;
        if (kinds[metric->descriptor->kind].limits_words &&
            !tm_check_words(row, metric, &shared.words))
            return false;
        if (!score_best(&shared, metric, tm_row_stats(row, &row->requests[i])))
            return false;
    }
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    return tm_measure_rows(slice, requests, count, measure_row, NULL);
}

static void sign(const tm_instance *metric, tm_signature *signature) {
    tm_sign_text(metric, signature);
    tm_sign(signature, "stem", metric->settings->stem ? "yes" : "no");
}

#define ROUGE(pattern, tag, meaning)                                                               \
    .info = TM_TEXT_INFO(pattern, "rouge", meaning, "0 to 1"), .kind = (tag), .high = 1,           \
    .worst = TM_WORST_ZEROS, TM_STATS("f1", "precision", "recall"), .extras = 2, .sign = sign

static const tm_descriptor metrics[] = {
    {ROUGE("rouge<n>", ROUGE_N, "F1 of shared runs of n words, for n from 1 to 9"),
     .min_parameter = 1, .max_parameter = TM_MAX_ORDER},
    {ROUGE("rougeL", ROUGE_L, "F1 of the longest common subsequence of words")},
    {ROUGE("rougeLsum", ROUGE_LSUM, "ROUGE-L sentence by sentence, whatever their order")},
    {ROUGE("rougeLmean", ROUGE_LMEAN, "Mean ROUGE-L of sentences paired in order")},
    {ROUGE("rougeS", ROUGE_S, "F1 of shared ordered pairs of words, any distance apart")},
    {ROUGE("rougeS<d>", ROUGE_S_GAP, "ROUGE-S with at most d words inside a pair"),
     .max_parameter = TM_MAX_TEXT_WORDS},
    {ROUGE("rougeSU<d>", ROUGE_SU_GAP, "rougeS<d> that also counts single words"),
     .max_parameter = TM_MAX_TEXT_WORDS},
};

const tm_family tm_rouge_family = {metrics, TM_COUNT(metrics), measure, tm_free_workspace};
