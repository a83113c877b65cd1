/* Edit distances and error rates. Each metric keeps the reference that gives it the best score. */
#include "text/rows.h"

#include "base/inline.h"
#include "text/match/distance_queue.h"
#include "text/tokens/intern.h"
#include "text/tokens/plain_words.h"
#include "text/tokens/units.h"
#include "text/unicode.h"

#include <math.h>

enum { LEVENSHTEIN, EDIT_SIMILARITY, OSA, WER, CER, KINDS };

/* A distance, and the lengths of the two texts. */
typedef struct {
    size_t edits, predicted, referred;
} comparison;

static size_t equal_prefix(const char *a, const char *b, size_t most) {
    size_t size = 0;
    for (; size + 8 <= most; size += 8) {
        uint64_t difference = tm_load_word(a + size) ^ tm_load_word(b + size);
        if (difference)
            return size + __builtin_ctzll(difference) / 8;
    }
    return size;
}

static size_t equal_suffix(const char *a_end, const char *b_end, size_t most) {
    size_t size = 0;
    for (; size + 8 <= most; size += 8) {
        uint64_t difference = tm_load_word(a_end - size - 8) ^ tm_load_word(b_end - size - 8);
        if (difference)
            return size + __builtin_clzll(difference) / 8;
    }
    return size;
}

/* How the texts of a row are written. Short ones in ASCII or in units are compared as they lie. */
typedef enum { IN_UTF8, IN_ASCII, IN_UNITS } form;

/* Spares reading most of the characters that both texts start and end with. */
TM_INLINE void trim_equal_ends(tm_text texts[2], form written) {
    tm_text a = texts[0], b = texts[1];
    size_t most = tm_min(a.size, b.size), whole = written == IN_UNITS ? ~(size_t)1 : SIZE_MAX;
    size_t start = equal_prefix(a.data, b.data, most) & whole;
    while (written == IN_UTF8 && start < most && tm_is_continuation(a.data[start]))
        start--;
    size_t end = equal_suffix(a.data + a.size, b.data + b.size, most - start) & whole;
    while (written == IN_UTF8 && end > 0 && tm_is_continuation(a.data[a.size - end]))
        end--;
    for (size_t i = 0; i < 2; i++)
        texts[i] = (tm_text){texts[i].data + start, texts[i].size - start - end};
}

/* The comparisons that the metrics of one kind need, one for each reference of the slice. */
typedef struct {
    comparison *results; /* NULL when no such metric was asked for */
    tm_distance_queue queue;
} job;

typedef struct {
    job of_kind[KINDS];
    bool needs_lengths; /* of the texts that levenshtein compares */
    bool *finished;     /* for each row, by compare_short_rows; NULL where that is not tried */
} jobs;

static comparison *results_of_row(const tm_text_row *row, const job *work) {
    return work->results + tm_row_start(row->slice, TM_REFERENCE, row->index);
}

_Static_assert((int)TM_MOST_UNITS <= (int)TM_LONGEST_HELD, "the queue must hold any text in units");

/* A unit can stand for its character, which spares numbering them. False if the pair is not held.
 */
static bool hold_as_units(tm_distance_queue *queue, const tm_text pair[2], size_t *distance) {
    if (!queue->held)
        return false;
    tm_text units[2];
    for (size_t i = 0; i < 2; i++)
        if (!tm_decode_units(queue->workspace->kernels, queue->arena, pair[i], &units[i]))
            return false;
    tm_distance_queue_hold(queue, units[0], units[1], TM_UNIT, TM_UNIT_ALPHABET, distance);
    return true;
}

static bool compare_characters(const tm_text_row *row, job *work, bool strip, bool needs_lengths) {
    comparison *result = results_of_row(row, work);
    for (size_t i = 1; i < row->text_count; i++, result++) {
        tm_text pair[2] = {strip ? tm_utf8_trim(row->texts[0]) : row->texts[0],
                           strip ? tm_utf8_trim(row->texts[i]) : row->texts[i]};
        *result = (comparison){0};
        if (needs_lengths)
            *result = (comparison){0, tm_utf8_characters(pair[0]), tm_utf8_characters(pair[1])};
        trim_equal_ends(pair, IN_UTF8);
        if (hold_as_units(&work->queue, pair, &result->edits))
            continue;
        tm_symbols symbols;
        tm_arena_empty(&row->workspace->row); /* or each reference would keep a prediction */
        if (!tm_intern_characters(row->workspace, pair, 2, TM_KEEP_SPACES, &symbols) ||
            !tm_distance_queue_add(&work->queue, symbols.prediction, symbols.references[0],
                                   symbols.alphabet, &result->edits))
            return false;
    }
    return true;
}

static tm_split_fn *word_splitter(const tm_slice *slice) {
    return slice->settings->compat ? tm_jiwer_words : tm_wer_words;
}

static bool compare_words(const tm_text_row *row, job *work, tm_split_fn *split) {
    tm_symbols words;
    if (!tm_row_words(row, split, &words))
        return false;
    comparison *result = results_of_row(row, work);
    for (size_t i = 0; i < words.reference_count; i++, result++) {
        *result = (comparison){0, words.prediction.count, words.references[i].count};
        if (!tm_distance_queue_add(&work->queue, words.prediction, words.references[i],
                                   words.alphabet, &result->edits))
            return false;
    }
    return true;
}

static bool compare_row(const tm_text_row *row) {
    jobs *all = row->context;
    if (!tm_check_characters(row, row->requests[0].metric))
        return false;
    for (int kind = 0; kind < KINDS; kind++) {
        job *work = &all->of_kind[kind];
        if (work->results && !(kind == WER ? compare_words(row, work, word_splitter(row->slice))
                                           : compare_characters(row, work, kind == CER,
                                                                kind == CER || all->needs_lengths)))
            return false;
    }
    return true;
}

/* ---- Short rows, which need no normalising, decoding or numbering -----------------------------
 */

/* A slice's texts, and which of them are in units. */
typedef struct {
    const tm_text *texts;
    const bool *in_units;
} side;

static bool is_in_units(side column, size_t index) {
    return column.in_units && column.in_units[index];
}

TM_INLINE form form_of(side column, size_t index) {
    tm_text text = column.texts[index];
    if (is_in_units(column, index))
        return IN_UNITS;
    return text.size && text.size <= TM_LONGEST_HELD && tm_utf8_is_ascii(text) ? IN_ASCII : IN_UTF8;
}

TM_INLINE void hold_characters(job *work, tm_text prediction, tm_text reference, size_t place,
                               bool strip, form written) {
    size_t width = written == IN_UNITS ? TM_UNIT : 1;
    tm_text pair[2] = {prediction, reference};
    for (size_t i = 0; strip && written == IN_ASCII && i < 2; i++)
        pair[i] = tm_utf8_trim(pair[i]);
    comparison *result = &work->results[place];
    *result = (comparison){0, pair[0].size / width, pair[1].size / width};
    trim_equal_ends(pair, written);
    tm_distance_queue_hold(&work->queue, pair[0], pair[1], width,
                           written == IN_UNITS ? TM_UNIT_ALPHABET : TM_ASCII_ALPHABET,
                           &result->edits);
}

static bool compare_short_words(tm_slice *slice, size_t index, tm_text prediction,
                                const tm_text *references, job *work, form written) {
    tm_workspace *workspace = work->queue.workspace;
    size_t count = 1 + tm_row_size(slice, TM_REFERENCE, index);
    tm_arena_empty(&workspace->row);
    tm_text *texts = TM_NEW(&workspace->row, tm_text, count);
    for (size_t i = 0; texts && i < count; i++)
        texts[i] = i ? references[i - 1] : prediction;
    tm_text_row row = {workspace, slice, index, .texts = texts, .text_count = count};
    return texts &&
           compare_words(&row, work, written == IN_UNITS ? tm_unit_words : word_splitter(slice));
}

static bool compare_short_rows(tm_slice *slice, side predictions, side references, jobs *all) {
    static const int by_character[] = {LEVENSHTEIN, OSA, CER};
    job *words = &all->of_kind[WER];
    for (size_t row = 0; row < slice->rows; row++) {
        size_t first = tm_row_start(slice, TM_REFERENCE, row);
        size_t end = tm_row_start(slice, TM_REFERENCE, row + 1);
        tm_text prediction = predictions.texts[row];
        form written = form_of(predictions, row);
        for (size_t i = first; written != IN_UTF8 && i < end; i++)
            written = form_of(references, i) == written ? written : IN_UTF8;
        all->finished[row] = written != IN_UTF8;
        if (written == IN_UTF8)
            continue;
        UNROLLED for (size_t k = 0; k < TM_COUNT(by_character); k++) {
            job *work = &all->of_kind[by_character[k]];
            for (size_t i = first; work->results && i < end; i++)
                if (written == IN_UNITS)
                    hold_characters(work, prediction, references.texts[i], i, false, IN_UNITS);
                else
                    hold_characters(work, prediction, references.texts[i], i,
                                    by_character[k] == CER, IN_ASCII);
        }
        if (words->results &&
            !compare_short_words(slice, row, prediction, references.texts + first, words, written))
            return tm_slice_out_of_memory(slice);
    }
    return true;
}

/* Gives the rows that are left UTF-8 in place of a role's units, which no other family reads. */
static bool encode_units(tm_slice *slice, tm_role role, side column, const bool *finished) {
    if (!column.in_units)
        return true;
    tm_text *texts = tm_slice_alloc(slice, tm_row_start(slice, role, slice->rows), sizeof *texts);
    for (size_t row = 0; texts && row < slice->rows; row++) {
        if (finished && finished[row])
            continue;
        for (size_t i = tm_row_start(slice, role, row); i < tm_row_start(slice, role, row + 1);
             i++) {
            texts[i] = column.texts[i];
            if (column.in_units[i] && !tm_encode_units(slice->arena, &texts[i]))
                return tm_slice_out_of_memory(slice);
        }
    }
    slice->checked_texts[role] = texts;
    return texts;
}

static bool compare_rows(tm_slice *slice, const tm_request *requests, size_t count, jobs *all) {
    side predictions = {tm_slice_texts(slice, TM_PREDICTION),
                        slice->columns[TM_PREDICTION].in_units};
    side references = {predictions.texts ? tm_slice_references(slice) : NULL,
                       slice->columns[TM_REFERENCE].in_units};
    return references.texts &&
           (!all->finished || compare_short_rows(slice, predictions, references, all)) &&
           encode_units(slice, TM_PREDICTION, predictions, all->finished) &&
           encode_units(slice, TM_REFERENCE, references, all->finished) &&
           tm_measure_other_rows(all->finished, slice, requests, count, compare_row, all);
}

/* ---- Scores ---------------------------------------------------------------------------------- */

/* edit_similarity shares levenshtein's comparisons. */
static job *job_for(jobs *all, int kind) {
    return &all->of_kind[kind == EDIT_SIMILARITY ? LEVENSHTEIN : kind];
}

static bool plan(tm_slice *slice, const tm_request *requests, size_t count, jobs *all) {
    tm_workspace *workspace = tm_workspace_of(slice);
    size_t pairs = tm_row_start(slice, TM_REFERENCE, slice->rows);
    bool can_hold = true;
    for (size_t i = 0; workspace && i < count; i++) {
        int kind = requests[i].metric->descriptor->kind;
        job *work = job_for(all, kind);
        all->needs_lengths |= kind == EDIT_SIMILARITY;
        work->results = tm_slice_alloc(slice, pairs, sizeof *work->results);
        if (!work->results)
            return false;
        tm_distance_queue_init(&work->queue, workspace, kind == OSA ? TM_OSA : TM_LEVENSHTEIN,
                               slice->arena, pairs);
        can_hold &= work->queue.held != NULL;
    }
    if (can_hold)
        all->finished = tm_arena_alloc(slice->arena, slice->rows, sizeof *all->finished);
    return workspace;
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

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    jobs all = {0};
    if (!plan(slice, requests, count, &all) || !compare_rows(slice, requests, count, &all))
        return false;
    for (const tm_request *request = requests; request < requests + count; request++) {
        const tm_descriptor *descriptor = request->metric->descriptor;
        job *work = job_for(&all, descriptor->kind);
        if (!tm_distance_queue_flush(&work->queue))
            return tm_slice_out_of_memory(slice);
        for (size_t row = 0; row < slice->rows; row++)
            record_best(descriptor->kind, work->results + tm_row_start(slice, TM_REFERENCE, row),
                        tm_row_size(slice, TM_REFERENCE, row),
                        request->stats + row * descriptor->width);
    }
    return true;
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
