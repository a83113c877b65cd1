#include "base/problems.h"

enum { SUBJECTS_SHOWN = 24 };

void problems_add(problems *self, const char *subject, GError **error) {
    static const int urgency[] = {
        [STATUS_GATE] = 1, [STATUS_INCOMPLETE] = 2, [STATUS_FAILURE] = 3, [STATUS_BAD_INPUT] = 4};
    g_autoptr(GError) taken = g_steal_pointer(error);
    if (!taken)
        return;
    if (urgency[error_status(taken)] > urgency[self->status])
        self->status = error_status(taken);
    if (!self->subjects)
        self->subjects = json_object();
    if (!json_object_get(self->subjects, taken->message))
        json_object_set_new_nocheck(self->subjects, taken->message, json_array());
    json_t *list = json_object_get(self->subjects, taken->message);
    g_autoptr(json_t) named = json_string_nocheck(subject);
    if (named && !json_list_has(list, named))
        json_array_append(list, named);
}

bool problems_raise(const problems *self, const char *heading, GError **error) {
    g_autoptr(GString) text = g_string_new(heading);
    const char *message;
    const json_t *list;
    json_object_foreach (self->subjects, message, list) {
        g_string_append(text, heading ? "\n  " : text->len ? "\n" : "");
        size_t count = json_array_size(list);
        for (size_t i = 0; i < MIN(count, SUBJECTS_SHOWN); i++)
            g_string_append_printf(text, "%s%s", i ? ", " : "",
                                   json_string_value(json_array_get(list, i)));
        if (count > SUBJECTS_SHOWN)
            g_string_append_printf(text, " and %zu more", count - SUBJECTS_SHOWN);
        g_string_append_printf(text, "%s%s", count ? ": " : "", message);
    }
    return !self->subjects || fail(error, self->status, "%s", text->str);
}

void problems_clear(problems *self) {
    json_decref(self->subjects);
    *self = (problems){0};
}
