/*
 * Tasks of the user's lm-evaluation-harness. That tool builds the requests and marks the replies,
 * in a Python child (bridge.py), and the rest is the usual pipeline: a document is an item that
 * lists its requests (model/listed.h), and the tool's marks are a scorer's (run/lm_eval/marks.h).
 */
#pragma once

#include "run/plan.h"

/* The child, which the tasks of a command share. It begins zeroed, starts when it is first needed,
 * and ends with the last of its plans. */
struct lm_eval_session {
    struct lm_eval_child *child;
    const GPtrArray *folders; /* of the user's own tasks */
};

/* Adds the plans for a name such as "lm-eval:gsm8k": one for a task or for a group with figures of
 * its own, and else one for each member. */
bool lm_eval_plan(struct lm_eval_session *session, const char *name,
                  const struct task_options *options, const struct request *request,
                  GPtrArray *plans, GError **error);
