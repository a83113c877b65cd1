#include "views/compare/compare_groups.h"

#include "store/group_names.h"
#include "views/compare/pairing.h"

/* New: each item's id to its key in `groups`. All are borrowed. */
static GHashTable *groups_by_id(const statistics *side, const json_t *groups) {
    GHashTable *by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; side->groups && i < side->groups->len; i++) {
        char *spelling = side->groups->pdata[i];
        if (!g_hash_table_contains(keys, spelling))
            g_hash_table_insert(keys, spelling, (char *)group_spelt(groups, spelling));
        g_hash_table_insert(by_id, side->ids->pdata[i], g_hash_table_lookup(keys, spelling));
    }
    return by_id;
}

/* New: each group to the positions (size_t) of its items among these ids. */
static GHashTable *positions_by_group(const GPtrArray *ids, GHashTable *by_id) {
    GHashTable *positions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < ids->len; i++) {
        char *group = g_hash_table_lookup(by_id, ids->pdata[i]);
        if (!group)
            continue;
        if (!g_hash_table_contains(positions, group))
            g_hash_table_insert(positions, group, g_array_new(false, false, sizeof(size_t)));
        g_array_append_val(g_hash_table_lookup(positions, group), i);
    }
    return positions;
}

static json_t *compare_at(const GArray *positions, struct contender base,
                          struct contender candidate, GError **error) {
    g_autoptr(statistics) before = statistics_select(base.statistics, positions, error);
    g_autoptr(statistics) after =
        before ? statistics_select(candidate.statistics, positions, error) : NULL;
    base.statistics = before;
    candidate.statistics = after;
    g_autoptr(json_t) comparison = after ? compare_statistics(NULL, base, candidate, error) : NULL;
    if (!comparison)
        return NULL;
    json_t *test = json_pack("{sO}", "n", json_at(comparison, "n"));
    json_object_update(test,
                       json_object_iter_value(json_object_iter(json_at(comparison, "metrics"))));
    json_object_del(test, "gained");
    json_object_del(test, "lost");
    return test;
}

json_t *compare_groups(const json_t *groups, struct contender base, struct contender candidate,
                       GError **error) {
    g_autoptr(json_t) tests = json_object();
    if (json_object_size(groups) < 2)
        return g_steal_pointer(&tests);
    g_autoptr(GHashTable) by_id =
        groups_by_id(base.statistics->groups ? base.statistics : candidate.statistics, groups);
    g_auto(pairing) pair = {0};
    if (!pairing_init(&pair, base.statistics, candidate.statistics, error))
        return NULL;
    base.statistics = pair.base;
    candidate.statistics = pair.candidate;
    g_autoptr(GHashTable) positions = positions_by_group(pair.base->ids, by_id);
    const char *metric = statistics_measure(pair.base, 0)->name, *name;
    const json_t *group;
    json_object_foreach ((json_t *)groups, name, group) {
        const GArray *own = g_hash_table_lookup(positions, name);
        const json_t *score = json_object_get(json_at(group, "metrics"), metric);
        if (own && json_is_number(json_at(score, "value")) &&
            json_object_set_new(tests, name, compare_at(own, base, candidate, error)) != 0)
            return NULL;
    }
    return g_steal_pointer(&tests);
}
