#include "stats/inference.h"

#include <math.h>
#include <stdbool.h>

static const double Z = TM_NORMAL_CRITICAL;

/* The standard errors that take the power of a test from a half to four fifths. */
static const double POWER_MARGIN = 0.8416212335729143;

/* lgamma itself writes a global. */
static double log_gamma(double x) {
    int sign;
    return lgamma_r(x, &sign);
}

static double log_beta(double a, double b) {
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

/* The continued fraction of DLMF 8.17.22, evaluated forwards by Lentz's method. */
static double beta_fraction(double a, double b, double x) {
    enum { MAX_TERMS = 1000000 };
    double value = 1;
    double upper = 1;
    double lower = 0;
    for (int term = 1; term < MAX_TERMS; term++) {
        double m = term >> 1;
        double part =
            (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / ((a + term - 1) * (a + term));
        lower = 1 / (1 + part * lower);
        upper = 1 + part / upper;
        value *= upper * lower;
        if (term % 2 && !(fabs(upper * lower - 1) > 1e-15))
            break;
    }
    return 1 / value;
}

/* The regularised incomplete beta function. `rest` is 1 - x, which the caller knows better. */
static double incomplete_beta(double a, double b, double x, double rest) {
    if (x <= 0 || rest <= 0)
        return x <= 0 ? 0 : 1;
    double scale = exp(a * log(x) + b * log(rest) - log_beta(a, b));
    if (x < (a + 1) / (a + b + 2))
        return scale * beta_fraction(a, b, x) / a;
    return 1 - scale * beta_fraction(b, a, rest) / b;
}

double tm_student_p(double t, double degrees) {
    double whole = degrees + t * t;
    return incomplete_beta(degrees / 2, 0.5, degrees / whole, t * t / whole);
}

static double student_density(double t, double degrees) {
    double log_shape = -(degrees + 1) / 2 * log1p(t * t / degrees);
    return exp(log_shape - log_beta(degrees / 2, 0.5)) / sqrt(degrees);
}

/* Fisher's series in 1 / degrees (Abramowitz and Stegun 26.7.5), then Newton's method. */
double tm_student_critical(double degrees) {
    enum { SERIES_SUFFICES = 200, MAX_STEPS = 8 };
    const double s = Z * Z;
    const double series[] = {(s + 1) / 4, ((5 * s + 16) * s + 3) / 96,
                             (((3 * s + 19) * s + 17) * s - 15) / 384,
                             ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160};
    double excess = 0;
    for (int i = 3; i >= 0; i--)
        excess = (excess + series[i]) / degrees;
    double t = Z * (1 + excess);
    for (int i = 0; degrees < SERIES_SUFFICES && i < MAX_STEPS; i++) {
        double step =
            (tm_student_p(t, degrees) - TM_SIGNIFICANCE) / (2 * student_density(t, degrees));
        t += step;
        if (fabs(step) < 1e-6)
            break;
    }
    return t;
}

tm_interval tm_wilson(double proportion, double trials) {
    double pull = Z * Z / trials;
    double centre = (proportion + pull / 2) / (1 + pull);
    double reach = sqrt(pull * (proportion * (1 - proportion) + pull / 4)) / (1 + pull);
    return (tm_interval){proportion > 0 ? centre - reach : 0, proportion < 1 ? centre + reach : 1};
}

double tm_mcnemar_p(double gains, double losses) {
    if (fabs(gains - losses) <= 1)
        return 1;
    return 2 * incomplete_beta(fmax(gains, losses), fmin(gains, losses) + 1, 0.5, 0.5);
}

/* Clopper and Pearson's lower limit for a proportion, by Newton's method within a bracket. The
 * first trial is McNemar's test itself, so the limit is above a half exactly when that rejects. */
static double least_proportion(double hits, double misses) {
    enum { MAX_STEPS = 100 };
    if (hits == 0)
        return 0;
    double log_scale = log_beta(hits, misses + 1);
    tm_interval bracket = {0, 1};
    double x = 0.5;
    for (int i = 0; i < MAX_STEPS; i++) {
        double excess = incomplete_beta(hits, misses + 1, x, 1 - x) - TM_SIGNIFICANCE / 2;
        *(excess < 0 ? &bracket.low : &bracket.high) = x;
        double step = excess / exp((hits - 1) * log(x) + misses * log1p(-x) - log_scale);
        double next =
            i == 0 ? tm_wilson((hits - 0.5) / (hits + misses), hits + misses).low : x - step;
        bool is_inside = next > bracket.low && next < bracket.high;
        if (i > 0 && fabs(excess) < 1e-8)
            return is_inside ? next : x;
        x = is_inside ? next : (bracket.low + bracket.high) / 2;
    }
    return x;
}

static tm_interval exact_interval(double hits, double misses) {
    return (tm_interval){least_proportion(hits, misses), 1 - least_proportion(misses, hits)};
}

/*
 * The method of variance estimates recovery, for the ratio of x to y = 1 / scale. The lower end is
 * the r at which x - r y is as large as its own margin, the root of the summed squares of the
 * margins of x and of r y. That is a quadratic in r.
 */
static double least_product(double x, double least_x, tm_factor scale) {
    double y = 1 / scale.value;
    double far_y = 1 / (least_x > 0 ? scale.interval.low : scale.interval.high);
    double square = far_y * (2 * y - far_y);
    double constant = least_x * (2 * x - least_x);
    double root = sqrt(fmax(0, x * y * x * y - square * constant));
    return x > 0 ? constant / (x * y + root) : (x * y - root) / square;
}

tm_interval tm_product_interval(tm_factor signed_part, tm_factor scale) {
    return (tm_interval){least_product(signed_part.value, signed_part.interval.low, scale),
                         0 - least_product(-signed_part.value, -signed_part.interval.high, scale)};
}

/* The mean change is the balance of gains over losses among the items that changed, which is all
 * that the test looks at, times the share of the items that changed. */
tm_interval tm_paired_proportions(double gains, double losses, double items) {
    double changed = gains + losses;
    tm_factor share = {changed / items, exact_interval(changed, items - changed)};
    if (changed == 0)
        return (tm_interval){-share.interval.high, share.interval.high};
    tm_interval gained = exact_interval(gains, losses);
    tm_factor balance = {(gains - losses) / changed, {2 * gained.low - 1, 2 * gained.high - 1}};
    return tm_product_interval(balance, share);
}

/* By the normal approximation, with a correction for continuity. */
static bool shows_net_gain(double net, double changed, double items) {
    changed = fmax(changed, net);
    double spread = sqrt(fmax(0, changed - net * net / items));
    return net >= 1 + Z * sqrt(changed) + POWER_MARGIN * spread;
}

double tm_mcnemar_detectable(double changed, double items) {
    if (!shows_net_gain(items, changed, items))
        return INFINITY;
    tm_interval net = {0, items};
    while (net.high - net.low > 1e-6 * net.high) {
        double middle = (net.low + net.high) / 2;
        *(shows_net_gain(middle, changed, items) ? &net.high : &net.low) = middle;
    }
    return net.high / items;
}

/* With few degrees the estimate of the standard error varies too, which widens the margin. */
double tm_student_detectable(double standard_error, double degrees) {
    double critical = tm_student_critical(degrees);
    double widening = sqrt(1 + critical * critical / (2 * degrees));
    return (critical * (1 - 1 / (4 * degrees)) + POWER_MARGIN * widening) * standard_error;
}
