/* Marked samples as the library's batches. */
#pragma once

#include "score/marking.h"

/* What becomes of a sample that is missing or met an error. */
enum on_error { ON_ERROR_INCOMPLETE, ON_ERROR_WRONG, ON_ERROR_SKIP };

/* The samples of a chunk that are scored. */
struct scored_samples {
    const struct sample **list;
    size_t *starts; /* where each item begins in the list, and where the last ends */
    size_t items;
    bool *failed; /* for each in the list; NULL when none is to count as wrong */
};

struct scored_samples choose_samples(struct marked *from, enum on_error policy);

/* Points a batch at these roles of the samples, as a metric reads them. */
bool fill_batch(const scheme *rules, const struct binding *bound, tm_roles roles,
                struct marked *from, const struct scored_samples *chosen, tm_batch *batch,
                GError **error);
