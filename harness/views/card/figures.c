#include "views/card/figures.h"

#include "base/terminal.h"
#include "store/signature.h"
#include "store/summary.h"
#include "views/board/board.h"

#include <math.h>

/* The library's metric behind whatever name the board's has; NULL for one that it no longer has. */
static const tm_metric *metric_of(const json_t *board) {
    if (g_str_has_prefix(json_text_at(board, "task"), LM_EVAL_PREFIX) &&
        g_regex_match_simple("^(acc|acc_norm|exact_match)(\\.|$)", json_text_at(board, "metric"), 0,
                             0))
        return tm_metric_find("accuracy", NULL); /* that tool's marks come as plain numbers */
    g_autofree char *name = signature_value(json_text_at(board, "signature"), "metric");
    return name ? tm_metric_find(name, NULL) : NULL;
}

bool is_in_percent(const json_t *board) {
    const tm_metric *metric = metric_of(board);
    return metric && g_str_equal(metric->range, "0 to 1");
}

/* New. Rounding never makes a share that is neither none nor all look like one of those. */
static char *format_figure(double value, bool in_percent) {
    if (in_percent && value > 0 && value < 0.0005)
        return g_strdup("<0.1");
    if (in_percent && value < 1 && value >= 0.9995)
        return g_strdup(">99.9");
    return in_percent ? g_strdup_printf("%.1f", 100 * value) : format_score(value);
}

json_t *figure_cell(const json_t *estimate, bool in_percent) {
    const double value = number_or_nan(json_at(estimate, "value"));
    if (isnan(value))
        return json_pack("{ss}", "text", "undefined");
    const double low = number_or_nan(json_at(estimate, "ci95.0"));
    const double high = number_or_nan(json_at(estimate, "ci95.1"));
    g_autofree char *text = format_figure(value, in_percent);
    g_autofree char *from = in_percent ? g_strdup_printf("%.1f", 100 * low) : format_score(low);
    g_autofree char *to = in_percent ? g_strdup_printf("%.1f", 100 * high) : format_score(high);
    json_t *interval =
        isnan(low + high) ? NULL : json_sprintf("%s%s%s", from, low < 0 ? " to " : "–", to);
    return json_pack("{ss so* sf}", "text", text, "small", interval, "value", value);
}

static bool counts_right_answers(const tm_metric *metric) {
    return metric->passes_or_fails || metric->counts_samples ||
           g_strv_contains(
               (const char *[]){"accuracy", "acc_norm", "success_rate", "share_correct", NULL},
               metric->pattern);
}

bool can_average(const json_t *boards) {
    g_autoptr(json_t) by_items = json_object();
    bool right_answers = true, one_metric = true;
    size_t i;
    const json_t *board;
    json_array_foreach (boards, i, board) {
        if (!is_in_percent(board) || !json_is_false(json_at(board, "lower_is_better")))
            return false;
        right_answers &= counts_right_answers(metric_of(board));
        one_metric &= json_equal(json_at(board, "metric"), json_at(boards, "0.metric"));
        const json_t *earlier = json_object_get(by_items, json_text_at(board, "setup.items"));
        if (earlier && !share_a_weight(board, earlier))
            return false;
        json_object_set(by_items, json_text_at(board, "setup.items"), (json_t *)board);
    }
    return (right_answers || one_metric) && json_object_size(by_items) > 1;
}

/* A score, and how far its interval reaches on each side. */
struct reach {
    double value, below, above;
};

/* The mean of the boards that share this one's weight. Their scores are on the same items, and may
 * err together, so the sides are averaged too. */
static struct reach reach_of_task(const json_t *board, const json_t *boards, const char *model) {
    const double weight = board_weight(board, boards);
    struct reach mean = {0};
    size_t i;
    const json_t *other;
    json_array_foreach (boards, i, other) {
        if (!share_a_weight(board, other))
            continue;
        const json_t *entry = json_list_find(json_at(other, "entries"), "model", model);
        const double value = number_or_nan(json_at(entry, "value"));
        mean.value += weight * value;
        mean.below += weight * (value - number_or_nan(json_at(entry, "ci95.0")));
        mean.above += weight * (number_or_nan(json_at(entry, "ci95.1")) - value);
    }
    return mean;
}

/* Each side of the interval is the root of the summed squares of the tasks' sides (Zou and Donner's
 * MOVER), which stays right near 0 and 1, where a standard error is too small. */
json_t *average_of(const json_t *boards, const char *model) {
    double sum = 0, below = 0, above = 0, tasks = 0;
    size_t i;
    const json_t *board;
    json_array_foreach (boards, i, board) {
        const double weight = board_weight(board, boards);
        const struct reach task = reach_of_task(board, boards, model);
        sum += weight * task.value;
        below += weight * task.below * task.below;
        above += weight * task.above * task.above;
        tasks += weight;
    }
    return json_pack("{so so}", "value", json_finite(sum / tasks), "ci95",
                     json_interval((sum - sqrt(below)) / tasks, (sum + sqrt(above)) / tasks));
}
