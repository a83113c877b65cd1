#include "cli/suite/campaign.h"

#include "cli/effects.h"
#include "run/together.h"

/* Those that come later are closed once they are checked, and opened again when their turn nears,
 * so that memory and open files do not grow with a suite. */
enum { BOOKINGS_KEPT_OPEN = 8 };

struct survey {
    campaign *made;
    const GArray *typed; /* the command line's struct option_value */
    struct lm_eval_session lm_eval;
    ledger *given;
    problems found;
};

void campaign_note(const campaign *self, problems *found, const assignment *given,
                   const char *label, GError **error) {
    if (*error && given->task->place.path)
        assignment_locate(given, error);
    bool needs_label = *error && self->assigned.all->len > 1 && !given->task->place.path &&
                       !strstr((*error)->message, given->task->written);
    problems_add(found, needs_label ? label : NULL, error);
}

bool campaign_refuse(const problems *found, GError **error) {
    g_autofree char *heading =
        g_strdup_printf("%zu problems, so no model was asked:", problems_count(found));
    return problems_raise(found, problems_count(found) > 1 ? heading : NULL, error);
}

/* ---- Nothing given is ignored --------------------------------------------------------------- */

/* Without plans it cannot be told, and one problem is enough. */
static void note_effects(struct survey *self, assignment *given, const GPtrArray *plans) {
    unsigned modes = run_options_modes(&given->options);
    for (guint i = 0; i < self->typed->len; i++) {
        const struct option_spec *spec = g_array_index(self->typed, struct option_value, i).spec;
        GError *complaint = NULL;
        if (plans && !(given->heeds_allowed_keys && g_str_equal(spec->name, "allow-key")))
            check_effect(spec, modes, plans, &complaint);
        ledger_note(self->given, spec, &complaint);
    }
    for (guint i = 0; i < given->keys->len; i++) {
        const struct suite_key *key = &g_array_index(given->keys, struct suite_key, i);
        /* A key for all models may be meant for those that the command line has left out. */
        bool is_shared = key->layer->kind != LAYER_MODEL;
        bool is_excused = is_shared && (self->made->assigned.picks_models ||
                                        task_builtin_text(key->layer->keys.file));
        bool is_for_live = is_shared && !assignment_key(given, "outputs");
        GError *complaint = NULL;
        if (plans && !is_excused &&
            !check_effect(key->spec, modes | (is_for_live ? FROM_ENDPOINT : 0), plans, &complaint))
            suite_key_locate(key, &complaint);
        ledger_note(self->given, key->name, &complaint);
    }
}

/* ---- Checking ------------------------------------------------------------------------------- */

static bool is_preview(const struct run_options *options) {
    return options->dry_run || options->write_batch;
}

/* Two such runs would take each other's folder, and each other's place on a board. */
static bool check_unique(const campaign *self, guint index, GError **error) {
    const booking *own = booking_at(self, index);
    for (guint i = 0; (!own->path || self->assigned.has_suite) && i < index; i++) {
        const booking *other = booking_at(self, i);
        if (other->record && records_agree(own->record, other->record, "task") &&
            records_agree(own->record, other->record, "model"))
            return bad_input(error,
                             "two runs would both be %s; list the task once, or give each its own "
                             "`name`",
                             own->label);
    }
    return true;
}

static void check_bookings(struct survey *self, guint first) {
    const campaign *made = self->made;
    for (guint i = first; i < made->bookings->len; i++) {
        booking *each = booking_at(made, i);
        GError *error = NULL;
        each->campaign = self->made;
        if (!made->command->check && check_unique(made, i, &error))
            booking_check(each, is_preview(made->command), &error);
        campaign_note(made, &self->found, each->given, each->plan->task->name, &error);
        if (i >= BOOKINGS_KEPT_OPEN && !made->command->check && booking_can_reopen(each))
            booking_close(each);
    }
}

static bool check_gates_apply(const assignment *given, GError **error) {
    if (!given->gates->len || !given->options.scoring.request.against.run)
        return true;
    return bad_input(error, "`min` and `max` watch the score on all the items, which --against may "
                            "stop short of; gate with --fail-on-regression and --margin");
}

static bool prepare_saved(const assignment *given, const GPtrArray *plans, GError **error) {
    for (guint i = 0; given->options.outputs->len && i < plans->len; i++)
        if (!plan_prepare_scorers(plans->pdata[i], error))
            return false;
    return true;
}

static void survey_assignment(struct survey *self, assignment *given) {
    campaign *made = self->made;
    struct run_options *options = &given->options;
    if (assignment_key(given, "outputs")) {
        /* A preview is of the suite's other models. */
        options->dry_run = false;
        options->write_batch = NULL;
    }
    if (options->check && assignment_key(given, "base-url"))
        options->scoring.request.servers.model.base_url = NULL;
    GError *error = NULL;
    if (!run_options_agree(options, &error)) {
        note_effects(self, given, NULL);
        /* Where the command line alone is at fault, it is so for every task. */
        if (given->keys->len || given->model)
            assignment_locate(given, &error);
        problems_add(&self->found, NULL, &error);
        return;
    }
    g_autoptr(GPtrArray) plans =
        check_gates_apply(given, &error)
            ? run_options_plans(options, given->task->file, &self->lm_eval, &error)
            : NULL;
    note_effects(self, given, plans);
    guint first = made->bookings->len;
    if (plans)
        gate_scopes_plan(made->gates, given, plans);
    if (plans && bookings_add(made->bookings, given, plans, &error) &&
        (is_preview(made->command) || prepare_saved(given, plans, &error)))
        check_bookings(self, first);
    campaign_note(made, &self->found, given, given->task->name, &error);
}

static void survey_all(struct survey *self) {
    campaign *made = self->made;
    assignments_expand(&made->assigned, made->command, self->given, &self->found);
    bool is_whole = !problems_count(&self->found);
    for (guint i = 0; i < made->assigned.all->len; i++)
        survey_assignment(self, made->assigned.all->pdata[i]);
    /* What seems to be for no run may be for one that could not be made ready. */
    if (is_whole)
        ledger_settle(self->given, &self->found);
    if (!problems_count(&self->found) && !made->command->check)
        gate_scopes_validate(made->gates, &self->found);
}

static void find_together(campaign *self) {
    g_autoptr(json_t) asked = json_array(), filed = json_array();
    for (guint i = 0; i < self->bookings->len; i++) {
        const booking *each = booking_at(self, i);
        if (each->name)
            json_array_append(each->path ? filed : asked, each->record);
    }
    bool continues = false;
    self->together =
        together_find(self->command->scoring.request.results, asked, filed, &continues);
    /* Their judges' verdicts are then kept too. */
    for (guint i = 0; continues && i < self->bookings->len; i++) {
        booking *each = booking_at(self, i);
        each->request.resume |= each->path != NULL;
    }
}

campaign *campaign_new(struct run_options *command, const GPtrArray *words, GError **error) {
    g_autoptr(campaign) self = g_new(campaign, 1);
    *self = (campaign){command,
                       .bookings = g_ptr_array_new_with_free_func((GDestroyNotify)booking_free),
                       gate_scopes_new(&command->gates)};
    g_autoptr(GArray) typed = options_given(run_option_groups, command);
    g_autoptr(ledger) given = ledger_new();
    struct survey survey = {self, typed, {.folders = command->include_paths}, given};
    GError *cause = NULL;
    assignments_read(&self->assigned, command, words, &survey.found);
    if (!problems_count(&survey.found) && run_options_settle(command, words, &cause))
        survey_all(&survey);
    problems_add(&survey.found, NULL, &cause);
    bool is_sound = campaign_refuse(&survey.found, error);
    problems_clear(&survey.found);
    if (!is_sound)
        return NULL;
    find_together(self);
    return g_steal_pointer(&self);
}

void campaign_free(campaign *self) {
    g_ptr_array_unref(self->bookings);
    gate_scopes_free(self->gates);
    assignments_clear(&self->assigned);
    json_decref(self->together);
    g_free(self);
}
