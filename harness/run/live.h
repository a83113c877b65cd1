/* A task against an endpoint. */
#pragma once

#include "run/run.h"

/* A plan with its prompts and model, checked but not yet started. */
typedef struct live live;

live *live_new(const plan *self, GError **error);
void live_free(live *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live, live_free)

/* Asks for what the run lacks, scoring replies as they arrive, and stores the result. */
scores *live_run(live *self, const char *name, GError **error);

/* These send nothing and make no run folder. */
bool live_print_requests(live *self, GError **error);
bool live_write_batch(live *self, const char *path, GError **error);
