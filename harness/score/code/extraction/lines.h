/* Steps through the lines and words of NUL-terminated text. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The start of the following line, or the end of the text. */
static inline const char *line_after(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static inline size_t line_indent(const char *line) {
    return strspn(line, " \t");
}

static inline bool line_is_blank(const char *line) {
    char first = line[line_indent(line)];
    return first == '\n' || first == '\0';
}

/* The first line from here on that is not blank, or the end of the text. */
static inline const char *line_with_text(const char *line) {
    while (*line && line_is_blank(line))
        line = line_after(line);
    return line;
}

static inline bool is_word_character(char c) {
    return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

static inline bool starts_with_word(const char *text, const char *word) {
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 && !is_word_character(text[length]);
}

/* Sets `word` to the next identifier or number and moves past it. False at the end. */
bool next_word(const char **at, GString *word);

bool has_word(const char *text, const char *word);

/* Appends lines, with `to` in place of the `from_size` bytes at `from` wherever a line starts with
 * them. Ends with a newline. */
void append_shifted(GString *out, const char *lines, const char *from, size_t from_size,
                    const char *to);

/* New: without a byte-order mark, and with LF for CRLF. */
char *with_plain_newlines(const char *text);
