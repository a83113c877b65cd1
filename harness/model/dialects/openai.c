/* OpenAI's chat and completions interfaces, which most servers copy. */
#include "model/endpoint/endpoint.h"

static json_t *encode_chat(const endpoint *target, const struct prompt *prompt,
                           GError **error G_GNUC_UNUSED) {
    g_auto(arena) memory = {0};
    return json_pack("{ss so}", "model", target->options.model, "messages",
                     value_to_json(messages_with_system(prompt, &memory)));
}

static json_t *encode_completion(const endpoint *target, const struct prompt *prompt,
                                 GError **error G_GNUC_UNUSED) {
    return json_pack("{ss so}", "model", target->options.model, "prompt",
                     value_to_json(prompt->text));
}

static json_t *batch_line(const struct dialect *self, const char *id, json_t *body) {
    return json_pack("{ss ss ss+ sO}", "custom_id", id, "method", "POST", "url", "/v1", self->path,
                     "body", body);
}

#define OPENAI_FAMILY                                                                              \
    .key_variable = "OPENAI_API_KEY", .home = "api.openai.com", .url_variable = "OPENAI_BASE_URL", \
    .key_header = "Authorization: Bearer ", .stop_field = "stop", .most_stops = 4,                 \
    .seed_field = "seed", .asks_for_usage = true, .weighs_with = "completions",                    \
    .decode = decode_usual_reply, .batch_line = batch_line, .batch_requests = 50000,               \
    .batch_bytes = 200000000

const struct dialect chat_dialect = {
    .name = "chat",
    .path = "/chat/completions",
    .encode = encode_chat,
    OPENAI_FAMILY,
};

const struct dialect completions_dialect = {
    .name = "completions",
    .path = "/completions",
    .encode = encode_completion,
    .continues_text = true,
    OPENAI_FAMILY,
};
