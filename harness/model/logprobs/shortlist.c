#include "model/logprobs/shortlist.h"

#include "model/logprobs/echo.h"
#include "model/logprobs/forcing.h"
#include "model/pass/usage.h"
#include "model/reply.h"

#include <math.h>
#include <string.h>

/* Its own words are the likeliest to follow, and many others could. So even a slight penalty on
 * repeats, or a cut to the likeliest few, moves the first values a long way. */
#define SAMPLE "I saw a dog, a cat and a bird. Then the"

enum {
    SHORTEST = 5, /* the most that OpenAI's interface promises */
    FORCED_LENGTH = 100,
    TOKENS_TRIED = 2,
    LONGEST_WORD = 64,
    PATIENCE = 32, /* requests that may be wasted before shortlists are given up */
};

/* Two passes of a model differ by its rounding. */
static const double TOLERANCE = 0.02;

struct shortlists {
    int length;         /* that is asked for */
    size_t listed;      /* after the sample */
    GHashTable *tokens; /* by boundary_of */
    gint64 saved;       /* requests */
};

/* ---- Requests and replies ------------------------------------------------------------------- */

/* Without `echo`, vLLM and SGLang can take the context from their caches. */
json_t *shortlist_request(const endpoint *target, const json_t *context, int length) {
    json_t *body = echo_request(target, context);
    json_object_del(body, "echo");
    json_object_set_new(body, "logprobs", json_integer(length));
    return body;
}

static json_t *request_for(const struct probe *probe, const json_t *context, int length,
                           enum route *route) {
    if (probe->method != BY_FORCING)
        return shortlist_request(probe->target, context, length);
    *route = ROUTE_COMPLETION;
    return forcing_request(probe->target, context, probe->plain_id, length);
}

/* New: [name, value] for each token on the shortlist, in any of the shapes that servers use. */
static json_t *read_shortlist(const struct probe *probe, const json_t *reply, json_t **given) {
    struct echo echo = echo_read(reply);
    bool by_id = probe->method == BY_FORCING;
    *given = by_id ? json_at(reply, "completion_probabilities.0.top_logprobs")
                   : echo_likeliest(&echo, 0);
    json_t *pairs = json_array(), *entry;
    const char *text;
    size_t index;
    json_object_foreach (*given, text, entry)
        json_array_append_new(pairs, json_pack("[sO]", text, entry));
    json_array_foreach (*given, index, entry)
        json_array_append_new(pairs,
                              json_pack("[OO]", json_object_get(entry, by_id ? "id" : "token"),
                                        json_object_get(entry, "logprob")));
    return pairs;
}

/* NULL also where two tokens are spelt alike. */
static const json_t *value_of(const json_t *pairs, const json_t *name) {
    const json_t *found = NULL, *pair;
    size_t index, count = 0;
    json_array_foreach (pairs, index, pair)
        if (json_equal(json_array_get(pair, 0), name) && count++ == 0)
            found = json_array_get(pair, 1);
    return count == 1 ? found : NULL;
}

/* In a map, of two tokens that are spelt alike the less likely replaces the other. Those with no
 * spelling of their own often do, and no choice is one of them. */
static bool has_lost_token(const shortlists *self, const json_t *given) {
    return json_is_object(given) && json_object_size(given) < self->listed &&
           !json_object_get(given, "") && !json_object_get(given, "\uFFFD");
}

/* ---- Trying the server ---------------------------------------------------------------------- */

/* The value that the probe's method gives a token after the sample, or NaN. */
static double weigh_alone(const struct probe *probe, client *http, const json_t *context,
                          const json_t *name) {
    bool forces = probe->method == BY_FORCING;
    g_autoptr(json_t) whole =
        forces ? NULL : json_pack("s+", json_string_value(context), json_string_value(name));
    g_autoptr(json_t) request = forces ? forcing_request(probe->target, context, name, 1)
                                       : echo_request(probe->target, whole);
    g_autoptr(json_t) reply = client_try(http, forces ? ROUTE_COMPLETION : ROUTE_MAIN, request);
    if (forces)
        return number_or_nan(json_at(reply, "completion_probabilities.0.logprob"));
    struct echo echo = echo_read(reply);
    size_t last = echo.prompt_entries - 1;
    bool is_spelt = g_strcmp0(echo_token(&echo, last), json_string_value(name)) == 0;
    return is_spelt ? number_or_nan(echo_value(&echo, last)) : NAN;
}

/* A server that drops a token's leading space would list two tokens as one. */
static bool is_word(const json_t *name) {
    const char *text = json_string_value(name);
    return !text || (text[0] == ' ' && g_ascii_isalpha(text[1]));
}

static bool is_exact(const struct probe *probe, client *http, const json_t *context,
                     const json_t *pairs) {
    json_t *pair;
    size_t index, agreed = 0;
    json_array_foreach (pairs, index, pair) {
        if (!is_word(json_array_get(pair, 0)))
            continue;
        double alone = weigh_alone(probe, http, context, json_array_get(pair, 0));
        if (!(fabs(alone - number_or_nan(json_array_get(pair, 1))) <= TOLERANCE))
            return false;
        if (++agreed == TOKENS_TRIED)
            return true;
    }
    return false;
}

static json_t *try_shortlist(const struct probe *probe, client *http, const json_t *context,
                             int length) {
    enum route route = ROUTE_MAIN;
    g_autoptr(json_t) request = request_for(probe, context, length, &route);
    return client_try(http, route, request);
}

shortlists *shortlists_try(const struct probe *probe, client *http) {
    bool forces = probe->method == BY_FORCING;
    g_autoptr(json_t) context = json_pack("s+", probe->start, SAMPLE);
    if (forces) {
        g_autoptr(json_t) request = tokenize_request(probe->target, context, true);
        g_autoptr(json_t) tokens = client_try(http, ROUTE_TOKENIZE, request);
        json_decref(context);
        if (!(context = tokenize_reply(tokens)))
            return NULL;
        /* What is computed afresh is rounded otherwise than what follows a cached prompt. */
        json_decref(try_shortlist(probe, http, context, 1));
    }
    int length = forces ? FORCED_LENGTH : USUAL_SHORTLIST;
    g_autoptr(json_t) reply = try_shortlist(probe, http, context, length);
    if (!reply)
        reply = try_shortlist(probe, http, context, length = SHORTEST);
    json_t *given;
    g_autoptr(json_t) pairs = read_shortlist(probe, reply, &given);
    if (!is_exact(probe, http, context, pairs))
        return NULL;
    shortlists *self = g_new(shortlists, 1);
    *self = (shortlists){
        length, json_array_size(pairs),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_decref)};
    return self;
}

void shortlists_free(shortlists *self) {
    g_hash_table_unref(self->tokens);
    g_free(self);
}

/* ---- Which choices are single tokens -------------------------------------------------------- */

/* New: the context's last word with the space before it, and the choice. */
static char *boundary_of(const json_t *whole, size_t cut) {
    const char *text = json_string_value(whole);
    size_t from = cut, least = cut - MIN(cut, LONGEST_WORD);
    while (from > least && !g_ascii_isspace(text[from - 1]))
        from--;
    while (from > least && g_ascii_isspace(text[from - 1]))
        from--;
    g_autofree char *bytes =
        g_base64_encode((const guchar *)text + from, json_string_length(whole) - from);
    return g_strdup_printf("%zu %s", cut - from, bytes);
}

void shortlists_note_token(shortlists *self, const json_t *whole, size_t cut, json_t *token) {
    if (self && cut)
        g_hash_table_insert(self->tokens, boundary_of(whole, cut), json_incref(token));
}

json_t *shortlists_token(const shortlists *self, const json_t *whole, size_t cut) {
    g_autofree char *boundary = self ? boundary_of(whole, cut) : NULL;
    return self ? g_hash_table_lookup(self->tokens, boundary) : NULL;
}

/* ---- Asking --------------------------------------------------------------------------------- */

struct shortlisting {
    struct exchange exchange;
    const struct probe *probe;
    json_t *context;
    json_t *names; /* one for each follower */
};

static json_t *compose(struct exchange *exchange, enum route *route) {
    const struct shortlisting *self = (struct shortlisting *)exchange;
    return request_for(self->probe, self->context, self->probe->shortlists->length, route);
}

static void take_value(struct span_exchange *span, const json_t *logprob, json_t *likeliest) {
    struct fault placeholder = {0};
    span->exchange.answered = logprob && span_add_value(span, logprob, likeliest, &placeholder);
    fault_clear(&placeholder);
    if (span->exchange.answered)
        span_conclude(span);
}

static bool receive(struct exchange *exchange, const json_t *reply,
                    struct fault *fault G_GNUC_UNUSED) {
    const struct shortlisting *self = (struct shortlisting *)exchange;
    const struct probe *probe = self->probe;
    GPtrArray *spans = exchange->followers;
    g_autoptr(json_t) counts =
        probe->method == BY_FORCING
            ? json_pack("{sI}", "input_tokens", (json_int_t)json_array_size(self->context))
            : reply_usage(reply);
    json_t *given;
    g_autoptr(json_t) pairs = read_shortlist(probe, reply, &given);
    if (has_lost_token(probe->shortlists, given))
        json_array_clear(pairs);
    /* The tokens go on a line that is sure to be stored, where there is one. */
    const struct exchange *payer = spans->pdata[0];
    probe->shortlists->saved--;
    for (guint i = spans->len; i-- > 0;) {
        struct exchange *span = spans->pdata[i];
        reply_note_model(span->fields, reply);
        take_value(spans->pdata[i], value_of(pairs, json_array_get(self->names, i)), given);
        probe->shortlists->saved += span->answered;
        payer = span->answered ? span : payer;
        /* Only one of llama-server's slots holds the context, so the rest take turns. */
        if (!span->answered && probe->method == BY_FORCING) {
            span->next = exchange->next;
            exchange->next = g_ptr_array_steal_index(spans, i);
        }
    }
    usage_add_tokens(payer->fields, counts);
    return false;
}

/* A list that fails is wasted too, unless the server is only busy. */
static bool adapt(struct exchange *exchange, const struct fault *fault) {
    ((struct shortlisting *)exchange)->probe->shortlists->saved -= fault->kind != FAULT_BUSY;
    return false;
}

static void clear(struct exchange *exchange) {
    struct shortlisting *self = (struct shortlisting *)exchange;
    json_decref(self->context);
    json_decref(self->names);
}

static json_t *context_of(const struct span_exchange *span) {
    return json_is_array(span->span.whole) ? span_ids(&span->span, span->span.cut)
                                           : echo_text(span, span->span.cut);
}

static struct shortlisting *shortlisting_new(const struct span_exchange *first, json_t *context) {
    static const struct exchange_type type = {compose, receive, adapt, clear};
    struct shortlisting *self = exchange_new(sizeof *self, &type, first->exchange.key);
    self->exchange.is_shortcut = true;
    self->probe = first->probe;
    self->context = json_incref(context);
    self->names = json_array();
    return self;
}

void shortlists_gather(const struct probe *probe, GPtrArray *spans, const json_t *names) {
    if (!probe->shortlists || probe->shortlists->saved < -PATIENCE)
        return;
    struct shortlisting *open = NULL;
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        json_t *name = json_array_get(names, i);
        if (json_is_null(name)) {
            spans->pdata[kept++] = spans->pdata[i];
            continue;
        }
        struct span_exchange *span = spans->pdata[i];
        g_autoptr(json_t) context = context_of(span);
        if (!open || !json_equal(open->context, context))
            spans->pdata[kept++] = open = shortlisting_new(span, context);
        exchange_add_follower(&open->exchange, &span->exchange);
        json_array_append(open->names, name);
    }
    g_ptr_array_set_size(spans, (gint)kept);
    for (guint i = 0; i < kept; i++) {
        struct exchange *each = spans->pdata[i];
        if (each->followers && each->followers->len == 1) {
            spans->pdata[i] = g_ptr_array_steal_index(each->followers, 0);
            exchange_free(each);
        }
    }
}
