/* The number that a text gives as its answer. One that is part of something larger is never taken
 * out of it: the answer is then that whole expression. */
#include "maths/spelling.h"
#include "reading/context.h"
#include "reading/expression.h"
#include "reading/finder.h"
#include "reading/numeral.h"

enum { MOST_UNIT_WORDS = 3, LONGEST_BOLD = 160 };

static bool holds(tm_text text, char byte) {
    return text.size && memchr(text.data, byte, text.size);
}

static bool is_plain_integer(tm_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
    return text.size == 1 || (text.size > 1 && text.data[0] != '0');
}

/* ---- Values --------------------------------------------------------------------------------- */

static tm_text formula_value(const tm_inquiry *self, tm_text formula) {
    /* A numeral in another base, such as 27_8, is not the decimal that its digits spell. */
    tm_text decimal = holds(formula, '_') ? (tm_text){0} : tm_formula_decimal(formula, self->arena);
    return decimal.size ? decimal : tm_tidy_formula(formula, self->arena);
}

static tm_finding give(const tm_inquiry *self, tm_text span, const tm_language *language,
                       tm_text *answer) {
    if (span.size > 2 && *span.data == '(' && tm_end_of(span)[-1] == ')' && !holds(span, ',') &&
        memchr(span.data, ')', span.size) == tm_end_of(span) - 1)
        span = tm_utf8_trim((tm_text){span.data + 1, span.size - 2});
    *answer = tm_amount_decimal(self->text, span, language, self->arena);
    if (answer->data)
        return TM_FOUND;
    /* Outside LaTeX only a fraction or a power is worked out: "10-12" may be a range. */
    bool has_value = holds(span, '\\') || holds(span, '/') || holds(span, '^') ||
                     (tm_utf8_characters(span) < span.size && !holds(span, '\x93'));
    *answer = has_value ? formula_value(self, span) : tm_tidy_formula(span, self->arena);
    if (!has_value && is_plain_integer(*answer))
        *answer = span;
    return TM_FOUND;
}

static tm_finding read_box(const tm_inquiry *self, tm_text content, tm_text *answer) {
    *answer = is_plain_integer(content)
                  ? content
                  : tm_amount_decimal(content, content, tm_languages, self->arena);
    if (answer->data)
        return TM_FOUND;
    /* One amount among words, or the result of a sum that is written out. */
    const char *equals = memrchr(content.data, '=', content.size);
    tm_expression first, second;
    bool any = tm_next_expression(content, content.data, &first);
    if (any && equals && first.has_numeral && tm_end_of(first.span) <= equals &&
        tm_formula_decimal(tm_between(content.data, equals), self->arena).size)
        any = tm_next_expression(content, equals, &first);
    bool is_sole =
        any && !tm_next_expression(content, tm_end_of(first.span), &second) && !holds(content, '!');
    if (is_sole && (holds(content, '=') || memmem(content.data, content.size, "\\text", 5) ||
                    !holds(content, '\\')))
        *answer = tm_amount_decimal(content, first.span, tm_languages, self->arena);
    if (!answer->data)
        *answer = formula_value(self, content);
    return TM_FOUND;
}

/* ---- What stands around a number ------------------------------------------------------------ */

/* Past the marks that open or close a formula, and decoration. */
static const char *after_delimiters(tm_text text, const char *at) {
    for (;;) {
        at = tm_after_decoration(text, at);
        int32_t code = tm_code_at(text, at), next = code ? tm_code_at(text, at + (code < 0x80)) : 0;
        if (code == '\\' && tm_is_one_of(next, "()[],! "))
            at += 2;
        else if (code == '$' && tm_digit_value(next) < 0)
            at++;
        else
            return at;
    }
}

/* The first word or sign after a number, such as "apples" or "%"; and *end, after all of them. */
static tm_text read_unit(tm_text text, const char **end) {
    tm_text unit = {*end, 0};
    for (int i = 0; i < MOST_UNIT_WORDS; i++) {
        const char *start = after_delimiters(text, *end), *at = start, *joint = start;
        *end = start;
        if (tm_read_joint(text, &joint))
            break;
        /* In a script without spaces, each character counts as a word. */
        for (int32_t code; (code = tm_code_at(text, at)) == '%' || code == 0xB0 ||
                           tm_script_of(code) != TM_NO_SCRIPT;) {
            at += tm_code_size(code);
            if (tm_script_of(code) >= TM_THAI)
                break;
        }
        unit = i ? unit : tm_between(start, at);
        *end = at;
    }
    return unit;
}

/* The number that is offered beside this one, as in "12 or 15". "120 minutes or 2 hours" only says
 * the same again. Its data is NULL where there is none. */
static tm_text partner_of(tm_text text, tm_text number) {
    const char *at = tm_end_of(number);
    tm_text unit = read_unit(text, &at);
    tm_joint joint = tm_read_joint(text, &at);
    if (joint < TM_CONJOINED || (joint == TM_CONJOINED && unit.size))
        return (tm_text){0};
    at = after_delimiters(text, at);
    tm_text rest = tm_between(at, tm_end_of(text));
    rest.size =
        rest.size < LONGEST_BOLD ? rest.size : tm_utf8_valid_size((tm_text){at, LONGEST_BOLD});
    tm_text other = tm_next_number(rest, at);
    if (!other.data ||
        (other.data != at && !(other.data - at <= 4 && at[other.data - at > 1] == ' ' &&
                               holds(tm_between(at, other.data), '='))))
        return (tm_text){0};
    at = tm_end_of(other);
    tm_text other_unit = read_unit(text, &at);
    bool is_same_unit = tm_same_text(unit, other_unit) ||
                        (!unit.size && !tm_is_one_of(tm_code_at(text, other_unit.data), "%"));
    return is_same_unit && (*number.data == '$' || *other.data != '$') ? other : (tm_text){0};
}

/* Sets *answer to a number's value, unless another is offered beside it. */
static tm_finding give_unless_hedged(const tm_inquiry *self, tm_text number, tm_text partner,
                                     const tm_language *language, tm_text *answer) {
    tm_text other = {0};
    give(self, number, language, answer);
    if (!partner.data)
        return TM_FOUND;
    give(self, partner, language, &other);
    return tm_same_text(other, *answer) ? TM_FOUND : TM_WITHHELD;
}

static bool is_bold(tm_text text, tm_text number) {
    size_t before = (size_t)(number.data - text.data);
    const char *open = NULL, *from = number.data - (before < LONGEST_BOLD ? before : LONGEST_BOLD);
    const char *line = memrchr(from, '\n', (size_t)(number.data - from));
    line = line ? line + 1 : from;
    for (const char *at = line; (at = memchr(at, '*', (size_t)(number.data - at))); at++)
        if (at[1] == '*')
            open = open ? NULL : ++at + 1, at += !open;
    size_t after = (size_t)(tm_end_of(text) - number.data);
    const char *close =
        open ? memmem(number.data, after < LONGEST_BOLD ? after : LONGEST_BOLD, "**", 2) : NULL;
    if (!close)
        return false;
    /* Headings are bold too: "**Step 2:**", "**2. Add them**", "**Day 2**". */
    tm_text inside = tm_between(open, close);
    const char *lead = tm_before_decoration(text, open);
    bool opens_line = lead <= line || tm_is_one_of(lead[-1], "-#.");
    return !(opens_line && (open != number.data || tm_code_at(text, tm_end_of(number)) == '.')) &&
           !holds(inside, ':') && tm_code_at(text, close + 2) != ':' &&
           tm_next_number(inside, open).data == number.data &&
           !tm_next_number(inside, tm_end_of(number) < close ? tm_end_of(number) : close).data;
}

/* ---- Declared numbers ----------------------------------------------------------------------- */

/* Whether a claim opens with its first number, but for marks, a currency or "x =". */
static bool opens_with(tm_text claim, tm_text number) {
    const tm_language *language = NULL;
    const char *equals = memchr(claim.data, '=', (size_t)(number.data - claim.data));
    const char *at = equals && equals - claim.data < 12 ? equals + 1 : claim.data;
    for (int32_t code; at < number.data; at += tm_code_size(code)) {
        const char *word = tm_after_word(claim, at, TM_MINUS, &language);
        if (*at == '\\')
            for (word = at + 1; tm_script_of(tm_code_at(claim, word)) == TM_LATIN;)
                word += tm_code_size(tm_code_at(claim, word));
        if (!word && (word = tm_currency_end(claim, at)) == NULL)
            word = tm_scale_end(claim, at);
        at = word ? word : at;
        code = tm_code_at(claim, at);
        if (at < number.data && tm_script_of(code) != TM_NO_SCRIPT)
            return false;
    }
    return true;
}

/* In "9 * 5 = 45" the answer is the result; in "45 = 9 * 5" and "1/3 ≈ 0.33" it comes first. */
static tm_text result_of(const tm_inquiry *self, tm_text claim, tm_text number) {
    for (;;) {
        const char *at = tm_end_of(number);
        read_unit(claim, &at);
        tm_text next = tm_next_number(claim, at);
        const char *sign = at < tm_end_of(claim) ? after_delimiters(claim, at) : at;
        bool is_amount = tm_amount_decimal(claim, number, tm_languages, self->arena).data;
        /* Units may part the terms: "3 bags * 4 pears = 12 pears". */
        bool continues = tm_is_one_of(tm_code_at(claim, at), "+-/") ||
                         tm_code_at(claim, at) == 0xD7 ||
                         (at - claim.data > 2 && at[-2] == '*' && at[-1] == ' ' && at[-3] == ' ');
        bool is_sum = next.data && continues && holds(tm_between(next.data, tm_end_of(claim)), '=');
        if (!next.data || !(is_sum || (!is_amount && tm_code_at(claim, sign) == '=')))
            return number;
        if (!is_sum) {
            number = next;
            continue;
        }
        const char *equals = memchr(next.data, '=', (size_t)(tm_end_of(claim) - next.data));
        if (!(next = tm_next_number(claim, equals)).data)
            return number;
        number = next;
    }
}

/* The number that a whole sentence reports: "After 3 weeks she has 45 left in 2 jars". */
static tm_text reported_number(tm_text text, tm_text sentence) {
    tm_text last = {0}, best = {0};
    for (tm_text each = tm_next_number(sentence, sentence.data); each.data;
         each = tm_next_number(sentence, tm_end_of(each))) {
        const tm_language *english = tm_languages;
        if (is_bold(text, each))
            return each;
        const char *before = tm_before_decoration(sentence, each.data);
        if (tm_verdict_on(sentence, each) == TM_DENIED)
            continue;
        last = each;
        if (tm_code_before(sentence, before) != '(' &&
            ((*each.data == '$' && !best.data) ||
             !tm_before_word(sentence, before, TM_CIRCUMSTANCE, &english)))
            best = each;
    }
    return best.data ? best : last;
}

static size_t words_before_pause(tm_text claim, const char *at) {
    size_t words = 0;
    for (; at < tm_end_of(claim) && *at != ',' && *at != '('; at++)
        words += *at == ' ' && tm_script_of(tm_code_at(claim, at + 1)) != TM_NO_SCRIPT;
    return words;
}

/* Whether a label that a sentence follows is the answer's, and does not head a worked solution. */
static bool is_conclusion(const tm_inquiry *self, const tm_declaration *found) {
    enum { NEARBY = 2000 };
    tm_text text = self->text;
    const char *end = tm_end_of(found->claim);
    size_t before = (size_t)(found->start - text.data), room = before < NEARBY ? before : NEARBY;
    if (found->form == TM_TAG || found->is_final)
        return true;
    if (!tm_next_number(text, end).data)
        return !self->search->cut_off;
    end = tm_after_decoration(text, end);
    end += tm_code_at(text, end) == '.';
    return memchr(found->start - room, '=', room) && !holds(found->claim, '=') &&
           tm_code_at(text, tm_after_decoration(text, end)) == '\n';
}

static tm_finding read_claim(const tm_inquiry *self, const tm_declaration *found, tm_text *answer) {
    tm_text claim = found->claim, number = tm_next_number(claim, claim.data);
    if (!number.data) {
        *answer = tm_words_decimal(claim, self->arena);
        /* "The answer is \pi" is an answer, though no number. */
        tm_expression symbol;
        if (!answer->data && tm_next_expression(claim, claim.data, &symbol) &&
            symbol.span.size > 2 && symbol.span.data == after_delimiters(claim, claim.data))
            *answer = formula_value(self, symbol.span);
        return answer->data ? TM_FOUND : TM_NOTHING;
    }
    bool opens = opens_with(claim, number);
    tm_text result = opens ? result_of(self, claim, number) : number;
    bool is_bare = opens && result.data == number.data &&
                   words_before_pause(claim, tm_end_of(number)) <= MOST_UNIT_WORDS;
    bool is_worded = found->form == TM_SENTENCE && !found->is_final;
    if (is_worded ? !opens : !is_bare && found->form != TM_MARKER && !is_conclusion(self, found))
        return TM_NOTHING;
    if (!opens ||
        (!is_bare && found->form == TM_LABEL && holds(claim, '=') && result.data == number.data))
        result = reported_number(self->text, claim);
    if (!result.data)
        return TM_NOTHING;
    if (found->is_open && self->search->cut_off &&
        tm_script_of(tm_code_before(claim, tm_end_of(claim))) == TM_NO_SCRIPT &&
        tm_end_of(claim) - tm_end_of(result) < 4)
        return TM_WITHHELD;
    tm_text partner = partner_of(self->text, result);
    if (!partner.data && found->is_tentative)
        partner = tm_next_number(claim, tm_end_of(result));
    const tm_language *language = found->language == tm_languages ? NULL : found->language;
    return give_unless_hedged(self, result, partner, language, answer);
}

/* ---- Numbers in prose ----------------------------------------------------------------------- */

/* The last line before `end` that holds a digit; empty if there is none. */
static tm_text last_line_with_digit(tm_text prose, const char *end) {
    const char *at = end;
    for (int32_t code; at > prose.data; at -= tm_code_size(code)) {
        code = (uint8_t)at[-1] < 0x80 ? at[-1] : tm_code_before(prose, at);
        if (code < 0x80 ? code >= '0' && code <= '9'
                        : tm_digit_value(code) >= 0 || (code >= 0xBC && code <= 0xBE))
            break;
    }
    if (at <= prose.data)
        return (tm_text){at, 0};
    const char *start = memrchr(prose.data, '\n', (size_t)(at - prose.data));
    const char *stop = memchr(at, '\n', (size_t)(end - at));
    return tm_between(start ? start + 1 : prose.data, stop ? stop : end);
}

/* The numbers of one line that matter. Each has no data where there is none. */
struct line_numbers {
    tm_text last, before_last;
    tm_text aside; /* the last of those that only number a step, or stand in brackets */
    bool any_denied;
};

static struct line_numbers read_line(tm_text line) {
    struct line_numbers seen = {0};
    const char *at = line.data;
    int depth = 0;
    for (tm_text each; (each = tm_next_number(line, at)).data; at = tm_end_of(each)) {
        for (; at < each.data; at++)
            depth +=
                (at == line.data || at[-1] != '\\') * ((*at == '(') - (*at == ')' && depth > 0));
        const char *end = tm_end_of(each), *lead = tm_before_decoration(line, each.data);
        bool numbers_step = (lead == line.data || lead[-1] == '#') && end + 2 < tm_end_of(line) &&
                            tm_is_one_of(*end, ".)") && end[1] == ' ';
        /* "(5 * 6)" remarks on the number before it, but "the point is (5, 6)" does not. */
        bool is_remark = *each.data == '(' && lead < each.data &&
                         !tm_is_one_of(tm_code_before(line, lead), "=:$") &&
                         !tm_before_word(line, lead, TM_LINK, &(const tm_language *){NULL});
        if (tm_verdict_on(line, each) == TM_DENIED) {
            seen.any_denied = true;
        } else if (numbers_step || (seen.last.data && (depth > 0 || is_remark))) {
            seen.aside = each;
        } else {
            seen.before_last = seen.last;
            seen.last = each;
        }
    }
    return seen;
}

/* The bold number that is the answer though others follow it, as in "**$900** from 180 bags". */
static tm_text bold_answer(tm_text prose, tm_text last) {
    enum { NEARBY = 300 };
    size_t before = (size_t)(last.data - prose.data);
    const char *from = last.data - (before < NEARBY ? before : NEARBY);
    const char *equals = memrchr(from, '=', (size_t)(last.data - from));
    from = equals ? equals : from;
    if (!memmem(from, (size_t)(last.data - from), "**", 2))
        return (tm_text){0};
    while (tm_is_continuation(*from))
        from++;
    tm_text bold = {0};
    size_t count = 0;
    for (tm_text each; (each = tm_next_number(prose, from)).data && each.data <= last.data;
         from = tm_end_of(each)) {
        if (is_bold(prose, each)) {
            bold = each;
            count++;
        } else if (bold.data && tm_sentence_start(prose, each.data) > bold.data &&
                   (count > 1 || tm_sentence_opens_with(prose, each.data, TM_THEREFORE))) {
            bold.data = NULL;
        }
    }
    return bold.data && tm_verdict_on(prose, bold) != TM_DENIED ? bold : (tm_text){0};
}

/* A reply that is a number on a line of its own, and then explains it. */
static tm_text opening_number(const tm_inquiry *self) {
    enum { LONGEST = 40 };
    tm_text text = tm_utf8_trim(self->text);
    const char *end = memchr(text.data, '\n', text.size < LONGEST ? text.size : LONGEST);
    if (!end)
        return (tm_text){0};
    tm_text line = tm_between(text.data, end), number = tm_next_number(line, line.data);
    if (!number.data || number.data != tm_after_decoration(line, line.data) ||
        tm_after_decoration(line, tm_end_of(number)) != end)
        return (tm_text){0};
    while (tm_is_one_of(tm_code_at(text, end), "\n *("))
        end++;
    bool is_amount = tm_amount_decimal(line, number, tm_languages, self->arena).data;
    return is_amount && tm_script_of(tm_code_at(text, end)) != TM_NO_SCRIPT ? number : (tm_text){0};
}

/* Whether a text is mathematics alone, with no words but LaTeX's or units. */
static bool is_formula(tm_text text) {
    enum { LONGEST = 400 };
    size_t words = 0;
    for (const char *at = text.data; text.size <= LONGEST && at + 1 < tm_end_of(text); at++)
        words += *at == '\n' || (uint8_t)*at >= 0xD0 + 0x13 * ((uint8_t)*at == 0xE2)
                     ? MOST_UNIT_WORDS
                     : (at == text.data || at[-1] == ' ') &&
                           tm_script_of((uint8_t)*at) == TM_LATIN &&
                           tm_script_of((uint8_t)at[1]) == TM_LATIN;
    return text.size <= LONGEST && words < MOST_UNIT_WORDS;
}

static tm_finding read_prose(const tm_inquiry *self, tm_text prose, bool must_conclude,
                             tm_text *answer) {
    bool is_whole = prose.data == self->text.data;
    if (is_whole && self->search->is_reference && is_formula(prose)) {
        tm_text formula = tm_utf8_trim(prose), first = tm_next_number(formula, formula.data);
        if (first.data && first.size == formula.size)
            return give(self, first, NULL, answer);
        return first.data || holds(prose, '\\') ? read_box(self, formula, answer) : TM_NOTHING;
    }
    tm_text number = is_whole ? opening_number(self) : (tm_text){0};
    if (number.data)
        return give(self, number, NULL, answer);
    if (self->search->cut_off)
        return TM_NOTHING;

    struct line_numbers seen = {0};
    tm_text aside = {0};
    for (tm_text line = {tm_end_of(prose), 0};
         !seen.last.data && !seen.any_denied &&
         (line = last_line_with_digit(prose, line.data)).size;) {
        seen = read_line(line);
        if (seen.last.data && !aside.data && tm_sentence_opens_with(line, line.data, TM_ASIDE))
            seen = (struct line_numbers){.aside = seen.last};
        aside = aside.data ? aside : seen.aside;
    }
    if (!seen.last.data && (seen.any_denied || !aside.data))
        return seen.any_denied ? TM_WITHHELD : TM_NOTHING;
    number = seen.last.data ? seen.last : aside;
    tm_text bold = bold_answer(prose, number);
    if (bold.data)
        return give_unless_hedged(self, bold, partner_of(prose, bold), NULL, answer);
    if (must_conclude && !tm_sentence_opens_with(prose, number.data, TM_THEREFORE) &&
        !is_bold(prose, number))
        return TM_WITHHELD;
    bool is_second =
        seen.before_last.data && partner_of(prose, seen.before_last).data == number.data;
    return give_unless_hedged(self, number, is_second ? seen.before_last : (tm_text){0}, NULL,
                              answer);
}

const tm_finder_rules tm_number_rules = {read_box, read_claim, read_prose};
