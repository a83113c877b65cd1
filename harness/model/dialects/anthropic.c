/* Anthropic's messages interface. */
#include "model/endpoint/endpoint.h"

#include <stdint.h>

static json_t *encode(const endpoint *target, const struct prompt *prompt,
                      GError **error G_GNUC_UNUSED) {
    return json_pack("{ss ss* so}", "model", target->options.model, "system", prompt->system,
                     "messages", value_to_json(prompt->messages));
}

static json_t *batch_line(const struct dialect *self G_GNUC_UNUSED, const char *id, json_t *body) {
    return json_pack("{ss sO}", "custom_id", id, "params", body);
}

const struct dialect anthropic_dialect = {
    .name = "anthropic",
    .path = "/v1/messages",
    .key_variable = "ANTHROPIC_API_KEY",
    .home = "api.anthropic.com",
    .url_variable = "ANTHROPIC_BASE_URL",
    .key_header = "x-api-key: ",
    .fixed_header = "anthropic-version: 2023-06-01",
    .stop_field = "stop_sequences",
    .most_stops = SIZE_MAX,
    .no_blank_stops = true,
    .encode = encode,
    .decode = decode_usual_reply,
    .batch_line = batch_line,
    .batch_requests = 100000,
    .batch_bytes = 256000000,
    .batch_list = "requests",
};
