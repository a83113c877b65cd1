/* The `data` key, of a task and of its examples. */
#include "task/loader.h"

static const struct key_spec data_keys[] = {
    {"path", KEY_TEXT},   {"url", KEY_TEXT},
    {"sha256", KEY_TEXT}, {"sources", KEY_LIST},
    {"files", KEY_TEXT},  {"columns", KEY_LIST},
    {"ids", KEY_LIST},    {"fields", KEY_MAP},
    {"where", KEY_TEXT},  {0},
};

static const struct key_spec source_keys[] = {
    {"path", KEY_TEXT}, {"url", KEY_TEXT}, {"sha256", KEY_TEXT}, {0}};

/* Reads a text, or a mapping with `path` or `url`. Both stay NULL where it has neither. */
static bool load_location(struct loader *self, const struct section *section,
                          struct data_location *to, GError **error) {
    const json_t *content = section->content;
    *to = (struct data_location){json_text_at(content, json_is_string(content) ? "" : "path"),
                                 json_text_at(content, "url"), json_text_at(content, "sha256")};
    if (to->path && to->url)
        return section_fail(section, "url", error,
                            "`url` has no effect beside `path`; keep one, since --data can stand "
                            "in for a download");
    if (to->sha256 && !to->url)
        return section_fail(section, "sha256", error,
                            "`sha256` has no effect without `url`, since only a download is "
                            "checked; remove it");
    if (to->path && is_address(to->path)) {
        to->url = g_steal_pointer(&to->path);
    } else if (to->path && !g_path_is_absolute(to->path) && !g_str_equal(self->task->folder, ".")) {
        g_autofree char *whole = g_build_filename(self->task->folder, to->path, NULL);
        to->path = arena_copy(self->memory, whole, strlen(whole));
    }
    return true;
}

/* Reads `sources`, for which a list in the place of `data` is short. */
static bool load_list(struct loader *self, const struct section *data, struct data_source *source,
                      GError **error) {
    struct section list =
        json_is_array(data->content) ? *data : section_child(data, "sources", self->memory);
    if (!list.content)
        return true;
    if (source->path || source->url)
        return section_fail(&list, "", error, "`%s` has no effect beside `sources`; list it there",
                            source->path ? "path" : "url");
    source->listed_count = json_array_size(list.content);
    struct data_location *listed =
        arena_new(self->memory, struct data_location, source->listed_count);
    source->listed = listed;
    for (size_t i = 0; i < source->listed_count; i++) {
        struct section each =
            section_child(&list, arena_printf(self->memory, "%zu", i), self->memory);
        each.content = json_array_get(list.content, i);
        if (!section_check_keys(&each, "", source_keys, error) ||
            !load_location(self, &each, &listed[i], error))
            return false;
        if (!listed[i].path && !listed[i].url)
            return section_fail(&each, "", error,
                                "each source must be a path, an address, or a mapping with `url` "
                                "and `sha256`");
    }
    return source->listed_count || section_fail(&list, "", error, "the list of sources is empty");
}

/* Reads `columns` and `ids`. */
static bool load_layout(struct loader *self, const struct section *data, struct data_source *source,
                        GError **error) {
    const json_t *columns = json_object_get(data->content, "columns");
    if (columns) {
        if (json_array_size(columns) == 0)
            return section_fail(data, "columns", error, "`columns` is empty; name each column");
        const char **names = arena_new0(self->memory, const char *, json_array_size(columns) + 1);
        for (size_t i = 0; i < json_array_size(columns); i++)
            names[i] = load_spelling(self, json_array_get(columns, i));
        source->columns = names;
    }
    const json_t *ids = json_object_get(data->content, "ids");
    if (!ids)
        return true;
    source->has_range = true;
    source->first_id = number_or_nan(json_array_get(ids, 0));
    source->last_id = number_or_nan(json_array_get(ids, 1));
    return (json_array_size(ids) == 2 && source->first_id <= source->last_id) ||
           section_fail(data, "ids", error, "`ids` in `data` must be two numbers, [first, last]");
}

/* Reads the `fields` of one section and the `where` of another. `option` is --where, or NULL. */
static bool load_expressions(struct loader *self, const struct section *with_fields,
                             const struct section *with_filter, const char *option,
                             struct expressions *to, GError **error) {
    struct section fields = section_child(with_fields, "fields", self->memory);
    struct expression *list =
        arena_new(self->memory, struct expression, (json_object_size(fields.content) + 2));
    *to = (struct expressions){list};
    const char *name;
    const json_t *text;
    json_object_foreach ((json_t *)fields.content, name, text) {
        if (!json_is_string(text))
            return section_fail(&fields, name, error,
                                "the derived field '%s' must be jq, as a text; put it in quotes",
                                name);
        *list++ = (struct expression){name, json_string_value(text), section_place(&fields, name)};
        to->fields++;
    }
    const char *filter = json_text_at(with_filter->content, "where");
    if (filter)
        list[to->filters++] =
            (struct expression){NULL, filter, section_place(with_filter, "where")};
    if (option)
        list[to->filters++] = (struct expression){NULL, option};
    return true;
}

/* Reads all but the expressions. */
static bool load_source(struct loader *self, const struct section *data, struct data_source *source,
                        GError **error) {
    struct data_location one;
    if (!section_check_keys(data, "", data_keys, error) || !load_location(self, data, &one, error))
        return false;
    *source =
        (struct data_source){one.path, one.url, one.sha256, json_text_at(data->content, "files")};
    source->quiet = self->options->quiet;
    return load_list(self, data, source, error) && load_layout(self, data, source, error);
}

static void put_in_place(struct data_source *source, const char *path) {
    source->path = path;
    source->url = source->sha256 = NULL;
}

bool load_data(struct loader *self, GError **error) {
    struct section data = section_child(&self->file, "data", self->memory);
    struct data_source *source = &self->task->data;
    if (!load_source(self, &data, source, error))
        return false;
    if (self->options->data)
        put_in_place(source, self->options->data);
    return load_expressions(self, &data, &data, self->options->where, &source->expressions, error);
}

/* Whether --data stands in for the examples too: they lie where the items do, or it names a folder
 * that holds the `files` which would else be downloaded. */
static bool lies_with_items(const struct loader *self, const json_t *data, const json_t *of_items) {
    const char *path = json_text_at(of_items, json_is_string(of_items) ? "" : "path");
    if (json_is_object(data) && !json_object_get(data, "sources") &&
        !g_strcmp0(json_text_at(data, "url"), json_text_at(of_items, "url")) &&
        !g_strcmp0(json_text_at(data, "path"), path))
        return true;
    struct data_source there = {self->options->data, .files = json_text_at(data, "files")};
    if (!there.files || json_object_get(data, "path") ||
        !g_file_test(there.path, G_FILE_TEST_IS_DIR))
        return false;
    g_autoptr(GArray) found = data_files(&there, NULL);
    return found != NULL;
}

bool load_example_data(struct loader *self, const struct section *data, struct data_source *source,
                       GError **error) {
    struct section of_items = section_child(&self->file, "data", self->memory);
    if (!load_source(self, data, source, error))
        return false;
    if (self->options->data && lies_with_items(self, data->content, of_items.content))
        put_in_place(source, self->options->data);
    return load_expressions(self, json_object_get(data->content, "fields") ? data : &of_items, data,
                            NULL, &source->expressions, error);
}
