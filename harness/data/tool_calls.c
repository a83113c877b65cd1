#include "data/tool_calls.h"

#include "base/json_text.h"
#include "data/texts.h"

struct call {
    const char *name;
    const value *id, *arguments; /* may be NULL */
};

/* The first of the members that is there and is not null. */
static const value *first_of(const value *map, const char *const *keys) {
    for (; *keys; keys++)
        if (value_get(map, *keys) && !value_is(value_get(map, *keys), VALUE_NULL))
            return value_get(map, *keys);
    return NULL;
}

/* Appends to a list of struct call. Returns whether it understood all that it was given. */
static bool gather(const value *given, GArray *calls) {
    bool sound = true;
    for (size_t i = 0; i < value_length(given); i++)
        sound &= gather(&given->members[i], calls);
    if (!value_is(given, VALUE_MAP))
        return sound && (!given || given->kind == VALUE_LIST || given->kind == VALUE_NULL);
    if (value_get(given, "role") || value_get(given, "tool_calls")) {
        const value *listed = first_of(given, WORDS("tool_calls", "function_call"));
        const value *content = value_get(given, "content");
        return gather(listed || !value_length(content) ? listed : content, calls);
    }
    /* Text, thinking and the tools that a provider runs itself are parts of a reply too. */
    const char *type = value_text(value_get(given, "type"));
    if (type && !g_strv_contains(WORDS("function", "function_call", "tool_call", "tool_use"), type))
        return true;
    const value *inner = first_of(given, WORDS("function", "function_call", "functionCall"));
    const value *holder = value_is(inner, VALUE_MAP) ? inner : given;
    struct call call = {value_text(first_of(holder, WORDS("name", "function"))),
                        first_of(given, WORDS("call_id", "id")),
                        first_of(holder, WORDS("arguments", "input", "args", "parameters"))};
    if (!call.name) {
        const value *lone = given->size == 1 && !inner ? given->members : NULL;
        if (!value_is(lone, VALUE_MAP) && !(value_text(lone) && *lone->text == '{'))
            return false;
        call = (struct call){given->keys[0], .arguments = lone};
    }
    g_array_append_val(calls, call);
    /* Arguments under a name that is not known must not be taken for none. */
    for (size_t i = 0; !call.arguments && i < holder->size; i++)
        sound &= holder->members[i].kind != VALUE_MAP || !holder->members[i].size;
    return sound;
}

static const value *arguments_of(const struct call *call, arena *memory) {
    static const value none = {VALUE_MAP};
    const value *given = call->arguments;
    if (!given || (value_text(given) && !given->size))
        return &none;
    const value *parsed =
        value_text(given) ? json_text_parse(memory, text_of(given), (struct place){0}, NULL) : NULL;
    return value_is(parsed, VALUE_MAP) ? parsed : given;
}

static const value *named(const struct call *call, const value *arguments, arena *memory) {
    return value_with(memory, value_with_text(memory, NULL, "name", call->name), "arguments",
                      arguments);
}

const value *tool_calls_read(const value *given, arena *memory, bool *sound) {
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct call));
    bool understood = gather(given, calls);
    if (sound)
        *sound = understood;
    value *list = arena_new(memory, value, calls->len);
    for (guint i = 0; i < calls->len; i++) {
        const struct call *call = &g_array_index(calls, struct call, i);
        list[i] = *named(call, arguments_of(call, memory), memory);
    }
    return calls->len ? value_new_list(memory, list, calls->len) : NULL;
}

const value *tool_calls_for_message(const value *given, char letter, size_t serial, arena *memory) {
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct call));
    gather(given, calls);
    value *list = arena_new(memory, value, calls->len);
    for (guint i = 0; i < calls->len; i++) {
        const struct call *call = &g_array_index(calls, struct call, i);
        const value *arguments = call->arguments;
        if (!value_text(arguments) || !arguments->size) {
            g_autoptr(GString) json = g_string_new(NULL);
            value_append_json(json, arguments_of(call, memory));
            arguments = value_new_text(memory, json->str, json->len);
        }
        /* Mistral's models take only ids of nine letters and digits. */
        const char *id = value_text(call->id) && call->id->size
                             ? call->id->text
                             : arena_printf(memory, "%c%05zu%03u", letter, serial, i);
        const value *made = value_with_text(memory, NULL, "id", id);
        made = value_with_text(memory, made, "type", "function");
        list[i] = *value_with(memory, made, "function", named(call, arguments, memory));
    }
    return calls->len ? value_new_list(memory, list, calls->len) : NULL;
}
