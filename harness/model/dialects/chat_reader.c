/* Replies from OpenAI's chat and completions interfaces, and from the many servers that copy them.
 */
#include "base/json_text.h"
#include "model/dialects/reader.h"
#include "store/finish_reason.h"

#include <string.h>

/* Some servers send the same thinking under several of these. */
static const char *const thinking_keys[] = {"reasoning_content", "reasoning", "reasoning_text",
                                            "thinking", "reasoning_details"};

static bool has_choices(const json_t *body) {
    return json_object_get(body, "choices");
}

/* A stream's pieces have the shape of a message too. */
static void read_message(const json_t *message, struct reply_parts *parts) {
    size_t index;
    const json_t *content = json_object_get(message, "content"), *block;
    if (!json_is_array(content))
        read_block(content, parts);
    json_array_foreach (content, index, block)
        read_block(block, parts);
    for (size_t i = 0; !parts->thinking->len && i < G_N_ELEMENTS(thinking_keys); i++)
        append_thought(parts->thinking, json_object_get(message, thinking_keys[i]));
}

static const char *finish_word(const json_t *choice) {
    const char *word = json_text_at(choice, "finish_reason");
    /* A gateway may put "stop" for a failure that it has no word for, and keep the provider's. */
    const char *native = json_text_at(choice, "native_finish_reason");
    if (!native)
        native = json_text_at(choice, "provider_specific_fields.native_finish_reason");
    return finish_reason_find(native).error && !finish_reason_find(word).error ? native : word;
}

static void read_body(const json_t *body, struct reply_parts *parts) {
    const json_t *choice = json_at(body, "choices.0"),
                 *message = json_object_get(choice, "message");
    const json_t *other = json_object_get(message, "refusal");
    if (json_is_object(message))
        read_message(message, parts);
    else
        other = json_object_get(choice, "text");
    if (!parts->text->len && json_is_string(other))
        json_append_text(parts->text, other);
    parts->answered = json_is_object(message) || json_is_string(other);
    parts->calls = json_object_get(message, "tool_calls");
    parts->ended_by = finish_word(choice);
}

/* Servers want thinking back only where it led to calls, and some refuse it elsewhere. */
static json_t *as_received(const json_t *body) {
    const json_t *message = json_at(body, "choices.0.message");
    if (!json_array_size(json_object_get(message, "tool_calls")))
        return NULL;
    json_t *kept = json_pack("{so}", "tool_calls", json_deep_copy(json_at(message, "tool_calls")));
    for (size_t i = 0; i < G_N_ELEMENTS(thinking_keys); i++)
        if (!json_is_null(json_object_get(message, thinking_keys[i])))
            json_object_set(kept, thinking_keys[i], json_object_get(message, thinking_keys[i]));
    return kept;
}

/* ---- Streams -------------------------------------------------------------------------------- */

/* The last of a message's list whose `index` is that of a piece; or NULL. */
static json_t *continued_by(const json_t *list, const json_t *piece) {
    json_int_t index = json_integer_value(json_object_get(piece, "index"));
    for (size_t i = json_array_size(list); i-- > 0;)
        if (json_integer_value(json_object_get(json_array_get(list, i), "index")) == index)
            return json_array_get(list, i);
    return NULL;
}

static json_t *add_to_list(json_t *message, const char *key, json_t *made) {
    if (!json_object_get(message, key))
        json_object_set_new(message, key, json_array());
    json_array_append_new(json_object_get(message, key), made);
    return made;
}

/* A piece with a name begins a call, since some servers give every call the same index. */
static void join_call(struct streamed *self, json_t *message, json_t *piece) {
    json_t *call = continued_by(json_object_get(message, "tool_calls"), piece);
    json_t *name = json_at(piece, "function.name");
    GString *arguments = call ? streamed_text(self, json_at(call, "function"), "arguments") : NULL;
    bool repeats_name = call && json_equal(json_at(call, "function.name"), name) &&
                        !json_text_extent((tm_text){arguments->str, arguments->len});
    if (json_string_length(name) && !repeats_name) {
        call = add_to_list(message, "tool_calls", json_pack("{s{sO}}", "function", "name", name));
        arguments = streamed_text(self, json_at(call, "function"), "arguments");
    }
    if (!call)
        return;
    json_append_text(arguments, json_at(piece, "function.arguments"));
    g_autoptr(json_t) given = json_object();
    update_with_given(given, piece);
    json_object_update_missing(call, given);
}

/* OpenRouter's blocks of thinking, which carry the provider's signatures. */
static void join_detail(struct streamed *self, json_t *message, json_t *piece) {
    static const char *const texts[] = {"text", "summary"};
    json_t *detail = continued_by(json_object_get(message, "reasoning_details"), piece);
    if (!json_equal(json_at(detail, "type"), json_at(piece, "type")) || json_at(detail, "data"))
        detail = add_to_list(message, "reasoning_details", json_object());
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (json_is_string(json_object_get(piece, texts[i])))
            json_append_text(streamed_text(self, detail, texts[i]), json_at(piece, texts[i]));
        json_object_del(piece, texts[i]);
    }
    update_with_given(detail, piece);
}

static void join_texts(struct streamed *self, json_t *message, const json_t *choice) {
    const json_t *delta = json_object_get(choice, "delta");
    g_autoptr(GString) thinking = g_string_new(NULL);
    struct reply_parts parts = {streamed_text(self, message, "content"), thinking};
    size_t before = parts.text->len;
    read_message(delta, &parts);
    /* Some servers send a chat's text under the completions' name too. */
    if (parts.text->len == before)
        read_block(json_object_get(choice, "text"), &parts);
    if (thinking->len) {
        /* It goes back under the name that it came by. */
        bool is_content = !json_object_get(message, "reasoning") &&
                          (json_object_get(message, "reasoning_content") ||
                           json_string_length(json_object_get(delta, "reasoning_content")));
        GString *so_far =
            streamed_text(self, message, is_content ? "reasoning_content" : "reasoning");
        g_string_append_len(so_far, thinking->str, (gssize)thinking->len);
    }
    if (json_is_string(json_object_get(delta, "refusal")))
        json_append_text(streamed_text(self, message, "refusal"), json_at(delta, "refusal"));
}

/* The body's choice that a piece continues, or NULL. Some servers number a lone choice at will. */
static json_t *choice_for(struct streamed *self, const json_t *piece) {
    json_t *choices = json_object_get(self->body, "choices");
    size_t index = self->samples ? (size_t)json_integer_value(json_object_get(piece, "index")) : 0;
    while (json_array_size(choices) <= index && index < self->samples)
        json_array_append_new(choices, json_pack("{s{}}", "message"));
    return json_array_get(choices, index);
}

static void join_choice(struct streamed *self, json_t *own, json_t *choice) {
    json_t *message = json_object_get(own, "message"), *piece;
    join_texts(self, message, choice);
    size_t index;
    json_array_foreach (json_at(choice, "delta.tool_calls"), index, piece)
        join_call(self, message, piece);
    json_array_foreach (json_at(choice, "delta.reasoning_details"), index, piece)
        join_detail(self, message, piece);
    if (json_object_size(json_object_get(choice, "message")))
        json_object_set(own, "whole", json_object_get(choice, "message"));

    struct finish_reason reason = finish_reason_find(finish_word(choice));
    if (reason.ending == ENDING_NONE)
        return;
    bool has_ended = json_object_get(own, "finish_reason");
    /* A failure may be reported after the model has ended. */
    if (!has_ended || reason.error)
        json_object_set_new(own, "finish_reason", json_string(finish_word(choice)));
    if (has_ended && self->samples)
        json_object_set_new(own, "ended_again", json_true());
    self->endings += !has_ended;
}

/* llama-server, which adds `timings`, reports each sample's tokens apart. */
static void join_counts(struct streamed *self, const json_t *event) {
    static const char *const sums[] = {"completion_tokens", "total_tokens"};
    json_t *counts = json_object_get(event, "usage");
    json_int_t earlier = json_integer_value(json_at(self->body, "usage.completion_tokens"));
    bool adds = self->samples && json_object_get(event, "timings");
    for (size_t i = 0; adds && i < G_N_ELEMENTS(sums); i++) {
        json_t *count = json_object_get(counts, sums[i]);
        json_integer_set(count, json_integer_value(count) + earlier);
    }
    join_usage(self, counts);
}

static void join(struct streamed *self, json_t *event) {
    static const char *const names[] = {"model", "system_fingerprint"};
    if (!self->body)
        self->body = json_pack("{s[{s{}}]}", "choices", "message");
    json_t *choice;
    size_t index;
    json_array_foreach (json_object_get(event, "choices"), index, choice) {
        json_t *own = self->samples || index == 0 ? choice_for(self, choice) : NULL;
        if (own)
            join_choice(self, own, choice);
    }
    self->ended = self->endings == json_array_size(json_object_get(self->body, "choices"));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!json_object_get(self->body, names[i]) && json_string_length(json_at(event, names[i])))
            json_object_set(self->body, names[i], json_object_get(event, names[i]));
    join_counts(self, event);
}

/* Some proxies send the whole message in place of its pieces. */
static void complete(json_t *body) {
    json_t *choice;
    size_t index;
    json_array_foreach (json_object_get(body, "choices"), index, choice) {
        json_t *message = json_object_get(choice, "message");
        if (!json_string_length(json_object_get(message, "content")))
            update_with_given(message, json_object_get(choice, "whole"));
    }
}

const struct reply_reader chat_reader = {has_choices, read_body, as_received,
                                         has_choices, join,      complete};
