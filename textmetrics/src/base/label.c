#include "base/label.h"

#include "base/decimal.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <utf8proc.h>

static tm_text copy_text(const char *data, size_t size, tm_arena *arena) {
    const char *copy = tm_arena_copy(arena, data, size);
    return copy ? (tm_text){copy, size} : TM_TEXT_OF("");
}

static tm_text decimal_text(const tm_decimal *decimal, tm_arena *arena) {
    char text[TM_DECIMAL_SIZE];
    return copy_text(text, tm_decimal_write(decimal, text), arena);
}

tm_text tm_number_text(double number, tm_arena *arena) {
    char text[TM_NUMBER_SIZE];
    return copy_text(text, tm_format_number(number, text), arena);
}

tm_text tm_label_name(tm_text label, tm_arena *arena) {
    label = tm_utf8_trim(label);
    tm_decimal decimal;
    return tm_decimal_parse(label, &decimal) ? decimal_text(&decimal, arena) : label;
}

static char lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static tm_text fold_ascii(tm_text text, tm_arena *arena) {
    char *folded = tm_arena_alloc(arena, text.size, 1);
    if (!folded)
        return TM_TEXT_OF("");
    for (size_t i = 0; i < text.size; i++)
        folded[i] = lower(text.data[i]);
    return (tm_text){folded, text.size};
}

static tm_text fold_unicode(tm_text text, tm_arena *arena) {
    utf8proc_uint8_t *folded;
    utf8proc_ssize_t size =
        utf8proc_map((const utf8proc_uint8_t *)text.data, (utf8proc_ssize_t)text.size, &folded,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    if (size < 0) {
        arena->failed = true;
        return TM_TEXT_OF("");
    }
    text = copy_text((const char *)folded, (size_t)size, arena);
    free(folded);
    return text;
}

static bool is_word(tm_text text, tm_text word) {
    if (text.size != word.size)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (lower(text.data[i]) != word.data[i])
            return false;
    return true;
}

static tm_text truth_as_digit(tm_text text) {
    if (is_word(text, TM_TEXT_OF("true")))
        return TM_TEXT_OF("1");
    return is_word(text, TM_TEXT_OF("false")) ? TM_TEXT_OF("0") : text;
}

tm_text tm_label_key(tm_text label, tm_arena *arena) {
    label = truth_as_digit(tm_label_name(label, arena));
    return tm_utf8_is_ascii(label) ? fold_ascii(label, arena) : fold_unicode(label, arena);
}

bool tm_labels_match(tm_text a, tm_text b, tm_arena *arena) {
    return tm_same_text(a, b) || tm_same_text(tm_label_key(a, arena), tm_label_key(b, arena));
}

bool tm_text_number(tm_text text, double *number) {
    return tm_decimal_read(truth_as_digit(tm_utf8_trim(text)), number);
}

int tm_label_polarity(tm_text key) {
    static const struct {
        const char *key;
        int polarity;
    } evident[] = {{"1", 1},        {"0", -1},        {"-1", -1}, {"yes", 1}, {"no", -1},
                   {"positive", 1}, {"negative", -1}, {"pos", 1}, {"neg", -1}};
    for (size_t i = 0; i < sizeof evident / sizeof *evident; i++)
        if (tm_same_text(key, (tm_text){evident[i].key, strlen(evident[i].key)}))
            return evident[i].polarity;
    return 0;
}
