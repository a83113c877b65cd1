#include "score/code/cases.h"

#include <math.h>

static const struct key_spec KEYS[] = {
    {"list", KEY_TEXT},
    {"input", KEY_TEXT},
    {"output", KEY_TEXT},
    {"tolerance", KEY_NUMBER},
    {"ignore_case", KEY_FLAG},
    {"exact", KEY_FLAG},
    {0},
};

bool cases_check_keys(const task *source, GError **error) {
    const json_t *spec = json_at(source->spec, "tests.cases");
    if (!json_is_object(spec))
        return true;
    if (!task_check_keys(source, "tests.cases", KEYS, error))
        return false;
    if (json_is_true(json_object_get(spec, "exact")) &&
        (json_object_get(spec, "tolerance") || json_is_true(json_object_get(spec, "ignore_case"))))
        return task_fail(source, "tests.cases.exact", error,
                         "`exact` leaves no room for `tolerance` or `ignore_case`; remove one");
    return true;
}

/* ---- Reading an item's cases ---- */

static char *keep_text(cases *self, const json_t *value) {
    g_autofree char *text = json_to_text(value);
    return g_string_chunk_insert(self->texts, text);
}

/* Programs read whole lines, so input that lacks its last newline gets one. */
static struct sb_text keep_input(cases *self, const json_t *value) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_text(text, value);
    if (text->len > 0 && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
    return (struct sb_text){g_string_chunk_insert_len(self->texts, text->str, (gssize)text->len),
                            text->len};
}

static void add_case(cases *self, const json_t *input, const json_t *output) {
    GPtrArray *accepted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(output); i++)
        g_ptr_array_add(accepted, keep_text(self, json_array_get(output, i)));
    if (accepted->len == 0)
        g_ptr_array_add(accepted, keep_text(self, output));
    const char *first = accepted->pdata[0];
    struct sb_case added = {keep_input(self, input), {first, strlen(first)}};
    g_array_append_val(self->list, added);
    g_ptr_array_add(self->accepted, accepted);
}

static const json_t *find_field(const json_t *record, const json_t *spec, const char *key,
                                GError **error) {
    const char *path = json_text_at(spec, key) ? json_text_at(spec, key) : key;
    const json_t *value = json_at(record, path);
    if (!value)
        bad_input(error, "there is no field '%s'; name the right one as `%s` under `cases`", path,
                  key);
    return value;
}

/* A record holds one case, or, with `parallel`, perhaps a list of inputs and one of outputs. */
static bool add_record(cases *self, const json_t *spec, const json_t *record, bool parallel,
                       GError **error) {
    const json_t *input = find_field(record, spec, "input", error);
    const json_t *output = input ? find_field(record, spec, "output", error) : NULL;
    if (!output)
        return false;
    if (!parallel || !json_is_array(input)) {
        add_case(self, input, output);
        return true;
    }
    if (json_array_size(input) != json_array_size(output))
        return bad_input(error, "there are %zu inputs and %zu outputs; each case needs both",
                         json_array_size(input), json_array_size(output));
    for (size_t i = 0; i < json_array_size(input); i++)
        add_case(self, json_array_get(input, i), json_array_get(output, i));
    return true;
}

static bool add_all(cases *self, const json_t *spec, const json_t *record, GError **error) {
    const char *path = json_is_string(spec) ? json_string_value(spec) : json_text_at(spec, "list");
    if (!path)
        return add_record(self, spec, record, true, error);
    const json_t *list = json_at(record, path);
    if (!json_is_array(list))
        return bad_input(error, "'%s' must be a field that holds a list of cases", path);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!add_record(self, spec, json_array_get(list, i), false, error))
            return false;
    return true;
}

cases *cases_new(const json_t *spec, const json_t *record, GError **error) {
    cases *self = g_new0(cases, 1);
    const json_t *tolerance = json_object_get(spec, "tolerance");
    *self = (cases){
        .list = g_array_new(false, false, sizeof(struct sb_case)),
        .accepted = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .texts = g_string_chunk_new(256),
        .tolerance = tolerance ? json_number_value(tolerance) : NAN,
        .ignore_case = json_is_true(json_object_get(spec, "ignore_case")),
        .exact = json_is_true(json_object_get(spec, "exact")),
    };
    if (add_all(self, spec, record, error) &&
        (self->list->len > 0 || bad_input(error, "there are no cases, so any program would pass")))
        return self;
    cases_free(self);
    return NULL;
}

void cases_free(cases *self) {
    if (!self)
        return;
    g_array_unref(self->list);
    g_ptr_array_unref(self->accepted);
    g_string_chunk_free(self->texts);
    g_free(self);
}

/* ---- Judging an output ---- */

/* Moves `rest` past its next word, which is empty at the end. */
static struct sb_text take_word(struct sb_text *rest) {
    size_t start = 0;
    while (start < rest->size && g_ascii_isspace(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->size && !g_ascii_isspace(rest->data[end]))
        end++;
    struct sb_text word = {rest->data + start, end - start};
    *rest = (struct sb_text){rest->data + end, rest->size - end};
    return word;
}

static double word_number(struct sb_text word) {
    g_autofree char *text = g_strndup(word.data, word.size);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return word.size > 0 && end == text + word.size && isfinite(number) ? number : NAN;
}

static bool words_agree(const cases *self, struct sb_text got, struct sb_text wanted) {
    if (got.size == wanted.size &&
        (self->ignore_case ? g_ascii_strncasecmp(got.data, wanted.data, got.size)
                           : memcmp(got.data, wanted.data, got.size)) == 0)
        return true;
    if (isnan(self->tolerance))
        return false;
    double number = word_number(wanted);
    return fabs(word_number(got) - number) <= self->tolerance * fmax(1, fabs(number));
}

static struct sb_text without_final_newlines(struct sb_text text) {
    while (text.size > 0 && text.data[text.size - 1] == '\n')
        text.size--;
    return text;
}

static bool outputs_agree(const cases *self, struct sb_text got, struct sb_text wanted) {
    if (self->exact)
        return words_agree(self, without_final_newlines(got), without_final_newlines(wanted));
    while (got.size > 0 || wanted.size > 0)
        if (!words_agree(self, take_word(&got), take_word(&wanted)))
            return false;
    return true;
}

bool cases_accept(void *context, size_t index, struct sb_text output) {
    const cases *self = context;
    const GPtrArray *accepted = self->accepted->pdata[index];
    struct sb_text got = {output.data ? output.data : "", output.size};
    for (size_t i = 0; i < accepted->len; i++)
        if (outputs_agree(self, got,
                          (struct sb_text){accepted->pdata[i], strlen(accepted->pdata[i])}))
            return true;
    return false;
}
