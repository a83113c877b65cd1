/* BLEU, as sacreBLEU computes it by default: four orders and exponential smoothing. */
#include "text/rows.h"

#include "text/match/match.h"
#include "text/tokens/bleu_words.h"
#include "text/tokens/census.h"
#include "text/tokens/intern.h"

#include <math.h>

enum { ORDERS = 4 };

/* The statistics. */
enum { MATCHES = 0, TOTALS = ORDERS, LENGTH = TOTALS, REFERENCE_LENGTH = 2 * ORDERS };

/* Runs store the index, so new rows go last. */
enum { TOKENIZER_13A, TOKENIZER_ZH, TOKENIZER_INTL, TOKENIZER_CHAR, TOKENIZER_NONE };
static const struct {
    const char *name;
    tm_split_fn *split; /* NULL for characters */
} tokenizers[] = {
    [TOKENIZER_13A] = {"13a", tm_13a_words},         [TOKENIZER_ZH] = {"zh", tm_zh_words},
    [TOKENIZER_INTL] = {"intl", tm_intl_words},      [TOKENIZER_CHAR] = {"char", NULL},
    [TOKENIZER_NONE] = {"none", tm_split_at_spaces},
};

/* ---- Settings -------------------------------------------------------------------------------- */

static unsigned tokenizer_named(const char *name) {
    unsigned index = 0;
    while (index < TM_COUNT(tokenizers) && strcmp(name, tokenizers[index].name) != 0)
        index++;
    return index;
}

static bool setup(tm_instance *metric, tm_error *error) {
    const char *name = metric->settings->tokenizer;
    if (name && tokenizer_named(name) == TM_COUNT(tokenizers))
        return tm_fail(error, TM_ERROR_METRIC,
                       "BLEU has no tokenizer '%.32s'; choose 13a, intl, zh, char or none", name);
    /* sacreBLEU has one tokenizer for all rows, so with `compat` the first rows settle it. */
    metric->chooses_by_row = !name && !metric->settings->compat;
    return true;
}

/* It rests on the references alone, so that all systems are measured alike. */
static unsigned row_tokenizer(const tm_text *references, size_t count) {
    static const unsigned for_script[] = {[TM_SPACED] = TOKENIZER_13A,
                                          [TM_CHINESE] = TOKENIZER_ZH,
                                          [TM_OTHER_UNSPACED] = TOKENIZER_CHAR};
    return for_script[tm_script_of(references, count)];
}

/* Whether a quarter of the characters are Chinese, which leaves room for names and numbers. */
static bool are_chinese(const tm_text *texts, size_t count) {
    size_t chinese = 0, all = 0;
    for (const tm_text *text = texts; text < texts + count; text++) {
        size_t at = tm_utf8_is_ascii(*text) ? text->size : 0;
        for (all += at; at < text->size; all++) {
            int32_t code;
            at += tm_decode(tm_bytes(*text) + at, &code);
            chinese += tm_is_han(code);
        }
    }
    return 4 * chinese > all;
}

static bool choose(tm_slice *slice, const tm_settings *settings, unsigned *variant) {
    if (settings->tokenizer) {
        *variant = tokenizer_named(settings->tokenizer);
        return true;
    }
    const tm_text *references = tm_slice_references(slice);
    if (!references)
        return false;
    size_t count = tm_row_start(slice, TM_REFERENCE, slice->rows);
    if (!settings->compat)
        *variant = row_tokenizer(references, tm_row_size(slice, TM_REFERENCE, 0));
    else
        *variant = are_chinese(references, count) ? TOKENIZER_ZH : TOKENIZER_13A;
    return true;
}

static void sign(const tm_instance *metric, tm_signature *signature) {
    bool is_one = metric->variant < TM_COUNT(tokenizers);
    tm_sign_text(metric, signature);
    tm_sign(signature, "tok", is_one ? tokenizers[metric->variant].name : "by-row");
    tm_sign_case(metric->settings->lowercase, signature);
    tm_sign(signature, "smooth", "exp");
}

/* ---- One row --------------------------------------------------------------------------------- */

static size_t gap(size_t a, size_t b) {
    return a > b ? a - b : b - a;
}

/* The reference length nearest to the prediction's, and the shorter of two. A blank that only
 * fills the place of a missing reference would excuse any short prediction, so it is passed over.
 */
static size_t nearest_length(const tm_symbols *words, bool count_blanks) {
    size_t wanted = words->prediction.count, best = SIZE_MAX;
    for (size_t i = 0; i < words->reference_count; i++) {
        size_t length = words->references[i].count;
        bool nearer = gap(length, wanted) < gap(best, wanted) ||
                      (gap(length, wanted) == gap(best, wanted) && length < best);
        if (nearer && (length > 0 || count_blanks))
            best = length;
    }
    return best == SIZE_MAX ? 0 : best;
}

static bool tokenize(const tm_text_row *row, unsigned tokenizer, tm_symbols *words) {
    if (tokenizers[tokenizer].split)
        return tm_row_words(row, tokenizers[tokenizer].split, words);
    return tm_intern_characters(row->workspace, row->texts, row->text_count, TM_DROP_SPACES, words);
}

static bool measure_row(const tm_text_row *row) {
    const tm_instance *metric = row->requests[0].metric;
    tm_symbols words;
    tm_ngram_hits pooled, *each = TM_NEW(&row->workspace->row, tm_ngram_hits, row->text_count - 1);
    unsigned tokenizer = metric->chooses_by_row ? row_tokenizer(row->texts + 1, row->text_count - 1)
                                                : metric->variant;
    row->slice->variants |= 1U << tokenizer;
    if (!each || !tm_check_characters(row, metric) ||
        (metric->settings->lowercase && !tm_lower_row(row)) || !tokenize(row, tokenizer, &words) ||
        !tm_match_ngrams(row->workspace, &words, ORDERS, each, &pooled))
        return false;
    for (size_t i = 0; i < row->request_count; i++) {
        double *stats = tm_row_stats(row, &row->requests[i]);
        for (size_t n = 0; n < ORDERS; n++) {
            stats[MATCHES + n] = pooled.of_order[n];
            stats[TOTALS + n] = (uint32_t)tm_ngram_count(words.prediction.count, n + 1);
        }
        stats[REFERENCE_LENGTH] = (uint32_t)nearest_length(&words, row->compat);
    }
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    return tm_measure_rows(slice, requests, count, measure_row, NULL);
}

/* ---- The score ------------------------------------------------------------------------------- */

static double brevity_penalty(const double *sums) {
    if (sums[LENGTH] >= sums[REFERENCE_LENGTH])
        return 1;
    return sums[LENGTH] > 0 ? exp(1 - sums[REFERENCE_LENGTH] / sums[LENGTH]) : 0;
}

static double bleu_of_orders(const double *sums, size_t orders) {
    if (sums[MATCHES] <= 0 || sums[TOTALS + orders - 1] <= 0)
        return 0;
    double product = 1, smoothed = 1;
    for (size_t n = 0; n < orders; n++) {
        if (sums[MATCHES + n] <= 0)
            smoothed /= 2;
        product *= (sums[MATCHES + n] > 0 ? sums[MATCHES + n] : smoothed) / sums[TOTALS + n];
    }
    return 100 * brevity_penalty(sums) * pow(product, 1.0 / orders);
}

static double corpus_bleu(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    (void)items;
    return bleu_of_orders(sums, ORDERS);
}

/* As in sacreBLEU, a sentence is judged only on the orders that it is long enough to have. */
static double sentence_bleu(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    (void)items;
    size_t orders = ORDERS;
    while (orders > 1 && sums[TOTALS + orders - 1] <= 0)
        orders--;
    return bleu_of_orders(sums, orders);
}

static double penalty_value(const tm_instance *metric, const double *sums, double items) {
    (void)metric, (void)items;
    return brevity_penalty(sums);
}

static double length_ratio(const tm_instance *metric, const double *sums, double items) {
    (void)metric, (void)items;
    return sums[REFERENCE_LENGTH] > 0 ? sums[LENGTH] / sums[REFERENCE_LENGTH] : NAN;
}

static void put_lengths(const tm_instance *metric, const double *sums, double items,
                        tm_branch *map) {
    tm_put_number(map, "brevity_penalty", brevity_penalty(sums));
    tm_put_number(map, "length_ratio", length_ratio(metric, sums, items));
}

#define FROM_COUNTS                                                                                \
    .worst = TM_WORST_MEASURED, .sign = sign,                                                      \
    TM_STATS("matches1", "matches2", "matches3", "matches4", "total1", "total2", "total3",         \
             "total4", "reference_length")

static const tm_descriptor metrics[] = {
    {.info =
         TM_TEXT_INFO("bleu", "translation",
                      "Precision of runs of 1 to 4 words, with a penalty for brevity", "0 to 100"),
     .high = 100,
     FROM_COUNTS,
     .value = corpus_bleu,
     .item_value = sentence_bleu,
     .details = put_lengths},
    {.info = TM_TEXT_INFO(
         "brevity_penalty", "translation",
         "What BLEU is multiplied by when the outputs are shorter than the references", "0 to 1"),
     .high = 1,
     FROM_COUNTS,
     .value = penalty_value},
    {.info = TM_TEXT_INFO("length_ratio", "translation",
                          "The outputs' words over the references', as BLEU counts them",
                          "0 or more", .has_no_direction = true),
     .high = INFINITY,
     FROM_COUNTS,
     .value = length_ratio,
     .undefined = "the references have no words"},
};

const tm_family tm_bleu_family = {metrics,           TM_COUNT(metrics), measure,
                                  tm_free_workspace, .setup = setup,    .choose = choose};
