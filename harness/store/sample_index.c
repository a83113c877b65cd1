#include "store/sample_index.h"

#include "store/summary.h"

#include <math.h>

static const char *outcome_of(const json_t *line) {
    const char *status = json_text_at(line, "status"), *verdict = json_text_at(line, "verdict");
    const json_t *passed = json_object_get(line, "passed");
    if (json_is_true(passed) || json_number_value(passed) > 0)
        return "passed";
    if (status && !g_str_equal(status, "ok"))
        return status;
    return verdict ? verdict : passed ? "wrong" : "scored";
}

static void add_line(samples *self, const json_t *line, const char *metric) {
    json_t *item_scores = json_object_get(line, "scores");
    if (!self->metric && json_object_size(item_scores) > 0) {
        const char *first = json_object_iter_key(json_object_iter(item_scores));
        self->metric = g_string_chunk_insert(self->texts,
                                             json_object_get(item_scores, metric) ? metric : first);
    }
    if (json_integer_value(json_object_get(line, "sample")) == 0 || self->items->len == 0) {
        const struct sample_item item = {
            .first = self->outcomes->len,
            .score = number_or_nan(json_object_get(item_scores, self->metric))};
        g_autofree char *id = json_to_text(json_object_get(line, "id"));
        g_array_append_val(self->items, item);
        g_ptr_array_add(self->ids, g_string_chunk_insert(self->texts, id));
    }
    g_array_index(self->items, struct sample_item, self->items->len - 1).count++;
    g_ptr_array_add(self->outcomes, g_string_chunk_insert_const(self->texts, outcome_of(line)));
}

bool samples_are_pass_or_fail(const samples *self) {
    for (size_t i = 0; i < self->items->len; i++) {
        const struct sample_item *item = samples_item(self, i);
        if (item->count > 1 || (item->score != 0 && item->score != 1 && !isnan(item->score)))
            return false;
    }
    return self->metric && metric_direction(self->metric) > 0;
}

void samples_judge_by_scores(samples *self) {
    for (size_t i = 0; i < self->items->len; i++) {
        const double score = samples_item(self, i)->score;
        if (score == 1)
            self->outcomes->pdata[i] = "passed";
        else if (score == 0 && g_str_equal(self->outcomes->pdata[i], "scored"))
            self->outcomes->pdata[i] = "wrong";
    }
}

samples *samples_read(const json_t *summary, const char *metric, GError **error) {
    g_autofree char *path = stored_path(summary, "samples.jsonl");
    line_file *file = line_file_open(path, error);
    if (!file)
        return NULL;
    g_autoptr(samples) self = g_new(samples, 1);
    *self = (samples){.file = file,
                      .items = g_array_new(FALSE, FALSE, sizeof(struct sample_item)),
                      .ids = g_ptr_array_new(),
                      .outcomes = g_ptr_array_new(),
                      .texts = g_string_chunk_new(4096)};
    for (size_t i = 0; i < line_file_count(file); i++) {
        g_autoptr(json_t) line = line_file_parse(file, i, error);
        if (!line)
            return NULL;
        add_line(self, line, metric);
    }
    if ((json_int_t)self->items->len < json_integer_value(json_at(summary, "n"))) {
        line_file_damaged(file, line_file_count(file), error);
        return NULL;
    }
    return g_steal_pointer(&self);
}

void samples_free(samples *self) {
    line_file_free(self->file);
    g_array_unref(self->items);
    g_ptr_array_unref(self->ids);
    g_ptr_array_unref(self->outcomes);
    g_string_chunk_free(self->texts);
    g_free(self);
}

static bool answer_repeats_output(const json_t *line) {
    g_autofree char *answer = sample_text(json_object_get(line, "answer"));
    g_autofree char *output = sample_text(json_object_get(line, "output"));
    return answer && output && g_str_equal(g_strstrip(answer), g_strstrip(output));
}

json_t *samples_get(const samples *self, size_t line, GError **error) {
    json_t *sample = line_file_parse(self->file, line, error);
    if (!sample)
        return NULL;
    json_object_set_new(sample, "outcome", json_string(self->outcomes->pdata[line]));
    if (answer_repeats_output(sample))
        json_object_del(sample, "answer");
    return sample;
}

char *sample_text(const json_t *cell) {
    if (!cell || json_is_null(cell))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (json_is_array(cell))
        json_append(text, cell);
    else
        json_append_text(text, cell);
    return g_utf8_make_valid(text->str, (gssize)text->len);
}

json_t *sample_references(const json_t *line) {
    json_t *reference = json_object_get(line, "reference");
    if (json_is_string(json_array_get(reference, 0)) && !json_is_array(json_at(line, "output")))
        return json_incref(reference);
    return json_pack("[O*]", json_is_null(reference) ? NULL : reference);
}
