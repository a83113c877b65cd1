/* The finders that are not the library's. Each gives NULL when the output holds nothing. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* The members of a numbered or bulleted list, or of a JSON array. */
const value *find_list(const char *text, arena *memory);

/* A user's regular expression, whose work on each text is bounded. Any thread may search. */
struct pattern *pattern_new(const char *source, bool first, GError **error);
void pattern_free(struct pattern *self);

/* The first group that took part in the last (or first) match, else the match, trimmed. */
bool pattern_find(const struct pattern *self, const char *text, char **answer, GError **error);
