#include "base/place.h"

#include <string.h>

bool place_locate(struct place place, GError **error) {
    if (place.path)
        g_prefix_error(error, "%s:%zu: ", place.path, place.line);
    return false;
}

bool fail_at(struct place place, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return place_locate(place, error);
}

size_t count_byte(const char *data, size_t size, char byte) {
    size_t count = 0;
    for (const char *at = data; (at = memchr(at, byte, size - (size_t)(at - data))); at++)
        count++;
    return count;
}

/* Written without a branch so that the compiler makes vector code of it. */
static bool is_plain_ascii(tm_text text) {
    unsigned char odd = 0;
    for (size_t i = 0; i < text.size; i++)
        odd |= (signed char)text.data[i] <= 0;
    return !odd;
}

bool check_utf8(tm_text text, struct place place, GError **error) {
    const char *bad = NULL;
    if (is_plain_ascii(text) || g_utf8_validate_len(text.data, text.size, &bad))
        return true;
    place.line += count_byte(text.data, (size_t)(bad - text.data), '\n');
    g_autofree char *quoted = g_shell_quote(place.path);
    if (!*bad)
        return fail_at(place, error,
                       "the text holds a NUL byte; if it is UTF-16, convert it with: iconv -f "
                       "UTF-16LE -t UTF-8 %s",
                       quoted);
    return fail_at(place, error,
                   "the text is not UTF-8 (byte 0x%02x); convert it from its encoding, such as "
                   "with: iconv -f WINDOWS-1252 -t UTF-8 %s",
                   (unsigned char)*bad, quoted);
}
