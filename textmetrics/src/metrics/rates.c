#include "metrics/rates.h"

static const char NO_POSITIVES[] = "no reference is positive";
static const char NO_NEGATIVES[] = "no reference is negative";

/* The weights are of true negatives, false positives, false negatives and true positives. */
static const struct {
    double numerator[TM_OUTCOMES], denominator[TM_OUTCOMES];
    const char *undefined;
} definitions[] = {
    [TM_PRECISION] = {{0, 0, 0, 1}, {0, 1, 0, 1}, "no prediction is positive"},
    [TM_RECALL] = {{0, 0, 0, 1}, {0, 0, 1, 1}, NO_POSITIVES},
    [TM_F1] = {{0, 0, 0, 2}, {0, 1, 1, 2}, "no prediction or reference is positive"},
    [TM_SPECIFICITY] = {{1, 0, 0, 0}, {1, 1, 0, 0}, NO_NEGATIVES},
    [TM_FPR] = {{0, 1, 0, 0}, {1, 1, 0, 0}, NO_NEGATIVES},
    [TM_FNR] = {{0, 0, 1, 0}, {0, 0, 1, 1}, NO_POSITIVES},
    [TM_SELECTION] = {{0, 1, 0, 1}, {1, 1, 1, 1}, "there are no items"},
};

tm_rate tm_rate_of(tm_rate_kind kind, const double counts[TM_OUTCOMES], bool compat) {
    const double *above = definitions[kind].numerator;
    const double *below = definitions[kind].denominator;
    tm_rate rate = {.value = compat ? 0 : NAN, .undefined = definitions[kind].undefined};
    double numerator = 0;
    for (int outcome = 0; outcome < TM_OUTCOMES; outcome++) {
        numerator += above[outcome] * counts[outcome];
        rate.denominator += below[outcome] * counts[outcome];
    }
    if (rate.denominator == 0)
        return rate;
    rate.value = numerator / rate.denominator;
    for (int outcome = 0; outcome < TM_OUTCOMES; outcome++)
        rate.slopes[outcome] = (above[outcome] - rate.value * below[outcome]) / rate.denominator;
    return rate;
}

void tm_sign_rate(const tm_instance *metric, tm_signature *signature) {
    tm_sign_compat(metric, signature);
    tm_sign_positive(metric, signature);
}
