/* Server-sent events in any dialect, joined into one reply. */
#pragma once

#include "base/json.h"

typedef struct event_stream event_stream;

/* `samples` is the request's `n`, or 0. */
event_stream *event_stream_new(size_t samples);
void event_stream_free(event_stream *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(event_stream, event_stream_free)

/* The bytes may be split anywhere. */
void event_stream_feed(event_stream *self, const char *bytes, size_t size);

/* Whether it has given the reason why the reply ended. */
bool event_stream_ended(const event_stream *self);

/* New: the body of a reply that says the same, or an error body when the stream carried an
 * error, held an unreadable event or ended with no finish reason. */
json_t *event_stream_finish(event_stream *self);
