#include "base/memory.h"

#include "base/file.h"

#include <jansson.h>
#include <unistd.h>

static G_NORETURN void give_up(const char *cause) {
    static const char advice[] = "; stored results are intact, and a live run resumes\n";
    file_write_all(STDERR_FILENO, "assay: ", strlen("assay: "));
    file_write_all(STDERR_FILENO, cause, strlen(cause));
    file_write_all(STDERR_FILENO, advice, strlen(advice));
    _exit(STATUS_FAILURE);
}

void out_of_memory(void) {
    give_up("out of memory");
}

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        out_of_memory();
    return memory;
}

/* GLib's fatal errors are a lack of memory or of threads. */
static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                           void *context) {
    (void)domain, (void)level, (void)context;
    if (strstr(message, "allocate"))
        out_of_memory();
    give_up(message);
}

void memory_install(void) {
    json_set_alloc_funcs(allocate, free);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_fatal_error, NULL);
}
