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
    for (const char *limit = tm_back_from(text, at, LONGEST_SENTENCE); at > limit;) {
        if ((int8_t)at[-1] >= ' ' && at[-1] != '.' && at[-1] != '?') {
            at--;
            continue;
        }
        const char *previous = at - tm_code_size(tm_code_before(text, at));
        if (tm_ends_sentence(text, previous))
            break;
        at = previous;
    }
    return at;
}

static const char *first_word(tm_text text, const char *at) {
    while (tm_is_one_of(tm_code_at(text, at), " *_#(-,:"))
        at++;
    return at;
}

bool tm_sentence_opens_with(tm_text text, const char *at, tm_word_kind kind) {
    at = first_word(text, tm_sentence_start(text, at));
    return tm_after_word(text, at, kind, TM_ANY_LANGUAGE) != NULL;
}

/* The end of the first of some kinds of word that stands at `at`, or NULL. */
static const char *after_any(tm_text text, const char *at, const tm_word_kind *kinds,
                             const tm_language **language) {
    const char *end = NULL;
    for (; !end && *kinds != TM_WORD_KINDS; kinds++)
        end = tm_after_word(text, at, *kinds, language);
    return end;
}

bool tm_is_retracted(tm_text text, const char *at, const tm_language *language) {
    for (int i = 0; i < 4 && at; i++) {
        while (tm_is_one_of(tm_code_at(text, at), " .,!-*\r\n"))
            at++;
        if (tm_after_word(text, at, TM_RETRACTION, &language))
            return true;
        at = tm_after_word(text, at, TM_INTERJECTION, &language);
    }
    return false;
}

const char *tm_condition_start(tm_text text, const char *at) {
    static const tm_word_kind openers[] = {TM_ASIDE, TM_INTERJECTION, TM_WORD_KINDS};
    const char *start = tm_sentence_start(text, at), *word = first_word(text, start);
    /* Most open with no word or with "The", "Therefore" or "Thus", which saves looking it up. */
    if (at - word <= (ptrdiff_t)strlen("If so, ") || tm_after_literal(text, word, "Th"))
        return NULL;
    const char *end = after_any(text, word, openers, &(const tm_language *){tm_languages});
    word = end ? first_word(text, end) : word;
    return tm_after_word(text, word, TM_IF, TM_ANY_LANGUAGE) ? start : NULL;
}

bool tm_has_doubts(tm_text text) {
    static const tm_word_kind kinds[] = {TM_DOUBT, TM_RETRACTION, TM_WORD_KINDS};
    for (const char *at = text.data; at < tm_end_of(text);
         at += tm_code_size(tm_code_at(text, at))) {
        if (after_any(text, first_word(text, at), kinds, TM_ANY_LANGUAGE))
            return true;
        if ((at = tm_sentence_end(text, at)) == tm_end_of(text))
            break;
    }
    return false;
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
