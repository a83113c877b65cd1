#include "views/board/variants.h"

#include "base/task_names.h"
#include "store/signature.h"
#include "store/summary.h"
#include "views/board/board.h"

/* New: what boards must share to be ranked together. */
static char *family_of(const json_t *board) {
    g_autofree char *task = variant_task(json_text_at(board, "task"));
    g_autofree char *rest = without_extractor(json_text_at(board, "signature"));
    return g_strjoin("\n", task, json_text_at(board, "setup.items"), json_text_at(board, "metric"),
                     rest, NULL);
}

/* New: of each variant's name, the run that each model has made last. A variant whose prompt was
 * edited has a board for each wording, and only one can go by its name. */
static json_t *latest_entries(const json_t *family) {
    json_t *latest = json_object(), *entry;
    const json_t *board;
    size_t i, k;
    json_array_foreach (family, i, board) {
        const char *task = json_text_at(board, "task"), *mark = strstr(task, VARIANT_MARK);
        const char *variant = mark ? mark + strlen(VARIANT_MARK) : task;
        json_array_foreach (json_at(board, "entries"), k, entry) {
            const char *model = json_text_at(entry, "model");
            g_autofree char *label = g_strdup_printf("%s / %s", variant, model);
            const char *rival = json_text_at(json_object_get(latest, label), "finished");
            if (g_strcmp0(json_text_at(entry, "finished"), rival) > 0)
                json_object_set_new(latest, label,
                                    json_pack("{ss so sO sO sO}", "variant", variant, "run",
                                              json_sprintf("%s/%s", task, model), "run_dir",
                                              json_at(entry, "run_dir"), "finished",
                                              json_at(entry, "finished"), "setup",
                                              json_at(board, "setup")));
        }
    }
    return latest;
}

/* Leaves out the runs of a variant's earlier wordings. */
static void keep_latest_wordings(json_t *entries) {
    g_autoptr(json_t) newest = json_object();
    const char *label;
    json_t *entry;
    void *next;
    json_object_foreach (entries, label, entry) {
        const char *variant = json_text_at(entry, "variant");
        if (g_strcmp0(json_text_at(entry, "finished"),
                      json_text_at(json_object_get(newest, variant), "finished")) > 0)
            json_object_set(newest, variant, entry);
    }
    json_object_foreach_safe (entries, next, label, entry)
        if (!json_equal(json_at(entry, "setup"),
                        json_at(json_object_get(newest, json_text_at(entry, "variant")), "setup")))
            json_object_del(entries, label);
}

static json_t *rank_family(const json_t *family, const json_t *earlier) {
    g_autoptr(json_t) entries = latest_entries(family);
    keep_latest_wordings(entries);
    g_autoptr(json_t) facts = json_pack("[Oss]", entries, tm_version(), BOARD_EDITION);
    g_autofree char *stamp = json_digest(facts);
    json_t *board = json_incref(json_list_find(earlier, "stamp", stamp)), *entry;
    if (board)
        return board;

    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    const char *label;
    json_object_foreach (entries, label, entry) {
        summary *run = summary_read(json_text_at(entry, "run_dir"), NULL);
        if (!run)
            continue;
        /* A board tells its entries apart by this. */
        g_free(run->model);
        run->model = g_strdup(label);
        g_ptr_array_add(runs, run);
    }
    g_autoptr(json_t) unranked = json_array();
    if (!(board = board_rank(runs, unranked)))
        return NULL;
    size_t i;
    json_array_foreach (json_at(board, "entries"), i, entry)
        json_copy_keys(entry, json_object_get(entries, json_text_at(entry, "model")),
                       (const char *[]){"variant", "run"}, 2);
    g_autofree char *task = variant_task(json_text_at(board, "task"));
    json_object_update_new(board, json_pack("{ss ss}", "task", task, "stamp", stamp));
    /* These are of one prompt. */
    json_object_del(board, "curves");
    json_object_del(board, "protocol");
    json_object_del(json_at(board, "setup"), "prompt");
    json_object_del(json_at(board, "setup"), "examples");
    return board;
}

static bool has_several_names(const json_t *family) {
    for (size_t i = 1; i < json_array_size(family); i++)
        if (!json_equal(json_at(json_array_get(family, i), "task"), json_at(family, "0.task")))
            return true;
    return false;
}

json_t *variants_rank(const json_t *boards, const json_t *earlier) {
    g_autoptr(json_t) families = json_object();
    json_t *ranked = json_array(), *each;
    size_t i;
    json_array_foreach (boards, i, each) {
        g_autofree char *key = family_of(each);
        if (!json_object_get(families, key))
            json_object_set_new(families, key, json_array());
        json_array_append(json_object_get(families, key), each);
    }
    const char *key;
    json_object_foreach (families, key, each)
        if (has_several_names(each))
            json_array_append_new(ranked, rank_family(each, earlier));
    return ranked;
}
