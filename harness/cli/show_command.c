#include "base/terminal.h"
#include "cli/shared_options.h"
#include "store/run_folder.h"
#include "store/sample_index.h"
#include "store/summary.h"

#include <math.h>
#include <stdint.h>

/* How much is shown without --limit and --full. */
enum { USUAL_ITEMS = 10, USUAL_SAMPLES = 3, USUAL_CHARACTERS = 1200 };

struct show_options {
    const char *metric, *verdict;
    GPtrArray *ids;
    size_t limit;
    bool best, full;
    struct results_options results;
    struct output_options output;
};

#define SHOW(member) offsetof(struct show_options, member)
static const struct option_spec show_option_specs[] = {
    {"metric", 'm', OPTION_TEXT, SHOW(metric), "NAME",
     "order the items by this metric (default: the run's first)"},
    {"best", 0, OPTION_FLAG, SHOW(best), NULL, "show the best items first, not the worst"},
    {"verdict", 0, OPTION_TEXT, SHOW(verdict), "NAME",
     "only samples that ended so: passed, wrong (any that did not pass), failed, timed_out, "
     "truncated, unparsed, empty, error, ..."},
    {"id", 0, OPTION_EACH, SHOW(ids), "ID", "only this item; may be repeated"},
    {"limit", 0, OPTION_COUNT, SHOW(limit), "N", "show N items (default: 10)", .min = 1},
    {"full", 0, OPTION_FLAG, SHOW(full), NULL, "show every sample, and long texts whole"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", show_option_specs, 0},
    {"Results", results_option_specs, SHOW(results)},
    {"Output", output_option_specs, SHOW(output)},
    {0},
};

struct show {
    const struct show_options *options;
    const json_t *summary;
    const samples *run;
    double sign; /* items come in ascending order of sign * score */
};

/* ---- Choosing items ------------------------------------------------------------------------- */

static bool is_wanted(const struct show *show, size_t line) {
    const char *wanted = show->options->verdict, *outcome = show->run->outcomes->pdata[line];
    if (wanted && g_str_equal(wanted, "wrong"))
        return !g_str_equal(outcome, "passed") && !g_str_equal(outcome, "scored");
    return !wanted || g_str_equal(wanted, outcome);
}

static size_t wanted_samples(const struct show *show, size_t index) {
    const struct sample_item *item = samples_item(show->run, index);
    size_t count = 0;
    for (size_t line = item->first; line < item->first + item->count; line++)
        count += is_wanted(show, line);
    return count;
}

/* An item with no score counts as the worst. */
static int by_score(const void *left, const void *right, void *context) {
    const struct show *show = context;
    const double a = samples_item(show->run, *(const size_t *)left)->score;
    const double b = samples_item(show->run, *(const size_t *)right)->score;
    if (isnan(a) || isnan(b))
        return ((bool)isnan(b) - (bool)isnan(a)) * (show->options->best ? -1 : 1);
    return (show->sign * a > show->sign * b) - (show->sign * a < show->sign * b);
}

static GArray *choose_items(const struct show *show, GError **error) {
    const GPtrArray *ids = show->options->ids;
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < (ids->len ? ids->len : show->run->ids->len); i++) {
        guint found = i;
        if (ids->len &&
            !g_ptr_array_find_with_equal_func(show->run->ids, ids->pdata[i], g_str_equal, &found)) {
            bad_input(error, "%s has no item with the id '%s'",
                      json_text_at(show->summary, "run_dir"), (const char *)ids->pdata[i]);
            return NULL;
        }
        const size_t index = found;
        if (wanted_samples(show, index) > 0)
            g_array_append_val(chosen, index);
    }
    g_array_sort_with_data(chosen, by_score, (void *)show);
    return g_steal_pointer(&chosen);
}

/* A verdict that no sample has is no mistake, but a name that is no verdict is. */
static bool check_verdict(const struct show *show, GError **error) {
    const char *wanted = show->options->verdict;
    g_autoptr(json_t) known =
        json_pack("{sn sn sn sn sn}", "passed", "wrong", "failed", "timed_out", "compile_error");
    json_object_update(known, json_at(show->summary, "counts"));
    json_object_del(known, "ok");
    for (size_t line = 0; wanted && line < show->run->outcomes->len; line++)
        json_object_set_new(known, show->run->outcomes->pdata[line], json_null());
    g_autofree const char **names = json_keys(known);
    return !wanted || json_object_get(known, wanted) ||
           fail_unknown(error, "verdict", wanted, names);
}

/* ---- Printing ------------------------------------------------------------------------------- */

static void print_field(const struct show *show, const char *label, const json_t *cell) {
    g_autofree char *whole = sample_text(cell);
    if (!whole)
        return;
    g_autofree char *text = shorten(whole, show->options->full ? SIZE_MAX : USUAL_CHARACTERS);
    g_autofree char *indented = g_strconcat("  ", label, NULL);
    g_auto(GStrv) lines = g_strsplit(*g_strchomp(text) ? text : "(empty)", "\n", -1);
    for (char **line = lines; *line; line++)
        say("%*s%s\n", **line || line == lines ? -13 : 0, line == lines ? indented : "", *line);
}

static void print_item_heading(const struct show *show, size_t index, const json_t *sample) {
    say("\n== %s", (const char *)show->run->ids->pdata[index]);
    const char *name;
    const json_t *score;
    json_object_foreach (json_at(sample, "scores"), name, score) {
        g_autofree char *text = format_score(number_or_nan(score));
        if (summary_score(show->summary, name))
            say("  %s %s", name, text);
    }
    say("\n");
    print_field(show, "group", json_at(sample, "group"));
    print_field(show, "prompt", json_at(sample, "prompt"));
    g_autoptr(json_t) references = sample_references(sample);
    for (size_t i = 0; i < json_array_size(references); i++)
        print_field(show, "reference", json_array_get(references, i));
}

/* New: the parts of the item's score, such as precision and recall, or NULL. */
static json_t *score_parts(const struct show *show, const json_t *sample) {
    g_autofree char *prefix = g_strconcat(show->run->metric, "_", NULL);
    g_autoptr(GString) parts = g_string_new(NULL);
    const char *name;
    const json_t *score;
    json_object_foreach (json_at(sample, "scores"), name, score) {
        g_autofree char *text = format_score(number_or_nan(score));
        if (prefix && g_str_has_prefix(name, prefix) && !summary_score(show->summary, name))
            g_string_append_printf(parts, "%s%s %s", parts->len ? ", " : "", name + strlen(prefix),
                                   text);
    }
    return parts->len ? json_string(parts->str) : NULL;
}

static void print_sample(const struct show *show, const json_t *sample, bool numbered) {
    const bool judged = !g_str_equal(json_text_at(sample, "outcome"), "scored");
    g_autoptr(json_t) parts = numbered ? NULL : score_parts(show, sample);
    if (numbered)
        say("  -- sample %lld\n", json_integer_value(json_at(sample, "sample")));
    print_field(show, "output", json_at(sample, "output"));
    print_field(show, "answer", json_at(sample, "answer"));
    print_field(show, "choices", json_at(sample, "loglikelihoods"));
    print_field(show, "verdict", judged ? json_at(sample, "outcome") : NULL);
    print_field(show, "why", json_at(sample, "detail") ? json_at(sample, "detail") : parts);
}

static bool print_item(const struct show *show, size_t index, GError **error) {
    const struct sample_item *item = samples_item(show->run, index);
    const bool json = show->options->output.json;
    const size_t wanted = wanted_samples(show, index);
    const size_t limit = json || show->options->full ? wanted : MIN(wanted, USUAL_SAMPLES);
    for (size_t line = item->first, shown = 0; shown < limit; line++) {
        if (!is_wanted(show, line))
            continue;
        g_autoptr(json_t) sample = samples_get(show->run, line, error);
        if (!sample)
            return false;
        if (shown++ == 0 && !json)
            print_item_heading(show, index, sample);
        if (json)
            json_print_line(sample);
        else
            print_sample(show, sample, item->count > 1);
    }
    if (limit < wanted)
        say("  -- and %zu more; --full shows them\n", wanted - limit);
    return true;
}

static void print_heading(const struct show *show, size_t shown, size_t chosen) {
    say("%s / %s: %zu of %zu item%s", json_text_at(show->summary, "task"),
        json_text_at(show->summary, "model"), shown, chosen, PLURAL(chosen));
    if (show->options->verdict)
        say(" with the verdict %s", show->options->verdict);
    if (show->run->metric && shown > 1)
        say(", %s %s first", show->options->best ? "best" : "worst", show->run->metric);
    say("\n");
}

static bool show_items(const struct show *show, GError **error) {
    const struct show_options *options = show->options;
    g_autoptr(GArray) chosen = check_verdict(show, error) ? choose_items(show, error) : NULL;
    if (!chosen)
        return false;
    const size_t usual = MAX(USUAL_ITEMS, options->ids->len);
    const size_t shown = MIN(chosen->len, options->limit ? options->limit : usual);
    if (!options->output.json)
        print_heading(show, shown, chosen->len);
    for (size_t i = 0; i < shown; i++)
        if (!print_item(show, g_array_index(chosen, size_t, i), error))
            return false;
    return true;
}

static bool run_show(void *context, const GPtrArray *words, GError **error) {
    const struct show_options *options = context;
    if (words->len != 1)
        return bad_input(error, "show takes one run: a run folder or TASK/NAME");
    g_autofree char *folder =
        run_resolve(results_folder(&options->results), words->pdata[0], error);
    g_autoptr(json_t) summary = folder ? stored_summary(folder, error) : NULL;
    if (!summary)
        return false;
    const char *metric = options->metric ? options->metric : json_text_at(summary, "metric");
    g_autoptr(samples) run = summary_require_metric(summary, metric, error)
                                 ? samples_read(summary, metric, error)
                                 : NULL;
    if (!run)
        return false;
    if (options->metric && g_strcmp0(run->metric, metric) != 0)
        return bad_input(error, "%s gives no score to a single item; choose another metric",
                         metric);
    if (samples_are_pass_or_fail(run))
        samples_judge_by_scores(run);
    const double sign = run->metric ? metric_direction(run->metric) : 1;
    return show_items(&(struct show){options, summary, run, options->best ? -sign : sign}, error);
}

const struct command show_command = {
    .name = "show",
    .summary = "print a run's items, worst first, with why each scored so",
    .usage = "show RUN",
    .description =
        "Prints each item's prompt, reference, output, extracted answer and verdict. RUN is a run\n"
        "folder, or TASK/NAME for that name's latest complete run. --json prints a line for each\n"
        "sample.",
    .examples = "assay show gsm8k/my-model\n"
                "assay show humaneval/my-model --verdict timed_out\n"
                "assay show humaneval/my-model --id HumanEval/32 --full",
    .groups = groups,
    .options_size = sizeof(struct show_options),
    .run = run_show,
};
