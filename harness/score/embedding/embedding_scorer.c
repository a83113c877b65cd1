/* The scorer kind `embedding`: the cosine between an answer's vector and its reference's. */
#include "data/texts.h"
#include "model/cost/spending.h"
#include "model/endpoint/scorer_endpoint.h"
#include "model/pass/usage.h"
#include "score/embedding/embedder.h"

#include <math.h>

static const struct key_spec keys[] = {
    {"expected", KEY_TEXT}, {"threshold", KEY_NUMBER}, ENDPOINT_KEYS, {0}};

typedef struct similarity {
    const json_t *section;
    template *expected; /* NULL: the item's references */
    double threshold;   /* NaN: the mark is the cosine itself */
    struct dialect dialect;
    arena memory; /* for the endpoint's options */
    endpoint *target;
    embedder *embedder;
} similarity;

static void close_similarity(void *state) {
    similarity *self = state;
    g_clear_pointer(&self->embedder, embedder_free);
    endpoint_free(self->target);
    arena_release(&self->memory);
    template_free(self->expected);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(similarity, close_similarity)

/* New, with no endpoint yet. */
static similarity *read_section(const struct section *section, GError **error) {
    g_autoptr(similarity) self = g_new0(similarity, 1);
    self->section = section->content;
    self->threshold = number_or_nan(json_object_get(section->content, "threshold"));
    const char *expected = json_text_at(section->content, "expected");
    if (expected &&
        !(self->expected = template_compile(expected, section_place(section, "expected"), error)))
        return NULL;
    return g_steal_pointer(&self);
}

static bool check_section(const struct scorer_spec *spec, const task *source G_GNUC_UNUSED,
                          GError **error) {
    static const char *const unused[] = {"api", "output_price"};
    const struct section *section = &spec->section;
    if (!json_is_object(section->content))
        return section_fail(section, "", error,
                            "'embedding' must be a mapping, such as {model: NAME, base_url: URL}");
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        if (json_object_get(section->content, unused[i]))
            return section_fail(section, unused[i], error,
                                "`%s` has no effect on embeddings; remove it", unused[i]);
    g_autoptr(similarity) self = read_section(section, error);
    if (self && self->threshold > 1)
        return section_fail(section, "threshold", error, "`threshold` is a cosine, so at most 1");
    return self && scorer_endpoint_check(section, error);
}

static field_set reads(const struct scorer_spec *spec) {
    return json_object_get(spec->section.content, "expected") ? 0 : TM_ROLE(TM_REFERENCE);
}

static const char *mean(const struct scorer_spec *spec G_GNUC_UNUSED) {
    return "judge_score";
}

/* As it is embedded: without the white space around it. NULL where nothing is left. */
static const value *as_text(const value *given, arena *memory) {
    tm_text text = given ? text_trimmed(value_spell(memory, given)) : (tm_text){0};
    return text.size ? value_new_text(memory, text.data, text.size) : NULL;
}

/* Appends the texts that a sample is compared with. There must be one. */
static bool add_expected(const similarity *self, const struct sample *sample, GArray *texts,
                         arena *memory, GError **error) {
    const struct item *item = sample->item;
    const value *given = item->row.fields[TM_REFERENCE];
    if (self->expected) {
        const char *path = template_lone_path(self->expected);
        given = path ? template_field(item->row.record, path, error)
                     : template_fill(self->expected, item->row.record, NULL, memory, error);
        if (!given)
            return place_locate(item->row.place, error);
    }
    guint before = texts->len;
    bool is_list = value_is(given, VALUE_LIST);
    for (size_t i = 0; i < (is_list ? given->size : 1); i++) {
        struct embedded text = {sample, as_text(is_list ? &given->members[i] : given, memory)};
        if (text.text)
            g_array_append_val(texts, text);
    }
    return texts->len > before ||
           fail_at(item->row.place, error,
                   "item %s has no text to compare an embedding with; give it a "
                   "reference, or give the scorer `expected`",
                   item_name(item, memory));
}

static bool check_item(void *context, const struct item *item, GError **error) {
    g_auto(arena) memory = {0};
    g_autoptr(GArray) texts = g_array_new(false, false, sizeof(struct embedded));
    return add_expected(context, &(struct sample){item}, texts, &memory, error);
}

static void *open_similarity(const struct scorer_spec *spec, bool untouched G_GNUC_UNUSED,
                             struct scorer_context *context, GError **error) {
    g_autoptr(similarity) self = read_section(&spec->section, error);
    if (!self || !items_each(context->set, check_item, self, error))
        return NULL;
    /* Its keys and addresses are those of OpenAI's other routes. */
    self->dialect = chat_dialect;
    self->dialect.name = "embeddings";
    self->dialect.path = "/embeddings";
    self->target =
        scorer_endpoint(&spec->section, context->servers, &self->dialect, &self->memory, error);
    if (!self->target || !spending_check(self->target, false, error))
        return NULL;
    if (!isnan(self->target->options.input_price))
        self->target->options.output_price = 0;
    self->embedder = embedder_new(self->target, context);
    return g_steal_pointer(&self);
}

static json_t *describe(const void *state) {
    const similarity *self = state;
    g_autoptr(json_t) asked = endpoint_describe(self->target);
    json_t *description = json_object();
    json_copy_keys(description, self->section, (const char *[]){"expected", "threshold"}, 2);
    json_copy_keys(description, asked, (const char *[]){"model", "extra_body"}, 2);
    return description;
}

static bool begin(void *state, const run_folder *folder, GError **error) {
    return embedder_begin(((similarity *)state)->embedder, folder->path, error);
}

static bool end(void *state, summary *result, GError **error) {
    g_autoptr(json_t) usage = NULL;
    if (!embedder_end(((similarity *)state)->embedder, result ? &usage : NULL, error))
        return false;
    if (result)
        usage_add_summary(&result->judge_usage, usage);
    return true;
}

/* The answer comes first, and the nearest of the others counts. */
static void compare(const similarity *self, const struct embedded *texts, size_t count,
                    struct mark *mark, arena *memory) {
    double best = -1;
    for (size_t i = 0; i < count; i++) {
        struct vector each = texts[i].vector;
        if (each.error || each.size != texts->vector.size) {
            mark->error =
                arena_printf(memory, "the %s has no embedding: %s", i ? "reference" : "answer",
                             each.error ? each.error : "its vector is of another size");
            return;
        }
        best = i > 0 ? fmax(best, vectors_cosine(texts->vector, each)) : best;
    }
    mark->value = value_new(memory, (value){VALUE_REAL, .real = best});
    if (isnan(self->threshold))
        return;
    mark->value = best >= self->threshold ? &value_true : &value_false;
    mark->detail =
        arena_printf(memory, "the cosine is %.4f; wanted at least %g", best, self->threshold);
}

static bool score(void *state, const struct marking *batch, size_t count, arena *memory,
                  GError **error) {
    static const value zero = {VALUE_INTEGER};
    const similarity *self = state;
    g_autoptr(GArray) texts = g_array_new(false, false, sizeof(struct embedded));
    size_t *starts = arena_new0(memory, size_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        struct embedded answer = {batch[i].sample, as_text(batch[i].answer, memory)};
        if (answer.text)
            g_array_append_val(texts, answer);
        if (answer.text && !add_expected(self, answer.sample, texts, memory, error))
            return false;
        starts[i + 1] = texts->len;
    }
    struct embedded *all = (struct embedded *)texts->data;
    if (all && !embedder_embed(self->embedder, all, texts->len, memory, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (starts[i + 1] > starts[i])
            compare(self, all + starts[i], starts[i + 1] - starts[i], batch[i].mark, memory);
        else
            *batch[i].mark = (struct mark){isnan(self->threshold) ? &zero : &value_false,
                                           .detail = "the answer is empty"};
    }
    return true;
}

const struct scorer_kind embedding_scorer = {
    .name = "embedding",
    .keys = keys,
    .role = TM_SCORE,
    .asks_endpoint = true,
    .check_section = check_section,
    .reads = reads,
    .open = open_similarity,
    .describe = describe,
    .mean = mean,
    .begin = begin,
    .score = score,
    .end = end,
    .close = close_similarity,
};
