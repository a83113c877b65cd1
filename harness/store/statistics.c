#include "store/statistics.h"

#include "score/settings.h"

const char **scores_metric_names(const scores *self) {
    return json_keys(json_object_get(self->summary, "metrics"));
}

scores *rescore_begin(json_t *settings, const char *const *metrics, GError **error) {
    g_autoptr(scores) self = g_new0(scores, 1);
    self->settings = json_incref(settings);
    self->summary = json_object();
    self->evaluator = evaluator_restore(settings, metrics, g_strv_length((char **)metrics), error);
    return self->evaluator ? g_steal_pointer(&self) : NULL;
}

bool rescore_add_tables(scores *self, const tm_table *tables, GError **error) {
    const size_t rows = tables[0].rows;
    g_autofree tm_text *groups = self->groups ? g_new(tm_text, rows) : NULL;
    for (size_t row = 0; groups && row < rows; row++) {
        const char *group = self->groups->pdata[self->groups->len - rows + row];
        groups[row] = (tm_text){group, strlen(group)};
    }
    const tm_column column = {.texts = groups};
    tm_error cause;
    return tm_evaluator_add_stats(self->evaluator, tables, groups ? &column : NULL, &cause) ||
           fail_metric(error, &cause);
}

/* A view of some rows. The caller frees its `columns`. */
static tm_table slice(const tm_table *table, size_t first, size_t count) {
    tm_column *columns = g_memdup2(table->columns, table->count * sizeof *columns);
    for (tm_column *column = columns; column < columns + table->count; column++) {
        if (column->offsets) {
            column->offsets += first;
        } else {
            column->texts = column->texts ? column->texts + first : NULL;
            column->numbers = column->numbers ? column->numbers + first : NULL;
        }
    }
    return (tm_table){count, table->count, table->names, columns};
}

static void copy_labels(GPtrArray **to, const GPtrArray *from, size_t first, size_t count) {
    if (from && !*to)
        *to = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = first; from && row < first + count; row++)
        g_ptr_array_add(*to, g_strdup(from->pdata[row]));
}

bool rescore_add(scores *self, const scores *source, size_t first, size_t count, GError **error) {
    copy_labels(&self->ids, source->ids, first, count);
    copy_labels(&self->groups, source->groups, first, count);
    const size_t metrics = json_object_size(json_object_get(source->summary, "metrics"));
    g_autofree tm_table *tables = g_new0(tm_table, metrics);
    for (size_t i = 0; i < metrics; i++)
        tables[i] = slice(tm_evaluator_stats(source->evaluator, i), first, count);
    const bool added = rescore_add_tables(self, tables, error);
    for (size_t i = 0; i < metrics; i++)
        g_free((tm_column *)tables[i].columns);
    return added;
}

bool rescore_finish(scores *self, GError **error) {
    tm_error cause;
    const tm_result *result = tm_evaluator_finish(self->evaluator, &cause);
    if (!result)
        return fail_metric(error, &cause);
    json_object_set_new(self->summary, "n", json_integer((json_int_t)result->items));
    json_object_set_new(self->summary, "metrics", json_from_node(result->metrics));
    if (result->groups)
        json_object_set_new(self->summary, "groups", json_from_node(result->groups));
    return true;
}
