/* Rows of JSON values as the library's columns. */
#pragma once

#include "data/row.h"

/*
 * Fills the batch's column for `role` from the rows, which must outlive it. A row marked in
 * batch->failed may lack the value. Memory that the column needs is added to `owned`, an array
 * that frees its elements with g_free.
 */
bool column_from_rows(tm_batch *batch, tm_role role, const struct row *const *rows, size_t count,
                      GPtrArray *owned, GError **error);
