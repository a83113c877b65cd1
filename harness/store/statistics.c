#include "store/statistics.h"

#include "base/arena.h"

/* The library copies what one call adds, so a long stretch of items goes in several. */
enum { ITEMS_AT_ONCE = 8192 };

bool fail_metric(GError **error, const tm_error *problem) {
    return fail(error, problem->status == TM_ERROR_MEMORY ? STATUS_FAILURE : STATUS_BAD_INPUT, "%s",
                problem->message);
}

/* ---- Settings ------------------------------------------------------------------------------- */

json_t *meter_settings(const tm_settings *settings) {
    json_t *roles = json_array();
    g_autoptr(json_t) origins = json_object();
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++) {
        if (settings->roles & TM_ROLE(role))
            json_array_append_new(roles, json_string(tm_role_name(role)));
        if (settings->origins[role])
            json_object_set_new(origins, tm_role_name(role), json_string(settings->origins[role]));
    }
    return json_pack("{so sb sb ss* ss* so* ss* so* ss* sO*}", "roles", roles, "stem",
                     settings->stem, "compat", settings->compat, "positive", settings->positive,
                     "tokenizer", settings->tokenizer, "lowercase",
                     settings->lowercase ? json_true() : NULL, "ter_options", settings->ter_options,
                     "min_grade", settings->min_grade > 0 ? json_real(settings->min_grade) : NULL,
                     "context", settings->context && *settings->context ? settings->context : NULL,
                     "origins", json_object_size(origins) ? origins : NULL);
}

/* The result borrows its texts. */
static tm_settings read_settings(const json_t *stored) {
    tm_settings settings = {.stem = json_is_true(json_at(stored, "stem")),
                            .compat = json_is_true(json_at(stored, "compat")),
                            .positive = json_text_at(stored, "positive"),
                            .tokenizer = json_text_at(stored, "tokenizer"),
                            .lowercase = json_is_true(json_at(stored, "lowercase")),
                            .ter_options = json_text_at(stored, "ter_options"),
                            .min_grade = json_number_value(json_at(stored, "min_grade")),
                            .context = json_text_at(stored, "context")};
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++) {
        g_autoptr(json_t) name = json_string(tm_role_name(role));
        if (json_list_has(json_at(stored, "roles"), name))
            settings.roles |= TM_ROLE(role);
        settings.origins[role] = json_text_at(json_at(stored, "origins"), tm_role_name(role));
    }
    return settings;
}

/* ---- Meters and measures -------------------------------------------------------------------- */

static void meter_clear(void *data) {
    struct meter *self = data;
    json_decref(self->settings);
    g_ptr_array_unref(self->metrics);
    tm_evaluator_free(self->evaluator);
}

static void measure_clear(void *data) {
    struct measure *self = data;
    g_free(self->name);
    g_free(self->metric);
}

/* Puts it on the first meter that has its settings and lacks its metric, or else on a new one. */
static void add_measure(statistics *self, const struct measure_request *request) {
    struct measure added = {g_strdup(request->name), g_strdup(request->metric),
                            .stated = json_object_get(request->settings, "stated")};
    for (; added.meter < self->meters->len; added.meter++) {
        const struct meter *each = statistics_meter(self, added.meter);
        if (each->settings == request->settings &&
            !g_ptr_array_find_with_equal_func(each->metrics, added.metric, g_str_equal, NULL))
            break;
    }
    if (added.meter == self->meters->len) {
        const struct meter fresh = {json_incref(request->settings), g_ptr_array_new()};
        g_array_append_val(self->meters, fresh);
    }
    GPtrArray *metrics = statistics_meter(self, added.meter)->metrics;
    added.index = metrics->len;
    g_ptr_array_add(metrics, added.metric);
    g_array_append_val(self->measures, added);
}

statistics *statistics_new(const struct measure_request *requests, size_t count, bool keep,
                           size_t jobs, tm_error *problem, GError **error) {
    g_autoptr(statistics) self = g_new(statistics, 1);
    *self = (statistics){.meters = g_array_new(false, false, sizeof(struct meter)),
                         .measures = g_array_new(false, false, sizeof(struct measure)),
                         .ids = keep ? g_ptr_array_new() : NULL,
                         .texts = g_string_chunk_new(16 << 10)};
    g_array_set_clear_func(self->meters, meter_clear);
    g_array_set_clear_func(self->measures, measure_clear);
    for (size_t i = 0; i < count; i++)
        add_measure(self, &requests[i]);

    for (size_t i = 0; i < self->meters->len; i++) {
        struct meter *each = &g_array_index(self->meters, struct meter, i);
        tm_settings settings = read_settings(each->settings);
        settings.keep_stats = keep;
        settings.jobs = (unsigned)jobs;
        tm_error cause;
        each->evaluator = tm_evaluator_new((const char **)each->metrics->pdata, each->metrics->len,
                                           &settings, &cause);
        if (!each->evaluator) {
            if (problem)
                *problem = cause;
            fail_metric(error, &cause);
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

void statistics_free(statistics *self) {
    if (!self)
        return;
    g_array_unref(self->meters);
    g_array_unref(self->measures);
    g_clear_pointer(&self->ids, g_ptr_array_unref);
    g_clear_pointer(&self->groups, g_ptr_array_unref);
    g_string_chunk_free(self->texts);
    g_free(self);
}

bool statistics_average_groups(const statistics *self) {
    for (size_t i = 0; i < self->measures->len; i++)
        if (g_str_has_prefix(statistics_measure(self, i)->metric, TM_GROUP_MEAN))
            return true;
    return false;
}

json_t *metric_prefers_lower(const tm_metric *metric) {
    return metric->has_no_direction ? json_null() : json_boolean(metric->lower_is_better);
}

json_t *measure_prefers_lower(const struct measure *self) {
    if (self->stated)
        return json_boolean(json_is_true(json_object_get(self->stated, "lower_is_better")));
    return metric_prefers_lower(tm_metric_find(self->metric, &(tm_error){0}));
}

/* A column is a metric's name, alone or followed by "_" and a part of its score. One metric's name
 * may begin another's, so the longest that fits is the one meant. */
char *statistics_column_name(const statistics *self, size_t meter, const char *column) {
    const char *name = "";
    size_t matched = 0;
    for (size_t i = 0; i < self->measures->len; i++) {
        const struct measure *each = statistics_measure(self, i);
        const size_t size = strlen(each->metric);
        if (each->meter == meter && size > matched && g_str_has_prefix(column, each->metric) &&
            (column[size] == '\0' || column[size] == '_')) {
            name = each->name;
            matched = size;
        }
    }
    return g_strconcat(name, column + matched, NULL);
}

/* ---- Items ---------------------------------------------------------------------------------- */

void statistics_name_item(statistics *self, const char *id, const char *group) {
    g_ptr_array_add(self->ids, g_string_chunk_insert(self->texts, id));
    if (!group)
        return;
    if (!self->groups)
        self->groups = g_ptr_array_new();
    g_ptr_array_add(self->groups, g_string_chunk_insert_const(self->texts, group));
}

/* A view of some rows. */
static tm_table slice(const tm_table *table, size_t first, size_t count, arena *memory) {
    tm_column *columns = arena_new(memory, tm_column, table->count);
    for (size_t i = 0; i < table->count; i++) {
        tm_column *column = &columns[i];
        *column = table->columns[i];
        if (column->offsets) {
            column->offsets += first;
        } else {
            column->texts = column->texts ? column->texts + first : NULL;
            column->numbers = column->numbers ? column->numbers + first : NULL;
        }
    }
    return (tm_table){count, table->count, table->names, columns};
}

static bool add_at_once(statistics *self, struct item_tables from, size_t first, size_t count,
                        GError **error) {
    g_auto(arena) memory = {0};
    tm_text *groups = from.groups ? arena_new(&memory, tm_text, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const char *group = groups ? from.groups[first + i] : NULL;
        if (group)
            groups[i] = (tm_text){group, strlen(group)};
        if (from.ids)
            statistics_name_item(self, from.ids[first + i], group);
    }
    tm_table *tables = arena_new(&memory, tm_table, self->measures->len);
    for (size_t meter = 0; meter < self->meters->len; meter++) {
        for (size_t i = 0; i < self->measures->len; i++) {
            const struct measure *each = statistics_measure(self, i);
            if (each->meter == meter)
                tables[each->index] = slice(&from.tables[i], first, count, &memory);
        }
        tm_error problem;
        if (!tm_evaluator_add_stats(statistics_meter(self, meter)->evaluator, tables,
                                    groups ? &(tm_column){.texts = groups} : NULL, &problem))
            return fail_metric(error, &problem);
    }
    return true;
}

bool statistics_add(statistics *self, struct item_tables from, size_t first, size_t count,
                    GError **error) {
    for (size_t done = 0; done < count; done += ITEMS_AT_ONCE)
        if (!add_at_once(self, from, first + done, MIN(count - done, ITEMS_AT_ONCE), error))
            return false;
    return true;
}

bool statistics_finish(statistics *self, GError **error) {
    tm_error problem;
    for (size_t i = 0; i < self->meters->len; i++)
        if (!tm_evaluator_finish(statistics_meter(self, i)->evaluator, &problem))
            return fail_metric(error, &problem);
    return true;
}

statistics *statistics_select(const statistics *self, const GArray *positions, GError **error) {
    const size_t count = self->measures->len;
    g_autofree struct measure_request *requests = g_new(struct measure_request, count);
    g_autofree tm_table *tables = g_new(tm_table, count);
    for (size_t i = 0; i < count; i++) {
        const struct measure *each = statistics_measure(self, i);
        requests[i] = (struct measure_request){each->name, each->metric,
                                               statistics_meter(self, each->meter)->settings};
        tables[i] = *statistics_table(self, i);
    }
    g_autoptr(statistics) selection = statistics_new(requests, count, true, 0, NULL, error);
    if (!selection)
        return NULL;
    struct item_tables from = {tables, (char **)self->ids->pdata};
    if (self->groups && statistics_average_groups(self))
        from.groups = (char **)self->groups->pdata;
    const size_t *position = (const size_t *)positions->data;
    /* Each stretch of consecutive positions goes in one call. */
    for (size_t start = 0, end = 0; start < positions->len; start = end) {
        for (end++; end < positions->len && position[end] == position[end - 1] + 1;)
            end++;
        if (!statistics_add(selection, from, position[start], end - start, error))
            return NULL;
    }
    return statistics_finish(selection, error) ? g_steal_pointer(&selection) : NULL;
}

const double *statistics_item_scores(const statistics *self, size_t measure) {
    if (measure_is_whole(statistics_measure(self, measure)))
        return NULL;
    const tm_table *table = tm_evaluator_item_scores(statistics_evaluator(self, measure));
    for (size_t i = 0; i < table->count; i++)
        if (g_str_equal(table->names[i], statistics_measure(self, measure)->metric))
            return table->columns[i].numbers;
    return NULL;
}
