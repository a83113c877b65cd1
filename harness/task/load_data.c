/* The `data` key, of a task and of its examples. */
#include "task/loader.h"

static const struct key_spec data_keys[] = {
    {"path", KEY_TEXT},
    {"url", KEY_TEXT},
    {"sha256", KEY_TEXT},
    {"sources", KEY_LIST},
    {"files", KEY_TEXT},
    {"columns", KEY_LIST},
    {"ids", KEY_LIST},
    {"fields", KEY_MAP},
    {"where", KEY_TEXT},
    {"large", KEY_LIST},
    {"releases", KEY_MAP},
    {"date", KEY_TEXT},
    {"joined", KEY_TEXT | KEY_MAP},
    {"refuse", KEY_LIST},
    {0},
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

/* Reads a list of names, if there is one, and ends it with NULL. */
static bool load_names(struct loader *self, const struct section *data, const char *key,
                       const char *const **to, GError **error) {
    const json_t *list = json_object_get(data->content, key);
    if (!list)
        return true;
    if (json_array_size(list) == 0)
        return section_fail(data, key, error, "`%s` is empty; name each column", key);
    const char **names = arena_new0(self->memory, const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        names[i] = load_spelling(self, json_array_get(list, i));
    *to = names;
    return true;
}

/* Reads `columns`, `large` and `ids`. */
static bool load_layout(struct loader *self, const struct section *data, struct data_source *source,
                        GError **error) {
    if (!load_names(self, data, "columns", &source->columns, error) ||
        !load_names(self, data, "large", &source->large, error))
        return false;
    const json_t *ids = json_object_get(data->content, "ids");
    if (!ids)
        return true;
    source->has_range = true;
    source->first_id = number_or_nan(json_array_get(ids, 0));
    source->last_id = number_or_nan(json_array_get(ids, 1));
    return (json_array_size(ids) == 2 && source->first_id <= source->last_id) ||
           section_fail(data, "ids", error, "`ids` in `data` must be two numbers, [first, last]");
}

/* Appends the `fields` of one section and the `where` of another, and sets *count to the number of
 * those fields. */
static bool read_expressions(struct loader *self, const struct section *with_fields,
                             const struct section *with_filter, GArray *list, size_t *count,
                             GError **error) {
    struct section fields = section_child(with_fields, "fields", self->memory);
    const char *name;
    const json_t *text;
    json_object_foreach ((json_t *)fields.content, name, text) {
        if (!json_is_string(text))
            return section_fail(&fields, name, error,
                                "the derived field '%s' must be jq, as a text; put it in quotes",
                                name);
        struct expression field = {name, json_string_value(text), section_place(&fields, name)};
        g_array_append_val(list, field);
    }
    *count = list->len;
    struct expression filter = {NULL, json_text_at(with_filter->content, "where"),
                                section_place(with_filter, "where")};
    if (filter.text)
        g_array_append_val(list, filter);
    return true;
}

static bool names_field(const char *expression, const char *field) {
    g_autofree char *quoted = g_regex_escape_string(field, -1);
    g_autofree char *pattern = g_strdup_printf("\\.(\\[?\"%s\"|%s\\b)", quoted, quoted);
    return g_regex_match_simple(pattern, expression, G_REGEX_RAW, 0);
}

/* Sets the source's expressions. The items' own have the options' filters too. */
static bool load_expressions(struct loader *self, const struct section *with_fields,
                             const struct section *with_filter, struct data_source *source,
                             GError **error) {
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct expression));
    size_t fields = 0;
    if (!read_expressions(self, with_fields, with_filter, list, &fields, error) ||
        (source->date && !load_window(self, source->date, list, error)))
        return false;
    struct expression option = {NULL, self->options->where, .option = "--where"};
    if (option.text && source == &self->task->data)
        g_array_append_val(list, option);
    struct expression *kept = arena_new(self->memory, struct expression, list->len);
    for (size_t i = 0; i < list->len; i++) {
        kept[i] = g_array_index(list, struct expression, i);
        /* jq would take the field for null, and say nothing. */
        for (const char *const *large = source->large; large && *large; large++)
            if (names_field(kept[i].text, *large))
                return section_fail(with_filter, "large", error,
                                    "'%s' is left in the file, so jq cannot read it", *large);
    }
    source->expressions = (struct expressions){kept, fields, list->len - fields};
    return true;
}

static bool load_refusals(struct loader *self, const struct section *data,
                          struct data_source *source, GError **error) {
    static const struct key_spec keys[] = {
        {"has", KEY_TEXT}, {"lacks", KEY_TEXT}, {"holding", KEY_TEXT}, {"because", KEY_TEXT}, {0}};
    struct section list = section_child(data, "refuse", self->memory);
    struct refusal *refusals =
        arena_new(self->memory, struct refusal, json_array_size(list.content));
    source->refusals = refusals;
    for (size_t i = 0; i < json_array_size(list.content); i++) {
        struct section each = section_member(&list, i, self->memory);
        if (!section_check_keys(&each, "", keys, error))
            return false;
        const char *has = json_text_at(each.content, "has"),
                   *lacks = json_text_at(each.content, "lacks");
        refusals[source->refusal_count++] =
            (struct refusal){has ? has : lacks, !has, json_text_at(each.content, "holding"),
                             json_text_at(each.content, "because")};
        if (!has == !lacks || !refusals[i].reason)
            return section_fail(
                &each, "", error,
                "each entry of `refuse` needs `because`, and a field as either `has` or `lacks`");
    }
    return true;
}

/* Reads all but the expressions. */
static bool load_source(struct loader *self, const struct section *data,
                        const struct key_spec *keys, struct data_source *source, GError **error) {
    struct data_location one;
    if (!section_check_keys(data, "", keys, error) || !load_location(self, data, &one, error))
        return false;
    *source =
        (struct data_source){one.path, one.url, one.sha256, json_text_at(data->content, "files")};
    source->quiet = self->options->quiet;
    source->shuns_key_files = self->options->shuns_key_files;
    return load_list(self, data, source, error) && load_layout(self, data, source, error) &&
           load_refusals(self, data, source, error);
}

static void put_in_place(struct data_source *source, const char *path) {
    source->path = path;
    source->url = source->sha256 = NULL;
}

static bool has_files(const char *folder, const char *files) {
    struct data_source there = {folder, .files = files};
    g_autoptr(GArray) found =
        g_file_test(folder, G_FILE_TEST_IS_DIR) ? data_files(&there, NULL) : NULL;
    return found != NULL;
}

static const struct key_spec joined_keys[] = {{"path", KEY_TEXT},
                                              {"url", KEY_TEXT},
                                              {"sha256", KEY_TEXT},
                                              {"sources", KEY_LIST},
                                              {"files", KEY_TEXT},
                                              {"by", KEY_TEXT},
                                              {0}};

/* With --data, its `files` are sought there. Where they are not, the items must be whole. */
static bool load_joined(struct loader *self, const struct section *data, struct data_source *to,
                        GError **error) {
    struct section section = section_child(data, "joined", self->memory);
    if (!section.content)
        return true;
    struct data_source *joined = arena_new(self->memory, struct data_source, 1);
    if (!load_source(self, &section, joined_keys, joined, error))
        return false;
    const char *given = self->options->data, *by = json_text_at(section.content, "by");
    if (given && joined->files) {
        g_autofree char *folder =
            g_file_test(given, G_FILE_TEST_IS_DIR) ? g_strdup(given) : g_path_get_dirname(given);
        if (!has_files(folder, joined->files))
            return true;
        put_in_place(joined, arena_copy(self->memory, folder, strlen(folder)));
    }
    to->joined = joined;
    to->joined_by = by ? by : "id";
    return true;
}

bool load_data(struct loader *self, GError **error) {
    struct section data = section_child(&self->file, "data", self->memory);
    struct data_source *source = &self->task->data;
    if (!load_source(self, &data, data_keys, source, error) ||
        !load_joined(self, &data, source, error) || !load_release(self, &data, source, error))
        return false;
    source->date = json_text_at(data.content, "date");
    if (self->options->data)
        put_in_place(source, self->options->data);
    return load_expressions(self, &data, &data, source, error);
}

/* Whether --data stands in for the examples too: they lie where the items do, or it names a folder
 * that holds the `files` which would else be downloaded. */
static bool lies_with_items(const struct loader *self, const json_t *data, const json_t *of_items) {
    const char *path = json_text_at(of_items, json_is_string(of_items) ? "" : "path");
    if (json_is_object(data) && !json_object_get(data, "sources") &&
        !g_strcmp0(json_text_at(data, "url"), json_text_at(of_items, "url")) &&
        !g_strcmp0(json_text_at(data, "path"), path))
        return true;
    const char *files = json_text_at(data, "files");
    return files && !json_object_get(data, "path") && has_files(self->options->data, files);
}

bool load_example_data(struct loader *self, const struct section *data, struct data_source *source,
                       GError **error) {
    struct section of_items = section_child(&self->file, "data", self->memory);
    if (!load_source(self, data, data_keys, source, error))
        return false;
    for (const char *const *key = (const char *[]){"releases", "date", "joined", NULL}; *key; key++)
        if (json_object_get(data->content, *key))
            return section_fail(data, *key, error, "`%s` has no effect on examples; remove it",
                                *key);
    if (self->options->data && lies_with_items(self, data->content, of_items.content))
        put_in_place(source, self->options->data);
    return load_expressions(self, json_object_get(data->content, "fields") ? data : &of_items, data,
                            source, error);
}
