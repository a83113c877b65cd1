/* Files that are replaced whole or not at all, and locks that die with their process. */
#pragma once

#include "base/error.h"

#include <sys/stat.h>
#include <unistd.h>

/* For g_auto: an open file, or -1. */
typedef int descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(descriptor, close, -1)

/* A file being written beside its final name. Freeing it uncommitted leaves the old file. "-" is
 * standard output, which like any pipe or device gets nothing before the commit. */
typedef struct new_file new_file;

new_file *new_file_open(const char *path, GError **error);
bool new_file_write(new_file *file, const char *data, size_t size, GError **error);
size_t new_file_size(const new_file *file);
bool new_file_truncate(new_file *file, size_t size, GError **error);
bool new_file_commit(new_file *file, GError **error);
void new_file_free(new_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(new_file, new_file_free)

/* A part is never committed, but appended to a file whose parts are written at once. */
new_file *new_file_open_part(GError **error);
bool new_file_append(new_file *file, const new_file *part, GError **error);

/* Opens, writes and commits. */
bool file_replace(const char *path, const char *data, size_t size, GError **error);

/* Writes all of `data`, or returns false with errno set. */
bool file_write_all(int fd, const char *data, size_t size);

/* An empty file with no name, in the folder for temporary files; or -1, with errno set. */
int file_open_spool(void);

/* Whether two paths lead to one regular file. */
bool file_is_same(const char *first, const char *second);

/* Whether an open file still has the size and the time of writing that it was found with. */
bool file_is_unchanged(int fd, const struct stat *found);

/* Compares two char * by their bytes, so that names sort alike on every machine. */
int names_in_order(const void *first, const void *second);

bool folder_make(const char *path, GError **error);

/* Locks `path`, creating it. Returns the descriptor to close, or -1. Without `wait`, a lock that
 * another process holds gives -1 and sets no error. */
int file_lock(const char *path, bool wait, GError **error);
