#include "model/endpoint/dialect.h"

#include "task/template.h"

#include <stdint.h>
#include <string.h>

static json_t *chat_body(const struct question *question, GError **error G_GNUC_UNUSED) {
    json_t *messages = json_array();
    json_t *system = json_object_get(question->prompt, "system");
    if (system)
        json_array_append_new(messages, json_pack("{ss sO}", "role", "system", "content", system));
    json_array_extend(messages, json_object_get(question->prompt, "messages"));
    return json_pack("{ss so}", "model", question->model, "messages", messages);
}

static json_t *completions_body(const struct question *question, GError **error G_GNUC_UNUSED) {
    return json_pack("{ss sO}", "model", question->model, "prompt",
                     json_object_get(question->prompt, "text"));
}

static json_t *anthropic_body(const struct question *question, GError **error G_GNUC_UNUSED) {
    return json_pack("{ss sO* sO}", "model", question->model, "system",
                     json_object_get(question->prompt, "system"), "messages",
                     json_object_get(question->prompt, "messages"));
}

/* A string that is one placeholder and no more keeps the type of what it names. */
static json_t *fill_string(const char *text, const json_t *record, const json_t *extra,
                           GError **error) {
    if (g_str_has_prefix(text, "{{") && g_str_has_suffix(text, "}}")) {
        g_autofree char *path = g_strstrip(g_strndup(text + 2, strlen(text) - 4));
        const json_t *whole = json_at(extra, path) ? json_at(extra, path) : json_at(record, path);
        if (whole)
            return json_deep_copy(whole);
    }
    g_autofree char *rendered = template_render(text, record, extra, error);
    return rendered ? json_string_nocheck(rendered) : NULL;
}

/* Filling the parsed template, not its text, keeps quotes in an item from changing its shape. */
static json_t *fill(json_t *template, const json_t *record, const json_t *extra, GError **error) {
    if (json_is_string(template))
        return fill_string(json_string_value(template), record, extra, error);
    g_autoptr(json_t) filled = json_copy(template);
    const char *name;
    size_t index;
    json_t *part;
    json_array_foreach (template, index, part)
        if (json_array_set_new(filled, index, fill(part, record, extra, error)) != 0)
            return NULL;
    json_object_foreach (template, name, part)
        if (json_object_set_new(filled, name, fill(part, record, extra, error)) != 0)
            return NULL;
    return g_steal_pointer(&filled);
}

static json_t *templated_body(const struct question *question, GError **error) {
    const json_t *prompt = question->prompt;
    g_autoptr(json_t) extra = json_pack(
        "{ss* sO* sO* sO*}", "model", question->model, "prompt", json_object_get(prompt, "text"),
        "system", json_object_get(prompt, "system"), "messages", json_at(prompt, "messages"));
    json_t *body =
        fill((json_t *)question->body_template, json_object_get(prompt, "record"), extra, error);
    if (!body)
        g_prefix_error(error, "--body-template: ");
    return body;
}

static json_t *openai_batch_line(const struct dialect *self, const char *id, json_t *body) {
    return json_pack("{ss ss ss+ sO}", "custom_id", id, "method", "POST", "url", "/v1", self->path,
                     "body", body);
}

static json_t *anthropic_batch_line(const struct dialect *self G_GNUC_UNUSED, const char *id,
                                    json_t *body) {
    return json_pack("{ss sO}", "custom_id", id, "params", body);
}

#define OPENAI_FAMILY                                                                              \
    .key_variable = "OPENAI_API_KEY", .home = "https://api.openai.com",                            \
    .key_header = "Authorization: Bearer ", .stop_field = "stop", .most_stops = 4,                 \
    .seed_field = "seed", .asks_for_usage = true, .weighs_with = "completions",                    \
    .batch_line = openai_batch_line, .batch_requests = 50000, .batch_bytes = 200000000

static const struct dialect dialects[] = {
    {.name = "chat", .path = "/chat/completions", .body = chat_body, OPENAI_FAMILY},
    {
        .name = "completions",
        .path = "/completions",
        .body = completions_body,
        .continues_text = true,
        OPENAI_FAMILY,
    },
    {
        .name = "anthropic",
        .path = "/v1/messages",
        .body = anthropic_body,
        .key_variable = "ANTHROPIC_API_KEY",
        .home = "https://api.anthropic.com",
        .key_header = "x-api-key: ",
        .fixed_header = "anthropic-version: 2023-06-01",
        .stop_field = "stop_sequences",
        .most_stops = SIZE_MAX,
        .no_blank_stops = true,
        .batch_line = anthropic_batch_line,
        .batch_requests = 100000,
        .batch_bytes = 256000000,
        .batch_list = "requests",
    },
    {
        .name = "json",
        .body = templated_body,
        .key_header = "Authorization: Bearer ",
        .templated = true,
    },
};

const struct dialect *dialect_find(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(dialects) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        if (!name || strcmp(name, dialects[i].name) == 0)
            return &dialects[i];
        names[i] = dialects[i].name;
    }
    fail_unknown(error, "API", name, names);
    return NULL;
}
