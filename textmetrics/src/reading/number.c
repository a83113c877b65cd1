/* The number that a text gives as its answer: the one that it declares, else a bold one near its
 * end, else its last. A tm_text whose data is NULL stands for no number. */
#include "reading/context.h"
#include "reading/expression.h"
#include "reading/finder.h"
#include "reading/number_context.h"
#include "reading/number_value.h"
#include "reading/numeral.h"

enum { FEW_WORDS = 3, TIMES_SIGN = 0xD7 };

/* A number, with the one before it in its sentence or line. */
struct candidate {
    tm_text number, previous;
};

static tm_text number_after(tm_text text, tm_text number) {
    return tm_next_number(text, tm_end_of(number));
}

/* Sets *answer to a candidate's value, unless another is offered beside it. */
static tm_finding give(const tm_inquiry *self, struct candidate chosen, const tm_language *language,
                       tm_text *answer) {
    tm_text text = self->text, rival = tm_rival_number(text, chosen.number);
    if (chosen.previous.data &&
        (tm_rival_number(text, chosen.previous).data == chosen.number.data ||
         (tm_is_tentative(text, chosen.number.data) &&
          tm_is_tentative(text, chosen.previous.data))))
        rival = chosen.previous;
    *answer = tm_expression_value(text, chosen.number, language, self->arena);
    return !rival.data ||
                   tm_same_text(*answer, tm_expression_value(text, rival, language, self->arena))
               ? TM_FOUND
               : TM_WITHHELD;
}

static bool is_amount(const tm_inquiry *self, tm_text number) {
    return tm_amount_decimal(number, number, tm_languages, self->arena).data;
}

static tm_finding read_box(const tm_inquiry *self, tm_text content, tm_text *answer) {
    /* The words around a box tell what "70.000" is. A list of boxes is no part of the text. */
    bool is_doubtful = content.size > 4 && tm_end_of(content)[-4] == '.' && !tm_holds(content, ',');
    *answer =
        is_doubtful ? tm_amount_decimal(self->text, content, NULL, self->arena) : (tm_text){0};
    if (!answer->data)
        *answer = tm_formula_value(content, self->arena);
    return TM_FOUND;
}

/* ---- Declared numbers ----------------------------------------------------------------------- */

/* Whether a number only leads to the answer: "3 times 4, which is 12", "20% of 50, or 10", and
 * "3天一共走了18公里" (in 3 days, 18 km in all). */
static bool is_term(tm_text claim, tm_text number) {
    const char *at = tm_after_decoration(claim, tm_end_of(number)), *word = NULL;
    if (tm_script_of(tm_code_at(claim, at)) == TM_HAN_OR_KANA) {
        for (int i = 0;
             !word && i < FEW_WORDS && tm_script_of(tm_code_at(claim, at)) == TM_HAN_OR_KANA; i++)
            word = tm_after_word(claim, at += tm_code_size(tm_code_at(claim, at)), TM_TOTAL,
                                 TM_ANY_LANGUAGE);
        return word && tm_next_number(claim, word).data;
    }
    const char *share = tm_after_literal(claim, at, "% of ");
    word = share ? share : tm_after_word(claim, at, TM_OPERATION, TM_ANY_LANGUAGE);
    tm_text operand = word ? tm_next_number(claim, word) : (tm_text){0};
    return operand.data && operand.data == tm_after_decoration(claim, word) &&
           (!share || number_after(claim, operand).data);
}

/* Whether a claim opens with its first number, but for marks, a currency, a sign or "x =". */
static bool opens_with(tm_text claim, tm_text number, const tm_language *language) {
    enum { LONGEST_NAME = 12 };
    const char *equals = memchr(claim.data, '=', (size_t)(number.data - claim.data));
    const char *at = equals && equals - claim.data < LONGEST_NAME ? equals : claim.data;
    if (language->unit_first && at == claim.data && tm_word_end(claim, at) + 1 == number.data)
        at = number.data;
    while (at < number.data) {
        int32_t code = tm_code_at(claim, at);
        const char *end = code == '\\' ? tm_word_end(claim, at + 1) : at + tm_code_size(code);
        if (tm_script_of(code) != TM_NO_SCRIPT &&
            !(end = tm_after_word(claim, at, TM_MINUS, TM_ANY_LANGUAGE)) &&
            !(end = tm_currency_end(claim, at)) && !(end = tm_scale_end(claim, at)))
            return false;
        at = end;
    }
    return !is_term(claim, number);
}

/* The total that ends a list under a declaration's heading: "- Pears: 7", "- Total: 12". */
static tm_text listed_total(tm_text text, const tm_declaration *found) {
    enum { LONGEST_LIST = 600 };
    if (!tm_holds(tm_between(found->start, found->claim.data), '\n'))
        return (tm_text){0};
    tm_text list = tm_between(found->claim.data, tm_on_from(text, found->claim.data, LONGEST_LIST));
    for (const char *at = list.data, *end; at < tm_end_of(list); at = end + 1) {
        end = memchr(at, '\n', (size_t)(tm_end_of(list) - at));
        if (!end && (end = tm_end_of(list)) < tm_end_of(text))
            break;
        tm_text line = tm_between(at, end), number = tm_next_number(line, at);
        if (at > list.data && number.data && tm_sentence_opens_with(line, at, TM_TOTAL))
            return line;
        /* Each entry has a name or a bullet. A number alone is the answer, whatever follows. */
        bool is_entry = tm_holds(line, ':') ||
                        tm_is_one_of(at == list.data ? at[-2] : tm_code_at(line, at), "-*");
        if (end == tm_end_of(list) ||
            (tm_after_decoration(line, at) < end && !(number.data && is_entry)))
            break;
    }
    return (tm_text){0};
}

/* The end of a calculation that opens with this number: in "9 * 5 = 45" and "3 bags * 4 pears = 12
 * pears" the answer comes last, but in "45 = 9 * 5" first. */
static tm_text result_of(const tm_inquiry *self, tm_text claim, tm_text number) {
    for (;;) {
        const char *at = tm_end_of(number);
        tm_read_unit(claim, &at);
        at = tm_after_delimiters(claim, at);
        int32_t code = tm_code_at(claim, at);
        /* An asterisk has been passed over as decoration. */
        bool has_operator = tm_is_one_of(code, "+-/") || code == TIMES_SIGN ||
                            (at - number.data > 3 && memcmp(at - 3, " * ", 3) == 0);
        bool continues = has_operator || (code == '=' && !is_amount(self, number));
        const char *equals = continues ? memchr(at, '=', (size_t)(tm_end_of(claim) - at)) : NULL;
        tm_text next = equals ? tm_next_number(claim, equals) : (tm_text){0};
        if (!next.data)
            return number;
        number = next;
    }
}

/* The number that a whole sentence reports: "After 3 weeks she has 45 left in 2 jars". */
static struct candidate reported_number(tm_text text, tm_text sentence) {
    struct candidate last = {0}, best = {0};
    for (tm_text each = tm_next_number(sentence, sentence.data); each.data;
         each = number_after(sentence, each)) {
        if (tm_verdict_on(sentence, each) == TM_DENIED)
            continue;
        last = (struct candidate){each, last.number};
        if (tm_is_bold_number(text, each))
            return last;
        bool is_first_price = *each.data == '$' && !best.number.data;
        if (tm_code_before(sentence, each.data) != '(' &&
            (is_first_price || !tm_is_circumstance(sentence, each)))
            best = last;
    }
    return best.number.data ? best : last;
}

static size_t words_before_pause(tm_text claim, const char *at) {
    size_t words = 0;
    for (; at < tm_end_of(claim) && *at != ',' && *at != '('; at++)
        words += *at == ' ' && tm_script_of(tm_code_at(claim, at + 1)) != TM_NO_SCRIPT;
    return words;
}

/* Whether a claim that is a whole sentence concludes. "Answer:" may instead head the working. */
static bool is_conclusion(const tm_inquiry *self, const tm_declaration *found) {
    enum { NEARBY = 2000 };
    tm_text text = self->text;
    if (found->form == TM_TAG || found->form == TM_MARKER || found->is_final)
        return true;
    if (!number_after(text, found->claim).data)
        return !self->search->cut_off;
    const char *end = tm_after_decoration(text, tm_end_of(found->claim));
    end += tm_code_at(text, end) == '.';
    bool follows_working =
        tm_holds(tm_between(tm_back_from(text, found->start, NEARBY), found->start), '=');
    return follows_working && !tm_holds(found->claim, '=') &&
           tm_code_at(text, tm_after_decoration(text, end)) == '\n';
}

/* "The answer is twelve"; and "the answer is \pi", which is an answer though it is no number. */
static tm_finding read_without_digits(const tm_inquiry *self, tm_text claim, tm_text *answer) {
    tm_expression symbol;
    *answer = tm_words_value(claim, self->arena);
    if (!answer->data && tm_next_expression(claim, claim.data, &symbol) && symbol.span.size > 2 &&
        symbol.span.data == tm_after_delimiters(claim, claim.data))
        *answer = tm_formula_value(symbol.span, self->arena);
    return answer->data ? TM_FOUND : TM_NOTHING;
}

static tm_finding read_claim(const tm_inquiry *self, const tm_declaration *found, tm_text *answer) {
    tm_text claim = found->claim, first = tm_next_number(claim, claim.data);
    if (!first.data)
        return read_without_digits(self, claim, answer);
    tm_text total = listed_total(self->text, found);
    if (total.data) {
        struct candidate sum = reported_number(self->text, total);
        bool is_whole = !self->search->cut_off || tm_end_of(total) < tm_end_of(self->text);
        return sum.number.data && is_whole &&
                       (found->is_final || !number_after(self->text, total).data)
                   ? give(self, sum, NULL, answer)
                   : TM_NOTHING;
    }
    bool opens = opens_with(claim, first, found->language);
    struct candidate chosen = opens ? (struct candidate){result_of(self, claim, first)}
                                    : reported_number(self->text, claim);
    bool is_short = opens && chosen.number.data == first.data &&
                    words_before_pause(claim, tm_end_of(first)) <= FEW_WORDS;
    /* "The answer is right, since 90 / 3 = 30" declares nothing. */
    bool declares = found->form == TM_SENTENCE && !found->is_final
                        ? opens
                        : is_short || is_conclusion(self, found);
    if (!declares || !chosen.number.data)
        return TM_NOTHING;
    if (opens && !is_short && found->form != TM_SENTENCE && tm_holds(claim, '=') &&
        chosen.number.data == first.data)
        chosen = reported_number(self->text, claim);
    /* More digits may have been on their way. */
    bool may_be_partial = found->is_open && self->search->cut_off &&
                          tm_script_of(tm_code_before(claim, tm_end_of(claim))) == TM_NO_SCRIPT;
    if (!chosen.number.data)
        return TM_WITHHELD;
    tm_text next = number_after(claim, chosen.number);
    if (next.data ? found->is_tentative || tm_is_tentative(claim, next.data) : may_be_partial)
        return TM_WITHHELD;
    /* An English answer word says little of the text: many prompts ask for one. */
    return give(self, chosen, found->language == tm_languages ? NULL : found->language, answer);
}

/* ---- Numbers in prose ----------------------------------------------------------------------- */

/* The last line before `end` that holds a digit; empty if there is none. */
static tm_text last_line_with_digit(tm_text prose, const char *end) {
    const char *at = end;
    for (int32_t code; (code = tm_code_before(prose, at), at > prose.data);
         at -= tm_code_size(code))
        if (code < 0x80 ? code >= '0' && code <= '9'
                        : tm_digit_value(code) >= 0 || tm_is_vulgar_fraction(code))
            break;
    if (at <= prose.data)
        return (tm_text){at, 0};
    const char *start = memrchr(prose.data, '\n', (size_t)(at - prose.data));
    const char *stop = memchr(at, '\n', (size_t)(end - at));
    return tm_between(start ? start + 1 : prose.data, stop ? stop : end);
}

/* "2. Add them up" */
static bool numbers_a_step(tm_text line, tm_text number) {
    const char *end = tm_end_of(number), *lead = tm_before_decoration(line, number.data);
    return (lead == line.data || lead[-1] == '#') && end + 2 < tm_end_of(line) &&
           tm_is_one_of(*end, ".)") && end[1] == ' ';
}

/* "30 eggs (5 * 6)" remarks on the number before it; "the point is (5, 6)" does not. */
static bool is_remark(tm_text line, tm_text number) {
    const char *lead = tm_before_decoration(line, number.data);
    return *number.data == '(' && lead < number.data &&
           !tm_is_one_of(tm_code_before(line, lead), "=:$(") &&
           !tm_before_word(line, lead, TM_LINK, TM_ANY_LANGUAGE);
}

/* "She pays $64 for the 16 glasses": the last number only repeats what was asked about. */
static bool is_given(tm_text line, tm_text number, tm_text previous) {
    if (tm_code_at(line, tm_end_of(number)) != ' ' || tm_code_before(line, number.data) != ' ')
        return false;
    const tm_language *english = tm_languages;
    const char *word = tm_before_word(line, number.data - 1, TM_DEFINITE, &english);
    return word && tm_is_circumstance(line, tm_between(word, word)) &&
           tm_sentence_start(line, number.data) <= previous.data;
}

/* Whether a number stands in a sentence that gives up: "I cannot determine it from 3 facts". One
 * that goes on with "but" or "assuming" does not. */
static bool gives_up(tm_text text, tm_text number) {
    enum { NEARBY = 120 };
    /* Every such phrase holds "determine" or "information", and few other words have an "rm". */
    const char *m = tm_back_from(text, number.data, NEARBY);
    while ((m = memchr(m, 'm', (size_t)(number.data - m))) && (m == text.data || m[-1] != 'r'))
        m++;
    if (!m)
        return false;
    tm_text lead = tm_between(tm_sentence_start(text, number.data), number.data);
    bool has_given_up = false;
    for (const char *at = lead.data; at < number.data; at += tm_code_size(tm_code_at(lead, at))) {
        const tm_language *english = tm_languages;
        if (tm_after_word(lead, at, TM_GIVING_UP, &english))
            has_given_up = true;
        else if (tm_after_word(lead, at, TM_IF, &english) || tm_after_spelling(lead, at, ", but"))
            has_given_up = false;
    }
    return has_given_up;
}

struct line_numbers {
    struct candidate last;
    tm_text aside; /* the last of those that count only where a text has no other */
    bool any_denied;
};

static struct line_numbers read_line(tm_text line) {
    struct line_numbers seen = {0};
    const char *at = line.data, *approved_until = at;
    size_t depth = 0;
    for (tm_text each; (each = tm_next_number(line, at)).data; at = tm_end_of(each)) {
        for (; at < each.data; at++)
            if ((*at == '(' || (*at == ')' && depth)) && tm_code_before(line, at) != '\\')
                depth = *at == '(' ? depth + 1 : depth - 1;
        tm_verdict verdict = tm_verdict_on(line, each);
        if (verdict == TM_DENIED) {
            seen.any_denied = true;
        } else if (numbers_a_step(line, each) || each.data < approved_until ||
                   (seen.last.number.data && (depth > 0 || is_remark(line, each) ||
                                              is_given(line, each, seen.last.number)))) {
            seen.aside = each;
        } else {
            seen.last = (struct candidate){each, seen.last.number};
            /* "42 is the correct sum of 40 and 2" */
            if (verdict == TM_APPROVED)
                approved_until = tm_sentence_end(line, tm_end_of(each));
        }
    }
    return seen;
}

/* The numbers of the last line that has any to offer or deny. A line of checking has none. */
static struct line_numbers read_last_lines(tm_text prose) {
    tm_text aside = {0};
    for (tm_text line = {tm_end_of(prose)}; (line = last_line_with_digit(prose, line.data)).size;) {
        struct line_numbers seen = read_line(line);
        if (seen.last.number.data && !aside.data &&
            tm_sentence_opens_with(line, line.data, TM_ASIDE))
            aside = seen.last.number;
        else if (seen.last.number.data || seen.any_denied)
            return seen;
        aside = aside.data ? aside : seen.aside;
    }
    return (struct line_numbers){.last.number = aside};
}

/* The bold number that is the answer though others follow it, as in "**$900** from 180 bags". */
static tm_text bold_answer(tm_text prose, tm_text last) {
    enum { NEARBY = 300 };
    const char *from = tm_back_from(prose, last.data, NEARBY);
    const char *equals = memrchr(from, '=', (size_t)(last.data - from));
    from = equals ? equals : from;
    tm_text bold = {0}, near = tm_between(from, tm_end_of(last));
    if (!memmem(from, near.size, "**", 2))
        return bold;
    size_t count = 0;
    for (tm_text each = tm_next_number(near, from); each.data; each = number_after(near, each)) {
        if (tm_is_bold_number(prose, each)) {
            bold = each;
            count++;
        } else if (bold.data && tm_sentence_start(prose, each.data) > bold.data &&
                   (count > 1 || tm_sentence_opens_with(prose, each.data, TM_THEREFORE))) {
            bold.data = NULL;
        }
    }
    return bold.data && tm_verdict_on(prose, bold) != TM_DENIED ? bold : (tm_text){0};
}

/* A reply may be a number on a line of its own, and then explain it. */
static tm_text opening_number(const tm_inquiry *self) {
    enum { LONGEST = 40 };
    tm_text text = tm_utf8_trim(self->text);
    const char *end = memchr(text.data, '\n', text.size < LONGEST ? text.size : LONGEST);
    tm_text line = tm_between(text.data, end ? end : text.data);
    tm_text number = tm_next_number(line, line.data);
    if (!number.data || number.data != tm_after_decoration(line, line.data) ||
        tm_after_decoration(line, tm_end_of(number)) != end || !is_amount(self, number))
        return (tm_text){0};
    while (tm_is_one_of(tm_code_at(text, end), "\n *("))
        end++;
    return tm_script_of(tm_code_at(text, end)) != TM_NO_SCRIPT ? number : (tm_text){0};
}

/* Whether a text is mathematics alone, with no words but LaTeX's and those of a unit. */
static bool is_formula(tm_text text) {
    size_t words = 0;
    for (const char *at = text.data, *end; words < FEW_WORDS && at < tm_end_of(text); at = end) {
        int32_t code = tm_code_at(text, at);
        tm_script script = tm_script_of(code);
        end = script < TM_THAI ? tm_word_end(text, at) : at + tm_code_size(code);
        words += code == '\n' ? FEW_WORDS
                              : script != TM_NO_SCRIPT && end - at > 1 &&
                                    !tm_is_one_of(tm_code_before(text, at), "\\{");
    }
    return words < FEW_WORDS;
}

/* A reference such as "3, 5" or "x = 1, y = 2" has no last number: it is all one answer. */
static tm_finding read_formula(const tm_inquiry *self, tm_text formula, tm_text *answer) {
    tm_text first = tm_next_number(formula, formula.data);
    if (!first.data && !tm_holds(formula, '\\'))
        return TM_NOTHING;
    *answer = first.size == formula.size ? tm_expression_value(formula, first, NULL, self->arena)
                                         : tm_formula_value(formula, self->arena);
    return TM_FOUND;
}

static tm_finding read_prose(const tm_inquiry *self, tm_text prose, bool must_conclude,
                             tm_text *answer) {
    bool is_whole = prose.data == self->text.data;
    if (is_whole && self->search->is_reference && is_formula(prose))
        return read_formula(self, tm_utf8_trim(prose), answer);
    tm_text opening = is_whole ? opening_number(self) : (tm_text){0};
    if (opening.data)
        return give(self, (struct candidate){opening}, NULL, answer);
    if (self->search->cut_off)
        return TM_NOTHING;

    struct line_numbers seen = read_last_lines(prose);
    struct candidate chosen = seen.last;
    if (!chosen.number.data)
        return seen.any_denied ? TM_WITHHELD : TM_NOTHING;
    tm_text bold = bold_answer(prose, chosen.number);
    if (bold.data && bold.data != chosen.number.data)
        chosen = (struct candidate){bold};
    if (!bold.data &&
        (gives_up(prose, chosen.number) ||
         (must_conclude && !tm_sentence_opens_with(prose, chosen.number.data, TM_THEREFORE))))
        return TM_WITHHELD;
    return give(self, chosen, NULL, answer);
}

static bool is_bare(const tm_inquiry *self) {
    return !self->search->cut_off && tm_is_plain_integer(self->text);
}

const tm_finder_rules tm_number_rules = {read_box, is_bare, read_claim, read_prose};
