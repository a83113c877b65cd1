#include "views/card/card.h"

#include "views/board/board.h"
#include "views/board/leaderboard.h"
#include "views/board/protocol.h"
#include "views/board/ratings_board.h"
#include "views/card/figures.h"
#include "views/card/protocol_table.h"

#define NOT_RUN "–"
#define UNLIKE "†"
#define OUT_OF_DATE "out of date"

/* From this share of the samples, replies that could not be graded whole get a note. */
static const double NOTED_SHARE = 0.05;

/* What the legend has to explain. */
enum sign {
    SIGN_SCORE,
    SIGN_BOLD,
    SIGN_LOWER,
    SIGN_SLICE,
    SIGN_SETUPS,
    SIGN_UNLIKE,
    SIGN_NOT_RUN,
    SIGN_INCOMPLETE,
    SIGN_AVERAGE,
    SIGN_MEAN_RANK,
    SIGN_VARIANTS,
    SIGN_COUNT,
};

static const char *const meanings[SIGN_COUNT] = {
    [SIGN_SCORE] = "Ranges are 95% intervals.",
    [SIGN_BOLD] =
        "Bold marks a task's best score, and those that a paired test cannot tell from it "
        "(5% level, Holm's correction).",
    [SIGN_LOWER] = "↓ means that lower is better.",
    [SIGN_SLICE] = "A score on first, random or filtered items only is not the whole "
                   "task's.",
    [SIGN_SETUPS] = "A task's setups differ in items, prompt or scoring, and cannot be compared.",
    [SIGN_UNLIKE] = UNLIKE " marks a task on which the models were not all asked or graded alike.",
    [SIGN_NOT_RUN] = "A dash means that there is no run.",
    [SIGN_INCOMPLETE] = "A run that is incomplete, stopped early or " OUT_OF_DATE " has no score.",
    [SIGN_AVERAGE] = "The average weighs each task alike, and is given for models that have every "
                     "score.",
    [SIGN_MEAN_RANK] = "Mean ranks are among those that have every score, and a tie counts half.",
    [SIGN_VARIANTS] = "The variants of a task count as one task between them.",
};

struct card {
    const json_t *leaderboard;
    json_t *boards;     /* those that have rows */
    json_t *models;     /* an object, as a set in order */
    json_t *unfinished; /* by task and then by model, what is said of a run that is not ranked */
    json_t *notes;      /* each to its mark */
    json_t *rows, *totals, *protocols;
    bool signs[SIGN_COUNT];
};

static const json_t *entry_of(const json_t *board, const char *model) {
    return json_list_find(json_at(board, "entries"), "model", model);
}

static bool of_one_task(const json_t *a, const json_t *b) {
    return json_equal(json_at(a, "task"), json_at(b, "task"));
}

/* ---- Which rows and columns ----------------------------------------------------------------- */

/* Whether a board is a trial on the first items or random ones, whose models all have a run on
 * more. */
static bool is_outgrown(const json_t *board, const json_t *boards) {
    const char *slice = json_string_value(board_protocol(board, "slice"));
    size_t i, k;
    const json_t *other, *entry;
    json_array_foreach (slice && !g_str_equal(slice, "filtered") ? boards : NULL, i, other) {
        bool covers = of_one_task(board, other) && !is_ratings_board(other) &&
                      json_equal(json_at(board, "setup.prompt"), json_at(other, "setup.prompt")) &&
                      json_integer_value(json_at(other, "setup.count")) >
                          json_integer_value(json_at(board, "setup.count"));
        json_array_foreach (json_at(board, "entries"), k, entry)
            covers = covers && entry_of(other, json_text_at(entry, "model"));
        if (covers)
            return true;
    }
    return false;
}

static void add_models(const struct card *self, const json_t *entries) {
    size_t i;
    const json_t *each;
    json_array_foreach (entries, i, each)
        json_object_set_new(self->models, json_text_at(each, "model"), json_null());
}

/* What the cell of a run that is not ranked says. */
static const char *state_of(const json_t *unranked) {
    if (json_at(unranked, "rescore"))
        return OUT_OF_DATE;
    return g_strcmp0(json_text_at(unranked, "reason"), REASON_STOPPED_EARLY) == 0 ? "stopped early"
                                                                                  : "incomplete";
}

static void gather(const struct card *self) {
    const json_t *boards = json_at(self->leaderboard, "boards");
    add_models(self, json_at(self->leaderboard, "overall.entries"));
    size_t i;
    json_t *each;
    json_array_foreach (boards, i, each) {
        if (is_ratings_board(each) || g_str_equal(json_text_at(each, "metric"), HAS_TEXT) ||
            is_outgrown(each, boards))
            continue;
        json_array_append(self->boards, each);
        add_models(self, json_at(each, "entries"));
    }
    json_array_foreach (json_at(self->leaderboard, "unranked"), i, each) {
        const char *task = json_text_at(each, "task"), *model = json_text_at(each, "model");
        if (!task || !model)
            continue;
        json_object_update_missing_new(self->unfinished, json_pack("{s{}}", task));
        json_object_set_new(json_object_get(self->unfinished, task), model,
                            json_string(state_of(each)));
        json_object_set_new(self->models, model, json_null());
    }
}

/* ---- Cells ---------------------------------------------------------------------------------- */

static const char *unfinished(const struct card *self, const char *task, const char *model) {
    return json_string_value(json_object_get(json_object_get(self->unfinished, task), model));
}

static json_t *empty_cell(struct card *self, const char *task, const char *model) {
    const char *state = unfinished(self, task, model);
    self->signs[state ? SIGN_INCOMPLETE : SIGN_NOT_RUN] = true;
    return json_pack("{ss}", "text", state ? state : NOT_RUN);
}

static void set_note(const struct card *self, json_t *cell, const char *text) {
    if (!json_object_get(self->notes, text))
        json_object_set_new(self->notes, text,
                            json_sprintf("%zu", json_object_size(self->notes) + 1));
    json_object_set(cell, "mark", json_object_get(self->notes, text));
}

/* Sets the mark of a note, where a reader should know more than the score. */
static void add_note(const struct card *self, json_t *cell, const char *task, const json_t *entry) {
    static const char *const flawed[] = {"truncated", "empty", "unparsed"};
    g_autoptr(GString) note = g_string_new(NULL);
    const char *key, *policy = json_text_at(entry, "on_error.policy");
    const json_t *counts = json_at(entry, "counts"), *count;
    json_int_t samples = 0;
    json_object_foreach ((json_t *)counts, key, count)
        samples += json_integer_value(count);
    if (policy)
        g_string_append_printf(note, "; %lld of %lld samples failed or are missing, and %s",
                               json_integer_value(json_at(entry, "on_error.count")), samples,
                               g_str_equal(policy, "skip") ? "are left out" : "count as wrong");
    for (size_t i = 0; i < G_N_ELEMENTS(flawed); i++) {
        const double share = json_number_value(json_at(counts, flawed[i])) / (double)samples;
        if (share >= NOTED_SHARE)
            g_string_append_printf(note, "; %.0f%% of the outputs are %s", 100 * share, flawed[i]);
    }
    if (json_text_at(entry, "reason"))
        g_string_append_printf(note, "; %s", json_text_at(entry, "reason"));
    const char *later = unfinished(self, task, json_text_at(entry, "model"));
    if (later && !g_str_equal(later, OUT_OF_DATE))
        g_string_append(note, "; a later run is incomplete");
    if (note->len == 0)
        return;
    set_note(self, cell, g_string_append_c(note, '.')->str + strlen("; "));
}

/* Nothing shows who is best where the metric has no direction, or the first has no rival, or one
 * that it is untested against. */
static bool is_among_best(const json_t *board, const json_t *entry) {
    const json_t *first = json_at(board, "entries.0");
    return json_is_boolean(json_at(board, "lower_is_better")) &&
           json_is_integer(json_at(entry, "rank")) &&
           json_is_integer(json_at(board, "entries.1.rank")) &&
           json_array_size(json_at(first, "untested_with")) == 0 &&
           !json_list_has(json_at(entry, "beaten_by"), json_at(first, "model"));
}

static json_t *score_cell(struct card *self, const json_t *board, const json_t *entry) {
    json_t *cell = figure_cell(entry, is_in_percent(board));
    const bool bold = is_among_best(board, entry);
    json_object_set_new(cell, "bold", json_boolean(bold));
    self->signs[SIGN_SCORE] |= json_at(cell, "small") != NULL;
    self->signs[SIGN_BOLD] |= bold;
    add_note(self, cell, json_text_at(board, "task"), entry);
    return cell;
}

/* A checkpoint may be the last of its curve on one task and not on another. NULL if it is on no
 * curve here. */
static json_t *earlier_step_cell(const struct card *self, const json_t *board, const char *model) {
    size_t i;
    const json_t *curve;
    json_array_foreach (json_at(board, "curves"), i, curve) {
        const json_t *point = json_list_find(json_at(curve, "points"), "model", model);
        if (!point)
            continue;
        json_t *cell = figure_cell(point, is_in_percent(board));
        set_note(self, cell, "not ranked or tested, since this task has a later step.");
        return cell;
    }
    return NULL;
}

/* ---- Rows ----------------------------------------------------------------------------------- */

/* New: the task's name, with a number where it has several boards. */
static char *label_of(const struct card *self, const json_t *board) {
    size_t i, alike = 0, own = 0;
    const json_t *other;
    json_array_foreach (self->boards, i, other) {
        alike += of_one_task(board, other);
        own = other == board ? alike : own;
    }
    return alike > 1 ? g_strdup_printf("%s (setup %zu)", json_text_at(board, "task"), own)
                     : g_strdup(json_text_at(board, "task"));
}

/* With no board, a row for a task that has only unfinished runs. */
static json_t *cells_of(struct card *self, const char *task, const json_t *board) {
    json_t *cells = json_array(), *unused;
    const char *model;
    json_object_foreach (self->models, model, unused) {
        const json_t *entry = entry_of(board, model);
        json_t *cell =
            entry ? score_cell(self, board, entry) : earlier_step_cell(self, board, model);
        json_array_append_new(cells, cell ? cell : empty_cell(self, task, model));
    }
    return cells;
}

static void add_row(struct card *self, const json_t *board) {
    const char *task = json_text_at(board, "task");
    g_autofree char *label = label_of(self, board), *items = board_items(board);
    g_autofree char *shots = json_to_text(board_protocol(board, "shots"));
    const bool has_namesake = !g_str_equal(label, task);
    const bool unlike = protocol_table_add(self->protocols, board, label, has_namesake) > 1;
    const bool lower = json_is_true(json_at(board, "lower_is_better"));
    self->signs[SIGN_LOWER] |= lower;
    self->signs[SIGN_SLICE] |= board_protocol(board, "slice") != NULL;
    self->signs[SIGN_SETUPS] |= has_namesake;
    self->signs[SIGN_UNLIKE] |= unlike;
    json_array_append_new(
        self->rows,
        json_pack("{ss+ ss++ ss ss sb so}", "task", label, unlike ? " " UNLIKE : "", "metric",
                  json_text_at(board, "metric"), is_in_percent(board) ? " (%)" : "",
                  lower ? " ↓" : "", "shots", shots, "items", items, "lower_is_better", lower,
                  "cells", cells_of(self, task, board)));
}

/* ---- Totals --------------------------------------------------------------------------------- */

static json_t *average_cell(const struct card *self, const char *model) {
    g_autoptr(json_t) average = average_of(self->boards, model);
    return figure_cell(average, true);
}

static json_t *mean_rank_cell(const struct card *self, const char *model) {
    const json_t *entry = entry_of(json_at(self->leaderboard, "overall"), model);
    const double rank = json_number_value(json_at(entry, "mean_rank"));
    return json_pack("{so sf}", "text", json_sprintf("%.2f", rank), "value", rank);
}

static void add_total(struct card *self, enum sign sign, const char *title, const char *metric,
                      json_t *(*cell_of)(const struct card *self, const char *model)) {
    json_t *cells = json_array(), *unused;
    const char *model;
    json_object_foreach (self->models, model, unused)
        json_array_append_new(cells, entry_of(json_at(self->leaderboard, "overall"), model)
                                         ? cell_of(self, model)
                                         : json_pack("{ss}", "text", ""));
    json_array_append_new(self->totals,
                          json_pack("{ss ss sb so}", "task", title, "metric", metric,
                                    "lower_is_better", sign == SIGN_MEAN_RANK, "cells", cells));
    self->signs[sign] = true;
}

/* Totals are of the table that is seen, so its rows must be the overall ranking's boards. */
static void add_totals(struct card *self) {
    const json_t *overall = json_at(self->leaderboard, "overall");
    if (json_array_size(json_at(overall, "boards")) != json_array_size(self->rows) ||
        !json_at(overall, "entries.0"))
        return;
    if (can_average(self->boards))
        add_total(self, SIGN_AVERAGE, self->signs[SIGN_SLICE] ? "Average, of slices" : "Average",
                  "(%)", average_cell);
    if (json_at(overall, "entries.1"))
        add_total(self, SIGN_MEAN_RANK, "Mean rank", "↓", mean_rank_cell);
    self->signs[SIGN_LOWER] |= self->signs[SIGN_MEAN_RANK];
    for (size_t i = 0; json_array_size(self->totals) && i < json_array_size(self->boards); i++)
        self->signs[SIGN_VARIANTS] |=
            board_weight(json_array_get(self->boards, i), self->boards) < 1;
}

/* ---- The whole ------------------------------------------------------------------------------ */

static json_t *keys_as_list(const json_t *object) {
    json_t *list = json_array(), *unused;
    const char *key;
    json_object_foreach ((json_t *)object, key, unused)
        json_array_append_new(list, json_string(key));
    return list;
}

json_t *card_new(const json_t *leaderboard) {
    g_autoptr(json_t) boards = json_array(), models = json_object();
    g_autoptr(json_t) runs = json_object(), notes = json_object();
    struct card self = {leaderboard,
                        boards,
                        models,
                        runs,
                        notes,
                        .rows = json_array(),
                        .totals = json_array(),
                        .protocols = protocol_table_new()};
    gather(&self);
    size_t i;
    const char *task;
    const json_t *each;
    json_array_foreach (boards, i, each)
        add_row(&self, each);
    json_object_foreach (runs, task, each)
        if (!json_list_find(boards, "task", task))
            json_array_append_new(self.rows, json_pack("{ss so}", "task", task, "cells",
                                                       cells_of(&self, task, NULL)));
    add_totals(&self);
    protocol_table_trim(self.protocols);

    g_autoptr(GString) legend = g_string_new(NULL);
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++)
        if (self.signs[sign])
            g_string_append_printf(legend, "%s ", meanings[sign]);
    g_string_append_printf(legend, "Table by assay %s.", tm_version());
    return json_pack("{so so so so ss so}", "models", keys_as_list(models), "rows", self.rows,
                     "totals", self.totals, "protocols", self.protocols, "legend", legend->str,
                     "notes", keys_as_list(notes));
}
