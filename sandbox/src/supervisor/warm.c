#include "supervisor/warm.h"

#include "common/error.h"
#include "common/kernel.h"
#include "supervisor/filter.h"
#include "supervisor/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Followed by the sample filter. */
struct request {
    long long is_case, has_files, source_size;
    char proof[SB_PROOF_SIZE];
};

static bool fail_stopped(const struct sb_warm *warm, struct sb_error *error) {
    SB_AUTO_BUFFER output = {0};
    sb_read_to_end(warm->errors, &output);
    struct sb_text text = sb_buffer_text(&output);
    size_t shown = sizeof error->message / 2;
    return sb_fail(error, "the warm interpreter stopped: %s",
                   text.data + (text.size > shown ? text.size - shown : 0));
}

bool sb_warm_fork(const struct sb_warm_pool *pool, struct sb_error *error) {
    const struct sb_warm *warm = pool->interpreters;
    return send(warm->socket, "f", 1, MSG_NOSIGNAL) == 1 || fail_stopped(warm, error);
}

static bool meet_fork(const struct sb_warm *warm, pid_t *process, struct sb_error *error) {
    struct pollfd events[] = {{SB_SUPERVISOR_SOCKET, POLLRDHUP}, {warm->socket, POLLIN}};
    if (poll(events, SB_COUNT(events), -1) < 0 || events[0].revents)
        return sb_fail(error, "the run was cancelled");
    return recv(warm->socket, process, sizeof *process, MSG_TRUNC) == sizeof *process ||
           fail_stopped(warm, error);
}

static void stop(struct sb_warm *warm) {
    if (warm->process > 0)
        sb_end_group(warm->process);
    sb_close(&warm->socket);
    sb_close(&warm->errors);
}

void sb_warm_stop(struct sb_warm_pool *pool) {
    while (pool->count > 0)
        stop(&pool->interpreters[--pool->count]);
}

/* Stops the least recently chosen. Its waiting fork becomes the supervisor's to reap. */
static bool keep_at_most(struct sb_warm_pool *pool, size_t count, struct sb_error *error) {
    while (pool->count > count) {
        pid_t waiting = 0;
        if (!meet_fork(&pool->interpreters[pool->count - 1], &waiting, error))
            return false;
        stop(&pool->interpreters[--pool->count]);
        sb_end_group(waiting);
    }
    return true;
}

static bool start(struct sb_warm *warm, struct sb_launch *launch, struct sb_error *error) {
    *warm = (struct sb_warm){.socket = -1, .errors = -1};
    int sockets[2], errors[2];
    if (snprintf(warm->command, sizeof warm->command, "%s", launch->command) >=
        (int)sizeof warm->command)
        return sb_fail(error, "the warm interpreter's command is too long");
    if (!sb_check(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), "make a socket",
                  error) ||
        !sb_check(pipe2(errors, O_CLOEXEC | O_NONBLOCK), "make a pipe", error))
        return false;
    SB_AUTO_CLOSE nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    memcpy(launch->streams, (int[]){nothing, nothing, errors[1], sockets[1]},
           sizeof launch->streams);
    warm->process = sb_launch(launch, error);
    warm->socket = sockets[0];
    warm->errors = errors[0];
    close(sockets[1]);
    close(errors[1]);
    return warm->process > 0;
}

static void move_to_front(struct sb_warm_pool *pool, size_t index) {
    struct sb_warm chosen = pool->interpreters[index];
    memmove(pool->interpreters + 1, pool->interpreters, index * sizeof chosen);
    pool->interpreters[0] = chosen;
}

bool sb_warm_choose(struct sb_warm_pool *pool, struct sb_launch *launch, struct sb_error *error) {
    for (size_t i = 0; i < pool->count; i++) {
        if (strcmp(pool->interpreters[i].command, launch->command) == 0) {
            move_to_front(pool, i);
            return true;
        }
    }
    if (!keep_at_most(pool, SB_WARM_INTERPRETERS - 1, error))
        return false;
    move_to_front(pool, pool->count++);
    return start(pool->interpreters, launch, error) && sb_warm_fork(pool, error);
}

/* Where only namespaces keep in the signals of a program that may start processes, it could send
 * them to the other interpreters. */
static bool hide_others(struct sb_warm_pool *pool, const struct sb_warm_job *job,
                        struct sb_error *error) {
    bool exposed = job->step->processes && job->setup->layers[SB_LAYER_NAMESPACES] &&
                   job->setup->landlock_abi < SB_LANDLOCK_SIGNALS;
    return !exposed || keep_at_most(pool, 1, error);
}

static bool send_with_streams(int socket, const struct sb_buffer *bytes, const int *streams) {
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(SB_STREAMS * sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(SB_STREAMS * sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    memcpy(control.room + CMSG_LEN(0), streams, SB_STREAMS * sizeof(int));
    struct iovec data = {bytes->data, bytes->size};
    struct msghdr message = {.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control.room};
    return !bytes->failed && sendmsg(socket, &message, MSG_NOSIGNAL) >= 0;
}

static int receive_ending(const struct sb_sample *sample, struct sb_ending *ending) {
    return recv(sample->news, ending, sizeof *ending, 0) == sizeof *ending ? 1 : -1;
}

bool sb_warm_run(struct sb_warm_pool *pool, const struct sb_warm_job *job, struct sb_sample *sample,
                 struct sb_error *error) {
    const struct sb_warm *warm = pool->interpreters;
    *sample = (struct sb_sample){.news = warm->socket, .ended = receive_ending};
    if (!hide_others(pool, job, error) || !meet_fork(warm, &sample->process, error) ||
        !sb_limit_step(sample->process, job->setup, job->step, error))
        return false;
    struct request request = {job->step->kind == SB_STEP_CASE, job->step->has_files,
                              (long long)job->source_size};
    memcpy(request.proof, job->step->proof, sizeof request.proof);
    SB_AUTO_BUFFER bytes = {0};
    sb_buffer_add(&bytes, &request, sizeof request);
    if (job->setup->layers[SB_LAYER_SECCOMP])
        sb_filter_build_sample(job->setup, job->step->processes, sample->process, warm->process,
                               &bytes);
    if (!send_with_streams(warm->socket, &bytes, job->streams))
        return sb_fail_errno(error, "cannot reach the warm interpreter");
    return true;
}
