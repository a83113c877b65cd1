/* Extractors take the answer out of an output. Each is a function and a row in extract.c. */
#pragma once

#include "task/task.h"

/* One text to look through. */
struct search {
    const struct pattern *pattern;
    const char *text;
    const value *choices; /* the item's, or NULL */
    arena *memory;
    GError **error;
};

struct extractor_kind {
    const char *name; /* NULL ends the table */
    const char *summary;
    /* NULL when the text holds no answer, or on an error. Without it the text is its own answer. */
    const value *(*find)(const struct search *search);
    /* Optional, new: the spelling of a reference that holds no answer in the extractor's form. */
    char *(*tidy)(const char *text);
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
void extractor_free(extractor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(extractor, extractor_free)

static inline bool extractor_is(const extractor *self, const char *name) {
    return g_str_equal(self->kind->name, name);
}

struct extraction {
    const value *answer; /* what was found; or else the output after any reasoning */
    bool blank;          /* nothing follows the reasoning */
    bool unparsed;       /* the extractor found nothing */
};

/* An output that is not text is its own answer. It fails only for this output. */
bool extract_answer(const extractor *self, const value *output, const value *choices, arena *memory,
                    struct extraction *found, GError **error);

/* Replaces a reference, or each of a list, by the answer in it; one with none is its own. */
bool extract_references(const extractor *self, const value **references, const value *choices,
                        arena *memory, GError **error);
