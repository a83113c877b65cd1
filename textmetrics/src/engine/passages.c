#include "engine/passages.h"

tm_cut tm_cut_document(tm_slice *slice, size_t first, size_t rows) {
    size_t tokens = tm_row_size(slice, TM_LOGPROBS, first);
    tm_cut cut = {.passages = 1};
    while (rows == 1 && cut.passages < TM_MAX_PASSAGES &&
           tokens / (2 * cut.passages) >= TM_PASSAGE_TOKENS)
        cut.passages *= 2;
    if (cut.passages == 1)
        return cut;
    const double *logprobs =
        tm_slice_number_lists(slice, TM_LOGPROBS) + tm_row_start(slice, TM_LOGPROBS, first);
    for (size_t i = 0, token = 0; i < cut.passages; i++) {
        size_t reach = (i + 1) * tokens;
        for (; token < reach / cut.passages; token++)
            cut.losses[i] -= logprobs[token];
        /* The token that a cut falls in is shared, so that passages are of exactly one size. */
        if (reach % cut.passages) {
            double part = logprobs[token] * (double)(reach % cut.passages) / (double)cut.passages;
            cut.losses[i] -= part;
            cut.losses[i + 1] += part;
        }
    }
    return cut;
}

void tm_documents_add(tm_documents *documents, const tm_cut *cut, const double *stats,
                      uint32_t group) {
    struct tm_document *added = &documents->list[documents->count++];
    *added = (struct tm_document){*cut, stats[1], group};
    if (cut->passages == 1)
        added->cut.losses[0] = stats[0];
}

/* Fills a row of statistics for each of `count` passages, which is a power of two. */
static void join_passages(const struct tm_document *document, size_t count, double (*rows)[2]) {
    size_t joined = document->cut.passages / count;
    for (size_t i = 0; i < count; i++) {
        rows[i][0] = 0;
        rows[i][1] = document->size / (double)count;
        for (size_t k = 0; k < joined; k++)
            rows[i][0] += document->cut.losses[i * joined + k];
    }
}

bool tm_find_passages(const tm_instance *metric, const tm_documents *documents,
                      const tm_documents *rival, uint32_t group, tm_passages *passages) {
    double rows[TM_COUNT(passages->deviations)][2];
    bool is_cut = false;
    passages->count = 0;
    for (size_t i = 0; i < documents->count; i++) {
        const struct tm_document *document = &documents->list[i];
        if (group != TM_NO_ID && document->group != group)
            continue;
        size_t count = document->cut.passages;
        if (rival && rival->list[i].cut.passages < count)
            count = rival->list[i].cut.passages;
        join_passages(document, count, rows + passages->count);
        passages->count += count;
        is_cut |= count > 1;
    }
    if (!is_cut)
        return false;

    union {
        tm_moments moments;
        double room[TM_MAX_WIDTH]; /* ample for two statistics */
    } totals = {.room = {0}};
    tm_summary summary;
    tm_moments_add(&totals.moments, metric->descriptor, rows[0], passages->count);
    tm_moments_summarise(&totals.moments, metric, &summary);
    passages->standard_error = summary.standard_error;
    for (size_t i = 0; i < passages->count; i++)
        passages->deviations[i] =
            tm_moments_deviation(&totals.moments, metric->descriptor, &summary, rows[i]);
    return true;
}
