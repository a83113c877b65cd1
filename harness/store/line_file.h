/*
 * A stored JSON Lines file, for store/ alone. It is mapped, so that any thread can read any part,
 * and a file that is replaced meanwhile stays as it was. A place in it is an offset in bytes.
 */
#pragma once

#include "base/error.h"
#include "base/value.h"

typedef struct line_file {
    char *path;
    GMappedFile *map;
    const char *text;
    size_t size;       /* of its whole lines; a torn last one is left out */
    int newest_format; /* a line that states a later one is refused */
} line_file;

line_file *line_file_open(const char *folder, const char *name, int newest_format, GError **error);
void line_file_free(line_file *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(line_file, line_file_free)

/* Gives back the memory that reading a stretch took, so that a large file is never held whole.
 * The stretch can still be read. */
void line_file_forget(const line_file *self, size_t start, size_t end);

/* The rest of the line at `offset`, with its newline; empty at the end of the file. */
tm_text line_file_line(const line_file *self, size_t offset);

/* The object on the line at `offset`. */
const value *line_file_parse(const line_file *self, size_t offset, arena *memory, GError **error);

/* Refuses a line's `format` when it is too new. */
bool line_file_check_format(const line_file *self, gint64 format, GError **error);

/* Says that the line at `offset` is not what assay wrote, and how to mend it. Returns false. */
bool line_file_damaged(const line_file *self, size_t offset, GError **error);

/* Without parsing the rest: the JSON of a member of a line that assay wrote, or an empty text. */
tm_text line_member(tm_text line, const char *key);

/* Whether the JSON of a text or a number is this id. */
bool spells_id(tm_text json, const char *id);
