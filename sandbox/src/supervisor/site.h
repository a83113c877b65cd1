/*
 * Where a supervisor's programs run. Its folder holds three others:
 *
 *     work      the only place that a program can write, emptied after each step
 *     files     the current program's source, support files and compiled files, linked from `work`
 *     runtime   the helpers that run beside programs, from sandbox/runtime
 */
#pragma once

#include "common/files.h"
#include "common/wire.h"

struct sb_site {
    struct sb_setup setup;
    struct sb_text readable, environment; /* lists */
    char path[PATH_MAX];                  /* as programs see it */
    bool temporary;                       /* it is on the host, and has to be removed */
    int folder, work, files;
};

/* Makes the folder, in namespaces of its own if the setup has them, or else under `temporary`. */
bool sb_site_open(struct sb_site *site, const char *temporary, struct sb_error *error);
void sb_site_close(struct sb_site *site);

/* Replaces the program's files with the names and contents that remain in a message. */
bool sb_site_replace_files(const struct sb_site *site, struct sb_message *message,
                           struct sb_error *error);
bool sb_site_link_files(const struct sb_site *site, struct sb_error *error);

/* Adds the plain files at the top of `work` to the program's. */
bool sb_site_keep_products(const struct sb_site *site, struct sb_error *error);
bool sb_site_clear_work(const struct sb_site *site, struct sb_error *error);
