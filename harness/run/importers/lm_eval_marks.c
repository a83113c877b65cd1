#include "run/importers/lm_eval_marks.h"

#include "base/terminal.h"
#include "data/parallel_read.h"

#include <math.h>

static bool is_among(const char *name, const char *const *names) {
    return g_strv_contains(names, name);
}

/* New, of borrowed names. Older releases have no `metrics`, but write the values all the same. */
static GPtrArray *logged_names(const value *record) {
    static const char *const others[] = {
        "doc_id",         "doc",    "target",   "arguments",   "resps",
        "filtered_resps", "filter", "doc_hash", "prompt_hash", "target_hash",
        "metrics",        "bypass", NULL};
    const value *listed = value_get(record, "metrics");
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < (listed ? value_length(listed) : record->size); i++) {
        const char *name = listed ? value_text(&listed->members[i]) : record->keys[i];
        if (name && !is_among(name, others) && value_get(record, name))
            g_ptr_array_add(names, (char *)name);
    }
    return names;
}

/* Whether a run's figure is the mean of such values: a number, a flag, or a flag for each of
 * IFEval's instructions. Other lists are arguments for a function that the log does not name. */
static bool is_averaged(const value *mark) {
    for (size_t i = 0; i < value_length(mark); i++)
        if (mark->members[i].kind != VALUE_FLAG)
            return false;
    return value_is(mark, VALUE_LIST) || !isnan(value_number(mark));
}

/* Under `perplexity` is a log-likelihood. */
static bool is_own_figure(const value *record, const char *name) {
    return is_averaged(value_get(record, name)) && !g_str_equal(name, "perplexity");
}

/* ---- Whether the usual metrics give the run's figures --------------------------------------- */

static bool picks_target(const struct row *row, bool per_character) {
    const value *weights = row->fields[TM_LOGLIKELIHOODS], *targets = row->fields[TM_REFERENCE];
    size_t best = 0;
    double highest = -INFINITY;
    for (size_t i = 0; i < weights->size; i++) {
        double length = (double)g_utf8_strlen(row->fields[TM_CHOICES]->members[i].text, -1);
        double weight = weights->members[i].real / (per_character ? fmax(length, 1) : 1);
        best = weight > highest ? i : best;
        highest = fmax(highest, weight);
    }
    bool right = value_number(targets) == (double)best;
    for (size_t i = 0; i < value_length(targets); i++)
        right |= value_number(&targets->members[i]) == (double)best;
    return right;
}

static bool is_marked_as_usual(const value *record, arena *memory) {
    const char *name = lm_eval_verdict_name(record);
    double verdict = name ? value_number(value_get(record, name)) : 0;
    if (verdict != 0 && verdict != 1)
        return false;
    struct row row = {0};
    if (!lm_eval_read_choices(record, memory, &row))
        return true;
    const value *plain = value_get(record, "acc"), *normed = value_get(record, "acc_norm");
    return (plain || normed) && (!plain || value_number(plain) == picks_target(&row, false)) &&
           (!normed || value_number(normed) == picks_target(&row, true));
}

struct survey {
    row_file *log;
    bool as_usual;
};

static bool read_line(void *context, const struct raw_record *raw, arena *memory, void *note,
                      GError **error) {
    const value *record = row_file_parse(((struct survey *)context)->log, raw, memory, error);
    *(bool *)note = record && is_marked_as_usual(record, memory);
    return record != NULL;
}

static bool note_line(void *context, const struct raw_record *raw, const void *note,
                      GError **error) {
    (void)raw, (void)error;
    ((struct survey *)context)->as_usual &= *(const bool *)note;
    return true;
}

/* ---- A scorer that copies a logged value ---------------------------------------------------- */

static bool copy_marks(void *name, const struct marking *batch, size_t count, arena *memory,
                       GError **error) {
    (void)memory;
    for (const struct marking *each = batch; each < batch + count; each++) {
        const struct row *line = each->sample->transcript.reply;
        each->mark->value = value_get(line->record, name);
        if (!is_averaged(each->mark->value))
            return fail_at(line->place, error, "this line has no number for %s, as the first has",
                           (char *)name);
    }
    return true;
}

static const struct scorer_kind logged_scorer = {
    .name = "logged", .role = TM_SCORE, .score = copy_marks, .close = g_free};

static void bind_logged(scheme *rules, const value *first, const char *name, size_t position) {
    char *state = g_strdup(tm_without_group_mean(name));
    size_t scorer = scheme_adopt_scorer(rules, &logged_scorer, state, state, logged_scorer.name);
    bool is_list = value_is(value_get(first, state), VALUE_LIST);
    bind_part(rules, position, name, scorer,
              (struct scorer_part){.shape = is_list ? PART_FLAGS : PART_NUMBER});
    /* The log does not say which way is better, but a figure called wer is a rate of errors. */
    const tm_metric *namesake = tm_metric_find(name, NULL);
    if (namesake && namesake->lower_is_better)
        g_array_index(rules->bindings, struct binding, position).stated =
            json_pack("{sb}", "lower_is_better", true);
}

/* ---- Binding -------------------------------------------------------------------------------- */

struct choice {
    GPtrArray *computed; /* the library's metrics, ending with NULL; borrowed */
    GPtrArray *logged;   /* for each metric in order, its name if it is the log's, or else NULL */
};

static void choose(struct choice *choice, const char *name, bool is_logged) {
    if (!is_logged)
        g_ptr_array_insert(choice->computed, (int)choice->computed->len - 1, (char *)name);
    g_ptr_array_add(choice->logged, is_logged ? (char *)name : NULL);
}

static bool choose_by_default(struct choice *choice, row_file *log, char **usual, GError **error) {
    /* For these the log has the reference and the output, and the figure is sacreBLEU's. */
    static const char *const from_texts[] = {"bleu", "chrf", "ter", NULL};
    const struct file_facts *facts = row_file_facts(log);
    g_autoptr(GPtrArray) names = logged_names(facts->first);
    /* Without a verdict, a generation has no usual metric that its run is known to have used. */
    bool has_usual =
        facts->offered & (TM_ROLE(TM_REFERENCE) | TM_ROLE(TM_VERDICT) | TM_ROLE(TM_TEXT)) &&
        !g_str_equal(*usual, "exact_match");
    struct survey survey = {log, !names->len || has_usual};
    struct parallel_read work = {log, .context = &survey, .note_size = sizeof(bool),
                                 .read = read_line, .use = note_line};
    if (names->len && survey.as_usual && !parallel_read(&work, error))
        return false;
    for (char **name = usual; survey.as_usual && *name; name++)
        choose(choice, *name, false);

    bool gives_verdict = g_str_equal(*usual, "success_rate") || g_str_equal(*usual, "accuracy");
    const char *verdict = gives_verdict ? lm_eval_verdict_name(facts->first) : NULL;
    g_autoptr(GString) left_out = g_string_new("");
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (survey.as_usual && (is_among(name, (const char **)usual) || !g_strcmp0(name, verdict)))
            continue;
        if (is_own_figure(facts->first, name))
            choose(choice, name, true);
        else if (is_among(name, from_texts) && facts->offered & TM_ROLE(TM_PREDICTION))
            choose(choice, name, false);
        else
            g_string_append_printf(left_out, "%s%s", left_out->len ? ", " : "", name);
    }
    if (!choice->logged->len)
        return bad_input(error,
                         "%s does not say how its run worked out %s; name other metrics with -m",
                         facts->name, left_out->str);
    if (left_out->len)
        warn("%s: left out %s, since the log does not say how its run worked them out", facts->name,
             left_out->str);
    return true;
}

/* The log's figure hides a metric of its name, but for those that the log is read for. */
static bool means_figure(const value *first, char **usual, const char *name) {
    g_autoptr(GPtrArray) names = logged_names(first);
    return !is_among(name, (const char **)usual) && !g_str_equal(name, "exact_match") &&
           g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL) &&
           is_own_figure(first, name);
}

bool lm_eval_bind(plan *planned, row_file *log, char *const *asked, GError **error) {
    const value *first = row_file_facts(log)->first;
    g_autoptr(GPtrArray) computed = g_ptr_array_new(), logged = g_ptr_array_new();
    g_ptr_array_add(computed, NULL);
    struct choice choice = {computed, logged};
    g_auto(GStrv) usual = g_strsplit(lm_eval_usual_metrics(first), ",", -1);
    if (!asked && !choose_by_default(&choice, log, usual, error))
        return false;
    for (; asked && *asked; asked++) {
        const char *pooled = tm_without_group_mean(*asked);
        g_autofree char *marker = g_strndup(pooled, strcspn(pooled, ":"));
        bool is_logged = means_figure(first, usual, pooled);
        if (!is_logged && means_figure(first, usual, marker))
            return bad_input(
                error, "%s: %s is a figure that %s holds, which can only be averaged; write %s",
                *asked, marker, row_file_facts(log)->name, marker);
        choose(&choice, *asked, is_logged);
    }
    if (planned->task->extract.name && !computed->pdata[0])
        return bad_input(error,
                         "--extract has no effect here: every metric is a figure that %s holds. "
                         "Leave it out",
                         row_file_facts(log)->name);
    if (!plan_bind(planned, (char **)computed->pdata, error))
        return false;
    for (size_t i = 0; i < logged->len; i++)
        if (logged->pdata[i])
            bind_logged(planned->scheme, first, logged->pdata[i], i);
    return true;
}
