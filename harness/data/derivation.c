#include "data/derivation.h"

#include "base/digest.h"
#include "base/lock.h"
#include "base/terminal.h"
#include "data/jq_programs.h"

enum { SHOWN_CHARACTERS = 200, REMEMBERED_BYTES = 64 << 20 };

/* The derived fields of one record. */
struct remembered {
    guint8 digest[DIGEST_BYTES]; /* of the record and its origin */
    const value *fields[];
};

struct derivation {
    struct expressions source;
    jq_programs *programs; /* one for each expression; NULL without any */
    joined_rows *joined;

    /* A run reads each record several times, and jq takes far longer than that reading. */
    pthread_mutex_t lock; /* for what follows */
    GHashTable *remembered;
    arena memory;
    size_t bytes;
};

static guint hash_remembered(const void *entry) {
    guint hash;
    memcpy(&hash, entry, sizeof hash);
    return hash;
}

static gboolean same_remembered(const void *a, const void *b) {
    return memcmp(a, b, DIGEST_BYTES) == 0;
}

static const char *describe(const struct expression *self, arena *memory) {
    if (self->field)
        return arena_printf(memory, "the derived field '%s'", self->field);
    return self->option ? self->option : "`where`";
}

derivation *derivation_new(struct expressions source, joined_rows *joined, GError **error) {
    g_auto(arena) memory = {0};
    size_t count = source.fields + source.filters, faulty = 0;
    const char **texts = arena_new(&memory, const char *, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = source.list[i].text;
    jq_programs *programs = count ? jq_programs_new(texts, count, true, &faulty, error) : NULL;
    if (count && !programs) {
        g_clear_pointer(&joined, joined_rows_free);
        g_prefix_error(error, "%s is not valid jq: ", describe(&source.list[faulty], &memory));
        place_locate(source.list[faulty].place, error);
        return NULL;
    }
    derivation *self = g_new(derivation, 1);
    *self = (derivation){source, programs, joined,
                         .remembered = g_hash_table_new(hash_remembered, same_remembered)};
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

void derivation_free(derivation *self) {
    g_clear_pointer(&self->programs, jq_programs_free);
    g_clear_pointer(&self->joined, joined_rows_free);
    g_hash_table_unref(self->remembered);
    arena_release(&self->memory);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

static const value *evaluate(derivation *self, size_t which, const value *record,
                             struct record_origin origin, arena *memory, GError **error) {
    const value *result = jq_programs_run(self->programs, which, record, origin.stem,
                                          origin.text_cells, memory, error);
    if (!result)
        g_prefix_error(error, "%s ", describe(&self->source.list[which], memory));
    return result;
}

/* New: a value as a message shows it. */
static char *show(const value *shown) {
    g_autoptr(GString) json = g_string_new(NULL);
    value_append_json(json, shown);
    return shorten(json->str, SHOWN_CHARACTERS);
}

/* Whether a filter may read one of the fields from `first` on. */
static bool may_read(const derivation *self, const struct expression *filter, size_t first) {
    for (size_t i = first; i < self->source.fields; i++)
        if (strstr(filter->text, self->source.list[i].field))
            return true;
    return false;
}

/* Applies the filters that need no more than the first `derived` fields. */
static bool filter_record(derivation *self, const value *record, size_t derived,
                          struct record_origin origin, arena *memory, bool *kept, GError **error) {
    const struct expressions *source = &self->source;
    *kept = true;
    for (size_t i = source->fields; *kept && i < source->fields + source->filters; i++) {
        if (may_read(self, &source->list[i], derived))
            continue;
        const value *verdict = evaluate(self, i, record, origin, memory, error);
        if (!verdict)
            return false;
        /* To jq any text or number is true, so a slip such as = for == would keep every row. */
        if (verdict->kind != VALUE_FLAG && verdict->kind != VALUE_NULL) {
            g_autofree char *shown = show(verdict);
            return bad_input(error,
                             "%s must give true or false, as in .level == 3, but it gives %s",
                             describe(&source->list[i], memory), shown);
        }
        *kept = verdict->kind == VALUE_FLAG && verdict->flag;
    }
    return true;
}

/* Sets the digest of a record, and returns its fields if they are remembered. */
static const struct remembered *recall(derivation *self, const value *record,
                                       struct record_origin origin, struct remembered *entry) {
    g_autoptr(GString) text = g_string_new(origin.stem);
    g_string_append_c(text, origin.text_cells ? '\t' : '\n');
    value_append_json(text, record);
    g_autoptr(digester) digest = digester_new();
    digester_add(digest, text->str, text->len);
    digester_finish(digest, entry->digest);
    g_autoptr(held_lock) turn = lock_hold(&self->lock);
    return g_hash_table_lookup(self->remembered, entry);
}

/* Keeps a copy, while there is room. */
static void remember(derivation *self, const struct remembered *entry, size_t size) {
    g_autoptr(held_lock) turn = lock_hold(&self->lock);
    if (self->bytes > REMEMBERED_BYTES)
        return;
    struct remembered *copy = memcpy(arena_alloc(&self->memory, size), entry, size);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < self->source.fields; i++) {
        copy->fields[i] = value_copy(&self->memory, entry->fields[i]);
        value_append_json(text, entry->fields[i]);
    }
    /* Values take more room than their JSON: a few times as much, where they are small. */
    self->bytes += 2 * (size + text->len) + self->source.fields * sizeof(value);
    g_hash_table_add(self->remembered, copy);
}

const value *derivation_apply(derivation *self, const value *record, struct record_origin origin,
                              arena *memory, bool *kept, GError **error) {
    const struct expressions *source = &self->source;
    if (self->joined && !(record = joined_rows_apply(self->joined, record, memory, error)))
        return NULL;
    g_autoptr(GError) failure = NULL;
    size_t derived = 0, size = sizeof(struct remembered) + source->fields * sizeof(const value *);
    struct remembered *entry = arena_alloc(memory, size);
    const struct remembered *known = source->fields ? recall(self, record, origin, entry) : NULL;
    for (; derived < source->fields; derived++) {
        entry->fields[derived] = known ? known->fields[derived]
                                       : evaluate(self, derived, record, origin, memory, &failure);
        if (!entry->fields[derived])
            break;
        record = value_with(memory, record, source->list[derived].field, entry->fields[derived]);
    }
    if (source->fields && !known && !failure)
        remember(self, entry, size);
    if (!filter_record(self, record, derived, origin, memory, kept, failure ? NULL : error) &&
        !failure)
        return NULL;
    /* A filter may be there to leave out the very rows that no field can be derived from. */
    if (failure && *kept) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    for (; derived < source->fields; derived++)
        record = value_with(memory, record, source->list[derived].field, &value_null);
    return record;
}

bool derivation_fail_none_kept(const derivation *self, const char *name, const value *first,
                               GError **error) {
    g_auto(arena) memory = {0};
    const struct expression *last =
        &self->source.list[self->source.fields + self->source.filters - 1];
    const value *seen = last->reads ? value_get(first, last->reads) : NULL;
    g_autofree char *shown = show(seen ? value_with(&memory, NULL, last->reads, seen) : first);
    return bad_input(error, "%s keeps no row of %s, whose first is %s", describe(last, &memory),
                     name, shown);
}
