#include "data/large_texts.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/lock.h"
#include "data/formats/json_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum {
    PIECE_BYTES = 128 << 10,
    ESCAPE_BYTES = 6,              /* \uXXXX */
    PAIR_BYTES = 2 * ESCAPE_BYTES, /* a character past U+FFFF */
};

struct large_text {
    const char *name;  /* of the user's file */
    const char *path;  /* that holds it; NULL where the spool does */
    struct stat found; /* of that file, when the text was cut */
    int spool;
    gint64 start, size; /* as JSON spells it, with the closing quote */
};

struct large_texts {
    const char *const *fields;
    /* Texts from gzip or a pipe cannot be read again in place, so they are copied here. */
    int spool;
    gint64 spooled;
    pthread_mutex_t lock;  /* for the table */
    GHashTable *by_digest; /* of large_text */
};

large_texts *large_texts_new(const char *const *fields) {
    large_texts *self = g_new(large_texts, 1);
    *self = (large_texts){
        fields, -1, .by_digest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

void large_texts_free(large_texts *self) {
    if (self->spool >= 0)
        close(self->spool);
    g_hash_table_unref(self->by_digest);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

/* ---- A JSON string, in pieces --------------------------------------------------------------- */

/* The code unit of a \uXXXX; negative if there is none. */
static int code_unit(const char *at, const char *end) {
    int unit = end - at >= ESCAPE_BYTES && at[0] == '\\' && at[1] == 'u' ? 0 : -1;
    for (int i = 2; unit >= 0 && i < ESCAPE_BYTES; i++)
        unit = g_ascii_isxdigit(at[i]) ? unit << 4 | g_ascii_xdigit_value(at[i]) : -1;
    return unit;
}

/* Appends what an escape stands for, and returns its size; 0 if it is none. */
static size_t take_escape(const char *at, const char *end, GString *out) {
    static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    if (end - at > 1 && meanings[(guchar)at[1]]) {
        g_string_append_c(out, meanings[(guchar)at[1]]);
        return 2;
    }
    int unit = code_unit(at, end);
    if (unit < 0)
        return 0;
    int low = (unit & 0xfc00) == 0xd800 ? code_unit(at + ESCAPE_BYTES, end) : -1;
    if (low >= 0 && (low & 0xfc00) == 0xdc00) {
        g_string_append_unichar(out, (gunichar)(0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff))));
        return PAIR_BYTES;
    }
    g_string_append_unichar(out, (unit & 0xf800) == 0xd800 ? 0xfffd : (gunichar)unit);
    return ESCAPE_BYTES;
}

enum ending { GOES_ON, CLOSED, BROKEN };

/* Appends the characters in a stretch of a string, and cuts the stretch to the bytes that it has
 * used. An escape that may run past it is left for the next, unless this one is the `last`. */
static enum ending unescape(tm_text *stretch, bool last, GString *out) {
    const char *at = stretch->data, *end = at + stretch->size, *quote = NULL;
    enum ending ending = last ? BROKEN : GOES_ON;
    while (at < end) {
        if (!quote || quote < at)
            quote = memchr(at, '"', (size_t)(end - at));
        quote = quote ? quote : end;
        const char *escape = memchr(at, '\\', (size_t)(quote - at));
        g_string_append_len(out, at, (escape ? escape : quote) - at);
        at = escape ? escape : quote;
        if (!escape && at < end) {
            at++;
            ending = CLOSED;
        }
        if (!escape || (!last && end - at < PAIR_BYTES))
            break;
        size_t size = take_escape(at, end, out);
        if (!size)
            return BROKEN;
        at += size;
    }
    stretch->size = (size_t)(at - stretch->data);
    return ending;
}

/* ---- Cutting -------------------------------------------------------------------------------- */

static bool spool_stretch(large_texts *self, gint64 at, tm_text stretch, GError **error) {
    if (self->spool < 0)
        self->spool = file_open_spool();
    return (self->spool >= 0 && lseek(self->spool, at, SEEK_SET) >= 0 &&
            file_write_all(self->spool, stretch.data, stretch.size)) ||
           fail_errno(error, STATUS_FAILURE, "write a temporary file in", g_get_tmp_dir());
}

/* Moves past the string that starts the window, and appends its digest as a string. */
static bool leave_text(large_texts *self, struct input *input, GString *record, GError **error) {
    input_skip(input, 1);
    large_text text = {input->name, .start = self->spooled};
    if (input_is_on_disk(input) && fstat(input->fd, &text.found) == 0) {
        text.path = input->path;
        text.start = input_offset(input, input->data);
    }
    g_autoptr(digester) hasher = digester_new();
    g_autoptr(GString) piece = g_string_new(NULL);
    for (enum ending ending = GOES_ON; ending != CLOSED;) {
        tm_text stretch = {input->data, input->size};
        ending = unescape(&stretch, input->ended, g_string_truncate(piece, 0));
        if (ending == BROKEN || memchr(stretch.data, input->line_end, stretch.size))
            return fail_at(input_place(input), error,
                           "broken JSON: a text never closes, or has a bad escape; is the file cut "
                           "short?");
        if (!text.path && !spool_stretch(self, text.start + text.size, stretch, error))
            return false;
        digester_add(hasher, piece->str, piece->len);
        text.size += (gint64)stretch.size;
        input_skip(input, stretch.size);
        if (ending == GOES_ON && !input_more(input, LIMIT_ROW_BYTES, error))
            return false;
    }
    g_autofree char *digest = digester_finish_hex(hasher);
    g_string_append_printf(record, "\"%s\"", digest);
    text.spool = self->spool;
    g_autoptr(held_lock) turn = lock_hold(&self->lock);
    if (!g_hash_table_contains(self->by_digest, digest)) {
        self->spooled += text.path ? 0 : text.size;
        g_hash_table_insert(self->by_digest, g_steal_pointer(&digest),
                            g_memdup2(&text, sizeof text));
    }
    return true;
}

/* Appends the next `size` bytes, and moves on to what follows any blank space after them. */
static bool take(struct input *input, size_t size, GString *record, GError **error) {
    if (record->len + size > LIMIT_ROW_BYTES)
        return fail_at(input_place(input), error,
                       "without its `large` fields, this record is still longer than the limit of "
                       "%d MB",
                       LIMIT_ROW_BYTES >> 20);
    g_string_append_len(record, input->data, (gssize)size);
    input_skip(input, size);
    return json_skip_space(input, error);
}

static bool take_value(struct input *input, GString *record, GError **error) {
    size_t size = 0;
    return json_find_extent(input, LIMIT_ROW_BYTES, &size, error) &&
           take(input, size, record, error);
}

static bool is_at(const struct input *input, char mark) {
    return input->size && input->data[0] == mark;
}

static bool expect(const struct input *input, char mark, GError **error) {
    return is_at(input, mark) ||
           fail_at(input_place(input), error, "broken JSON: '%c' expected", mark);
}

static bool cut_member(large_texts *self, struct input *input, GString *record, GError **error) {
    size_t start = record->len;
    if (!expect(input, '"', error) || !take_value(input, record, error) ||
        !expect(input, ':', error))
        return false;
    size_t closing = record->len - 1;
    g_autofree char *key = g_strndup(record->str + start + 1, closing - start - 1);
    if (!take(input, 1, record, error))
        return false;
    if (!is_at(input, '"') || !g_strv_contains(self->fields, key))
        return take_value(input, record, error);
    g_string_insert(record, (gssize)closing, LARGE_KEY_SUFFIX);
    return leave_text(self, input, record, error) && json_skip_space(input, error);
}

bool large_texts_cut(large_texts *self, struct input *input, GString *record, GError **error) {
    if (!take(input, 1, g_string_truncate(record, 0), error))
        return false;
    for (bool more = !is_at(input, '}'); more;) {
        if (!cut_member(self, input, record, error))
            return false;
        more = is_at(input, ',');
        if (more && !take(input, 1, record, error))
            return false;
    }
    return expect(input, '}', error) && take(input, 1, record, error);
}

/* ---- Reading -------------------------------------------------------------------------------- */

const large_text *large_texts_find(large_texts *self, const value *record, const char *field) {
    g_autofree char *key = g_strconcat(field, LARGE_KEY_SUFFIX, NULL);
    const char *digest = value_text(value_get(record, key));
    if (!self || !digest)
        return NULL;
    g_autoptr(held_lock) turn = lock_hold(&self->lock);
    return g_hash_table_lookup(self->by_digest, digest);
}

bool large_text_read(const large_text *self, gint64 *at, GString *out, GError **error) {
    size_t size = (size_t)MIN(PIECE_BYTES, self->size - *at);
    if (!size)
        return true;
    g_auto(descriptor) own = self->path ? open(self->path, O_RDONLY | O_CLOEXEC) : -1;
    g_autofree char *bytes = g_malloc(size);
    ssize_t got = -1;
    while ((own >= 0 || !self->path) &&
           (got = pread(self->path ? own : self->spool, bytes, size, self->start + *at)) < 0 &&
           errno == EINTR) {
    }
    if (got < 0)
        return fail_errno(error, STATUS_FAILURE, "read", self->name);
    tm_text stretch = {bytes, size};
    if ((size_t)got < size || (self->path && !file_is_unchanged(own, &self->found)) ||
        unescape(&stretch, *at + got == self->size, out) == BROKEN)
        return bad_input(error, "%s changed while it was being read; run again once it is complete",
                         self->name);
    *at += (gint64)stretch.size;
    return true;
}
