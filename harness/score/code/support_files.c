#include "score/code/support_files.h"

#include "base/digest.h"
#include "base/limits.h"

#include <sys/stat.h>

struct gatherer {
    const char *folder; /* the task file's */
    support_files *files;
    size_t bytes;
};

static void clear_file(void *data) {
    struct sb_file *file = data;
    g_free((char *)file->name);
    g_free((char *)file->content.data);
}

static GArray *file_list_new(void) {
    GArray *list = g_array_new(false, false, sizeof(struct sb_file));
    g_array_set_clear_func(list, clear_file);
    return list;
}

static bool load_path(struct gatherer *self, const char *name, int depth, GError **error);

static bool load_folder(struct gatherer *self, const char *name, const char *path, int depth,
                        GError **error) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return fail_errno(error, STATUS_BAD_INPUT, "read", path);
    for (const char *child = g_dir_read_name(folder); child; child = g_dir_read_name(folder)) {
        g_autofree char *inner = g_build_filename(name, child, NULL);
        if (*child != '.' && !load_path(self, inner, depth + 1, error))
            return false;
    }
    return true;
}

/* A task file may come from anyone, so a link cannot bring in a file from elsewhere. */
static bool lies_in_folder(const char *path, const char *folder) {
    g_autofree char *real_path = realpath(path, NULL);
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *prefix = real_folder ? g_build_filename(real_folder, "/", NULL) : NULL;
    return real_path && prefix && g_str_has_prefix(real_path, prefix);
}

static bool load_path(struct gatherer *self, const char *name, int depth, GError **error) {
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, STATUS_BAD_INPUT, "read", path);
    if (!lies_in_folder(path, self->folder))
        return bad_input(error, "%s is not inside the task file's folder; copy it there", path);
    if (S_ISDIR(status.st_mode) && depth < LIMIT_NESTING)
        return load_folder(self, name, path, depth, error);
    self->bytes += (size_t)status.st_size;
    if (self->bytes > LIMIT_CODE_SUPPORT_BYTES ||
        self->files->fixed->len >= LIMIT_CODE_SUPPORT_FILES)
        return bad_input(error,
                         "%s takes the support files past %d MiB or %d files; list a folder of "
                         "large files under a language's `readable` instead",
                         path, LIMIT_CODE_SUPPORT_BYTES >> 20, LIMIT_CODE_SUPPORT_FILES);
    char *content = NULL;
    gsize size = 0;
    if (!S_ISREG(status.st_mode) || !g_file_get_contents(path, &content, &size, NULL))
        return bad_input(error, "%s is not a file that can be read", path);
    struct sb_file file = {g_strdup(name), {content, size}};
    g_array_append_val(self->files->fixed, file);
    return true;
}

static bool check_name(const char *name, GError **error) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    if (*name && !g_path_is_absolute(name) && !g_strv_contains((const char **)parts, ".."))
        return true;
    return bad_input(error, "'%s' must be a relative path without '..', as the program will see it",
                     name);
}

/* A path, or a mapping of names to templates. */
static bool load_listed(struct gatherer *self, json_t *listed, GError **error) {
    static const char form[] = "each file must be a path, or NAME: \"TEMPLATE\"";
    const char *name = json_string_value(listed);
    if (name) {
        while (g_str_has_prefix(name, "./"))
            name += 2;
        return check_name(name, error) && load_path(self, name, 0, error);
    }
    json_t *source = NULL;
    json_object_foreach (listed, name, source) {
        if (!check_name(name, error))
            return false;
        if (!json_is_string(source))
            return bad_input(error, form);
        if (g_hash_table_contains(self->files->templates, name))
            return bad_input(error, "the file '%s' is given twice; remove one", name);
        template *content = template_compile(json_string_value(source), (struct place){0}, error);
        if (!content)
            return false;
        g_hash_table_insert(self->files->templates, (char *)name, content);
    }
    return json_is_object(listed) || bad_input(error, form);
}

support_files *support_files_load(const struct section *tests, const char *folder, GError **error) {
    support_files *self = g_new(support_files, 1);
    *self = (support_files){file_list_new(), g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                                   (GDestroyNotify)template_free)};
    struct gatherer gatherer = {folder, self};
    json_t *spec = json_object_get(tests->content, "files");
    bool loaded = !spec || json_is_array(spec) || load_listed(&gatherer, spec, error);
    for (size_t i = 0; loaded && i < json_array_size(spec); i++)
        loaded = load_listed(&gatherer, json_array_get(spec, i), error);
    if (loaded)
        return self;
    place_locate(section_place(tests, "files"), error);
    support_files_free(self);
    return NULL;
}

void support_files_free(support_files *self) {
    g_array_unref(self->fixed);
    g_hash_table_unref(self->templates);
    g_free(self);
}

GArray *support_files_render(const support_files *self, const value *record, GError **error) {
    g_autoptr(GArray) list = file_list_new();
    g_auto(arena) memory = {0};
    GHashTableIter each;
    void *name = NULL, *source = NULL;
    g_hash_table_iter_init(&each, self->templates);
    while (g_hash_table_iter_next(&each, &name, &source)) {
        const value *content = template_fill(source, record, NULL, &memory, error);
        if (!content)
            return NULL;
        struct sb_file file = {g_strdup(name),
                               {g_memdup2(content->text, content->size + 1), content->size}};
        g_array_append_val(list, file);
    }
    return g_steal_pointer(&list);
}

json_t *support_files_describe(const support_files *self) {
    json_t *described = json_object();
    GHashTableIter each;
    void *key = NULL, *source = NULL;
    g_hash_table_iter_init(&each, self->templates);
    while (g_hash_table_iter_next(&each, &key, &source))
        json_object_set_new(described, key, json_string(template_source(source)));
    for (size_t i = 0; i < self->fixed->len; i++) {
        const struct sb_file *file = &g_array_index(self->fixed, struct sb_file, i);
        g_autofree char *name = g_utf8_make_valid(file->name, -1);
        g_autofree char *digest = digest_hex(file->content.data, file->content.size);
        json_object_set_new(described, name, json_string(digest));
    }
    return described;
}
