/* The tokenisers and all that follows them. An input is a byte of settings, a prediction, the byte
 * 1 and a reference. Every instruction set must give the same scores, within their range. */
#include "fuzz.h"

#include "base/utf8.h"
#include "text/kernels/kernels.h"

#include <stdlib.h>
#include <utf8proc.h>

static const char *const metrics[] = {
    "rouge1",      "rouge3",   "rougeL",   "rougeLsum",   "rougeLmean", "rougeS",
    "rougeSU4",    "wer",      "cer",      "levenshtein", "osa",        "bleu",
    "exact_match", "contains", "squad_f1", "chrf++",      "ter"};
enum { METRICS = sizeof metrics / sizeof metrics[0] };

static void require(bool condition) {
    if (!condition)
        abort();
}

static bool is_valid(tm_text text) {
    size_t valid = 0;
    int32_t code;
    for (utf8proc_ssize_t size;
         (size = utf8proc_iterate(tm_bytes(text) + valid, text.size - valid, &code)) > 0;)
        valid += size;
    require(tm_utf8_valid_size(text) == valid);
    return valid == text.size;
}

static void score(const tm_text texts[2], uint8_t flags, double values[METRICS]) {
    static const char *const tokenizers[] = {NULL, "zh", "intl", "char"};
    tm_settings settings = {.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE),
                            .jobs = 1,
                            .stem = flags & 1,
                            .compat = flags & 2,
                            .tokenizer = tokenizers[flags >> 2 & 3],
                            .lowercase = flags & 32,
                            .ter_options = flags & 64 ? "normalized,no_punct,asian_support" : NULL};
    tm_batch batch = {
        .items = 1,
        .columns = {[TM_PREDICTION] = {.texts = &texts[0]}, [TM_REFERENCE] = {.texts = &texts[1]}}};
    tm_error error;
    tm_evaluator *evaluator = tm_evaluator_new(metrics, METRICS, &settings, &error);
    require(evaluator && tm_evaluator_add(evaluator, &batch, &error));
    const tm_result *result = tm_evaluator_finish(evaluator, &error);
    for (size_t i = 0; i < METRICS; i++) {
        values[i] = result->scores[i].value;
        require(values[i] >= 0 && (strncmp(metrics[i], "rouge", 5) != 0 || values[i] <= 1));
    }
    tm_evaluator_free(evaluator);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *divider = size > 1 ? memchr(data + 1, 1, size - 1) : NULL;
    if (!divider)
        return 0;
    tm_text texts[2] = {{(const char *)data + 1, divider - data - 1},
                        {(const char *)divider + 1, data + size - divider - 1}};
    if (!is_valid(texts[0]) || !is_valid(texts[1]))
        return 0;

    double fastest[METRICS], portable[METRICS];
    unsetenv("ASSAY_ISA");
    score(texts, data[0], fastest);
    setenv("ASSAY_ISA", data[0] & 16 && tm_kernels_named("avx2") ? "avx2" : "portable", true);
    score(texts, data[0], portable);
    for (size_t i = 0; i < METRICS; i++)
        require(fastest[i] == portable[i]);
    return 0;
}
