#include "model/cost/price.h"

#include "model/generation/cut_prompt.h"

#include <math.h>

/* Anthropic and OpenAI charge this much more for input that they report as written to a cache. */
static const double CACHE_WRITE_FACTOR = 1.25;

static double count_at(const json_t *usage, const char *name) {
    return json_number_value(json_object_get(usage, name));
}

struct tokens tokens_of(const json_t *usage) {
    return (struct tokens){count_at(usage, "input_tokens"), count_at(usage, "cached_tokens"),
                           count_at(usage, "cache_write_tokens"), count_at(usage, "output_tokens")};
}

bool is_priced(const struct endpoint_options *prices) {
    return !isnan(prices->input_price) || !isnan(prices->output_price);
}

double cost_of(struct tokens used, const struct endpoint_options *prices) {
    double input = fmax(prices->input_price, 0);
    double cached = isnan(prices->cached_input_price) ? input : prices->cached_input_price;
    double plain = fmax(used.input - used.cached - used.cache_written, 0);
    return ((plain + used.cache_written * CACHE_WRITE_FACTOR) * input + used.cached * cached +
            used.output * fmax(prices->output_price, 0)) /
           1e6;
}

/* Prose has about 4.5 bytes a token. Code and sums have fewer, which their pieces show. */
static double estimate_text(const char *text, size_t size) {
    return fmax((double)size / 4.5, 1.15 * (double)fewest_tokens(text, size));
}

double estimate_tokens(const json_t *body) {
    enum { TURN_TOKENS = 4 }; /* that a chat template puts round a message */
    if (json_is_string(body))
        return estimate_text(json_string_value(body), json_string_length(body));
    double tokens = json_object_get(body, "role") ? TURN_TOKENS : 0;
    size_t index;
    const char *key;
    const json_t *member;
    json_array_foreach (body, index, member)
        tokens += json_is_integer(member) ? 1 : estimate_tokens(member);
    json_object_foreach ((json_t *)body, key, member)
        if (!g_str_equal(key, "model") && !g_str_equal(key, "role") && !g_str_equal(key, "stop"))
            tokens += estimate_tokens(member);
    return tokens;
}

double output_limit(const endpoint *target, const json_t *body) {
    const char *const fields[] = {target->options.max_tokens_field, target->dialect->limit_field,
                                  "max_tokens", "max_completion_tokens", "n_predict"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i] && count_at(body, fields[i]) > 0)
            return count_at(body, fields[i]);
    return NAN;
}

char *format_count(double count) {
    return count >= 1e6   ? g_strdup_printf("%.1fM", count / 1e6)
           : count >= 1e4 ? g_strdup_printf("%.1fk", count / 1e3)
                          : g_strdup_printf("%.0f", count);
}

char *format_cost(double cost) {
    return cost > 0 && cost < 0.001 ? g_strdup_printf("%.*f", 1 - (int)floor(log10(cost)), cost)
                                    : g_strdup_printf("%.4f", cost);
}
