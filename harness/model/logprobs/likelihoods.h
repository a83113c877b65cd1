/*
 * The log-likelihood of continuations after their contexts, by whichever method the probe found.
 *
 * A sample has a `text` and a list of `choices`. Each choice is either a text, which continues
 * `text`, or a map {context, continuation}, whose context goes between the two. So with an empty
 * `text` the maps are any pairs at all. Nothing is put between the parts. White space that ends a
 * context is weighed with the continuation, and an empty context gets the probe's lead.
 *
 * Choice i counts as request i of its sample, even where one request answers several
 * (logprobs/shortlist.h). It has a line of the log with two lists of one member:
 *
 *     loglikelihoods  the sum over the continuation's tokens
 *     greedy          whether each of them was the likeliest; null if the server does not say
 *
 * A transcript joins those lists, as its fields TM_LOGLIKELIHOODS and FIELD_GREEDY. A continuation
 * that adds no token is its sample's error.
 */
#pragma once

#include "model/logprobs/probe.h"
#include "model/pass/pass.h"

/* New: the requests that an echoing server would get. Letters, and words such as yes and no, are
 * taken to be single tokens. */
json_t *choices_preview(const endpoint *target, const value *text, const value *choices);

/* Asks for those of a sample's choices that the log lacks, of which there is at least one. The
 * key may count further requests, which follow them. */
void choices_ask(const struct probe *probe, pass *work, struct output_key key, const value *text,
                 const value *choices);
