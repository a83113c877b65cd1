#include "score/chunk_lines.h"

#include "base/memory.h"
#include "store/sample_line.h"
#include "task/prompt.h"

void gather_columns(const statistics *meters, size_t meter, const tm_table *table,
                    tm_table *gathered, arena *memory) {
    size_t before = gathered->count, count = before + table->count;
    const char **names = arena_new(memory, const char *, count);
    tm_column *columns = arena_new(memory, tm_column, count);
    for (size_t i = 0; i < before; i++) {
        names[i] = gathered->names[i];
        columns[i] = gathered->columns[i];
    }
    for (size_t i = 0; i < table->count; i++) {
        g_autofree char *name = statistics_column_name(meters, meter, table->names[i]);
        double *numbers = arena_new(memory, double, table->rows);
        memcpy(numbers, table->columns[i].numbers, table->rows * sizeof *numbers);
        names[before + i] = arena_copy(memory, name, strlen(name));
        columns[before + i] = (tm_column){.numbers = numbers};
    }
    *gathered = (tm_table){table->rows, count, names, columns};
}

const char *explain_maths(const scheme *rules, struct marked *from, const struct sample *sample) {
    if (rules->maths == NO_EXTRACTOR)
        return NULL;
    arena *memory = &from->chunk.memory;
    struct reading read = marked_reading(from, rules->maths, sample);
    const value *reference =
        value_length(read.reference) ? value_member(read.reference, 0) : read.reference;
    if (sample->status >= SAMPLE_ERROR || !reference || !read.answer)
        return NULL;
    tm_math_readings readings;
    if (!tm_explain_math(read.unparsed ? (tm_text){""} : value_spell(memory, read.answer),
                         value_spell(memory, reference), &readings, NULL))
        out_of_memory();
    return arena_printf(memory, "%s%s; the reference reads as %s",
                        *readings.answer ? "the answer reads as " : "no final answer was found",
                        readings.answer, readings.reference);
}

void append_sample_lines(GString *out, const scheme *rules, struct marked *from,
                         const struct scored_samples *chosen, const struct chunk_scores *scores,
                         bool passes_or_fails) {
    struct chunk *chunk = &from->chunk;
    const char **scorers = arena_new0(&chunk->memory, const char *, rules->scorers->len + 1);
    for (size_t i = 0; i < rules->scorers->len; i++)
        scorers[i] = scheme_scorer(rules, i)->spec.name;
    const struct binding *ranking = scheme_binding(rules, 0);
    const value *prompt = NULL;
    for (size_t i = 0, next = 0, row = 0; i < chunk->count; i++) {
        const struct sample *sample = &chunk->samples[i];
        if (sample->number == 0)
            prompt = NULL;
        if (!prompt && !sample->transcript.sent)
            prompt = prompt_preview(rules->task, sample->item->row.record, &chunk->memory);
        while (next < chosen->items &&
               chosen->list[chosen->starts[next]]->item->position < sample->item->position)
            next++;
        bool is_scored =
            next < chosen->items &&
            chosen->list[chosen->starts[next]]->item->position == sample->item->position;
        struct sample_notes notes = {prompt,
                                     scorers,
                                     {is_scored ? &scores->items : NULL, next},
                                     .passes_or_fails = passes_or_fails};
        if (row < chosen->starts[chosen->items] && chosen->list[row] == sample) {
            notes.own = (struct item_scores){scores->samples.count ? &scores->samples : NULL, row};
            row++;
        }
        if (sample->transcript.reply && sample->transcript.reply->fields[FIELD_EARLIER])
            notes.turns =
                transcript_turns(&sample->transcript, rules->task, sample->item, &chunk->memory);
        if (ranking->part.key)
            notes.ranked_part = value_get(sample->marks[ranking->scorer].parts, ranking->part.key);
        notes.detail = explain_maths(rules, from, sample);
        sample_line_append(out, sample, &notes, &chunk->memory);
    }
}
