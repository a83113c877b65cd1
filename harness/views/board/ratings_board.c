#include "views/board/ratings_board.h"

#include "base/terminal.h"
#include "views/board/board.h"
#include "views/board/ties.h"
#include "views/compare/pairing.h"

#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tm_ratings, tm_ratings_free)

enum { GROUPS_NAMED = 4, MODELS_NAMED = 4 };

#define LEVEL 1e-5 /* ratings this close are equal, but for the fit's rounding */

/* The share of wins, beyond a half, from which a leaning towards one position gets a warning. */
#define MARKED_LEANING 0.1

static const struct {
    const char *key, *title, *favoured;
} biases[TM_BIAS_COUNT] = {
    [TM_BIAS_POSITION] = {"position", "Position", "the answer shown first"},
    [TM_BIAS_LENGTH] = {"length", "Length", "the longer answer"},
};

static bool check_linked(const contest *rated, GError **error) {
    const size_t count = rated->models->len;
    g_autofree guint16 *groups = g_new(guint16, count);
    tm_rating_groups((tm_pair_verdict *)rated->verdicts->data, rated->verdicts->len, count, groups);
    g_autoptr(GString) names = g_string_new(NULL);
    size_t pieces = 0;
    for (size_t first = 0; first < count; first++) {
        if (groups[first] != first || pieces++ >= GROUPS_NAMED)
            continue;
        for (size_t model = first, named = 0; model < count && named <= MODELS_NAMED; model++)
            if (groups[model] == first)
                g_string_append_printf(names, "%s%s", model > first ? ", " : " (",
                                       named++ < MODELS_NAMED ? (char *)rated->models->pdata[model]
                                                              : "...");
        g_string_append_c(names, ')');
    }
    return pieces == 1 ||
           bad_input(
               error,
               "the models fall into %zu separate groups that are not connected by any verdict, so "
               "their ratings share no scale:%s%s; add verdicts between the groups, or rate "
               "each alone",
               pieces, names->str, pieces > GROUPS_NAMED ? " ..." : "");
}

/* ---- Entries -------------------------------------------------------------------------------- */

struct standings {
    const contest *rated;
    const tm_ratings *ratings;
    size_t count;
    guint16 *order; /* of the models, best first */
};

static const char *name_of(const struct standings *self, size_t model) {
    return self->rated->models->pdata[model];
}

static double lead_of(const struct standings *self, size_t model, size_t other) {
    const double lead =
        self->ratings->models[model].rating.value - self->ratings->models[other].rating.value;
    return fabs(lead) < LEVEL ? 0 : lead;
}

static int best_first(const void *left, const void *right, void *context) {
    const guint16 a = *(const guint16 *)left, b = *(const guint16 *)right;
    const double lead = lead_of(context, a, b);
    return lead ? (lead < 0) - (lead > 0) : strcmp(name_of(context, a), name_of(context, b));
}

/* Each pair's test is one of the family, and stands in the matrix twice. */
static void correct_for_pairs(double *p, size_t count) {
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++)
            p[a * count + b] = NAN;
    holm_adjust(p, count * count);
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++)
            p[a * count + b] = p[b * count + a];
}

/* New: {value, stderr, ci95}. */
static json_t *measured_json(tm_measured measured) {
    return json_pack("{so so so}", "value", json_finite(measured.value), "stderr",
                     json_finite(measured.standard_error), "ci95",
                     json_interval(measured.low, measured.high));
}

static void add_note(json_t *entry, const char *note) {
    const char *before = json_text_at(entry, "notes");
    json_object_set_new(entry, "notes", json_sprintf("%s%s%s", before, *before ? ", " : "", note));
}

static json_t *entry_json(const struct standings *self, size_t model) {
    const tm_rating *own = &self->ratings->models[model];
    json_t *tied = json_array(), *untested = json_array(), *beaten = json_array();
    json_int_t rank = 1;
    for (size_t place = 0; place < self->count; place++) {
        const size_t other = self->order[place];
        const double p = self->ratings->p[model * self->count + other];
        const bool is_behind = lead_of(self, model, other) < 0;
        rank += is_behind;
        if (other != model && (is_behind || !(p < SIGNIFICANCE)))
            json_array_append_new(isnan(p)           ? untested
                                  : p < SIGNIFICANCE ? beaten
                                                     : tied,
                                  json_string(name_of(self, other)));
    }
    json_t *entry = json_pack("{sI ss}", "rank", rank, "model", name_of(self, model));
    json_object_update_new(entry, measured_json(own->rating));
    json_object_update_new(
        entry,
        json_pack("{so so so sI sI sI sI so so so so ss}", "tied_with", tied, "untested_with",
                  untested, "beaten_by", beaten, "n", (json_int_t)own->items, "wins",
                  (json_int_t)own->wins, "ties", (json_int_t)own->ties, "losses",
                  (json_int_t)own->losses, "win_rate", json_finite(own->win_rate.value),
                  "win_rate_stderr", json_finite(own->win_rate.standard_error), "win_rate_ci95",
                  json_interval(own->win_rate.low, own->win_rate.high), "at_equal_length",
                  json_finite(own->without[TM_BIAS_LENGTH]), "notes", ""));
    json_object_update(entry, json_object_get(self->rated->entries, name_of(self, model)));
    if (own->win_rate.value == 0 || own->win_rate.value == 1)
        add_note(entry, own->wins ? "unbeaten" : "never won");
    if (own->items < 2)
        add_note(entry, "one item gives no interval");
    return entry;
}

/* New: a matrix by model, as lists in the order of the entries. Its cells are rounded to six
 * places, since their digits would be most of a large board. */
static json_t *matrix_json(const struct standings *self, const double *cells) {
    json_t *rows = json_array();
    for (size_t a = 0; a < self->count; a++) {
        const double *own = cells + self->order[a] * self->count;
        json_t *row = json_array();
        for (size_t b = 0; b < self->count; b++)
            json_array_append_new(row, json_finite(round(own[self->order[b]] * 1e6) / 1e6));
        json_array_append_new(rows, row);
    }
    return rows;
}

/* ---- The judge's biases --------------------------------------------------------------------- */

/* New: a sentence. A share of wins alone may only show that the better models have the edge. */
static json_t *describe_bias(tm_bias_kind kind, const tm_bias *bias) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: %s won %zu of %zu decided verdicts (%.1f%%).", biases[kind].title,
                    biases[kind].favoured, bias->won, bias->decided, 100 * bias->share.value);
    /* Twice the length is an edge of a third. */
    const double edge = kind == TM_BIAS_LENGTH ? 1 / 3.0 : 1;
    if (!isnan(bias->points.low))
        g_string_append_printf(text,
                               " Between the same models, %s is worth %+ld points (%+ld to %+ld).",
                               kind == TM_BIAS_LENGTH ? "twice the length" : "coming first",
                               lround(edge * bias->points.value), lround(edge * bias->points.low),
                               lround(edge * bias->points.high));
    return json_string(text->str);
}

static void add_biases(json_t *board, const tm_ratings *ratings) {
    json_t *all = json_object(), *remarks = json_array();
    for (tm_bias_kind kind = 0; kind < TM_BIAS_COUNT; kind++) {
        const tm_bias *bias = &ratings->biases[kind];
        if (!bias->decided)
            continue;
        json_object_set_new(all, biases[kind].key,
                            json_pack("{sI sI so so}", "decided", (json_int_t)bias->decided, "won",
                                      (json_int_t)bias->won, "share", measured_json(bias->share),
                                      "points", measured_json(bias->points)));
        json_array_append_new(remarks, describe_bias(kind, bias));
    }
    const json_t *orders = json_at(board, "orders");
    if (orders)
        json_array_append_new(
            remarks, json_sprintf("Order: the verdict changed with it in %lld of %lld pairs.",
                                  json_integer_value(json_at(orders, "changed")),
                                  json_integer_value(json_at(orders, "pairs"))));
    if (ratings->padded)
        json_array_append_new(
            remarks, json_string("Some models never lost to the rest, so one tie was added to keep "
                                 "the ratings finite. How far ahead they are is not known."));
    json_object_update_new(board, json_pack("{so so}", "bias", all, "remarks", remarks));
}

void ratings_board_warn(const json_t *board) {
    const json_t *bias = json_at(board, "bias.position");
    const double share = number_or_nan(json_at(bias, "share.value"));
    const bool by_chance = number_or_nan(json_at(bias, "share.ci95.0")) <= 0.5 &&
                           number_or_nan(json_at(bias, "share.ci95.1")) >= 0.5;
    const bool by_merit = number_or_nan(json_at(bias, "points.ci95.0")) <= 0 &&
                          number_or_nan(json_at(bias, "points.ci95.1")) >= 0;
    if (share == 0 || share == 1 ||
        (fabs(share - 0.5) >= MARKED_LEANING && !by_chance && !by_merit))
        warn("warning: the judge may be biased by position: the answer shown %s won %.0f%% of the "
             "decided verdicts. Where both orders were asked, that draws the ratings together; "
             "where not, it skews them",
             share > 0.5 ? "first" : "second", 100 * fmax(share, 1 - share));
}

/* ---- The whole ------------------------------------------------------------------------------ */

json_t *ratings_board(const contest *rated, GError **error) {
    if (!check_linked(rated, error))
        return NULL;
    const size_t count = rated->models->len;
    tm_error cause;
    g_autoptr(tm_ratings) ratings = tm_rate_models((tm_pair_verdict *)rated->verdicts->data,
                                                   rated->verdicts->len, count, &cause);
    if (!ratings) {
        fail(error, cause.status == TM_ERROR_MEMORY ? STATUS_FAILURE : STATUS_BAD_INPUT, "%s",
             cause.message);
        return NULL;
    }
    correct_for_pairs(ratings->p, count);
    g_autofree guint16 *order = g_new(guint16, count);
    struct standings self = {rated, ratings, count, order};
    for (size_t model = 0; model < count; model++)
        order[model] = (guint16)model;
    g_qsort_with_data(order, (gint)count, sizeof *order, best_first, &self);
    json_t *entries = json_array();
    for (size_t place = 0; place < count; place++)
        json_array_append_new(entries, entry_json(&self, order[place]));

    g_autofree char *source = json_digest(rated->source);
    json_t *board = json_pack(
        "{si ss ss so sb s{sI} sI sb so so so}", "format", FORMAT, "task", rated->task, "metric",
        "rating", "signature", json_sprintf("metric:rating|fit:bradley-terry|source:%.8s", source),
        "lower_is_better", false, "setup", "count", (json_int_t)ratings->items, "verdicts",
        (json_int_t)rated->verdicts->len, "padded", ratings->padded, "entries", entries, "p",
        matrix_json(&self, ratings->p), "win_rates", matrix_json(&self, ratings->win_rates));
    json_object_update_recursive(board, rated->facts);
    add_biases(board, ratings);
    return board;
}

/* A model may have been run again since it was rated. */
static void note_later_runs(json_t *rated, const json_t *boards) {
    size_t i, k;
    json_t *entry, *board;
    json_array_foreach (json_at(rated, "entries"), i, entry) {
        const char *finished = json_text_at(entry, "run_finished");
        bool is_old = false;
        json_array_foreach (boards, k, board) {
            if (!finished || !json_equal(json_at(board, "task"), json_at(rated, "task")) ||
                !json_equal(json_at(board, "setup.items"), json_at(rated, "setup.items")))
                continue;
            const json_t *other =
                json_list_find(json_at(board, "entries"), "model", json_text_at(entry, "model"));
            is_old |= g_strcmp0(json_text_at(other, "finished"), finished) > 0;
        }
        if (is_old)
            add_note(entry, "has a later run");
    }
}

void ratings_add_stored(const char *results, json_t *boards, json_t *unranked) {
    g_autoptr(GPtrArray) paths = ratings_stored(results);
    for (size_t i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        json_t *board = ratings_read(paths->pdata[i], &cause);
        if (!board) {
            json_array_append_new(unranked, unreadable_run(paths->pdata[i], cause));
            continue;
        }
        note_later_runs(board, boards);
        json_array_append_new(boards, board);
    }
}
