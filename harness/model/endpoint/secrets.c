#include "model/endpoint/secrets.h"

#include <string.h>

enum { SHORTEST_SECRET = 4, SHORTEST_KEY = 8, LONGEST_WORD = 15 };

struct secret {
    char *text;
    bool is_credential;
    bool could_be_a_word;
};

struct secrets {
    GArray *list; /* struct secret; longest first, so that one which holds another goes whole */
};

secrets *secrets_new(void) {
    secrets *self = g_new(secrets, 1);
    self->list = g_array_new(false, false, sizeof(struct secret));
    return self;
}

static const struct secret *secret_at(const secrets *self, guint index) {
    return &g_array_index(self->list, struct secret, index);
}

void secrets_free(secrets *self) {
    for (guint i = 0; i < self->list->len; i++)
        g_free(secret_at(self, i)->text);
    g_array_unref(self->list);
    g_free(self);
}

static void insert(secrets *self, const char *text, bool is_credential) {
    size_t size = strlen(text);
    bool mixed = strpbrk(text, "0123456789") && strspn(text, "0123456789.-") < size;
    struct secret secret = {g_strdup(text), is_credential,
                            size < SHORTEST_KEY || (size <= LONGEST_WORD && !mixed)};
    guint at = 0;
    while (at < self->list->len && strlen(secret_at(self, at)->text) > size)
        at++;
    g_array_insert_val(self->list, at, secret);
}

static void add(secrets *self, const char *text, bool is_credential) {
    if (!text || strlen(text) < SHORTEST_SECRET)
        return;
    insert(self, text, is_credential);
    g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
    if (strcmp(escaped, text) != 0)
        insert(self, escaped, is_credential);
}

void secrets_add(secrets *self, const char *text) {
    add(self, text, true);
}

/* A provider's prefix, a UUID, or a long run of letters and digits. */
static bool looks_like_a_key(const char *text) {
    return g_regex_match_simple("\\b(sk-|hf_|gsk_)|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-|"
                                "(?=[[:alpha:]]*\\d)(?=\\d*[[:alpha:]])[[:alnum:]]{16}",
                                text, G_REGEX_RAW, 0);
}

void secrets_add_private(secrets *self, const char *text) {
    add(self, text, text && looks_like_a_key(text));
}

bool is_public_header(const char *header) {
    return g_regex_match_simple("^(content-type|accept|user-agent|anthropic-(version|beta)|"
                                "http-referer|x-title):",
                                header, G_REGEX_CASELESS, 0);
}

void secrets_add_header(secrets *self, const char *header) {
    const char *colon = strchr(header, ':');
    if (!colon || is_public_header(header))
        return;
    g_autofree char *name = g_strndup(header, colon - header);
    const char *text = colon + 1 + strspn(colon + 1, " \t"), *space = strrchr(text, ' ');
    bool is_credential = names_credential(name) || looks_like_a_key(text) ||
                         g_regex_match_simple("^(bearer|basic|token|(api-?)?key) ", text,
                                              G_REGEX_CASELESS | G_REGEX_RAW, 0);
    add(self, text, is_credential);
    add(self, space ? space + 1 : NULL, is_credential);
}

bool names_variable(const char *text) {
    return g_getenv(text) ||
           g_regex_match_simple("^[A-Z][A-Z0-9]{0,15}(_[A-Z0-9]{1,15})*$", text, 0, 0);
}

bool names_credential(const char *name) {
    return g_regex_match_simple("(key|token|secret|passw(or)?d|credentials?|signature)$|"
                                "auth(?!or($|[^i]))|cookie|^(sig|code|pwd)$",
                                name, G_REGEX_CASELESS, 0);
}

static void each_credential(json_t *body, void (*visit)(secrets *, json_t *), secrets *self) {
    const char *name;
    size_t index;
    json_t *member;
    json_array_foreach (body, index, member)
        each_credential(member, visit, self);
    json_object_foreach (body, name, member) {
        const char *text = json_string_value(member);
        if (text && names_credential(name) && !strstr(text, "{{"))
            visit(self, member);
        each_credential(member, visit, self);
    }
}

static void add_field(secrets *self, json_t *string) {
    secrets_add(self, json_string_value(string));
}

void secrets_add_from(secrets *self, const json_t *body) {
    each_credential((json_t *)body, add_field, self);
}

static void hide_field(secrets *self G_GNUC_UNUSED, json_t *string) {
    json_string_set(string, HIDDEN);
}

void secrets_hide_fields(json_t *body) {
    each_credential(body, hide_field, NULL);
}

char *secrets_hide(const secrets *self, const char *text) {
    GString *out = g_string_new(text);
    for (guint i = 0; i < self->list->len; i++)
        g_string_replace(out, secret_at(self, i)->text, HIDDEN, 0);
    return g_string_free(out, FALSE);
}

/* Replies may hold NULs, which g_string_replace would stop at. */
static bool hide_in_string(json_t *string, const char *secret) {
    const char *rest = json_string_value(string), *end = rest + json_string_length(string);
    size_t size = strlen(secret);
    g_autoptr(GString) out = NULL;
    for (const char *found; (found = memmem(rest, end - rest, secret, size)); rest = found + size) {
        out = g_string_append_len(out ? out : g_string_new(NULL), rest, found - rest);
        g_string_append(out, HIDDEN);
    }
    if (!out)
        return false;
    g_string_append_len(out, rest, end - rest);
    json_string_setn(string, out->str, out->len);
    return true;
}

/* A model writes the names in a tool call's arguments. The members keep their order. */
static bool hide_in_names(const secrets *self, enum secret_scope scope, json_t *object) {
    g_autoptr(json_t) safe = json_object();
    bool changed = false;
    const char *name;
    json_t *member;
    json_object_foreach (object, name, member) {
        g_autoptr(json_t) text = json_string_nocheck(name);
        changed |= secrets_hide_within(self, scope, text);
        json_object_set_nocheck(safe, json_string_value(text), member);
    }
    if (changed) {
        json_object_clear(object);
        json_object_update(object, safe);
    }
    return changed;
}

bool secrets_hide_within(const secrets *self, enum secret_scope scope, json_t *container) {
    bool changed = false;
    const char *name;
    size_t index;
    json_t *member;
    json_array_foreach (container, index, member)
        changed |= secrets_hide_within(self, scope, member);
    json_object_foreach (container, name, member)
        changed |= secrets_hide_within(self, scope, member);
    if (json_is_object(container) && self->list->len)
        changed |= hide_in_names(self, scope, container);
    for (guint i = 0; json_is_string(container) && i < self->list->len; i++) {
        const struct secret *secret = secret_at(self, i);
        if (!secret->could_be_a_word && (secret->is_credential || scope == ALL_SECRETS))
            changed |= hide_in_string(container, secret->text);
    }
    return changed;
}
