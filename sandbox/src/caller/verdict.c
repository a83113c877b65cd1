#include "caller/verdict.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { REMARK_BYTES = 256, QUOTED_BYTES = 60 };

const char *sb_verdict_name(enum sb_verdict verdict) {
    static const char *const names[SB_VERDICT_COUNT] = {
        "passed",        "failed",  "compile_error", "timed_out",
        "out_of_memory", "crashed", "exited_early",  "sandbox_fault"};
    return names[verdict];
}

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

static bool mentions_any(struct sb_text text, const char *lines) {
    while (lines && *lines) {
        size_t size = strcspn(lines, "\n");
        if (size > 0 && memmem(text.data, text.size, lines, size))
            return true;
        lines += size + (lines[size] == '\n');
    }
    return false;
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
    if (mentions_any(reply->errors, runner->builtin->not_compiled))
        return SB_COMPILE_ERROR;
    if (mentions_any(reply->errors, runner->language->out_of_memory))
        return SB_OUT_OF_MEMORY;
    if (WIFEXITED(status) && reply->errors.size == 0)
        return because(SB_FAILED, remark, "exited with status %d", WEXITSTATUS(status));
    if (WIFEXITED(status) ||
        (WTERMSIG(status) == SIGABRT && mentions_any(reply->errors, "Assertion")))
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

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Takes a word from the front of `text`; empty at the end. */
static struct sb_text take_word(struct sb_text *text) {
    size_t start = 0;
    while (start < text->size && is_space(text->data[start]))
        start++;
    size_t end = start;
    while (end < text->size && !is_space(text->data[end]))
        end++;
    if (end == start)
        return sb_text_of(NULL);
    struct sb_text word = {text->data + start, end - start};
    *text = (struct sb_text){text->data + end, text->size - end};
    return word;
}

static int quoted_size(struct sb_text word) {
    return (int)(word.size < QUOTED_BYTES ? word.size : QUOTED_BYTES);
}

static enum sb_verdict compare_words(struct sb_text output, struct sb_text expected, char *remark) {
    for (size_t number = 1;; number++) {
        struct sb_text got = take_word(&output), wanted = take_word(&expected);
        if (got.size != wanted.size || memcmp(got.data, wanted.data, got.size) != 0)
            return because(SB_FAILED, remark, "word %zu of the output is '%.*s', not '%.*s'",
                           number, quoted_size(got), got.data, quoted_size(wanted), wanted.data);
        if (got.size == 0)
            return SB_PASSED;
    }
}

void sb_judge_output(const struct sb_program *program, size_t index, const struct sb_reply *reply,
                     struct sb_result *result) {
    char remark[REMARK_BYTES] = "";
    enum sb_verdict verdict = SB_PASSED;
    if (!program->accept)
        verdict = compare_words(reply->output, program->cases[index].expected, remark);
    else if (!program->accept(program->context, index, reply->output))
        verdict = because(SB_FAILED, remark, "the output is wrong");
    conclude(result, verdict, reply->errors, remark);
}

void sb_judge_fault(const struct sb_error *error, struct sb_result *result) {
    conclude(result, SB_FAULT, sb_text_of(error->message), "");
}
