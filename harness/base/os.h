/* What systems do differently. Where a call may decline, its caller then does without. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* A file in `folder` that has no name yet, or -1. Only Linux has them, and not on NFS. */
int os_open_nameless(const char *folder);

/* Gives such a file a name that is free, or returns false with errno set. */
bool os_name_file(int fd, const char *path);

/* Starts writing the file to disk, where the system can, and does not wait. */
void os_start_flush(int fd);

/* Two connected stream sockets that no child inherits, or false with errno set. */
bool os_socket_pair(int ends[2]);

/* The CPU time that a running thread has used. */
double os_thread_seconds(pthread_t thread);

/* The most memory that this process has had resident. */
size_t os_peak_bytes(void);
