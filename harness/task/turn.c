#include "task/turn.h"

#include "task/choices.h"
#include "task/template.h"

static char *render_key(const task *self, const char *key, const json_t *record,
                        const json_t *extra, GError **error) {
    char *text = template_render(json_text_at(self->spec, key), record, extra, error);
    if (!text)
        task_locate(self, key, error);
    return text;
}

json_t *turn_question(const task *self, const json_t *record, GError **error) {
    bool has_prompt = json_at(self->spec, "prompt");
    bool has_chat_prompt = json_at(self->spec, "chat_prompt");
    bool has_choices = json_at(self->spec, "choices");
    g_autoptr(json_t) choices = has_choices ? choices_of(self, record, error) : NULL;
    if (has_choices && !choices)
        return NULL;
    if (!has_prompt && !has_chat_prompt) {
        task_fail(self, "", error, "the task has no `prompt` to send to a model");
        return NULL;
    }
    g_autofree char *options = choices ? choices_lettered(choices) : NULL;
    g_autoptr(json_t) extra = json_pack("{ss*}", "lettered_choices", options);
    g_autofree char *text =
        render_key(self, has_prompt ? "prompt" : "chat_prompt", record, extra, error);
    g_autofree char *chat = text && has_chat_prompt
                                ? render_key(self, "chat_prompt", record, extra, error)
                                : g_strdup(text);
    if (!chat)
        return NULL;
    /* A chat model answers with a letter, so it must be shown what the letters stand for. */
    bool must_list = choices && !choices_are_letters(choices) && !strstr(chat, options);
    return json_pack("{ss so sO*}", "text", text, "chat",
                     must_list
                         ? json_sprintf("%s\n\n%s\n\nAnswer with the letter of the right choice.",
                                        g_strchomp(chat), options)
                         : json_string(chat),
                     "choices", choices);
}

static bool add_chosen_answer(json_t *turn, const json_t *reference, GError **error) {
    const json_t *choices = json_at(turn, "choices");
    size_t index = 0;
    if (!choices_find(choices, reference, &index, error))
        return false;
    json_object_set(turn, "text_answer", json_array_get(choices, index));
    json_object_set_new(turn, "chat_answer", choice_letter(index));
    return true;
}

static bool add_answer(json_t *turn, const task *self, const json_t *record, json_t *reference,
                       GError **error) {
    bool has_template = json_at(self->spec, "fewshot.answer");
    if (!has_template && !reference)
        return task_fail(self, "fewshot", error,
                         "the examples have no reference; give "
                         "fewshot.answer, a template for their answers");
    if (!has_template && json_at(turn, "choices"))
        return add_chosen_answer(turn, reference, error);
    g_autofree char *answer =
        has_template
            ? render_key(self, "fewshot.answer", record, NULL, error)
            : json_to_text(json_is_array(reference) ? json_array_get(reference, 0) : reference);
    json_object_set_new(turn, "text_answer", json_string(answer));
    json_object_set_new(turn, "chat_answer", json_string(answer));
    return answer != NULL;
}

json_t *turn_example(const task *self, const json_t *record, json_t *reference, GError **error) {
    g_autoptr(json_t) turn = turn_question(self, record, error);
    return turn && add_answer(turn, self, record, reference, error) ? g_steal_pointer(&turn) : NULL;
}

char *turn_continuation(const char *text, const char *answer) {
    bool needs_space =
        *text && !g_ascii_isspace(text[strlen(text) - 1]) && !g_ascii_isspace(*answer);
    return g_strconcat(needs_space ? " " : "", answer, NULL);
}
