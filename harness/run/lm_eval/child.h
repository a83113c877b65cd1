/* The Python process in which lm-evaluation-harness runs. bridge.py describes what they say. */
#pragma once

#include "base/python.h"
#include "run/plan.h"

#include <pthread.h>

/* Counted, with g_rc_box_acquire. */
typedef struct lm_eval_child {
    python_child *process;
    size_t runs;             /* that it has opened */
    pthread_mutex_t marking; /* it marks one run at a time */
} lm_eval_child;

lm_eval_child *lm_eval_child_start(const struct request *request, GError **error);
void lm_eval_child_release(lm_eval_child *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lm_eval_child, lm_eval_child_release)

/* Takes the line. */
bool lm_eval_send(lm_eval_child *self, json_t *line, GError **error);

/* Its next line, in the arena; NULL on an error. */
const value *lm_eval_receive(lm_eval_child *self, arena *memory, GError **error);
