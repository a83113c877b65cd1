#include "store/statistics_file.h"

#include "base/json_text.h"
#include "store/line_file.h"
#include "store/signature.h"

#include <math.h>

enum { IDS_LINE = 1, FIRST_MEASURE_LINE };
enum { PIECE_BYTES = 64 << 10, FORGET_BYTES = 4 << 20 };

/* A cursor in the file. The functions that move it return false on damage, and set no error. */
typedef struct reader {
    line_file *file;
    size_t at, line; /* an offset, and its line counted from 0 */
    size_t forgotten;
    statistics_file *result;
    GString *piece;
    arena scratch;
} reader;

static void reader_clear(reader *self) {
    line_file_free(self->file);
    g_string_free(self->piece, true);
    arena_release(&self->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

static tm_text rest(const reader *self, size_t most) {
    return (tm_text){self->file->text + self->at, MIN(most, self->file->size - self->at)};
}

static void advance(reader *self, size_t size) {
    self->at += size;
    if (self->at - self->forgotten >= FORGET_BYTES) {
        line_file_forget(self->file, self->forgotten, self->at);
        self->forgotten = self->at;
    }
}

static void seek_line(reader *self, size_t line) {
    if (line <= self->line)
        self->at = self->line = self->forgotten = 0;
    while (self->line < line && self->at < self->file->size) {
        const tm_text ahead = rest(self, PIECE_BYTES);
        const char *newline = memchr(ahead.data, '\n', ahead.size);
        self->line += newline != NULL;
        advance(self, newline ? (size_t)(newline - ahead.data) + 1 : ahead.size);
    }
}

/* Steps over the literal, if that comes next. */
static bool take(reader *self, const char *literal) {
    const size_t size = strlen(literal);
    const tm_text ahead = rest(self, size);
    if (ahead.size < size || memcmp(ahead.data, literal, size) != 0)
        return false;
    advance(self, size);
    return true;
}

/* Steps over a string and gives it, or NULL. */
static const char *take_text(reader *self) {
    tm_text token = rest(self, G_MAXSIZE);
    token.size = json_text_extent(token);
    advance(self, token.size);
    return value_text(json_text_parse(&self->result->memory, token, (struct place){0}, NULL));
}

/* ---- Arrays --------------------------------------------------------------------------------- */

enum array_kind { NUMBERS, TEXTS, OFFSETS, LABELS };

/* The size of the next few elements, up to the ',' or ']' after them; 0 when there is none. */
static size_t piece_size(const reader *self, bool of_strings) {
    const tm_text ahead = rest(self, of_strings ? G_MAXSIZE : PIECE_BYTES);
    if (!of_strings) {
        const char *end = memchr(ahead.data, ']', ahead.size);
        size_t size = end ? (size_t)(end - ahead.data) : MAX(ahead.size, 1) - 1;
        while (!end && size > 0 && ahead.data[size] != ',')
            size--;
        return size;
    }
    for (size_t size = 0;; size++) {
        const size_t extent = json_text_extent((tm_text){ahead.data + size, ahead.size - size});
        size += extent;
        if (extent == 0 || size >= PIECE_BYTES || size == ahead.size || ahead.data[size] != ',')
            return extent ? size : 0;
    }
}

static bool convert(const value *from, enum array_kind kind, void *to, size_t index,
                    arena *memory) {
    const char *text = value_text(from);
    if (kind == NUMBERS) {
        const double infinity = text && text[0] == '-' ? -INFINITY : INFINITY;
        ((double *)to)[index] = text ? infinity : value_number(from);
        return text || value_is_number(from) || from->kind == VALUE_NULL;
    }
    if (kind == OFFSETS) {
        size_t *offsets = to;
        offsets[index] = (size_t)from->integer;
        return from->kind == VALUE_INTEGER && offsets[index] >= (index ? offsets[index - 1] : 0);
    }
    char *copy = text ? arena_copy(memory, text, from->size) : NULL;
    if (kind == TEXTS)
        ((tm_text *)to)[index] = (tm_text){copy, from->size};
    else
        ((char **)to)[index] = copy;
    return copy != NULL;
}

/* Reads the array whose '[' has been taken, into the result's memory. */
static void *take_array(reader *self, enum array_kind kind, size_t *count) {
    static const size_t sizes[] = {sizeof(double), sizeof(tm_text), sizeof(size_t), sizeof(char *)};
    arena *memory = &self->result->memory;
    size_t room = self->result->count + 1;
    void *array = arena_alloc(memory, room * sizes[kind]);
    for (*count = 0; !take(self, "]");) {
        if (*count > 0 && !take(self, ","))
            return NULL;
        const tm_text elements = rest(self, piece_size(self, kind == TEXTS || kind == LABELS));
        g_string_assign(self->piece, "[");
        g_string_append_len(self->piece, elements.data, (gssize)elements.size);
        g_string_append_c(self->piece, ']');
        arena_empty(&self->scratch);
        const value *list = json_text_parse(
            &self->scratch, (tm_text){self->piece->str, self->piece->len}, (struct place){0}, NULL);
        if (value_length(list) == 0)
            return NULL;
        if (*count + list->size > room) {
            room = 2 * (*count + list->size);
            array = memcpy(arena_alloc(memory, room * sizes[kind]), array, *count * sizes[kind]);
        }
        for (size_t i = 0; i < list->size; i++)
            if (!convert(&list->members[i], kind, array, (*count)++, memory))
                return NULL;
        advance(self, elements.size);
    }
    return array;
}

/* ---- Lines ---------------------------------------------------------------------------------- */

static bool take_column(reader *self, tm_column *column) {
    const size_t rows = self->result->count;
    size_t numbers = 0, texts = 0, offsets = 0;
    if (take(self, "\"numbers\":[") && !(column->numbers = take_array(self, NUMBERS, &numbers)))
        return false;
    take(self, ",");
    if (take(self, "\"texts\":[") && !(column->texts = take_array(self, TEXTS, &texts)))
        return false;
    take(self, ",");
    if (take(self, "\"offsets\":[") &&
        (!(column->offsets = take_array(self, OFFSETS, &offsets)) || offsets != rows + 1))
        return false;
    const size_t values = column->offsets ? column->offsets[rows] : rows;
    return take(self, "}") && (!column->numbers || numbers == values) &&
           (!column->texts || texts == values) && (column->numbers || column->texts || values == 0);
}

static bool take_table(reader *self, const char *name, tm_table *table) {
    enum { MOST_COLUMNS = 64 };
    const char **names = arena_new(&self->result->memory, const char *, MOST_COLUMNS);
    tm_column *columns = arena_new0(&self->result->memory, tm_column, MOST_COLUMNS);
    *table = (tm_table){.rows = self->result->count, .names = names, .columns = columns};
    if (!take(self, "{\"metric\":") || g_strcmp0(take_text(self), name) != 0 ||
        !take(self, ",\"columns\":{"))
        return false;
    for (; !take(self, "}}"); table->count++) {
        if (table->count == MOST_COLUMNS || (table->count > 0 && !take(self, ",")))
            return false;
        names[table->count] = take_text(self);
        if (!names[table->count] || !take(self, ":{") || !take_column(self, &columns[table->count]))
            return false;
    }
    return true;
}

static bool take_ids(reader *self) {
    struct item_tables *items = &self->result->items;
    size_t ids = 0, groups = self->result->count;
    if (!take(self, "{\"ids\":[") || !(items->ids = take_array(self, LABELS, &ids)))
        return false;
    if (take(self, ",\"groups\":[") && !(items->groups = take_array(self, LABELS, &groups)))
        return false;
    return ids == self->result->count && groups == ids;
}

/* Fills in the request for the header's measure of this name, and gives the number of its line. */
static size_t find_measure(const json_t *header, const char *name,
                           struct measure_request *request) {
    size_t index;
    const json_t *stored;
    json_array_foreach (json_at(header, "metrics"), index, stored) {
        if (g_strcmp0(json_string_value(stored), name) != 0)
            continue;
        *request = (struct measure_request){name, name, json_at(header, "settings")};
        const json_t *bound = json_array_get(json_at(header, "measures"), index);
        if (bound) {
            const size_t meter = (size_t)json_integer_value(json_at(bound, "meter"));
            request->metric = json_text_at(bound, "metric");
            request->settings = json_array_get(json_at(header, "meters"), meter);
        }
        return request->metric && request->settings ? FIRST_MEASURE_LINE + index : 0;
    }
    return 0;
}

static void set_extractor_aside(json_t *settings) {
    const char *context = json_text_at(settings, "context");
    g_autofree char *rest = context ? without_extractor(context) : NULL;
    json_object_set_new(settings, "context", json_string(rest));
}

static bool read_lines(reader *self, const char *const *names, bool identified, bool any_extractor,
                       GError **error) {
    statistics_file *result = self->result;
    g_autoptr(json_t) header = value_to_json(line_file_parse(self->file, 0, &self->scratch, error));
    if (!header)
        return false;
    result->count = (size_t)json_integer_value(json_at(header, "n"));
    if (result->count > self->file->size)
        return line_file_damaged(self->file, 0, error);
    for (const char *const *name = names; *name; name++) {
        struct measure_request found;
        identified |=
            find_measure(header, *name, &found) && g_str_has_prefix(found.metric, TM_GROUP_MEAN);
    }
    seek_line(self, IDS_LINE);
    if (identified && !take_ids(self))
        return line_file_damaged(self->file, self->at, error);

    const size_t count = g_strv_length((char **)names);
    struct measure_request *requests = arena_new(&result->memory, struct measure_request, count);
    tm_table *tables = arena_new(&result->memory, tm_table, count);
    for (size_t i = 0; i < count; i++) {
        const size_t line = find_measure(header, names[i], &requests[i]);
        if (line == 0)
            return line_file_damaged(self->file, 0, error);
        if (any_extractor)
            set_extractor_aside((json_t *)requests[i].settings);
        seek_line(self, line);
        if (!take_table(self, names[i], &tables[i]))
            return line_file_damaged(self->file, self->at, error);
    }
    result->items.tables = tables;
    result->blank = statistics_new(requests, count, true, 0, NULL, error);
    if (!result->blank)
        g_prefix_error(error, "%s: ", self->file->path);
    return result->blank != NULL;
}

static statistics_file *read_file(const summary *run, const char *const *names, bool identified,
                                  bool any_extractor, GError **error) {
    g_autoptr(statistics_file) result = g_new0(statistics_file, 1);
    g_auto(reader)
        self = {.file = line_file_open(run->run_dir, run->statistics_file, FORMAT, error),
                .result = result,
                .piece = g_string_new(NULL)};
    if (!self.file || !read_lines(&self, names, identified, any_extractor, error))
        return NULL;
    return g_steal_pointer(&result);
}

statistics_file *statistics_file_read(const summary *run, const char *const *names, bool identified,
                                      GError **error) {
    return read_file(run, names, identified, false, error);
}

void statistics_file_free(statistics_file *self) {
    if (!self)
        return;
    statistics_free(self->blank);
    arena_release(&self->memory);
    g_free(self);
}

/* Takes what was stored, which may be NULL. */
static statistics *finish(const summary *run, statistics_file *stored, GError **error) {
    if (!stored)
        return NULL;
    g_autoptr(statistics) result = g_steal_pointer(&stored->blank);
    const bool added = statistics_add(result, stored->items, 0, stored->count, error);
    statistics_file_free(stored); /* before finishing, which takes as much memory again */
    if (added && statistics_finish(result, error))
        return g_steal_pointer(&result);
    g_prefix_error(error, "%s/%s: ", run->run_dir, run->statistics_file);
    return NULL;
}

statistics *statistics_read(const summary *run, const char *const *names, bool identified,
                            GError **error) {
    return finish(run, statistics_file_read(run, names, identified, error), error);
}

statistics *statistics_read_to_pair(const summary *run, const char *const *names, bool identified,
                                    GError **error) {
    return finish(run, read_file(run, names, identified, true, error), error);
}
