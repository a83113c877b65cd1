#include "base/error.h"

#include <errno.h>
#include <textmetrics.h>

static GQuark error_domain(void) {
    return g_quark_from_static_string("assay");
}

bool fail_with(GError **error, enum status status, const char *format, va_list arguments) {
    g_propagate_error(error, g_error_new_valist(error_domain(), (int)status, format, arguments));
    return false;
}

bool fail(GError **error, enum status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, status, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, enum status status, const char *action, const char *path) {
    return fail(error, status, "cannot %s %s: %s", action, path, g_strerror(errno));
}

bool fail_unknown(GError **error, const char *kind, const char *name, const char *const *known) {
    size_t count = g_strv_length((char **)known);
    size_t nearest = tm_nearest_name(name, known, count);
    if (nearest < count)
        return bad_input(error, "unknown %s '%s'; did you mean '%s'?", kind, name, known[nearest]);
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    return bad_input(error, "unknown %s '%s'; choose from %s", kind, name, all);
}

enum status error_status(const GError *error) {
    return error->domain == error_domain() ? (enum status)error->code : STATUS_FAILURE;
}
