#include "data/join/join.h"

#include "data/formats/format.h"

#define ID TM_ROLE(FIELD_ID)

/* What the first file of references may hold beside them. */
#define ITEM_FACTS (TM_ROLE(TM_GROUP) | TM_ROLE(TM_PAIR) | TM_ROLE(TM_CHOICES) | TM_ROLE(TM_TEXT))

join *join_open(const struct join_request *request, GError **error) {
    g_autoptr(join) self = g_new0(join, 1);
    size_t count = 1 + request->references->len;
    self->request = *request;
    self->files = g_new0(row_file *, count);
    self->supplied = g_new0(field_set, count);
    self->leader = count > 1;
    self->may_retry = true;
    for (; self->count < count; self->count++) {
        size_t i = self->count;
        struct read_request reading = {
            .path = i ? request->references->pdata[i - 1] : request->outputs,
            .side = i           ? SIDE_REFERENCES
                    : count > 1 ? SIDE_OUTPUTS
                                : SIDE_BOTH,
            .names = request->names,
            .wanted = request->wanted,
            .format = request->format,
        };
        /* Four words a line are judgements only beside a ranking. */
        if (i && request->wanted == ALL_FIELDS &&
            !(row_file_offers(self->files[0]) & TM_ROLE(TM_RETRIEVED)))
            reading.wanted &= ~LIST_FIELDS;
        self->files[i] = row_file_open(&reading, error);
        if (!self->files[i])
            return NULL;
        self->may_retry &= input_can_reopen(reading.path);
    }
    self->files[0]->filter = request->filter;
    return g_steal_pointer(&self);
}

void join_free(join *self) {
    for (size_t i = 0; i < self->count; i++)
        row_file_free(self->files[i]);
    g_free((void *)self->files);
    g_free(self->supplied);
    g_free(self);
}

field_set join_offers(const join *self) {
    field_set outputs = row_file_offers(self->files[0]);
    if (!self->leader)
        return outputs;
    return (outputs & ~REFERENCE_FIELDS) |
           (row_file_offers(self->files[1]) & (REFERENCE_FIELDS | ITEM_FACTS));
}

field_set join_fields(const join *self) {
    field_set fields = 0;
    for (size_t i = 0; i < self->count; i++)
        fields |= self->supplied[i];
    return fields;
}

bool join_fail_lacking(const join *self, int field, GError **error) {
    bool of_item = TM_ROLE(field) & (REFERENCE_FIELDS | TM_ROLE(TM_GROUP) | TM_ROLE(TM_PAIR));
    return row_file_fail_lacking(self->files[of_item ? self->leader : 0], field, error);
}

static bool choose_references(join *self, size_t i, field_set wanted, GError **error) {
    row_file *file = self->files[i];
    field_set own = i == self->leader ? REFERENCE_FIELDS | ITEM_FACTS
                                      : self->supplied[self->leader] & REFERENCE_FIELDS;
    if (!row_file_choose(file, wanted & (own | ID), REFERENCE_FIELDS, error))
        return false;
    self->supplied[i] = row_file_fields(file) & (i == self->leader ? ALL_FIELDS : ~ID);
    return !(wanted & REFERENCE_FIELDS) || self->supplied[i] & REFERENCE_FIELDS ||
           row_file_fail_lacking(file, TM_REFERENCE, error);
}

bool join_choose(join *self, field_set wanted, bool samples, GError **error) {
    self->samples = samples;
    field_set given = 0;
    for (size_t i = 1; i < self->count; i++) {
        if (!choose_references(self, i, wanted, error))
            return false;
        given |= self->files[i]->map.given;
    }
    row_file *outputs = self->files[0];
    const struct field_names *names = &self->request.names;
    for (int field = TM_GROUP; self->leader && field <= TM_PAIR; field++)
        if (wanted & TM_ROLE(field) & ~given && names->paths[field] && outputs->reader->bare)
            return join_fail_lacking(self, field, error);
    field_set of_references = self->leader ? (self->supplied[1] | REFERENCE_FIELDS) & ~ID : 0;
    if (!row_file_choose(outputs, wanted & ~of_references, ~given, error))
        return false;
    self->supplied[0] = row_file_fields(outputs);
    return true;
}

bool join_is_by_id(const join *self, size_t file) {
    return file != self->leader && row_file_has(self->files[file], FIELD_ID) &&
           row_file_has(self->files[self->leader], FIELD_ID);
}

static bool needs_index(const join *self) {
    const row_file *outputs = self->files[0];
    if (outputs->tool || outputs->reader->format->spare_outputs)
        return true;
    /* An item's later samples may lie beyond the limit. */
    bool may_repeat = self->samples && row_file_has(outputs, FIELD_ID);
    if (may_repeat && (self->request.limit || !self->may_retry))
        return true;
    for (size_t i = 0; i < self->count; i++)
        if (join_is_by_id(self, i) && !self->may_retry)
            return true;
    return false;
}

struct row_source *join_source(join *self, bool indexed, GError **error) {
    return indexed || needs_index(self) ? join_by_index(self, error) : join_in_step(self);
}

/* An empty line in one of several files of references means that the item has fewer. */
static void add_references(json_t *list, json_t *cell) {
    if (json_is_array(cell))
        json_array_extend(list, cell);
    else if (!json_is_string(cell) || json_string_length(cell))
        json_array_append(list, cell);
}

/* New: the references of two files as one cell. */
static json_t *merged(json_t *first, json_t *second) {
    if (json_is_object(first) && json_is_object(second)) {
        json_t *grades = json_copy(first);
        json_object_update(grades, second);
        return grades;
    }
    g_autoptr(json_t) list = json_array();
    add_references(list, first);
    add_references(list, second);
    return json_incref(json_array_size(list) ? list : first);
}

void join_move_cells(const join *self, size_t file, struct row *from, struct row *row) {
    for (field_set rest = self->supplied[file]; rest; rest &= rest - 1) {
        int field = first_field(rest);
        g_autoptr(json_t) earlier = row->cells[field];
        g_autoptr(json_t) cell = g_steal_pointer(&from->cells[field]);
        row->cells[field] =
            earlier && field != FIELD_ID ? merged(earlier, cell) : g_steal_pointer(&cell);
    }
}

bool join_fail_unequal(const join *self, size_t file, size_t rows, size_t leader_rows,
                       GError **error) {
    return bad_input(error,
                     "%s has %zu row%s but %s has %zu; without ids in both they are joined by "
                     "position, so they must be equally long",
                     self->files[file]->reader->input.name, rows, PLURAL(rows),
                     self->files[self->leader]->reader->input.name, leader_rows);
}
