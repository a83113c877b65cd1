/* sacreBLEU's tokenisers. */
#pragma once

#include "text/tokens/scan.h"

bool tm_13a_words(tm_workspace *workspace, tm_text text, tm_words *words);
bool tm_intl_words(tm_workspace *workspace, tm_text text, tm_words *words);
bool tm_zh_words(tm_workspace *workspace, tm_text text, tm_words *words);

/* TER's, after Tercom. With none of these, words are what stands between white space. */
typedef struct {
    bool normalized;    /* much as 13a, and a final 's is a word */
    bool no_punct;      /* .,?:;!"() are dropped */
    bool asian_support; /* the first also parts Chinese characters, and both take their marks */
} tm_tercom_rules;

/* sacreBLEU puts a reference through the rules twice, which can part it further. */
bool tm_tercom_words(tm_workspace *workspace, tm_text text, tm_tercom_rules rules,
                     bool is_reference, tm_words *words);

/* Replaces the text with one that lacks the marks which `no_punct` drops. */
bool tm_drop_tercom_marks(tm_arena *arena, tm_text *text, bool asian_support);
