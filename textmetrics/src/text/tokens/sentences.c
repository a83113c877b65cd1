/* Where sentences end. The case of the next word is no guide, since many data sets are lower-cased
 * throughout. */
#include "text/tokens/rouge_words.h"

/* Those that seldom end a sentence and are not words themselves. */
static const char abbreviations[][8] = {"mr",  "mrs",  "ms",  "dr",  "prof", "st",   "jr",
                                        "sr",  "vs",   "mt",  "lt",  "sgt",  "capt", "col",
                                        "gen", "gov",  "sen", "rep", "rev",  "jan",  "feb",
                                        "aug", "sept", "oct", "nov", "dec",  "cf",   "approx"};

/* One letter, as in "J. Smith" and "U.S.", but not as in "Smith's." */
static bool is_initial(const tm_scan *scan, const tm_word *word) {
    int32_t code;
    if (tm_decode(word->bytes, &code) != word->size || word->size > 2 ||
        (code >= '0' && code <= '9'))
        return false;
    return word->bytes == scan->bytes || (word->bytes[-1] != '\'' && word->bytes[-1] != '"');
}

static bool is_abbreviation(const tm_scan *scan, const tm_word *word) {
    bool listed = false;
    for (size_t i = 0; i < sizeof abbreviations / sizeof abbreviations[0]; i++)
        listed |= word->head[0] == tm_load_word(abbreviations[i]);
    return listed || is_initial(scan, word);
}

static bool is_closing(uint8_t byte) {
    return byte == '"' || byte == '\'' || byte == ')' || byte == ']' || byte == '*';
}

/* `mark` is a newline or one of ".!?", and `last` the word before it. */
static bool ends_sentence(const tm_scan *scan, const uint8_t *mark, const tm_word *last) {
    if (*mark == '\n')
        return true;
    const uint8_t *next = mark + 1;
    while (is_closing(*next))
        next++;
    if (!tm_is_ascii_space(*next))
        return false;
    return *mark != '.' || last->bytes + last->size != mark || !is_abbreviation(scan, last);
}

bool tm_find_sentences(const tm_scan *scan, tm_words words, bool newlines_only,
                       tm_sentences *sentences) {
    const uint64_t *marks =
        tm_scan_mark(scan, newlines_only ? TM_BYTES("\n\n") : TM_BYTES("\n\n!!..??"));
    uint32_t *starts = TM_NEW(&scan->workspace->row, uint32_t, words.count + 1);
    if (!marks || !starts)
        return false;
    size_t count = 0, before = 0;
    starts[0] = 0;
    for (tm_bits bits = tm_bits_of(scan, marks); tm_next_bit(&bits);) {
        const uint8_t *mark = scan->bytes + bits.at;
        while (before < words.count && words.words[before].bytes < mark)
            before++;
        if (before > starts[count] && ends_sentence(scan, mark, &words.words[before - 1]))
            starts[++count] = before;
    }
    if (words.count > starts[count])
        starts[++count] = words.count;
    *sentences = (tm_sentences){starts, count};
    return true;
}
