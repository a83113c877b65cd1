/* Reasoning, and every extractor but code. */
#include "fuzz.h"
#include "score/extract/extract.h"
#include "base/reasoning.h"

static void try_extractor(const char *name, const char *text, const json_t *choices) {
    g_autoptr(json_t) spec = json_string(name);
    g_autoptr(extractor) extract = extractor_new(spec, NULL);
    g_autoptr(json_t) answer = NULL;
    if (extract->kind->find)
        extract->kind->find(extract, text, choices, &answer, NULL);
    /* A reference is extracted too, so a number must be its own answer. */
    g_autoptr(json_t) again = json_incref(answer);
    extract_references(extract, &again, choices, NULL);
    if (answer && g_str_equal(name, "number") && !json_equal(answer, again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *output = g_utf8_make_valid((const char *)data, (gssize)size);
    const char *text = after_reasoning((tm_text){output, strlen(output)}).data;
    g_autoptr(json_t) choices = json_pack("[sss]", "red", "", "deep blue");
    for (const struct extractor_kind *kind = extractor_kinds; kind->name; kind++)
        try_extractor(g_str_equal(kind->name, "pattern") ? "pattern=is (\\w+)|\\d" : kind->name,
                      text, choices);
    return 0;
}
