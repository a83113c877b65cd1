#include "model/endpoint/secrets.h"

#include <string.h>

enum { SHORTEST_SECRET = 4, SHORTEST_KEY = 8, LONGEST_WORD = 15 };

struct secrets {
    GPtrArray *values; /* longest first, so that a secret which holds another goes whole */
};

secrets *secrets_new(void) {
    secrets *self = g_new(secrets, 1);
    self->values = g_ptr_array_new_with_free_func(g_free);
    return self;
}

void secrets_free(secrets *self) {
    g_ptr_array_unref(self->values);
    g_free(self);
}

static void insert(secrets *self, char *value) {
    guint at = 0;
    while (at < self->values->len && strlen(self->values->pdata[at]) > strlen(value))
        at++;
    g_ptr_array_insert(self->values, (gint)at, value);
}

void secrets_add(secrets *self, const char *value) {
    if (!value || strlen(value) < SHORTEST_SECRET)
        return;
    insert(self, g_strdup(value));
    g_autofree char *escaped = g_uri_escape_string(value, NULL, FALSE);
    if (strcmp(escaped, value) != 0)
        insert(self, g_steal_pointer(&escaped));
}

bool names_credential(const char *name) {
    return g_regex_match_simple("(key|token|secret|passw(or)?d|credentials?|signature)$|"
                                "auth(?!or($|[^i]))|cookie|^(sig|code|pwd)$",
                                name, G_REGEX_CASELESS, 0);
}

static void each_credential(json_t *body, void (*visit)(secrets *, json_t *), secrets *self) {
    const char *name;
    size_t index;
    json_t *value;
    json_array_foreach (body, index, value)
        each_credential(value, visit, self);
    json_object_foreach (body, name, value) {
        const char *text = json_string_value(value);
        if (text && names_credential(name) && !strstr(text, "{{"))
            visit(self, value);
        each_credential(value, visit, self);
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
    for (guint i = 0; i < self->values->len; i++)
        g_string_replace(out, self->values->pdata[i], HIDDEN, 0);
    return g_string_free(out, FALSE);
}

static bool could_be_a_word(const char *value) {
    size_t size = strlen(value);
    bool mixed = strpbrk(value, "0123456789") && strspn(value, "0123456789.-") < size;
    return size < SHORTEST_KEY || (size <= LONGEST_WORD && !mixed);
}

/* Replies may hold NULs, which g_string_replace would stop at. */
static void hide_in_string(json_t *string, const char *secret) {
    const char *rest = json_string_value(string), *end = rest + json_string_length(string);
    size_t size = strlen(secret);
    g_autoptr(GString) out = NULL;
    for (const char *found; (found = memmem(rest, end - rest, secret, size)); rest = found + size) {
        out = g_string_append_len(out ? out : g_string_new(NULL), rest, found - rest);
        g_string_append(out, HIDDEN);
    }
    if (out) {
        g_string_append_len(out, rest, end - rest);
        json_string_setn(string, out->str, out->len);
    }
}

void secrets_hide_within(const secrets *self, json_t *container) {
    const char *name;
    size_t index;
    json_t *value;
    json_array_foreach (container, index, value)
        secrets_hide_within(self, value);
    json_object_foreach (container, name, value)
        secrets_hide_within(self, value);
    for (guint i = 0; json_is_string(container) && i < self->values->len; i++)
        if (!could_be_a_word(self->values->pdata[i]))
            hide_in_string(container, self->values->pdata[i]);
}
