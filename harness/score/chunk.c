#include "score/chunk.h"

#include "score/columns.h"

static bool has_output(const struct chunk *chunk, size_t row) {
    return chunk->answers[row].status < SAMPLE_ERROR;
}

/* Until the user chooses a policy, an item with a gap is left out whole: pass@k over the samples
 * that happened to arrive would be a different score. */
static void choose_item(struct chunk *chunk, size_t first, size_t end, enum on_error policy,
                        bool *failed) {
    size_t start = chunk->samples[chunk->items];
    size_t count = start;
    for (size_t row = first; row < end; row++) {
        if (!has_output(chunk, row) && policy == ON_ERROR_INCOMPLETE)
            return;
        if (has_output(chunk, row) || policy == ON_ERROR_WRONG) {
            failed[count] = !has_output(chunk, row);
            chunk->scored[count++] = &chunk->rows[row];
        }
    }
    if (count > start)
        chunk->samples[++chunk->items] = count;
}

bool chunk_fill_batch(struct chunk *chunk, enum on_error policy, tm_roles roles, tm_batch *batch) {
    bool *failed = g_new(bool, chunk->count + 1);
    chunk->owned = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(chunk->owned, failed);
    chunk->scored = g_new(const struct row *, chunk->count);
    chunk->samples = g_new0(size_t, chunk->count + 1);
    for (size_t first = 0, end = 1; first < chunk->count; first = end++) {
        while (end < chunk->count && chunk->rows[end].sample > 0)
            end++;
        choose_item(chunk, first, end, policy, failed);
    }
    size_t rows = chunk->samples[chunk->items];
    *batch = (tm_batch){.items = chunk->items,
                        .samples = rows > chunk->items ? chunk->samples : NULL,
                        .failed = memchr(failed, true, rows) ? failed : NULL};
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
        if ((roles & TM_ROLE(role)) &&
            !column_from_rows(batch, role, chunk->scored, rows, chunk->owned, &chunk->error))
            return false;
    return true;
}

json_t *row_id(const struct row *row) {
    json_t *id = row->cells[FIELD_ID];
    return id ? json_incref(id) : json_integer((json_int_t)row->item);
}

void chunk_free(struct chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        row_clear(&chunk->rows[i]);
        answer_clear(&chunk->answers[i]);
    }
    if (chunk->owned)
        g_ptr_array_unref(chunk->owned);
    if (chunk->item_lines)
        g_string_free(chunk->item_lines, true);
    if (chunk->sample_lines)
        g_string_free(chunk->sample_lines, true);
    g_clear_error(&chunk->error);
    g_free(chunk->rows);
    g_free(chunk->answers);
    g_free(chunk->scored);
    g_free(chunk->samples);
    g_free(chunk);
}
