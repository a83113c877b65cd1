#include "views/compare/compare.h"

#include "store/results_folder.h"
#include "store/run_folder.h"
#include "store/statistics_file.h"
#include "views/compare/differences.h"

/* ---- The commands that make two runs comparable --------------------------------------------- */

static void append_word(GString *command, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= g_ascii_isalnum(*at) || strchr("@%+=:,./_-", *at);
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", plain ? word : quoted);
}

/* New: the name to score a run again under, so that TASK/NAME then means it. That is its own,
 * unless that means another run. */
static char *rescored_name(const char *results, const char *task, const summary *run) {
    g_autofree char *label = g_strjoin("/", task, run->model, NULL);
    g_autofree char *folder = run_resolve(results, label, LATEST_IF_COMPLETE, NULL);
    g_autoptr(summary) meant = folder ? summary_read(folder, NULL) : NULL;
    return meant && is_same_run(meant, run) ? g_strdup(run->model)
                                            : g_strjoin("@", run->model, run->finished, NULL);
}

/* Appends the command that scores `run` again as a record says, and returns its new TASK/NAME. */
static char *append_rescoring(GString *out, const char *results, const summary *run,
                              const json_t *record, size_t limit) {
    g_string_append(out, "\n  assay run");
    append_word(out, json_text_at(record, "task_file"));
    append_word(out, "--outputs");
    append_word(out, run->run_dir);
    g_autofree char *name = rescored_name(results, json_text_at(record, "task"), run);
    if (!g_str_equal(name, run->model)) {
        append_word(out, "--name");
        append_word(out, name);
    }
    size_t i;
    const json_t *word;
    json_array_foreach (json_at(record, "rescore"), i, word)
        append_word(out, json_is_string(word) ? json_string_value(word) : "");
    if (limit < SIZE_MAX)
        g_string_append_printf(out, " --limit %zu", limit);
    append_word(out, "-o");
    append_word(out, results);
    return g_strjoin("/", json_text_at(record, "task"), name, NULL);
}

/* Adds a remedy to an error that is set, and returns false. It is to score the older run again like
 * the newer. A trial with --limit lacks outputs, so the other is cut down to it. */
static bool advise(const struct compare_request *request, const summary *a, const summary *b,
                   GError **error) {
    g_autoptr(GError) cause = g_steal_pointer(error);
    if (a->shard.count != b->shard.count || a->shard.index != b->shard.index)
        return bad_input(error, "%s; `assay merge` joins shards into a whole run", cause->message);
    const summary *const runs[] = {a, b}, *model = NULL;
    g_autoptr(json_t) record = NULL;
    size_t limit = SIZE_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(json_t) own = run_record_read(runs[i]->run_dir, NULL);
        if (json_at(own, "limit"))
            limit = MIN(limit, runs[i]->setup.count);
        /* A record of 0.1.0 does not say how its run was scored. */
        if (json_text_at(own, "task_file") && finished_later(runs[i], model)) {
            model = runs[i];
            json_decref(record);
            record = g_steal_pointer(&own);
        }
    }
    if (!model)
        return bad_input(error,
                         "%s; `assay run TASK --outputs RUN_FOLDER` scores a run again with other "
                         "data, metrics or settings",
                         cause->message);

    g_autoptr(GString) commands = g_string_new(NULL);
    g_autoptr(GString) next = g_string_new("assay compare");
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *label = NULL;
        if (runs[i] != model || model->setup.count > limit)
            label = append_rescoring(commands, request->results, runs[i], record, limit);
        append_word(next, label ? label : runs[i]->run_dir);
    }
    for (size_t i = 0; i < request->options->len; i++)
        append_word(next, request->options->pdata[i]);
    return bad_input(error,
                     "%s. To score both as %s was scored and compare them, run this%s:%s\n  %s",
                     cause->message, model->run_dir,
                     strstr(commands->str, "[hidden]")
                         ? ", with each [hidden] filled in, since secrets are not stored"
                         : "",
                     commands->str, next->str);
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

/* New: the parts of a signature that belong to the outputs, so that no scoring can change them. */
static char *how_asked(const struct score *score) {
    g_auto(GStrv) parts = g_strsplit(score->signature, "|", -1);
    g_autoptr(GString) own = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (g_regex_match_simple("^(window|stride|prefix|choice):", *part, 0, 0))
            g_string_append_printf(own, "%s%s", own->len ? "|" : "", *part);
    return g_strdup(own->len ? own->str : "not stated");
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
        return true;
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
