/* Labels and numbers: a canonical spelling is stable, and keeps the number's value. */
#include "fuzz.h"

#include "base/decimal.h"
#include "base/label.h"
#include "base/utf8.h"

#include <stdlib.h>

static void check_number(tm_text text, tm_arena *arena) {
    double number, again;
    if (!tm_decimal_read(text, &number))
        return;
    if (number != strtod(tm_arena_copy(arena, text.data, text.size), NULL))
        abort();
    if (!tm_decimal_read(tm_number_text(number, arena), &again) || again != number)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tm_text text = {(const char *)data, size};
    tm_arena arena = {0};
    check_number(text, &arena);
    text.size = tm_utf8_valid_size(text);
    if (!tm_labels_match(text, tm_label_name(text, &arena), &arena))
        abort();
    tm_arena_release(&arena);
    return 0;
}
