/*
 * Perplexity: a line of the log for each window of a text. Every token is scored once, given at
 * most `window` tokens before it. The first window scores all that it holds, and each later one
 * `stride` more, with its context filled from the left as lm-evaluation-harness does.
 */
#pragma once

#include "model/generation/sampling.h"
#include "model/logprobs/probe.h"
#include "model/pass/pass.h"

/* Asks for the windows of a string that the log lacks. */
void windows_ask(const struct probe *probe, const struct sampling *sampling, pass *work,
                 struct output_key key, json_t *text);
