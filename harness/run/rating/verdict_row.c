#include "run/rating/verdict_row.h"

#include "base/terminal.h"
#include "data/fields.h"
#include "data/texts.h"
#include "score/checks/characters.h"
#include "score/judge/preference.h"
#include "store/ratings.h"

#include <math.h>

/* ---- Columns -------------------------------------------------------------------------------- */

/* The first that a record has counts. An `id` is often the row's own, so it comes last. */
static const char *const *const usual_keys[VERDICT_COLUMNS] = {
    [COLUMN_ITEM] =
        (const char *const[]){"item", "item_id", "question_id", "prompt_id", "query_id",
                              "instruction", "question", "prompt", "query", "uid", "id", NULL},
    [COLUMN_MODEL_A] =
        (const char *const[]){"model_a", "model_1", "generator_1", "system_a", "left", NULL},
    [COLUMN_MODEL_B] =
        (const char *const[]){"model_b", "model_2", "generator_2", "system_b", "right", NULL},
    [COLUMN_VERDICT] =
        (const char *const[]){"verdict", "winner", "winner_model_a", "g1_winner", "preference",
                              "outcome", "result", "vote", "choice", "label", NULL},
    [COLUMN_SWAPPED_VERDICT] = (const char *const[]){"g2_winner", NULL},
    [COLUMN_B_WON] = (const char *const[]){"winner_model_b", NULL},
    [COLUMN_TIED] = (const char *const[]){"winner_tie", "tie", "draw", NULL},
    [COLUMN_SHOWN_FIRST] = (const char *const[]){"shown_first", NULL},
    [COLUMN_LENGTH_A] = (const char *const[]){"len_a", "length_a", NULL},
    [COLUMN_LENGTH_B] = (const char *const[]){"len_b", "length_b", NULL},
    [COLUMN_WEIGHT] = (const char *const[]){"count", "weight", NULL},
};

static int member_with_key(const value *record, const char *key) {
    const value *found = field_get(record, key);
    for (guint32 i = 0; found && i < record->size; i++)
        if (found == &record->members[i])
            return (int)i;
    return -1;
}

static void find_columns(struct verdict_layout *self) {
    const value *record = self->example;
    int *members = self->members;
    for (size_t column = 0; column < VERDICT_COLUMNS; column++) {
        const char *const given[] = {self->given[column], NULL};
        members[column] = -1;
        for (const char *const *key = *given ? given : usual_keys[column];
             *key && members[column] < 0; key++)
            members[column] = member_with_key(record, *key);
    }
    if (members[COLUMN_MODEL_A] < 0 && members[COLUMN_MODEL_B] < 0) {
        members[COLUMN_MODEL_A] = member_with_key(record, "winner");
        members[COLUMN_MODEL_B] = member_with_key(record, "loser");
    }
    /* These only complete a verdict of their own layout. */
    if (members[COLUMN_VERDICT] != member_with_key(record, "g1_winner"))
        members[COLUMN_SWAPPED_VERDICT] = -1;
    if (members[COLUMN_VERDICT] != member_with_key(record, "winner_model_a"))
        members[COLUMN_B_WON] = -1;
}

static bool fail_lacking(const value *record, const char *key, const char *advice,
                         struct place place, GError **error) {
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < record->size; i++)
        g_string_append_printf(keys, "%s%s", i ? ", " : "", record->keys[i]);
    return fail_at(place, error, "there is no field '%s', only %s; %s", key, keys->str, advice);
}

bool verdict_layout_init(struct verdict_layout *self, const char *const *given, const value *first,
                         struct place place, GError **error) {
    static const char *const advice[] = {
        [COLUMN_ITEM] = "mend --item-field",
        [COLUMN_MODEL_A] = "a file of verdicts has `item`, `model_a`, `model_b` and `verdict`",
        [COLUMN_MODEL_B] = "a verdict is on two models",
        [COLUMN_VERDICT] = "name the one that says who won with --verdict-field"};
    *self = (struct verdict_layout){given, first};
    find_columns(self);
    static const enum verdict_column order[] = {COLUMN_MODEL_A, COLUMN_MODEL_B, COLUMN_VERDICT,
                                                COLUMN_ITEM};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        const enum verdict_column column = order[i];
        if (self->members[column] < 0 && (column != COLUMN_ITEM || given[column]))
            return fail_lacking(first, given[column] ? given[column] : usual_keys[column][0],
                                advice[column], place, error);
    }
    return true;
}

/* ---- Cells ---------------------------------------------------------------------------------- */

struct reading {
    const struct verdict_layout *layout;
    const value *record;
    struct place place;
    arena *memory;
    struct verdict_row *row;
};

static const value *cell_of(const struct reading *self, enum verdict_column column) {
    const int member = self->layout->members[column];
    return member < 0 ? NULL : &self->record->members[member];
}

static const char *key_of(const struct reading *self, enum verdict_column column) {
    return self->record->keys[self->layout->members[column]];
}

static inline tm_text text_in(const struct reading *self, enum verdict_column column) {
    const value *cell = cell_of(self, column);
    if (!cell)
        return (tm_text){"", 0};
    return text_trimmed(cell->kind == VALUE_TEXT ? text_of(cell) : value_spell(self->memory, cell));
}

static bool texts_alike(tm_text a, tm_text b) {
    return a.size == b.size && g_ascii_strncasecmp(a.data, b.data, a.size) == 0;
}

static bool is_one_of(tm_text text, const char *const *words) {
    while (*words && !texts_alike(text, (tm_text){*words, strlen(*words)}))
        words++;
    return *words;
}

static bool is_blank(tm_text text) {
    return is_one_of(text, WORDS("", "null", "none", "nan", "na", "n/a", "error", "$error$"));
}

/* A flag is 0 or 1, in a table too. NaN for what is no number. */
static double number_in(const struct reading *self, enum verdict_column column) {
    const value *cell = cell_of(self, column);
    if (!value_is(cell, VALUE_TEXT))
        return value_number(cell);
    char *rest;
    const double number = g_ascii_strtod(cell->text, &rest);
    if (rest > cell->text && !rest[strspn(rest, " ")])
        return number;
    const tm_text word = text_in(self, column);
    if (is_one_of(word, WORDS("true", "yes", "y")))
        return 1;
    return is_one_of(word, WORDS("false", "no", "n")) ? 0 : NAN;
}

static bool fail_cell(const struct reading *self, enum verdict_column column, const char *wanted,
                      GError **error) {
    const tm_text text = text_in(self, column);
    g_autofree char *shown = shorten(arena_copy(self->memory, text.data, text.size), 60);
    return fail_at(self->place, error, "'%s' is '%s'; it must be %s", key_of(self, column), shown,
                   wanted);
}

/* ---- Verdicts ------------------------------------------------------------------------------- */

/* A number could be a score, a position from 0 or one from 1. Only models that are numbered 1 and 2
 * settle that; AlpacaEval's `preference` also lies between them, and was once 0 for a draw. */
static double numbered_side_in(const struct reading *self, enum verdict_column column) {
    const double number = number_in(self, column);
    if (!g_str_has_suffix(key_of(self, COLUMN_MODEL_A), "1") ||
        value_is(cell_of(self, column), VALUE_FLAG))
        return NAN;
    if (number == 0 && g_str_equal(key_of(self, COLUMN_MODEL_A), "generator_1"))
        return 0.5;
    return number >= 1 && number <= 2 ? 2 - number : NAN;
}

/* The score of a, from a cell that holds a label or a model's name; else NaN. A label wins where it
 * is both, but for C, which is a tie only among judges. */
static double side_in(const struct reading *self, enum verdict_column column) {
    const tm_text text = text_in(self, column);
    struct verdict_row *row = self->row;
    double by_label = preference_of_label(text), by_name = NAN;
    if (isnan(by_label) && column != COLUMN_SHOWN_FIRST)
        by_label = numbered_side_in(self, column);
    for (size_t side = 0; side < 2; side++)
        if (isnan(by_label) ? texts_alike(text, row->names[side])
                            : text_equal(text, row->names[side]))
            by_name = !side;
    if (isnan(by_name))
        return by_label;
    if (isnan(by_label) || (by_label == 0.5 && text.size == 1)) {
        row->names_winner |= column == COLUMN_VERDICT;
        return by_name;
    }
    if (by_name != by_label && column == COLUMN_VERDICT) {
        row->is_doubtful = true;
        row->names_winner |= g_ascii_strcasecmp(key_of(self, column), "winner") == 0;
    }
    return by_label;
}

static bool read_flags(const struct reading *self, float *score, GError **error) {
    const double a = number_in(self, COLUMN_VERDICT), b = number_in(self, COLUMN_B_WON);
    const double tie = cell_of(self, COLUMN_TIED) ? number_in(self, COLUMN_TIED) : 1 - a - b;
    *score = (float)(a + tie / 2);
    return (a >= 0 && b >= 0 && tie >= 0 && fabs(a + b + tie - 1) < 1e-6 && *score <= 1) ||
           fail_at(self->place, error,
                   "the shares of a win for each model and of a tie must add up to 1");
}

static bool read_score(const struct reading *self, enum verdict_column column, float *score,
                       GError **error) {
    const int *members = self->layout->members;
    if (members[COLUMN_B_WON] >= 0)
        return read_flags(self, score, error);
    double tied = 0;
    if (cell_of(self, COLUMN_TIED) && !is_blank(text_in(self, COLUMN_TIED)))
        tied = number_in(self, COLUMN_TIED);
    if (tied != 0 && tied != 1)
        return fail_cell(self, COLUMN_TIED, "true or false", error);
    if (self->row->verdicts[0].edge[TM_BIAS_POSITION] < 0 &&
        is_one_of(text_in(self, column), WORDS("first", "second")))
        return fail_cell(self, column, "a, b or the winner's name where b was shown first", error);
    *score = tied                                         ? 0.5F
             : members[column] == members[COLUMN_MODEL_A] ? 1
                                                          : (float)side_in(self, column);
    return !isnan(*score) || is_blank(text_in(self, column)) ||
           fail_cell(self, column, "a, b, tie or the winner's name", error);
}

static bool read_edges(const struct reading *self, float *edge, GError **error) {
    if (cell_of(self, COLUMN_SHOWN_FIRST)) {
        const double first = side_in(self, COLUMN_SHOWN_FIRST);
        if (first == 0 || first == 1)
            edge[TM_BIAS_POSITION] = first ? 1 : -1;
        else if (!is_blank(text_in(self, COLUMN_SHOWN_FIRST)))
            return fail_cell(self, COLUMN_SHOWN_FIRST, "a, b or a model's name", error);
    }
    if (!cell_of(self, COLUMN_LENGTH_A) && !cell_of(self, COLUMN_LENGTH_B))
        return true;
    double lengths[2];
    for (int column = COLUMN_LENGTH_A; column <= COLUMN_LENGTH_B; column++) {
        const double length = lengths[column - COLUMN_LENGTH_A] = number_in(self, column);
        if (!(length >= 0 && isfinite(length)) && cell_of(self, column) &&
            !is_blank(text_in(self, column)))
            return fail_cell(self, column, "a length, from 0 up", error);
    }
    edge[TM_BIAS_LENGTH] = length_edge(lengths[0], lengths[1]);
    return true;
}

bool verdict_row_read(const struct verdict_layout *layout, const value *record, struct place place,
                      arena *memory, struct verdict_row *row, GError **error) {
    struct verdict_layout own = {layout->given, record};
    if (!value_has_same_keys(record, layout->example)) {
        find_columns(&own);
        layout = &own;
    }
    const struct reading self = {layout, record, place, memory, row};
    *row = (struct verdict_row){fingerprint_of(cell_of(&self, COLUMN_ITEM), memory),
                                {text_in(&self, COLUMN_MODEL_A), text_in(&self, COLUMN_MODEL_B)},
                                .count = 1};
    if (!row->names[0].size || !row->names[1].size)
        return fail_at(place, error,
                       "this row does not name two models; fill them in or remove it");
    if (cell_of(&self, COLUMN_WEIGHT) && number_in(&self, COLUMN_WEIGHT) != 1)
        return fail_cell(&self, COLUMN_WEIGHT,
                         "1, since a row is one verdict; repeat the row, or remove that field",
                         error);
    if (!read_edges(&self, row->verdicts[0].edge, error) ||
        !read_score(&self, COLUMN_VERDICT, &row->verdicts[0].score, error))
        return false;
    if (!cell_of(&self, COLUMN_SWAPPED_VERDICT))
        return true;
    row->verdicts[row->count++] = row->verdicts[0];
    row->verdicts[0].edge[TM_BIAS_POSITION] = 1;
    row->verdicts[1].edge[TM_BIAS_POSITION] = -1;
    if (!read_score(&self, COLUMN_SWAPPED_VERDICT, &row->verdicts[1].score, error))
        return false;
    /* One order without the other would let in the judge's leaning. */
    if (isnan(row->verdicts[0].score + row->verdicts[1].score))
        row->verdicts[0].score = row->verdicts[1].score = NAN;
    return true;
}
