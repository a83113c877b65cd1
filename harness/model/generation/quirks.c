#include "model/generation/quirks.h"

#include <string.h>

/* Where two are refused together, dropping the earlier may be enough. */
static const struct {
    const char *name;
    quirks quirk;
} optional_fields[] = {
    {"top_p", QUIRK_NO_TOP_P}, {"temperature", QUIRK_NO_TEMPERATURE},       {"stop", QUIRK_NO_STOP},
    {"seed", QUIRK_NO_SEED},   {"stream_options", QUIRK_NO_STREAM_OPTIONS},
};

static const struct {
    const char *pattern;
    quirks certain, likely;
} families[] = {
    {"^(o[134]|gpt-[5-9])\\b(?!.*chat)", QUIRK_THINKS | QUIRK_NEW_TOKEN_FIELD,
     QUIRK_NO_TEMPERATURE | QUIRK_NO_TOP_P | QUIRK_NO_STOP},
    {"^claude-[a-z]+-(4-[7-9]|[5-9])\\b", 0, QUIRK_NO_TEMPERATURE | QUIRK_NO_TOP_P},
    {"^claude-[a-z]+-4", 0, QUIRK_NO_TOP_P},
};

/* Their chat templates open the thinking, so a reply that is cut short shows no sign of it. */
static const char *const unmarked_thinkers = "\\b(deepseek-r1|qwq)\\b|(?<!non)-thinking\\b";

static bool asks_for_thinking(const json_t *extra) {
    const char *type = json_text_at(extra, "thinking.type");
    const char *effort = json_text_at(extra, "reasoning_effort");
    return (type && strcmp(type, "disabled") != 0) || (effort && strcmp(effort, "none") != 0);
}

quirks quirks_expected(const endpoint *target, bool said_to_think, bool batch) {
    const char *model = target->options.model;
    quirks expected = said_to_think ? QUIRK_THINKS : 0;
    if (asks_for_thinking(target->extra_body))
        expected |= QUIRK_THINKS | (batch ? QUIRK_NO_TEMPERATURE | QUIRK_NO_TOP_P : 0);
    if (model && !target->dialect->continues_text &&
        g_regex_match_simple(unmarked_thinkers, model, G_REGEX_CASELESS, 0))
        expected |= QUIRK_THINKS;
    for (size_t i = 0; model && i < G_N_ELEMENTS(families); i++)
        if (g_regex_match_simple(families[i].pattern, model, 0, 0))
            expected |= families[i].certain | (batch ? families[i].likely : 0);
    return expected;
}

static bool blames(const struct fault *fault, const char *field) {
    g_autofree char *word = g_strdup_printf("\\b%s\\b", field);
    return fault->param ? strcmp(fault->param, field) == 0 : fault_says(fault, word);
}

quirks quirks_from_refusal(const struct fault *fault, quirks known) {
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
