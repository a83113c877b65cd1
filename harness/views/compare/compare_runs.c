#include "views/compare/compare.h"

#include "store/checkpoint.h"
#include "store/outdated.h"
#include "store/results_folder.h"
#include "store/run_folder.h"
#include "store/scorer_files.h"
#include "store/statistics_file.h"
#include "views/compare/compare_groups.h"
#include "views/compare/differences.h"
#include "views/rescoring.h"

/* ---- The commands that make two runs comparable --------------------------------------------- */

/* New: the name to score a run again under, so that TASK/NAME then means it. That is its own,
 * unless that means another run. */
static char *rescored_name(const char *results, const char *task, const summary *run) {
    g_autofree char *label = g_strjoin("/", task, run->model, NULL);
    g_autofree char *folder = run_resolve(results, label, LATEST_IF_COMPLETE, NULL);
    g_autoptr(summary) meant = folder ? summary_read(folder, NULL) : NULL;
    g_autofree char *dated = g_strjoin("@", run->model, run->finished, NULL);
    return checkpoint_name(meant && is_same_run(meant, run) ? run->model : dated, run->step);
}

/* Release 0.1.0 weighed each line of a text file by itself, and today the file is one document. */
static bool weighed_other_text(const summary *run, const summary *model, bool limited) {
    return strstr(summary_score_at(run, 0)->signature, "|window:") &&
           !g_str_equal(run->setup.items, model->setup.items) &&
           (!limited || model->setup.count == 1) && scored_by_first_release(run);
}

/* Adds a remedy to an error that is set, and returns false. It is to score the older run again like
 * the newer. A trial on some items lacks outputs, so the other is cut down to it. */
static bool advise(const struct compare_request *request, const summary *a, const summary *b,
                   GError **error) {
    g_autoptr(GError) cause = g_steal_pointer(error);
    if (!request->results)
        return bad_input(error, "%s; compare these two runs alone for a remedy", cause->message);
    if (a->shard.count != b->shard.count || a->shard.index != b->shard.index)
        return bad_input(error, "%s; `assay merge` joins shards into a whole run", cause->message);
    if (g_str_has_prefix(a->task, LM_EVAL_PREFIX) && g_str_equal(a->task, b->task))
        return bad_input(error,
                         "%s; run both again with the same options and --resume, which asks only "
                         "for the replies that they lack",
                         cause->message);
    const summary *const runs[] = {a, b}, *model = NULL;
    g_autoptr(json_t) record = latest_scoring(runs, G_N_ELEMENTS(runs), &model);
    size_t limit = SIZE_MAX;
    bool has_limit = false, has_slice = false;
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(json_t) own = run_record_read(runs[i]->run_dir, NULL);
        has_limit |= json_at(own, "limit") != NULL;
        has_slice |= json_at(own, "sample") != NULL;
        if (json_at(own, "limit") || json_at(own, "sample"))
            limit = MIN(limit, runs[i]->setup.count);
    }
    if (has_limit && has_slice)
        return bad_input(error,
                         "%s; one took the first items and the other random ones, so run one again "
                         "with the other's --limit or --sample",
                         cause->message);
    if (!model)
        return bad_input(error,
                         "%s; `assay run TASK --outputs RUN_FOLDER` scores a run again with other "
                         "data, metrics or settings",
                         cause->message);
    const summary *other = model == a ? b : a;
    if (weighed_other_text(other, model, limit < SIZE_MAX))
        return bad_input(error,
                         "%s. %s weighed other documents (release 0.1.0 took each line of a text "
                         "file for one), so ask its model again",
                         cause->message, other->run_dir);

    g_autoptr(GString) commands = g_string_new(NULL);
    g_autoptr(GString) next = g_string_new("assay compare");
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *label = NULL;
        if (runs[i] != model || model->setup.count > limit) {
            const char *task = json_text_at(record, "task");
            g_autofree char *name = rescored_name(request->results, task, runs[i]);
            g_autofree char *command = rescoring_command(
                runs[i], (struct rescoring){record, name, limit < SIZE_MAX ? limit : 0,
                                            request->results, has_slice});
            g_string_append_printf(commands, "\n  %s", command);
            label = g_strjoin("/", task, name, NULL);
        }
        command_append_word(next, label ? label : runs[i]->run_dir);
    }
    for (size_t i = 0; i < request->options->len; i++)
        command_append_word(next, request->options->pdata[i]);
    return bad_input(
        error, "%s. To score both as %s was scored and compare them, run this%s:%s\n  %s",
        cause->message, model->run_dir, rescoring_caveat(commands->str), commands->str, next->str);
}

/* ---- Checks --------------------------------------------------------------------------------- */

/* New: the names in a list, or else those that both runs have, in the order of the first. */
static GPtrArray *choose_metrics(const summary *base, const summary *candidate, const char *list) {
    g_autofree const char **own = summary_names(base);
    g_auto(GStrv) words = list ? g_strsplit_set(list, ", \n", -1) : g_strdupv((char **)own);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++)
        if (**word && (list || summary_score(candidate, *word)) &&
            !g_ptr_array_find_with_equal_func(names, *word, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(*word));
    return names;
}

static bool check_asked_alike(const summary *base, const summary *candidate, const char *metric,
                              GError **error) {
    g_autofree char *first = how_asked(summary_score(base, metric));
    g_autofree char *second = how_asked(summary_score(candidate, metric));
    return g_str_equal(first, second) ||
           bad_input(error,
                     "%s and %s cannot be compared: their models were asked in different ways (%s "
                     "against %s); ask one again as the other was asked",
                     base->run_dir, candidate->run_dir, first, second);
}

/* Two runs of 0.1.0 were scored alike, whatever has been mended since. */
static bool check_up_to_date(const struct compare_request *request, const summary *base,
                             const summary *candidate, const GPtrArray *metrics, GError **error) {
    const bool base_is_old = scored_by_first_release(base);
    if (base_is_old == scored_by_first_release(candidate))
        return true;
    const summary *old = base_is_old ? base : candidate;
    g_autofree const char **names = g_new0(const char *, metrics->len + 1);
    memcpy(names, metrics->pdata, metrics->len * sizeof *names);
    g_autofree char *why = why_outdated(old, names);
    if (why)
        bad_input(error, "%s %s", old->run_dir, why);
    return !why || advise(request, base, candidate, error);
}

static bool check_comparable(const struct compare_request *request, const summary *base,
                             const summary *candidate, const GPtrArray *metrics, GError **error) {
    if (metrics->len == 0) {
        bad_input(error, "the runs share no metric: one ranks by %s and the other by %s",
                  summary_score_at(base, 0)->name, summary_score_at(candidate, 0)->name);
        return advise(request, base, candidate, error);
    }
    g_autoptr(json_t) differences = json_array();
    differences_add(differences, base, &candidate, 1, ASPECT_ITEMS | ASPECT_SHARD);
    for (size_t i = 0; i < metrics->len; i++) {
        const char *name = metrics->pdata[i];
        if (!summary_require_score(base, name, error) ||
            !summary_require_score(candidate, name, error) ||
            !check_asked_alike(base, candidate, name, error))
            return false;
        differences_add_metric(differences, base, candidate, name);
    }
    if (json_array_size(differences) == 0)
        return check_up_to_date(request, base, candidate, metrics, error);
    g_autofree char *text = differences_join(differences);
    bad_input(error, "%s and %s cannot be compared: they differ in %s", base->run_dir,
              candidate->run_dir, text);
    return advise(request, base, candidate, error);
}

/* ---- Comparing ------------------------------------------------------------------------------ */

/* New: two runs of one name go by the names of their folders. */
static char *name_beside(const summary *run, const summary *other) {
    return g_str_equal(run->model, other->model) ? g_path_get_basename(run->run_dir)
                                                 : g_strdup(run->model);
}

static json_t *compare_on(const summary *base, const summary *candidate, const char *metric,
                          bool by_group, GError **error) {
    const char *const names[] = {metric, NULL};
    const bool differ = !g_str_equal(summary_score(base, metric)->signature,
                                     summary_score(candidate, metric)->signature);
    statistics *(*read)(const summary *, const char *const *, bool, GError **) =
        differ ? statistics_read_to_pair : statistics_read;
    g_autoptr(statistics) before = read(base, names, true, error);
    g_autoptr(statistics) after = before ? read(candidate, names, true, error) : NULL;
    if (!after)
        return NULL;
    g_autofree char *base_name = name_beside(base, candidate);
    g_autofree char *candidate_name = name_beside(candidate, base);
    const struct contender first = {base_name, before}, second = {candidate_name, after};
    g_autoptr(json_t) comparison = compare_statistics(base->task, first, second, error);
    if (!comparison || !by_group)
        return g_steal_pointer(&comparison);
    json_t *groups =
        compare_groups(before->groups ? base->groups : candidate->groups, first, second, error);
    json_object_set_new(json_object_get(json_at(comparison, "metrics"), metric), "groups", groups);
    return groups ? g_steal_pointer(&comparison) : NULL;
}

json_t *compare_runs(const struct compare_request *request, const summary *base,
                     const summary *candidate, GError **error) {
    if (!summary_require_complete(base, error) || !summary_require_complete(candidate, error))
        return NULL;
    g_autoptr(GPtrArray) names = choose_metrics(base, candidate, request->metrics);
    if (request->metrics && names->len == 0) {
        bad_input(error, "the list of metrics is empty; leave -m out to compare all of them");
        return NULL;
    }
    if (!check_comparable(request, base, candidate, names, error))
        return NULL;

    /* A metric at a time, so that memory does not grow with their number. */
    g_autoptr(json_t) comparison = NULL;
    for (size_t i = 0; i < names->len; i++) {
        g_autoptr(json_t) part =
            compare_on(base, candidate, names->pdata[i], request->by_group, error);
        if (!part)
            return NULL;
        if (comparison)
            json_object_update(json_at(comparison, "metrics"), json_at(part, "metrics"));
        else
            comparison = g_steal_pointer(&part);
    }
    json_t *differences = json_array();
    differences_add(differences, base, &candidate, 1,
                    ASPECT_METHOD | ASPECT_MACHINERY | ASPECT_LAYERS);
    g_autofree char *doubt = scorer_files_doubt(base, candidate);
    if (doubt)
        json_array_append_new(differences, json_string(doubt));
    json_object_update_new(comparison,
                           json_pack("{so ss ss}", "differences", differences, "base_dir",
                                     base->run_dir, "new_dir", candidate->run_dir));
    return g_steal_pointer(&comparison);
}
