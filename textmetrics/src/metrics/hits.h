/* Where the relevant documents of a query stand in its ranking, whatever form the row takes. */
#pragma once

#include "metrics/families.h"

typedef struct {
    size_t rank; /* from 1 */
    double grade;
} tm_hit;

/* Only documents with a grade above 0 matter to any metric. */
typedef struct {
    tm_hit *hits; /* those retrieved, in order of rank */
    size_t hit_count;
    double *grades; /* of all that were judged, in any order */
    size_t grade_count;
} tm_query;

typedef struct {
    tm_slice *slice;
    tm_role ranked, judged; /* both are TM_RELEVANCE for flags alone */
    const tm_text *documents, *relevant;
    const double *scores, *grades; /* either may be NULL */
} tm_queries;

bool tm_queries_open(tm_slice *slice, tm_roles reads, tm_queries *queries);

/* False when `arena`, which holds the query, runs out of memory. */
bool tm_query_read(const tm_queries *queries, size_t row, tm_arena *arena, tm_query *query);
