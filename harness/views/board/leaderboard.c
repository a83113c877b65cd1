#include "views/board/leaderboard.h"

#include "base/file.h"
#include "views/board/board.h"
#include "views/board/overall.h"
#include "store/summary.h"

#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- One task's folder ---------------------------------------------------------------------- */

/* What a task's folder adds to the leaderboard. */
struct share {
    json_t *boards, *unranked;
};

/* New: why a run is not ranked, or NULL when it is. */
static json_t *why_unranked(const json_t *summary) {
    if (json_at(summary, "shard"))
        return json_sprintf("shard %lld of %lld; `assay merge` joins the shards",
                            json_integer_value(json_at(summary, "shard.index")),
                            json_integer_value(json_at(summary, "shard.count")));
    if (!json_is_true(json_at(summary, "complete")))
        return json_string("incomplete; run its command again, or choose --on-error");
    return NULL;
}

/* New: a row of `unranked`. A run with no scores counts as finished when it was created. */
static json_t *waiting_run(const json_t *record, const char *folder, json_t *reason) {
    const char *time_key = json_at(record, "finished") ? "finished" : "created";
    return json_pack("{s:O?, s:O?, s:s, s:o, s:O?}", "task", json_at(record, "task"), "model",
                     json_at(record, "model"), "run_dir", folder, "reason", reason, "finished",
                     json_at(record, time_key));
}

/* `latest` maps a board's key to its models, and those to their summaries. */
static void keep_if_latest(json_t *latest, json_t *summary) {
    g_autofree char *key = board_key(summary);
    if (!json_object_get(latest, key))
        json_object_set_new(latest, key, json_object());
    json_t *models = json_object_get(latest, key);
    const char *model = json_text_at(summary, "model");
    if (finished_later(summary, json_object_get(models, model)))
        json_object_set(models, model, summary);
}

static void read_run(const char *folder, json_t *latest, json_t *unranked) {
    g_autoptr(GError) cause = NULL;
    const bool scored = is_scored(folder);
    g_autoptr(json_t) run =
        scored ? stored_summary(folder, &cause) : stored_run_record(folder, &cause);
    if (!run) {
        json_array_append_new(unranked, unreadable_run(folder, cause));
        return;
    }
    json_t *reason = scored ? why_unranked(run) : json_string("running, or stopped before its end");
    if (reason)
        json_array_append_new(unranked, waiting_run(run, folder, reason));
    else
        keep_if_latest(latest, run);
}

/* Whether a later complete run of that name makes an unranked one old news. */
static bool superseded(const json_t *row, json_t *latest) {
    const char *model = json_text_at(row, "model"), *key;
    const json_t *models;
    json_object_foreach (latest, key, models)
        if (model && finished_later(json_object_get(models, model), row))
            return true;
    return false;
}

/* More entries first, then more items, so that a trial with --limit comes after the real board. */
static bool comes_before(const json_t *a, const json_t *b) {
    const size_t entries[] = {json_array_size(json_at(a, "entries")),
                              json_array_size(json_at(b, "entries"))};
    if (entries[0] != entries[1])
        return entries[0] > entries[1];
    return json_integer_value(json_at(a, "setup.count")) >
           json_integer_value(json_at(b, "setup.count"));
}

static void add_board(const struct share *share, json_t *models, const json_t *old) {
    g_autoptr(json_t) summaries = json_array();
    const char *model;
    json_t *summary;
    json_object_foreach (models, model, summary)
        json_array_append(summaries, summary);
    g_autofree char *stamp = board_stamp(summaries);
    json_t *board = json_incref(json_list_find(json_at(old, "boards"), "stamp", stamp));
    if (!board)
        board = board_rank(summaries, share->unranked);
    if (!board)
        return;
    size_t place = json_array_size(share->boards);
    while (place > 0 && comes_before(board, json_array_get(share->boards, place - 1)))
        place--;
    json_array_insert_new(share->boards, place, board);
}

static void read_share(const struct share *share, const GPtrArray *runs, const json_t *old) {
    g_autoptr(json_t) latest = json_object();
    for (size_t i = 0; i < runs->len; i++)
        if (is_run_folder(runs->pdata[i]))
            read_run(runs->pdata[i], latest, share->unranked);
    for (size_t i = json_array_size(share->unranked); i-- > 0;)
        if (superseded(json_array_get(share->unranked, i), latest))
            json_array_remove(share->unranked, i);
    const char *key;
    json_t *models;
    json_object_foreach (latest, key, models)
        add_board(share, models, old);
}

/* New: a digest that changes with any run's files, and costs no reading. */
static char *folder_stamp(const GPtrArray *runs) {
    g_autoptr(GString) facts = g_string_new(tm_version());
    for (size_t i = 0; i < 2 * (size_t)runs->len; i++) {
        g_autofree char *path =
            g_build_filename(runs->pdata[i / 2], i % 2 ? "summary.json" : "run.json", NULL);
        struct stat status;
        if (stat(path, &status) == 0)
            g_string_append_printf(facts, "\n%s %ju %jd %jd.%ld", path, (uintmax_t)status.st_ino,
                                   (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, (gssize)facts->len);
}

/* Appends the elements of `from` that were made from the folder with this stamp. */
static size_t carry_over(json_t *to, const json_t *from, const char *stamp) {
    size_t i, count = 0;
    json_t *element;
    json_array_foreach (from, i, element)
        if (g_strcmp0(json_text_at(element, "source"), stamp) == 0)
            count += json_array_append(to, element) == 0;
    return count;
}

static void append_stamped(json_t *to, const json_t *from, const char *stamp) {
    size_t i;
    json_t *element;
    json_array_foreach (from, i, element) {
        json_t *copy = json_copy(element);
        json_object_set_new(copy, "source", json_string(stamp));
        json_array_append_new(to, copy);
    }
}

/* Whether the folder had a run that could not be read, which may since have been mended. */
static bool had_unreadable_run(const json_t *old, const char *stamp) {
    size_t i;
    const json_t *row;
    json_array_foreach (json_at(old, "unranked"), i, row)
        if (json_at(row, "unreadable") && g_strcmp0(json_text_at(row, "source"), stamp) == 0)
            return true;
    return false;
}

static void add_task_folder(const struct share *all, const char *folder, const json_t *old) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) runs = subfolders(folder, &cause);
    if (!runs) {
        json_array_append_new(all->unranked, unreadable_run(folder, cause));
        return;
    }
    g_autofree char *stamp = folder_stamp(runs);
    if (!had_unreadable_run(old, stamp) &&
        carry_over(all->boards, json_at(old, "boards"), stamp) +
            carry_over(all->unranked, json_at(old, "unranked"), stamp))
        return;
    g_autoptr(json_t) boards = json_array();
    g_autoptr(json_t) unranked = json_array();
    read_share(&(struct share){boards, unranked}, runs, old);
    append_stamped(all->boards, boards, stamp);
    append_stamped(all->unranked, unranked, stamp);
}

/* ---- The file ------------------------------------------------------------------------------- */

/* Whether the file's boards can be used again: it has not been edited since it was written. */
static bool is_intact(json_t *old) {
    g_autofree char *stated = g_strdup(json_text_at(old, "digest"));
    json_object_del(old, "digest");
    g_autofree char *digest = json_digest(old);
    return g_strcmp0(stated, digest) == 0;
}

/* New: what the file holds; nothing when it is absent or damaged, since it can be made again. */
static json_t *read_old(const char *path, GError **error) {
    g_autoptr(json_t) old = json_load_file(path, JSON_ALLOW_NUL, NULL);
    if (json_integer_value(json_at(old, "format")) > FORMAT && !json_check_format(old, path, error))
        return NULL;
    return old && is_intact(old) ? g_steal_pointer(&old) : json_object();
}

static json_t *update(const char *results, bool writable, GError **error) {
    g_autofree char *path = g_build_filename(results, "leaderboard.json", NULL);
    g_autoptr(json_t) old = read_old(path, error);
    g_autoptr(GPtrArray) folders = old ? subfolders(results, error) : NULL;
    if (!folders)
        return NULL;
    const struct share all = {json_array(), json_array()};
    for (size_t i = 0; i < folders->len; i++)
        add_task_folder(&all, folders->pdata[i], old);
    g_autoptr(json_t) leaderboard =
        json_pack("{s:i, s:o, s:o?, s:o}", "format", FORMAT, "boards", all.boards, "overall",
                  overall_rank(all.boards), "unranked", all.unranked);
    const bool changed = !json_equal(leaderboard, old);
    g_autofree char *digest = json_digest(leaderboard);
    json_object_set_new(leaderboard, "digest", json_string(digest));
    if (writable && changed && !json_write_stored(path, leaderboard, error))
        return NULL;
    return g_steal_pointer(&leaderboard);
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
    json_t *leaderboard = update(results, true, error);
    close(lock);
    return leaderboard;
}

const json_t *leaderboard_find(const json_t *leaderboard, const char *name) {
    const json_t *found = NULL, *board;
    size_t i;
    json_array_foreach (json_at(leaderboard, "boards"), i, board) {
        g_autofree char *prefix = g_strconcat(json_text_at(board, "task"), "/", NULL);
        if (!g_str_has_prefix(name, prefix))
            continue;
        const json_t *entry =
            json_list_find(json_at(board, "entries"), "model", name + strlen(prefix));
        if (finished_later(entry, found))
            found = entry;
    }
    return found;
}
