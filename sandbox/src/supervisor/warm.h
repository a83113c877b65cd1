/* The supervisor's side of the warm interpreter. runtime/assay_warm.py is the other, and describes
 * their exchange. */
#pragma once

#include "supervisor/launch.h"
#include "supervisor/watch.h"

struct sb_warm {
    pid_t process; /* 0 until it has started */
    int socket;
    int errors; /* the interpreter's own */
};

/* Sets the streams of `launch`. */
bool sb_warm_start(struct sb_warm *warm, struct sb_launch *launch, struct sb_error *error);
void sb_warm_stop(struct sb_warm *warm);

/* Asks for the fork that will take the next sample. Nothing of the last one may still run. */
bool sb_warm_fork(const struct sb_warm *warm, struct sb_error *error);

struct sb_warm_job {
    const struct sb_setup *setup;
    const struct sb_step *step;
    size_t source_size;
    /* Standard input, output and error, and a file that holds the source and then the tests. */
    const int *streams;
};

/* Limits that fork and hands it a sample. */
bool sb_warm_run(const struct sb_warm *warm, const struct sb_warm_job *job,
                 struct sb_sample *sample, struct sb_error *error);
