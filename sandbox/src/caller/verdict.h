#pragma once

#include "caller/runner.h"

/* Sets a result's verdict and detail from how a step ended. A case's output is not looked at. */
void sb_judge_step(const sb_runner *runner, const struct sb_step *step,
                   const struct sb_reply *reply, struct sb_result *result);

/* The same for a case that ended well, from its output. */
void sb_judge_output(const struct sb_program *program, size_t index, const struct sb_reply *reply,
                     struct sb_result *result);

void sb_judge_fault(const struct sb_error *error, struct sb_result *result);
