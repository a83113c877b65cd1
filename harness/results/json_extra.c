#include "results/json_extra.h"

#include <math.h>

double number_or_nan(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char **json_keys(const json_t *object) {
    const char **keys = g_new0(const char *, json_object_size(object) + 1);
    size_t count = 0;
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value)
        keys[count++] = key;
    return keys;
}

void json_copy_keys(json_t *to, const json_t *from, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (json_object_get(from, keys[i]))
            json_object_set(to, keys[i], json_object_get(from, keys[i]));
}

bool json_list_has(const json_t *list, const json_t *value) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), value))
            return true;
    return false;
}

json_t *json_list_find(const json_t *list, const char *key, const char *text) {
    size_t i;
    json_t *element;
    json_array_foreach (list, i, element)
        if (g_strcmp0(json_text_at(element, key), text) == 0)
            return element;
    return NULL;
}
