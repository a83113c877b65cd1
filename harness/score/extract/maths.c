/* Numbers and \boxed{} answers. */
#include "score/extract/finders.h"

#include <math.h>

static const char unicode_minus[] = "\xE2\x88\x92";

/* The size of a thousands separator at `at` that exactly three digits follow, or 0. */
static size_t separator_size(const char *at) {
    static const char *const separators[] = {",", "{,}", "\\,", ",\\!", "\xE2\x80\xAF"};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
        size_t size = strlen(separators[i]);
        if (strncmp(at, separators[i], size) == 0 && strspn(at + size, "0123456789") == 3)
            return size;
    }
    return 0;
}

/* Puts in the empty `digits` the decimal at `at` without separators or needless zeros, and returns
 * its end. Digits are kept as text, so that long integers stay exact. */
static const char *read_decimal(const char *at, GString *digits) {
    for (; g_ascii_isdigit(*at) || separator_size(at); at++) {
        at += separator_size(at);
        if (*at != '0' || digits->len > 0)
            g_string_append_c(digits, *at);
    }
    if (digits->len == 0)
        g_string_append_c(digits, '0');
    if (*at != '.' || !g_ascii_isdigit(at[1]))
        return at;
    size_t places = strspn(at + 1, "0123456789");
    size_t kept = places;
    while (at[kept] == '0')
        kept--;
    g_string_append_len(digits, at, kept > 0 ? (gssize)kept + 1 : 0);
    return at + 1 + places;
}

/* Where the denominator of a/b or \frac{a}{b} starts, given the numerator's bounds; or NULL. */
static const char *denominator_after(const char *text, const char *start, const char *end) {
    if (end[0] == '/' && g_ascii_isdigit(end[1]))
        return end + 1;
    bool in_frac = start - text >= 5 && strncmp(start - 5, "frac{", 5) == 0;
    return in_frac && end[0] == '}' && end[1] == '{' && g_ascii_isdigit(end[2]) ? end + 2 : NULL;
}

/* Steps *at back over `mark` when the text before it ends so. */
static bool step_back(const char *text, const char **at, const char *mark) {
    size_t size = strlen(mark);
    bool found = (size_t)(*at - text) >= size && strncmp(*at - size, mark, size) == 0;
    *at -= found ? size : 0;
    return found;
}

/* A dash after a word, number or bracket is a hyphen or a subtraction. */
static bool is_negative(const char *text, const char *at) {
    static const char *const between[] = {"\\frac{", "\\dfrac{", "\\$", "$"};
    for (size_t i = 0; i < G_N_ELEMENTS(between); i++)
        step_back(text, &at, between[i]);
    if (!step_back(text, &at, "-") && !step_back(text, &at, unicode_minus))
        return false;
    return at == text || !(g_ascii_isalnum(at[-1]) || at[-1] == ')' || at[-1] == '-');
}

/* Spells a computed value as read_decimal would, to 15 digits; false when it is not finite. */
static bool set_digits(GString *digits, double number) {
    if (!isfinite(number))
        return false;
    int places = number > 0 ? 14 - (int)floor(log10(number)) : 0;
    g_autofree char *plain = g_strdup_printf("%.*f", MAX(places, 0), number);
    read_decimal(plain, g_string_truncate(digits, 0));
    return true;
}

/* Applies the denominator or exponent, if any, that follows a decimal; returns the new end. */
static const char *read_scale(const char *text, const char *start, const char *end,
                              GString *digits) {
    const char *below = denominator_after(text, start, end);
    if (below) {
        g_autoptr(GString) divisor = g_string_new(NULL);
        const char *after = read_decimal(below, divisor);
        return set_digits(digits, strtod(digits->str, NULL) / strtod(divisor->str, NULL)) ? after
                                                                                          : end;
    }
    if (g_ascii_tolower(*end) != 'e' || !g_ascii_isdigit(end[1 + (end[1] == '-' || end[1] == '+')]))
        return end;
    char *after = NULL;
    g_autofree char *scaled = g_strdup_printf("%se%ld", digits->str, strtol(end + 1, &after, 10));
    return set_digits(digits, strtod(scaled, NULL)) ? after : end;
}

static const char *read_number(const char *text, const char *start, GString *number) {
    const char *end = read_decimal(start, g_string_truncate(number, 0));
    end = read_scale(text, start, end, number);
    if (is_negative(text, start) && !g_str_equal(number->str, "0"))
        g_string_prepend_c(number, '-');
    return end;
}

static bool starts_number(const char *text, const char *at) {
    bool after_space = at == text || strchr(" \n$-=({", at[-1]);
    return g_ascii_isdigit(*at) || (*at == '.' && after_space && g_ascii_isdigit(at[1]));
}

/* The size of a unit's power at `at`, as in "cm^2" or "\text{ cm}^{2}", or 0. */
static size_t unit_power_size(const char *text, const char *at) {
    bool after_unit = *at == '^' && at > text && (g_ascii_isalpha(at[-1]) || at[-1] == '}');
    if (!after_unit)
        return 0;
    size_t marks = 1 + strspn(at + 1, "{-");
    return marks + strspn(at + marks, "0123456789");
}

static char *scan_numbers(const char *text, bool first) {
    g_autoptr(GString) number = g_string_new(NULL);
    for (const char *at = text; *at && !(first && number->len);)
        at = starts_number(text, at) ? read_number(text, at, number)
                                     : at + MAX(unit_power_size(text, at), 1);
    return number->len ? g_strdup(number->str) : NULL;
}

/* The number on a line of its own after "####"; a Markdown heading has words there too. */
static char *marked_number(const char *text) {
    for (const char *mark = text; (mark = strstr(mark, "####"));) {
        mark += strspn(mark, "#");
        size_t size = strspn(mark, " $-.,/0123456789\r");
        g_autofree char *line = g_strndup(mark, size);
        char *number = !mark[size] || mark[size] == '\n' ? scan_numbers(line, true) : NULL;
        if (number)
            return number;
    }
    return NULL;
}

/* New: what the last box holds; NULL when there is none, or it never closes. */
static char *last_box(const char *text) {
    const char *box = g_strrstr(text, "\\boxed");
    const char *open = box ? box + strlen("\\boxed") : "";
    open += strspn(open, " ");
    int depth = 0;
    for (const char *at = open; *open == '{' && *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if ((depth += (*at == '{') - (*at == '}')) == 0)
            return g_strndup(open + 1, (size_t)(at - open - 1));
    }
    return NULL;
}

char *find_number(const char *text) {
    g_autofree char *box = last_box(text);
    char *number = marked_number(text);
    if (!number && box)
        number = scan_numbers(box, false);
    return number ? number : scan_numbers(text, false);
}

/* The size of a mark at `at` that changes only how a formula looks, or 0. */
static size_t spacing_size(const char *at) {
    static const char *const marks[] = {"\\left", "\\right", "\\!", "\\,", "\\ ", "\\$", "$", " "};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        size_t size = strlen(marks[i]);
        bool ends_command = !g_ascii_isalpha(marks[i][size - 1]);
        if (strncmp(at, marks[i], size) == 0 && (ends_command || !g_ascii_isalpha(at[size])))
            return size;
    }
    return 0;
}

char *tidy_latex(const char *text) {
    g_autoptr(GString) tidy = g_string_new(NULL);
    while (*text) {
        size_t skipped = spacing_size(text);
        text += skipped;
        if (skipped == 0)
            g_string_append_c(tidy, *text++);
        if (skipped == 0 && text[-1] == '\\' &&
            (strncmp(text, "dfrac", 5) == 0 || strncmp(text, "tfrac", 5) == 0))
            text++;
    }
    const char *digits = tidy->str + (*tidy->str == '-');
    g_autoptr(GString) unused = g_string_new(NULL);
    bool is_decimal = starts_number(tidy->str, digits) && !*read_decimal(digits, unused);
    return is_decimal ? scan_numbers(tidy->str, true) : g_strdup(tidy->str);
}

char *find_boxed(const char *text) {
    g_autofree char *box = last_box(text);
    return box && *box ? tidy_latex(box) : NULL;
}
