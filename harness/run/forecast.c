#include "run/forecast.h"

#include "base/terminal.h"
#include "model/cost/price.h"
#include "store/results_folder.h"

#include <math.h>

/* New. */
static char *describe_totals(const struct forecast *self) {
    g_autofree char *input = format_count(self->input_tokens);
    g_autofree char *output = format_count(self->most_output_tokens);
    g_autofree char *least = format_cost(self->least_cost), *most = format_cost(self->most_cost);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%zu request%s", self->requests, PLURAL(self->requests));
    if (!self->requests)
        return g_string_free(text, false);
    g_string_append_printf(text, ", about %s tokens in", input);
    if (!isnan(self->most_output_tokens))
        g_string_append_printf(text, " and at most %s out", output);
    if (self->priced && isnan(self->most_cost))
        g_string_append_printf(text, "; cost %s and the output's", least);
    else if (self->priced)
        g_string_append_printf(text, "; cost %s to %s", least, most);
    if (self->priced && self->priced < self->runs)
        g_string_append_printf(text, " for the %zu with prices", self->priced);
    return g_string_free(text, false);
}

/* With replies that use this share of their limits. */
static double cost_at(const struct demand *asked, double share, const plan *planned) {
    struct tokens used = {asked->input_tokens + share * asked->most_reread_tokens,
                          .output = share * asked->most_output_tokens};
    return cost_of(share > 0 ? used : (struct tokens){asked->input_tokens},
                   &planned->request->servers.model);
}

/* Limits are seldom reached, so the latest finished run with a count of its tokens is a better
 * guide. */
static void forecast_by_example(const struct live_wish *wish, const struct demand *asked) {
    g_autoptr(GArray) runs = earlier_runs(wish->plan->request->results, wish->record);
    for (guint i = 0; asked->most_output_tokens > (double)asked->requests && i < runs->len; i++) {
        const struct earlier_run *earlier = &g_array_index(runs, struct earlier_run, i);
        g_autoptr(summary) scored = earlier->complete ? summary_read(earlier->path, NULL) : NULL;
        double tokens = scored ? tokens_of(scored->usage).output : 0;
        if (tokens == 0 || !scored->items || !scored->samples)
            continue;
        tokens *= (double)asked->samples / (double)(scored->items * scored->samples);
        g_autofree char *output = format_count(tokens);
        g_autofree char *cost =
            format_cost(cost_at(asked, tokens / asked->most_output_tokens, wish->plan));
        bool priced = is_priced(&wish->plan->request->servers.model);
        warn("  with replies as long as those of %s: %s tokens out%s%s", earlier->path, output,
             priced ? "; cost " : "", priced ? cost : "");
        return;
    }
}

static void suggest_resuming(struct live_wish wish) {
    struct request request = *wish.plan->request;
    plan resuming = *wish.plan;
    request.resume = true;
    resuming.request = &request;
    wish.plan = &resuming;
    g_autofree char *donor = NULL;
    g_autoptr(matching) stored = find_reusable(&wish, &donor);
    if (stored && stored->replies)
        warn("  --resume would reuse %zu of the replies in %s", stored->replies, donor);
}

bool forecast_run(const struct live_wish *wish, model *asked, struct forecast *total,
                  GError **error) {
    const plan *planned = wish->plan;
    g_autofree char *donor = NULL;
    g_autoptr(matching) stored = find_reusable(wish, &donor);
    struct demand demand;
    if (!model_print_requests(asked, stored ? stored->index : NULL, &demand, error))
        return false;
    if (planned->request->quiet)
        return true;
    bool priced = is_priced(&planned->request->servers.model);
    struct forecast own = {1,
                           demand.requests,
                           demand.reused,
                           demand.input_tokens,
                           demand.most_output_tokens,
                           priced ? cost_at(&demand, 0, planned) : 0,
                           priced ? cost_at(&demand, 1, planned) : 0,
                           priced};
    g_autofree char *totals = describe_totals(&own);
    warn("%s / %s would take %s", planned->task->name, json_text_at(wish->record, "model"), totals);
    if (own.reused)
        warn("  beside %zu repl%s reused from %s", own.reused, own.reused == 1 ? "y" : "ies",
             donor);
    if (!own.reused && !planned->request->resume)
        suggest_resuming(*wish);
    if (planned->request->against.run)
        warn("  --against stops sooner, once the comparison is decided");
    forecast_by_example(wish, &demand);
    if (plan_has_judge(planned))
        warn("  the judge's requests come on top, and depend on the replies");
    *total = (struct forecast){total->runs + 1,
                               total->requests + own.requests,
                               total->reused + own.reused,
                               total->input_tokens + own.input_tokens,
                               total->most_output_tokens + own.most_output_tokens,
                               total->least_cost + own.least_cost,
                               total->most_cost + own.most_cost,
                               total->priced + own.priced};
    return true;
}

void forecast_print_total(const struct forecast *total) {
    g_autofree char *totals = describe_totals(total);
    if (total->runs > 1)
        warn("all %zu runs would take %s; %zu replies are reused", total->runs, totals,
             total->reused);
}
