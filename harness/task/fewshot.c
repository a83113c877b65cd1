#include "task/fewshot.h"

#include "base/digest.h"
#include "task/choices.h"
#include "task/question.h"
#include "task/worked_text.h"

struct picker {
    const task *task;
    GHashTable *scored; /* a digest of each item's question */
    json_t *examples;
    size_t lacking;
    key_readings items_readings; /* of the references, where there are choices */
    key_readings readings;       /* of those of the examples in hand */
    arena memory;                /* for one record */
};

const char *fewshot_kind(const task *self, const value *record, arena *memory) {
    const char *same = self->fewshot.same;
    return same ? value_spell(memory, template_field(record, same, NULL)).data : "";
}

static bool note_scored(void *context, const struct item *item, GError **error) {
    struct picker *self = context;
    const struct fewshot *fewshot = &self->task->fewshot;
    const value *record = item->row.record;
    arena_empty(&self->memory);
    if (fewshot->same && !template_field(record, fewshot->same, error))
        return place_locate(section_place(&fewshot->section, "same"), error);
    struct question question;
    if (!question_of(self->task, record, &self->memory, &question, error)) {
        g_prefix_error(error, "item %s: ", item_name(item, &self->memory));
        return false;
    }
    g_hash_table_add(self->scored, digest_hex(question.text->text, question.text->size));
    if (question.choices)
        choices_narrow(question.choices, item->row.fields[TM_REFERENCE], &self->items_readings);
    const char *kind = fewshot_kind(self->task, record, &self->memory);
    if (!json_object_get(self->examples, kind)) {
        json_object_set_new(self->examples, kind, json_array());
        self->lacking += fewshot->count;
    }
    return true;
}

/* Sets what an example answers in a text to continue, and in a chat. */
static bool find_answers(struct picker *self, const struct row *example,
                         const struct question *question, const value **text, const value **chat,
                         GError **error) {
    const struct fewshot *fewshot = &self->task->fewshot;
    const value *reference = example->fields[TM_REFERENCE], *choices = question->choices;
    if (fewshot->answer) {
        *text = *chat = template_fill(fewshot->answer, example->record, NULL, &self->memory, error);
        return *text != NULL;
    }
    if (task_weighs_target(self->task)) {
        *text = *chat = question->continuation;
        return true;
    }
    if (!reference)
        return section_fail(&fewshot->section, "", error,
                            "the examples have no reference; give fewshot.answer, a template for "
                            "their answers");
    if (!choices) {
        tm_text first = value_spell(
            &self->memory, reference->kind == VALUE_LIST ? value_member(reference, 0) : reference);
        *text = *chat = value_new_text(&self->memory, first.data, first.size);
        return true;
    }
    /* A few examples may fit several readings, and the items then say which is meant. */
    key_readings both = self->readings & self->items_readings;
    size_t index = 0;
    if (!choices_key(self->task, example->record, choices, reference, both ? both : self->readings,
                     &index, error))
        return place_locate(example->place, error);
    *chat = choice_letter(index);
    *text = self->task->choices.generate ? *chat : &choices->members[index];
    return true;
}

static bool consider(struct picker *self, const struct row *example, GError **error) {
    json_t *list =
        json_object_get(self->examples, fewshot_kind(self->task, example->record, &self->memory));
    if (!list || json_array_size(list) == self->task->fewshot.count)
        return true;
    struct question question;
    const value *text = NULL, *chat = NULL;
    if (!question_of(self->task, example->record, &self->memory, &question, error)) {
        g_prefix_error(error, "the example at %s:%zu: ", example->place.path, example->place.line);
        return false;
    }
    g_autofree char *digest = digest_hex(question.text->text, question.text->size);
    /* A written answer may name a choice by the letter that it has in the example's own order. */
    if (self->task->choices.shuffle && self->task->fewshot.answer &&
        !question_render(self->task, example->record,
                         choices_given(self->task, example->record, &self->memory, NULL),
                         &self->memory, &question, error))
        return false;
    if (!find_answers(self, example, &question, &text, &chat, error))
        return false;
    if (!self->task->fewshot.fixed && g_hash_table_contains(self->scored, digest))
        return true;
    json_array_append_new(list, json_pack("{so so so* so so}", "text", value_to_json(question.text),
                                          "chat", value_to_json(question.chat), "choices",
                                          value_to_json(question.choices), "text_answer",
                                          value_to_json(text), "chat_answer", value_to_json(chat)));
    if (question.choices && !self->task->fewshot.answer &&
        (question.continuation || self->task->choices.separator)) {
        struct ending ending = question_ending(self->task, &question, text, &self->memory);
        json_object_set_new(json_at(list, "-1"), "ending",
                            json_pack("s+", ending.context->text, ending.weighed->text));
    }
    self->lacking--;
    return true;
}

static bool pick_written(struct picker *self, GError **error) {
    const struct fewshot *fewshot = &self->task->fewshot;
    size_t count = value_length(fewshot->examples);
    g_autofree struct row *rows = g_new0(struct row, count);
    self->readings = KEY_ANY_WAY;
    for (size_t i = 0; i < count; i++) {
        const value *record = &fewshot->examples->members[i];
        const value *reference =
            value_at(record, fewshot->reference ? fewshot->reference : "reference");
        rows[i] = (struct row){
            record, {[TM_REFERENCE] = reference}, section_place(&fewshot->section, "examples")};
        if (task_has_choices(self->task))
            choices_narrow(choices_given(self->task, record, &self->memory, NULL), reference,
                           &self->readings);
    }
    for (size_t i = 0; i < count; i++)
        if (!consider(self, &rows[i], error))
            return false;
    return true;
}

static bool pick_from_data(struct picker *self, GError **error) {
    const struct fewshot *fewshot = &self->task->fewshot;
    struct items_request request = {
        fewshot->data, SIDE_ITEMS, .names.paths[TM_REFERENCE] = fewshot->reference,
        .wanted = fewshot->answer || task_weighs_target(self->task) ? 0 : TM_ROLE(TM_REFERENCE)};
    g_autoptr(items) set = items_open(&request, error);
    if (!set || !items_index(set, 0, error))
        return place_locate(section_place(&fewshot->section, "data"), error);
    if (task_has_choices(self->task) && !choices_survey(self->task, set, &self->readings, error))
        return false;
    for (size_t position = 0; self->lacking > 0 && position < items_count(set); position++) {
        struct item example;
        arena_empty(&self->memory);
        if (!items_read(set, position, &self->memory, &example, error) ||
            !consider(self, &example.row, error))
            return false;
    }
    return true;
}

json_t *fewshot_load(const task *self, const items *scored, GError **error) {
    if (self->fewshot.count == 0)
        return json_object();
    g_autoptr(json_t) examples = json_object();
    g_autoptr(GHashTable) questions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct picker picker = {self, questions, examples, .items_readings = KEY_ANY_WAY};
    bool sound = items_each(scored, note_scored, &picker, error) && pick_written(&picker, error);
    if (sound && self->fewshot.is_text) {
        sound = worked_text_load(&self->fewshot, examples, error);
        picker.lacking = 0;
    }
    if (sound && picker.lacking > 0 && self->fewshot.has_data)
        sound = pick_from_data(&picker, error);
    if (sound && picker.lacking > 0)
        sound = section_fail(&self->fewshot.section, "", error,
                             "there are fewer than %zu examples that are not scored items; lower "
                             "--num-fewshot, or give more in fewshot.data or fewshot.examples",
                             self->fewshot.count);
    arena_release(&picker.memory);
    return sound ? g_steal_pointer(&examples) : NULL;
}
