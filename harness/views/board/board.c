#include "views/board/board.h"

#include "store/checkpoint.h"
#include "views/board/protocol.h"
#include "views/board/ties.h"
#include "views/compare/pairing.h"
#include "views/display.h"

#include <math.h>

char *board_stamp(const GPtrArray *runs) {
    g_autoptr(json_t) facts = json_pack("{s[ss]}", "", tm_version(), BOARD_EDITION);
    for (size_t i = 0; i < runs->len; i++) {
        const summary *run = runs->pdata[i];
        json_object_set_new(facts, run->run_dir, json_string(run->finished));
    }
    return json_digest(facts);
}

json_t *unreadable_run(const char *folder, const GError *cause) {
    g_autofree char *name = g_utf8_make_valid(folder, -1);
    g_autofree char *reason = g_utf8_make_valid(cause->message, -1);
    return json_pack("{ss ss sb}", "run_dir", name, "reason", reason, "unreadable", true);
}

/* Higher is better; NaN when the score is undefined. */
static double merit(const summary *run) {
    const struct score *ranking = summary_score_at(run, 0);
    return ranking->lower_is_better ? -ranking->value : ranking->value;
}

static int best_first(const void *left, const void *right) {
    const summary *a = *(const summary *const *)left, *b = *(const summary *const *)right;
    if (isnan(merit(a)) != isnan(merit(b)))
        return isnan(merit(a)) ? 1 : -1;
    if (merit(a) > merit(b) || merit(a) < merit(b))
        return merit(a) > merit(b) ? -1 : 1;
    return strcmp(a->model, b->model);
}

struct ranking {
    const summary *const *runs; /* best first */
    size_t count;               /* of those, at the front, whose score is defined */
    const double *p, *rises;    /* as from pairwise_p */
};

/* The key of the list in which one entry names another, or NULL where it beats the other. The test
 * decides that, and not the ranks, which items that only one has can turn round. */
static const char *relation(const struct ranking *self, size_t own, size_t other) {
    const size_t cell = own * self->count + other;
    if (isnan(self->p[cell]))
        return "untested_with";
    if (self->p[cell] >= SIGNIFICANCE)
        return "tied_with";
    const bool falls = self->rises[cell] < 0;
    return falls == summary_score_at(self->runs[own], 0)->lower_is_better ? "beaten_by" : NULL;
}

/* ---- Notes ---------------------------------------------------------------------------------- */

static bool entries_differ(const json_t *entries, const char *key) {
    const json_t *first = NULL, *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        const json_t *own = json_object_get(entry, key);
        if (own && first && !json_equal(own, first))
            return true;
        first = first ? first : own;
    }
    return false;
}

/* Sets what a reader should know of an entry beside its score. */
static void add_notes(const struct ranking *self, size_t index, const json_t *entries) {
    json_t *entry = json_array_get(entries, index);
    const summary *run = self->runs[index];
    /* The keys that are noted only on a board whose entries differ in them, with their labels. */
    static const char *const telling[][2] = {{"api", "--api "},
                                             {"judged_by", "judged by "},
                                             {"interpreter", ""},
                                             {"layers", "sandbox "}};
    g_autoptr(GString) notes = g_string_new(NULL);
    if (summary_score_at(run, 0)->reason)
        g_string_append_printf(notes, ", %s", summary_score_at(run, 0)->reason);
    for (enum sample_status status = SAMPLE_OK + 1; status < SAMPLE_STATUS_COUNT; status++)
        if (run->counts[status] > 0)
            g_string_append_printf(notes, ", %zu %s", run->counts[status],
                                   sample_status_name(status));
    if (run->on_error)
        g_string_append_printf(notes, ", --on-error %s for %zu", run->on_error, summary_gaps(run));
    for (size_t below = index + 1; below < self->count; below++)
        if (g_strcmp0(relation(self, index, below), "beaten_by") == 0)
            g_string_append_printf(notes, ", loses to %s on the items that both have",
                                   self->runs[below]->model);
    g_autofree char *sampling = format_settings(run->sampling);
    if (*sampling)
        g_string_append_printf(notes, ", %s", sampling);
    g_autofree char *served = describe_served_models(run);
    g_autofree char *name = curve_name(run->model, run->step);
    /* In a table of variants the name is "VARIANT / MODEL". */
    g_autofree char *ending = g_strconcat(" / ", served, NULL);
    if (served && !g_str_equal(served, name) && !g_str_has_suffix(name, ending))
        g_string_append_printf(notes, ", served by %s", served);
    for (size_t i = 0; i < G_N_ELEMENTS(telling); i++) {
        const char *text = json_text_at(entry, telling[i][0]);
        if (text && entries_differ(entries, telling[i][0]))
            g_string_append_printf(notes, ", %s%s", telling[i][1], text);
    }
    json_object_set_new(entry, "notes", json_string(notes->str + MIN(notes->len, strlen(", "))));
}

/* ---- Ranking -------------------------------------------------------------------------------- */

static json_t *entry_json(const struct ranking *self, size_t index) {
    static const char *const from_summary[] = {"n",        "counts",  "on_error",      "sampling",
                                               "finished", "run_dir", "served_models", "step"};
    const summary *run = self->runs[index];
    const bool ranked = index < self->count;
    size_t ahead = index;
    while (ahead > 0 && tm_are_level(merit(self->runs[ahead - 1]), merit(run)))
        ahead--;

    json_t *entry =
        json_pack("{so? ss}", "rank", ranked ? json_integer((json_int_t)ahead + 1) : NULL, "model",
                  run->model);
    json_object_update_new(entry, score_estimate(summary_score_at(run, 0)));
    json_object_update_new(entry,
                           json_pack("{s[] s[] s[]}", "tied_with", "untested_with", "beaten_by"));
    for (size_t other = 0; ranked && other < self->count; other++) {
        const char *key = other == index ? NULL : relation(self, index, other);
        if (key)
            json_array_append_new(json_object_get(entry, key),
                                  json_string(self->runs[other]->model));
    }
    g_autoptr(json_t) stored = summary_to_json(run);
    json_copy_keys(entry, stored, from_summary, G_N_ELEMENTS(from_summary));
    g_autofree char *judges = describe_served_judges(run->judge_usage);
    g_autofree char *interpreter = describe_interpreter(run);
    g_autofree char *layers = describe_layers(run);
    json_object_update_new(entry, json_pack("{ss* ss* ss* ss*}", "api", run->api, "judged_by",
                                            judges, "interpreter", interpreter, "layers", layers));
    json_object_set_new(entry, "protocol", protocol_of(run));
    return entry;
}

static json_t *board_json(const GPtrArray *runs, const struct ranking *ranking) {
    const summary *first = ranking->runs[0];
    const char *examples = NULL;
    json_t *entries = json_array(), *matrix = json_array();
    for (size_t i = 0; i < runs->len; i++) {
        json_array_append_new(entries, entry_json(ranking, i));
        examples = examples ? examples : ranking->runs[i]->setup.examples;
    }
    for (size_t i = 0; i < runs->len; i++)
        add_notes(ranking, i, entries);
    for (size_t row = 0; row < ranking->count; row++) {
        json_t *cells = json_array();
        for (size_t column = 0; column < ranking->count; column++)
            json_array_append_new(cells, json_finite(ranking->p[row * ranking->count + column]));
        json_array_append_new(matrix, cells);
    }
    const struct score *score = summary_score_at(first, 0);
    g_autofree char *stamp = board_stamp(runs);
    return json_pack("{ss ss ss so s{ss ss sI ss*} so so ss}", "task", first->task, "signature",
                     score->signature, "metric", score->name, "lower_is_better",
                     score_prefers_lower(score), "setup", "items", first->setup.items, "prompt",
                     first->setup.prompt, "count", (json_int_t)first->setup.count, "examples",
                     examples, "entries", entries, "p", matrix, "stamp", stamp);
}

json_t *board_rank(GPtrArray *runs, json_t *unranked) {
    g_ptr_array_sort(runs, best_first);
    while (runs->len > 0) {
        struct ranking ranking = {(const summary *const *)runs->pdata};
        while (ranking.count < runs->len && !isnan(merit(ranking.runs[ranking.count])))
            ranking.count++;
        g_autofree GError **errors = g_new0(GError *, runs->len);
        g_autofree double *rises = g_new(double, (ranking.count * ranking.count));
        g_autofree double *p = pairwise_p(ranking.runs, ranking.count, rises, errors);
        ranking.p = p;
        ranking.rises = rises;
        const size_t tried = runs->len;
        for (size_t i = tried; i-- > 0;) {
            if (!errors[i])
                continue;
            json_array_append_new(unranked, unreadable_run(ranking.runs[i]->run_dir, errors[i]));
            g_error_free(errors[i]);
            g_ptr_array_remove_index(runs, i);
        }
        /* The matrix has a row for each run tried, so when one drops out it is made again. */
        if (runs->len == tried)
            return board_json(runs, &ranking);
    }
    return NULL;
}
