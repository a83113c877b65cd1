/*
 * One run's requests to a judge. Any number of threads hand over cases and wait for them, while a
 * thread of its own keeps the endpoint busy with all that it has been given.
 */
#pragma once

#include "model/generation/generator.h"
#include "score/scorer.h"

/* One sample to be judged. */
struct judge_case {
    const struct sample *sample;
    struct prompt prompt;
    const value *sent; /* as a log has it */
    guint64 request_digest;
    guint64 judged_digest; /* as in score/judge/verdicts.h */

    /* The content of its line in the log, in the caller's arena. */
    const value *verdict;
};

/* Everything in it is borrowed. */
struct hearing_request {
    struct scorer_context *context;
    struct generator *generator;
    const json_t *rubric;
    bool reads_reference;
    const char *folder, *judge; /* as for output_log_open */
};

typedef struct hearing hearing;

hearing *hearing_open(const struct hearing_request *request, GError **error);

/* Finds each case's verdict in the log, or else asks for it. */
bool hearing_decide(hearing *self, struct judge_case *cases, size_t count, arena *memory,
                    GError **error);

/* Frees it. Sets *usage, if that is given, to a new `usage` for the summary. */
bool hearing_close(hearing *self, json_t **usage, GError **error);
