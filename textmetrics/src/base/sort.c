/* A radix sort from the top. Each pass spreads just the range that its keys span, so ties end a
 * branch at once, and the passes after the first run within the cache. */
#include "base/sort.h"

enum { FEW = 32, MAX_BITS = 11 };

/* `from` may be `to`. */
static void insert_all(const tm_sortable *from, tm_sortable *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tm_sortable item = from[i];
        size_t place = i;
        for (; place && to[place - 1].key > item.key; place--)
            to[place] = to[place - 1];
        to[place] = item;
    }
}

static int bit_length(uint64_t number) {
    return number ? 64 - __builtin_clzll(number) : 0;
}

struct spread {
    uint64_t low;
    int shift;
    size_t buckets;
};

static struct spread spread_of(const tm_sortable *items, size_t count) {
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        low = items[i].key < low ? items[i].key : low;
        high = items[i].key > high ? items[i].key : high;
    }
    int bits = bit_length(count) < MAX_BITS ? bit_length(count) : MAX_BITS;
    int shift = bit_length(high - low) > bits ? bit_length(high - low) - bits : 0;
    return (struct spread){low, shift, (size_t)((high - low) >> shift) + 1};
}

/* Sorts `items` into `result`, which is either `items` or `spare`. */
static void sort_into(tm_sortable *items, tm_sortable *spare, size_t count, tm_sortable *result) {
    struct spread spread = spread_of(items, count);
    if (spread.buckets == 1) {
        insert_all(items, result, count);
        return;
    }
    uint32_t places[(1 << MAX_BITS) + 1];
    memset(places, 0, (spread.buckets + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[((items[i].key - spread.low) >> spread.shift) + 1]++;
    for (uint32_t bucket = 1, total = 0; bucket < spread.buckets; bucket++)
        places[bucket] = total += places[bucket];
    for (size_t i = 0; i < count; i++)
        spare[places[(items[i].key - spread.low) >> spread.shift]++] = items[i];
    /* Runs of small buckets are nearly in order, and are finished together. */
    size_t done = 0;
    for (size_t bucket = 0, start = 0; bucket < spread.buckets; start = places[bucket++]) {
        if (places[bucket] - start <= FEW)
            continue;
        insert_all(spare + done, result + done, start - done);
        sort_into(spare + start, items + start, places[bucket] - start, result + start);
        done = places[bucket];
    }
    insert_all(spare + done, result + done, count - done);
}

bool tm_sort(tm_sortable *items, size_t count, tm_arena *scratch) {
    if (count <= FEW) {
        insert_all(items, items, count);
        return true;
    }
    tm_sortable *spare = count <= UINT32_MAX ? tm_arena_alloc(scratch, count, sizeof *spare) : NULL;
    if (spare)
        sort_into(items, spare, count, items);
    return spare;
}
