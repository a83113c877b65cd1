/* The files that a task's `data` names. */
#pragma once

#include "base/json.h"
#include "data/derivation.h"

/* Where some data is: at a path, or else at an address. */
struct data_location {
    const char *path; /* a file or folder, as seen from the working folder */
    const char *url, *sha256;
};

/* New: the last part of its path or address. */
char *data_location_name(const struct data_location *self);

/* A sign that a file is not the task's, though it might be read as if it were. */
struct refusal {
    const char *field;   /* of the file's first record */
    bool lacking;        /* the sign is that it is absent */
    const char *holding; /* a text within it; may be NULL */
    const char *reason;
};

/* A task's `data`. Everything is borrowed, and any pointer may be NULL. */
struct data_source {
    const char *path; /* as in a data_location; from --data it may be an address too */
    const char *url, *sha256;
    const char *files; /* a pattern in the folder; what * matches is each record's `file` */
    const char *const *columns; /* names for a table with no header; ends with NULL */
    bool has_range;             /* only ids from `first_id` to `last_id` are kept */
    double first_id, last_id;
    const struct data_location *listed; /* `sources`, for which a `path` stands in */
    size_t listed_count;
    struct expressions expressions;
    bool quiet;                       /* downloads show no progress */
    const char *const *large;         /* the fields to leave in the file; ends with NULL */
    const char *release;              /* the name for the sources that are `listed` */
    bool omits_sources;               /* the task has others, in other releases */
    const char *date;                 /* the field that --since and --until read */
    const struct data_source *joined; /* see joined_rows.h */
    const char *joined_by;
    const struct refusal *refusals;
    size_t refusal_count;
    bool shuns_key_files; /* see base/key_files.h */
};

/* Its texts are never freed. */
struct data_file {
    const char *name;   /* its path or address */
    const char *stored; /* its path on this machine; the very same text, unless it was downloaded */
    const char *stem;   /* what the pattern's * matches in its name, or else as file_stem */
    const char *sha256; /* of a download; else NULL */
};

/* Whether it starts with hf://, http:// or https://. */
bool is_address(const char *path);

/* New: each struct data_file, in order, downloaded if need be. */
GArray *data_files(const struct data_source *source, GError **error);

/* The one file that a path or an address names. */
bool data_file_find(const char *path, bool quiet, struct data_file *file, GError **error);

/* New: the source, the files that were downloaded for it and its filters, for a run's record. */
json_t *data_describe(const struct data_source *source, const GArray *files);
