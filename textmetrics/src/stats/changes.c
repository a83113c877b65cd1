/* What a comparison says in words, and which items moved. */
#include "stats/inference.h"
#include "textmetrics.h"

#include <math.h>
#include <string.h>

const char *tm_comparison_outcome(const tm_comparison *comparison, int direction) {
    if (!(comparison->p < TM_SIGNIFICANCE))
        return isnan(comparison->p) ? "untested" : "inconclusive";
    if (direction == 0)
        return comparison->difference > 0 ? "higher" : "lower";
    return comparison->difference * direction > 0 ? "better" : "worse";
}

bool tm_are_level(double a, double b) {
    return fabs(a - b) <= 1e-14 * fmax(fabs(a), fabs(b));
}

tm_changes tm_find_changes(const double *base, const double *candidate, size_t items, int sign) {
    tm_changes changes = {0};
    size_t largest[TM_LARGEST_CHANGES + 1] = {0}; /* with a spare place at the end */
    for (size_t item = 0; item < items; item++) {
        double change = sign * (candidate[item] - base[item]);
        if (!(change > 0) || tm_are_level(base[item], candidate[item]))
            continue;
        size_t place = changes.count < TM_LARGEST_CHANGES ? changes.count : TM_LARGEST_CHANGES;
        for (; place > 0; place--) {
            size_t other = largest[place - 1];
            if (change <= sign * (candidate[other] - base[other]))
                break;
            largest[place] = other;
        }
        largest[place] = item;
        changes.count++;
    }
    memcpy(changes.largest, largest, sizeof changes.largest);
    return changes;
}
