/* CLD2, which tells the language of a text, for C. Languages go by their ISO 639-1 codes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether CLD2 has a language of this code. */
bool language_is_known(const char *code);

/* The static code of the language that most of a text is in; NULL when there is no telling. The
 * text is UTF-8 with no control characters or noncharacters, and ends with a NUL. Any thread. */
const char *language_detect(const char *text, size_t size);

#ifdef __cplusplus
}
#endif
