#include "data/items.h"

#include "base/file.h"
#include "data/data_files.h"
#include "data/record_store.h"

#include <string.h>

#define FILE_KEY "file"

struct items {
    record_store *store;
    GPtrArray *files;
    GHashTable *stems;  /* each file's `file` field, as JSON */
    GPtrArray *numbers; /* the ids, where the records have none */
    field_set fields;
    field_set from_stem; /* the fields that `file` is */
    bool id_given;
    json_t *range; /* of the ids kept; NULL for all */
};

void items_free(items *set) {
    record_store_free(set->store);
    g_ptr_array_unref(set->files);
    g_hash_table_unref(set->stems);
    g_ptr_array_unref(set->numbers);
    json_decref(set->range);
    g_free(set);
}

/* A table holds every value as text, so a value counts by its text. */
static guint64 field_digest(const char *key, const json_t *value) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GString) text = g_string_append_c(g_string_new(key), '\0');
    json_append_text(text, value);
    g_checksum_update(checksum, (const guchar *)text->str, (gssize)text->len);
    guint64 digest[4];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, (guint8 *)digest, &size);
    return GUINT64_FROM_LE(digest[0]);
}

/* A sum, so that the order of the fields does not count. */
static guint64 record_digest(const json_t *record) {
    guint64 sum = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)record, key, value)
        sum += field_digest(key, value);
    return sum;
}

static bool in_range(const char *id, const void *range) {
    /* The number may end a longer id, as in Mbpp/11. */
    size_t start = strlen(id);
    while (start && g_ascii_isdigit(id[start - 1]))
        start--;
    double number = g_ascii_strtod(id + start, NULL);
    return id[start] && number >= json_number_value(json_array_get(range, 0)) &&
           number <= json_number_value(json_array_get(range, 1));
}

static bool check_range(const json_t *range, const row_file *file, GError **error) {
    if (json_array_size(range) != 2 || !json_is_number(json_array_get(range, 0)) ||
        !json_is_number(json_array_get(range, 1)))
        return bad_input(error, "`ids` in `data` must be two numbers, [first, last]");
    return row_file_has(file, FIELD_ID) || row_file_fail_lacking(file, FIELD_ID, error);
}

static field_set fields_at(const struct field_names *names, const char *path) {
    field_set fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        fields |= g_strcmp0(names->paths[field], path) == 0 ? TM_ROLE(field) : 0;
    return fields;
}

/* The first file says which fields there are, and the others must have them. */
static bool choose_fields(items *set, row_file *file, field_set wanted, GError **error) {
    bool first = set->files->len == 1;
    /* A text or vector may be named for the outputs, but the items' own must not stand in for it.
     */
    field_set own = file->reader->bare ? 0 : fields_offered(file->reader->first, NULL);
    field_set strict = ITEM_FIELDS | (own & (TM_ROLE(TM_TEXT) | TM_ROLE(TM_VECTOR)));
    if (!row_file_choose(file, (first ? wanted : set->fields) & ~set->from_stem, strict, error))
        return false;
    if (first) {
        set->fields = row_file_fields(file) | set->from_stem;
        set->id_given = file->map.given & TM_ROLE(FIELD_ID);
    }
    field_set lacking = set->fields & ~set->from_stem & ~row_file_fields(file);
    return !lacking || row_file_fail_lacking(file, first_field(lacking), error);
}

static bool add_file(items *set, const struct items_request *request, const char *path,
                     const char *stem, GError **error) {
    field_set wanted = (request->wanted | TM_ROLE(FIELD_ID)) & ~OUTPUT_FIELDS;
    struct read_request reading = {path, SIDE_ITEMS, request->names, wanted,
                                   .columns = json_object_get(request->data, "columns")};
    row_file *file = row_file_open(&reading, error);
    if (!file)
        return false;
    g_ptr_array_add(set->files, file);
    if (stem) {
        g_hash_table_insert(set->stems, file, json_string(stem));
        set->from_stem = fields_at(&request->names, FILE_KEY) & wanted & ~TM_ROLE(FIELD_ID);
    }
    const json_t *range = set->range;
    struct store_request storing = {file, request->jobs, .digest = record_digest,
                                    .keep = range ? in_range : NULL, .context = range};
    if (!choose_fields(set, file, wanted, error) || (range && !check_range(range, file, error)) ||
        !record_store_add(set->store, &storing, error))
        return false;
    /* A folder may hold more files than a process may have open. */
    input_close(&file->reader->input);
    return true;
}

items *items_load(const struct items_request *request, GError **error) {
    g_autoptr(GPtrArray) stems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = data_files(request, stems, error);
    if (!paths)
        return NULL;
    g_autoptr(items) set = g_new0(items, 1);
    set->store = record_store_new();
    set->range = json_deep_copy(json_object_get(request->data, "ids"));
    set->files = g_ptr_array_new_with_free_func((GDestroyNotify)row_file_free);
    set->stems = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    set->numbers = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < paths->len; i++)
        if (!add_file(set, request, paths->pdata[i], stems->pdata[i], error))
            return NULL;
    if (!items_count(set)) {
        bad_input(error, "%s has no item in the task's range of ids", (char *)paths->pdata[0]);
        return NULL;
    }
    if (!record_store_check_unique(set->store, "each item needs an id of its own", error))
        return NULL;
    for (size_t i = 0; !(set->fields & TM_ROLE(FIELD_ID)) && i < items_count(set); i++)
        g_ptr_array_add(set->numbers, g_strdup_printf("%zu", i));
    return g_steal_pointer(&set);
}

size_t items_count(const items *set) {
    return record_store_count(set->store);
}

field_set items_fields(const items *set) {
    return set->fields;
}

bool items_id_was_given(const items *set) {
    return set->id_given;
}

bool items_is_usual_field(const items *set, int field) {
    const row_file *file = set->files->pdata[0];
    return g_strcmp0(field_key(file->reader->first, NULL, field), file->map.paths[field]) == 0;
}

bool items_fail_lacking(const items *set, int field, GError **error) {
    return row_file_fail_lacking(set->files->pdata[0], field, error);
}

bool items_come_from(const items *set, const char *path) {
    for (size_t i = 0; i < set->files->len; i++)
        if (file_is_same(path, ((const row_file *)set->files->pdata[i])->reader->input.name))
            return true;
    return false;
}

const char *items_id(const items *set, size_t item) {
    return set->numbers->len ? set->numbers->pdata[item] : record_store_at(set->store, item)->id;
}

bool items_find(const items *set, const char *id, size_t *item) {
    return set->numbers->len ? id_as_position(id, items_count(set), item)
                             : record_store_find(set->store, id, item);
}

bool items_leave_out(const items *set, const char *id) {
    return set->range && *id && g_ascii_isdigit(id[strlen(id) - 1]) && !in_range(id, set->range);
}

/* Every record was parsed and checked on loading, so nothing below can fail. */

json_t *items_record(const items *set, size_t item) {
    const struct stored_record *stored = record_store_at(set->store, item);
    json_t *record = reader_parse(stored->file->reader, stored->raw, NULL);
    if (!stored->raw->text.size) { /* a document's record, which others share */
        g_autoptr(json_t) shared = record;
        record = json_deep_copy(shared);
    }
    const json_t *stem = g_hash_table_lookup(set->stems, stored->file);
    if (stem)
        json_object_set_new(record, FILE_KEY, json_copy((json_t *)stem));
    return record;
}

void items_fill_row(const items *set, size_t item, const json_t *record, struct row *row) {
    const struct stored_record *stored = record_store_at(set->store, item);
    row->item = item;
    row->item_place = stored_place(stored);
    json_decref(row->cells[FIELD_ID]);
    row->cells[FIELD_ID] = json_string_nocheck(items_id(set, item));
    field_set lacking = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        lacking |= row->cells[field] ? 0 : TM_ROLE(field);
    row_file_fill_from(stored->file, record, row->item_place, lacking, row, NULL);
    for (field_set rest = lacking & set->from_stem; rest; rest &= rest - 1)
        row->cells[first_field(rest)] = json_incref(json_object_get(record, FILE_KEY));
}

guint64 items_fingerprint(const items *set, size_t item) {
    const struct stored_record *stored = record_store_at(set->store, item);
    const json_t *stem = g_hash_table_lookup(set->stems, stored->file);
    return stored->digest + (stem ? field_digest(FILE_KEY, stem) : 0);
}
