/*
 * Metrics over an item's several samples, such as pass@k. They measure nothing themselves: each
 * reduces the marks that another metric, its marker, gives to the samples.
 */
#include "metrics/families.h"

#include "base/label.h"
#include "base/utf8.h"
#include "stats/majority.h"

enum kind { PASS_ANY, PASS_ALL, SUCCESS_RATE, AVERAGE, MAJORITY };

enum { MAX_K = 1000000, MAX_VOTERS = 1024 };

/* Sets *is_void for an item with no output at all, which fails however few rows stand for it. */
static bool check_count(const tm_instance *metric, const tm_samples *samples, bool *is_void) {
    size_t failures = 0;
    while (failures < samples->count && tm_row_failed(samples->slice, samples->row + failures))
        failures++;
    *is_void = failures == samples->count;
    return metric->parameter <= samples->count || *is_void ||
           tm_slice_fail(samples->slice, TM_ROLE_COUNT, samples->row,
                         "%s needs at least %u samples of every item, and this one has %zu; lower "
                         "k, or generate more samples",
                         metric->name, metric->parameter, samples->count);
}

/* The chance that k of the samples, drawn without replacement, all come from `some` of them. */
static double chance_all_from(size_t some, size_t samples, size_t k) {
    if (some < k)
        return 0;
    double chance = 1;
    for (size_t i = 0; i < k; i++)
        chance *= (double)(some - i) / (double)(samples - i);
    return chance;
}

static bool count_passes(const tm_instance *metric, const tm_samples *samples, double *item) {
    size_t k = metric->parameter, count = samples->count, passes = 0;
    if (!check_count(metric, samples, &(bool){0}))
        return false;
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        passes += samples->marks[i] == 1;
        failures += samples->marks[i] == 0;
    }
    for (size_t i = 0; passes + failures < count; i++)
        if (samples->marks[i] != 0 && samples->marks[i] != 1)
            return tm_slice_fail(samples->slice, TM_ROLE_COUNT, samples->row + i,
                                 "%s counts passes, so it needs marks of 0 or 1, and this one is "
                                 "%g; avg@k and maj@k take any",
                                 metric->name, samples->marks[i]);
    if (metric->descriptor->kind == SUCCESS_RATE) {
        item[0] = (double)passes;
        item[1] = (double)count;
    } else if (metric->descriptor->kind == PASS_ALL || k == 1 || passes == 0) {
        item[0] = chance_all_from(passes, count, k);
    } else {
        item[0] = 1 - chance_all_from(count - passes, count, k);
    }
    return true;
}

static double mean_mark(const tm_samples *samples) {
    double sum = 0;
    for (size_t i = 0; i < samples->count; i++)
        sum += samples->marks[i];
    return sum / (double)samples->count;
}

/* Every sample is used, which is the mean over all draws of k. */
static bool average(const tm_instance *metric, const tm_samples *samples, double *item) {
    *item = mean_mark(samples);
    return check_count(metric, samples, &(bool){0});
}

/* Answers are the same when they match as labels do. A blank one has no vote. */
static bool sort_labels(tm_slice *slice, size_t first_row, size_t count, uint32_t *kinds) {
    const tm_text *answers = tm_slice_texts(slice, TM_PREDICTION);
    tm_dictionary keys = {0};
    for (size_t i = 0; answers && i < count; i++) {
        tm_text key = tm_label_key(answers[first_row + i], slice->arena);
        kinds[i] = key.size ? tm_dictionary_add(&keys, key, slice->arena) : TM_NO_ID;
    }
    return answers && !slice->arena->failed;
}

static bool vote(const tm_instance *metric, const tm_samples *samples, double *item) {
    tm_slice *slice = samples->slice;
    bool is_void = false;
    if (!check_count(metric, samples, &is_void))
        return false;
    if (is_void) {
        *item = mean_mark(samples);
        return true;
    }
    uint32_t *kinds = tm_slice_alloc(slice, samples->count, sizeof *kinds);
    const tm_family *family = metric->marker_family;
    if (!kinds || !(family->sort_answers ? family->sort_answers
                                         : sort_labels)(slice, samples->row, samples->count, kinds))
        return false;
    return tm_majority_mark(samples->marks, kinds, samples->count, metric->parameter, item) ||
           tm_slice_out_of_memory(slice);
}

/* A vote needs the answers, whatever the marks are made of. */
static bool setup(tm_instance *metric, tm_error *error) {
    const tm_descriptor *marker = metric->marker->descriptor;
    if (metric->descriptor->kind == MAJORITY)
        metric->reads |= TM_ROLE(TM_PREDICTION);
    if (marker->estimate || marker->has_no_item_score || marker->reduce ||
        marker->info.roles & TM_ROLE(TM_LOGPROBS))
        return tm_fail(error, TM_ERROR_METRIC, "%s: %s gives no mark to a single sample",
                       metric->name, marker->info.pattern);
    return metric->descriptor->kind >= AVERAGE ||
           !(marker->info.lower_is_better || marker->info.has_no_direction) ||
           tm_fail(error, TM_ERROR_METRIC, "%s: a high %s is no pass; use avg@k or maj@k",
                   metric->name, marker->info.pattern);
}

#define INFO(pattern, meaning)                                                                     \
    {                                                                                              \
        pattern, "code and answers", meaning, "verdicts, or answers and references", "0 to 1",     \
            .counts_samples = true, .roles = TM_ANSWER_ROLES, .passes_or_fails = true              \
    }

static const tm_descriptor metrics[] = {
    {INFO("pass@<k>", "the chance that at least one of k samples passes"), PASS_ANY, 1, MAX_K,
     .high = 1, TM_STATS("chance"), .reduce = count_passes},
    {INFO("pass^<k>", "the chance that all of k samples pass"), PASS_ALL, 1, MAX_K, .high = 1,
     TM_STATS("chance"), .reduce = count_passes},
    {INFO("success_rate", "the share of all samples that pass"), SUCCESS_RATE, .high = 1,
     TM_STATS("passes", "samples"), .value = tm_ratio, .reduce = count_passes},
    {INFO("avg@<k>", "the mean mark of k samples"), AVERAGE, 1, MAX_K, .high = 1, TM_STATS("mark"),
     .reduce = average, .has_range_of_marker = true,
     .undefined = "some sample has no mark to average"},
    {INFO("maj@<k>", "the mark of the commonest answer among k samples"), MAJORITY, 1, MAX_VOTERS,
     .high = 1, TM_STATS("mark"), .reduce = vote, .has_range_of_marker = true},
};

const tm_family tm_sample_family = {metrics, TM_COUNT(metrics), .setup = setup};
