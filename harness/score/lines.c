#include "score/lines.h"

/* Appends `,"key":value`. Keys here are our own, and need no escapes. */
static void append_key(GString *out, const char *key) {
    if (out->str[out->len - 1] != '{')
        g_string_append_c(out, ',');
    g_string_append_c(out, '"');
    g_string_append(out, key);
    g_string_append(out, "\":");
}

static void append_member(GString *out, const char *key, const json_t *value) {
    if (value) {
        append_key(out, key);
        json_append(out, value);
    }
}

static void append_scores(GString *out, const tm_table *table, size_t item) {
    for (size_t column = 0; column < table->count; column++) {
        append_key(out, table->names[column]);
        json_append_number(out, table->columns[column].numbers[item]);
    }
}

/* Appends an object without its closing brace, so that more members can follow. */
static void append_open(GString *out, const json_t *object) {
    json_append(out, object);
    g_string_truncate(out, out->len - 1);
}

GString *item_lines(const struct scoring_job *job, const struct chunk *chunk,
                    const tm_table *table) {
    g_autoptr(json_t) run = json_pack("{si ss* ss*}", "format", FORMAT, "task", job->task_name,
                                      "model", job->model_name);
    g_autoptr(GString) opening = g_string_new(NULL);
    append_open(opening, run);
    GString *out = g_string_new(NULL);
    for (size_t item = 0; item < chunk->items; item++) {
        const struct row *row = chunk_item(chunk, item);
        g_autoptr(json_t) id = row_id(row);
        g_string_append_len(out, opening->str, (gssize)opening->len);
        append_member(out, "id", id);
        append_member(out, "group", row->cells[TM_GROUP]);
        append_scores(out, table, item);
        g_string_append(out, "}\n");
    }
    return out;
}

static json_t *describe_sample(const struct row *row, const struct answer *answer,
                               const char *prompt) {
    json_t *const *cells = row->cells;
    json_t *prediction = cells[TM_PREDICTION] ? cells[TM_PREDICTION] : cells[TM_RETRIEVED];
    json_t *found = answer->code     ? json_string(answer->code)
                    : answer->output ? json_incref(prediction)
                                     : NULL;
    const char *detail = answer->detail ? answer->detail : json_string_value(cells[FIELD_ERROR]);
    return json_pack("{si so sI ss sO* ss* sO* sO* so* sO* ss* sO* ss*}", "format", FORMAT, "id",
                     row_id(row), "sample", (json_int_t)row->sample, "status",
                     sample_status_name(answer->status), "group", cells[TM_GROUP], "prompt", prompt,
                     "reference", cells[TM_REFERENCE] ? cells[TM_REFERENCE] : cells[TM_RELEVANT],
                     "output", answer->output ? answer->output : prediction, "answer", found,
                     "loglikelihoods", cells[TM_LOGLIKELIHOODS], "verdict", answer->verdict,
                     "passed", cells[TM_VERDICT], "detail", detail);
}

GString *sample_lines(const struct scoring_job *job, const struct chunk *chunk,
                      const tm_table *table) {
    GString *out = g_string_new(NULL);
    g_autofree char *prompt = NULL;
    for (size_t i = 0, item = 0; i < chunk->count; i++) {
        const struct row *row = &chunk->rows[i];
        if (row->sample == 0 && job->prompt_of) {
            g_free(prompt);
            prompt = job->prompt_of(job->prompt_context, row->item);
        }
        while (item < chunk->items && chunk_item(chunk, item)->item < row->item)
            item++;
        g_autoptr(json_t) sample = describe_sample(row, &chunk->answers[i], prompt);
        append_open(out, sample);
        g_string_append(out, ",\"scores\":{");
        if (item < chunk->items && chunk_item(chunk, item)->item == row->item)
            append_scores(out, table, item);
        g_string_append(out, "}}\n");
    }
    return out;
}
