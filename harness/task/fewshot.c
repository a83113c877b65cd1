#include "task/fewshot.h"

#include "task/template.h"
#include "task/turn.h"

struct picker {
    const task *self;
    size_t count;
    GHashTable *scored; /* a digest of each scored item's question */
    json_t *examples;   /* a list for each kind of item that needs some */
    size_t lacking;
};

static char *kind_of(const task *self, const json_t *record) {
    const char *path = json_text_at(self->spec, "fewshot.same");
    return json_to_text(path ? template_field(record, path, NULL) : NULL);
}

const json_t *fewshot_for(const json_t *examples, const task *self, const json_t *record) {
    g_autofree char *kind = kind_of(self, record);
    return json_object_get(examples, kind);
}

static bool survey_scored(struct picker *picker, const items *scored, GError **error) {
    const char *same = json_text_at(picker->self->spec, "fewshot.same");
    for (size_t item = 0; item < items_count(scored); item++) {
        g_autoptr(json_t) record = items_record(scored, item);
        if (same && !template_field(record, same, error))
            return task_locate(picker->self, "fewshot.same", error);
        g_autoptr(json_t) question = turn_question(picker->self, record, error);
        g_autofree char *kind = kind_of(picker->self, record);
        if (!question)
            return false;
        g_hash_table_add(picker->scored, json_digest(json_at(question, "text")));
        if (!json_object_get(picker->examples, kind))
            json_object_set_new(picker->examples, kind, json_array());
    }
    picker->lacking = picker->count * json_object_size(picker->examples);
    return true;
}

static bool consider(struct picker *picker, const json_t *record, json_t *reference,
                     GError **error) {
    json_t *list = (json_t *)fewshot_for(picker->examples, picker->self, record);
    if (!list || json_array_size(list) == picker->count)
        return true;
    g_autoptr(json_t) turn = turn_example(picker->self, record, reference, error);
    g_autofree char *digest = turn ? json_digest(json_at(turn, "text")) : NULL;
    if (turn && !g_hash_table_contains(picker->scored, digest)) {
        json_array_append(list, turn);
        picker->lacking--;
    }
    return turn != NULL;
}

static bool pick_inline(struct picker *picker, const json_t *records, GError **error) {
    const char *path = json_text_at(picker->self->spec, "reference");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        if (!consider(picker, record, json_at(record, path ? path : "reference"), error))
            return false;
    }
    return true;
}

/* --data also stands in for the examples when they lie in the same file or folder as the items. */
static bool shares_source(const task *self) {
    const json_t *data = json_at(self->spec, "fewshot.data");
    return json_is_object(data) &&
           g_strcmp0(json_text_at(data, "url"), json_text_at(self->spec, "data.url")) == 0 &&
           g_strcmp0(json_text_at(data, "path"), json_text_at(self->spec, "data.path")) == 0;
}

static bool pick_from_data(struct picker *picker, const char *data, GError **error) {
    const task *self = picker->self;
    struct items_request request = {
        .data = json_at(self->spec, "fewshot.data"),
        .folder = self->folder,
        .override = shares_source(self) ? data : NULL,
        .names.paths[TM_REFERENCE] = json_text_at(self->spec, "reference"),
        .wanted = json_at(self->spec, "fewshot.answer") ? 0 : TM_ROLE(TM_REFERENCE)};
    g_autoptr(items) set = items_load(&request, error);
    bool good = set || task_locate(self, "fewshot.data", error);
    for (size_t item = 0; good && picker->lacking > 0 && item < items_count(set); item++) {
        g_autoptr(json_t) record = items_record(set, item);
        struct row row = {0};
        items_fill_row(set, item, record, &row);
        good = consider(picker, record, row.cells[TM_REFERENCE], error);
        row_clear(&row);
    }
    return good;
}

json_t *fewshot_load(const task *self, const items *scored, size_t count, const char *data,
                     GError **error) {
    g_autoptr(json_t) examples = json_object();
    g_autoptr(GHashTable) questions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct picker picker = {self, count, questions, examples, 0};
    bool picked =
        count == 0 || (survey_scored(&picker, scored, error) &&
                       pick_inline(&picker, json_at(self->spec, "fewshot.examples"), error));
    if (picked && picker.lacking > 0 && json_at(self->spec, "fewshot.data"))
        picked = pick_from_data(&picker, data, error);
    if (picked && picker.lacking > 0)
        picked = task_fail(self, "fewshot", error,
                           "there are fewer than %zu examples that are not scored items; lower "
                           "--num-fewshot, or give more in fewshot.data or fewshot.examples",
                           count);
    return picked ? g_steal_pointer(&examples) : NULL;
}
