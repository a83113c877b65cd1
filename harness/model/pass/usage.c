#include "model/pass/usage.h"

#include "model/cost/price.h"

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

void usage_add_line(struct usage *self, const value *content) {
    g_autoptr(json_t) counts = value_to_json(value_get(content, "usage"));
    g_autoptr(json_t) shared = value_to_json(value_get(content, "shared_usage"));
    add_counts(self->tokens, counts);
    add_counts(self->tokens, shared);
    const value *dropped = value_get(content, "dropped");
    for (size_t i = 0; i < value_length(dropped); i++) {
        g_autoptr(json_t) name = value_to_json(value_member(dropped, i));
        if (!json_list_has(self->dropped, name))
            json_array_append(self->dropped, name);
    }
    if (!self->prefix)
        self->prefix = value_to_json(value_get(content, "prefix"));
    self->hidden += value_get(content, "hidden") != NULL;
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
static json_t *cost(const json_t *tokens, const struct endpoint_options *options) {
    if (!is_priced(options))
        return NULL;
    return json_finite(json_object_size(tokens) ? cost_of(tokens_of(tokens), options) : NAN);
}

json_t *usage_summary(struct usage *self, const struct endpoint_options *options) {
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
    if (self->hidden)
        json_object_set_new(summary, "hidden", json_integer((json_int_t)self->hidden));
    return summary;
}

void usage_add_summary(json_t **sums, const json_t *part) {
    json_t *total = *sums;
    if (!total) {
        *sums = json_deep_copy(part);
        return;
    }
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)part, name, member) {
        json_t *sum = json_object_get(total, name);
        if (!sum)
            json_object_set_new(total, name, json_deep_copy(member));
        else if (json_is_integer(sum))
            json_integer_set(sum, json_integer_value(sum) + json_integer_value(member));
        else if (json_is_null(member)) /* an unknown cost */
            json_object_set(total, name, member);
        else if (json_is_real(sum))
            json_real_set(sum, json_real_value(sum) + json_number_value(member));
        for (size_t i = 0; json_is_array(sum) && i < json_array_size(member); i++)
            if (!json_list_has(sum, json_array_get(member, i)))
                json_array_append(sum, json_array_get(member, i));
    }
    json_object_del(total, "latency_ms");
}
