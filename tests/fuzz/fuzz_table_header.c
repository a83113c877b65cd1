#include "data/formats/table_header.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tm_text head = {(const char *)data, size};
    struct table_header header = table_header_find(head, size % 2 ? '\n' : '\r', NULL);
    g_assert_true(header.offset + header.size <= size && header.known <= header.columns);
    if (header.columns) {
        tm_text row = {head.data + header.offset, header.size};
        header.style.padded = false;
        g_auto(arena) memory = {0};
        g_assert_true(table_row_texts(row, &header.style, &memory).size == header.columns);
    }
    return 0;
}
