#include "store/statistics_file.h"

#include "base/file.h"
#include "base/parallel.h"

#include <math.h>

/* Spelling numbers is most of the work, so the cores share each long array in pieces. */
enum { PIECE_VALUES = 8192, PIECES = 32 };

/* Exactly one of the pointers is set. */
struct array {
    size_t count;
    const double *numbers;
    const tm_text *texts;
    const size_t *offsets;
    char *const *labels;
};

struct writer {
    new_file *file;
    GString *pending; /* what comes before the next array */
    struct array array;
    size_t first; /* of the values being spelt */
    GString *pieces[PIECES];
};

static void spell_piece(void *context, size_t index) {
    const struct writer *self = context;
    const struct array array = self->array;
    const size_t first = self->first + index * PIECE_VALUES;
    /* A copy, since the pieces' own structs lie too near each other for threads to share. */
    GString piece = *self->pieces[index], *out = g_string_truncate(&piece, 0);
    for (size_t i = first; i < MIN(first + PIECE_VALUES, array.count); i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        if (array.labels)
            json_append_string(out, array.labels[i], strlen(array.labels[i]));
        else if (array.texts)
            json_append_string(out, array.texts[i].data, array.texts[i].size);
        else if (array.offsets)
            json_append_integer(out, (gint64)array.offsets[i]);
        else if (isinf(array.numbers[i]))
            g_string_append(out, array.numbers[i] > 0 ? "\"inf\"" : "\"-inf\"");
        else
            json_append_number(out, array.numbers[i]);
    }
    *self->pieces[index] = piece;
}

/* Appends a key of the object that `pending` has open. */
static void append_key(GString *pending, const char *key) {
    if (pending->str[pending->len - 1] != '{')
        g_string_append_c(pending, ',');
    json_append_string(pending, key, strlen(key));
    g_string_append_c(pending, ':');
}

static bool write_array(struct writer *self, const char *key, struct array array, GError **error) {
    append_key(self->pending, key);
    g_string_append_c(self->pending, '[');
    if (!new_file_write(self->file, self->pending->str, self->pending->len, error))
        return false;
    self->array = array;
    for (self->first = 0; self->first < array.count; self->first += (size_t)PIECES * PIECE_VALUES) {
        const size_t count = MIN(PIECES, (array.count - self->first - 1) / PIECE_VALUES + 1);
        parallel_for(count, spell_piece, self);
        for (size_t i = 0; i < count; i++)
            if (!new_file_write(self->file, self->pieces[i]->str, self->pieces[i]->len, error))
                return false;
    }
    g_string_assign(self->pending, "]");
    return true;
}

static bool write_measure(struct writer *self, const char *name, const tm_table *table,
                          GError **error) {
    g_string_append(self->pending, "{\"metric\":");
    json_append_string(self->pending, name, strlen(name));
    g_string_append(self->pending, ",\"columns\":{");
    for (size_t i = 0; i < table->count; i++) {
        const tm_column *column = &table->columns[i];
        const size_t count = column->offsets ? column->offsets[table->rows] : table->rows;
        const struct array numbers = {count, .numbers = column->numbers},
                           texts = {count, .texts = column->texts},
                           offsets = {table->rows + 1, .offsets = column->offsets};
        append_key(self->pending, table->names[i]);
        g_string_append_c(self->pending, '{');
        if ((column->numbers && !write_array(self, "numbers", numbers, error)) ||
            (column->texts && !write_array(self, "texts", texts, error)) ||
            (column->offsets && !write_array(self, "offsets", offsets, error)))
            return false;
        g_string_append_c(self->pending, '}');
    }
    g_string_append(self->pending, "}}\n");
    return true;
}

static void append_header(GString *out, const statistics *kept) {
    json_t *names = json_array();
    g_autoptr(json_t) meters = json_array();
    g_autoptr(json_t) measures = json_array();
    bool plain = kept->meters->len == 1;
    for (size_t i = 0; i < kept->meters->len; i++)
        json_array_append(meters, statistics_meter(kept, i)->settings);
    for (size_t i = 0; i < kept->measures->len; i++) {
        const struct measure *each = statistics_measure(kept, i);
        plain &= g_str_equal(each->name, each->metric);
        json_array_append_new(names, json_string(each->name));
        json_array_append_new(measures, json_pack("{ss sI}", "metric", each->metric, "meter",
                                                  (json_int_t)each->meter));
    }
    g_autoptr(json_t) header =
        json_pack("{si sI so sO sO* sO*}", "format", FORMAT, "n", (json_int_t)kept->ids->len,
                  "metrics", names, "settings", json_array_get(meters, 0), "meters",
                  plain ? NULL : meters, "measures", plain ? NULL : measures);
    json_append_line(out, header);
}

static bool write_lines(struct writer *self, const statistics *kept, GError **error) {
    append_header(self->pending, kept);
    g_string_append_c(self->pending, '{');
    const struct array ids = {kept->ids->len, .labels = (char **)kept->ids->pdata},
                       groups = {ids.count,
                                 .labels = kept->groups ? (char **)kept->groups->pdata : NULL};
    if (!write_array(self, "ids", ids, error) ||
        (groups.labels && !write_array(self, "groups", groups, error)))
        return false;
    g_string_append(self->pending, "}\n");
    for (size_t i = 0; i < kept->measures->len; i++) {
        const struct measure *each = statistics_measure(kept, i);
        const tm_table *table = tm_evaluator_stats(statistics_evaluator(kept, i), each->index);
        if (!write_measure(self, each->name, table, error))
            return false;
    }
    return new_file_write(self->file, self->pending->str, self->pending->len, error);
}

bool statistics_write(const statistics *kept, const char *path, GError **error) {
    g_autoptr(new_file) file = new_file_open(path, error);
    if (!file)
        return false;
    g_autoptr(GString) pending = g_string_new(NULL);
    struct writer self = {file, pending};
    for (size_t i = 0; i < PIECES; i++)
        self.pieces[i] = g_string_new(NULL);
    const bool written = write_lines(&self, kept, error);
    for (size_t i = 0; i < PIECES; i++)
        g_string_free(self.pieces[i], true);
    return written && new_file_commit(file, error);
}
