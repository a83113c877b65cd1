#include "maths/statement.h"

#include "maths/tokens.h"
#include "reading/lexicon.h"
#include "text/unicode.h"

/* How far from the end a conclusion may stand, and a check of it begin. */
enum { CLOSING_SENTENCES = 5, CLOSING_BYTES = 1200, LABELLED_LINE = 40 };

static const char conclusions[] = " so thus therefore hence finally consequently ";

/* ---- Pieces of a sentence ------------------------------------------------------------------- */

/* What stands between spaces, or between the bounds of a formula. */
struct piece {
    tm_text text; /* without emphasis, or the punctuation after it */
    const char *end;
    enum { NOTHING, WORD, LETTER, OPERATOR, MATHS } kind;
    bool has_comma, is_emphasised;
};

/* Whether it is among words in lower case that each have a space on either side. */
static bool is_among(tm_text word, const char *words) {
    char key[20] = " ";
    if (word.size == 0 || word.size + 3 > sizeof key)
        return false;
    for (size_t i = 0; i < word.size; i++)
        key[i + 1] = (char)tm_ascii_lower((uint8_t)word.data[i]);
    key[word.size + 1] = ' ';
    return strstr(words, key);
}

static const tm_token *meaning_of(tm_text word) {
    char lower[20];
    for (size_t i = 0; i < word.size && i < sizeof lower; i++)
        lower[i] = (char)tm_ascii_lower((uint8_t)word.data[i]);
    return word.size <= sizeof lower ? tm_math_word((tm_text){lower, word.size}) : NULL;
}

/* The end of a formula whose bounds open at `at`, or NULL. "$5 and $6" are prices. */
static const char *formula_end(tm_text text, const char *at) {
    static const char *const bounds[][2] = {
        {"\\(", "\\)"}, {"\\[", "\\]"}, {"$$", "$$"}, {"$", "$"}, {"\\text{", "}"}};
    for (size_t i = 0; (*at == '\\' || *at == '$') && i < sizeof bounds / sizeof *bounds; i++) {
        const char *inside = tm_after_literal(text, at, bounds[i][0]), *close = inside;
        size_t size = strlen(bounds[i][1]);
        if (!inside)
            continue;
        while ((close = memmem(close, (size_t)(tm_end_of(text) - close), bounds[i][1], size)) &&
               *close == '$' && close[-1] == '\\')
            close++;
        bool is_price =
            close && *close == '$' && close + 1 < tm_end_of(text) && tm_is_ascii_digit(close[1]);
        return close && !is_price ? close + size : NULL;
    }
    return NULL;
}

static int kind_of(tm_text text) {
    size_t letters = 0, longest = 0, others = 0, operators = 0;
    bool has_figure = false;
    for (size_t i = 0, run = 0; i < text.size; i++) {
        char c = text.data[i];
        run = tm_is_ascii_letter(c) ? run + 1 : 0;
        longest = run > longest ? run : longest;
        letters += run > 0;
        has_figure |= tm_is_ascii_digit(c);
        operators += tm_is_one_of(c, "=+-*/^<>|\\_") || (uint8_t)c == 0xE2 || (uint8_t)c == 0xC3;
        others += tm_is_one_of(c, "$()\\ ");
    }
    if (text.size == 0)
        return NOTHING;
    if (has_figure || tm_same_text(text, TM_TEXT_OF("π")))
        return MATHS;
    if (letters == 1 && letters + others == text.size)
        return LETTER;
    if (tm_is_one_of(*text.data, "\\$") ||
        (operators && letters && longest <= 2 && *text.data != 'I'))
        return MATHS;
    return operators && !letters ? OPERATOR : WORD;
}

static struct piece piece_at(tm_text text, const char *at) {
    while (at < tm_end_of(text) && tm_is_ascii_space(*at))
        at++;
    struct piece piece = {.is_emphasised = tm_after_literal(text, at, "**")};
    const char *start = at += piece.is_emphasised ? 2 : 0, *last = at;
    while (at < tm_end_of(text) && !tm_is_ascii_space(*at)) {
        const char *closed = formula_end(text, at);
        last = closed ? closed : last;
        at = closed ? closed : at + 1;
    }
    for (piece.end = at; at > last && tm_is_one_of(at[-1], ".,;:*\"");)
        piece.has_comma |= *--at == ',';
    piece.text = tm_between(start, at);
    piece.kind = kind_of(piece.text);
    if (piece.kind == NOTHING && piece.end < tm_end_of(text))
        piece.kind = WORD;
    return piece;
}

static bool ends_clause(struct piece piece) {
    return piece.end > tm_end_of(piece.text) && !piece.has_comma;
}

static bool opens_value(tm_text text, struct piece piece) {
    if (piece.kind != LETTER)
        return piece.kind == MATHS;
    bool is_word = piece.text.size == 1 && tm_is_one_of(*piece.text.data, "aAI");
    return !is_word || piece_at(text, piece.end).kind != WORD;
}

/* Grows a piece that opens a value over the rest of it: "x = 3 + 4", "1, 2 and 3", "5 million". A
 * value that is left open, as in "5 or more", is given with its "or", and so equals nothing. */
static struct piece whole_value(tm_text text, struct piece value) {
    for (struct piece last = value; !ends_clause(last);) {
        struct piece next = piece_at(text, last.end);
        const tm_token *meaning = next.kind == WORD ? meaning_of(next.text) : NULL;
        bool goes_on = next.kind == MATHS || (next.kind == OPERATOR && !last.has_comma) ||
                       (next.kind == LETTER && opens_value(text, next) &&
                        (!last.has_comma || piece_at(text, next.end).kind == OPERATOR));
        if (meaning && meaning->kind == TK_SEPARATOR) {
            struct piece after = piece_at(text, next.end);
            goes_on = after.kind != NOTHING && (meaning->tag == '|' || opens_value(text, after)) &&
                      (!last.has_comma || opens_value(text, after));
            next = goes_on ? after : next;
        } else if (meaning && !last.has_comma) {
            goes_on = meaning->kind != TK_CONDITION &&
                      (meaning->kind != TK_WORD || meaning->tag != TM_WORD_QUALIFIER ||
                       is_among(next.text, " squared cubed factorial plus minus "));
            goes_on &= meaning->kind != TK_MODULO || last.kind == MATHS;
        }
        if (!goes_on)
            break;
        value.text = tm_between(value.text.data, tm_end_of(next.text));
        value.kind = next.kind == MATHS || next.kind == OPERATOR ? MATHS : value.kind;
        value.end = next.end;
        last = next;
    }
    return value;
}

tm_text tm_opening_value(tm_text text) {
    struct piece first = piece_at(text, text.data);
    const tm_token *meaning = first.kind == WORD ? meaning_of(first.text) : NULL;
    bool is_named = meaning && meaning->kind != TK_WORD && meaning->kind <= TK_OPEN;
    return opens_value(text, first) || is_named || first.kind == OPERATOR
               ? whole_value(text, first).text
               : TM_TEXT_OF("");
}

bool tm_is_part_of_more(tm_text text, tm_text value) {
    static const char *const pairs[][2] = {{" more less fewer ", " than "},
                                           {" out ", " of "},
                                           {" and ", " a one "},
                                           {" times ", " the "}};
    if (tm_code_at(text, tm_end_of(value)) != ' ')
        return false;
    struct piece next = piece_at(text, tm_end_of(value)), after = piece_at(text, next.end);
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (is_among(next.text, pairs[i][0]) && is_among(after.text, pairs[i][1]))
            return true;
    bool is_share = value.data[value.size - 1] == '%' && is_among(next.text, " of ");
    return is_among(next.text, " dozen half halves thirds fourths fifths ") ||
           (after.kind == MATHS && (is_share || is_among(next.text, " root over ")));
}

bool tm_is_bare_answer(tm_text text) {
    enum { MOST_WORDS = 4, LONGEST = 8192 };
    size_t words = 0;
    if (text.size > LONGEST)
        return false;
    for (struct piece piece = piece_at(text, text.data);
         piece.kind != NOTHING && words <= MOST_WORDS; piece = piece_at(text, piece.end)) {
        if (piece.kind != WORD || meaning_of(piece.text))
            continue;
        if (is_among(piece.text, " is are was has equals so thus therefore hence "))
            return false;
        words++;
    }
    return words <= MOST_WORDS;
}

/* ---- One sentence --------------------------------------------------------------------------- */

struct statement {
    tm_text value;
    bool is_linked;     /* a verb gives it as the value of something */
    bool is_conclusion; /* the sentence opens with "so" or the like */
    bool is_unsettled;  /* it denies, doubts or carries on, so nothing before it is final */
};

/* "... is the correct answer". */
static bool is_called_right(tm_text sentence, struct piece value) {
    struct piece next = piece_at(sentence, value.end);
    if (!is_among(next.text, " is as "))
        return false;
    do
        next = piece_at(sentence, next.end);
    while (is_among(next.text, " indeed the our my "));
    return is_among(next.text, " correct right final answer ");
}

/* The state of a link, such as "is indeed equal to", after one more word. */
enum link { NO_LINK, AWAITS_TO, LINKED, DENIED };

static enum link follow_link(enum link link, tm_text word) {
    if (is_among(word, " not isn't cannot can't never nor "))
        return DENIED;
    if (is_among(word, " is are was were be equals get gets obtain gives giving yields "))
        return link == DENIED ? DENIED : LINKED;
    if (is_among(word, " equal simplifies reduces evaluates comes amounts "))
        return link == DENIED ? DENIED : AWAITS_TO;
    if (link == AWAITS_TO)
        return is_among(word, " to ") ? LINKED : NO_LINK;
    bool is_filler =
        link != NO_LINK && is_among(word, " indeed exactly definitely therefore thus just simply "
                                          "also still then us me to ");
    return is_filler ? link : NO_LINK;
}

/* The value of a line that has only that and a word as its label: "A: 18", "Total: $5". */
static tm_text labelled_value(tm_text line) {
    struct piece label = piece_at(line, line.data), value = piece_at(line, label.end);
    if (label.kind == NOTHING || label.kind > LETTER || label.end[-1] != ':' ||
        value.kind != MATHS || piece_at(line, value.end).kind != NOTHING)
        return TM_TEXT_OF("");
    return value.text;
}

static struct statement read_statement(tm_text sentence) {
    if (labelled_value(sentence).size)
        return (struct statement){labelled_value(sentence), true, true};
    struct piece piece = piece_at(sentence, sentence.data);
    struct statement said = {
        .is_conclusion = is_among(piece.text, conclusions),
        .is_unsettled =
            is_among(piece.text, " wait hmm let let's next suppose if maybe perhaps ") ||
            sentence.data[sentence.size - 1] == '?'};
    struct piece last = {0};
    size_t values = 0, words = 0;
    for (enum link link = NO_LINK; piece.kind != NOTHING; piece = piece_at(sentence, piece.end)) {
        if (!opens_value(sentence, piece)) {
            said.is_unsettled |=
                is_among(piece.text, " wrong incorrect contradiction impossible solve ");
            link = follow_link(link, piece.text);
            words++;
            continue;
        }
        piece = whole_value(sentence, piece);
        if (piece.kind == MATHS && link != DENIED && is_called_right(sentence, piece))
            return (struct statement){piece.text, true, said.is_conclusion, said.is_unsettled};
        said.is_unsettled |= link == DENIED && !said.is_linked;
        if (link == LINKED) {
            said.value = piece.text;
            said.is_linked = true;
        }
        if (piece.kind == MATHS && link != DENIED) {
            last = piece;
            values++;
        }
        link = NO_LINK;
    }
    if (said.is_linked || values == 0)
        return said;
    /* With no verb, a number may be only a remark, or the "1." of a list. */
    bool is_last = piece_at(sentence, last.end).kind == NOTHING;
    bool is_worked_out = is_last && (memchr(last.text.data, '=', last.text.size) ||
                                     (words == 0 && !tm_is_ascii_digit(*last.text.data)));
    if (last.is_emphasised || is_worked_out || (said.is_conclusion && (values == 1 || is_last)))
        said.value = last.text;
    return said;
}

tm_text tm_stated_value(tm_text sentence) {
    struct statement said = sentence.size ? read_statement(sentence) : (struct statement){0};
    return said.is_unsettled || !said.value.size ? TM_TEXT_OF("") : said.value;
}

/* ---- The last sentences --------------------------------------------------------------------- */

bool tm_is_finished(tm_text text) {
    text = tm_utf8_trim_end(text);
    if (text.size < 2)
        return false;
    const char *line = text.size > LABELLED_LINE
                           ? memrchr(tm_end_of(text) - LABELLED_LINE, '\n', LABELLED_LINE)
                           : NULL;
    if (line && labelled_value(tm_between(line, tm_end_of(text))).size)
        return true;
    int32_t code = tm_code_before(text, tm_end_of(text));
    if (code >= 0x80) /* Chinese and Indian full stops; Thai has none */
        return code == 0x3002 || code == 0x964 || tm_script_of(code) == TM_THAI;
    char last = text.data[text.size - 1], before = text.data[text.size - 2];
    if (last == '.' || last == '*')
        return last == '.' ? before != '.' : before == '*';
    return last == '!' || (last == '$' && before != ' ' && before != '\n') ||
           (before == '\\' && (last == ']' || last == ')')) ||
           (before == '.' && tm_is_one_of(last, ")\""));
}

/* The text is trimmed and not empty. A displayed formula is one piece, whatever lines it has, and
 * belongs to the line that leads into it with a colon. */
static tm_text last_sentence(tm_text text) {
    const char *at = tm_end_of(text) - 1;
    for (const char *closer = NULL; at > text.data; at--) {
        if (at[-1] == '$' && *at == '$')
            closer = closer ? NULL : at;
        else if (at[-1] == '\\' && (*at == '[' || *at == ']') &&
                 (at - 1 == text.data || at[-2] != '\\'))
            closer = *at == ']' ? at : NULL;
        if (closer || !tm_is_ascii_space(at[-1]) || tm_is_ascii_space(*at))
            continue;
        tm_text before = tm_utf8_trim_end(tm_between(text.data, at));
        int32_t mark = tm_code_before(before, tm_end_of(before));
        bool breaks_line = memchr(tm_end_of(before), '\n', (size_t)(at - tm_end_of(before)));
        if (mark == '.' || mark == '?' || (breaks_line && mark != ':'))
            break;
    }
    return tm_between(at, tm_end_of(text));
}

/* Where the last line that opens a check of the answer starts; NULL for none, or where a
 * paragraph that concludes has come after it. */
static const char *check_start(tm_text text) {
    for (const char *at = tm_end_of(text);
         (at = memrchr(text.data, '\n', (size_t)(at - text.data)));) {
        struct piece word = {.end = at + 1};
        for (int i = 0; i < 4 && tm_is_one_of(tm_code_at(text, at + 1), "CDFHLQSTVW*"); i++) {
            word = piece_at(text, word.end);
            if (is_among(word.text, " check checking double-check verify verification verifying "))
                return at;
            if (i == 0 && at > text.data && at[-1] == '\n' && is_among(word.text, conclusions))
                return NULL;
            if (!is_among(word.text, " to let let's me us we can quick quickly "))
                break;
        }
    }
    return NULL;
}

static struct statement last_statement(tm_text text) {
    struct statement said = {0};
    for (int i = 0; i < CLOSING_SENTENCES && !said.value.size && !said.is_unsettled; i++) {
        text = tm_utf8_trim_end(text);
        if (text.size == 0)
            break;
        tm_text sentence = last_sentence(text);
        said = read_statement(sentence);
        text.size -= sentence.size;
    }
    return said;
}

tm_text tm_closing_value(tm_text text, bool *is_unsettled) {
    if (text.size > CLOSING_BYTES) {
        const char *start = tm_end_of(text) - CLOSING_BYTES;
        while (start < tm_end_of(text) && !tm_is_ascii_space(*start))
            start++;
        text = tm_between(start, tm_end_of(text));
    }
    struct statement said = last_statement(text);
    /* A check is full of other values. Only a conclusion after it outweighs what came before. */
    const char *check =
        said.is_conclusion && said.is_linked && said.value.size ? NULL : check_start(text);
    if (check && (!said.value.size || said.value.data > check)) {
        struct statement before = last_statement(tm_between(text.data, check));
        if (before.value.size && !said.is_unsettled)
            said = before;
    }
    *is_unsettled = said.is_unsettled;
    return said.is_unsettled || !said.value.size ? TM_TEXT_OF("") : said.value;
}
