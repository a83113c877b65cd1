#include "model/endpoint/endpoint.h"

#include "model/endpoint/consent.h"

#include <string.h>

static bool set_addresses(endpoint *self, GError **error) {
    g_autoptr(GUri) uri = g_uri_parse(self->options.base_url, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "", *host = uri ? g_uri_get_host(uri) : NULL;
    /* A malformed address is not repeated, since there is no telling where its key is. */
    if ((strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0) || !host || !*host)
        return bad_input(error,
                         "%sbase-url must be an http:// or https:// address, such as "
                         "http://localhost:8000/v1",
                         self->flag);
    const char *user = g_uri_get_userinfo(uri), *query = g_uri_get_query(uri);
    for (enum route route = 0; route < ROUTE_COUNT; route++) {
        g_autofree char *path = route_path(self->dialect, g_uri_get_path(uri), route);
        self->urls[route] = g_uri_join(G_URI_FLAGS_ENCODED, scheme, user, host, g_uri_get_port(uri),
                                       path, query, NULL);
    }
    if (user)
        note_user(self->secrets, user);
    note_proxies(self->secrets);
    self->is_local = is_loopback(host);
    g_autofree char *safe_query = query ? note_query(self->secrets, query) : NULL;
    g_autofree char *path = route_path(self->dialect, g_uri_get_path(uri), ROUTE_MAIN);
    self->shown = g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, g_uri_get_port(uri), path,
                             safe_query, NULL);
    return true;
}

static char *header_name(const char *header) {
    return g_strndup(header, strcspn(header, ":"));
}

static const char *header_value(const char *header) {
    const char *given = strchr(header, ':') + 1;
    return given + strspn(given, " \t");
}

/* The first header of a name stands, so the user's replace ours. */
static void add_header(endpoint *self, const char *header) {
    size_t name_size = strcspn(header, ":") + 1;
    for (guint i = 0; i < self->headers->len; i++)
        if (g_ascii_strncasecmp(self->headers->pdata[i], header, name_size) == 0)
            return;
    g_ptr_array_add(self->headers, g_strdup(header));
}

static bool add_user_header(endpoint *self, const char *given, GError **error) {
    g_autofree char *header = g_strstrip(g_strdup(given));
    if (!g_regex_match_simple("^[-\\w!#$%&'*+.^`|~]+:[^\\x00-\\x08\\x0a-\\x1f]*$", header,
                              G_REGEX_RAW, 0))
        return bad_input(error, "%sheader must be 'NAME: VALUE', on one line", self->flag);
    secrets_add_header(self->secrets, header);
    add_header(self, header);
    return true;
}

/* Azure wants its keys in a header of its own; its Entra tokens, which hold dots, are bearers. */
static const char *key_header(const endpoint *self, const char *key) {
    bool azure =
        strstr(self->shown, "/openai/deployments/") || strstr(self->shown, ".azure.com/openai");
    return azure && !strchr(key, '.') ? "api-key: " : self->dialect->key_header;
}

/* Whether it gets the key in the dialect's usual variable. A server that is merely on this machine
 * gives way to the run's other server, if that one names the variable or has a better claim; where
 * the claims are equal, the model's wins. */
static bool gets_usual_key(const endpoint *self, const struct server_options *servers) {
    const struct endpoint_options *other = self->is_judge ? &servers->model : &servers->judge;
    const char *usual = self->dialect->key_variable;
    const char *configured = g_getenv(self->dialect->url_variable);
    enum key_claim own = key_claim_of(self->options.base_url, self->dialect, configured);
    if (own != CLAIM_LOCAL || same_server(other->base_url, self->options.base_url))
        return own != CLAIM_NONE;
    if (other->base_url && other->api_key_env)
        return strcmp(other->api_key_env, usual) != 0;
    const struct dialect *dialect = dialect_find(other->api, NULL);
    if (!dialect || g_strcmp0(dialect->key_variable, usual) != 0)
        return true;
    enum key_claim theirs = key_claim_of(other->base_url, dialect, configured);
    return self->is_judge ? theirs < own : theirs <= own;
}

static bool add_key(endpoint *self, const struct server_options *servers, GError **error) {
    const char *named = self->options.api_key_env;
    self->key_variable = named ? named : self->dialect->key_variable;
    bool from_file = self->options.from_task || self->options.from_suite;
    if (!named && self->key_variable && (from_file || !gets_usual_key(self, servers)))
        self->key_variable = NULL;
    const char *given = self->key_variable ? g_getenv(self->key_variable) : NULL;
    g_autofree char *key = g_strstrip(g_strdup(given ? given : ""));
    if (!*key && named)
        return bad_input(error, "%sapi-key-env takes the name of a variable, and %s is not set",
                         self->flag, names_variable(named) ? named : "the one given");
    if (strpbrk(key, "\r\n"))
        return bad_input(error, "the key in %s has a line break within it", self->key_variable);
    self->has_key = *key != '\0';
    if (self->has_key) {
        secrets_add(self->secrets, key);
        g_autofree char *header = g_strconcat(key_header(self, key), key, NULL);
        add_header(self, header);
    }
    return true;
}

static bool set_headers(endpoint *self, const struct server_options *servers, GError **error) {
    const GPtrArray *given = self->options.headers;
    for (guint i = 0; given && i < given->len; i++)
        if (!add_user_header(self, given->pdata[i], error))
            return false;
    if (!add_key(self, servers, error))
        return false;
    add_header(self, "Content-Type: application/json");
    if (self->dialect->fixed_header)
        add_header(self, self->dialect->fixed_header);
    return true;
}

/* The parser's own words quote the text, which may hold a key, so only the place is given. */
static bool read_object(endpoint *self, const char *option, const char *text, json_t **object,
                        GError **error) {
    if (!text)
        return true;
    json_error_t fault;
    *object = text[0] == '@' ? json_load_file(text + 1, 0, &fault) : json_loads(text, 0, &fault);
    if (!*object && json_error_code(&fault) == json_error_cannot_open_file)
        return bad_input(error, "%s%s: %s", self->flag, option, fault.text);
    if (!json_is_object(*object))
        return bad_input(error,
                         "%s%s must be a JSON object such as '{\"top_k\": 40}', or @FILE; "
                         "see line %d, column %d",
                         self->flag, option, MAX(fault.line, 1), MAX(fault.column, 1));
    secrets_add_from(self->secrets, *object);
    return true;
}

static bool check_extra_body(const endpoint *self, GError **error) {
    if (self->dialect->templated || json_number_value(json_object_get(self->extra_body, "n")) <= 1)
        return true;
    return bad_input(error, "`n` in %sextra-body would buy replies that are never read%s",
                     self->flag, self->is_judge ? "" : "; use --n-samples");
}

static bool check_dialect_options(const endpoint *self, GError **error) {
    const struct endpoint_options *options = &self->options;
    if (self->dialect->templated && self->is_judge)
        return bad_input(error, "%sapi must be chat, completions or anthropic", self->flag);
    if (self->dialect->templated) {
        if (!options->body_template || !options->reply_path)
            return bad_input(error, "--api json needs --body-template, such as "
                                    "'{\"query\": \"{{prompt}}\"}', and --reply-path");
        return !self->pacing->stream || bad_input(error, "--api json cannot --stream");
    }
    if (options->body_template || options->reply_path)
        return bad_input(error, "--body-template and --reply-path need --api json");
    if (!options->model || !g_utf8_validate(options->model, -1, NULL))
        return bad_input(error, "name the model to ask with %smodel", self->flag);
    return true;
}

static endpoint *endpoint_new(const struct server_options *servers, struct endpoint_options options,
                              const struct dialect *dialect, bool is_judge, GError **error) {
    endpoint *self = g_new(endpoint, 1);
    *self = (endpoint){.options = options,
                       .pacing = &servers->pacing,
                       .is_judge = is_judge,
                       .flag = options.from_task ? "the scorer's "
                               : is_judge        ? "--judge-"
                                                 : "--",
                       .dialect = dialect,
                       .headers = g_ptr_array_new_with_free_func(g_free),
                       .secrets = secrets_new()};
    if (!is_judge && is_the_caller(options.base_url))
        self->shown = g_strdup(THE_CALLER);
    if (check_dialect_options(self, error) &&
        read_object(self, "extra-body", options.extra_body, &self->extra_body, error) &&
        check_extra_body(self, error) &&
        read_object(self, "body-template", options.body_template, &self->body_template, error) &&
        (!options.base_url || self->shown ||
         (set_addresses(self, error) && set_headers(self, servers, error))))
        return self;
    endpoint_free(self);
    return NULL;
}

endpoint *endpoint_of_model(const struct server_options *servers, const struct dialect *dialect,
                            GError **error) {
    return endpoint_new(servers, servers->model, dialect, false, error);
}

struct endpoint_options judge_options(const struct server_options *servers) {
    const struct endpoint_options *model = &servers->model;
    struct endpoint_options own = servers->judge;
    if (!own.base_url && !is_the_caller(model->base_url)) {
        own.base_url = model->base_url;
        own.from_suite = model->from_suite;
    }
    if ((own.from_suite ? same_address : same_server)(own.base_url, model->base_url)) {
        if (!own.api && g_strcmp0(model->api, "anthropic") == 0)
            own.api = model->api;
        if (!own.api_key_env)
            own.api_key_env = model->api_key_env;
        if (!own.headers || !own.headers->len)
            own.headers = model->headers;
    }
    return own;
}

endpoint *endpoint_of_judge(const struct server_options *servers, const struct dialect *dialect,
                            GError **error) {
    return endpoint_new(servers, servers->judge, dialect, true, error);
}

void endpoint_free(endpoint *self) {
    if (!self)
        return;
    for (enum route route = 0; route < ROUTE_COUNT; route++)
        g_free(self->urls[route]);
    g_free(self->shown);
    g_ptr_array_unref(self->headers);
    json_decref(self->extra_body);
    json_decref(self->body_template);
    secrets_free(self->secrets);
    g_free(self);
}

void body_extend(json_t *body, json_t *extra) {
    const char *name;
    json_t *given;
    json_object_foreach (extra, name, given) {
        if (json_is_null(given))
            json_object_del(body, name);
        else
            json_object_set(body, name, given);
    }
}

/* New: a header may choose the model behind a gateway, so a run resumes only under the same ones.
 * Credentials are left out, so that a key can be replaced. NULL when there are no others. */
static json_t *routing_digest(const endpoint *self) {
    g_autoptr(json_t) routing = json_array();
    for (guint i = 0; i < self->headers->len; i++) {
        const char *header = self->headers->pdata[i];
        g_autofree char *name = header_name(header);
        g_autofree char *text = g_utf8_make_valid(header, -1);
        if (!is_public_header(header) && !names_credential(name))
            json_array_append_new(routing, json_string(text));
    }
    g_autofree char *digest = json_array_size(routing) ? json_digest(routing) : NULL;
    return json_string(digest);
}

/* New: a copy in which credentials are hidden by name, however short they are. */
static json_t *safe_copy(const endpoint *self, const json_t *given) {
    json_t *copy = json_deep_copy(given);
    secrets_hide_fields(copy);
    secrets_hide_within(self->secrets, ALL_SECRETS, copy);
    return copy;
}

json_t *endpoint_describe(const endpoint *self) {
    g_autoptr(json_t) description = json_pack(
        "{ss* ss ss* so* sO* sO* ss*}", "url", self->shown, "api", self->dialect->name, "model",
        self->options.model, "headers", routing_digest(self), "extra_body", self->extra_body,
        "body_template", self->body_template, "reply_path", self->options.reply_path);
    return safe_copy(self, description);
}

guint64 endpoint_digest(const endpoint *self, const json_t *settings) {
    g_autoptr(json_t) description = endpoint_describe(self);
    json_object_del(description, "url");
    json_object_set(description, "settings", (json_t *)settings);
    g_autofree char *digest = json_digest(description);
    return g_ascii_strtoull(digest, NULL, 16);
}

json_t *endpoint_show_request(const endpoint *self, const json_t *body) {
    json_t *headers = json_object();
    for (guint i = 0; i < self->headers->len; i++) {
        const char *header = self->headers->pdata[i];
        g_autofree char *name = header_name(header);
        json_object_set_new(headers, name,
                            json_string(is_public_header(header) ? header_value(header) : HIDDEN));
    }
    json_t *request = json_pack("{ss ss? so so}", "method", "POST", "url", self->shown, "headers",
                                headers, "body", json_deep_copy(body));
    secrets_hide_fields(request);
    secrets_hide_within(self->secrets, CREDENTIALS, request);
    return request;
}
