#include "score/tally.h"

static char *describe_gap(const struct row *row) {
    g_autoptr(json_t) id = row_id(row);
    g_autofree char *name = json_to_text(id);
    g_autofree char *cause = json_to_text(row->cells[FIELD_ERROR]);
    return g_strdup_printf("item %s: %s", name, row->missing ? "no output" : cause);
}

static void count_verdict(struct tally *tally, const char *verdict) {
    if (!tally->verdicts)
        tally->verdicts = json_object();
    json_int_t count = json_integer_value(json_object_get(tally->verdicts, verdict));
    json_object_set_new(tally->verdicts, verdict, json_integer(count + 1));
}

void tally_add(struct tally *tally, const struct chunk *chunk) {
    for (size_t i = 0; i < chunk->count; i++) {
        const struct answer *answer = &chunk->answers[i];
        tally->counts[answer->status]++;
        if (answer->verdict)
            count_verdict(tally, answer->verdict);
        if (answer->status >= SAMPLE_ERROR && !tally->first_gap)
            tally->first_gap = describe_gap(&chunk->rows[i]);
    }
    tally->samples += chunk->count;
}

size_t tally_gaps(const struct tally *tally) {
    return tally->counts[SAMPLE_ERROR] + tally->counts[SAMPLE_MISSING];
}

json_t *tally_counts(const struct tally *tally) {
    json_t *counts = json_object();
    for (enum sample_status status = 0; status < SAMPLE_STATUS_COUNT; status++)
        json_object_set_new(counts, sample_status_name(status),
                            json_integer((json_int_t)tally->counts[status]));
    return counts;
}

char *tally_explain_gaps(const struct tally *tally) {
    return g_strdup_printf(
        "incomplete: of %zu samples, %zu are missing and %zu met a fault (first, "
        "%s). Fill the gap and run again, or choose --on-error wrong or "
        "--on-error skip",
        tally->samples, tally->counts[SAMPLE_MISSING], tally->counts[SAMPLE_ERROR],
        tally->first_gap);
}

void tally_clear(struct tally *tally) {
    json_decref(tally->verdicts);
    g_free(tally->first_gap);
}
