/* The command that scores a stored run again as another run was scored. */
#pragma once

#include "store/summary.h"

/* Appends a space and the word, quoted for a shell if it needs that. */
void command_append_word(GString *command, const char *word);

/* New: the record of the run that finished last among those that say how they were scored, which a
 * record of 0.1.0 does not; or NULL. *which, if given, is set to that run. */
json_t *latest_scoring(const summary *const *runs, size_t count, const summary **which);

struct rescoring {
    const json_t *record; /* from latest_scoring */
    const char *name;     /* NULL keeps the run's own */
    size_t limit;         /* 0 for none */
    const char *results;  /* NULL for the folder that holds the run */
    bool is_slice;        /* the limit is for --sample */
};

/* New. */
char *rescoring_command(const summary *run, struct rescoring how);

/* What to say before commands, after "run this": that secrets must be filled in, or nothing. */
const char *rescoring_caveat(const char *commands);

/* New: the parts of a signature that belong to the outputs, so that no scoring can change them. */
char *how_asked(const struct score *score);
