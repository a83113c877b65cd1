#include "score/metric_names.h"

char **metric_names_parse(const char *list, GError **error) {
    g_auto(GStrv) words = g_strsplit_set(list, ", \n", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++) {
        tm_error problem;
        if (!**word || g_ptr_array_find_with_equal_func(names, *word, g_str_equal, NULL))
            continue;
        if (!tm_metric_find(*word, &problem)) {
            bad_input(error, "%s", problem.message);
            return NULL;
        }
        g_ptr_array_add(names, g_strdup(*word));
    }
    if (names->len == 0) {
        bad_input(error, "the list of metrics is empty; `assay list metrics` shows them");
        return NULL;
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&names), false);
}

field_set metric_names_fields(char *const *names) {
    field_set fields = TM_ROLE(FIELD_ID) | TM_ROLE(FIELD_FINISH_REASON) | TM_ROLE(FIELD_ERROR);
    tm_error problem;
    for (; *names; names++)
        fields |= tm_metric_find(*names, &problem)->roles;
    return fields;
}

size_t metric_names_over_samples(char *const *names) {
    size_t count = 0;
    tm_error problem;
    for (; *names; names++)
        count += tm_metric_find(*names, &problem)->counts_samples;
    return count;
}
