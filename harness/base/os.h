/* What only Linux offers. Each call may decline, and its caller then does without. */
#pragma once

#include <stdbool.h>

/* A file in `folder` that has no name yet, or -1. Some file systems, such as NFS, have none. */
int os_open_nameless(const char *folder);

/* Gives such a file a name that is free, or returns false with errno set. */
bool os_name_file(int fd, const char *path);

/* Starts writing the file to disk, and does not wait. */
void os_start_flush(int fd);
