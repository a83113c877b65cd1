/* Multiple choice by log-likelihood: a line of the log for each choice. */
#pragma once

#include "model/logprobs/probe.h"
#include "model/pass/pass.h"

/* New: a list of the text followed by each choice. */
json_t *choices_join(const value *text, const value *choices);

/* Asks for the item's choices that the log lacks. */
void choices_ask(const struct probe *probe, pass *work, struct output_key key, const value *text,
                 const value *choices);
