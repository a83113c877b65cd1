#include "base/line_link.h"

#include "base/file.h"
#include "base/limits.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>

enum {
    READ_BYTES = 64 << 10,
    UNSENT_BYTES = 1 << 20,
    /* Input that stops within a line has filled the pipe, and its writer is about to go on. */
    REFILL_MILLISECONDS = 20,
};

struct line_link {
    GString *input;
    size_t taken;    /* of `input`: given out already */
    size_t searched; /* of what follows that: known to hold no line end */
    size_t number;
    bool overlong; /* the start of the line being read has been dropped */
    bool ended, unread;
    GArray *arrivals;

    GString *unsent; /* from `sent` on; the spool's bytes come after these */
    size_t sent;
    int spool;
    off_t spooled, unspooled;
};

line_link *line_link_new(void) {
    line_link *self = g_new(line_link, 1);
    *self = (line_link){.input = g_string_new(NULL),
                        .arrivals = g_array_new(false, false, sizeof(struct arrival)),
                        .unsent = g_string_new(NULL),
                        .spool = -1};
    return self;
}

void line_link_free(line_link *self) {
    if (self->spool >= 0)
        close(self->spool);
    g_string_free(self->input, TRUE);
    g_string_free(self->unsent, TRUE);
    g_array_unref(self->arrivals);
    g_free(self);
}

/* ---- Writing -------------------------------------------------------------------------------- */

static bool has_unsent(const line_link *self) {
    return self->unsent->len > 0 && !self->unread;
}

static bool unspool(line_link *self, GError **error) {
    size_t size = (size_t)MIN(self->spooled - self->unspooled, UNSENT_BYTES);
    g_string_set_size(self->unsent, size);
    self->sent = 0;
    if (size && pread(self->spool, self->unsent->str, size, self->unspooled) != (ssize_t)size)
        return fail_errno(error, STATUS_FAILURE, "read", "a temporary file");
    self->unspooled += (off_t)size;
    if (size && self->unspooled == self->spooled) {
        close(self->spool);
        self->spool = -1;
        self->spooled = self->unspooled = 0;
    }
    return true;
}

/* A pipe that is ready takes PIPE_BUF bytes at once. O_NONBLOCK would take more, but would change
 * the stream for every other process that shares it. */
static bool write_what_fits(line_link *self, GError **error) {
    while (has_unsent(self) && poll(&(struct pollfd){STDOUT_FILENO, POLLOUT}, 1, 0) == 1) {
        ssize_t count = write(STDOUT_FILENO, self->unsent->str + self->sent,
                              MIN(self->unsent->len - self->sent, PIPE_BUF));
        self->unread = count < 0 && errno == EPIPE;
        if (count < 0 && errno != EPIPE && errno != EINTR && errno != EAGAIN)
            return fail_errno(error, STATUS_FAILURE, "write", "standard output");
        self->sent += (size_t)MAX(count, 0);
        if (self->sent == self->unsent->len && !unspool(self, error))
            return false;
    }
    return true;
}

bool line_link_send(line_link *self, const GString *lines, GError **error) {
    if (self->spool < 0 && self->unsent->len < UNSENT_BYTES) {
        g_string_append_len(self->unsent, lines->str, (gssize)lines->len);
    } else {
        if (self->spool < 0)
            self->spool = file_open_spool();
        if (self->spool < 0 || !file_write_all(self->spool, lines->str, lines->len))
            return fail_errno(error, STATUS_FAILURE, "write", "a temporary file");
        self->spooled += (off_t)lines->len;
    }
    return write_what_fits(self, error);
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* Waits up to `patience` milliseconds, or for -1 until either stream is ready, and serves both.
 * Sets *came to whether input did. */
static bool serve_streams(line_link *self, int patience, bool *came, GError **error) {
    struct pollfd streams[] = {{self->ended ? -1 : STDIN_FILENO, POLLIN},
                               {has_unsent(self) ? STDOUT_FILENO : -1, POLLOUT}};
    *came = poll(streams, 2, patience) > 0 && streams[0].revents;
    if (*came) {
        size_t size = self->input->len;
        g_string_set_size(self->input, size + READ_BYTES);
        ssize_t count = read(STDIN_FILENO, self->input->str + size, READ_BYTES);
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return fail_errno(error, STATUS_FAILURE, "read", "standard input");
        g_string_truncate(self->input, size + (size_t)MAX(count, 0));
        self->ended = count == 0;
        if (self->ended && (size || self->overlong))
            g_string_append_c(self->input, '\n');
    }
    return write_what_fits(self, error);
}

static bool has_line(line_link *self) {
    GString *input = self->input;
    size_t from = self->taken + self->searched;
    const char *end = memchr(input->str + from, '\n', input->len - from);
    self->searched = (end ? (size_t)(end - input->str) : input->len) - self->taken;
    return end;
}

/* Reads until there is a line, and then what else is ready. */
static bool gather(line_link *self, size_t bytes, GError **error) {
    GString *input = self->input;
    if (has_line(self))
        return true;
    g_string_erase(input, 0, (gssize)self->taken);
    self->taken = 0;
    bool came = true;
    while (!has_line(self) && !self->unread && (!self->ended || has_unsent(self))) {
        if (input->len > LIMIT_ROW_BYTES) {
            self->overlong = true;
            self->searched = g_string_truncate(input, 0)->len;
        }
        if (!serve_streams(self, -1, &came, error))
            return false;
    }
    while (came && input->len && input->len < bytes && !self->ended)
        if (!serve_streams(self, input->str[input->len - 1] == '\n' ? 0 : REFILL_MILLISECONDS,
                           &came, error))
            return false;
    return true;
}

static void take_line(line_link *self) {
    struct arrival line = {{self->input->str + self->taken, self->searched}, ++self->number};
    self->taken += self->searched + 1;
    self->searched = 0;
    if (line.number == 1 && g_str_has_prefix(line.text.data, "\xEF\xBB\xBF"))
        line.text = (tm_text){line.text.data + 3, line.text.size - 3};
    if (self->overlong || line.text.size > LIMIT_ROW_BYTES)
        line.text = (tm_text){0};
    self->overlong = false;
    if (!line.text.data || strspn(line.text.data, " \t\r") < line.text.size)
        g_array_append_val(self->arrivals, line);
}

const GArray *line_link_receive(line_link *self, size_t most, size_t bytes, GError **error) {
    g_array_set_size(self->arrivals, 0);
    while (self->arrivals->len == 0) {
        if (!gather(self, bytes, error))
            return NULL;
        if (self->unread || !has_line(self))
            break;
        while (self->arrivals->len < most && has_line(self))
            take_line(self);
    }
    return self->arrivals;
}
