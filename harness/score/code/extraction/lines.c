#include "score/code/extraction/lines.h"

bool next_word(const char **at, GString *word) {
    const char *start = *at;
    while (*start && !is_word_character(*start))
        start++;
    const char *end = start;
    while (is_word_character(*end))
        end++;
    g_string_append_len(g_string_truncate(word, 0), start, end - start);
    *at = end;
    return end > start;
}

bool has_word(const char *text, const char *word) {
    for (const char *at = text; *at; at++)
        if (*at == *word && (at == text || !is_word_character(at[-1])) &&
            starts_with_word(at, word))
            return true;
    return false;
}

void append_shifted(GString *out, const char *lines, const char *from, size_t from_size,
                    const char *to) {
    for (const char *line = lines; *line; line = line_after(line)) {
        if (!line_is_blank(line) && strncmp(line, from, from_size) == 0) {
            g_string_append(out, to);
            line += from_size;
        }
        g_string_append_len(out, line, line_after(line) - line);
    }
    if (out->len > 0 && out->str[out->len - 1] != '\n')
        g_string_append_c(out, '\n');
}

char *with_plain_newlines(const char *text) {
    char *plain = g_strdup(g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text);
    char *to = plain;
    for (const char *from = plain; *from; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *to++ = *from;
    *to = '\0';
    return plain;
}
