/* Requests to OpenAI's chat and completions interfaces, which most servers copy. */
#include "model/dialects/openai.h"

#include "model/endpoint/endpoint.h"

json_t *openai_batch_line(const struct dialect *self, const char *id, json_t *body) {
    return json_pack("{ss ss ss+ sO}", "custom_id", id, "method", "POST", "url", "/v1", self->path,
                     "body", body);
}

/* Whether every object in a schema requires all of its properties, and allows no others. */
static bool is_closed(const value *schema) {
    static const char *const of_schemas[] = {"properties", "$defs", "definitions", "anyOf"};
    static const char *const refused[] = {
        "allOf",           "oneOf", "not", "if", "patternProperties", "dependentRequired",
        "dependentSchemas"};
    const value *properties = value_get(schema, "properties"), *each = value_get(schema, "items");
    if (properties || g_strcmp0(value_text(value_get(schema, "type")), "object") == 0) {
        if (!properties || value_length(value_get(schema, "required")) != properties->size ||
            !value_equal(value_get(schema, "additionalProperties"), &value_false))
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        if (value_get(schema, refused[i]))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(of_schemas); i++) {
        const value *inner = value_get(schema, of_schemas[i]);
        for (size_t k = 0; inner && inner->kind >= VALUE_LIST && k < inner->size; k++)
            if (!is_closed(&inner->members[k]))
                return false;
    }
    return !each || is_closed(each);
}

json_t *openai_schema(const value *schema) {
    return json_pack("{ss so sb}", "name", "answer", "schema", value_to_json(schema), "strict",
                     value_get(schema, "properties") && is_closed(schema));
}

/* New. A reply gets back whatever else came with its calls, such as Gemini's signatures. */
static json_t *encode_message(const value *message) {
    json_t *made = value_to_json(message), *call;
    g_autoptr(json_t) received = json_incref(json_object_get(made, "as_received"));
    json_object_del(made, "as_received");
    size_t index;
    json_array_foreach (json_object_get(received, "tool_calls"), index, call) {
        json_object_del(call, "index");
        json_object_update_missing(json_array_get(json_object_get(made, "tool_calls"), index),
                                   call);
    }
    json_object_update_missing(made, received);
    return made;
}

static json_t *encode_tool(const value *tool) {
    return json_pack("{ss so}", "type", "function", "function", value_to_json(tool));
}

static json_t *encode_chat(const endpoint *target, const struct prompt *prompt,
                           GError **error G_GNUC_UNUSED) {
    g_auto(arena) memory = {0};
    const struct reply_form *form = &prompt->form;
    json_t *choice = reply_form_names_tool(form) ? json_pack("{ss s{ss}}", "type", "function",
                                                             "function", "name", form->tool_choice)
                                                 : json_string(form->tool_choice);
    json_t *format = form->schema ? json_pack("{ss so}", "type", "json_schema", "json_schema",
                                              openai_schema(form->schema))
                                  : NULL;
    return json_pack("{ss so so* so* so*}", "model", target->options.model, "messages",
                     encode_each(messages_with_system(prompt, &memory), encode_message), "tools",
                     encode_each(form->tools, encode_tool), "tool_choice", choice,
                     "response_format", format);
}

static json_t *encode_completion(const endpoint *target, const struct prompt *prompt,
                                 GError **error G_GNUC_UNUSED) {
    return json_pack("{ss so}", "model", target->options.model, "prompt",
                     value_to_json(prompt->text));
}

#define COMPLETING                                                                                 \
    OPENAI_FAMILY, .stop_field = "stop", .most_stops = 4, .seed_field = "seed",                    \
                   .asks_for_usage = true, .takes_n = true

const struct dialect chat_dialect = {
    .name = "chat",
    .path = "/chat/completions",
    .schema_field = "response_format",
    .encode = encode_chat,
    COMPLETING,
};

const struct dialect completions_dialect = {
    .name = "completions",
    .path = "/completions",
    .encode = encode_completion,
    .continues_text = true,
    COMPLETING,
};
