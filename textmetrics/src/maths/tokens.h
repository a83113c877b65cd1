/*
 * Splits a formula, written in LaTeX, Unicode or plain text, into tokens. Whatever changes only its
 * look is dropped here: \left, spacing, dollars, bold and the braces of \text.
 */
#pragma once

#include "base/tm_arena.h"

typedef enum {
    TK_STOP, /* ends every sequence */
    TK_NUMBER,
    TK_SYMBOL, /* one letter, Latin or Greek */
    TK_WORD,   /* tag: a tm_word_use */
    TK_FUNCTION,
    TK_INFINITY,
    TK_REALS,
    TK_EMPTY,
    TK_FRACTION,
    TK_BINOMIAL,
    TK_ROOT,
    TK_ANGLE,
    TK_MATRIX,
    TK_OPEN, /* tag: a tm_bracket; no token after this one can begin an operand */
    TK_CLOSE,
    TK_BAR,
    TK_SIGN, /* tag: '+', '-', 'p' for \pm or 'm' for \mp */
    TK_TIMES,
    TK_DIVIDE,
    TK_OVER,
    TK_POWER,
    TK_SUBSCRIPT,
    TK_FACTORIAL,
    TK_DEGREE,
    TK_PERCENT,
    TK_MODULO,
    TK_COLON,
    TK_RELATION,  /* tag: a tm_relation */
    TK_SET_JOIN,  /* tag: '|' for a union, '&' for an intersection, '-' for a difference */
    TK_SEPARATOR, /* tag: ',', '&' for "and", '|' for "or" */
    TK_CONDITION, /* "where", "for all" */
    TK_CELL,
    TK_ROW,
    TK_MATRIX_END,
    TK_UNKNOWN,
    TK_LAYOUT, /* this and the next are in the vocabulary alone */
    TK_STYLE   /* tag: whether its group holds words */
} tm_token_kind;

typedef enum { TM_GROUPING, TM_ROUND, TM_SQUARE, TM_CURLY, TM_FLOOR, TM_CEILING } tm_bracket;

typedef enum {
    TM_EQUAL,
    TM_ROUGHLY,
    TM_MEMBER,
    TM_UNEQUAL,
    TM_LESS,
    TM_AT_MOST,
    TM_GREATER,
    TM_AT_LEAST
} tm_relation;

typedef enum {
    TM_SIN,
    TM_COS,
    TM_TAN,
    TM_COT,
    TM_SEC,
    TM_CSC,
    TM_ARCSIN,
    TM_ARCCOS,
    TM_ARCTAN,
    TM_SINH,
    TM_COSH,
    TM_TANH,
    TM_EXP,
    TM_LN,
    TM_LOG, /* the parser makes a quotient of natural logarithms of it */
    TM_ABS,
    TM_ROUND_DOWN,
    TM_ROUND_UP,
    TM_MIN,
    TM_MAX
} tm_function;

/* What a word after a number does to it. */
typedef enum {
    TM_WORD_PLAIN,     /* nothing: "9 customers" */
    TM_WORD_QUALIFIER, /* makes it another answer: "5 squared", "3 if n is odd" */
    TM_WORD_ORDINAL,   /* "th" */
    TM_WORD_SCALE,     /* multiplies it by ten to the `amount` */
    TM_WORD_UNIT       /* measures it in unit number `amount`, which is under 64 */
} tm_word_use;

enum {
    TM_UNIT_DEGREES = 0,
    TM_UNIT_AM = 26,
    TM_UNIT_PM = 27,
    TM_UNIT_SQUARED = 36,
    TM_UNIT_CUBED = 37
};

typedef struct {
    tm_text text; /* one spelling for each meaning; a number's digits and point, as written */
    uint8_t kind, tag;
    bool is_prose;  /* it stood in \text{} */
    int16_t amount; /* a word's; or a number's exponent of ten, as in 2.5e3 */
    int16_t period; /* how many of a number's last digits repeat for ever */
} tm_token;

/* Some formulas can be read in two ways: 108,135 as one number or two, 2e-1 with or without Euler's
 * number, \log to base ten or e, and "(B) 12" as a value or a choice. */
typedef struct {
    bool unusual;   /* in: take the second way */
    bool ambiguous; /* out: there was a choice */
} tm_reading;

/* The tokens point into the text and the arena. NULL when out of memory. */
tm_token *tm_math_tokens(tm_text text, tm_reading *reading, tm_arena *arena);

/* vocabulary.c. The token for a command (without its backslash), for a word in lower case, or for
 * the mark that a text begins with; NULL for none. */
const tm_token *tm_math_command(tm_text name);
const tm_token *tm_math_word(tm_text word);
const tm_token *tm_math_mark(tm_text text, size_t *size);

/* The name of a unit. */
tm_text tm_math_unit(int number);
