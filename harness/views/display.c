#include "views/display.h"

char *format_settings(const json_t *settings) {
    GString *out = g_string_new(NULL);
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)settings, key, value) {
        g_string_append_printf(out, "%s%s=", out->len ? ", " : "", key);
        if (json_is_array(value))
            json_append(out, value);
        else
            json_append_text(out, value);
    }
    return g_string_free(out, false);
}

char *format_notes(const json_t *entry) {
    g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
    if (json_text_at(entry, "reason"))
        g_strv_builder_add(notes, json_text_at(entry, "reason"));
    const char *status;
    const json_t *count;
    json_object_foreach (json_at(entry, "counts"), status, count) {
        g_autofree char *note = g_strdup_printf("%lld %s", json_integer_value(count), status);
        if (json_integer_value(count) > 0 && !g_str_equal(status, "ok"))
            g_strv_builder_add(notes, note);
    }
    if (json_at(entry, "on_error")) {
        g_autofree char *note =
            g_strdup_printf("--on-error %s for %lld", json_text_at(entry, "on_error.policy"),
                            json_integer_value(json_at(entry, "on_error.count")));
        g_strv_builder_add(notes, note);
    }
    g_autofree char *sampling = format_settings(json_at(entry, "sampling"));
    if (*sampling)
        g_strv_builder_add(notes, sampling);
    g_auto(GStrv) parts = g_strv_builder_end(notes);
    return g_strjoinv(", ", parts);
}
