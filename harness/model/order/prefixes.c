#include "model/order/prefixes.h"

#include <string.h>

/* The last depth is the whole prompt. */
enum { SHORTEST_BYTES = 256, DEPTHS = 9 };

struct prompt_digests {
    size_t position, bytes;
    guint32 at[DEPTHS]; /* a prompt that ends before a depth has its whole digest there */
};

struct prefixes {
    GArray *prompts; /* struct prompt_digests, of those that are long enough to matter */
    GString *text;
};

prefixes *prefixes_new(void) {
    prefixes *self = g_new(prefixes, 1);
    *self =
        (prefixes){g_array_new(FALSE, FALSE, sizeof(struct prompt_digests)), g_string_new(NULL)};
    return self;
}

void prefixes_free(prefixes *self) {
    g_array_unref(self->prompts);
    g_string_free(self->text, TRUE);
    g_free(self);
}

static size_t bytes_at(size_t depth, size_t whole) {
    return depth + 1 < DEPTHS ? MIN((size_t)SHORTEST_BYTES << depth, whole) : whole;
}

/* Two prompts that are wrongly taken to be alike cost only a little time. */
static guint64 mix(guint64 digest, const char *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof digest) {
        guint64 word = 0;
        memcpy(&word, bytes + at, MIN(sizeof word, size - at));
        digest = (digest ^ word) * 0x9E3779B97F4A7C15;
        digest ^= digest >> 32;
    }
    return digest;
}

void prefixes_note(prefixes *self, size_t position, const value *tools, const value *sent) {
    GString *text = g_string_truncate(self->text, 0);
    if (tools)
        value_append_json(text, tools);
    value_append_json(text, sent);
    if (text->len < SHORTEST_BYTES)
        return;
    struct prompt_digests made = {position, text->len};
    guint64 digest = 0;
    for (size_t depth = 0, from = 0; depth < DEPTHS; from = bytes_at(depth++, text->len)) {
        digest = mix(digest, text->str + from, bytes_at(depth, text->len) - from);
        made.at[depth] = (guint32)digest;
    }
    g_array_append_val(self->prompts, made);
}

/* ---- Grouping ------------------------------------------------------------------------------- */

/* Replaces each digest with the index of the first prompt that has it. */
static void rank(GArray *prompts) {
    for (size_t depth = 0; depth < DEPTHS; depth++) {
        g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < prompts->len; i++) {
            guint32 *at = &g_array_index(prompts, struct prompt_digests, i).at[depth];
            void *digest = GUINT_TO_POINTER(*at);
            if (!g_hash_table_contains(firsts, digest))
                g_hash_table_insert(firsts, digest, GUINT_TO_POINTER(i));
            *at = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, digest));
        }
    }
}

static int by_ranks(const void *left, const void *right) {
    const struct prompt_digests *a = left, *b = right;
    for (size_t depth = 0; depth < DEPTHS; depth++)
        if (a->at[depth] != b->at[depth])
            return a->at[depth] < b->at[depth] ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

/* What begins one way, at one depth. */
struct branch {
    guint32 requests;
    guint32 family; /* one more than its index, once it has one */
};

static struct branch *branch_of(struct branch *branches, const struct prompt_digests *prompt,
                                size_t depth) {
    return &branches[(size_t)prompt->at[depth] * DEPTHS + depth];
}

/* The greatest depth that so many requests share with the prompt, or DEPTHS. */
static size_t shared_depth(struct branch *branches, const struct prompt_digests *prompt,
                           size_t requests) {
    for (size_t depth = DEPTHS; depth-- > 0;)
        if (branch_of(branches, prompt, depth)->requests >= requests)
            return depth;
    return DEPTHS;
}

static void family_clear(void *self) {
    g_array_unref(((struct family *)self)->positions);
}

static struct family *add_family(GArray *families, size_t prefix_bytes, size_t eldest) {
    struct family made = {g_array_new(FALSE, FALSE, sizeof(size_t)), 0, prefix_bytes, 0, eldest};
    g_array_append_val(families, made);
    return &g_array_index(families, struct family, families->len - 1);
}

/* Marks the items that it places. */
static void place_sharers(GArray *prompts, const guint32 *requests, size_t enough, GArray *families,
                          GHashTable *placed) {
    g_autofree struct branch *branches = g_new0(struct branch, ((size_t)prompts->len + 1) * DEPTHS);
    struct prompt_digests *all = (struct prompt_digests *)prompts->data;
    rank(prompts);
    g_array_sort(prompts, by_ranks);
    for (guint i = 0; i < prompts->len; i++)
        for (size_t depth = 0; depth < DEPTHS; depth++)
            branch_of(branches, &all[i], depth)->requests += requests[all[i].position];
    for (size_t i = 0, eldest = 0; i < prompts->len; i++) {
        if (i == 0 || all[i].at[0] != all[i - 1].at[0])
            eldest = families->len;
        size_t depth = shared_depth(branches, &all[i], enough);
        if (depth == DEPTHS && (depth = shared_depth(branches, &all[i], 2)) == DEPTHS)
            continue;
        struct branch *branch = branch_of(branches, &all[i], depth);
        if (!branch->family) {
            add_family(families, bytes_at(MIN(depth + 1, DEPTHS - 1), all[i].bytes), eldest);
            branch->family = families->len;
        }
        struct family *family = &g_array_index(families, struct family, branch->family - 1);
        g_array_append_val(family->positions, all[i].position);
        family->requests += requests[all[i].position];
        family->prefix_bytes = MIN(family->prefix_bytes, all[i].bytes);
        family->own_bytes += all[i].bytes;
        g_hash_table_add(placed, GSIZE_TO_POINTER(all[i].position));
    }
    for (guint i = 0; i < families->len; i++) {
        struct family *family = &g_array_index(families, struct family, i);
        family->own_bytes -= family->prefix_bytes * family->positions->len;
    }
}

GArray *prefixes_group(const prefixes *self, const GArray *chosen, const guint32 *requests,
                       size_t enough) {
    GArray *families = g_array_new(FALSE, FALSE, sizeof(struct family));
    g_array_set_clear_func(families, family_clear);
    g_autoptr(GArray) prompts = g_array_new(FALSE, FALSE, sizeof(struct prompt_digests));
    for (guint i = 0; i < self->prompts->len; i++) {
        const struct prompt_digests *each = &g_array_index(self->prompts, struct prompt_digests, i);
        if (requests[each->position])
            g_array_append_vals(prompts, each, 1);
    }
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    place_sharers(prompts, requests, enough, families, placed);
    struct family *rest = add_family(families, 0, families->len);
    for (guint i = 0; i < chosen->len; i++) {
        size_t position = g_array_index(chosen, size_t, i);
        if (!requests[position] || g_hash_table_contains(placed, GSIZE_TO_POINTER(position)))
            continue;
        g_array_append_val(rest->positions, position);
        rest->requests += requests[position];
    }
    return families;
}
