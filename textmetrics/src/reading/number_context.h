/* What stands around a number: its unit, a rival beside it, bold type. Each call reads only a short
 * way. A number is an expression within `text`, and a tm_text whose data is NULL stands for none.
 */
#pragma once

#include "reading/lexicon.h"

/* Past decoration, and the marks that open or close a formula. */
const char *tm_after_delimiters(tm_text text, const char *at);

/* The first word or sign after a number that ends at *at, such as "apples" or "%". It moves *at
 * past a few such words. */
tm_text tm_read_unit(tm_text text, const char **at);

/* The number that is offered after this one, as in "12 or 15". "120 minutes or 2 hours" has none,
 * since it says the same again. */
tm_text tm_rival_number(tm_text text, tm_text number);

/* Whether a number is the only one in a bold phrase, which is not a heading. */
bool tm_is_bold_number(tm_text text, tm_text number);

/* Whether a word such as "after" or "for" stands before a number. */
bool tm_is_circumstance(tm_text text, tm_text number);
