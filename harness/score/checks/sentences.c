/*
 * A sentence may end at a full stop, a question mark or an exclamation mark that is followed by
 * white space or by punctuation. A run of text without white space ends one sentence at most.
 */
#include "score/checks/counts.h"

/* Both are in lower case, and between spaces. "e.g." and "etc." are left out as Punkt leaves them
 * out, so that counts agree with those that others report. */
static const char abbreviations[] =
    " mr mrs ms dr prof st jr sr gen col lt maj sen rep inc ltd co corp bros v vs ave ft mg a.m "
    "p.m "
    "a.d ph.d u.s u.s.a u.k u.n d.c n.y l.a jan feb aug sep sept oct nov dec ";
/* With a capital, these start a sentence even after an abbreviation. */
static const char openers[] =
    " the this these there they it he she i we in if but so yet when while although however thus "
    "since many most some both ";

static bool is_listed(const char *list, tm_text word) {
    char sought[16] = " ";
    if (word.size + 3 > sizeof sought || memchr(word.data, '\0', word.size))
        return false;
    for (size_t i = 0; i < word.size; i++)
        sought[i + 1] = g_ascii_tolower(word.data[i]);
    sought[word.size + 1] = ' ';
    return strstr(list, sought);
}

static bool is_among(gunichar c, const char *ascii) {
    return c && c < 0x80 && strchr(ascii, (int)c);
}

static bool is_quote(gunichar c) {
    return c == '"' || c == '\'' || c == u'‘' || c == u'’' || c == u'“' || c == u'”' || c == u'«' ||
           c == u'»';
}

static bool ends_word(gunichar c) {
    return !g_ascii_isalnum(MIN(c, 0x80)) && (is_quote(c) || is_among(c, "()[]{};:*@?!"));
}

/* The word that a full stop follows. */
static tm_text word_before(tm_text text, const char *stop) {
    const char *start = stop;
    while (start > text.data) {
        gunichar before = character_at(g_utf8_prev_char(start));
        if (is_white_space(before) || ends_word(before)) {
            /* The "s" of "it's." is no initial. */
            bool is_apostrophe = before == '\'' || before == u'’';
            start = is_apostrophe ? g_utf8_prev_char(start) : start;
            break;
        }
        start = g_utf8_prev_char(start);
    }
    while (start < stop && is_among(character_at(start), "-,#&`"))
        start++;
    return text_between(start, stop);
}

static bool is_number(tm_text word) {
    for (size_t i = 0; i < word.size; i++)
        if (!g_ascii_isdigit(word.data[i]) && !is_among((guchar)word.data[i], ",.-"))
            return false;
    return word.size > 0 && g_ascii_isdigit(word.data[0]);
}

static bool starts_with_opener(tm_text text) {
    size_t size = 0;
    while (size < text.size && g_ascii_isalpha(text.data[size]))
        size++;
    return size > 0 && g_ascii_isupper(*text.data) &&
           is_listed(openers, (tm_text){text.data, size});
}

/* `next` is the rest of the text, without white space before it, and is not empty. */
static bool stop_ends_sentence(tm_text text, const char *stop, tm_text next) {
    tm_text word = word_before(text, stop);
    if (text_ends_with(word, LITERAL(".")) || is_listed(abbreviations, word))
        return starts_with_opener(next);
    bool is_letter = word.size > 0 && next_character(word.data) == stop &&
                     g_unichar_isalpha(character_at(word.data));
    if (!is_letter && !is_number(word))
        return true;
    gunichar following = character_at(next.data);
    if (g_unichar_islower(following) || is_among(following, ";:,.!?"))
        return false;
    if (!g_unichar_isupper(character_at(word.data)) || !g_unichar_isupper(following) ||
        starts_with_opener(next))
        return true;
    /* A capital that opens a line numbers a list. Elsewhere it is the initial of a name. */
    const char *before = word.data;
    while (before > text.data && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    return before == text.data || before[-1] == '\n';
}

static bool is_final_mark(char c) {
    return (c == '.') | (c == '?') | (c == '!');
}

/* The last mark from here to the next white space that may end a sentence, or NULL. Moves *from to
 * that white space. */
static const char *last_candidate(const char **from, const char *end) {
    const char *found = NULL, *at = *from;
    for (; at < end && !is_white_space(character_at(at)); at = next_character(at))
        if (is_final_mark(*at) && at + 1 < end &&
            (is_white_space(character_at(at + 1)) || ends_word(character_at(at + 1))))
            found = at;
    *from = at;
    return found;
}

size_t count_sentences(tm_text text) {
    text = text_trim(text);
    size_t ended = 0;
    const char *end = text_end(text), *rest = text.data;
    for (const char *at = text.data; at < end;) {
        if (!is_final_mark(*at)) {
            at++;
            continue;
        }
        const char *mark = last_candidate(&at, end);
        if (!mark)
            continue;
        tm_text next = text_between(after_white_space(text_between(mark + 1, end)), end);
        if (*mark != '.' || stop_ends_sentence(text, mark, next)) {
            ended++;
            rest = next.data;
        }
    }
    /* Quotes and brackets that close the last sentence are not one more. */
    while (ended && rest < end && (is_quote(character_at(rest)) || is_among((guchar)*rest, ")]}")))
        rest = next_character(rest);
    return ended + (rest < end);
}
