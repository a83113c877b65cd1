/* Recovery of stored outputs: whatever a log holds, a line appended to it reads back. */
#include "fuzz.h"
#include "store/output_index.h"

enum { ITEMS = 2, SAMPLES_READ = 4 };

static void require(bool holds) {
    if (!holds)
        abort();
}

static bool index_line(void *index, const struct log_line *line, GError **error G_GNUC_UNUSED) {
    struct output_key key = line->key;
    key.item = g_str_equal(line->id, "b");
    output_index_put(index, key, line->place, line->failed);
    return true;
}

static void read_first_samples(const output_log *log, output_index *index) {
    g_auto(arena) memory = {0};
    for (size_t place = 0; place < (size_t)ITEMS * SAMPLES_READ; place++) {
        size_t item = place / SAMPLES_READ, sample = place % SAMPLES_READ, count = 0;
        if (output_index_sample(index, item, sample) == OUTPUT_LACKING)
            continue;
        const struct log_place *places = output_index_places(index, item, sample, &memory, &count);
        struct log_line *lines = arena_new(&memory, struct log_line, count);
        for (size_t i = 0; i < count; i++)
            require(output_log_read(log, places[i], &memory, &lines[i], NULL));
        require(transcript_from_lines(lines, count, "file", &memory).reply);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (void)remove("outputs.jsonl");
    require(g_file_set_contents_full("outputs.jsonl", size ? (const char *)data : "", (gssize)size,
                                     G_FILE_SET_CONTENTS_NONE, 0644, NULL));
    g_autoptr(output_log) log = output_log_open(".", NULL, LOG_APPEND, NULL);
    g_autoptr(output_index) index = output_index_new(ITEMS);
    if (!output_log_scan(log, index_line, index, NULL))
        return 0;
    read_first_samples(log, index);
    g_auto(arena) memory = {0};
    struct log_line line = {"b",
                            {.item = 1, .sample = 7},
                            .content = value_with(&memory, NULL, "prediction", &value_empty_text)};
    g_autoptr(output_index) again = output_index_new(ITEMS);
    require(output_log_append(log, &line, &line.place, NULL) &&
            output_log_scan(log, index_line, again, NULL) &&
            output_index_request(again, line.key) == OUTPUT_STORED);
    return 0;
}
