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
    GError *error;    /* after which nothing more is written */
};

/* The values of an array that are spelt at once. */
struct stretch {
    struct array array;
    size_t first;
    GString *pieces[PIECES];
};

static void spell_piece(void *context, size_t index) {
    struct stretch *self = context;
    const struct array array = self->array;
    const size_t first = self->first + index * PIECE_VALUES;
    GString *out = self->pieces[index] = g_string_new(NULL);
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
}

static void write_text(struct writer *self, const GString *text) {
    if (!self->error)
        new_file_write(self->file, text->str, text->len, &self->error);
}

static void write_array(struct writer *self, const char *key, struct array array) {
    json_append_key(self->pending, key);
    write_text(self, g_string_append_c(self->pending, '['));
    for (size_t first = 0; first < array.count; first += (size_t)PIECES * PIECE_VALUES) {
        const size_t count = MIN(PIECES, (array.count - first - 1) / PIECE_VALUES + 1);
        struct stretch spelt = {array, first};
        parallel_for(count, spell_piece, &spelt);
        for (size_t i = 0; i < count; i++) {
            write_text(self, spelt.pieces[i]);
            g_string_free(spelt.pieces[i], true);
        }
    }
    g_string_assign(self->pending, "]");
}

static void write_measure(struct writer *self, const char *name, const tm_table *table) {
    g_string_append(self->pending, "{\"metric\":");
    json_append_string(self->pending, name, strlen(name));
    g_string_append(self->pending, ",\"columns\":{");
    for (size_t i = 0; i < table->count; i++) {
        const tm_column *column = &table->columns[i];
        const size_t count = column->offsets ? column->offsets[table->rows] : table->rows;
        json_append_key(self->pending, table->names[i]);
        g_string_append_c(self->pending, '{');
        if (column->numbers)
            write_array(self, "numbers", (struct array){count, .numbers = column->numbers});
        if (column->texts)
            write_array(self, "texts", (struct array){count, .texts = column->texts});
        if (column->offsets)
            write_array(self, "offsets",
                        (struct array){table->rows + 1, .offsets = column->offsets});
        g_string_append_c(self->pending, '}');
    }
    g_string_append(self->pending, "}}\n");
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

bool statistics_write(const statistics *kept, const char *path, GError **error) {
    g_autoptr(new_file) file = new_file_open(path, error);
    if (!file)
        return false;
    g_autoptr(GString) pending = g_string_new(NULL);
    struct writer self = {file, pending};
    append_header(pending, kept);
    g_string_append_c(pending, '{');
    const size_t count = kept->ids->len;
    write_array(&self, "ids", (struct array){count, .labels = (char **)kept->ids->pdata});
    if (kept->groups)
        write_array(&self, "groups", (struct array){count, .labels = (char **)kept->groups->pdata});
    g_string_append(pending, "}\n");
    for (size_t i = 0; i < kept->measures->len; i++)
        write_measure(&self, statistics_measure(kept, i)->name, statistics_table(kept, i));
    write_text(&self, pending);
    if (!self.error)
        return new_file_commit(file, error);
    g_propagate_error(error, self.error);
    return false;
}
