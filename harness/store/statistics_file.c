#include "store/statistics_file.h"

#include "store/line_file.h"
#include "store/statistics.h"

#include <math.h>

enum { HEADER_LINE, IDS_LINE, FIRST_METRIC_LINE };

/* ---- Writing -------------------------------------------------------------------------------- */

static void append_quoted(GString *out, const char *data, size_t size) {
    g_autoptr(json_t) text = json_stringn(size ? data : "", size);
    json_append(out, text);
}

static void append_number(GString *out, const tm_column *column, size_t index) {
    const double number = column->numbers[index];
    if (isinf(number))
        g_string_append(out, number > 0 ? "\"inf\"" : "\"-inf\"");
    else
        json_append_number(out, number);
}

static void append_text(GString *out, const tm_column *column, size_t index) {
    append_quoted(out, column->texts[index].data, column->texts[index].size);
}

static void append_offset(GString *out, const tm_column *column, size_t index) {
    json_append_number(out, (double)column->offsets[index]);
}

/* Numbers are written straight to text: there are too many to make a JSON value of each. */
static void append_array(GString *out, const char *key, const tm_column *column, size_t count,
                         void (*append)(GString *, const tm_column *, size_t)) {
    g_string_append_printf(out, "%s\"%s\":[", out->str[out->len - 1] == '{' ? "" : ",", key);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        append(out, column, i);
    }
    g_string_append_c(out, ']');
}

static void append_column(GString *out, const char *name, const tm_column *column, size_t rows) {
    const size_t values = column->offsets ? column->offsets[rows] : rows;
    append_quoted(out, name, strlen(name));
    g_string_append(out, ":{");
    if (column->numbers)
        append_array(out, "numbers", column, values, append_number);
    if (column->texts)
        append_array(out, "texts", column, values, append_text);
    if (column->offsets)
        append_array(out, "offsets", column, rows + 1, append_offset);
    g_string_append_c(out, '}');
}

static bool write_metric(new_file *file, const char *name, const tm_table *table, GError **error) {
    g_autoptr(GString) line = g_string_new("{\"metric\":");
    append_quoted(line, name, strlen(name));
    g_string_append(line, ",\"columns\":{");
    for (size_t i = 0; i < table->count; i++) {
        g_string_append(line, i > 0 ? "," : "");
        append_column(line, table->names[i], &table->columns[i], table->rows);
    }
    g_string_append(line, "}}\n");
    return new_file_write(file, line->str, line->len, error);
}

static json_t *labels_json(const char *const *labels, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(labels[i]));
    return list;
}

static json_t *ids_json(const scores *result) {
    const GPtrArray *ids = result->ids, *groups = result->groups;
    return json_pack("{s:o, s:o*}", "ids", labels_json((const char **)ids->pdata, ids->len),
                     "groups",
                     groups ? labels_json((const char **)groups->pdata, groups->len) : NULL);
}

static bool write_line_new(new_file *file, json_t *value, GError **error) {
    g_autoptr(GString) line = g_string_new(NULL);
    json_append_line(line, value);
    json_decref(value);
    return new_file_write(file, line->str, line->len, error);
}

bool stats_write(const char *path, const scores *result, GError **error) {
    g_autoptr(new_file) file = new_file_open(path, error);
    if (!file)
        return false;
    g_autofree const char **names = scores_metric_names(result);
    json_t *header = json_pack(
        "{s:i, s:I, s:o, s:O}", "format", FORMAT, "n", (json_int_t)result->ids->len, "metrics",
        labels_json(names, g_strv_length((char **)names)), "settings", result->settings);
    if (!write_line_new(file, header, error) || !write_line_new(file, ids_json(result), error))
        return false;
    for (size_t i = 0; names[i]; i++)
        if (!write_metric(file, names[i], tm_evaluator_stats(result->evaluator, i), error))
            return false;
    return new_file_commit(file, error);
}

/* ---- Reading -------------------------------------------------------------------------------- */

struct reader {
    const char *path;
    line_file *file;
    size_t rows;
    json_t *lines;     /* those parsed, which the tables' texts point into */
    GPtrArray *arrays; /* what the tables are made of */
};

static void reader_clear(struct reader *reader) {
    line_file_free(reader->file);
    json_decref(reader->lines);
    g_ptr_array_unref(reader->arrays);
}

static void *reader_allocate(struct reader *reader, size_t count, size_t size) {
    void *array = g_malloc0_n(count + 1, size);
    g_ptr_array_add(reader->arrays, array);
    return array;
}

/* The reader owns the result. */
static json_t *read_line(struct reader *reader, size_t index, GError **error) {
    json_t *line = line_file_parse(reader->file, index, error);
    if (line)
        json_array_append_new(reader->lines, line);
    return line;
}

static const double *read_numbers(struct reader *reader, const json_t *list) {
    double *numbers = reader_allocate(reader, json_array_size(list), sizeof *numbers);
    size_t i;
    const json_t *value;
    json_array_foreach (list, i, value) {
        if (json_is_number(value))
            numbers[i] = json_number_value(value);
        else if (json_is_null(value))
            numbers[i] = NAN;
        else if (json_is_string(value))
            numbers[i] = json_string_value(value)[0] == '-' ? -INFINITY : INFINITY;
        else
            return NULL;
    }
    return numbers;
}

static const tm_text *read_texts(struct reader *reader, const json_t *list) {
    tm_text *texts = reader_allocate(reader, json_array_size(list), sizeof *texts);
    size_t i;
    const json_t *value;
    json_array_foreach (list, i, value) {
        if (!json_is_string(value))
            return NULL;
        texts[i] = (tm_text){json_string_value(value), json_string_length(value)};
    }
    return texts;
}

static const size_t *read_offsets(struct reader *reader, const json_t *list) {
    if (json_array_size(list) != reader->rows + 1)
        return NULL;
    size_t *offsets = reader_allocate(reader, reader->rows + 1, sizeof *offsets);
    for (size_t i = 0; i <= reader->rows; i++) {
        offsets[i] = (size_t)json_integer_value(json_array_get(list, i));
        if (i > 0 && offsets[i] < offsets[i - 1])
            return NULL;
    }
    return offsets;
}

static bool read_column(struct reader *reader, const json_t *stored, tm_column *column) {
    const json_t *numbers = json_object_get(stored, "numbers");
    const json_t *texts = json_object_get(stored, "texts");
    const json_t *offsets = json_object_get(stored, "offsets");
    column->offsets = offsets ? read_offsets(reader, offsets) : NULL;
    if (offsets && !column->offsets)
        return false;
    const size_t values = offsets ? column->offsets[reader->rows] : reader->rows;
    if (numbers && json_array_size(numbers) == values)
        column->numbers = read_numbers(reader, numbers);
    if (texts && json_array_size(texts) == values)
        column->texts = read_texts(reader, texts);
    return !numbers == !column->numbers && !texts == !column->texts &&
           (numbers || texts || values == 0);
}

static bool read_table(struct reader *reader, size_t index, tm_table *table, GError **error) {
    const json_t *line = read_line(reader, index, error);
    if (!line)
        return false;
    json_t *stored = json_object_get(line, "columns");
    const char **names = reader_allocate(reader, json_object_size(stored), sizeof *names);
    tm_column *columns = reader_allocate(reader, json_object_size(stored), sizeof *columns);
    *table = (tm_table){.rows = reader->rows, .names = names, .columns = columns};
    const char *name;
    const json_t *column;
    json_object_foreach (stored, name, column) {
        names[table->count] = name;
        if (!read_column(reader, column, &columns[table->count++]))
            return line_file_damaged(reader->file, index, error);
    }
    return true;
}

/* New: a list of `count` strings; NULL when it is anything else. */
static GPtrArray *read_labels(const json_t *list, size_t count) {
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    size_t i;
    const json_t *label;
    json_array_foreach (list, i, label) {
        if (!json_is_string(label))
            return NULL;
        g_ptr_array_add(labels, g_strdup(json_string_value(label)));
    }
    return json_is_array(list) && labels->len == count ? g_steal_pointer(&labels) : NULL;
}

static bool read_ids(struct reader *reader, scores *result, GError **error) {
    const json_t *line = read_line(reader, IDS_LINE, error);
    if (!line)
        return false;
    const json_t *groups = json_object_get(line, "groups");
    result->ids = read_labels(json_object_get(line, "ids"), reader->rows);
    result->groups = read_labels(groups, reader->rows);
    return (result->ids && !groups == !result->groups) ||
           line_file_damaged(reader->file, IDS_LINE, error);
}

static const tm_table *read_tables(struct reader *reader, GPtrArray *stored,
                                   const char *const *metrics, GError **error) {
    tm_table *tables = reader_allocate(reader, g_strv_length((char **)metrics), sizeof *tables);
    for (size_t i = 0; metrics[i]; i++) {
        guint index;
        if (!g_ptr_array_find_with_equal_func(stored, metrics[i], g_str_equal, &index)) {
            bad_input(error, "%s: there are no statistics for %s", reader->path, metrics[i]);
            return NULL;
        }
        if (!read_table(reader, FIRST_METRIC_LINE + index, &tables[i], error))
            return NULL;
    }
    return tables;
}

/* New: the names of the stored metrics. */
static GPtrArray *read_header(struct reader *reader, json_t **settings, GError **error) {
    const json_t *header = read_line(reader, HEADER_LINE, error);
    if (!header)
        return NULL;
    const json_t *names = json_object_get(header, "metrics");
    const json_int_t rows = json_integer_value(json_object_get(header, "n"));
    reader->rows = (size_t)rows;
    *settings = json_object_get(header, "settings");
    const bool sound = *settings && json_array_size(names) > 0 && rows >= 0;
    GPtrArray *stored = sound ? read_labels(names, json_array_size(names)) : NULL;
    if (!stored)
        line_file_damaged(reader->file, HEADER_LINE, error);
    return stored;
}

static scores *read_scores(struct reader *reader, const char *const *metrics, bool identified,
                           GError **error) {
    json_t *settings;
    g_autoptr(GPtrArray) stored = read_header(reader, &settings, error);
    if (!stored)
        return NULL;
    const tm_table *tables = read_tables(reader, stored, metrics, error);
    g_autoptr(scores) result = tables ? rescore_begin(settings, metrics, error) : NULL;
    if (!result || (identified && !read_ids(reader, result, error)))
        return NULL;
    if (!rescore_add_tables(result, tables, error) || !rescore_finish(result, error)) {
        g_prefix_error(error, "%s: ", reader->path);
        return NULL;
    }
    return g_steal_pointer(&result);
}

scores *stats_read(const char *path, const char *const *metrics, bool identified, GError **error) {
    struct reader reader = {.path = path,
                            .file = line_file_open(path, error),
                            .lines = json_array(),
                            .arrays = g_ptr_array_new_with_free_func(g_free)};
    scores *result = reader.file ? read_scores(&reader, metrics, identified, error) : NULL;
    reader_clear(&reader);
    return result;
}
