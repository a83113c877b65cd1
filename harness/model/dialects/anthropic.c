/* Requests to Anthropic's messages interface. */
#include "data/cells.h"
#include "data/tool_calls.h"
#include "model/endpoint/endpoint.h"

#include <stdint.h>

/* New. Parts other than chat's images go as they are. */
static json_t *encode_part(const value *part) {
    const char *address = image_address(part);
    if (!address)
        return value_to_json(part);
    const char *mark = g_str_has_prefix(address, "data:") ? strstr(address, ";base64,") : NULL;
    if (!mark)
        return json_pack("{ss s{ss ss}}", "type", "image", "source", "type", "url", "url", address);
    const char *kind = address + strlen("data:");
    return json_pack("{ss s{ss ss% ss}}", "type", "image", "source", "type", "base64", "media_type",
                     kind, (size_t)(mark - kind), "data", mark + strlen(";base64,"));
}

/* New, or NULL. Other models' ids, such as functions.f:0, have characters that are refused here. */
static json_t *encode_call_id(const value *id) {
    g_autofree char *text = g_strdup(value_text(id));
    return text ? json_string(g_strcanon(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_'))
                : NULL;
}

/* New: the blocks of a message that came from elsewhere, and has calls. */
static json_t *blocks_of(const value *message, arena *memory) {
    const value *given = value_get(message, "tool_calls"),
                *calls = tool_calls_read(given, memory, NULL);
    json_t *blocks = json_pack("[{ss so}]", "type", "text", "text",
                               value_to_json(message_text(message, memory)));
    for (size_t i = 0; i < value_length(calls); i++)
        json_array_append_new(
            blocks, json_pack("{ss so? so so}", "type", "tool_use", "id",
                              encode_call_id(value_get(value_member(given, i), "id")), "name",
                              value_to_json(value_get(&calls->members[i], "name")), "input",
                              value_to_json(value_get(&calls->members[i], "arguments"))));
    return blocks;
}

/* New: the assistant's content, less what would be refused: blank text, input that a limit cut off,
 * and thinking with nothing after it. NULL when none is left. */
static json_t *encode_reply(const value *message, arena *memory) {
    const value *received = value_get(message, "as_received");
    if (!received && !value_get(message, "tool_calls"))
        return cell_is_empty(value_get(message, "content")) ? NULL
                                                            : encode_content(message, encode_part);
    g_autoptr(json_t) blocks = received ? value_to_json(received) : blocks_of(message, memory);
    for (size_t i = json_array_size(blocks); i-- > 0;) {
        json_t *block = json_array_get(blocks, i);
        const char *text = json_text_at(block, "text"), *type = json_text_at(block, "type");
        if (json_object_get(block, "input") && !json_is_object(json_object_get(block, "input")))
            json_object_set_new(block, "input", json_object());
        if ((text && !text[strspn(text, " \t\r\n")]) ||
            (type && strstr(type, "thinking") && i + 1 == json_array_size(blocks)))
            json_array_remove(blocks, i);
    }
    return json_array_size(blocks) ? g_steal_pointer(&blocks) : NULL;
}

/* New. The results of one reply's calls share a message, which is the user's. */
static json_t *encode_messages(const value *first, const value *end, arena *memory) {
    json_t *messages = json_array(), *results = NULL;
    for (const value *each = first; each < end; each++) {
        if (message_is(each, "tool")) {
            if (!results) {
                results = json_array();
                json_array_append_new(messages,
                                      json_pack("{ss so}", "role", "user", "content", results));
            }
            json_array_append_new(results,
                                  json_pack("{ss so? so*}", "type", "tool_result", "tool_use_id",
                                            encode_call_id(value_get(each, "tool_call_id")),
                                            "content", encode_content(each, encode_part)));
            continue;
        }
        results = NULL;
        bool is_reply = message_is(each, "assistant");
        json_t *content = is_reply ? encode_reply(each, memory) : encode_content(each, encode_part);
        const char *role = is_reply ? "assistant" : message_is_system(each) ? "system" : "user";
        if (content)
            json_array_append_new(messages, json_pack("{ss so}", "role", role, "content", content));
    }
    return messages;
}

static json_t *encode_tool(const value *tool) {
    json_t *made = value_to_json(tool);
    json_object_del(made, "parameters");
    json_object_set_new(made, "input_schema", tool_parameters(tool));
    return made;
}

/* New, or NULL. */
static json_t *encode_choice(const struct reply_form *form) {
    if (reply_form_names_tool(form))
        return json_pack("{ss ss}", "type", "tool", "name", form->tool_choice);
    bool is_forced = g_strcmp0(form->tool_choice, "required") == 0;
    return form->tool_choice ? json_pack("{ss}", "type", is_forced ? "any" : form->tool_choice)
                             : NULL;
}

static json_t *encode(const endpoint *target, const struct prompt *prompt,
                      GError **error G_GNUC_UNUSED) {
    g_auto(arena) memory = {0};
    const struct reply_form *form = &prompt->form;
    const value *first = prompt->messages->members, *end = first + prompt->messages->size;
    const char *system = prompt->system;
    for (; first < end && message_is_system(first); first++) {
        const char *more = message_text(first, &memory)->text;
        system = system ? arena_printf(&memory, "%s\n\n%s", system, more) : more;
    }
    json_t *format = form->schema ? json_pack("{s{ss so}}", "format", "type", "json_schema",
                                              "schema", value_to_json(form->schema))
                                  : NULL;
    return json_pack("{ss ss* so so* so* so*}", "model", target->options.model, "system", system,
                     "messages", encode_messages(first, end, &memory), "tools",
                     encode_each(form->tools, encode_tool), "tool_choice", encode_choice(form),
                     "output_config", format);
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
    .schema_field = "output_config",
    .most_stops = SIZE_MAX,
    .no_blank_stops = true,
    .marks_cache = true,
    .encode = encode,
    .decode = decode_usual_reply,
    .batch_line = batch_line,
    .batch_requests = 100000,
    .batch_bytes = 256000000,
    .batch_list = "requests",
};
