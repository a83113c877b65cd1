#include "stats/strata.h"

#include <math.h>

/* Independent variances as they are added up. */
struct variances {
    double sum;
    double wobble; /* each one's square over its degrees of freedom */
    double lone;   /* the part that comes from groups of one unit, which share one estimate */
};

/* What all the groups have in common. */
struct whole {
    double groups, mean;
    double within; /* the variance of a unit about its group's value */
};

static struct whole whole_of(const tm_stratum *strata, size_t count) {
    double sum = 0, scatter = 0, degrees = 0;
    for (const tm_stratum *group = strata; group < strata + count; group++) {
        sum += group->value;
        degrees += group->units - 1;
        if (group->units > 1)
            scatter += pow(group->standard_error, 2) * group->units * (group->units - 1);
    }
    return (struct whole){(double)count, sum / (double)count, scatter / fmax(1, degrees)};
}

/* A group of one unit shows no scatter of its own. Its distance from the mean of all groups stands
 * in, which gives the usual error where every group is such; or the others' scatter, if greater. */
static void add_variance(struct variances *total, const tm_stratum *group, struct whole whole) {
    if (group->units > 1) {
        double variance = group->standard_error * group->standard_error;
        total->sum += variance;
        total->wobble += variance * variance / (group->units - 1);
    } else {
        double variance = fmax(whole.within, pow(group->value - whole.mean, 2) * whole.groups /
                                                 (whole.groups - 1));
        total->sum += variance;
        total->lone += variance;
    }
}

static double degrees_of(struct variances total, double groups) {
    double wobble = total.wobble + total.lone * total.lone / (groups - 1);
    return wobble > 0 ? fmax(1, total.sum * total.sum / wobble) : groups - 1;
}

/*
 * A small group often shows a proportion of 0 or 1, and so no scatter. As in Price and Bonett's
 * interval, about two made-up successes and two failures are shared among the groups. Each takes
 * its part of the variance that equal proportions would give, so the smallest take most.
 */
static tm_interval interval_of(const tm_stratum *strata, size_t count, struct whole whole) {
    double groups = whole.groups, rarity = 0, centre = 0, lone_trials = 0;
    for (size_t i = 0; i < count; i++)
        rarity += 1 / (strata[i].trials ? strata[i].trials : strata[i].units);
    struct variances total = {0};
    for (size_t i = 0; i < count; i++) {
        double trials = strata[i].trials, share = strata[i].value;
        if (trials > 0) {
            double added = TM_NORMAL_CRITICAL * TM_NORMAL_CRITICAL / (trials * rarity);
            share = (share * trials + added / 2) / (trials + added);
            lone_trials += trials <= 1;
            total.sum += trials > 1 ? share * (1 - share) / (trials + added - 1) : 0;
        } else {
            add_variance(&total, &strata[i], whole);
        }
        centre += share / groups;
    }
    /* One trial says next to nothing of its group's proportion. Where all groups are such, their
     * mean bounds the variance; else only a half does. */
    total.sum += lone_trials * (lone_trials == groups ? centre * (1 - centre) : 0.25);
    double critical = total.wobble > 0 || total.lone > 0
                          ? tm_student_critical(degrees_of(total, groups))
                          : TM_NORMAL_CRITICAL;
    double reach = critical * sqrt(total.sum) / groups;
    return (tm_interval){centre - reach, centre + reach};
}

tm_strata_mean tm_average_strata(const tm_stratum *strata, size_t count) {
    struct whole whole = whole_of(strata, count);
    struct variances total = {0};
    for (size_t i = 0; i < count; i++)
        add_variance(&total, &strata[i], whole);
    return (tm_strata_mean){whole.mean, sqrt(total.sum) / whole.groups,
                            degrees_of(total, whole.groups), interval_of(strata, count, whole)};
}
