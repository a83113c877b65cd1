#include "stats/inference.h"

#include <math.h>

static const double Z = 1.959963984540054; /* the normal distribution's critical value */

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
        double step = (tm_student_p(t, degrees) - 0.05) / (2 * student_density(t, degrees));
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

tm_interval tm_paired_proportions(double gains, double losses, double items) {
    double up = (gains + 1) / (items + 2);
    double down = (losses + 1) / (items + 2);
    double centre = up - down;
    double reach = Z * sqrt((up + down - centre * centre) / (items + 2));
    return (tm_interval){fmax(centre - reach, -1), fmin(centre + reach, 1)};
}
