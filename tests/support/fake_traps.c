/* What real servers get wrong. A client that is not fooled scores the same with these as without.
 */
#include "support/fake_model.h"

#include <string.h>

static const struct {
    int status;
    const char *headers, *body;
} bad_replies[] = {
    {429, "retry-after-ms: 2\r\n", "{\"error\":{\"code\":\"rate_limit_exceeded\"}}"},
    {429, "Retry-After: 0\r\n", "{\"error\":{\"message\":\"You exceeded your current quota\"}}"},
    {500, "", "{\"error\":{\"code\":500,\"message\":\"invalid UTF-8 byte at index 0\"}}"},
    {502, "", "<html>Bad gateway</html>"},
    {529, "", "{\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}"},
    {200, "", "{\"error\":{\"code\":429,\"message\":\"upstream is rate-limited\"}}"},
    {200, "", "{\"choices\":[{\"message\":{\"content\":\"0\"},\"error\":{\"code\":502}}]}"},
    {200, "", "{\"choices\":[{\"message\":{\"content\":\"It i"},
};

static bool generates(const struct fake_call *call) {
    return (strstr(call->path, "/completions") || strstr(call->path, "/messages")) &&
           !json_at(call->body, "echo");
}

static bool hang_up(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    call->hang_up = true;
    return true;
}

static bool cut_body(const struct fake_model *model, struct fake_call *call) {
    fake_send_raw(call, "HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{\"choices\":[");
    return hang_up(model, call);
}

static bool stall(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    fake_stall(call);
    return true;
}

static bool oversize(const struct fake_model *model, struct fake_call *call) {
    fake_send_raw(call, "HTTP/1.1 200 OK\r\nContent-Length: 9000000000\r\n\r\n{\"choices\":[");
    return stall(model, call);
}

static bool end_stream_early(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    fake_send(call, 200, "", "data: {\"choices\":[{\"delta\":{\"content\":\"It is 0\"}}]}\n\n");
    return true;
}

static bool omit_choices(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    static const char *const bodies[] = {
        "{\"choices\":[]}", "{\"choices\":null}", "{}",
        "{\"choices\":[{\"message\":{\"content\":\"\"},\"finish_reason\":null}]}"};
    if (!strstr(call->path, "/v1/"))
        return false;
    fake_send(call, 200, "", bodies[call->number % G_N_ELEMENTS(bodies)]);
    return true;
}

static bool abort_reply(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    if (generates(call))
        fake_answer(call, (struct fake_answer){.text = "It is 0", .finish_reason = "abort"});
    return generates(call);
}

static bool cut_prompt(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    if (generates(call))
        fake_answer(call, (struct fake_answer){.text = "It is 0", .prompt_tokens = 512});
    return generates(call);
}

static bool think_in_field(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    if (!generates(call))
        return false;
    g_autofree char *text = fake_sum(fake_prompt(call));
    fake_answer(call, (struct fake_answer){
                          .text = text,
                          .thinking = "Question: is it 0?",
                          .thinking_field = call->number % 2 ? "reasoning" : "reasoning_content"});
    return true;
}

static bool stop_in_thinking(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    if (!generates(call))
        return false;
    bool stops = json_at(call->body, "stop") || json_at(call->body, "stop_sequences");
    g_autofree char *sum = fake_sum(fake_prompt(call));
    g_autofree char *text = g_strconcat("<think>0?\nQuestion: is it 0?</think>", sum, NULL);
    fake_answer(call, (struct fake_answer){.text = stops ? "<think>0?\n" : text});
    return true;
}

static bool ignore_echo(const struct fake_model *model G_GNUC_UNUSED, struct fake_call *call) {
    if (!json_at(call->body, "echo"))
        return false;
    fake_send(call, 200, "",
              "{\"choices\":[{\"text\":\"!\",\"logprobs\":{\"content\":"
              "[{\"token\":\"!\",\"logprob\":-0.5}]}}]}");
    return true;
}

static bool spoil_logprob(const struct fake_model *model, struct fake_call *call) {
    int status = 200;
    g_autoptr(json_t) reply = fake_logprobs_reply(model->logprobs, call, &status);
    g_autoptr(json_t) spoilt = call->number % 2 ? json_null() : json_real(-3.4e38);
    json_t *values = json_at(reply, "choices.0.logprobs.token_logprobs");
    if (json_array_set(values, json_array_size(values) - 2, spoilt) != 0 &&
        json_object_set(json_at(reply, "completion_probabilities.0"), "logprob", spoilt) != 0)
        return false;
    fake_send_json(call, status, g_steal_pointer(&reply));
    return true;
}

static bool (*const tricks[])(const struct fake_model *model, struct fake_call *call) = {
    hang_up,     cut_body,   stall,          oversize,         end_stream_early, omit_choices,
    abort_reply, cut_prompt, think_in_field, stop_in_thinking, ignore_echo,      spoil_logprob,
};

size_t fake_trap_count(void) {
    return G_N_ELEMENTS(bad_replies) + G_N_ELEMENTS(tricks);
}

bool fake_trap(size_t trap, const struct fake_model *model, struct fake_call *call) {
    if (trap >= G_N_ELEMENTS(bad_replies))
        return tricks[trap - G_N_ELEMENTS(bad_replies)](model, call);
    fake_send(call, bad_replies[trap].status, bad_replies[trap].headers, bad_replies[trap].body);
    return true;
}
