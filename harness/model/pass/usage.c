#include "model/pass/usage.h"

#include "base/terminal.h"
#include "model/model.h"

#include <math.h>

void usage_init(struct usage *self) {
    *self = (struct usage){.tokens = json_object(),
                           .dropped = json_array(),
                           .latencies = g_array_new(FALSE, FALSE, sizeof(float)),
                           .began = g_get_monotonic_time()};
}

void usage_clear(struct usage *self) {
    json_decref(self->tokens);
    json_decref(self->dropped);
    json_decref(self->prefix);
    g_array_unref(self->latencies);
}

static json_int_t count_at(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

static void add_counts(json_t *total, const json_t *counts) {
    const char *name;
    const json_t *count;
    json_object_foreach ((json_t *)counts, name, count)
        json_object_set_new(total, name,
                            json_integer(count_at(total, name) + json_integer_value(count)));
}

void usage_add_line(struct usage *self, const json_t *fields) {
    add_counts(self->tokens, json_object_get(fields, "usage"));
    size_t index;
    json_t *name;
    json_array_foreach (json_object_get(fields, "dropped"), index, name)
        if (!json_list_has(self->dropped, name))
            json_array_append(self->dropped, name);
    if (!self->prefix)
        self->prefix = json_incref(json_object_get(fields, "prefix"));
}

void usage_add_tokens(json_t *fields, const json_t *counts) {
    if (counts && !json_object_get(fields, "usage"))
        json_object_set_new(fields, "usage", json_object());
    add_counts(json_object_get(fields, "usage"), counts);
}

static int by_value(const void *left, const void *right) {
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* By nearest rank. */
static double percentile(const GArray *sorted, size_t percent) {
    size_t rank = (sorted->len * percent + 99) / 100;
    return round(g_array_index(sorted, float, rank - 1) * 10.0) / 10;
}

static json_t *latency_summary(GArray *latencies) {
    if (!latencies->len)
        return NULL;
    g_array_sort(latencies, by_value);
    return json_pack("{sf sf sf sf}", "p50", percentile(latencies, 50), "p90",
                     percentile(latencies, 90), "p99", percentile(latencies, 99), "max",
                     percentile(latencies, 100));
}

/* NULL without a price, and null when the server reported no tokens to put it on. */
static json_t *cost(const json_t *tokens, const struct model_options *options) {
    if (isnan(options->input_price) && isnan(options->output_price))
        return NULL;
    double millionths = (double)count_at(tokens, "input_tokens") * fmax(options->input_price, 0) +
                        (double)count_at(tokens, "output_tokens") * fmax(options->output_price, 0);
    return json_finite(json_object_size(tokens) ? millionths / 1e6 : NAN);
}

json_t *usage_summary(struct usage *self, const struct model_options *options) {
    gint64 milliseconds = (g_get_monotonic_time() - self->began) / 1000;
    json_t *summary =
        json_pack("{sI sI sI sI sf}", "reused", (json_int_t)self->reused, "requested",
                  (json_int_t)self->requested, "failed", (json_int_t)self->failed, "retries",
                  (json_int_t)self->retries, "seconds", (double)milliseconds / 1000);
    json_object_update(summary, self->tokens);
    json_object_set_new(summary, "latency_ms", latency_summary(self->latencies));
    json_object_set_new(summary, "cost", cost(self->tokens, options));
    if (json_array_size(self->dropped))
        json_object_set(summary, "dropped", self->dropped);
    json_object_set(summary, "prefix", self->prefix);
    return summary;
}

/* Prints "label: 3 this, 4 that" for those of the counts that are there. */
static void print_counts(const char *label, const json_t *usage, const char *const (*counts)[2]) {
    g_autoptr(GString) line = g_string_new(NULL);
    for (; (*counts)[0]; counts++) {
        const json_t *count = json_at(usage, (*counts)[0]);
        if (!json_is_number(count))
            continue;
        g_string_append(line, line->len ? ", " : "");
        json_append_text(line, count);
        g_string_append_printf(line, " %s", (*counts)[1]);
    }
    if (line->len)
        say("%s: %s\n", label, line->str);
}

void model_print_usage(const json_t *usage) {
    static const char *const replies[][2] = {{"requested", "requested"},
                                             {"reused", "reused"},
                                             {"failed", "failed"},
                                             {"retries", "retries"},
                                             {0}};
    static const char *const tokens[][2] = {{"input_tokens", "in"},
                                            {"cached_tokens", "of them cached"},
                                            {"output_tokens", "out"},
                                            {"reasoning_tokens", "of them reasoning"},
                                            {0}};
    static const char *const latency[][2] = {{"latency_ms.p50", "ms median"},
                                             {"latency_ms.p90", "ms p90"},
                                             {"latency_ms.p99", "ms p99"},
                                             {0}};
    print_counts("replies", usage, replies);
    print_counts("tokens", usage, tokens);
    print_counts("latency", usage, latency);
    const json_t *spent = json_object_get(usage, "cost");
    if (json_is_number(spent))
        say("cost: %.4f\n", json_number_value(spent));
    else if (spent)
        say("cost: unknown, because the server reported no tokens\n");
    g_autofree char *dropped = json_to_text(json_object_get(usage, "dropped"));
    if (*dropped)
        say("not sent, because the model refuses them: %s\n", g_strdelimit(dropped, "\n", ' '));
}
