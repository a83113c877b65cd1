/* The pipes that a sample writes to, and what is kept of them. */
#pragma once

#include "common/wire.h"

struct sb_capture {
    const char *proof;     /* the secret to look for */
    int output, errors;    /* the ends to read; negative once closed */
    struct sb_buffer kept; /* standard output */
    struct sb_buffer tail; /* the end of standard error, without the proof */
    bool proved, overflowed;
};

/* Sets the ends that the sample writes to, which the caller closes. Standard output is kept for a
 * case, counts as error output for a compiler, and is otherwise thrown away. */
bool sb_capture_open(struct sb_capture *capture, const struct sb_step *step, int *output,
                     int *errors, struct sb_error *error);
void sb_capture_release(struct sb_capture *capture);

/* Reads a block from each pipe that has one, and says whether any had. */
bool sb_capture_read(struct sb_capture *capture);
