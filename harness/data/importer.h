/* Another program's layout of outputs. The importers are in run/importers/, a file for each. */
#pragma once

#include "data/row_file.h"

struct importer {
    /* The fields that it supplies from a file with this first record; 0 if that is not its own. */
    field_set (*recognise)(const value *first, const struct read_request *request);

    /* Sets a record's rows, of which there may be none. Each is zeroed but for its fields; the
     * caller keeps those that were chosen, adds those that the user named, and sets the rest. */
    bool (*read)(const row_file *file, const value *record, struct place place, arena *memory,
                 struct rows *rows, GError **error);

    /* Members below this line are the join's, and not the concern of row_file. */
};
