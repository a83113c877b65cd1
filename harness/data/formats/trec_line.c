#include "data/formats/trec_line.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { TRIPLE_WORDS = 3, QRELS_WORDS = 4, RUN_WORDS = 6, LONGEST_NUMBER = 64 };

static inline bool parts_words(char byte, char separator) {
    return g_ascii_isspace(byte) || byte == separator;
}

/* Stops at one word more than a line needs. */
static size_t split_words(tm_text text, char separator, tm_text words[RUN_WORDS + 1]) {
    size_t count = 0;
    for (const char *at = text.data, *end = at + text.size; count <= RUN_WORDS;) {
        while (at < end && parts_words(*at, separator))
            at++;
        if (at == end)
            break;
        const char *start = at;
        while (at < end && !parts_words(*at, separator))
            at++;
        size_t quoted = separator != ' ' && at - start > 2 && *start == '"' && at[-1] == '"';
        words[count++] = (tm_text){start + quoted, (size_t)(at - start) - 2 * quoted};
    }
    return count;
}

bool trec_read_number(tm_text word, double *number) {
    char digits[LONGEST_NUMBER], *end = NULL;
    if (word.size >= sizeof digits)
        return false;
    memcpy(digits, word.data, word.size);
    digits[word.size] = '\0';
    *number = g_ascii_strtod(digits, &end);
    return word.size && end == digits + word.size && isfinite(*number);
}

enum trec_kind trec_line_parse(tm_text text, char separator, struct trec_line *line) {
    tm_text words[RUN_WORDS + 1];
    size_t count = split_words(text, separator ? separator : ' ', words);
    if (count == 0 || words[0].data[0] == '#')
        return TREC_EMPTY;
    if (count == TRIPLE_WORDS) {
        *line = (struct trec_line){words[0], words[1], .in_digits = true};
        for (size_t i = 0; i < words[2].size; i++)
            line->in_digits &= g_ascii_isdigit(words[2].data[i]);
        return trec_read_number(words[2], &line->number) ? TREC_TRIPLE : TREC_NEITHER;
    }
    if (count != QRELS_WORDS && count < RUN_WORDS)
        return TREC_NEITHER;
    *line = (struct trec_line){words[0], words[2], words[1], .goes_on = count > RUN_WORDS};
    if (!trec_read_number(words[count == QRELS_WORDS ? 3 : 4], &line->number))
        return TREC_NEITHER;
    return count == QRELS_WORDS ? TREC_QRELS : TREC_RUN;
}
