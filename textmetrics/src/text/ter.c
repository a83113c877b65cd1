/* Translation edit rate, as sacreBLEU computes it: the fewest edits to any one reference, over the
 * references' mean length. */
#include "text/rows.h"

#include "text/match/shifts.h"
#include "text/tokens/bleu_words.h"
#include "text/tokens/census.h"
#include "text/tokens/intern.h"

#include <math.h>

/* ---- Settings -------------------------------------------------------------------------------- */

enum { CASE_SENSITIVE = 1, NORMALIZED = 2, NO_PUNCT = 4, ASIAN_SUPPORT = 8, UNKNOWN = 16 };

static unsigned option_named(tm_text name) {
    static const char *const names[] = {"case_sensitive", "normalized", "no_punct",
                                        "asian_support"};
    size_t index = 0;
    while (index < TM_COUNT(names) &&
           !tm_same_text(name, (tm_text){names[index], strlen(names[index])}))
        index++;
    return 1U << index;
}

static unsigned options_of(const tm_settings *settings) {
    static const char separators[] = ", \n";
    unsigned options = 0;
    for (const char *at = settings->ter_options; at && *(at += strspn(at, separators));) {
        tm_text name = {at, strcspn(at, separators)};
        options |= option_named(name);
        at += name.size;
    }
    return options;
}

/* sacreBLEU would take a Chinese sentence for one word, unless told otherwise. */
static bool chooses_by_row(const tm_settings *settings) {
    return !settings->compat && !(options_of(settings) & ASIAN_SUPPORT);
}

static bool setup(tm_instance *metric, tm_error *error) {
    unsigned options = options_of(metric->settings);
    if (options & UNKNOWN)
        return tm_fail(
            error, TM_ERROR_METRIC,
            "TER's options are case_sensitive, normalized, no_punct and asian_support, not '%.64s'",
            metric->settings->ter_options);
    if (options & ASIAN_SUPPORT && !(options & (NORMALIZED | NO_PUNCT)))
        return tm_fail(error, TM_ERROR_METRIC,
                       "TER's asian_support has no effect alone; add normalized, which parts the "
                       "characters, or no_punct");
    metric->chooses_by_row = chooses_by_row(metric->settings);
    return true;
}

/* The variant is a tm_script. */
static bool choose(tm_slice *slice, const tm_settings *settings, unsigned *variant) {
    const tm_text *references = tm_slice_references(slice);
    if (references && chooses_by_row(settings))
        *variant = tm_script_of(references, tm_row_size(slice, TM_REFERENCE, 0));
    return references;
}

static tm_tercom_rules rules_for(unsigned options, unsigned script) {
    return (tm_tercom_rules){options & NORMALIZED || script == TM_CHINESE, options & NO_PUNCT,
                             options & ASIAN_SUPPORT || script == TM_CHINESE ||
                                 script == TM_OTHER_UNSPACED};
}

static void sign(const tm_instance *metric, tm_signature *signature) {
    unsigned options = options_of(metric->settings), script = metric->variant;
    tm_tercom_rules rules = rules_for(options, script);
    tm_sign_text(metric, signature);
    tm_sign(signature, "tok",
            script == TM_MIXED_VARIANTS   ? "by-row"
            : script == TM_OTHER_UNSPACED ? "char"
                                          : "tercom");
    tm_sign_case(!(options & CASE_SENSITIVE), signature);
    tm_sign(signature, "norm", rules.normalized ? "yes" : "no");
    tm_sign(signature, "punct", rules.no_punct ? "no" : "yes");
    tm_sign(signature, "asian", rules.asian_support ? "yes" : "no");
}

/* ---- One row --------------------------------------------------------------------------------- */

static bool tokenize(const tm_text_row *row, unsigned options, tm_script script,
                     tm_symbols *symbols) {
    tm_workspace *workspace = row->workspace;
    tm_tercom_rules rules = rules_for(options, script);
    if (!(options & CASE_SENSITIVE) && !tm_lower_row(row))
        return false;
    if (script == TM_OTHER_UNSPACED) {
        for (size_t i = 0; rules.no_punct && i < row->text_count; i++)
            if (!tm_drop_tercom_marks(&workspace->row, &row->texts[i], rules.asian_support))
                return false;
        return tm_intern_characters(workspace, row->texts, row->text_count, TM_DROP_SPACES,
                                    symbols);
    }
    tm_words *words = TM_NEW(&workspace->row, tm_words, row->text_count);
    for (size_t i = 0; words && i < row->text_count; i++)
        if (!tm_tercom_words(workspace, row->texts[i], rules, i > 0, &words[i]))
            return false;
    return words && tm_intern_words(workspace, words, row->text_count, symbols);
}

static bool measure_row(const tm_text_row *row) {
    const tm_instance *metric = row->requests[0].metric;
    const unsigned *options = row->context;
    tm_script script =
        metric->chooses_by_row ? tm_script_of(row->texts + 1, row->text_count - 1) : TM_SPACED;
    row->slice->variants |= 1U << script;
    tm_symbols words;
    if (!tm_check_characters(row, metric) || !tokenize(row, *options, script, &words) ||
        !tm_check_words(row, metric, &words))
        return false;
    size_t fewest = SIZE_MAX, lengths = 0, counted = 0;
    for (size_t i = 0; i < words.reference_count; i++) {
        size_t edits;
        /* A blank that fills the place of a missing reference would shorten the mean. */
        if (words.references[i].count == 0 && !row->compat)
            continue;
        if (!tm_edits_with_shifts(row->workspace, words.prediction, words.references[i], &edits))
            return false;
        fewest = tm_min(fewest, edits);
        lengths += words.references[i].count;
        counted++;
    }
    double *stats = tm_row_stats(row, &row->requests[0]);
    stats[0] = (double)(counted ? fewest : words.prediction.count);
    stats[1] = tm_share(lengths, counted);
    return true;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    unsigned options = options_of(slice->settings);
    return tm_measure_rows(slice, requests, count, measure_row, &options);
}

/* Against references with no words, any edit makes it 100. */
static double edit_rate(const tm_instance *metric, const double *sums, double items) {
    (void)metric, (void)items;
    return 100 * (sums[1] > 0 ? sums[0] / sums[1] : sums[0] > 0);
}

static const tm_descriptor metrics[] = {
    {.info =
         TM_TEXT_INFO("ter", "translation",
                      "Translation edit rate: edits of words and moves of phrases, per 100 words",
                      "0 or more", .lower_is_better = true),
     .high = INFINITY,
     .worst = TM_WORST_MEASURED,
     TM_STATS("edits", "reference_length"),
     .value = edit_rate,
     .sign = sign},
};

const tm_family tm_ter_family = {metrics,           TM_COUNT(metrics), measure,
                                 tm_free_workspace, .setup = setup,    .choose = choose};
