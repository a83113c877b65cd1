#include "views/merge/shards.h"

#include "views/compare/differences.h"
#include "store/summary.h"

enum { MISSING_LISTED = 20 };

static json_int_t shard_index(const json_t *shard) {
    return json_integer_value(json_at(shard, "shard.index"));
}

static json_int_t shard_count(const json_t *shard) {
    return json_integer_value(json_at(shard, "shard.count"));
}

static json_t *shard_differences(const json_t *a, const json_t *b) {
    json_t *list = json_array();
    differences_add(list, a, b, ASPECT_ITEMS | ASPECT_METHOD | ASPECT_ENSEMBLE);
    const json_t *policies[] = {json_at(a, "on_error.policy"), json_at(b, "on_error.policy")};
    if (policies[0] && policies[1] && !json_equal(policies[0], policies[1]))
        json_array_append_new(list, json_string("the choice of --on-error"));
    g_autofree const char **metrics = json_keys(json_at(a, "metrics"));
    for (size_t i = 0; metrics[i]; i++)
        differences_add_metric(list, a, b, metrics[i]);
    return list;
}

/* New: how a shard differs from the first member of a set that it is unlike. */
static json_t *set_differences(const json_t *set, const json_t *shard) {
    size_t i;
    const json_t *member;
    json_array_foreach (set, i, member) {
        /* The members are alike, but only those that met an error state their choice for it. */
        if (i > 0 && !(json_at(member, "on_error") && json_at(shard, "on_error")))
            continue;
        g_autoptr(json_t) differences = shard_differences(shard, member);
        if (json_array_size(differences) > 0)
            return g_steal_pointer(&differences);
    }
    return json_array();
}

void shard_sets_add(json_t *sets, json_t *shard) {
    size_t i;
    json_t *set;
    json_array_foreach (sets, i, set) {
        g_autoptr(json_t) differences = set_differences(set, shard);
        if (json_array_size(differences) == 0) {
            json_array_append(set, shard);
            return;
        }
    }
    json_array_append_new(sets, json_pack("[O]", shard));
}

static bool is_complete(const json_t *shard) {
    return json_is_true(json_at(shard, "complete"));
}

/* Sets *found to the shard with this index, a complete one for choice, or to NULL. */
static bool find_shard(const json_t *set, json_int_t index, json_t **found, GError **error) {
    *found = NULL;
    size_t i;
    json_t *shard;
    json_array_foreach (set, i, shard) {
        if (shard_index(shard) != index || (is_complete(*found) && !is_complete(shard)))
            continue;
        if (is_complete(*found))
            return bad_input(error, "shard %lld is repeated, in %s and %s; merge only one of them",
                             index, json_text_at(*found, "run_dir"),
                             json_text_at(shard, "run_dir"));
        *found = shard;
    }
    return true;
}

/* The shard that another set of this task has in place of a missing one, or NULL. A set under
 * another name is another model's, unless the two are all there is. */
static const json_t *find_stand_in(const json_t *sets, const json_t *first, json_int_t index) {
    size_t i;
    const json_t *set;
    json_array_foreach (sets, i, set) {
        json_t *shard;
        find_shard(set, index, &shard, NULL);
        const bool alone =
            json_array_size(sets) == 2 && (json_int_t)json_array_size(set) < shard_count(shard);
        if (json_equal(json_at(shard, "task"), json_at(first, "task")) &&
            (alone || json_equal(json_at(shard, "model"), json_at(first, "model"))))
            return shard;
    }
    return NULL;
}

static bool fail_unlike(const json_t *shard, const json_t *set, GError **error) {
    const json_t *first = json_array_get(set, 0);
    g_autoptr(json_t) differences = set_differences(set, shard);
    g_autofree char *text = differences_join(differences);
    return bad_input(error, "shard %lld (%s) is unlike shard %lld (%s): they differ in %s",
                     shard_index(shard), json_text_at(shard, "run_dir"), shard_index(first),
                     json_text_at(first, "run_dir"), text);
}

static bool collect(const json_t *sets, const json_t *set, json_t *ordered, GError **error) {
    const json_t *first = json_array_get(set, 0);
    g_autoptr(GString) missing = g_string_new(NULL);
    size_t absent = 0;
    for (json_int_t index = 0; index < shard_count(first) && absent <= MISSING_LISTED; index++) {
        json_t *shard;
        if (!find_shard(set, index, &shard, error))
            return false;
        const json_t *stand_in = shard ? NULL : find_stand_in(sets, first, index);
        if (stand_in)
            return fail_unlike(stand_in, set, error);
        if (shard)
            json_array_append(ordered, shard);
        else if (++absent > MISSING_LISTED)
            g_string_append(missing, " and more");
        else
            g_string_append_printf(missing, "%s%lld", absent > 1 ? ", " : "", index);
    }
    return absent == 0 ||
           bad_input(error, "of %lld shards, %s %s %s missing; run each with --shard I/%lld",
                     shard_count(first), absent > 1 ? "shards" : "shard", missing->str,
                     absent > 1 ? "are" : "is", shard_count(first));
}

json_t *shard_set_order(const json_t *sets, const json_t *set, GError **error) {
    g_autoptr(json_t) ordered = json_array();
    if (!collect(sets, set, ordered, error))
        return NULL;
    size_t i;
    const json_t *shard;
    json_array_foreach (ordered, i, shard) {
        if (!is_complete(shard)) {
            fail(error, STATUS_INCOMPLETE,
                 "shard %zu (%s) is incomplete; run it again, or choose --on-error", i,
                 json_text_at(shard, "run_dir"));
            return NULL;
        }
    }
    return g_steal_pointer(&ordered);
}

static const json_t *last_finished(const json_t *set) {
    const json_t *last = NULL, *shard;
    size_t i;
    json_array_foreach (set, i, shard)
        last = finished_later(shard, last) ? shard : last;
    return last;
}

bool shard_set_is_stale(const json_t *sets, const json_t *set) {
    const json_t *own = last_finished(set), *other;
    size_t i;
    json_array_foreach (sets, i, other) {
        const json_t *rival = last_finished(other);
        if (!finished_later(rival, own) ||
            !json_equal(json_at(rival, "task"), json_at(own, "task")) ||
            !json_equal(json_at(rival, "model"), json_at(own, "model")))
            continue;
        g_autoptr(json_t) ordered = shard_set_order(sets, other, NULL);
        if (ordered)
            return true;
    }
    return false;
}

void shard_set_drop_merged(json_t *set, const json_t *merged) {
    bool rerun = false;
    size_t i, k;
    const json_t *old, *fresh;
    json_array_foreach (set, i, old)
        json_array_foreach (set, k, fresh)
            rerun |= shard_index(old) == shard_index(fresh) &&
                     json_list_has(merged, json_at(old, "finished")) &&
                     !json_list_has(merged, json_at(fresh, "finished"));
    for (i = json_array_size(set); rerun && i-- > 0;)
        if (json_list_has(merged, json_at(json_array_get(set, i), "finished")))
            json_array_remove(set, i);
}
