#include "views/merge/merge.h"

#include "store/statistics.h"
#include "store/run_folder.h"
#include "store/sample_index.h"
#include "store/summary.h"

enum { WRITE_BYTES = 1 << 20 };

/* ---- Files ---------------------------------------------------------------------------------- */

/* A new folder for a run like this one, but whole. */
static run_folder *open_target(const char *results, const json_t *summary, GError **error) {
    g_autoptr(json_t) record = stored_run_record(json_text_at(summary, "run_dir"), error);
    if (!record)
        return NULL;
    json_object_del(record, "format");
    json_object_del(record, "created");
    json_object_del(record, "shard");
    json_object_set(record, "count", json_at(summary, "setup.count"));
    return run_folder_open(results, record, RUN_NEW, error);
}

static new_file *open_in(const run_folder *target, const char *name, GError **error) {
    g_autofree char *path = run_folder_file(target, name);
    return new_file_open(path, error);
}

static bool append_whole_lines(new_file *out, const char *path, GError **error) {
    g_autoptr(line_file) lines = line_file_open(path, error);
    const tm_text text = lines ? line_file_text(lines, 0, line_file_count(lines)) : (tm_text){0};
    return lines && new_file_write(out, text.data, text.size, error);
}

/* Joins the runs' files of one name. Only a judge's log may be absent from some. */
static bool join_files(const run_folder *target, const json_t *summaries, const char *name,
                       GError **error) {
    g_autoptr(new_file) out = open_in(target, name, error);
    if (!out)
        return false;
    size_t i;
    const json_t *summary;
    json_array_foreach (summaries, i, summary) {
        g_autofree char *path = stored_path(summary, name);
        if (g_str_has_prefix(name, "judge-") && !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (!append_whole_lines(out, path, error))
            return false;
    }
    return new_file_commit(out, error);
}

static bool join_logs(const run_folder *target, const json_t *summaries, GError **error) {
    g_autoptr(json_t) names = json_pack("{s:n}", "outputs.jsonl");
    size_t i;
    const json_t *value;
    const char *name;
    json_array_foreach (summaries, i, value) {
        g_autoptr(GDir) dir = g_dir_open(json_text_at(value, "run_dir"), 0, NULL);
        while (dir && (name = g_dir_read_name(dir)))
            if (g_pattern_match_simple("judge-*.jsonl", name))
                json_object_set_new(names, name, json_null());
    }
    json_object_foreach (names, name, value)
        if (!join_files(target, summaries, name, error))
            return false;
    return true;
}

json_t *merge_copy(const char *results, const json_t *summary, GError **error) {
    g_autoptr(run_folder) target = open_target(results, summary, error);
    if (!target)
        return NULL;
    g_autoptr(json_t) only = json_pack("[O]", summary);
    g_autoptr(json_t) copy = json_deep_copy(summary);
    g_autofree char *path = run_folder_file(target, "summary.json");
    json_object_set_new(copy, "run_dir", json_string(target->path));
    if (join_logs(target, only, error) && join_files(target, only, "samples.jsonl", error) &&
        join_files(target, only, json_text_at(summary, "stats"), error) &&
        json_write_stored(path, copy, error))
        return g_steal_pointer(&copy);
    run_folder_discard(target);
    return NULL;
}

/* ---- Items ---------------------------------------------------------------------------------- */

struct part {
    samples *lines;
    scores *stats;
    size_t next_row; /* of `stats`, which lacks the items that were skipped */
};

static void part_clear(void *data) {
    struct part *part = data;
    g_clear_pointer(&part->lines, samples_free);
    g_clear_pointer(&part->stats, scores_free);
}

/* Shard I of N holds the items at positions I, I + N, and so on. */
static bool read_part(struct part *part, const json_t *shards, size_t index, GError **error) {
    const json_t *shard = json_array_get(shards, index);
    g_autofree const char **metrics = json_keys(json_at(shard, "metrics"));
    part->stats = stored_scores(shard, metrics, true, error);
    part->lines = part->stats ? samples_read(shard, json_text_at(shard, "metric"), error) : NULL;
    if (!part->lines)
        return false;
    const size_t total = (size_t)json_integer_value(json_at(shard, "setup.count"));
    const size_t expected = (total + json_array_size(shards) - 1 - index) / json_array_size(shards);
    return part->lines->items->len == expected ||
           line_file_damaged(part->lines->file, line_file_count(part->lines->file), error);
}

static bool take_item(scores *whole, struct part *part, size_t index, GString *lines,
                      GError **error) {
    const struct sample_item *item = samples_item(part->lines, index);
    const tm_text text = line_file_text(part->lines->file, item->first, item->count);
    g_string_append_len(lines, text.data, (gssize)text.size);
    const GPtrArray *scored = part->stats->ids;
    if (part->next_row == scored->len ||
        !g_str_equal(scored->pdata[part->next_row], part->lines->ids->pdata[index]))
        return true;
    return rescore_add(whole, part->stats, part->next_row++, 1, error);
}

/* Deals the items back into their first order, so that every sum is taken as in a single run. */
static bool interleave(scores *whole, GArray *parts, size_t total, new_file *out, GError **error) {
    g_autoptr(GString) lines = g_string_new(NULL);
    struct part *part = (struct part *)parts->data;
    for (size_t position = 0; position < total; position++) {
        if (!take_item(whole, &part[position % parts->len], position / parts->len, lines, error))
            return false;
        if (lines->len < WRITE_BYTES && position + 1 < total)
            continue;
        if (!new_file_write(out, lines->str, lines->len, error))
            return false;
        g_string_truncate(lines, 0);
    }
    for (size_t i = 0; i < parts->len; i++)
        if (part[i].next_row < part[i].stats->ids->len)
            return line_file_damaged(part[i].lines->file, part[i].next_row, error);
    return new_file_commit(out, error);
}

static scores *join_items(const run_folder *target, const json_t *shards, GError **error) {
    g_autoptr(GArray) parts = g_array_new(FALSE, TRUE, sizeof(struct part));
    g_array_set_clear_func(parts, part_clear);
    g_array_set_size(parts, json_array_size(shards));
    for (size_t i = 0; i < parts->len; i++)
        if (!read_part(&g_array_index(parts, struct part, i), shards, i, error))
            return NULL;
    const scores *first = g_array_index(parts, struct part, 0).stats;
    g_autofree const char **metrics = scores_metric_names(first);
    g_autoptr(scores) whole = rescore_begin(first->settings, metrics, error);
    g_autoptr(new_file) out = whole ? open_in(target, "samples.jsonl", error) : NULL;
    const size_t total = (size_t)json_integer_value(json_at(shards, "0.setup.count"));
    if (!out || !interleave(whole, parts, total, out, error) || !rescore_finish(whole, error))
        return NULL;
    return g_steal_pointer(&whole);
}

/* ---- The summary ---------------------------------------------------------------------------- */

/* Adds up the numbers under `key`, at any depth. Of anything else the first is kept. */
static void add_up(json_t *total, const json_t *part, const char *key) {
    const json_t *value = json_object_get(part, key), *member;
    json_t *sum = json_object_get(total, key);
    const char *name;
    if (!sum)
        json_object_set_new(total, key, json_deep_copy(value));
    else if (json_is_integer(sum) && json_is_integer(value))
        json_integer_set(sum, json_integer_value(sum) + json_integer_value(value));
    else if (json_is_real(sum))
        json_real_set(sum, json_real_value(sum) + json_number_value(value));
    else
        json_object_foreach ((json_t *)value, name, member)
            add_up(sum, value, name);
}

json_t *merge_sources(const json_t *shards) {
    json_t *sources = json_array();
    size_t i;
    const json_t *shard;
    json_array_foreach (shards, i, shard)
        json_array_append(sources, json_at(shard, "finished"));
    return sources;
}

/* New: the first shard's summary, with the scores and counts of the whole. */
static json_t *join_summaries(const json_t *shards, json_t *scored) {
    static const char *const additive[] = {"counts", "verdicts", "on_error", "usage",
                                           "judge_usage"};
    json_t *summary = json_deep_copy(json_array_get(shards, 0));
    for (size_t i = 1; i < json_array_size(shards); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(additive); k++)
            add_up(summary, json_array_get(shards, i), additive[k]);
    for (size_t k = 0; k < G_N_ELEMENTS(additive); k++) /* percentiles do not add up */
        json_object_del(json_object_get(summary, additive[k]), "latency_ms");
    json_object_del(summary, "shard");
    json_object_set_new(summary, "merged", merge_sources(shards));
    json_object_update(summary, scored);
    return summary;
}

json_t *merge_shards(const char *results, const json_t *shards, GError **error) {
    g_autoptr(run_folder) target = open_target(results, json_array_get(shards, 0), error);
    if (!target)
        return NULL;
    g_autoptr(scores) whole = join_items(target, shards, error);
    if (whole && join_logs(target, shards, error)) {
        g_autoptr(json_t) scored = whole->summary;
        whole->summary = join_summaries(shards, scored);
        if (run_folder_store(target, whole, error))
            return json_incref(whole->summary);
    }
    run_folder_discard(target);
    return NULL;
}
