#include "score/settings.h"

json_t *settings_describe(const struct scoring_options *options, field_set fields,
                          const char *context) {
    json_t *roles = json_array();
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
        if (fields & TM_ROLE(role))
            json_array_append_new(roles, json_string(tm_role_name(role)));
    return json_pack("{so sb sb ss* ss* so* ss*}", "roles", roles, "stem", options->stem, "compat",
                     options->compat, "positive", options->positive, "tokenizer",
                     options->tokenizer, "min_grade",
                     options->min_grade > 0 ? json_real(options->min_grade) : NULL, "context",
                     *context ? context : NULL);
}

tm_settings settings_read(const json_t *settings) {
    tm_settings read = {.stem = json_is_true(json_at(settings, "stem")),
                        .compat = json_is_true(json_at(settings, "compat")),
                        .positive = json_text_at(settings, "positive"),
                        .tokenizer = json_text_at(settings, "tokenizer"),
                        .min_grade = json_number_value(json_at(settings, "min_grade")),
                        .context = json_text_at(settings, "context")};
    const json_t *roles = json_at(settings, "roles");
    for (size_t i = 0; i < json_array_size(roles); i++)
        for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
            if (g_strcmp0(json_string_value(json_array_get(roles, i)), tm_role_name(role)) == 0)
                read.roles |= TM_ROLE(role);
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
        read.origins[role] = json_text_at(json_at(settings, "origins"), tm_role_name(role));
    return read;
}

bool fail_metric(GError **error, const tm_error *problem) {
    return fail(error, problem->status == TM_ERROR_MEMORY ? STATUS_FAILURE : STATUS_BAD_INPUT, "%s",
                problem->message);
}

tm_evaluator *evaluator_restore(const json_t *settings, const char *const *metrics, size_t count,
                                GError **error) {
    tm_settings restored = settings_read(settings);
    restored.keep_stats = true;
    tm_error problem;
    tm_evaluator *evaluator = tm_evaluator_new(metrics, count, &restored, &problem);
    if (!evaluator)
        fail_metric(error, &problem);
    return evaluator;
}
