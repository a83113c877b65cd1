/*
 * Lines in on standard input and out on standard output, for as long as the input stays open. The
 * other side may write any amount before it reads: what it has not taken waits in a nameless file.
 */
#pragma once

#include "base/error.h"

#include <textmetrics.h>

typedef struct line_link line_link;

struct arrival {
    tm_text text;  /* without its line end; `data` is NULL for one over LIMIT_ROW_BYTES */
    size_t number; /* from 1 */
};

line_link *line_link_new(void);
void line_link_free(line_link *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(line_link, line_link_free)

/* Waits for a line that is not blank, and gives it with those that have come along: at most `most`,
 * and about `bytes` in all. They (struct arrival) last until the next call. There are none once the
 * input has ended and all output is written, or once nobody reads. NULL on an error. */
const GArray *line_link_receive(line_link *self, size_t most, size_t bytes, GError **error);

/* Never waits for the reader. */
bool line_link_send(line_link *self, const GString *lines, GError **error);
