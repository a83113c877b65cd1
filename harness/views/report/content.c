#include "views/report/report.h"

#include "base/parallel.h"
#include "base/terminal.h"
#include "views/board/ratings_board.h"
#include "views/card/card.h"
#include "views/report/details.h"
#include "views/report/item_choice.h"

enum { ITEM_BYTES = 12000000 }; /* shared among the boards */

/* A member for each of a board's entries. What cannot be read is NULL. */
struct reading {
    json_t *entries;
    summary **summaries;
    sample_index **indexes;
    GError **errors;
};

static void read_run(void *context, size_t number) {
    const struct reading *self = context;
    json_t *entry = json_array_get(self->entries, number);
    GError **error = &self->errors[number];
    const summary *run = self->summaries[number] =
        summary_read(json_text_at(entry, "run_dir"), error);
    if (!run) {
        json_object_set_new(entry, "metrics", json_object());
        return;
    }
    json_object_update_new(entry, summary_details(run));
    json_object_set_new(entry, "code", json_boolean(run->verdicts));
    self->indexes[number] = sample_index_read(run, summary_score_at(run, 0), NULL, error);
    if (self->indexes[number])
        json_object_set_new(entry, "pass_curves", pass_curves(self->indexes[number]));
}

static json_t *count_outcomes(const sample_index *run) {
    json_t *counts = json_object();
    for (size_t i = 0; run && i < run->samples->len; i++) {
        json_t *count = json_object_get(counts, sample_index_outcome(run, i));
        if (count)
            json_integer_set(count, json_integer_value(count) + 1);
        else
            json_object_set_new(counts, sample_index_outcome(run, i), json_integer(1));
    }
    return counts;
}

static void describe_board(json_t *content, size_t budget, bool shows_private) {
    json_t *entries = json_at(content, "entries"), *lower_is_better = json_array();
    const size_t count = json_array_size(entries);
    g_autofree summary **summaries = g_new0(summary *, count);
    g_autofree sample_index **indexes = g_new0(sample_index *, count);
    g_autofree GError **errors = g_new0(GError *, count);
    parallel_for(count, read_run, &(struct reading){entries, summaries, indexes, errors});

    /* Scores are verdicts only when every run's are 0 or 1: one run's ROUGE can be all zeros. */
    struct board_samples board = {indexes, count};
    bool pass_or_fail = true, withholds = false;
    for (size_t i = 0; i < count; i++) {
        if (errors[i])
            warn("the report lacks one run's items: %s", errors[i]->message);
        g_clear_error(&errors[i]);
        board.first = board.first ? board.first : indexes[i];
        withholds |= summaries[i] && summaries[i]->is_private && !shows_private;
        pass_or_fail &= !indexes[i] || sample_index_is_pass_or_fail(indexes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (indexes[i] && pass_or_fail)
            sample_index_judge_by_scores(indexes[i]);
        json_object_set_new(json_array_get(entries, i), "outcomes", count_outcomes(indexes[i]));
        if (withholds) /* its labels are references and outputs */
            json_object_del(json_array_get(entries, i), "confusion");
        for (size_t k = 0; summaries[i] && k < summaries[i]->scores->len; k++)
            if (summary_score_at(summaries[i], k)->lower_is_better)
                json_array_append_new(lower_is_better,
                                      json_string(summary_score_at(summaries[i], k)->name));
    }
    json_object_set_new(content, "lower_is_better_in", lower_is_better);
    if (withholds)
        json_object_set_new(content, "withheld", json_true());
    else if (board.first)
        json_object_update_new(content,
                               json_pack("{ss? so}", "item_metric",
                                         board.first->score ? board.first->score->name : NULL,
                                         "items", select_items(&board, budget)));
    if (board.error)
        warn("the report lacks some texts: %s", board.error->message);
    g_clear_error(&board.error);
    for (size_t i = 0; i < count; i++) {
        sample_index_free(indexes[i]);
        summary_free(summaries[i]);
    }
}

void report_add_content(json_t *leaderboard, bool shows_private) {
    json_t *boards = json_at(leaderboard, "boards"), *board;
    json_object_set_new(leaderboard, "card", card_new(leaderboard));
    size_t i, with_items = 0;
    json_array_foreach (boards, i, board)
        with_items += !is_ratings_board(board);
    json_array_foreach (boards, i, board)
        if (!is_ratings_board(board))
            describe_board(board, ITEM_BYTES / with_items, shows_private);
    /* A page is shared, and these commands name the user's files and servers. */
    json_t *row;
    for (const char *const *key = (const char *[]){"boards", "variants", "unranked", NULL}; *key;
         key++)
        json_array_foreach (json_at(leaderboard, *key), i, row)
            json_object_del(row, "rescore");
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%F");
    json_object_update_new(leaderboard,
                           json_pack("{ss ss}", "version", tm_version(), "date", date));
}
