/* The supervisor's side of warm interpreters. runtime/assay_warm.py is the other, and describes
 * their exchange. */
#pragma once

#include "supervisor/launch.h"
#include "supervisor/watch.h"

enum { SB_WARM_INTERPRETERS = 6 };

struct sb_warm {
    char command[256];
    pid_t process;
    int socket;
    int errors; /* the interpreter's own */
};

/* Starts zeroed. The most recently chosen comes first. */
struct sb_warm_pool {
    struct sb_warm interpreters[SB_WARM_INTERPRETERS];
    size_t count;
};

/* Chooses, for the calls below, the interpreter that has the command of `launch`, and starts it if
 * need be. Sets the streams of `launch`. */
bool sb_warm_choose(struct sb_warm_pool *pool, struct sb_launch *launch, struct sb_error *error);
void sb_warm_stop(struct sb_warm_pool *pool);

/* Asks for the fork that will take the next sample. Nothing of the last one may still run. */
bool sb_warm_fork(const struct sb_warm_pool *pool, struct sb_error *error);

struct sb_warm_job {
    const struct sb_setup *setup;
    const struct sb_step *step;
    size_t source_size;
    /* Standard input, output and error, and a file that holds the source and then the tests. */
    const int *streams;
};

/* Limits that fork and hands it a sample. */
bool sb_warm_run(struct sb_warm_pool *pool, const struct sb_warm_job *job, struct sb_sample *sample,
                 struct sb_error *error);
