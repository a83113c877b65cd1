/* The library's number, letter and boxed finders, on an output, a cut-off one and a reference. */
#include "fuzz.h"

#include "base/utf8.h"

#include <glib.h>
#include <stdlib.h>

static bool is_decimal(tm_text text) {
    g_autofree char *copy = g_strndup(text.data, text.size);
    return strlen(copy) == text.size &&
           g_regex_match_simple("\\A-?(0|[1-9][0-9]*)(\\.[0-9]*[1-9])?\\z", copy, 0, 0);
}

static void check(const tm_search *search, tm_text text) {
    tm_answer answer, again;
    if (!tm_find_answer(search, text, &answer, &(tm_error){0}) ||
        tm_utf8_valid_size(answer.text) != answer.text.size)
        abort();
    if (answer.found && search->finder == TM_FIND_LETTER &&
        (answer.text.size != 1 || *answer.text.data < 'A' ||
         *answer.text.data >= 'A' + (int)(search->choice_count ? search->choice_count : 26)))
        abort();
    if (!answer.found && answer.text.size != text.size &&
        (answer.text.size || search->is_reference))
        abort();
    /* A reference is read too, so a number must be its own answer. */
    if (answer.found && search->finder == TM_FIND_NUMBER && is_decimal(answer.text)) {
        tm_search as_reference = {TM_FIND_NUMBER, .is_reference = true};
        if (!tm_find_answer(&as_reference, answer.text, &again, &(tm_error){0}) ||
            !(tm_same_text(again.text, answer.text) || tm_same_text(answer.text, TM_TEXT_OF("-0"))))
            abort();
        tm_answer_release(&again);
    }
    tm_answer_release(&answer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const tm_text choices[] = {{"red", 3}, {NULL, 0}, {"the deep blue", 13}, {"none", 4}};
    /* An exact copy, so that reading past either end is seen. */
    tm_text text = {(const char *)data, size};
    text.size = tm_utf8_valid_size(text);
    g_autofree char *copy = g_memdup2(data, text.size);
    text.data = copy;
    for (int finder = TM_FIND_NUMBER; finder <= TM_FIND_BOXED; finder++)
        for (int way = 0; way < 3; way++)
            check(
                &(tm_search){finder, choices, size % 2 * G_N_ELEMENTS(choices), way == 1, way == 2},
                text);
    return 0;
}
