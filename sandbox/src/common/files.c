#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

void sb_close(int *descriptor) {
    int saved = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = saved;
}

bool sb_path(char path[PATH_MAX], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (size >= PATH_MAX)
        errno = ENAMETOOLONG;
    return size >= 0 && size < PATH_MAX;
}

bool sb_write_all(int descriptor, struct sb_text text) {
    for (size_t done = 0; done < text.size;) {
        ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, text.data + done, text.size - done));
        if (size < 0)
            return false;
        done += (size_t)size;
    }
    return true;
}

bool sb_read_to_end(int descriptor, struct sb_buffer *text) {
    char block[1 << 14];
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block))) > 0)
        sb_buffer_add(text, block, (size_t)size);
    return size == 0 && !text->failed;
}

bool sb_make_parents(int folder, const char *path) {
    char parent[PATH_MAX];
    if (!sb_path(parent, "%s", path))
        return false;
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash > parent && mkdirat(folder, parent, 0700) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

bool sb_write_file(int folder, const char *path, struct sb_text content, mode_t mode) {
    if (!sb_make_parents(folder, path))
        return false;
    SB_AUTO_CLOSE file = openat(folder, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file >= 0 && sb_write_all(file, content);
}

DIR *sb_list_folder(int folder) {
    int own = openat(folder, ".", FOLDER_FLAGS);
    DIR *listing = own < 0 ? NULL : fdopendir(own);
    if (!listing)
        sb_close(&own);
    return listing;
}

const char *sb_next_name(DIR *listing) {
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

/* Removes files and empty folders up to the first folder that holds something, which it opens as
 * `inner`. */
static bool remove_leaves(int folder, int *inner) {
    DIR *listing = sb_list_folder(folder);
    if (!listing)
        return false;
    bool ok = true;
    for (const char *name; ok && *inner < 0 && (name = sb_next_name(listing));) {
        if (unlinkat(folder, name, 0) == 0 || unlinkat(folder, name, AT_REMOVEDIR) == 0)
            continue;
        ok = (errno == ENOTEMPTY || errno == EEXIST) && fchmodat(folder, name, 0700, 0) == 0;
        *inner = ok ? openat(folder, name, FOLDER_FLAGS) : -1;
        ok = *inner >= 0;
    }
    closedir(listing);
    return ok;
}

/* Holds one folder open at a time, since a program can nest them deeper than any stack. */
bool sb_empty_folder(int folder) {
    SB_AUTO_CLOSE current = fcntl(folder, F_DUPFD_CLOEXEC, 0);
    for (size_t depth = 0;;) {
        int next = -1;
        if (!remove_leaves(current, &next))
            return false;
        if (next >= 0) {
            depth++;
        } else if (depth-- == 0) {
            return true;
        } else {
            next = openat(current, "..", FOLDER_FLAGS);
        }
        sb_close(&current);
        current = next;
    }
}

bool sb_remove_folder(const char *path) {
    SB_AUTO_CLOSE folder = open(path, FOLDER_FLAGS);
    return folder >= 0 && sb_empty_folder(folder) && rmdir(path) == 0;
}
