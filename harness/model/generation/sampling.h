/* The settings that shape a reply: the command line's, else the task's `generation`, else ours. */
#pragma once

#include "model/endpoint/endpoint.h"
#include "task/task.h"

struct sampling {
    size_t samples, max_tokens;
    size_t reasoning_tokens; /* added to max_tokens for a model that thinks */
    double temperature;
    double top_p, seed; /* NaN: not sent */
    json_t *stops;      /* an owned list of strings */
    size_t window, stride;
};

/* `self` may be NULL, for settings that owe nothing to a task. */
bool sampling_init(struct sampling *settings, const task *self, const endpoint *target,
                   GError **error);
void sampling_clear(struct sampling *settings);

/* New: those that shape generated text. */
json_t *sampling_describe(const struct sampling *settings);

/* New: an option's text with \n, \r, \t and \\ turned into what they stand for. */
char *unescape_option(const char *text);
