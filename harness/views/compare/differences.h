/* What sets two runs apart, in words: why they cannot be compared or merged, or what to bear in
 * mind when they can. Each call appends new strings to a list. */
#pragma once

#include "base/json.h"

enum aspect {
    ASPECT_ITEMS = 1,    /* the items chosen */
    ASPECT_SHARD = 2,    /* which part of them */
    ASPECT_METHOD = 4,   /* task, prompt, sampling and the list of metrics */
    ASPECT_ENSEMBLE = 8, /* what else the shards of one run share: name and number of shards */
};

void differences_add(json_t *list, const json_t *a, const json_t *b, unsigned aspects);

/* The settings that differ in the signatures of a metric that both summaries have. */
void differences_add_metric(json_t *list, const json_t *a, const json_t *b, const char *metric);

/* New: the list as one text. */
char *differences_join(const json_t *list);
