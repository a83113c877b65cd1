/* Edit distances and error rates. Each metric keeps the reference that gives it the best score. */
#include "text/rows.h"

#include "text/match/match.h"
#include "text/tokens/intern.h"
#include "text/tokens/plain_words.h"
#include "text/unicode.h"

#include <math.h>

enum { LEVENSHTEIN, EDIT_SIMILARITY, OSA, WER, CER };

/* A distance, and the lengths of the two texts. */
typedef struct {
    size_t edits, predicted, referred;
} comparison;

static size_t equal_prefix(const char *a, const char *b, size_t most) {
    size_t size = 0;
    while (size + 8 <= most && tm_load_word(a + size) == tm_load_word(b + size))
        size += 8;
    while (size < most && a[size] == b[size])
        size++;
    return size;
}

static size_t equal_suffix(const char *a_end, const char *b_end, size_t most) {
    size_t size = 0;
    while (size + 8 <= most && tm_load_word(a_end - size - 8) == tm_load_word(b_end - size - 8))
        size += 8;
    while (size < most && *(a_end - size - 1) == *(b_end - size - 1))
        size++;
    return size;
}

/* Spares decoding the characters that both texts start and end with. Returns their number. */
static size_t trim_equal_ends(tm_text texts[2]) {
    tm_text a = texts[0], b = texts[1];
    size_t most = tm_min(a.size, b.size);
    size_t start = equal_prefix(a.data, b.data, most);
    while (start < most && tm_is_continuation(a.data[start]))
        start--;
    size_t end = equal_suffix(a.data + a.size, b.data + b.size, most - start);
    while (end > 0 && tm_is_continuation(a.data[a.size - end]))
        end--;
    for (size_t i = 0; i < 2; i++)
        texts[i] = (tm_text){texts[i].data + start, texts[i].size - start - end};
    return tm_count_characters((tm_text){a.data, start}) +
           tm_count_characters((tm_text){a.data + a.size - end, end});
}

static bool compare(tm_workspace *workspace, tm_edits edits, const tm_symbols *symbols,
                    size_t reference, size_t trimmed, comparison *result) {
    tm_sequence predicted = symbols->prediction, referred = symbols->references[reference];
    *result = (comparison){0, trimmed + predicted.count, trimmed + referred.count};
    return tm_edit_distance(workspace, edits, predicted, referred, symbols->alphabet,
                            &result->edits);
}

/* The comparisons of one row, by reference. Each is made when a metric first asks for it. */
typedef struct {
    const tm_text_row *row;
    comparison *levenshtein, *osa, *stripped, *words;
} comparisons;

static comparison *compare_characters(const tm_text_row *row, tm_edits edits, bool strip) {
    comparison *results = TM_NEW(&row->workspace->row, comparison, row->text_count - 1);
    for (size_t i = 1; results && i < row->text_count; i++) {
        tm_text pair[2] = {strip ? tm_strip(row->texts[0]) : row->texts[0],
                           strip ? tm_strip(row->texts[i]) : row->texts[i]};
        size_t trimmed = trim_equal_ends(pair);
        tm_symbols symbols;
        if (!tm_intern_characters(row->workspace, pair, 2, TM_KEEP_SPACES, &symbols) ||
            !compare(row->workspace, edits, &symbols, 0, trimmed, &results[i - 1]))
            return NULL;
    }
    return results;
}

static comparison *compare_words(const tm_text_row *row) {
    comparison *results = TM_NEW(&row->workspace->row, comparison, row->text_count - 1);
    tm_symbols symbols;
    if (!results || !tm_row_words(row, row->compat ? tm_jiwer_words : tm_split_at_spaces, &symbols))
        return NULL;
    for (size_t i = 0; i < symbols.reference_count; i++)
        if (!compare(row->workspace, TM_LEVENSHTEIN, &symbols, i, 0, &results[i]))
            return NULL;
    return results;
}

static bool is_stripped(const tm_text_row *row) {
    for (size_t i = 0; i < row->text_count; i++)
        if (tm_strip(row->texts[i]).size != row->texts[i].size)
            return false;
    return true;
}

static const comparison *comparisons_for(comparisons *made, int kind) {
    const tm_text_row *row = made->row;
    bool strip = kind == CER && !is_stripped(row);
    comparison **slot = kind == WER   ? &made->words
                        : kind == OSA ? &made->osa
                        : strip       ? &made->stripped
                                      : &made->levenshtein;
    if (!*slot)
        *slot = kind == WER ? compare_words(row)
                            : compare_characters(row, kind == OSA ? TM_OSA : TM_LEVENSHTEIN, strip);
    return *slot;
}

/* Lower is better. */
static double cost(int kind, comparison found) {
    if (kind == EDIT_SIMILARITY)
        return tm_share(found.edits, tm_max(found.predicted, found.referred));
    return kind == WER || kind == CER ? tm_share(found.edits, found.referred) : found.edits;
}

static void record_best(int kind, const comparison *found, size_t count, double *stats) {
    comparison best = found[0];
    for (size_t i = 1; i < count; i++)
        if (cost(kind, found[i]) < cost(kind, best))
            best = found[i];
    stats[0] = kind == EDIT_SIMILARITY ? 1 - cost(kind, best) : best.edits;
    if (kind == WER || kind == CER)
        stats[1] = best.referred;
}

static bool measure_row(const tm_text_row *row) {
    if (!tm_check_characters(row, row->requests[0].metric))
        return false;
    comparisons made = {row};
    for (size_t i = 0; i < row->request_count; i++) {
        int kind = row->requests[i].metric->descriptor->kind;
        const comparison *found = comparisons_for(&made, kind);
        if (!found)
            return false;
        record_best(kind, found, row->text_count - 1, tm_row_stats(row, &row->requests[i]));
    }
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    return tm_measure_rows(slice, requests, count, measure_row);
}

/* As in jiwer, the rate against no reference at all is the number of insertions. */
static double error_rate(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    (void)items;
    return sums[1] > 0 ? sums[0] / sums[1] : sums[0];
}

#define DISTANCE(pattern, tag, meaning)                                                            \
    .info = TM_TEXT_INFO(pattern, "edit", meaning, "0 or more", .lower_is_better = true),          \
    .kind = (tag), .high = INFINITY, .worst = TM_WORST_MEASURED, .sign = tm_sign_text

static const tm_descriptor metrics[] = {
    {DISTANCE("levenshtein", LEVENSHTEIN, "Mean number of characters to insert, delete or replace"),
     TM_STATS("edits")},
    {.info = TM_TEXT_INFO("edit_similarity", "edit",
                          "One minus the Levenshtein distance over the longer length", "0 to 1"),
     .kind = EDIT_SIMILARITY,
     .high = 1,
     .worst = TM_WORST_ZEROS,
     TM_STATS("similarity"),
     .sign = tm_sign_text},
    {DISTANCE("osa", OSA, "Levenshtein distance in which swapping two neighbours is one edit"),
     TM_STATS("edits")},
    {DISTANCE("wer", WER, "Word error rate: edits of words over the references' words"),
     TM_STATS("edits", "reference_length"), .value = error_rate},
    {DISTANCE("cer", CER, "Character error rate: edits over the references' characters"),
     TM_STATS("edits", "reference_length"), .value = error_rate},
};

const tm_family tm_edit_family = {metrics, TM_COUNT(metrics), measure, tm_free_workspace};
