/* TREC runs and judgements. A record is a query: {id, retrieved or relevant: {document: number}}.
 */
#include "data/formats/format.h"
#include "data/formats/trec_line.h"

#include <string.h>

enum { LINES_TRIED = 8, ID_COLUMN = 0 };

struct query {
    char *id;
    size_t line;
    GString *documents; /* for each, a double and then its name with a NUL */
};

/* A query's lines need not be together, so the file is read whole, into this compact form. */
struct trec {
    enum trec_kind kind;
    GPtrArray *queries;
    size_t taken;
};

static bool is_iteration(tm_text word) {
    return g_ascii_isdigit(word.data[0]) ||
           (word.size == 2 && g_ascii_strncasecmp(word.data, "Q0", 2) == 0);
}

static bool recognise_trec(const reader *self) {
    const char *at = self->input.data, *end = at + self->input.size;
    enum trec_kind expected = self->request.side == SIDE_OUTPUTS ? TREC_RUN : TREC_QRELS;
    size_t fitting = 0;
    if (!(self->request.wanted & (TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT))))
        return false;
    for (size_t i = 0; i < LINES_TRIED && at < end; i++) {
        const char *line_end = memchr(at, self->input.line_end, (size_t)(end - at));
        tm_text text = {at, (size_t)((line_end ? line_end : end) - at)};
        struct trec_line line;
        enum trec_kind kind = trec_line_parse(text, &line);
        if (kind == expected && is_iteration(line.iteration))
            fitting++;
        else if (kind != TREC_EMPTY)
            return fitting > 1; /* a broken line, for the reader to name */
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
        *query = (struct query){g_steal_pointer(&id), line, g_string_new("")};
        g_ptr_array_add(trec->queries, query);
        g_hash_table_insert(by_id, query->id, query);
    }
    return query;
}

static bool is_query(const struct query *query, tm_text name) {
    return query && strncmp(query->id, name.data, name.size) == 0 && !query->id[name.size];
}

static void add_document(struct query *query, const struct trec_line *line) {
    g_string_append_len(query->documents, (const char *)&line->number, sizeof line->number);
    g_string_append_len(query->documents, line->document.data, (gssize)line->document.size);
    g_string_append_c(query->documents, '\0');
}

/* Sets *kind to that of the next line that is not empty, or to TREC_EMPTY at the end. */
static bool next_line(reader *self, struct trec_line *line, enum trec_kind *kind, GError **error) {
    struct input *input = &self->input;
    *kind = TREC_EMPTY;
    for (size_t first = input->line, end = 0; *kind == TREC_EMPTY;) {
        struct place place = input_place(input);
        if (!check_blank_rows(self, first, place.line, error) ||
            !input_find_line_end(input, 0, &end, error))
            return false;
        if (!input->size)
            break;
        tm_text text = input_take_line(input, end);
        if (!check_utf8(text, place, error))
            return false;
        *kind = trec_line_parse(text, line);
    }
    return true;
}

static bool open_trec(reader *self, GError **error) {
    struct trec *trec = self->state = g_new0(struct trec, 1);
    trec->kind = self->request.side == SIDE_OUTPUTS ? TREC_RUN : TREC_QRELS;
    trec->queries = g_ptr_array_new_with_free_func(free_query);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    struct query *query = NULL;
    struct trec_line line = {0};
    for (enum trec_kind kind = TREC_EMPTY; next_line(self, &line, &kind, error);) {
        struct place place = {self->name, self->input.line - 1};
        if (kind == TREC_EMPTY)
            return true;
        if (kind != trec->kind)
            return fail_at(place, error, "expected a line of the form %s",
                           trec->kind == TREC_RUN ? "QUERY Q0 DOCUMENT RANK SCORE TAG"
                                                  : "QUERY 0 DOCUMENT GRADE");
        if (!is_query(query, line.query))
            query = find_query(trec, by_id, line.query, place.line);
        add_document(query, &line);
    }
    return false;
}

/* A record's text is the address of its query. */
static bool split_query(reader *self, struct raw_record *raw, GError **error) {
    (void)error;
    struct trec *trec = self->state;
    if (trec->taken < trec->queries->len) {
        void **address = &trec->queries->pdata[trec->taken++];
        raw->text = (tm_text){(const char *)address, sizeof *address};
        raw->line = ((const struct query *)*address)->line;
    }
    return true;
}

static const struct query *query_of(const struct raw_record *raw) {
    void *address = NULL;
    memcpy((void *)&address, raw->text.data, sizeof address);
    return address;
}

/* A repeated document keeps its best number, and so its first rank. */
static json_t *documents_of(const struct query *query) {
    json_t *documents = json_object();
    for (const char *at = query->documents->str, *end = at + query->documents->len; at < end;) {
        double number = 0;
        memcpy(&number, at, sizeof number);
        const char *name = at + sizeof number;
        const json_t *earlier = json_object_get(documents, name);
        if (!earlier || json_real_value(earlier) < number)
            json_object_set_new_nocheck(documents, name, json_real(number));
        at = name + strlen(name) + 1;
    }
    return documents;
}

static json_t *parse_query(const reader *self, const struct raw_record *raw, GError **error) {
    (void)error;
    const struct trec *trec = self->state;
    return json_pack("{ssso}", "id", query_of(raw)->id,
                     trec->kind == TREC_RUN ? "retrieved" : "relevant",
                     documents_of(query_of(raw)));
}

static bool pick_query(const reader *self, const struct raw_record *raw,
                       const struct field_map *map, field_set fields, json_t **cells,
                       GError **error) {
    (void)self;
    (void)error;
    for (; fields; fields &= fields - 1)
        cells[first_field(fields)] = map->columns[first_field(fields)] == ID_COLUMN
                                         ? json_string_nocheck(query_of(raw)->id)
                                         : documents_of(query_of(raw));
    return true;
}

static void free_trec(void *state) {
    g_ptr_array_unref(((struct trec *)state)->queries);
    g_free(state);
}

const struct format trec_format = {
    .name = "trec",
    .extensions = {".trec", ".qrels"},
    .spare_outputs = true,
    .recognise = recognise_trec,
    .open = open_trec,
    .split = split_query,
    .parse = parse_query,
    .pick = pick_query,
    .free_state = free_trec,
};
