#include "store/checkpoint.h"

/* A count of tokens fits, and a browser's numbers hold it exactly. */
static const guint64 LAST_STEP = 1000000000000000;

json_t *step_parse(const char *text, GError **error) {
    guint64 step = 0;
    if (g_ascii_string_to_unsigned(text, 10, 0, LAST_STEP, &step, NULL))
        return json_integer((json_int_t)step);
    bad_input(error, "--step takes a whole number from 0 to 10^15, such as 2000; not '%s'", text);
    return NULL;
}

char *curve_name(const char *name, const json_t *step) {
    g_autofree char *ending = g_strdup_printf("@%lld", json_integer_value(step));
    const bool has_it = step && g_str_has_suffix(name, ending);
    return g_strndup(name, strlen(name) - (has_it ? strlen(ending) : 0));
}

char *checkpoint_name(const char *name, const json_t *step) {
    g_autofree char *curve = curve_name(name, step);
    return step ? g_strdup_printf("%s@%lld", curve, json_integer_value(step)) : g_strdup(name);
}

void record_set_step(json_t *record, json_t *step) {
    g_autofree char *name = checkpoint_name(json_text_at(record, "model"), step);
    json_object_set_new(record, "model", json_string(name));
    json_object_set(record, "step", step);
}
