/* Intervals and tests. Intervals are 95% and p-values two-sided. */
#pragma once

#define TM_SIGNIFICANCE 0.05
#define TM_NORMAL_CRITICAL 1.959963984540054

typedef struct {
    double low, high;
} tm_interval;

/* The multiple of a standard error that reaches the end of an interval. */
double tm_student_critical(double degrees);
double tm_student_p(double t, double degrees);

/* For a proportion seen in `trials` independent trials. */
tm_interval tm_wilson(double proportion, double trials);

/* The exact test of paired 0/1 scores that went up `gains` times and down `losses` times. */
double tm_mcnemar_p(double gains, double losses);

/* For the mean change in such scores. It leaves out 0 exactly when that test gives p < 0.05. */
tm_interval tm_paired_proportions(double gains, double losses, double items);

/* The mean change in such scores that the test shows four times in five, where at least `changed`
 * of the items change; infinite when the items are too few to show any. */
double tm_mcnemar_detectable(double changed, double items);

/* The same for a t-test. */
double tm_student_detectable(double standard_error, double degrees);

typedef struct {
    double value;
    tm_interval interval;
} tm_factor;

/* For the product of two independent estimates, of which `scale` is above 0 throughout. Each end
 * has the sign of that end of the first factor. */
tm_interval tm_product_interval(tm_factor signed_part, tm_factor scale);
