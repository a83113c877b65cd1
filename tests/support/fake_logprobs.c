/* The fake model's tokeniser, and the ways in which servers report log-probabilities. */
#include "support/fake_model.h"

#include <string.h>

/* An id is its token's bytes as a number, so there is no vocabulary to keep. */
enum { START = 1, GENERATED = '!', WORD_BYTES = 4, FIRST_NON_ASCII = 0x80 };

static json_t *tokenize(const char *text, bool with_start) {
    json_t *ids = with_start ? json_pack("[i]", START) : json_array();
    for (size_t size; *text; text += size) {
        size = text[0] == ' ' && g_ascii_isalnum(text[1]);
        for (int letters = 0; letters < WORD_BYTES && g_ascii_isalnum(text[size]); letters++)
            size++;
        size = MAX(size, 1);
        json_int_t id = 0;
        for (size_t i = size; i-- > 0;)
            id = id << 8 | (guchar)text[i];
        if (g_str_has_prefix(text, "<s>")) {
            id = START;
            size = strlen("<s>");
        }
        json_array_append_new(ids, json_integer(id));
    }
    return ids;
}

static bool splits_character(json_int_t id) {
    return id >= FIRST_NON_ASCII && id <= G_MAXUINT8;
}

static json_t *token_text(json_int_t id) {
    if (id == START || splits_character(id))
        return json_string(id == START ? "<s>" : "\uFFFD");
    char text[sizeof id + 1] = {0};
    for (size_t i = 0; id; id >>= 8)
        text[i++] = (char)id;
    return json_string(text);
}

static double logprob(json_int_t id, size_t before) {
    double bytes = 0;
    for (; id; id >>= 8)
        bytes++;
    return -bytes - (double)before / 100;
}

static double highest(json_int_t id, size_t before) {
    return MAX(logprob(id, before), -2.5);
}

static json_t *echo(enum fake_logprobs kind, json_t *prompt) {
    g_autoptr(json_t) ids = json_is_array(prompt)
                                ? json_copy(prompt)
                                : tokenize(json_string_value(prompt), kind == FAKE_ECHO_IDS);
    json_array_append_new(ids, json_integer(GENERATED));
    bool started = json_integer_value(json_array_get(ids, 0)) == START;
    size_t shift = kind == FAKE_ECHO_SHIFTED && !started;
    size_t first = kind == FAKE_ECHO_SHIFTED && started;
    json_t *tokens = json_array(), *values = json_array(), *tops = json_array();
    for (size_t i = first; i + shift < json_array_size(ids); i++) {
        json_int_t id = json_integer_value(json_array_get(ids, i));
        json_t *likeliest = token_text(json_integer_value(json_array_get(ids, i + shift)));
        json_array_append_new(tokens, token_text(id));
        json_array_append_new(values, i == first ? json_null()
                                                 : json_real(logprob(id, i) - 5.0 * (double)shift));
        json_array_append_new(tops,
                              json_pack("{sf}", json_string_value(likeliest), highest(id, i)));
        json_decref(likeliest);
    }
    const char *text = json_is_string(prompt) ? json_string_value(prompt) : "";
    return json_pack("{s[{ss+ s{so so so} ss}] s{sI si}}", "choices", "text", text, "!", "logprobs",
                     "tokens", tokens, "token_logprobs", values, "top_logprobs", tops,
                     "finish_reason", "length", "usage", "prompt_tokens",
                     (json_int_t)json_array_size(ids) - 1, "completion_tokens", 1);
}

/* New: the ids on its shortlists. */
static json_t *shortlisted(void) {
    return tokenize(" A B C D a b cc yes no", false);
}

static json_t *shortlist(enum fake_logprobs kind, json_t *prompt) {
    g_autoptr(json_t) ids = json_is_array(prompt)
                                ? json_copy(prompt)
                                : tokenize(json_string_value(prompt), kind == FAKE_ECHO_IDS);
    g_autoptr(json_t) listed = shortlisted();
    json_t *top = json_object(), *id;
    size_t index;
    json_array_foreach (listed, index, id) {
        g_autoptr(json_t) text = token_text(json_integer_value(id));
        json_object_set_new(top, json_string_value(text),
                            json_real(logprob(json_integer_value(id), json_array_size(ids))));
    }
    return json_pack("{s[{ss s{s[s] s[O] s[o]} ss}] s{sI si}}", "choices", "text", " A", "logprobs",
                     "tokens", " A", "token_logprobs", json_object_get(top, " A"), "top_logprobs",
                     top, "finish_reason", "length", "usage", "prompt_tokens",
                     (json_int_t)json_array_size(ids), "completion_tokens", 1);
}

static json_t *force(const json_t *body, int *status) {
    json_int_t id = json_integer_value(json_at(body, "logit_bias.0.0"));
    size_t before = json_array_size(json_object_get(body, "prompt"));
    if (splits_character(id)) {
        bool leads_character = id >= 0xC0;
        *status = leads_character ? 200 : 500;
        return leads_character ? json_object() : json_pack("{ss}", "error", "invalid UTF-8");
    }
    json_t *listed = json_pack("[{si sf}]", "id", START, "logprob", highest(id, before));
    json_int_t wanted = json_integer_value(json_object_get(body, "n_probs"));
    g_autoptr(json_t) others = wanted > 1 && wanted < 1000 ? shortlisted() : NULL;
    if (others)
        json_array_clear(listed);
    size_t index;
    json_t *other;
    json_array_foreach (others, index, other)
        json_array_append_new(listed, json_pack("{sO sf}", "id", other, "logprob",
                                                logprob(json_integer_value(other), before)));
    bool all = wanted > 1000;
    for (json_int_t byte = FIRST_NON_ASCII; all && byte <= G_MAXUINT8; byte++)
        json_array_append_new(listed,
                              json_pack("{sI sf}", "id", byte, "logprob", logprob(byte, before)));
    return json_pack("{s[{sI sf so}]}", "completion_probabilities", "id", id, "logprob",
                     logprob(id, before), "top_logprobs", listed);
}

json_t *fake_logprobs_reply(enum fake_logprobs kind, const struct fake_call *call, int *status) {
    bool forces = kind == FAKE_FORCING, takes_ids = forces || kind == FAKE_ECHO_IDS;
    const json_t *body = call->body;
    if (takes_ids && strcmp(call->path, "/tokenize") == 0)
        return json_pack("{so}", "tokens",
                         tokenize(json_text_at(body, forces ? "content" : "prompt"),
                                  !forces && json_is_true(json_at(body, "add_special_tokens"))));
    if (forces && strcmp(call->path, "/props") == 0)
        return json_pack("{ss si}", "bos_token", "<s>", "total_slots", 2);
    if (forces && strcmp(call->path, "/completion") == 0)
        return force(body, status);
    if (!strstr(call->path, "/completions") && !strstr(call->path, "/messages")) {
        *status = 404;
        return json_pack("{ss}", "detail", "Not Found");
    }
    if (kind == FAKE_NO_LOGPROBS || forces || !json_object_get(body, "logprobs"))
        return NULL;
    return (json_is_true(json_at(body, "echo")) ? echo : shortlist)(kind, json_at(body, "prompt"));
}
