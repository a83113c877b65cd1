/*
 * The plain mean of several groups' values. The groups are fixed and only their items are drawn at
 * random, as in a stratified sample, so differences between groups add nothing to its error.
 */
#pragma once

#include "stats/inference.h"

#include <stddef.h>

/* One group's estimate. */
typedef struct {
    double value, standard_error;
    double units;  /* that the error rests on; one alone gives none */
    double trials; /* where the value is a proportion of independent trials; else 0 */
} tm_stratum;

typedef struct {
    double value, standard_error; /* the error is NaN where the groups give none */
    double degrees;               /* of freedom, by Welch and Satterthwaite */
    tm_interval interval;
} tm_strata_mean;

/* There must be at least two groups. */
tm_strata_mean tm_average_strata(const tm_stratum *strata, size_t count);
