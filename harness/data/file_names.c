#include "data/file_names.h"

#include <string.h>

enum { OFFERED = 10 };

#define SHARD "-(\\d{5})-of-(\\d{5})[^/.]*"

/* New: a group of the first match, in lower case; or NULL. */
static char *find(const char *pattern, const char *text, int group) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    g_autofree char *found = g_match_info_fetch(match, group);
    return g_ascii_strdown(found, -1);
}

/* New: the extension of a file of data; NULL for any other, such as one that describes the set. */
static char *data_extension(const char *path) {
    return find("(?:^|/)(?![._]|(?:dataset_infos?|dataset_dict|state|metadata)\\.json$|"
                "(?:readme|licen[cs]e|requirements)\\b)"
                "[^/]*\\.(parquet|arrow|feather|jsonl|ndjson|json|csv|tsv|txt)(?:\\.gz)?$",
                path, 1);
}

/* New: the split that a file's own name gives, or NULL. */
static char *split_of(const char *path) {
    return find("(?<![a-z])(train|test|valid|val|dev|eval)(?:ing|ation|uation)?(?![a-z])[^/]*$",
                path, 1);
}

char *star_match(const char *pattern, const char *name) {
    if (!strchr(pattern, '*') || !g_pattern_match_simple(pattern, name))
        return NULL;
    size_t before = strcspn(pattern, "*"), after = strlen(strrchr(pattern, '*') + 1);
    return g_strndup(name + before, strlen(name) - before - after);
}

char *first_star_match(const char *pattern, const char *path) {
    g_auto(GStrv) wanted = g_strsplit(pattern, "/", -1), parts = g_strsplit(path, "/", -1);
    for (size_t i = 0; wanted[i] && parts[i]; i++)
        if (strchr(wanted[i], '*'))
            return parts[i + 1] || wanted[i][strspn(wanted[i], "*")]
                       ? star_match(wanted[i], parts[i])
                       : NULL;
    return NULL;
}

/* New: what a file must share with the others of its split; NULL if it holds no data. */
static char *kind_of(const char *path) {
    g_autofree char *extension = data_extension(path), *split = split_of(path);
    return extension ? g_strjoin(" ", extension, split, NULL) : NULL;
}

bool file_names_keep_data(const char *top, GPtrArray *paths, GError **error) {
    g_autofree char *shared = NULL;
    bool alike = true;
    for (guint i = paths->len; i--;) {
        g_autofree char *kind = kind_of(paths->pdata[i]);
        if (!kind)
            g_ptr_array_remove_index(paths, i);
        else if (!shared)
            shared = g_steal_pointer(&kind);
        else
            alike &= g_str_equal(kind, shared);
    }
    if (alike)
        return true;
    g_autofree char *offer = file_names_offer(top, paths, "");
    return bad_input(error,
                     "the folder holds several splits or formats; name a file or a pattern, such "
                     "as:%s",
                     offer);
}

bool file_names_are_all_shards(const GPtrArray *paths) {
    g_autofree char *series = find("^.*?(?=" SHARD ")", paths->pdata[0], 0);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *own = find("^.*?(?=" SHARD ")", paths->pdata[i], 0);
        g_autofree char *count = find(SHARD, paths->pdata[i], 2);
        if (!own || g_strcmp0(own, series) != 0 || g_ascii_strtoull(count, NULL, 10) != paths->len)
            return false;
    }
    return true;
}

/* New: a pattern for all the shards of which this is one, or else the path. */
static char *with_its_shards(const char *path) {
    g_autoptr(GRegex) shard = g_regex_new(SHARD, G_REGEX_RAW, 0, NULL);
    return strstr(path, "-of-00001") ? g_strdup(path)
                                     : g_regex_replace_literal(shard, path, -1, 0, "-*", 0, NULL);
}

char *file_names_offer(const char *top, const GPtrArray *paths, const char *near) {
    enum { NEAR_TEST, NEAR, TEST, OTHER, RANKS };
    g_autofree char *start = g_strndup(near, strcspn(near, "/*?[."));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *lines = g_string_new(NULL);
    for (int rank = 0; rank < RANKS; rank++)
        for (guint i = 0; i < paths->len; i++) {
            const char *path = paths->pdata[i];
            int own = (g_str_has_prefix(path, start) ? NEAR_TEST : TEST) + !strstr(path, "test");
            g_autofree char *extension = own == rank ? data_extension(path) : NULL;
            g_autofree char *pattern = extension ? with_its_shards(path) : NULL;
            if (pattern && g_hash_table_add(seen, g_strdup(pattern)) &&
                g_hash_table_size(seen) <= OFFERED)
                g_string_append_printf(lines, "\n  %s%s%s", top, *top ? "/" : "", pattern);
        }
    if (g_hash_table_size(seen) > OFFERED)
        g_string_append(lines, "\n  and more");
    return g_string_free(lines, !lines->len);
}
