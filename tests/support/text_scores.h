/* Scoring texts through the library's public interface. */
#pragma once

#include "support/test.h"

/* New: one metric's map in the result. Row i has `each` references, from references[i * each].
 * NULL after a failure, which must be expected by giving `error`. */
json_t *score_texts(const char *metric, tm_settings settings, const char *const *predictions,
                    const char *const *references, size_t rows, size_t each, tm_error *error);

/* A metric's value for one item, by default and with `compat`. */
typedef struct {
    const char *metric, *prediction, *references[3];
    double value, compat_value;
} text_case;

void check_text_case(const text_case *expected);
