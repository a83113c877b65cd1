#include "model/endpoint/consent.h"

bool same_address(const char *url, const char *other) {
    if (!same_server(url, other))
        return false;
    g_autoptr(GUri) first = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    g_autoptr(GUri) second = g_uri_parse(other, G_URI_FLAGS_ENCODED, NULL);
    const struct dialect *any = dialect_find(NULL, NULL);
    g_autofree char *path = route_path(any, g_uri_get_path(first), ROUTE_MAIN);
    g_autofree char *other_path = route_path(any, g_uri_get_path(second), ROUTE_MAIN);
    return g_str_equal(path, other_path) &&
           (!g_uri_get_query(first) ||
            g_strcmp0(g_uri_get_query(first), g_uri_get_query(second)) == 0);
}

bool body_could_reroute(const char *body) {
    return body && strstr(body, "://");
}

const char *providers_variable(const char *url, const struct dialect *dialect) {
    if (!dialect->key_variable)
        return NULL;
    const char *key = g_getenv(dialect->key_variable);
    bool is_owner = key_claim_of(url, dialect, NULL) == CLAIM_OWNER ||
                    same_address(url, g_getenv(dialect->url_variable));
    return is_owner && key && *key ? dialect->key_variable : NULL;
}

bool key_is_allowed(const char *variable, const char *url, const GPtrArray *allowed) {
    g_autofree char *start = g_strconcat(variable, "=", NULL);
    for (guint i = 0; allowed && i < allowed->len; i++)
        if (g_str_has_prefix(allowed->pdata[i], start) &&
            same_address(url, (char *)allowed->pdata[i] + strlen(start)))
            return true;
    return false;
}

bool fail_unallowed_key(const char *sender, const char *variable, const char *url, GError **error) {
    g_autofree char *argument = g_strconcat(variable, "=", url, NULL);
    g_autofree char *quoted = g_shell_quote(argument);
    return bad_input(error,
                     "this %s would send the key in %s to %s; if you trust that server with it, "
                     "give --allow-key %s",
                     sender, variable, url, quoted);
}
