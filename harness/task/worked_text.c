#include "task/worked_text.h"

#include "data/data_files.h"

/* New: the text without its opening lines and the white space around it. */
static char *read_worked(const char *path, size_t skipped, GError **error) {
    g_autofree char *whole = NULL;
    g_autoptr(GError) cause = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &whole, &size, &cause)) {
        bad_input(error, "cannot read the examples: %s", cause->message);
        return NULL;
    }
    if (!g_utf8_validate_len(whole, size, NULL)) {
        bad_input(error, "%s is not UTF-8 text; save it as that", path);
        return NULL;
    }
    /* An editor or a checkout on Windows must not change the prompt. */
    g_autoptr(GString) text = g_string_new(whole + (g_str_has_prefix(whole, "\uFEFF") ? 3 : 0));
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    g_string_truncate(text, 0);
    for (size_t i = MIN(skipped, g_strv_length(lines)); lines[i]; i++) {
        g_string_append_len(text, lines[i],
                            (gssize)strlen(lines[i]) - g_str_has_suffix(lines[i], "\r"));
        g_string_append_c(text, '\n');
    }
    if (*g_strstrip(text->str))
        return g_strdup(text->str);
    bad_input(error, "%s holds no examples%s", path, skipped ? " after `skip_lines`" : "");
    return NULL;
}

/* The file for a kind of item, which is the one that is named after it. */
static const char *file_for(const struct fewshot *self, const GArray *files, const char *kind,
                            GError **error) {
    if (!self->same && files->len == 1)
        return g_array_index(files, struct data_file, 0).stored;
    if (!self->same) {
        section_fail(&self->section, "text", error,
                     "`text` names %u files; give `same`, the field that says which is an item's",
                     files->len);
        return NULL;
    }
    for (size_t i = 0; i < files->len; i++) {
        const struct data_file *each = &g_array_index(files, struct data_file, i);
        if (g_str_equal(each->stem, kind))
            return each->stored;
    }
    section_fail(&self->section, "text", error,
                 "no file of examples is named after '%s', which is an item's `%s`", kind,
                 self->same);
    return NULL;
}

bool worked_text_load(const struct fewshot *self, json_t *examples, GError **error) {
    g_autoptr(GArray) files = data_files(&self->data, error);
    if (!files)
        return place_locate(section_place(&self->section, "text"), error);
    const char *kind;
    json_t *list;
    json_object_foreach (examples, kind, list) {
        const char *path = file_for(self, files, kind, error);
        g_autofree char *text = path ? read_worked(path, self->skip_lines, error) : NULL;
        if (!text)
            return false;
        json_array_append_new(list, json_pack("{ss}", "worked", text));
    }
    return true;
}
