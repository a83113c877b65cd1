#include "store/signature.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

char *signature_value(const char *signature, const char *key) {
    const size_t size = strlen(key);
    for (const char *at = signature; *at; at += strcspn(at, "|"), at += *at == '|')
        if (strncmp(at, key, size) == 0 && at[size] == ':')
            return g_strndup(at + size + 1, strcspn(at + size + 1, "|"));
    return NULL;
}

char *signature_parts(const char *signature, const char *pattern) {
    g_autoptr(GRegex) wanted = g_regex_new(pattern, G_REGEX_ANCHORED, 0, NULL);
    g_auto(GStrv) parts = g_strsplit(signature, "|", -1);
    GString *kept = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (g_regex_match(wanted, *part, 0, NULL))
            g_string_append_printf(kept, "%s%s", kept->len ? "|" : "", *part);
    return g_string_free(kept, false);
}

char *without_extractor(const char *signature) {
    return signature_parts(signature, "(?!extract:)");
}
