#include "run/spellings.h"

#include "data/texts.h"

#define AS_CHOICE (KEY_AS_TEXT | KEY_AS_NUMBER)

/* A number that could be an index, or -1. Tables spell 2 as 2.0 in a column that has a gap. */
static int small_number(const value *cell, arena *memory) {
    tm_text text = text_trimmed(value_spell(memory, cell));
    if (text.size > 2 && memcmp(text.data + text.size - 2, ".0", 2) == 0)
        text.size -= 2;
    int number = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!g_ascii_isdigit(text.data[i]) || number > MOST_CHOICES)
            return -1;
        number = 10 * number + text.data[i] - '0';
    }
    return text.size ? number : -1;
}

static const value *shown_choices(const task *source, const struct sample *sample, arena *memory) {
    return task_has_choices(source) ? choices_of(source, sample->item->row.record, memory, NULL)
                                    : sample_field(sample, TM_CHOICES);
}

/* ---- References ----------------------------------------------------------------------------- */

static bool note_key(void *context, const struct joined *each) {
    scheme *rules = context;
    g_auto(arena) memory = {0};
    struct sample first = {each->item, .transcript.reply = each->count ? each->outputs : NULL};
    const value *choices = sample_field(&first, TM_CHOICES);
    const value *key = sample_field(&first, TM_REFERENCE);
    key_readings fits = choices_readings(choices, key);
    if (fits)
        rules->keys &= fits;
    /* The letter extractor finds a letter in a sentence, or in "(B)", but in no number. */
    else if (!rules->stray_key && value_length(choices) && key && key->kind != VALUE_NULL &&
             key->kind < VALUE_LIST &&
             (!extractor_is(rules->extractors->pdata[0], "letter") ||
              small_number(key, &memory) >= 0)) {
        choices_find(choices, key, 0, &(size_t){0}, &rules->stray_key);
        place_locate(each->item->row.place, &rules->stray_key);
    }
    return true;
}

bool spellings_survey_keys(join *files, scheme *rules, GError **error) {
    rules->keys = KEY_ANY_WAY;
    g_clear_error(&rules->stray_key);
    if (!join_survey(files, note_key, rules, error))
        return false;
    rules->keys = rules->keys == KEY_ANY_WAY ? 0 : rules->keys;
    return true;
}

/* ---- Outputs -------------------------------------------------------------------------------- */

enum way { NO_WAY, LETTER, TEXT, INDEX, INDEX_FROM_1, WAY_COUNT };

/* A way that leads by this many outputs has won, and the rest of the file is not read. */
enum { DECISIVE_LEAD = 256 };

struct tally {
    const task *task;
    size_t fitting[WAY_COUNT];
    size_t numbers; /* outputs that are JSON numbers */
    bool conflict;  /* an output is one choice's text and another's index */
};

static void count_output(struct tally *self, const value *choices, const value *output,
                         arena *memory) {
    key_readings fits = choices_readings(choices, output);
    int number = small_number(output, memory), count = (int)value_length(choices);
    bool is_index = number >= 0 && number<count, is_from_1 = number> 0 && number <= count;
    self->fitting[NO_WAY] += !fits && !is_index && !is_from_1;
    self->fitting[LETTER] += (fits & KEY_AS_LETTER) != 0;
    self->fitting[TEXT] += (fits & AS_CHOICE) != 0;
    self->fitting[INDEX] += is_index;
    self->fitting[INDEX_FROM_1] += is_from_1;
    self->numbers += value_is_number(output);
    size_t by_text = 0;
    if (is_index && fits & AS_CHOICE && choices_find(choices, output, AS_CHOICE, &by_text, NULL))
        self->conflict |= by_text != (size_t)number;
}

/* The first of the ways that fit the most outputs, apart from one. */
static enum way leader(const struct tally *self, enum way apart) {
    enum way best = apart == NO_WAY ? LETTER : NO_WAY;
    for (enum way way = best; way < WAY_COUNT; way++)
        if (way != apart && self->fitting[way] > self->fitting[best])
            best = way;
    return best;
}

static bool note_outputs(void *context, const struct joined *each) {
    struct tally *self = context;
    g_auto(arena) memory = {0};
    if (each->item->position == 0) /* the join may have started again */
        *self = (struct tally){self->task};
    for (const struct row *reply = each->outputs; reply < each->outputs + each->count; reply++) {
        struct sample sample = {each->item, .transcript.reply = reply};
        const value *output = reply->fields[TM_PREDICTION];
        if (value_is_number(output) || (value_text(output) && output->size > 0))
            count_output(self, shown_choices(self->task, &sample, &memory), output, &memory);
    }
    enum way best = leader(self, WAY_COUNT);
    return self->fitting[best] < self->fitting[leader(self, best)] + DECISIVE_LEAD;
}

/* The reading that the references are given; AS_CHOICE where the task says that they are texts. */
static key_readings way_of_keys(const scheme *rules) {
    enum reference_form form = rules->task->choices.reference;
    return !form ? rules->keys & -rules->keys : form == REFERENCE_TEXT ? AS_CHOICE : KEY_AS_LETTER;
}

bool spellings_survey_outputs(join *files, const struct file_facts *outputs, scheme *rules,
                              GError **error) {
    struct tally seen = {rules->task};
    rules->answers = 0;
    if (!join_survey(files, note_outputs, &seen, error))
        return false;
    enum way way = leader(&seen, WAY_COUNT);
    key_readings keys = way_of_keys(rules);
    const char *path = outputs->request.path;
    bool are_numbers = seen.numbers > 0;
    if (way == INDEX_FROM_1 && !rules->stray_key)
        return bad_input(error,
                         "%s: the outputs count the choices from 1; give a choice's text, its "
                         "letter, or its index from 0",
                         path);

    if (way == INDEX && seen.fitting[INDEX] > seen.fitting[INDEX_FROM_1] && rules->stray_key) {
        g_propagate_error(error, g_error_copy(rules->stray_key));
        return false;
    }

    bool is_unclear = false;
    if (way == LETTER && seen.fitting[TEXT] == seen.fitting[LETTER] && keys & KEY_AS_TEXT) {
        way = TEXT;
    } else if (way == TEXT && seen.fitting[INDEX] == seen.fitting[TEXT]) {
        /* JSON tells an index from a text by its type, and a table cannot. */
        way = are_numbers && !(keys & KEY_AS_NUMBER) ? INDEX : TEXT;
        is_unclear = are_numbers ? keys == KEY_AS_TEXT : outputs->text_cells && !(keys & AS_CHOICE);
    } else if (way == TEXT) {
        is_unclear = are_numbers && keys == KEY_AS_INDEX && rules->keys & KEY_AS_NUMBER;
    }
    if (is_unclear && seen.conflict)
        return bad_input(error,
                         "%s: the choices are numbers, so the outputs or references could be their "
                         "texts or their indexes; write both as letters",
                         path);
    static const key_readings readings[WAY_COUNT] = {
        [LETTER] = KEY_AS_LETTER, [TEXT] = AS_CHOICE, [INDEX] = KEY_AS_INDEX};
    rules->answers = readings[way];
    return true;
}

static const value *settled(const scheme *rules, const struct sample *sample, const value *output,
                            arena *memory) {
    if (rules->answers == KEY_AS_INDEX) {
        int index = small_number(output, memory);
        return index < 0 ? output : value_new(memory, (value){VALUE_INTEGER, .integer = index});
    }
    tm_text text = text_trimmed(value_spell(memory, output));
    if (text.size != 1 && !value_is_number(output))
        return output;
    const value *choices = shown_choices(rules->task, sample, memory);
    key_readings fits = choices_readings(choices, output);
    size_t index = 0;
    if (fits & KEY_AS_NUMBER)
        return value_new_text(memory, text.data, text.size);
    return fits & KEY_AS_TEXT && fits & KEY_AS_LETTER &&
                   choices_find(choices, output, KEY_AS_TEXT, &index, NULL)
               ? value_new(memory, (value){VALUE_INTEGER, .integer = (gint64)index})
               : output;
}

const struct row *spellings_settle(const scheme *rules, const struct sample *sample,
                                   arena *memory) {
    const struct row *reply = sample->transcript.reply;
    const value *output = reply ? reply->fields[TM_PREDICTION] : NULL;
    if (!(rules->answers & ~KEY_AS_LETTER) || rules->stray_key || !output)
        return reply;
    struct row *copy = arena_new(memory, struct row, 1);
    *copy = *reply;
    copy->fields[TM_PREDICTION] = settled(rules, sample, output, memory);
    return copy;
}
