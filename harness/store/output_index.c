#include "store/output_index.h"

/* An item's entries, sorted by sample and request. */
struct entries {
    struct log_entry *list;
    size_t count;
};

struct output_index {
    struct entries *items;
    size_t count;
};

output_index *output_index_new(size_t items) {
    output_index *index = g_new(output_index, 1);
    *index = (output_index){g_new0(struct entries, items), items};
    return index;
}

void output_index_free(output_index *index) {
    for (size_t item = 0; item < index->count; item++)
        g_free(index->items[item].list);
    g_free(index->items);
    g_free(index);
}

/* The position of the first entry at or after that key. */
static size_t lower_bound(const struct entries *entries, size_t sample, size_t request) {
    size_t low = 0;
    for (size_t high = entries->count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct log_entry *entry = &entries->list[middle];
        if (entry->sample < sample || (entry->sample == sample && entry->request < request))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void output_index_put(output_index *index, size_t item, struct log_entry entry) {
    struct entries *entries = &index->items[item];
    size_t at = lower_bound(entries, entry.sample, entry.request);
    struct log_entry *old = at < entries->count ? &entries->list[at] : NULL;
    if (old && old->sample == entry.sample && old->request == entry.request) {
        if (old->failed || !entry.failed)
            *old = entry;
        return;
    }
    bool is_full = (entries->count & (entries->count - 1)) == 0;
    if (is_full)
        entries->list = g_renew(struct log_entry, entries->list, MAX(1, 2 * entries->count));
    memmove(&entries->list[at + 1], &entries->list[at], (entries->count++ - at) * sizeof entry);
    entries->list[at] = entry;
}

const struct log_entry *output_index_sample(const output_index *index, size_t item, size_t sample,
                                            size_t *count) {
    const struct entries *entries = &index->items[item];
    size_t first = lower_bound(entries, sample, 0);
    *count = lower_bound(entries, sample + 1, 0) - first;
    return *count > 0 ? &entries->list[first] : NULL;
}

size_t output_index_samples(const output_index *index, size_t item) {
    const struct entries *entries = &index->items[item];
    return entries->count > 0 ? (size_t)entries->list[entries->count - 1].sample + 1 : 0;
}
