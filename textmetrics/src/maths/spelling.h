/* Formulas written out again, with one spelling for what differs only in its look. */
#pragma once

#include "maths/formula.h"

/* These return texts that end in NUL, in the arena. They are empty once the arena has failed. */

/* Any formula as LaTeX without spaces, units or needless zeros: "\frac{2}{7}" for "\dfrac27". */
tm_text tm_tidy_formula(tm_text formula, tm_arena *arena);

/* The value of a formula that is one rational number, such as "2\frac12", "\$7{,}250", "2^{10}" or
 * "x = 18\text{ m}^2": a decimal with no separators or needless zeros. One that never ends has 15
 * significant digits. The text is empty for every other formula. */
tm_text tm_formula_decimal(tm_text formula, tm_arena *arena);

/* A tree as in tm_tidy_formula; and tokens that make no tree, as they stand. */
tm_text tm_spell_formula(const tm_formula *formula, bool with_units, tm_arena *arena);
tm_text tm_spell_tokens(const tm_token *tokens, tm_arena *arena);
