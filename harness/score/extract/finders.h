/* What each extractor looks for. Texts are new, and NULL when the output holds nothing. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* The number after "####", else in the last box, else the last one, in one spelling per value. */
char *find_number(const char *text);

/* The content of the last \boxed{}, tidied. */
char *find_boxed(const char *text);

/* LaTeX without the marks that change only its look. */
char *tidy_latex(const char *text);

/* The capital letter of the choice that the text settles on. `choices` may be NULL. */
char *find_letter(const char *text, const value *choices);

/* The members of a numbered or bulleted list, or of a JSON array. */
const value *find_list(const char *text, arena *memory);

/* A user's regular expression, whose work on each text is bounded. Any thread may search. */
struct pattern *pattern_new(const char *source, bool first, GError **error);
void pattern_free(struct pattern *self);

/* The first group that took part in the last (or first) match, else the match, trimmed. */
bool pattern_find(const struct pattern *self, const char *text, char **answer, GError **error);
