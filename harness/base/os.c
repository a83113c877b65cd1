#include "base/os.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static size_t peak_resident(void) {
    struct rusage process = {0};
    getrusage(RUSAGE_SELF, &process);
    return (size_t)process.ru_maxrss;
}

#ifdef __linux__

#define OPEN_FILES "/proc/self/fd"

int os_open_nameless(const char *folder) {
    if (access(OPEN_FILES, X_OK) != 0)
        return -1; /* it could never be named */
    return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
}

bool os_name_file(int fd, const char *path) {
    g_autofree char *source = g_strdup_printf(OPEN_FILES "/%d", fd);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void os_start_flush(int fd) {
    (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool os_socket_pair(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}

double os_thread_seconds(pthread_t thread) {
    clockid_t clock = CLOCK_PROCESS_CPUTIME_ID;
    struct timespec time = {0};
    pthread_getcpuclockid(thread, &clock);
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

size_t os_peak_bytes(void) {
    return peak_resident() << 10;
}

#else /* macOS */

#include <errno.h>
#include <mach/mach.h>

int os_open_nameless(const char *folder) {
    (void)folder;
    return -1;
}

bool os_name_file(int fd, const char *path) {
    (void)fd, (void)path;
    errno = ENOTSUP;
    return false;
}

void os_start_flush(int fd) {
    (void)fd;
}

bool os_socket_pair(int ends[2]) {
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

double os_thread_seconds(pthread_t thread) {
    thread_basic_info_data_t used = {0};
    mach_msg_type_number_t size = THREAD_BASIC_INFO_COUNT;
    thread_info(pthread_mach_thread_np(thread), THREAD_BASIC_INFO, (thread_info_t)&used, &size);
    return used.user_time.seconds + used.system_time.seconds +
           (used.user_time.microseconds + used.system_time.microseconds) / 1e6;
}

size_t os_peak_bytes(void) {
    return peak_resident();
}

#endif
