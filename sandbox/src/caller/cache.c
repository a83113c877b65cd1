#include "caller/cache.h"

#include "caller/script.h"
#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *sb_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] == '/' ? folder : "/tmp";
}

static unsigned long long mix(unsigned long long hash, const char *text) {
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

/* The name changes with the tool and with the script. */
static bool make_lasting(struct sb_cache *cache, const char *parent, const char *version) {
    struct stat status;
    char path[PATH_MAX];
    if (!parent || stat(cache->tool, &status) != 0)
        return false;
    unsigned long long hash = mix(mix(status.st_mtime, cache->tool), cache->script);
    return sb_path(path, "%s/%s-%s-%016llx/", parent, strrchr(cache->tool, '/') + 1, version,
                   hash) &&
           sb_make_parents(AT_FDCWD, path) && access(path, W_OK) == 0 &&
           realpath(path, cache->path);
}

bool sb_cache_open(struct sb_cache *cache, const char *parent, const char *script,
                   struct sb_toolchain *toolchain, struct sb_error *error) {
    *cache = (struct sb_cache){.tool = toolchain->tool.path, .script = script};
    if (!make_lasting(cache, parent, toolchain->tool.version)) {
        cache->temporary = sb_path(cache->path, "%s/assay-cache-XXXXXX", sb_temporary_folder()) &&
                           mkdtemp(cache->path);
        if (!cache->temporary)
            return sb_fail_errno(error, "cannot make a folder in %s", sb_temporary_folder());
    }
    sb_list_add(&toolchain->readable, "%s", cache->path);
    sb_list_add(&toolchain->environment, "CACHE=%s", cache->path);
    return true;
}

void sb_cache_close(const struct sb_cache *cache) {
    if (cache->temporary)
        sb_remove_folder(cache->path);
}

/* The lock is outside the folder, where a program could take it and keep it. */
bool sb_cache_fill(const struct sb_cache *cache, struct sb_error *error) {
    char done[PATH_MAX], lock_path[PATH_MAX];
    if (!sb_path(done, "%s/done", cache->path) || !sb_path(lock_path, "%s.lock", cache->path))
        return sb_fail_errno(error, "cannot use %s", cache->path);
    if (access(done, F_OK) == 0)
        return true;
    SB_AUTO_CLOSE lock = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock < 0)
        return sb_fail_errno(error, "cannot open %s", lock_path);
    /* Where the file system has no locks, the work may be done twice. */
    TEMP_FAILURE_RETRY(flock(lock, LOCK_EX));
    SB_AUTO_BUFFER output = {0};
    bool filled = access(done, F_OK) == 0 ||
                  (sb_script_run(cache->script, cache->tool, cache->path, &output, error) &&
                   (sb_write_file(AT_FDCWD, done, sb_text_of(""), 0600) || errno == EEXIST ||
                    sb_fail_errno(error, "cannot write %s", done)));
    unlink(lock_path);
    return filled;
}
