#include "data/formats/rankings.h"

#include <math.h>

/* A rank may lie this far down though those above it are missing, as in MS MARCO's own script. */
enum { DEEPEST_LONE_RANK = 1000 };

struct query {
    char *id;
    size_t line, count;
    GString *documents; /* for each, a double and then its name with a NUL */
};

struct rankings {
    const char *keys[2];
    GPtrArray *queries;
    GHashTable *by_id;
    struct query *chosen;
    bool by_rank;
    size_t first_rank;
};

/* ---- Gathering ------------------------------------------------------------------------------ */

static void free_query(void *pointer) {
    struct query *query = pointer;
    g_free(query->id);
    g_string_free(query->documents, true);
    g_free(query);
}

rankings *rankings_new(const row_file *file, const char *key) {
    rankings *self = g_new(rankings, 1);
    *self = (rankings){{"id", key ? key : field_name(is_run(file) ? TM_RETRIEVED : TM_RELEVANT)},
                       g_ptr_array_new_with_free_func(free_query),
                       g_hash_table_new(g_str_hash, g_str_equal)};
    return self;
}

void rankings_free(void *self) {
    g_hash_table_unref(((rankings *)self)->by_id);
    g_ptr_array_unref(((rankings *)self)->queries);
    g_free(self);
}

/* A text of JSON may hold a NUL, where a name here ends. */
static tm_text up_to_nul(tm_text name) {
    return (tm_text){name.data, strnlen(name.data, name.size)};
}

void rankings_choose_query(rankings *self, tm_text id, size_t line) {
    id = up_to_nul(id);
    if (self->chosen && strncmp(self->chosen->id, id.data, id.size) == 0 &&
        !self->chosen->id[id.size])
        return;
    g_autofree char *name = g_strndup(id.data, id.size);
    self->chosen = g_hash_table_lookup(self->by_id, name);
    if (self->chosen)
        return;
    self->chosen = g_new(struct query, 1);
    *self->chosen = (struct query){g_steal_pointer(&name), line, .documents = g_string_new("")};
    g_ptr_array_add(self->queries, self->chosen);
    g_hash_table_insert(self->by_id, self->chosen->id, self->chosen);
}

void rankings_add(rankings *self, tm_text document, double number) {
    GString *documents = self->chosen->documents;
    size_t start = documents->len, size = up_to_nul(document).size;
    char *at = g_string_set_size(documents, start + sizeof number + size + 1)->str + start;
    *(char *)mempcpy(mempcpy(at, &number, sizeof number), document.data, size) = '\0';
    self->chosen->count++;
}

/* Gives the document at *at, and moves on to the next. */
static const char *next_document(const char **at, double *number) {
    memcpy(number, *at, sizeof *number);
    const char *name = *at + sizeof *number;
    *at = name + strlen(name) + 1;
    return name;
}

/* ---- Ranks in place of scores --------------------------------------------------------------- */

static size_t deepest_rank(const struct query *query) {
    return MAX(query->count, DEEPEST_LONE_RANK);
}

struct rank_survey rankings_survey(const rankings *self) {
    struct rank_survey survey = {.ascend = true};
    for (size_t i = 0; i < self->queries->len && !survey.unfit_line; i++) {
        const struct query *query = self->queries->pdata[i];
        g_autofree bool *taken = g_new0(bool, deepest_rank(query) + 1);
        const char *at = query->documents->str;
        double rank = -1;
        for (size_t k = 0; k < query->count; k++) {
            double previous = rank;
            next_document(&at, &rank);
            if (rank < 0 || rank > (double)deepest_rank(query) || rank != floor(rank) ||
                taken[(size_t)rank]) {
                survey.unfit_line = query->line;
                break;
            }
            taken[(size_t)rank] = true;
            survey.ascend &= rank > previous;
            survey.have_gaps |= rank > (double)query->count;
            survey.from_zero |= rank == 0;
        }
    }
    return survey;
}

void rankings_use_ranks(rankings *self, struct rank_survey survey) {
    self->by_rank = true;
    self->first_rank = !survey.from_zero;
}

/* ---- Records -------------------------------------------------------------------------------- */

/* A record's text is the address of its query. */
bool rankings_cut(row_file *file, struct raw_record *raw, GError **error) {
    (void)error;
    const rankings *self = file->state;
    if (file->taken < self->queries->len) {
        void **address = &self->queries->pdata[file->taken];
        raw->text = (tm_text){(const char *)address, sizeof *address};
        raw->line = ((const struct query *)*address)->line;
    }
    return true;
}

/* A map that is being made. */
struct documents {
    const char **names;
    value *numbers;
    guint32 count;
};

static void append_document(struct documents *map, const char *name, double number) {
    map->names[map->count] = name;
    map->numbers[map->count++] = (value){VALUE_REAL, .real = number};
}

/* A rank that has no document still takes up its place. A rank is held as its negative. */
static void fill_gaps(struct documents *map, size_t first_rank, size_t deepest, arena *memory) {
    bool *taken = arena_new0(memory, bool, deepest + 1);
    size_t last = 0;
    for (size_t i = 0; i < map->count; i++) {
        size_t rank = (size_t)-map->numbers[i].real;
        taken[rank] = true;
        last = MAX(last, rank);
    }
    for (size_t rank = first_rank; rank < last; rank++)
        if (!taken[rank])
            append_document(map, arena_printf(memory, "(none at rank %zu)", rank), -(double)rank);
}

/* A repeated document keeps its best number, and so its first rank. */
static value documents_of(const rankings *self, const struct query *query, arena *memory) {
    size_t room = self->by_rank ? deepest_rank(query) + 1 : query->count;
    struct documents map = {arena_new(memory, const char *, room), arena_new(memory, value, room)};
    /* A hash table of the names so far: each slot is 0, or a position plus 1. */
    size_t slot_count = 2 * query->count + 1;
    guint32 *slots = arena_new0(memory, guint32, slot_count);
    const char *at = query->documents->str;
    for (size_t i = 0; i < query->count; i++) {
        double number = 0;
        const char *name = next_document(&at, &number);
        number = self->by_rank ? -number : number;
        size_t slot = (size_t)(g_str_hash(name) * 2654435761U) % slot_count;
        while (slots[slot] && !g_str_equal(map.names[slots[slot] - 1], name))
            slot = (slot + 1) % slot_count;
        if (!slots[slot]) {
            append_document(&map, name, number);
            slots[slot] = map.count;
        }
        value *kept = &map.numbers[slots[slot] - 1];
        kept->real = MAX(kept->real, number);
    }
    if (self->by_rank)
        fill_gaps(&map, self->first_rank, deepest_rank(query), memory);
    return (value){VALUE_MAP, map.count, .members = map.numbers, .keys = map.names};
}

const value *rankings_parse(const row_file *file, const struct raw_record *raw, arena *memory,
                            GError **error) {
    (void)error;
    const rankings *self = file->state;
    void *address = NULL;
    memcpy((void *)&address, raw->text.data, sizeof address);
    const struct query *query = address;
    value *members = arena_new(memory, value, 2);
    members[0] = (value){VALUE_TEXT, (guint32)strlen(query->id), .text = query->id};
    members[1] = documents_of(self, query, memory);
    return value_new(memory, (value){VALUE_MAP, 2, .members = members, .keys = self->keys});
}
