/* Results from OpenAI's and Anthropic's batch services, which come in any order. */
#include "run/importers/importers.h"
#include "model/batch_id.h"
#include "model/reply.h"

static bool recognise_batch(row_file *file) {
    const json_t *first = file->reader->first;
    const char *custom_id = json_text_at(first, "custom_id");
    const json_t *response = json_object_get(first, "response");
    bool openai = json_object_get(response, "body") ||
                  (json_is_null(response) && json_is_object(json_object_get(first, "error")));
    if (!custom_id || !(openai || json_text_at(first, "result.type")))
        return false;
    size_t item = 0, sample = 0;
    file->ids_are_positions = batch_id_parse(custom_id, &item, &sample);
    file->tool_fields = OUTPUT_FIELDS | TM_ROLE(FIELD_ID);
    return true;
}

/* New: the reply's fields, or its `error`. */
static json_t *result_fields(const json_t *record) {
    static const char *const bodies[] = {"response.body", "result.message", "result.error"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        if (json_is_object(json_at(record, bodies[i])))
            return reply_fields(json_at(record, bodies[i]));
    const char *type = json_text_at(record, "result.type");
    return type ? json_pack("{ss+}", "error", "the batch request was ", type)
                : reply_fields(record);
}

/* New: the id of the item that a result answers. */
static json_t *answered_item(const row_file *file, const char *custom_id, struct place place,
                             GError **error) {
    size_t item = 0, sample = 0;
    if (!batch_id_parse(custom_id, &item, &sample))
        return json_string(custom_id);
    if (!file->set)
        return json_integer((json_int_t)item);
    const char *id = item < items_count(file->set) ? items_id(file->set, item) : NULL;
    g_autofree char *expected = id ? batch_id_new(id, item, sample) : NULL;
    if (g_strcmp0(expected, custom_id) == 0)
        return json_string(id);
    fail_at(place, error,
            "'%s' answers a request made from other items; use the task and --data that wrote "
            "the batch",
            custom_id);
    return NULL;
}

static bool read_result(const row_file *file, const json_t *record, struct place place,
                        GArray *rows, GError **error) {
    const char *custom_id = json_text_at(record, "custom_id");
    if (!custom_id)
        return fail_at(place, error, "this batch result has no custom_id");
    struct row *row = rows_add(rows, place);
    g_autoptr(json_t) fields = result_fields(record);
    reply_apply_stops(fields, file->stops);
    for (field_set rest = OUTPUT_FIELDS; rest; rest &= rest - 1)
        row->cells[first_field(rest)] =
            json_incref(json_object_get(fields, field_name(first_field(rest))));
    row->cells[FIELD_ID] = answered_item(file, custom_id, place, error);
    return row->cells[FIELD_ID] != NULL;
}

const struct tool batch_tool = {recognise_batch, read_result};
