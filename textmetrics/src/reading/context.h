/* What the words around a letter or a number say of it. Each call reads only a short way. */
#pragma once

#include "reading/lexicon.h"

/* What stands between two answers. */
typedef enum { TM_APART, TM_LISTED, TM_CONJOINED, TM_ALTERNATIVE } tm_joint;

/* Reads ", ", "/", " and " or ". Or maybe " at *at, and moves it to what comes next. */
tm_joint tm_read_joint(tm_text text, const char **at);

/* "B is correct"; "B is wrong", "not B". */
typedef enum { TM_NO_VERDICT, TM_APPROVED, TM_DENIED } tm_verdict;
tm_verdict tm_verdict_on(tm_text text, tm_text mention);

/* Whether "maybe" or "could also be" leads up to `at`. */
bool tm_is_tentative(tm_text text, const char *at);

/* Whether what follows an answer that ends at `at` takes it back: "Wait, that's wrong." */
bool tm_is_retracted(tm_text text, const char *at, const tm_language *language);

/* The start of the sentence that `at` lies in, if it opens with a condition: "If she ate 4",
 * "Note: if", "However, assuming". Else NULL. */
const char *tm_condition_start(tm_text text, const char *at);

/* Whether any sentence opens with second thoughts: "Wait", "I made a mistake". It reads them all.
 */
bool tm_has_doubts(tm_text text);

/* Where the sentence that `at` lies in starts; or, if it is very long, some way back in it. */
const char *tm_sentence_start(tm_text text, const char *at);

/* Whether a word of this kind opens the sentence that `at` lies in. */
bool tm_sentence_opens_with(tm_text text, const char *at, tm_word_kind kind);

/* Whether a full stop, a question mark or the end of a line stands at `at`. */
bool tm_ends_sentence(tm_text text, const char *at);

/* The end of the sentence or line that `at` lies in, before its full stop, however far. */
const char *tm_sentence_end(tm_text text, const char *at);
