#include "model/client/rounds.h"

#include "base/terminal.h"
#include "model/reply.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* New. */
static json_t *compose_all(const GPtrArray *exchanges) {
    json_t *bodies = json_array();
    for (guint i = 0; i < exchanges->len; i++) {
        struct exchange *each = exchanges->pdata[i];
        json_array_append_new(bodies, each->type->compose(each, &(enum route){ROUTE_MAIN}));
    }
    return bodies;
}

/* New: the caller's line, parsed; NULL when it gave none. */
static json_t *ask_caller(json_t *bodies) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    g_autoptr(json_t) question = json_pack("{sO}", "requests", bodies);
    g_autofree char *line = NULL;
    pthread_mutex_lock(&turn);
    json_print_line(question);
    ssize_t size = fflush(stdout) == 0 ? getline(&line, &(size_t){0}, stdin) : -1;
    pthread_mutex_unlock(&turn);
    return size > 0 ? reply_parse(line, (size_t)size) : NULL;
}

/* New: an output as a server would have sent it; NULL when it is none. */
static json_t *as_reply(json_t *output) {
    /* A chat pipeline gives back the whole conversation. */
    if (g_strcmp0(json_text_at(output, "-1.role"), "assistant") == 0)
        output = json_at(output, "-1");
    if (json_is_string(output))
        return json_pack("{s[{sO ss}]}", "choices", "text", output, "finish_reason", "stop");
    if (!json_object_get(output, "content") && !json_object_get(output, "tool_calls"))
        return NULL;
    const char *reason = json_text_at(output, "finish_reason");
    return json_pack("{s[{sO ss}] sO*}", "choices", "message", output, "finish_reason",
                     reason ? reason : "stop", "usage", json_object_get(output, "usage"));
}

/* Returns whether a further request follows. */
static bool deliver(struct exchange *exchange, json_t *output, struct fault *fault) {
    g_autoptr(json_t) reply = as_reply(output);
    if (reply)
        return exchange->type->receive(exchange, reply, fault) && !fault->kind;
    fault_set(fault, FAULT_ITEM,
              "the output is neither a text nor a message with `content` or `tool_calls`");
    return false;
}

/* ---- Mistakes in the caller's own code ------------------------------------------------------- */

/* NULL when the output has none. */
static const char *text_of(const json_t *output) {
    return json_is_string(output) ? json_string_value(output) : json_text_at(output, "content");
}

/* Whether the text is the prompt and more, as when all of generate()'s tokens are decoded. A chat
 * model may well restate a question, so there the template's name for its role must follow. */
static bool holds_prompt(const char *text, const json_t *body) {
    const char *plain = json_text_at(body, "prompt");
    const char *asked = plain ? plain : json_text_at(body, "messages.-1.content");
    g_autofree char *prompt = g_strstrip(g_strdup(asked ? asked : ""));
    const char *found = text && *prompt ? strstr(text, prompt) : NULL;
    if (!found)
        return false;
    const char *rest = found + strlen(prompt);
    if (plain)
        return strspn(text, " \n") == (size_t)(found - text);
    rest += strspn(rest, " \n");
    return g_str_has_prefix(rest, "assistant\n") || g_str_has_prefix(rest, "model\n");
}

/* Why the outputs cannot be used at all, or NULL. Only the first round is searched for mistakes,
 * since they show from the start, and a small last round could show one by chance. */
static const char *review(const json_t *bodies, const json_t *outputs, bool is_first) {
    size_t count = json_array_size(bodies), echoes = 0, copies = 0, blanks = 0;
    if (json_array_size(outputs) != count)
        return "standard input gave no JSON list with an output for each request";
    for (size_t i = 0; is_first && i < count; i++) {
        const char *text = text_of(json_array_get(outputs, i));
        const char *plain = json_text_at(json_array_get(bodies, i), "prompt");
        echoes += holds_prompt(text, json_array_get(bodies, i));
        copies += plain && g_strcmp0(text, plain) == 0;
        blanks += plain && text && !*text;
    }
    if (2 * blanks > count)
        warn("%zu of the first %zu outputs are empty. A chat model often ends at once on a plain "
             "prompt; give it messages, with api=\"chat\" or --api chat, and apply its chat "
             "template",
             blanks, count);
    /* To give back the prompt and no more is a baseline, of a task that edits text. */
    return echoes == count && copies < count
               ? "each output repeats its prompt, which would be scored as the answer; decode only "
                 "the new tokens, or give a pipeline return_full_text=False"
               : NULL;
}

/* ---- Rounds --------------------------------------------------------------------------------- */

bool round_run(const struct exchange_source *source, size_t size, size_t *answered) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (struct exchange *next; open->len < size && (next = source->take(source->context));)
        g_ptr_array_add(open, next);
    bool had_any = open->len > 0;
    while (open->len > 0) {
        gint64 started = g_get_monotonic_time();
        g_autoptr(json_t) bodies = compose_all(open);
        g_autoptr(json_t) outputs = ask_caller(bodies);
        double milliseconds = (double)(g_get_monotonic_time() - started) / 1000;
        const char *refusal = review(bodies, outputs, *answered == 0);
        *answered += json_array_size(outputs);
        gint unfinished = 0;
        for (guint i = 0; i < open->len; i++) {
            struct exchange *each = open->pdata[i];
            struct fault fault = {0};
            each->milliseconds += milliseconds;
            if (refusal) {
                fault_set(&fault, FAULT_ADDRESS, "%s", refusal);
            } else if (deliver(each, json_array_get(outputs, i), &fault)) {
                open->pdata[unfinished++] = each;
                continue;
            }
            source->ended(source->context, each, fault.kind ? &fault : NULL);
            exchange_free(each);
            fault_clear(&fault);
        }
        g_ptr_array_set_size(open, unfinished);
    }
    if (source->tick)
        source->tick(source->context);
    return had_any;
}
