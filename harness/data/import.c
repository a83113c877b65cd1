#include "data/import.h"

#include "base/limits.h"
#include "base/terminal.h"
#include "data/formats/format.h"
#include "data/parallel_read.h"
#include "data/row_file.h"

#include <string.h>

struct import {
    const struct import_request *request;
    const items *set;
    row_file *file;
    import_sink sink;
    void *context;
    guint32 *samples; /* so far, of each item */
    size_t records;   /* read so far */
    size_t left_out;  /* outputs for items beyond the task's range of ids */
    GArray *held;     /* rows with ids, for items with none: the whole file decides their join */
};

static bool deliver(struct import *import, struct row *row, size_t item, GError **error) {
    if (import->samples[item] == LIMIT_SAMPLES)
        return fail_at(row->output_place, error, "item '%s' has more than the limit of %d samples",
                       items_id(import->set, item), LIMIT_SAMPLES);
    row->item = item;
    row->sample = import->samples[item]++;
    return import->sink(import->context, row, error);
}

/* evalplus writes Mbpp/11 for the item that MBPP itself numbers 11. */
static bool find_without_prefix(const struct import *import, const char *id, size_t *item) {
    const char *slash = strrchr(id, '/');
    return slash && items_fields(import->set) & TM_ROLE(FIELD_ID) && g_ascii_isdigit(slash[1]) &&
           items_find(import->set, slash + 1, item);
}

static bool deliver_by_id(struct import *import, struct row *row, GError **error) {
    g_autofree char *id = id_text(row->cells[FIELD_ID]);
    size_t item = 0;
    if (items_find(import->set, id, &item) || find_without_prefix(import, id, &item))
        return deliver(import, row, item, error);
    if (items_leave_out(import->set, id)) {
        import->left_out++;
        return true;
    }
    return import->file->reader->format->spare_outputs ||
           fail_at(row->output_place, error,
                   "no item has the id '%s' (the first has '%s'); check --data and --id-field", id,
                   items_id(import->set, 0));
}

static bool check_length(const struct import *import, size_t outputs, GError **error) {
    size_t count = items_count(import->set), limit = import->request->limit;
    if (outputs == count || (limit && outputs >= limit && outputs < count))
        return true;
    return bad_input(error,
                     "%s has %zu output%s for %zu items; without ids on both sides they are "
                     "joined by position, so give one for each item%s",
                     import->file->reader->input.name, outputs, PLURAL(outputs), count,
                     outputs < count ? ", or use --limit" : "");
}

/* What the ids of held rows are like. */
struct held_ids {
    GHashTable *places; /* each distinct one's place in the order of the file */
    bool numbered;      /* all are whole numbers, up to the number of items */
    size_t lowest, highest;
};

static struct held_ids survey_held(const struct import *import) {
    struct held_ids ids = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), true,
                           SIZE_MAX};
    for (size_t i = 0, number = 0; i < import->held->len; i++) {
        g_autofree char *id = id_text(g_array_index(import->held, struct row, i).cells[FIELD_ID]);
        ids.numbered &= id_as_position(id, items_count(import->set) + 1, &number);
        ids.lowest = MIN(ids.lowest, number);
        ids.highest = MAX(ids.highest, number);
        void *place = GUINT_TO_POINTER(g_hash_table_size(ids.places));
        if (!g_hash_table_contains(ids.places, id))
            g_hash_table_insert(ids.places, g_steal_pointer(&id), place);
    }
    return ids;
}

/* Ids that count the items, from 0 or from 1 with no gap, hold in any order. Other numbers within
 * that range may be either with the first left out, and the order of the file would hide that. */
static bool deliver_held(struct import *import, GError **error) {
    struct held_ids ids = survey_held(import);
    g_autoptr(GHashTable) places = ids.places;
    bool from_zero = ids.numbered && ids.lowest == 0;
    if (!from_zero && !check_length(import, g_hash_table_size(places), error))
        return false;
    if (!from_zero && ids.numbered && ids.highest != g_hash_table_size(places))
        return bad_input(error,
                         "the ids of %s have gaps, and may count the items from 0 or from 1; give "
                         "the items ids too",
                         import->file->reader->input.name);
    for (size_t i = 0; i < import->held->len; i++) {
        struct row *row = &g_array_index(import->held, struct row, i);
        g_autofree char *id = id_text(row->cells[FIELD_ID]);
        size_t item = ids.numbered ? strtoul(id, NULL, 10) - 1
                                   : GPOINTER_TO_SIZE(g_hash_table_lookup(places, id));
        if (!(from_zero ? deliver_by_id(import, row, error) : deliver(import, row, item, error)))
            return false;
    }
    return true;
}

/* A row's `item` is for now the position of its record in the block. */
static bool parse_block(void *context, struct parsed_block *parsed, GError **error) {
    const row_file *file = ((const struct import *)context)->file;
    for (size_t i = 0, row = 0; i < parsed->block->count; i++) {
        if (!row_file_read(file, &parsed->block->records[i], ALL_FIELDS, parsed->rows, error))
            return false;
        for (; row < parsed->rows->len; row++)
            g_array_index(parsed->rows, struct row, row).item = i;
    }
    return true;
}

static bool import_row(struct import *import, struct row *row, GError **error) {
    if (import->held) {
        *rows_extend(import->held, 1) = *row;
        *row = (struct row){0};
        return true;
    }
    if (row->cells[FIELD_ID])
        return deliver_by_id(import, row, error);
    size_t position = import->records + row->item;
    return position >= items_count(import->set) || deliver(import, row, position, error);
}

static bool import_block(void *context, struct parsed_block *parsed, GError **error) {
    struct import *import = context;
    for (size_t i = 0; i < parsed->rows->len; i++)
        if (!import_row(import, &g_array_index(parsed->rows, struct row, i), error))
            return false;
    import->records += parsed->block->count;
    return true;
}

/* Blank lines that end a file are outputs while items still need them. */
static bool import_blank_end(struct import *import, GError **error) {
    size_t count = items_count(import->set);
    g_autofree struct block *block =
        reader_take_exactly(import->file->reader, count - MIN(import->records, count), error);
    g_autoptr(GArray) rows = rows_new();
    struct parsed_block parsed = {block, rows};
    return block && parse_block(import, &parsed, error) && import_block(import, &parsed, error);
}

static bool import_all(struct import *import, GError **error) {
    struct parallel_read work = {import->file->reader, import->request->jobs, import, parse_block,
                                 import_block};
    if (!parallel_read(&work, error))
        return false;
    if (import->left_out)
        warn("%s: left out %zu outputs whose ids are beyond the task's range",
             import->file->reader->input.name, import->left_out);
    if (import->held)
        return deliver_held(import, error);
    return row_file_has(import->file, FIELD_ID) ||
           (import_blank_end(import, error) && check_length(import, import->records, error));
}

static bool choose_fields(row_file *file, const items *set, field_set wanted, GError **error) {
    /* What a metric could score. Anything else is no output on its own. */
    field_set outputs = wanted & ~items_fields(set) &
                        (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_SCORE) | TM_ROLE(TM_VERDICT) |
                         (LIST_FIELDS & ~TM_ROLE(TM_CHOICES)));
    field_set strict = outputs | (items_id_was_given(set) ? 0 : TM_ROLE(FIELD_ID));
    if (!row_file_choose(file, wanted, strict, error))
        return false;
    return !outputs || row_file_fields(file) & outputs ||
           row_file_fail_lacking(file, first_field(outputs), error);
}

bool import_outputs(const struct import_request *request, const items *set, import_sink sink,
                    void *context, GError **error) {
    field_set of_items =
        REFERENCE_FIELDS | (items_fields(set) & (TM_ROLE(TM_GROUP) | TM_ROLE(TM_PAIR)));
    field_set wanted = (request->wanted | TM_ROLE(FIELD_ID)) & ~of_items;
    struct read_request reading = {request->path, SIDE_OUTPUTS, request->names, wanted};
    g_autoptr(row_file) file = row_file_open(&reading, error);
    if (!file)
        return false;
    file->set = set;
    file->stops = request->stops;
    if (!choose_fields(file, set, wanted, error))
        return false;
    bool hold = file->map.found & ~items_fields(set) & TM_ROLE(FIELD_ID);
    g_autoptr(GArray) held = hold ? rows_new() : NULL;
    g_autofree guint32 *samples = g_new0(guint32, items_count(set));
    struct import import = {request, set, file, sink, context, samples, .held = held};
    return import_all(&import, error);
}
