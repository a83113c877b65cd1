#include "store/run_folder.h"

#include "views/board/leaderboard.h"
#include "store/statistics_file.h"
#include "store/summary.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { LONGEST_FOLDER_NAME = 60 };

/* New: a name as one harmless part of a path. The true name is in run.json. */
static char *folder_name(const char *name) {
    GString *safe = g_string_new(NULL);
    for (const char *at = name; *at && safe->len < LONGEST_FOLDER_NAME; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool plain = g_unichar_isalnum(c) || (at > name && strchr("-_.+", *at));
        g_string_append_unichar(safe, plain ? c : '_');
    }
    return g_string_free(safe, false);
}

static json_t *time_now(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *text = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%fZ");
    return json_string(text);
}

char *run_folder_file(const run_folder *run, const char *name) {
    return g_build_filename(run->path, name, NULL);
}

static bool is_finished(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_autoptr(json_t) summary = json_read_stored(path, NULL);
    return json_is_true(json_at(summary, "complete"));
}

static bool asks_fewer(const json_t *record, const json_t *earlier, const char *key) {
    return json_number_value(json_at(record, key)) < json_number_value(json_at(earlier, key));
}

/* A smaller request would finish the run, and the rest of its outputs would go unused. */
static bool covers(const json_t *record, const json_t *earlier) {
    return !asks_fewer(record, earlier, "count") && !asks_fewer(record, earlier, "samples");
}

static bool asks_the_same(const json_t *record, const json_t *earlier) {
    const json_t *shard = json_at(record, "shard");
    return json_equal(json_at(record, "key"), json_at(earlier, "key")) &&
           (shard ? json_equal(shard, json_at(earlier, "shard")) : !json_at(earlier, "shard"));
}

/* Sets the run's path and creation time to those of the latest run that it may continue. */
static void find_earlier(run_folder *run, const char *parent, const char *prefix,
                         enum run_reuse reuse) {
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *folder = g_build_filename(parent, name, NULL);
        g_autoptr(json_t) earlier =
            g_str_has_prefix(name, prefix) ? stored_run_record(folder, NULL) : NULL;
        if (!asks_the_same(run->record, earlier) ||
            (reuse == RUN_UNFINISHED && !covers(run->record, earlier)) ||
            g_strcmp0(json_text_at(earlier, "created"), json_text_at(run->record, "created")) <= 0)
            continue;
        json_object_set(run->record, "created", json_at(earlier, "created"));
        g_free(run->path);
        run->path = g_steal_pointer(&folder);
    }
    if (run->path && reuse == RUN_UNFINISHED && is_finished(run->path))
        g_clear_pointer(&run->path, g_free);
}

/* A finished run's scores would give way to those of a part of it. Data that has shrunk is no such
 * request, and its outputs are still reused. */
static bool check_extends(const run_folder *run, GError **error) {
    g_autoptr(json_t) earlier = is_finished(run->path) ? stored_run_record(run->path, NULL) : NULL;
    bool fewer_items = json_at(run->record, "limit") && asks_fewer(run->record, earlier, "count");
    return !(fewer_items || asks_fewer(run->record, earlier, "samples")) ||
           bad_input(error,
                     "--resume extends a run, but %s has more items or samples than this command "
                     "asks for; ask for as many, or score a part of it with --outputs and --limit",
                     run->path);
}

static bool make_folder(run_folder *run, const char *parent, const char *prefix, GError **error) {
    do {
        json_object_set_new(run->record, "created", time_now());
        g_autofree char *digest = json_digest(run->record);
        g_free(run->path);
        run->path = g_strdup_printf("%s/%s-%.8s", parent, prefix, digest);
        run->is_new = g_mkdir(run->path, 0777) == 0;
    } while (!run->is_new && errno == EEXIST);
    return run->is_new || fail_errno(error, STATUS_FAILURE, "make the folder", run->path);
}

bool run_folder_save_record(const run_folder *run, GError **error) {
    g_autofree char *path = run_folder_file(run, "run.json");
    return json_write_stored(path, run->record, error);
}

static bool claim(run_folder *run, GError **error) {
    g_autofree char *lock_path = run_folder_file(run, ".lock");
    g_autoptr(GError) cause = NULL;
    run->lock = file_lock(lock_path, false, &cause);
    if (run->lock < 0)
        return cause ? fail(error, STATUS_FAILURE, "%s", cause->message)
                     : fail(error, STATUS_FAILURE,
                            "another assay is working on %s; wait for it, "
                            "or choose another --name",
                            run->path);
    return run_folder_save_record(run, error);
}

run_folder *run_folder_open(const char *results, const json_t *record, enum run_reuse reuse,
                            GError **error) {
    g_autofree char *task_part = folder_name(json_text_at(record, "task"));
    g_autofree char *prefix = folder_name(json_text_at(record, "model"));
    g_autofree char *parent = g_build_filename(results, task_part, NULL);
    g_autofree char *lock_path = g_build_filename(parent, ".lock", NULL);
    /* Held so that two processes asking the same thing find one run, and do not pay for two. */
    int choosing = folder_make(parent, error) ? file_lock(lock_path, true, error) : -1;
    if (choosing < 0)
        return NULL;
    g_autoptr(run_folder) run = g_new(run_folder, 1);
    *run = (run_folder){.record = json_pack("{si}", "format", FORMAT), .lock = -1};
    json_object_update_missing(run->record, (json_t *)record);
    json_object_del(run->record, "created");
    if (reuse != RUN_NEW)
        find_earlier(run, parent, prefix, reuse);
    bool opened =
        (run->path ? check_extends(run, error) : make_folder(run, parent, prefix, error)) &&
        claim(run, error);
    close(choosing);
    if (!opened)
        run_folder_discard(run);
    return opened ? g_steal_pointer(&run) : NULL;
}

void run_folder_free(run_folder *run) {
    if (run->lock >= 0)
        close(run->lock);
    json_decref(run->record);
    g_free(run->path);
    g_free(run);
}

static void remove_files(const run_folder *run, const char *pattern, const char *spared) {
    g_autoptr(GDir) listing = g_dir_open(run->path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = run_folder_file(run, name);
        if (g_pattern_match_simple(pattern, name) && g_strcmp0(name, spared) != 0)
            g_unlink(path);
    }
}

void run_folder_discard(const run_folder *run) {
    if (run->is_new) {
        remove_files(run, "*", NULL);
        g_rmdir(run->path);
    }
}

bool run_folder_store(const run_folder *run, scores *result, GError **error) {
    json_t *summary = result->summary;
    json_object_set_new(summary, "run_dir", json_string(run->path));
    json_object_set(summary, "created", json_at(run->record, "created"));
    json_object_set_new(summary, "finished", time_now());
    json_object_set_new(
        summary, "metric",
        json_string(json_object_iter_key(json_object_iter(json_at(summary, "metrics")))));
    json_object_set(summary, "settings", result->settings);

    /* New statistics get a new name, so that a crash leaves a summary with its own. */
    g_autofree char *digest = json_digest(summary);
    g_autofree char *stats_name = g_strdup_printf("stats-%.8s.jsonl", digest);
    g_autofree char *stats_path = run_folder_file(run, stats_name);
    g_autofree char *summary_path = run_folder_file(run, "summary.json");
    json_object_set_new(summary, "stats", json_string(stats_name));
    if (!stats_write(stats_path, result, error) || !json_write_stored(summary_path, summary, error))
        return false;
    remove_files(run, "stats-*", stats_name);
    remove_files(run, "*.json*.??????", NULL); /* half-written by a process that was killed */
    return true;
}

char *run_resolve(const char *results, const char *name, GError **error) {
    g_autofree char *record = g_build_filename(name, "run.json", NULL);
    if (g_file_test(record, G_FILE_TEST_EXISTS))
        return g_strdup(name);
    bool has_results = g_file_test(results, G_FILE_TEST_IS_DIR);
    g_autoptr(json_t) leaderboard =
        has_results ? leaderboard_update(results, error) : json_object();
    const char *folder = json_text_at(leaderboard_find(leaderboard, name), "run_dir");
    if (leaderboard && !folder)
        bad_input(error,
                  "%s is neither a run folder nor the TASK/NAME of a complete run in %s; "
                  "`assay leaderboard` lists those",
                  name, results);
    return g_strdup(folder);
}
