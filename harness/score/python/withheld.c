#include "score/python/withheld.h"

#include "base/key_files.h"
#include "store/results_folder.h"

#include <sys/stat.h>

enum { SHORTEST_KEY = 16, LARGEST_KEY_FILE = 1 << 20 };

const char *path_below(const char *folder, const char *path) {
    size_t size = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

/* By its last name, and for a folder by what it holds. */
static bool is_private(const char *path, bool may_be_folder) {
    const char *name = strrchr(path, '/') + 1;
    return name_suggests_keys(name) || g_ascii_strcasecmp(name, "__pycache__") == 0 ||
           g_ascii_strcasecmp(name, "node_modules") == 0 || !g_utf8_validate(name, -1, NULL) ||
           (may_be_folder &&
            (is_run_folder(path) || folder_holds(path, "leaderboard.json") ||
             folder_holds(path, "pyvenv.cfg") || folder_holds(path, "conda-meta")));
}

static bool is_open(const struct bounds *self, const char *path) {
    for (char *const *root = self->roots; *root; root++) {
        g_autofree char *step = g_strdup(path);
        while (path_below(*root, step) && !is_private(step, true))
            *strrchr(step, '/') = '\0';
        if (path_below(*root, path) && !path_below(*root, step))
            return true;
    }
    return false;
}

static bool holds_key(const struct bounds *self, const char *path) {
    g_autoptr(GMappedFile) file = *self->keys ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    for (char **key = self->keys; size && size <= LARGEST_KEY_FILE && *key; key++)
        if (strlen(*key) >= SHORTEST_KEY && **key != '/' &&
            memmem(g_mapped_file_get_contents(file), size, *key, strlen(*key)))
            return true;
    return false;
}

/* A link counts as what it leads to as well, but may lead to a module anywhere. */
bool is_withheld(const struct bounds *self, const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return !real || !is_open(self, path) ||
           !(g_str_has_suffix(real, ".py") || is_open(self, real)) ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) && holds_key(self, path));
}

bool is_withheld_member(const struct bounds *self, const char *path, unsigned mode) {
    if (S_ISLNK(mode))
        return is_withheld(self, path);
    return is_private(path, S_ISDIR(mode)) || (S_ISREG(mode) && holds_key(self, path));
}

bool is_shared_folder(const char *folder) {
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    struct stat status;
    return (home && (g_str_equal(home, folder) || path_below(folder, home))) ||
           (stat(folder, &status) == 0 && status.st_mode & S_ISVTX);
}
