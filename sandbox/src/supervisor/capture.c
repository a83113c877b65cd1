#include "supervisor/capture.h"

#include "common/error.h"
#include "common/files.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The tail is longer than a result's detail, since a runtime may print why it failed and then the
 * stack of each thread. */
enum { BLOCK_BYTES = 1 << 16, TAIL_BYTES = 1 << 15 };

static bool open_pipe(int *read_end, int *write_end, struct sb_error *error) {
    int ends[2];
    if (!sb_check(pipe2(ends, O_CLOEXEC), "make a pipe", error))
        return false;
    *read_end = ends[0];
    *write_end = ends[1];
    return sb_check(fcntl(*read_end, F_SETFL, O_NONBLOCK), "set up a pipe", error);
}

bool sb_capture_open(struct sb_capture *capture, const struct sb_step *step, int *output,
                     int *errors, struct sb_error *error) {
    *capture = (struct sb_capture){.proof = step->proof, .output = -1, .errors = -1};
    if (!open_pipe(&capture->errors, errors, error))
        return false;
    if (step->kind == SB_STEP_CASE)
        return open_pipe(&capture->output, output, error);
    *output = step->kind == SB_STEP_COMPILE ? fcntl(*errors, F_DUPFD_CLOEXEC, 0)
                                            : open("/dev/null", O_WRONLY | O_CLOEXEC);
    return sb_check(*output, "open standard output", error);
}

void sb_capture_release(struct sb_capture *capture) {
    sb_close(&capture->output);
    sb_close(&capture->errors);
    sb_buffer_release(&capture->kept);
    sb_buffer_release(&capture->tail);
}

static bool read_block(int *pipe_end, struct sb_buffer *into) {
    char block[BLOCK_BYTES];
    ssize_t size = *pipe_end < 0 ? -1 : read(*pipe_end, block, sizeof block);
    if (size == 0)
        sb_close(pipe_end);
    if (size > 0)
        sb_buffer_add(into, block, (size_t)size);
    return size > 0;
}

static void cut(struct sb_buffer *buffer, char *start, size_t size) {
    const char *end = buffer->data + buffer->size;
    memmove(start, start + size, (size_t)(end - start) - size + 1);
    buffer->size -= size;
}

/* The secret counts only at the end of a line, where it never stands in the program's own text. */
static void find_proof(struct sb_capture *capture) {
    char line[SB_PROOF_SIZE + 1];
    memcpy(line, capture->proof, SB_PROOF_SIZE);
    line[SB_PROOF_SIZE] = '\n';
    char *found = memmem(capture->tail.data, capture->tail.size, line, sizeof line);
    if (found) {
        capture->proved = true;
        cut(&capture->tail, found, sizeof line);
    }
}

bool sb_capture_read(struct sb_capture *capture) {
    bool had_output = read_block(&capture->output, &capture->kept);
    if (capture->kept.size > (size_t)SB_OUTPUT_MB << 20) {
        capture->overflowed = true;
        sb_close(&capture->output);
        sb_buffer_release(&capture->kept);
    }
    struct sb_buffer *tail = &capture->tail;
    bool had_errors = read_block(&capture->errors, tail);
    if (had_errors && !tail->failed)
        find_proof(capture);
    if (tail->size > TAIL_BYTES)
        cut(tail, tail->data, tail->size - TAIL_BYTES);
    return had_output || had_errors;
}
