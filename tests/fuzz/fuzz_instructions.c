/* A text, checked against every kind of instruction. What comes before a form feed is the phrase
 * that they look for. */
#include "fuzz.h"

#include "score/checks/instruction_kind.h"

#include <stdlib.h>

static const value *made_up_argument(enum argument_use use, const value *phrase, arena *memory) {
    switch (use) {
    case RELATION:
        return value_new_text(memory, "less than", strlen("less than"));
    case LANGUAGE:
        return value_new_text(memory, "de", strlen("de"));
    case PHRASES:
        return value_new(memory, (value){VALUE_LIST, 1, .members = phrase});
    case PHRASE:
    case CHARACTER:
        return phrase;
    default:
        return value_new(memory, (value){VALUE_INTEGER, .integer = 2});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Texts may hold NULs, which GLib does not take for UTF-8. */
    g_autofree char *valid = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    size = strlen(valid);
    const char *cut = strchr(valid, '\f');
    g_strdelimit(valid, "\x01", '\0');
    g_auto(arena) memory = {0};
    const value *phrase =
        value_new_text(&memory, cut ? valid : "a", cut ? (size_t)(cut - valid) : 1);
    tm_text text = text_between(cut ? cut + 1 : valid, valid + size);
    /* With nothing after it, so that a sanitizer sees a read past its end. */
    g_autofree char *exact = g_memdup2(text.data, text.size);
    struct checked_reply reply = {{exact ? exact : "", text.size}, &memory};

    for (const struct instruction_kind *kind = instruction_kinds; kind->id; kind++) {
        const value *arguments = NULL;
        for (const struct argument *each = kind->arguments; each->name; each++)
            arguments = value_with(&memory, arguments, each->name,
                                   made_up_argument(each->use, phrase, &memory));
        struct instruction read;
        if (!instruction_read(value_new_text(&memory, kind->id, strlen(kind->id)), arguments,
                              &memory, &read, NULL))
            continue;
        g_autoptr(GString) why = g_string_new(NULL);
        enum following verdict = instruction_check(&read, &reply, why);
        if ((verdict == FOLLOWED_STRICTLY) != (why->len == 0) ||
            !g_utf8_validate(why->str, (gssize)why->len, NULL) ||
            verdict != instruction_check(&read, &reply, NULL))
            abort();
    }
    return 0;
}
