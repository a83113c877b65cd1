#include "store/group_names.h"

#include "base/memory.h"

static void add_row(tm_evaluator *grouper, const char *group, bool matches) {
    tm_batch row = {1, .columns = {[TM_PREDICTION] = {&(tm_text){matches ? "y" : "n", 1}},
                                   [TM_REFERENCE] = {&(tm_text){"y", 1}},
                                   [TM_GROUP] = {&(tm_text){group, strlen(group)}}}};
    tm_evaluator_add(grouper, &row, &(tm_error){0});
}

/* Only the library knows its rule, so it groups a wrong row for each key with a right one for the
 * spelling. */
const char *group_spelt(const json_t *groups, const char *spelling) {
    void *exact = json_object_iter_at((json_t *)groups, spelling);
    if (exact)
        return json_object_iter_key(exact);
    tm_settings settings = {
        .roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE) | TM_ROLE(TM_GROUP), .jobs = 1};
    tm_error problem;
    tm_evaluator *grouper =
        tm_evaluator_new((const char *[]){"exact_match"}, 1, &settings, &problem);
    if (!grouper)
        out_of_memory();
    const char *name;
    const json_t *member;
    json_object_foreach ((json_t *)groups, name, member)
        add_row(grouper, name, false);
    add_row(grouper, spelling, true);
    const tm_result *result = tm_evaluator_finish(grouper, &problem);
    g_autoptr(json_t) found = result && result->groups ? json_from_node(result->groups) : NULL;
    tm_evaluator_free(grouper);
    json_object_foreach ((json_t *)groups, name, member)
        if (number_or_nan(json_at(json_object_get(found, name), "metrics.exact_match.value")) > 0)
            return name;
    return NULL;
}
