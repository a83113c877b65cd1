/*
 * A task: what the items are, what a model is asked and how answers are scored. It is parsed and
 * checked whole as it is loaded, with the command line merged in, and never changes afterwards.
 * docs/tasks.md describes its keys. Texts that are absent are NULL.
 */
#pragma once

#include "data/items.h"
#include "task/section.h"
#include "task/template.h"

/* As the library's tm_settings. */
struct metric_settings {
    bool stem, compat, lowercase;
    const char *positive, *tokenizer, *ter_options;
    double min_grade; /* NaN: the library's */
};

/* An absent count is 0 and an absent number NaN: the defaults depend on the endpoint. */
struct generation {
    size_t samples, max_tokens, window, stride;
    double reasoning_tokens, temperature, top_p, seed;
    const char *prefix; /* as typed */
    /* In a task: the strings themselves, never NULL. In the options: as typed, with escapes. */
    GPtrArray *stops;
    /* Set by the loader: the stops were written for the bare prompt, and do not suit a chat. */
    bool stops_for_text_only;
    /* Set by the loader: --reasoning-tokens says that the model thinks. The file's key does not. */
    bool thinks;
};

/* What the command line says of a task. An option replaces the file's key. */
struct task_options {
    const char *name;    /* in place of its own */
    const char *variant; /* one of its `variants`; NULL: the keys outside them */
    const char *data;
    const char *where; /* narrows the task's own filter, and does not replace it */
    const char *release;
    const char *since, *until; /* dates, which narrow it too */
    bool quiet;                /* downloads show no progress */
    const char *metrics;       /* separated by commas */
    const char *extract;
    struct metric_settings settings;
    struct field_names fields;
    const char *system, *permute;
    double num_fewshot; /* NaN: the task's */
    struct generation generation;
    /* Optional: whether the command has an option of this name, such as "base-url". */
    bool (*has_option)(const char *name);
    bool shuns_key_files; /* its texts go to an address that a suite chose */
};

/* Which extractor; score/ knows the names. */
struct extract_spec {
    const char *name;    /* NULL when none was chosen; "pattern" with a pattern */
    const char *pattern; /* from {pattern: REGEX} or from pattern=REGEX */
    bool first;          /* the pattern's first match, and not its last */
    struct place place;  /* in the task file; empty for an option */
};

/* One of `scorers`, or the top-level `tests` or `judge`. Its kind, in score/, checks and reads its
 * section when the task is planned, whether or not a metric needs it. */
struct scorer_spec {
    const char *name; /* for a top-level one, its kind */
    const char *kind; /* the key, other than `extract`, that it has */
    bool top_level;
    struct section section; /* what stands under that key; for `check` and `python`, all its keys */
    struct extract_spec extract;
};

/* The templates that word a question. Any may be NULL. */
struct wording {
    const char *group; /* whose they are, in `group_prompts` */
    template *system, *prompt, *chat_prompt;
};

/* What a task says its references are. task/choices.h has their names. */
enum reference_form {
    REFERENCE_UNSTATED,
    REFERENCE_TEXT,
    REFERENCE_LETTER,
    REFERENCE_INDEX,
    REFERENCE_INDEX_FROM_1,
    REFERENCE_LABEL,
};

struct choice_spec {
    const char *field;    /* that lists the choices */
    GPtrArray *templates; /* or one for each; else NULL */
    enum reference_form reference;
    const char *labels;    /* the field that lists them, for REFERENCE_LABEL */
    template *line;        /* one of {{lettered_choices}}; NULL: "A. text" */
    const char *separator; /* before a weighed choice; NULL: a space, where there is none */
    bool shuffle;
    bool generate; /* a model writes its answer even where it could weigh the choices */
};

/* The keys of docs/conversations.md. What is not a field is the same for every item. */
struct conversation_spec {
    const char *messages, *turns; /* fields */
    template **turn_templates;    /* in place of `turns`; it ends with NULL */
    const char *tools_field, *schema_field;
    const value *tools, *schema;
    const char *tool_choice; /* "auto", "none", "required" or a tool's name */
};

struct fewshot {
    size_t count;
    struct data_source data; /* with --data applied where it stands in for this too */
    bool has_data;
    bool is_text; /* `data` is the key `text`: files that hold the examples as they are shown */
    size_t skip_lines;
    bool fixed;            /* an example is shown even where it is one of the items */
    const value *examples; /* a list written in place */
    const char *reference; /* the task's key, since --reference-field speaks of the items */
    template *answer;
    const char *same;
    struct section section; /* for messages */
};

/* A task's items may list requests that another tool has built: see model/listed.h. */
enum listed_requests {
    LISTS_REQUESTS = 1,
    LISTS_PROMPTS = 2,
    LISTS_CONTINUATIONS = 4,
    LISTS_EMPTY_CONTEXTS = 8,
};

typedef struct task {
    const char *name, *description;
    const char *path;     /* for messages */
    const char *folder;   /* relative paths start here */
    const char *text;     /* the file as it was read */
    bool is_private;      /* its items may not be republished */
    bool shuns_key_files; /* as in its options */

    struct data_source data;
    struct field_names item_fields;   /* the task's keys, and the options that replace them */
    struct field_names output_fields; /* the options alone */

    struct wording *wordings; /* one, or one for each of `group_prompts`; see task/wording.h */
    size_t wording_count;
    const char *group_field; /* which picks among them; NULL without `group_prompts` */
    struct conversation_spec conversation;
    struct fewshot fewshot;
    const char *permute;
    struct choice_spec choices;
    const char *continuation; /* the field that is weighed after the prompt, and after any choice */
    bool weighs_text;         /* it has `text`, so a model is asked for log-probabilities */
    struct generation generation;
    unsigned listed;           /* a set of enum listed_requests; 0 for a task that has prompts */
    bool runs_code_unconfined; /* that tool runs the model's code as it marks */

    struct extract_spec extract; /* `letter` where there are choices and no other was chosen */
    GArray *scorers;             /* struct scorer_spec, in the file's order */
    char **metrics;              /* as written, and not yet checked; NULL when none is named */
    struct place metrics_place;  /* empty for -m */
    bool is_maths;               /* the file's own metrics have math_match, whatever -m says */
    struct metric_settings settings;

    /* All that decides the prompts, other than the items and the examples' content. Boards go by
     * its digest, so its shape must not change. */
    json_t *prompt_description;

    /* The loader's: what the members above point into. */
    arena memory;
    json_t *content, *lines;
    GPtrArray *templates;
} task;

/* `name` is a built-in task or a path. `options` may be NULL; their texts are borrowed. */
task *task_load(const char *name, const struct task_options *options, GError **error);

/* The task that `assay score` runs: its options and no more. `generation.stops` may be NULL. */
task *task_from_options(const char *name, const struct task_options *options, GError **error);

/* The same with the options' `generation`, for a caller that will say where its items are. */
task *task_of_listed_requests(const char *name, const struct task_options *options, GError **error);

/* New: a file of JSON or YAML that the task names, such as a schema. */
json_t *task_read_document(const task *self, const char *name, GError **error);

void task_free(task *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(task, task_free)

static inline bool task_has_choices(const task *self) {
    return self->choices.field || self->choices.templates;
}

/* Whether one given text is weighed after each prompt, and nothing is chosen or written. */
static inline bool task_weighs_target(const task *self) {
    return self->continuation && !task_has_choices(self);
}

/* Whether its answers and references are read as mathematics, by a metric or an extractor. */
static inline bool task_reads_formulas(const task *self) {
    for (char *const *name = self->metrics; name && *name; name++)
        if (strstr(*name, "math_match"))
            return true;
    return self->is_maths || !g_strcmp0(self->extract.name, "number") ||
           !g_strcmp0(self->extract.name, "boxed");
}

static inline bool task_has_prompt(const task *self) {
    return self->wordings->prompt || self->wordings->chat_prompt;
}

static inline bool task_has_turns(const task *self) {
    return self->conversation.turns || self->conversation.turn_templates;
}

/* Whether its items give messages, beside a prompt or in place of one. */
static inline bool task_converses(const task *self) {
    return self->conversation.messages || task_has_turns(self);
}

/* Whether it has anything to send to a model that writes. */
static inline bool task_asks(const task *self) {
    return task_has_prompt(self) || task_converses(self);
}

/* Whether a model is offered tools, or a scorer marks its calls. */
static inline bool task_reads_calls(const task *self) {
    for (guint i = 0; i < self->scorers->len; i++)
        if (g_str_equal(g_array_index(self->scorers, struct scorer_spec, i).kind, "tool_calls"))
            return true;
    return self->conversation.tools || self->conversation.tools_field;
}

/* New: an option's text with \n, \r, \t and \\ turned into what they stand for. */
char *task_unescape_option(const char *text);

/* New: the keys of a task or of a suite, unchecked, with `name` filled in. `name` is as for
 * task_load, and `lines` as for yaml_parse. */
json_t *task_peek(const char *name, json_t *lines, GError **error);

/* Whether those keys are a suite's. */
static inline bool is_suite(const json_t *content) {
    return json_object_get(content, "tasks") || json_object_get(content, "models");
}

/* New: the names of the built-in tasks and suites, ending with NULL. */
char **task_builtin_names(void);

/* A built-in task's or suite's file, or NULL. */
const char *task_builtin_text(const char *name);
