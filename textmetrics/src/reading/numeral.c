#include "reading/numeral.h"

#include <inttypes.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { LARGEST_EXPONENT = 400, NEARBY_BYTES = 120 };

/* ---- Digits and the marks between them ------------------------------------------------------ */

static const char *digits_end(tm_text text, const char *at, size_t *count) {
    *count = 0;
    for (int32_t code; tm_digit_value(code = tm_code_at(text, at)) >= 0; ++*count)
        at += tm_code_size(code);
    return at;
}

/* A mark is a ',' or a '.', which may each be the decimal mark; or ' ', which only groups. */
static const char *mark_end(tm_text text, const char *at, char *mark) {
    static const struct {
        char spelling[4], mark;
    } marks[] = {{",\\!", ' '},   {",", ','},      {".", '.'},      {" ", ' '},
                 {"{,}", ','},    {"\\,", ' '},    {"\\ ", ' '},    {"'", ' '},
                 {"\u00A0", ' '}, {"\u2009", ' '}, {"\u202F", ' '}, {"’", ' '},
                 {"\u066C", ' '}, {"\u066B", '.'}, {"，", ' '},     {"．", '.'}};
    for (size_t i = 0; at + 1 < tm_end_of(text) && i < COUNT(marks); i++) {
        const char *end =
            *at == *marks[i].spelling ? tm_after_literal(text, at, marks[i].spelling) : NULL;
        if (end) {
            *mark = marks[i].mark;
            return end;
        }
    }
    return NULL;
}

static const char *exponent_end(tm_text text, const char *at, long *exponent) {
    if (!tm_is_one_of(tm_code_at(text, at), "eE"))
        return at;
    int32_t sign = tm_code_at(text, at + 1);
    const char *first = at + 1 + tm_is_one_of(sign, "+-"), *end = first;
    for (*exponent = 0; end < tm_end_of(text) && *end >= '0' && *end <= '9'; end++)
        *exponent = *exponent > LARGEST_EXPONENT ? *exponent : 10 * *exponent + (*end - '0');
    *exponent *= sign == '-' ? -1 : 1;
    return end > first ? end : at;
}

const char *tm_numeral_end(tm_text text, const char *at) {
    size_t group = 0, next = 0;
    const char *end = digits_end(text, at, &group);
    /* A point that ends a word or follows another is no decimal point. */
    if (!group &&
        (tm_code_at(text, at) != '.' || (at > text.data && !tm_is_one_of(at[-1], " \n$-=({*:"))))
        return NULL;
    char mark = 0;
    bool may_group = true;
    for (const char *after; (after = mark_end(text, end, &mark)); group = next) {
        after = digits_end(text, after, &next);
        if (next == 0 || (mark == ' ' && (next != 3 || group > 3 || !may_group)))
            break;
        may_group &= mark == ' ';
        end = after;
    }
    return end > at ? exponent_end(text, end, &(long){0}) : NULL;
}

/* Whether the words near a number are those of a language that writes a decimal comma. */
static bool is_among_decimal_commas(tm_text text, const char *number) {
    const char *at = tm_back_from(text, number, NEARBY_BYTES);
    int votes = 0;
    for (; at < tm_end_of(text) && at - number < NEARBY_BYTES; at++) {
        const tm_language *language = NULL;
        const char *end =
            tm_is_continuation(*at) ? NULL : tm_after_word(text, at, TM_COMMON, &language);
        if (end)
            votes += language->decimal_comma ? 1 : -1;
    }
    return votes > 0;
}

/* Digits in ASCII, of which the first `point` are the whole part. */
struct decimal {
    char *digits;
    long count, point;
};

/* What is known of a numeral's marks, once they have all been read. */
struct marks {
    size_t count;
    char first, last;
    size_t opening, closing; /* digits before the first mark, and after the last */
    bool groups_agree;       /* those before the last mark are spelt and spaced as thousands are */
};

static const char *gather(tm_text numeral, struct decimal *number, struct marks *marks) {
    *marks = (struct marks){.groups_agree = true};
    for (const char *at = numeral.data;;) {
        size_t run = 0;
        for (int32_t code; tm_digit_value(code = tm_code_at(numeral, at)) >= 0; run++) {
            number->digits[number->count++] = (char)('0' + tm_digit_value(code));
            at += tm_code_size(code);
        }
        char mark = 0;
        const char *next = mark_end(numeral, at, &mark);
        marks->closing = run;
        if (!next)
            return at;
        if (marks->count++ == 0) {
            marks->first = mark;
            marks->opening = run;
        } else {
            /* India groups by two, but for the last three. */
            bool is_indian = run == 2 && mark == ',' && marks->first == ',';
            marks->groups_agree &= marks->last == marks->first && (run == 3 || is_indian);
        }
        marks->last = mark;
        at = next;
    }
}

/* False for digits that are no one number, such as "1,2,3" or "24.12.2020". */
static bool read_numeral(tm_text text, tm_text numeral, const tm_language *language,
                         struct decimal *number) {
    struct marks marks;
    long exponent = 0;
    exponent_end(numeral, gather(numeral, number, &marks), &exponent);
    bool may_group = marks.closing == 3 && marks.opening > 0 && number->digits[0] != '0';
    bool is_decimal = marks.count > 0 && marks.last != marks.first;
    if (marks.count == 1 && marks.last == '.' && may_group && marks.opening <= 3 && !exponent)
        is_decimal =
            !(language ? language->decimal_comma : is_among_decimal_commas(text, numeral.data));
    else if (marks.count == 1)
        is_decimal = marks.last == '.' || (marks.last == ',' && !may_group);
    number->point = number->count - (is_decimal ? (long)marks.closing : 0) + exponent;
    return marks.groups_agree && (is_decimal || marks.count == 0 || marks.closing == 3) &&
           exponent >= -LARGEST_EXPONENT && exponent <= LARGEST_EXPONENT;
}

static tm_text spell(struct decimal number, bool negative, tm_arena *arena) {
    for (; number.count > 0 && number.digits[0] == '0'; number.count--, number.point--)
        number.digits++;
    while (number.count > 0 && number.digits[number.count - 1] == '0')
        number.count--;
    if (number.count == 0)
        return TM_TEXT_OF("0");
    long first = number.point < 0 ? number.point : 0;
    long end = number.count > number.point ? number.count : number.point;
    char *spelt = tm_arena_alloc(arena, (size_t)(end - first) + sizeof "-0.", 1), *at = spelt;
    if (!spelt)
        return (tm_text){0};
    if (negative)
        *at++ = '-';
    if (number.point <= 0)
        *at++ = '0';
    for (long i = first; i < end; i++) {
        if (i == number.point)
            *at++ = '.';
        *at++ = i >= 0 && i < number.count ? number.digits[i] : '0';
    }
    return tm_between(spelt, at);
}

/* ---- Signs ---------------------------------------------------------------------------------- */

const char *tm_minus_end(tm_text text, const char *at) {
    int32_t code = tm_code_at(text, at);
    bool is_minus = code == '-' || code == 0x2212 || code == 0x2013 || code == 0xFF0D;
    return is_minus ? at + tm_code_size(code) : NULL;
}

const char *tm_currency_end(tm_text text, const char *at) {
    static const char *const names[] = {"\\$", "US$", "R$", "Rs.", "Rs", "Rp", "USD", "EUR"};
    int32_t code = tm_code_at(text, at);
    if (code == '$' || code == 0xA3 || code == 0xA5 || (code >= 0x20A0 && code <= 0x20BF) ||
        code == 0xFF04 || code == 0xFFE5)
        return at + tm_code_size(code);
    const char *end = NULL;
    for (size_t i = 0; !end && tm_is_one_of(code, "\\URE") && i < COUNT(names); i++)
        end = tm_after_literal(text, at, names[i]);
    return end;
}

/* ---- Scale words ---------------------------------------------------------------------------- */

/* A power of 0 marks a word that only opens as a scale does, such as "kilogram" in Chinese. */
static const struct scale {
    const char *word;
    int power;
} latin_scales[] = {{"hundred", 2},    {"thousand", 3},  {"lakh", 5},
                    {"lakhs", 5},      {"million", 6},   {"millions", 6},
                    {"crore", 7},      {"crores", 7},    {"billion", 9},
                    {"trillion", 12},  {"tausend", 3},   {"millionen", 6},
                    {"mio", 6},        {"milliarde", 9}, {"milliarden", 9},
                    {"billionen", 12}, {"mil", 3},       {"millón", 6},
                    {"millones", 6},   {"mille", 3},     {"milliard", 9},
                    {"milliards", 9},  {"mila", 3},      {"milione", 6},
                    {"milioni", 6},    {"miliardi", 9},  {"milhão", 6},
                    {"milhões", 6},    {"bilhões", 9},   {"ribu", 3},
                    {"juta", 6},       {"miliar", 9},    {0}},
  other_scales[] =
      {{"тыс", 3},       {"тысяча", 3},     {"тысячи", 3},    {"тысяч", 3}, {"млн", 6},
       {"миллион", 6},   {"миллиона", 6},   {"миллионов", 6}, {"млрд", 9},  {"миллиард", 9},
       {"миллиарда", 9}, {"миллиардов", 9}, {"ألف", 3},       {"آلاف", 3},  {"مليون", 6},
       {"ملايين", 6},    {"مليار", 9},      {"हज़ार", 3},      {"हजार", 3},  {"लाख", 5},
       {"मिलियन", 6},    {"करोड़", 7},       {"হাজার", 3},     {"লাখ", 5},   {"লক্ষ", 5},
       {"মিলিয়ন", 6},    {"কোটি", 7},       {"వేలు", 3},       {"వేల", 3},    {"లక్షలు", 5},
       {"లక్షల", 5},      {"కోట్లు", 7},       {"พัน", 3},        {"หมื่น", 4},   {"แสน", 5},
       {"ล้าน", 6},       {"백", 2},         {"천", 3},        {"만큼", 0},  {"만", 4},
       {"억", 8},        {"千克", 0},       {"千米", 0},      {"千卡", 0},  {"千瓦", 0},
       {"千焦", 0},      {"百分", 0},       {"十", 1},        {"百", 2},    {"千", 3},
       {"万", 4},        {"萬", 4},         {"亿", 8},        {"億", 8},    {0}},
  /* Swahili's stand before the number. */
    leading_scales[] = {{"elfu ", 3}, {"laki ", 5}, {"milioni ", 6}, {"bilioni ", 9}, {0}},
  /* These count only straight after a sum of money, since "5m" is otherwise a length. */
    money_scales[] = {{"k", 3}, {"m", 6}, {"b", 9}, {"bn", 9}, {0}};

static const char *match_scale(tm_text text, const char *at, const struct scale *scales,
                               int *power) {
    for (const struct scale *each = scales; at < tm_end_of(text) && each->word; each++) {
        const char *end =
            (*each->word | 0x20) == (*at | 0x20) ? tm_after_spelling(text, at, each->word) : NULL;
        if (end) {
            *power = each->power;
            return each->power ? end : NULL;
        }
    }
    return NULL;
}

static const char *read_scale(tm_text text, const char *at, int *power) {
    const char *wrapped = tm_after_literal(text, at + (tm_code_at(text, at) == ' '), "\\text{");
    at = wrapped ? wrapped : at;
    int32_t code = tm_code_at(text, at);
    at += code == ' ' || code == 0xA0 || code == 0x202F ? tm_code_size(code) : 0;
    tm_script script = tm_script_of(tm_code_at(text, at));
    if (script == TM_NO_SCRIPT)
        return NULL;
    return match_scale(text, at, script == TM_LATIN ? latin_scales : other_scales, power);
}

const char *tm_scale_end(tm_text text, const char *at) {
    return read_scale(text, at, &(int){0});
}

static int leading_power(tm_text text, const char *at) {
    if (at - text.data < 2 || !tm_is_one_of(at[-2], "iu"))
        return 0;
    for (const struct scale *each = leading_scales; each->word; each++) {
        size_t size = strlen(each->word);
        if ((size_t)(at - text.data) >= size && memcmp(at - size, each->word, size) == 0)
            return each->power;
    }
    return 0;
}

/* A number of several parts, such as "two hundred thousand and six" or "1億2千万". */
struct sum {
    uint64_t parts[8];
    size_t count;
    bool failed;
};

static void add_part(struct sum *self, uint64_t part) {
    self->failed |= self->count == COUNT(self->parts) ||
                    (self->count > 0 && self->parts[self->count - 1] <= part);
    if (!self->failed)
        self->parts[self->count++] = part;
}

/* A scale multiplies all the smaller parts before it. */
static void apply_scale(struct sum *self, int power) {
    uint64_t scale = 1, part = 0;
    while (power-- > 0)
        scale *= 10;
    while (self->count > 0 && self->parts[self->count - 1] < scale)
        part += self->parts[--self->count];
    add_part(self, (part ? part : 1) * scale);
    self->failed |= part >= 100000;
}

static tm_text spell_sum(const struct sum *self, bool negative, tm_arena *arena) {
    uint64_t total = 0;
    for (size_t i = 0; i < self->count; i++)
        total += self->parts[i];
    char digits[24];
    long count = snprintf(digits, sizeof digits, "%" PRIu64, total);
    return self->failed ? (tm_text){0}
                        : spell((struct decimal){digits, count, count}, negative, arena);
}

/* ---- Amounts -------------------------------------------------------------------------------- */

static tm_text sum_of_parts(tm_text amount, bool negative, char *scratch, tm_arena *arena) {
    struct sum sum = {0};
    for (const char *at = amount.data, *end; !sum.failed && at < tm_end_of(amount); at = end) {
        int power = 0;
        if ((end = read_scale(amount, at, &power))) {
            apply_scale(&sum, power);
            continue;
        }
        at += *at == ' ';
        struct decimal part = {scratch};
        if (!(end = tm_numeral_end(amount, at)) ||
            !read_numeral(amount, tm_between(at, end), tm_languages, &part) ||
            part.point != part.count || part.count > 4)
            return (tm_text){0};
        uint64_t value = 0;
        for (long i = 0; i < part.count; i++)
            value = 10 * value + (uint64_t)(part.digits[i] - '0');
        add_part(&sum, value);
    }
    return spell_sum(&sum, negative, arena);
}

tm_text tm_amount_decimal(tm_text text, tm_text amount, const tm_language *language,
                          tm_arena *arena) {
    const char *at = amount.data, *next = NULL;
    bool negative = false, is_money = false;
    for (;; at = next) {
        if (!negative && (next = tm_minus_end(amount, at)))
            negative = true;
        else if (!is_money && (next = tm_currency_end(amount, at)))
            is_money = true;
        else
            break;
    }
    amount = tm_between(at, tm_end_of(amount));
    const char *end = tm_numeral_end(amount, at);
    if (!end)
        return (tm_text){0};
    const tm_language *english = tm_languages;
    negative |= tm_before_word(text, tm_before_decoration(text, at), TM_MINUS, &english) != NULL;
    int power = leading_power(text, at);
    if (!negative && !power && tm_is_plain_integer(amount))
        return amount;
    struct decimal number = {tm_arena_alloc(arena, amount.size, 1)};
    if (!number.digits || !read_numeral(text, tm_between(at, end), language, &number))
        return (tm_text){0};
    number.point += power;
    if (is_money && match_scale(amount, end, money_scales, &power) == tm_end_of(amount)) {
        number.point += power;
        return spell(number, negative, arena);
    }
    for (; (next = read_scale(amount, end, &power)); end = next)
        number.point += power;
    return end == tm_end_of(amount) ? spell(number, negative, arena)
                                    : sum_of_parts(amount, negative, number.digits, arena);
}

static const char *read_number_word(tm_text text, const char *at, uint64_t *value) {
    static const char *const english[] = {
        "zero",     "one",     "two",     "three",     "four",     "five",     "six",
        "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",   "thirteen",
        "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
        "thirty",   "forty",   "fifty",   "sixty",     "seventy",  "eighty",   "ninety"};
    static const char *const chinese[] = {"零", "一", "二", "三", "四", "五",
                                          "六", "七", "八", "九", "两"};
    const char *end = NULL;
    for (size_t i = 0; !end && i < COUNT(english); i++)
        if ((end = tm_after_spelling(text, at, english[i])))
            *value = i <= 20 ? i : 10 * (i - 18);
    for (size_t i = 0; !end && i < COUNT(chinese); i++)
        if ((end = tm_after_literal(text, at, chinese[i])))
            *value = i < 10 ? i : 2;
    return end;
}

tm_text tm_words_decimal(tm_text words, tm_arena *arena) {
    struct sum sum = {.failed = words.size == 0};
    for (const char *at = words.data, *end; !sum.failed && at < tm_end_of(words); at = end) {
        uint64_t value = 0;
        int power = 0;
        if ((end = read_number_word(words, at, &value))) {
            if (value > 0)
                add_part(&sum, value);
        } else if ((end = read_scale(words, at, &power))) {
            apply_scale(&sum, power);
        } else if (!(end = tm_after_literal(words, at, " and "))) {
            sum.failed = at == words.data || !tm_is_one_of(*at, " -");
            end = at + 1;
        } else {
            sum.failed = sum.count == 0 || sum.parts[sum.count - 1] < 100;
        }
    }
    return spell_sum(&sum, false, arena);
}
