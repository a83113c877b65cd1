#include "model/generation/several.h"

#include "base/limits.h"
#include "model/cost/price.h"
#include "model/reply.h"

#include <string.h>

#define TRIAL_PROMPT "Twenty random words:"

/* Ample, for the size of a reply. */
enum { TOKEN_BYTES = 16, STREAMED_TOKEN_BYTES = 400 };

static const double TRIAL_TEMPERATURE = 1.5;
/* Of --max-cost, that one request's outputs may take, since a run can pass it by a request. */
static const double COST_SHARE = 1.0 / 16;

struct several several_for(const endpoint *target, bool batch) {
    bool takes = target->dialect->takes_n && !batch && !is_the_caller(target->options.base_url) &&
                 !json_object_get(target->extra_body, "n");
    return (struct several){takes ? MOST_CHOICES : 1};
}

size_t several_at_once(const struct several *self, const endpoint *target, size_t tokens) {
    size_t bytes = self->streams || target->pacing->stream ? STREAMED_TOKEN_BYTES : TOKEN_BYTES;
    size_t fitting = MIN(LIMIT_REPLY_BYTES / bytes / MAX(tokens, 1), self->most);
    double dearest = cost_of((struct tokens){.output = (double)tokens}, &target->options);
    double share = COST_SHARE * target->pacing->max_cost;
    if (share > 0 && share < dearest * (double)fitting)
        fitting = (size_t)(share / dearest);
    return MAX(fitting, 1);
}

bool several_refused(const struct fault *fault) {
    return fault->kind == FAULT_REJECTED &&
           (fault->param ? strcmp(fault->param, "n") == 0 : fault_says(fault, "(?<!\\\\)\\bn\\b"));
}

size_t several_count(struct several *self, const json_t *reply, size_t asked) {
    size_t count = MAX(json_array_size(json_object_get(reply, "choices")), 1);
    if (count < asked && json_at(reply, "choices.0"))
        self->most = MIN(self->most, count);
    self->streams |= json_at(reply, "timings.predicted_n") != NULL;
    return count == 1 && json_at(reply, "choices.0.ended_again") ? 0 : MIN(count, asked);
}

static int by_index(const void *left, const void *right) {
    json_int_t a = json_integer_value(json_object_get(*(json_t *const *)left, "index"));
    json_int_t b = json_integer_value(json_object_get(*(json_t *const *)right, "index"));
    return (a > b) - (a < b);
}

json_t *several_in_order(const json_t *reply) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    json_t *ordered = json_array(), *copy = json_copy((json_t *)reply), *choice;
    size_t index;
    json_array_foreach (json_object_get(reply, "choices"), index, choice)
        g_ptr_array_add(choices, choice);
    g_ptr_array_sort(choices, by_index);
    for (guint i = 0; i < choices->len; i++)
        json_array_append(ordered, choices->pdata[i]);
    json_object_set_new(copy, "choices", ordered);
    return copy;
}

json_t *several_pick(const json_t *reply, size_t sample) {
    json_t *alone = json_copy((json_t *)reply);
    json_object_set_new(
        alone, "choices",
        json_pack("[O]", json_array_get(json_object_get(reply, "choices"), sample)));
    json_object_del(alone, "usage");
    return alone;
}

struct prompt several_trial_prompt(arena *memory) {
    const value *text = value_new_text(memory, TRIAL_PROMPT, strlen(TRIAL_PROMPT));
    return (struct prompt){
        .text = text, .messages = value_new_list(memory, message_new("user", text, memory), 1)};
}

static json_t *sample_of(const json_t *reply, size_t sample) {
    g_autoptr(json_t) alone = several_pick(reply, sample);
    return reply_fields(alone);
}

void several_try_seed(struct several *self, client *http, json_t *body) {
    if (json_object_get(body, "temperature"))
        json_object_set_new(body, "temperature", json_real(TRIAL_TEMPERATURE));
    json_object_del(body, "top_p");
    json_object_del(body, "stop");
    g_autoptr(json_t) reply = client_try(http, ROUTE_MAIN, body);
    g_autoptr(json_t) first = json_at(reply, "choices.1") ? sample_of(reply, 0) : NULL;
    g_autoptr(json_t) second = first ? sample_of(reply, 1) : NULL;
    if (!first || json_equal(first, second))
        self->most = 1;
    else
        several_count(self, reply, 2);
}
