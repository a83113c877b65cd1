#include "store/summary.h"

#include "store/group_names.h"
#include "store/results_folder.h"
#include "store/run_folder.h"
#include "store/statistics_file.h"

#include <glib/gstdio.h>
#include <math.h>

/* ---- Scores --------------------------------------------------------------------------------- */

/* A stored score states its direction only where the library's metric of that name does not give
 * it. NULL for a scorer's name. */
static const tm_metric *metric_named(const char *name) {
    return tm_metric_find(name, NULL);
}

static void add_score(summary *self, const char *name, json_t *stored) {
    const json_t *lower = json_object_get(stored, "lower_is_better");
    const tm_metric *known = metric_named(name);
    if (!lower && known)
        lower = metric_prefers_lower(known);
    static const char *const own_keys[] = {"value", "reason",    "stderr",
                                           "ci95",  "signature", "lower_is_better"};
    const struct score added = {.name = g_strdup(name),
                                .value = number_or_nan(json_at(stored, "value")),
                                .standard_error = number_or_nan(json_at(stored, "stderr")),
                                .low = number_or_nan(json_at(stored, "ci95.0")),
                                .high = number_or_nan(json_at(stored, "ci95.1")),
                                .reason = g_strdup(json_text_at(stored, "reason")),
                                .signature = g_strdup(json_text_at(stored, "signature")),
                                .lower_is_better = json_is_true(lower),
                                .has_no_direction = json_is_null(lower),
                                .details = json_copy(stored)};
    for (size_t i = 0; i < G_N_ELEMENTS(own_keys); i++)
        json_object_del(added.details, own_keys[i]);
    g_array_append_val(self->scores, added);
}

static void score_clear(void *data) {
    struct score *self = data;
    g_free(self->name);
    g_free(self->reason);
    g_free(self->signature);
    json_decref(self->details);
}

json_t *json_interval(double low, double high) {
    return isnan(low) ? json_null() : json_pack("[oo]", json_finite(low), json_finite(high));
}

json_t *score_estimate(const struct score *self) {
    return json_pack("{so ss* so so}", "value", json_finite(self->value), "reason", self->reason,
                     "stderr", json_finite(self->standard_error), "ci95",
                     json_interval(self->low, self->high));
}

json_t *score_prefers_lower(const struct score *self) {
    return self->has_no_direction ? json_null() : json_boolean(self->lower_is_better);
}

const struct score *summary_score(const summary *self, const char *name) {
    for (size_t i = 0; i < self->scores->len; i++)
        if (g_str_equal(summary_score_at(self, i)->name, name))
            return summary_score_at(self, i);
    return NULL;
}

const struct score *summary_require_score(const summary *self, const char *name, GError **error) {
    const struct score *found = summary_score(self, name);
    if (!found) {
        g_autofree const char **known = summary_names(self);
        fail_unknown(error, "metric", name, known);
        g_prefix_error(error, "%s was not scored with it: ", self->run_dir);
    }
    return found;
}

bool summary_require_complete(const summary *self, GError **error) {
    if (summary_stopped_early(self))
        return fail(error, STATUS_INCOMPLETE,
                    "%s stopped early under --against; its command with --resume completes it",
                    self->run_dir);
    return self->complete ||
           fail(error, STATUS_INCOMPLETE,
                "%s is incomplete; run its command again, or choose --on-error wrong or skip",
                self->run_dir);
}

const char **summary_names(const summary *self) {
    const char **names = g_new0(const char *, self->scores->len + 1);
    for (size_t i = 0; i < self->scores->len; i++)
        names[i] = summary_score_at(self, i)->name;
    return names;
}

/* ---- The struct ----------------------------------------------------------------------------- */

/* The members that a summary owns, by their paths in the file and in its order. */
enum member_type { TEXT, JSON };
static const struct member {
    const char *path;
    enum member_type type;
    size_t offset;
} members[] = {
    {"task", TEXT, offsetof(summary, task)},
    {"model", TEXT, offsetof(summary, model)},
    {"step", JSON, offsetof(summary, step)},
    {"groups", JSON, offsetof(summary, groups)},
    {"verdicts", JSON, offsetof(summary, verdicts)},
    {"scorer_verdicts", JSON, offsetof(summary, scorer_verdicts)},
    {"denied", JSON, offsetof(summary, denied)},
    {"skipped", JSON, offsetof(summary, skipped)},
    {"api", TEXT, offsetof(summary, api)},
    {"endpoint_model", TEXT, offsetof(summary, endpoint_model)},
    {"sampling", JSON, offsetof(summary, sampling)},
    {"usage", JSON, offsetof(summary, usage)},
    {"judge_usage", JSON, offsetof(summary, judge_usage)},
    {"sandbox", JSON, offsetof(summary, sandbox)},
    {"scorer_files", JSON, offsetof(summary, scorer_files)},
    {"against", JSON, offsetof(summary, against)},
    {"merged", JSON, offsetof(summary, merged)},
    {"run_dir", TEXT, offsetof(summary, run_dir)},
    {"created", TEXT, offsetof(summary, created)},
    {"finished", TEXT, offsetof(summary, finished)},
    {"as_of", TEXT, offsetof(summary, as_of)},
    {"settings", JSON, offsetof(summary, settings)},
    {"stats", TEXT, offsetof(summary, statistics_file)},
    {"served_models", JSON, offsetof(summary, served_models)},
    {"on_error.policy", TEXT, offsetof(summary, on_error)},
    {"setup.items", TEXT, offsetof(summary, setup.items)},
    {"setup.prompt", TEXT, offsetof(summary, setup.prompt)},
    {"setup.examples", TEXT, offsetof(summary, setup.examples)},
};
#define TEXT_OF(self, member) G_STRUCT_MEMBER(char *, self, (member).offset)
#define JSON_OF(self, member) G_STRUCT_MEMBER(json_t *, self, (member).offset)

static summary *blank_summary(void) {
    summary *self = g_new0(summary, 1);
    self->scores = g_array_new(false, false, sizeof(struct score));
    g_array_set_clear_func(self->scores, score_clear);
    return self;
}

void summary_free(summary *self) {
    if (!self)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        if (members[i].type == TEXT)
            g_free(TEXT_OF(self, members[i]));
        else
            json_decref(JSON_OF(self, members[i]));
    }
    g_array_unref(self->scores);
    g_free(self);
}

static json_t *nth_as_json(const tm_node *map, size_t index) {
    const tm_node *child = map->first;
    while (index-- > 0)
        child = child->next;
    return json_from_node(child);
}

/* Adds a measure's score in each of its meter's groups, every one of which is {n, metrics}. */
static void add_group_scores(summary *self, const struct measure *source, const tm_node *groups) {
    if (!self->groups)
        self->groups = json_object();
    for (const tm_node *group = groups->first; group; group = group->next) {
        if (!json_object_get(self->groups, group->key))
            json_object_set_new(
                self->groups, group->key,
                json_pack("{so s{}}", "n", json_from_node(group->first), "metrics"));
        json_object_set_new(json_at(json_object_get(self->groups, group->key), "metrics"),
                            source->name, nth_as_json(group->first->next, source->index));
    }
}

/* The name of a skipped group that has no score, or NULL. */
static const char *lost_group(const summary *self) {
    const char *name;
    const json_t *count;
    json_object_foreach (self->skipped, name, count)
        if (!group_spelt(self->groups, name))
            return name;
    return NULL;
}

void summary_check_groups(summary *self, const statistics *kept) {
    const char *lost = lost_group(self);
    for (size_t i = 0; lost && i < self->scores->len; i++) {
        if (!g_str_has_prefix(statistics_measure(kept, i)->metric, TM_GROUP_MEAN))
            continue;
        struct score *each = &g_array_index(self->scores, struct score, i);
        each->value = each->standard_error = each->low = each->high = NAN;
        json_object_clear(each->details);
        g_free(each->reason);
        each->reason = g_strdup_printf("every item of the group '%s' was skipped", lost);
    }
}

bool summary_take_scores(summary *self, statistics *kept, GError **error) {
    if (!statistics_finish(kept, error))
        return false;
    g_array_set_size(self->scores, 0);
    g_clear_pointer(&self->groups, json_decref);
    for (size_t i = 0; i < kept->measures->len; i++) {
        const struct measure *each = statistics_measure(kept, i);
        const tm_result *result = tm_evaluator_finish(statistics_evaluator(kept, i), NULL);
        g_autoptr(json_t) given = nth_as_json(result->metrics, each->index);
        json_object_set_new(given, "lower_is_better", measure_prefers_lower(each));
        json_object_set(given, "value", json_object_get(each->stated, "value"));
        if (measure_is_whole(each))
            json_object_update_new(given, json_pack("{sn sn ss*}", "stderr", "ci95", "reason",
                                                    json_is_null(json_at(given, "value"))
                                                        ? "the tool that marked it gave no number"
                                                        : NULL));
        add_score(self, each->name, given);
        if (result->groups && !measure_is_whole(each))
            add_group_scores(self, each, result->groups);
        self->items = result->items;
    }
    summary_check_groups(self, kept);
    return true;
}

summary *summary_new(statistics *kept, GError **error) {
    g_autoptr(summary) self = blank_summary();
    return summary_take_scores(self, kept, error) ? g_steal_pointer(&self) : NULL;
}

void summary_cut_short(summary *self) {
    json_object_set_new(self->against, "stopped", json_boolean(self->complete));
    self->complete = false;
    for (size_t i = 0; i < self->scores->len; i++) {
        struct score *each = &g_array_index(self->scores, struct score, i);
        each->standard_error = each->low = each->high = NAN;
    }
    const char *label, *name;
    json_t *group, *score;
    json_object_foreach (self->groups, label, group)
        json_object_foreach (json_at(group, "metrics"), name, score)
            json_object_update_new(score, json_pack("{sn sn}", "stderr", "ci95"));
}

/* ---- Writing -------------------------------------------------------------------------------- */

json_t *summary_counts(const summary *self) {
    json_t *counts = json_object();
    for (enum sample_status status = 0; status < SAMPLE_STATUS_COUNT; status++)
        json_object_set_new(counts, sample_status_name(status),
                            json_integer((json_int_t)self->counts[status]));
    return counts;
}

json_t *summary_to_json(const summary *self) {
    json_t *metrics = json_object();
    for (size_t i = 0; i < self->scores->len; i++) {
        const struct score *each = summary_score_at(self, i);
        json_t *written = score_estimate(each);
        json_object_set_new(written, "signature", json_string(each->signature));
        const tm_metric *known = metric_named(each->name);
        if (!known || metric_prefers_lower(known) != score_prefers_lower(each))
            json_object_set_new(written, "lower_is_better", score_prefers_lower(each));
        json_object_update(written, each->details);
        json_object_set_new(metrics, each->name, written);
    }
    json_t *out = json_pack("{si ss? ss? sI sb so so}", "format", FORMAT, "task", self->task,
                            "model", self->model, "n", (json_int_t)self->items, "complete",
                            self->complete, "metrics", metrics, "counts", summary_counts(self));

    /* Setting a key to NULL does nothing, so what does not apply is left out. */
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (!strchr(members[i].path, '.'))
            json_object_set_new(out, members[i].path,
                                members[i].type == TEXT ? json_string(TEXT_OF(self, members[i]))
                                                        : json_incref(JSON_OF(self, members[i])));
    if (self->on_error)
        json_object_set_new(out, "on_error",
                            json_pack("{ss sI}", "policy", self->on_error, "count",
                                      (json_int_t)summary_gaps(self)));
    if (self->is_private)
        json_object_set_new(out, "private", json_true());
    if (self->samples)
        json_object_set_new(out, "samples", json_integer((json_int_t)self->samples));
    if (self->shard.count)
        json_object_set_new(out, "shard",
                            json_pack("{sI sI}", "index", (json_int_t)self->shard.index, "count",
                                      (json_int_t)self->shard.count));
    if (self->setup.items)
        json_object_update_new(
            out, json_pack("{s{ss ss? sI ss*} ss}", "setup", "items", self->setup.items, "prompt",
                           self->setup.prompt, "count", (json_int_t)self->setup.count, "examples",
                           self->setup.examples, "metric", summary_score_at(self, 0)->name));
    return out;
}

bool summary_write(const summary *self, GError **error) {
    g_autofree char *path = g_build_filename(self->run_dir, SUMMARY_FILE, NULL);
    g_autoptr(json_t) written = summary_to_json(self);
    return json_write_stored(path, written, error);
}

static void remove_files(const char *folder, const char *pattern, const char *spared) {
    g_autoptr(GPtrArray) paths = files_matching(folder, pattern);
    for (size_t i = 0; i < paths->len; i++)
        if (g_strcmp0(paths->pdata[i], spared) != 0)
            g_unlink(paths->pdata[i]);
}

bool summary_store(summary *self, const statistics *kept, GError **error) {
    g_free(self->finished);
    self->finished = time_now();
    json_decref(self->settings);
    self->settings = json_incref(statistics_meter(kept, 0)->settings);

    /* New statistics get a new name, so that a crash leaves the old summary with its own. */
    g_autoptr(json_t) moment = json_string(self->finished);
    g_autofree char *digest = json_digest(moment);
    g_free(self->statistics_file);
    self->statistics_file = g_strdup_printf("stats-%.8s.jsonl", digest);
    g_autofree char *path = g_build_filename(self->run_dir, self->statistics_file, NULL);
    if (!statistics_write(kept, path, error) || !summary_write(self, error))
        return false;
    remove_files(self->run_dir, STATISTICS_FILES, path);
    remove_files(self->run_dir, "*.json*.??????", NULL); /* drafts of a process that was killed */
    return true;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static size_t count_at(const json_t *stored, const char *path) {
    return (size_t)MAX(json_integer_value(json_at(stored, path)), 0);
}

/* The first thing that a stored summary lacks, or NULL. */
static const char *lacking(const json_t *stored) {
    static const char *const texts[] = {"task",  "model",       "finished",    "metric",
                                        "stats", "setup.items", "setup.prompt"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (!json_text_at(stored, texts[i]))
            return texts[i];
    if (strchr(json_text_at(stored, "stats"), '/'))
        return "stats";
    if (json_at(stored, "shard") &&
        count_at(stored, "shard.index") >= count_at(stored, "shard.count"))
        return "shard";
    json_t *metrics = json_at(stored, "metrics");
    const char *name;
    const json_t *each;
    json_object_foreach (metrics, name, each)
        if (!json_text_at(each, "signature"))
            return "signature";
    return json_object_get(metrics, json_text_at(stored, "metric")) ? NULL : "metrics";
}

static void cut_to_unit_range(const json_t *score) {
    size_t i;
    json_t *end;
    json_array_foreach (json_at(score, "ci95"), i, end)
        if (json_number_value(end) < 0 || json_number_value(end) > 1)
            json_array_set_new(json_at(score, "ci95"), i, json_real(json_number_value(end) > 1));
}

/* Release 0.1.0 let the intervals of a judge_score pass 0 and 1, though no score did. */
static void mend_intervals(const json_t *stored) {
    const char *name, *label;
    const json_t *score, *group;
    json_object_foreach (json_at(stored, "metrics"), name, score) {
        const json_t *edges = json_at(score, "distribution.edges");
        if (!g_str_has_prefix(json_text_at(score, "signature"), "metric:judge_score") ||
            !(number_or_nan(json_array_get(edges, 0)) >= 0 &&
              number_or_nan(json_array_get(edges, json_array_size(edges) - 1)) <= 1))
            continue;
        cut_to_unit_range(score);
        json_object_foreach (json_at(stored, "groups"), label, group)
            cut_to_unit_range(json_object_get(json_at(group, "metrics"), name));
    }
}

static summary *from_json(const json_t *stored) {
    summary *self = blank_summary();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        if (members[i].type == TEXT)
            TEXT_OF(self, members[i]) = g_strdup(json_text_at(stored, members[i].path));
        else
            JSON_OF(self, members[i]) = json_incref(json_at(stored, members[i].path));
    }
    self->items = count_at(stored, "n");
    self->complete = json_is_true(json_at(stored, "complete"));
    self->is_private = json_is_true(json_at(stored, "private"));
    self->samples = count_at(stored, "samples");
    self->shard = (struct shard){count_at(stored, "shard.index"), count_at(stored, "shard.count")};
    self->setup.count = count_at(stored, "setup.count");
    for (enum sample_status status = 0; status < SAMPLE_STATUS_COUNT; status++)
        self->counts[status] = count_at(json_at(stored, "counts"), sample_status_name(status));

    const char *ranking = json_text_at(stored, "metric"), *name;
    json_t *metrics = json_at(stored, "metrics"), *each;
    add_score(self, ranking, json_object_get(metrics, ranking));
    json_object_foreach (metrics, name, each)
        if (!g_str_equal(name, ranking))
            add_score(self, name, each);
    return self;
}

summary *summary_read(const char *folder, GError **error) {
    if (!is_scored(folder)) {
        if (is_run_folder(folder))
            fail(error, STATUS_INCOMPLETE,
                 "%s has no scores yet; let its run finish, or run its command again", folder);
        else
            bad_input(error, "%s is not a run folder: it has no " RECORD_FILE, folder);
        return NULL;
    }
    if (!g_utf8_validate(folder, -1, NULL)) {
        bad_input(error, "the name of %s is not UTF-8; rename it", folder);
        return NULL;
    }
    g_autofree char *path = g_build_filename(folder, SUMMARY_FILE, NULL);
    g_autoptr(json_t) stored = json_read_stored(path, error);
    if (!stored)
        return NULL;
    const char *key = lacking(stored);
    if (key) {
        bad_input(error,
                  "%s is damaged at '%s'; `assay run TASK --outputs RUN_FOLDER` scores the run "
                  "again",
                  path, key);
        return NULL;
    }
    mend_intervals(stored);
    summary *self = from_json(stored);
    g_free(self->run_dir);
    self->run_dir = g_strdup(folder);
    if (self->endpoint_model && !self->api) { /* 0.1.0 has the dialect only in its record */
        g_autoptr(json_t) record = run_record_read(folder, NULL);
        self->api = g_strdup(json_text_at(record, "endpoint.api"));
    }
    return self;
}

bool run_is_private(const char *folder) {
    if (!is_run_folder(folder))
        return false;
    g_autoptr(json_t) record = run_record_read(folder, NULL);
    g_autoptr(summary) run = summary_read(folder, NULL);
    return json_is_true(json_at(record, "private")) || (run && run->is_private);
}

/* ---- Which run is the latest ---------------------------------------------------------------- */

char *run_order(const json_t *record, const summary *run) {
    const char *time = run ? run->finished : json_text_at(record, "created");
    const char *as_of = run ? run->as_of : json_text_at(record, "as_of");
    if (g_strcmp0(json_text_at(record, "resumed"), time) > 0)
        time = json_text_at(record, "resumed");
    return g_strjoin(" ", as_of ? as_of : time, time, NULL);
}

json_t *run_as_of(const char *folder, const json_t *record) {
    g_autoptr(summary) run = summary_read(folder, NULL);
    g_autofree char *order = run_order(record, run);
    return json_stringn(order, strcspn(order, " "));
}
