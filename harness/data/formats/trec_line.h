/* One line of a run or of relevance judgements, as TREC and MS MARCO write them. */
#pragma once

#include <textmetrics.h>

enum trec_kind {
    TREC_NEITHER,
    TREC_EMPTY,  /* or a comment */
    TREC_RUN,    /* QUERY Q0 DOCUMENT RANK SCORE TAG, and anything after that */
    TREC_QRELS,  /* QUERY 0 DOCUMENT GRADE */
    TREC_TRIPLE, /* QUERY DOCUMENT NUMBER */
};

struct trec_line {
    tm_text query, document;
    tm_text iteration; /* empty in a triple */
    double number;     /* the score, grade or rank */
    bool in_digits;    /* it is written in digits alone, as a rank would be */
    bool goes_on;      /* words follow a run's tag */
};

/* White space parts the words. So does a `separator` other than NUL, as in a table, where a word
 * may also be in quotes. */
enum trec_kind trec_line_parse(tm_text text, char separator, struct trec_line *line);

/* Whether a word is a finite number, and which. */
bool trec_read_number(tm_text word, double *number);
