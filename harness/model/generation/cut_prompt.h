/*
 * Some servers cut a prompt that does not fit, and say nothing. Ollama drops the oldest turns of a
 * chat, and cuts one long turn to half its context. The only trace is the count of tokens read.
 *
 * Without the model's tokeniser a count can only look wrong, so a suspicion is then tested: the
 * request is repeated with a few more words in its oldest turn. A server that read all of it counts
 * those words too.
 */
#pragma once

#include "base/json.h"

/* What a server's counts have shown so far. It begins zeroed. */
struct token_counts {
    bool are_real;        /* it has given a believable count for a long prompt */
    size_t largest;       /* its context is no smaller */
    size_t longest_whole; /* by fewest_tokens, of the prompts that a test found whole */
    double thrift; /* the greatest share by which a right count fell short of fewest_tokens */
};

/* A reply's count of the prompt's tokens, and who gave it. */
struct token_count {
    size_t tokens;
    bool by_ollama, is_local;
};

struct suspicion {
    enum {
        SUSPICION_NONE,
        SUSPICION_SLIGHT, /* the count is just what a cut would leave, but may be right */
        SUSPICION_STRONG, /* it is far too low */
    } strength;
    size_t tokens, fewest; /* the count, and the least that the prompt should have come to */
};

struct suspicion cut_suspected(struct token_counts *seen, const json_t *request,
                               struct token_count count);

/* New: the request with the further words. */
json_t *cut_test_request(const json_t *request);

/* From the count for that test. A low count that proves right makes its like unsuspicious. */
bool cut_confirmed(struct token_counts *seen, struct suspicion suspicion, size_t tokens_in_test);

/* A number of tokens that a text has at least, in the vocabularies of well-known models. */
size_t fewest_tokens(const char *text, size_t size);
