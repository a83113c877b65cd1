/* Descriptors and folders. On failure errno says why. */
#pragma once

#include "common/buffer.h"

#include <dirent.h>
#include <limits.h>
#include <sys/types.h>

/* Closes a descriptor unless it is negative, and makes it so. Keeps errno. */
void sb_close(int *descriptor);
#define SB_AUTO_CLOSE __attribute__((cleanup(sb_close))) int

/* False when the path is too long. */
bool sb_path(char path[PATH_MAX], const char *format, ...) __attribute__((format(printf, 2, 3)));

bool sb_write_all(int descriptor, struct sb_text text);
bool sb_read_to_end(int descriptor, struct sb_buffer *text);

/* Makes the folders that lead to `path`, which is relative to `folder`. */
bool sb_make_parents(int folder, const char *path);

/* Makes a new file, and the folders that lead to it. */
bool sb_write_file(int folder, const char *path, struct sb_text content, mode_t mode);

/* Lists a folder from its start. The caller closes the listing. */
DIR *sb_list_folder(int folder);

/* The next name other than "." and ".."; NULL at the end. */
const char *sb_next_name(DIR *listing);

/* Removes all that is in a folder, whatever its depth and modes. Follows no link. */
bool sb_empty_folder(int folder);
bool sb_remove_folder(const char *path);
