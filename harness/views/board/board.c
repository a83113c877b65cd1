#include "views/board/board.h"

#include "base/parallel.h"
#include "views/board/ties.h"
#include "views/compare/pairing.h"
#include "store/summary.h"

#include <math.h>

struct entry {
    json_t *summary;
    json_t *score;
    double merit; /* higher is better; NaN when the score is undefined */
    bool identified;
    scores *stats;
    GError *error;
};

static json_t *ranking_score(const json_t *summary) {
    return summary_score(summary, json_text_at(summary, "metric"));
}

char *board_key(const json_t *summary) {
    return g_strjoin("\n", json_text_at(summary, "task"), json_text_at(summary, "metric"),
                     json_text_at(ranking_score(summary), "signature"),
                     json_text_at(summary, "setup.items"), json_text_at(summary, "setup.prompt"),
                     NULL);
}

char *board_stamp(const json_t *summaries) {
    g_autoptr(json_t) runs = json_pack("{s:s}", "", tm_version());
    size_t i;
    const json_t *summary;
    json_array_foreach (summaries, i, summary)
        json_object_set(runs, json_text_at(summary, "run_dir"), json_at(summary, "finished"));
    return json_digest(runs);
}

json_t *unreadable_run(const char *folder, const GError *cause) {
    g_autofree char *name = g_utf8_make_valid(folder, -1);
    g_autofree char *reason = g_utf8_make_valid(cause->message, -1);
    return json_pack("{s:s, s:s, s:b}", "run_dir", name, "reason", reason, "unreadable", true);
}

/* ---- Reading the entries -------------------------------------------------------------------- */

static void entry_clear(void *data) {
    struct entry *entry = data;
    g_clear_pointer(&entry->stats, scores_free);
    g_clear_error(&entry->error);
}

static int best_first(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    if (isnan(a->merit) != isnan(b->merit))
        return isnan(a->merit) ? 1 : -1;
    if (a->merit > b->merit || a->merit < b->merit)
        return a->merit > b->merit ? -1 : 1;
    return strcmp(json_text_at(a->summary, "model"), json_text_at(b->summary, "model"));
}

static void read_stats(void *entries, size_t index) {
    struct entry *entry = (struct entry *)entries + index;
    const char *const metrics[] = {json_text_at(entry->summary, "metric"), NULL};
    entry->stats = stored_scores(entry->summary, metrics, entry->identified, &entry->error);
}

/* When no run does, all hold the same items in one order and their ids need not be read. */
static bool any_skips_items(const json_t *summaries) {
    size_t i;
    const json_t *summary;
    json_array_foreach (summaries, i, summary)
        if (!json_equal(json_at(summary, "n"), json_at(summary, "setup.count")))
            return true;
    return false;
}

/* New: the struct entry of each readable run, best first. */
static GArray *read_entries(const json_t *summaries, json_t *unranked) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    g_array_set_clear_func(entries, entry_clear);
    const bool identified = any_skips_items(summaries);
    size_t i;
    json_t *summary;
    json_array_foreach (summaries, i, summary) {
        struct entry entry = {summary, ranking_score(summary), .identified = identified};
        entry.merit = metric_direction(json_text_at(summary, "metric")) *
                      number_or_nan(json_at(entry.score, "value"));
        g_array_append_val(entries, entry);
    }
    if (entries->len > 1)
        parallel_for(entries->len, read_stats, entries->data);
    for (i = entries->len; i-- > 0;) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        if (entry->error) {
            json_array_append_new(
                unranked, unreadable_run(json_text_at(entry->summary, "run_dir"), entry->error));
            g_array_remove_index(entries, i);
        }
    }
    g_array_sort(entries, best_first);
    return entries;
}

/* ---- Ranking -------------------------------------------------------------------------------- */

struct ranking {
    const struct entry *entries;
    size_t count; /* of those, at the front, whose score is defined */
    double *p;
};

static bool lies_below(const struct entry *a, const struct entry *b) {
    return number_or_nan(json_at(a->score, "ci95.1")) < number_or_nan(json_at(b->score, "ci95.0"));
}

/* Where there is no paired test, only intervals that do not meet tell two entries apart. */
static bool tied(const struct ranking *ranking, size_t a, size_t b) {
    const double p = ranking->p[a * ranking->count + b];
    const struct entry *first = &ranking->entries[a], *second = &ranking->entries[b];
    return isnan(p) ? !lies_below(first, second) && !lies_below(second, first) : p >= SIGNIFICANCE;
}

static json_t *rank_json(const struct ranking *ranking, size_t index) {
    if (index >= ranking->count)
        return json_null();
    while (index > 0 && ranking->entries[index - 1].merit == ranking->entries[index].merit)
        index--;
    return json_integer((json_int_t)index + 1);
}

static json_t *ties_json(const struct ranking *ranking, size_t index) {
    json_t *names = json_array();
    for (size_t other = 0; index < ranking->count && other < ranking->count; other++)
        if (other != index && tied(ranking, index, other))
            json_array_append(names, json_at(ranking->entries[other].summary, "model"));
    return names;
}

static json_t *entry_json(const struct ranking *ranking, size_t index) {
    static const char *const from_score[] = {"value", "stderr", "ci95", "reason"};
    static const char *const from_run[] = {"n",        "counts",   "on_error",
                                           "sampling", "finished", "run_dir"};
    const struct entry *entry = &ranking->entries[index];
    json_t *row = json_pack("{s:o, s:O}", "rank", rank_json(ranking, index), "model",
                            json_at(entry->summary, "model"));
    json_copy_keys(row, entry->score, from_score, G_N_ELEMENTS(from_score));
    json_object_set_new(row, "tied_with", ties_json(ranking, index));
    json_copy_keys(row, entry->summary, from_run, G_N_ELEMENTS(from_run));
    return row;
}

static json_t *matrix_json(const double *values, size_t count) {
    json_t *matrix = json_array();
    for (size_t row = 0; row < count; row++) {
        json_t *cells = json_array();
        for (size_t column = 0; column < count; column++)
            json_array_append_new(cells, json_finite(values[row * count + column]));
        json_array_append_new(matrix, cells);
    }
    return matrix;
}

static json_t *board_json(const struct ranking *ranking, size_t total) {
    const json_t *first = ranking->entries[0].summary;
    const char *metric = json_text_at(first, "metric");
    json_t *rows = json_array();
    g_autoptr(json_t) summaries = json_array();
    for (size_t i = 0; i < total; i++) {
        json_array_append_new(rows, entry_json(ranking, i));
        json_array_append(summaries, ranking->entries[i].summary);
    }
    g_autofree char *stamp = board_stamp(summaries);
    return json_pack("{s:O, s:O, s:s, s:b, s:O, s:o, s:o, s:s}", "task", json_at(first, "task"),
                     "signature", json_at(ranking->entries[0].score, "signature"), "metric", metric,
                     "lower_is_better", metric_direction(metric) < 0, "setup",
                     json_at(first, "setup"), "entries", rows, "p",
                     matrix_json(ranking->p, ranking->count), "stamp", stamp);
}

json_t *board_rank(const json_t *summaries, json_t *unranked) {
    g_autoptr(GArray) entries = read_entries(summaries, unranked);
    if (entries->len == 0)
        return NULL;
    struct ranking ranking = {(const struct entry *)entries->data};
    g_autofree scores **stats = g_new(scores *, entries->len);
    for (size_t i = 0; i < entries->len && !isnan(ranking.entries[i].merit); i++)
        stats[ranking.count++] = ranking.entries[i].stats;
    g_autofree double *p = pairwise_p(stats, ranking.count);
    ranking.p = p;
    return board_json(&ranking, entries->len);
}
