#include "metrics/hits.h"

#include "base/label.h"
#include "base/utf8.h"

#include <stdlib.h>

/* A column of both texts and numbers is documents with scores or grades. Numbers alone are ids. */
static bool open_documents(tm_slice *slice, tm_role role, const tm_text **documents,
                           const double **numbers) {
    bool keyed = slice->columns[role].texts && slice->columns[role].numbers;
    *documents = tm_slice_text_lists(slice, role);
    *numbers = *documents && keyed ? tm_slice_number_lists(slice, role) : NULL;
    return *documents && (*numbers || !keyed);
}

bool tm_queries_open(tm_slice *slice, tm_roles reads, tm_queries *queries) {
    if (reads & TM_ROLE(TM_RELEVANCE)) {
        *queries = (tm_queries){slice, TM_RELEVANCE, TM_RELEVANCE,
                                .grades = tm_slice_number_lists(slice, TM_RELEVANCE)};
        return queries->grades;
    }
    *queries = (tm_queries){slice, tm_either(reads, TM_RETRIEVED, TM_PREDICTION),
                            tm_either(reads, TM_RELEVANT, TM_REFERENCE)};
    return open_documents(slice, queries->ranked, &queries->documents, &queries->scores) &&
           open_documents(slice, queries->judged, &queries->relevant, &queries->grades);
}

static void read_flags(const double *grades, size_t count, tm_query *query) {
    for (size_t i = 0; i < count; i++)
        if (grades[i] > 0) {
            query->hits[query->hit_count++] = (tm_hit){i + 1, grades[i]};
            query->grades[query->grade_count++] = grades[i];
        }
}

/* One row's judged documents. The ids of a scored run are matched exactly, as trec_eval does; a
 * plain list may be a model's own words, and is matched as labels are. */
struct judgements {
    tm_arena *arena;
    bool exact;
    tm_dictionary documents;
    bool *found;
};

static tm_text key_of(const struct judgements *judgements, tm_text document) {
    return judgements->exact ? document : tm_label_key(document, judgements->arena);
}

/* A plain list holds relevant documents whatever the lowest relevant grade is. */
static bool read_judgements(const tm_queries *queries, size_t row, struct judgements *judgements,
                            tm_query *query) {
    size_t first = tm_row_start(queries->slice, queries->judged, row);
    size_t count = tm_row_size(queries->slice, queries->judged, row);
    judgements->found = tm_arena_zeroed(judgements->arena, count, sizeof(bool));
    if (!judgements->found ||
        !tm_dictionary_reserve(&judgements->documents, 2 * count, judgements->arena))
        return false;
    for (size_t i = first; i < first + count; i++) {
        double grade = queries->grades ? queries->grades[i] : queries->slice->settings->min_grade;
        if (!(grade > 0) || queries->relevant[i].size == 0)
            continue;
        uint32_t id = tm_dictionary_add(
            &judgements->documents, key_of(judgements, queries->relevant[i]), judgements->arena);
        query->grades[id] = id < query->grade_count ? fmax(query->grades[id], grade) : grade;
        query->grade_count = judgements->documents.count;
    }
    return true;
}

/* A repeat keeps its place in the list, and earns nothing. */
static void add_hit(struct judgements *judgements, uint32_t id, size_t rank, tm_query *query) {
    if (id == TM_NO_ID || judgements->found[id])
        return;
    judgements->found[id] = true;
    query->hits[query->hit_count++] = (tm_hit){rank, query->grades[id]};
}

struct scored {
    double score;
    const tm_text *document;
    uint32_t id;
    size_t ahead; /* documents that come before this one, but not before the previous hit */
};

/* trec_eval's order: by score, and then by id, both descending. */
static inline int scored_order(const void *left, const void *right) {
    const struct scored *a = left;
    const struct scored *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return tm_text_order(*b->document, *a->document);
}

static size_t first_behind(const struct scored *hits, size_t count, const struct scored *document) {
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        bool behind = scored_order(document, &hits[low + half]) < 0;
        low = behind ? low : low + half + 1;
        count = behind ? half : count - half - 1;
    }
    return low;
}

/* Sorts only the hits, which are few, and counts the other documents into the gaps between them. */
static bool rank_by_score(const tm_text *documents, const double *scores, size_t count,
                          struct judgements *judgements, tm_query *query) {
    struct scored *hits = tm_arena_alloc(judgements->arena, count + 1, sizeof *hits);
    if (!hits)
        return false;
    size_t hit_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = tm_dictionary_find(&judgements->documents, documents[i]);
        if (id != TM_NO_ID)
            hits[hit_count++] = (struct scored){scores[i], &documents[i], id};
    }
    qsort(hits, hit_count, sizeof *hits, scored_order);
    hits[hit_count].ahead = 0;
    for (size_t i = 0; hit_count && i < count; i++)
        hits[first_behind(hits, hit_count, &(struct scored){scores[i], &documents[i]})].ahead++;
    for (size_t i = 0, rank = 1; i < hit_count; i++) {
        rank += hits[i].ahead;
        add_hit(judgements, hits[i].id, rank, query);
    }
    return true;
}

bool tm_query_read(const tm_queries *queries, size_t row, tm_arena *arena, tm_query *query) {
    size_t first = tm_row_start(queries->slice, queries->ranked, row);
    size_t count = tm_row_size(queries->slice, queries->ranked, row);
    size_t judged = tm_row_size(queries->slice, queries->judged, row);
    *query = (tm_query){.hits = tm_arena_alloc(arena, judged, sizeof *query->hits),
                        .grades = tm_arena_alloc(arena, judged, sizeof *query->grades)};
    if (arena->failed)
        return false;
    if (!queries->documents) {
        read_flags(queries->grades + first, count, query);
        return true;
    }
    const tm_text *documents = queries->documents + first;
    struct judgements judgements = {arena, .exact = queries->scores};
    if (!read_judgements(queries, row, &judgements, query))
        return false;
    if (queries->scores)
        return rank_by_score(documents, queries->scores + first, count, &judgements, query);
    for (size_t i = 0; i < count && query->hit_count < query->grade_count; i++) {
        uint32_t id = tm_dictionary_find(&judgements.documents, key_of(&judgements, documents[i]));
        add_hit(&judgements, id, i + 1, query);
    }
    return !arena->failed;
}
