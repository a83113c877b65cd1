/* A small HTTP server on a loopback port, with a thread for each connection. */
#pragma once

#include "base/json.h"

typedef struct fake_server fake_server;

struct fake_call {
    const char *path; /* with its query */
    const char *head; /* the request line and headers */
    json_t *body;     /* NULL when there is none */
    size_t number;    /* from 0, in order of arrival */
    int socket;
    bool hang_up; /* set it to close the connection afterwards */
};

/* Called on several threads at once. */
typedef void (*fake_handler)(struct fake_call *call, void *context);

/* With `record`, it keeps every request for fake_server_requests. */
fake_server *fake_server_start(fake_handler handler, void *context, bool record);
void fake_server_stop(fake_server *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fake_server, fake_server_stop)

/* "http://127.0.0.1:PORT" */
const char *fake_server_url(const fake_server *self);

/* For a program: prints that address, and waits for standard input to close. */
bool fake_server_serve_until_input_ends(const fake_server *self);

/* New: {path, head, body, seconds, active} for each request since the last call. `active` is how
 * many were being answered at its arrival, itself included. */
json_t *fake_server_requests(fake_server *self);

/* `headers` is "" or whole lines. The second takes the body. */
void fake_send(struct fake_call *call, int status, const char *headers, const char *body);
void fake_send_json(struct fake_call *call, int status, json_t *body);

/* Each returns false once the client has gone. */
bool fake_send_bytes(struct fake_call *call, const char *bytes, size_t size);
bool fake_send_raw(struct fake_call *call, const char *bytes);

/* Says nothing until the client gives up. */
void fake_stall(struct fake_call *call);
