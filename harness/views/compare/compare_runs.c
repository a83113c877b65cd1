#include "views/compare/compare.h"

#include "store/run_folder.h"
#include "store/statistics_file.h"
#include "views/compare/differences.h"

/* ---- The command that makes two runs comparable --------------------------------------------- */

static void append_word(GString *command, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= g_ascii_isalnum(*at) || strchr("@%+=:,./_-", *at);
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", plain ? word : quoted);
}

/* New: the command that scores `run` again as `model` was scored; NULL when the record of that one
 * does not say how, as in 0.1.0. */
static char *rescoring_command(const char *results, const summary *run, const summary *model) {
    g_autoptr(json_t) record = run_record_read(model->run_dir, NULL);
    if (!json_text_at(record, "task_file"))
        return NULL;
    GString *command = g_string_new("assay run");
    append_word(command, json_text_at(record, "task_file"));
    append_word(command, "--outputs");
    append_word(command, run->run_dir);
    size_t i;
    const json_t *word;
    json_array_foreach (json_at(record, "rescore"), i, word)
        append_word(command, json_is_string(word) ? json_string_value(word) : "");
    /* A run that is scored again keeps its own limit unless it is given another. */
    if (json_at(record, "limit"))
        g_string_append_printf(command, " --limit %zu", model->setup.count);
    g_string_append(command, " -o");
    append_word(command, results);
    return g_string_free(command, false);
}

static bool was_limited(const summary *run) {
    g_autoptr(json_t) record = run_record_read(run->run_dir, NULL);
    return json_at(record, "limit") != NULL;
}

/* Adds a remedy to an error that is set, and returns false. It is to score the older run again like
 * the newer; but an older trial with --limit lacks outputs, so the newer is then cut down to it. */
static bool advise(const char *results, const summary *a, const summary *b, GError **error) {
    const summary *older = finished_later(a, b) ? b : a, *newer = older == a ? b : a;
    const bool turned = older->setup.count < newer->setup.count && was_limited(older);
    const summary *run = turned ? newer : older, *model = turned ? older : newer;
    g_autofree char *command = rescoring_command(results, run, model);
    if (!command && !turned)
        command = rescoring_command(results, run = newer, model = older);

    g_autoptr(GError) cause = g_steal_pointer(error);
    if (a->shard.count != b->shard.count || a->shard.index != b->shard.index)
        return bad_input(error, "%s; `assay merge` joins shards into a whole run", cause->message);
    if (!command)
        return bad_input(error,
                         "%s; `assay run TASK --outputs RUN_FOLDER` scores a run again with other "
                         "data, metrics or settings",
                         cause->message);
    return bad_input(error, "%s. This scores %s again as %s was scored:\n  %s", cause->message,
                     run->run_dir, model->run_dir, command);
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

static bool check_comparable(const char *results, const summary *base, const summary *candidate,
                             const GPtrArray *metrics, GError **error) {
    if (metrics->len == 0) {
        bad_input(error, "the runs share no metric: one ranks by %s and the other by %s",
                  summary_score_at(base, 0)->name, summary_score_at(candidate, 0)->name);
        return advise(results, base, candidate, error);
    }
    g_autoptr(json_t) differences = json_array();
    differences_add(differences, base, &candidate, 1, ASPECT_ITEMS | ASPECT_SHARD);
    for (size_t i = 0; i < metrics->len; i++) {
        const char *name = metrics->pdata[i];
        if (!summary_require_score(base, name, error) ||
            !summary_require_score(candidate, name, error))
            return false;
        differences_add_metric(differences, base, candidate, name);
    }
    if (json_array_size(differences) == 0)
        return true;
    g_autofree char *text = differences_join(differences);
    bad_input(error, "%s and %s cannot be compared: they differ in %s", base->run_dir,
              candidate->run_dir, text);
    return advise(results, base, candidate, error);
}

/* ---- Comparing ------------------------------------------------------------------------------ */

/* New: two runs of one name go by the names of their folders. */
static char *name_beside(const summary *run, const summary *other) {
    return g_str_equal(run->model, other->model) ? g_path_get_basename(run->run_dir)
                                                 : g_strdup(run->model);
}

static json_t *compare_on(const summary *base, const summary *candidate, const char *metric,
                          GError **error) {
    const char *const names[] = {metric, NULL};
    g_autoptr(statistics) before = statistics_read(base, names, true, error);
    g_autoptr(statistics) after = before ? statistics_read(candidate, names, true, error) : NULL;
    if (!after)
        return NULL;
    g_autofree char *base_name = name_beside(base, candidate);
    g_autofree char *candidate_name = name_beside(candidate, base);
    return compare_statistics(base->task, (struct contender){base_name, before},
                              (struct contender){candidate_name, after}, error);
}

json_t *compare_runs(const char *results, const summary *base, const summary *candidate,
                     const char *metrics, GError **error) {
    if (!summary_require_complete(base, error) || !summary_require_complete(candidate, error))
        return NULL;
    g_autoptr(GPtrArray) names = choose_metrics(base, candidate, metrics);
    if (metrics && names->len == 0) {
        bad_input(error, "the list of metrics is empty; leave -m out to compare all of them");
        return NULL;
    }
    if (!check_comparable(results, base, candidate, names, error))
        return NULL;

    /* A metric at a time, so that memory does not grow with their number. */
    g_autoptr(json_t) comparison = NULL;
    for (size_t i = 0; i < names->len; i++) {
        g_autoptr(json_t) part = compare_on(base, candidate, names->pdata[i], error);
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
    json_object_update_new(comparison,
                           json_pack("{so ss ss}", "differences", differences, "base_dir",
                                     base->run_dir, "new_dir", candidate->run_dir));
    return g_steal_pointer(&comparison);
}
