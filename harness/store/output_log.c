#include "store/output_log.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/terminal.h"
#include "store/output_index.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

struct output_log {
    char *path;
    const items *set;
    bool foreign;             /* another run's, and only read */
    GHashTable *fingerprints; /* of all the items, once one of such a log's is found changed */
    int fd;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    output_index *index;
    gint64 size;
    field_set fields;
    bool filling;
    size_t awaited; /* no thread waits for an earlier item */
};

static const char *const key_names[] = {"format", "id", "item", "sample", "request", "requests"};

static char *fingerprint_of(const output_log *log, size_t item) {
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", items_fingerprint(log->set, item));
}

static void index_line(output_log *log, struct output_key key, const json_t *line, size_t size) {
    output_index_put(log->index, key.item,
                     (struct log_entry){(guint32)key.sample, (guint32)key.request,
                                        (guint32)MAX(key.requests, 1), (guint32)size, log->size,
                                        json_object_get(line, "error") != NULL});
    for (int field = 0; field < FIELD_COUNT; field++)
        if (field != FIELD_ID && json_object_get(line, field_name(field)))
            log->fields |= TM_ROLE(field);
}

static bool read_count(const json_t *line, const char *name, size_t limit, size_t *count) {
    *count = (size_t)json_integer_value(json_object_get(line, name));
    return *count <= limit;
}

/* Another run's items may have been mended since. But where they go by position, one that has moved
 * would be given its neighbour's output. */
static bool has_moved(output_log *log, const char *fingerprint) {
    if (!fingerprint || items_fields(log->set) & TM_ROLE(FIELD_ID))
        return false;
    if (!log->fingerprints) {
        log->fingerprints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t item = 0; item < items_count(log->set); item++)
            g_hash_table_add(log->fingerprints, fingerprint_of(log, item));
    }
    return g_hash_table_contains(log->fingerprints, fingerprint);
}

static bool recover_line(output_log *log, const char *text, size_t size, size_t number,
                         GError **error) {
    g_autoptr(json_t) line = json_loadb(text, size, JSON_ALLOW_NUL, NULL);
    const char *id = json_text_at(line, "id");
    struct output_key key = {0};
    if (json_integer_value(json_object_get(line, "format")) > FORMAT)
        return json_check_format(line, log->path, error);
    if (!id || !read_count(line, "sample", LIMIT_SAMPLES, &key.sample) ||
        !read_count(line, "request", G_MAXINT, &key.request) ||
        !read_count(line, "requests", G_MAXINT, &key.requests)) {
        /* A power cut can leave a hole. The lines around it were paid for, and are kept. */
        warn("%s:%zu: this line is damaged, so its output counts as missing", log->path, number);
        return true;
    }
    if (!items_find(log->set, id, &key.item))
        return !log->foreign || bad_input(error,
                                          "%s:%zu: no item has the id '%s'; is this run of "
                                          "another task or other data?",
                                          log->path, number, id);
    g_autofree char *fingerprint = fingerprint_of(log, key.item);
    bool unchanged = g_strcmp0(fingerprint, json_text_at(line, "item")) == 0;
    if (log->foreign && !unchanged && has_moved(log, json_text_at(line, "item")))
        return bad_input(error,
                         "%s:%zu: item %s has moved since this run, and the items have no ids to "
                         "join by; give --data the items in their earlier order",
                         log->path, number, id);
    if (log->foreign || unchanged)
        index_line(log, key, line, size);
    return true;
}

/* Indexes the whole lines, and leaves log->size at their end. */
static bool recover(output_log *log, GError **error) {
    FILE *file = fopen(log->path, "re");
    if (!file)
        return fail_errno(error, STATUS_FAILURE, "read", log->path);
    g_autofree char *text = NULL;
    size_t capacity = 0;
    bool good = true;
    ssize_t size = 0;
    for (size_t number = 1;
         good && (size = getline(&text, &capacity, file)) > 0 && text[size - 1] == '\n'; number++) {
        good = recover_line(log, text, (size_t)size, number, error);
        log->size += size;
    }
    /* Stopping short for any other cause must not be taken for a torn line and cut off. */
    if (good && !feof(file))
        good = fail_errno(error, STATUS_FAILURE, "read", log->path);
    (void)fclose(file);
    return good;
}

static bool drop_torn_line(const output_log *log) {
    return ftruncate(log->fd, log->size) == 0;
}

static output_log *open_log(const char *path, const items *set, bool foreign, GError **error) {
    g_autoptr(output_log) log = g_new(output_log, 1);
    *log = (output_log){.path = g_strdup(path),
                        .set = set,
                        .foreign = foreign,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER,
                        .index = output_index_new(items_count(set))};
    log->fd = open(path, O_CLOEXEC | (foreign ? O_RDONLY : O_RDWR | O_CREAT | O_APPEND), 0666);
    bool opened =
        (log->fd >= 0 ||
         fail_errno(error, foreign ? STATUS_BAD_INPUT : STATUS_FAILURE, "open", path)) &&
        recover(log, error) &&
        (foreign || drop_torn_line(log) || fail_errno(error, STATUS_FAILURE, "write", path));
    return opened ? g_steal_pointer(&log) : NULL;
}

output_log *output_log_open(const char *path, const items *set, GError **error) {
    return open_log(path, set, false, error);
}

output_log *output_log_read(const char *path, const items *set, GError **error) {
    return open_log(path, set, true, error);
}

void output_log_free(output_log *log) {
    if (log->fd >= 0)
        close(log->fd);
    g_clear_pointer(&log->fingerprints, g_hash_table_unref);
    output_index_free(log->index);
    g_free(log->path);
    g_free(log);
}

static json_t *line_for(const output_log *log, struct output_key key, const json_t *fields) {
    g_autofree char *fingerprint = fingerprint_of(log, key.item);
    json_t *line = json_pack("{si ss ss sI}", "format", FORMAT, "id", items_id(log->set, key.item),
                             "item", fingerprint, "sample", (json_int_t)key.sample);
    if (key.requests > 1) {
        json_object_set_new(line, "request", json_integer((json_int_t)key.request));
        json_object_set_new(line, "requests", json_integer((json_int_t)key.requests));
    }
    json_object_update_missing(line, (json_t *)fields);
    return line;
}

bool output_log_append(output_log *log, struct output_key key, const json_t *fields,
                       GError **error) {
    if (key.sample >= LIMIT_SAMPLES)
        return bad_input(error, "item %s has more than %d samples; check the id field",
                         items_id(log->set, key.item), LIMIT_SAMPLES);
    g_autoptr(json_t) line = line_for(log, key, fields);
    g_autoptr(GString) text = g_string_sized_new(1024);
    json_append_line(text, line);
    pthread_mutex_lock(&log->lock);
    bool written = file_write_all(log->fd, text->str, text->len) ||
                   fail_errno(error, STATUS_FAILURE, "write", log->path);
    if (written) {
        index_line(log, key, line, text->len);
        log->size += (gint64)text->len;
        if (key.item >= log->awaited) {
            log->awaited = SIZE_MAX;
            pthread_cond_broadcast(&log->changed);
        }
    } else {
        drop_torn_line(log);
    }
    pthread_mutex_unlock(&log->lock);
    return written;
}

field_set output_log_fields(output_log *log) {
    pthread_mutex_lock(&log->lock);
    field_set fields = log->fields;
    pthread_mutex_unlock(&log->lock);
    return fields;
}

bool output_log_has(output_log *log, struct output_key key) {
    size_t count = 0;
    pthread_mutex_lock(&log->lock);
    const struct log_entry *entries = output_index_sample(log->index, key.item, key.sample, &count);
    size_t at = MIN(count, key.request + 1);
    while (at > 0 && entries[at - 1].request > key.request)
        at--;
    bool found = at > 0 && entries[at - 1].request == key.request && !entries[at - 1].failed;
    pthread_mutex_unlock(&log->lock);
    return found;
}

static bool is_whole(const output_log *log, size_t item, size_t sample) {
    size_t count = 0;
    const struct log_entry *entries = output_index_sample(log->index, item, sample, &count);
    bool whole = count > 0 && count == entries[count - 1].requests;
    for (size_t i = 0; whole && i < count; i++)
        whole = !entries[i].failed;
    return whole;
}

bool output_log_has_sample(output_log *log, size_t item, size_t sample) {
    pthread_mutex_lock(&log->lock);
    bool whole = is_whole(log, item, sample);
    pthread_mutex_unlock(&log->lock);
    return whole;
}

size_t output_log_samples(output_log *log, size_t item) {
    pthread_mutex_lock(&log->lock);
    size_t samples = output_index_samples(log->index, item);
    pthread_mutex_unlock(&log->lock);
    return samples;
}

static json_t *read_line(const output_log *log, const struct log_entry *entry, GError **error) {
    g_autofree char *text = g_malloc(entry->size);
    json_t *line = NULL;
    if (pread(log->fd, text, entry->size, entry->offset) != (ssize_t)entry->size ||
        !(line = json_loadb(text, entry->size, JSON_ALLOW_NUL, NULL)))
        fail(error, STATUS_FAILURE, "cannot read %s: it changed while in use", log->path);
    for (size_t i = 0; i < G_N_ELEMENTS(key_names); i++)
        json_object_del(line, key_names[i]);
    return line;
}

/* Unsigned, so that a damaged line's count wraps rather than overflows. */
static void add_count(json_t *total, const json_t *count) {
    guint64 sum = (guint64)json_integer_value(total) + (guint64)json_integer_value(count);
    json_integer_set(total, (json_int_t)sum);
}

/* Lists are joined, counts (of tokens, in `usage`) are added, and otherwise the later wins. */
static void join_line(json_t *joined, json_t *line) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (line, key, value) {
        json_t *earlier = json_object_get(joined, key);
        if (json_is_object(earlier) && json_is_object(value))
            join_line(earlier, value);
        else if (json_is_integer(earlier) && json_is_integer(value))
            add_count(earlier, value);
        else if (json_array_extend(earlier, value) != 0)
            json_object_set(joined, key, value);
    }
}

/* New: the entries to read for a sample: all of them, the first failure alone, or none. */
static struct log_entry *entries_to_read(output_log *log, size_t item, size_t sample,
                                         size_t *count) {
    pthread_mutex_lock(&log->lock);
    const struct log_entry *entries = output_index_sample(log->index, item, sample, count);
    if (!is_whole(log, item, sample)) {
        while (*count > 0 && !entries->failed)
            entries++, --*count;
        *count = MIN(*count, 1);
    }
    struct log_entry *copy = g_memdup2(entries, *count * sizeof *entries);
    pthread_mutex_unlock(&log->lock);
    return copy;
}

bool output_log_get(output_log *log, size_t item, size_t sample, json_t **fields, GError **error) {
    size_t count = 0;
    g_autofree struct log_entry *entries = entries_to_read(log, item, sample, &count);
    g_autoptr(json_t) joined = NULL;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(json_t) line = read_line(log, &entries[i], error);
        if (!line)
            return false;
        if (joined)
            join_line(joined, line);
        else
            joined = g_steal_pointer(&line);
    }
    *fields = g_steal_pointer(&joined);
    return true;
}

static void set_filling(output_log *log, bool filling) {
    pthread_mutex_lock(&log->lock);
    log->filling = filling;
    pthread_cond_broadcast(&log->changed);
    pthread_mutex_unlock(&log->lock);
}

void output_log_begin(output_log *log) {
    set_filling(log, true);
}

bool output_log_end(output_log *log, GError **error) {
    set_filling(log, false);
    return fsync(log->fd) == 0 || fail_errno(error, STATUS_FAILURE, "write", log->path);
}

void output_log_await(output_log *log, size_t item, size_t samples) {
    pthread_mutex_lock(&log->lock);
    for (size_t sample = 0; sample < samples; sample++)
        while (log->filling && !is_whole(log, item, sample)) {
            log->awaited = MIN(log->awaited, item);
            pthread_cond_wait(&log->changed, &log->lock);
        }
    pthread_mutex_unlock(&log->lock);
}
