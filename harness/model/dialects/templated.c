/* --api json: a service of the user's, whose request is a template and whose output is at a path.
 */
#include "model/endpoint/endpoint.h"
#include "model/reply.h"

/* A string that is one placeholder and no more keeps the type of what it names. */
static json_t *fill_string(const char *source, const value *record, const value *extra,
                           GError **error) {
    g_autoptr(template) compiled = template_compile(source, (struct place){0}, error);
    if (!compiled)
        return NULL;
    const char *path = template_lone_path(compiled);
    if (path && value_at(extra, path))
        return value_to_json(value_at(extra, path));
    if (path && value_at(record, path))
        return value_to_json(value_at(record, path));
    g_autofree char *rendered = template_render(compiled, record, extra, error);
    return json_string_nocheck(rendered);
}

/* Filling the parsed template, not its text, keeps quotes in an item from changing its shape. */
static json_t *fill(json_t *shape, const value *record, const value *extra, GError **error) {
    if (json_is_string(shape))
        return fill_string(json_string_value(shape), record, extra, error);
    g_autoptr(json_t) filled = json_copy(shape);
    const char *name;
    size_t index;
    json_t *part;
    json_array_foreach (shape, index, part)
        if (json_array_set_new(filled, index, fill(part, record, extra, error)) != 0)
            return NULL;
    json_object_foreach (shape, name, part)
        if (json_object_set_new(filled, name, fill(part, record, extra, error)) != 0)
            return NULL;
    return g_steal_pointer(&filled);
}

static json_t *encode(const endpoint *target, const struct prompt *prompt, GError **error) {
    g_auto(arena) memory = {0};
    g_autoptr(json_t) named =
        json_pack("{ss* ss*}", "model", target->options.model, "system", prompt->system);
    const value *extra =
        value_with(&memory, value_from_json(&memory, named), "prompt", prompt->text);
    extra = value_with(&memory, extra, "messages", prompt->messages);
    json_t *body = fill(target->body_template, prompt->record, extra, error);
    if (!body)
        g_prefix_error(error, "--body-template: ");
    return body;
}

static json_t *decode(const endpoint *target, const json_t *reply) {
    return reply_fields_at(reply, target->options.reply_path);
}

const struct dialect templated_dialect = {
    .name = "json",
    .key_header = "Authorization: Bearer ",
    .templated = true,
    .encode = encode,
    .decode = decode,
};
