#include "run/format_1.h"

#include "base/digest.h"
#include "model/reply.h"
#include "run/resume.h"
#include "score/judge/verdicts.h"
#include "store/outdated.h"

bool is_from_first_release(const json_t *record) {
    return !json_object_get(record, "version");
}

static bool has_key(const json_t *earlier, json_t *parts) {
    g_autofree char *key = json_digest(parts);
    json_decref(parts);
    return g_strcmp0(key, json_text_at(earlier, "key")) == 0;
}

bool first_release_asked_alike(const plan *self, const prompts *asked, const json_t *record,
                               const json_t *earlier) {
    static const char *const keys[] = {"sampling", "method", "model", "prompt"};
    json_t *described = json_pack("{so}", "endpoint", json_deep_copy(json_at(record, "endpoint")));
    json_object_set(json_at(described, "endpoint"), "url", json_at(earlier, "endpoint.url"));
    json_copy_keys(described, record, keys, G_N_ELEMENTS(keys));
    g_autofree char *shared = prompts_digest(asked);
    return has_key(earlier, json_pack("[o s s I s*]", described, self->task->name, shared,
                                      (json_int_t)(items_digest(self->set, 0) >> 1),
                                      self->task->item_fields.paths[TM_TEXT]));
}

bool first_release_read_alike(const plan *self, const json_t *record, const json_t *earlier) {
    const char *path = json_text_at(record, "file");
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_auto(GStrv) stop_list = batch_stops(self, NULL);
    if (!file || !stop_list)
        return false;
    json_t *stops = *stop_list ? json_array() : NULL;
    for (char **stop = stop_list; *stop; stop++)
        json_array_append_new(stops, json_string(*stop));
    g_autofree char *content =
        digest_hex(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    g_autofree char *chosen =
        plan_items_digest(self, plan_sum_items(self, self->request->selection));
    return has_key(earlier, json_pack("[{ss sO} o? s s s? s?]", "file", path, "model",
                                      json_at(record, "model"), stops, content, chosen,
                                      self->task->item_fields.paths[FIELD_ID],
                                      self->task->output_fields.paths[TM_PREDICTION]));
}

void first_release_mend_reply(const json_t *record, struct log_line *line, arena *memory) {
    if (!record || !is_from_first_release(record) || !json_at(record, "endpoint") ||
        line->request_digest || line->failed)
        return;
    const value *whole = reply_with_reasoning(line->content, memory);
    if (!whole)
        return;
    g_autoptr(json_t) body =
        json_pack("{s[{so ss}]}", "choices", "text", value_to_json(whole), "finish_reason", "stop");
    g_autoptr(json_t) read = reply_fields(body);
    g_autoptr(json_t) fields = value_to_json(line->content);
    json_object_del(read, "finish_reason");
    json_object_del(fields, "after_stop");
    json_object_update(fields, read);
    reply_apply_stops(fields, json_at(record, "sampling.stop"));
    if (!json_string_length(json_at(fields, "prediction"))) {
        json_object_del(fields, "prediction");
        json_object_set_new(fields, "error",
                            json_string("the reply ends within reasoning, for which release 0.1.0 "
                                        "made no room; --resume asks again"));
        line->failed = true;
    }
    line->content = value_from_json(memory, fields);
}

/* ---- Verdicts ------------------------------------------------------------------------------- */

struct judged_digests {
    guint64 of_output, of_reference;
};

struct carrying {
    const plan *plan;
    GHashTable *outputs;   /* struct judged_digests, by sample_key */
    guint64 *item_digests; /* as they were then, by today's positions */
    bool same_reference;
    new_file *draft;
    arena memory;
};

/* New. */
static char *sample_key(const struct log_line *line) {
    return g_strdup_printf("%" G_GUINT64_FORMAT " %zu %s", line->item_digest, line->key.sample,
                           line->id);
}

static bool note_output(void *context, const struct log_line *line, GError **error) {
    struct carrying *self = context;
    size_t position;
    struct item item;
    arena_empty(&self->memory);
    if (line->failed || !items_find(self->plan->set, line->id, &position))
        return true;
    self->item_digests[position] = line->item_digest;
    if (!items_read(self->plan->set, position, &self->memory, &item, error))
        return false;
    tm_text answer =
        first_release_answer(value_spell(&self->memory, value_get(line->content, "prediction")));
    struct judged_digests digests = {
        judged_digest(line->item_digest, answer, NULL),
        judged_digest(line->item_digest, answer, item.row.fields[TM_REFERENCE])};
    g_hash_table_insert(self->outputs, sample_key(line), g_memdup2(&digests, sizeof digests));
    return true;
}

static bool note_outputs(struct carrying *self, const char *from, const json_t *its_record,
                         GError **error) {
    const items *set = self->plan->set;
    self->item_digests = g_new(guint64, items_count(set));
    for (size_t position = 0; position < items_count(set); position++)
        self->item_digests[position] = items_digest(set, position);
    g_autoptr(output_log) log = output_log_open(from, NULL, LOG_PEEK, error);
    if (!log || !output_log_scan(log, note_output, self, error))
        return false;
    /* The digest of the items names the reference's field. */
    g_autoptr(summary) scored = summary_read(from, NULL);
    if (scored) {
        struct items_sum sum = {0};
        while (sum.count < MIN(scored->setup.count, items_count(set)))
            items_sum_add(&sum, self->item_digests[sum.count]);
        g_autofree char *digest = plan_items_digest(self->plan, sum);
        self->same_reference = g_strcmp0(digest, scored->setup.items) == 0;
    }
    /* Such a run took over verdicts whatever field they had been given for. */
    if (json_object_get(its_record, "rescored_from"))
        self->same_reference = false;
    return true;
}

static bool carry_verdict(void *context, const struct log_line *given, GError **error) {
    struct carrying *self = context;
    struct log_line line = *given;
    g_autofree char *key = sample_key(given);
    const struct judged_digests *digests = g_hash_table_lookup(self->outputs, key);
    arena *memory = &self->memory;
    arena_empty(memory);
    if (digests && !line.request_digest && !value_get(line.content, "of_output")) {
        line.content = value_with(memory, line.content, "of_output",
                                  digest_to_value(memory, digests->of_output));
        if (self->same_reference)
            line.content = value_with(memory, line.content, "of_reference",
                                      digest_to_value(memory, digests->of_reference));
    }
    return output_log_draft_line(self->draft, &line, error);
}

bool carry_verdicts(const plan *self, const char *from, const json_t *its_record, const char *to,
                    bool same_reference, GError **error) {
    g_auto(GStrv) judges = run_judges(from);
    bool is_old = is_from_first_release(its_record);
    if (!*judges || (!is_old && g_str_equal(from, to)))
        return true;
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct carrying carrying = {self, outputs, .same_reference = same_reference};
    bool good = !is_old || note_outputs(&carrying, from, its_record, error);
    for (char **judge = judges; good && *judge; judge++) {
        g_autoptr(output_log) log = output_log_open(from, *judge, LOG_PEEK, error);
        g_autoptr(new_file) draft = log ? output_log_draft(to, *judge, error) : NULL;
        carrying.draft = draft;
        good = draft && output_log_scan(log, carry_verdict, &carrying, error) &&
               new_file_commit(draft, error);
    }
    g_free(carrying.item_digests);
    arena_release(&carrying.memory);
    return good;
}
