/* Multiple choice by log-likelihood: a line of the log for each choice. */
#pragma once

#include "model/logprobs/probe.h"
#include "model/pass/pass.h"

/* New: a list of the prompt followed by each choice. The prompt is as prompts_get gives it. */
json_t *choices_join(const json_t *prompt);

/* Asks for the item's choices that the log lacks. */
void choices_plan(const struct probe *probe, pass *work, struct output_key key,
                  const json_t *prompt);
