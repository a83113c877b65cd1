#include "data/formats/trec_line.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { QRELS_WORDS = 4, RUN_WORDS = 6, LONGEST_NUMBER = 64 };

/* Stops at one word more than a line can have. */
static size_t split_words(tm_text text, tm_text words[RUN_WORDS + 1]) {
    size_t count = 0;
    for (const char *at = text.data, *end = at + text.size; count <= RUN_WORDS;) {
        while (at < end && g_ascii_isspace(*at))
            at++;
        if (at == end)
            break;
        const char *start = at;
        while (at < end && !g_ascii_isspace(*at))
            at++;
        words[count++] = (tm_text){start, (size_t)(at - start)};
    }
    return count;
}

static bool read_number(tm_text word, double *number) {
    char digits[LONGEST_NUMBER], *end = NULL;
    if (word.size >= sizeof digits)
        return false;
    memcpy(digits, word.data, word.size);
    digits[word.size] = '\0';
    *number = g_ascii_strtod(digits, &end);
    return end == digits + word.size && isfinite(*number);
}

enum trec_kind trec_line_parse(tm_text text, struct trec_line *line) {
    tm_text words[RUN_WORDS + 1];
    size_t count = split_words(text, words);
    if (count == 0 || words[0].data[0] == '#')
        return TREC_EMPTY;
    if (count != QRELS_WORDS && count != RUN_WORDS)
        return TREC_NEITHER;
    *line = (struct trec_line){words[0], words[1], words[2]};
    if (!read_number(words[count == RUN_WORDS ? 4 : 3], &line->number))
        return TREC_NEITHER;
    return count == RUN_WORDS ? TREC_RUN : TREC_QRELS;
}
