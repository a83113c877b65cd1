/* A single JSON object that holds a whole table, as pandas, SQuAD and scripts write them. */
#pragma once

#include "data/reader.h"

/* Sets *records to a new list, or to NULL where the object is itself one record. */
bool document_records(json_t *document, const struct read_request *request, json_t **records,
                      GError **error);
