/* Whether a short answer is right. Any one reference may make it so. */
#include "text/rows.h"

#include "text/match/match.h"
#include "text/tokens/squad_words.h"

enum { EXACT_MATCH, CONTAINS, SQUAD_EM, SQUAD_F1 };

/* Few texts have anything to trim, which their ends show without a call. */
static inline tm_text trimmed(const tm_text_row *row, size_t index) {
    tm_text text = row->texts[index];
    bool is_tight =
        text.size && (int8_t)text.data[0] > ' ' && (int8_t)text.data[text.size - 1] > ' ';
    return row->compat || is_tight ? text : tm_utf8_trim(text);
}

static bool exact_match(const tm_text_row *row) {
    tm_text prediction = trimmed(row, 0);
    for (size_t i = 1; i < row->text_count; i++)
        if (tm_same_text(prediction, trimmed(row, i)))
            return true;
    return false;
}

static bool loosen(const tm_text_row *row, tm_text *text) {
    if (row->compat)
        return true;
    *text = tm_utf8_trim(*text);
    return tm_fold_case(&row->workspace->row, text);
}

/* Every text holds the empty one, but a blank reference should not pass every prediction. */
static bool contains(const tm_text_row *row, double *score) {
    tm_text prediction = row->texts[0];
    if (!loosen(row, &prediction))
        return false;
    *score = 0;
    for (size_t i = 1; i < row->text_count && *score == 0; i++) {
        tm_text part = row->texts[i];
        if (!loosen(row, &part))
            return false;
        *score = part.size ? memmem(prediction.data, prediction.size, part.data, part.size) != NULL
                           : row->compat || prediction.size == 0;
    }
    return true;
}

typedef struct {
    bool known;
    double exact, f1;
} squad_scores;

static bool same_words(tm_sequence a, tm_sequence b) {
    return a.count == b.count && memcmp(a.ids, b.ids, a.count * sizeof *a.ids) == 0;
}

/* Saying nothing is right only where there is no answer, and not where a blank or a lone "." stands
 * beside real references. */
static bool is_passed_over(const tm_text_row *row, const tm_symbols *words, size_t reference) {
    if (row->compat || words->references[reference].count > 0 ||
        (tm_utf8_trim(row->texts[0]).size && tm_utf8_trim(row->texts[reference + 1]).size))
        return false;
    for (size_t i = 0; i < words->reference_count; i++)
        if (words->references[i].count > 0)
            return true;
    return false;
}

static bool score_squad(const tm_text_row *row, const tm_instance *metric, squad_scores *best) {
    tm_symbols words;
    tm_ngram_hits *hits = TM_NEW(&row->workspace->row, tm_ngram_hits, row->text_count - 1);
    tm_split_fn *split = row->compat ? tm_squad_script_words : tm_squad_words;
    if (!hits || !tm_check_characters(row, metric) || !tm_row_words(row, split, &words) ||
        !tm_match_ngrams(row->workspace, &words, 1, hits, NULL))
        return false;
    best->known = true;
    for (size_t i = 0; i < words.reference_count; i++) {
        size_t shared = hits[i].of_order[0];
        double f1 = tm_f1(tm_share(shared, words.prediction.count),
                          tm_share(shared, words.references[i].count));
        best->f1 = f1 > best->f1 ? f1 : best->f1;
        if (same_words(words.prediction, words.references[i]) && !is_passed_over(row, &words, i))
            best->exact = 1;
    }
    /* The script of SQuAD 1.1 gives two empty answers an F1 of 0, which that of 2.0 mends. Only
     * 2.0 has questions without references. */
    if (best->exact == 1 &&
        (!row->compat || tm_row_size(row->slice, TM_REFERENCE, row->index) == 0))
        best->f1 = 1;
    return true;
}

static bool score(const tm_text_row *row, const tm_instance *metric, squad_scores *squad,
                  double *result) {
    int kind = metric->descriptor->kind;
    if (kind == CONTAINS)
        return contains(row, result);
    if (kind != EXACT_MATCH && !squad->known && !score_squad(row, metric, squad))
        return false;
    *result = kind == EXACT_MATCH ? exact_match(row) : kind == SQUAD_EM ? squad->exact : squad->f1;
    return true;
}

static bool measure_row(const tm_text_row *row) {
    squad_scores squad = {0};
    for (size_t i = 0; i < row->request_count; i++)
        if (!score(row, row->requests[i].metric, &squad, tm_row_stats(row, &row->requests[i])))
            return false;
    return true;
}

/* SQuAD's metrics show that a row without references is a question that has no answer. */
static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (requests[i].metric->descriptor->kind >= SQUAD_EM)
            return tm_measure_any_rows(slice, requests, count, measure_row, NULL);
    return tm_measure_rows(slice, requests, count, measure_row, NULL);
}

#define ANSWER(pattern, tag, meaning)                                                              \
    .info =                                                                                        \
        TM_TEXT_INFO(pattern, "answer", meaning, "0 to 1", .passes_or_fails = (tag) != SQUAD_F1),  \
    .kind = (tag), .high = 1, .worst = TM_WORST_ZEROS, TM_STATS("score"), .sign = tm_sign_text

static const tm_descriptor metrics[] = {
    {ANSWER("exact_match", EXACT_MATCH, "Share of predictions that equal a reference")},
    {ANSWER("contains", CONTAINS, "Share of predictions that hold a reference, in any case")},
    {ANSWER("squad_em", SQUAD_EM, "Exact match without case, punctuation and articles")},
    {ANSWER("squad_f1", SQUAD_F1, "F1 of shared words without case, punctuation and articles")},
};

const tm_family tm_short_answer_family = {metrics, TM_COUNT(metrics), measure, tm_free_workspace};
