#include "task/prompt.h"

#include "task/fewshot.h"
#include "task/template.h"
#include "task/turn.h"

#include <math.h>

enum { PERMUTATION_SEED = 1 };

struct prompts {
    const task *task;
    const items *set;
    const char *system; /* a template */
    json_t *examples;
    const char *permuted;
    guint32 *donors; /* with --permute: whose field each item gets */
};

static size_t count_examples(const task *self, const struct prompt_options *options) {
    const json_t *count = json_at(self->spec, "fewshot.count");
    if (!isnan(options->num_fewshot))
        return (size_t)options->num_fewshot;
    return count ? (size_t)json_integer_value(count)
                 : json_array_size(json_at(self->spec, "fewshot.examples"));
}

static const char *system_of(const task *self, const struct prompt_options *options) {
    return options->system ? options->system : json_text_at(self->spec, "system");
}

/* Sattolo's shuffle, which leaves no item with its own value. */
static guint32 *shuffled_positions(size_t count) {
    guint32 *positions = g_new(guint32, count);
    g_autoptr(GRand) random = g_rand_new_with_seed(PERMUTATION_SEED);
    for (guint32 i = 0; i < count; i++) {
        guint32 other = i > 0 ? (guint32)g_rand_int_range(random, 0, (gint32)i) : 0;
        positions[i] = i > 0 ? positions[other] : 0;
        positions[other] = i;
    }
    return positions;
}

/* Overwrites the value at a path. */
static bool replace_field(json_t *record, const char *path, json_t *value, GError **error) {
    const json_t *old = template_field(record, path, error);
    const char *dot = json_object_get(record, path) ? NULL : strrchr(path, '.');
    g_autofree char *parent_path = g_strndup(path, dot ? (size_t)(dot - path) : 0);
    json_t *parent = json_at(record, parent_path);
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (parent, key, member) {
        if (member == old && g_ascii_strcasecmp(key, dot ? dot + 1 : path) == 0)
            return json_object_set(parent, key, value) == 0;
    }
    return old && bad_input(error, "--permute takes a named field, not a place in a list");
}

static json_t *permuted_record(const prompts *self, size_t item, GError **error) {
    g_autoptr(json_t) record = items_record(self->set, item);
    if (self->donors) {
        g_autoptr(json_t) donor = items_record(self->set, self->donors[item]);
        json_t *value = template_field(donor, self->permuted, error);
        if (!value || !replace_field(record, self->permuted, value, error))
            return NULL;
    }
    return g_steal_pointer(&record);
}

prompts *prompts_new(const task *self, const items *set, const struct prompt_options *options,
                     const char *data, GError **error) {
    if (options->num_fewshot > floor(options->num_fewshot)) {
        bad_input(error, "--num-fewshot takes a whole number");
        return NULL;
    }
    json_t *examples = fewshot_load(self, set, count_examples(self, options), data, error);
    if (!examples)
        return NULL;
    prompts *made = g_new(prompts, 1);
    *made = (prompts){self,
                      set,
                      system_of(self, options),
                      examples,
                      options->permute,
                      options->permute ? shuffled_positions(items_count(set)) : NULL};
    return made;
}

void prompts_free(prompts *self) {
    json_decref(self->examples);
    g_free(self->donors);
    g_free(self);
}

static void add_message(json_t *messages, const char *role, const char *content) {
    json_array_append_new(messages, json_pack("{ss ss}", "role", role, "content", content));
}

static void add_example(const json_t *turn, GString *text, json_t *messages) {
    const char *question = json_text_at(turn, "text");
    g_autofree char *answer = turn_continuation(question, json_text_at(turn, "text_answer"));
    g_string_append_printf(text, "%s%s\n\n", question, answer);
    add_message(messages, "user", json_text_at(turn, "chat"));
    add_message(messages, "assistant", json_text_at(turn, "chat_answer"));
}

static json_t *continuations_of(const json_t *question) {
    const json_t *choices = json_at(question, "choices");
    json_t *continuations = choices ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(choices); i++) {
        g_autofree char *text = turn_continuation(json_text_at(question, "text"),
                                                  json_string_value(json_array_get(choices, i)));
        json_array_append_new(continuations, json_string(text));
    }
    return continuations;
}

json_t *prompts_get(const prompts *self, size_t item, GError **error) {
    g_autoptr(json_t) record = permuted_record(self, item, error);
    g_autoptr(json_t) question = record ? turn_question(self->task, record, error) : NULL;
    g_autofree char *system =
        question ? template_render(self->system ? self->system : "", record, NULL, error) : NULL;
    if (!system) {
        g_prefix_error(error, "item %s: ", items_id(self->set, item));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(g_strchomp(system));
    g_string_append(text, *system ? "\n\n" : "");
    json_t *messages = json_array();
    const json_t *examples = fewshot_for(self->examples, self->task, record);
    for (size_t i = 0; i < json_array_size(examples); i++)
        add_example(json_array_get(examples, i), text, messages);
    g_string_append(text, json_text_at(question, "text"));
    add_message(messages, "user", json_text_at(question, "chat"));
    return json_pack("{ss* so ss so* sO}", "system", *system ? system : NULL, "messages", messages,
                     "text", text->str, "choices", continuations_of(question), "record", record);
}

char *prompts_digest(const prompts *self) {
    guint64 donors = 0;
    for (size_t item = 0; self->donors && item < items_count(self->set); item++)
        donors = donors * 31 + items_fingerprint(self->set, self->donors[item]);
    g_autoptr(json_t) shared = json_pack("[OI]", self->examples, (json_int_t)(donors >> 1));
    return json_digest(shared);
}

char *prompt_preview(const task *self, const json_t *record) {
    g_autoptr(json_t) question = turn_question(self, record, NULL);
    return g_strdup(json_text_at(question, "chat"));
}

json_t *prompts_describe(const task *self, const struct prompt_options *options) {
    const json_t *spec = self->spec;
    size_t shots = count_examples(self, options);
    json_t *source = shots > 0 ? json_deep_copy(json_at(spec, "fewshot")) : NULL;
    json_object_del(source, "count");
    return json_pack("{ss* sO* sO* sO* sI so* ss*}", "system", system_of(self, options), "prompt",
                     json_at(spec, "prompt"), "chat_prompt", json_at(spec, "chat_prompt"),
                     "choices", json_at(spec, "choices"), "shots", (json_int_t)shots, "fewshot",
                     source, "permute", options->permute);
}
