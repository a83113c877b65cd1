/* The new root is built at /new, in a staging root that has the host's at /old. */
#include "supervisor/namespaces.h"

#include "common/error.h"
#include "common/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SITE "/sandbox"
#define WORK SITE "/work"

enum { INSIDE_ID = 1000, MAX_LINKS = 40 };

static bool write_setting(const char *path, const char *text, struct sb_error *error) {
    SB_AUTO_CLOSE file = open(path, O_WRONLY | O_CLOEXEC);
    return (file >= 0 && sb_write_all(file, sb_text_of(text))) ||
           sb_fail_errno(error, "cannot write %s", path);
}

static bool create_namespaces(struct sb_error *error) {
    char users[64], groups[64];
    (void)snprintf(users, sizeof users, "%d %u 1", INSIDE_ID, geteuid());
    (void)snprintf(groups, sizeof groups, "%d %u 1", INSIDE_ID, getegid());
    int kinds =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;
    return sb_check(unshare(kinds), "create namespaces", error) &&
           write_setting("/proc/self/setgroups", "deny", error) &&
           write_setting("/proc/self/uid_map", users, error) &&
           write_setting("/proc/self/gid_map", groups, error);
}

static bool become_first_process(struct sb_error *error) {
    pid_t child = fork();
    if (child > 0) {
        close(SB_SUPERVISOR_SOCKET);
        waitpid(child, NULL, 0);
        _exit(EXIT_SUCCESS);
    }
    return sb_check(child, "start a process in the new namespaces", error) &&
           sb_check(prctl(PR_SET_PDEATHSIG, SIGKILL), "follow the parent", error);
}

static bool enter_staging_root(struct sb_error *error) {
    return sb_check(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make mounts private",
                    error) &&
           sb_check(mount("tmpfs", "/tmp", "tmpfs", MS_NOSUID | MS_NODEV, "mode=0700"),
                    "mount a new root", error) &&
           sb_check(mkdir("/tmp/old", 0700), "make a folder in the new root", error) &&
           sb_check(syscall(SYS_pivot_root, "/tmp", "/tmp/old"), "change the root", error) &&
           sb_check(chdir("/"), "enter the new root", error);
}

/* The site's folder is opened before /new becomes a mount of its own, so that it stays writable
 * for the supervisor alone. */
static bool mount_site(struct sb_site *site, struct sb_error *error) {
    char limits[64];
    (void)snprintf(limits, sizeof limits, "mode=0700,size=%dm,nr_inodes=%d", SB_SCRATCH_MB,
                   SB_SCRATCH_FILES);
    if (!sb_path(site->path, SITE) || !sb_make_parents(AT_FDCWD, "/new" WORK "/"))
        return sb_fail_errno(error, "cannot make " WORK);
    site->folder = open("/new" SITE, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return sb_check(site->folder, "open " SITE, error) &&
           sb_check(mount("/new", "/new", NULL, MS_BIND, NULL), "bind the new root", error) &&
           sb_check(mount("tmpfs", "/new" WORK, "tmpfs", MS_NOSUID | MS_NODEV, limits),
                    "mount the scratch folder", error);
}

static bool mount_proc_and_dev(struct sb_error *error) {
    static const char *const links[][2] = {
        {"/proc/self/fd", "/new/dev/fd"},
        {"/proc/self/fd/0", "/new/dev/stdin"},
        {"/proc/self/fd/1", "/new/dev/stdout"},
        {"/proc/self/fd/2", "/new/dev/stderr"},
        {WORK, "/new/dev/shm"},
    };
    bool ok = sb_check(mkdir("/new/dev", 0700), "make /dev", error) &&
              sb_check(mkdir("/new/proc", 0700), "make /proc", error) &&
              sb_check(mount("proc", "/new/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL),
                       "mount /proc", error);
    for (size_t i = 0; ok && i < SB_COUNT(links); i++)
        ok = sb_check(symlink(links[i][0], links[i][1]), "make a link in /dev", error);
    return ok;
}

/* Root is exempt from RLIMIT_NPROC, but not from running out of process ids. */
static bool cap_process_ids(struct sb_error *error) {
    char most[16];
    (void)snprintf(most, sizeof most, "%d", 4 * SB_TASKS);
    return !sb_kernel_caps_ids_apart() ||
           write_setting("/new/proc/sys/kernel/pid_max", most, error);
}

/* `path` holds no link. */
static bool bind_path(const char *path) {
    char old[PATH_MAX], new[PATH_MAX];
    struct stat source, target;
    if (!sb_path(old, "/old%s", path) || !sb_path(new, "/new%s", path) || stat(old, &source) != 0)
        return false;
    if (stat(new, &target) == 0 && source.st_dev == target.st_dev && source.st_ino == target.st_ino)
        return true;
    if (!sb_make_parents(AT_FDCWD, new))
        return false;
    int made = S_ISDIR(source.st_mode) ? mkdir(new, 0700) : mknod(new, S_IFREG | 0400, 0);
    return (made == 0 || errno == EEXIST) && mount(old, new, NULL, MS_BIND | MS_REC, NULL) == 0;
}

static bool copy_link(const char *path, const char *target) {
    char new[PATH_MAX];
    return sb_path(new, "/new%s", path) && sb_make_parents(AT_FDCWD, new) &&
           (symlink(target, new) == 0 || errno == EEXIST);
}

static void remove_last_name(char *path) {
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* Makes `rest`, relative to the link-free `folder`, resolve in the new root as it does on the
 * host: each link on the way is copied, and what lies at the end is bound. */
// NOLINTNEXTLINE(misc-no-recursion): once for each name and link of a path
static bool expose(char folder[PATH_MAX], const char *rest, int links) {
    rest += strspn(rest, "/");
    int size = (int)strcspn(rest, "/");
    if (size == 0)
        return bind_path(folder);
    if (size <= 2 && strncmp(rest, "..", (size_t)size) == 0) {
        if (size == 2)
            remove_last_name(folder);
        return expose(folder, rest + size, links);
    }
    char old[PATH_MAX], target[PATH_MAX] = {0}, onward[PATH_MAX];
    if (!sb_path(old, "/old%s/%.*s", folder, size, rest))
        return false;
    char *path = old + strlen("/old");
    if (readlink(old, target, sizeof target - 1) < 0)
        return sb_path(folder, "%s", path) && expose(folder, rest + size, links);
    if (target[0] == '/')
        folder[0] = '\0';
    return links < MAX_LINKS && copy_link(path, target) &&
           sb_path(onward, "%s%s", target, rest + size) && expose(folder, onward, links + 1);
}

static bool expose_readable(const struct sb_site *site, struct sb_error *error) {
    for (const char *path = NULL; (path = sb_list_next(site->readable, path));) {
        char folder[PATH_MAX] = "";
        bool is_proc = strncmp(path, "/proc/", strlen("/proc/")) == 0;
        if (!is_proc && !expose(folder, path, 0))
            return sb_fail_errno(error, "cannot make %s visible", path);
    }
    return true;
}

static bool enter_new_root(struct sb_error *error) {
    return sb_check(chdir("/new"), "enter the new root", error) &&
           sb_check(syscall(SYS_pivot_root, ".", "."), "change the root", error) &&
           sb_check(umount2(".", MNT_DETACH), "let go of the host's root", error) &&
           sb_check(chdir("/"), "enter the new root", error);
}

/* A mount that came from the host must keep its restrictions. */
static bool make_read_only(const char *path) {
    struct statvfs status;
    if (statvfs(path, &status) != 0)
        return errno == ENOENT || errno == EACCES; /* out of a program's reach as well */
    unsigned long flags = MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID;
    flags |= status.f_flag & ST_NODEV ? MS_NODEV : 0;
    flags |= status.f_flag & ST_NOEXEC ? MS_NOEXEC : 0;
    /* EINVAL: a later mount covers this one. */
    return mount(NULL, path, NULL, flags, NULL) == 0 || errno == EINVAL;
}

static bool make_all_read_only(struct sb_error *error) {
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    if (!mounts)
        return sb_fail_errno(error, "cannot list the mounts");
    bool ok = true;
    for (const struct mntent *entry; ok && (entry = getmntent(mounts));)
        if (strcmp(entry->mnt_dir, WORK) != 0 && !make_read_only(entry->mnt_dir))
            ok = sb_fail_errno(error, "cannot make %s read-only", entry->mnt_dir);
    endmntent(mounts);
    return ok;
}

bool sb_namespaces_enter(struct sb_site *site, struct sb_error *error) {
    return create_namespaces(error) && become_first_process(error) &&
           sb_check(sethostname("sandbox", strlen("sandbox")), "set the host name", error) &&
           enter_staging_root(error) && mount_site(site, error) && mount_proc_and_dev(error) &&
           cap_process_ids(error) && expose_readable(site, error) && enter_new_root(error) &&
           make_all_read_only(error);
}
