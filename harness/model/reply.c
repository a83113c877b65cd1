#include "model/reply.h"

#include "base/json_text.h"

#include <string.h>

json_t *reply_parse(const char *text, size_t size) {
    /* A token limit can fall within a character, and some servers send the half that they have. */
    g_autofree char *mended =
        g_utf8_validate_len(text, size, NULL) ? NULL : g_utf8_make_valid(text, (gssize)size);
    tm_text valid = mended ? (tm_text){mended, strlen(mended)} : (tm_text){text, size};
    g_auto(arena) memory = {0};
    return value_to_json(json_text_parse(&memory, valid, (struct place){0}, NULL));
}

const json_t *reply_error(const json_t *body) {
    static const char *const places[] = {"error", "choices.0.error", "0.error"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const json_t *error = json_at(body, places[i]);
        if (json_object_size(error) || json_string_length(error))
            return error;
    }
    /* SGLang's errors are flat. */
    return g_strcmp0(json_text_at(body, "object"), "error") == 0 ? body : NULL;
}

char *reply_error_text(const json_t *error) {
    const json_t *message = json_object_get(error, "message");
    return json_to_text(json_string_length(message) ? message : error);
}

/* Some providers bill for thinking that shows only in their total. */
static void add_uncounted_thinking(json_t *usage, double total) {
    json_int_t output = json_integer_value(json_object_get(usage, "output_tokens"));
    json_int_t input = json_integer_value(json_object_get(usage, "input_tokens"));
    json_int_t uncounted = (json_int_t)CLAMP(total, 0, G_MAXINT32) - input - output;
    if (!input || uncounted <= 0)
        return;
    json_object_set_new(usage, "output_tokens", json_integer(output + uncounted));
    json_object_set_new(usage, "reasoning_tokens", json_integer(uncounted));
}

json_t *reply_usage(const json_t *body) {
    /* Counts that share a name add up: Anthropic reports cached input apart from the rest. */
    static const struct {
        bool openai;
        const char *path, *name;
    } counts[] = {
        {true, "prompt_tokens", "input_tokens"},
        {true, "completion_tokens", "output_tokens"},
        {true, "completion_tokens_details.reasoning_tokens", "reasoning_tokens"},
        {true, "prompt_tokens_details.cached_tokens", "cached_tokens"},
        {false, "input_tokens", "input_tokens"},
        {false, "cache_creation_input_tokens", "input_tokens"},
        {false, "cache_read_input_tokens", "input_tokens"},
        {false, "cache_read_input_tokens", "cached_tokens"},
        {false, "output_tokens", "output_tokens"},
    };
    const json_t *reported = json_object_get(body, "usage");
    if (!json_is_object(reported))
        return NULL;
    /* Some gateways give both providers' names for the same tokens. */
    bool openai = json_object_get(reported, "prompt_tokens");
    json_t *usage = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (counts[i].openai != openai)
            continue;
        double count = json_number_value(json_at(reported, counts[i].path));
        json_int_t before = json_integer_value(json_object_get(usage, counts[i].name));
        if (count > 0 && count <= G_MAXINT32)
            json_object_set_new(usage, counts[i].name, json_integer(before + (json_int_t)count));
    }
    if (openai)
        add_uncounted_thinking(usage, json_number_value(json_object_get(reported, "total_tokens")));
    return usage;
}

static void append_string(GString *out, const json_t *part) {
    if (json_is_string(part))
        g_string_append_len(out, json_string_value(part), (gssize)json_string_length(part));
}

/* Content is a string or a list of typed blocks. */
static void read_content(const json_t *content, GString *text, GString *thinking) {
    append_string(text, content);
    size_t index;
    const json_t *block;
    json_array_foreach (content, index, block) {
        const json_t *thought = json_object_get(block, "thinking");
        append_string(thinking, json_is_array(thought) ? json_at(thought, "0.text") : thought);
        append_string(text, json_object_get(block, "text"));
    }
}

static bool has_thinking_block(const json_t *content) {
    return json_list_find(content, "type", "thinking") ||
           json_list_find(content, "type", "redacted_thinking");
}

/* Returns whether the choice has any place for text. */
static bool read_choice(const json_t *choice, GString *text, GString *thinking) {
    const json_t *message = json_object_get(choice, "message");
    if (!json_is_object(message)) {
        append_string(text, json_object_get(choice, "text"));
        return json_is_string(json_object_get(choice, "text"));
    }
    read_content(json_object_get(message, "content"), text, thinking);
    if (!text->len)
        append_string(text, json_object_get(message, "refusal"));
    if (!thinking->len)
        append_string(thinking, json_object_get(message, "reasoning_content"));
    if (!thinking->len)
        append_string(thinking, json_object_get(message, "reasoning"));
    return true;
}

static void move_tagged_thinking(GString *text, GString *thinking) {
    tm_text answer = tm_after_reasoning((tm_text){text->str, text->len});
    size_t before = answer.size ? (size_t)(answer.data - text->str) : text->len;
    g_string_append_len(thinking, text->str, (gssize)before);
    /* The blank line that follows thinking would otherwise meet a stop at once. */
    g_string_erase(text, 0,
                   (gssize)(before + (thinking->len ? strspn(text->str + before, "\n") : 0)));
}

/* A word may be followed by details. */
static const struct ending {
    const char *word, *stored, *error;
} endings[] = {
    {"end_turn", "stop", NULL},
    {"stop_sequence", "stop", NULL},
    {"eos_token", "stop", NULL},
    {"max_tokens", "length", NULL},
    {"model_length", "length", NULL},
    {"model_context_window_exceeded", "length", NULL},
    {"pause_turn", "length", NULL},
    {"content_filter", "content_filter", "the provider's content filter withheld the reply"},
    {"refusal", "content_filter", "the provider's content filter withheld the reply"},
    {"abort", "error", "the server aborted the reply"},
    {"insufficient_system_resource", "error", "the server aborted the reply"},
    {"error", "error", "the server failed part way through the reply"},
};

static struct ending find_ending(const json_t *body) {
    const char *word = json_text_at(body, "choices.0.finish_reason");
    if (!word)
        word = json_text_at(body, "stop_reason");
    for (size_t i = 0; word && i < G_N_ELEMENTS(endings); i++)
        if (g_ascii_strncasecmp(word, endings[i].word, strlen(endings[i].word)) == 0)
            return endings[i];
    return (struct ending){word, word, NULL};
}

static void add_tool_call(json_t *calls, const json_t *name, const json_t *arguments) {
    json_t *read = NULL;
    if (json_string_length(arguments))
        read = reply_parse(json_string_value(arguments), json_string_length(arguments));
    else if (!arguments || json_is_string(arguments))
        read = json_object();
    if (json_is_string(name))
        json_array_append_new(
            calls, json_pack("{sO sO}", "name", name, "arguments", read ? read : arguments));
    json_decref(read);
}

/* New, or NULL when there are none. */
static json_t *read_tool_calls(const json_t *choice, const json_t *blocks) {
    g_autoptr(json_t) calls = json_array();
    size_t index;
    const json_t *call;
    json_array_foreach (json_object_get(json_object_get(choice, "message"), "tool_calls"), index,
                        call)
        add_tool_call(calls, json_at(call, "function.name"), json_at(call, "function.arguments"));
    json_array_foreach (blocks, index, call)
        if (g_strcmp0(json_text_at(call, "type"), "tool_use") == 0)
            add_tool_call(calls, json_object_get(call, "name"), json_object_get(call, "input"));
    return json_array_size(calls) ? g_steal_pointer(&calls) : NULL;
}

void reply_note_model(json_t *fields, const json_t *body) {
    json_t *name = json_object_get(body, "model");
    if (json_string_length(name))
        json_object_set(fields, "served_model", name);
}

static void set_text(json_t *fields, const char *name, const GString *text) {
    json_object_set_new(fields, name, json_stringn_nocheck(text->str, text->len));
}

json_t *reply_fields(const json_t *body) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) thinking = g_string_new(NULL);
    const json_t *blocks = json_object_get(body, "content"), *choice = json_at(body, "choices.0");
    bool answered = json_is_array(blocks);
    if (answered)
        read_content(blocks, text, thinking);
    else
        answered = read_choice(choice, text, thinking);
    move_tagged_thinking(text, thinking);

    struct ending ending = find_ending(body);
    const json_t *carried = reply_error(body);
    g_autofree char *words = carried ? reply_error_text(carried) : NULL;
    const char *error = words ? words : ending.error;
    if (!error && !answered)
        error = "the reply holds no choices";
    json_t *calls = read_tool_calls(choice, blocks);
    if (!error && !text->len && !calls && !ending.word)
        error = "the reply holds no text, and no reason for ending";

    json_t *fields = json_object();
    if (!error || text->len)
        set_text(fields, error ? "partial" : "prediction", text);
    if (thinking->len || has_thinking_block(blocks ? blocks : json_at(choice, "message.content")))
        set_text(fields, "reasoning", thinking);
    if (ending.stored)
        json_object_set_new(fields, "finish_reason", json_string(ending.stored));
    if (error)
        json_object_set_new(fields, "error", json_string(error));
    json_object_set_new(fields, "tool_calls", calls);
    json_object_set_new(fields, "usage", reply_usage(body));
    reply_note_model(fields, body);
    return fields;
}

/* New, or NULL when the path leads nowhere. */
static json_t *gather(const json_t *part, const char *path) {
    const char *star = strchr(path, '*');
    if (!star)
        return json_deep_copy(*path ? json_at(part, path) : part);
    g_autofree char *before = g_strndup(path, star > path ? star - path - 1 : 0);
    const json_t *list = *before ? json_at(part, before) : part, *element;
    g_autoptr(json_t) gathered = json_is_array(list) ? json_array() : NULL;
    size_t index;
    json_array_foreach (list, index, element)
        if (json_array_append_new(gathered, gather(element, star + 1 + strspn(star + 1, "]."))))
            return NULL;
    return g_steal_pointer(&gathered);
}

static json_t *explain_missing(const json_t *body, const char *path) {
    g_autoptr(GString) why = g_string_new(NULL);
    g_string_printf(why, "nothing is at %s (--reply-path) in the reply ", path);
    json_append(why, body);
    return json_pack("{so}", "error", json_string_nocheck(why->str));
}

json_t *reply_fields_at(const json_t *body, const char *path) {
    g_autoptr(json_t) output = gather(body, strcmp(path, ".") == 0 ? "" : path);
    if (!output || json_is_null(output))
        return explain_missing(body, path);
    if (!json_is_string(output))
        return json_pack("{sO so*}", "prediction", output, "usage", reply_usage(body));
    g_autoptr(json_t) as_completion =
        json_pack("{s[{sO ss}] sO*}", "choices", "text", output, "finish_reason", "stop", "usage",
                  json_object_get(body, "usage"));
    return reply_fields(as_completion);
}

void reply_apply_stops(json_t *fields, const json_t *stops) {
    const json_t *prediction = json_object_get(fields, "prediction");
    const char *text = json_string_value(prediction);
    size_t size = json_string_length(prediction), end = size, index;
    const size_t blank = size ? strspn(text, " \t\r\n") : 0;
    const json_t *stop;
    json_array_foreach (stops, index, stop) {
        /* A stop such as "\n" ends an answer; it does not end the blank lines before one. */
        size_t length = json_string_length(stop),
               from = blank >= length && length ? blank - length + 1 : 0;
        const char *found =
            size ? memmem(text + from, size - from, json_string_value(stop), length) : NULL;
        if (found)
            end = MIN(end, (size_t)(found - text));
    }
    if (end == size)
        return;
    json_object_set_new(fields, "after_stop", json_stringn_nocheck(text + end, size - end));
    json_object_set_new(fields, "prediction", json_stringn_nocheck(text, end));
    /* The answer was whole, even if what followed it ran into the limit. */
    json_object_set_new(fields, "finish_reason", json_string("stop"));
}
