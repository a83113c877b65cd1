#include "score/embedding/embedder.h"

#include "model/pass/pass.h"
#include "model/request_digest.h"

#include <pthread.h>

/* Well within what providers take in one request, which is counted in texts and in tokens. */
enum { BATCH_TEXTS = 32, BATCH_BYTES = 64 << 10 };

/* What is known of one text. */
struct entry {
    guint64 digest;        /* first, for the table */
    const output_log *log; /* NULL until it has a line */
    struct log_place place;
    const pass *used_by; /* the last run that counted it, asked for it or failed to get it */
    bool failed;
};

/* Some of `asked`. */
struct span {
    size_t first, count;
};

struct embedder {
    const endpoint *target;
    const struct scorer_context *context;
    guint64 settings;
    pthread_mutex_t lock; /* one batch of samples at a time, so that none asks what another does */
    GHashTable *entries;
    GPtrArray *logs, *passes; /* of each run so far; the last are this one's */
    GPtrArray *asked;         /* struct embedded, of the batch */
    GArray *unsent;           /* struct span */
    GError *error;
};

static void *last_of(const GPtrArray *list) {
    return list->pdata[list->len - 1];
}

static struct entry *entry_at(embedder *self, guint64 digest) {
    struct entry *found = g_hash_table_lookup(self->entries, &digest);
    if (!found) {
        found = g_memdup2(&(struct entry){digest}, sizeof *found);
        g_hash_table_add(self->entries, found);
    }
    return found;
}

static struct entry *entry_of(embedder *self, const struct embedded *text) {
    return entry_at(self, request_digest(self->settings, text->text, NULL));
}

static bool store_line(embedder *self, const struct embedded *text, const value *content,
                       arena *memory, GError **error) {
    struct entry *entry = entry_of(self, text);
    struct log_line line = {.id = item_name(text->sample->item, memory),
                            .key.sample = text->sample->number,
                            .item_digest = text->sample->item->digest,
                            .request_digest = entry->digest,
                            .content = value_with(memory, content, "sent", text->text)};
    entry->log = last_of(self->logs);
    entry->failed = value_get(content, "error");
    return output_log_append(last_of(self->logs), &line, &entry->place, error);
}

/* ---- One request ---------------------------------------------------------------------------- */

struct request {
    struct exchange exchange;
    embedder *owner;
    struct span span;
};

/* The key carries the span to `store_reply`. */
static struct output_key key_of(const embedder *self, struct span span) {
    const struct embedded *first = self->asked->pdata[span.first];
    return (struct output_key){first->sample->item->position, span.first, span.count};
}

static json_t *compose(struct exchange *exchange, enum route *route G_GNUC_UNUSED) {
    const struct request *self = (struct request *)exchange;
    const endpoint *target = self->owner->target;
    json_t *input = json_array();
    for (size_t i = 0; i < self->span.count; i++) {
        const struct embedded *each = self->owner->asked->pdata[self->span.first + i];
        json_array_append_new(input, value_to_json(each->text));
    }
    json_t *body = json_pack("{ss so}", "model", target->options.model, "input", input);
    body_extend(body, target->extra_body);
    return body;
}

static bool receive(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    json_t *vectors = vectors_from_reply(reply, ((struct request *)exchange)->span.count, fault);
    if (!vectors)
        return false;
    const json_t *tokens = json_at(reply, "usage.prompt_tokens");
    json_t *usage = json_is_integer(tokens)
                        ? json_pack("{sO si}", "input_tokens", tokens, "output_tokens", 0)
                        : NULL;
    exchange->fields = json_pack("{so so* ss*}", "vectors", vectors, "usage", usage, "served_model",
                                 json_text_at(reply, "model"));
    return false;
}

/* One text that is refused must not take the others with it, so the batch is halved. */
static bool adapt(struct exchange *exchange, const struct fault *fault) {
    struct request *self = (struct request *)exchange;
    if (!fault_is_final(fault) || fault->kind >= FAULT_KEY || self->span.count < 2)
        return false;
    struct span rest = {self->span.first + self->span.count / 2, (self->span.count + 1) / 2};
    g_array_append_val(self->owner->unsent, rest);
    self->span.count -= rest.count;
    exchange->key = key_of(self->owner, self->span);
    return true;
}

static bool ask_next(void *context, pass *work, GError **error G_GNUC_UNUSED) {
    static const struct exchange_type type = {compose, receive, adapt};
    embedder *self = context;
    if (!self->unsent->len)
        return false;
    struct span span = g_array_index(self->unsent, struct span, self->unsent->len - 1);
    g_array_set_size(self->unsent, self->unsent->len - 1);
    struct request *made = exchange_new(sizeof *made, &type, key_of(self, span));
    made->owner = self;
    made->span = span;
    pass_add(work, &made->exchange);
    return true;
}

static enum output_state request_state(void *context, struct output_key key) {
    embedder *self = context;
    return entry_of(self, self->asked->pdata[key.sample])->failed ? OUTPUT_FAILED : OUTPUT_LACKING;
}

/* A line for each text. The first has the request's tokens. */
static bool store_reply(void *context, struct output_key key, const value *content, arena *memory,
                        GError **error) {
    static const char *const shared[] = {"error", "served_model", "usage"};
    embedder *self = context;
    for (size_t i = 0; i < key.request; i++) {
        const value *line = NULL, *vector = value_member(value_get(content, "vectors"), i);
        for (size_t k = 0; k < G_N_ELEMENTS(shared) - (i > 0); k++)
            if (value_get(content, shared[k]))
                line = value_with(memory, line, shared[k], value_get(content, shared[k]));
        if (vector)
            line = value_with(memory, line, "embedding", vector);
        if (!store_line(self, self->asked->pdata[key.sample + i], line, memory, error))
            return false;
    }
    return true;
}

/* ---- A batch of samples --------------------------------------------------------------------- */

static void add_to_request(embedder *self, struct embedded *text, size_t *bytes) {
    GArray *spans = self->unsent;
    *bytes += text->text->size;
    if (!spans->len || *bytes > BATCH_BYTES ||
        g_array_index(spans, struct span, spans->len - 1).count == BATCH_TEXTS) {
        g_array_append_vals(spans, &(struct span){self->asked->len}, 1);
        *bytes = text->text->size;
    }
    g_array_index(spans, struct span, spans->len - 1).count++;
    g_ptr_array_add(self->asked, text);
}

/* Counts a stored vector once in each run. One from another run's log is copied, without its cost.
 */
static bool reuse(embedder *self, const struct entry *entry, const struct embedded *text,
                  GError **error) {
    g_auto(arena) memory = {0};
    struct log_line line;
    if (!output_log_read(entry->log, entry->place, &memory, &line, error))
        return false;
    bool is_own = entry->log == last_of(self->logs);
    const value *content =
        is_own ? line.content : value_with(&memory, line.content, "usage", &value_null);
    pass_reuse(last_of(self->passes), content, 1);
    return pass_expect_model(last_of(self->passes), content, error) &&
           (is_own || store_line(self, text, content, &memory, error));
}

static bool fetch(embedder *self, struct embedded *texts, size_t count, GError **error) {
    g_ptr_array_set_size(self->asked, 0);
    size_t bytes = 0;
    for (struct embedded *text = texts; text < texts + count; text++) {
        struct entry *entry = entry_of(self, text);
        if (entry->used_by == last_of(self->passes))
            continue;
        entry->used_by = last_of(self->passes);
        if (!entry->log || entry->failed)
            add_to_request(self, text, &bytes);
        else if (!reuse(self, entry, text, error))
            return false;
    }
    return !self->asked->len || pass_run_in_turn(last_of(self->passes), error);
}

static bool read_vector(embedder *self, struct embedded *text, arena *memory, GError **error) {
    const struct entry *entry = entry_of(self, text);
    g_auto(arena) scratch = {0};
    struct log_line line;
    if (!entry->log)
        return fail(error, STATUS_INCOMPLETE, "the run has stopped");
    if (!output_log_read(entry->log, entry->place, &scratch, &line, error))
        return false;
    const char *why = value_text(value_get(line.content, "error"));
    text->vector = vector_decode(value_text(value_get(line.content, "embedding")), memory);
    if (why || !text->vector.size)
        text->vector.error = arena_printf(memory, "%s", why ? why : "the stored one is damaged");
    return true;
}

bool embedder_embed(embedder *self, struct embedded *texts, size_t count, arena *memory,
                    GError **error) {
    pthread_mutex_lock(&self->lock);
    bool sound = !self->error && fetch(self, texts, count, &self->error);
    for (size_t i = 0; sound && i < count; i++)
        sound = read_vector(self, &texts[i], memory, &self->error);
    if (!sound)
        g_propagate_error(error, g_error_copy(self->error));
    pthread_mutex_unlock(&self->lock);
    return sound;
}

/* ---- A run ---------------------------------------------------------------------------------- */

static bool note_stored(void *context, const struct log_line *line, GError **error G_GNUC_UNUSED) {
    embedder *self = context;
    struct entry *entry = entry_at(self, line->request_digest);
    if (!line->failed || !entry->log)
        *entry =
            (struct entry){entry->digest, last_of(self->logs), line->place, .failed = line->failed};
    return true;
}

bool embedder_begin(embedder *self, const char *folder, GError **error) {
    /* The address counts: vectors of two models cannot be compared, whatever their names. */
    g_autoptr(json_t) description = endpoint_describe(self->target);
    g_autofree char *digest = json_digest(description);
    output_log *log = output_log_open(folder, digest, LOG_APPEND, error);
    if (!log)
        return false;
    struct pass_owner owner = {.label = "embedding",
                               .set = self->context->set,
                               .quiet = self->context->quiet,
                               .context = self,
                               .next = ask_next,
                               .state = request_state,
                               .store = store_reply};
    g_clear_error(&self->error);
    g_ptr_array_add(self->logs, log);
    g_ptr_array_add(self->passes, pass_new(self->target, &owner));
    return output_log_scan(log, note_stored, self, error);
}

bool embedder_end(embedder *self, json_t **usage, GError **error) {
    if (self->logs->len && !output_log_flush(last_of(self->logs), error))
        return false;
    if (usage) {
        *usage = pass_usage(last_of(self->passes));
        json_object_set_new(*usage, "served_models", pass_served_models(last_of(self->passes)));
    }
    return true;
}

embedder *embedder_new(const endpoint *target, const struct scorer_context *context) {
    embedder *self = g_new(embedder, 1);
    *self = (embedder){target,
                       context,
                       endpoint_digest(target, NULL),
                       PTHREAD_MUTEX_INITIALIZER,
                       g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                       g_ptr_array_new_with_free_func((GDestroyNotify)output_log_free),
                       g_ptr_array_new_with_free_func((GDestroyNotify)pass_free),
                       g_ptr_array_new(),
                       g_array_new(false, false, sizeof(struct span))};
    return self;
}

void embedder_free(embedder *self) {
    g_ptr_array_unref(self->passes);
    g_ptr_array_unref(self->logs);
    g_hash_table_unref(self->entries);
    g_ptr_array_unref(self->asked);
    g_array_unref(self->unsent);
    g_clear_error(&self->error);
    g_free(self);
}
