/* The settings that shape a reply: a task's `generation`, with the defaults filled in. */
#pragma once

#include "model/endpoint/endpoint.h"
#include "task/task.h"

struct sampling {
    size_t samples, max_tokens;
    size_t reasoning_tokens; /* added to max_tokens for a model that thinks */
    bool thinks;             /* the user says that it does */
    double temperature;
    double top_p, seed; /* NaN: not sent */
    json_t *stops;      /* an owned list of strings */
    size_t window, stride;
};

bool sampling_init(struct sampling *self, const struct generation *given, const endpoint *target,
                   GError **error);
void sampling_clear(struct sampling *self);

/* New: a list of the stops that apply in this dialect. */
json_t *sampling_stops(const struct generation *given, const struct dialect *dialect);

/* New: the settings that shape generated text. */
json_t *sampling_describe(const struct sampling *self);
