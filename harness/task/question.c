#include "task/question.h"

#include "data/texts.h"
#include "task/choices.h"

/* "A. first", and so on, a line each. */
static const value *lettered(const value *choices, arena *memory) {
    tm_text parts[4 * MOST_CHOICES], *part = parts;
    for (size_t i = 0; i < choices->size; i++) {
        *part++ = (tm_text){"\n", i > 0};
        *part++ = text_of(choice_letter(i));
        *part++ = (tm_text){". ", 2};
        *part++ = text_of(&choices->members[i]);
    }
    return text_joined(parts, (size_t)(part - parts), memory);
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
        static const char request[] = "\n\nAnswer with the letter of the right choice.";
        tm_text parts[] = {
            text_chomped(text_of(chat)), {"\n\n", 2}, text_of(list), {request, sizeof request - 1}};
        chat = text_joined(parts, G_N_ELEMENTS(parts), memory);
    }
    *question = (struct question){text, chat, choices};
    return true;
}
