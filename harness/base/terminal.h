/* All that a person reads goes through here, so that users' text cannot drive the terminal. */
#pragma once

#include "base/json.h"

/* Appends text with control characters, other than newline and tab, spelt out as escapes. */
void terminal_append_safe(GString *out, const char *text);

/* To standard output, made safe. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line on standard error, made safe, after "assay: ". */
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Where runs go on at once: names the one that this thread works for, ahead of its warnings and on
 * its progress bars. The name is borrowed, and may be NULL. */
void warn_about(const char *name);
const char *warn_subject(void);

/* Has this thread say nothing twice, by keeping its warnings in a set of new texts; or with NULL,
 * ends that. A task that is made ready for several models would repeat itself. */
void warn_once(GHashTable *lines);

/* One line on standard output, in ASCII, so that no text in it can drive a terminal. */
void json_print_line(const json_t *value);

/* Columns aligned by their width on screen. `alignment` has an 'l' or 'r' for each column. Cells
 * are added left to right, and wrap to the next row; the first row is the heading. */
typedef struct text_table text_table;

text_table *text_table_new(const char *alignment);
void text_table_add(text_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void text_table_print(const text_table *table);
void text_table_free(text_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_table, text_table_free)

/* New: a score to the digits that a table shows, or "-" for NaN. */
char *format_score(double value);

/* New: a `ci95` as "low to high", or "-" for null. */
char *format_interval(const json_t *interval);

/* New: UTF-8 text with its middle left out, where it is much over `limit` characters. */
char *shorten(const char *text, size_t limit);

/* A bar with rate and time left, on standard error once the work has gone on for a moment. Where
 * that is no terminal, it is a line each minute. One thread at a time updates a bar; of several
 * bars, a terminal shows one until it ends or stalls. */
typedef struct progress progress;

progress *progress_new(const char *label, bool quiet);
/* `fraction` is negative when the end is unknown. */
void progress_update(progress *bar, size_t done, double fraction, size_t errors);
/* The same, for a download. `total` is 0 when it is unknown. */
void progress_update_bytes(progress *bar, size_t done, size_t total);
/* For other counts than those, which are worth putting into words only when a line is due. */
bool progress_is_due(const progress *bar);
void progress_draw(progress *bar, double fraction, const char *counts);
void progress_free(progress *bar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(progress, progress_free)
