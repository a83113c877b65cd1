#include "data/formats/table_header.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tm_text head = {(const char *)data, size};
    struct table_header header = table_header_find(head, size % 2 ? '\n' : '\r', NULL);
    g_assert_true(header.offset + header.size <= size && header.known <= header.columns);
    if (header.columns) {
        tm_text row = {head.data + header.offset, header.size};
        header.dialect.padded = false;
        g_autoptr(GPtrArray) names = table_row_texts(row, &header.dialect);
        g_assert_true(names->len == header.columns);
    }
    return 0;
}
