#include "supervisor/warm.h"

#include "common/error.h"
#include "supervisor/filter.h"
#include "supervisor/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Followed by the sample filter. */
struct request {
    long long is_case, source_size;
    char proof[SB_PROOF_SIZE];
};

bool sb_warm_start(struct sb_warm *warm, struct sb_launch *launch, struct sb_error *error) {
    int sockets[2], errors[2];
    if (!sb_check(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), "make a socket",
                  error) ||
        !sb_check(pipe2(errors, O_CLOEXEC | O_NONBLOCK), "make a pipe", error))
        return false;
    SB_AUTO_CLOSE nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    memcpy(launch->streams, (int[]){nothing, nothing, errors[1], sockets[1]},
           sizeof launch->streams);
    *warm = (struct sb_warm){sb_launch(launch, error), sockets[0], errors[0]};
    close(sockets[1]);
    close(errors[1]);
    return warm->process > 0 && sb_warm_fork(warm, error);
}

void sb_warm_stop(struct sb_warm *warm) {
    if (warm->process > 0)
        sb_end_group(warm->process);
}

static bool fail_stopped(const struct sb_warm *warm, struct sb_error *error) {
    SB_AUTO_BUFFER output = {0};
    sb_read_to_end(warm->errors, &output);
    struct sb_text text = sb_buffer_text(&output);
    size_t shown = sizeof error->message / 2;
    return sb_fail(error, "the warm interpreter stopped: %s",
                   text.data + (text.size > shown ? text.size - shown : 0));
}

bool sb_warm_fork(const struct sb_warm *warm, struct sb_error *error) {
    return send(warm->socket, "f", 1, MSG_NOSIGNAL) == 1 || fail_stopped(warm, error);
}

static bool meet_fork(const struct sb_warm *warm, pid_t *process, struct sb_error *error) {
    struct pollfd events[] = {{SB_SUPERVISOR_SOCKET, POLLRDHUP}, {warm->socket, POLLIN}};
    if (poll(events, SB_COUNT(events), -1) < 0 || events[0].revents)
        return sb_fail(error, "the run was cancelled");
    return recv(warm->socket, process, sizeof *process, MSG_TRUNC) == sizeof *process ||
           fail_stopped(warm, error);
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

bool sb_warm_run(const struct sb_warm *warm, const struct sb_warm_job *job,
                 struct sb_sample *sample, struct sb_error *error) {
    *sample = (struct sb_sample){.news = warm->socket, .ended = receive_ending};
    if (!meet_fork(warm, &sample->process, error) ||
        !sb_limit_step(sample->process, job->setup, job->step, error))
        return false;
    struct request request = {job->step->kind == SB_STEP_CASE, (long long)job->source_size};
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
