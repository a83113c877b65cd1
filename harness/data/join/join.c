#include "data/join/passes.h"

#define ID TM_ROLE(FIELD_ID)

enum { PIECE_BYTES = 128 << 10, PIECE_SAMPLES = 1024 };

join *join_open(const struct join_request *request) {
    join *self = g_new0(join, 1);
    self->request = *request;
    self->request.piece_bytes = request->piece_bytes ? request->piece_bytes : PIECE_BYTES;
    self->request.piece_samples = request->piece_samples ? request->piece_samples : PIECE_SAMPLES;
    self->partner_count = 1 + (request->references ? request->references->len : 0);
    self->partners = g_new0(struct partner, self->partner_count);
    for (size_t i = 0; i < self->partner_count; i++) {
        row_file *file = i ? request->references->pdata[i - 1] : request->outputs;
        self->partners[i] = (struct partner){file, row_file_facts(file)};
    }
    return self;
}

void join_free(join *self) {
    step_free(self);
    index_free(self);
    g_free(self->partners);
    g_free(self);
}

field_set join_offers(const join *self) {
    field_set outputs = self->partners->facts->offered;
    if (!self->request.set)
        return outputs;
    return (outputs & ~REFERENCE_FIELDS) |
           (items_facts(self->request.set)->offered & REFERENCE_FILE_FIELDS);
}

field_set join_fields(const join *self) {
    const items *set = self->request.set;
    return self->partners->facts->fields | (set ? items_fields(set) : 0);
}

bool join_fail_lacking(const join *self, int field, GError **error) {
    const items *set = self->request.set;
    bool of_item = TM_ROLE(field) & ITEM_FIELDS & ~TM_ROLE(TM_CHOICES);
    return row_file_fail_lacking(set && of_item ? items_file(set) : self->request.outputs, field,
                                 error);
}

/* A path that the user gave need be in only one of the files. */
static bool choose_beside_items(join *self, field_set wanted, GError **error) {
    const items *set = self->request.set;
    field_set given = items_facts(set)->given;
    field_set references = items_fields(set) & REFERENCE_FIELDS;
    for (struct partner *more = self->partners + 1; more < self->partners + self->partner_count;
         more++) {
        if (!row_file_choose(more->file, references | ID, REFERENCE_FIELDS, error))
            return false;
        if (references && !(more->facts->fields & REFERENCE_FIELDS))
            return row_file_fail_lacking(more->file, TM_REFERENCE, error);
        given |= more->facts->given;
    }
    wanted = (wanted & ~items_fields(set) & ~REFERENCE_FIELDS) | ID;
    const struct file_facts *outputs = self->partners->facts;
    for (int field = TM_GROUP; field <= TM_PAIR && outputs->bare; field++)
        if (wanted & TM_ROLE(field) && outputs->request.names.paths[field])
            return join_fail_lacking(self, field, error);
    return row_file_choose(self->request.outputs, wanted, ~given, error);
}

bool join_choose(join *self, struct join_choice choice, GError **error) {
    items *set = self->request.set;
    self->choice = choice;
    index_free(self);
    if (set ? !choose_beside_items(self, choice.wanted, error)
            : !row_file_choose(self->request.outputs, choice.wanted | ID, ALL_FIELDS, error))
        return false;
    self->items_have_ids = set && items_fields(set) & ID;
    for (struct partner *each = self->partners; each < self->partners + self->partner_count;
         each++) {
        each->has_ids = each->facts->fields & ID;
        if (set && !clues_find(each->file, set, &each->clues, error))
            return false;
    }
    self->lends_ids = set && !self->items_have_ids && self->partners->has_ids &&
                      !self->partners->facts->importer &&
                      items_facts(set)->request.side == SIDE_REFERENCES;
    return true;
}

static bool can_go_in_step(const join *self) {
    items *set = self->request.set;
    const struct partner *outputs = self->partners;
    if (self->needs_index || outputs->facts->importer || outputs->facts->spare_outputs ||
        outputs->facts->request.derive || (set && (items_are_indexed(set) || !items_stream(set))))
        return false;
    /* An item's rows may lie beyond the limit, unless nothing but position ties them to it. */
    for (size_t i = 0; self->request.limit && i < self->partner_count; i++)
        if (outputs[i].clues.count || (outputs[i].has_ids && (set || self->choice.repeats)))
            return false;
    return true;
}

bool join_begin(join *self, GError **error) {
    const struct join_request *request = &self->request;
    row_file_set_import(request->outputs, (struct import_settings){
                                              request->filter, request->stops, request->raw_outputs,
                                              self->choice.matches_exactly, request->batch});
    step_free(self);
    self->out_of_step = false;
    self->taken = 0;
    if (self->index)
        return true;
    self->total = 0;
    if (can_go_in_step(self))
        return step_begin(self, error);
    if (!index_build(self, error))
        index_free(self);
    return self->index != NULL;
}

bool join_restart(join *self) {
    self->needs_index |= self->out_of_step;
    return atomic_exchange(&self->out_of_step, false);
}

bool join_fewest_samples(join *self, size_t *fewest, GError **error) {
    self->needs_index = true;
    return join_begin(self, error) && index_fewest_samples(self, fewest, error);
}

bool join_take(join *self, arena *memory, struct join_piece **piece, size_t *bytes,
               GError **error) {
    struct join_piece *next = arena_new(memory, struct join_piece, 1);
    *next = (struct join_piece){self->taken};
    *piece = NULL;
    *bytes = 0;
    if (!self->step)
        index_take(self, next, bytes);
    else if (!step_take(self, memory, next, bytes, error))
        return false;
    self->taken += next->count;
    *piece = next->count ? next : NULL;
    return true;
}

/* The references of two files as one cell. */
static const value *merged(const value *first, const value *second, arena *memory) {
    const value *both[] = {first, second};
    bool graded = first->kind == VALUE_MAP && second->kind == VALUE_MAP;
    for (size_t i = 0; graded && i < second->size; i++)
        first = value_with(memory, first, second->keys[i], &second->members[i]);
    if (graded)
        return first;
    value *members = arena_new(memory, value, (value_length(first) + value_length(second) + 2));
    guint32 count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        for (size_t k = 0; k < value_length(both[i]); k++)
            members[count++] = both[i]->members[k];
        /* An empty line means that the item has one reference fewer. */
        if (both[i]->kind != VALUE_LIST && (both[i]->kind != VALUE_TEXT || both[i]->size))
            members[count++] = *both[i];
    }
    return count ? value_new(memory, (value){VALUE_LIST, count, .members = members}) : first;
}

/* Adds the references on a row of a further file to an item's. */
static void add_references(struct item *item, const struct row *row, arena *memory) {
    for (field_set rest = REFERENCE_FIELDS; rest; rest &= rest - 1) {
        const value **cell = &item->row.fields[first_field(rest)];
        const value *more = row->fields[first_field(rest)];
        if (*cell && more)
            *cell = merged(*cell, more, memory);
    }
}

bool join_load(join *self, struct join_piece *piece, arena *memory, struct joined **list,
               size_t *count, GError **error) {
    const items *set = self->request.set;
    struct item *beside = NULL;
    if (!set)
        beside = arena_new(memory, struct item, piece->count);
    else if (self->step)
        beside = step_read_items(self, piece, memory, error);
    else
        beside = items_read_range(set, piece->first, piece->count, memory, error);
    if (!beside)
        return false;
    *list = arena_new(memory, struct joined, piece->count);
    *count = piece->count;
    for (size_t which = 0; which < self->partner_count; which++) {
        const struct rows *rows = self->step
                                      ? step_read_rows(self, which, piece, beside, memory, error)
                                      : index_read_rows(&self->index[which], piece, memory, error);
        if (!rows)
            return false;
        for (size_t i = 0; i < piece->count; i++) {
            struct item *item = &beside[i];
            const struct row *row = rows[i].list;
            if (which) {
                add_references(item, row, memory);
                continue;
            }
            if (!set)
                *item =
                    (struct item){piece->first + i, NULL, 0, *row,
                                  self->step ? 0 : index_left_out(self->index, piece->first + i)};
            if ((!set || self->lends_ids) && rows[i].count && row->fields[FIELD_ID])
                item->id = id_text(row->fields[FIELD_ID], memory);
            (*list)[i] = (struct joined){item, row, rows[i].count};
        }
    }
    return true;
}

bool join_end(join *self, GError **error) {
    if (self->step && !step_end(self, error))
        return false;
    /* Metrics need the most memory as they finish, which comes next. */
    step_free(self);
    index_free(self);
    if (self->request.set)
        items_return_index(self->request.set);
    return true;
}

double join_fraction(join *self) {
    size_t total = self->total;
    return total ? (double)self->taken / (double)total : row_file_fraction(self->request.outputs);
}

static bool survey_once(join *self, bool (*visit)(void *, const struct joined *), void *context,
                        GError **error) {
    g_auto(arena) memory = {0};
    if (!join_begin(self, error))
        return false;
    for (;; arena_empty(&memory)) {
        struct join_piece *piece = NULL;
        struct joined *list = NULL;
        size_t bytes = 0, count = 0;
        if (!join_take(self, &memory, &piece, &bytes, error))
            return false;
        if (!piece) /* an index is kept for the pass that follows */
            return !self->step || step_end(self, error);
        if (!join_load(self, piece, &memory, &list, &count, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!visit(context, &list[i]))
                return true;
    }
}

bool join_survey(join *self, bool (*visit)(void *context, const struct joined *each), void *context,
                 GError **error) {
    while (!survey_once(self, visit, context, error)) {
        if (!join_restart(self))
            return false;
        g_clear_error(error);
    }
    return true;
}
