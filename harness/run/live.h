/* A run whose outputs come from an endpoint. */
#pragma once

#include "run/forecast.h"
#include "run/run.h"

/* A plan with its prompts and model, checked but not yet started. */
typedef struct live live;

/* `name` is the run's on the leaderboard. */
live *live_new(const plan *self, const char *name, GError **error);
void live_free(live *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(live, live_free)

/* Comes before live_run, and asks the model nothing: whether every prompt can be made, the outputs
 * will suit the metrics, and the scorers work. */
bool live_check(live *self, GError **error);

/* Makes it one of a command's several runs, as in run/together.h. `together` may be NULL. */
void live_join(live *self, json_t *together);

/* Has live_run tell, as for struct model_watcher, when the server may be given other work. */
void live_watch(live *self, void (*all_begun)(void *context), void *context);

/* New: asks for what the run lacks, scoring replies as they arrive, and stores the result. */
run *live_run(live *self, GError **error);

/* These send nothing and make no run folder. */
bool live_print_requests(live *self, struct forecast *total, GError **error);
bool live_write_batch(live *self, const char *path, const GPtrArray *after, GError **error);
