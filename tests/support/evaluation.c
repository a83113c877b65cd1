#include "support/evaluation.h"

#include <math.h>

json_t *parse_quoted(const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    json_error_t error;
    json_t *parsed = json_loads(json, JSON_DECODE_INT_AS_REAL, &error);
    ck_assert_msg(parsed, "%s in %.200s", error.text, text);
    return parsed;
}

void add_cell(json_t *input, const char *role, json_t *cell) {
    if (!json_object_get(input, role))
        json_object_set_new(input, role, json_array());
    json_array_append_new(json_object_get(input, role), cell);
}

static void *keep(evaluation *self, GArray *array) {
    void *data = g_array_free(array, array->len == 0);
    g_ptr_array_add(self->memory, data);
    return data;
}

static void add_value(GArray *texts, GArray *numbers, const json_t *value) {
    tm_text text = {json_string_value(value), json_string_length(value)};
    double number = json_is_null(value) ? NAN : json_number_value(value);
    if (text.data)
        g_array_append_val(texts, text);
    else
        g_array_append_val(numbers, number);
}

static tm_column make_column(evaluation *self, json_t *cells) {
    GArray *texts = g_array_new(false, false, sizeof(tm_text));
    GArray *numbers = g_array_new(false, false, sizeof(double));
    GArray *offsets = g_array_new(false, true, sizeof(size_t));
    g_array_set_size(offsets, 1);
    size_t row, i;
    const char *key;
    json_t *cell, *value;
    json_array_foreach (cells, row, cell) {
        json_array_foreach (cell, i, value)
            add_value(texts, numbers, value);
        json_object_foreach (cell, key, value) {
            g_array_append_vals(texts, &(tm_text){key, strlen(key)}, 1);
            add_value(texts, numbers, value);
        }
        if (!json_is_array(cell) && !json_is_object(cell))
            add_value(texts, numbers, cell);
        g_array_append_vals(offsets, &(size_t){MAX(texts->len, numbers->len)}, 1);
    }
    return (tm_column){keep(self, texts), keep(self, numbers), keep(self, offsets)};
}

static void read_samples(evaluation *self) {
    size_t i;
    json_t *value;
    bool *failed = g_new0(bool, self->batch.items + 1);
    g_ptr_array_add(self->memory, failed);
    json_array_foreach (json_object_get(self->input, "failed"), i, value)
        failed[(size_t)json_number_value(value)] = true;
    self->batch.failed = failed;
    json_t *counts = json_object_get(self->input, "samples");
    if (!counts)
        return;
    self->batch.items = json_array_size(counts);
    size_t *samples = g_new0(size_t, self->batch.items + 1);
    g_ptr_array_add(self->memory, samples);
    json_array_foreach (counts, i, value)
        samples[i + 1] = samples[i] + (size_t)json_number_value(value);
    self->batch.samples = samples;
}

evaluation *evaluation_prepare(const char *metrics, json_t *input) {
    evaluation *self = g_new0(evaluation, 1);
    self->names = g_strsplit(metrics, " ", -1);
    self->count = g_strv_length(self->names);
    self->input = input;
    self->memory = g_ptr_array_new_with_free_func(g_free);
    self->settings = (tm_settings){
        .compat = json_is_true(json_object_get(input, "compat")),
        .keep_stats = json_is_true(json_object_get(input, "keep_stats")),
        .positive = json_string_value(json_object_get(input, "positive")),
        .min_grade = json_number_value(json_object_get(input, "min_grade")),
        .context = json_string_value(json_object_get(input, "context")),
    };
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++) {
        json_t *cells = json_object_get(input, tm_role_name(role));
        if (!cells)
            continue;
        self->settings.roles |= TM_ROLE(role);
        self->batch.columns[role] = make_column(self, cells);
        self->batch.items = json_array_size(cells);
    }
    read_samples(self);
    return self;
}

const tm_result *evaluation_run(evaluation *self) {
    tm_evaluator_free(self->evaluator);
    self->evaluator = tm_evaluator_new((const char *const *)self->names, self->count,
                                       &self->settings, &self->error);
    bool added = self->evaluator && tm_evaluator_add(self->evaluator, &self->batch, &self->error);
    self->result = added ? tm_evaluator_finish(self->evaluator, &self->error) : NULL;
    return self->result;
}

evaluation *evaluate_json(const char *metrics, json_t *input) {
    evaluation *self = evaluation_prepare(metrics, input);
    ck_assert_msg(evaluation_run(self), "%s: %s", metrics, self->error.message);
    return self;
}

evaluation *evaluate(const char *metrics, const char *input) {
    return evaluate_json(metrics, parse_quoted(input));
}

void evaluation_free(evaluation *self) {
    tm_evaluator_free(self->evaluator);
    g_ptr_array_unref(self->memory);
    json_decref(self->input);
    g_strfreev(self->names);
    g_free(self);
}

static const tm_node *child_at(const tm_node *parent, const char *step) {
    const tm_node *child = parent->first;
    if (parent->kind == TM_NODE_LIST)
        for (guint64 i = g_ascii_strtoull(step, NULL, 10); child && i > 0; i--)
            child = child->next;
    while (child && child->key && strcmp(child->key, step) != 0)
        child = child->next;
    return child;
}

const tm_node *result_node(const tm_result *result, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    bool in_groups = strcmp(steps[0], "groups") == 0;
    const tm_node *node = in_groups ? result->groups : result->metrics;
    for (char **step = steps + in_groups; node && *step; step++)
        node = child_at(node, *step);
    return node;
}

double result_number(const evaluation *run, const char *path) {
    const tm_node *node = result_node(run->result, path);
    ck_assert_msg(node && node->kind <= TM_NODE_COUNT, "there is no number at %s", path);
    return node->number;
}

static void write_nodes(GString *text, const tm_node *node) {
    for (; node; node = node->next) {
        g_string_append_printf(text, "%s(%.17g %s", node->key ? node->key : "", node->number,
                               node->text ? node->text : "");
        write_nodes(text, node->first);
        g_string_append_c(text, ')');
    }
}

char *result_text(const tm_result *result) {
    GString *text = g_string_new(NULL);
    write_nodes(text, result->metrics);
    write_nodes(text, result->groups);
    return g_string_free(text, false);
}

void assert_values_are(const char *metrics, const char *input, const double *values, size_t count) {
    g_autoptr(evaluation) run = evaluate(metrics, input);
    ck_assert_uint_eq(count, run->count);
    for (size_t i = 0; i < count; i++) {
        const tm_score *score = &run->result->scores[i];
        bool right = isnan(values[i]) ? isnan(score->value) && score->reason
                                      : fabs(score->value - values[i]) <= 1e-9 && !score->reason;
        ck_assert_msg(right, "%s is %.12g, not %.12g, for %.300s", score->name, score->value,
                      values[i], input);
    }
}

void assert_refused(const char *metrics, const char *input, size_t row, const char *message) {
    g_autoptr(evaluation) run = evaluation_prepare(metrics, parse_quoted(input));
    ck_assert_msg(!evaluation_run(run), "%s took %.300s", metrics, input);
    assert_contains(run->error.message, message);
    ck_assert_uint_eq(run->error.row, row);
}

char **reference_lines(const char *name) {
    g_autofree char *path = reference_data(name);
    g_autoptr(outcome) file = shell("gzip -cdf '%s'", path);
    ck_assert_int_eq(file->status, 0);
    GPtrArray *lines = g_ptr_array_new();
    char *rest;
    for (char *line = strtok_r(file->out, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest))
        g_ptr_array_add(lines, g_strdup(line));
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, false);
}
