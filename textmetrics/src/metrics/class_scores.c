#include "metrics/class_scores.h"

#include "base/label.h"
#include "base/utf8.h"

bool tm_read_scores(tm_instance *metric, tm_error *error) {
    (void)error;
    metric->reads = TM_ROLE(TM_REFERENCE) |
                    TM_ROLE(tm_either(metric->settings->roles, TM_SCORE, TM_PREDICTION));
    return true;
}

/* These two return `count` for a label that names none of the classes. */
static size_t class_by_key(const tm_text *keys, size_t count, tm_text label, tm_arena *arena) {
    for (size_t i = 0; i < count; i++)
        if (tm_same_text(keys[i], label))
            return i;
    size_t i = 0;
    while (i < count && !tm_labels_match(keys[i], label, arena))
        i++;
    return i;
}

static size_t class_by_number(size_t count, tm_text label) {
    double number;
    bool is_index = tm_text_number(label, &number) && number >= 0 && number < (double)count &&
                    number == floor(number);
    return is_index ? (size_t)number : count;
}

static bool find_actual(tm_slice *slice, tm_class_scores *scores) {
    const tm_text *labels = tm_slice_texts(slice, TM_REFERENCE);
    scores->actual = labels ? tm_slice_alloc(slice, slice->rows, sizeof *scores->actual) : NULL;
    for (size_t row = 0; scores->actual && row < slice->rows; row++) {
        size_t start = tm_row_start(slice, scores->role, row);
        size_t count = tm_row_size(slice, scores->role, row);
        if (tm_row_failed(slice, row))
            continue;
        if (count < 2)
            return tm_slice_fail(slice, scores->role, row,
                                 "this row does not have a score for each class");
        size_t index = scores->keys
                           ? class_by_key(scores->keys + start, count, labels[row], slice->arena)
                           : class_by_number(count, labels[row]);
        if (index == count)
            return tm_slice_fail(slice, TM_REFERENCE, row,
                                 "the reference '%.*s' is none of the %zu classes that have "
                                 "scores%s",
                                 TM_EXCERPT(labels[row]), count,
                                 scores->keys ? ""
                                              : "; number them from 0, or key scores by class");
        scores->actual[row] = start + index;
    }
    return scores->actual;
}

bool tm_class_scores_read(tm_slice *slice, const tm_instance *metric, tm_class_scores *scores) {
    tm_role role = tm_first_role(metric->reads & ~TM_ROLE(TM_REFERENCE));
    const tm_column *column = &slice->columns[role];
    bool keyed = column->texts && column->numbers;
    *scores = (tm_class_scores){role, keyed || column->offsets, tm_slice_number_lists(slice, role)};
    if (scores->scores && keyed)
        scores->keys = tm_slice_text_lists(slice, role);
    return scores->scores && (!keyed || scores->keys) &&
           (!scores->per_class || find_actual(slice, scores));
}
