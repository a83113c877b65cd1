#include "task/question.h"

#include "task/choices.h"

/* "A. first", and so on, a line each. */
static const value *lettered(const value *choices, arena *memory) {
    size_t size = 0;
    for (size_t i = 0; i < choices->size; i++)
        size += choices->members[i].size + strlen("A. \n");
    char *list = arena_alloc(memory, size), *end = list;
    for (size_t i = 0; i < choices->size; i++) {
        *end++ = *choice_letter(i)->text;
        end = mempcpy(mempcpy(end, ". ", 2), choices->members[i].text, choices->members[i].size);
        *end++ = i + 1 < choices->size ? '\n' : '\0';
    }
    return value_new(memory, (value){VALUE_TEXT, (guint32)size - 1, .text = list});
}

static bool are_letters(const value *choices) {
    for (size_t i = 0; i < choices->size; i++)
        if (!value_equal(&choices->members[i], choice_letter(i)))
            return false;
    return true;
}

bool question_render(const task *self, const value *record, arena *memory,
                     struct question *question, GError **error) {
    if (!self->prompt && !self->chat_prompt)
        return bad_input(error, "%s: the task has no `prompt` to send to a model", self->path);
    const value *choices = NULL, *list = NULL, *extra = NULL;
    if (task_has_choices(self)) {
        if (!(choices = choices_of(self, record, memory, error)))
            return false;
        list = lettered(choices, memory);
        extra = value_with(memory, NULL, "lettered_choices", list);
    }
    const value *text = template_fill(self->prompt ? self->prompt : self->chat_prompt, record,
                                      extra, memory, error);
    const value *chat = text;
    if (text && self->prompt && self->chat_prompt)
        chat = template_fill(self->chat_prompt, record, extra, memory, error);
    if (!chat)
        return false;

    /* A chat model answers with a letter, so it must be shown what the letters stand for. */
    if (choices && !are_letters(choices) &&
        !memmem(chat->text, chat->size, list->text, list->size)) {
        g_autoptr(GString) whole = g_string_new_len(chat->text, chat->size);
        while (whole->len > 0 && g_ascii_isspace(whole->str[whole->len - 1]))
            g_string_truncate(whole, whole->len - 1);
        g_string_append(whole, "\n\n");
        value_append_text(whole, list);
        g_string_append(whole, "\n\nAnswer with the letter of the right choice.");
        chat = value_new_text(memory, whole->str, whole->len);
    }
    *question = (struct question){text, chat, choices};
    return true;
}
