#include "run/slice.h"

#include "base/terminal.h"
#include "data/fingerprint.h"

enum { LONGEST_GROUP = 40, FIRST_LOOK = 256 };

/* Returns false to end the walk early. */
typedef bool step(void *context, const struct item *item, arena *memory);

struct walking {
    step *take;
    void *context;
    arena memory;
    bool ended;
};

static bool visit(struct walking *self, const struct item *item) {
    arena_empty(&self->memory);
    self->ended = !self->take(self->context, item, &self->memory);
    return !self->ended;
}

static bool visit_item(void *self, const struct item *item, GError **error G_GNUC_UNUSED) {
    return visit(self, item);
}

static bool visit_joined(void *self, const struct joined *each) {
    return visit(self, each->item);
}

/* Over at least the first `most` items, or all for 0. It may start again from position 0. */
static bool walk(struct item_walk from, size_t most, step *take, void *context, GError **error) {
    struct walking self = {take, context};
    bool walked = from.set ? items_borrow_index(from.set, most, error) &&
                                 (items_each(from.set, visit_item, &self, error) || self.ended)
                           : join_survey(from.files, visit_joined, &self, error);
    arena_release(&self.memory);
    return walked;
}

/* ---- Drawing -------------------------------------------------------------------------------- */

struct lot {
    guint64 group, luck;
    double turn; /* from 0 to 1 */
    size_t position;
};

/* Stored runs are resumed and compared by their slices, so this must never change. */
static guint64 luck_of(const char *text, size_t size) {
    guint64 bits = 0xcbf29ce484222325U; /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        bits = (bits ^ (guchar)text[i]) * 0x100000001b3U;
    return fingerprint_mix(bits);
}

static guint64 luck_of_cell(const value *cell, arena *memory) {
    tm_text text = cell ? value_spell(memory, cell) : (tm_text){0};
    return luck_of(text.data, text.size);
}

static bool add_lot(void *context, const struct item *item, arena *memory) {
    GArray *lots = g_array_set_size(context, (guint)item->position);
    const value *pair = item->row.fields[TM_PAIR];
    const char *name = item_name(item, memory);
    struct lot lot = {pair ? 0 : luck_of_cell(item->row.fields[TM_GROUP], memory),
                      pair && pair->kind != VALUE_NULL ? luck_of_cell(pair, memory)
                                                       : luck_of(name, strlen(name)),
                      .position = item->position};
    g_array_append_val(lots, lot);
    return true;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_group_and_luck(const void *left, const void *right) {
    const struct lot *a = left, *b = right;
    return a->group != b->group ? ORDER(a->group, b->group) : ORDER(a->luck, b->luck);
}

static int by_turn(const void *left, const void *right) {
    const struct lot *a = left, *b = right;
    return ORDER(a->turn, b->turn);
}

bool slice_draw(struct item_walk from, GArray *order, GError **error) {
    g_autoptr(GArray) lots = g_array_new(false, false, sizeof(struct lot));
    if (!walk(from, 0, add_lot, lots, error))
        return false;
    g_array_sort(lots, by_group_and_luck);
    struct lot *all = (struct lot *)lots->data;
    for (size_t first = 0, end = 0; first < lots->len; first = end) {
        while (end < lots->len && all[end].group == all[first].group)
            end++;
        /* Evenly spaced from a random start, so that an item of a small group is as likely to be
         * taken as any other, and the slice's plain mean estimates the whole task's. */
        double start = (double)(fingerprint_mix(all[first].group) >> 11) * 0x1p-53;
        for (size_t i = first; i < end; i++)
            all[i].turn = ((double)(i - first) + start) / (double)(end - first);
    }
    g_array_sort(lots, by_turn);
    for (size_t i = 0; i < lots->len; i++)
        g_array_append_val(order, all[i].position);
    return true;
}

static int by_position(const void *left, const void *right) {
    return ORDER(*(const size_t *)left, *(const size_t *)right);
}

GArray *slice_take(const GArray *order, size_t size) {
    GArray *slice = g_array_new(false, false, sizeof(size_t));
    g_array_append_vals(slice, order->data, (guint)MIN(size, order->len));
    g_array_sort(slice, by_position);
    return slice;
}

bool slice_find(const GArray *slice, size_t position, size_t *place) {
    guint found = 0;
    bool is_held = g_array_binary_search((GArray *)slice, &position, by_position, &found);
    *place = found;
    return is_held;
}

/* A join reads a plain file faster without an index, but would only make any other again. */
static void return_needless_index(items *set) {
    if (set && items_stream(set))
        items_return_index(set);
}

bool slice_is_whole(items *set, size_t size) {
    /* Whatever is wrong past a limit is no fault of this run's. */
    bool is_whole = items_borrow_index(set, size + 1, NULL) && items_are_indexed(set) &&
                    items_count(set) + items_blank_end(set) <= size;
    return_needless_index(set);
    return is_whole;
}

/* ---- A limit on sorted items ---------------------------------------------------------------- */

struct census {
    size_t limit;
    fingerprint_set groups;
    size_t within;  /* the groups among the first `limit` items */
    size_t current; /* the number of the last item's group */
    char *first;    /* the first item's group, as shown */
    bool is_sorted; /* no group has come back within the limit */
};

/* With no group field, one of these still shows what the items are about. */
static const value *group_of(const struct item *item) {
    static const char *const usual[] = {"subject", "category", "topic", "domain"};
    const value *group = item->row.fields[TM_GROUP];
    for (size_t i = 0; !group && i < G_N_ELEMENTS(usual); i++)
        group = value_get(item->row.record, usual[i]);
    return group;
}

static void census_clear(struct census *self) {
    fingerprint_set_clear(&self->groups);
    g_free(self->first);
    *self = (struct census){self->limit};
}

static bool count_group(void *context, const struct item *item, arena *memory) {
    struct census *self = context;
    const value *group = group_of(item);
    if (item->position == 0) {
        census_clear(self);
        if (!group)
            return false;
        self->first = shorten(value_spell(memory, group).data, LONGEST_GROUP);
        self->is_sorted = true;
    }
    size_t number = 0;
    bool is_new = fingerprint_set_add(&self->groups, luck_of_cell(group, memory) | 1, &number);
    if (item->position < self->limit) {
        self->is_sorted = is_new || number == self->current;
        self->within = self->groups.count;
        self->current = number;
        return self->is_sorted;
    }
    /* A few items of a few groups are what any order gives. */
    return self->is_sorted = self->limit > 2 * self->within;
}

void warn_of_narrow_limit(struct item_walk from, size_t limit, const char *task) {
    struct census count = {limit};
    /* Whatever is wrong past the limit is no fault of this run's. */
    bool is_read = walk(from, MIN(limit + 1, FIRST_LOOK), count_group, &count, NULL) &&
                   (!count.is_sorted || !from.set || walk(from, 0, count_group, &count, NULL));
    if (is_read && count.is_sorted && count.within < count.groups.count)
        warn("%s%sthe items are sorted by group, so --limit %zu tests only %zu of %zu groups (%s%s)"
             "; --sample %zu draws from all of them",
             task ? task : "", task ? ": " : "", limit, count.within, count.groups.count,
             count.first, count.within > 1 ? " and the next" : "", limit);
    census_clear(&count);
    return_needless_index(from.set);
}
