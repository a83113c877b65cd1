/*
 * One request for all the choices that are a single token after the same context: it asks for the
 * likeliest next tokens, and reads the choices' values from that shortlist. A choice that is not on
 * it is then weighed alone.
 *
 * That a text is on the shortlist does not show that the tokeniser would cut it so. A choice counts
 * as a single token only once the server has made one of it, after the same last word.
 */
#pragma once

#include "model/logprobs/span.h"

typedef struct shortlists shortlists;

/* New, or NULL where the server's shortlists do not hold the values that its method gives. */
shortlists *shortlists_try(const struct probe *probe, client *http);
void shortlists_free(shortlists *self);

/* What the tokeniser made of the choice that begins at byte `cut` of a string: the id or the text
 * of one token. The second gives NULL for any other choice. Both take a NULL `self`. */
void shortlists_note_token(shortlists *self, const json_t *whole, size_t cut, json_t *token);
json_t *shortlists_token(const shortlists *self, const json_t *whole, size_t cut);

/* `spans` has an exchange for each of a sample's choices. `names` has, for those that are single
 * tokens, what a shortlist would call them, and null for the rest. Where several share a context,
 * this replaces them with one exchange that they follow. */
void shortlists_gather(const struct probe *probe, GPtrArray *spans, const json_t *names);

/* New: the request for an echoing server's shortlist, after a string or a list of ids. */
json_t *shortlist_request(const endpoint *target, const json_t *context, int length);

enum { USUAL_SHORTLIST = 20 }; /* the most that vLLM allows by default */
