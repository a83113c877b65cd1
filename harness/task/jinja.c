#include "task/jinja.h"

#include <string.h>

enum { LONGEST_TAG = 1000, LOOK_BACK = 32, SHOWN = 60 };

enum pattern { STATEMENT, STRING, FILTER, FOREIGN, LIST, NAME, LOGIC, HOST, PATH, PATTERN_COUNT };

#define PLAIN_WORD "(?!(and|or|not|in|is|if|else)\\b)\\w+"

static const char *const patterns[PATTERN_COUNT] = {
    /* {% if x %}, {# a comment #} and {{#each x}}; not printf's {%d} or the shell's ${#x}. */
    [STATEMENT] = "^(\\{%[-+]?\\s*[a-z]{2}.*?%\\}|\\{#\\s.*?#\\}|\\{\\{[#/][a-z]+[\\w .]*\\}\\})",
    [STRING] = "\"(\\\\.|[^\"\\\\])*\"|'(\\\\.|[^'\\\\])*'",
    /* The next five look between {{ and }}, with every string emptied. */
    [FILTER] = "^[^{};]*[\\w)\\]\"]\\s*\\|\\s*[a-z_]{2,}\\s*(\\(|\\||-?\\s*$)",
    /* What no expression has: braces, statements, LaTeX's signs, or words of prose in a row. */
    [FOREIGN] = ("[{};\\\\$^]|\\b" PLAIN_WORD "\\s+" PLAIN_WORD),
    /* A comma, colon or assignment outside brackets, as in an initialiser or in JSON. */
    [LIST] = "^([^][()]|([[(]([^][()]|(?2))*+[])]))*?([,:]|(?<![=!<>])=(?!=))",
    [NAME] = "\\b[A-Za-z_]",
    /* An operator, a call, a subscript, a condition, or a name with odd white space around it. */
    [LOGIC] = "^[-+]\\s|[\\w)\\]\"]\\s*([-+*/%~|<>([]|[=!]=)|\\sif\\s|^\\s*[\\w.]+\\s*$",
    /* What stands before a brace of LaTeX, as in \frac{{a+b}}{2}, or of a Python f-string. */
    [HOST] = "(\\\\[A-Za-z]+|[_^{}])\\z",
    [PATH] = "\\s-$|\\sif\\s.*\\selse\\s",
};

static const GRegex *compiled(enum pattern which) {
    static GRegex *all[PATTERN_COUNT];
    if (g_once_init_enter(&all[which]))
        g_once_init_leave(&all[which],
                          g_regex_new(patterns[which], G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
    return all[which];
}

static bool matches(enum pattern which, const char *text, size_t size) {
    return g_regex_match_full(compiled(which), text, (gssize)size, 0, 0, NULL, NULL);
}

/* Whether the {{ at `at`, in a stretch from `start` to `end`, opens an expression. */
static bool opens_expression(const char *start, const char *at, const char *end) {
    const char *close = memmem(at, MIN((size_t)(end - at), LONGEST_TAG), "}}", 2);
    if (at[1] != '{' || !close)
        return false;
    g_autofree char *inside =
        g_regex_replace_literal(compiled(STRING), at + 2, close - at - 2, 0, "\"\"", 0, NULL);
    size_t size = inside ? strlen(inside) : 0;
    if (size == 0 || matches(FOREIGN, inside, size) || matches(LIST, inside, size))
        return false;
    if (matches(FILTER, inside, size))
        return true;
    /* {{a + b}} is also an initialiser or a formula. Only what is around it tells them apart. */
    size_t before = MIN((size_t)(at - start), LOOK_BACK);
    bool ends_statement = close + 2 < end && close[2] == ';';
    if (*inside != ' ' && (ends_statement || matches(HOST, at - before, before)))
        return false;
    return matches(NAME, inside, size) && matches(LOGIC, inside, size);
}

static bool refuse(const char *tag, size_t size, GError **error) {
    g_autofree char *line = g_utf8_make_valid(tag, (gssize)MIN(size, SHOWN));
    char *close = strchr(line, '}');
    line[close ? (size_t)(close - line) + strspn(close, "}") : strlen(line)] = '\0';
    return bad_input(error,
                     "%s is Jinja, and templates hold no logic; put the finished text in a field "
                     "of the items and write {{field}} (for a key or a member, {{a.b}} or "
                     "{{a[0]}}). If the braces are meant as text, put a space after the first",
                     g_strdelimit(line, "\n", ' '));
}

bool jinja_refuse(const char *text, size_t size, GError **error) {
    const char *end = text + size;
    for (const char *at = text; (at = memchr(at, '{', (size_t)(end - at))) && at + 1 < end; at++) {
        size_t rest = MIN((size_t)(end - at), LONGEST_TAG);
        if (matches(STATEMENT, at, rest) || opens_expression(text, at, end))
            return refuse(at, rest, error);
    }
    return true;
}

bool jinja_refuse_path(const char *path, GError **error) {
    if (!matches(PATH, path, strlen(path)))
        return true;
    g_autofree char *tag = g_strconcat("{{ ", path, " }}", NULL);
    return refuse(tag, strlen(tag), error);
}
