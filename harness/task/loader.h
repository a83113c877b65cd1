/* What the parts of task_load share. Each checks its keys and fills its members of the task. */
#pragma once

#include "task/task.h"

struct loader {
    task *task;
    const struct task_options *options; /* never NULL */
    struct section file;                /* its top-level keys are known and of the right types */
    arena *memory;                      /* the task's */
};

/* Checks `variants`, lays the keys of the chosen one over the task's own, and names the task. It
 * comes first. */
bool load_variant(struct loader *self, GError **error);

/* `data`, which may be absent, with the options that choose the items. */
bool load_data(struct loader *self, GError **error);

/* For load_data: `releases`, with --release. It narrows the sources, which have been read. */
bool load_release(struct loader *self, const struct section *data, struct data_source *source,
                  GError **error);

/* For load_data: appends a struct expression for each of --since and --until, on a field. */
bool load_window(struct loader *self, const char *field, GArray *filters, GError **error);

/* `fewshot.data`, which may be absent. Without `fields` of its own it has those of the items. */
bool load_example_data(struct loader *self, const struct section *data, struct data_source *source,
                       GError **error);

/* `extract`, the scorers, `metrics` and their settings. */
bool load_scoring(struct loader *self, GError **error);

/* The prompts, `choices`, `fewshot` and `generation`. It comes after load_scoring. */
bool load_asking(struct loader *self, GError **error);

/* `generation` alone. */
bool load_generation(struct loader *self, GError **error);

/* `choices`, for load_asking. It comes after the prompts. */
bool load_choices(struct loader *self, GError **error);

/* `messages`, `turns`, `tools`, `tool_choice` and `schema`, for load_asking; and a new map of those
 * that are there, for the task's prompt_description. */
bool load_conversation(struct loader *self, GError **error);
json_t *describe_conversation(const struct loader *self);

/* The task owns the result. */
template *load_template(struct loader *self, const char *source, struct place place,
                        GError **error);

/* A part of the file as a person would write it: 5 gives "5". NULL gives NULL. */
const char *load_spelling(struct loader *self, const json_t *content);

extern const struct key_spec generation_keys[];
