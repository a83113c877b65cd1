#include "run/against/decision.h"

#include "base/interrupt.h"
#include "model/client/pace.h"
#include "run/against/prefix.h"
#include "run/slice.h"
#include "score/open_keys.h"
#include "store/scorer_files.h"

#include <math.h>
#include <pthread.h>

/* The first chunk shows which keys a scorer gives, so a few failed items must not be all of it. */
enum { ITEMS_FOR_KEYS = 32 };

struct decision {
    struct log_source replies; /* first, for its source; it is given the prefix as that grows */
    bool (*take_replies)(struct source *self, struct chunk *chunk, GError **error);
    const baseline *base;
    const GArray *order;
    GArray *ended; /* the front of the order */
    prefix *front;
    tm_sequential *test;
    size_t seen;  /* of the order: the items that the test has had or gone past */
    bool has_gap; /* one of those met a fault, and no --on-error says how it counts */

    model *asked;
    struct model_output *output;
    GError *error; /* from asking */
};

json_t *decision_describe(const baseline *base, const struct against_options *options) {
    return json_pack("{ss ss ss? ss so*}", "base", base->run->model, "base_finished",
                     base->run->finished, "base_created", base->run->created, "metric",
                     base->score->name, "margin",
                     isnan(options->margin) ? NULL : json_real(options->margin));
}

/* ---- Testing the items as they end ---------------------------------------------------------- */

static bool is_decided(const struct decision *self) {
    return tm_sequential_decision(self->test) != TM_INCONCLUSIVE;
}

static bool take_ended(struct source *source, struct chunk *chunk, GError **error) {
    struct decision *self = (struct decision *)source;
    size_t had = self->ended->len;
    chunk->piece = NULL;
    if (is_decided(self))
        return true;
    if ((size_t)self->replies.taken < had)
        return self->take_replies(source, chunk, error);
    bool shows_keys = had == 0 && open_keys_are_pending(self->replies.plan->scheme);
    size_t length = prefix_await(self->front, had);
    for (size_t before = had; shows_keys && length > before && length < ITEMS_FOR_KEYS;)
        length = prefix_await(self->front, before = length);
    g_array_append_vals(self->ended, (const size_t *)self->order->data + had,
                        (guint)(length - had));
    return self->take_replies(source, chunk, error);
}

static bool test_item(void *context, size_t position, double score, GError **error) {
    struct decision *self = context;
    const plan *planned = self->replies.plan;
    if (is_decided(self))
        return true;
    while (g_array_index(self->order, size_t, self->seen++) != position)
        self->has_gap |= !planned->request->on_error;

    struct baseline_item old = self->base->items[position];
    double rise = old.weight > 0 ? score - old.score : old.score;
    if (isnan(rise))
        return true;
    if (fabs(rise) > self->base->width * (1 + 1e-9))
        return bad_input(error,
                         "item %s has a %s of %g, and had %g, which is further than the range of "
                         "%g that the test relies on; state the true bounds with --score-range, "
                         "and the replies so far are reused",
                         items_id(planned->set, position), self->base->score->name, score,
                         old.score, self->base->width);
    tm_error problem;
    double gain = old.weight * (self->base->score->lower_is_better ? -rise : rise);
    return tm_sequential_add(self->test, gain, &problem) || fail_metric(error, &problem);
}

static void *ask(void *context) {
    struct decision *self = context;
    model_fill(self->asked, self->output, &self->error);
    prefix_end_asking(self->front);
    return NULL;
}

/* Requests under way at the outcome are paid for, so their replies are waited for and stored. */
static bool ask_and_test(struct decision *self, run *made, bool asks_rest, GError **error) {
    self->replies.chosen = self->ended;
    self->replies.arriving = false;
    struct source *from = log_source_start(&self->replies, model_fields(self->asked));
    self->take_replies = from->take;
    from->take = take_ended;
    from->end = NULL;
    self->output->order = prefix_model_order(self->front);
    pthread_t asker;
    if (pthread_create(&asker, NULL, ask, self) != 0)
        return fail(error, STATUS_FAILURE, "cannot start a thread");
    bool tested =
        run_watch(made, from, self->replies.samples, &(struct watch){self, test_item}, error);
    prefix_close(self->front, tested && asks_rest);
    pthread_join(asker, NULL);
    self->output->order = NULL;
    /* The model runs ahead, so --max-cost or an outage may have cost only replies to spare. */
    if (self->error && error_status(self->error) == STATUS_INCOMPLETE && tested &&
        is_decided(self) && !asks_rest && !interrupt_came())
        g_clear_error(&self->error);
    if (!self->error)
        return tested;
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&self->error));
    return false;
}

/* ---- What it came to ------------------------------------------------------------------------ */

/* New. */
static json_t *word_verdict(const json_t *against, tm_decision outcome, const char *name) {
    const char *base = json_text_at(against, "base"), *metric = json_text_at(against, "metric");
    double margin = json_number_value(json_at(against, "margin"));
    g_autofree char *beyond =
        margin > 0 ? g_strdup_printf(" by more than %g", margin) : g_strdup("");
    if (outcome == TM_BETTER)
        return json_sprintf("%s is better than %s on %s.", name, base, metric);
    if (outcome == TM_INCONCLUSIVE && margin == 0)
        return json_sprintf("%s is shown neither better nor worse than %s on %s.", name, base,
                            metric);
    if (outcome == TM_INCONCLUSIVE)
        return json_sprintf("It is not shown whether %s is worse than %s on %s%s.", name, base,
                            metric, beyond);
    return json_sprintf("%s is %s than %s on %s%s.", name,
                        outcome == TM_WORSE ? "worse" : "not worse", base, metric, beyond);
}

/* New: the summary's `against`. Which items fail may depend on their answers, so a gap leaves the
 * test without a result. */
static json_t *describe_result(const struct decision *self, const json_t *record) {
    static const char *const names[] = {[TM_INCONCLUSIVE] = "inconclusive",
                                        [TM_BETTER] = "better",
                                        [TM_WORSE] = "worse",
                                        [TM_NO_WORSE] = "no_worse"};
    tm_decision outcome = self->has_gap ? TM_INCONCLUSIVE : tm_sequential_decision(self->test);
    tm_sequential_estimate found = tm_sequential_measure(self->test);
    double width = self->base->width, sign = self->base->score->lower_is_better ? -1 : 1;
    double low = self->has_gap ? NAN : fmax(sign > 0 ? found.low : -found.high, -width);
    double high = fmin(sign > 0 ? found.high : -found.low, width);
    json_t *against = json_pack("{ss sI sb so so sb ss}", "outcome", names[outcome], "n",
                                (json_int_t)found.items, "stopped", false, "difference",
                                json_finite(self->has_gap ? NAN : sign * found.gain + 0.0), "ci95",
                                json_interval(low, high), "lower_is_better", sign < 0, "base_dir",
                                self->base->run->run_dir);
    json_object_update(against, json_at(record, "against"));
    json_object_set_new(against, "verdict",
                        self->has_gap
                            ? json_string("There is no verdict while some items lack a score.")
                            : word_verdict(against, outcome, json_text_at(record, "model")));
    return against;
}

/* Scores the first `count` of the order, in item order and from the marks that the test left. */
static bool score_front(struct decision *self, run *made, struct log_source replies, size_t count,
                        GError **error) {
    g_autoptr(GArray) front = slice_take(self->order, count);
    replies.chosen = front;
    replies.arriving = false;
    return run_score(made, log_source_start(&replies, model_fields(self->asked)), replies.samples,
                     false, error);
}

static bool conclude(struct decision *self, run *made, struct log_source replies, bool asks_rest,
                     GError **error) {
    g_autoptr(json_t) judge_usage = json_incref(made->result->summary->judge_usage);
    size_t count = asks_rest || !is_decided(self) ? self->order->len : self->seen;
    if (!score_front(self, made, replies, count, error))
        return false;
    summary *result = made->result->summary;
    const char *file = scorer_files_conflict(self->base->run, result, self->base->score->name);
    if (file)
        return bad_input(error,
                         "%s, which the scorer reads, has changed since %s was scored; score that "
                         "again with --outputs, and the replies so far are reused",
                         file, self->base->run->run_dir);
    /* It was the test that asked the judge. */
    if (judge_usage && !asks_rest) {
        json_decref(result->judge_usage);
        result->judge_usage = g_steal_pointer(&judge_usage);
    }
    self->has_gap |= !is_decided(self) && !result->complete;
    result->against = describe_result(self, made->folder->record);
    if (count < self->order->len)
        summary_cut_short(result);
    return true;
}

/* ---- The whole ------------------------------------------------------------------------------ */

/* Whether the run that goes on in this folder has all the items already, or under --resume has
 * answered this very question. */
static bool is_to_be_completed(const run *made, size_t count) {
    g_autoptr(summary) before = summary_read(made->folder->path, NULL);
    if (!before || before->setup.count != count)
        return false;
    if (before->complete)
        return true;
    const json_t *asked = json_at(made->folder->record, "against");
    return made->plan->request->resume &&
           g_strcmp0(json_text_at(before->against, "outcome"), "inconclusive") != 0 &&
           records_agree(asked, before->against, "base_finished") &&
           records_agree(asked, before->against, "metric") &&
           records_agree(asked, before->against, "margin");
}

bool decide(const baseline *base, run *made, model *asked, struct model_output *output,
            struct log_source replies, GError **error) {
    const plan *planned = made->plan;
    double margin = planned->request->against.margin;
    g_autoptr(GArray) order = shuffled_positions(planned->set, replies.chosen);
    g_autoptr(GArray) ended = g_array_new(false, false, sizeof(size_t));
    g_autoptr(prefix) front = prefix_new(&(struct prefix_job){
        order, output->index, replies.samples,
        (size_t)pace_from(&planned->request->servers.pacing).ceiling, plan_has_judge(planned)});
    tm_error problem;
    tm_sequential *test = tm_sequential_new(base->bound, isnan(margin) ? 0 : margin, &problem);
    if (!test)
        return fail_metric(error, &problem);
    struct decision self = {replies,        .base = base, .order = order, .ended = ended,
                            .front = front, .test = test, .asked = asked, .output = output};
    bool asks_rest = is_to_be_completed(made, order->len);
    bool done = ask_and_test(&self, made, asks_rest, error) &&
                conclude(&self, made, replies, asks_rest, error);
    tm_sequential_free(test);
    return done;
}
