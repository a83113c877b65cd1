/* Any bytes as an output. Its answer must lie within what follows its reasoning, and that must be
 * the end of the output. */
#include "fuzz.h"

#include "reading/tags.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tm_text output = {(const char *)data, size};
    tm_text rest = tm_after_reasoning(output), answer = tm_without_reasoning(output);
    if (rest.data < output.data || tm_end_of(rest) != tm_end_of(output) ||
        answer.data < rest.data || tm_end_of(answer) > tm_end_of(rest))
        abort();
    if (tm_utf8_valid_size(output) == size && tm_utf8_valid_size(answer) != answer.size)
        abort();
    return 0;
}
