#include "support/fake_model.h"

#include <string.h>

enum { OUTPUT_TOKENS = 7, STREAMED_BYTES = 3 };

const char *fake_prompt(const struct fake_call *call) {
    static const char *const paths[] = {"prompt", "messages.-1.content",
                                        "messages.-1.content.0.text"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (json_text_at(call->body, paths[i]))
            return json_text_at(call->body, paths[i]);
    return "";
}

char *fake_sum(const char *prompt) {
    const char *plus = g_strrstr(prompt, " + "), *left = plus;
    while (left && left > prompt && g_ascii_isdigit(left[-1]))
        left--;
    long sum = plus ? strtol(left, NULL, 10) + strtol(plus + 3, NULL, 10) : 0;
    return g_strdup_printf("It is %ld.\nQuestion: 0", sum + (sum % 4 == 0));
}

static json_t *usage_of(const struct fake_call *call, struct fake_answer answer, bool anthropic) {
    json_int_t tokens = 1;
    for (const char *at = fake_prompt(call); *at; at++)
        tokens += *at == ' ';
    if (answer.prompt_tokens)
        tokens = (json_int_t)answer.prompt_tokens;
    if (anthropic)
        return json_pack("{sI si}", "input_tokens", tokens, "output_tokens", OUTPUT_TOKENS);
    return json_pack("{sI si sI}", "prompt_tokens", tokens, "completion_tokens", OUTPUT_TOKENS,
                     "total_tokens", tokens + OUTPUT_TOKENS);
}

static json_t *openai_body(const struct fake_call *call, struct fake_answer answer, bool chat) {
    json_t *choice = json_pack("{si ss}", "index", 0, "finish_reason", answer.finish_reason);
    if (chat)
        json_object_set_new(choice, "message",
                            json_pack("{ss ss? ss*}", "role", "assistant", "content", answer.text,
                                      answer.thinking_field, answer.thinking));
    else
        json_object_set_new(choice, "text", json_string(answer.text ? answer.text : ""));
    return json_pack("{ss ss si ss ss* s[o] so}", "id", "reply", "object",
                     chat ? "chat.completion" : "text_completion", "created", 0, "model",
                     answer.model, "system_fingerprint", answer.fingerprint, "choices", choice,
                     "usage", usage_of(call, answer, false));
}

static const char *anthropic_reason(struct fake_answer answer) {
    return strcmp(answer.finish_reason, "length") == 0 ? "max_tokens"
           : strcmp(answer.finish_reason, "stop") == 0 ? "end_turn"
                                                       : answer.finish_reason;
}

static json_t *anthropic_body(const struct fake_call *call, struct fake_answer answer) {
    json_t *blocks = json_array();
    json_array_append_new(blocks,
                          json_pack("{ss ss}", "type", "thinking", "thinking", answer.thinking));
    json_array_append_new(blocks, json_pack("{ss ss}", "type", "text", "text", answer.text));
    return json_pack("{ss ss so ss so}", "type", "message", "model", answer.model, "content",
                     blocks, "stop_reason", anthropic_reason(answer), "usage",
                     usage_of(call, answer, true));
}

static void add_event(GString *stream, json_t *event) {
    g_string_append(stream, "data: ");
    json_append(stream, event);
    g_string_append(stream, "\r\n\r\n");
    json_decref(event);
}

static void send_stream(struct fake_call *call, struct fake_answer answer, bool anthropic) {
    g_autoptr(GString) stream = g_string_new(": keep-alive\n\n");
    add_event(stream, anthropic ? json_pack("{s{ss}}", "message", "model", answer.model)
                                : json_pack("{s[] ss ss*}", "choices", "model", answer.model,
                                            "system_fingerprint", answer.fingerprint));
    for (const char *at = answer.text; at && *at;) {
        size_t size = strnlen(at, STREAMED_BYTES);
        add_event(stream,
                  anthropic ? json_pack("{s{ss%}}", "delta", "text", at, size)
                  : json_at(call->body, "prompt")
                      ? json_pack("{s[{ss%}]}", "choices", "text", at, size)
                      : json_pack("{s[{s{ss%}}]}", "choices", "delta", "content", at, size));
        at += size;
    }
    add_event(stream,
              anthropic ? json_pack("{s{ss}}", "delta", "stop_reason", anthropic_reason(answer))
                        : json_pack("{s[{ss}]}", "choices", "finish_reason", answer.finish_reason));
    add_event(stream, json_pack("{so}", "usage", usage_of(call, answer, anthropic)));
    g_string_append(stream, anthropic ? "" : "data: [DONE]\n\n");
    fake_send(call, 200, "Content-Type: text/event-stream\r\n", stream->str);
}

void fake_answer(struct fake_call *call, struct fake_answer answer) {
    answer.finish_reason = answer.finish_reason ? answer.finish_reason : "stop";
    answer.thinking_field = answer.thinking_field ? answer.thinking_field : "reasoning_content";
    answer.model = answer.model ? answer.model : "fake";
    bool anthropic = strstr(call->path, "/messages");
    if (json_is_true(json_object_get(call->body, "stream")))
        send_stream(call, answer, anthropic);
    else if (anthropic)
        fake_send_json(call, 200, anthropic_body(call, answer));
    else
        fake_send_json(call, 200, openai_body(call, answer, strstr(call->path, "/chat/")));
}

/* A trap is claimed before it is tried, since some take a while. */
static bool spring_unused_trap(struct fake_model *model, struct fake_call *call) {
    for (size_t trap = 0; trap < fake_trap_count(); trap++) {
        guint bit = 1U << trap;
        if (g_atomic_int_or(&model->traps_sprung, bit) & bit)
            continue;
        if (fake_trap(trap, model, call))
            return true;
        g_atomic_int_and(&model->traps_sprung, ~bit);
    }
    return false;
}

/* Unused traps come first, so that a short run meets every one. Then they come in turn. */
static bool spring_trap(struct fake_model *model, struct fake_call *call) {
    if (call->number * 37 % 100 >= model->trap_percent)
        return false;
    bool sprung = spring_unused_trap(model, call);
    while (!sprung)
        sprung = fake_trap((size_t)g_atomic_int_add(&model->next_trap, 1) % fake_trap_count(),
                           model, call);
    return true;
}

void fake_model_handle(struct fake_call *call, void *context) {
    struct fake_model *model = context;
    if (model->delay_ms)
        g_usleep(model->delay_ms * 1000UL);
    if (spring_trap(model, call))
        return;
    int status = 200;
    json_t *reply = fake_logprobs_reply(model->logprobs, call, &status);
    if (reply) {
        fake_send_json(call, status, reply);
        return;
    }
    g_autofree char *text = fake_sum(fake_prompt(call));
    fake_answer(call, (struct fake_answer){.text = text});
}
