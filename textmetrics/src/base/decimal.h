/* Numbers as text, whatever the locale. Every spelling of one number has one canonical text. */
#pragma once

#include "textmetrics.h"

enum { TM_MAX_DIGITS = 400, TM_DECIMAL_SIZE = TM_MAX_DIGITS + 32 };

/* Exactly 0.DIGITS times ten to the `point`, with no zero at either end of the digits. */
typedef struct {
    bool negative;
    int count, point;
    char digits[TM_MAX_DIGITS];
} tm_decimal;

/* Reads all of "-1.50", "+.5" or "1E3". Long numbers keep their digits, so ids stay distinct. */
bool tm_decimal_parse(tm_text text, tm_decimal *decimal);

/* Reads the same texts to the nearest double, which must be finite. */
bool tm_decimal_read(tm_text text, double *number);

/* Writes "18", "0.25" or "1e-9", without a NUL, and returns its size. */
size_t tm_decimal_write(const tm_decimal *decimal, char text[TM_DECIMAL_SIZE]);
