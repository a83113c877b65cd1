/*
 * A model simple enough to check by hand, behind the interfaces and faults of real servers.
 *
 * Asked for the last "A + B" in its prompt it replies "It is SUM.\nQuestion: 0", and is out by one
 * when the sum is a multiple of 4. Like some real servers, it does not end an answer at a stop.
 *
 * A token is up to four letters or digits with the space before them, or any other single byte;
 * "<s>" is the start token. Its log-probability is -(its bytes + the tokens before it / 100).
 * The likeliest token is one of -2.5, or the token itself where that is higher. Asked for the
 * likeliest next tokens, it lists " A" to " D", " a", " b", " cc", " yes" and " no".
 */
#pragma once

#include "support/fake_server.h"

enum fake_logprobs {
    FAKE_NO_LOGPROBS,  /* it ignores `echo` */
    FAKE_ECHO_IDS,     /* as vLLM: a tokeniser, prompts of ids, and a start token */
    FAKE_ECHO_TEXT,    /* prompts of text only, and no start token */
    FAKE_ECHO_SHIFTED, /* as llama-cpp-python: out by one unless the prompt has the start token */
    FAKE_FORCING,      /* as llama-server */
};

struct fake_model {
    enum fake_logprobs logprobs;
    unsigned delay_ms;
    unsigned trap_percent;
    gint next_trap;
    guint traps_sprung; /* a bit for each kind that was used */
};

/* A fake_handler, whose context is a struct fake_model. */
void fake_model_handle(struct fake_call *call, void *context);

/* A fake_handler for conversations, with no context. It thinks, and replies "Re: " and the last
 * message; or, where that holds a "?", calls the first tool with {"city": "Oslo", "days": 2.0}. */
void fake_talker_handle(struct fake_call *call, void *context);

/* ---- Its parts ------------------------------------------------------------------------------ */

/* The prompt, or the last message. */
const char *fake_prompt(const struct fake_call *call);

struct fake_answer {
    const char *text, *finish_reason; /* NULL: null, and "stop" */
    const char *thinking, *thinking_field;
    size_t prompt_tokens; /* 0: one for each word */
    const char *model;    /* that it names; NULL: "fake" */
    const char *fingerprint;
    const char *tool, *arguments; /* of a call, whose id is "call_1" */
};

/* What signs or encrypts its thinking, in the dialects that do so. */
#define FAKE_SEAL "sealed"

/* Replies in the dialect that was called, as a stream if one was asked for. */
void fake_answer(struct fake_call *call, struct fake_answer answer);

/* New: the usual text for a prompt. */
char *fake_sum(const char *prompt);

/* New: the reply to a request about tokens, with its status; NULL for any other request. */
json_t *fake_logprobs_reply(enum fake_logprobs kind, const struct fake_call *call, int *status);

/* Answers with the trap of this number, or returns false when it does not apply to the request. */
bool fake_trap(size_t trap, const struct fake_model *model, struct fake_call *call);
size_t fake_trap_count(void);
