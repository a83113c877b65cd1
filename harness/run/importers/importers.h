/* Another program's layout of outputs is a descriptor in a file of this folder and a row in
 * row_file.c.
 */
#pragma once

#include "data/row_file.h"

struct tool {
    /* Whether the first record is this tool's; if so, sets what the file says of its tool. */
    bool (*recognise)(row_file *file);
    /* Appends a row for each sample in a record. Without an id, they go by the record's position.
     */
    bool (*read)(const row_file *file, const json_t *record, struct place place, GArray *rows,
                 GError **error);
};

extern const struct tool lm_eval_tool, batch_tool, bigcode_tool;

/* New: the filter chains of an lm-evaluation-harness log, ending with NULL. Reads the whole file.
 */
char **lm_eval_filters(const struct read_request *request, GError **error);
