#include "views/compare/pairing.h"

static bool same_ids(const GPtrArray *a, const GPtrArray *b) {
    if (a->len != b->len)
        return false;
    for (size_t i = 0; i < a->len; i++)
        if (!g_str_equal(a->pdata[i], b->pdata[i]))
            return false;
    return true;
}

/* Appends the position in each list of every id that both have, in the order of the first. */
static void match_ids(const GPtrArray *first, const GPtrArray *second, GArray *in_first,
                      GArray *in_second) {
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < second->len; i++)
        g_hash_table_insert(positions, second->pdata[i], GSIZE_TO_POINTER(i));
    for (size_t i = 0; i < first->len; i++) {
        void *found;
        if (!g_hash_table_lookup_extended(positions, first->pdata[i], NULL, &found))
            continue;
        const size_t match = GPOINTER_TO_SIZE(found);
        g_array_append_val(in_first, i);
        g_array_append_val(in_second, match);
    }
}

/* Narrows one side to these positions, unless they are all of its items in their order. */
static bool narrow(const statistics **side, statistics **selection, const GArray *positions,
                   GError **error) {
    bool whole = positions->len == (*side)->ids->len;
    for (size_t i = 0; whole && i < positions->len; i++)
        whole = g_array_index(positions, size_t, i) == i;
    if (!whole)
        *side = *selection = statistics_select(*side, positions, error);
    return *side != NULL;
}

pairing *pairing_new(const statistics *base, const statistics *candidate, GError **error) {
    g_autoptr(pairing) self = g_new(pairing, 1);
    *self = (pairing){base, candidate};
    if (same_ids(base->ids, candidate->ids))
        return g_steal_pointer(&self);
    g_autoptr(GArray) in_base = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) in_candidate = g_array_new(false, false, sizeof(size_t));
    match_ids(base->ids, candidate->ids, in_base, in_candidate);
    if (in_base->len == 0) {
        bad_input(error, "no item was scored for both systems, so none can be paired");
        return NULL;
    }
    if (!narrow(&self->base, &self->selections[0], in_base, error) ||
        !narrow(&self->candidate, &self->selections[1], in_candidate, error))
        return NULL;
    return g_steal_pointer(&self);
}

void pairing_free(pairing *self) {
    if (!self)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(self->selections); i++)
        statistics_free(self->selections[i]);
    g_free(self);
}

bool pairing_test(const pairing *self, size_t measure, tm_comparison *test, GError **error) {
    tm_error problem;
    return tm_compare(statistics_evaluator(self->base, measure),
                      statistics_evaluator(self->candidate, measure),
                      statistics_measure(self->base, measure)->index, test, &problem) ||
           fail_metric(error, &problem);
}
