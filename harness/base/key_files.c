#include "base/key_files.h"

#include "base/error.h"

#include <fnmatch.h>
#include <stdlib.h>

bool name_suggests_keys(const char *name) {
    static const char *const patterns[] = {".*",      "*.env",       "*.pem",      "*.key",
                                           "secrets", "secret.*",    "secrets.*",  "*credentials*",
                                           "id_rsa*", "id_ed25519*", "*apikey*",   "*api?key*",
                                           "token",   "token.txt",   "token.json", "stored_tokens"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* New: the names in a path, with links followed; none where there is no such file. */
static char **real_names(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return g_strsplit(real ? real : "", "/", -1);
}

bool check_holds_no_keys(const char *path, GError **error) {
    g_auto(GStrv) names = real_names(path), here = real_names(".");
    size_t i = 0;
    while (names[i] && here[i] && g_str_equal(names[i], here[i]))
        i++;
    for (; names[i]; i++)
        /* Downloaded data sets lie in .cache, and /proc has each program's environ. */
        if ((name_suggests_keys(names[i]) && !g_str_equal(names[i], ".cache")) ||
            g_str_equal(names[i], "environ"))
            return bad_input(error,
                             "%s may hold keys, to judge by the name '%s', and the suite would "
                             "send it to an address of its own; copy it to another name, or give "
                             "the address on the command line",
                             path, names[i]);
    return true;
}
