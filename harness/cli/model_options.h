/* Options for asking a model. Each table describes a struct model_options. */
#pragma once

#include "cli/command.h"
#include "model/endpoint/endpoint_options.h"

extern const struct option_spec endpoint_option_specs[];
extern const struct option_spec sampling_option_specs[];
extern const struct option_spec judge_option_specs[];
