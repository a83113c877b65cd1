#pragma once

#include "supervisor/site.h"

/*
 * Moves into new user, mount, PID, network, IPC and host-name namespaces, whose read-only root
 * holds only the site and its readable paths. Sets the site's `path` and `folder`, and mounts
 * `work`.
 *
 * It returns in a child, the first process of the PID namespace, at whose end the kernel kills all
 * the others. The parent waits for it and exits.
 */
bool sb_namespaces_enter(struct sb_site *site, struct sb_error *error);
