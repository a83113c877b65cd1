#include "model/generation/quirks.h"

#include <string.h>

/* Where two are refused together, dropping the earlier may be enough. */
static const struct {
    const char *name;
    quirks quirk;
} optional_fields[] = {
    {"top_p", QUIRK_NO_TOP_P},
    {"temperature", QUIRK_NO_TEMPERATURE},
    {"stop", QUIRK_NO_STOP},
    {"seed", QUIRK_NO_SEED},
    {"stream_options", QUIRK_NO_STREAM_OPTIONS},
    {"include", QUIRK_NO_INCLUDE},
};

#define NO_SAMPLING (QUIRK_NO_TEMPERATURE | QUIRK_NO_TOP_P)

/* Names may come with a gateway's or a cloud's prefix, and with dots for dashes. */
static const struct {
    const char *pattern;
    quirks certain, likely;
    bool needs_chat; /* its base models go by the same name, and do not think */
} families[] = {
    {"^(ft:)?(o[134]|gpt-[5-9])\\b(?!.*chat)", QUIRK_THINKS | QUIRK_NEW_TOKEN_FIELD,
     NO_SAMPLING | QUIRK_NO_STOP},
    {"\\bclaude-(mythos|fable|[a-z]+-([5-9]|[1-9]\\d|latest))\\b", QUIRK_THINKS, NO_SAMPLING},
    {"\\bclaude-[a-z]+-4[-.][7-9]\\b", 0, NO_SAMPLING},
    {"\\bclaude-[a-z]+-4", 0, QUIRK_NO_TOP_P},
    /* Their chat templates open the thinking, so a reply that is cut short shows no sign of it. */
    {"\\b(deepseek-r1|qwq)\\b|(?<!non)-thinking\\b", QUIRK_THINKS, 0, true},
    {"\\b(gpt-oss|magistral|deepseek-reasoner|gemini-(2\\.5|[3-9])|qwen3(?!.*(instruct|coder)))\\b",
     0, QUIRK_THINKS, true},
};

/* The fields by which thinking is turned on, unless they have the value that turns it off. */
static const struct {
    const char *path, *off;
    quirks likely;
} thinking_switches[] = {
    {"thinking.type", "disabled", NO_SAMPLING},
    {"reasoning_effort", "none", NO_SAMPLING},
    {"reasoning.effort", "none"},
    {"reasoning.enabled", "false"},
    {"enable_thinking", "false"},
    {"chat_template_kwargs.enable_thinking", "false"},
};

quirks quirks_expected(const endpoint *target, bool said_to_think, bool batch) {
    const char *model = target->options.model;
    quirks expected = said_to_think ? QUIRK_THINKS : 0;
    for (size_t i = 0; model && i < G_N_ELEMENTS(families); i++)
        if (!(families[i].needs_chat && target->dialect->continues_text) &&
            g_regex_match_simple(families[i].pattern, model, G_REGEX_CASELESS, 0))
            expected |= families[i].certain | (batch ? families[i].likely : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(thinking_switches); i++) {
        const json_t *given = json_at(target->extra_body, thinking_switches[i].path);
        g_autofree char *setting = given && !json_is_null(given) ? json_to_text(given) : NULL;
        if (setting && strcmp(setting, thinking_switches[i].off) != 0)
            expected |= QUIRK_THINKS | (batch ? thinking_switches[i].likely : 0);
    }
    return expected;
}

static bool blames(const struct fault *fault, const char *field) {
    g_autofree char *word = g_strdup_printf("\\b%s\\b", field);
    return fault->param ? strcmp(fault->param, field) == 0 : fault_says(fault, word);
}

quirks quirks_from_refusal(const struct fault *fault, quirks known) {
    if (fault->kind == FAULT_REJECTED && !(known & QUIRK_NO_CACHE_MARKS) &&
        fault_says(fault, "cache_control|prompt caching"))
        return QUIRK_NO_CACHE_MARKS;
    /* A value out of range is the user's to mend, so the field itself must be unwelcome. */
    if (fault->kind != FAULT_REJECTED ||
        !fault_says(fault, "unsupported|not (be )?(support|permitted|allowed)|deprecated|"
                           "cannot both|unknown|unrecognized|may only be set|must be unset"))
        return 0;
    if (!(known & QUIRK_NEW_TOKEN_FIELD) && blames(fault, "max_tokens"))
        return QUIRK_NEW_TOKEN_FIELD | QUIRK_THINKS;
    for (size_t i = 0; i < G_N_ELEMENTS(optional_fields); i++)
        if (!(known & optional_fields[i].quirk) && blames(fault, optional_fields[i].name))
            return optional_fields[i].quirk;
    return 0;
}

json_t *quirks_drop_fields(quirks known, json_t *body) {
    json_t *dropped = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(optional_fields); i++)
        if ((known & optional_fields[i].quirk) &&
            json_object_del(body, optional_fields[i].name) == 0)
            json_array_append_new(dropped, json_string(optional_fields[i].name));
    return dropped;
}
