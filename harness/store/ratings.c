#include "store/ratings.h"

#include "base/file.h"
#include "base/value.h"
#include "store/results_folder.h"
#include "store/seal.h"

#define RATINGS_FOLDER "ratings"

contest *contest_new(const char *task) {
    contest *self = g_new(contest, 1);
    *self = (contest){g_utf8_make_valid(task, -1), g_ptr_array_new_with_free_func(g_free),
                      g_array_new(false, false, sizeof(tm_pair_verdict)), .facts = json_object(),
                      .entries = json_object()};
    return self;
}

void contest_free(contest *self) {
    g_free(self->task);
    g_ptr_array_unref(self->models);
    g_array_unref(self->verdicts);
    json_decref(self->source);
    json_decref(self->facts);
    json_decref(self->entries);
    g_free(self);
}

char *ratings_folder(const char *results, const char *task, GError **error) {
    g_autofree char *name = folder_name(task);
    g_autofree char *folder = g_build_filename(results, RATINGS_FOLDER, name, NULL);
    return folder_make(folder, error) ? g_steal_pointer(&folder) : NULL;
}

int ratings_lock(const char *folder, const char *judge, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/.lock-%.8s", folder, judge);
    g_autoptr(GError) cause = NULL;
    const int lock = file_lock(path, false, &cause);
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    else if (lock < 0)
        fail(error, STATUS_FAILURE, "another assay is asking this judge in %s; wait for it",
             folder);
    return lock;
}

bool ratings_store(const char *results, const contest *rated, const json_t *board, GError **error) {
    g_autofree char *folder = ratings_folder(results, rated->task, error);
    if (!folder)
        return false;
    g_autoptr(json_t) identity = json_pack("[sO]", rated->task, rated->source);
    g_autofree char *name = json_digest(identity);
    g_autofree char *path = g_strdup_printf("%s/board-%.8s.json", folder, name);
    g_autoptr(json_t) stored = json_copy((json_t *)board);
    seal_add(stored);
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(arena) memory = {0};
    value_append_json(text, value_from_json(&memory, stored)); /* it is quicker with numbers */
    g_string_append_c(text, '\n');
    return file_replace(path, text->str, text->len, error);
}

GPtrArray *ratings_stored(const char *results) {
    g_autofree char *parent = g_build_filename(results, RATINGS_FOLDER, NULL);
    g_autoptr(GPtrArray) folders = subfolders(parent, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; folders && i < folders->len; i++)
        g_ptr_array_extend_and_steal(paths,
                                     files_matching(folders->pdata[i], "board-????????.json"));
    g_ptr_array_sort(paths, names_in_order);
    return paths;
}

/* The views trust a board's shape, so one that has been changed is not read. */
json_t *ratings_read(const char *path, GError **error) {
    g_autoptr(json_t) board = json_read_stored(path, error);
    if (!board)
        return NULL;
    if (seal_remove(board))
        return g_steal_pointer(&board);
    bad_input(error, "%s is damaged; `assay rate` makes it again", path);
    return NULL;
}
