/* The library's evaluators for a scheme, given what its samples will hold. */
#pragma once

#include "score/scheme.h"

struct meter_request {
    field_set fields;   /* those that the samples hold */
    size_t samples;     /* the fewest that any item has */
    const char *method; /* how outputs were come by, for the signatures; may be NULL */
    bool keep;          /* keep each item's statistics */
    size_t jobs;
};

/* New, with no items yet. Where it fails for a field that a metric lacks, *lacking is set to that;
 * the pointer may be NULL. */
statistics *meters_new(const scheme *rules, struct meter_request request, int *lacking,
                       GError **error);

/* The first of a meter's metrics, which all read the same columns. */
const struct binding *meter_binding(const scheme *rules, const statistics *meters, size_t meter);

/* Whether any of the scheme's metrics would be scored otherwise under these two settings. */
bool settings_matter(const scheme *rules, tm_settings first, tm_settings second);
