#include "model/logprobs/windows.h"

#include "model/logprobs/echo.h"

#include <string.h>

enum {
    SMALLEST_PIECE_BYTES = 256,
    LONGEST_LOST_TOKEN = 16, /* bytes that a token which cannot be spelt may stand for */
};

/* Finds a text's tokens, and then asks for its windows. */
struct cutting {
    struct exchange exchange;
    const struct probe *probe;
    const struct sampling *sampling;
    pass *work;
    json_t *text;
    /* Without a tokeniser, the text is echoed piece by piece to see where its tokens begin. */
    GArray *starts; /* size_t; the first stands for the lead */
    size_t measured;
};

/* New: struct span, in tokens, for a sequence whose first `lead` are not scored. */
static GArray *cut_windows(size_t tokens, size_t lead, const struct sampling *sampling) {
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(struct span));
    size_t held = sampling->window + 1;
    for (size_t cut = lead, end; cut < tokens; cut = end) {
        end = MIN(tokens, cut == lead ? MAX(held, lead + 1) : cut + sampling->stride);
        struct span span = {.from = end > held ? end - held : 0, .cut = cut, .end = end};
        g_array_append_val(spans, span);
    }
    return spans;
}

static void store_nothing(pass *work, struct output_key key) {
    g_autoptr(json_t) fields = json_pack("{s[]}", field_name(TM_LOGPROBS));
    pass_store(work, key, fields);
}

/* `starts` turns tokens into bytes when `whole` is a string. */
static void add_windows(const struct cutting *self, json_t *whole, const GArray *spans) {
    struct output_key key = self->exchange.key;
    key.requests = spans->len;
    if (!spans->len)
        store_nothing(self->work, key);
    for (key.request = 0; key.request < key.requests; key.request++) {
        struct span span = g_array_index(spans, struct span, key.request);
        span.whole = whole;
        if (json_is_string(whole)) {
            const size_t *starts = (size_t *)self->starts->data;
            span = (struct span){whole, starts[span.from], starts[span.cut], starts[span.end]};
        }
        if (!pass_lacks(self->work, key))
            continue;
        if (span.cut == span.end)
            store_nothing(self->work, key);
        else
            pass_add(self->work, span_ask(self->probe, span, key));
    }
}

/* ---- With a tokeniser ----------------------------------------------------------------------- */

static json_t *compose_tokenize(struct exchange *exchange, enum route *route) {
    const struct cutting *self = (struct cutting *)exchange;
    *route = ROUTE_TOKENIZE;
    return tokenize_request(self->probe->target, self->text, false);
}

static bool receive_tokens(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    const struct cutting *self = (struct cutting *)exchange;
    g_autoptr(json_t) ids = tokenize_reply(reply);
    if (!json_array_size(ids)) {
        fault_set(fault, FAULT_PASSING, "the reply from /tokenize holds no tokens");
        return false;
    }
    g_autoptr(json_t) whole = json_copy(self->probe->lead_ids);
    json_array_extend(whole, ids);
    g_autoptr(GArray) spans =
        cut_windows(json_array_size(whole), json_array_size(self->probe->lead_ids), self->sampling);
    add_windows(self, whole, spans);
    return false;
}

/* ---- Without one ---------------------------------------------------------------------------- */

static size_t character_start(const char *text, size_t offset) {
    while ((text[offset] & 0xC0) == 0x80)
        offset--;
    return offset;
}

/* A token is at least a byte, so a piece this long fits the model. It ends before a space where it
 * can, since tokens seldom cross there. */
static size_t piece_end(const struct cutting *self) {
    const char *text = json_string_value(self->text);
    size_t most = MAX(self->sampling->window, SMALLEST_PIECE_BYTES);
    if (json_string_length(self->text) - self->measured <= most)
        return json_string_length(self->text);
    size_t limit = self->measured + most;
    for (size_t end = limit; end > limit - most / 2; end--)
        if (text[end] == ' ' && !g_ascii_isspace(text[end - 1]))
            return end;
    return character_start(text, limit);
}

static json_t *compose_piece(struct exchange *exchange, enum route *route G_GNUC_UNUSED) {
    const struct cutting *self = (struct cutting *)exchange;
    g_autoptr(json_t) piece =
        json_pack("s+%", self->probe->start, json_string_value(self->text) + self->measured,
                  piece_end(self) - self->measured);
    return echo_request(self->probe->target, piece);
}

static void add_start(struct cutting *self, size_t offset) {
    size_t previous = g_array_index(self->starts, size_t, self->starts->len - 1);
    size_t start = self->starts->len == 1 ? 0 : MAX(offset, previous);
    g_array_append_val(self->starts, start);
}

/* Follows the tokens through the piece. Those that split a character are garbled in the reply, and
 * are taken to be a byte each until one is recognised again. */
static void note_starts(struct cutting *self, const struct echo *echo, size_t end) {
    const char *text = json_string_value(self->text);
    size_t at = self->measured, lost = 0;
    for (size_t entry = 0; entry < echo->prompt_entries; entry++) {
        const char *token = echo_token(echo, entry);
        size_t size = token ? strlen(token) : 0;
        size_t reach = MIN(end - at, size + lost * LONGEST_LOST_TOKEN);
        const char *found = size ? memmem(text + at, reach, token, size) : NULL;
        if (found) {
            add_start(self, (size_t)(found - text));
            at = (size_t)(found - text) + size;
            lost = 0;
        } else {
            add_start(self, character_start(text, MIN(at + lost, end)));
            lost++;
        }
    }
    self->measured = end;
}

static bool receive_piece(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    struct cutting *self = (struct cutting *)exchange;
    struct echo echo = echo_read(reply);
    if (!echo_covers(echo.prompt_entries, 1, fault))
        return false;
    note_starts(self, &echo, piece_end(self));
    if (self->measured < json_string_length(self->text))
        return true;
    g_autoptr(GArray) spans = cut_windows(self->starts->len, 1, self->sampling);
    g_array_append_val(self->starts, self->measured);
    add_windows(self, self->text, spans);
    return false;
}

static void clear(struct exchange *exchange) {
    struct cutting *self = (struct cutting *)exchange;
    json_decref(self->text);
    g_array_unref(self->starts);
}

void windows_ask(const struct probe *probe, const struct sampling *sampling, pass *work,
                 struct output_key key, json_t *text) {
    static const struct exchange_type by_ids = {compose_tokenize, receive_tokens, NULL, clear};
    static const struct exchange_type by_pieces = {compose_piece, receive_piece, NULL, clear};
    size_t size = json_string_length(text);
    bool as_text = probe->method == BY_ECHOED_TEXT;
    if (!size) {
        store_nothing(work, key);
        return;
    }
    if (as_text && size <= sampling->window) {
        pass_add(work, span_ask(probe, (struct span){.whole = text, .end = size}, key));
        return;
    }
    /* A failure to cut the text is stored under the first window that is lacking. */
    while (!pass_lacks(work, key))
        key.request++;
    key.requests = key.request + 1;
    struct cutting *self = exchange_new(sizeof *self, as_text ? &by_pieces : &by_ids, key);
    self->probe = probe;
    self->sampling = sampling;
    self->work = work;
    self->text = json_incref(text);
    self->starts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(size_t)), 1);
    pass_add(work, &self->exchange);
}
