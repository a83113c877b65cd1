/* Nothing given is ignored, but what is given for many runs need have an effect on only one. */
#pragma once

#include "base/problems.h"

typedef struct ledger ledger;

ledger *ledger_new(void);
void ledger_free(ledger *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ledger, ledger_free)

/* Notes what one run made of a thing, which its address stands for. It takes *complaint, which is
 * NULL where the thing had an effect. */
void ledger_note(ledger *self, const void *given, GError **complaint);

/* Adds the first complaint about each thing that had no effect on any run. */
void ledger_settle(ledger *self, problems *found);
