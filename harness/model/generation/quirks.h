/* What a model needs that the user should not have to know, learnt from how it replies. */
#pragma once

#include "model/client/fault.h"
#include "model/endpoint/endpoint.h"

enum quirk {
    QUIRK_THINKS = 1 << 0,          /* it needs tokens to think, and stops could fire as it does */
    QUIRK_NEW_TOKEN_FIELD = 1 << 1, /* max_completion_tokens, not max_tokens */
    QUIRK_NO_TOP_P = 1 << 2,
    QUIRK_NO_TEMPERATURE = 1 << 3,
    QUIRK_NO_STOP = 1 << 4,
    QUIRK_NO_SEED = 1 << 5,
    QUIRK_NO_STREAM_OPTIONS = 1 << 6,
    QUIRK_NO_INCLUDE = 1 << 7, /* it has no sealed thinking to give */
    QUIRK_NO_CACHE_MARKS = 1 << 8,
};
typedef unsigned quirks;

/* From the model's name and the options. What is only likely is assumed for a batch alone, which
 * gives no second chance. */
quirks quirks_expected(const endpoint *target, bool said_to_think, bool batch);

/* The quirk that explains the refusal of a request made under `known`, or 0. */
quirks quirks_from_refusal(const struct fault *fault, quirks known);

/* Removes the refused fields from a request. New: a list of those that it had. */
json_t *quirks_drop_fields(quirks known, json_t *body);
