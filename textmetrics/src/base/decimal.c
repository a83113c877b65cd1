#include "base/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 15, /* any whole number this long is a double */
    MAX_PLACES = 27,   /* the greatest power of five in 63 bits */
    ROUND_TRIP_DIGITS = 17,
    MAX_EXPONENT = 99999,
    LEADING_ZEROS = 6, /* the most that are written out */
    PLAIN_DIGITS = 21
};

static const uint64_t GATHERED_LIMIT = 100000000000000000; /* ten times it fits 60 bits */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool read_sign(const char **at, const char *end) {
    bool has_sign = *at < end && (**at == '-' || **at == '+');
    return has_sign && *(*at)++ == '-';
}

static bool read_digits(const char **at, const char *end, tm_decimal *decimal) {
    bool any = false;
    bool fraction = false;
    for (; *at < end && (is_digit(**at) || (**at == '.' && !fraction)); ++*at) {
        if (**at == '.') {
            fraction = true;
            continue;
        }
        any = true;
        if (decimal->count == 0 && **at == '0') {
            decimal->point -= fraction;
        } else {
            decimal->digits[decimal->count++] = **at;
            decimal->point += !fraction;
        }
    }
    return any;
}

static bool read_exponent(const char *at, const char *end, tm_decimal *decimal) {
    if (*at != 'e' && *at != 'E')
        return false;
    at++;
    bool negative = read_sign(&at, end);
    int exponent = 0;
    do {
        if (at == end || !is_digit(*at) || exponent > MAX_EXPONENT)
            return false;
        exponent = 10 * exponent + (*at - '0');
    } while (++at < end);
    decimal->point += negative ? -exponent : exponent;
    return true;
}

static void drop_trailing_zeros(tm_decimal *decimal) {
    while (decimal->count && decimal->digits[decimal->count - 1] == '0')
        decimal->count--;
    if (decimal->count == 0) {
        decimal->negative = false;
        decimal->point = 0;
    }
}

bool tm_decimal_parse(tm_text text, tm_decimal *decimal) {
    if (text.size == 0 || text.size > TM_MAX_DIGITS)
        return false;
    const char *at = text.data;
    const char *end = at + text.size;
    decimal->count = decimal->point = 0;
    decimal->negative = read_sign(&at, end);
    if (!read_digits(&at, end, decimal) || (at < end && !read_exponent(at, end, decimal)))
        return false;
    drop_trailing_zeros(decimal);
    return true;
}

/* With no decimal point in the text, the locale has no say. */
static double value_of(const tm_decimal *decimal) {
    char text[TM_DECIMAL_SIZE];
    snprintf(text, sizeof text, "0%.*se%d", decimal->count, decimal->digits,
             decimal->point - decimal->count);
    return decimal->negative ? -strtod(text, NULL) : strtod(text, NULL);
}

static uint64_t power_of_five(int exponent) {
    static const uint64_t units[] = {1, 5, 25, 125, 625, 3125, 15625, 78125};
    static const uint64_t eights[] = {1, 390625, 152587890625, 59604644775390625};
    return units[exponent % 8] * eights[exponent / 8];
}

/* whole / 10^places, rounded once. A remainder marks the quotient's last bit, far below the bits
 * that are kept, so that it is never mistaken for a tie. */
static double divide_exactly(uint64_t whole, int places) {
    uint64_t power = power_of_five(places);
    double quotient;
    if ((whole | power) >> 53 == 0 || whole == 0) {
        quotient = (double)(int64_t)whole / (double)(int64_t)power;
    } else {
        int shift = 62 + __builtin_clzll(whole) - __builtin_clzll(power);
        unsigned __int128 scaled = (unsigned __int128)whole << shift;
        uint64_t floored = (uint64_t)(scaled / power);
        quotient = (double)(int64_t)(floored | ((uint64_t)scaled != floored * power));
        places += shift;
    }
    uint64_t bits = (uint64_t)(1023 - places) << 52;
    double scale;
    memcpy(&scale, &bits, sizeof scale);
    return quotient * scale;
}

static const char *gather_digits(const char *at, const char *end, uint64_t *whole) {
    uint64_t gathered = *whole;
    for (; at < end && is_digit(*at) && gathered < GATHERED_LIMIT; at++)
        gathered = 10 * gathered + (uint64_t)(*at - '0');
    *whole = gathered;
    return at;
}

/* Nearly every number in a file is up to 18 digits and a point, and this reads those in one pass.
 */
static bool read_plain(tm_text text, double *number) {
    const char *at = text.data;
    const char *end = at + text.size;
    bool negative = read_sign(&at, end);
    uint64_t whole = 0;
    const char *point = gather_digits(at, end, &whole);
    bool has_point = point < end && *point == '.';
    ptrdiff_t places = has_point ? end - point - 1 : 0;
    if (point == at || places > MAX_PLACES ||
        (has_point ? gather_digits(point + 1, end, &whole) : point) != end)
        return false;
    *number = copysign(divide_exactly(whole, (int)places), negative ? -1 : 1);
    return true;
}

bool tm_decimal_read(tm_text text, double *number) {
    tm_decimal decimal;
    if (text.size && read_plain(text, number))
        return true;
    if (!tm_decimal_parse(text, &decimal))
        return false;
    *number = value_of(&decimal);
    return isfinite(*number);
}

/* Sets the digits to those of `whole`, of which the last `places` follow the point. */
static void set_digits(uint64_t whole, int places, tm_decimal *decimal) {
    char digits[PLAIN_DIGITS];
    char *first = digits + sizeof digits;
    for (; whole; whole /= 10)
        *--first = (char)('0' + whole % 10);
    decimal->count = (int)(digits + sizeof digits - first);
    decimal->point = decimal->count - places;
    memcpy(decimal->digits, first, (size_t)decimal->count);
    drop_trailing_zeros(decimal);
}

/*
 * Exact, for the fractions of everyday size that nearly all scores are, and many times faster than
 * printf. A number m * 2^e to k places is m * 5^k shifted, and the digits read back as that number
 * when rounding has moved them by less than half a step of m.
 */
static bool set_fraction(double magnitude, tm_decimal *decimal) {
    enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1075 };
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    if (magnitude < 1e-6 || magnitude >= 1e14)
        return false;
    uint64_t top = (uint64_t)1 << FRACTION_BITS;
    uint64_t mantissa = top | (bits & (top - 1));
    int places = EXACT_DIGITS - 1 - (int)floor(log10(magnitude));
    uint64_t power = power_of_five(places);
    /* Below a power of two the steps are half as long. */
    int margin = mantissa == top ? 4 : 2;
    for (;; places++, power *= 5) {
        int shift = EXPONENT_BIAS - (int)(bits >> FRACTION_BITS) - places;
        unsigned __int128 exact = (unsigned __int128)mantissa * power;
        unsigned __int128 rounded = ((exact >> (shift - 1)) + 1) >> 1 << shift;
        if (margin * (rounded > exact ? rounded - exact : exact - rounded) < power) {
            set_digits((uint64_t)(rounded >> shift), places, decimal);
            return true;
        }
        if (shift == 1)
            return false;
    }
}

static void set_rounded(double magnitude, int digits, tm_decimal *decimal) {
    char text[64];
    snprintf(text, sizeof text, "%.*e", digits - 1, magnitude);
    const char *at = text;
    for (decimal->count = 0; *at != 'e'; at++)
        if (is_digit(*at))
            decimal->digits[decimal->count++] = *at;
    decimal->point = (int)strtol(at + 1, NULL, 10) + 1;
    drop_trailing_zeros(decimal);
}

/* The fewest digits that give back a finite number. */
static void set_number(double number, tm_decimal *decimal) {
    double magnitude = fabs(number);
    decimal->negative = number < 0;
    if (magnitude <= 0x1p53 && magnitude == (double)(int64_t)magnitude) {
        set_digits((uint64_t)magnitude, 0, decimal);
        return;
    }
    if (set_fraction(magnitude, decimal))
        return;
    int digits = EXACT_DIGITS;
    do
        set_rounded(magnitude, digits, decimal);
    while (digits++ < ROUND_TRIP_DIGITS && value_of(decimal) != number);
}

/* Writes the digits with the point after `point` of them, padding with zeros. */
static char *write_plain(const tm_decimal *decimal, int point, char *at) {
    int end = decimal->count > point ? decimal->count : point;
    if (point <= 0)
        *at++ = '0';
    for (int i = point < 0 ? point : 0; i < end; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = i >= 0 && i < decimal->count ? decimal->digits[i] : '0';
    }
    return at;
}

size_t tm_decimal_write(const tm_decimal *decimal, char text[TM_DECIMAL_SIZE]) {
    char *at = text;
    if (decimal->negative)
        *at++ = '-';
    int point = decimal->point;
    if (point > -LEADING_ZEROS && (point <= PLAIN_DIGITS || point <= decimal->count))
        return (size_t)(write_plain(decimal, point, at) - text);
    size_t size = (size_t)(write_plain(decimal, 1, at) - text);
    return size + (size_t)snprintf(text + size, TM_DECIMAL_SIZE - size, "e%d", point - 1);
}

size_t tm_format_number(double number, char text[TM_NUMBER_SIZE]) {
    tm_decimal decimal;
    char written[TM_DECIMAL_SIZE];
    set_number(number, &decimal);
    size_t size = tm_decimal_write(&decimal, written);
    memcpy(text, written, size);
    text[size] = '\0';
    return size;
}
