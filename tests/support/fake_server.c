#include "support/fake_server.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct fake_server {
    fake_handler handler;
    void *context;
    char *url;
    int listener;
    pthread_t acceptor;
    GPtrArray *connections; /* the acceptor's until it ends */
    pthread_mutex_t lock;   /* guards the rest */
    size_t arrived, active;
    json_t *requests; /* NULL when not recording */
};

struct connection {
    fake_server *server;
    int socket;
    pthread_t thread;
    gint ended;
};

bool fake_send_bytes(struct fake_call *call, const char *bytes, size_t size) {
    for (size_t left = size; left;) {
        ssize_t sent = send(call->socket, bytes, left, MSG_NOSIGNAL);
        if (sent <= 0)
            return false;
        bytes += sent;
        left -= (size_t)sent;
    }
    return true;
}

bool fake_send_raw(struct fake_call *call, const char *bytes) {
    return fake_send_bytes(call, bytes, strlen(bytes));
}

void fake_send(struct fake_call *call, int status, const char *headers, const char *body) {
    const char *type = strstr(headers, "Content-Type") ? "" : "Content-Type: application/json\r\n";
    g_autofree char *reply = g_strdup_printf("HTTP/1.1 %d -\r\n%s%sContent-Length: %zu\r\n\r\n%s",
                                             status, type, headers, strlen(body), body);
    fake_send_raw(call, reply);
}

void fake_send_json(struct fake_call *call, int status, json_t *body) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, body);
    fake_send(call, status, "", text->str);
    json_decref(body);
}

void fake_stall(struct fake_call *call) {
    char byte;
    call->hang_up = recv(call->socket, &byte, 1, 0) <= 0;
}

static bool read_more(int socket, GString *buffer) {
    char bytes[16384];
    ssize_t size = recv(socket, bytes, sizeof bytes, 0);
    g_string_append_len(buffer, bytes, MAX(size, 0));
    return size > 0;
}

static void answer(fake_server *self, struct fake_call *call) {
    pthread_mutex_lock(&self->lock);
    call->number = self->arrived++;
    self->active++;
    if (self->requests)
        json_array_append_new(self->requests,
                              json_pack("{ss ss so* sf sI}", "path", call->path, "head", call->head,
                                        "body", json_deep_copy(call->body), "seconds",
                                        (double)g_get_monotonic_time() / G_USEC_PER_SEC, "active",
                                        (json_int_t)self->active));
    pthread_mutex_unlock(&self->lock);
    self->handler(call, self->context);
    pthread_mutex_lock(&self->lock);
    self->active--;
    pthread_mutex_unlock(&self->lock);
}

static bool serve_request(const struct connection *connection, GString *buffer) {
    const char *blank;
    while (!(blank = strstr(buffer->str, "\r\n\r\n")))
        if (!read_more(connection->socket, buffer))
            return false;
    size_t head_size = (size_t)(blank - buffer->str) + 4;
    g_autofree char *head = g_strndup(buffer->str, head_size);
    const char *length = strcasestr(head, "\ncontent-length:");
    size_t body_size = length ? strtoul(strchr(length, ':') + 1, NULL, 10) : 0;
    while (buffer->len < head_size + body_size)
        if (!read_more(connection->socket, buffer))
            return false;
    const char *target = head + strcspn(head, " ") + 1;
    g_autofree char *path = g_strndup(target, strcspn(target, " "));
    g_autoptr(json_t) body = json_loadb(buffer->str + head_size, body_size, JSON_ALLOW_NUL, NULL);
    g_string_erase(buffer, 0, (gssize)(head_size + body_size));
    struct fake_call call = {
        .path = path, .head = head, .body = body, .socket = connection->socket};
    answer(connection->server, &call);
    return !call.hang_up;
}

static void *serve(void *data) {
    struct connection *connection = data;
    g_autoptr(GString) buffer = g_string_new(NULL);
    while (serve_request(connection, buffer))
        continue;
    shutdown(connection->socket, SHUT_RDWR);
    g_atomic_int_set(&connection->ended, 1);
    return NULL;
}

static void close_connection(void *data) {
    struct connection *connection = data;
    shutdown(connection->socket, SHUT_RDWR);
    pthread_join(connection->thread, NULL);
    close(connection->socket);
    g_free(connection);
}

static void *accept_all(void *data) {
    fake_server *self = data;
    for (int socket; (socket = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        for (guint i = self->connections->len; i-- > 0;)
            if (g_atomic_int_get(&((struct connection *)self->connections->pdata[i])->ended))
                g_ptr_array_remove_index_fast(self->connections, i);
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        struct connection *connection = g_new(struct connection, 1);
        *connection = (struct connection){.server = self, .socket = socket};
        if (pthread_create(&connection->thread, NULL, serve, connection) != 0)
            g_error("cannot start a thread");
        g_ptr_array_add(self->connections, connection);
    }
    return NULL;
}

fake_server *fake_server_start(fake_handler handler, void *context, bool record) {
    /* GLib's first reading of a number can fail if two threads make it at once. */
    g_ascii_strtoll("0", NULL, 10);
    fake_server *self = g_new(fake_server, 1);
    *self = (fake_server){.handler = handler,
                          .context = context,
                          .listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
                          .connections = g_ptr_array_new_with_free_func(close_connection),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .requests = record ? json_array() : NULL};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    if (bind(self->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(self->listener, SOMAXCONN) != 0 ||
        getsockname(self->listener, (struct sockaddr *)&address, &size) != 0 ||
        pthread_create(&self->acceptor, NULL, accept_all, self) != 0)
        g_error("cannot listen on a loopback port");
    self->url = g_strdup_printf("http://127.0.0.1:%d", ntohs(address.sin_port));
    return self;
}

void fake_server_stop(fake_server *self) {
    shutdown(self->listener, SHUT_RDWR);
    pthread_join(self->acceptor, NULL);
    close(self->listener);
    g_ptr_array_unref(self->connections);
    json_decref(self->requests);
    g_free(self->url);
    g_free(self);
}

const char *fake_server_url(const fake_server *self) {
    return self->url;
}

bool fake_server_serve_until_input_ends(const fake_server *self) {
    if (puts(self->url) < 0 || fflush(stdout) != 0)
        return false;
    while (getchar() != EOF)
        continue;
    return true;
}

json_t *fake_server_requests(fake_server *self) {
    pthread_mutex_lock(&self->lock);
    json_t *requests = self->requests;
    self->requests = json_array();
    pthread_mutex_unlock(&self->lock);
    return requests;
}
