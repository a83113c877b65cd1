/* A single JSON object that holds a whole table, as pandas, SQuAD and scripts write them. */
#pragma once

#include "data/row.h"

/* Sets *records to a list, or to NULL where the object is itself one record. */
bool document_records(const value *document, const struct field_names *names, arena *memory,
                      const value **records, GError **error);
