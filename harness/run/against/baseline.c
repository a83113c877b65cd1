#include "run/against/baseline.h"

#include "score/open_keys.h"
#include "store/catalog.h"
#include "store/outdated.h"
#include "store/results_folder.h"
#include "store/scorer_files.h"
#include "store/statistics_file.h"

#include <math.h>

#define HOW_TO_RESCORE                                                                             \
    "`assay run TASK --outputs RUN` with this command's scoring options scores it again"

/* ---- Finding it ----------------------------------------------------------------------------- */

/* New. A bare name means that name's run of the plan's task. */
static summary *read_run(const plan *self, GError **error) {
    const char *results = self->request->results, *given = self->request->against.run;
    g_autofree char *of_task = g_strjoin("/", self->task->name, given, NULL);
    g_autoptr(GArray) catalog = catalog_read(results);
    bool is_bare =
        !is_run_folder(given) && (!strchr(given, '/') || catalog_find(catalog, of_task, true));
    g_autofree char *folder =
        run_resolve(results, is_bare ? of_task : given, LATEST_COMPLETE, error);
    g_autoptr(summary) run = folder ? summary_read(folder, error) : NULL;
    if (!run || !summary_require_complete(run, error))
        return NULL;
    if (run->shard.count) {
        bad_input(error, "%s is a shard; `assay merge` joins the shards", folder);
        return NULL;
    }
    return g_steal_pointer(&run);
}

static bool has_items(const summary *run, const plan *self, struct selection selection) {
    g_autofree char *digest = plan_items_digest(self, plan_sum_items(self, selection));
    return g_str_equal(digest, run->setup.items);
}

/* A run of the whole task serves for any part of it. */
static bool check_items(const summary *run, const plan *self, size_t count, GError **error) {
    if (has_items(run, self, self->request->selection))
        return true;
    return items_index(self->set, 0, error) &&
           (has_items(run, self, (struct selection){0}) ||
            bad_input(error,
                      "the %zu items of %s are not the %zu that %s would be asked here; give the "
                      "--data, --limit or --sample that it had, or with several tasks a NAME that "
                      "has run each",
                      run->setup.count, run->run_dir, count, self->task->name));
}

/* ---- Its metric ----------------------------------------------------------------------------- */

/* Where the first metric stands for whichever keys a scorer gives, the run shows the first key. */
static void settle_first_key(scheme *rules, const summary *run) {
    struct binding bare = *scheme_binding(rules, 0);
    if (!open_keys_may_expand(rules, &bare) || summary_score(run, bare.name))
        return;
    g_autofree char *start = g_strconcat(bare.name, ".", NULL);
    for (size_t i = 0; i < run->scores->len; i++) {
        const char *name = summary_score_at(run, i)->name;
        if (g_str_has_prefix(name, start)) {
            open_keys_bind(rules, 0, bare.scorer, name + strlen(start));
            return;
        }
    }
}

/* A signature may name what was found in the items, so the plan's is taken of the run's own. */
static bool check_scoring(const baseline *self, const statistics *stored, const statistics *planned,
                          GError **error) {
    const struct measure *first = statistics_measure(planned, 0);
    struct measure_request request = {first->name, first->metric,
                                      statistics_meter(planned, first->meter)->settings};
    g_autoptr(statistics) again = statistics_new(&request, 1, false, 1, NULL, error);
    if (!again)
        return false;
    struct item_tables tables = {statistics_table(stored, 0), NULL,
                                 stored->groups ? (char **)stored->groups->pdata : NULL};
    g_autoptr(summary) scored =
        statistics_add(again, tables, 0, stored->ids->len, NULL) ? summary_new(again, NULL) : NULL;
    const char *signature = scored ? summary_score_at(scored, 0)->signature : first->metric;
    if (!g_str_equal(signature, self->score->signature))
        return bad_input(error,
                         "%s was not scored as this run would be: %s is %s there, and %s here. Ask "
                         "as it was asked, or " HOW_TO_RESCORE,
                         self->run->run_dir, first->name, self->score->signature, signature);
    g_autofree char *why = why_outdated(self->run, (const char *[]){first->name, NULL});
    return !why || bad_input(error, "%s %s; " HOW_TO_RESCORE, self->run->run_dir, why);
}

/* A signature leaves out the further files that a scorer reads as it runs. */
static bool check_scorer_files(const summary *run, const scheme *rules, GError **error) {
    size_t index = scheme_binding(rules, 0)->scorer;
    const struct scorer *read = index == NO_SCORER ? NULL : scheme_scorer(rules, index);
    if (!read || !read->state || !read->kind->adopt_files)
        return true;
    const char *name;
    json_t *state;
    json_object_foreach (json_object_get(run->scorer_files, read->origin), name, state) {
        g_autoptr(json_t) file = json_pack("{sO}", name, state);
        if (!g_str_has_prefix(name, UNSEEN) && !json_is_object(state) &&
            !read->kind->adopt_files(read->state, file))
            return bad_input(
                error,
                "%s, which the scorer reads, has changed since %s was scored; " HOW_TO_RESCORE,
                name, run->run_dir);
    }
    return true;
}

/* ---- Pairing -------------------------------------------------------------------------------- */

/* New: the run's statistics of the chosen items that it has. */
static statistics *select_chosen(const statistics *stored, const plan *planned,
                                 const GArray *chosen, GError **error) {
    g_autofree bool *is_chosen = g_new0(bool, items_count(planned->set));
    for (size_t i = 0; i < chosen->len; i++)
        is_chosen[g_array_index(chosen, size_t, i)] = true;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(size_t));
    for (size_t row = 0, position; row < stored->ids->len; row++)
        if (items_find(planned->set, stored->ids->pdata[row], &position) && is_chosen[position])
            g_array_append_val(rows, row);
    if (rows->len > 0)
        return statistics_select(stored, rows, error);
    bad_input(error, "it has a score for none of these items");
    return NULL;
}

/* Sets the width from --score-range, which must hold every score. */
static bool take_range(baseline *self, const char *range, const double *scores, size_t count,
                       GError **error) {
    char *comma = NULL, *end = NULL;
    double low = g_ascii_strtod(range, &comma);
    double high = *comma == ',' && comma > range ? g_ascii_strtod(comma + 1, &end) : NAN;
    self->width = high - low;
    if (!(isfinite(self->width) && self->width > 0) || end == comma + 1 || *end)
        return bad_input(error,
                         "--score-range takes the lowest and highest score of an item, such "
                         "as 1,5; not '%s'",
                         range);
    for (size_t i = 0; i < count; i++)
        if (scores[i] < low || scores[i] > high)
            return bad_input(error, "an item of %s has a %s of %g, outside --score-range %s",
                             self->run->run_dir, self->score->name, scores[i], range);
    return true;
}

static bool pair_items(baseline *self, const statistics *shared, const plan *planned,
                       GError **error) {
    const struct against_options *options = &planned->request->against;
    const char *metric = self->score->name;
    if (self->score->has_no_direction)
        return bad_input(error,
                         "neither a higher nor a lower %s is better, so --against cannot decide by "
                         "it; put another metric first with -m",
                         metric);
    size_t count = shared->ids->len;
    g_autofree double *weights = g_new(double, count);
    tm_error problem;
    if (!tm_item_weights(statistics_evaluator(shared, 0), 0, weights, &self->width, &problem))
        return bad_input(error,
                         "%s, so it cannot be tested item by item; put another metric first with "
                         "-m, or run all the items and use `assay compare`",
                         problem.message);
    const double *scores = statistics_item_scores(shared, 0);
    if (options->range && !take_range(self, options->range, scores, count, error))
        return false;
    if (!isfinite(self->width))
        return bad_input(error,
                         "an item's %s has no known bound, so the next item could always undo a "
                         "verdict; put another metric first with -m, or state the bounds, as in "
                         "--score-range 1,5",
                         metric);
    if (options->margin >= self->width)
        return bad_input(error,
                         "--margin %g would allow any loss: it is in the units of %s, whose range "
                         "is %g wide, so 2%% of that is %g",
                         options->margin, metric, self->width, self->width / 50);

    self->items = g_new(struct baseline_item, items_count(planned->set));
    for (size_t position = 0; position < items_count(planned->set); position++)
        self->items[position] = (struct baseline_item){NAN};
    self->bound = self->width;
    for (size_t row = 0, position = 0; row < count; row++) {
        items_find(planned->set, shared->ids->pdata[row], &position);
        /* An item that weighs nothing, as one with no checks, still dilutes the others' weight. */
        self->items[position] =
            (struct baseline_item){weights[row] > 0 ? scores[row] : 0, weights[row]};
        self->bound = fmax(self->bound, weights[row] * self->width);
    }
    return true;
}

static bool open_run(baseline *self, const plan *planned, const GArray *chosen,
                     struct meter_request outputs, GError **error) {
    self->run = read_run(planned, error);
    if (!self->run || !check_items(self->run, planned, chosen->len, error))
        return false;
    settle_first_key(planned->scheme, self->run);
    g_autoptr(statistics) meters = meters_new(planned->scheme, outputs, NULL, error);
    if (!meters)
        return false;
    const char *const names[] = {statistics_measure(meters, 0)->name, NULL};
    self->score = summary_require_score(self->run, names[0], error);
    g_autoptr(statistics) stored =
        self->score ? statistics_read(self->run, names, true, error) : NULL;
    if (!stored || !check_scoring(self, stored, meters, error) ||
        !check_scorer_files(self->run, planned->scheme, error))
        return false;
    g_autoptr(statistics) shared = select_chosen(stored, planned, chosen, error);
    return shared && pair_items(self, shared, planned, error);
}

baseline *baseline_open(const plan *self, const GArray *chosen, struct meter_request outputs,
                        GError **error) {
    g_autoptr(baseline) made = g_new0(baseline, 1);
    if (open_run(made, self, chosen, outputs, error))
        return g_steal_pointer(&made);
    g_prefix_error(error, "--against %s: ", self->request->against.run);
    return NULL;
}

void baseline_free(baseline *self) {
    summary_free(self->run);
    g_free(self->items);
    g_free(self);
}
