#include "store/results_folder.h"

#include "base/digest.h"
#include "base/file.h"
#include "store/catalog.h"
#include "store/run_folder.h"
#include "store/summary.h"

#include <stdint.h>
#include <sys/stat.h>

enum { LONGEST_FOLDER_NAME = 60 };

char *folder_name(const char *name) {
    GString *safe = g_string_new(NULL);
    for (const char *at = name; *at && safe->len < LONGEST_FOLDER_NAME; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool plain = g_unichar_isalnum(c) || (at > name && strchr("-_.+", *at));
        g_string_append_unichar(safe, plain ? c : '_');
    }
    return g_string_free(safe, false);
}

char *time_now(void) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%fZ");
}

/* ---- Listing -------------------------------------------------------------------------------- */

GPtrArray *subfolders(const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing) {
        fail_errno(error, STATUS_BAD_INPUT, "read", folder);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, names_in_order);
    return paths;
}

GPtrArray *files_matching(const char *folder, const char *pattern) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_pattern_match_simple(pattern, name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    return paths;
}

bool folder_holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool is_run_folder(const char *folder) {
    return folder_holds(folder, RECORD_FILE) || is_scored(folder);
}

bool is_scored(const char *folder) {
    return folder_holds(folder, SUMMARY_FILE);
}

GPtrArray *run_folders_within(const char *folder, GError **error) {
    g_autoptr(GPtrArray) children = subfolders(folder, error);
    if (!children)
        return NULL;
    GPtrArray *runs = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < children->len; i++) {
        if (is_run_folder(children->pdata[i])) {
            g_ptr_array_add(runs, g_strdup(children->pdata[i]));
            continue;
        }
        g_autoptr(GPtrArray) below = subfolders(children->pdata[i], NULL);
        for (size_t k = 0; below && k < below->len; k++)
            if (is_run_folder(below->pdata[k]))
                g_ptr_array_add(runs, g_strdup(below->pdata[k]));
    }
    return runs;
}

char *runs_stamp(const GPtrArray *folders) {
    static const char *const names[] = {RECORD_FILE, SUMMARY_FILE};
    g_autoptr(GString) facts = g_string_new(NULL);
    for (size_t i = 0; i < folders->len; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(names); k++) {
            g_autofree char *path = g_build_filename(folders->pdata[i], names[k], NULL);
            struct stat status;
            if (stat(path, &status) == 0)
                g_string_append_printf(facts, "%s %ju %jd %jd.%ld\n", path,
                                       (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                                       (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
        }
    }
    return digest_hex(facts->str, facts->len);
}

/* ---- TASK/NAME ------------------------------------------------------------------------------ */

bool names_a_run(const char *results, const char *argument) {
    if (g_file_test(argument, G_FILE_TEST_EXISTS))
        return g_file_test(argument, G_FILE_TEST_IS_DIR);
    if (!g_utf8_validate(argument, -1, NULL))
        return false;
    /* A task's name may hold a slash, as a model's often does. */
    for (const char *slash = argument; *slash && (slash = strchr(slash + 1, '/'));) {
        g_autofree char *task_name = g_strndup(argument, (size_t)(slash - argument));
        g_autofree char *part = folder_name(task_name);
        g_autofree char *task_folder = g_build_filename(results, part, NULL);
        if (g_file_test(task_folder, G_FILE_TEST_IS_DIR))
            return true;
    }
    return false;
}

/* The latest of some runs of one name. */
typedef struct latest {
    const char *folder;
    char *order;
    GError *obstacle; /* why it cannot be used */
} latest;

static void latest_clear(latest *self) {
    g_free(self->order);
    g_clear_error(&self->obstacle);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(latest, latest_clear)

/* Takes the run's order and its obstacle. */
static void keep_later(latest *self, latest run) {
    bool is_later = g_strcmp0(run.order, self->order) > 0;
    latest_clear(is_later ? self : &run);
    if (is_later)
        *self = run;
}

/* Notes the run: in `complete` where it is complete and no shard, or else in `other`. A complete
 * run whose extension has not finished is in both. */
static void consider(const char *folder, enum run_choice choice, latest *complete, latest *other) {
    g_autoptr(json_t) record = run_record_read(folder, NULL);
    g_autoptr(GError) obstacle = NULL;
    g_autoptr(summary) run = summary_read(folder, &obstacle);
    if (run && run->shard.count)
        fail(&obstacle, STATUS_INCOMPLETE, "%s is a shard; `assay merge` joins the shards", folder);
    else if (run && !(choice == LATEST_FINISHED && summary_stopped_early(run)))
        summary_require_complete(run, &obstacle);

    if (!obstacle) {
        keep_later(complete, (latest){folder, run_order(NULL, run)});
        if (g_strcmp0(json_text_at(record, "resumed"), run->finished) <= 0)
            return;
        fail(&obstacle, STATUS_INCOMPLETE,
             "%s was resumed and has not finished; let it finish, or run its command again",
             folder);
    }
    keep_later(other, (latest){folder, run_order(record, run), g_steal_pointer(&obstacle)});
}

char *run_choose(const GPtrArray *folders, const char *name, enum run_choice choice,
                 GError **error) {
    g_auto(latest) complete = {0};
    g_auto(latest) other = {0};
    for (size_t i = 0; i < folders->len; i++)
        consider(folders->pdata[i], choice, &complete, &other);

    if (choice == LATEST_IF_COMPLETE && other.folder &&
        g_strcmp0(other.order, complete.order) >= 0) {
        fail(error, error_status(other.obstacle), "the newest run of %s cannot be used: %s%s%s",
             name, other.obstacle->message,
             complete.folder ? ". To use the earlier complete run, give its folder, " : "",
             complete.folder ? complete.folder : "");
        return NULL;
    }
    if (!complete.folder && other.folder)
        bad_input(error, "%s has no complete run, so give a run folder: %s", name,
                  other.obstacle->message);
    return g_strdup(complete.folder);
}

char *run_resolve(const char *results, const char *name, enum run_choice choice, GError **error) {
    if (is_run_folder(name))
        return g_strdup(name);
    g_autoptr(GArray) catalog = catalog_read(results);
    const struct catalog_entry *meant = catalog_find(catalog, name, true);
    if (!meant) {
        bad_input(error,
                  "%s is neither a run folder nor the TASK/NAME of a complete run in %s; "
                  "`assay leaderboard` lists those",
                  name, results);
        return NULL;
    }
    g_autoptr(GPtrArray) folders = catalog_folders(catalog, meant->task, meant->model);
    return run_choose(folders, name, choice, error);
}
