/* bigcode-evaluation-harness's generations: for each problem in order, a list of its samples. */
#include "run/importers/importers.h"

static bool recognise_generations(row_file *file) {
    const reader *source = file->reader;
    /* Where a ranking is asked for, such a list is the ranking. */
    bool ranking =
        source->request.wanted != ALL_FIELDS && source->request.wanted & TM_ROLE(TM_RETRIEVED);
    if (!source->bare || ranking || !json_text_at(source->first, BARE_KEY ".0"))
        return false;
    file->tool_fields = TM_ROLE(TM_PREDICTION);
    return true;
}

static bool read_generations(const row_file *file, const json_t *record, struct place place,
                             GArray *rows, GError **error) {
    (void)file;
    json_t *samples = json_object_get(record, BARE_KEY), *sample = NULL;
    if (!json_array_size(samples))
        return fail_at(place, error, "expected a list of one sample or more, as in the first row");
    size_t index = 0;
    json_array_foreach (samples, index, sample)
        rows_add(rows, place)->cells[TM_PREDICTION] =
            json_is_null(sample) ? json_string("") : json_incref(sample);
    return true;
}

const struct tool bigcode_tool = {recognise_generations, read_generations};
