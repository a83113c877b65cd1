#include "task/choices.h"

#include "data/cells.h"
#include "task/template.h"

enum { LETTERS = 26 };

json_t *choices_of(const task *self, const json_t *record, GError **error) {
    json_t *spec = json_at(self->spec, "choices");
    g_autoptr(json_t) list = json_incref(
        json_is_string(spec) ? template_field(record, json_string_value(spec), error) : spec);
    if (!list)
        return NULL;
    cell_read_list(&list, false, (struct place){""}, NULL); /* a table holds it as text */
    if (json_array_size(list) < 2 || json_array_size(list) > LETTERS) {
        bad_input(error, "the choices must be a list of 2 to %d entries", LETTERS);
        return NULL;
    }
    g_autoptr(json_t) choices = json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *entry = json_to_text(json_array_get(list, i));
        g_autofree char *text =
            list == spec ? template_render(entry, record, NULL, error) : g_strdup(entry);
        if (!text)
            return NULL;
        json_array_append_new(choices, json_string(text));
    }
    return g_steal_pointer(&choices);
}

static size_t index_of_text(const json_t *choices, const char *text) {
    size_t index = 0;
    for (; index < json_array_size(choices); index++) {
        g_autofree char *choice = g_strstrip(json_to_text(json_array_get(choices, index)));
        if (g_ascii_strcasecmp(choice, text) == 0)
            break;
    }
    return index;
}

bool choices_find(const json_t *choices, const json_t *reference, size_t *index, GError **error) {
    size_t count = json_array_size(choices);
    g_autofree char *text = g_strstrip(json_to_text(reference));
    guint64 number = count;
    bool is_index = g_ascii_string_to_unsigned(text, 10, 0, count - 1, &number, NULL);
    *index = is_index && json_is_number(reference) ? number : index_of_text(choices, text);
    if (*index == count)
        *index =
            g_ascii_isalpha(*text) && !text[1] ? (size_t)(g_ascii_toupper(*text) - 'A') : number;
    return *index < count ||
           bad_input(error,
                     "the reference '%s' is none of the %zu choices; give a choice's text, "
                     "its letter, or its index from 0",
                     text, count);
}

json_t *choice_letter(size_t index) {
    return json_sprintf("%c", 'A' + (int)index);
}

bool choices_are_letters(const json_t *choices) {
    bool letters = true;
    for (size_t i = 0; letters && i < json_array_size(choices); i++) {
        g_autoptr(json_t) letter = choice_letter(i);
        letters = json_equal(letter, json_array_get(choices, i));
    }
    return letters;
}

char *choices_lettered(const json_t *choices) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(choices); i++)
        g_string_append_printf(text, "%s%c. %s", i > 0 ? "\n" : "", 'A' + (int)i,
                               json_string_value(json_array_get(choices, i)));
    return g_string_free(text, false);
}
