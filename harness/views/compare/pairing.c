#include "views/compare/pairing.h"

#include "store/statistics.h"
#include "score/settings.h"

GHashTable *id_index(const GPtrArray *ids) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < ids->len; i++)
        g_hash_table_insert(index, ids->pdata[i], GSIZE_TO_POINTER(i + 1));
    return index;
}

bool id_position(GHashTable *index, const char *id, size_t *position) {
    const size_t stored = GPOINTER_TO_SIZE(g_hash_table_lookup(index, id));
    *position = stored - 1;
    return stored > 0;
}

static bool same_ids(const GPtrArray *a, const GPtrArray *b) {
    if (!a || !b)
        return true;
    if (a->len != b->len)
        return false;
    for (size_t i = 0; i < a->len; i++)
        if (strcmp(a->pdata[i], b->pdata[i]) != 0)
            return false;
    return true;
}

static scores *select_rows(const scores *source, const GArray *rows, GError **error) {
    g_autofree const char **metrics = scores_metric_names(source);
    g_autoptr(scores) selection = rescore_begin(source->settings, metrics, error);
    if (!selection)
        return NULL;
    const size_t *row = (const size_t *)rows->data;
    for (size_t start = 0, end = 0; start < rows->len; start = end) {
        for (end++; end < rows->len && row[end] == row[end - 1] + 1;)
            end++;
        if (!rescore_add(selection, source, row[start], end - start, error))
            return NULL;
    }
    return rescore_finish(selection, error) ? g_steal_pointer(&selection) : NULL;
}

static bool keep_shared_items(pairing *pair, GError **error) {
    g_autoptr(GHashTable) index = id_index(pair->candidate->ids);
    g_autoptr(GArray) base_rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GArray) candidate_rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t row = 0, match; row < pair->base->ids->len; row++) {
        if (id_position(index, pair->base->ids->pdata[row], &match)) {
            g_array_append_val(base_rows, row);
            g_array_append_val(candidate_rows, match);
        }
    }
    if (base_rows->len == 0)
        return bad_input(error, "no item was scored for both systems, so none can be paired");
    pair->base = pair->selections[0] = select_rows(pair->base, base_rows, error);
    if (!pair->base)
        return false;
    pair->candidate = pair->selections[1] = select_rows(pair->candidate, candidate_rows, error);
    return pair->candidate != NULL;
}

pairing *pairing_new(const scores *base, const scores *candidate, GError **error) {
    g_autoptr(pairing) pair = g_new0(pairing, 1);
    pair->base = base;
    pair->candidate = candidate;
    if (!same_ids(base->ids, candidate->ids) && !keep_shared_items(pair, error))
        return NULL;
    return g_steal_pointer(&pair);
}

void pairing_free(pairing *pair) {
    if (!pair)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(pair->selections); i++)
        g_clear_pointer(&pair->selections[i], scores_free);
    g_free(pair);
}

bool pairing_test(const pairing *pair, size_t metric, tm_comparison *test, GError **error) {
    tm_error cause;
    return tm_compare(pair->base->evaluator, pair->candidate->evaluator, metric, test, &cause) ||
           fail_metric(error, &cause);
}
