/* A suite's keys as options of `assay run`. The command's table of options drives this, but a
 * new option is refused as a key until suite_keys.c has it in one of its three lists. */
#pragma once

#include "base/problems.h"
#include "cli/run_options.h"
#include "task/suite.h"

/* One key of a layer. */
struct suite_key {
    const struct layer *layer;
    const char *name; /* as written */
    const json_t *content;
    const struct option_spec *spec;
};

/* New: the struct suite_key of each of the layer's keys that names an option. */
GArray *suite_keys_of(const struct layer *from);

/* Adds a problem for each key that is unknown, out of place or of the wrong type. The calls below
 * take only layers that have none. */
void suite_keys_check(const struct layer *from, problems *found);

/* Whether it holds for a whole command, as `results` does, and not for single runs. */
bool suite_key_is_for_command(const struct suite_key *self);

/* Whether it is a mapping with a path for each task, as `data` and `outputs` may be. */
bool suite_key_is_by_task(const struct suite_key *self);

/* Sets the option, which has no value yet, or adds to its list. Texts are kept in the arena. */
bool suite_key_store(const struct suite_key *self, struct run_options *options, arena *memory,
                     GError **error);

/* Puts the file, line and key before an error that is set. Returns false. */
bool suite_key_locate(const struct suite_key *self, GError **error);
