/* The `variants` key: other ways to put the same questions. */
#include "base/task_names.h"
#include "task/loader.h"

#include <math.h>

static const struct key_spec variant_keys[] = {
    {"system", KEY_TEXT},
    {"prompt", KEY_TEXT},
    {"chat_prompt", KEY_TEXT},
    {"group_prompts", KEY_MAP},
    {"turns", KEY_TEXT | KEY_LIST},
    {"fewshot", KEY_MAP},
    {"generation", KEY_MAP},
    {"extract", KEY_TEXT | KEY_MAP},
    {0},
};

/* Whether another variant differs from this one in its `generation` alone. */
static bool has_twin(const struct loader *self, const json_t *variant) {
    g_autoptr(json_t) own = json_copy((json_t *)variant);
    json_object_del(own, "generation");
    const char *name;
    json_t *other;
    json_object_foreach (json_at(self->file.content, "variants"), name, other) {
        g_autoptr(json_t) rest = json_copy(other);
        json_object_del(rest, "generation");
        if (other != variant && json_equal(own, rest))
            return true;
    }
    return false;
}

/* Whether the options or the task's groups would hide one of the variant's keys. */
static bool check_effects(const struct loader *self, const struct section *variant,
                          GError **error) {
    const struct task_options *options = self->options;
    const struct generation *typed = &options->generation;
    /* These may be replaced, as for a model that needs more tokens, where the prompts differ too.
     */
    bool tells = has_twin(self, variant->content);
    const struct {
        const char *key, *option;
        bool is_given;
    } rivals[] = {{"system", "system", options->system},
                  {"extract", "extract", options->extract},
                  {"fewshot.count", "num-fewshot", options->num_fewshot >= 0},
                  {"generation.max_tokens", "max-tokens", tells && typed->max_tokens},
                  {"generation.reasoning_tokens", "reasoning-tokens",
                   tells && !isnan(typed->reasoning_tokens)},
                  {"generation.temperature", "temperature", tells && !isnan(typed->temperature)},
                  {"generation.top_p", "top-p", tells && !isnan(typed->top_p)},
                  {"generation.stop", "stop", tells && typed->stops && typed->stops->len},
                  {"generation.n_samples", "n-samples", tells && typed->samples},
                  {"generation.window", "window", tells && typed->window},
                  {"generation.stride", "stride", tells && typed->stride}};
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (rivals[i].is_given && json_at(variant->content, rivals[i].key))
            return section_fail(variant, rivals[i].key, error,
                                "--%s would replace this variant's `%s`; leave it out",
                                rivals[i].option, rivals[i].key);
    if (json_at(self->file.content, "group_prompts") && !json_at(variant->content, "group_prompts"))
        for (const char *const *key = (const char *[]){"system", "prompt", "chat_prompt", NULL};
             *key; key++) {
            const char *group, *replacing = **key == 's' ? "system" : "prompt";
            const json_t *wording;
            bool is_hidden = json_at(variant->content, *key);
            json_object_foreach (json_at(self->file.content, "group_prompts"), group, wording)
                is_hidden &= json_at(wording, *key) || json_at(wording, replacing);
            if (is_hidden)
                return section_fail(
                    variant, *key, error,
                    "`%s` has no effect, since each of `group_prompts` has its own; "
                    "give the variant `group_prompts`",
                    *key);
        }
    return true;
}

/* Makes messages about a key point into the variant. */
static void move_lines(json_t *lines, const struct section *variant) {
    g_autoptr(json_t) moved = json_object();
    g_autofree char *start = g_strconcat(variant->path, ".", NULL);
    const char *path;
    json_t *line;
    json_object_foreach (lines, path, line)
        if (g_str_has_prefix(path, start))
            json_object_set(moved, path + strlen(start), line);
    json_object_update(lines, moved);
}

static void lay_over(json_t *content, const json_t *variant) {
    /* The task's wording for chat is of its own prompt, and would hide the variant's. */
    if (json_object_get(variant, "prompt"))
        json_object_del(content, "chat_prompt");
    const char *key;
    json_t *given;
    json_object_foreach ((json_t *)variant, key, given) {
        bool merges = g_str_equal(key, "fewshot") || g_str_equal(key, "generation");
        json_t *merged = merges ? json_copy(json_object_get(content, key)) : NULL;
        json_object_update(merged, given);
        json_object_set_new(content, key, merged ? merged : json_incref(given));
    }
}

bool load_variant(struct loader *self, GError **error) {
    task *made = self->task;
    const char *chosen = self->options->variant;
    struct section all = section_child(&self->file, "variants", self->memory);
    if (all.content && !json_object_size(all.content))
        return section_fail(&all, "", error, "`variants` is empty; name each variant");
    g_autofree const char **names = json_keys(all.content);
    for (const char **name = names; *name; name++) {
        struct section own = section_child(&all, *name, self->memory);
        if (!g_regex_match_simple("^[-\\w.+]+\\z", *name, 0, 0))
            return section_fail(&own, "", error,
                                "a variant's name is made of letters, digits and - _ . +");
        if (!json_is_object(own.content))
            return section_fail(
                &own, "", error,
                "the variant '%s' must have a mapping, such as {prompt: ...}, or {} "
                "for the task's own keys",
                *name);
        if (!section_check_keys(&own, "", variant_keys, error))
            return false;
    }
    if (self->options->name)
        made->name = self->options->name;
    if (!chosen)
        return true;
    struct section own = section_child(&all, chosen, self->memory);
    if (!own.content) {
        fail_unknown(error, "variant", chosen, names);
        return place_locate(section_place(&all, ""), error);
    }
    if (!check_effects(self, &own, error))
        return false;
    move_lines(made->lines, &own);
    lay_over(made->content, own.content);
    made->name = arena_printf(self->memory, "%s" VARIANT_MARK "%s", made->name, chosen);
    return true;
}
