#include "model/logprobs/likelihoods.h"

#include "model/logprobs/span.h"

/* Tokenises each choice's context, and then its whole text. */
struct tokenising {
    struct exchange exchange;
    const struct probe *probe;
    pass *work;
    json_t *texts, *ids; /* two for each choice */
};

static const value *continuation_of(const value *choice) {
    return choice->kind == VALUE_MAP ? value_get(choice, "continuation") : choice;
}

json_t *choices_join(const value *text, const value *choices) {
    json_t *joined = json_array();
    for (const value *each = choices->members; each < choices->members + choices->size; each++) {
        const value *context =
            each->kind == VALUE_MAP ? value_get(each, "context") : &value_empty_text;
        const value *end = continuation_of(each);
        json_array_append_new(joined,
                              json_pack("s%+%+%", text->text, (size_t)text->size, context->text,
                                        (size_t)context->size, end->text, (size_t)end->size));
    }
    return joined;
}

/* Python's idea of it, since lm-evaluation-harness cuts with str.rstrip. */
static bool is_space(gunichar letter) {
    return g_unichar_isspace(letter) || letter == '\v' || letter == 0x85 ||
           (letter >= 0x1C && letter <= 0x1F);
}

/* Where weighing starts. White space that ends a context belongs to the next token. */
static size_t cut_of(const json_t *whole, const value *choice) {
    const char *start = json_string_value(whole);
    const char *cut = start + json_string_length(whole) - continuation_of(choice)->size;
    while (cut > start && is_space(g_utf8_get_char(g_utf8_prev_char(cut))))
        cut = g_utf8_prev_char(cut);
    return (size_t)(cut - start);
}

static json_t *compose(struct exchange *exchange, enum route *route) {
    const struct tokenising *self = (struct tokenising *)exchange;
    *route = ROUTE_TOKENIZE;
    return tokenize_request(self->probe->target,
                            json_array_get(self->texts, json_array_size(self->ids)), false);
}

/* The choices go one after another, so that the server reads what they share once. */
static void add_spans(struct tokenising *self) {
    struct output_key key = self->exchange.key;
    struct exchange *first = NULL, **last = &first;
    for (key.request = 0; key.request < json_array_size(self->ids) / 2; key.request++) {
        if (!pass_lacks(self->work, key))
            continue;
        size_t context = json_array_size(json_array_get(self->ids, 2 * key.request));
        json_t *before = context ? self->probe->start_ids : self->probe->lead_ids;
        g_autoptr(json_t) ids = json_copy(before);
        json_array_extend(ids, json_array_get(self->ids, 2 * key.request + 1));
        struct span span = {ids, 0, json_array_size(before) + context, json_array_size(ids), true};
        *last = span_ask(self->probe, span, key);
        last = &(*last)->next;
    }
    self->exchange.next = first;
}

static bool receive(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    struct tokenising *self = (struct tokenising *)exchange;
    g_autoptr(json_t) ids = tokenize_reply(reply);
    size_t index = json_array_size(self->ids);
    json_t *context = index % 2 ? json_array_get(self->ids, index - 1) : NULL;
    if (!ids)
        fault_set(fault, FAULT_PASSING, "the reply from /tokenize holds no tokens");
    else if (context && json_array_size(ids) <= json_array_size(context))
        fault_set(fault, FAULT_ITEM, "a choice adds no token to its prompt");
    if (fault->kind)
        return false;
    json_array_append(self->ids, ids);
    if (context &&
        json_equal(json_array_get(self->texts, index - 1), json_array_get(self->texts, index + 1)))
        json_array_append(self->ids, context);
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
    key.requests = MAX(key.requests, choices->size);
    if (probe->method == BY_ECHOED_TEXT) {
        for (key.request = 0; key.request < choices->size; key.request++) {
            json_t *whole = json_array_get(joined, key.request);
            size_t cut = cut_of(whole, &choices->members[key.request]);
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
    self->texts = json_array();
    for (size_t i = 0; i < choices->size; i++) {
        json_t *whole = json_array_get(joined, i);
        json_array_append_new(self->texts, json_stringn(json_string_value(whole),
                                                        cut_of(whole, &choices->members[i])));
        json_array_append(self->texts, whole);
    }
    self->ids = json_array();
    pass_add(work, &self->exchange);
}
