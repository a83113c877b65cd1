#include "data/data_files.h"

#include "data/download.h"

#include <glob.h>
#include <string.h>

/* New: the file or folder. */
static char *locate(const struct data_source *source, GError **error) {
    if (source->path)
        return g_strdup(source->path);
    if (source->url)
        return download_cached(source->url, source->sha256, error);
    if (source->files)
        bad_input(error,
                  "this task has no data of its own; name the folder that holds %s with --data",
                  source->files);
    else
        bad_input(error, "this task has no data of its own; name a file of items with --data");
    return NULL;
}

/* New: what the * in the last part of the pattern matches in a file's name, or else its stem. */
static char *matched_part(const char *pattern, const char *path) {
    g_autofree char *wanted = g_path_get_basename(pattern);
    g_autofree char *name = g_path_get_basename(path);
    if (!strchr(wanted, '*') || !g_pattern_match_simple(wanted, name))
        return file_stem(path);
    size_t before = strcspn(wanted, "*"), after = strlen(strrchr(wanted, '*') + 1);
    g_autofree char *part = g_strndup(name + before, strlen(name) - before - after);
    return g_utf8_make_valid(part, -1);
}

static bool add_matches(const char *folder, const char *pattern, GPtrArray *paths, GError **error) {
    g_autoptr(GString) whole = g_string_new("");
    for (const char *at = folder; *at; at++)
        g_string_append_printf(whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    g_string_append_printf(whole, "%s%s", g_str_has_suffix(folder, "/") ? "" : "/", pattern);
    glob_t matches = {0};
    if (glob(whole->str, 0, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            g_ptr_array_add(paths, g_strdup(matches.gl_pathv[i]));
    globfree(&matches);
    return paths->len ||
           bad_input(error, "no file in %s matches %s; name the folder that holds them", folder,
                     pattern);
}

GPtrArray *data_files(const struct data_source *source, GPtrArray *stems, GError **error) {
    g_autofree char *path = locate(source, error);
    if (!path)
        return NULL;
    const char *pattern = source->files;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!pattern || !g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(paths, g_steal_pointer(&path));
    else if (!add_matches(path, pattern, paths, error))
        return NULL;
    for (size_t i = 0; i < paths->len; i++)
        g_ptr_array_add(stems, pattern ? matched_part(pattern, paths->pdata[i]) : NULL);
    return g_steal_pointer(&paths);
}
