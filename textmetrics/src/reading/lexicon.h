/* The words that answers are given with, in the languages of MGSM and MMMLU. Each language is a row
 * in languages.c. Letter case is ignored, and a word is never matched inside a longer one. */
#pragma once

#include "base/inline.h"
#include "base/utf8.h"

typedef enum {
    TM_ANSWER_WORD,  /* "answer" */
    TM_LINK,         /* "is", between the answer word and the answer */
    TM_FILLER,       /* "correct", "therefore": may stand beside a link, and changes nothing */
    TM_TOPIC,        /* "to", as in "the answer to the riddle is" */
    TM_FINAL,        /* "final" */
    TM_ABOUT,        /* "approximately" */
    TM_MAYBE,        /* "might be" */
    TM_EITHER,       /* "either", "between": announces more than one answer */
    TM_OR,           /* "or" */
    TM_AND,          /* "and" */
    TM_NOT,          /* "not", before what it denies */
    TM_NOT_AFTER,    /* the same after it, in languages that end with the verb */
    TM_IF,           /* "if", "suppose" */
    TM_INTERJECTION, /* "wait", "but" */
    TM_RETRACTION,   /* "I made a mistake" */
    TM_NO_ANSWER,    /* "unknown", "none" */
    TM_OPTION,       /* "option" */
    TM_PICK,         /* "choose", "best option": declares the letter after it */
    TM_RIGHT,        /* "correct", said of a letter or number before it */
    TM_WRONG,        /* "incorrect", likewise */
    TM_THEREFORE,    /* "so" */
    TM_ASIDE,        /* "check", "note": opens a line that is not the answer */
    TM_CIRCUMSTANCE, /* "after", "for": the number after it is not what a sentence reports */
    TM_GUESS,        /* "I would say" */
    TM_MINUS,        /* "negative" */
    TM_OPERATION,    /* "times" */
    TM_QUESTION,     /* "question" */
    TM_ANOTHER,      /* "second", "each": the answer named after it is not the reply's own */
    TM_BOUND,        /* "at least" */
    TM_DOUBT,        /* "wait": opens second thoughts */
    TM_GIVING_UP,    /* "cannot determine" */
    TM_DEFINITE,     /* "the": the number after it was known already */
    TM_TOTAL,        /* "in all" */
    TM_COMMON,       /* frequent words, which tell the language of a sentence */
    TM_WORD_KINDS
} tm_word_kind;

typedef enum {
    TM_LATIN,
    TM_CYRILLIC,
    TM_ARABIC,
    TM_DEVANAGARI,
    TM_BENGALI,
    TM_TELUGU,
    /* From here on, a word may touch the next. */
    TM_THAI,
    TM_HANGUL,
    TM_HAN_OR_KANA,
    TM_NO_SCRIPT
} tm_script;

typedef struct {
    tm_script script;
    bool decimal_comma;                      /* so "1.250" is more than a thousand */
    const char *const *words[TM_WORD_KINDS]; /* in lower case; each list is NULL, or ends in it */
    bool unit_first;                         /* "dola 18" */
} tm_language;

/* In the order of their scripts. English is first, and TM_NO_SCRIPT ends the table. */
extern const tm_language tm_languages[];

/* For the two calls below. */
tm_script tm_script_beyond_ascii(int32_t code);
int tm_native_digit_value(int32_t code);

/* Of a letter or its mark; TM_NO_SCRIPT for anything else. */
static inline tm_script tm_script_of(int32_t code) {
    if (code >= 0x80)
        return tm_script_beyond_ascii(code);
    return (uint8_t)((code | 0x20) - 'a') < 26 ? TM_LATIN : TM_NO_SCRIPT;
}

/* The value of a decimal digit of any of these scripts, or -1. */
static inline int tm_digit_value(int32_t code) {
    if (code >= 0x80)
        return tm_native_digit_value(code);
    return code >= '0' && code <= '9' ? code - '0' : -1;
}

/* The character at `at`, or the one that ends there; 0 outside the text. */
static inline int32_t tm_code_at(tm_text text, const char *at) {
    int32_t code = 0;
    if (at < tm_end_of(text))
        tm_decode((const uint8_t *)at, &code);
    return code;
}

static inline int32_t tm_code_before(tm_text text, const char *at) {
    int32_t code = 0;
    if (at > text.data)
        tm_decode_last((const uint8_t *)at, &code);
    return code;
}

static inline size_t tm_code_size(int32_t code) {
    return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

static inline bool tm_holds(tm_text text, char byte) {
    return text.size && memchr(text.data, byte, text.size);
}

/* The start of a character at most so many bytes before or after `at`, within the text. */
const char *tm_back_from(tm_text text, const char *at, size_t bytes);
const char *tm_on_from(tm_text text, const char *at, size_t bytes);

/* The end of the letters, of any script, from `at` on. */
const char *tm_word_end(tm_text text, const char *at);

/* Whether a character is one of a string of ASCII characters. */
TM_INLINE bool tm_is_one_of(int32_t code, const char *characters) {
    /* For a literal, the compiler works out the two masks. */
    uint64_t low = 0, high = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < __builtin_strlen(characters); i++)
        *(characters[i] < 64 ? &low : &high) |= UINT64_C(1) << (characters[i] & 63);
    return (uint32_t)code < 128 && (code < 64 ? low : high) >> (code & 63) & 1;
}

/* The end of `literal` if it stands at `at`, else NULL. */
static inline const char *tm_after_literal(tm_text text, const char *at, const char *literal) {
    for (; *literal; literal++, at++)
        if (at == tm_end_of(text) || *at != *literal)
            return NULL;
    return at;
}

/* The end of `word` if it stands whole at `at`, in either case; else NULL. */
const char *tm_after_spelling(tm_text text, const char *at, const char *word);

/* The end of the longest word of a kind that starts at `at`, or NULL. Words in the Latin script are
 * taken from *language alone, unless that is NULL; it is then set to the language of the match. */
const char *tm_after_word(tm_text text, const char *at, tm_word_kind kind,
                          const tm_language **language);

#define TM_ANY_LANGUAGE (&(const tm_language *){NULL})

/* Likewise, the start of the longest that ends at `at`. */
const char *tm_before_word(tm_text text, const char *at, tm_word_kind kind,
                           const tm_language **language);

/* These pass over spaces, emphasis and quotation marks, within one line. */
const char *tm_after_decoration(tm_text text, const char *at);
const char *tm_before_decoration(tm_text text, const char *at);
