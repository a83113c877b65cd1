/* For the tables of texts and the answers in them, which are model-labelled. */
#pragma once

#include "support/test.h"
#include "textmetrics.h"

#define WITHHELD "" /* a rejected, hedged or cut-off answer; NULL is no answer at all */

/* New: what a search finds, WITHHELD or NULL. The text is copied without its NUL, so that a
 * sanitizer sees any reading past its end. */
static inline char *found_in(tm_search search, const char *text) {
    size_t size = strlen(text);
    g_autofree char *copy = g_memdup2(text, size);
    tm_answer answer;
    ck_assert(tm_find_answer(&search, (tm_text){copy, size}, &answer, &(tm_error){0}));
    bool is_whole = !answer.found && answer.text.size == size;
    char *found = is_whole ? NULL : g_strndup(answer.text.data, answer.text.size);
    tm_answer_release(&answer);
    return found;
}

static inline void assert_finds(tm_search search, const char *const row[2]) {
    g_autofree char *found = found_in(search, row[0]);
    ck_assert_msg(g_strcmp0(found, row[1]) == 0, "'%s' gave '%s', not '%s'", row[0],
                  found ? found : "nothing", row[1] ? row[1] : "nothing");
}
