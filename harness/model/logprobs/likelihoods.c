#include "model/logprobs/likelihoods.h"

#include "model/logprobs/echo.h"
#include "model/logprobs/shortlist.h"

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

/* New: a list of each choice's whole text. */
static json_t *choices_join(const value *text, const value *choices) {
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

/* New: the text of a choice, with the white space before it. */
static json_t *text_after(const json_t *whole, size_t cut) {
    return json_stringn(json_string_value(whole) + cut, json_string_length(whole) - cut);
}

static size_t cut_at(const struct tokenising *self, size_t choice) {
    return json_string_length(json_array_get(self->texts, 2 * choice));
}

/* New: what a shortlist calls the choice, or null unless it is one token after its context's. */
static json_t *name_of(const struct tokenising *self, size_t choice) {
    json_t *context = json_array_get(self->ids, 2 * choice);
    const json_t *whole = json_array_get(self->texts, 2 * choice + 1);
    g_autoptr(json_t) before = json_copy(json_array_get(self->ids, 2 * choice + 1));
    g_autoptr(json_t) last = json_incref(json_at(before, "-1"));
    json_array_remove(before, json_array_size(before) - 1);
    if (!json_equal(before, context))
        return json_null();
    shortlists_note_token(self->probe->shortlists, whole, cut_at(self, choice), last);
    return self->probe->method == BY_FORCING ? json_incref(last)
                                             : text_after(whole, cut_at(self, choice));
}

/* The choices go one after another, so that the server reads what they share once. */
static void add_spans(struct tokenising *self) {
    struct output_key key = self->exchange.key;
    g_autoptr(GPtrArray) spans = g_ptr_array_new();
    g_autoptr(json_t) names = json_array();
    for (key.request = 0; key.request < json_array_size(self->ids) / 2; key.request++) {
        if (!pass_lacks(self->work, key))
            continue;
        size_t context = json_array_size(json_array_get(self->ids, 2 * key.request));
        json_t *before = context ? self->probe->start_ids : self->probe->lead_ids;
        g_autoptr(json_t) ids = json_copy(before);
        json_array_extend(ids, json_array_get(self->ids, 2 * key.request + 1));
        struct span span = {ids, 0, json_array_size(before) + context, json_array_size(ids), true};
        g_ptr_array_add(spans, span_ask(self->probe, span, key));
        json_array_append_new(names, name_of(self, key.request));
    }
    shortlists_gather(self->probe, spans, names);
    for (guint i = spans->len; i-- > 0;) {
        ((struct exchange *)spans->pdata[i])->next = self->exchange.next;
        self->exchange.next = spans->pdata[i];
    }
}

/* New: the next text's ids, where they follow from the earlier ones; else NULL. */
static json_t *foresee_ids(const struct tokenising *self) {
    size_t index = json_array_size(self->ids);
    const json_t *text = json_array_get(self->texts, index);
    if (index % 2 == 0)
        return json_equal(text, json_array_get(self->texts, index - 2))
                   ? json_incref(json_array_get(self->ids, index - 2))
                   : NULL;
    json_t *token = shortlists_token(self->probe->shortlists, text, cut_at(self, index / 2));
    json_t *ids = token ? json_copy(json_array_get(self->ids, index - 1)) : NULL;
    json_array_append(ids, token);
    return ids;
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
    for (json_t *foreseen; (foreseen = foresee_ids(self));)
        json_array_append_new(self->ids, foreseen);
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

static void ask_by_text(const struct probe *probe, pass *work, struct output_key key,
                        const json_t *joined, const value *choices) {
    g_autoptr(GPtrArray) spans = g_ptr_array_new();
    g_autoptr(json_t) names = json_array();
    for (key.request = 0; key.request < choices->size; key.request++) {
        if (!pass_lacks(work, key))
            continue;
        json_t *whole = json_array_get(joined, key.request);
        size_t cut = cut_of(whole, &choices->members[key.request]);
        struct span span = {whole, 0, cut, json_string_length(whole), true};
        g_ptr_array_add(spans, span_ask(probe, span, key));
        json_t *token = shortlists_token(probe->shortlists, whole, cut);
        json_array_append(names, token ? token : json_null());
    }
    shortlists_gather(probe, spans, names);
    for (guint i = 0; i < spans->len; i++)
        pass_add(work, spans->pdata[i]);
}

void choices_ask(const struct probe *probe, pass *work, struct output_key key, const value *text,
                 const value *choices) {
    static const struct exchange_type type = {compose, receive, NULL, clear};
    g_autoptr(json_t) joined = choices_join(text, choices);
    key.requests = MAX(key.requests, choices->size);
    if (probe->method == BY_ECHOED_TEXT) {
        ask_by_text(probe, work, key, joined, choices);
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

static bool looks_like_token(const char *choice) {
    static const char *const words[] = {"yes", "no", "true", "false"};
    choice += *choice == ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(choice, words[i]) == 0)
            return true;
    return g_ascii_isalpha(choice[0]) && !choice[1];
}

json_t *choices_preview(const endpoint *target, const value *text, const value *choices) {
    g_autoptr(json_t) joined = choices_join(text, choices);
    g_autoptr(json_t) shared = NULL; /* the context of the latest choice that looks like a token */
    json_t *requests = json_array(), *whole;
    size_t index, place = 0;
    json_array_foreach (joined, index, whole) {
        size_t cut = cut_of(whole, &choices->members[index]);
        g_autoptr(json_t) context = json_stringn(json_string_value(whole), cut);
        bool is_token = cut && looks_like_token(json_string_value(whole) + cut);
        if (is_token && json_equal(context, shared)) {
            json_array_set_new(requests, place,
                               shortlist_request(target, context, USUAL_SHORTLIST));
            continue;
        }
        if (is_token) {
            json_decref(shared);
            shared = g_steal_pointer(&context);
            place = json_array_size(requests);
        }
        json_array_append_new(requests, echo_request(target, whole));
    }
    return requests;
}
