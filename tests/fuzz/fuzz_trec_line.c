#include "data/formats/trec_line.h"
#include "fuzz.h"

#include <glib.h>
#include <math.h>

static void check_word(tm_text word, tm_text line) {
    g_assert_true(word.size > 0 && word.data >= line.data &&
                  word.data + word.size <= line.data + line.size);
    for (size_t i = 0; i < word.size; i++)
        g_assert_false(g_ascii_isspace(word.data[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tm_text text = {(const char *)data, size};
    struct trec_line line;
    enum trec_kind kind = trec_line_parse(text, size % 2 ? ',' : '\0', &line);
    if (kind == TREC_RUN || kind == TREC_QRELS)
        check_word(line.iteration, text);
    if (kind != TREC_NEITHER && kind != TREC_EMPTY) {
        check_word(line.query, text);
        check_word(line.document, text);
        g_assert_true(isfinite(line.number));
    }
    return 0;
}
