#include "table.h"

#include "metrics/families.h"
#include "text/rows.h"
#include "text/unicode.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the order that they are listed. */
static const tm_family *const families[] = {
    &tm_rouge_family,         &tm_edit_family,      &tm_bleu_family,    &tm_chrf_family,
    &tm_ter_family,           &tm_wording_family,   &tm_variety_family, &tm_short_answer_family,
    &tm_math_family,          &tm_answer_family,    &tm_sample_family,  &tm_perplexity_family,
    &tm_judge_family,         &tm_attempt_family,   &tm_ranking_family, &tm_classification_family,
    &tm_baseline_family,      &tm_curve_family,     &tm_loss_family,    &tm_ratio_family,
    &tm_selection_gap_family, &tm_error_gap_family, &tm_flip_family,    &tm_regression_family,
    &tm_impurity_family,      &tm_gain_family,      &tm_emd_family,     &tm_vector_family,
    &tm_cluster_family,
};

enum { MAX_PARAMETER_DIGITS = 9 };

const char *tm_role_name(tm_role role) {
    static const char *const names[TM_ROLE_COUNT] = {
        [TM_PREDICTION] = "prediction",
        [TM_REFERENCE] = "reference",
        [TM_SCORE] = "score",
        [TM_GROUP] = "group",
        [TM_PAIR] = "pair",
        [TM_VERDICT] = "verdict",
        [TM_TEXT] = "text",
        [TM_LOGPROBS] = "logprobs",
        [TM_CHOICES] = "choices",
        [TM_LOGLIKELIHOODS] = "loglikelihoods",
        [TM_RETRIEVED] = "retrieved",
        [TM_RELEVANT] = "relevant",
        [TM_RELEVANCE] = "relevance",
        [TM_VECTOR] = "vector",
        [TM_SOURCE] = "source",
    };
    return role < TM_ROLE_COUNT ? names[role] : NULL;
}

const tm_metric *tm_metric_at(size_t index) {
    for (size_t i = 0; i < TM_COUNT(families); index -= families[i++]->count)
        if (index < families[i]->count)
            return &families[i]->metrics[index].info;
    return NULL;
}

static char plain_letter(char c) {
    if (c == '-')
        return '_';
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static bool is_letter(char c) {
    return plain_letter(c) >= 'a' && plain_letter(c) <= 'z';
}

/* The slips that people often make cost little. Any other change tends to make another word. */
enum { COMMON_SLIP = 1, RARE_SLIP = 2 };

static int cost_of_change(char typed, char meant) {
    static const char keyboard[] = "qwertyuiop asdfghjkl zxcvbnm";
    typed = plain_letter(typed);
    meant = plain_letter(meant);
    if (typed == meant)
        return 0;
    const char *key = strchr(keyboard, typed);
    bool is_beside = key && (key[1] == meant || (key > keyboard && key[-1] == meant));
    bool are_vowels = strchr("aeiou", typed) && strchr("aeiou", meant);
    bool are_marks = strchr("_@^:. ", typed) && strchr("_@^:. ", meant);
    return is_beside || are_vowels || are_marks ? COMMON_SLIP : RARE_SLIP;
}

/* A letter typed twice, a plural, and a stray digit or mark are common. "@05" is as good as "@5".
 */
static int cost_of_extra(const char *name, size_t at) {
    if (name[at] == '0' && at > 0 && name[at - 1] == '@')
        return 0;
    bool is_common = !is_letter(name[at]) || (at > 0 && name[at - 1] == name[at]) ||
                     (name[at] == 's' && !is_letter(name[at + 1]));
    return is_common ? COMMON_SLIP : RARE_SLIP;
}

static int lesser(int a, int b) {
    return a < b ? a : b;
}

/* The cost of the extra, missing, changed and swapped characters in `a`, if `b` was meant. Both are
 * shorter than TM_NAME_SIZE. */
static size_t typing_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[TM_NAME_SIZE][TM_NAME_SIZE];
    for (size_t j = 0; j <= b_size; j++)
        cost[0][j] = (uint8_t)(j * COMMON_SLIP);
    for (size_t i = 1; i <= a_size; i++) {
        int extra = cost_of_extra(a, i - 1);
        cost[i][0] = (uint8_t)(cost[i - 1][0] + extra);
        for (size_t j = 1; j <= b_size; j++) {
            int best = lesser(cost[i - 1][j - 1] + cost_of_change(a[i - 1], b[j - 1]),
                              lesser(cost[i - 1][j] + extra, cost[i][j - 1] + COMMON_SLIP));
            if (i > 1 && j > 1 && plain_letter(a[i - 1]) == plain_letter(b[j - 2]) &&
                plain_letter(a[i - 2]) == plain_letter(b[j - 1]))
                best = lesser(best, cost[i - 2][j - 2] + COMMON_SLIP);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_size][b_size];
}

/* SIZE_MAX when the names are too far apart for one to be a slip for the other. Only letters earn
 * leeway, since a shared "@10" or "--" is no likeness. */
static size_t slip_size(const char *name, const char *candidate) {
    size_t size = strlen(name);
    size_t candidate_size = strlen(candidate);
    if (size >= TM_NAME_SIZE || candidate_size >= TM_NAME_SIZE)
        return SIZE_MAX;
    size_t letters = 0;
    for (size_t i = 0; i < size; i++)
        letters += is_letter(name[i]);
    size_t leeway = letters < 5 ? letters / 3 : letters / 2;
    size_t distance = typing_distance(name, size, candidate, candidate_size);
    bool is_start = letters >= 3 && strncmp(name, candidate, size) == 0;
    return is_start || distance <= leeway ? distance : SIZE_MAX;
}

size_t tm_nearest_name(const char *name, const char *const *candidates, size_t count) {
    size_t nearest = count;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t slip = slip_size(name, candidates[i]);
        if (slip < least) {
            least = slip;
            nearest = i;
        }
    }
    return nearest;
}

/* A pattern as it might have been meant: with the number that `name` ends in, if it has one. */
static void fill_pattern(const char *pattern, const char *name, char filled[TM_NAME_SIZE]) {
    const char *number = name + strlen(name);
    while (number > name && number[-1] >= '0' && number[-1] <= '9')
        number--;
    const char *hole = strchr(pattern, '<');
    if (hole && *number)
        snprintf(filled, TM_NAME_SIZE, "%.*s%lu", (int)(hole - pattern), pattern,
                 strtoul(number, NULL, 10));
    else
        snprintf(filled, TM_NAME_SIZE, "%s", pattern);
}

/* What other tools call a metric, where no slip of the fingers leads to ours. */
static const char *usual_name_hint(const char *name) {
    static const struct {
        const char *name, *hint;
    } hints[] = {
        {"rouge", "write rouge1, rouge2, rougeL or rougeLsum"},
        {"sacrebleu", "write bleu, which is sacreBLEU's"},
        {"spbleu", "write bleu, with the tokenizer none, on texts that SentencePiece has cut"},
        {"squad", "write squad_em and squad_f1"},
        {"squad_v2", "write squad_em and squad_f1, with an empty reference for no answer"},
        {"code_eval", "write pass@1, on verdicts or in a task with tests"},
        {"competition_math", "write math_match"},
        {"matthews_correlation", "write mcc"},
        {"pearsonr", "pearson_r2 is its square"},
        {"r_squared", "write r2, or pearson_r2 for the squared correlation"},
        {"bertscore", "it needs a model, so a task calls it as a Python scorer"},
        {"meteor", "it needs WordNet, so a task calls it as a Python scorer"},
    };
    for (size_t i = 0; i < TM_COUNT(hints); i++)
        if (tm_same_but_for_case((tm_text){name, strlen(name)},
                                 (tm_text){hints[i].name, strlen(hints[i].name)}))
            return hints[i].hint;
    return NULL;
}

static void report_unknown(const char *name, tm_error *error) {
    const char *hint = usual_name_hint(name);
    if (hint) {
        tm_fail(error, TM_ERROR_METRIC, "unknown metric '%s'; %s", name, hint);
        return;
    }
    char nearest[TM_NAME_SIZE] = "";
    size_t least = SIZE_MAX;
    const tm_metric *metric;
    for (size_t i = 0; (metric = tm_metric_at(i)); i++) {
        char candidate[TM_NAME_SIZE];
        fill_pattern(metric->pattern, name, candidate);
        size_t slip = slip_size(name, candidate);
        if (slip < least) {
            least = slip;
            memcpy(nearest, candidate, sizeof nearest);
        }
    }
    if (slip_size(name, "group_mean") < least)
        tm_fail(error, TM_ERROR_METRIC,
                "'%s' is no metric; to average groups, start a metric's name with " TM_GROUP_MEAN
                ", as in " TM_GROUP_MEAN "accuracy",
                name);
    else if (strcmp(name, nearest) == 0 && *name)
        tm_fail(error, TM_ERROR_METRIC, "put a number in place of the <...> of '%s'", name);
    else if (*nearest)
        tm_fail(error, TM_ERROR_METRIC, "unknown metric '%s'; did you mean '%s'?", name, nearest);
    else
        tm_fail(error, TM_ERROR_METRIC, "unknown metric '%.64s'", name);
}

static bool matches(const char *pattern, const char *name, unsigned *parameter) {
    while (*pattern && *pattern != '<' && *pattern == *name)
        pattern++, name++;
    *parameter = 0;
    if (*pattern != '<')
        return !*pattern && !*name;
    size_t digits = strspn(name, "0123456789");
    if (digits == 0 || digits > MAX_PARAMETER_DIGITS || name[digits] || (*name == '0' && name[1]))
        return false;
    *parameter = (unsigned)strtoul(name, NULL, 10);
    return true;
}

static bool check_parameter(const char *name, const tm_instance *metric, tm_error *error) {
    const tm_descriptor *descriptor = metric->descriptor;
    if (metric->parameter >= descriptor->min_parameter &&
        metric->parameter <= descriptor->max_parameter)
        return true;
    return tm_fail(error, TM_ERROR_METRIC, "'%s' is out of range: %s takes %u to %u", name,
                   descriptor->info.pattern, descriptor->min_parameter, descriptor->max_parameter);
}

const tm_family *tm_table_find(const char *name, tm_instance *metric, tm_error *error) {
    for (size_t i = 0; i < TM_COUNT(families); i++)
        for (size_t j = 0; j < families[i]->count; j++) {
            metric->descriptor = &families[i]->metrics[j];
            if (matches(metric->descriptor->info.pattern, name, &metric->parameter))
                return check_parameter(name, metric, error) ? families[i] : NULL;
        }
    /* Finding the nearest name is slow, and callers that only ask have no use for it. */
    if (error)
        report_unknown(name, error);
    return NULL;
}

const char *tm_without_group_mean(const char *name) {
    size_t size = strlen(TM_GROUP_MEAN);
    return strncmp(name, TM_GROUP_MEAN, size) == 0 ? name + size : name;
}

const char *tm_split_name(const char *name, char marker[TM_NAME_SIZE]) {
    const char *colon = strchr(name, ':');
    size_t size = colon ? (size_t)(colon - name) : 0;
    size = size < TM_NAME_SIZE ? size : TM_NAME_SIZE - 1;
    memcpy(marker, name, size);
    marker[size] = '\0';
    return colon ? colon + 1 : name;
}

bool tm_check_marked(const char *name, const tm_instance *metric, tm_error *error) {
    return metric->descriptor->reduce || tm_fail(error, TM_ERROR_METRIC,
                                                 "'%.80s': only a metric over samples, such as "
                                                 "pass@k, avg@k or maj@k, can follow a colon",
                                                 name);
}

const tm_metric *tm_metric_find(const char *name, tm_error *error) {
    tm_instance metric;
    char marker[TM_NAME_SIZE];
    name = tm_without_group_mean(name);
    const char *own = tm_split_name(name, marker);
    if (!tm_table_find(own != name ? marker : name, &metric, error))
        return NULL;
    const tm_metric *found = &metric.descriptor->info;
    return own == name ||
                   (tm_table_find(own, &metric, error) && tm_check_marked(name, &metric, error))
               ? found
               : NULL;
}
