/*
 * A confidence sequence by betting. Gains are scaled to lie from -1 to 1. A bettor against "the
 * mean is at most m" stakes a fixed share of its wealth on each item, and gets the stake back times
 * (1 + gain) / (1 + m). If that claim is true its wealth cannot be expected to grow, so by Ville's
 * inequality it ever reaches 40 with a chance of at most 1 in 40. The best share depends on the gap
 * and the scatter, which are not known, so the wealth starts out divided among many shares.
 */
#include "base/failure.h"
#include "base/tm_arena.h"
#include "stats/inference.h"

#include <math.h>
#include <stdlib.h>

enum { SHARES = 12, HALVINGS = 40 };

/* The best share is about the gap over the mean squared gain. The least ones pay only over a
 * hundred thousand items or more, so they start with little. The wealth adds up to 1. */
static const double shares[SHARES] = {0.9,  0.65, 0.45, 0.3,   0.2,   0.13,
                                      0.08, 0.05, 0.03, 0.015, 0.007, 0.003};
static const double first_wealth[SHARES] = {0.14, 0.12, 0.12, 0.13,  0.13,  0.12,
                                            0.09, 0.06, 0.04, 0.025, 0.015, 0.01};

/* Against the claim that the mean of `sign` times the gain is at most `most`. */
struct bettor {
    double sign, most;
    double wealth[SHARES];
};

struct tm_sequential {
    double bound;
    tm_array gains; /* scaled */
    struct bettor for_better, for_worse, for_no_worse;
    tm_decision outcome;
};

static struct bettor bettor_against(double sign, double most) {
    struct bettor self = {sign, most};
    for (size_t i = 0; i < SHARES; i++)
        self.wealth[i] = first_wealth[i];
    return self;
}

static void bet(struct bettor *self, double gain) {
    double profit = (self->sign * gain - self->most) / (1 + self->most);
    for (size_t i = 0; i < SHARES; i++) {
        double left = self->wealth[i] * (1 + shares[i] * profit);
        self->wealth[i] = left < 1e-280 ? 0 : left; /* subnormal numbers are slow */
    }
}

static bool has_won(const struct bettor *self) {
    double total = 0;
    for (size_t i = 0; i < SHARES; i++)
        total += self->wealth[i];
    return total >= 2 / TM_SIGNIFICANCE;
}

tm_sequential *tm_sequential_new(double bound, double margin, tm_error *error) {
    if (!(isfinite(bound) && margin >= 0 && margin < bound)) {
        tm_fail(error, TM_ERROR_INPUT,
                "the margin must be 0 or more, and less than a finite bound; they are %g and %g",
                margin, bound);
        return NULL;
    }
    tm_sequential *self = malloc(sizeof *self);
    if (!self) {
        tm_out_of_memory(error);
        return NULL;
    }
    *self = (tm_sequential){bound, .for_better = bettor_against(1, 0),
                            .for_worse = bettor_against(-1, margin / bound),
                            .for_no_worse = bettor_against(1, -margin / bound)};
    return self;
}

void tm_sequential_free(tm_sequential *test) {
    if (test)
        free(test->gains.data);
    free(test);
}

bool tm_sequential_add(tm_sequential *test, double gain, tm_error *error) {
    if (test->outcome != TM_INCONCLUSIVE)
        return true;
    /* A score may pass the end of its range by rounding. */
    if (!(fabs(gain) <= test->bound * (1 + 1e-9)))
        return tm_fail(error, TM_ERROR_INPUT, "a difference of %g is beyond the bound of %g", gain,
                       test->bound);
    double *scaled = tm_array_extend(&test->gains, 1, sizeof *scaled);
    if (!scaled)
        return tm_out_of_memory(error);
    *scaled = fmax(-1, fmin(gain / test->bound, 1));
    bet(&test->for_better, *scaled);
    bet(&test->for_worse, *scaled);
    bet(&test->for_no_worse, *scaled);
    /* Without a margin the first and last bettors are alike, so the last never wins alone. */
    test->outcome = has_won(&test->for_better)     ? TM_BETTER
                    : has_won(&test->for_worse)    ? TM_WORSE
                    : has_won(&test->for_no_worse) ? TM_NO_WORSE
                                                   : TM_INCONCLUSIVE;
    return true;
}

tm_decision tm_sequential_decision(const tm_sequential *test) {
    return test->outcome;
}

/* The highest mean of `sign` times the gain that is ruled out as too low. Wealth falls as the claim
 * rises, and no bet against the mean that was seen has won. */
static double lower_end(const tm_sequential *test, double sign, double mean) {
    const double *gains = test->gains.data;
    double ruled_out = -1, possible = sign * mean;
    for (int step = 0; step < HALVINGS && possible > -1; step++) {
        struct bettor trial = bettor_against(sign, (ruled_out + possible) / 2);
        for (size_t i = 0; i < test->gains.count; i++)
            bet(&trial, gains[i]);
        *(has_won(&trial) ? &ruled_out : &possible) = trial.most;
    }
    return ruled_out;
}

tm_sequential_estimate tm_sequential_measure(const tm_sequential *test) {
    size_t items = test->gains.count;
    if (items == 0)
        return (tm_sequential_estimate){0, NAN, -test->bound, test->bound};
    double sum = 0;
    for (size_t i = 0; i < items; i++)
        sum += ((const double *)test->gains.data)[i];
    double mean = sum / (double)items;
    return (tm_sequential_estimate){items, test->bound * mean,
                                    test->bound * lower_end(test, 1, mean),
                                    -test->bound * lower_end(test, -1, mean)};
}
