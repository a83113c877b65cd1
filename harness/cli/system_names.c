#include "cli/system_names.h"

#include "data/data_files.h"
#include "data/row_file.h"

#include <string.h>

/* The = of NAME=FILE, or NULL. A file that is there, such as lr=0.1.jsonl, is never split. */
static const char *name_end(const char *argument) {
    const char *equals = strchr(argument, '=');
    bool named = equals && equals != argument && !is_address(argument) &&
                 !g_file_test(argument, G_FILE_TEST_EXISTS);
    return named ? equals : NULL;
}

/* New: the name of the folder `up` levels above a file, or its own stem at level 0. */
static char *path_part(const char *path, size_t up) {
    if (up == 0)
        return g_str_equal(path, "-") ? g_strdup("stdin") : file_stem(path);
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_auto(GStrv) parts = g_strsplit(whole, "/", -1);
    size_t count = g_strv_length(parts);
    return up + 1 < count ? g_strdup(parts[count - 1 - up]) : NULL;
}

/* New: the nearest folder that no like-named file has at the same level, or else the stem. */
static char *telling_name(const char *path, const GPtrArray *alike) {
    for (size_t up = 1; alike->len; up++) {
        g_autofree char *folder = path_part(path, up);
        bool shared = false;
        for (size_t i = 0; folder && i < alike->len; i++) {
            g_autofree char *other = path_part(alike->pdata[i], up);
            shared |= g_strcmp0(folder, other) == 0;
        }
        if (!folder)
            break;
        if (!shared)
            return g_steal_pointer(&folder);
    }
    return path_part(path, 0);
}

static char *system_name(const GPtrArray *arguments, size_t index) {
    const char *argument = arguments->pdata[index];
    if (name_end(argument))
        return g_strndup(argument, (size_t)(name_end(argument) - argument));
    g_autofree char *stem = path_part(argument, 0);
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    for (size_t i = 0; i < arguments->len; i++) {
        g_autofree char *other = path_part(arguments->pdata[i], 0);
        if (i != index && g_str_equal(stem, other) && !name_end(arguments->pdata[i]))
            g_ptr_array_add(alike, arguments->pdata[i]);
    }
    return telling_name(argument, alike);
}

GPtrArray *system_names(const GPtrArray *arguments, GPtrArray *paths, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < arguments->len; i++) {
        char *argument = arguments->pdata[i];
        g_autofree char *name = system_name(arguments, i);
        guint earlier = 0;
        if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &earlier)) {
            bad_input(error, "%s and %s would both be named '%s'; name them with NAME=FILE",
                      (char *)arguments->pdata[earlier], argument, name);
            return NULL;
        }
        g_ptr_array_add(names, g_utf8_make_valid(name, -1));
        g_ptr_array_add(paths, name_end(argument) ? (char *)name_end(argument) + 1 : argument);
    }
    return g_steal_pointer(&names);
}
