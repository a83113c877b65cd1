#include "views/compare/pairing.h"

#include <math.h>

static bool same_ids(const GPtrArray *a, const GPtrArray *b) {
    if (a->len != b->len)
        return false;
    for (size_t i = 0; i < a->len; i++)
        if (!g_str_equal(a->pdata[i], b->pdata[i]))
            return false;
    return true;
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

bool pairing_init(pairing *self, const statistics *base, const statistics *candidate,
                  GError **error) {
    *self = (pairing){base, candidate};
    if (same_ids(base->ids, candidate->ids))
        return true;
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < candidate->ids->len; i++)
        g_hash_table_insert(positions, candidate->ids->pdata[i], GSIZE_TO_POINTER(i));
    g_autoptr(GArray) in_base = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) in_candidate = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < base->ids->len; i++) {
        void *found;
        if (g_hash_table_lookup_extended(positions, base->ids->pdata[i], NULL, &found)) {
            g_array_append_val(in_base, i);
            g_array_append_vals(in_candidate, &(size_t){GPOINTER_TO_SIZE(found)}, 1);
        }
    }
    g_hash_table_remove_all(positions); /* before the selections take their memory */
    if (in_base->len == 0)
        return bad_input(error, "no item was scored for both systems, so none can be paired");
    return narrow(&self->base, &self->selections[0], in_base, error) &&
           narrow(&self->candidate, &self->selections[1], in_candidate, error);
}

void pairing_clear(pairing *self) {
    statistics_free(self->selections[0]);
    statistics_free(self->selections[1]);
}

bool pairing_test(const pairing *self, size_t measure, tm_comparison *test, GError **error) {
    const struct measure *own = statistics_measure(self->base, measure),
                         *other = statistics_measure(self->candidate, measure);
    if (measure_is_whole(own) || measure_is_whole(other)) {
        double base = number_or_nan(json_at(own->stated, "value"));
        double candidate = number_or_nan(json_at(other->stated, "value"));
        *test = (tm_comparison){
            base, candidate, candidate - base,
            NAN,  NAN,       NAN,
            NAN,  NAN,       .reason = "it was worked out from all the items at once"};
        return true;
    }
    tm_error problem;
    return tm_compare(statistics_evaluator(self->base, measure),
                      statistics_evaluator(self->candidate, measure),
                      statistics_measure(self->base, measure)->index, test, &problem) ||
           fail_metric(error, &problem);
}
