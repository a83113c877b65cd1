#include "model/generation/sampling.h"

#include <math.h>

enum { DEFAULT_MAX_TOKENS = 1024, DEFAULT_REASONING_TOKENS = 16384, DEFAULT_WINDOW = 1024 };

static const double VARIED_TEMPERATURE = 0.8;

json_t *sampling_stops(const struct generation *given, const struct dialect *dialect) {
    json_t *stops = json_array();
    if (!given->stops || (given->stops_for_text_only && !dialect->continues_text))
        return stops;
    for (guint i = 0; i < given->stops->len; i++)
        json_array_append_new(stops, json_string(given->stops->pdata[i]));
    return stops;
}

bool sampling_init(struct sampling *self, const struct generation *given, const endpoint *target,
                   GError **error) {
    *self = (struct sampling){
        .samples = MAX(given->samples, 1),
        .max_tokens = given->max_tokens ? given->max_tokens : DEFAULT_MAX_TOKENS,
        .reasoning_tokens = isnan(given->reasoning_tokens) ? DEFAULT_REASONING_TOKENS
                                                           : (size_t)given->reasoning_tokens,
        .thinks = given->thinks,
        .temperature = number_or_nan(json_object_get(target->extra_body, "temperature")),
        .top_p = given->top_p,
        .seed = given->seed,
        .stops = sampling_stops(given, target->dialect),
        .window = given->window ? given->window : DEFAULT_WINDOW,
    };
    self->stride = given->stride ? given->stride : self->window;
    if (isnan(self->temperature))
        self->temperature = given->temperature;
    if (isnan(self->temperature))
        self->temperature = self->samples > 1 ? VARIED_TEMPERATURE : 0;

    if (self->samples > 1 && self->temperature == 0 && !target->dialect->templated)
        return bad_input(error,
                         "%zu samples at temperature 0 would all be the same; "
                         "give a --temperature such as 0.8",
                         self->samples);
    if (self->stride > self->window)
        return bad_input(error,
                         "a stride of %zu would skip tokens; it can be at most the window, %zu",
                         self->stride, self->window);
    if (self->seed > floor(self->seed))
        return bad_input(error, "--seed must be a whole number");
    return true;
}

void sampling_clear(struct sampling *self) {
    json_decref(self->stops);
}

json_t *sampling_describe(const struct sampling *self) {
    json_t *description = json_pack("{sf sI}", "temperature", self->temperature, "max_tokens",
                                    (json_int_t)self->max_tokens);
    if (!isnan(self->top_p))
        json_object_set_new(description, "top_p", json_real(self->top_p));
    if (!isnan(self->seed))
        json_object_set_new(description, "seed", json_integer((json_int_t)self->seed));
    if (self->reasoning_tokens != DEFAULT_REASONING_TOKENS)
        json_object_set_new(description, "reasoning_tokens",
                            json_integer((json_int_t)self->reasoning_tokens));
    if (json_array_size(self->stops))
        json_object_set_new(description, "stop", json_deep_copy(self->stops));
    return description;
}
