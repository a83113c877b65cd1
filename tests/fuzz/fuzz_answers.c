/* Reasoning, and every extractor but code. */
#include "fuzz.h"
#include "score/extract/extract.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const value texts[] = {{VALUE_TEXT, 3, .text = "red"},
                                  {VALUE_TEXT, 0, .text = ""},
                                  {VALUE_TEXT, 9, .text = "deep blue"}};
    static const value choices = {VALUE_LIST, G_N_ELEMENTS(texts), .members = texts};
    g_auto(arena) memory = {0};
    g_autofree char *valid = g_utf8_make_valid((const char *)data, (gssize)size);
    const value *output = value_new_text(&memory, valid, strlen(valid));
    for (const struct extractor_kind *kind = extractor_kinds; kind->name; kind++) {
        struct extract_spec spec = {kind->name, "is (\\w+)|\\d"};
        g_autoptr(extractor) extract = extractor_new(&spec, NULL);
        struct extraction found;
        if (!extract_answer(extract, &(struct output){output, &choices, .cut_off = size % 4 == 0},
                            &memory, &found, NULL) ||
            found.unparsed)
            continue;
        extract_references(extract, &found.answer, &choices, &memory, NULL);
    }
    return 0;
}
