#include "model/logprobs/likelihoods.h"

#include "model/logprobs/span.h"

/* Tokenises the context, and then the context with each choice. */
struct tokenising {
    struct exchange exchange;
    const struct probe *probe;
    pass *work;
    json_t *texts, *ids; /* the context's come first */
};

json_t *choices_join(const value *text, const value *choices) {
    json_t *joined = json_array();
    for (size_t i = 0; i < choices->size; i++)
        json_array_append_new(joined, json_pack("s%+%", text->text, (size_t)text->size,
                                                choices->members[i].text,
                                                (size_t)choices->members[i].size));
    return joined;
}

static json_t *compose(struct exchange *exchange, enum route *route) {
    const struct tokenising *self = (struct tokenising *)exchange;
    *route = ROUTE_TOKENIZE;
    return tokenize_request(self->probe->target,
                            json_array_get(self->texts, json_array_size(self->ids)), false);
}

/* The choices go one after another, so that the server reads their shared context once. */
static void add_spans(struct tokenising *self) {
    size_t context = json_array_size(json_array_get(self->ids, 0));
    json_t *before = context ? self->probe->start_ids : self->probe->lead_ids;
    struct output_key key = self->exchange.key;
    struct exchange *first = NULL, **last = &first;
    for (key.request = 0; key.request < key.requests; key.request++) {
        if (!pass_lacks(self->work, key))
            continue;
        g_autoptr(json_t) ids = json_copy(before);
        json_array_extend(ids, json_array_get(self->ids, key.request + 1));
        struct span span = {ids, 0, json_array_size(before) + context, json_array_size(ids), true};
        *last = span_ask(self->probe, span, key);
        last = &(*last)->next;
    }
    self->exchange.next = first;
}

static bool receive(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    struct tokenising *self = (struct tokenising *)exchange;
    g_autoptr(json_t) ids = tokenize_reply(reply);
    const json_t *context = json_array_get(self->ids, 0);
    if (!ids)
        fault_set(fault, FAULT_PASSING, "the reply from /tokenize holds no tokens");
    else if (context && json_array_size(ids) <= json_array_size(context))
        fault_set(fault, FAULT_ITEM, "a choice adds no token to its prompt");
    if (fault->kind)
        return false;
    json_array_append(self->ids, ids);
    if (json_array_size(self->ids) < json_array_size(self->texts))
        return true;
    add_spans(self);
    return false;
}

static void clear(struct exchange *exchange) {
    struct tokenising *self = (struct tokenising *)exchange;
    json_decref(self->texts);
    json_decref(self->ids);
}

void choices_ask(const struct probe *probe, pass *work, struct output_key key, const value *text,
                 const value *choices) {
    static const struct exchange_type type = {compose, receive, NULL, clear};
    g_autoptr(json_t) joined = choices_join(text, choices);
    /* White space that ends a prompt belongs to the choice's first token. */
    size_t cut = text->size;
    while (cut && g_ascii_isspace(text->text[cut - 1]))
        cut--;
    key.requests = json_array_size(joined);
    if (probe->method == BY_ECHOED_TEXT) {
        for (key.request = 0; key.request < key.requests; key.request++) {
            json_t *whole = json_array_get(joined, key.request);
            struct span span = {whole, 0, cut, json_string_length(whole), true};
            if (pass_lacks(work, key))
                pass_add(work, span_ask(probe, span, key));
        }
        return;
    }
    /* A failure to tokenise is stored under the first choice that is lacking. */
    while (!pass_lacks(work, key))
        key.request++;
    struct tokenising *self = exchange_new(sizeof *self, &type, key);
    self->probe = probe;
    self->work = work;
    self->texts = json_pack("[s%]", text->text, cut);
    json_array_extend(self->texts, joined);
    self->ids = json_array();
    pass_add(work, &self->exchange);
}
