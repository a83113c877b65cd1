/* One line of a TREC run or of its relevance judgements. */
#pragma once

#include <textmetrics.h>

enum trec_kind {
    TREC_NEITHER,
    TREC_EMPTY, /* or a comment */
    TREC_RUN,   /* QUERY Q0 DOCUMENT RANK SCORE TAG */
    TREC_QRELS, /* QUERY 0 DOCUMENT GRADE */
};

struct trec_line {
    tm_text query, iteration, document;
    double number; /* the score or grade */
};

enum trec_kind trec_line_parse(tm_text text, struct trec_line *line);
