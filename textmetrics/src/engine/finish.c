/* From the running totals to a result: for all items, for each group, and for means of groups. */
#include "engine/evaluator.h"

#include "stats/inference.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const char TOO_LARGE[] = "the numbers are too large for a finite value";

/* The items being reported on. */
struct scope {
    tm_evaluator *evaluator;
    uint32_t group; /* TM_NO_ID for all of them */
    size_t place;   /* of the group, in the order of names */
    size_t items;
    tm_score *scores; /* to fill, for each scorer */
    tm_branch *details;
    tm_arena *scratch;
    tm_error *error;
};

static bool is_whole(const struct scope *scope) {
    return scope->group == TM_NO_ID;
}

/* A curve or a matrix for each of thousands of groups would swamp the result. */
static bool has_room_for_details(const struct scope *scope) {
    enum { MAX_DETAILED_GROUPS = 200 };
    return is_whole(scope) || scope->evaluator->groups.labels.count <= MAX_DETAILED_GROUPS;
}

/* The range is that of the whole input, for a group too. */
static void set_interval(tm_score *score, const tm_scorer *scorer, tm_interval interval) {
    tm_interval range = tm_moments_range(scorer->moments, scorer->metric.descriptor);
    score->low = fmin(score->value, fmax(interval.low, fmax(range.low, -DBL_MAX)));
    score->high = fmax(score->value, fmin(interval.high, fmin(range.high, DBL_MAX)));
}

/* A proportion of independent trials gets Wilson's interval, and anything else Student's. */
static void set_score(const struct scope *scope, size_t index, tm_stratum estimate) {
    const tm_scorer *scorer = &scope->evaluator->scorers[index];
    const tm_descriptor *descriptor = scorer->metric.descriptor;
    tm_score *score = &scope->scores[index];
    double value = estimate.value;
    if (scorer->averages_groups && !is_whole(scope))
        scorer->strata[scope->place] = estimate;
    if (!isfinite(value)) {
        score->reason = isnan(value) && descriptor->undefined ? descriptor->undefined : TOO_LARGE;
        return;
    }
    score->value = value;
    if (isfinite(estimate.standard_error))
        score->standard_error = estimate.standard_error;
    if (estimate.trials > 0) {
        set_interval(score, scorer, tm_wilson(value, estimate.trials));
    } else if (isfinite(estimate.standard_error)) {
        double reach = estimate.standard_error * tm_student_critical(estimate.units - 1);
        set_interval(score, scorer,
                     descriptor->is_exponential
                         ? (tm_interval){value / exp(reach / value), value * exp(reach / value)}
                         : (tm_interval){value - reach, value + reach});
    }
}

/* Whether a paired test of this metric goes by the deviations from this scope's value. */
static bool keeps_deviations(const struct scope *scope, const tm_scorer *scorer) {
    return scorer->deviations && is_whole(scope) != scorer->averages_groups;
}

/* The position in the whole input of the scope's item number `index`. */
static size_t item_at(const struct scope *scope, size_t index) {
    const tm_by_group *members = &scope->evaluator->members;
    return is_whole(scope) ? index
                           : members->records[tm_record_start(members->ends, scope->group) + index];
}

static void keep_additive(const struct scope *scope, tm_scorer *scorer, const tm_moments *moments,
                          const tm_summary *summary) {
    for (size_t i = 0; i < scope->items; i++) {
        double row[TM_MAX_WIDTH];
        size_t item = item_at(scope, i);
        scorer->deviations[item] = tm_moments_deviation(moments, scorer->metric.descriptor, summary,
                                                        tm_kept_row(scorer, item, row));
    }
    scorer->is_binary &= summary->is_binary;
}

/* How many independent trials an additive metric's value is a proportion of, or 0. Scores of 0 or 1
 * are a proportion only where none could have been more. */
static double additive_trials(const tm_scorer *scorer, const tm_summary *summary) {
    const tm_descriptor *descriptor = scorer->metric.descriptor;
    if (descriptor->trials)
        return scorer->moments->is_graded ? 0 : descriptor->trials(summary->sums, summary->items);
    tm_interval range = tm_moments_range(scorer->moments, descriptor);
    return summary->is_binary && range.low == 0 && range.high == 1 ? summary->items : 0;
}

static bool score_additive(const struct scope *scope, size_t index) {
    tm_scorer *scorer = &scope->evaluator->scorers[index];
    const tm_instance *metric = &scorer->metric;
    const tm_descriptor *descriptor = metric->descriptor;
    tm_branch *details = &scope->details[index];
    tm_summary summary;
    const tm_moments *moments =
        is_whole(scope) ? scorer->moments : tm_group_moments(scorer, scope->group);
    tm_moments_summarise(moments, metric, &summary);
    const char *objection = is_whole(scope) && descriptor->objection
                                ? descriptor->objection(metric, summary.sums)
                                : NULL;
    if (objection)
        return tm_fail(scope->error, TM_ERROR_INPUT, "%s: %s", metric->name, objection);
    if (is_whole(scope) && scorer->averages_groups)
        return true;
    tm_passages passages;
    if (scorer->documents &&
        tm_find_passages(metric, scorer->documents, NULL, scope->group, &passages)) {
        set_score(scope, index,
                  (tm_stratum){summary.value, passages.standard_error, (double)passages.count});
        tm_put_count(details, "passages", (double)passages.count);
    } else {
        set_score(scope, index,
                  (tm_stratum){summary.value, summary.standard_error, summary.items,
                               additive_trials(scorer, &summary)});
    }
    for (size_t extra = 1; extra <= descriptor->extras; extra++)
        tm_put_number(details, descriptor->stat_names[extra], summary.sums[extra] / summary.items);
    if (descriptor->details)
        descriptor->details(metric, summary.sums, summary.items, details);
    if (keeps_deviations(scope, scorer))
        keep_additive(scope, scorer, moments, &summary);
    return true;
}

static double record_influence(const tm_selection *selection, const double *influence,
                               size_t record) {
    if (!selection->ends)
        return influence[record];
    double sum = 0;
    for (size_t i = tm_record_start(selection->ends, record); i < selection->ends[record]; i++)
        sum += influence[i];
    return sum;
}

/* The samples of an item move together, so it is their summed influence that varies. */
static double pooled_error(const struct scope *scope, const tm_selection *selection,
                           const double *influence, double *deviations) {
    double items = (double)scope->items;
    const tm_pool *pool = &selection->pool;
    double mean = 0;
    for (size_t i = 0; i < pool->size; i++)
        mean += tm_pool_count(pool, i) * influence[i];
    mean /= items;
    double scatter = 0;
    for (size_t record = 0; record < selection->records; record++) {
        double deviation = record_influence(selection, influence, record) - mean;
        double count = tm_pool_count(pool, tm_record_start(selection->ends, record));
        scatter += count * deviation * deviation;
        if (deviations)
            deviations[item_at(scope, record)] = items * deviation;
    }
    return items > 1 ? sqrt(scatter * items / (items - 1)) : NAN;
}

static bool score_pooled(const struct scope *scope, size_t index, const tm_selection *selection,
                         bool is_first) {
    tm_evaluator *evaluator = scope->evaluator;
    tm_scorer *scorer = &evaluator->scorers[index];
    const tm_instance *metric = &scorer->metric;
    double items = (double)scope->items;
    tm_estimate estimate = {.value = NAN,
                            .items = items,
                            .details = has_room_for_details(scope) ? scope->details[index]
                                                                   : (tm_branch){0},
                            .is_first = is_first};
    if (!metric->descriptor->estimate(metric, &selection->pool, &estimate))
        return tm_out_of_memory(scope->error);
    if (estimate.is_mistake)
        return tm_fail(scope->error, TM_ERROR_INPUT, "%s: %s", metric->name, estimate.reason);
    if (estimate.reason) {
        scope->scores[index].reason = estimate.reason;
        return true;
    }
    double trials = selection->ends ? 0 : estimate.trials;
    double *deviations = keeps_deviations(scope, scorer) ? scorer->deviations : NULL;
    if (deviations) {
        scorer->trials = estimate.trials;
        scorer->is_binary &= trials == items || (trials > 0 && estimate.has_fixed_trials);
    }
    double standard_error =
        estimate.influence ? pooled_error(scope, selection, estimate.influence, deviations) : NAN;
    set_score(scope, index, (tm_stratum){estimate.value, standard_error, items, trials});
    return true;
}

static bool score_team(const struct scope *scope, const tm_team *team, const tm_by_group *by) {
    tm_selection selection;
    if (team->store) {
        size_t start = by ? tm_record_start(by->ends, scope->group) : 0;
        tm_arena_empty(scope->scratch);
        if (!tm_store_select(team->store, by ? by->records + start : NULL,
                             by ? by->ends[scope->group] - start : 0, scope->scratch, &selection))
            return tm_out_of_memory(scope->error);
    }
    for (size_t i = 0, scored = 0; i < team->count; i++) {
        size_t index = team->members[i];
        bool waits = is_whole(scope) && scope->evaluator->scorers[index].averages_groups;
        if (scope->scores[index].reason || (team->store && waits))
            continue;
        if (!(team->store ? score_pooled(scope, index, &selection, scored++ == 0)
                          : score_additive(scope, index)))
            return false;
    }
    return true;
}

static void put_score(tm_branch *metrics, const tm_score *score, const tm_branch *details) {
    tm_branch map = tm_put_map(metrics, score->name);
    tm_put_number(&map, "value", score->value);
    if (score->reason)
        tm_put_text(&map, "reason", score->reason);
    tm_put_number(&map, "stderr", score->standard_error);
    if (isnan(score->low))
        tm_put_number(&map, "ci95", NAN);
    else
        tm_put_numbers(&map, "ci95", (double[]){score->low, score->high}, 2);
    tm_put_text(&map, "signature", score->signature);
    if (map.last && details->node)
        map.last->next = details->node->first;
}

/* `by` has an element for each team, or is NULL for the whole input. */
static bool score_scope(const struct scope *scope, const tm_by_group *by) {
    tm_evaluator *evaluator = scope->evaluator;
    for (size_t i = 0; i < evaluator->scorer_count; i++) {
        const tm_scorer *scorer = &evaluator->scorers[i];
        const char *reason = scope->items ? scorer->metric.unavailable : "there are no items";
        scope->scores[i] =
            (tm_score){scorer->metric.name, NAN, NAN, NAN, NAN, reason, scorer->signature};
        scope->details[i] = tm_root_map(&evaluator->arena);
    }
    for (size_t i = 0; scope->items && i < evaluator->team_count; i++)
        if (!score_team(scope, &evaluator->teams[i], by ? &by[i] : NULL))
            return false;
    return true;
}

/* A counting sort, which keeps each group's records in input order. */
static tm_by_group sort_by_group(const tm_array *records, size_t groups, tm_arena *arena) {
    const uint32_t *group_of = records->data;
    tm_by_group by = {tm_arena_alloc(arena, records->count, sizeof *by.records),
                      tm_arena_zeroed(arena, groups + 1, sizeof *by.ends)};
    if (arena->failed)
        return by;
    for (size_t record = 0; record < records->count; record++)
        by.ends[group_of[record] + 1]++;
    for (size_t group = 1; group < groups; group++)
        by.ends[group] += by.ends[group - 1];
    for (size_t record = 0; record < records->count; record++)
        by.records[by.ends[group_of[record]]++] = record;
    return by;
}

/* A mean of groups has no value once one of them has none. */
static void pass_on_reasons(const struct scope *group, const char *name, tm_score *whole) {
    tm_evaluator *evaluator = group->evaluator;
    for (size_t i = 0; i < evaluator->scorer_count; i++) {
        const char *reason = group->scores[i].reason;
        if (!evaluator->scorers[i].averages_groups || !reason || whole[i].reason)
            continue;
        char *text = tm_arena_alloc(&evaluator->arena,
                                    strlen(name) + strlen(reason) + sizeof "in the group '', ", 1);
        if (text)
            stpcpy(stpcpy(stpcpy(stpcpy(text, "in the group '"), name), "', "), reason);
        whole[i].reason = text ? text : reason;
    }
}

static bool report_groups(const struct scope *whole, tm_branch *groups) {
    struct scope scope = *whole;
    tm_evaluator *evaluator = scope.evaluator;
    tm_arena *arena = &evaluator->arena;
    size_t count = evaluator->groups.labels.count;
    const uint32_t *places = tm_label_set_sort(&evaluator->groups);
    uint32_t *in_order = tm_arena_alloc(arena, count, sizeof *in_order);
    tm_by_group *by = tm_arena_alloc(arena, evaluator->team_count, sizeof *by);
    scope.scores = tm_arena_alloc(arena, evaluator->scorer_count, sizeof *scope.scores);
    scope.details = tm_arena_alloc(arena, evaluator->scorer_count, sizeof *scope.details);
    if (evaluator->item_groups.count)
        evaluator->members = sort_by_group(&evaluator->item_groups, count, arena);
    for (size_t i = 0; by && i < evaluator->team_count; i++)
        if (evaluator->teams[i].store)
            by[i] = sort_by_group(&evaluator->teams[i].store->groups, count, arena);
    if (!places || arena->failed)
        return tm_out_of_memory(scope.error);
    for (uint32_t group = 0; group < count; group++)
        in_order[places[group]] = group;
    evaluator->group_order = in_order;
    const tm_label *labels = evaluator->groups.labels.data;
    for (size_t place = 0; place < count; place++) {
        scope.group = in_order[place];
        scope.place = place;
        scope.items = ((const size_t *)evaluator->group_sizes.data)[scope.group];
        tm_branch group = tm_put_map(groups, labels[place].name.data);
        tm_put_count(&group, "n", (double)scope.items);
        tm_branch metrics = tm_put_map(&group, "metrics");
        if (!score_scope(&scope, by))
            return false;
        for (size_t i = 0; i < evaluator->scorer_count; i++)
            put_score(&metrics, &scope.scores[i], &scope.details[i]);
        pass_on_reasons(&scope, labels[place].name.data, whole->scores);
    }
    return true;
}

static void average_groups(const struct scope *whole, size_t index) {
    const tm_scorer *scorer = &whole->evaluator->scorers[index];
    size_t count = whole->evaluator->group_sizes.count;
    tm_put_count(&whole->details[index], "groups", (double)count);
    if (count == 1) {
        set_score(whole, index, scorer->strata[0]);
        return;
    }
    tm_strata_mean mean = tm_average_strata(scorer->strata, count);
    set_score(whole, index, (tm_stratum){mean.value, mean.standard_error, mean.degrees + 1});
    if (isfinite(mean.interval.high - mean.interval.low) &&
        !scorer->metric.descriptor->is_exponential)
        set_interval(&whole->scores[index], scorer, mean.interval);
}

/* Once the groups have been scored. */
static void report_whole(const struct scope *whole, tm_branch *metrics) {
    const tm_evaluator *evaluator = whole->evaluator;
    for (size_t i = 0; i < evaluator->scorer_count; i++) {
        const tm_scorer *scorer = &evaluator->scorers[i];
        if (scorer->averages_groups && !whole->scores[i].reason)
            average_groups(whole, i);
        if (scorer->columns)
            tm_put_distribution(&whole->details[i], &evaluator->scores.items, &scorer->metric);
        put_score(metrics, &whole->scores[i], &whole->details[i]);
    }
}

/* NULL when out of memory. */
static const char *extended(const char *signature, const char *part, tm_arena *arena) {
    if (!signature || !part || !*part)
        return signature;
    char *longer = tm_arena_alloc(arena, strlen(signature) + strlen(part) + sizeof "|", 1);
    if (longer)
        stpcpy(stpcpy(stpcpy(longer, signature), "|"), part);
    return longer;
}

static const char *signature_of(const tm_instance *metric, tm_arena *arena) {
    tm_signature own;
    own.size = 0;
    const char *colon = strrchr(metric->name, ':');
    tm_sign(&own, "metric", colon ? colon + 1 : metric->name);
    if (tm_without_group_mean(metric->name) != metric->name)
        tm_sign(&own, "groups", "mean");
    if (metric->marker && strcmp(metric->marker_name, "accuracy") != 0)
        tm_sign(&own, "of", metric->marker_name);
    tm_instance measured = tm_measured_metric(metric);
    if (measured.descriptor->sign)
        measured.descriptor->sign(&measured, &own);
    const char *signature =
        extended(tm_arena_copy(arena, own.text, own.size), metric->settings->context, arena);
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
        if (metric->reads & TM_ROLE(role))
            signature = extended(signature, metric->settings->origins[role], arena);
    return signature;
}

/* What every scope draws on. False when out of memory. */
static bool close_input(tm_evaluator *evaluator) {
    tm_arena *arena = &evaluator->arena;
    evaluator->is_closed = true;
    for (size_t i = 0; i < evaluator->scorer_count; i++) {
        tm_scorer *scorer = &evaluator->scorers[i];
        scorer->signature = signature_of(&scorer->metric, arena);
        scorer->is_binary = true; /* until some items show otherwise */
        if (scorer->averages_groups)
            scorer->strata =
                tm_arena_alloc(arena, evaluator->group_sizes.count, sizeof *scorer->strata);
        if (evaluator->settings.keep_stats)
            scorer->deviations =
                tm_arena_alloc(arena, evaluator->items, sizeof *scorer->deviations);
    }
    for (size_t i = 0; i < evaluator->team_count; i++) {
        tm_store *store = evaluator->teams[i].store;
        if (store && !tm_store_seal(store, evaluator->settings.positive, arena))
            return false;
    }
    if (arena->failed || !evaluator->settings.keep_stats)
        return !arena->failed;
    return tm_tabulate_stats(evaluator) &&
           tm_score_items(evaluator, NULL, arena, &evaluator->scores);
}

const tm_result *tm_evaluator_finish(tm_evaluator *evaluator, tm_error *error) {
    if (evaluator->result || !tm_check_open(evaluator, error))
        return evaluator->result;
    tm_arena *arena = &evaluator->arena;
    size_t count = evaluator->scorer_count;
    struct scope scope = {.evaluator = evaluator,
                          .group = TM_NO_ID,
                          .items = evaluator->items,
                          .scores = tm_arena_alloc(arena, count, sizeof *scope.scores),
                          .details = tm_arena_alloc(arena, count, sizeof *scope.details),
                          .scratch = &evaluator->chunk.arena,
                          .error = error};
    tm_result *result = tm_arena_alloc(arena, 1, sizeof *result);
    tm_branch metrics = tm_root_map(arena);
    tm_branch groups = evaluator->group_sizes.count ? tm_root_map(arena) : (tm_branch){0};
    bool ok = (close_input(evaluator) || tm_out_of_memory(error)) && score_scope(&scope, NULL) &&
              (!groups.node || report_groups(&scope, &groups));
    if (ok)
        report_whole(&scope, &metrics);
    tm_arena_release(scope.scratch);
    if (!ok || (arena->failed && !tm_out_of_memory(error)))
        return NULL;
    *result = (tm_result){evaluator->items, scope.scores, metrics.node, groups.node};
    evaluator->result = result;
    return result;
}
