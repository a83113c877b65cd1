#include "text/rows.h"

#include "base/bounds.h"
#include "text/tokens/intern.h"
#include "text/unicode.h"

#include <stdlib.h>

tm_workspace *tm_workspace_of(tm_slice *slice) {
    if (*slice->scratch)
        return *slice->scratch;
    const tm_kernels *kernels = tm_kernels_select(slice->error);
    if (!kernels)
        return NULL;
    tm_workspace *workspace = malloc(sizeof *workspace);
    if (workspace)
        *workspace = (tm_workspace){kernels};
    else
        tm_slice_out_of_memory(slice);
    return *slice->scratch = workspace;
}

void tm_free_workspace(void *scratch) {
    if (scratch)
        tm_workspace_release(scratch);
    free(scratch);
}

static bool load_row(tm_text_row *row, const tm_text *predictions, const tm_text *references) {
    tm_arena *arena = row->slice->arena;
    tm_arena_empty(&row->workspace->row);
    size_t given = references ? tm_row_size(row->slice, row->against, row->index) : 0;
    references =
        given ? references + tm_row_start(row->slice, row->against, row->index) : &TM_TEXT_OF("");
    row->text_count = 1 + tm_max(given, 1);
    row->texts = TM_NEW(arena, tm_text, row->text_count);
    if (!row->texts)
        return false;
    for (size_t i = 0; i < row->text_count; i++) {
        tm_text text = i ? references[i - 1] : predictions[row->index];
        row->texts[i] = text.size ? text : (tm_text){"", 0};
        if (!row->compat && !tm_utf8_is_ascii(text) && !tm_normalize(arena, &row->texts[i]))
            return false;
    }
    return true;
}

/* `skipped` may be NULL. */
static bool measure_rows(tm_role against, const bool *skipped, tm_slice *slice,
                         const tm_request *requests, size_t count, tm_row_fn *measure,
                         void *context) {
    const tm_text *predictions = tm_slice_texts(slice, TM_PREDICTION), *references = NULL;
    if (!predictions ||
        (against != TM_ROLE_COUNT && !(references = tm_slice_text_lists(slice, against))))
        return false;
    tm_workspace *workspace = tm_workspace_of(slice);
    if (!workspace)
        return false;
    tm_text_row row = {
        workspace,         slice, 0, requests, count, slice->settings->compat, .context = context,
        .against = against};
    for (; row.index < slice->rows; row.index++)
        if (!(skipped && skipped[row.index]) &&
            (!load_row(&row, predictions, references) || !measure(&row)))
            return (workspace->row.failed || workspace->work.failed || workspace->lasting.failed ||
                    slice->arena->failed) &&
                   tm_slice_out_of_memory(slice);
    return true;
}

bool tm_measure_rows_against(tm_role against, tm_slice *slice, const tm_request *requests,
                             size_t count, tm_row_fn *measure, void *context) {
    return measure_rows(against, NULL, slice, requests, count, measure, context);
}

bool tm_measure_other_rows(const bool *skipped, tm_slice *slice, const tm_request *requests,
                           size_t count, tm_row_fn *measure, void *context) {
    return measure_rows(TM_REFERENCE, skipped, slice, requests, count, measure, context);
}

bool tm_measure_any_rows(tm_slice *slice, const tm_request *requests, size_t count,
                         tm_row_fn *measure, void *context) {
    return tm_measure_rows_against(TM_REFERENCE, slice, requests, count, measure, context);
}

bool tm_measure_rows(tm_slice *slice, const tm_request *requests, size_t count, tm_row_fn *measure,
                     void *context) {
    return tm_slice_texts(slice, TM_PREDICTION) && tm_slice_references(slice) &&
           tm_measure_any_rows(slice, requests, count, measure, context);
}

static bool refuse(const tm_text_row *row, const tm_instance *metric, size_t text, size_t count,
                   const char *unit, int limit) {
    return tm_slice_fail(row->slice, text ? row->against : TM_PREDICTION, row->index,
                         "the text has %zu %s, and %s takes at most %d; shorten it, or score it "
                         "in parts",
                         count, unit, metric->name, limit);
}

bool tm_check_characters(const tm_text_row *row, const tm_instance *metric) {
    for (size_t i = 0; i < row->text_count; i++) {
        tm_text text = row->texts[i];
        size_t count = text.size > TM_MAX_TEXT_CHARACTERS ? tm_utf8_characters(text) : 0;
        if (count > TM_MAX_TEXT_CHARACTERS)
            return refuse(row, metric, i, count, "characters", TM_MAX_TEXT_CHARACTERS);
    }
    return true;
}

bool tm_check_words(const tm_text_row *row, const tm_instance *metric, const tm_symbols *words) {
    for (size_t i = 0; i < row->text_count; i++) {
        size_t count = i ? words->references[i - 1].count : words->prediction.count;
        if (count > TM_MAX_TEXT_WORDS)
            return refuse(row, metric, i, count, "words", TM_MAX_TEXT_WORDS);
    }
    return true;
}

bool tm_lower_row(const tm_text_row *row) {
    for (size_t i = 0; i < row->text_count; i++)
        if (!tm_lower_case(&row->workspace->row, &row->texts[i]))
            return false;
    return true;
}

bool tm_row_words(const tm_text_row *row, tm_split_fn *split, tm_symbols *symbols) {
    tm_words *words = TM_NEW(&row->workspace->row, tm_words, row->text_count);
    for (size_t i = 0; words && i < row->text_count; i++)
        if (!split(row->workspace, row->texts[i], &words[i]))
            return false;
    return words && tm_intern_words(row->workspace, words, row->text_count, symbols);
}

void tm_sign_text(const tm_instance *metric, tm_signature *signature) {
    tm_sign(signature, "text", metric->settings->compat ? "compat" : "nfc");
}
