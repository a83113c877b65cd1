#include "reading/mention.h"

#include "reading/context.h"

enum {
    MOST_WRAPPERS = 12,
    WIDE_A = 0xFF21,
    WIDE_SMALL_Z = 0xFF5A,
    WIDE_FIRST_BYTE = 0xEF,
    WIDE_OFFSET = WIDE_A - 'A'
};

/* Full-width letters and marks as their ASCII twins. */
static int32_t narrow(int32_t code) {
    return code > 0xFF00 && code <= WIDE_SMALL_Z ? code - WIDE_OFFSET : code;
}

/* The choice that a letter names, or -1. */
static int choice_of(int32_t code) {
    static const int32_t alphabets[][4] = {
        {0x623, 0x628, 0x62C, 0x62F}, /* Arabic */
        {0x985, 0x9AC, 0x9A1, 0x9A2}, /* Bengali, as MMMLU's grader reads it */
        {0x995, 0x996, 0x997, 0x998}, /* Bengali, as schools have it */
        {0x410, 0x412, 0x421}};       /* Cyrillic letters that look like A, B and C */
    if (code < 0x80)
        return tm_script_of(code) == TM_LATIN ? (code | 0x20) - 'a' : -1;
    for (size_t row = 0; row < sizeof alphabets / sizeof *alphabets; row++)
        for (int i = 0; i < 4; i++)
            if (alphabets[row][i] == code)
                return i;
    return -1;
}

static bool is_apostrophe(int32_t code) {
    return code == '\'' || code == 0x2019;
}

/* Whether what comes before a letter makes it part of something: "2B", "°C", "ΔT", "x_A", "it's".
 */
static bool is_attached_before(tm_text text, const char *at, int32_t next, tm_script script) {
    int32_t before = tm_code_before(text, at);
    bool is_greek = before >= 0x370 && before <= 0x3FF;
    if (tm_script_of(before) == script || tm_digit_value(before) >= 0 || is_greek ||
        before == 0xB0 || tm_is_one_of(before, "\\^") || (before == '_' && next != '_'))
        return true;
    return (is_apostrophe(before) || (before == '.' && next == '.')) &&
           tm_script_of(tm_code_before(text, at - tm_code_size(before))) == TM_LATIN;
}

/* Likewise what comes after: "Bécquer", "B12", "I'm", "X-ray", "C++", "U.S.", "F = ma". */
static bool is_attached_after(tm_text text, const char *end, tm_script script) {
    int32_t next = tm_code_at(text, end);
    if (tm_script_of(next) == script || tm_digit_value(next) >= 0 || tm_is_one_of(next, "^+#=") ||
        tm_after_literal(text, end, " ="))
        return true;
    int32_t beyond = next ? tm_code_at(text, end + tm_code_size(next)) : 0;
    if (next == '_')
        return tm_script_of(beyond) == TM_LATIN || tm_digit_value(beyond) >= 0 || beyond == '{';
    if (next == '.' && beyond >= 'A' && beyond <= 'Z')
        return tm_code_at(text, end + 2) == '.';
    return (is_apostrophe(next) || next == '-' || next == '.') && tm_script_of(beyond) == TM_LATIN;
}

/* Whether a capital opens a scientific name: "E. coli", "B cells", "(E)-but-2-ene". Other words in
 * lower case may be the text of a choice, as in "B. mitochondria". */
static bool opens_name(tm_text text, const char *at) {
    static const char *const names[] = {
        "b cell",          "b cells",       "b lymphocytes",  "t cell",          "t cells",
        "t lymphocytes",   "g protein",     "g proteins",     "a. thaliana",     "b. anthracis",
        "b. cereus",       "b. subtilis",   "c. albicans",    "c. botulinum",    "c. difficile",
        "c. elegans",      "c. jejuni",     "c. perfringens", "c. tetani",       "c. trachomatis",
        "d. melanogaster", "e. coli",       "e. faecalis",    "e. histolytica",  "h. influenzae",
        "h. pylori",       "h. sapiens",    "k. pneumoniae",  "m. tuberculosis", "n. gonorrhoeae",
        "n. meningitidis", "p. aeruginosa", "p. falciparum",  "s. aureus",       "s. cerevisiae",
        "s. pneumoniae",   "s. pyogenes"};
    const char *rest = tm_after_literal(text, at + 1, ")-");
    if (rest) /* a stereodescriptor */
        return tm_is_one_of(*at, "EZRS") && tm_code_at(text, rest) > ' ' &&
               (tm_code_at(text, rest) >= 'a' || tm_is_one_of(tm_code_at(text, rest + 1), "-,"));
    rest = at + 1 + (tm_code_at(text, at + 1) == '.');
    if (tm_code_at(text, rest) != ' ' || tm_code_at(text, rest + 1) < 'a')
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (*names[i] == (*at | 0x20) && tm_after_spelling(text, at, names[i]))
            return true;
    return false;
}

/* The words "A" and "I", and their like in other languages, before the rest of a sentence. */
static bool is_word(tm_text text, const char *at) {
    static const char *const after_letters[] = {"because", "since", "fails", "porque", "weil"};
    static const tm_word_kind kinds[] = {TM_LINK, TM_OR, TM_AND};
    if (!tm_is_one_of(*at, "AIEOY") || tm_code_at(text, at + 1) != ' ' ||
        tm_script_of(tm_code_at(text, at + 2)) != TM_LATIN || (at[2] >= 'A' && at[2] <= 'Z'))
        return false;
    /* Within a sentence, only "I" keeps its capital. */
    if (*at != 'I' && tm_code_before(text, at) == ' ' &&
        tm_script_of(tm_code_before(text, at - 1)) != TM_NO_SCRIPT)
        return false;
    if (*at == 'I' && tm_after_spelling(text, at + 2, "was"))
        return true;
    for (size_t i = 0; i < sizeof after_letters / sizeof *after_letters; i++)
        if (tm_after_spelling(text, at + 2, after_letters[i]))
            return false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (tm_after_word(text, at + 2, kinds[i], TM_ANY_LANGUAGE))
            return false;
    return true;
}

static bool is_opener(int32_t code) {
    return tm_is_one_of(narrow(code), "([{$*");
}

static bool read_mention(tm_text text, const char *at, int choices, tm_mention *found) {
    int32_t code = tm_code_at(text, at), letter = narrow(code);
    const char *start = at, *end = at + tm_code_size(code);
    *found = (tm_mention){choice_of(letter), .is_capital = letter >= 'A' && letter <= 'Z'};
    tm_script script = tm_script_of(letter);
    if (found->choice < 0 || found->choice >= choices || is_attached_after(text, end, script) ||
        is_attached_before(text, at, tm_code_at(text, end), script) || is_word(text, at) ||
        (code < 0x80 && opens_name(text, at)))
        return false;
    for (int i = 0; i < MOST_WRAPPERS && is_opener(code = tm_code_before(text, start)); i++)
        start -= tm_code_size(code);
    for (int i = 0; i < MOST_WRAPPERS; i++, end += tm_code_size(code)) {
        bool ends_formula = tm_after_literal(text, end, "\\)");
        end += ends_formula;
        code = tm_code_at(text, end);
        if (!tm_is_one_of(narrow(code), ")]}$*"))
            break;
        if (tm_is_one_of(narrow(code), ")]") && !ends_formula)
            found->closer = ')';
    }
    if (!found->closer && tm_is_one_of(narrow(code), ".:"))
        found->closer = (char)narrow(code);
    found->span = tm_between(start, end);
    return true;
}

bool tm_is_last_in_sentence(tm_text text, const tm_mention *self) {
    const char *at = tm_after_decoration(text, tm_end_of(self->span));
    return at == tm_end_of(text) || tm_ends_sentence(text, at) || tm_is_one_of(*at, "!<");
}

bool tm_next_mention(tm_text text, const char *at, int choices, tm_mention *found) {
    for (; at < tm_end_of(text); at++)
        if (((*at >= 'A' && *at <= 'Z') || (uint8_t)*at == WIDE_FIRST_BYTE) &&
            read_mention(text, at, choices, found) && found->is_capital)
            return true;
    return false;
}

static const char *after_wrappers(tm_text text, const char *at) {
    static const char *const marks[] = {"\\text{",   "\\textbf{", "\\mathrm{", "\\mathbf{",
                                        "\\boxed{",  "\\(",       "\\[",       "\\left(",
                                        "\\textit{", "<b>",       "- ",        "\n"};
    for (int i = 0; i < MOST_WRAPPERS; i++) {
        at = tm_after_decoration(text, at);
        int32_t code = tm_code_at(text, at);
        const char *end = is_opener(code) ? at + tm_code_size(code) : NULL;
        if (tm_script_of(code) != TM_NO_SCRIPT) {
            /* No word for "option" is one letter of an alphabet. */
            if (code >= 0x80 || tm_script_of(tm_code_at(text, at + 1)) == TM_LATIN)
                end = tm_after_word(text, at, TM_OPTION, TM_ANY_LANGUAGE);
        } else {
            for (size_t j = 0; !end && j < sizeof marks / sizeof *marks; j++)
                end = tm_after_literal(text, at, marks[j]);
        }
        if (!end)
            break;
        at = end;
    }
    return at;
}

bool tm_leading_mention(tm_text text, const char *at, int choices, tm_mention *found) {
    if (!read_mention(text, after_wrappers(text, at), choices, found))
        return false;
    /* The Arabic and Bengali letters are no words. */
    tm_script script = tm_script_of(tm_code_at(text, found->span.data));
    return found->is_capital || found->closer || tm_is_last_in_sentence(text, found) ||
           script == TM_ARABIC || script == TM_BENGALI ||
           tm_read_joint(text, &(const char *){tm_end_of(found->span)}) == TM_ALTERNATIVE;
}

bool tm_rival_mention(tm_text text, const tm_mention *first, int choices, tm_mention *rival) {
    const char *at = tm_end_of(first->span);
    tm_joint joint = tm_read_joint(text, &at);
    if (!joint || !tm_leading_mention(text, at, choices, rival) || rival->choice == first->choice)
        return false;
    /* In "B, C is too slow" a new clause has begun. */
    at = tm_end_of(rival->span);
    return joint != TM_LISTED || rival->closer == ')' || tm_is_last_in_sentence(text, rival) ||
           tm_read_joint(text, &at);
}

bool tm_starts_walk(tm_text text, const tm_mention *label, int choices) {
    enum { MOST_MENTIONS = 4 };
    const char *end = tm_end_of(label->span);
    end = tm_after_decoration(text, end + (tm_code_at(text, end) == label->closer));
    if (!label->closer || end == tm_end_of(text) || (*end == '\n' && label->closer != ':'))
        return false;
    tm_mention next = *label;
    for (int i = 0;
         i < MOST_MENTIONS && tm_next_mention(text, tm_end_of(next.span), choices, &next); i++) {
        const char *before = tm_before_decoration(text, next.span.data);
        const char *option = tm_before_word(text, before, TM_OPTION, TM_ANY_LANGUAGE);
        before = option ? tm_before_decoration(text, option) : before;
        if (next.closer == label->closer && tm_is_one_of(tm_code_before(text, before), "\n.;,-"))
            return next.choice == label->choice + 1;
    }
    return false;
}
