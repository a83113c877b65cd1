/* What each extractor looks for. Results are new, and NULL when the text holds nothing. */
#pragma once

#include "base/json.h"

/* The number after "####", else in the last box, else the last one, in one spelling per value. */
json_t *find_number(const char *text);

/* The content of the last \boxed{}, tidied. */
json_t *find_boxed(const char *text);

/* LaTeX without the marks that change only its look. */
json_t *tidy_latex(const char *text);

/* The capital letter of the choice that the text settles on. `choices` may be NULL. */
json_t *find_letter(const char *text, const json_t *choices);

/* The entries of a numbered or bulleted list, or of a JSON array. */
json_t *find_list(const char *text);

/* A user's regular expression, whose work on each text is bounded. Any thread may search. */
struct pattern *pattern_new(const char *source, bool first, GError **error);
void pattern_free(struct pattern *self);

/* The first group that took part in the last (or first) match, else the match, trimmed. */
bool pattern_find(const struct pattern *self, const char *text, json_t **answer, GError **error);
