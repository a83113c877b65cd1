#include "model/generation/cache_marks.h"

#include "model/request_digest.h"

#include <string.h>

enum {
    MOST_MARKS = 3,      /* of the four that are allowed, so that a gateway can add its own */
    FEWEST_BYTES = 1024, /* no model caches fewer than 512 tokens */
    TOOLS = 0,
    SYSTEM = 1,
    FIRST_MESSAGE = 2,
};

struct cache_marks {
    GHashTable *counts; /* of requests, by the digest of a beginning */
};

cache_marks *cache_marks_new(void) {
    cache_marks *self = g_new(cache_marks, 1);
    self->counts = g_hash_table_new(NULL, NULL);
    return self;
}

void cache_marks_free(cache_marks *self) {
    g_hash_table_unref(self->counts);
    g_free(self);
}

/* The parts of a request are in the order in which the model reads them. */
static json_t *part_at(const json_t *body, size_t part) {
    if (part < FIRST_MESSAGE)
        return json_object_get(body, part == TOOLS ? "tools" : "system");
    return json_array_get(json_object_get(body, "messages"), part - FIRST_MESSAGE);
}

/* New: the digest of the request as far as the end of each part; NULL where no mark can go. It is
 * empty for a request that has marks of the user's. */
static GPtrArray *beginnings_of(const json_t *body) {
    GPtrArray *digests = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    guint64 digest = 0;
    for (size_t part = 0, bytes = 0; part < FIRST_MESSAGE || part_at(body, part); part++) {
        g_string_printf(text, "%" G_GUINT64_FORMAT, digest);
        /* A change in these makes the provider read the messages again. */
        if (part == FIRST_MESSAGE) {
            json_append_text(text, json_object_get(body, "tool_choice"));
            json_append_text(text, json_object_get(body, "output_config"));
        }
        size_t before = text->len;
        json_append_text(text, part_at(body, part));
        if (strstr(text->str, "\"cache_control\":")) {
            g_ptr_array_set_size(digests, 0);
            break;
        }
        bytes += text->len - before;
        digest = text_digest(text->str, text->len);
        bool can_mark = text->len > before && bytes >= FEWEST_BYTES;
        g_ptr_array_add(digests, can_mark ? GSIZE_TO_POINTER(digest) : NULL);
    }
    return digests;
}

static size_t count_of(const cache_marks *self, const void *digest) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(self->counts, digest));
}

void cache_marks_note(cache_marks *self, const json_t *body, size_t times) {
    g_autoptr(GPtrArray) digests = beginnings_of(body);
    for (guint i = 0; i < digests->len; i++)
        if (digests->pdata[i])
            g_hash_table_insert(self->counts, digests->pdata[i],
                                GSIZE_TO_POINTER(count_of(self, digests->pdata[i]) + times));
}

/* Marks the last of a member's blocks. A text is short for one block. */
static void mark(json_t *holder, const char *key) {
    json_t *given = json_object_get(holder, key);
    json_t *blocks = json_is_string(given) ? json_pack("[{ss sO}]", "type", "text", "text", given)
                                           : json_deep_copy(given);
    json_object_set_new(json_at(blocks, "-1"), "cache_control",
                        json_pack("{ss}", "type", "ephemeral"));
    json_object_set_new(holder, key, blocks);
}

static void mark_part(json_t *body, size_t part) {
    if (part < FIRST_MESSAGE) {
        mark(body, part == TOOLS ? "tools" : "system");
        return;
    }
    json_t *messages = json_copy(json_object_get(body, "messages"));
    json_t *message = json_copy(part_at(body, part));
    mark(message, "content");
    json_array_set_new(messages, part - FIRST_MESSAGE, message);
    json_object_set_new(body, "messages", messages);
}

void cache_marks_apply(const cache_marks *self, json_t *body) {
    g_autoptr(GPtrArray) digests = beginnings_of(body);
    size_t sharers = 1, marks = 0;
    for (guint part = digests->len; part-- > 0 && marks < MOST_MARKS;) {
        if (count_of(self, digests->pdata[part]) <= sharers)
            continue;
        sharers = count_of(self, digests->pdata[part]);
        mark_part(body, part);
        marks++;
    }
}
