#include "score/code/code_tests.h"

#include "base/limits.h"
#include "base/terminal.h"
#include "score/code/pool.h"

struct code_tests {
    test_plan *plan;
    pool *pool;
};

code_tests *code_tests_new(const task *self, const items *set, const struct code_options *options,
                           bool extract, size_t jobs, GError **error) {
    test_plan *plan = test_plan_new(self, set, options, extract, error);
    if (!plan)
        return NULL;
    code_tests *tests = g_new0(code_tests, 1);
    *tests = (code_tests){plan, pool_new(plan->toolchain->runner, jobs)};
    return tests;
}

void code_tests_free(code_tests *tests) {
    if (!tests)
        return;
    pool_free(tests->pool);
    test_plan_free(tests->plan);
    g_free(tests);
}

json_t *code_tests_describe(const code_tests *tests) {
    return test_plan_describe(tests->plan);
}

json_t *code_tests_layers(const code_tests *tests) {
    return toolchain_layers(tests->plan->toolchain);
}

/* ---- Samples ---- */

static bool is_too_long(const char *output) {
    return strnlen(output, LIMIT_CODE_OUTPUT_BYTES + 1) > LIMIT_CODE_OUTPUT_BYTES;
}

static trial *submit_sample(code_tests *tests, problem *tested, struct code_sample *sample) {
    sample->code = NULL;
    if (is_too_long(sample->output))
        return NULL;
    sample->code = problem_code(tested, sample->output);
    return pool_submit(tests->pool, tested, sample->code ? sample->code : tested->stub);
}

static void collect_sample(code_tests *tests, trial *submitted, struct code_sample *sample) {
    enum sb_verdict verdict = SB_FAILED;
    if (submitted)
        verdict = pool_collect(tests->pool, submitted, &sample->detail);
    else
        sample->detail =
            g_strdup_printf("not run: the output is over %d MiB", LIMIT_CODE_OUTPUT_BYTES >> 20);
    sample->verdict = sb_verdict_name(verdict);
    sample->passed = verdict == SB_PASSED;
    sample->fault = verdict == SB_FAULT;
}

static const char *find_no_tests(const char *detail) {
    return detail ? strstr(detail, "no test ran") : NULL;
}

/* Tests that never run are the task's mistake, not a wrong answer. Since a program can print what
 * it likes, the sandbox must say the same of an empty answer. */
static bool check_tests_ran(code_tests *tests, const struct code_sample *sample, GError **error) {
    if (!find_no_tests(sample->detail))
        return true;
    g_autoptr(problem) tested = problem_new(tests->plan, sample->item, error);
    if (!tested)
        return false;
    g_autofree char *detail = NULL;
    pool_collect(tests->pool, pool_submit(tests->pool, tested, tested->stub), &detail);
    return !find_no_tests(detail) ||
           task_fail(tests->plan->source, "tests.program", error, "item %s: %s",
                     items_id(tests->plan->set, sample->item), find_no_tests(detail));
}

bool code_tests_run(code_tests *tests, struct code_sample *samples, size_t count, GError **error) {
    g_autofree trial **trials = g_new(trial *, count);
    g_autoptr(problem) tested = NULL;
    size_t submitted = 0;
    for (; submitted < count; submitted++) {
        struct code_sample *sample = &samples[submitted];
        if (!tested || tested->item != sample->item) {
            g_clear_pointer(&tested, problem_unref);
            tested = problem_new(tests->plan, sample->item, error);
        }
        if (!tested)
            break;
        trials[submitted] = submit_sample(tests, tested, sample);
    }
    for (size_t i = 0; i < submitted; i++)
        collect_sample(tests, trials[i], &samples[i]);
    bool sound = submitted == count;
    for (size_t i = 0; sound && i < count; i++)
        sound = check_tests_ran(tests, &samples[i], error);
    return sound;
}

void code_tests_offer(code_tests *tests, size_t item, const char *output) {
    g_autoptr(problem) tested = is_too_long(output) ? NULL : problem_new(tests->plan, item, NULL);
    if (!tested)
        return;
    g_autofree char *code = problem_code(tested, output);
    pool_offer(tests->pool, tested, code ? code : tested->stub);
}

/* ---- Checking the task ---- */

enum { ITEMS_PER_ROUND = 32, FLAWS_SHOWN = 20, LINES_SHOWN = 3 };

struct findings {
    GString *text;
    size_t flaws;
    bool fault;
};

/* The lines up to the last that speaks of an error, since a stack trace may follow it. */
static void append_cause(GString *out, const char *detail) {
    g_auto(GStrv) lines = g_strsplit(detail, "\n", -1);
    size_t end = g_strv_length(lines);
    for (size_t i = 0; lines[i]; i++)
        if (strcasestr(lines[i], "error:"))
            end = i + 1;
    for (size_t i = end - MIN(end, LINES_SHOWN); i < end; i++)
        g_string_append_printf(out, "\n      %s", lines[i]);
}

static void note_flaw(struct findings *findings, const char *id, const char *what,
                      const struct code_sample *sample) {
    findings->fault |= sample && sample->fault;
    if (++findings->flaws > FLAWS_SHOWN)
        return;
    g_string_append_printf(findings->text, "\n  %s: %s", id, what);
    if (!sample)
        return;
    g_string_append_printf(findings->text, " (%s)", sample->verdict);
    append_cause(findings->text, sample->detail ? sample->detail : "");
}

/* `pair` is the item's solution, then its empty answer. */
static void judge_pair(const test_plan *plan, struct code_sample *pair, struct findings *findings) {
    const char *id = items_id(plan->set, pair->item);
    if (pair[1].passed)
        note_flaw(findings, id, "an empty answer passes, so its tests check nothing", NULL);
    else if (pair[1].fault)
        note_flaw(findings, id, "an empty answer could not be run", &pair[1]);
    else if (plan->solution && !*pair[0].output)
        note_flaw(findings, id, "it lacks what `solution` names", NULL);
    else if (plan->solution && !pair[0].passed)
        note_flaw(findings, id, "its solution does not pass", &pair[0]);
}

static bool check_round(code_tests *tests, const size_t *chosen, size_t count,
                        struct findings *findings, GError **error) {
    struct code_sample samples[2 * ITEMS_PER_ROUND] = {0};
    g_autoptr(GStringChunk) solutions = g_string_chunk_new(4096);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(problem) tested = problem_new(tests->plan, chosen[i], error);
        if (!tested)
            return false;
        const char *solution =
            g_string_chunk_insert(solutions, tested->solution ? tested->solution : "");
        samples[2 * i] = (struct code_sample){chosen[i], solution};
        samples[2 * i + 1] = (struct code_sample){chosen[i], ""};
    }
    bool ran = code_tests_run(tests, samples, 2 * count, error);
    for (size_t i = 0; ran && i < count; i++)
        judge_pair(tests->plan, &samples[2 * i], findings);
    for (size_t i = 0; i < 2 * count; i++) {
        g_free(samples[i].code);
        g_free(samples[i].detail);
    }
    return ran;
}

static bool report(const test_plan *plan, const struct findings *findings, size_t count, bool quiet,
                   GError **error) {
    if (findings->flaws > FLAWS_SHOWN)
        g_string_append_printf(findings->text, "\n  and %zu more", findings->flaws - FLAWS_SHOWN);
    if (findings->flaws > 0)
        return fail(error, findings->fault ? STATUS_FAILURE : STATUS_BAD_INPUT,
                    "%s: the check failed on %zu of %zu items:%s", plan->source->path,
                    findings->flaws, count, findings->text->str);
    if (!quiet)
        say("%s: on %zu item%s, %s\n", plan->source->name, count, PLURAL(count),
            plan->solution ? "the solution passes and an empty answer fails"
                           : "an empty answer fails; there is no `solution` to try");
    return true;
}

bool code_tests_check(code_tests *tests, const size_t *chosen, size_t count, bool quiet,
                      GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(progress) bar = progress_new("checking", quiet);
    struct findings findings = {text};
    for (size_t done = 0; done < count; done += ITEMS_PER_ROUND) {
        progress_update(bar, done, (double)done / (double)count, findings.flaws);
        if (!check_round(tests, chosen + done, MIN(count - done, ITEMS_PER_ROUND), &findings,
                         error))
            return false;
    }
    g_clear_pointer(&bar, progress_free);
    return report(tests->plan, &findings, count, quiet, error);
}
