/* What a number comes to as an answer: its canonical decimal. Anything larger than one number comes
 * to its tidy spelling, so that it is compared whole. */
#pragma once

#include "base/tm_arena.h"
#include "reading/lexicon.h"

/* Of an expression within `text`. `language` is as for tm_amount_decimal. */
tm_text tm_expression_value(tm_text text, tm_text expression, const tm_language *language,
                            tm_arena *arena);

/* Of a text that is a number in words, with any unit: "minus five", "two and a half hours",
 * "三分之一". Its data is NULL for any other. */
tm_text tm_words_value(tm_text words, tm_arena *arena);

/* Two texts with a third between them. It is empty once the arena has failed. */
tm_text tm_joined(tm_text first, const char *joint, tm_text second, tm_arena *arena);

/* Of what a box holds, or of a reference that is a formula. */
tm_text tm_formula_value(tm_text formula, tm_arena *arena);
