#include "model/solver.h"

#include "model/listed.h"
#include "model/logprobs/echo.h"
#include "model/logprobs/likelihoods.h"
#include "model/logprobs/windows.h"
#include "model/turns.h"

/* ---- Generating text ------------------------------------------------------------------------ */

static bool pose_prompt(const model *self, struct inquiry *inquiry, arena *memory, GError **error) {
    const struct dialect *dialect = self->target->dialect;
    if (!prompts_get(self->job.prompts, &inquiry->item, memory, &inquiry->prompt, error))
        return false;
    if (!dialect->templated) {
        inquiry->sent = dialect->continues_text ? inquiry->prompt.text
                                                : messages_with_system(&inquiry->prompt, memory);
        return true;
    }
    g_autoptr(json_t) body = dialect->encode(self->target, &inquiry->prompt, error);
    if (!body)
        return false;
    g_autoptr(json_t) shown = endpoint_show_request(self->target, body);
    g_autofree char *text = json_to_text(json_object_get(shown, "body"));
    inquiry->sent = value_new_text(memory, text, strlen(text));
    return true;
}

bool solver_ask_prompt(model *self, pass *work, struct output_key key, const struct prompt *prompt,
                       size_t further, GError **error) {
    g_autoptr(json_t) base = self->target->dialect->encode(self->target, prompt, error);
    if (base)
        pass_add(work, generator_ask_several(&self->generator, base, key, 1 + further));
    return base;
}

static bool ask_for_text(model *self, pass *work, struct output_key key,
                         const struct inquiry *inquiry, GError **error) {
    return inquiry->prompt.later
               ? turns_ask(self, work, key, inquiry, error)
               : solver_ask_prompt(self, work, key, &inquiry->prompt, inquiry->further, error);
}

static json_t *preview_text(const model *self, const struct inquiry *inquiry, size_t sample,
                            GError **error) {
    size_t at_once = generator_at_once(&self->generator);
    if (sample % at_once)
        return json_array();
    size_t count = MIN(at_once, model_samples(self) - sample);
    g_autoptr(json_t) base = self->target->dialect->encode(self->target, &inquiry->prompt, error);
    return base ? json_pack("[o]", generator_request(&self->generator, base, sample, count)) : NULL;
}

/* ---- Weighing choices ----------------------------------------------------------------------- */

static bool pose_choices(const model *self, struct inquiry *inquiry, arena *memory,
                         GError **error) {
    if (!pose_prompt(self, inquiry, memory, error))
        return false;
    inquiry->choices = inquiry->prompt.choices;
    return value_length(inquiry->choices) ||
           bad_input(error, "item %s has no choices", item_name(&inquiry->item, memory));
}

static bool ask_for_choices(model *self, pass *work, struct output_key key,
                            const struct inquiry *inquiry, GError **error G_GNUC_UNUSED) {
    choices_ask(&self->probe, work, key, inquiry->sent, inquiry->choices);
    return true;
}

static json_t *preview_choices(const model *self, const struct inquiry *inquiry,
                               size_t sample G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    return choices_preview(self->target, inquiry->sent, inquiry->choices);
}

/* A lone continuation is right when it is what the model would have written. */
static void finish_target(void *context G_GNUC_UNUSED, json_t *fields) {
    json_t *weights = json_object_get(fields, field_name(TM_LOGLIKELIHOODS));
    json_t *greedy = json_array_get(json_object_get(fields, field_name(FIELD_GREEDY)), 0);
    if (json_is_null(greedy))
        json_object_set_new(fields, field_name(FIELD_ERROR),
                            json_string("the server gave no top_logprobs, so it is not known "
                                        "whether these tokens were the likeliest"));
    if (!json_is_boolean(greedy))
        return;
    json_object_set(fields, field_name(TM_VERDICT), greedy);
    json_object_set(fields, field_name(TM_LOGPROBS), weights);
    json_object_del(fields, field_name(TM_LOGLIKELIHOODS));
}

/* ---- Weighing a text ------------------------------------------------------------------------ */

static bool pose_document(const model *self G_GNUC_UNUSED, struct inquiry *inquiry, arena *memory,
                          GError **error) {
    const value *given = inquiry->item.row.fields[TM_TEXT];
    if (!given || value_is(given, VALUE_NULL))
        return fail_at(inquiry->item.row.place, error, "this item has no text");
    tm_text text = value_spell(memory, given);
    inquiry->sent = value_new(memory, (value){VALUE_TEXT, (guint32)text.size, .text = text.data});
    return true;
}

static bool ask_for_windows(model *self, pass *work, struct output_key key,
                            const struct inquiry *inquiry, GError **error G_GNUC_UNUSED) {
    g_autoptr(json_t) text = value_to_json(inquiry->sent);
    windows_ask(&self->probe, &self->sampling, work, key, text);
    return true;
}

static json_t *preview_document(const model *self, const struct inquiry *inquiry,
                                size_t sample G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    g_autoptr(json_t) text = value_to_json(inquiry->sent);
    return json_pack("[o]", echo_request(self->target, text));
}

/* ---- Choosing one --------------------------------------------------------------------------- */

static const struct solver generate = {
    TM_ROLE(TM_PREDICTION), true, "", pose_prompt, ask_for_text, preview_text,
};
static const struct solver letter = {
    TM_ROLE(TM_PREDICTION), true, "choice:letter", pose_prompt, ask_for_text, preview_text,
};
static const struct solver likelihood = {
    TM_ROLE(TM_LOGLIKELIHOODS),
    false,
    "choice:likelihood",
    pose_choices,
    ask_for_choices,
    preview_choices,
};
static const struct solver target = {
    TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_VERDICT),
    false,
    "continuation",
    pose_choices,
    ask_for_choices,
    preview_choices,
    finish_target,
};
static const struct solver perplexity = {
    TM_ROLE(TM_LOGPROBS), false, NULL, pose_document, ask_for_windows, preview_document,
};

/* Refuses a task with a key that the dialect has no way to send. */
static bool check_conversation(const task *source, const struct dialect *dialect, GError **error) {
    const struct conversation_spec *spec = &source->conversation;
    const struct {
        const char *key;
        bool is_used, is_sent;
    } keys[] = {
        {"messages", spec->messages, !dialect->continues_text},
        {"turns", task_has_turns(source), !dialect->continues_text},
        {"tools", spec->tools || spec->tools_field, dialect->schema_field},
        {"schema", spec->schema || spec->schema_field, dialect->schema_field},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].is_used && !keys[i].is_sent)
            return bad_input(error,
                             "%s has `%s`, which --api %s cannot send; use chat, responses or "
                             "anthropic",
                             source->name, keys[i].key, dialect->name);
    return true;
}

const struct solver *solver_for(const task *source, const char *api, const struct dialect **dialect,
                                GError **error) {
    *dialect = dialect_find(api, error);
    if (!*dialect || !check_conversation(source, *dialect, error))
        return NULL;
    if (source->listed)
        return listed_solver(source);
    if (source->weighs_text || task_weighs_target(source)) {
        if (!(*dialect)->weighs_with) {
            bad_input(error, "--api %s gives no log-probabilities, so it cannot %s",
                      (*dialect)->name,
                      source->weighs_text ? "measure perplexity" : "weigh a continuation");
            return NULL;
        }
        *dialect = dialect_find((*dialect)->weighs_with, error);
        return source->weighs_text ? &perplexity : &target;
    }
    if (!task_has_choices(source))
        return &generate;
    if ((*dialect)->continues_text && !source->choices.generate)
        return &likelihood;
    for (size_t i = 0; source->continuation && i < source->wording_count; i++) {
        if (!source->wordings[i].chat_prompt) {
            bad_input(error,
                      "%s weighs a `continuation`, which a chat model would not see; use --api "
                      "completions, or give the task a `chat_prompt` that shows it",
                      source->name);
            return NULL;
        }
    }
    return &letter;
}
