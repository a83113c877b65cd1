/* The families that are not about generated text, and what their descriptors share. */
#pragma once

#include "pool.h"

#include <math.h>

extern const tm_family tm_math_family, tm_answer_family, tm_sample_family, tm_perplexity_family,
    tm_judge_family, tm_attempt_family, tm_ranking_family, tm_classification_family,
    tm_baseline_family, tm_curve_family, tm_loss_family, tm_selection_gap_family,
    tm_error_gap_family, tm_flip_family, tm_regression_family, tm_impurity_family, tm_gain_family,
    tm_emd_family, tm_vector_family, tm_cluster_family, tm_ratio_family;

#define TM_PREDICTION_AND_REFERENCE (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))

/* All that an answer can be marked right or wrong by. */
#define TM_CHOICE_ROLES                                                                            \
    (TM_PREDICTION_AND_REFERENCE | TM_ROLE(TM_LOGLIKELIHOODS) | TM_ROLE(TM_CHOICES))
#define TM_ANSWER_ROLES (TM_CHOICE_ROLES | TM_ROLE(TM_VERDICT))

/* The lowest role of a set that is not empty. */
static inline tm_role tm_first_role(tm_roles roles) {
    return (tm_role)__builtin_ctz(roles);
}

/* For `gather`: one kind of label, from one role. */
static inline bool tm_gather_labels(tm_slice *slice, tm_role role, int kind, tm_entries *entries) {
    entries->labels[kind] = tm_slice_labels(slice, role, &entries->spellings);
    return entries->labels[kind];
}

static inline void tm_sign_compat(const tm_instance *metric, tm_signature *signature) {
    tm_sign(signature, "compat", metric->settings->compat ? "yes" : "no");
}

static inline void tm_sign_positive(const tm_instance *metric, tm_signature *signature) {
    if (metric->settings->positive)
        tm_sign(signature, "positive", metric->settings->positive);
}
