/* Counts of samples by status and by verdict: no sample vanishes. */
#pragma once

#include "score/chunk.h"

struct tally {
    size_t counts[SAMPLE_STATUS_COUNT];
    size_t samples;
    json_t *verdicts; /* NULL until there is one */
    char *first_gap;  /* the first sample with no output, and why */
};

void tally_add(struct tally *tally, const struct chunk *chunk);

/* The samples that have no output or no verdict. */
size_t tally_gaps(const struct tally *tally);

/* New: the summary's `counts`. */
json_t *tally_counts(const struct tally *tally);

/* New: what is lacking, and what the user can do about it. */
char *tally_explain_gaps(const struct tally *tally);

void tally_clear(struct tally *tally);
