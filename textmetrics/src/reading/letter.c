/* The letter of the choice that a text settles on: the one that it declares, opens with, picks or
 * approves; else the only one that it offers. */
#include "maths/spelling.h"
#include "reading/context.h"
#include "reading/finder.h"
#include "reading/mention.h"
#include "text/unicode.h"

enum {
    LETTERS = 26,
    NO_CHOICE = -1,
    BRIEF = 30, /* bytes of a line that only names a choice */
    LONGEST_LINE = 400,
    SURVEYED_BYTES = 16 << 10,
    WIDE_COLON = 0xFF1A
};

static int choice_count(const tm_inquiry *self) {
    size_t count = self->search->choice_count;
    return count && count < LETTERS ? (int)count : LETTERS;
}

static tm_finding give(int choice, tm_text *answer) {
    if (choice == NO_CHOICE)
        return TM_NOTHING;
    *answer = (tm_text){&"ABCDEFGHIJKLMNOPQRSTUVWXYZ"[choice], 1};
    return TM_FOUND;
}

/* ---- Choices named by their text ------------------------------------------------------------ */

/* Without the marks around it, or an opening "the". */
static tm_text bare(tm_text text) {
    const char *start = text.data, *end = tm_end_of(text);
    while (start < end && tm_is_one_of(*start, " \t\r\n*\"$"))
        start++;
    while (start < end && tm_is_one_of(end[-1], " \t\r\n*\"$."))
        end--;
    bool has_article =
        end - start > 4 && tm_ascii_lower(*start) == 't' && !memcmp(start + 1, "he ", 3);
    return tm_between(start + (has_article ? 4 : 0), end);
}

/* The choice whose whole text this is. The same case comes first, since "Aa" and "AA" differ. */
static int quoted_choice(const tm_inquiry *self, tm_text text) {
    int loose = NO_CHOICE;
    text = bare(text);
    for (int i = 0; text.size && self->search->choice_count && i < choice_count(self); i++) {
        tm_text choice = self->search->choices[i];
        choice = choice.size ? bare(choice) : choice;
        if (tm_same_text(text, choice))
            return i;
        if (loose == NO_CHOICE && tm_same_but_for_case(text, choice))
            loose = i;
    }
    return loose;
}

/* The choice that ends a reply of one plain sentence: "The capital is Rome." */
static int stated_choice(const tm_inquiry *self, tm_text text) {
    static const tm_word_kind doubts[] = {TM_NOT, TM_WRONG, TM_IF, TM_MAYBE, TM_OR, TM_ANOTHER};
    text = bare(text);
    if (!self->search->choice_count || text.size > LONGEST_LINE)
        return NO_CHOICE;
    int choice = NO_CHOICE;
    for (const char *at = text.data; choice == NO_CHOICE && at < tm_end_of(text);
         at += tm_code_size(tm_code_at(text, at))) {
        const tm_language *english = tm_languages;
        for (size_t i = 0; i < sizeof doubts / sizeof *doubts; i++)
            if (tm_after_word(text, at, doubts[i], &english))
                return NO_CHOICE;
        if (tm_ends_sentence(text, at) || *at == ',')
            break;
        const char *end = tm_after_word(text, at, TM_LINK, &english);
        choice = end ? quoted_choice(self, tm_between(end, tm_end_of(text))) : NO_CHOICE;
    }
    return choice;
}

/* The only choice that is the same number as a formula: "1/2" for "\frac{1}{2}". */
static int equal_choice(const tm_inquiry *self, tm_text formula) {
    tm_text value =
        self->search->choice_count ? tm_formula_decimal(formula, self->arena) : (tm_text){0};
    int equal = NO_CHOICE;
    for (int i = 0; value.size && i < choice_count(self); i++) {
        tm_text choice = self->search->choices[i];
        if (!choice.size || !tm_same_text(value, tm_formula_decimal(bare(choice), self->arena)))
            continue;
        if (equal != NO_CHOICE)
            return NO_CHOICE;
        equal = i;
    }
    return equal;
}

/* ---- What is said of one mention ------------------------------------------------------------ */

/* Whether "I choose" or "the best option is" leads up to `at`; or "I would not choose". */
static tm_verdict picking_verdict(tm_text text, const char *at) {
    static const tm_word_kind kinds[] = {TM_LINK, TM_OPTION, TM_FILLER};
    for (int32_t code;
         tm_is_one_of(code = tm_code_before(text, at = tm_before_decoration(text, at)), ":\n") ||
         code == WIDE_COLON;)
        at -= tm_code_size(code);
    for (int i = 0; at && i < 5; i++) {
        const tm_language *language = NULL;
        at = tm_before_decoration(text, at);
        const char *word = tm_before_word(text, at, TM_PICK, &language);
        if (word) {
            word = tm_before_decoration(text, word);
            word -= tm_code_before(text, word) == '-'; /* "second-best" */
            return tm_before_word(text, word, TM_NOT, &language)       ? TM_DENIED
                   : tm_before_word(text, word, TM_ANOTHER, &language) ? TM_NO_VERDICT
                                                                       : TM_APPROVED;
        }
        for (size_t j = 0; !word && j < sizeof kinds / sizeof *kinds; j++)
            word = tm_before_word(text, at, kinds[j], &language);
        at = word;
    }
    return TM_NO_VERDICT;
}

/* Whether a mention is offered as an answer, and is no name, unit or variable: "vitamin C", "10 A",
 * "f(A)". */
static bool is_offered(tm_text text, const tm_mention *self) {
    static const tm_word_kind kinds[] = {TM_LINK, TM_FILLER, TM_THEREFORE, TM_GUESS, TM_MAYBE};
    const char *before = tm_before_decoration(text, self->span.data);
    int32_t previous = tm_code_before(text, before), opener = tm_code_at(text, self->span.data);
    bool follows_prose = !previous || tm_is_one_of(previous, "\n.,:;!?-#>") ||
                         tm_script_of(previous) != TM_NO_SCRIPT ||
                         (previous >= 0x80 && tm_category_of(previous) == TM_PUNCTUATION);
    if (!follows_prose || tm_script_of(tm_code_at(text, tm_end_of(self->span))) == TM_LATIN ||
        (opener == '(' && !self->closer))
        return false;
    if (opener == '*' || tm_before_word(text, before, TM_OPTION, TM_ANY_LANGUAGE))
        return true;
    bool follows_word = tm_script_of(previous) <= TM_CYRILLIC;
    for (size_t i = 0; follows_word && i < sizeof kinds / sizeof *kinds; i++)
        follows_word = !tm_before_word(text, before, kinds[i], TM_ANY_LANGUAGE);
    if (opener == '(')
        return before < self->span.data || !follows_word;
    const char *after = tm_after_decoration(text, tm_end_of(self->span));
    tm_script script = tm_script_of(tm_code_at(text, after));
    return !follows_word && (tm_is_last_in_sentence(text, self) || self->closer || *after == ',' ||
                             tm_after_spelling(text, after, "because") ||
                             script == TM_HAN_OR_KANA || script == TM_HANGUL);
}

static bool opens_line(tm_text text, const tm_mention *self) {
    const char *before = tm_before_decoration(text, self->span.data);
    return before == text.data || tm_is_one_of(before[-1], "\n-");
}

/* As tm_verdict_on; and a label's verdict may end its line: "A. Oslo: incorrect." */
static tm_verdict verdict_on(tm_text text, const tm_mention *self) {
    tm_verdict verdict = tm_verdict_on(text, self->span);
    if (verdict || !self->closer || !opens_line(text, self))
        return verdict;
    const char *start = tm_end_of(self->span), *limit = tm_on_from(text, start, LONGEST_LINE);
    const char *end = memchr(start, '\n', (size_t)(limit - start));
    end = tm_end_of(bare(tm_between(start, end ? end : limit)));
    end -= tm_code_before(text, end) == ')';
    const tm_language *language = tm_languages;
    const char *word = tm_before_word(text, end, TM_RIGHT, &language);
    bool is_right = word != NULL;
    word = is_right ? word : tm_before_word(text, end, TM_WRONG, &language);
    /* The word may be the choice's own text, as in "B. Wrong" and "C. True, False". */
    if (!word || tm_before_decoration(text, word) <= start + 1 ||
        tm_after_spelling(text, word, "false"))
        return TM_NO_VERDICT;
    const char *before = tm_before_decoration(text, word);
    bool is_negated = tm_before_word(text, before, TM_NOT, &language);
    /* Nor is anything judged in "A. the right answer" or "D. turn right". */
    if (!is_negated && tm_script_of(tm_code_before(text, before)) != TM_NO_SCRIPT &&
        !tm_before_word(text, before, TM_LINK, &language))
        return TM_NO_VERDICT;
    return is_right && !is_negated ? TM_APPROVED : TM_DENIED;
}

/* Whether the next line names a later choice in the same brief way: "A. Oslo", "C. Bern". */
static bool heads_list(const tm_inquiry *self, const tm_mention *first) {
    tm_text text = self->text;
    const char *end = tm_end_of(first->span);
    const char *line = memchr(end, '\n', (size_t)(tm_on_from(text, end, BRIEF) - end));
    tm_mention next;
    if (!first->closer || !line || !opens_line(text, first) || tm_code_at(text, line + 1) == '\n' ||
        !tm_leading_mention(text, line + 1, choice_count(self), &next))
        return false;
    bool is_brief = tm_end_of(text) - line <= BRIEF || memchr(line + 1, '\n', BRIEF);
    return is_brief && next.closer == first->closer && next.choice > first->choice &&
           verdict_on(text, &next) != TM_DENIED;
}

/* The same, seen from the second line. */
static bool continues_list(const tm_inquiry *self, const tm_mention *second) {
    tm_text text = self->text;
    const char *end = second->span.data - 1, *from = tm_back_from(text, second->span.data, BRIEF);
    const char *start = from < end ? memrchr(from, '\n', (size_t)(end - from)) : NULL;
    tm_mention first;
    return *end == '\n' &&
           tm_leading_mention(text, start ? start + 1 : from, choice_count(self), &first) &&
           first.span.data < end && heads_list(self, &first);
}

/* ---- What all the mentions come to ---------------------------------------------------------- */

struct survey {
    uint32_t named, offered, approved, denied; /* sets, with a bit for each choice */
    uint32_t concluded;                        /* by the last "I choose B" or "So it is B" */
    uint32_t corrected; /* likewise, but so plainly that it overrules a declaration */
    int last_label;     /* the choice of the last label that opened a line */
};

static int sole_member(uint32_t set) {
    return set && !(set & (set - 1)) ? __builtin_ctz(set) : NO_CHOICE;
}

/* Whether a mention is a reply's last line: "C", or "C. Bern" where no walk has led to it. */
static bool is_last_line(tm_text text, const tm_mention *self, const struct survey *seen) {
    const char *end = tm_end_of(self->span);
    if (!opens_line(text, self) || tm_end_of(text) - end > LONGEST_LINE ||
        tm_holds(tm_between(end, tm_end_of(text)), '\n'))
        return false;
    return bare(tm_between(end, tm_end_of(text))).size == 0 ||
           (self->closer &&
            (seen->last_label == NO_CHOICE || self->choice != seen->last_label + 1));
}

/* Adds a mention and its rivals, which are `group`; `last` is the last of them. */
static void add_group(const tm_inquiry *self, tm_text text, const tm_mention *first,
                      const tm_mention *last, uint32_t group, struct survey *seen) {
    enum { SHORT_VERDICT = 32 };
    const char *at = first->span.data;
    tm_verdict picking = picking_verdict(text, at), verdict = verdict_on(text, last);
    seen->named |= group;
    if (picking == TM_DENIED || verdict == TM_DENIED ||
        (first->span.data != last->span.data && tm_verdict_on(text, first->span) == TM_DENIED)) {
        seen->denied |= group;
        return;
    }
    bool offers = first->span.data != last->span.data || is_offered(text, last);
    seen->offered |= offers ? group : 0;
    bool approves = picking || verdict, may_conclude = offers && !self->search->cut_off;
    if (!(approves || may_conclude) || tm_sentence_opens_with(text, at, TM_IF))
        return;
    bool follows = tm_sentence_opens_with(text, at, TM_THEREFORE);
    bool turns = follows || (approves && tm_sentence_opens_with(text, at, TM_INTERJECTION));
    bool concludes =
        approves
            ? picking || turns
            : (follows && (last->closer == ')' || tm_is_last_in_sentence(text, last)) &&
               !tm_after_word(text, tm_after_decoration(text, tm_end_of(last->span)), TM_LINK,
                              TM_ANY_LANGUAGE)) ||
                  (at > text.data && is_last_line(text, last, seen) && !continues_list(self, last));
    seen->approved |= approves ? group : 0;
    seen->denied &= approves ? ~group : ~0U;
    seen->concluded = concludes ? group : seen->concluded;
    /* In "But A is correct only if ..." the verdict has a condition. */
    tm_text near = tm_between(at, tm_on_from(text, at, 2 * SHORT_VERDICT));
    if (approves && turns &&
        (picking || tm_sentence_end(near, tm_end_of(first->span)) - at < SHORT_VERDICT))
        seen->corrected = group;
}

static struct survey take_survey(const tm_inquiry *self, tm_text text) {
    struct survey seen = {.last_label = NO_CHOICE};
    int choices = choice_count(self);
    tm_mention first, last, rival;
    /* A reply settles near its end, and one that loops may name a letter in every word. */
    for (const char *at = tm_back_from(text, tm_end_of(text), SURVEYED_BYTES);
         tm_next_mention(text, at, choices, &first); at = tm_end_of(last.span)) {
        uint32_t group = 1U << first.choice;
        for (last = first; tm_rival_mention(text, &last, choices, &rival); last = rival)
            group |= 1U << rival.choice;
        add_group(self, text, &first, &last, group, &seen);
        if (first.closer && opens_line(text, &first))
            seen.last_label = first.choice;
    }
    return seen;
}

/* Whether a reply opens with its answer: "b", "(B)", "B. Rome". */
static bool read_opening(const tm_inquiry *self, tm_text text, tm_mention *first) {
    int choices = choice_count(self);
    /* A model that was shown "Q:" and "A:" may reply "A: C". */
    const char *role = tm_after_literal(text, tm_after_decoration(text, text.data), "A: ");
    if (role && tm_leading_mention(text, role, choices, first) &&
        tm_is_last_in_sentence(text, first))
        return true;
    if (!tm_leading_mention(text, text.data, choices, first))
        return false;
    const char *after = tm_after_decoration(text, tm_end_of(first->span));
    if (after == tm_end_of(text))
        return true;
    int32_t next = tm_code_at(text, after);
    bool is_set_off = first->closer || tm_is_last_in_sentence(text, first) ||
                      *first->span.data == '*' || next == '-' || next == 0x2013 || next == 0x2014 ||
                      next == 0x3001;
    tm_verdict verdict = verdict_on(text, first);
    bool is_subject = verdict != TM_APPROVED &&
                      tm_after_word(text, after, TM_LINK, &(const tm_language *){tm_languages});
    /* A reply that is cut off in "Option A: ..." was about to walk through the others. */
    bool was_to_walk = self->search->cut_off && first->choice == 0 && first->closer == ':' &&
                       tm_before_decoration(text, first->span.data) > text.data;
    return is_set_off && !is_subject && !was_to_walk &&
           !tm_rival_mention(text, first, choices, &(tm_mention){0}) && verdict != TM_DENIED &&
           !tm_starts_walk(text, first, choices) && !heads_list(self, first);
}

static tm_finding read_prose(const tm_inquiry *self, tm_text prose, bool must_conclude,
                             tm_text *answer) {
    bool is_whole = prose.data == self->text.data;
    tm_mention first;
    bool opens = is_whole && read_opening(self, prose, &first);
    if (opens && prose.size <= sizeof "(A).")
        return give(first.choice, answer);
    int quoted = is_whole && !self->search->cut_off ? quoted_choice(self, prose) : NO_CHOICE;
    if (quoted != NO_CHOICE)
        return give(quoted, answer);

    struct survey seen = take_survey(self, prose);
    uint32_t chosen = seen.concluded;
    if (opens)
        chosen = seen.corrected ? seen.corrected : 1U << first.choice;
    else if (!chosen)
        chosen =
            seen.approved || must_conclude || self->search->cut_off ? seen.approved : seen.offered;
    int choice = sole_member(opens ? chosen : chosen & ~seen.denied);
    if (choice != NO_CHOICE)
        return give(choice, answer);
    if (seen.denied || seen.approved || seen.offered)
        return TM_WITHHELD;
    return give(is_whole && !self->search->cut_off ? stated_choice(self, prose) : NO_CHOICE,
                answer);
}

/* ---- Declared letters ----------------------------------------------------------------------- */

static bool is_hedged(const tm_inquiry *self, const tm_declaration *found,
                      const tm_mention *first) {
    tm_text text = self->text;
    tm_mention other;
    if (tm_rival_mention(text, first, choice_count(self), &other))
        return tm_verdict_on(text, other.span) != TM_DENIED;
    if (heads_list(self, first))
        return true;
    /* The choices' texts may stand between: "(A) Oslo or (C) Bern". */
    const char *end = tm_end_of(first->span);
    tm_text line = found->claim;
    if (first->closer == '.' && end == tm_end_of(line) && tm_code_at(text, end + 1) == ' ')
        line = tm_between(line.data, tm_on_from(text, end, LONGEST_LINE / 4));
    if (!tm_next_mention(line, end, choice_count(self), &other) || other.choice == first->choice ||
        tm_verdict_on(text, other.span) == TM_DENIED)
        return false;
    const char *before = tm_before_decoration(text, other.span.data);
    bool is_joined = tm_before_word(text, before, TM_OR, TM_ANY_LANGUAGE) ||
                     tm_before_word(text, before, TM_AND, TM_ANY_LANGUAGE);
    return found->is_tentative || tm_is_tentative(text, other.span.data) ||
           (first->closer && other.closer == first->closer && is_joined);
}

/* "The answer is Rome (B)"; and "A resposta é a B", whose article could itself be a letter. */
static tm_finding read_worded_claim(const tm_inquiry *self, const tm_declaration *found,
                                    tm_text *answer) {
    tm_text claim = found->claim;
    tm_mention first;
    if (!tm_next_mention(claim, claim.data, choice_count(self), &first))
        return TM_NOTHING;
    if (found->stance == TM_HEDGED)
        return TM_WITHHELD;
    bool is_label = first.closer == ')' && tm_end_of(first.span) == tm_end_of(claim) &&
                    tm_code_before(claim, first.span.data) == ' ' &&
                    tm_verdict_on(claim, first.span) != TM_DENIED;
    is_label |= first.span.data == tm_after_literal(claim, claim.data, "a ") &&
                (first.closer || tm_is_last_in_sentence(claim, &first) ||
                 tm_code_at(claim, tm_end_of(first.span)) == ',') &&
                !tm_rival_mention(claim, &first, choice_count(self), &(tm_mention){0});
    return give(is_label ? first.choice : NO_CHOICE, answer);
}

static tm_finding read_claim(const tm_inquiry *self, const tm_declaration *found, tm_text *answer) {
    tm_text text = self->text, claim = found->claim;
    tm_mention first;
    bool leads = claim.size && tm_leading_mention(text, claim.data, choice_count(self), &first);
    bool is_whole = leads && tm_end_of(first.span) >= tm_end_of(claim);
    bool may_be_partial = found->is_open && self->search->cut_off;
    int quoted = is_whole || may_be_partial ? NO_CHOICE : quoted_choice(self, claim);
    /* The full stop of "E. coli" ends no sentence. */
    if (quoted == NO_CHOICE && claim.size == 1 && tm_after_literal(text, tm_end_of(claim), ". "))
        quoted = quoted_choice(self, tm_between(claim.data, tm_sentence_end(text, claim.data + 2)));
    if (quoted != NO_CHOICE)
        return give(quoted, answer);
    if (!leads)
        return read_worded_claim(self, found, answer);
    if (found->stance != TM_ASSERTED)
        return give(first.choice, answer);
    /* "Answer:" may head the working: "A is wrong, since", "A. ... B. ...". */
    if (found->form == TM_LABEL &&
        (tm_verdict_on(text, first.span) == TM_DENIED ||
         (first.choice == 0 && tm_starts_walk(text, &first, choice_count(self)))))
        return TM_NOTHING;
    if (is_hedged(self, found, &first))
        return TM_WITHHELD;
    tm_text rest = tm_between(tm_end_of(claim), tm_end_of(text));
    int corrected =
        found->form == TM_MARKER ? NO_CHOICE : sole_member(take_survey(self, rest).corrected);
    return give(corrected != NO_CHOICE ? corrected : first.choice, answer);
}

static tm_finding read_box(const tm_inquiry *self, tm_text content, tm_text *answer) {
    tm_inquiry inside = {self->search, content, self->arena};
    tm_finding finding =
        read_claim(&inside, &(tm_declaration){.claim = content, .language = tm_languages}, answer);
    return finding || !tm_holds(content, '\\') ? finding
                                               : give(equal_choice(self, content), answer);
}

static bool is_bare(const tm_inquiry *self) {
    return self->text.size == 1 && (uint8_t)(*self->text.data - 'A') < choice_count(self);
}

const tm_finder_rules tm_letter_rules = {read_box, is_bare, read_claim, read_prose};
