/*
 * The two digests by which a stored reply is matched with an item. Neither is ever 0.
 *
 * A request's digest covers all that shaped the reply, so a run may reuse the reply wherever that
 * agrees. A question's covers only the item's own part in it, so scoring a run again can check it
 * without the examples and options of the run.
 */
#pragma once

#include "base/json.h"
#include "data/row.h"

/* `settings` is from endpoint_digest. The values are as a log's `sent` and `sent_choices`. */
guint64 request_digest(guint64 settings, const value *sent, const value *choices);

/* New: the paths of the fields that a run's prompts read, by its record; it ends with NULL. */
char **question_paths(const json_t *record);

/* With no paths, as when a text is weighed, the item's text is its question. */
guint64 question_digest(char *const *paths, const struct item *item);

/* Of any text. */
guint64 text_digest(const char *data, size_t size);
