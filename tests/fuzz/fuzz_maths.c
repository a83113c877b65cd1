/* The LaTeX parser and all that follows it. An input is an output, " == " and a reference. */
#include "fuzz.h"

#include "base/utf8.h"
#include "maths/answer.h"
#include "maths/spelling.h"

#include <stdlib.h>

static void require(bool condition) {
    if (!condition)
        abort();
}

static bool is_valid(tm_text text) {
    return tm_utf8_valid_size(text) == text.size;
}

/* An exact copy, so that reading past either end is caught. */
static tm_text copy_of(const uint8_t *data, size_t size) {
    return (tm_text){memcpy(malloc(size ? size : 1), data, size), size};
}

static void try_pair(tm_text output, tm_text expected) {
    tm_maths *maths = calloc(1, sizeof *maths);
    tm_math_answer whole = {output}, reference = {expected};
    tm_math_answer found = tm_read_math_output(maths, output, &reference);
    tm_same_math_answer(maths, &found, &reference);
    bool same = tm_same_math_answer(maths, &whole, &reference);
    require(maths->calculator.taken == 0 && maths->calculator.ready < TM_QUANTITIES);

    /* Plain numbers that match have one decimal. A percentage or a comma has two readings. */
    tm_text first = tm_formula_decimal(output, &maths->arena),
            second = tm_formula_decimal(expected, &maths->arena);
    const tm_formula *a = whole.ways[0].formula, *b = reference.ways[0].formula;
    if (same && first.size && second.size && a && b && tm_is_scalar(a) && tm_is_scalar(b) &&
        a->is_percent == b->is_percent && !whole.is_ambiguous && !reference.is_ambiguous)
        require(tm_same_text(first, second));

    tm_math_readings readings;
    require(is_valid(tm_tidy_formula(output, &maths->arena)));
    require(tm_explain_math(output, expected, &readings, NULL));
    require(is_valid((tm_text){readings.answer, strlen(readings.answer)}));
    tm_answer cut;
    require(tm_find_answer(&(tm_search){TM_FIND_MATH, .cut_off = true}, output, &cut, NULL));
    tm_answer_release(&cut);
    tm_maths_release(maths);
    free(maths);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *divider = memmem(data, size, " == ", 4);
    if (!divider)
        return 0;
    tm_text output = copy_of(data, divider - data),
            expected = copy_of(divider + 4, data + size - divider - 4);
    if (is_valid(output) && is_valid(expected))
        try_pair(output, expected);
    free((char *)output.data);
    free((char *)expected.data);
    return 0;
}
