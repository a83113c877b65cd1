#include "views/report/content.h"

#include "base/parallel.h"
#include "base/terminal.h"
#include "views/display.h"
#include "views/report/details.h"
#include "views/report/pass_curve.h"
#include "views/report/item_choice.h"
#include "store/summary.h"

enum { ITEM_BYTES = 12000000 }; /* shared among the boards */

/* ---- Each run ------------------------------------------------------------------------------- */

struct reading {
    json_t *entries;
    samples **runs;
    GError **errors;
};

static json_t *count_outcomes(const samples *run) {
    json_t *counts = json_object();
    for (size_t line = 0; run && line < run->outcomes->len; line++) {
        const char *outcome = run->outcomes->pdata[line];
        json_t *count = json_object_get(counts, outcome);
        if (count)
            json_integer_set(count, json_integer_value(count) + 1);
        else
            json_object_set_new(counts, outcome, json_integer(1));
    }
    return counts;
}

static void read_run(void *context, size_t index) {
    const struct reading *reading = context;
    json_t *entry = json_array_get(reading->entries, index);
    GError **error = &reading->errors[index];
    g_autoptr(json_t) summary = stored_summary(json_text_at(entry, "run_dir"), error);
    if (summary)
        reading->runs[index] = samples_read(summary, json_text_at(summary, "metric"), error);
    g_autofree char *notes = format_notes(entry);
    json_object_update_new(entry, summary_details(summary));
    json_object_update_new(entry, json_pack("{ss so* sb}", "notes", notes, "pass_curve",
                                            pass_curve(summary, reading->runs[index]), "code",
                                            json_at(summary, "verdicts") != NULL));
}

/* ---- Each board ----------------------------------------------------------------------------- */

static json_t *lower_is_better_in(const json_t *entries) {
    json_t *names = json_array();
    size_t i;
    const json_t *entry, *score;
    const char *name;
    json_array_foreach (entries, i, entry)
        json_object_foreach (json_at(entry, "metrics"), name, score)
            if (metric_direction(name) < 0)
                json_array_append_new(names, json_string(name));
    return names;
}

/* One run's ROUGE can be all zeros; only when every run's scores are 0 or 1 are they verdicts. */
static void add_samples(json_t *content, const struct board_samples *board, size_t budget) {
    bool pass_or_fail = true;
    for (size_t i = 0; i < board->count; i++)
        pass_or_fail &= !board->runs[i] || samples_are_pass_or_fail(board->runs[i]);
    for (size_t i = 0; i < board->count; i++) {
        if (board->runs[i] && pass_or_fail)
            samples_judge_by_scores(board->runs[i]);
        json_object_set_new(json_array_get(json_at(content, "entries"), i), "outcomes",
                            count_outcomes(board->runs[i]));
    }
    if (board->first)
        json_object_update_new(content, json_pack("{ss? so}", "item_metric", board->first->metric,
                                                  "items", select_items(board, budget)));
}

static void describe_board(json_t *content, size_t budget) {
    json_t *entries = json_at(content, "entries");
    const size_t count = json_array_size(entries);
    g_autofree samples **runs = g_new0(samples *, count);
    g_autofree GError **errors = g_new0(GError *, count);
    parallel_for(count, read_run, &(struct reading){entries, runs, errors});
    struct board_samples board = {runs, count};
    for (size_t i = 0; i < count; i++) {
        if (errors[i])
            warn("the report lacks one run's items: %s", errors[i]->message);
        g_clear_error(&errors[i]);
        board.first = board.first ? board.first : runs[i];
    }
    json_object_set_new(content, "lower_is_better_in", lower_is_better_in(entries));
    add_samples(content, &board, budget);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&runs[i], samples_free);
}

json_t *report_content(const json_t *leaderboard) {
    json_t *content = json_deep_copy(leaderboard), *board;
    const json_t *boards = json_at(content, "boards");
    size_t i;
    json_array_foreach (boards, i, board)
        describe_board(board, ITEM_BYTES / json_array_size(boards));
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%F");
    json_object_update_new(content, json_pack("{ss ss}", "version", tm_version(), "date", date));
    return content;
}
