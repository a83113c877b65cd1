#include "data/saved_dataset.h"

#include "base/json.h"

/* New; NULL where there is no such file. */
static json_t *read_index(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return json_load_file(path, 0, NULL);
}

char **saved_dataset_shards(const char *folder, GError **error) {
    g_autoptr(json_t) state = read_index(folder, "state.json");
    const json_t *files = json_object_get(state, "_data_files");
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = json_text_at(json_array_get(files, i), "filename");
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_strv_builder_add(paths, path);
    }
    if (json_array_size(files))
        return g_strv_builder_end(paths);

    g_autoptr(json_t) splits = read_index(folder, "dataset_dict.json");
    const char *split = json_text_at(splits, "splits.-1");
    g_autofree char *example = g_build_filename(folder, split, NULL);
    if (split)
        bad_input(error, "%s holds a data set's splits; name one, such as %s", folder, example);
    else
        bad_input(error, "cannot read %s: it is a folder, and no saved data set; name a file in it",
                  folder);
    return NULL;
}
