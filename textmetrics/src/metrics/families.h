/* The families that are not about generated text, and what their descriptors share. */
#pragma once

#include "pool.h"

#include <math.h>

extern const tm_family tm_answer_family, tm_perplexity_family, tm_judge_family, tm_ranking_family,
    tm_top_class_family, tm_classification_family, tm_curve_family, tm_loss_family,
    tm_selection_gap_family, tm_error_gap_family, tm_flip_family, tm_regression_family,
    tm_impurity_family, tm_gain_family, tm_emd_family, tm_vector_family, tm_cluster_family;

#define TM_PREDICTION_AND_REFERENCE (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))

enum { TM_MAX_K = 999999999 };
