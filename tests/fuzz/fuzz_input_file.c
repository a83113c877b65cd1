/* Any file, through every reader and tool: it gives rows or an error, never both or neither. */
#include "data/row_file.h"
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static bool read_all(const struct read_request *request, GError **error) {
    g_autoptr(row_file) file = row_file_open(request, error);
    if (!file || !row_file_choose(file, request->wanted, ALL_FIELDS, error))
        return false;
    for (;;) {
        g_autofree struct block *block = reader_take(file->reader, SIZE_MAX, error);
        if (!block || !block->count)
            return block != NULL;
        g_autoptr(GArray) rows = rows_new();
        for (size_t i = 0; i < block->count; i++)
            if (!row_file_read(file, &block->records[i], ALL_FIELDS, rows, error))
                return false;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int fd = memfd_create("input", 0);
    g_assert_true(write(fd, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    for (enum side side = SIDE_BOTH; side <= SIDE_REFERENCES; side++) {
        g_autoptr(GError) error = NULL;
        bool sound = read_all(&(struct read_request){path, side, .wanted = ALL_FIELDS}, &error);
        g_assert_true(sound == (error == NULL));
    }
    close(fd);
    return 0;
}
