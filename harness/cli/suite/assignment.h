/* One task for one model, with the options that it runs under: those of the command line, and in
 * their gaps a suite's, from the task's entry, then the model's, then the top of the file. */
#pragma once

#include "cli/suite/suite_keys.h"

typedef struct assignment {
    struct run_options options;
    const struct suite_task *task;
    const struct suite_model *model; /* NULL where the suite's own are not used */
    GArray *keys;                    /* the struct suite_key that have gone into the options */
    GArray *gates;                   /* the struct suite_key of those, which are kept apart */
    bool heeds_allowed_keys;         /* --allow-key let one of the suite's addresses have a key */
    arena memory;
    GPtrArray *lists; /* of the options, those that it owns */
} assignment;

/* The command's options outlive it. */
assignment *assignment_new(const struct run_options *command, const struct suite_task *listed,
                           const struct suite_model *model, GError **error);
void assignment_free(assignment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assignment, assignment_free)

/* Whether TASK, in TASK=PATH or as a key, means this one. */
bool is_called(const struct suite_task *listed, const char *name);

/* Whether the command line has --FLAG=false, which leaves no trace in the options. */
bool is_switched_off(const struct run_options *command, const char *flag);

/* The suite's key that set an option, or NULL. */
const struct suite_key *assignment_key(const assignment *self, const char *option);

/* Puts before an error that is set the place in the suite that it is about: the key that it
 * names, or else the task's entry. Returns false. */
bool assignment_locate(const assignment *self, GError **error);
