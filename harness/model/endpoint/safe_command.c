/* A command line as a run's record may keep it. */
#include "model/endpoint/address.h"

/* New. There is no telling where the key is in a malformed address. */
static char *safe_address(secrets *known, const char *url) {
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_uri_get_host(uri))
        return g_strdup(HIDDEN);
    const char *user = g_uri_get_userinfo(uri), *query = g_uri_get_query(uri);
    g_autofree char *safe_query = query ? note_query(known, query) : NULL;
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), user ? HIDDEN : NULL,
                      g_uri_get_host(uri), g_uri_get_port(uri), g_uri_get_path(uri), safe_query,
                      NULL);
}

static char *safe_header(const char *header) {
    const char *colon = strchr(header, ':');
    if (is_public_header(header))
        return g_strdup(header);
    return colon ? g_strdup_printf("%.*s: " HIDDEN, (int)(colon - header), header)
                 : g_strdup(HIDDEN);
}

static char *safe_body(const secrets *known, const char *text) {
    if (*text == '@')
        return g_strdup(text);
    g_autoptr(json_t) given = json_loads(text, 0, NULL);
    if (!given)
        return g_strdup(HIDDEN);
    g_autoptr(json_t) safe = json_deep_copy(given);
    secrets_hide_fields(safe);
    secrets_hide_within(known, ALL_SECRETS, safe);
    return json_equal(safe, given) ? g_strdup(text)
                                   : json_dumps(safe, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

/* Maps each option's value that may hold a key to its safe form. */
static void find_replacements(GHashTable *safe, secrets *known,
                              const struct endpoint_options *options) {
    const struct dialect *dialect = dialect_find(options->api, NULL);
    const char *variable = options->api_key_env;
    if (variable && !names_variable(variable))
        g_hash_table_insert(safe, (void *)variable, g_strdup(HIDDEN));
    if (!variable && dialect)
        variable = dialect->key_variable;
    secrets_add(known, variable ? g_getenv(variable) : NULL);
    if (options->base_url)
        g_hash_table_insert(safe, (void *)options->base_url,
                            safe_address(known, options->base_url));
    for (guint i = 0; options->headers && i < options->headers->len; i++) {
        char *header = options->headers->pdata[i];
        secrets_add_header(known, header);
        g_hash_table_insert(safe, header, safe_header(header));
    }
    const char *const bodies[] = {options->extra_body, options->body_template};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++)
        if (bodies[i])
            g_hash_table_insert(safe, (void *)bodies[i], safe_body(known, bodies[i]));
}

json_t *command_without_secrets(int argc, char **argv, const struct server_options *servers) {
    secrets *known = secrets_new();
    g_autoptr(GHashTable) safe = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    find_replacements(safe, known, &servers->model);
    find_replacements(safe, known, &servers->judge);
    json_t *arguments = json_array();
    for (int i = 0; i < argc; i++) {
        /* Going by values finds them under any spelling of their options. */
        const char *equals = g_str_has_prefix(argv[i], "--") ? strchr(argv[i], '=') : NULL;
        const char *given = equals ? equals + 1 : argv[i];
        g_autofree char *replacement = g_strdup(g_hash_table_lookup(safe, given));
        if (!replacement && g_regex_match_simple("^https?://", given, G_REGEX_RAW, 0))
            replacement = safe_address(known, given);
        g_autofree char *whole = g_strdup_printf("%.*s%s", (int)(given - argv[i]), argv[i],
                                                 replacement ? replacement : given);
        g_autofree char *valid = g_utf8_make_valid(whole, -1);
        json_array_append_new(arguments, json_string(valid));
    }
    secrets_hide_within(known, CREDENTIALS, arguments);
    secrets_free(known);
    return arguments;
}
