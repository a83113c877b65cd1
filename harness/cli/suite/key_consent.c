#include "cli/suite/key_consent.h"

#include "base/key_files.h"
#include "cli/system_names.h"
#include "model/endpoint/consent.h"

/* The suite's keys for one endpoint. Each may be NULL. */
struct choices {
    const struct suite_key *address, *variable, *header, *body;
};

static struct choices choices_for(const assignment *self, bool is_judge) {
    return (struct choices){assignment_key(self, is_judge ? "judge-base-url" : "base-url"),
                            assignment_key(self, is_judge ? "judge-api-key-env" : "api-key-env"),
                            assignment_key(self, is_judge ? "judge-header" : "header"),
                            assignment_key(self, is_judge ? "judge-extra-body" : "extra-body")};
}

/* The key with which the suite could have a gateway pass requests on, or NULL. */
static const struct suite_key *rerouting_key(struct choices chosen,
                                             const struct endpoint_options *own) {
    return chosen.header ? chosen.header : body_could_reroute(own->extra_body) ? chosen.body : NULL;
}

static bool has_credential_header(const GPtrArray *headers) {
    for (guint i = 0; i < headers->len; i++) {
        g_autofree char *name = g_strndup(headers->pdata[i], strcspn(headers->pdata[i], ":"));
        if (names_credential(name))
            return true;
    }
    return false;
}

static bool has_credential_field(const char *text) {
    g_autoptr(json_t) body = !text          ? NULL
                             : *text == '@' ? json_load_file(text + 1, 0, NULL)
                                            : json_loads(text, 0, NULL);
    g_autoptr(json_t) hidden = json_deep_copy(body);
    secrets_hide_fields(hidden);
    return body && !json_equal(body, hidden);
}

/* A key that the user typed was not said to be for the suite's address. */
static bool check_typed(const assignment *self, struct choices chosen,
                        const struct endpoint_options *own, GError **error) {
    const GPtrArray *of_model = self->options.scoring.request.servers.model.headers;
    bool headers_are_typed =
        own->headers == of_model ? !assignment_key(self, "header") : !chosen.header;
    if ((headers_are_typed && has_credential_header(own->headers)) ||
        (!chosen.body && has_credential_field(own->extra_body)))
        return bad_input(error, "this suite would send a key from your command line's headers or "
                                "body to its own address; if you trust that, give the address on "
                                "the command line too");
    return true;
}

/* `own` is the endpoint's options as they will be used, and `kept` where they are stored. */
static bool settle(assignment *self, struct choices chosen, struct endpoint_options own,
                   struct endpoint_options *kept, GError **error) {
    const struct server_options *servers = &self->options.scoring.request.servers;
    const struct suite_key *rerouting = rerouting_key(chosen, &own);
    const struct dialect *dialect = dialect_find(own.api, NULL);
    if (!own.base_url || !dialect)
        return true;
    if (rerouting && !own.from_suite) {
        bad_input(error,
                  "it needs an address in the suite, since it could send a request and its key on "
                  "from your server; or give --%s on the command line",
                  rerouting->spec->name);
        return suite_key_locate(rerouting, error);
    }
    const char *providers = rerouting ? NULL : providers_variable(own.base_url, dialect);
    if (own.from_suite && !own.api_key_env)
        kept->api_key_env = providers;
    bool is_models = kept != &servers->model && !rerouting &&
                     same_address(own.base_url, servers->model.base_url);
    bool is_agreed = !own.api_key_env || !(own.from_suite || chosen.variable) ||
                     g_strcmp0(own.api_key_env, providers) == 0 ||
                     (is_models && g_strcmp0(own.api_key_env, servers->model.api_key_env) == 0);
    bool is_allowed =
        own.api_key_env && key_is_allowed(own.api_key_env, own.base_url, servers->allowed_keys);
    self->heeds_allowed_keys |= is_allowed;
    if (!is_agreed && !is_allowed && !names_variable(own.api_key_env))
        bad_input(error, "give the name of the variable that holds a key, and not the key");
    else if (!is_agreed && !is_allowed)
        fail_unallowed_key("suite", own.api_key_env, own.base_url, error);
    else if (!own.from_suite || check_typed(self, chosen, &own, error))
        return true;
    const struct suite_key *cause = chosen.variable ? chosen.variable : chosen.address;
    return suite_key_locate(cause ? cause : assignment_key(self, "base-url"), error);
}

/* Whoever chooses both a file and an address could have a file of keys sent there. */
static bool shun_key_files(assignment *self, GError **error) {
    const struct server_options *servers = &self->options.scoring.request.servers;
    const struct suite_key *outputs = assignment_key(self, "outputs");
    self->options.scoring.task.shuns_key_files =
        servers->model.from_suite || servers->judge.from_suite;
    if (!self->options.scoring.task.shuns_key_files || !outputs)
        return true;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) names = system_names(self->options.outputs, paths, NULL);
    for (guint i = 0; names && i < paths->len; i++)
        if (!check_holds_no_keys(paths->pdata[i], error))
            return suite_key_locate(outputs, error);
    return true;
}

bool settle_keys(assignment *self, GError **error) {
    struct server_options *servers = &self->options.scoring.request.servers;
    struct choices of_model = choices_for(self, false), of_judge = choices_for(self, true);
    servers->model.from_suite = of_model.address;
    if (!settle(self, of_model, servers->model, &servers->model, error))
        return false;
    bool is_users = !servers->model.from_suite && !rerouting_key(of_judge, &servers->judge) &&
                    same_address(servers->judge.base_url, servers->model.base_url);
    servers->judge.from_suite = of_judge.address && !is_users;
    return settle(self, of_judge, judge_options(servers), &servers->judge, error) &&
           shun_key_files(self, error);
}
