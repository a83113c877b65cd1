/* Printing a stored run's items, with why each scored as it did. */
#pragma once

#include "store/summary.h"

/* docs/results.md describes these as the options of `assay show`. */
struct show_request {
    const char *metric, *verdict, *group; /* may be NULL */
    GPtrArray *ids;                       /* empty for all */
    size_t limit;                         /* 0 for the usual number */
    bool best, full, json;
};

bool show_items(const summary *run, const struct show_request *request, GError **error);
