#include "cli/suite/booking.h"

#include "cli/system_names.h"
#include "run/replay.h"
#include "run/saved.h"
#include "store/results_folder.h"

static void take_plan(booking *self, GPtrArray *plans, plan *own) {
    self->plans = g_ptr_array_ref(plans);
    self->plan = own;
    own->request = &self->request;
}

static bool is_replay(const booking *self) {
    return self->path && names_a_run(self->request.results, self->path);
}

static bool add(GPtrArray *bookings, booking draft, GPtrArray *plans, plan *own, GError **error) {
    booking *self = g_memdup2(&draft, sizeof draft);
    self->request = self->given->options.scoring.request;
    take_plan(self, plans, own);
    g_ptr_array_add(bookings, self);
    /* With --check there is no model, and nothing is stored. */
    const char *shown = self->name ? self->name : self->path ? self->path : own->task->name;
    if (!(self->record = run_record_new(own, self->request.selection, shown, error)))
        return false;
    self->label = g_strdup_printf("%s / %s", own->task->name, json_text_at(self->record, "model"));
    return true;
}

bool bookings_add(GPtrArray *bookings, assignment *given, GPtrArray *plans, GError **error) {
    const struct run_options *options = &given->options;
    const struct request *request = &options->scoring.request;
    const char *chosen = options->name ? options->name : request->servers.model.model;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) names = system_names(options->outputs, paths, error);
    if (!names)
        return false;
    for (guint i = 0; i < plans->len; i++) {
        if (!paths->len &&
            !add(bookings, (booking){given, NULL, g_strdup(chosen)}, plans, plans->pdata[i], error))
            return false;
        for (guint k = 0; k < paths->len; k++) {
            const char *path = paths->pdata[k], *name = names->pdata[k];
            bool is_named = !g_str_equal(path, options->outputs->pdata[k]);
            if (is_named && options->name)
                return bad_input(error, "--name has no effect here: %s is named %s already", path,
                                 name);
            if (!is_named && (chosen || names_a_run(request->results, path)))
                name = chosen;
            if (!add(bookings, (booking){given, path, g_strdup(name)}, plans, plans->pdata[i],
                     error))
                return false;
        }
    }
    return true;
}

void booking_close(booking *self) {
    g_clear_pointer(&self->live, live_free);
    g_clear_pointer(&self->plans, g_ptr_array_unref);
    self->plan = NULL;
}

void booking_free(booking *self) {
    booking_close(self);
    g_clear_pointer(&self->request.per_item, new_file_free);
    g_clear_pointer(&self->result, summary_free);
    g_clear_error(&self->error);
    json_decref(self->record);
    g_free(self->name);
    g_free(self->label);
    g_free(self->gap);
    g_free(self);
}

static bool can_be_read_again(const char *path) {
    return !g_str_equal(path, "-") &&
           (!g_file_test(path, G_FILE_TEST_EXISTS) ||
            g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
}

/* Its rows are left for scoring, which comes before any model is asked. */
static bool check_saved(booking *self, GError **error) {
    if (is_replay(self)) {
        g_autofree char *folder =
            run_resolve(self->request.results, self->path, LATEST_COMPLETE, error);
        return folder;
    }
    g_autoptr(saved) file = NULL;
    return !can_be_read_again(self->path) || (file = saved_open(self->plan, self->path, error));
}

bool booking_check(booking *self, bool is_preview, GError **error) {
    if (self->path)
        return !is_preview || check_saved(self, error);
    self->live = live_new(self->plan, self->name, error);
    return self->live && (is_preview || live_check(self->live, error));
}

bool booking_can_reopen(const booking *self) {
    const task *source = self->plan->task;
    return !self->path && !source->listed && can_be_read_again(source->path) &&
           (!source->data.path || can_be_read_again(source->data.path));
}

bool booking_open(booking *self, bool is_preview, GError **error) {
    if (self->plan)
        return true;
    g_autoptr(GPtrArray) plans =
        run_options_plans(&self->given->options, self->given->task->file, NULL, error);
    if (plans)
        take_plan(self, plans, plans->pdata[0]);
    return plans && booking_check(self, is_preview, error);
}

run *booking_score_saved(booking *self, struct items_sum *sum, GError **error) {
    self->plan->request = &self->request; /* it serves each of the files in turn */
    if (is_replay(self))
        return replay_run(self->plan, self->path, self->name, sum, error);
    g_autoptr(saved) file = saved_open(self->plan, self->path, error);
    return file ? saved_run(file, self->name, sum, error) : NULL;
}
