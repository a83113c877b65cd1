#include "support/text_scores.h"

#include <math.h>

static tm_text *as_texts(const char *const *strings, size_t count) {
    tm_text *texts = g_new(tm_text, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = (tm_text){strings[i], strlen(strings[i])};
    return texts;
}

json_t *score_texts(const char *metric, tm_settings settings, const char *const *predictions,
                    const char *const *references, size_t rows, size_t each, tm_error *error) {
    g_autofree tm_text *predicted = as_texts(predictions, rows);
    g_autofree tm_text *referred = as_texts(references, rows * each);
    g_autofree size_t *offsets = g_new(size_t, rows + 1);
    for (size_t row = 0; row <= rows; row++)
        offsets[row] = row * each;
    tm_batch batch = {.items = rows};
    batch.columns[TM_PREDICTION] = (tm_column){.texts = predicted};
    batch.columns[TM_REFERENCE] = (tm_column){.texts = referred, .offsets = offsets};
    settings.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE);

    tm_error fault = {0};
    tm_evaluator *evaluator = tm_evaluator_new(&metric, 1, &settings, &fault);
    const tm_result *result = evaluator && tm_evaluator_add(evaluator, &batch, &fault)
                                  ? tm_evaluator_finish(evaluator, &fault)
                                  : NULL;
    json_t *score = result ? json_from_node(result->metrics->first) : NULL;
    tm_evaluator_free(evaluator);
    ck_assert_msg(score || error, "%s: %s", metric, fault.message);
    if (error)
        *error = fault;
    return score;
}

void check_text_case(const text_case *expected) {
    size_t each = 0;
    while (each < G_N_ELEMENTS(expected->references) && expected->references[each])
        each++;
    for (int compat = 0; compat < 2; compat++) {
        g_autoptr(json_t) score =
            score_texts(expected->metric, (tm_settings){.compat = compat}, &expected->prediction,
                        expected->references, 1, each, NULL);
        double value = number_at(score, "value");
        double wanted = compat ? expected->compat_value : expected->value;
        ck_assert_msg(fabs(value - wanted) < 1e-9, "%s of '%s'%s is %.12g, not %.12g",
                      expected->metric, expected->prediction, compat ? " with compat" : "", value,
                      wanted);
    }
}
