/* The letter of the choice that a text settles on. */
#include "reading/context.h"
#include "reading/finder.h"

enum { LETTERS = 26, NO_LETTER = -1, LONGEST_CHOICE = 400 };

/* A letter that stands alone in a text. */
struct mention {
    int choice;
    tm_text span;    /* with the brackets and formula marks around it */
    char closer;     /* the ')', '.' or ':' that makes it a label, or 0 */
    bool is_capital; /* in the Latin script; other letters are often words, so they need more proof
                      */
};

static size_t choice_count(const tm_inquiry *self) {
    size_t count = self->search->choice_count;
    return count && count < LETTERS ? count : LETTERS;
}

static tm_finding name_choice(int choice, tm_text *answer) {
    if (choice == NO_LETTER)
        return TM_NOTHING;
    *answer = (tm_text){&"ABCDEFGHIJKLMNOPQRSTUVWXYZ"[choice], 1};
    return TM_FOUND;
}

/* ---- Mentions ------------------------------------------------------------------------------- */

static int letter_value(int32_t code, bool *is_capital) {
    /* Arabic; Bengali, as MMMLU's graders and as its alphabet have it; Cyrillic look-alikes. */
    static const int32_t native[][4] = {{0x623, 0x628, 0x62C, 0x62F},
                                        {0x985, 0x9AC, 0x9A1, 0x9A2},
                                        {0x995, 0x996, 0x997, 0x998},
                                        {0x410, 0x412, 0x421}};
    code -= code >= 0xFF21 && code <= 0xFF5A ? 0xFF21 - 'A' : 0; /* full-width */
    *is_capital = code >= 'A' && code <= 'Z';
    if (code < 0x80)
        return *is_capital ? code - 'A' : code >= 'a' && code <= 'z' ? code - 'a' : NO_LETTER;
    for (size_t row = 0; code < 0xA00 && row < sizeof native / sizeof *native; row++)
        for (int i = 0; i < 4; i++)
            if (native[row][i] == code)
                return i;
    return NO_LETTER;
}

/* Whether the characters beside a letter make it part of something: "Bécquer", "I'm", "B12",
 * "X-ray", "C++", "U.S.", "°C", "F = ma". */
static bool is_attached(tm_text text, const char *at, const char *end, tm_script script) {
    int32_t before = tm_code_before(text, at), next = tm_code_at(text, end);
    if (tm_script_of(before) == script || tm_script_of(next) == script ||
        tm_digit_value(before) >= 0 || tm_digit_value(next) >= 0 || before == 0xB0 ||
        tm_is_one_of(before, "\\^") || tm_is_one_of(next, "^+#=") ||
        tm_after_literal(text, end, " ="))
        return true;
    if (before == '.' || before == '\'' || before == 0x2019)
        if (tm_script_of(tm_code_before(text, at - tm_code_size(before))) == TM_LATIN &&
            (before != '.' || next == '.'))
            return true;
    int32_t beyond = next ? tm_code_at(text, end + tm_code_size(next)) : 0;
    if (next == '_')
        return tm_script_of(beyond) == TM_LATIN || tm_digit_value(beyond) >= 0 || beyond == '{';
    if (next == '.' && beyond >= 'A' && beyond <= 'Z')
        return tm_code_at(text, end + 2) == '.';
    return (tm_is_one_of(next, "'-.") || next == 0x2019) && tm_script_of(beyond) == TM_LATIN;
}

/* The words "A" and "I", and their like in other languages, before the rest of a sentence. */
static bool is_word(tm_text text, const char *at) {
    static const char *const reasons[] = {"because", "since", "porque", "weil"};
    static const tm_word_kind kinds[] = {TM_LINK, TM_OR, TM_AND, TM_WRONG};
    if (!tm_is_one_of(*at, "AIEOY") || tm_code_at(text, at + 1) != ' ' ||
        tm_script_of(tm_code_at(text, at + 2)) != TM_LATIN || (at[2] >= 'A' && at[2] <= 'Z'))
        return false;
    /* Within a sentence, only "I" keeps its capital. */
    if (*at != 'I' && at - text.data > 1 && at[-1] == ' ' &&
        tm_script_of(tm_code_before(text, at - 1)) != TM_NO_SCRIPT)
        return false;
    if (*at == 'I' && tm_after_spelling(text, at + 2, "was"))
        return true;
    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++)
        if (tm_after_spelling(text, at + 2, reasons[i]))
            return false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const tm_language *language = kinds[i] == TM_WRONG ? tm_languages : NULL;
        const char *end = tm_after_word(text, at + 2, kinds[i], &language);
        if (end && (kinds[i] != TM_WRONG || tm_after_spelling(text, at + 2, "fails")))
            return false;
    }
    return true;
}

static bool is_opener(int32_t code) {
    return tm_is_one_of(code, "([{$*") || code == 0xFF08;
}

static bool is_closer(int32_t code) {
    return tm_is_one_of(code, ")]}$*") || code == 0xFF09;
}

/* Reads a letter at `at`, whether or not it is one of the item's. */
static bool read_mention(tm_text text, const char *at, struct mention *found) {
    int32_t code = tm_code_at(text, at);
    const char *start = at, *end = at + tm_code_size(code);
    found->choice = letter_value(code, &found->is_capital);
    tm_script script = code >= 0xFF21 ? TM_LATIN : tm_script_of(code);
    if (found->choice == NO_LETTER || is_attached(text, at, end, script) || is_word(text, at))
        return false;
    found->closer = 0;
    for (int i = 0; i < 6 && is_opener(code = tm_code_before(text, start)); i++)
        start -= tm_code_size(code);
    for (int i = 0; i < 6; i++, end += tm_code_size(code)) {
        end += tm_after_literal(text, end, "\\)") != NULL;
        if (!is_closer(code = tm_code_at(text, end)))
            break;
        if (code == ')' || code == ']' || code == 0xFF09)
            found->closer = ')';
    }
    if (!found->closer && (code == '.' || code == ':' || code == 0xFF0E || code == 0xFF1A))
        found->closer = code == '.' || code == 0xFF0E ? '.' : ':';
    found->span = tm_between(start, end);
    return true;
}

/* Whether no more of a sentence follows a mention. */
static bool is_closed(tm_text text, const struct mention *self) {
    const char *at = tm_after_decoration(text, tm_end_of(self->span));
    return at == tm_end_of(text) || tm_ends_sentence(text, at) || tm_is_one_of(*at, "!<");
}

/* The next capital from `at` on that names one of the item's choices. */
static bool next_mention(const tm_inquiry *self, tm_text text, const char *at,
                         struct mention *found) {
    for (; at < tm_end_of(text); at++)
        if (((*at >= 'A' && *at <= 'Z') || (uint8_t)*at == 0xEF) && read_mention(text, at, found) &&
            found->is_capital && (size_t)found->choice < choice_count(self))
            return true;
    return false;
}

/* Past what may be wrapped around a letter: "**", "(", "$\text{", "option". */
static const char *after_wrappers(tm_text text, const char *at) {
    static const char *const commands[] = {"\\text{",   "\\textbf{", "\\mathrm{", "\\mathbf{",
                                           "\\boxed{",  "\\(",       "\\[",       "\\left(",
                                           "\\textit{", "<b>",       "- ",        "\n"};
    for (int i = 0; i < 12; i++) {
        const tm_language *language = NULL;
        at = tm_after_decoration(text, at);
        int32_t code = tm_code_at(text, at);
        const char *end = is_opener(code) ? at + tm_code_size(code)
                                          : tm_after_word(text, at, TM_OPTION, &language);
        for (size_t j = 0; !end && j < sizeof commands / sizeof *commands; j++)
            end = tm_after_literal(text, at, commands[j]);
        if (!end)
            break;
        at = end;
    }
    return at;
}

/* The letter that a text opens with, from `at` on. */
static bool read_leading(const tm_inquiry *self, tm_text text, const char *at,
                         struct mention *found) {
    if (!read_mention(text, after_wrappers(text, at), found) ||
        (size_t)found->choice >= choice_count(self))
        return false;
    const char *next = tm_end_of(found->span);
    bool is_native = tm_script_of(tm_code_at(text, found->span.data)) > TM_CYRILLIC;
    const tm_language *language = NULL;
    return found->is_capital || found->closer || is_closed(text, found) ||
           (tm_read_joint(text, &next) == TM_ALTERNATIVE) ||
           (is_native && !tm_after_word(text, next, TM_LINK, &language));
}

/* ---- Hedges and walks ----------------------------------------------------------------------- */

/* The letter that is offered beside this one, as in "A or C", "A, C" and "A/C". */
static bool read_partner(const tm_inquiry *self, tm_text text, const struct mention *first,
                         struct mention *second) {
    const char *at = tm_end_of(first->span);
    tm_joint joint = tm_read_joint(text, &at);
    if (!joint || !read_leading(self, text, at, second) || second->choice == first->choice)
        return false;
    /* In "B, C is too slow" a new clause has begun. */
    at = tm_end_of(second->span);
    return joint != TM_LISTED || second->closer == ')' || is_closed(text, second) ||
           tm_read_joint(text, &at);
}

static bool is_hedged(const tm_inquiry *self, const tm_declaration *found,
                      const struct mention *first) {
    tm_text text = self->text;
    struct mention other;
    if (read_partner(self, text, first, &other))
        return tm_verdict_on(text, other.span) != TM_DENIED;
    /* The choices' texts may stand between: "(A) Oslo or (C) Bern". */
    const char *end = tm_end_of(first->span);
    if (end > tm_end_of(found->claim) || !next_mention(self, found->claim, end, &other) ||
        other.choice == first->choice || tm_verdict_on(text, other.span) == TM_DENIED)
        return false;
    const tm_language *language = NULL;
    const char *before = tm_before_decoration(text, other.span.data);
    return found->is_tentative || (first->closer == ')' && other.closer == ')' &&
                                   (tm_before_word(text, before, TM_OR, &language) ||
                                    tm_before_word(text, before, TM_AND, &language)));
}

/* Whether a label only starts a walk through the choices: "A. ... B. ...". */
static bool starts_walk(const tm_inquiry *self, tm_text text, const struct mention *label) {
    struct mention next = *label;
    for (int i = 0; label->closer && !is_closed(text, label) + (label->closer != ')') && i < 4 &&
                    next_mention(self, text, tm_end_of(next.span), &next);
         i++) {
        const char *before = tm_before_decoration(text, next.span.data);
        if (next.closer == label->closer &&
            (before == text.data || tm_is_one_of(before[-1], "\n.;,-")))
            return next.choice == label->choice + 1;
    }
    return false;
}

/* ---- Choices named by their text ------------------------------------------------------------ */

static tm_text bare(tm_text text) {
    const char *start = text.data, *end = tm_end_of(text);
    while (start < end && tm_is_one_of(*start, " \t\r\n*\"$"))
        start++;
    while (start < end && tm_is_one_of(end[-1], " \t\r\n*\"$."))
        end--;
    return tm_between(start, end);
}

static bool same_but_for_case(tm_text a, tm_text b) {
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (a.data[i] != b.data[i] &&
            ((a.data[i] | 0x20) != (b.data[i] | 0x20) ||
             tm_script_of((uint8_t)a.data[i] & 0x7F) != TM_LATIN || (uint8_t)a.data[i] >= 0x80))
            return false;
    return a.size == b.size;
}

/* The choice whose whole text this is. One in the same case comes first, as "Aa" and "AA" differ.
 */
static int quoted_choice(const tm_inquiry *self, tm_text text) {
    int loose = NO_LETTER;
    text = bare(text);
    for (size_t i = 0; text.size && i < self->search->choice_count && i < LETTERS; i++) {
        tm_text choice =
            self->search->choices[i].size ? bare(self->search->choices[i]) : (tm_text){0};
        if (tm_same_text(text, choice))
            return (int)i;
        if (loose == NO_LETTER && same_but_for_case(text, choice))
            loose = (int)i;
    }
    return loose;
}

/* ---- Letters in prose ----------------------------------------------------------------------- */

/* Whether words such as "I choose" or "the best option is" lead up to `at`. */
static tm_verdict picking_verdict(tm_text text, const char *at) {
    static const tm_word_kind kinds[] = {TM_LINK, TM_OPTION, TM_FILLER};
    for (int i = 0; at && i < 5; i++) {
        const tm_language *language = NULL;
        while (
            tm_is_one_of(tm_code_before(text, at = tm_before_decoration(text, at)), i ? "" : ":\n"))
            at--;
        at -= tm_code_before(text, at) == 0xFF1A ? tm_code_size(0xFF1A) : 0;
        const char *word = tm_before_word(text, at, TM_PICK, &language);
        if (word)
            return tm_before_word(text, tm_before_decoration(text, word), TM_NOT, &language)
                       ? TM_DENIED
                       : TM_APPROVED;
        for (size_t j = 0; !word && j < sizeof kinds / sizeof *kinds; j++)
            word = tm_before_word(text, at, kinds[j], &language);
        at = word;
    }
    return TM_NO_VERDICT;
}

/* Whether a mention is offered as an answer, and is not a name as in "vitamin C". */
static bool is_offered(tm_text text, const struct mention *self) {
    static const tm_word_kind kinds[] = {TM_LINK, TM_FILLER, TM_THEREFORE, TM_GUESS, TM_MAYBE};
    const tm_language *language = NULL;
    const char *before = tm_before_decoration(text, self->span.data);
    if (tm_before_word(text, before, TM_OPTION, &language) ||
        (self->span.size > 2 && tm_is_one_of(*self->span.data, "*[\xEF")))
        return true;
    bool follows_word = tm_script_of(tm_code_before(text, before)) <= TM_CYRILLIC;
    for (size_t i = 0; follows_word && i < sizeof kinds / sizeof *kinds; i++)
        follows_word = !tm_before_word(text, before, kinds[i], &language);
    if (*self->span.data == '(')
        return before < self->span.data || !follows_word; /* not "f(A)" */
    const char *after = tm_after_decoration(text, tm_end_of(self->span));
    return !follows_word && (is_closed(text, self) || self->closer || *after == ',' ||
                             tm_after_spelling(text, after, "because") ||
                             tm_script_of(tm_code_at(text, after)) == TM_HAN_OR_KANA ||
                             tm_script_of(tm_code_at(text, after)) == TM_HANGUL);
}

/* A label's verdict may end its line: "A. Oslo: incorrect." */
static tm_verdict verdict_on(tm_text text, const struct mention *self) {
    tm_verdict verdict = tm_verdict_on(text, self->span);
    const char *start = self->span.data, *before = tm_before_decoration(text, start);
    if (verdict || !self->closer || (before > text.data && !tm_is_one_of(before[-1], "\n-")))
        return verdict;
    size_t room = (size_t)(tm_end_of(text) - start);
    const char *end = memchr(start, '\n', room < LONGEST_CHOICE ? room : LONGEST_CHOICE);
    if (!end && room >= LONGEST_CHOICE)
        return TM_NO_VERDICT;
    end = tm_end_of(bare(tm_between(start, end ? end : tm_end_of(text))));
    end -= tm_code_before(text, end) == ')';
    const tm_language *language = tm_languages;
    const char *word = tm_before_word(text, end, TM_RIGHT, &language);
    bool is_right = word != NULL;
    if (!word && !(word = tm_before_word(text, end, TM_WRONG, &language)))
        return TM_NO_VERDICT;
    /* The word may be the choice's own text, as in "B. False". */
    if (tm_before_decoration(text, word) <= tm_end_of(self->span) + 1 || (word[0] | 0x20) == 'f')
        return TM_NO_VERDICT;
    bool is_negated = tm_before_word(text, tm_before_decoration(text, word), TM_NOT, &language);
    return is_right && !is_negated ? TM_APPROVED : TM_DENIED;
}

/* What a text's mentions come to. The sets have a bit for each choice. */
struct survey {
    uint32_t denied, approved, offered, named;
    int concluded; /* by the last "I choose B" or "So B is correct" */
    int corrected; /* likewise, in a sentence that opens with "So" or "Actually" */
    bool is_hedged;
};

static struct survey take_survey(const tm_inquiry *self, tm_text text) {
    struct survey seen = {.concluded = NO_LETTER, .corrected = NO_LETTER};
    struct mention each, partner;
    for (const char *at = text.data; next_mention(self, text, at, &each);
         at = tm_end_of(each.span)) {
        tm_verdict picking = picking_verdict(text, each.span.data);
        bool picked = picking == TM_APPROVED;
        bool is_denied = picking == TM_DENIED || tm_verdict_on(text, each.span) == TM_DENIED;
        uint32_t group = 1U << each.choice;
        for (; read_partner(self, text, &each, &partner); each = partner)
            group |= 1U << partner.choice;
        tm_verdict verdict = is_denied ? TM_DENIED : verdict_on(text, &each);
        seen.named |= group;
        if (verdict == TM_DENIED) {
            seen.denied |= group;
            continue;
        }
        seen.offered |= group != 1U << each.choice || is_offered(text, &each) ? group : 0;
        if (!(picked || verdict) || tm_sentence_opens_with(text, each.span.data, TM_IF))
            continue;
        seen.approved |= group;
        seen.denied &= ~group;
        bool turns = tm_sentence_opens_with(text, each.span.data, TM_THEREFORE) ||
                     tm_sentence_opens_with(text, each.span.data, TM_INTERJECTION);
        if (picked || turns) {
            seen.is_hedged = group != 1U << each.choice;
            seen.concluded = each.choice;
            /* In "But A is correct only if ..." the verdict has a condition. */
            tm_text rest = tm_between(each.span.data, tm_end_of(text));
            rest.size = rest.size < 40 ? rest.size : tm_utf8_valid_size((tm_text){rest.data, 40});
            bool is_plain = picked || tm_sentence_end(rest, tm_end_of(each.span)) - rest.data < 32;
            seen.corrected = turns && is_plain && !seen.is_hedged ? each.choice : seen.corrected;
        }
    }
    return seen;
}

static int sole_member(uint32_t set) {
    return set && !(set & (set - 1)) ? __builtin_ctz(set) : NO_LETTER;
}

/* "b", "(B)" or "B. Paris" at the very start. */
static int opening_letter(const tm_inquiry *self, tm_text prose) {
    struct mention first, other;
    if (!read_leading(self, prose, prose.data, &first))
        return NO_LETTER;
    int32_t next = tm_code_at(prose, tm_after_decoration(prose, tm_end_of(first.span)));
    bool is_set_off = first.closer || is_closed(prose, &first) || first.span.size > 3 ||
                      next == '-' || next == 0x2013 || next == 0x2014 || next == 0x3001;
    bool is_subject = tm_after_word(prose, tm_after_decoration(prose, tm_end_of(first.span)),
                                    TM_LINK, &(const tm_language *){tm_languages});
    /* A reply that is cut off in "Option A: ..." was about to walk through the others. */
    if (self->search->cut_off && first.choice == 0 && first.closer == ':' &&
        first.span.data > prose.data + 2)
        return NO_LETTER;
    return is_set_off && !is_subject && !read_partner(self, prose, &first, &other) &&
                   verdict_on(prose, &first) != TM_DENIED && !starts_walk(self, prose, &first)
               ? first.choice
               : NO_LETTER;
}

static tm_finding read_prose(const tm_inquiry *self, tm_text prose, bool must_conclude,
                             tm_text *answer) {
    bool is_start = prose.data == self->text.data;
    int opening = is_start ? opening_letter(self, prose) : NO_LETTER;
    if (opening != NO_LETTER && prose.size <= sizeof "(A).")
        return name_choice(opening, answer);
    int quoted = is_start && !self->search->cut_off ? quoted_choice(self, prose) : NO_LETTER;
    if (quoted != NO_LETTER)
        return name_choice(quoted, answer);
    struct survey seen = take_survey(self, prose);
    if (opening != NO_LETTER)
        return name_choice(seen.corrected != NO_LETTER ? seen.corrected : opening, answer);
    if (seen.concluded != NO_LETTER)
        return seen.is_hedged || seen.denied >> seen.concluded & 1
                   ? TM_WITHHELD
                   : name_choice(seen.concluded, answer);
    int choice = sole_member(seen.approved & ~seen.denied);
    if (!seen.approved && !must_conclude && !self->search->cut_off)
        choice = sole_member(seen.offered & ~seen.denied);
    if (choice != NO_LETTER)
        return name_choice(choice, answer);
    return seen.denied || seen.approved || seen.offered ? TM_WITHHELD : TM_NOTHING;
}

/* ---- Declared letters ----------------------------------------------------------------------- */

static tm_finding read_claim(const tm_inquiry *self, const tm_declaration *found, tm_text *answer) {
    tm_text text = self->text, claim = found->claim;
    struct mention first;
    bool leads = claim.size && read_leading(self, text, claim.data, &first);
    bool is_whole = leads && tm_end_of(first.span) >= tm_end_of(claim);
    int quoted = is_whole || (found->is_open && self->search->cut_off) ? NO_LETTER
                                                                       : quoted_choice(self, claim);
    if (quoted != NO_LETTER)
        return name_choice(quoted, answer);
    if (!leads) {
        /* "The answer is Paris (B)", "the answer is option B or C". */
        struct survey seen = take_survey(self, claim);
        bool ends_in_label = tm_code_before(claim, tm_end_of(claim)) == ')' && claim.size > 4 &&
                             tm_end_of(claim)[-3] == '(' && tm_end_of(claim)[-4] == ' ';
        if (found->stance == TM_HEDGED && seen.named)
            return TM_WITHHELD;
        return ends_in_label && seen.named == seen.offered &&
                       seen.named == 1U << ((tm_end_of(claim)[-2] - 'A') & 31)
                   ? name_choice(sole_member(seen.named), answer)
                   : TM_NOTHING;
    }
    if (found->stance == TM_ASSERTED &&
        (tm_verdict_on(text, first.span) == TM_DENIED && !first.closer))
        return TM_NOTHING;
    if (found->form == TM_LABEL && first.choice == 0 && starts_walk(self, text, &first))
        return TM_NOTHING;
    if (is_hedged(self, found, &first))
        return TM_WITHHELD;
    int corrected = NO_LETTER;
    if (found->stance == TM_ASSERTED && found->form != TM_MARKER)
        corrected = take_survey(self, tm_between(tm_end_of(claim), tm_end_of(text))).corrected;
    return name_choice(corrected != NO_LETTER ? corrected : first.choice, answer);
}

static tm_finding read_box(const tm_inquiry *self, tm_text content, tm_text *answer) {
    tm_inquiry inside = {self->search, content, self->arena};
    return read_claim(&inside, &(tm_declaration){.claim = content, .language = tm_languages},
                      answer);
}

const tm_finder_rules tm_letter_rules = {read_box, read_claim, read_prose};
