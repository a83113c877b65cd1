/* Runs programs on several sandboxes at once. Every call is safe from any thread. */
#pragma once

#include "score/code/problem.h"

typedef struct pool pool;

/* A program that is waiting, running or done. */
typedef struct trial trial;

/* A job's thread and sandbox start when there is work for them. Borrows the runner. */
pool *pool_new(const sb_runner *runner, size_t jobs);

/* Abandons what was offered and is not done. Every trial must have been collected. */
void pool_free(pool *self);

/* Starts a program, or joins a recent trial of the same one. The trial must be collected. */
trial *pool_submit(pool *self, problem *tests, const char *code);

/* Starts a program that will be submitted later, unless many are waiting already. */
void pool_offer(pool *self, problem *tests, const char *code);

/* Waits for a verdict. Sets *detail to new, valid UTF-8, or to NULL when there is nothing to say.
 */
enum sb_verdict pool_collect(pool *self, trial *submitted, char **detail);
