#include "store/token_usage.h"

#include "data/cells.h"

static gint64 count_at(const value *map, const char *path) {
    double count = cell_number(value_at(map, path));
    return count > 0 && count <= G_MAXINT32 ? (gint64)count : 0;
}

static const value *with_more(const value *usage, const char *name, gint64 more, arena *memory) {
    value sum = {VALUE_INTEGER, .integer = count_at(usage, name) + more};
    return more > 0 ? value_with(memory, usage, name, &sum) : usage;
}

const value *token_usage_read(const value *reported, arena *memory) {
    /* Of the counts that share a name, the first that is given holds. Those for the input add up,
     * since Anthropic reports cached input apart from the rest. */
    static const struct {
        bool chat;
        const char *path, *name;
    } counts[] = {
        {true, "prompt_tokens", "input_tokens"},
        {true, "completion_tokens", "output_tokens"},
        {true, "completion_tokens_details.reasoning_tokens", "reasoning_tokens"},
        {true, "prompt_tokens_details.cached_tokens", "cached_tokens"},
        {true, "prompt_cache_hit_tokens", "cached_tokens"},
        {true, "cache_read_input_tokens", "cached_tokens"},
        {true, "cached_tokens", "cached_tokens"},
        {true, "prompt_tokens_details.cache_write_tokens", "cache_write_tokens"},
        {true, "cache_creation_input_tokens", "cache_write_tokens"},
        {false, "input_tokens", "input_tokens"},
        {false, "cache_creation_input_tokens", "input_tokens"},
        {false, "cache_creation_input_tokens", "cache_write_tokens"},
        {false, "input_tokens_details.cache_write_tokens", "cache_write_tokens"},
        {false, "cache_write_tokens", "cache_write_tokens"},
        {false, "cache_read_input_tokens", "input_tokens"},
        {false, "cache_read_input_tokens", "cached_tokens"},
        {false, "input_tokens_details.cached_tokens", "cached_tokens"},
        {false, "cached_tokens", "cached_tokens"},
        {false, "output_tokens", "output_tokens"},
        {false, "output_tokens_details.thinking_tokens", "reasoning_tokens"},
        {false, "output_tokens_details.reasoning_tokens", "reasoning_tokens"},
        {false, "reasoning_tokens", "reasoning_tokens"},
    };
    /* Some gateways give both providers' names for the same tokens. */
    bool chat = value_get(reported, "prompt_tokens");
    if (!chat && !value_get(reported, "input_tokens") && !value_get(reported, "output_tokens") &&
        !(chat = value_get(reported, "completion_tokens")))
        return NULL;
    const value *usage = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i].chat == chat &&
            (!value_get(usage, counts[i].name) || g_str_equal(counts[i].name, "input_tokens")))
            usage = with_more(usage, counts[i].name, count_at(reported, counts[i].path), memory);
    /* Some providers bill for thinking that shows only in their total. */
    gint64 input = count_at(usage, "input_tokens");
    gint64 unseen = count_at(reported, "total_tokens") - input - count_at(usage, "output_tokens");
    if (!chat || !input || unseen <= 0)
        return usage;
    return value_with(memory, with_more(usage, "output_tokens", unseen, memory), "reasoning_tokens",
                      &(value){VALUE_INTEGER, .integer = unseen});
}

const value *token_usage_sum(const value *first, const value *second, arena *memory) {
    if (!value_is(first, VALUE_MAP) || !value_is(second, VALUE_MAP))
        return NULL;
    for (size_t i = 0; i < second->size; i++)
        first = with_more(first, second->keys[i], count_at(second, second->keys[i]), memory);
    return first;
}
