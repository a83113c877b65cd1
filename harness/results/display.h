/* Spellings that the commands over stored results share. */
#pragma once

#include "base/json.h"

/* New: a `ci95` as "low to high", or "-" for null. */
char *format_interval(const json_t *interval);

/* New: an object of settings as "key=value, key=value". */
char *format_settings(const json_t *settings);

/* New: what a reader should know of a board's entry beside its score. */
char *format_notes(const json_t *entry);

/* New: UTF-8 text with its middle left out, where it is much over `limit` characters. */
char *shorten(const char *text, size_t limit);

/* One line on standard output, in ASCII, so that no text in it can drive a terminal. */
void json_print_line(const json_t *value);
