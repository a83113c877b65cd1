#include "score/checks/counts.h"

/* Whether this is punctuation that stands apart from the words around it. */
static bool parts_words(const char *at, const char *end) {
    gunichar c = character_at(at);
    if (c >= 0x80)
        return is_white_space(c) || (c >= u'‒' && c <= u'―') || c == u'‘' || c == u'’' ||
               c == u'“' || c == u'”' || c == u'„' || c == u'«' || c == u'»';
    if (g_ascii_isalnum(c) || c == '\0')
        return false;
    if (c == ':' || c == ',')
        return at + 1 == end || !g_ascii_isdigit(at[1]);
    if (c == '-' || c == '.')
        return at + 1 < end && at[1] == *at;
    return is_white_space(c) || strchr("\"`;@#$%&?!*()[]{}<>", *at);
}

static bool ends_in_any_case(tm_text word, const char *ending) {
    size_t size = strlen(ending);
    return word.size >= size && g_ascii_strncasecmp(text_end(word) - size, ending, size) == 0;
}

/* The bytes at the end of a contraction that are a word of their own; 0 for other words. */
static size_t contracted_size(tm_text word) {
    static const char *const endings[] = {"n't", "'s", "'m", "'d", "'ll", "'re", "'ve"};
    static const char *const pairs[] = {"cannot", "gimme", "gonna", "gotta", "lemme", "wanna"};
    enum { FIRST_OF_PAIR = 3 };
    bool has_apostrophe = memchr(word.data, '\'', word.size);
    for (size_t i = 0; has_apostrophe && i < G_N_ELEMENTS(endings); i++)
        if (ends_in_any_case(word, endings[i]))
            return strlen(endings[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (word.size == strlen(pairs[i]) && ends_in_any_case(word, pairs[i]))
            return word.size - FIRST_OF_PAIR;
    return 0;
}

static size_t capital_parts(tm_text word) {
    word = text_strip(text_strip(word, '\'', '\''), '.', '.');
    const char *cut = text_end(word) - contracted_size(word);
    return (size_t)(text_cases(text_between(word.data, cut)) == CASES_UPPER) +
           (text_cases(text_between(cut, text_end(word))) == CASES_UPPER);
}

size_t count_capital_words(tm_text text) {
    size_t count = 0;
    const char *start = text.data, *end = text_end(text);
    bool may_have_capital = false;
    for (const char *at = start; at < end; at = next_character(at)) {
        if (g_ascii_islower(*at))
            continue;
        if (parts_words(at, end)) {
            count += may_have_capital ? capital_parts(text_between(start, at)) : 0;
            start = next_character(at);
            may_have_capital = false;
        } else {
            may_have_capital = true;
        }
    }
    return count + capital_parts(text_between(start, end));
}
