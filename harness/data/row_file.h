/*
 * A file of any format as rows. Cutting it into records is cheap and done in turn; reading a cut
 * record is costly and can be done on any thread, until the file is freed. Any file, a pipe too,
 * can be rewound.
 *
 *     row_file_open, row_file_choose, and then row_file_cut and row_file_read to the end
 */
#pragma once

#include "data/derivation.h"
#include "data/row.h"

/* What the user brought a file as. */
enum side {
    SIDE_BOTH, /* outputs beside their references */
    SIDE_OUTPUTS,
    SIDE_REFERENCES,
    SIDE_ITEMS,
};

struct importer;
struct batch_origin;
struct large_texts;

/* What the join asks of an importer. */
struct import_settings {
    const char *filter;       /* the chain to read from a log that has several; may be NULL */
    const char *const *stops; /* that end a batch service's replies; may be NULL */
    bool raw_outputs;         /* a task will extract the answers, so take them before any filter */
    bool matches_exactly;     /* texts will be matched as they stand, so a log's marks must agree */
    const struct batch_origin *batch; /* how the task would ask for a batch; may be NULL */
};

/* Everything in it is borrowed for the file's life. */
struct read_request {
    const char *path; /* "-" is standard input */
    enum side side;
    struct field_names names;
    field_set wanted;           /* ALL_FIELDS while the metrics are not known; guides detection */
    const char *format;         /* NULL: by extension, or else by content */
    const char *const *columns; /* names for a table with no header; may be NULL */
    const struct importer *const *importers; /* to try on outputs; ends with NULL; may be NULL */
    const char *copy;   /* what to read in place of `path`, which is an address; may be NULL */
    derivation *derive; /* its derived fields and filters; may be NULL */
    const char *stem;   /* what they know the file by */
    bool calls;         /* tool calls are scored, so outputs may have no text, and must be sound */
    bool turns;         /* a list of outputs is one conversation's, with a reply for each turn */
    bool formulas; /* predictions and references are mathematics, so a table's stay as written */
    struct large_texts *large; /* takes the texts of JSON records' large fields; may be NULL */
};

typedef struct row_file row_file;

/* A file with no record is an error. */
row_file *row_file_open(const struct read_request *request, GError **error);
void row_file_free(row_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(row_file, row_file_free)

/* ---- What it holds -------------------------------------------------------------------------- */

/* How predictions and references such as 0,5 are read. Only a table with semicolons has a choice.
 */
enum pair_reading { PAIRS_PLAIN, PAIRS_AS_TEXTS, PAIRS_AS_NUMBERS };

struct file_facts {
    struct read_request request;
    const char *name;   /* for messages; never freed */
    const char *stored; /* the path of the file that records' offsets are in; may be NULL */
    bool converted;     /* from Parquet or Arrow */
    const value *first; /* the record that fields are learnt from: the first with no fault */
    bool bare;          /* its records are bare values */
    bool text_cells;    /* every value is a text, as in a table */
    bool spare_outputs; /* it may hold outputs for items that are not scored, as a TREC run does */
    enum pair_reading pairs;
    const struct importer *importer; /* NULL unless another program's layout was recognised */
    struct import_settings import;   /* those of the join's latest pass */
    field_set offered;               /* what it could supply */
    /* These hold once fields are chosen. */
    field_set fields; /* those found; OPTIONAL_FIELDS may be on a row without being here */
    field_set given;  /* of those, the ones at a path that the user gave */
    const char *paths[FIELD_COUNT]; /* where each was found, for field_get; may be NULL */
};

const struct file_facts *row_file_facts(const row_file *file);

void row_file_set_import(row_file *file, struct import_settings import);

/* Where both files have that choice, this one takes the other's, so that equal cells stay equal. */
void row_file_read_pairs_like(row_file *file, const struct file_facts *other);

/* True only the first time, since a file may be joined several times and deserves one warning. */
bool row_file_claim_warning(row_file *file);

/* Finds the wanted fields, and forgets any earlier choice. For those in `strict`, a path that the
 * user gave must be there; the others fall back on their usual names. A file of outputs always gets
 * OPTIONAL_FIELDS too. It may look ahead and rewind, so call it before cutting or between passes.
 */
bool row_file_choose(row_file *file, field_set wanted, field_set strict, GError **error);

/* Sets the error for a field that was not found, with the keys there are and the option to use. */
bool row_file_fail_lacking(const row_file *file, int field, GError **error);

/* ---- Cutting, in turn ----------------------------------------------------------------------- */

/* One record, not yet parsed. Its text, copied anywhere, and its line are enough to read it. */
struct raw_record {
    tm_text text; /* with a NUL after it */
    size_t line;
    gint64 offset; /* of that very text in the `stored` file; negative when it is not there as is */
};

struct cut {
    struct raw_record *records; /* in the arena, with their texts */
    size_t count;               /* 0 at the end */
    size_t bytes;
};

/* The next records: at most `most`, and none after the one that reaches `bytes`. Empty lines at the
 * very end of a file of texts count only with `beside`, when they stand beside another's rows. */
bool row_file_cut(row_file *file, arena *memory, size_t most, size_t bytes, bool beside,
                  struct cut *cut, GError **error);

/* Back to the first record. */
bool row_file_rewind(row_file *file, GError **error);

/* Closes it until it is rewound, since a folder may hold more files than can be open at once. */
void row_file_rest(row_file *file);

/* How much has been cut, from 0 to 1; negative for a pipe. Any thread. */
double row_file_fraction(row_file *file);

/* ---- Reading, on any thread ----------------------------------------------------------------- */

struct rows {
    struct row *list; /* in the arena; they share one `record` */
    size_t count;
    bool left_out; /* by a filter; the one row then has no field but its id, if that */
};

/*
 * A record's rows, with the chosen fields tidied for scoring: null is an empty output, a
 * conversation its last reply, a list in a cell a list. There is one row, except that an output
 * which is a list of several texts is a row for each, and that an importer may give any number.
 * With `turns`, such a list is one row, and only a list of such lists is several.
 * FIELD_ERROR is set only for a fault, and such a row may lack its scores or log-probabilities.
 */
bool row_file_read(const row_file *file, const struct raw_record *raw, arena *memory,
                   struct rows *rows, GError **error);

/* The record alone, with any derived fields; NULL on an error. */
const value *row_file_parse(const row_file *file, const struct raw_record *raw, arena *memory,
                            GError **error);

/* The same, setting *kept to whether the filters keep it. */
const value *row_file_parse_kept(const row_file *file, const struct raw_record *raw, arena *memory,
                                 bool *kept, GError **error);

/* The record's members with these top-level keys, each NULL where it has none. It is meant for
 * looking through a whole file, so it may skip, and not check, the rest of the record. */
bool row_file_peek(const row_file *file, const struct raw_record *raw, const char *const *keys,
                   size_t count, arena *memory, const value **members, GError **error);

/* The rows of a JSON record that stands alone, as if it were the one line of a file with the
 * request's `wanted` fields. The request may name no paths and have no importers. */
bool row_read_alone(const struct read_request *request, const value *record, struct place place,
                    arena *memory, struct rows *rows, GError **error);

struct place row_file_place(const row_file *file, size_t line);

/* New: a file's name without its folder, ".gz" and its extension. */
char *file_stem(const char *path);
