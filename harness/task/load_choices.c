#include "task/choices.h"
#include "task/loader.h"
#include "task/wording.h"

static const struct key_spec choices_keys[] = {
    {"list", KEY_TEXT | KEY_LIST},
    {"reference", KEY_TEXT},
    {"labels", KEY_TEXT},
    {"shuffle", KEY_FLAG},
    {"line", KEY_TEXT},
    {"generate", KEY_FLAG},
    {"separator", KEY_TEXT},
    {0},
};

static bool load_list(struct loader *self, const struct section *section, GError **error) {
    struct choice_spec *made = &self->task->choices;
    const json_t *given = section->content;
    if (json_is_object(given))
        given = json_object_get(given, "list");
    const char *option = self->options->fields.paths[TM_CHOICES];
    if (option && self->task->weighs_text)
        return bad_input(error, "--choices-field has no effect on %s, which has `text`",
                         self->task->name);
    if (section->content && !given && !option)
        return section_fail(section, "", error,
                            "`choices` needs `list`: a field that holds them, or a list of "
                            "templates");
    made->field = option ? option : json_string_value(given);
    if (made->field || !given)
        return true;
    struct place place = section_place(section, "list");
    if (json_array_size(given) < 2 || json_array_size(given) > MOST_CHOICES)
        return fail_at(place, error, "the choices must be a list of 2 to %d entries", MOST_CHOICES);
    made->templates = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(given); i++) {
        template *choice =
            load_template(self, load_spelling(self, json_array_get(given, i)), place, error);
        if (!choice)
            return false;
        g_ptr_array_add(made->templates, choice);
    }
    return true;
}

static bool load_reference_form(struct choice_spec *made, const struct section *section,
                                GError **error) {
    const char *name = json_text_at(section->content, "reference");
    made->labels = json_text_at(section->content, "labels");
    made->reference = made->labels && !name ? REFERENCE_LABEL : REFERENCE_UNSTATED;
    for (int form = 0; name && reference_forms[form]; form++)
        if (g_str_equal(name, reference_forms[form]))
            made->reference = form + 1;
    if (name && !made->reference) {
        fail_unknown(error, "form of reference", name, reference_forms);
        return place_locate(section_place(section, "reference"), error);
    }
    if (made->reference == REFERENCE_LABEL && !made->labels)
        return section_fail(section, "reference", error,
                            "`reference: label` needs `labels`, the field that lists an item's "
                            "labels");
    return !made->labels || made->reference == REFERENCE_LABEL ||
           section_fail(section, "labels", error,
                        "`labels` has no effect unless the reference is a label; remove it");
}

static bool load_line(struct loader *self, const struct section *section, GError **error) {
    const char *source = json_text_at(section->content, "line");
    template **line = &self->task->choices.line;
    if (!source)
        return true;
    if (!(*line = load_template(self, source, section_place(section, "line"), error)))
        return false;
    return (template_uses(*line, "letter") && template_uses(*line, "choice") &&
            !template_paths(*line)[2]) ||
           section_fail(
               section, "line", error,
               "`line` must hold {{letter}} and {{choice}} and no field, as in \"({{letter}}) "
               "{{choice}}\"");
}

/* Whether `path` is that field or lies within it. */
static bool is_within(const char *path, const char *field) {
    size_t size = field ? strlen(field) : 0;
    return size && g_ascii_strncasecmp(path, field, size) == 0 && strchr(".[", path[size]);
}

/* The first of a prompt's placeholders that shows a choice where the item has it; or NULL. */
static const char *unshuffled_path(const struct choice_spec *choices, const template *prompt) {
    for (const char *const *path = template_paths(prompt); *path; path++) {
        bool shows = is_within(*path, choices->field);
        for (size_t i = 0; choices->templates && i < choices->templates->len; i++)
            shows |= is_within(*path, template_lone_path(choices->templates->pdata[i]));
        if (shows)
            return *path;
    }
    return NULL;
}

/* A prompt that lays the choices out itself would keep their order while the reference moved. */
static bool check_shuffle(const task *made, const struct section *section, GError **error) {
    const GPtrArray *templates = made->choices.templates;
    bool are_letters = templates != NULL;
    for (size_t i = 0; are_letters && i < templates->len; i++)
        are_letters = g_str_equal(template_source(templates->pdata[i]), choice_letter(i)->text);
    if (are_letters)
        return section_fail(section, "shuffle", error,
                            "letters cannot be shuffled; list the choices' texts, and show them "
                            "with {{lettered_choices}}");
    for (size_t i = 0; i < made->wording_count; i++) {
        const struct wording *each = &made->wordings[i];
        if (!wording_text(each))
            return section_fail(section, "shuffle", error,
                                "`shuffle` has no effect without a `prompt`; remove it");
        const template *shown[] = {wording_text(each), wording_chat(each), each->system};
        for (size_t k = 0; k < G_N_ELEMENTS(shown) && shown[k]; k++) {
            const char *path = unshuffled_path(&made->choices, shown[k]);
            if (path)
                return section_fail(section, "shuffle", error,
                                    "the prompt's {{%s}} would not move when the choices are "
                                    "shuffled; show them with {{lettered_choices}}",
                                    path);
        }
    }
    return true;
}

bool load_choices(struct loader *self, GError **error) {
    task *made = self->task;
    struct section section = section_child(&self->file, "choices", self->memory);
    made->choices.separator = json_text_at(section.content, "separator");
    made->choices.shuffle = json_is_true(json_object_get(section.content, "shuffle"));
    made->choices.generate = json_is_true(json_object_get(section.content, "generate"));
    if (!section_check_keys(&section, "", choices_keys, error) ||
        !load_list(self, &section, error) ||
        !load_reference_form(&made->choices, &section, error) || !load_line(self, &section, error))
        return false;
    if (task_has_choices(made) && !made->extract.name)
        made->extract.name = "letter";
    return !made->choices.shuffle || check_shuffle(made, &section, error);
}
