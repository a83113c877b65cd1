/* Extractors take the answer out of an output. Each is a function and a row in extract.c. */
#pragma once

#include "task/task.h"

/* One text to look through. */
struct search {
    const struct extractor *extractor;
    tm_text text;
    const value *choices; /* the item's, or NULL */
    bool is_reference, cut_off;
    arena *memory;
    GError **error;
};

struct extraction {
    /* What was found; or else the output after any reasoning; or an empty text, where the output's
     * answer is rejected, hedged or cut off. */
    const value *answer;
    bool blank;      /* nothing follows the reasoning */
    bool unfinished; /* and that is because the output was cut off */
    bool unparsed;   /* the extractor found nothing */
    bool ran_on;     /* the answer ended at a stop string, so it is whole whatever came later */
};

struct extractor_kind {
    const char *name; /* NULL ends the table */
    const char *summary;
    /* Sets `unparsed`, and any `answer`. Without it the text is its own answer. */
    struct extraction (*find)(const struct search *search);
    tm_finder finder; /* for those that are the library's */
};

extern const struct extractor_kind extractor_kinds[];

/* Immutable, so threads may share one. */
typedef struct extractor {
    const struct extractor_kind *kind;
    struct pattern *pattern;
    char *signature;      /* names the settings */
    bool keeps_reasoning; /* else that is set apart first */
} extractor;

/* A spec with no name gives `auto`. */
extractor *extractor_new(const struct extract_spec *spec, GError **error);
/* What math_match reads in place of `auto` or `boxed`, whose tidy spelling would lose its units;
 * NULL for the rest. In place of `auto` it has no signature. */
extractor *extractor_new_for_maths(const extractor *asked);
void extractor_free(extractor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(extractor, extractor_free)

static inline bool extractor_is(const extractor *self, const char *name) {
    return g_str_equal(self->kind->name, name);
}

/* An output, with what bears on reading it. */
struct output {
    const value *value;
    const value *choices;   /* the item's, or NULL */
    const GPtrArray *stops; /* the task's stop strings, or NULL */
    bool cut_off;           /* it met the token limit */
};

/* An output that is not text is its own answer. It fails only for this output. */
bool extract_answer(const extractor *self, const struct output *given, arena *memory,
                    struct extraction *found, GError **error);

/* Replaces a reference, or each of a list, by the answer in it; one with none is its own. */
bool extract_references(const extractor *self, const value **references, const value *choices,
                        arena *memory, GError **error);
