#include "model/endpoint/scorer_endpoint.h"

#include "model/endpoint/consent.h"

#include <math.h>

static const struct key_spec endpoint_keys[] = {ENDPOINT_KEYS};

bool is_endpoint_key(const char *key) {
    for (size_t i = 0; i < G_N_ELEMENTS(endpoint_keys); i++)
        if (g_str_equal(key, endpoint_keys[i].name))
            return true;
    return false;
}

/* New: the texts of `header`, which is one or a list. What is no text is left empty. */
static GPtrArray *headers_of(const struct section *section) {
    const json_t *given = json_object_get(section->content, "header");
    GPtrArray *headers = g_ptr_array_new();
    if (json_is_string(given))
        g_ptr_array_add(headers, (char *)json_string_value(given));
    for (size_t i = 0; i < json_array_size(given); i++) {
        const char *header = json_string_value(json_array_get(given, i));
        g_ptr_array_add(headers, (char *)(header ? header : ""));
    }
    return headers;
}

/* A gateway may pass a request on, key and all, to wherever a header or a field of the body says.
 * Returns the section's key that could do so, or NULL. */
static const char *rerouting_key(const struct section *section) {
    if (json_object_get(section->content, "header"))
        return "header";
    g_autofree char *body = json_to_text(json_object_get(section->content, "extra_body"));
    return body_could_reroute(body) ? "extra_body" : NULL;
}

/* The section's key whose value holds a credential, or NULL. */
static const char *key_with_credential(const struct section *section) {
    const char *url = json_text_at(section->content, "base_url"), *found = NULL;
    const char *variable = json_text_at(section->content, "api_key_env");
    g_autoptr(GUri) uri = url ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (variable && !names_variable(variable))
        return "api_key_env";
    if (uri && g_uri_get_userinfo(uri))
        return "base_url";
    secrets *known = secrets_new();
    if (uri && g_uri_get_query(uri))
        g_free(note_query(known, g_uri_get_query(uri)));
    g_autoptr(GPtrArray) headers = headers_of(section);
    for (guint i = 0; i < headers->len; i++)
        secrets_add_header(known, headers->pdata[i]);
    secrets_add_from(known, json_object_get(section->content, "extra_body"));
    for (size_t i = 0; !found && i < G_N_ELEMENTS(endpoint_keys); i++) {
        g_autoptr(json_t) copy =
            json_deep_copy(json_object_get(section->content, endpoint_keys[i].name));
        if (secrets_hide_within(known, CREDENTIALS, copy))
            found = endpoint_keys[i].name;
    }
    secrets_free(known);
    return found;
}

bool scorer_endpoint_check(const struct section *section, GError **error) {
    const char *key = key_with_credential(section);
    if (key)
        return section_fail(section, key, error,
                            "`%s` seems to hold a key, and a task's file is stored with its runs; "
                            "put the key in a variable, and give that one's name as `api_key_env`",
                            key);
    key = rerouting_key(section);
    return !key || json_object_get(section->content, "base_url") ||
           section_fail(section, key, error,
                        "this `%s` needs a `base_url` beside it, since it could send a request "
                        "and its key on from your server; or give it as a --judge- option",
                        key);
}

/* The options that the section starts from: the judge's, where it asks at their address; else
 * those that the model's server lends a judge, where it asks there; and else no more than a model.
 */
static struct server_options defaults_for(const struct section *section,
                                          const struct server_options *servers) {
    const char *url = json_text_at(section->content, "base_url");
    struct server_options chosen = *servers;
    bool direct = !rerouting_key(section);
    if (!url || (direct && same_address(url, judge_options(servers).base_url)))
        return chosen;
    bool is_models = direct && same_address(url, servers->model.base_url);
    chosen.judge = (struct endpoint_options){.base_url = is_models ? NULL : url,
                                             .model = servers->judge.model,
                                             .input_price = NAN,
                                             .cached_input_price = NAN,
                                             .output_price = NAN,
                                             .from_task = !is_models};
    return chosen;
}

/* Takes the section's `api_key_env`, if the user has said that this key may go to this address. */
static bool choose_key(const struct section *section, const struct server_options *servers,
                       const struct dialect *dialect, struct endpoint_options *own,
                       GError **error) {
    const char *named = json_text_at(section->content, "api_key_env");
    const char *providers =
        rerouting_key(section) ? NULL : providers_variable(own->base_url, dialect);
    if (!named) {
        own->api_key_env = own->from_task ? providers : own->api_key_env;
        return true;
    }
    if (g_strcmp0(named, own->api_key_env) == 0 || g_strcmp0(named, providers) == 0 ||
        key_is_allowed(named, own->base_url, servers->allowed_keys)) {
        own->api_key_env = named;
        return true;
    }
    const char *url = json_text_at(section->content, "base_url");
    if (!url)
        return section_fail(section, "api_key_env", error,
                            "this task would send the key in %s to your judge's server; if you "
                            "want that, give --judge-api-key-env %s",
                            named, named);
    fail_unallowed_key("task", named, url, error);
    return place_locate(section_place(section, "api_key_env"), error);
}

static void take_section(const json_t *content, struct endpoint_options *own, arena *memory) {
    if (json_object_get(content, "model"))
        own->model = json_text_at(content, "model");
    if (json_object_get(content, "api"))
        own->api = json_text_at(content, "api");
    if (json_object_get(content, "input_price"))
        own->input_price = json_number_value(json_object_get(content, "input_price"));
    if (json_object_get(content, "cached_input_price"))
        own->cached_input_price = json_number_value(json_object_get(content, "cached_input_price"));
    if (json_object_get(content, "output_price"))
        own->output_price = json_number_value(json_object_get(content, "output_price"));
    if (json_object_get(content, "extra_body")) {
        g_autofree char *body = json_to_text(json_object_get(content, "extra_body"));
        own->extra_body = arena_copy(memory, body, strlen(body));
    }
}

endpoint *scorer_endpoint(const struct section *section, const struct server_options *servers,
                          const struct dialect *dialect, arena *memory, GError **error) {
    struct server_options *chosen = arena_new(memory, struct server_options, 1);
    *chosen = defaults_for(section, servers);
    struct endpoint_options *own = &chosen->judge;
    g_autoptr(GPtrArray) headers = headers_of(section);
    if (own->from_task)
        own->headers = headers;
    else
        *own = judge_options(chosen);
    take_section(section->content, own, memory);
    if (!own->model || !own->base_url) {
        section_fail(section, "", error,
                     "this scorer asks a model; name one with --judge-base-url and --judge-model, "
                     "or with `base_url` and `model` here");
        return NULL;
    }
    dialect = dialect ? dialect : dialect_find(own->api, error);
    if (!dialect || !choose_key(section, servers, dialect, own, error))
        return NULL;
    endpoint *made = endpoint_of_judge(chosen, dialect, error);
    if (made)
        made->options.headers = NULL; /* it has its own copies */
    else if (own->from_task)
        place_locate(section_place(section, ""), error);
    return made;
}

bool scorer_endpoint_heeds(const struct section *section, const struct server_options *servers,
                           const char *option) {
    if (g_str_equal(option, "allow-key"))
        return json_object_get(section->content, "api_key_env");
    g_autofree char *key = g_strdelimit(g_strdup(option + strlen("judge-")), "-", '_');
    bool at_judges_address =
        defaults_for(section, servers).judge.base_url == servers->judge.base_url;
    /* Repeating these two is how the user agrees to the task's. */
    if (g_str_equal(key, "base_url") || g_str_equal(key, "api_key_env"))
        return at_judges_address;
    return !json_object_get(section->content, key) &&
           (at_judges_address || g_str_equal(key, "model"));
}
