/* chrF and chrF++, as sacreBLEU computes them by default. Each keeps the reference with the best
 * score, and the first of equals. */
#include "text/rows.h"

#include "text/match/match.h"
#include "text/tokens/intern.h"
#include "text/tokens/plain_words.h"

enum { CHRF, CHRF_PLUS_PLUS };
enum { CHARACTER_ORDERS = 6, WORD_ORDERS = 2, BETA_SQUARED = 4 };

/* The statistics of each order: those of characters, then those of words. */
enum { PREDICTED, REFERRED, MATCHED, PER_ORDER };

typedef struct {
    tm_symbols symbols;
    tm_ngram_hits *hits; /* by reference */
    size_t orders;
} ngrams;

static double chrf(const tm_instance *metric, const double *sums, double items) {
    (void)items;
    double precision = 0, recall = 0, orders = 0;
    for (const double *order = sums; order < sums + metric->descriptor->width; order += PER_ORDER) {
        if (order[PREDICTED] > 0 && order[REFERRED] > 0) {
            precision += order[MATCHED] / order[PREDICTED];
            recall += order[MATCHED] / order[REFERRED];
            orders++;
        }
    }
    if (precision + recall <= 0)
        return 0;
    precision /= orders;
    recall /= orders;
    return 100 * ((1 + BETA_SQUARED) * precision * recall / (BETA_SQUARED * precision + recall));
}

/* An order that the reference is too short for does not count against the prediction. */
static double *put_stats(const ngrams *found, size_t reference, double *stats) {
    for (size_t n = 1; n <= found->orders; n++, stats += PER_ORDER) {
        uint32_t predicted = tm_ngram_count(found->symbols.prediction.count, n);
        uint32_t referred = tm_ngram_count(found->symbols.references[reference].count, n);
        stats[PREDICTED] = referred ? predicted : 0;
        stats[REFERRED] = referred;
        stats[MATCHED] = found->hits[reference].of_order[n - 1];
    }
    return stats;
}

static void put_reference(const tm_instance *metric, const ngrams *characters, const ngrams *words,
                          size_t reference, double *stats) {
    stats = put_stats(characters, reference, stats);
    if (metric->descriptor->kind == CHRF_PLUS_PLUS)
        put_stats(words, reference, stats);
}

static size_t best_reference(const tm_instance *metric, const ngrams *characters,
                             const ngrams *words) {
    size_t best = 0, count = characters->symbols.reference_count;
    double best_score = 0, stats[TM_MAX_WIDTH];
    for (size_t reference = 0; count > 1 && reference < count; reference++) {
        put_reference(metric, characters, words, reference, stats);
        double score = chrf(metric, stats, 1);
        if (score > best_score) {
            best_score = score;
            best = reference;
        }
    }
    return best;
}

static bool match(const tm_text_row *row, size_t orders, ngrams *found) {
    found->orders = orders;
    found->hits = TM_NEW(&row->workspace->row, tm_ngram_hits, row->text_count - 1);
    return found->hits &&
           tm_match_ngrams(row->workspace, &found->symbols, orders, found->hits, NULL);
}

static bool measure_row(const tm_text_row *row) {
    ngrams characters, words = {0};
    if (!tm_check_characters(row, row->requests[0].metric) ||
        (row->slice->settings->lowercase && !tm_lower_row(row)) ||
        !tm_intern_characters(row->workspace, row->texts, row->text_count, TM_DROP_SPACES,
                              &characters.symbols) ||
        !match(row, CHARACTER_ORDERS, &characters))
        return false;
    for (size_t i = 0; i < row->request_count; i++) {
        const tm_instance *metric = row->requests[i].metric;
        if (metric->descriptor->kind == CHRF_PLUS_PLUS && !words.hits &&
            !(tm_row_words(row, tm_chrf_words, &words.symbols) && match(row, WORD_ORDERS, &words)))
            return false;
        put_reference(metric, &characters, &words, best_reference(metric, &characters, &words),
                      tm_row_stats(row, &row->requests[i]));
    }
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    return tm_measure_rows(slice, requests, count, measure_row, NULL);
}

static void sign(const tm_instance *metric, tm_signature *signature) {
    tm_sign_text(metric, signature);
    tm_sign_case(metric->settings->lowercase, signature);
    tm_sign(signature, "beta", "2");
}

#define ORDER(name) name "_predicted", name "_reference", name "_matched"
#define CHARACTER_STATS                                                                            \
    ORDER("char1"), ORDER("char2"), ORDER("char3"), ORDER("char4"), ORDER("char5"), ORDER("char6")
#define F_SCORE(pattern, tag, meaning)                                                             \
    .info = TM_TEXT_INFO(pattern, "translation", meaning, "0 to 100"), .kind = (tag), .high = 100, \
    .worst = TM_WORST_MEASURED, .value = chrf, .sign = sign

static const tm_descriptor metrics[] = {
    {F_SCORE("chrf", CHRF, "F-score of runs of 1 to 6 characters, weighted to recall"),
     TM_STATS(CHARACTER_STATS)},
    {F_SCORE("chrf++", CHRF_PLUS_PLUS, "chrF that also counts words and pairs of words"),
     TM_STATS(CHARACTER_STATS, ORDER("word1"), ORDER("word2"))},
};

const tm_family tm_chrf_family = {metrics, TM_COUNT(metrics), measure, tm_free_workspace};
