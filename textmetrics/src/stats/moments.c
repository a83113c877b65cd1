#include "stats/moments.h"

#include <math.h>
#include <string.h>

/* Where each part lies in tm_moments.numbers. */
struct layout {
    size_t terms;    /* the numbers that are summed for each item */
    size_t covaried; /* the first of them, on which the value depends */
    size_t shifts; /* the first item's statistics, or zeros; products are of distances from these */
    size_t sums;
    size_t products; /* a lower triangle, by rows */
    size_t origin;   /* the first item's statistics, for `expand` */
};

static inline struct layout layout_for(size_t terms, size_t covaried) {
    return (struct layout){.terms = terms,
                           .covaried = covaried,
                           .sums = terms,
                           .products = 2 * terms,
                           .origin = 2 * terms + covaried * (covaried + 1) / 2};
}

static struct layout layout_of(const tm_descriptor *descriptor) {
    size_t terms = descriptor->expand ? descriptor->terms : descriptor->width;
    return layout_for(terms, descriptor->value ? terms : 1);
}

size_t tm_moments_size(const tm_descriptor *descriptor) {
    return sizeof(tm_moments) + (layout_of(descriptor).origin + descriptor->width) * sizeof(double);
}

/*
 * This runs in turn, so its additions bound the speed of cheap metrics. It is inlined for each
 * common layout, which keeps the running numbers in registers. Terms from `expand` are measured
 * from an origin already, and need neither a shift nor compensation.
 */
static inline __attribute__((always_inline)) void add_terms_as(tm_moments *restrict moments,
                                                               struct layout at, bool is_expanded,
                                                               const double *restrict terms,
                                                               size_t items) {
    double *numbers = moments->numbers;
    moments->items += (double)items;
    for (size_t item = 0; item < items; item++, terms += at.terms) {
        double distances[TM_MAX_WIDTH];
        /* Exact once the sum has outgrown its terms, which is when it matters. */
        if (!is_expanded)
            moments->lost += terms[0] - ((numbers[at.sums] + terms[0]) - numbers[at.sums]);
        for (size_t i = 0; i < at.terms; i++) {
            numbers[at.sums + i] += terms[i];
            distances[i] = is_expanded ? terms[i] : terms[i] - numbers[at.shifts + i];
        }
        double *products = numbers + at.products;
        for (size_t i = 0; i < at.covaried; products += ++i)
            for (size_t j = 0; j <= i; j++)
                products[j] += distances[i] * distances[j];
    }
}

static void add_stats(tm_moments *restrict moments, struct layout at, const double *restrict stats,
                      size_t items) {
    if (moments->items == 0)
        memcpy(moments->numbers + at.shifts, stats, at.terms * sizeof *stats);
    for (size_t item = 0; !moments->is_graded && item < items; item++)
        moments->is_graded = stats[item * at.terms] * (stats[item * at.terms] - 1) != 0;
    if (at.terms == 1)
        add_terms_as(moments, layout_for(1, 1), false, stats, items);
    else if (at.covaried == 2)
        add_terms_as(moments, layout_for(2, 2), false, stats, items);
    else
        add_terms_as(moments, at, false, stats, items);
}

static void add_expanded(tm_moments *restrict moments, struct layout at,
                         const double *restrict terms, size_t items) {
    if (at.covaried == 3)
        add_terms_as(moments, layout_for(3, 3), true, terms, items);
    else if (at.covaried == 5)
        add_terms_as(moments, layout_for(5, 5), true, terms, items);
    else
        add_terms_as(moments, at, true, terms, items);
}

void tm_moments_add(tm_moments *moments, const tm_descriptor *descriptor, const double *stats,
                    size_t items) {
    enum { BLOCK = 64 };
    struct layout at = layout_of(descriptor);
    for (size_t item = 0; descriptor->takes_any_scale && item < items; item++) {
        moments->has_negative |= stats[item * at.terms] < 0;
        moments->has_above_one |= stats[item * at.terms] > 1;
    }
    if (!descriptor->expand) {
        add_stats(moments, at, stats, items);
        return;
    }
    double *origin = moments->numbers + at.origin;
    if (moments->items == 0)
        memcpy(origin, stats, descriptor->width * sizeof *stats);
    for (size_t done = 0; done < items; done += BLOCK) {
        double terms[BLOCK * TM_MAX_WIDTH];
        size_t count = items - done < BLOCK ? items - done : BLOCK;
        descriptor->expand(stats + done * descriptor->width, count, origin, terms);
        add_expanded(moments, at, terms, count);
    }
}

tm_interval tm_moments_range(const tm_moments *moments, const tm_descriptor *descriptor) {
    if (!descriptor->takes_any_scale || moments->has_negative)
        return (tm_interval){descriptor->low, descriptor->high};
    return (tm_interval){0, moments->has_above_one ? descriptor->high : 1};
}

static double value_of(const tm_instance *metric, const double *sums, double items) {
    tm_value_fn *value = metric->descriptor->value;
    return value ? value(metric, sums, items) : sums[0] / items;
}

double tm_item_value(const tm_instance *metric, const double *stats) {
    tm_value_fn *own = metric->descriptor->item_value;
    return own ? own(metric, stats, 1) : value_of(metric, stats, 1);
}

/* The sum over items of the product of two terms' distances from their means; j <= i. */
static double scatter(const tm_moments *moments, struct layout at, const double *drifts, size_t i,
                      size_t j) {
    return moments->numbers[at.products + i * (i + 1) / 2 + j] -
           drifts[i] * drifts[j] / moments->items;
}

/* By central differences, over a small share of the sum's own standard error. */
static double slope_in(const tm_instance *metric, tm_summary *summary, size_t term,
                       double scattered) {
    if (!(scattered > 0))
        return 0;
    if (!metric->descriptor->value)
        return 1 / summary->items;
    double sum = summary->sums[term];
    double step = fmax(1e-4 * sqrt(scattered), 1e-9 * fabs(sum));
    summary->sums[term] = sum + step;
    double above = value_of(metric, summary->sums, summary->items);
    summary->sums[term] = sum - step;
    double below = value_of(metric, summary->sums, summary->items);
    summary->sums[term] = sum;
    return (above - below) / ((sum + step) - (sum - step));
}

static bool is_binary(const tm_moments *moments, const tm_descriptor *descriptor) {
    if (moments->is_graded)
        return false;
    if (descriptor->value != tm_ratio)
        return !descriptor->value;
    struct layout at = layout_of(descriptor);
    /* Every denominator is 1: the first is, and none lies any distance from it. */
    return moments->numbers[at.shifts + 1] == 1 && moments->numbers[at.products + 2] == 0;
}

void tm_moments_summarise(const tm_moments *moments, const tm_instance *metric,
                          tm_summary *summary) {
    struct layout at = layout_of(metric->descriptor);
    const double *numbers = moments->numbers;
    double items = summary->items = moments->items;
    double drifts[TM_MAX_WIDTH]; /* the sums of the distances from the shifts */
    for (size_t i = 0; i < at.terms; i++) {
        double lost = i == 0 ? moments->lost : 0;
        summary->sums[i] = numbers[at.sums + i] + lost;
        drifts[i] = fma(-items, numbers[at.shifts + i], numbers[at.sums + i]) + lost;
    }
    summary->value = value_of(metric, summary->sums, items);
    summary->is_binary = is_binary(moments, metric->descriptor);
    double variance = 0;
    for (size_t i = 0; i < at.covaried; i++) {
        summary->slopes[i] = slope_in(metric, summary, i, scatter(moments, at, drifts, i, i));
        for (size_t j = 0; j <= i; j++)
            variance += (i == j ? 1 : 2) * summary->slopes[i] * summary->slopes[j] *
                        scatter(moments, at, drifts, i, j);
    }
    if (variance < 0)
        variance = 0;
    summary->standard_error = items > 1 ? sqrt(variance * items / (items - 1)) : NAN;
}

double tm_moments_deviation(const tm_moments *moments, const tm_descriptor *descriptor,
                            const tm_summary *summary, const double *stats) {
    struct layout at = layout_of(descriptor);
    double terms[TM_MAX_WIDTH];
    if (descriptor->expand) {
        descriptor->expand(stats, 1, moments->numbers + at.origin, terms);
        stats = terms;
    }
    double deviation = 0;
    for (size_t i = 0; i < at.covaried; i++)
        deviation += summary->slopes[i] * (summary->items * stats[i] - summary->sums[i]);
    return deviation;
}
