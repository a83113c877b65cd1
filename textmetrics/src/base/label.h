/*
 * Labels match whatever their letter case, surrounding spaces, Unicode composition or spelling as
 * a number; true is 1 and false is 0. Two labels match when their keys are the same bytes. Every
 * text here is valid UTF-8. What returns a text borrows its argument or allocates in `arena`, and
 * gives an empty one when the arena fails.
 */
#pragma once

#include "base/tm_arena.h"

tm_text tm_label_key(tm_text label, tm_arena *arena);
bool tm_labels_match(tm_text a, tm_text b, tm_arena *arena);

/* How a label is shown: trimmed, and in its canonical spelling if it is a number. */
tm_text tm_label_name(tm_text label, tm_arena *arena);

/* The canonical text of a finite number. */
tm_text tm_number_text(double number, tm_arena *arena);

/* Reads a finite number, true or false. */
bool tm_text_number(tm_text text, double *number);

/* 1 for the key of a label such as 1 or "yes", -1 for one such as 0 or "no", else 0. */
int tm_label_polarity(tm_text key);

#define TM_POSITIVE_NOT_EVIDENT                                                                    \
    "the positive class is not evident; name it with --positive, or positive= in Python"
#define TM_POSITIVE_ABSENT "the class named as positive is not among the labels"
