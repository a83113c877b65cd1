#include "cli/effects.h"

#include "cli/scoring_options.h"
#include "model/endpoint/scorer_endpoint.h"
#include "model/model.h"
#include "score/meters.h"

#include <math.h>

enum {
    SAVED = FROM_FILES | FROM_RUNS,
    SCORING = SAVED | FROM_ENDPOINT,
    ASKING = FROM_ENDPOINT | WRITING_BATCH,
    ANY_MODE = SCORING | WRITING_BATCH | CHECKING,
};

static bool heeds_stem(const plan *self) {
    return settings_matter(self->scheme, (tm_settings){0}, (tm_settings){.stem = true});
}

static bool heeds_positive(const plan *self) {
    return settings_matter(self->scheme, (tm_settings){.positive = "a"},
                           (tm_settings){.positive = "b"});
}

/* A metric that reads the setting refuses a name that it does not know. */
static bool heeds_tokenizer(const plan *self) {
    return settings_matter(self->scheme, (tm_settings){0}, (tm_settings){.tokenizer = "?"});
}

static bool heeds_lowercase(const plan *self) {
    return settings_matter(self->scheme, (tm_settings){0}, (tm_settings){.lowercase = true});
}

static bool heeds_ter_options(const plan *self) {
    return settings_matter(self->scheme, (tm_settings){0},
                           (tm_settings){.ter_options = "no_punct"});
}

static bool heeds_min_grade(const plan *self) {
    return settings_matter(self->scheme, (tm_settings){.min_grade = 1},
                           (tm_settings){.min_grade = 2});
}

static bool reads_answers(const plan *self) {
    return self->scheme->fields & TM_ROLE(TM_PREDICTION) && !self->task->listed;
}

static bool is_marked_by(const plan *self, const char *kind) {
    for (size_t i = 0; i < self->scheme->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(self->scheme, i);
        if (each->is_marked && g_str_equal(each->kind->name, kind))
            return true;
    }
    return false;
}

static bool runs_code(const plan *self) {
    return is_marked_by(self, "tests");
}

static bool calls_python(const plan *self) {
    return is_marked_by(self, "python");
}

static bool generates(const plan *self) {
    return model_generates(self->task, &self->request->servers);
}

static bool weighs(const plan *self) {
    return !generates(self) || self->task->weighs_text || self->task->listed & LISTS_CONTINUATIONS;
}

static bool weighs_text(const plan *self) {
    return self->task->weighs_text;
}

static bool has_server(const plan *self) {
    return !is_the_caller(self->request->servers.model.base_url);
}

static bool is_prompted(const plan *self) {
    return !self->task->weighs_text || self->task->listed & (LISTS_PROMPTS | LISTS_CONTINUATIONS);
}

static bool fills_prompts(const plan *self) {
    return is_prompted(self) && !self->task->listed;
}

static bool is_lm_eval(const plan *self) {
    return self->task->listed;
}

static bool is_own(const plan *self) {
    return !self->task->listed;
}

static bool runs_code_unconfined(const plan *self) {
    return self->task->runs_code_unconfined;
}

static bool has_release(const plan *self) {
    return self->task->data.release;
}

static bool has_dates(const plan *self) {
    return self->task->data.date;
}

/* An option has an effect when it is in no row, or when one of its rows holds. */
static const struct {
    const char *options; /* between spaces */
    unsigned modes;
    bool (*holds)(const plan *self); /* NULL: always */
    const char *why;                 /* of an option's first row */
} effects[] = {
    {" stem ", ANY_MODE, heeds_stem, "only ROUGE stems its words"},
    {" positive ", ANY_MODE, heeds_positive, "none of the metrics has a positive class"},
    {" tokenizer ", ANY_MODE, heeds_tokenizer, "only BLEU has a choice of tokeniser"},
    {" lowercase ", ANY_MODE, heeds_lowercase,
     "it is for BLEU and chrF; ROUGE and TER ignore case already"},
    {" ter-options ", ANY_MODE, heeds_ter_options, "ter is not among the metrics"},
    {" min-grade ", ANY_MODE, heeds_min_grade, "none of the metrics has a lowest relevant grade"},
    {" extract ", ANY_MODE, reads_answers, "none of the metrics reads an answer's text"},
    {" min max per-item on-error format report ", SCORING, NULL, "nothing is scored"},
    {" step ", SCORING, NULL, "no run is stored; give it with the batch's results"},
    {" after ", WRITING_BATCH, NULL, "it goes with --write-batch"},
    {" resume ", FROM_ENDPOINT, has_server, "no server is asked, for a model or for a judge"},
    {" resume ", SAVED, plan_has_judge},
    {" language python timeout runnable unsafe-no-sandbox ", ANY_MODE, runs_code,
     "no code is run; that takes a task with `tests`, and a metric such as pass@1"},
    {" python unsafe-no-sandbox trust-scorers ", ANY_MODE, calls_python,
     "no metric reads a Python scorer"},
    {" python ", ANY_MODE, is_lm_eval},
    {" unsafe-no-sandbox ", ANY_MODE, runs_code_unconfined},
    {" release ", ANY_MODE, has_release,
     "a release is chosen among a task's own files, or those in a folder given with --data"},
    {" since until ", ANY_MODE, has_dates, "the task names no `date` field in its `data`"},
    {" include-path ", ANY_MODE, is_lm_eval, "no task is named as lm-eval:TASK"},
    {" compat where ", ANY_MODE, is_own, "lm-eval itself chooses and marks a task's documents"},
    {" judge-model judge-base-url judge-api judge-api-key-env judge-header judge-extra-body "
     "judge-input-price judge-cached-input-price judge-output-price allow-key ",
     ANY_MODE, plan_has_judge,
     "no metric reads a judge; add judge_score, faithfulness or toxicity with -m"},
    {" concurrency ", FROM_ENDPOINT, NULL, "no request is sent"},
    {" rpm request-timeout max-retries retry-wait stream allow-model-change ", FROM_ENDPOINT,
     has_server, "no request is sent"},
    {" concurrency rpm max-cost request-timeout max-retries retry-wait stream allow-model-change ",
     SCORING, plan_has_judge},
    {" api-key-env header input-price cached-input-price output-price body-template reply-path ",
     FROM_ENDPOINT, has_server,
     "the model is sent no request; a judge's options start with --judge-"},
    {" extra-body max-tokens-field ", ASKING, NULL,
     "saved outputs were made with their own settings"},
    {" n-samples temperature top-p max-tokens reasoning-tokens seed ", ASKING, generates,
     "no text is generated: the outputs are saved, or the task reads log-probabilities"},
    /* A batch's results are ended at the stops of the dialect that asked for them. */
    {" stop ", ASKING | FROM_FILES, generates, "no text is generated"},
    {" api ", ASKING | FROM_FILES, NULL, "the model is sent no request"},
    {" window stride ", FROM_ENDPOINT, weighs_text, "only perplexity from an endpoint has windows"},
    {" prefix ", FROM_ENDPOINT, weighs, "no log-probabilities are asked for"},
    /* Beside a file, these say how its outputs were made, and so which board they share. */
    {" system num-fewshot ", ASKING | FROM_FILES, is_prompted, "no prompt is made"},
    {" permute ", ASKING | FROM_FILES, fills_prompts,
     "assay makes no prompt from the items' fields"},
};

static bool check_option(const char *name, unsigned modes, const GPtrArray *plans, GError **error) {
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    const char *why = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++) {
        if (!strstr(effects[i].options, word))
            continue;
        why = why ? why : effects[i].why;
        for (size_t k = 0; modes & effects[i].modes && k < plans->len; k++)
            if (!effects[i].holds || effects[i].holds(plans->pdata[k]))
                return true;
    }
    return !why || bad_input(error, "--%s has no effect here: %s. Leave it out", name, why);
}

/* A scorer's section may name its own endpoint, in place of these options. */
static bool check_judge_option(const char *name, const GPtrArray *plans, GError **error) {
    for (size_t k = 0; k < plans->len; k++) {
        const plan *each = plans->pdata[k];
        for (size_t i = 0; i < each->scheme->scorers->len; i++) {
            const struct scorer *scorer = scheme_scorer(each->scheme, i);
            if (scorer->is_marked && scorer->kind->asks_endpoint &&
                scorer_endpoint_heeds(&scorer->spec.section, &each->request->servers, name))
                return true;
        }
    }
    return bad_input(error, "--%s has no effect here: %s. Leave it out", name,
                     g_str_equal(name, "allow-key") ? "no scorer has an `api_key_env`"
                                                    : "the task's scorers say that for themselves");
}

static bool check_field_option(const struct option_spec *spec, unsigned modes,
                               const GPtrArray *plans, GError **error) {
    field_set field = TM_ROLE(spec->offset / sizeof(const char *));
    field_set of_items = ITEM_FIELDS | TM_ROLE(FIELD_ID) | TM_ROLE(TM_TEXT) | TM_ROLE(TM_VECTOR);
    if (!(field & of_items) && !(modes & FROM_FILES))
        return bad_input(error, "--%s has no effect here: no file of outputs is read", spec->name);
    for (size_t i = 0; i < plans->len; i++) {
        const plan *each = plans->pdata[i];
        /* A task shows its references, and asks about its choices and texts, whatever is scored. */
        field_set of_task = each->task->text ? of_items & ~TM_ROLE(TM_PAIR) : TM_ROLE(TM_GROUP);
        if (field & (each->scheme->fields | of_task) && is_own(each))
            return true;
    }
    return bad_input(error, "--%s has no effect here: none of the metrics reads that field",
                     spec->name);
}

/* A task's own settings are for its own metrics, so -m leaves them unchecked. */
bool check_task_settings(const plan *self, const GArray *given, GError **error) {
    const struct metric_settings *settings = &self->task->settings;
    const struct {
        const char *key, *option;
        bool is_set;
    } keys[] = {{"stem", "stem", settings->stem},
                {"positive", "positive", settings->positive},
                {"tokenizer", "tokenizer", settings->tokenizer},
                {"lowercase", "lowercase", settings->lowercase},
                {"ter_options", "ter-options", settings->ter_options},
                {"min_grade", "min-grade", !isnan(settings->min_grade)}};
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (plan *)self);
    for (size_t i = 0; self->task->metrics_place.path && i < G_N_ELEMENTS(keys); i++) {
        bool from_file = keys[i].is_set;
        for (size_t k = 0; k < given->len; k++)
            from_file &= !g_str_equal(g_array_index(given, struct option_value, k).spec->name,
                                      keys[i].option);
        if (from_file && !check_option(keys[i].option, ANY_MODE, alone, NULL))
            return bad_input(error,
                             "%s: `%s` has no effect on any of the task's metrics; remove it",
                             self->task->path, keys[i].key);
    }
    return true;
}

bool check_effect(const struct option_spec *spec, unsigned modes, const GPtrArray *plans,
                  GError **error) {
    for (const struct option_spec *each = field_option_specs; each->name; each++)
        if (each == spec)
            return check_field_option(spec, modes, plans, error);
    bool is_for_judge =
        g_str_has_prefix(spec->name, "judge-") || g_str_equal(spec->name, "allow-key");
    return check_option(spec->name, modes, plans, error) &&
           (!is_for_judge || check_judge_option(spec->name, plans, error));
}

bool check_effects(const GArray *given, unsigned modes, const GPtrArray *plans, GError **error) {
    for (size_t i = 0; i < given->len; i++)
        if (!check_effect(g_array_index(given, struct option_value, i).spec, modes, plans, error))
            return false;
    for (size_t i = 0; i < plans->len; i++)
        if (!check_task_settings(plans->pdata[i], given, error))
            return false;
    return true;
}
