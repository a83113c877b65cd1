#include "engine/evaluator.h"

#include "base/bounds.h"
#include "base/label.h"
#include "base/utf8.h"
#include "metrics/families.h"
#include "table.h"
#include "text/rows.h"

#include <math.h>
#include <stdlib.h>

static const char *copy_string(tm_arena *arena, const char *text) {
    return text ? tm_arena_copy(arena, text, strlen(text)) : NULL;
}

/* The positive class is kept as its key, which is what metrics compare and sign. */
static bool copy_settings(tm_evaluator *self, const tm_settings *given, tm_error *error) {
    tm_settings *settings = &self->settings;
    *settings = *given;
    settings->tokenizer = copy_string(&self->arena, given->tokenizer);
    settings->ter_options = copy_string(&self->arena, given->ter_options);
    settings->context = copy_string(&self->arena, given->context);
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
        settings->origins[role] = copy_string(&self->arena, given->origins[role]);
    if (settings->min_grade == 0)
        settings->min_grade = 1;
    if (!(settings->min_grade > 0 && isfinite(settings->min_grade)))
        return tm_fail(error, TM_ERROR_METRIC, "the lowest relevant grade must be above 0");
    if (given->positive) {
        tm_text label = {given->positive, strlen(given->positive)};
        if (tm_utf8_valid_size(label) < label.size)
            return tm_fail(error, TM_ERROR_METRIC, "the positive class is not valid UTF-8");
        tm_text key = tm_label_key(label, &self->arena);
        settings->positive = tm_arena_copy(&self->arena, key.data, key.size);
    }
    return !self->arena.failed || tm_out_of_memory(error);
}

static bool check_roles(const tm_instance *metric, tm_error *error) {
    tm_roles missing = metric->reads & ~metric->settings->roles;
    if (!missing)
        return true;
    tm_role role = (tm_role)__builtin_ctz(missing);
    tm_fail(error, TM_ERROR_ROLE, "%s needs '%s', which was not given; it reads %s", metric->name,
            tm_role_name(role), metric->descriptor->info.input);
    if (error)
        error->role = role;
    return false;
}

static bool require_groups(tm_instance *metric, tm_error *error) {
    if (metric->reads & TM_ROLE(TM_GROUP))
        return tm_fail(error, TM_ERROR_METRIC,
                       "%s: %s compares groups, so one group alone has no value to average",
                       metric->name, metric->descriptor->info.pattern);
    metric->reads |= TM_ROLE(TM_GROUP);
    if (metric->settings->roles & TM_ROLE(TM_GROUP))
        return true;
    tm_fail(error, TM_ERROR_ROLE, "%s needs 'group', which was not given", metric->name);
    if (error)
        error->role = TM_GROUP;
    return false;
}

static tm_team *find_team(tm_evaluator *self, const tm_family *family, size_t most_members) {
    for (size_t i = 0; i < self->team_count; i++)
        if (self->teams[i].family == family)
            return &self->teams[i];
    tm_team team = {family, tm_arena_alloc(&self->arena, most_members, sizeof *team.members)};
    if (family->pooling)
        team.store = tm_arena_alloc(&self->arena, 1, sizeof *team.store);
    if (self->arena.failed)
        return NULL;
    if (team.store)
        tm_store_init(team.store, family->pooling, self->settings.keep_stats);
    self->must_choose |= family->choose != NULL;
    self->teams[self->team_count] = team;
    return &self->teams[self->team_count++];
}

/* Returns the family of the metric, which it sets up, or NULL. */
static const tm_family *open_metric(tm_evaluator *self, const char *name, tm_instance *metric,
                                    tm_error *error) {
    const tm_family *family = tm_table_find(name, metric, error);
    if (!family)
        return NULL;
    metric->settings = &self->settings;
    metric->reads = metric->descriptor->info.roles;
    return metric->descriptor->reduce || !family->setup || family->setup(metric, error) ? family
                                                                                        : NULL;
}

/* Gives a metric over samples its marker, whose family will measure for it. */
static bool open_marker(tm_evaluator *self, const char *name, tm_instance *metric,
                        tm_error *error) {
    tm_instance *marker = tm_arena_zeroed(&self->arena, 1, sizeof *marker);
    tm_descriptor *own = tm_arena_alloc(&self->arena, 1, sizeof *own);
    if (self->arena.failed)
        return tm_out_of_memory(error);
    marker->name = metric->name;
    metric->marker = marker;
    metric->marker_family = open_metric(self, name, marker, error);
    if (!metric->marker_family)
        return false;
    metric->reads = marker->reads;
    metric->unavailable = marker->unavailable;
    metric->marker_name = copy_string(&self->arena, name);
    *own = *metric->descriptor;
    own->worst = marker->descriptor->worst;
    if (own->has_range_of_marker) {
        own->low = marker->descriptor->low;
        own->high = marker->descriptor->high;
        own->takes_any_scale = marker->descriptor->takes_any_scale;
    }
    metric->descriptor = own;
    return tm_sample_family.setup(metric, error);
}

/* `usual_marker` serves a metric over samples that names none. */
static bool add_scorer(tm_evaluator *self, const char *name, const char *usual_marker, size_t count,
                       tm_error *error) {
    for (size_t i = 0; i < self->scorer_count; i++)
        if (strcmp(self->scorers[i].metric.name, name) == 0)
            return tm_fail(error, TM_ERROR_METRIC, "%s is asked for twice", name);
    tm_scorer scorer = {.metric.name = copy_string(&self->arena, name)};
    tm_instance *metric = &scorer.metric;
    if (!metric->name)
        return tm_out_of_memory(error);
    scorer.averages_groups = tm_without_group_mean(name) != name;
    name = tm_without_group_mean(name);
    char marker[TM_NAME_SIZE];
    const char *own = tm_split_name(name, marker);
    const tm_family *family = open_metric(self, own, metric, error);
    if (!family || (own != name && !tm_check_marked(name, metric, error)))
        return false;
    if (metric->descriptor->reduce) {
        if (!open_marker(self, own != name ? marker : usual_marker, metric, error))
            return false;
        family = metric->marker_family;
    }
    scorer.moments = tm_arena_zeroed(&self->arena, 1, tm_moments_size(metric->descriptor));
    if (self->settings.keep_stats)
        scorer.columns = tm_arena_zeroed(&self->arena, metric->descriptor->width, sizeof(tm_array));
    scorer.team = find_team(self, family, count);
    if (self->arena.failed)
        return tm_out_of_memory(error);
    if (!check_roles(metric, error) || (scorer.averages_groups && !require_groups(metric, error)))
        return false;
    self->averages_groups |= scorer.averages_groups;
    self->reads |= metric->reads;
    scorer.team->members[scorer.team->count++] = self->scorer_count;
    self->scorers[self->scorer_count++] = scorer;
    return true;
}

static bool set_up(tm_evaluator *self, const char *const *metrics, size_t count,
                   const tm_settings *settings, tm_error *error) {
    if (count == 0)
        return tm_fail(error, TM_ERROR_METRIC, "no metric was asked for");
    self->groups = (tm_label_set){"groups", TM_MAX_GROUPS};
    self->reads = settings->roles & TM_ROLE(TM_GROUP);
    self->scorers = tm_arena_alloc(&self->arena, count, sizeof *self->scorers);
    self->teams = tm_arena_alloc(&self->arena, count, sizeof *self->teams);
    self->scratch = tm_arena_zeroed(&self->arena, count, sizeof *self->scratch);
    bool ok = copy_settings(self, settings, error);
    /* Beside math_match, "pass@4" can only mean by mathematics, unless verdicts are given. */
    const char *usual_marker = "accuracy";
    for (size_t i = 0; i < count && !(settings->roles & TM_ROLE(TM_VERDICT)); i++)
        if (strcmp(tm_without_group_mean(metrics[i]), "math_match") == 0)
            usual_marker = "math_match";
    for (size_t i = 0; ok && i < count; i++)
        ok = add_scorer(self, metrics[i], usual_marker, count, error);
    return ok;
}

tm_evaluator *tm_evaluator_new(const char *const *metrics, size_t count,
                               const tm_settings *settings, tm_error *error) {
    tm_arena arena = {0};
    tm_evaluator *self = tm_arena_zeroed(&arena, 1, sizeof *self);
    if (!self) {
        tm_out_of_memory(error);
        return NULL;
    }
    self->arena = arena;
    if (set_up(self, metrics, count, settings, error))
        return self;
    tm_evaluator_free(self);
    return NULL;
}

void tm_free_scratch(const tm_evaluator *evaluator, void **scratch) {
    for (size_t i = 0; i < evaluator->team_count; i++)
        if (scratch[i])
            evaluator->teams[i].family->free_scratch(scratch[i]);
}

void tm_evaluator_free(tm_evaluator *evaluator) {
    if (!evaluator)
        return;
    for (size_t i = 0; i < evaluator->scorer_count; i++) {
        tm_scorer *scorer = &evaluator->scorers[i];
        for (size_t j = 0; scorer->columns && j < scorer->metric.descriptor->width; j++)
            free(scorer->columns[j].data);
        free(scorer->group_moments.data);
    }
    for (size_t i = 0; i < evaluator->team_count; i++)
        if (evaluator->teams[i].store)
            tm_store_release(evaluator->teams[i].store);
    tm_free_scratch(evaluator, evaluator->scratch);
    tm_arena_release(&evaluator->chunk.arena);
    tm_label_set_release(&evaluator->groups);
    free(evaluator->group_sizes.data);
    free(evaluator->item_groups.data);
    tm_arena arena = evaluator->arena;
    tm_arena_release(&arena);
}

tm_roles tm_evaluator_roles(const tm_evaluator *evaluator) {
    return evaluator->reads;
}

bool tm_evaluator_takes_units(const tm_evaluator *evaluator) {
    for (size_t i = 0; i < evaluator->scorer_count; i++)
        if (evaluator->scorers[i].team->family != &tm_edit_family ||
            evaluator->scorers[i].metric.marker)
            return false;
    return !evaluator->settings.compat;
}

bool tm_check_open(const tm_evaluator *evaluator, tm_error *error) {
    return !evaluator->is_closed ||
           tm_fail(error, TM_ERROR_INPUT, "the evaluator has finished or failed");
}
