#include "model/client/event_stream.h"

#include "model/dialects/reader.h"
#include "model/reply.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct event_stream {
    GString *line, *data;
    bool after_return;                 /* the LF of a CRLF may come in the next piece */
    const struct reply_reader *reader; /* once an event has shown whose it is */
    struct streamed reply;
    json_t *error;
};

event_stream *event_stream_new(size_t samples) {
    event_stream *self = g_new0(event_stream, 1);
    self->reply.samples = samples;
    self->line = g_string_new(NULL);
    self->data = g_string_new(NULL);
    return self;
}

void event_stream_free(event_stream *self) {
    g_string_free(self->line, TRUE);
    g_string_free(self->data, TRUE);
    streamed_settle(&self->reply);
    json_decref(self->reply.body);
    json_decref(self->error);
    g_free(self);
}

static void read_event(event_stream *self, json_t *event) {
    self->error = json_deep_copy(reply_error(event));
    if (!self->reader)
        self->reader = reader_of_event(event);
    if (self->reader)
        self->reader->join(&self->reply, event);
}

static void end_event(event_stream *self) {
    if (self->data->len > 1 && !self->error && strcmp(self->data->str, "[DONE]\n") != 0) {
        g_autoptr(json_t) event = reply_parse(self->data->str, self->data->len);
        if (event)
            read_event(self, event);
        else if (!self->reply.ended)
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
    return self->reply.ended;
}

json_t *event_stream_finish(event_stream *self) {
    /* Some servers leave out the blank line after the last event. */
    end_line(self);
    end_event(self);
    if (!self->error && !self->reply.ended)
        self->error = json_string("the stream ended before the reply did");
    if (self->error)
        return json_pack("{sO}", "error", self->error);
    streamed_settle(&self->reply);
    if (self->reader->complete)
        self->reader->complete(self->reply.body);
    return json_incref(self->reply.body);
}
