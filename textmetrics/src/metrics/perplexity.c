/* How well a model predicts a corpus: its total loss over a count of tokens, words or bytes. */
#include "metrics/families.h"

#include "base/utf8.h"

enum unit { TOKENS, WORDS, BYTES };

/* Servers round, so a certain token may come out a hair above 0. */
static const double HIGHEST_LOGPROB = 1e-3;

/* lm-evaluation-harness also counts the empty pieces before and after white space at the ends. */
static size_t count_words(tm_text text, bool compat) {
    if (!compat)
        text = tm_utf8_trim(text);
    return compat || text.size ? tm_utf8_space_runs(text) + 1 : 0;
}

static bool sum_losses(tm_slice *slice, double *losses) {
    const double *logprobs = tm_slice_number_lists(slice, TM_LOGPROBS);
    for (size_t row = 0, i = 0; logprobs && row < slice->rows; row++) {
        double loss = 0;
        bool positive = false;
        for (size_t end = tm_row_start(slice, TM_LOGPROBS, row + 1); i < end; i++) {
            loss -= logprobs[i];
            positive |= logprobs[i] > HIGHEST_LOGPROB;
        }
        if (positive)
            return tm_slice_fail(slice, TM_LOGPROBS, row,
                                 "a log-probability is above 0; give natural logarithms of "
                                 "probabilities, not losses or probabilities");
        losses[row] = loss;
    }
    return logprobs;
}

static bool count_units(tm_slice *slice, const tm_request *request, const double *losses) {
    enum unit unit = request->metric->descriptor->kind;
    const tm_text *texts = unit == TOKENS ? NULL : tm_slice_texts(slice, TM_TEXT);
    if (unit != TOKENS && !texts)
        return false;
    for (size_t row = 0; row < slice->rows; row++) {
        size_t count = tm_row_size(slice, TM_LOGPROBS, row);
        if (texts)
            count =
                unit == BYTES ? texts[row].size : count_words(texts[row], slice->settings->compat);
        request->stats[2 * row] = losses[row];
        request->stats[2 * row + 1] = (double)count;
    }
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    double *losses = tm_slice_alloc(slice, slice->rows, sizeof *losses);
    bool ok = losses && sum_losses(slice, losses);
    for (size_t i = 0; ok && i < count; i++)
        ok = count_units(slice, &requests[i], losses);
    return ok;
}

static double perplexity(const tm_instance *metric, const double *sums, double items) {
    return exp(tm_ratio(metric, sums, items));
}

static double bits(const tm_instance *metric, const double *sums, double items) {
    return tm_ratio(metric, sums, items) / M_LN2;
}

#define LOSS(name, meaning, input, range, text, unit, units, function, least)                      \
    .info =                                                                                        \
        {name, "perplexity", meaning, input, range, true, .roles = TM_ROLE(TM_LOGPROBS) | (text)}, \
    .kind = (unit), .low = (least), .high = INFINITY, TM_STATS("nats", units),                     \
    .value = (function), .is_exponential = (least) == 1, .undefined = "there are no " units
#define PER_TOKEN(name, meaning, range, function, least)                                           \
    LOSS(name, meaning, "token log-probabilities", range, 0, TOKENS, "tokens", function, least)
#define OF_TEXT(name, meaning, range, unit, units, function, least)                                \
    LOSS(name, meaning, "token log-probabilities and their text", range, TM_ROLE(TM_TEXT), unit,   \
         units, function, least)

static const tm_descriptor metrics[] = {
    {PER_TOKEN("perplexity", "e to the mean loss of a token", "1 or more", perplexity, 1)},
    {OF_TEXT("word_perplexity", "e to the mean loss of a word", "1 or more", WORDS, "words",
             perplexity, 1),
     .sign = tm_sign_compat},
    {OF_TEXT("byte_perplexity", "e to the mean loss of a byte", "1 or more", BYTES, "bytes",
             perplexity, 1)},
    {OF_TEXT("bits_per_byte", "the mean loss of a byte, which compares across tokenisers",
             "0 or more", BYTES, "bytes", bits, 0)},
    {PER_TOKEN("cross_entropy", "the mean loss of a token, in bits", "0 or more", bits, 0)},
};

const tm_family tm_perplexity_family = {metrics, TM_COUNT(metrics), measure};
