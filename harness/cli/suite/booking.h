/* One run that a command is to make: of a live model, or of one file of saved outputs. */
#pragma once

#include "cli/suite/assignment.h"
#include "run/live.h"

typedef struct booking {
    assignment *given;
    const char *path; /* of the saved outputs; NULL for a live run */
    char *name;       /* NULL where an earlier run is scored again under its own */
    json_t *record;   /* the start of its run.json, which names its task and its model */
    char *label;      /* "TASK / NAME" */

    /* While it is open. The plans are those of the assignment, and its own is one of them. */
    GPtrArray *plans;
    plan *plan;
    live *live;
    struct request request; /* the plan's */

    /* Once it has ended, it has a result or an error. */
    summary *result;
    char *gap; /* how that result is incomplete, or NULL */
    GError *error;
    struct campaign *campaign; /* the caller's */
} booking;

/* Adds the open bookings of an assignment's plans: one for each plan and each file. */
bool bookings_add(GPtrArray *bookings, assignment *given, GPtrArray *plans, GError **error);
void booking_free(booking *self);

/* Finds all that can be wrong without a request. A `preview` needs no scorer to work. */
bool booking_check(booking *self, bool is_preview, GError **error);

/* Frees its items, prompts and scorers. */
void booking_close(booking *self);

/* Whether booking_open could find those again: a pipe is read once, and lm-eval is slow to load. */
bool booking_can_reopen(const booking *self);

/* Opens and checks it again, if it was closed. */
bool booking_open(booking *self, bool is_preview, GError **error);

/* New: its saved outputs, scored but not stored, and the sum that run_store takes. */
run *booking_score_saved(booking *self, struct items_sum *sum, GError **error);
