/* The runs of one command resume together: while any is unfinished, repeating the command takes up
 * the finished ones again, so that only the gaps are paid for. */
#pragma once

#include "base/json.h"

/* New: the `together` of each live run's record, or NULL for a single run. `live` and `saved` list
 * the command's runs, as from run_record_new. *continues says whether it was left unfinished. */
json_t *together_find(const char *results, const json_t *live, const json_t *saved,
                      bool *continues);
