/* Stands in for libFuzzer in ordinary builds: runs a target on each file of a folder. */
#include "fuzz.h"

#include <glib.h>
#include <stdio.h>

static void replay(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL))
        g_error("cannot read %s", path);
    /* Without the final NUL, so that the sanitizer sees a read past the end. */
    g_autofree uint8_t *data = memcpy(g_malloc(MAX(size, 1)), text, size);
    fprintf(stderr, "%s\n", name);
    LLVMFuzzerTestOneInput(data, size);
}

int main(int argc, char **argv) {
    g_autoptr(GDir) seeds = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
    if (!seeds) {
        fprintf(stderr, "usage: %s FOLDER_OF_SEEDS\n", argv[0]);
        return EXIT_FAILURE;
    }
    for (const char *name; (name = g_dir_read_name(seeds));)
        replay(argv[1], name);
    return EXIT_SUCCESS;
}
