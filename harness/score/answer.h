/* From an output to the answer that metrics see, and the status under which it is counted. */
#pragma once

#include "data/row.h"
#include "score/code/code_tests.h"
#include "score/extract/extract.h"

/* Those before SAMPLE_ERROR are the model's doing, and are scored as they stand. */
enum sample_status {
    SAMPLE_OK,
    SAMPLE_EMPTY,
    SAMPLE_TRUNCATED,
    SAMPLE_UNPARSED,
    SAMPLE_ERROR,
    SAMPLE_MISSING,
    SAMPLE_STATUS_COUNT
};

/* Its key in `counts`. */
const char *sample_status_name(enum sample_status status);

struct answer {
    enum sample_status status;
    json_t *output;      /* the prediction as it came, where the row's now differs */
    char *code;          /* what the tests ran; metrics of text still see the prediction */
    const char *verdict; /* the sandbox's; static */
    char *detail;        /* the end of the program's error output */
};

void answer_clear(struct answer *answer);

struct answer_rules {
    const extractor *extract;
    bool keep_reasoning;
    code_tests *tests; /* may be NULL */
};

/* Replaces each row's prediction and reference by the answers in them, runs the tests if there
 * are any, and fills the zeroed `answers`. */
bool answers_find(const struct answer_rules *rules, struct row *rows, struct answer *answers,
                  size_t count, GError **error);
