/*
 * The custom_id of a batch request: assay-POSITION-SAMPLE-HASH. An item's own id may be too long
 * for the providers or hold characters that they refuse, so it appears only as a hash, which shows
 * whether results are being joined to the items that they answer.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* New. `id` is the item's, as items_id spells it. */
char *batch_id_new(const char *id, size_t item, size_t sample);

/* Whether `text` has that form. It belongs to the item if batch_id_new gives the same text. */
bool batch_id_parse(const char *text, size_t *item, size_t *sample);
