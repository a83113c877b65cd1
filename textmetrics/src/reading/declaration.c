#include "reading/declaration.h"

#include "reading/context.h"
#include "text/unicode.h"

enum {
    MOST_GAP_WORDS = 12, /* between an answer word and its answer */
    LONGEST_TOPIC = 120, /* bytes of "to the question of how many ..." */
    SHORT_ANSWER = 16,   /* bytes */
    BENGALI_COLON = 0x983,
    WIDE_COLON = 0xFF1A,
    WIDE_QUESTION_MARK = 0xFF1F
};

/* ---- Where a claim ends --------------------------------------------------------------------- */

/* A tag or a displayed formula may span lines and sentences. */
static const char *claim_end(tm_text text, const char *at, tm_declaration_form form) {
    const char *closer = form == TM_TAG                      ? "</"
                         : tm_after_literal(text, at, "\\[") ? "\\]"
                         : tm_after_literal(text, at, "$$")  ? "$$"
                                                             : NULL;
    if (!closer)
        return tm_sentence_end(text, at);
    at += form == TM_TAG ? 0 : 2;
    const char *close = memmem(at, (size_t)(tm_end_of(text) - at), closer, 2);
    return !close ? tm_end_of(text) : form == TM_TAG ? close : close + 2;
}

static const char *after_blank_lines(tm_text text, const char *at) {
    while (tm_code_at(text, at = tm_after_decoration(text, at)) == '\n')
        at++;
    return at;
}

/* Sets the claim that starts at `at`, and returns where it ended before it was trimmed. */
static const char *set_claim(tm_text text, const char *at, const char *limit,
                             tm_declaration *found) {
    const char *end = at < limit ? claim_end(tm_between(text.data, limit), at, found->form) : at;
    tm_text claim = tm_utf8_trim_end(tm_between(at, end));
    found->claim = tm_between(at, tm_before_decoration(claim, tm_end_of(claim)));
    found->is_open = tm_end_of(found->claim) == tm_end_of(text);
    return end;
}

/* ---- What is said of the claim -------------------------------------------------------------- */

/* Reads back from the answer word: "if the", "I don't think the", "a wrong", "my final". Returns
 * where those words start, or NULL if no other word comes before them. */
static const char *read_opening(tm_text text, tm_declaration *found) {
    const tm_language **language = &found->language;
    const char *at = found->start, *word = NULL;
    for (int i = 0; i < 4; i++, at = word) {
        at = tm_before_decoration(text, at);
        at -= i > 0 && tm_code_before(text, at) == '-'; /* "second-best" */
        if (tm_script_of(tm_code_before(text, at)) == TM_NO_SCRIPT)
            return NULL;
        /* Nearly always the word is "the", which saves looking it up. */
        if (at - text.data >= 3 && tm_after_spelling(text, word = at - 3, "the") &&
            tm_script_of(tm_code_before(text, word)) == TM_NO_SCRIPT)
            continue;
        if ((word = tm_before_word(text, at, TM_FINAL, language)))
            found->is_final = true;
        else if (!(word = tm_before_word(text, at, TM_FILLER, language)))
            break;
    }
    if (tm_before_word(text, at, TM_IF, language))
        found->stance = TM_SUPPOSED;
    else if (tm_before_word(text, at, TM_NOT, language) ||
             tm_before_word(text, at, TM_WRONG, language))
        found->stance = TM_REJECTED;
    return at;
}

/* Japanese, Korean and the Indian languages deny an answer after naming it, and its unit. */
static bool is_denied_after(tm_text claim, const tm_language *language) {
    const char *at = claim.data;
    int32_t code;
    while ((code = tm_code_at(claim, at)) && tm_script_of(code) != language->script)
        at += tm_code_size(code);
    for (int i = 0; i < 4 && tm_script_of(code) == language->script; i++) {
        if (tm_after_word(claim, at, TM_NOT_AFTER, &language))
            return true;
        at = tm_after_decoration(claim, at + tm_code_size(code));
        code = tm_code_at(claim, at);
    }
    return false;
}

/* "The answer is 12 or", "A or maybe". A capital there is rather the letter of a choice. */
static bool breaks_off_in_hedge(tm_text claim, const tm_language *language) {
    const char *end = tm_end_of(claim), *word = tm_before_word(claim, end, TM_MAYBE, &language);
    word = tm_before_word(claim, word ? tm_before_decoration(claim, word) : end, TM_OR, &language);
    return word && word > claim.data && (uint8_t)*word >= 'a' && language->script != TM_HANGUL;
}

static tm_stance stance_of_claim(tm_text text, const char *end, tm_declaration *found) {
    int32_t stop = tm_code_at(text, end);
    if (found->claim.data == tm_end_of(text))
        return TM_CUT_OFF;
    if (found->language->script > TM_ARABIC && is_denied_after(found->claim, found->language))
        return TM_REJECTED;
    if (stop == '?' || stop == WIDE_QUESTION_MARK ||
        (found->is_open && breaks_off_in_hedge(found->claim, found->language)) ||
        tm_after_word(text, found->claim.data, TM_NO_ANSWER, &found->language))
        return TM_HEDGED;
    tm_text head = found->claim;
    const char *comma = memchr(head.data, ',', head.size < SHORT_ANSWER ? head.size : SHORT_ANSWER);
    if (comma && tm_is_retracted(text, comma, found->language)) {
        found->claim = tm_between(head.data, comma); /* the rest may put it right */
        found->is_open = false;
        return TM_WITHDRAWN;
    }
    return tm_is_retracted(text, end, found->language) ? TM_WITHDRAWN : TM_ASSERTED;
}

/* ---- From an answer word to its claim ------------------------------------------------------- */

struct gap {
    bool has_link, has_colon;
};

/* The link or colon that ends "to the question of how many there are", or NULL. */
static const char *after_topic(tm_text text, const char *at, const tm_language *language) {
    for (const char *start = at; at < tm_end_of(text) && at - start < LONGEST_TOPIC; at++) {
        if (*at == ':' || (at[-1] == ' ' && tm_after_word(text, at, TM_LINK, &language)))
            return at;
        if (*at == '\n' || *at == '.' || *at == ',')
            break;
    }
    return NULL;
}

/* The end of a mark at `at` that may stand before an answer, or NULL. */
static const char *after_gap_mark(tm_text text, const char *at, struct gap *gap) {
    int32_t code = tm_code_at(text, at);
    const char *next = at + tm_code_size(code);
    bool is_dash = (code == '-' || code == 0x2013 || code == 0x2014) &&
                   (code == 0x2014 || tm_code_at(text, next) == ' ');
    if (code == ':' || code == '=' || code == WIDE_COLON || code == BENGALI_COLON || is_dash) {
        gap->has_colon = true;
        return next;
    }
    if (code == '\n' && (gap->has_link || gap->has_colon))
        return after_blank_lines(text, at);
    return code == ',' || code == 0x3001 || (code == '}' && !gap->has_link) ? next : NULL;
}

/* The end of a word at `at` that may stand before an answer, or NULL. */
static const char *after_gap_word(tm_text text, const char *at, struct gap *gap,
                                  tm_declaration *found) {
    static const tm_word_kind kinds[] = {TM_LINK,  TM_NOT,   TM_TOPIC, TM_EITHER, TM_BOUND,
                                         TM_FINAL, TM_ABOUT, TM_MAYBE, TM_FILLER};
    const char *end = NULL;
    /* No such word is a lone capital, which is rather the letter of a choice. */
    if (*at >= 'A' && *at <= 'Z' && tm_script_of(tm_code_at(text, at + 1)) != TM_LATIN)
        return NULL;

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if ((kinds[i] == TM_TOPIC && (gap->has_link || gap->has_colon)) ||
            !(end = tm_after_word(text, at, kinds[i], &found->language)))
            continue;
        if (kinds[i] == TM_TOPIC)
            return after_topic(text, end, found->language);
        gap->has_link |= kinds[i] == TM_LINK || kinds[i] == TM_NOT || kinds[i] == TM_MAYBE;
        found->is_final |= kinds[i] == TM_FINAL;
        found->is_approximate |= kinds[i] == TM_ABOUT;
        found->is_tentative |= kinds[i] == TM_MAYBE;
        found->is_bound |= kinds[i] == TM_BOUND;
        if (found->stance == TM_ASSERTED &&
            (kinds[i] == TM_NOT || kinds[i] == TM_EITHER || found->is_bound))
            found->stance = kinds[i] == TM_NOT ? TM_REJECTED : TM_HEDGED;
        break;
    }
    return end;
}

/* Whether only "Final" and the marks of a heading stand before the answer word on its line. */
static bool opens_line(tm_text text, const tm_declaration *found) {
    const tm_language *language = found->language;
    const char *at = tm_before_decoration(text, found->start);
    const char *word = tm_before_word(text, at, TM_FINAL, &language);
    at = tm_before_decoration(text, word ? word : at);
    return at == text.data || at[-1] == '\n' || at[-1] == '#';
}

/* Where the claim starts after an answer word that ends at `at`; NULL if it declares nothing. */
static const char *claim_start(tm_text text, const char *at, tm_declaration *found) {
    struct gap gap = {0};
    if (tm_code_at(text, at) == '>') {
        const char *name = found->start;
        while (name > text.data && (tm_is_ascii_alphanumeric(name[-1]) || name[-1] == '_'))
            name--;
        if (tm_code_before(text, name) != '<')
            return NULL;
        found->form = TM_TAG;
        gap.has_colon = true;
        at++;
    }
    const char *next = tm_after_decoration(text, at);
    gap.has_colon |= tm_code_at(text, next) == '\n' && opens_line(text, found);
    for (int i = 0; next && i < MOST_GAP_WORDS; i++) {
        at = tm_after_decoration(text, next);
        next = tm_script_of(tm_code_at(text, at)) == TM_NO_SCRIPT
                   ? after_gap_mark(text, at, &gap)
                   : after_gap_word(text, at, &gap, found);
    }
    if (found->form != TM_TAG)
        found->form = gap.has_link || !gap.has_colon ? TM_SENTENCE : TM_LABEL;
    /* Many languages need no verb, or put it last; the answer itself must then come next. */
    tm_script script = found->language->script;
    bool is_direct = (script != TM_LATIN || found->is_final) && at < tm_end_of(text) &&
                     tm_script_of(tm_code_at(text, at)) != script && !tm_is_one_of(*at, ".;)\n") &&
                     !tm_ends_sentence(text, at);
    return gap.has_link || gap.has_colon || is_direct ? at : NULL;
}

static bool read_worded(tm_text text, const char *at, const char *limit, tm_declaration *found) {
    const tm_language *language = NULL;
    const char *after = tm_after_word(text, at, TM_ANSWER_WORD, &language);
    if (!after || after > limit) /* one answer word may end in another */
        return false;
    *found = (tm_declaration){at, .language = language};
    const char *opening = read_opening(text, found);
    if (!(at = claim_start(text, after, found)))
        return false;
    /* "The second best answer is", "Points per correct answer:"; but not "at $2 each the answer
     * is". */
    if (opening && tm_before_word(text, opening, TM_ANOTHER, &language) &&
        !tm_after_spelling(text, tm_after_decoration(text, opening), "the"))
        return false;
    /* "To check the answer: 18 / 2 = 9" */
    if (opening && found->form == TM_LABEL && tm_before_word(text, opening, TM_ASIDE, &language))
        return false;
    const char *end = set_claim(text, at, limit, found);
    if (found->stance == TM_ASSERTED)
        found->stance = stance_of_claim(text, end, found);
    return true;
}

/* ---- GSM8K's marker ------------------------------------------------------------------------- */

/* "####" also opens a Markdown heading: "#### Step 1", "#### 1. Count them", "#### 2 Bags Left".
 * An answer opens with no word, and has a few in lower case at most. */
static bool is_heading(tm_text line) {
    size_t words = 0;
    for (const char *at = line.data, *end; at < tm_end_of(line); at = end) {
        int32_t code = tm_code_at(line, at);
        if ((end = tm_word_end(line, at)) == at) {
            end += tm_code_size(code);
            continue;
        }
        /* A variable, a command or a function. */
        if (end - at == 1 || tm_is_one_of(tm_code_before(line, at), "\\{") ||
            tm_code_at(line, end) == '(')
            continue;
        bool is_title = code >= 'A' && code <= 'Z' && at[1] >= 'a';
        int32_t before = tm_code_before(line, tm_before_decoration(line, at));
        if (at == line.data || is_title || ++words > 3 || tm_is_one_of(before, ".):"))
            return true;
    }
    return false;
}

static bool read_marker(tm_text text, const char *at, const char *limit, tm_declaration *found) {
    const char *after = tm_after_literal(text, at, "####");
    if (!after || tm_code_at(text, after) == '#')
        return false;
    after = tm_after_decoration(text, after);
    const char *end = after;
    while (end < limit && *end != '\n' && *end != '#')
        end++;
    tm_text line = tm_between(after, end);
    if (is_heading(tm_between(after, tm_before_decoration(line, end))) ||
        (line.size == 0 && after < tm_end_of(text)))
        return false;
    *found = (tm_declaration){at, .form = TM_MARKER, .language = tm_languages};
    found->stance = stance_of_claim(text, set_claim(text, after, end, found), found);
    return true;
}

/* ---- Searching backwards -------------------------------------------------------------------- */

enum { BLOCK = 16, LOOKAHEAD = 3 };
typedef uint8_t block __attribute__((vector_size(BLOCK)));

static block load(const char *at) {
    block bytes;
    memcpy(&bytes, at, BLOCK);
    return bytes;
}

/* Marks each byte of a block at which an answer word or a marker may start. It passes few others,
 * so that most of a text is never looked at byte by byte. */
static block sieve(const char *at) {
    block raw = load(at), first = raw | 0x20, second = load(at + 1) | 0x20;
    block third = load(at + 2) | 0x20, fourth = load(at + 3) | 0x20;
    uint8_t accent = 0xC3 | 0x20; /* the first byte of "á", folded as the others are */
    return (block)(((first == 'a') & (fourth == 'w')) |                    /* answer, Antwort */
                   ((first == 'r') & ((fourth == 'p') | (third == 'p'))) | /* respuesta, réponse */
                   ((first == 'j') & ((third == 'w') | (third == 'b'))) |  /* jawaban, jibu */
                   ((first == 'i') & (second == 'd') & ((fourth == 'h') | (third == accent))) |
                   (raw == '#') | ((raw >= 0xC3) & (raw != 0xE2))); /* E2 starts only symbols */
}

bool tm_previous_declaration(tm_text text, tm_declaration *found) {
    const char *limit = found->start ? found->start : tm_end_of(text);
    for (const char *end = limit; end > text.data;) {
        size_t size = end - text.data < BLOCK ? (size_t)(end - text.data) : BLOCK;
        const char *start = end - size;
        size_t room = (size_t)(tm_end_of(text) - start);
        block marks;
        if (room >= BLOCK + LOOKAHEAD) {
            marks = sieve(start);
        } else {
            char padded[BLOCK + LOOKAHEAD] = {0};
            marks = sieve(memcpy(padded, start, room));
        }
        uint64_t halves[2];
        memcpy(halves, &marks, BLOCK);
        for (size_t i = halves[0] | halves[1] ? size : 0; i-- > 0;)
            if (marks[i] &&
                (start[i] == '#' ? read_marker : read_worded)(text, start + i, limit, found))
                return true;
        end = start;
    }
    return false;
}
