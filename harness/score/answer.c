#include "score/answer.h"

#include "base/reasoning.h"

const char *sample_status_name(enum sample_status status) {
    static const char *const names[] = {"ok", "empty", "truncated", "unparsed", "error", "missing"};
    return names[status];
}

void answer_clear(struct answer *answer) {
    json_decref(answer->output);
    g_free(answer->code);
    g_free(answer->detail);
}

static void replace_cell(struct row *row, int field, json_t *value) {
    json_decref(row->cells[field]);
    row->cells[field] = value;
}

static void replace_prediction(struct row *row, struct answer *answer, json_t *prediction) {
    if (!answer->output)
        answer->output = json_incref(row->cells[TM_PREDICTION]);
    replace_cell(row, TM_PREDICTION, prediction);
}

static void set_reasoning_apart(struct row *row, struct answer *answer) {
    const json_t *cell = row->cells[TM_PREDICTION];
    tm_text output = {json_string_value(cell), json_string_length(cell)};
    tm_text rest = after_reasoning(output);
    if (rest.size != output.size)
        replace_prediction(row, answer, json_stringn_nocheck(rest.data, rest.size));
}

/* Extractors read C strings, and would stop at a NUL. */
static void replace_nuls(struct row *row, struct answer *answer) {
    const json_t *cell = row->cells[TM_PREDICTION];
    size_t size = json_string_length(cell);
    if (size == 0 || strlen(json_string_value(cell)) == size)
        return;
    g_autofree char *text = g_memdup2(json_string_value(cell), size);
    for (char *nul = text; (nul = memchr(nul, '\0', size - (size_t)(nul - text)));)
        *nul = ' ';
    replace_prediction(row, answer, json_stringn_nocheck(text, size));
}

static bool is_blank(const json_t *prediction) {
    const char *text = json_string_value(prediction);
    while (text && g_ascii_isspace(*text))
        text++;
    return json_is_null(prediction) || (text && !*text);
}

/* In OpenAI's words, or in Anthropic's and Google's. */
static bool was_cut_short(const char *finish_reason) {
    return finish_reason && (g_ascii_strcasecmp(finish_reason, "length") == 0 ||
                             g_ascii_strcasecmp(finish_reason, "max_tokens") == 0);
}

static enum sample_status status_of(const struct row *row) {
    if (row->missing)
        return SAMPLE_MISSING;
    if (row->cells[FIELD_ERROR])
        return SAMPLE_ERROR;
    if (was_cut_short(json_string_value(row->cells[FIELD_FINISH_REASON])))
        return SAMPLE_TRUNCATED;
    return is_blank(row->cells[TM_PREDICTION]) ? SAMPLE_EMPTY : SAMPLE_OK;
}

static void take_answer(struct row *row, struct answer *answer, json_t *found) {
    if (found)
        replace_prediction(row, answer, found);
    else if (answer->status == SAMPLE_OK)
        answer->status = SAMPLE_UNPARSED;
}

static bool find_answer(const struct answer_rules *rules, struct row *row, struct answer *answer,
                        GError **error) {
    const extractor *extract = rules->extract;
    const json_t *choices = row->cells[TM_CHOICES];
    if (!rules->keep_reasoning)
        set_reasoning_apart(row, answer);
    if (extract->kind->find || rules->tests)
        replace_nuls(row, answer);
    answer->status = status_of(row);
    const char *text = json_string_value(row->cells[TM_PREDICTION]);
    if (text && extract->kind->find && answer->status < SAMPLE_ERROR) {
        json_t *found = NULL;
        if (!extract->kind->find(extract, text, choices, &found, error))
            return row_locate(row, TM_PREDICTION, error);
        take_answer(row, answer, found);
    }
    return extract_references(extract, &row->cells[TM_REFERENCE], choices, error) ||
           row_locate(row, TM_REFERENCE, error);
}

static void take_verdict(struct row *row, struct answer *answer, struct code_sample *sample) {
    answer->code = g_steal_pointer(&sample->code);
    if (!answer->code && answer->status == SAMPLE_OK)
        answer->status = SAMPLE_UNPARSED;
    replace_cell(row, TM_VERDICT, json_boolean(sample->passed));
    answer->verdict = sample->verdict;
    answer->detail = g_steal_pointer(&sample->detail);
    if (sample->fault) {
        answer->status = SAMPLE_ERROR;
        replace_cell(row, FIELD_ERROR,
                     json_sprintf("sandbox fault: %s", answer->detail ? answer->detail : ""));
    }
}

static bool run_tests(code_tests *tests, struct row *rows, struct answer *answers, size_t count,
                      GError **error) {
    g_autofree struct code_sample *samples = g_new0(struct code_sample, count);
    g_autofree size_t *row_of = g_new(size_t, count);
    size_t tested = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *output = rows[i].cells[TM_PREDICTION];
        if (answers[i].status >= SAMPLE_ERROR)
            continue;
        if (!json_is_string(output) && !json_is_null(output)) {
            bad_input(error, "the output must be text; give each sample a row of its own");
            return row_locate(&rows[i], TM_PREDICTION, error);
        }
        samples[tested].item = rows[i].item;
        samples[tested].output = json_is_string(output) ? json_string_value(output) : "";
        row_of[tested++] = i;
    }
    bool ran = code_tests_run(tests, samples, tested, error);
    for (size_t i = 0; i < tested; i++) {
        if (ran)
            take_verdict(&rows[row_of[i]], &answers[row_of[i]], &samples[i]);
        g_free(samples[i].code);
        g_free(samples[i].detail);
    }
    return ran;
}

bool answers_find(const struct answer_rules *rules, struct row *rows, struct answer *answers,
                  size_t count, GError **error) {
    for (size_t i = 0; i < count; i++)
        if (!find_answer(rules, &rows[i], &answers[i], error))
            return false;
    return !rules->tests || run_tests(rules->tests, rows, answers, count, error);
}
