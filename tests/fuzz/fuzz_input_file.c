/* Any file, through every format and importer: it gives rows or an error, never both or neither. */
#include "data/row_file.h"
#include "fuzz.h"
#include "run/importers/importers.h"

#include <sys/mman.h>
#include <unistd.h>

static bool read_all(const struct read_request *request, GError **error) {
    g_autoptr(row_file) file = row_file_open(request, error);
    if (!file || !row_file_choose(file, request->wanted, ALL_FIELDS, error))
        return false;
    g_auto(arena) memory = {0};
    struct cut cut;
    if (!row_file_cut(file, &memory, SIZE_MAX, SIZE_MAX, false, &cut, error))
        return false;
    for (size_t i = 0; i < cut.count; i++) {
        const struct raw_record *raw = &cut.records[i];
        const value *id = NULL;
        bool peeked = row_file_peek(file, raw, (const char *[]){"id"}, 1, &memory, &id, NULL);
        struct rows rows;
        if (!row_file_read(file, raw, &memory, &rows, error))
            return false;
        const value *read = rows.count ? value_get(rows.list->record, "id") : NULL;
        g_assert_true(peeked && (!read || value_equal(id, read)));
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* With no cache, a head like Parquet's or Arrow's is an error, and starts no Python. */
    g_setenv("XDG_CACHE_HOME", "/dev/null", true);
    int fd = memfd_create("input", 0);
    g_assert_true(write(fd, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    const field_set wanted[] = {ALL_FIELDS,
                                TM_ROLE(FIELD_ID) | TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT)};
    for (enum side side = SIDE_BOTH; side <= SIDE_REFERENCES; side++) {
        for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
            g_autoptr(GError) error = NULL;
            struct read_request request = {path, side, .wanted = wanted[i], .importers = importers};
            bool sound = read_all(&request, &error);
            g_assert_true(sound == (error == NULL));
        }
    }
    close(fd);
    return 0;
}
