#include "reading/number_context.h"

#include "reading/context.h"
#include "reading/expression.h"

enum { MOST_UNIT_WORDS = 3, NEARBY = 160, DEGREE_SIGN = 0xB0 };

const char *tm_after_delimiters(tm_text text, const char *at) {
    for (;;) {
        at = tm_after_decoration(text, at);
        int32_t code = tm_code_at(text, at);
        if (code == '\\' && tm_is_one_of(tm_code_at(text, at + 1), "()[],;! "))
            at += 2;
        else if (code == '$' && tm_digit_value(tm_code_at(text, at + 1)) < 0)
            at++;
        else
            return at;
    }
}

/* In a script without spaces, each character counts as a word. */
static const char *unit_word_end(tm_text text, const char *at) {
    for (;;) {
        int32_t code = tm_code_at(text, at);
        tm_script script = tm_script_of(code);
        if (script == TM_NO_SCRIPT && code != '%' && code != DEGREE_SIGN)
            return at;
        at += tm_code_size(code);
        if (script >= TM_THAI)
            return at;
    }
}

tm_text tm_read_unit(tm_text text, const char **at) {
    tm_text unit = {*at, 0};
    for (int i = 0; i < MOST_UNIT_WORDS; i++) {
        const char *start = *at = tm_after_delimiters(text, *at), *end = unit_word_end(text, start);
        if (end == start || tm_read_joint(text, &(const char *){start}))
            break;
        unit = i ? unit : tm_between(start, end);
        *at = end;
    }
    return unit;
}

tm_text tm_rival_number(tm_text text, tm_text number) {
    const char *at = tm_end_of(number);
    tm_text unit = tm_read_unit(text, &at);
    tm_joint joint = tm_read_joint(text, &at);
    /* "5 pens and 3 books" and "from 10 to 15" offer no choice. */
    if (joint < TM_CONJOINED ||
        (joint == TM_CONJOINED && (unit.size || tm_is_circumstance(text, number))))
        return (tm_text){0};
    at = tm_after_delimiters(text, at);
    tm_text near = tm_between(at, tm_on_from(text, at, NEARBY));
    if (tm_script_of(tm_code_at(near, at)) == TM_LATIN && (uint8_t)*at < 0x80) { /* "x = 15" */
        const char *equals = tm_after_literal(near, tm_after_decoration(near, at + 1), "=");
        at = equals ? tm_after_decoration(near, equals) : at;
    }
    tm_text rival = tm_next_number(near, at);
    if (rival.data != at)
        return (tm_text){0};
    at = tm_end_of(rival);
    tm_text own_unit = tm_read_unit(text, &at);
    bool shares_unit =
        tm_same_text(unit, own_unit) || (!unit.size && !tm_same_text(own_unit, TM_TEXT_OF("%")));
    /* "500 cents or $5" */
    return shares_unit && (!unit.size || *rival.data != '$' || *number.data == '$') ? rival
                                                                                    : (tm_text){0};
}

/* The inside of the "**" that a number stands in. */
static tm_text bold_phrase(tm_text text, tm_text number) {
    const char *from = tm_back_from(text, number.data, NEARBY), *open = NULL;
    const char *line = memrchr(from, '\n', (size_t)(number.data - from));
    for (const char *at = line ? line : from;
         (at = memmem(at, (size_t)(number.data - at), "**", 2)); at += 2)
        open = open ? NULL : at + 2;
    const char *end = tm_end_of(number);
    const char *close =
        open ? memmem(end, (size_t)(tm_on_from(text, end, NEARBY) - end), "**", 2) : NULL;
    return close ? tm_between(open, close) : (tm_text){0};
}

bool tm_is_bold_number(tm_text text, tm_text number) {
    tm_text phrase = bold_phrase(text, number);
    if (!phrase.data)
        return false;
    /* "**Step 2:**", "**2. Add them**", "**Day 2**" */
    const char *lead = tm_before_decoration(text, phrase.data);
    bool opens_line = lead == text.data || tm_is_one_of(lead[-1], "\n-#.");
    bool is_heading = tm_holds(phrase, ':') || tm_code_at(text, tm_end_of(phrase) + 2) == ':' ||
                      (opens_line && (phrase.data != number.data || *tm_end_of(number) == '.'));
    return !is_heading && tm_next_number(phrase, phrase.data).data == number.data &&
           !tm_next_number(phrase, tm_end_of(number)).data;
}

bool tm_is_circumstance(tm_text text, tm_text number) {
    const tm_language *english = tm_languages;
    return tm_before_word(text, tm_before_decoration(text, number.data), TM_CIRCUMSTANCE, &english);
}
