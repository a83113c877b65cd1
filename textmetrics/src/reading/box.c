#include "reading/box.h"

#include "base/utf8.h"

/* The last \boxed, \fbox or \framebox that starts before `limit`; sets *after to its end. All three
 * hold an x, which is rarer in mathematics than their backslash. */
static const char *last_command(tm_text text, const char *limit, const char **after) {
    static const struct {
        tm_text name;
        size_t x;
    } commands[] = {{{"\\boxed", 6}, 3}, {{"\\fbox", 5}, 4}, {{"\\framebox", 9}, 8}};
    const char *end = text.data + text.size;
    for (const char *x = limit; (x = memrchr(text.data, 'x', (size_t)(x - text.data)));) {
        for (size_t i = 0; x > text.data && x[-1] == 'o' && i < 3; i++) {
            tm_text name = commands[i].name;
            if ((size_t)(x - text.data) < commands[i].x)
                continue;
            const char *start = x - commands[i].x;
            if ((size_t)(end - start) >= name.size && memcmp(start, name.data, name.size) == 0) {
                *after = start + name.size;
                return start;
            }
        }
    }
    return NULL;
}

/* The brace that closes a group whose content starts at `at`, or NULL. */
static const char *closing_brace(const char *at, const char *end) {
    for (size_t depth = 1; at < end; at++) {
        if (*at == '\\')
            at += at + 1 < end;
        else if (*at == '{')
            depth++;
        else if (*at == '}' && --depth == 0)
            return at;
    }
    return NULL;
}

/* Prompts ask for the answer in "\boxed{}" or "\boxed{...}", and models repeat them. */
static bool is_placeholder(tm_text content) {
    static const char *const fillers[] = {"...",    "\\ldots", "\\dots", "\\cdots",
                                          "answer", "ANSWER",  "{}",     "\\text{}"};
    for (size_t i = 0; i < sizeof fillers / sizeof *fillers; i++)
        if (tm_same_text(content, (tm_text){fillers[i], strlen(fillers[i])}))
            return true;
    return content.size == 0;
}

/* "\boxed 48": without braces, the box holds a number that stands after it. */
static const char *bare_number_end(const char *at, const char *end) {
    const char *digits = at + (*at == '-'), *stop = digits;
    while (stop < end && ((uint8_t)(*stop - '0') < 10 ||
                          (*stop == '.' && stop + 1 < end && (uint8_t)(stop[1] - '0') < 10)))
        stop++;
    bool stands_alone = stop == end || *stop == '$' || *stop == '\n' || *stop == '.';
    return stop > digits && stands_alone ? stop : at;
}

tm_box_state tm_last_box(tm_text text, tm_box *box) {
    if (text.size == 0)
        return TM_NO_BOX;
    const char *end = text.data + text.size, *at = NULL;
    for (box->start = end; (box->start = last_command(text, box->start, &at));) {
        while (at < end && *at == ' ')
            at++;
        if (at == end)
            return TM_CUT_BOX;
        const char *close = NULL;
        if (*at == '{' && !(close = closing_brace(++at, end)))
            return TM_CUT_BOX;
        box->end = close ? close + 1 : bare_number_end(at, end);
        box->content = tm_utf8_trim((tm_text){at, (size_t)((close ? close : box->end) - at)});
        if (!is_placeholder(box->content))
            return TM_WHOLE_BOX;
    }
    return TM_NO_BOX;
}
