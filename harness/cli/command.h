/*
 * A command is a descriptor in a file of its own and a row in commands.c. One table of options
 * drives parsing, help, the man page and completion. Parsing fills a zeroed struct of the
 * command's own; text in it points into argv.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum option_kind {
    OPTION_FLAG,   /* bool */
    OPTION_TEXT,   /* const char * */
    OPTION_COUNT,  /* size_t, from `min` to `max` (0: no maximum); 0 when absent */
    OPTION_NUMBER, /* double, from `min` to `max` (0: no maximum); NaN when absent */
    OPTION_EACH,   /* GPtrArray of text, one for each use; empty when absent */
    OPTION_LIST,   /* the same, and the words that follow it belong to it too */
};

struct option_spec {
    const char *name; /* NULL ends a table */
    char letter;
    enum option_kind kind;
    size_t offset;
    const char *value; /* "FILE", in help */
    const char *help;
    double min, max;
};

struct option_group {
    const char *title; /* NULL ends a table */
    const struct option_spec *specs;
    size_t offset; /* of the struct that `specs` describe, within the command's */
};

struct command {
    const char *name;
    const char *summary;
    const char *usage;       /* a line for each form, without "assay " */
    const char *description; /* wrapped to 100 columns */
    const char *examples;
    const struct option_group *groups;
    size_t options_size;
    /* Optional: told the whole command line before it runs. */
    void (*note_arguments)(void *options, int argc, char **argv);
    /* `words` are the arguments that belong to no option. The error's code is the exit status. */
    bool (*run)(void *options, const GPtrArray *words, GError **error);
};

/* Ends with NULL. */
extern const struct command *const commands[];

/* An option of a command, with the place of its value in the command's struct. */
struct option_value {
    const struct option_spec *spec;
    void *value;
};

/* Makes a zeroed struct of options ready to be filled. New: what owns its lists. */
GArray *options_prepare(const struct option_group *groups, void *options);

/* Its spec is NULL where there is no such option. */
struct option_value option_find(const struct option_group *groups, void *options, const char *name);

/* Takes one use of an option, as it was typed. It borrows the text. */
bool option_store(const struct option_value *slot, char *text, GError **error);

bool option_is_given(const struct option_value *slot);

/* New: the struct option_value of each option that was given, in the order of the help. */
GArray *options_given(const struct option_group *groups, void *options);

/* Appends the option to a list of new arguments, as --name=value for each of its values. */
void option_append_arguments(GPtrArray *arguments, struct option_value option);

/* Parses argv, whose first word is the command's name, and runs the command or prints its help. */
bool command_run(const struct command *command, int argc, char **argv, GError **error);
