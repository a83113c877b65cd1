#include "cli/suite/ledger.h"

struct ledger {
    GPtrArray *order;
    GHashTable *complaints; /* NULL for what has had an effect */
};

static void free_complaint(void *complaint) {
    g_clear_error((GError **)&complaint);
}

ledger *ledger_new(void) {
    ledger *self = g_new(ledger, 1);
    *self = (ledger){g_ptr_array_new(), g_hash_table_new_full(NULL, NULL, NULL, free_complaint)};
    return self;
}

void ledger_free(ledger *self) {
    g_ptr_array_unref(self->order);
    g_hash_table_unref(self->complaints);
    g_free(self);
}

void ledger_note(ledger *self, const void *given, GError **complaint) {
    bool is_new = !g_hash_table_contains(self->complaints, given);
    if (is_new)
        g_ptr_array_add(self->order, (void *)given);
    if (is_new || !*complaint)
        g_hash_table_insert(self->complaints, (void *)given, g_steal_pointer(complaint));
    g_clear_error(complaint);
}

void ledger_settle(ledger *self, problems *found) {
    for (guint i = 0; i < self->order->len; i++) {
        const GError *complaint = g_hash_table_lookup(self->complaints, self->order->pdata[i]);
        problems_add(found, NULL, &(GError *){complaint ? g_error_copy(complaint) : NULL});
    }
}
