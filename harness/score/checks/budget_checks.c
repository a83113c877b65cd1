#include "score/checks/budget_checks.h"

#include "score/checks/check_kind.h"

#include <math.h>

static void *want_budget(const struct wish *wish, GError **error) {
    double *most = arena_new(wish->memory, double, 1);
    bool sound = wish->settings[0] ? wish_number(wish, 0, most, error)
                                   : bad_input(error, "the check needs `max`");
    return sound ? most : NULL;
}

static const struct key_spec keys[] = {{"max", KEY_NUMBER | KEY_TEXT}, {"check", KEY_TEXT}, {0}};

static bool is_in_time(const void *wanted, const struct examined *answer) {
    double most = *(const double *)wanted, taken = transcript_seconds(&answer->sample->transcript);
    if (isnan(taken))
        return bad_input(answer->error, "how long the reply took is not known; a saved output "
                                        "gives it as `latency_ms` or `seconds`");
    return taken <= most || unmet(answer->why, "took %g seconds; wanted at most %g", taken, most);
}

static bool is_within_tokens(const void *wanted, const struct examined *answer) {
    const value *usage = transcript_usage(&answer->sample->transcript, answer->scratch);
    double most = *(const double *)wanted, spent = value_number(value_get(usage, "output_tokens"));
    if (isnan(spent))
        return bad_input(answer->error, "the reply's tokens are not known; a saved output gives "
                                        "them as `usage` or `output_tokens`");
    return spent <= most || unmet(answer->why, "%.0f tokens; wanted at most %.15g", spent, most);
}

const struct check_kind latency_check = {"latency",           keys,
                                         .settings = 1,       .ignores_text = true,
                                         .want = want_budget, .passes = is_in_time};
const struct check_kind tokens_check = {"tokens",
                                        keys,
                                        .settings = 1,
                                        .ignores_text = true,
                                        .want = want_budget,
                                        .passes = is_within_tokens};

bool check_reads_cost(const struct scorer_spec *spec) {
    const char *name = json_text_at(spec->section.content, "check");
    return g_strcmp0(name, latency_check.name) == 0 || g_strcmp0(name, tokens_check.name) == 0;
}
