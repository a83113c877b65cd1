#include "base/interrupt.h"
#include "base/terminal.h"
#include "cli/suite/campaign.h"
#include "run/schedule.h"

/* Runs that go on at once write their lines of --per-item apart. */
static bool open_per_item(booking *self, GError **error) {
    return !self->campaign->per_item || self->request.per_item ||
           (self->request.per_item = new_file_open_part(error));
}

static void deliver_ended(campaign *self) {
    for (; self->delivered < self->bookings->len; self->delivered++) {
        booking *next = booking_at(self, self->delivered);
        if (!next->result && !next->error)
            return;
        g_autoptr(new_file) part = g_steal_pointer(&next->request.per_item);
        if (part && !next->error)
            new_file_append(self->per_item, part, &next->error);
        if (next->result)
            gate_scopes_watch(self->gates, next->given, next->result);
        self->deliver(self, next);
    }
}

/* Takes the stored run or the error, and keeps only the summary, since statistics may be large. */
static void end(booking *self, run *done, GError *error) {
    self->error = error;
    if (!error) {
        self->result = g_steal_pointer(&done->result->summary);
        self->gap = g_strdup(done->result->gap);
    }
    if (done)
        run_free(done);
    booking_close(self);
    self->campaign->ended++;
    deliver_ended(self->campaign);
}

/* ---- Saved outputs -------------------------------------------------------------------------- */

struct draft {
    run *made;
    struct items_sum sum;
    GError *error;
};

/* Every file is read and scored before any is stored or any model is asked, so that a bad one
 * leaves nothing behind. A judge is not paid once one has been found. */
static bool score_saved(campaign *self, GError **error) {
    g_autofree struct draft *drafts = g_new0(struct draft, self->bookings->len);
    g_auto(problems) found = {0};
    for (guint i = 0; i < self->bookings->len; i++) {
        booking *each = booking_at(self, i);
        struct draft *own = &drafts[i];
        if (!each->path || (problems_count(&found) && plan_is_slow(each->plan)))
            continue;
        if (interrupt_came())
            fail(&own->error, STATUS_INCOMPLETE, NOT_STARTED);
        else if (open_per_item(each, &own->error))
            own->made = booking_score_saved(each, &own->sum, &own->error);
        if (own->error && error_status(own->error) == STATUS_BAD_INPUT)
            campaign_note(self, &found, each->given, each->plan->task->name, &own->error);
    }
    for (guint i = 0; i < self->bookings->len; i++) {
        booking *each = booking_at(self, i);
        struct draft *own = &drafts[i];
        if (each->path && !problems_count(&found)) {
            each->plan->request = &each->request;
            if (own->made)
                run_store(own->made, own->sum, &own->error);
            end(each, g_steal_pointer(&own->made), g_steal_pointer(&own->error));
        }
        g_clear_pointer(&own->made, run_free);
        g_clear_error(&own->error);
    }
    return campaign_refuse(&found, error);
}

/* ---- Live models ---------------------------------------------------------------------------- */

static live *open_live(void *owner, GError **error) {
    booking *self = owner;
    if (!booking_open(self, false, error) || !open_per_item(self, error))
        return NULL;
    live_join(self->live, self->campaign->together);
    return self->live;
}

/* Results are printed in order, and so may wait; this says at once how the command is going. */
static void end_live(void *owner, run *done, GError *error) {
    booking *self = owner;
    const campaign *all = self->campaign;
    /* What leaves a run to be resumed, such as --max-cost, is told once, at the end. */
    const bool failed = error && error_status(error) != STATUS_INCOMPLETE;
    if (all->bookings->len > 1 && !all->command->output.quiet && !interrupt_came())
        warn("[%zu/%u] %s %s%s", all->ended + 1, all->bookings->len, self->label,
             failed                       ? "failed: "
             : error || done->result->gap ? "is incomplete"
                                          : "is done",
             failed ? error->message : "");
    end(self, done, error);
}

static void ask_models(campaign *self) {
    g_autoptr(GArray) appointments = g_array_new(false, false, sizeof(struct appointment));
    for (guint i = 0; i < self->bookings->len; i++) {
        booking *each = booking_at(self, i);
        struct appointment made = {&each->request.servers.model,
                                   self->bookings->len > 1 ? each->label : NULL, each};
        if (!each->path)
            g_array_append_val(appointments, made);
    }
    schedule_run(appointments, &(struct schedule_calls){open_live, end_live});
}

bool campaign_run(campaign *self, void (*deliver)(const campaign *self, const booking *ended),
                  new_file *per_item, GError **error) {
    self->deliver = deliver;
    self->per_item = per_item;
    if (!score_saved(self, error))
        return false;
    ask_models(self);
    return true;
}
