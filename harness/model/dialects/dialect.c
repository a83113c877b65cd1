#include "model/dialects/dialect.h"

#include "model/reply.h"

/* The first is the default. */
static const struct dialect *const dialects[] = {
    &chat_dialect,
    &completions_dialect,
    &anthropic_dialect,
    &templated_dialect,
};

const struct dialect *dialect_find(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(dialects) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        if (!name || strcmp(name, dialects[i]->name) == 0)
            return dialects[i];
        names[i] = dialects[i]->name;
    }
    fail_unknown(error, "API", name, names);
    return NULL;
}

const value *messages_with_system(const struct prompt *prompt, arena *memory) {
    if (!prompt->system)
        return prompt->messages;
    const value *role = value_new_text(memory, "system", strlen("system"));
    const value *content = value_new_text(memory, prompt->system, strlen(prompt->system));
    guint32 others = prompt->messages->size;
    value *messages = arena_new(memory, value, others + 1);
    messages[0] = *value_with(memory, value_with(memory, NULL, "role", role), "content", content);
    memcpy(messages + 1, prompt->messages->members, others * sizeof *messages);
    return value_new(memory, (value){VALUE_LIST, others + 1, .members = messages});
}

json_t *decode_usual_reply(const struct endpoint *target G_GNUC_UNUSED, const json_t *reply) {
    return reply_fields(reply);
}
