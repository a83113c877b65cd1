/* Comes before every source on macOS, and gives it glibc's spelling of what both systems can do.
 * What only Linux can do belongs in harness/base/os.c. */
#pragma once

#include <string.h>

extern char **environ;

#define st_mtim st_mtimespec
#define st_ctim st_ctimespec

static inline void *mempcpy(void *to, const void *from, size_t size) {
    return (char *)memcpy(to, from, size) + size;
}

static inline void *memrchr(const void *bytes, int byte, size_t size) {
    while (size-- > 0)
        if (((const unsigned char *)bytes)[size] == (unsigned char)byte)
            return (char *)bytes + size;
    return NULL;
}
