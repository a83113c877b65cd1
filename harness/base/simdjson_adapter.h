/* The one call into simdjson, which is C++. Use json_text.h, which repairs and words errors. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "base/value.h"

/* What stands before the digits of an integer that was put in quotes for being too large. */
#define BIG_INTEGER_MARK "\0\0integer "

/* NULL unless the text is strict JSON, within the limit on nesting and with no key repeated. */
const value *simdjson_parse(arena *memory, const char *data, size_t size);

#ifdef __cplusplus
}
#endif
