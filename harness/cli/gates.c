#include "cli/gates.h"

#include "store/summary.h"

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

struct gate {
    char *target; /* METRIC or TASK:METRIC */
    double limit;
};
typedef struct gate gate;

static void gate_clear(gate *self) {
    g_free(self->target);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gate, gate_clear)

static bool gate_parse(const char *option, const char *text, gate *self, GError **error) {
    const char *equals = strrchr(text, '=');
    char *end = NULL;
    self->limit = equals ? g_ascii_strtod(equals + 1, &end) : NAN;
    if (!isfinite(self->limit) || end == equals + 1 || *end)
        return bad_input(error, "%s takes a metric, '=' and a number, such as f1=0.05, not '%s'",
                         option, text);
    self->target = g_strstrip(g_strndup(text, (size_t)(equals - text)));
    return true;
}

static bool gate_applies(const gate *self, const char *task_name, const char *metric) {
    g_autofree char *qualified = g_strconcat(task_name ? task_name : "", ":", metric, NULL);
    return strcmp(self->target, metric) == 0 || strcmp(self->target, qualified) == 0;
}

/* Whether `value` is at most `limit`. A mean that equals its limit on paper may miss it by
 * rounding. False for NaN. */
static bool at_most(double value, double limit) {
    return value <= limit + 1e-12 * fmax(1, fabs(limit));
}

static bool report_failures(const GString *failures, GError **error) {
    return failures->len == 0 || fail(error, STATUS_GATE, "gate failed:%s", failures->str);
}

/* ---- --min and --max ------------------------------------------------------------------------ */

static bool validate_target(const char *option, const gate *self, const json_t *planned,
                            GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    const bool qualified = strchr(self->target, ':') != NULL;
    const char *task_name;
    const json_t *metrics, *name;
    json_object_foreach ((json_t *)planned, task_name, metrics) {
        size_t i;
        json_array_foreach (metrics, i, name) {
            const char *metric = json_string_value(name);
            if (gate_applies(self, task_name, metric))
                return true;
            g_ptr_array_add(known, qualified ? g_strconcat(task_name, ":", metric, NULL)
                                             : g_strdup(metric));
        }
    }
    g_ptr_array_add(known, NULL);
    fail_unknown(error, "metric", self->target, (const char *const *)known->pdata);
    g_prefix_error(error, "%s can watch only what is being scored: ", option);
    return false;
}

static bool validate_each(const char *option, const GPtrArray *texts, const json_t *planned,
                          GError **error) {
    for (size_t i = 0; i < texts->len; i++) {
        g_auto(gate) self = {0};
        if (!gate_parse(option, texts->pdata[i], &self, error) ||
            !validate_target(option, &self, planned, error))
            return false;
    }
    return true;
}

bool gates_validate(const struct gate_options *options, const json_t *planned, GError **error) {
    return validate_each("--min", options->min, planned, error) &&
           validate_each("--max", options->max, planned, error);
}

json_t *gates_planned(const json_t *summary) {
    json_t *names = json_array(), *score;
    const char *name;
    json_object_foreach (json_at(summary, "metrics"), name, score)
        json_array_append_new(names, json_string(name));
    return json_pack("{s:o}", json_text_at(summary, "task"), names);
}

/* `sign` is 1 for a maximum and -1 for a minimum. */
static void check_bound(const gate *self, double sign, const json_t *summary, GString *failures) {
    const char *task_name = json_text_at(summary, "task"), *metric;
    const json_t *score;
    json_object_foreach (json_at(summary, "metrics"), metric, score) {
        const double value = number_or_nan(json_at(score, "value"));
        if (!gate_applies(self, task_name, metric) || at_most(sign * value, sign * self->limit))
            continue;
        g_string_append_printf(failures, "\n  %s on %s: %s is ", json_text_at(summary, "model"),
                               task_name, metric);
        if (isnan(value))
            g_string_append_printf(failures, "undefined (%s)", json_text_at(score, "reason"));
        else
            g_string_append_printf(failures, "%.8g, %s of %.8g", value,
                                   sign > 0 ? "above the maximum" : "below the minimum",
                                   self->limit);
    }
}

static void check_bounds(const GPtrArray *texts, double sign, const json_t *summaries,
                         GString *failures) {
    for (size_t i = 0; i < texts->len; i++) {
        g_auto(gate) self = {0};
        if (gate_parse("", texts->pdata[i], &self, NULL))
            for (size_t k = 0; k < json_array_size(summaries); k++)
                check_bound(&self, sign, json_array_get(summaries, k), failures);
    }
}

bool gates_check(const struct gate_options *options, const json_t *summaries, GError **error) {
    g_autoptr(GString) failures = g_string_new(NULL);
    check_bounds(options->min, -1, summaries, failures);
    check_bounds(options->max, 1, summaries, failures);
    return report_failures(failures, error);
}

/* ---- Regressions ---------------------------------------------------------------------------- */

bool regression_validate(const struct regression_options *options, const json_t *comparison,
                         GError **error) {
    g_autoptr(json_t) planned = gates_planned(comparison);
    return validate_each("--max-drop", options->max_drop, planned, error);
}

static void check_drop(const char *text, const json_t *comparison, const char *metric,
                       GString *failures) {
    g_auto(gate) self = {0};
    if (!gate_parse("", text, &self, NULL) ||
        !gate_applies(&self, json_text_at(comparison, "task"), metric))
        return;
    const json_t *test = summary_score(comparison, metric);
    const double drop = -metric_direction(metric) * number_or_nan(json_at(test, "difference"));
    if (isnan(drop))
        g_string_append_printf(failures, "\n  the difference in %s is undefined", metric);
    else if (!at_most(drop, self.limit))
        g_string_append_printf(failures, "\n  %s is worse by %.8g, and --max-drop allows %.8g",
                               metric, drop, self.limit);
}

static void check_significance(const json_t *test, GString *failures) {
    const char *outcome = json_text_at(test, "outcome");
    const bool untested = strcmp(outcome, "untested") == 0;
    if (untested || strcmp(outcome, "worse") == 0)
        g_string_append_printf(failures, "\n  %s%s", json_text_at(test, "verdict"),
                               untested ? " --max-drop needs no test." : "");
}

bool regression_check(const struct regression_options *options, const json_t *comparison,
                      size_t watched, GError **error) {
    g_autoptr(GString) failures = g_string_new(NULL);
    size_t position = 0;
    const char *metric;
    const json_t *test;
    json_object_foreach (json_at(comparison, "metrics"), metric, test) {
        if (options->fail_on_regression && position++ < watched)
            check_significance(test, failures);
        for (size_t i = 0; i < options->max_drop->len; i++)
            check_drop(options->max_drop->pdata[i], comparison, metric, failures);
    }
    return report_failures(failures, error);
}
