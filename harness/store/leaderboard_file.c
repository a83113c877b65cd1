#include "store/leaderboard_file.h"

#include "base/file.h"
#include "store/results_folder.h"

#include <unistd.h>

/* New: what the file holds, without its `digest`; an empty object unless that digest is right. */
static json_t *read_earlier(const char *path, GError **error) {
    g_autoptr(json_t) earlier = json_load_file(path, JSON_ALLOW_NUL, NULL);
    if (json_integer_value(json_at(earlier, "format")) > FORMAT) {
        json_check_format(earlier, path, error);
        return NULL;
    }
    g_autofree char *stated = g_strdup(json_text_at(earlier, "digest"));
    if (!stated)
        return json_object();
    json_object_del(earlier, "digest");
    g_autofree char *digest = json_digest(earlier);
    return g_str_equal(stated, digest) ? g_steal_pointer(&earlier) : json_object();
}

static json_t *update(const char *results, leaderboard_maker *make, bool writable, GError **error) {
    g_autofree char *path = g_build_filename(results, "leaderboard.json", NULL);
    g_autoptr(json_t) earlier = read_earlier(path, error);
    g_autoptr(json_t) made = earlier ? make(results, earlier, error) : NULL;
    if (!made)
        return NULL;
    const bool changed = !json_equal(made, earlier);
    g_autofree char *digest = json_digest(made);
    json_object_set_new(made, "digest", json_string(digest));
    if (writable && changed && !json_write_stored(path, made, error))
        return NULL;
    return g_steal_pointer(&made);
}

json_t *leaderboard_file_update(const char *results, leaderboard_maker *make, GError **error) {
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
        return update(results, make, false, error);
    g_autofree char *lock_path = g_build_filename(results, ".leaderboard.lock", NULL);
    const int lock = file_lock(lock_path, true, error);
    if (lock < 0)
        return NULL;
    json_t *made = update(results, make, true, error);
    close(lock);
    return made;
}
