#include "cli/suite/ending.h"

#include "base/terminal.h"
#include "views/board/leaderboard.h"
#include "views/card/card.h"
#include "views/report/report.h"

bool wants_card(const struct run_options *command) {
    return command->format && g_strv_contains(card_formats, command->format);
}

static void print_card(const campaign *self, const GPtrArray *summaries) {
    g_autoptr(json_t) failed = json_array();
    for (guint i = 0; i < self->bookings->len; i++) {
        const booking *each = booking_at(self, i);
        if (!each->result)
            json_array_append_new(failed,
                                  json_pack("{sO sO}", "task", json_at(each->record, "task"),
                                            "model", json_at(each->record, "model")));
    }
    card_print_runs(summaries, failed, self->command->format);
}

/* Runs that finished reach the board and the report, whatever became of the others. */
static bool present(const campaign *self, const GPtrArray *summaries, GError **error) {
    const struct run_options *command = self->command;
    const char *results = command->scoring.request.results;
    g_autoptr(json_t) leaderboard = leaderboard_update(results, error);
    if (!leaderboard)
        return false;
    if (!command->output.quiet)
        leaderboard_warn(leaderboard);
    if (wants_card(command))
        print_card(self, summaries);
    if (g_str_equal(command->format, "table"))
        leaderboard_print_runs(leaderboard, summaries);
    else
        leaderboard_print_variants(leaderboard, summaries, command->format);
    size_t size = 0;
    if (!command->report)
        return true;
    if (!json_at(leaderboard, "boards.0"))
        warn("%s was not written, since no run is complete", command->report);
    else if (!report_write(leaderboard, results, false, command->report, &size, error))
        return false;
    if (size && !command->output.quiet)
        warn("wrote %s", command->report);
    return true;
}

/* Adds a problem for each run that is not whole, and returns how many of those have no result. */
static size_t note_unfinished(const campaign *self, problems *found) {
    size_t failed = 0;
    for (guint i = 0; i < self->bookings->len; i++) {
        booking *each = booking_at(self, i);
        GError *gap = NULL;
        failed += each->error != NULL;
        problems_add(found, self->bookings->len > 1 ? each->label : NULL, &each->error);
        if (each->gap)
            fail(&gap, STATUS_INCOMPLETE, "%s / %s is %s", each->result->task, each->result->model,
                 each->gap);
        problems_add(found, NULL, &gap);
    }
    return failed;
}

bool campaign_conclude(campaign *self, GError **error) {
    g_autoptr(GPtrArray) summaries = g_ptr_array_new();
    for (guint i = 0; i < self->bookings->len; i++)
        if (booking_at(self, i)->result)
            g_ptr_array_add(summaries, booking_at(self, i)->result);
    g_auto(problems) found = {0};
    size_t failed = note_unfinished(self, &found);
    GError *cause = NULL;
    if (summaries->len && present(self, summaries, &cause) && self->per_item && !failed)
        new_file_commit(self->per_item, &cause);
    problems_add(&found, NULL, &cause);
    g_autofree char *heading =
        g_strdup_printf("%zu of %u runs did not finish; the same command asks only for what is "
                        "missing:",
                        failed, self->bookings->len);
    return problems_raise(&found, failed && self->bookings->len > 1 ? heading : NULL, error) &&
           gate_scopes_check(self->gates, error);
}
