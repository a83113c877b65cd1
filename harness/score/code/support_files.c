#include "score/code/support_files.h"

#include "base/limits.h"
#include "score/code/code_tests.h"
#include "task/template.h"

#include <sys/stat.h>

struct loader {
    const task *source;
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

static bool stays_inside(const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    return *name && !g_path_is_absolute(name) && !g_strv_contains((const char **)parts, "..");
}

static bool load_path(struct loader *loader, const char *name, int depth, GError **error);

static bool load_folder(struct loader *loader, const char *name, const char *path, int depth,
                        GError **error) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return fail_errno(error, STATUS_BAD_INPUT, "read", path);
    for (const char *entry = g_dir_read_name(folder); entry; entry = g_dir_read_name(folder)) {
        g_autofree char *inner = g_build_filename(name, entry, NULL);
        if (*entry != '.' && !load_path(loader, inner, depth + 1, error))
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

static bool load_path(struct loader *loader, const char *name, int depth, GError **error) {
    const task *source = loader->source;
    g_autofree char *path = g_build_filename(source->folder, name, NULL);
    struct stat status;
    if (stat(path, &status) != 0)
        return task_fail(source, "tests.files", error, "cannot read %s: %s", path,
                         g_strerror(errno));
    if (!lies_in_folder(path, source->folder))
        return task_fail(source, "tests.files", error,
                         "%s is not inside the task file's folder; copy it there", path);
    if (S_ISDIR(status.st_mode) && depth < LIMIT_NESTING)
        return load_folder(loader, name, path, depth, error);
    loader->bytes += (size_t)status.st_size;
    if (loader->bytes > LIMIT_CODE_SUPPORT_BYTES ||
        loader->files->fixed->len >= LIMIT_CODE_SUPPORT_FILES)
        return task_fail(source, "tests.files", error,
                         "%s takes the support files past %d MiB or %d files; list a folder of "
                         "large files under a language's `readable` instead",
                         path, LIMIT_CODE_SUPPORT_BYTES >> 20, LIMIT_CODE_SUPPORT_FILES);
    char *content = NULL;
    gsize size = 0;
    if (!S_ISREG(status.st_mode) || !g_file_get_contents(path, &content, &size, NULL))
        return task_fail(source, "tests.files", error, "%s is not a file that can be read", path);
    struct sb_file file = {g_strdup(name), {content, size}};
    g_array_append_val(loader->files->fixed, file);
    return true;
}

static bool check_name(const task *source, const char *name, GError **error) {
    return stays_inside(name) ||
           task_fail(source, "tests.files", error,
                     "'%s' must be a relative path without '..', as the program will see it", name);
}

static bool load_entry(struct loader *loader, json_t *entry, GError **error) {
    const char *name = json_string_value(entry);
    if (name) {
        while (g_str_has_prefix(name, "./"))
            name += 2;
        return check_name(loader->source, name, error) && load_path(loader, name, 0, error);
    }
    bool well_formed = json_is_object(entry);
    json_t *template = NULL;
    json_object_foreach (entry, name, template) {
        if (!check_name(loader->source, name, error))
            return false;
        well_formed &= json_is_string(template);
        json_object_set(loader->files->templates, name, template);
    }
    return well_formed || task_fail(loader->source, "tests.files", error,
                                    "each file must be a path, or NAME: \"TEMPLATE\"");
}

support_files *support_files_load(const task *source, GError **error) {
    support_files *self = g_new0(support_files, 1);
    *self = (support_files){file_list_new(), json_object()};
    struct loader loader = {source, self};
    json_t *spec = json_at(source->spec, "tests.files");
    bool loaded = !spec || json_is_array(spec) || load_entry(&loader, spec, error);
    for (size_t i = 0; loaded && i < json_array_size(spec); i++)
        loaded = load_entry(&loader, json_array_get(spec, i), error);
    if (!loaded)
        g_clear_pointer(&self, support_files_free);
    return self;
}

void support_files_free(support_files *self) {
    if (!self)
        return;
    g_array_unref(self->fixed);
    json_decref(self->templates);
    g_free(self);
}

GArray *support_files_render(const support_files *self, const json_t *record, GError **error) {
    g_autoptr(GArray) list = file_list_new();
    const char *name = NULL;
    json_t *template = NULL;
    json_object_foreach (self->templates, name, template) {
        char *content = template_render(json_string_value(template), record, NULL, error);
        if (!content)
            return NULL;
        struct sb_file file = {g_strdup(name), {content, strlen(content)}};
        g_array_append_val(list, file);
    }
    return g_steal_pointer(&list);
}

json_t *support_files_describe(const support_files *self) {
    json_t *described = json_copy(self->templates);
    for (size_t i = 0; i < self->fixed->len; i++) {
        const struct sb_file *file = &g_array_index(self->fixed, struct sb_file, i);
        g_autofree char *name = g_utf8_make_valid(file->name, -1);
        g_autofree char *digest = g_compute_checksum_for_data(
            G_CHECKSUM_SHA256, (const guchar *)file->content.data, file->content.size);
        json_object_set_new(described, name, json_string(digest));
    }
    return described;
}
