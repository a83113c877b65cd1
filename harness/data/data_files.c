#include "data/data_files.h"

#include "base/key_files.h"
#include "data/file_names.h"
#include "data/remote/download.h"
#include "data/remote/hub.h"
#include "data/row_file.h"

#include <glob.h>

struct search {
    const struct data_source *source;
    GArray *found;
};

static bool is_web_address(const char *path) {
    return g_str_has_prefix(path, "https://") || g_str_has_prefix(path, "http://");
}

bool is_address(const char *path) {
    return g_str_has_prefix(path, HUB_SCHEME) || is_web_address(path);
}

char *data_location_name(const struct data_location *self) {
    char *name = g_path_get_basename(self->path ? self->path : self->url);
    name[strcspn(name, self->path ? "" : "?#")] = '\0';
    return name;
}

/* `matched` is the file's stem unless the task's `files` gives one; it may be NULL. */
static void add_file(void *context, const char *name, const char *stored, const char *sha256,
                     const char *matched) {
    const struct search *self = context;
    g_autofree char *wanted = g_path_get_basename(self->source->files ? self->source->files : "");
    g_autofree char *last = g_path_get_basename(name), *stem = star_match(wanted, last);
    /* A pattern with no * gives its own stem, so that a renamed copy has the same items. */
    if (self->source->files && !strpbrk(self->source->files, "*?[{"))
        stem = file_stem(wanted);
    else if (!stem)
        stem = matched ? g_strdup(matched) : file_stem(name);
    g_autofree char *valid = g_utf8_make_valid(stem, -1);
    struct data_file file = {g_intern_string(name), g_intern_string(stored), g_intern_string(valid),
                             g_intern_string(sha256)};
    g_array_append_val(self->found, file);
}

/* ---- Files on this machine ------------------------------------------------------------------ */

/* New: the paths that match a pattern within a folder, which may be "". */
static GPtrArray *paths_matching(const char *folder, const char *pattern) {
    g_autoptr(GString) whole = g_string_new("");
    for (const char *at = folder; *at; at++)
        g_string_append_printf(whole, "%s%c", strchr("*?[{\\", *at) ? "\\" : "", *at);
    g_string_append_printf(whole, "%s%s", !*folder || g_str_has_suffix(folder, "/") ? "" : "/",
                           pattern);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glob_t matches = {0};
    if (glob(whole->str, GLOB_BRACE, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            g_ptr_array_add(paths, g_strdup(matches.gl_pathv[i]));
    globfree(&matches);
    return paths;
}

/* New: the files in a folder that are named as the task's listed sources are; NULL on an error. */
static GPtrArray *paths_as_listed(const struct data_source *source, const char *folder,
                                  GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const struct data_location *each = source->listed;
         each < source->listed + source->listed_count; each++) {
        g_autofree char *name = data_location_name(each);
        g_autoptr(GPtrArray) matches = paths_matching(folder, name);
        if (!matches->len) {
            bad_input(error, "%s has no file %s; name the folder that holds it%s", folder, name,
                      source->release ? ", or choose another --release" : "");
            return NULL;
        }
        g_ptr_array_extend_and_steal(paths, g_steal_pointer(&matches));
    }
    return g_steal_pointer(&paths);
}

/* New: the files of data in a folder, or none if it must be read as a whole; NULL on an error. */
static GPtrArray *paths_in_folder(const struct data_source *source, const char *folder,
                                  GError **error) {
    g_autoptr(GPtrArray) paths = paths_matching(folder, source->files ? source->files : "*");
    /* The folder may be the pattern's own, as `test` is for a pattern that starts with "test/". */
    if (source->files && !paths->len && strchr(source->files, '/'))
        g_ptr_array_extend_and_steal(paths,
                                     paths_matching(folder, strrchr(source->files, '/') + 1));
    if (source->files && !paths->len) {
        bad_input(error, "no file in %s matches %s; name the folder that holds them", folder,
                  source->files);
        return NULL;
    }
    if (source->files)
        return g_steal_pointer(&paths);
    if (source->listed && source->path)
        return paths_as_listed(source, folder, error);
    g_autofree char *state = g_build_filename(folder, "state.json", NULL);
    if (g_file_test(state, G_FILE_TEST_EXISTS)) /* a saved data set, which lists its own files */
        g_ptr_array_set_size(paths, 0);
    return file_names_keep_data("", paths, error) ? g_steal_pointer(&paths) : NULL;
}

static bool add_path(struct search *self, const char *path, GError **error) {
    g_autoptr(GPtrArray) paths = NULL;
    bool is_pattern = strchr(path, '*') && !g_file_test(path, G_FILE_TEST_EXISTS);
    if (is_pattern)
        paths = paths_matching("", path);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
             !(paths = paths_in_folder(self->source, path, error)))
        return false;
    for (size_t i = 0; paths && i < paths->len; i++) {
        g_autofree char *matched = is_pattern ? first_star_match(path, paths->pdata[i]) : NULL;
        add_file(self, paths->pdata[i], paths->pdata[i], NULL, matched);
    }
    if (!paths || !paths->len)
        add_file(self, path, path, NULL, NULL);
    return true;
}

/* ---- Files at an address -------------------------------------------------------------------- */

static bool add_download(struct search *self, const char *url, const char *sha256, GError **error) {
    if (!is_address(url))
        return bad_input(
            error, "the data's url must start with https://, http:// or hf://, not '%s'", url);
    /* A query or a password may be a secret. */
    g_autoptr(GRegex) private = g_regex_new("(?<=://)[^/]*@|[?#].*", G_REGEX_RAW, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(private, url, -1, 0, "", 0, NULL);
    g_autofree char *hash = sha256 ? g_ascii_strdown(sha256, -1) : NULL;
    if (hash ? !is_hash(hash, SHA256_DIGITS) : is_web_address(url))
        return bad_input(
            error,
            "%s needs `sha256` beside its `url` in a task: the 64 digits that sha256sum "
            "prints%s",
            name, hash ? "" : ". Data on Hugging Face needs none as " HUB_FORM);
    if (!is_web_address(url))
        return hub_files(&(struct hub_request){url, hash, self->source->files, self->source->quiet,
                                               add_file, self},
                         error);
    struct download file = {name, hash, "the task", .url = url, .quiet = self->source->quiet};
    g_auto(http_reply) reply = {0};
    g_autoptr(GError) cause = NULL;
    if (!download_fetch(&file, &reply, &cause))
        return fail(error, STATUS_FAILURE, "%s; fetch it another way and give it with --data",
                    cause->message);
    g_autofree char *copy = download_path(&file);
    add_file(self, name, copy, hash, NULL);
    return true;
}

/* ---- Either --------------------------------------------------------------------------------- */

static bool add_location(struct search *self, struct data_location location, GError **error) {
    if (location.path && !is_address(location.path))
        return add_path(self, location.path, error);
    return add_download(self, location.path ? location.path : location.url, location.sha256, error);
}

static bool add_source(struct search *self, GError **error) {
    const struct data_source *source = self->source;
    if (source->path || source->url)
        return add_location(self, (struct data_location){source->path, source->url, source->sha256},
                            error);
    for (size_t i = 0; i < source->listed_count; i++)
        if (!add_location(self, source->listed[i], error))
            return false;
    if (self->found->len)
        return true;
    if (source->files)
        return bad_input(
            error, "this task has no data of its own; name the folder that holds %s with --data",
            source->files);
    return bad_input(error, "this task has no data of its own; name a file of items with --data");
}

GArray *data_files(const struct data_source *source, GError **error) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct data_file));
    if (!add_source(&(struct search){source, found}, error))
        return NULL;
    for (guint i = 0; source->shuns_key_files && i < found->len; i++) {
        const struct data_file *each = &g_array_index(found, struct data_file, i);
        if (each->name == each->stored && !check_holds_no_keys(each->stored, error))
            return NULL;
    }
    return g_steal_pointer(&found);
}

bool data_file_find(const char *path, bool quiet, struct data_file *file, GError **error) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct data_file));
    struct search search = {&(struct data_source){.quiet = quiet}, found};
    if (!is_address(path))
        add_file(&search, path, path, NULL, NULL);
    else if (!add_download(&search, path, NULL, error))
        return false;
    *file = g_array_index(found, struct data_file, 0);
    return found->len == 1 ||
           bad_input(error, "%s is %u files, and only one can be read here; name one, such as %s",
                     path, found->len, file->name);
}

json_t *data_describe(const struct data_source *source, const GArray *files) {
    const char *named = source->path ? source->path : source->url;
    g_autofree char *shown =
        g_utf8_make_valid(named ? named : g_array_index(files, struct data_file, 0).name, -1);
    g_autoptr(json_t) downloads = json_array(), filters = json_array();
    for (size_t i = 0; i < files->len; i++) {
        const struct data_file *each = &g_array_index(files, struct data_file, i);
        if (each->sha256)
            json_array_append_new(downloads,
                                  json_pack("{ss ss}", "url", each->name, "sha256", each->sha256));
    }
    const struct expressions *all = &source->expressions;
    for (size_t i = 0; i < all->filters; i++)
        json_array_append_new(filters, json_string(all->list[all->fields + i].text));
    return json_pack("{ss ss* sO* sO*}", "source", shown, "release", source->release, "downloads",
                     json_array_size(downloads) ? downloads : NULL, "where",
                     all->filters ? filters : NULL);
}
