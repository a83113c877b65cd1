/* Recovery of stored outputs: whatever a log holds, a line appended to it reads back. */
#include "fuzz.h"
#include "store/output_log.h"

static void put_file(const char *path, const void *data, gssize size) {
    (void)remove(path);
    if (!g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL))
        abort();
}

static void read_first_samples(output_log *log) {
    for (size_t item = 0; log && item < 2; item++) {
        for (size_t sample = 0; sample < MIN(output_log_samples(log, item), 4); sample++) {
            g_autoptr(json_t) fields = NULL;
            if (!output_log_get(log, item, sample, &fields, NULL) ||
                (output_log_has_sample(log, item, sample) && !fields))
                abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    put_file("items.jsonl", "{\"id\":\"a\"}\n{\"id\":\"b\"}\n", -1);
    put_file("log", size ? data : (const uint8_t *)"", (gssize)size);
    struct items_request request = {
        .override = "items.jsonl", .folder = ".", .wanted = TM_ROLE(FIELD_ID)};
    g_autoptr(items) set = items_load(&request, NULL);
    g_autoptr(output_log) foreign = output_log_read("log", set, NULL);
    read_first_samples(foreign);
    g_autoptr(output_log) log = output_log_open("log", set, NULL);
    g_autoptr(json_t) fields = json_pack("{ss}", "prediction", "x");
    struct output_key key = {.item = 1, .sample = 7};
    if (!log || !output_log_append(log, key, fields, NULL))
        return 0;
    g_autoptr(output_log) again = output_log_open("log", set, NULL);
    if (!again || !output_log_has(again, key))
        abort();
    return 0;
}
