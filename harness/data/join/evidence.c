#include "data/join/evidence.h"

struct evidence evidence_weigh(const struct clue *clue, const fingerprint *of_items,
                               size_t item_count, const fingerprint *of_records,
                               size_t record_count, size_t stride, arena *memory) {
    g_auto(fingerprint_set) distinct = {0};
    g_autofree guint32 *firsts = g_new(guint32, item_count);
    struct id_series numbers = {0};
    bool sorted = true;
    for (size_t item = 0, number = 0; item < item_count; item++) {
        if (!of_items[item] || !fingerprint_set_add(&distinct, of_items[item], &number))
            continue;
        firsts[number] = (guint32)item;
        sorted &= of_items[item] > numbers.highest;
        if (fingerprint_is_number(of_items[item]))
            id_series_add(&numbers, of_items[item]);
    }
    struct evidence made = {clue,
                            of_items,
                            .unique = distinct.count == item_count,
                            .varied = 2 * distinct.count > item_count,
                            .sorted = sorted,
                            .found = arena_new(memory, guint32, record_count),
                            .ascending = true,
                            .counts_rows = true};
    bool all_numbers = numbers.count == distinct.count;
    made.numbering = made.varied && all_numbers && id_series_is_counting(&numbers);

    g_autofree bool *is_reached = g_new0(bool, distinct.count);
    size_t found_count = 0;
    for (size_t i = 0, number = 0; i < record_count; i++) {
        bool found = fingerprint_set_find(&distinct, of_records[i * stride], &number);
        made.found[i] = found ? firsts[number] : NO_ITEM;
        made.ascending &= !i || made.found[i] >= made.found[i - 1];
        made.counts_rows &= of_records[i * stride] == of_records[0] + i;
        if (found) {
            found_count++;
            made.reached += !is_reached[number];
            is_reached[number] = true;
        }
    }
    made.all_found = found_count == record_count;
    made.scant = clue && !clue->is_reference && (all_numbers || clue->by_chance) && made.varied &&
                 made.reached < found_count && 3 * made.reached < 2 * item_count;
    return made;
}
