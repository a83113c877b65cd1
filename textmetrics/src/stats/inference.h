/* Intervals and tests. Intervals are 95% and p-values two-sided. */
#pragma once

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

/* For the mean change in such scores, by Bonett and Price's adjustment of the Wald interval. */
tm_interval tm_paired_proportions(double gains, double losses, double items);
