/* Metrics of ranked lists, as trec_eval defines them. */
#include "metrics/class_scores.h"
#include "metrics/hits.h"

#include "base/sort.h"
#include "base/utf8.h"

enum kind {
    PRECISION,
    RECALL,
    AVERAGE_PRECISION,
    RECIPROCAL_RANK,
    NDCG,
    R_PRECISION,
    MAP_AT_R,
    TOP_K
};

enum { MAX_K = 100000000 };

static bool setup(tm_instance *metric, tm_error *error) {
    (void)error;
    tm_roles given = metric->settings->roles;
    tm_roles lists = TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT);
    if ((given & TM_ROLE(TM_RELEVANCE)) && !(given & TM_ROLE(TM_RELEVANT)))
        metric->reads = TM_ROLE(TM_RELEVANCE);
    else if (metric->descriptor->kind == TOP_K && (given & TM_ROLE(TM_SCORE)) && !(given & lists))
        metric->reads = TM_ROLE(TM_SCORE) | TM_ROLE(TM_REFERENCE);
    else
        metric->reads = TM_ROLE(tm_either(given, TM_RETRIEVED, TM_PREDICTION)) |
                        TM_ROLE(tm_either(given, TM_RELEVANT, TM_REFERENCE));
    return true;
}

/* The relevant documents within a cutoff. */
struct found {
    double count, precisions, first_rank;
};

static struct found found_within(const tm_query *query, size_t cutoff, double min_grade) {
    struct found found = {0};
    for (size_t i = 0; i < query->hit_count && query->hits[i].rank <= cutoff; i++) {
        if (query->hits[i].grade < min_grade)
            continue;
        double rank = (double)query->hits[i].rank;
        if (found.count++ == 0)
            found.first_rank = rank;
        found.precisions += found.count / rank;
    }
    return found;
}

/* The gain is the grade itself. NaN when out of memory. */
static double ndcg(const tm_query *query, size_t cutoff, tm_arena *arena) {
    double gained = 0;
    for (size_t i = 0; i < query->hit_count && query->hits[i].rank <= cutoff; i++)
        gained += query->hits[i].grade / log2((double)query->hits[i].rank + 1);
    if (gained == 0)
        return 0;
    tm_sortable *best = tm_arena_alloc(arena, query->grade_count, sizeof *best);
    for (size_t i = 0; best && i < query->grade_count; i++)
        best[i] = (tm_sortable){~tm_key_of(query->grades[i])};
    if (!best || !tm_sort(best, query->grade_count, arena))
        return NAN;
    double ideal = 0;
    for (size_t i = 0; i < query->grade_count && i < cutoff; i++)
        ideal += tm_number_of(~best[i].key) / log2((double)i + 2);
    return gained / ideal;
}

static double score_query(const tm_instance *metric, const tm_query *query, size_t relevant,
                          tm_arena *arena) {
    enum kind kind = metric->descriptor->kind;
    size_t cutoff = metric->parameter ? metric->parameter : SIZE_MAX;
    if (kind == NDCG)
        return ndcg(query, cutoff, arena);
    if (kind == R_PRECISION || kind == MAP_AT_R)
        cutoff = relevant;
    struct found found = found_within(query, cutoff, metric->settings->min_grade);
    if (found.count == 0)
        return 0;
    switch (kind) {
    case PRECISION:
        return found.count / (double)cutoff;
    case RECALL:
    case R_PRECISION:
        return found.count / (double)relevant;
    case RECIPROCAL_RANK:
        return 1 / found.first_rank;
    case TOP_K:
        return 1;
    default:
        return found.precisions / (double)relevant;
    }
}

static bool reads_class_scores(const tm_request *request) {
    return request->metric->reads & TM_ROLE(TM_SCORE);
}

static bool measure_query(const tm_queries *queries, size_t row, const tm_request *requests,
                          size_t count, tm_arena *arena) {
    tm_query query;
    tm_arena_empty(arena);
    if (!tm_query_read(queries, row, arena, &query))
        return false;
    size_t relevant = 0;
    for (size_t i = 0; i < query.grade_count; i++)
        relevant += query.grades[i] >= queries->slice->settings->min_grade;
    for (size_t i = 0; i < count; i++)
        if (!reads_class_scores(&requests[i]))
            requests[i].stats[row] = score_query(requests[i].metric, &query, relevant, arena);
    return !arena->failed;
}

static bool measure_lists(tm_slice *slice, tm_roles reads, const tm_request *requests,
                          size_t count) {
    tm_queries queries;
    if (!tm_queries_open(slice, reads, &queries))
        return false;
    tm_arena arena = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < slice->rows; row++)
        ok = measure_query(&queries, row, requests, count, &arena);
    tm_arena_release(&arena);
    return ok || tm_slice_out_of_memory(slice);
}

/* Of classes that tie, the later one comes first, as in scikit-learn. */
static size_t classes_ahead(const tm_class_scores *scores, size_t actual, size_t first,
                            size_t end) {
    size_t ahead = 0;
    for (size_t i = first; i < end; i++)
        if (scores->scores[i] != scores->scores[actual])
            ahead += scores->scores[i] > scores->scores[actual];
        else
            ahead += scores->keys ? tm_text_order(scores->keys[i], scores->keys[actual]) > 0
                                  : i > actual;
    return ahead;
}

static bool measure_top_classes(tm_slice *slice, const tm_request *request) {
    tm_class_scores scores;
    if (!tm_class_scores_read(slice, request->metric, &scores))
        return false;
    for (size_t row = 0; row < slice->rows; row++) {
        if (tm_row_failed(slice, row))
            continue;
        if (!scores.per_class)
            return tm_slice_fail(slice, TM_SCORE, row, "%s needs a score for each class, not one",
                                 request->metric->name);
        request->stats[row] =
            classes_ahead(&scores, scores.actual[row], tm_row_start(slice, TM_SCORE, row),
                          tm_row_start(slice, TM_SCORE, row + 1)) < request->metric->parameter;
    }
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    tm_roles lists = 0;
    for (size_t i = 0; i < count; i++) {
        if (!reads_class_scores(&requests[i]))
            lists = requests[i].metric->reads;
        else if (!measure_top_classes(slice, &requests[i]))
            return false;
    }
    return !lists || measure_lists(slice, lists, requests, count);
}

/* Flags say nothing of relevant documents that the list lacks. */
static bool is_within_list(const tm_instance *metric) {
    enum kind kind = metric->descriptor->kind;
    return (metric->reads & TM_ROLE(TM_RELEVANCE)) && kind != PRECISION &&
           kind != RECIPROCAL_RANK && kind != TOP_K;
}

static void sign(const tm_instance *metric, tm_signature *signature) {
    if (metric->descriptor->kind != NDCG) {
        char text[TM_NUMBER_SIZE];
        tm_format_number(metric->settings->min_grade, text);
        tm_sign(signature, "min_grade", text);
    }
    if (is_within_list(metric))
        tm_sign(signature, "relevant", "within_list");
}

static void put_note(const tm_instance *metric, const double *sums, double items, tm_branch *map) {
    (void)sums, (void)items;
    if (is_within_list(metric))
        tm_put_text(map, "note",
                    "within the list: relevant items that were not returned are unknown");
}

#define LIST_ROLES                                                                                 \
    (TM_PREDICTION_AND_REFERENCE | TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT) |                  \
     TM_ROLE(TM_RELEVANCE))
#define RANKED_BY(name, meaning, input, reads, which)                                              \
    .info = {name, "ranking", meaning, input, "0 to 1", .roles = (reads)}, .kind = (which),        \
    .high = 1, .worst = TM_WORST_ZEROS, TM_STATS("score"), .details = put_note, .sign = sign
#define RANKED(name, meaning, which)                                                               \
    RANKED_BY(name, meaning, "a ranked list and the relevant items, or relevance flags",           \
              LIST_ROLES, which)
#define ANY_K .min_parameter = 1, .max_parameter = MAX_K

static const tm_descriptor metrics[] = {
    {RANKED("precision@<k>", "the share of the first k items that are relevant", PRECISION), ANY_K},
    {RANKED("recall@<k>", "the share of the relevant items that are in the first k", RECALL),
     ANY_K},
    {RANKED("map@<k>", "mean average precision over the first k items", AVERAGE_PRECISION), ANY_K},
    {RANKED("map", "mean average precision over the whole list", AVERAGE_PRECISION)},
    {RANKED("map@r", "mean average precision over as many items as are relevant", MAP_AT_R)},
    {RANKED("mrr", "the mean of one over the first relevant item's rank", RECIPROCAL_RANK)},
    {RANKED("mrr@<k>", "the same, counting only the first k items", RECIPROCAL_RANK), ANY_K},
    {RANKED("ndcg@<k>", "the discounted gain of the first k items, over the ideal", NDCG), ANY_K},
    {RANKED("ndcg", "the discounted gain of the whole list, over the ideal", NDCG)},
    {RANKED("r_precision", "precision over as many items as are relevant", R_PRECISION)},
    {RANKED_BY("accuracy@<k>", "the share of lists with a right item in the first k",
               "a ranked list or a score for each class, and the right items",
               LIST_ROLES | TM_ROLE(TM_SCORE), TOP_K),
     ANY_K},
};

const tm_family tm_ranking_family = {metrics, TM_COUNT(metrics), measure, .setup = setup};
