#include "views/show/show.h"

#include "base/terminal.h"
#include "views/show/sample_print.h"

#include <math.h>

/* How much is shown without --limit and --full. */
enum { USUAL_ITEMS = 10, USUAL_SAMPLES = 3 };

struct show {
    const struct show_request *request;
    sample_index *index;
};

/* A verdict that no sample has is no mistake, but a name that is no verdict is. */
static bool check_verdict(const struct show *self, GError **error) {
    const char *wanted = self->request->verdict;
    if (!wanted)
        return true;
    g_autoptr(json_t) known =
        json_pack("{sn sn sn sn sn}", "passed", "wrong", "failed", "timed_out", "compile_error");
    for (enum sample_status status = SAMPLE_OK + 1; status < SAMPLE_STATUS_COUNT; status++)
        json_object_set_new(known, sample_status_name(status), json_null());
    json_object_update(known, self->index->run->verdicts);
    for (size_t i = 0; !json_object_get(known, wanted) && i < self->index->samples->len; i++)
        json_object_set_new(known, sample_index_outcome(self->index, i), json_null());
    g_autofree const char **names = json_keys(known);
    return json_object_get(known, wanted) || fail_unknown(error, "verdict", wanted, names);
}

static bool is_wanted(const struct show *self, size_t sample) {
    const char *wanted = self->request->verdict;
    const char *outcome = sample_index_outcome(self->index, sample);
    if (wanted && g_str_equal(wanted, "wrong"))
        return !g_str_equal(outcome, "passed") && !g_str_equal(outcome, "scored");
    return !wanted || g_str_equal(wanted, outcome);
}

static size_t wanted_samples(const struct show *self, const struct indexed_item *item) {
    size_t count = 0;
    for (size_t sample = item->first; sample < item->first + item->count; sample++)
        count += is_wanted(self, sample);
    return count;
}

/* Worst first, unless the best are asked for. An item with no score counts as the worst. */
static int in_order_shown(const void *left, const void *right, void *context) {
    const struct show *self = context;
    const double a = (*(const struct indexed_item *const *)left)->score;
    const double b = (*(const struct indexed_item *const *)right)->score;
    int order = (bool)isnan(b) - (bool)isnan(a);
    if (!isnan(a) && !isnan(b))
        order = ((a > b) - (a < b)) * (self->index->score->lower_is_better ? -1 : 1);
    return self->request->best ? -order : order;
}

static bool print_item(const struct show *self, const struct indexed_item *item, GError **error) {
    const bool json = self->request->json, full = self->request->full;
    const size_t wanted = wanted_samples(self, item);
    const size_t limit = json || full ? wanted : MIN(wanted, USUAL_SAMPLES);
    g_auto(arena) for_heading = {0};
    const value *heading = NULL;
    for (size_t sample = item->first, shown = 0; shown < limit; sample++) {
        if (!is_wanted(self, sample))
            continue;
        g_auto(arena) memory = {0};
        const value *line =
            sample_index_line(self->index, sample, heading ? &memory : &for_heading, error);
        if (!line)
            return false;
        if (shown++ == 0) {
            heading = line;
            if (!json)
                item_print(self->index, line, full);
        }
        if (json)
            sample_print_json(line);
        else
            sample_print(self->index, line, heading, item->count > 1, full);
    }
    if (limit < wanted)
        say("  -- and %zu more; --full shows them\n", wanted - limit);
    return true;
}

bool show_items(const summary *run, const struct show_request *request, GError **error) {
    const struct score *wanted = request->metric
                                     ? summary_require_score(run, request->metric, error)
                                     : summary_score_at(run, 0);
    g_autoptr(sample_index) index =
        wanted ? sample_index_read(run, wanted, request->ids, error) : NULL;
    if (!index)
        return false;
    if (request->metric && index->score != wanted)
        return bad_input(error, "%s gives no score to a single item; choose another metric",
                         request->metric);
    if (sample_index_is_pass_or_fail(index))
        sample_index_judge_by_scores(index);
    struct show self = {request, index};
    if (!check_verdict(&self, error))
        return false;

    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < index->items->len; i++)
        if (wanted_samples(&self, sample_index_item(index, i)) > 0)
            g_ptr_array_add(chosen, (void *)sample_index_item(index, i));
    g_ptr_array_sort_with_data(chosen, in_order_shown, &self);
    const size_t usual = MAX(USUAL_ITEMS, request->ids->len);
    const size_t shown = MIN(chosen->len, request->limit ? request->limit : usual);
    if (!request->json) {
        say("%s / %s: %zu of %u item%s", run->task, run->model, shown, chosen->len,
            PLURAL(chosen->len));
        if (request->verdict)
            say(" with the verdict %s", request->verdict);
        if (index->score && shown > 1)
            say(", %s %s first", request->best ? "best" : "worst", index->score->name);
        say("\n");
    }
    for (size_t i = 0; i < shown; i++)
        if (!print_item(&self, chosen->pdata[i], error))
            return false;
    return true;
}
