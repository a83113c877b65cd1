/*
 * A classifier's scores. A row has one score, for the positive class, or one for each class. In
 * that case the scores are keyed by class, or else the classes are 0, 1, 2 and so on.
 */
#pragma once

#include "metrics/families.h"

#define TM_SCORE_ROLES (TM_ROLE(TM_SCORE) | TM_PREDICTION_AND_REFERENCE)

/* A family's `setup`: reads the reference, and the score or in its absence the prediction. */
bool tm_read_scores(tm_instance *metric, tm_error *error);

typedef struct {
    tm_role role;
    bool per_class;
    const double *scores; /* a list for each row when `per_class` */
    const tm_text *keys;  /* beside the scores, or NULL */
    size_t *actual;       /* when `per_class`: for each row, the index of its reference's score */
} tm_class_scores;

bool tm_class_scores_read(tm_slice *slice, const tm_instance *metric, tm_class_scores *scores);
