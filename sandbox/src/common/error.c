#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool sb_fail(struct sb_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool sb_fail_errno(struct sb_error *error, const char *format, ...) {
    char storage[128];
    const char *cause = strerror_r(errno, storage, sizeof storage);
    char action[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);
    return sb_fail(error, "%s: %s", action, cause);
}

bool sb_check(long result, const char *action, struct sb_error *error) {
    return result >= 0 || sb_fail_errno(error, "cannot %s", action);
}
