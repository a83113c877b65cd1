#include "base/failure.h"

#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

enum { EXCERPT_SIZE = 48 };

bool tm_vfail(tm_error *error, tm_status status, const char *format, va_list arguments) {
    if (!error)
        return false;
    *error = (tm_error){.status = status, .role = TM_ROLE_COUNT, .row = TM_NO_ROW};
    vsnprintf(error->message, sizeof error->message, format, arguments);
    /* A long name may have been cut within a character. */
    error->message[tm_utf8_valid_size((tm_text){error->message, strlen(error->message)})] = '\0';
    return false;
}

bool tm_fail(tm_error *error, tm_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tm_vfail(error, status, format, arguments);
    va_end(arguments);
    return false;
}

bool tm_out_of_memory(tm_error *error) {
    return tm_fail(error, TM_ERROR_MEMORY, "out of memory");
}

int tm_excerpt_size(tm_text text) {
    if (text.size > EXCERPT_SIZE)
        text.size = EXCERPT_SIZE;
    return (int)tm_utf8_valid_size(text);
}
