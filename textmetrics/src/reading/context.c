#include "reading/context.h"

enum { MOST_WORDS = 5, LONGEST_SENTENCE = 300 };

bool tm_ends_sentence(tm_text text, const char *at) {
    if ((uint8_t)*at >= 0xE0) {
        int32_t code = tm_code_at(text, at);
        return code == 0x3002 || code == 0x964 || code == 0xFF01 || code == 0xFF1F;
    }
    if (*at != '.' && *at != '?')
        return *at == '\n';
    int32_t next = tm_code_at(text, at + 1);
    bool is_abbreviation = at - text.data >= 2 && at[-2] == 'R' && at[-1] == 's';
    return !is_abbreviation && (!next || tm_is_one_of(next, " \t\r\n*\"<"));
}

const char *tm_sentence_end(tm_text text, const char *at) {
    while (at < tm_end_of(text) && !tm_ends_sentence(text, at))
        at++;
    return at;
}

const char *tm_sentence_start(tm_text text, const char *at) {
    for (const char *from = at; at > text.data && from - at < LONGEST_SENTENCE;) {
        const char *previous = at - tm_code_size(tm_code_before(text, at));
        if (tm_ends_sentence(text, previous))
            break;
        at = previous;
    }
    return at;
}

bool tm_sentence_opens_with(tm_text text, const char *at, tm_word_kind kind) {
    const tm_language *language = NULL;
    at = tm_sentence_start(text, at);
    while (tm_is_one_of(tm_code_at(text, at), " *_#(-"))
        at++;
    return tm_after_word(text, at, kind, &language) != NULL;
}

/* The end of the first of some kinds of word that stands at `at`, or NULL. */
static const char *after_any(tm_text text, const char *at, const tm_word_kind *kinds,
                             const tm_language **language) {
    const char *end = NULL;
    for (; !end && *kinds != TM_WORD_KINDS; kinds++)
        end = tm_after_word(text, at, *kinds, language);
    return end;
}

/* Words in lower case only: a lone capital is a choice, though "E" and "O" are also conjunctions.
 */
static const char *after_conjunction(tm_text text, const char *at, tm_word_kind kind,
                                     const tm_language **language) {
    const char *end = tm_after_word(text, at, kind, language);
    return end == at + 1 && *at < 'a' ? NULL : end;
}

tm_joint tm_read_joint(tm_text text, const char **at) {
    static const tm_word_kind fillers[] = {TM_MAYBE, TM_ABOUT,  TM_LINK,      TM_FILLER,
                                           TM_GUESS, TM_OPTION, TM_WORD_KINDS};
    const tm_language *language = NULL;
    const char *next = tm_after_decoration(text, *at), *end = NULL;
    int32_t code = tm_code_at(text, next);
    tm_joint joint = code == ',' || code == 0x3001 || code == 0xFF0C || code == 0x60C ? TM_LISTED
                     : code == '/' ? TM_ALTERNATIVE
                     : code == '&' ? TM_CONJOINED
                                   : TM_APART;
    if (joint || code == '.' || code == '(')
        next = tm_after_decoration(text, next + tm_code_size(code));
    const char *wrapped = tm_after_literal(text, next, "\\text{");
    next = wrapped ? tm_after_decoration(text, wrapped) : next;
    if ((end = after_conjunction(text, next, TM_OR, &language)))
        joint = TM_ALTERNATIVE;
    else if (code != '.' && code != '(' && (end = after_conjunction(text, next, TM_AND, &language)))
        joint = TM_CONJOINED;
    for (int i = 0; end && i < MOST_WORDS; i++) {
        next = tm_after_decoration(text, end);
        end = after_any(text, next, fillers, &language);
    }
    *at = wrapped && tm_code_at(text, next) == '}' ? tm_after_decoration(text, next + 1) : next;
    return joint;
}

bool tm_is_tentative(tm_text text, const char *at) {
    for (int i = 0; at && i < 3; i++) {
        const tm_language *language = NULL;
        at = tm_before_decoration(text, at);
        if (tm_before_word(text, at, TM_MAYBE, &language))
            return true;
        const char *link = tm_before_word(text, at, TM_LINK, &language);
        at = link ? link : tm_before_word(text, at, TM_FILLER, &language);
    }
    return false;
}

static bool is_negated(tm_text text, const char *at) {
    const tm_language *language = NULL;
    at = tm_before_decoration(text, at);
    const char *option = tm_before_word(text, at, TM_OPTION, &language);
    at = option ? tm_before_decoration(text, option) : at;
    const char *link = tm_before_word(text, at, TM_LINK, &language);
    if (tm_before_word(text, at, TM_NOT, &language))
        return true;
    return link && tm_before_word(text, tm_before_decoration(text, link), TM_NOT, &language);
}

tm_verdict tm_verdict_on(tm_text text, tm_text mention) {
    static const tm_word_kind denials[] = {TM_WRONG, TM_NOT_AFTER, TM_WORD_KINDS};
    static const tm_word_kind fillers[] = {TM_LINK, TM_FILLER, TM_OPTION, TM_WORD_KINDS};
    if (is_negated(text, mention.data))
        return TM_DENIED;
    const char *at = tm_end_of(mention);
    bool is_denied = false;
    for (int i = 0; at && i < MOST_WORDS; i++) {
        const tm_language *language = NULL;
        at = tm_after_decoration(text, at);
        if (tm_script_of(tm_code_at(text, at)) == TM_NO_SCRIPT)
            break;
        /* In "12 wrong answers" and "5 right turns" nothing is said of the number. */
        bool needs_link = i == 0 && tm_script_of(tm_code_at(text, at)) <= TM_CYRILLIC &&
                          tm_digit_value(tm_code_before(text, tm_end_of(mention))) >= 0;
        if (needs_link) {
            at = tm_after_word(text, at, TM_LINK, &language);
            continue;
        }
        if (after_any(text, at, denials, &language))
            return is_denied ? TM_NO_VERDICT : TM_DENIED;
        const char *end = tm_after_word(text, at, TM_RIGHT, &language);

        if (end && (i > 0 || language->script != TM_LATIN ||
                    tm_script_of(tm_code_at(text, tm_after_decoration(text, end))) == TM_NO_SCRIPT))
            return is_denied ? TM_DENIED : TM_APPROVED;
        if ((end = tm_after_word(text, at, TM_NOT, &language)))
            is_denied = true;
        at = end ? end : after_any(text, at, fillers, &language);
    }
    return TM_NO_VERDICT;
}
