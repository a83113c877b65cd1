#include "views/board/leaderboard.h"

#include "base/digest.h"
#include "base/file.h"
#include "store/catalog.h"
#include "store/outdated.h"
#include "store/results_folder.h"
#include "store/run_folder.h"
#include "store/seal.h"
#include "store/summary.h"
#include "views/board/board.h"
#include "views/board/curves.h"
#include "views/board/older_runs.h"
#include "views/board/ratings_board.h"
#include "views/board/variants.h"

#include <unistd.h>

/* The leaderboard's two lists, or the part of them that comes from one task's folder. */
struct lists {
    json_t *boards, *unranked;
};

/* ---- One task's folder ---------------------------------------------------------------------- */

/* Adds the folder's summary to `complete`, or else a row that says why not to `unranked`, with the
 * run's `order` for is_superseded. A run with no scores counts as finished when it was created. */
static void read_run(const char *folder, GPtrArray *complete, json_t *unranked) {
    g_autoptr(GError) cause = NULL;
    const bool scored = is_scored(folder);
    g_autoptr(summary) run = scored ? summary_read(folder, &cause) : NULL;
    if (run && run->complete && !run->shard.count) {
        g_ptr_array_add(complete, g_steal_pointer(&run));
        return;
    }
    g_autoptr(json_t) record = run_record_read(folder, scored ? NULL : &cause);
    if (cause) {
        json_array_append_new(unranked, unreadable_run(folder, cause));
        return;
    }
    json_t *reason;
    if (!run)
        reason = json_string("running, or stopped before its end");
    else if (run->shard.count)
        reason = json_sprintf("shard %zu of %zu; `assay merge` joins the shards", run->shard.index,
                              run->shard.count);
    else if (summary_stopped_early(run))
        reason = json_string(REASON_STOPPED_EARLY);
    else
        reason = json_string("incomplete; run its command again, or choose --on-error");
    g_autofree char *order = run_order(record, run);
    json_array_append_new(
        unranked,
        json_pack("{ss ss ss so ss? ss}", "task", run ? run->task : json_text_at(record, "task"),
                  "model", run ? run->model : json_text_at(record, "model"), "run_dir", folder,
                  "reason", reason, "finished",
                  run ? run->finished : json_text_at(record, "created"), "order", order));
}

static int earliest_first(const void *left, const void *right) {
    g_autofree char *a = run_order(NULL, *(summary *const *)left);
    g_autofree char *b = run_order(NULL, *(summary *const *)right);
    return strcmp(a, b);
}

/* Whether a run belongs on the board of these runs. One that does not know its examples agrees
 * with any. */
static bool belongs_with(const summary *run, const GPtrArray *board) {
    const summary *other = board->pdata[0];
    const struct score *own = summary_score_at(run, 0), *theirs = summary_score_at(other, 0);
    const char *examples = NULL;
    for (size_t i = 0; !examples && i < board->len; i++)
        examples = summary_at(board, i)->setup.examples;
    return g_str_equal(run->setup.items, other->setup.items) &&
           g_str_equal(run->setup.prompt, other->setup.prompt) &&
           g_str_equal(run->task, other->task) && g_str_equal(own->name, theirs->name) &&
           g_str_equal(own->signature, theirs->signature) &&
           (!run->setup.examples || !examples || g_str_equal(run->setup.examples, examples));
}

/* New: an array of runs for each board, with each name's latest run there. Runs are taken earliest
 * first, so one that does not know its examples joins the board of the earliest set. */
static GPtrArray *sort_into_boards(GPtrArray *complete) {
    g_ptr_array_sort(complete, earliest_first);
    GPtrArray *boards = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < complete->len; i++) {
        if (has_successor(complete->pdata[i], complete))
            continue;
        size_t own = 0;
        while (own < boards->len && !belongs_with(complete->pdata[i], boards->pdata[own]))
            own++;
        if (own == boards->len)
            g_ptr_array_add(boards, g_ptr_array_new());
        g_ptr_array_add(boards->pdata[own], complete->pdata[i]);
    }
    for (size_t i = 0; i < boards->len; i++) {
        GPtrArray *runs = boards->pdata[i];
        g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint k = runs->len; k-- > 0;)
            if (!g_hash_table_add(names, summary_at(runs, k)->model))
                g_ptr_array_remove_index(runs, k);
    }
    return boards;
}

/* Whether a later complete run of that name has taken the place of an unranked one. */
static bool is_superseded(const json_t *row, const GPtrArray *complete) {
    for (size_t i = 0; i < complete->len; i++) {
        const summary *run = complete->pdata[i];
        if (g_strcmp0(run->model, json_text_at(row, "model")) != 0)
            continue;
        g_autofree char *order = run_order(NULL, run);
        if (g_strcmp0(order, json_text_at(row, "order")) > 0)
            return true;
    }
    return false;
}

/* More entries first, then more items, so that a trial with --limit comes after the real board. */
static bool comes_before(const json_t *a, const json_t *b) {
    if (json_array_size(json_at(a, "entries")) != json_array_size(json_at(b, "entries")))
        return json_array_size(json_at(a, "entries")) > json_array_size(json_at(b, "entries"));
    return json_integer_value(json_at(a, "setup.count")) >
           json_integer_value(json_at(b, "setup.count"));
}

/* A board whose runs are those of one in `earlier` is not ranked again. Without
 * `every_step`, only the last checkpoint of a curve is ranked. */
static void rank_task(const GPtrArray *folders, const json_t *earlier, bool every_step,
                      struct lists out) {
    g_autoptr(GPtrArray) complete = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    for (size_t i = 0; i < folders->len; i++)
        if (is_run_folder(folders->pdata[i]))
            read_run(folders->pdata[i], complete, out.unranked);
    for (size_t i = json_array_size(out.unranked); i-- > 0;)
        if (is_superseded(json_array_get(out.unranked, i), complete))
            json_array_remove(out.unranked, i);
        else
            json_object_del(json_array_get(out.unranked, i), "order");

    g_autoptr(GPtrArray) lineups = sort_into_boards(complete);
    for (size_t i = 0; i < lineups->len; i++) {
        GPtrArray *runs = lineups->pdata[i];
        set_outdated_apart(runs, out.unranked);
        g_autoptr(GPtrArray) ranked = every_step ? g_ptr_array_ref(runs) : last_steps(runs);
        g_autofree char *stamp = board_stamp(ranked);
        json_t *board = json_copy(json_list_find(json_at(earlier, "boards"), "stamp", stamp));
        if (!board && !(board = board_rank(ranked, out.unranked)))
            continue;
        json_object_del(board, "rescore");
        json_object_set_new(board, "rescore", commands_to_catch_up(runs, complete));
        json_object_del(board, "curves");
        json_object_set_new(board, "curves", every_step ? NULL : curves_of(runs));
        size_t place = json_array_size(out.boards);
        while (place > 0 && comes_before(board, json_array_get(out.boards, place - 1)))
            place--;
        json_array_insert_new(out.boards, place, board);
    }
}

/* ---- The whole ------------------------------------------------------------------------------ */

/* New: the elements of a list that were made from the task's folder with this stamp. */
static json_t *made_from(const json_t *list, const char *stamp) {
    json_t *found = json_array(), *element;
    size_t i;
    json_array_foreach (list, i, element)
        if (g_strcmp0(json_text_at(element, "source"), stamp) == 0)
            json_array_append(found, element);
    return found;
}

/* Each board and unranked row has a `source`, the stamp of its task's folder. While that is the
 * same they are taken from `earlier`, unless a run could not be read and may have been mended. */
static void add_task(const char *folder, const json_t *earlier, struct lists all) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) runs = subfolders(folder, &cause);
    if (!runs) {
        json_array_append_new(all.unranked, unreadable_run(folder, cause));
        return;
    }
    g_autofree char *files = runs_stamp(runs);
    g_autofree char *facts = g_strjoin(" ", files, tm_version(), BOARD_EDITION, NULL);
    g_autofree char *stamp = digest_hex(facts, strlen(facts));
    g_autoptr(json_t) boards = made_from(json_at(earlier, "boards"), stamp);
    g_autoptr(json_t) unranked = made_from(json_at(earlier, "unranked"), stamp);
    bool reusable = json_array_size(boards) + json_array_size(unranked) > 0;
    size_t i;
    json_t *element;
    json_array_foreach (unranked, i, element)
        reusable &= !json_at(element, "unreadable");
    if (!reusable) {
        json_array_clear(boards);
        json_array_clear(unranked);
        rank_task(runs, earlier, false, (struct lists){boards, unranked});
        json_array_foreach (boards, i, element)
            json_object_set_new(element, "source", json_string(stamp));
        json_array_foreach (unranked, i, element)
            json_object_set_new(element, "source", json_string(stamp));
    }
    json_array_extend(all.boards, boards);
    json_array_extend(all.unranked, unranked);
}

/* New: what the file holds, without its `digest`; an empty object unless that digest is right. */
static json_t *read_earlier(const char *path, GError **error) {
    g_autoptr(json_t) earlier = json_load_file(path, JSON_ALLOW_NUL, NULL);
    if (json_integer_value(json_at(earlier, "format")) > FORMAT) {
        json_check_format(earlier, path, error);
        return NULL;
    }
    return seal_remove(earlier) ? g_steal_pointer(&earlier) : json_object();
}

static json_t *leaderboard_of_lists(struct lists all) {
    return json_pack("{si so so? so}", "format", FORMAT, "boards", all.boards, "overall",
                     overall_rank(all.boards), "unranked", all.unranked);
}

static json_t *update(const char *results, bool writable, GError **error) {
    g_autofree char *path = g_build_filename(results, "leaderboard.json", NULL);
    g_autoptr(json_t) earlier = read_earlier(path, error);
    g_autoptr(GPtrArray) folders = earlier ? subfolders(results, error) : NULL;
    if (!folders)
        return NULL;
    const struct lists all = {json_array(), json_array()};
    for (size_t i = 0; i < folders->len; i++)
        add_task(folders->pdata[i], earlier, all);
    g_autoptr(json_t) made = leaderboard_of_lists(all);
    json_t *variants = variants_rank(all.boards, json_at(earlier, "variants"));
    json_object_set_new(made, "variants", variants);
    /* Ratings are of the outputs that a task's scores are of, so they do not count overall. */
    ratings_add_stored(results, all.boards, all.unranked);
    const bool changed = !json_equal(made, earlier);
    seal_add(made);
    if (writable && changed && !json_write_stored(path, made, error))
        return NULL;
    return g_steal_pointer(&made);
}

json_t *leaderboard_update(const char *results, GError **error) {
    if (!g_file_test(results, G_FILE_TEST_IS_DIR)) {
        bad_input(error,
                  "there is no results folder %s; `assay run` makes it, and -o names another",
                  results);
        return NULL;
    }
    if (is_run_folder(results)) {
        bad_input(error, "%s is one run's folder; give -o the results folder that holds it",
                  results);
        return NULL;
    }
    if (access(results, W_OK) != 0)
        return update(results, false, error);
    g_autofree char *lock_path = g_build_filename(results, ".leaderboard.lock", NULL);
    const int lock = file_lock(lock_path, true, error);
    if (lock < 0)
        return NULL;
    json_t *made = update(results, true, error);
    close(lock);
    return made;
}

/* ---- Some of the runs ----------------------------------------------------------------------- */

static json_t *rank_folders(const GPtrArray *folders, bool every_step) {
    g_autoptr(GHashTable) by_task = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tasks = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < folders->len; i++) {
        g_autofree char *parent = g_path_get_dirname(folders->pdata[i]);
        if (!g_hash_table_contains(by_task, parent)) {
            g_ptr_array_add(tasks, g_ptr_array_new());
            g_hash_table_insert(by_task, g_strdup(parent), tasks->pdata[tasks->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_task, parent), folders->pdata[i]);
    }
    const struct lists all = {json_array(), json_array()};
    for (size_t i = 0; i < tasks->len; i++) {
        const struct lists own = {json_array(), json_array()};
        rank_task(tasks->pdata[i], NULL, every_step, own);
        json_array_extend(all.boards, own.boards);
        json_array_extend(all.unranked, own.unranked);
        json_decref(own.boards);
        json_decref(own.unranked);
    }
    return leaderboard_of_lists(all);
}

json_t *leaderboard_of(const GPtrArray *folders) {
    return rank_folders(folders, true);
}

static bool is_chosen(const GPtrArray *chosen, const char *name) {
    return chosen->len == 0 ||
           g_ptr_array_find_with_equal_func((GPtrArray *)chosen, name, g_str_equal, NULL);
}

json_t *leaderboard_select(const char *results, const GPtrArray *names, const GPtrArray *tasks,
                           GError **error) {
    g_autoptr(GArray) catalog = catalog_read(results);
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    for (size_t i = 0; i < names->len; i++) {
        const struct catalog_entry *meant = catalog_require(catalog, names->pdata[i], error);
        if (!meant)
            return NULL;
        g_ptr_array_add(models, meant->model);
    }
    if (!catalog_check_tasks(catalog, tasks, error))
        return NULL;
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (size_t i = 0; i < catalog->len; i++) {
        const struct catalog_entry *each = catalog_at(catalog, i);
        if (is_chosen(models, each->model) && is_chosen(tasks, each->task))
            g_ptr_array_add(folders, each->folder);
    }
    json_t *made = rank_folders(folders, names->len > 0);
    json_object_set_new(made, "variants", variants_rank(json_at(made, "boards"), NULL));
    return made;
}
