/* Extractors take the answer out of an output. Each is a function and a row in extract.c. */
#pragma once

#include "base/json.h"

typedef struct extractor extractor;

struct extractor_kind {
    const char *name; /* NULL ends the table */
    const char *summary;
    /* Sets *answer to a new value, or leaves it NULL when the text holds none. `choices` are the
     * item's, or NULL. Without this function the text is its own answer. */
    bool (*find)(const extractor *self, const char *text, const json_t *choices, json_t **answer,
                 GError **error);
    /* Optional: a new spelling of a reference that holds no answer in the extractor's form. */
    json_t *(*tidy)(const char *text);
};

extern const struct extractor_kind extractor_kinds[];

struct extractor {
    const struct extractor_kind *kind;
    struct pattern *pattern;
    char *signature; /* names the settings */
};

/* `spec` is a name, "pattern=REGEX", or a mapping {pattern, match: first or last}. */
extractor *extractor_new(const json_t *spec, GError **error);
void extractor_free(extractor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(extractor, extractor_free)

/* Replaces a reference, or each of a list, by the answer in it; one with none is its own. */
bool extract_references(const extractor *self, json_t **cell, const json_t *choices,
                        GError **error);
