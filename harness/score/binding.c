#include "score/binding.h"

#include "score/scheme.h"

static const tm_metric *library_metric(const char *name) {
    return tm_metric_find(name, NULL);
}

/* For each shape of a part: the column that it is, and the library's metric for its bare name. */
static const struct {
    tm_role role;
    const char *mean, *noun;
} shapes[] = {[PART_FLAG] = {TM_VERDICT, "success_rate", "a flag"},
              [PART_NUMBER] = {TM_SCORE, "judge_score", "a number"},
              [PART_FLAGS] = {TM_SCORE, "check_rate", "a list of flags"}};

/* The marks that a metric reads: a scorer's own, or with a key a part of them. */
struct marks {
    const struct scorer *scorer; /* NULL for none */
    struct scorer_part part;
};

static tm_role marks_role(struct marks self) {
    return self.part.key ? shapes[self.part.shape].role : self.scorer->kind->role;
}

static const char *marks_mean(struct marks self) {
    return self.part.key ? shapes[self.part.shape].mean
                         : self.scorer->kind->mean(&self.scorer->spec);
}

tm_role binding_mark_role(const scheme *rules, const struct binding *self) {
    const struct scorer *read =
        self->scorer == NO_SCORER ? NULL : scheme_scorer(rules, self->scorer);
    return read && read->is_marked ? marks_role((struct marks){read, self->part}) : TM_ROLE_COUNT;
}

static const char *after_colons(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

const tm_metric *binding_outer_metric(const struct binding *self) {
    return library_metric(after_colons(self->metric));
}

bool binding_reads_maths(const struct binding *self) {
    return g_str_equal(library_metric(self->metric)->pattern, "math_match");
}

static const struct scorer_kind *find_kind(const struct scorer_spec *spec, GError **error) {
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    for (const struct scorer_kind *const *kind = scorer_kinds; *kind; kind++) {
        if (g_str_equal(spec->kind, (*kind)->name))
            return *kind;
        g_strv_builder_add(known, (*kind)->name);
    }
    g_auto(GStrv) names = g_strv_builder_end(known);
    fail_unknown(error, "kind of scorer", spec->kind, (const char *const *)names);
    place_locate(section_place(&spec->section, ""), error);
    return NULL;
}

/* Checks a scorer, and adds it to those that metrics may be bound to. */
static bool add_candidate(GArray *candidates, const struct scorer_spec *spec, const task *source,
                          GError **error) {
    struct scorer added = {find_kind(spec, error), *spec};
    if (!added.kind ||
        (added.kind->keys && !section_check_keys(&spec->section, "", added.kind->keys, error)) ||
        !added.kind->check_section(spec, source, error))
        return false;
    g_autoptr(extractor) trial = extractor_new(&spec->extract, error);
    g_array_append_val(candidates, added);
    return trial != NULL;
}

/* Sets *index to a candidate's place among the scheme's scorers, adding it on its first use. */
static bool use_scorer(scheme *self, const struct scorer *candidate, size_t *index,
                       GError **error) {
    for (*index = 0; *index < self->scorers->len; ++*index)
        if (g_str_equal(scheme_scorer(self, *index)->spec.name, candidate->spec.name))
            return true;
    struct scorer used = *candidate;
    if ((used.spec.extract.name || !used.kind->uses_task_extractor) &&
        !scheme_add_extractor(self, &used.spec.extract, &used.sees, error))
        return false;
    g_array_append_val(self->scorers, used);
    return true;
}

/* ---- Binding metrics to scorers ------------------------------------------------------------- */

struct binder {
    scheme *scheme;
    GArray *candidates;   /* struct scorer */
    bool may_judge;       /* the command line names a judge */
    char *const *metrics; /* all that are to be bound */
};

static const struct scorer *candidate_named(const struct binder *binder, const char *name,
                                            size_t size) {
    for (size_t i = 0; i < binder->candidates->len; i++) {
        const struct scorer *each = &g_array_index(binder->candidates, struct scorer, i);
        if (strncmp(each->spec.name, name, size) == 0 && !each->spec.name[size])
            return each;
    }
    return NULL;
}

/* A metric such as toxicity has a built-in rubric of its name, and reads no other's scores. */
static bool has_own_rubric(const char *metric) {
    const tm_metric *found = library_metric(metric);
    return found && g_str_equal(found->family, "judge") &&
           !g_str_equal(found->pattern, "judge_score");
}

/* Whether a metric that has a rubric of its own can read this judge instead. */
static bool stands_for_rubric(const struct scorer *judge, const char *metric) {
    const char *mean = judge->kind->mean(&judge->spec);
    return g_str_equal(mean, library_metric(metric)->pattern) ||
           (judge->spec.top_level && !has_own_rubric(mean));
}

/* Sets *found to the scorer that a bare metric reads: the top-level one that makes its column, or
 * else the only one; or to NULL when none does. */
static bool find_implied(const struct binder *binder, const char *metric,
                         const struct scorer **found, GError **error) {
    const struct scorer *rival = NULL;
    *found = NULL;
    for (size_t i = 0; i < binder->candidates->len; i++) {
        const struct scorer *each = &g_array_index(binder->candidates, struct scorer, i);
        if (!(library_metric(metric)->roles & TM_ROLE(each->kind->role)) ||
            (has_own_rubric(metric) && !stands_for_rubric(each, metric)))
            continue;
        rival = *found;
        *found = each;
        if (each->spec.top_level)
            return true;
    }
    return !rival ||
           bad_input(error, "%s could read the scorer %s or %s; write it as %s:%s", metric,
                     rival->spec.name, (*found)->spec.name, rival->spec.name, metric);
}

static bool add_built_in_judge(struct binder *binder, const char *rubric,
                               const struct scorer **added, GError **error) {
    scheme *self = binder->scheme;
    json_t *content = json_string(rubric);
    json_array_append_new(self->sections, content);
    struct scorer_spec spec = {
        json_string_value(content), "judge", true, {content, "judge", self->task->path}};
    if (!add_candidate(binder->candidates, &spec, self->task, error))
        return false;
    *added = &g_array_index(binder->candidates, struct scorer, binder->candidates->len - 1);
    return true;
}

static bool fail_unknown_metric(const struct binder *binder, const char *name, GError **error) {
    tm_error problem;
    tm_metric_find(name, &problem);
    for (size_t i = 0; i < binder->candidates->len; i++) {
        const char *scorer = g_array_index(binder->candidates, struct scorer, i).spec.name;
        if (tm_nearest_name(name, &scorer, 1) == 0)
            return bad_input(error, "unknown metric '%s'; did you mean '%s'?", name, scorer);
    }
    return bad_input(error, "%s", problem.message);
}

/* What marks the samples for a bare "pass@4" in a task without tests: math_match if that is asked
 * for or is the task's own, or the only judge if nothing is compared with references. NULL leaves
 * them to accuracy. */
static const char *implied_marker(const struct binder *binder, const struct scorer **judge) {
    if (binder->scheme->task->is_maths &&
        !candidate_named(binder, "math_match", strlen("math_match")))
        return "math_match";
    bool reads_references = false;
    for (char *const *name = binder->metrics; *name; name++) {
        const char *pooled = tm_without_group_mean(*name);
        if (candidate_named(binder, pooled, strcspn(pooled, ":")))
            continue;
        const tm_metric *other = library_metric(pooled);
        if (g_str_equal(pooled, "math_match"))
            return "math_match";
        reads_references |= other && !other->counts_samples && other->roles & TM_ROLE(TM_REFERENCE);
    }
    if (reads_references || binder->candidates->len != 1)
        return NULL;
    *judge = &g_array_index(binder->candidates, struct scorer, 0);
    return (*judge)->kind->mean(&(*judge)->spec);
}

/* Finds the marks that NAME or NAME.KEY stands for, if NAME is a scorer. */
static bool find_named(const struct binder *binder, const char *name, struct marks *found,
                       GError **error) {
    const char *dot = strchr(name, '.');
    *found = (struct marks){candidate_named(binder, name, strcspn(name, "."))};
    if (!found->scorer || !dot)
        return true;
    const struct scorer_spec *spec = &found->scorer->spec;
    const struct scorer_part *table =
        found->scorer->kind->parts ? found->scorer->kind->parts(spec) : NULL;
    if (!table)
        return bad_input(error, "the scorer %s gives one value; write %s for '%s'", spec->name,
                         spec->name, name);
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    for (const struct scorer_part *part = table; part->key; part++) {
        found->part = *part;
        if (g_str_equal(part->key, dot + 1))
            return true;
        g_autofree char *whole = g_strjoin(".", spec->name, part->key, NULL);
        g_strv_builder_add(known, whole);
    }
    found->part = (struct scorer_part){g_intern_string(dot + 1), table->shape};
    g_auto(GStrv) names = g_strv_builder_end(known);
    return g_str_equal(table->key, ANY_KEY) ||
           fail_unknown(error, "metric", name, (const char *const *)names);
}

/* Whether a metric that was written after NAME.KEY has any use for that part. */
static bool suits_part(const tm_metric *metric, struct marks read) {
    if (read.part.shape != PART_FLAGS)
        return metric->counts_samples || metric->roles & TM_ROLE(marks_role(read));
    return g_str_equal(metric->pattern, marks_mean(read)) ||
           g_str_equal(metric->pattern, "avg@<k>");
}

/* Sets the library's name for what a name asks for, and the marks that it reads, if any. */
static bool resolve(struct binder *binder, const char *name, const char **metric,
                    struct marks *read, GError **error) {
    const char *colon = strchr(name, ':');
    g_autofree char *prefix = g_strndup(name, strcspn(name, ":"));
    if (!find_named(binder, prefix, read, error))
        return false;
    const struct scorer **named = &read->scorer;
    *metric = !*named ? name : colon ? colon + 1 : marks_mean(*read);
    if (colon && !*named && !library_metric(prefix))
        return bad_input(
            error,
            "'%s' names no scorer of the task and no metric; a task lists its scorers in `scorers`",
            prefix);
    const tm_metric *found = library_metric(*metric);
    if (!found)
        return fail_unknown_metric(binder, *metric, error);
    if (read->part.key && !suits_part(found, *read))
        return bad_input(error, "%s cannot read %s, which is %s", *metric, prefix,
                         shapes[read->part.shape].noun);
    if (!*named && !find_implied(binder, *metric, named, error))
        return false;

    const char *marker = NULL;
    if (found->counts_samples && !*named)
        marker = implied_marker(binder, named);
    else if (found->counts_samples && marks_role(*read) != TM_VERDICT)
        marker = marks_mean(*read);
    g_autofree char *whole = marker ? g_strjoin(":", marker, *metric, NULL) : g_strdup(*metric);
    *metric = g_intern_string(whole);
    return true;
}

/* The library's metric, as a mean of groups if `name` asks for one. */
static const char *averaged_like(const char *name, const char *metric) {
    if (tm_without_group_mean(name) == name)
        return metric;
    g_autofree char *averaged = g_strconcat(TM_GROUP_MEAN, metric, NULL);
    return g_intern_string(averaged);
}

static bool bind_metric(struct binder *binder, const char *name, GError **error) {
    scheme *self = binder->scheme;
    const char *metric = NULL;
    struct marks read;
    if (!resolve(binder, tm_without_group_mean(name), &metric, &read, error))
        return false;
    metric = averaged_like(name, metric);
    if (!read.scorer && binder->may_judge && has_own_rubric(metric) &&
        !add_built_in_judge(binder, library_metric(metric)->pattern, &read.scorer, error))
        return false;

    const struct scorer *named = read.scorer;
    struct binding added = {g_strdup(name), metric, NO_SCORER, .part = read.part};
    bool sound = !named || use_scorer(self, named, &added.scorer, error);
    if (sound && named && !named->spec.top_level)
        added.reads = scheme_scorer(self, added.scorer)->sees;
    bool votes = g_str_has_prefix(after_colons(metric), "maj@");
    added.needs_found_answer = votes || binding_reads_maths(&added);
    g_array_append_val(self->bindings, added);
    if (!sound)
        return false;
    field_set fields = library_metric(metric)->roles | (votes ? TM_ROLE(TM_PREDICTION) : 0);
    if (named && fields & TM_ROLE(marks_role(read))) {
        scheme_scorer(self, added.scorer)->is_marked = true;
        /* A metric that is given verdicts reads nothing else. */
        fields &= marks_role(read) == TM_VERDICT ? 0 : ~TM_ROLE(marks_role(read));
        fields |=
            TM_ROLE(TM_PREDICTION) | (named->kind->reads ? named->kind->reads(&named->spec) : 0);
    }
    self->fields |= fields;
    return true;
}

/* One column of scores cannot be both how faithful and how toxic the outputs are. */
static bool check_rubrics_apart(const scheme *self, GError **error) {
    for (size_t i = 0; i < self->bindings->len; i++) {
        for (size_t k = 0; k < i; k++) {
            const struct binding *first = scheme_binding(self, k),
                                 *second = scheme_binding(self, i);
            if (first->scorer == second->scorer && first->part.key == second->part.key &&
                library_metric(first->metric) != library_metric(second->metric) &&
                has_own_rubric(first->metric) && has_own_rubric(second->metric))
                return bad_input(error,
                                 "%s and %s would read the same scores; score one at a time, or "
                                 "give each a judge of its own with `scorers` and --judge-model",
                                 first->name, second->name);
        }
    }
    return true;
}

/* New: the metrics of a task that names none. */
static char **default_metrics(const struct binder *binder) {
    const task *source = binder->scheme->task;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < binder->candidates->len; i++) {
        const struct scorer *each = &g_array_index(binder->candidates, struct scorer, i);
        const struct scorer_part *part = each->kind->parts ? each->kind->parts(&each->spec) : NULL;
        bool takes_any_key = part && g_str_equal(part->key, ANY_KEY);
        part = takes_any_key ? part + 1 : part;
        const char *usual = each->spec.top_level ? each->kind->default_metrics : NULL;
        if (!usual || candidate_named(binder, usual, strlen(usual)))
            usual = each->spec.name;
        if (!part || takes_any_key || each->kind->default_metrics)
            g_string_append_printf(list, "%s%s", list->len ? "," : "", usual);
        for (; part && part->key; part++)
            g_string_append_printf(list, "%s%s.%s", list->len ? "," : "", each->spec.name,
                                   part->key);
    }
    if (!list->len && source->weighs_text)
        g_string_assign(list, "bits_per_byte,perplexity");
    else if (!list->len && task_weighs_target(source))
        g_string_assign(list, "accuracy,perplexity");
    else if (!list->len && task_has_choices(source))
        g_string_assign(list, "accuracy");
    return g_strsplit(list->str, ",", -1);
}

/* An open-ended task is run for its outputs, which a judge may compare later. Boards, shards and
 * views all go by a metric, so it may name the plainest there is. */
static bool add_plainest_check(struct binder *binder, GError **error) {
    scheme *self = binder->scheme;
    json_t *content = json_pack("{ss si}", "check", "characters", "min", 1);
    json_array_append_new(self->sections, content);
    struct scorer_spec spec = {HAS_TEXT, "check", false, {content, HAS_TEXT, self->task->path}};
    return add_candidate(binder->candidates, &spec, self->task, error);
}

static bool bind_all(struct binder *binder, char *const *metrics, GError **error) {
    scheme *self = binder->scheme;
    const task *source = self->task;
    g_auto(GStrv) defaults = metrics ? NULL : default_metrics(binder);
    if (defaults && !*defaults)
        return bad_input(error,
                         "%s: the task has no `metrics`; add them, or pass -m. For outputs that "
                         "will only be rated, there is " HAS_TEXT,
                         source->path);
    self->by_default = !metrics;
    size_t written = binder->candidates->len;
    binder->metrics = metrics ? metrics : defaults;
    if (g_strv_contains((const char *const *)binder->metrics, HAS_TEXT) &&
        !candidate_named(binder, HAS_TEXT, strlen(HAS_TEXT)) && !add_plainest_check(binder, error))
        return false;
    for (char *const *name = binder->metrics; *name; name++)
        if (!bind_metric(binder, *name, error))
            return place_locate(source->metrics_place, error);
    if (!check_rubrics_apart(self, error))
        return place_locate(source->metrics_place, error);

    /* -m may leave a scorer out on purpose, but the task's own list has forgotten it. */
    for (size_t i = 0; source->metrics_place.path && i < written; i++) {
        const struct scorer_spec *spec = &g_array_index(binder->candidates, struct scorer, i).spec;
        bool used = false;
        for (size_t k = 0; k < self->scorers->len; k++)
            used |= scheme_scorer(self, k)->spec.name == spec->name;
        if (!used)
            return section_fail(&spec->section, "", error,
                                "no metric reads `%s`; add `%s` to `metrics`, or remove it",
                                spec->name, spec->name);
    }
    return true;
}

bool bind_metrics(scheme *rules, char *const *metrics, bool may_judge, GError **error) {
    const task *source = rules->task;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct scorer));
    for (size_t i = 0; source->scorers && i < source->scorers->len; i++)
        if (!add_candidate(candidates, &g_array_index(source->scorers, struct scorer_spec, i),
                           source, error))
            return false;
    return bind_all(&(struct binder){rules, candidates, may_judge}, metrics, error);
}

void bind_part(scheme *rules, size_t position, const char *name, size_t scorer,
               struct scorer_part part) {
    part.key = g_intern_string(part.key);
    struct binding added = {g_strdup(name), averaged_like(name, shapes[part.shape].mean), scorer,
                            .part = part};
    g_array_insert_val(rules->bindings, (guint)position, added);
}
