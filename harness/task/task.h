/* A task file, built in or the user's. docs/tasks.md describes its keys. */
#pragma once

#include "base/json.h"

typedef struct task {
    const char *name;
    char *path;    /* for messages */
    char *folder;  /* relative paths start here */
    json_t *spec;  /* the file's mapping; its top-level keys are known and of the right type */
    json_t *lines; /* each key's line, by path */
} task;

/* `name` is a built-in task or a path. */
task *task_load(const char *name, GError **error);
void task_free(task *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(task, task_free)

/* New: the names of the built-in tasks, ending with NULL. */
char **task_builtin_names(void);

/* A built-in task's file, or NULL. */
const char *task_builtin_text(const char *name);

enum key_type {
    KEY_TEXT = 1,
    KEY_NUMBER = 2, /* not negative */
    KEY_COUNT = 4,  /* whole and not negative */
    KEY_FLAG = 8,
    KEY_LIST = 16,
    KEY_MAP = 32,
};

struct key_spec {
    const char *name; /* NULL ends a table */
    unsigned types;
};

/* Checks the mapping at `section` ("tests", "generation"), if any, for unknown keys and wrong
 * types. The stage that reads a section holds its table. */
bool task_check_keys(const task *self, const char *section, const struct key_spec *keys,
                     GError **error);

/* Sets a bad-input error that starts with the file and the line of the key at `path`. */
bool task_fail(const task *self, const char *path, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Puts that file and line before an error that is already set, and returns false. */
bool task_locate(const task *self, const char *path, GError **error);
