#include "views/compare/correction.h"

#include "views/board/ties.h"
#include "views/compare/pairing.h"

static bool has_outcome(const json_t *test, const char *outcome) {
    return g_str_equal(json_text_at(test, "outcome"), outcome);
}

bool is_finding(const json_t *test) {
    return !has_outcome(test, "inconclusive") && !has_outcome(test, "untested");
}

static size_t count_outcome(const json_t *family, const char *outcome) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(family); i++)
        count += has_outcome(json_array_get(family, i), outcome);
    return count;
}

static size_t count_tested(const json_t *family) {
    return json_array_size(family) - count_outcome(family, "untested");
}

/*
 * A correction reads p far out in the tail, where a t-test on few items is not to be trusted: three
 * scores that fell by nearly one amount get a tiny p, though equal models do that one time in
 * eight. So p is raised to that of giving each item's change a random sign, by its normal
 * approximation. With many items the two agree.
 */
static double cautious_p(const json_t *test) {
    const double p = number_or_nan(json_at(test, "p"));
    if (isnan(p) || !json_at(test, "units") || !g_str_equal(json_text_at(test, "test"), "t"))
        return p;
    const double units = json_number_value(json_at(test, "units"));
    const double size = fabs(number_or_nan(json_at(test, "difference")));
    const double spread = hypot(size, sqrt(units - 1) * number_or_nan(json_at(test, "stderr")));
    return size > 0 ? fmax(p, erfc(sqrt(units / 2) * size / spread)) : p;
}

/* The family has one in `shares` of the level. */
static void correct_family(const json_t *family, double shares) {
    const size_t count = json_array_size(family);
    /* A lone test needs no correction, and could show the difference that its sentence names. */
    const bool is_alone = shares == 1 && count_tested(family) == 1;
    g_autofree double *p = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *test = json_array_get(family, i);
        p[i] = is_alone ? number_or_nan(json_at(test, "p")) : cautious_p(test);
    }
    holm_adjust(p, count);
    for (size_t i = 0; i < count; i++) {
        json_t *test = json_array_get(family, i);
        const double corrected = isnan(p[i]) ? NAN : fmin(1, p[i] * shares);
        json_object_set_new(test, "p_corrected", json_finite(corrected));
        if (corrected >= SIGNIFICANCE && !is_alone)
            json_object_update_new(test, json_pack("{ss ss}", "outcome", "inconclusive", "verdict",
                                                   "The two cannot be told apart."));
        json_object_set_new(
            test, "verdict",
            json_sprintf("%s: %s", json_text_at(test, "where"), json_text_at(test, "verdict")));
        json_object_del(test, "where");
        json_object_del(test, "units");
    }
}

/* Lends the test `where` and `units`, until it is corrected. A perplexity is tested on passages,
 * which are many and of which the items say nothing. */
static void enrol(json_t *family, json_t *test, const char *metric, json_t *where,
                  const json_t *items) {
    const tm_metric *known = tm_metric_find(metric, NULL);
    json_object_set_new(test, "where", where);
    if (!known || !(known->roles & TM_ROLE(TM_LOGPROBS)))
        json_object_set(test, "units", (json_t *)items);
    json_array_append(family, test);
}

struct families {
    json_t *tasks, *groups;
    bool has_several_metrics;
};

/* New: as "1 of 4 tasks and 2 of 57 groups"; with no outcome, as "4 tasks and 57 groups". */
static char *tally(const struct families *all, const char *outcome) {
    const json_t *const families[] = {all->tasks, all->groups};
    static const char *const nouns[][2] = {{"task", "task score"}, {"group", "group score"}};
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        const size_t size = outcome ? json_array_size(families[i]) : count_tested(families[i]);
        const size_t count = outcome ? count_outcome(families[i], outcome) : size;
        if (count == 0)
            continue;
        g_string_append(out, out->len ? " and " : "");
        if (outcome)
            g_string_append_printf(out, "%zu of ", count);
        g_string_append_printf(out, "%zu %s%s", size, nouns[i][all->has_several_metrics],
                               PLURAL(size));
    }
    return g_string_free(out, false);
}

static void sum_up(json_t *outcome, const struct families *all) {
    static const char *const findings[] = {"worse", "better", "lower", "higher"};
    const char *base = json_text_at(outcome, "base"), *candidate = json_text_at(outcome, "new");
    g_autofree char *tested = tally(all, NULL), *untested = tally(all, "untested");
    const char *word = *tested ? "inconclusive" : "untested";
    g_autoptr(GString) verdict = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(findings); i++) {
        g_autofree char *where = tally(all, findings[i]);
        if (!*where)
            continue;
        word = verdict->len ? "mixed" : findings[i];
        if (verdict->len)
            g_string_append_printf(verdict, ", and %s on %s", findings[i], where);
        else
            g_string_printf(verdict, "%s is %s than %s on %s", candidate, findings[i], base, where);
    }
    if (verdict->len == 0 && *tested)
        g_string_printf(verdict, "%s and %s cannot be told apart on %s", candidate, base, tested);
    if (*untested)
        g_string_append_printf(verdict, "%s%s cannot be tested", verdict->len ? "; " : "",
                               untested);
    const size_t left_out = json_array_size(json_at(outcome, "left_out"));
    if (left_out)
        g_string_append_printf(verdict, "; %zu %s left out", left_out,
                               left_out == 1 ? "task was" : "tasks were");
    json_object_update_new(outcome,
                           json_pack("{ss ss+}", "outcome", word, "verdict", verdict->str, "."));
}

void correct_tests(json_t *outcome) {
    g_autoptr(json_t) tasks = json_array(), groups = json_array();
    size_t i;
    json_t *comparison, *test, *part;
    const char *metric, *group;
    json_array_foreach (json_at(outcome, "tasks"), i, comparison) {
        const char *task = json_text_at(comparison, "task");
        json_object_foreach (json_at(comparison, "metrics"), metric, test) {
            enrol(tasks, test, metric, json_string(task), json_at(comparison, "n"));
            json_object_foreach (json_at(test, "groups"), group, part)
                enrol(groups, part, metric, json_sprintf("%s, group %s", task, group),
                      json_at(part, "n"));
        }
    }
    const double shares = count_tested(tasks) && count_tested(groups) ? 2 : 1;
    correct_family(tasks, shares);
    correct_family(groups, shares);
    const bool several = json_array_size(tasks) > json_array_size(json_at(outcome, "tasks"));
    sum_up(outcome, &(struct families){tasks, groups, several});
}
