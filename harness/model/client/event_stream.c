#include "model/client/event_stream.h"

#include "base/json_text.h"
#include "model/reply.h"
#include "store/finish_reason.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct tool_call {
    json_int_t index; /* by which its later pieces name it */
    GString *name, *arguments;
};

struct event_stream {
    GString *line, *data;
    bool after_return; /* the LF of a CRLF may come in the next piece */
    struct reply_texts texts;
    GString *refusal;
    json_t *message; /* the latest whole one, which some proxies send in place of pieces */
    GArray *calls;   /* struct tool_call */
    json_t *finish_reason, *usage, *model, *fingerprint, *error;
};

event_stream *event_stream_new(void) {
    event_stream *self = g_new0(event_stream, 1);
    self->line = g_string_new(NULL);
    self->data = g_string_new(NULL);
    self->texts = (struct reply_texts){g_string_new(NULL), g_string_new(NULL)};
    self->refusal = g_string_new(NULL);
    self->calls = g_array_new(false, false, sizeof(struct tool_call));
    return self;
}

void event_stream_free(event_stream *self) {
    g_string_free(self->line, TRUE);
    g_string_free(self->data, TRUE);
    g_string_free(self->texts.text, TRUE);
    g_string_free(self->texts.thinking, TRUE);
    g_string_free(self->refusal, TRUE);
    for (guint i = 0; i < self->calls->len; i++) {
        g_string_free(g_array_index(self->calls, struct tool_call, i).name, TRUE);
        g_string_free(g_array_index(self->calls, struct tool_call, i).arguments, TRUE);
    }
    g_array_unref(self->calls);
    json_decref(self->message);
    json_decref(self->model);
    json_decref(self->finish_reason);
    json_decref(self->fingerprint);
    json_decref(self->usage);
    json_decref(self->error);
    g_free(self);
}

/* Keeps the first text that is given and is not empty. */
static void keep_first(json_t **kept, json_t *text) {
    if (!*kept && json_string_length(text))
        *kept = json_incref(text);
}

static void merge_usage(event_stream *self, json_t *usage) {
    const char *name;
    json_t *count;
    json_object_foreach (usage, name, count) {
        if (!self->usage)
            self->usage = json_object();
        if (!json_is_null(count))
            json_object_set(self->usage, name, count);
    }
}

/* A piece with a name begins a call, since some servers give every call the same index. */
static void add_to_call(event_stream *self, const json_t *index, const json_t *name,
                        const json_t *arguments) {
    struct tool_call *call = NULL;
    for (guint i = self->calls->len; i-- > 0 && !call;)
        if (g_array_index(self->calls, struct tool_call, i).index == json_integer_value(index))
            call = &g_array_index(self->calls, struct tool_call, i);
    bool repeats_name = call && g_strcmp0(call->name->str, json_string_value(name)) == 0 &&
                        !json_text_extent((tm_text){call->arguments->str, call->arguments->len});
    if (json_string_length(name) && !repeats_name) {
        struct tool_call begun = {json_integer_value(index), g_string_new(json_string_value(name)),
                                  g_string_new(NULL)};
        g_array_append_val(self->calls, begun);
        call = &g_array_index(self->calls, struct tool_call, self->calls->len - 1);
    }
    if (call)
        json_append_text(call->arguments, arguments);
}

static void read_tool_calls(event_stream *self, const json_t *event) {
    size_t index;
    const json_t *piece;
    json_array_foreach (json_at(event, "choices.0.delta.tool_calls"), index, piece)
        add_to_call(self, json_object_get(piece, "index"), json_at(piece, "function.name"),
                    json_at(piece, "function.arguments"));
    const json_t *block = json_object_get(event, "index");
    if (g_strcmp0(json_text_at(event, "content_block.type"), "tool_use") == 0)
        add_to_call(self, block, json_at(event, "content_block.name"), NULL);
    else if (block)
        add_to_call(self, block, NULL, json_at(event, "delta.partial_json"));
}

static void read_texts(event_stream *self, const json_t *event) {
    const json_t *choice = json_at(event, "choices.0"), *delta = json_object_get(choice, "delta");
    size_t before = self->texts.text->len;
    reply_read_message(delta, &self->texts);
    /* Some servers send a chat's text under the completions' name too. */
    if (self->texts.text->len == before)
        reply_read_block(json_object_get(choice, "text"), &self->texts);
    if (json_object_size(json_object_get(choice, "message"))) {
        json_decref(self->message);
        self->message = json_incref(json_object_get(choice, "message"));
    }
    const json_t *refusal = json_object_get(delta, "refusal");
    if (json_is_string(refusal))
        json_append_text(self->refusal, refusal);
    reply_read_block(json_object_get(event, "content_block"), &self->texts);
    reply_read_block(json_object_get(event, "delta"), &self->texts);
}

static void read_event(event_stream *self, const json_t *event) {
    read_texts(self, event);
    read_tool_calls(self, event);
    keep_first(&self->model, json_object_get(event, "model"));
    keep_first(&self->model, json_at(event, "message.model"));
    keep_first(&self->fingerprint, json_object_get(event, "system_fingerprint"));
    const json_t *delta = json_object_get(event, "delta");
    const char *word = reply_finish_word(delta ? delta : event);
    struct finish_reason reason = finish_reason_find(word);
    /* A failure may be reported after the model has ended. */
    if (reason.ending != ENDING_NONE && (!self->finish_reason || reason.error)) {
        json_decref(self->finish_reason);
        self->finish_reason = json_string(word);
    }
    merge_usage(self, json_at(event, "message.usage"));
    merge_usage(self, json_object_get(event, "usage"));
    self->error = json_deep_copy(reply_error(event));
}

static void end_event(event_stream *self) {
    if (self->data->len > 1 && !self->error && strcmp(self->data->str, "[DONE]\n") != 0) {
        g_autoptr(json_t) event = reply_parse(self->data->str, self->data->len);
        if (event)
            read_event(self, event);
        else if (!self->finish_reason)
            self->error = json_string("the stream holds an event that is not JSON");
    }
    g_string_truncate(self->data, 0);
}

static void end_line(event_stream *self) {
    GString *line = self->line;
    if (g_str_has_prefix(line->str, BYTE_ORDER_MARK))
        g_string_erase(line, 0, strlen(BYTE_ORDER_MARK));
    if (!line->len) {
        end_event(self);
    } else if (g_str_has_prefix(line->str, "data:")) {
        size_t start = strlen("data:") + (line->str[strlen("data:")] == ' ');
        g_string_append_len(self->data, line->str + start, (gssize)(line->len - start));
        g_string_append_c(self->data, '\n');
    }
    g_string_truncate(self->line, 0);
}

void event_stream_feed(event_stream *self, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != '\r' && bytes[i] != '\n')
            g_string_append_c(self->line, bytes[i]);
        else if (bytes[i] == '\r' || !self->after_return)
            end_line(self);
        self->after_return = bytes[i] == '\r';
    }
}

bool event_stream_ended(const event_stream *self) {
    return self->finish_reason;
}

json_t *event_stream_finish(event_stream *self) {
    /* Some servers leave out the blank line after the last event. */
    end_line(self);
    end_event(self);
    if (!self->error && !self->finish_reason)
        self->error = json_string("the stream ended before the reply did");
    if (self->error)
        return json_pack("{sO}", "error", self->error);
    if (!self->texts.text->len && !self->texts.thinking->len)
        reply_read_message(self->message, &self->texts);
    json_t *calls = self->calls->len ? json_array() : NULL;
    for (guint i = 0; i < self->calls->len; i++) {
        const struct tool_call *call = &g_array_index(self->calls, struct tool_call, i);
        json_array_append_new(calls,
                              json_pack("{s{ss ss%}}", "function", "name", call->name->str,
                                        "arguments", call->arguments->str, call->arguments->len));
    }
    const GString *text = self->texts.text, *thinking = self->texts.thinking;
    json_t *blocks = json_pack("[{ss%}]", "text", text->str, text->len);
    if (thinking->len || self->texts.thought)
        json_array_append_new(blocks, json_pack("{ss ss%}", "type", "thinking", "thinking",
                                                thinking->str, thinking->len));
    json_t *message = json_pack("{so ss% so*}", "content", blocks, "refusal", self->refusal->str,
                                self->refusal->len, "tool_calls", calls);
    return json_pack("{s[{so sO}] sO* sO* sO*}", "choices", "message", message, "finish_reason",
                     self->finish_reason, "usage", self->usage, "model", self->model,
                     "system_fingerprint", self->fingerprint);
}
