/* Rates of a binary classifier, each a ratio of weighted counts of the four outcomes. */
#pragma once

#include "metrics/families.h"

typedef enum { TM_TN, TM_FP, TM_FN, TM_TP, TM_OUTCOMES } tm_outcome;

static inline tm_outcome tm_outcome_of(bool actual, bool predicted) {
    return (tm_outcome)(2 * actual + predicted);
}

typedef enum {
    TM_PRECISION,
    TM_RECALL,
    TM_F1,
    TM_SPECIFICITY,
    TM_FPR,
    TM_FNR,
    TM_SELECTION
} tm_rate_kind;

typedef struct {
    double value; /* NaN when the denominator is 0; under compat, 0 as in scikit-learn */
    double denominator;
    double slopes[TM_OUTCOMES]; /* of the value, in the count of each outcome */
    const char *undefined;      /* why it could be NaN */
} tm_rate;

tm_rate tm_rate_of(tm_rate_kind kind, const double counts[TM_OUTCOMES], bool compat);

/* A descriptor's `sign`, for what depends on these rates. */
void tm_sign_rate(const tm_instance *metric, tm_signature *signature);
