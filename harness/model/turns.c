#include "model/turns.h"

#include "model/request_digest.h"

/* How far a sample's stored replies take its conversation. */
struct progress {
    struct prompt prompt; /* of the next request */
    size_t answered;      /* turns */
    const value *added;   /* the next turn's own messages; NULL at the first, and after the last */
    bool miscounted;      /* a line was written for another number of turns */
};

const value *turns_advance(struct prompt *prompt, size_t turn, const value *reply, arena *memory) {
    const value *next = value_member(prompt->later, turn);
    const value *message = next ? reply_as_message(reply, turn, memory) : NULL;
    const value *added = next ? conversation_follow(message, next, memory) : NULL;
    if (!value_length(added))
        return NULL;
    /* What followed a stop is no part of the reply, but is in the provider's copy. */
    const value *received = value_get(reply, "as_received");
    if (received && (!value_get(reply, "after_stop") || value_get(reply, "tool_calls")))
        message = value_with(memory, message, "as_received", received);
    const value *before =
        value_concat(memory, prompt->messages, value_new_list(memory, message, 1));
    prompt->messages = value_concat(memory, before, added);
    prompt->text = message_text(value_member(added, added->size - 1), memory);
    return added;
}

size_t turns_count(const struct prompt *prompt, const struct log_line *line, arena *memory) {
    struct prompt copy = *prompt;
    bool goes_on = value_get(line->content, "error") ||
                   turns_advance(&copy, line->key.request, line->content, memory);
    return 1 + (goes_on ? value_length(prompt->later) : line->key.request);
}

static guint64 turn_digest(const struct prompt *prompt) {
    return request_digest(0, prompt->messages, NULL);
}

static bool is_over(const struct progress *self) {
    return self->answered > 0 && !self->added;
}

/* Follows the stored replies for as long as each answers the request that would be sent today. */
static bool recall(const output_log *log, output_index *index, struct output_key key,
                   struct progress *self, arena *memory, GError **error) {
    size_t count = 0;
    const struct log_place *places =
        output_index_places(index, key.item, key.sample, memory, &count);
    while (self->answered < count && !is_over(self)) {
        struct log_line line;
        if (!output_log_read(log, places[self->answered], memory, &line, error))
            return false;
        guint64 digest = digest_from_value(value_get(line.content, "turn_digest"));
        if (line.failed || line.key.request != self->answered ||
            (self->answered && digest != turn_digest(&self->prompt)))
            break;
        self->miscounted |= MAX(line.key.requests, 1) != turns_count(&self->prompt, &line, memory);
        self->added = turns_advance(&self->prompt, self->answered++, line.content, memory);
    }
    return true;
}

bool turns_ask(model *self, pass *work, struct output_key key, const struct inquiry *inquiry,
               GError **error) {
    g_auto(arena) memory = {0};
    struct progress so_far = {inquiry->prompt};
    if (!recall(self->output->log, self->output->index, key, &so_far, &memory, error))
        return false;
    if (is_over(&so_far))
        return true;
    key.request = so_far.answered;
    key.requests = 1 + value_length(inquiry->prompt.later);
    return solver_ask_prompt(self, work, key, &so_far.prompt, 0, error);
}

bool turns_label(const model *self, struct log_line *line, arena *memory, GError **error) {
    struct inquiry inquiry;
    if (!model_pose(self, line->key.item, &inquiry, memory, error))
        return false;
    struct progress so_far = {inquiry.prompt};
    if (!recall(self->output->log, self->output->index, line->key, &so_far, memory, error))
        return false;
    line->content = value_with(memory, line->content, "turn_digest",
                               digest_to_value(memory, turn_digest(&so_far.prompt)));
    line->content = value_with(memory, line->content, "sent", so_far.added);
    return true;
}

/* The line that follows the sound ones stays if it is a failure, so that its turn counts as tried.
 */
static bool check_sample(const output_log *log, output_index *index, struct output_key key,
                         const struct prompt *prompt, struct turn_check *found, GError **error) {
    g_auto(arena) memory = {0};
    struct progress so_far = {*prompt};
    if (!recall(log, index, key, &so_far, &memory, error))
        return false;
    key.request = so_far.answered;
    key.request += !is_over(&so_far) && output_index_request(index, key) == OUTPUT_FAILED;
    size_t before = output_index_item(index, key.item).replies;
    found->changed |= output_index_drop(index, key) || so_far.miscounted;
    found->outdated += before - output_index_item(index, key.item).replies;
    return true;
}

bool model_check_turns(const model *self, const output_log *log, output_index *index,
                       struct turn_check *found, GError **error) {
    g_auto(arena) memory = {0};
    for (guint i = 0; task_has_turns(self->job.task) && i < self->job.chosen->len; i++) {
        struct output_key key = {g_array_index(self->job.chosen, size_t, i)};
        size_t samples = output_index_item(index, key.item).samples;
        struct inquiry inquiry;
        arena_empty(&memory);
        if (samples && !model_pose(self, key.item, &inquiry, &memory, error))
            return false;
        for (; key.sample < samples; key.sample++)
            if (!check_sample(log, index, key, &inquiry.prompt, found, error))
                return false;
    }
    return true;
}
