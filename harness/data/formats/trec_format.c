/* TREC runs and judgements. A record is {id, retrieved or relevant: {document: number}}. */
#include "data/formats/format.h"
#include "data/formats/trec_line.h"

enum { LINES_TRIED = 8 };

struct query {
    char *id;
    size_t line, count;
    GString *documents; /* for each, a double and then its name with a NUL */
};

/* A query's lines need not be together, so the file is read whole, into this compact form. */
struct trec {
    enum trec_kind kind;
    GPtrArray *queries;
};

static bool is_iteration(tm_text word) {
    return g_ascii_isdigit(word.data[0]) ||
           (word.size == 2 && g_ascii_strncasecmp(word.data, "Q0", 2) == 0);
}

static bool recognise_trec(const row_file *self) {
    const char *at = self->input.data, *end = at + self->input.size;
    enum trec_kind expected = self->facts.request.side == SIDE_OUTPUTS ? TREC_RUN : TREC_QRELS;
    size_t fitting = 0;
    if (!(self->facts.request.wanted & (TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT))))
        return false;
    for (size_t i = 0; i < LINES_TRIED && at < end; i++) {
        const char *line_end = memchr(at, self->input.line_end, (size_t)(end - at));
        tm_text text = {at, (size_t)((line_end ? line_end : end) - at)};
        struct trec_line line;
        enum trec_kind kind = trec_line_parse(text, &line);
        if (kind == expected && is_iteration(line.iteration))
            fitting++;
        else if (kind != TREC_EMPTY)
            return fitting > 1; /* a broken line, for open_trec to name */
        at = line_end ? line_end + 1 : end;
    }
    return fitting > 0;
}

static void free_query(void *pointer) {
    struct query *query = pointer;
    g_free(query->id);
    g_string_free(query->documents, true);
    g_free(query);
}

static struct query *find_query(struct trec *trec, GHashTable *by_id, tm_text name, size_t line) {
    g_autofree char *id = g_strndup(name.data, name.size);
    struct query *query = g_hash_table_lookup(by_id, id);
    if (!query) {
        query = g_new(struct query, 1);
        *query = (struct query){g_steal_pointer(&id), line, .documents = g_string_new("")};
        g_ptr_array_add(trec->queries, query);
        g_hash_table_insert(by_id, query->id, query);
    }
    return query;
}

static bool open_trec(row_file *self, GError **error) {
    struct input *input = &self->input;
    struct trec *trec = self->state = arena_new(&self->memory, struct trec, 1);
    trec->kind = self->facts.request.side == SIDE_OUTPUTS ? TREC_RUN : TREC_QRELS;
    trec->queries = g_ptr_array_new_with_free_func(free_query);
    self->held = true;
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    struct query *query = NULL;
    for (size_t blank_from = input->line, end = 0;;) {
        struct place place = input_place(input);
        if (!check_blank_rows(self, blank_from, place.line, error) ||
            !input_find_line_end(input, &end, error))
            return false;
        if (!input->size)
            return true;
        tm_text text = input_take_line(input, end);
        if (!check_utf8(text, place, error))
            return false;
        struct trec_line line;
        enum trec_kind kind = trec_line_parse(text, &line);
        if (kind == TREC_EMPTY)
            continue;
        if (kind != trec->kind)
            return fail_at(place, error, "expected a line of the form %s",
                           trec->kind == TREC_RUN ? "QUERY Q0 DOCUMENT RANK SCORE TAG"
                                                  : "QUERY 0 DOCUMENT GRADE");
        if (!query || strncmp(query->id, line.query.data, line.query.size) != 0 ||
            query->id[line.query.size])
            query = find_query(trec, by_id, line.query, place.line);
        g_string_append_len(query->documents, (const char *)&line.number, sizeof line.number);
        g_string_append_len(query->documents, line.document.data, (gssize)line.document.size);
        g_string_append_c(query->documents, '\0');
        query->count++;
        blank_from = input->line;
    }
}

/* A record's text is the address of its query. */
static bool cut_query(row_file *self, struct raw_record *raw, GError **error) {
    (void)error;
    const struct trec *trec = self->state;
    if (self->taken < trec->queries->len) {
        void **address = &trec->queries->pdata[self->taken];
        raw->text = (tm_text){(const char *)address, sizeof *address};
        raw->line = ((const struct query *)*address)->line;
    }
    return true;
}

/* A repeated document keeps its best number, and so its first rank. */
static value documents_of(const struct query *query, arena *memory) {
    const char **names = arena_new(memory, const char *, query->count);
    value *numbers = arena_new(memory, value, query->count);
    /* A hash table of the names so far: each slot is 0, or a position plus 1. */
    size_t slot_count = 2 * query->count + 1;
    guint32 *slots = arena_new0(memory, guint32, slot_count), count = 0;
    for (const char *at = query->documents->str, *end = at + query->documents->len; at < end;) {
        double number = 0;
        memcpy(&number, at, sizeof number);
        const char *name = at + sizeof number;
        at = name + strlen(name) + 1;
        size_t slot = (size_t)(g_str_hash(name) * 2654435761U) % slot_count;
        while (slots[slot] && !g_str_equal(names[slots[slot] - 1], name))
            slot = (slot + 1) % slot_count;
        if (!slots[slot]) {
            names[count] = name;
            numbers[count] = (value){VALUE_REAL, .real = number};
            slots[slot] = ++count;
        }
        value *kept = &numbers[slots[slot] - 1];
        kept->real = MAX(kept->real, number);
    }
    return (value){VALUE_MAP, count, .members = numbers, .keys = names};
}

static const value *parse_query(const row_file *self, const struct raw_record *raw, arena *memory,
                                GError **error) {
    (void)error;
    static const char *const run_keys[] = {"id", "retrieved"}, *const qrels_keys[] = {"id",
                                                                                      "relevant"};
    const struct trec *trec = self->state;
    void *address = NULL;
    memcpy((void *)&address, raw->text.data, sizeof address);
    const struct query *query = address;
    value *members = arena_new(memory, value, 2);
    members[0] = (value){VALUE_TEXT, (guint32)strlen(query->id), .text = query->id};
    members[1] = documents_of(query, memory);
    return value_new(memory, (value){VALUE_MAP, 2, .members = members,
                                     .keys = trec->kind == TREC_RUN ? run_keys : qrels_keys});
}

static void close_trec(void *state) {
    g_ptr_array_unref(((struct trec *)state)->queries);
}

const struct format trec_format = {
    .name = "trec",
    .extensions = {".trec", ".qrels"},
    .spare_outputs = true,
    .recognise = recognise_trec,
    .open = open_trec,
    .cut = cut_query,
    .parse = parse_query,
    .close = close_trec,
};
