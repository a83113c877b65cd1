#include "store/line_file.h"

#include "base/json_text.h"

#include <sys/mman.h>
#include <unistd.h>

line_file *line_file_open(const char *folder, const char *name, int newest_format, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GMappedFile *map = g_mapped_file_new(path, false, NULL);
    if (!map) {
        fail_errno(error, STATUS_BAD_INPUT, "read", path);
        return NULL;
    }
    size_t size = g_mapped_file_get_length(map);
    const char *text = size ? g_mapped_file_get_contents(map) : "";
    while (size > 0 && text[size - 1] != '\n')
        size--;
    line_file *self = g_new(line_file, 1);
    *self = (line_file){g_steal_pointer(&path), map, text, size, newest_format};
    return self;
}

void line_file_free(line_file *self) {
    if (!self)
        return;
    g_free(self->path);
    g_mapped_file_unref(self->map);
    g_free(self);
}

/* Reading a byte maps its neighbouring pages too, even those given back before, hence the margin.
 */
void line_file_forget(const line_file *self, size_t start, size_t end) {
    const size_t margin = 2 << 20;
    if (self->size <= margin)
        return;
    start -= MIN(start, margin);
    start -= start % (size_t)sysconf(_SC_PAGESIZE);
    end = MIN(end + margin, self->size);
    if (start < end)
        madvise((void *)(self->text + start), end - start, MADV_DONTNEED);
}

tm_text line_file_line(const line_file *self, size_t offset) {
    if (offset >= self->size)
        return (tm_text){"", 0};
    const char *start = self->text + offset, *newline = memchr(start, '\n', self->size - offset);
    return (tm_text){start, (size_t)(newline - start) + 1};
}

const value *line_file_parse(const line_file *self, size_t offset, arena *memory, GError **error) {
    const value *line =
        json_text_parse(memory, line_file_line(self, offset), (struct place){0}, NULL);
    if (!value_is(line, VALUE_MAP)) {
        line_file_damaged(self, offset, error);
        return NULL;
    }
    const value *format = value_get(line, "format");
    if (value_is(format, VALUE_INTEGER) && !line_file_check_format(self, format->integer, error))
        return NULL;
    return line;
}

bool line_file_check_format(const line_file *self, gint64 format, GError **error) {
    return format <= self->newest_format ||
           bad_input(error,
                     "%s has format %" G_GINT64_FORMAT ", from a newer assay; upgrade to read it",
                     self->path, format);
}

bool line_file_damaged(const line_file *self, size_t offset, GError **error) {
    const size_t line = count_byte(self->text, MIN(offset, self->size), '\n') + 1;
    return fail_at((struct place){self->path, line}, error,
                   "the file is damaged; `assay run TASK --outputs RUN_FOLDER` scores the run "
                   "again");
}

/* assay puts no space between tokens, so each key and each value follows one byte of "{:,". */
tm_text line_member(tm_text line, const char *key) {
    const size_t key_size = strlen(key);
    bool wanted = false;
    for (size_t at = 1; at < line.size;) {
        tm_text token = {line.data + at, line.size - at};
        token.size = json_text_extent(token);
        if (wanted || token.size == 0)
            return token;
        wanted = line.data[at - 1] != ':' && token.size == key_size + 2 &&
                 memcmp(token.data + 1, key, key_size) == 0;
        at += token.size + 1;
    }
    return (tm_text){"", 0};
}

bool spells_id(tm_text json, const char *id) {
    if (memchr(json.data, '\\', json.size)) {
        g_auto(arena) memory = {0};
        const value *parsed = json_text_parse(&memory, json, (struct place){0}, NULL);
        return g_str_equal(value_spell(&memory, parsed).data, id);
    }
    if (json.size >= 2 && json.data[0] == '"')
        json = (tm_text){json.data + 1, json.size - 2};
    return strlen(id) == json.size && memcmp(json.data, id, json.size) == 0;
}
