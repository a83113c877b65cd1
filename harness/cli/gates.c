#include "cli/gates.h"

#include "base/task_names.h"

#include <math.h>

const struct option_spec gate_option_specs[] = {
    {"min", 0, OPTION_EACH, offsetof(struct gate_options, min), "[TASK:]METRIC=VALUE",
     "exit with status 4 if the score is lower"},
    {"max", 0, OPTION_EACH, offsetof(struct gate_options, max), "[TASK:]METRIC=VALUE",
     "exit with status 4 if the score is higher"},
    {0},
};

const struct option_spec regression_option_specs[] = {
    {"fail-on-regression", 0, OPTION_FLAG, offsetof(struct regression_options, fail_on_regression),
     NULL, "exit with status 4 on a significant loss in the first metric, or in those of -m"},
    {"max-drop", 0, OPTION_EACH, offsetof(struct regression_options, max_drop), "METRIC=D",
     "exit with status 4 if the metric is worse by more than D, significant or not"},
    {0},
};

/* A gate is the text TARGET=LIMIT. Its target is METRIC or TASK:METRIC, where a metric's own name
 * may hold a colon. */

/* NaN when the gate is malformed. */
static double limit_of(const char *gate) {
    const char *equals = strrchr(gate, '=');
    char *end = NULL;
    const double limit = equals ? g_ascii_strtod(equals + 1, &end) : NAN;
    return isfinite(limit) && end > equals + 1 && !*end ? limit : NAN;
}

/* New. The gate is well formed. */
static char *target_of(const char *gate) {
    return g_strstrip(g_strndup(gate, (size_t)(strrchr(gate, '=') - gate)));
}

static bool gate_applies(const char *gate, const char *task_name, const char *metric) {
    g_autofree char *target = target_of(gate);
    g_autofree char *qualified = g_strconcat(task_name ? task_name : "", ":", metric, NULL);
    g_autofree char *whole = variant_task(task_name ? task_name : "");
    g_autofree char *of_variants = g_strconcat(whole, ":", metric, NULL);
    return g_strv_contains((const char *[]){metric, qualified, of_variants, NULL}, target);
}

/* Whether `value` is at most `limit`. A mean that equals its limit on paper may miss it by
 * rounding. False for NaN. */
static bool at_most(double value, double limit) {
    return value <= limit + 1e-12 * fmax(1, fabs(limit));
}

/* Refuses the first of an option's gates that is malformed or meets none of the planned metrics. */
static bool validate(const char *option, const GPtrArray *gates, const json_t *planned,
                     GError **error) {
    for (size_t i = 0; gates && i < gates->len; i++) {
        const char *gate = gates->pdata[i], *task_name;
        if (isnan(limit_of(gate)))
            return bad_input(error,
                             "%s takes a metric, '=' and a number, such as f1=0.05, not '%s'",
                             option, gate);
        g_autofree char *target = target_of(gate);
        g_autoptr(json_t) known = json_object();
        size_t k;
        const json_t *metrics, *name;
        json_object_foreach ((json_t *)planned, task_name, metrics) {
            json_array_foreach (metrics, k, name) {
                g_autofree char *qualified =
                    g_strjoin(":", task_name, json_string_value(name), NULL);
                json_object_set_new(known, json_string_value(name), json_null());
                if (strchr(target, ':'))
                    json_object_set_new(
                        known,
                        gate_applies(gate, task_name, json_string_value(name)) ? target : qualified,
                        json_null());
            }
        }
        g_autofree char *any_key =
            g_strdup_printf("%.*s" PENDING_KEYS, (int)strcspn(target, "."), target);
        if (json_object_get(known, target) || json_object_get(known, any_key))
            continue;
        if (json_object_size(known) == 0)
            return bad_input(error, "%s %s meets no score, because no run was scored", option,
                             gate);
        g_autofree const char **names = json_keys(known);
        fail_unknown(error, "metric", target, names);
        g_prefix_error(error, "%s can watch only what is being scored: ", option);
        return false;
    }
    return true;
}

/* ---- --min and --max ------------------------------------------------------------------------ */

bool gates_validate(const struct gate_options *options, const json_t *planned, GError **error) {
    return validate("--min", options->min, planned, error) &&
           validate("--max", options->max, planned, error);
}

bool gates_validate_scored(const struct gate_options *options, const GPtrArray *summaries,
                           GError **error) {
    g_autoptr(json_t) planned = json_object();
    for (size_t i = 0; i < summaries->len; i++) {
        const summary *run = summaries->pdata[i];
        const char *task_name = run->task ? run->task : "";
        if (!json_object_get(planned, task_name))
            json_object_set_new(planned, task_name, json_array());
        for (size_t k = 0; k < run->scores->len; k++)
            json_array_append_new(json_object_get(planned, task_name),
                                  json_string(summary_score_at(run, k)->name));
    }
    return gates_validate(options, planned, error);
}

/* Adds a line for each of a run's scores that breaks a gate. `sign` is 1 for maxima and -1 for
 * minima. */
static void check_bounds(const GPtrArray *gates, double sign, const summary *run,
                         GString *failures) {
    for (size_t i = 0; gates && i < gates->len; i++) {
        const char *gate = gates->pdata[i];
        for (size_t k = 0; k < run->scores->len; k++) {
            const struct score *score = summary_score_at(run, k);
            if (!gate_applies(gate, run->task, score->name) ||
                at_most(sign * score->value, sign * limit_of(gate)))
                continue;
            g_string_append_printf(failures, "\n  %s on %s: %s is ", run->model, run->task,
                                   score->name);
            if (isnan(score->value))
                g_string_append_printf(failures, "undefined (%s)", score->reason);
            else
                g_string_append_printf(failures, "%.8g, %s of %.8g", score->value,
                                       sign > 0 ? "above the maximum" : "below the minimum",
                                       limit_of(gate));
        }
    }
}

bool gates_check(const struct gate_options *options, const GPtrArray *summaries, GError **error) {
    if (!gates_validate_scored(options, summaries, error))
        return false;
    g_autoptr(GString) failures = g_string_new(NULL);
    for (size_t i = 0; i < summaries->len; i++) {
        check_bounds(options->min, -1, summaries->pdata[i], failures);
        check_bounds(options->max, 1, summaries->pdata[i], failures);
    }
    return failures->len == 0 || fail(error, STATUS_GATE, "gate failed:%s", failures->str);
}

/* ---- Regressions ---------------------------------------------------------------------------- */

bool against_check(const GPtrArray *summaries, GError **error) {
    g_autoptr(GString) failures = g_string_new(NULL);
    for (size_t i = 0; i < summaries->len; i++) {
        const summary *run = summary_at(summaries, i);
        const char *outcome = json_text_at(run->against, "outcome");
        if (g_strcmp0(outcome, "worse") == 0 ||
            (g_strcmp0(outcome, "inconclusive") == 0 && json_at(run->against, "margin")))
            g_string_append_printf(failures, "\n  %s: %s", run->task,
                                   json_text_at(run->against, "verdict"));
    }
    return failures->len == 0 || fail(error, STATUS_GATE, "gate failed:%s", failures->str);
}

bool regression_validate(const struct regression_options *options, const json_t *comparisons,
                         GError **error) {
    g_autoptr(json_t) planned = json_object();
    size_t i;
    const char *metric;
    const json_t *comparison, *test;
    json_array_foreach (comparisons, i, comparison) {
        json_t *names = json_array();
        json_object_foreach (json_at(comparison, "metrics"), metric, test)
            json_array_append_new(names, json_string(metric));
        json_object_set_new(planned, json_text_at(comparison, "task"), names);
    }
    return validate("--max-drop", options->max_drop, planned, error);
}

static bool fail_neutral(const char *option, const char *metric, GError **error) {
    return bad_input(error,
                     "%s cannot watch %s, since neither a higher nor a lower one is better; bound "
                     "it with --min or --max when it is scored",
                     option, metric);
}

/* Adds a line for each gate that a comparison breaks. */
static bool check_comparison(const struct regression_options *options, const json_t *comparison,
                             bool watch_all, GString *failures, GError **error) {
    const char *task = json_text_at(comparison, "task");
    bool watched = options->fail_on_regression;
    const char *metric;
    const json_t *test;
    json_object_foreach (json_at(comparison, "metrics"), metric, test) {
        const char *outcome = json_text_at(test, "outcome");
        const bool untested = g_str_equal(outcome, "untested");
        const bool is_neutral = json_is_null(json_at(test, "lower_is_better"));
        if (watched && is_neutral)
            return fail_neutral("--fail-on-regression", metric, error);
        if (watched && (untested || g_str_equal(outcome, "worse")))
            g_string_append_printf(failures, "\n  %s%s", json_text_at(test, "verdict"),
                                   untested ? " --max-drop needs no test." : "");
        const char *group;
        const json_t *part;
        json_object_foreach (watched ? json_at(test, "groups") : NULL, group, part)
            if (g_str_equal(json_text_at(part, "outcome"), "worse"))
                g_string_append_printf(failures, "\n  %s", json_text_at(part, "verdict"));
        watched &= watch_all;

        const double rise = number_or_nan(json_at(test, "difference"));
        const double drop = json_is_true(json_at(test, "lower_is_better")) ? rise : -rise;
        for (size_t i = 0; i < options->max_drop->len; i++) {
            const char *gate = options->max_drop->pdata[i];
            if (!gate_applies(gate, task, metric))
                continue;
            if (is_neutral)
                return fail_neutral("--max-drop", metric, error);
            if (at_most(drop, limit_of(gate)))
                continue;
            if (isnan(drop))
                g_string_append_printf(failures, "\n  %s: the difference in %s is undefined", task,
                                       metric);
            else
                g_string_append_printf(failures,
                                       "\n  %s: %s is worse by %.8g, and --max-drop allows %.8g",
                                       task, metric, drop, limit_of(gate));
        }
    }
    return true;
}

bool regression_check(const struct regression_options *options, const json_t *comparisons,
                      bool watch_all, GError **error) {
    g_autoptr(GString) failures = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(comparisons); i++)
        if (!check_comparison(options, json_array_get(comparisons, i), watch_all, failures, error))
            return false;
    return failures->len == 0 || fail(error, STATUS_GATE, "gate failed:%s", failures->str);
}
