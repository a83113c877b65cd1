#include "caller/verdict.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { REMARK_BYTES = 256, QUOTED_BYTES = 90 };

/* The detail is as much of the end of `errors` as leaves room for the remark. */
static void conclude(struct sb_result *result, enum sb_verdict verdict, struct sb_text errors,
                     const char *remark) {
    size_t room = sizeof result->detail - strlen(remark) - 2;
    size_t size = errors.size < room ? errors.size : room;
    char *end = mempcpy(result->detail, errors.data + errors.size - size, size);
    for (char *nul = result->detail; (nul = memchr(nul, '\0', (size_t)(end - nul)));)
        *nul = '?';
    if (size > 0 && end[-1] != '\n' && *remark)
        *end++ = '\n';
    memcpy(end, remark, strlen(remark) + 1);
    result->verdict = verdict;
}

__attribute__((format(printf, 3, 4))) static enum sb_verdict
because(enum sb_verdict verdict, char remark[REMARK_BYTES], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(remark, REMARK_BYTES, format, arguments);
    va_end(arguments);
    return verdict;
}

static enum sb_verdict judge_breach(const struct sb_step *step, enum sb_breach breach,
                                    char *remark) {
    switch (breach) {
    case SB_BREACH_CPU:
        return because(SB_TIMED_OUT, remark, "used more than %g s of CPU time", step->seconds);
    case SB_BREACH_WALL:
        return because(SB_TIMED_OUT, remark, "slept or waited for too long");
    case SB_BREACH_MEMORY:
        return because(SB_OUT_OF_MEMORY, remark, "used more than %zu MB", step->memory_mb);
    case SB_BREACH_TASKS:
        return because(SB_CRASHED, remark, "had more than %d processes and threads", SB_TASKS);
    default:
        return because(SB_FAILED, remark, "printed more than %d MB", SB_OUTPUT_MB);
    }
}

static enum sb_verdict judge_failure(const sb_runner *runner, const struct sb_reply *reply,
                                     char *remark) {
    int status = reply->outcome.status;
    if (sb_mentions_any(reply->errors, runner->builtin->not_compiled))
        return SB_COMPILE_ERROR;
    if (sb_mentions_any(reply->errors, runner->language->out_of_memory))
        return SB_OUT_OF_MEMORY;
    if (WIFEXITED(status) && reply->errors.size == 0)
        return because(SB_FAILED, remark, "exited with status %d", WEXITSTATUS(status));
    if (WIFEXITED(status) ||
        (WTERMSIG(status) == SIGABRT && sb_mentions_any(reply->errors, "Assertion")))
        return SB_FAILED;
    return because(SB_CRASHED, remark, "ended by signal %d (%s)", WTERMSIG(status),
                   strsignal(WTERMSIG(status)));
}

void sb_judge_step(const sb_runner *runner, const struct sb_step *step,
                   const struct sb_reply *reply, struct sb_result *result) {
    const struct sb_outcome *outcome = &reply->outcome;
    char remark[REMARK_BYTES] = "";
    enum sb_verdict verdict = SB_PASSED;
    if (outcome->breach != SB_BREACH_NONE)
        verdict = judge_breach(step, outcome->breach, remark);
    else if (outcome->status != 0)
        verdict = judge_failure(runner, reply, remark);
    else if (step->kind == SB_STEP_TESTS && !outcome->proved)
        verdict = because(SB_EXITED_EARLY, remark, "exited before the end of its tests");
    if (step->kind == SB_STEP_COMPILE && verdict != SB_PASSED)
        verdict = SB_COMPILE_ERROR;
    conclude(result, verdict, reply->errors, remark);
}

static int quoted_size(struct sb_text text) {
    while (text.size > 0 && text.data[text.size - 1] == '\n')
        text.size--;
    return (int)(text.size < QUOTED_BYTES ? text.size : QUOTED_BYTES);
}

void sb_judge_output(const struct sb_program *program, size_t index, const struct sb_reply *reply,
                     struct sb_result *result) {
    struct sb_text output = reply->output, expected = program->cases[index].expected;
    if (program->accept(program->context, index, output))
        return;
    char remark[REMARK_BYTES];
    because(SB_FAILED, remark, "the output is wrong: it starts '%.*s', and the right one '%.*s'",
            quoted_size(output), output.data, quoted_size(expected), expected.data);
    conclude(result, SB_FAILED, reply->errors, remark);
}

void sb_judge_fault(const struct sb_error *error, struct sb_result *result) {
    conclude(result, SB_FAULT, sb_text_of(error->message), "");
}
