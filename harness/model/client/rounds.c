#include "model/client/rounds.h"

#include "base/terminal.h"
#include "model/reply.h"

#include <pthread.h>
#include <stdio.h>

/* New: the caller's line, parsed; NULL when it gave none. */
static json_t *ask_caller(const GPtrArray *exchanges) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    json_t *bodies = json_array();
    g_autoptr(json_t) question = json_pack("{so}", "requests", bodies);
    for (guint i = 0; i < exchanges->len; i++) {
        struct exchange *each = exchanges->pdata[i];
        json_array_append_new(bodies, each->type->compose(each, &(enum route){ROUTE_MAIN}));
    }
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

bool round_run(const struct exchange_source *source, size_t size, size_t *answered) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (struct exchange *next; open->len < size && (next = source->take(source->context));)
        g_ptr_array_add(open, next);
    bool had_any = open->len > 0;
    while (open->len > 0) {
        gint64 started = g_get_monotonic_time();
        g_autoptr(json_t) outputs = ask_caller(open);
        double milliseconds = (double)(g_get_monotonic_time() - started) / 1000;
        *answered += json_array_size(outputs);
        gint unfinished = 0;
        for (guint i = 0; i < open->len; i++) {
            struct exchange *each = open->pdata[i];
            struct fault fault = {0};
            each->milliseconds += milliseconds;
            if (json_array_size(outputs) != open->len) {
                fault_set(&fault, FAULT_ADDRESS, "standard input gave no JSON list of %u outputs",
                          open->len);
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
