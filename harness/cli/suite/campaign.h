/* All the runs of one `assay run`, whether its words are tasks or suites. */
#pragma once

#include "cli/suite/assignments.h"
#include "cli/suite/booking.h"
#include "cli/suite/gate_scopes.h"

typedef struct campaign {
    struct run_options *command;
    assignments assigned;
    GPtrArray *bookings; /* in the order of the assignments */
    gate_scopes *gates;
    json_t *together; /* run/together.h */

    /* For campaign_run. */
    void (*deliver)(const struct campaign *self, const booking *ended);
    new_file *per_item;
    size_t ended, delivered;
} campaign;

static inline booking *booking_at(const campaign *self, guint index) {
    return self->bookings->pdata[index];
}

/* Checks every task, model, file, scorer and key, and asks nothing. Its error lists all that is
 * wrong. It completes the options, which it borrows. */
campaign *campaign_new(struct run_options *command, const GPtrArray *words, GError **error);
void campaign_free(campaign *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(campaign, campaign_free)

/* Makes the runs, and tells `deliver` of each in the campaign's order. A run that fails holds its
 * error, and the others go on. It fails itself only where no run has been stored, as when a file of
 * outputs is bad. `per_item`, which may be NULL, gets the runs' lines in the same order. */
bool campaign_run(campaign *self, void (*deliver)(const campaign *self, const booking *ended),
                  new_file *per_item, GError **error);

/* Adds a problem, about a task and a model where there are several. Takes *error. */
void campaign_note(const campaign *self, problems *found, const assignment *given,
                   const char *label, GError **error);

/* As problems_raise, for what was found before the first request. */
bool campaign_refuse(const problems *found, GError **error);
