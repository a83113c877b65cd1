#include "reading/expression.h"

#include "reading/numeral.h"

/* These bound the search for a bracket that never closes. */
enum { LONGEST_GROUP = 160, DEEPEST_GROUP = 8 };

struct scan {
    tm_text text;
    bool has_numeral;
};

static bool is_letter(int32_t code) {
    return code < 0x80 && (uint8_t)((code | 0x20) - 'a') < 26;
}

static const char *letters_end(tm_text text, const char *at) {
    while (at < tm_end_of(text) && is_letter((uint8_t)*at))
        at++;
    return at;
}

static bool is_listed(tm_text name, const char *const *names) {
    for (; *names; names++)
        if (tm_after_literal(name, name.data, *names) == tm_end_of(name))
            return true;
    return false;
}

/* ---- Operators ------------------------------------------------------------------------------ */

static const char *operator_end(tm_text text, const char *at) {
    static const char *const commands[] = {"times", "cdot", "div", "pm",   "mp", "le", "leq",
                                           "ge",    "geq",  "ne",  "neq",  "lt", "gt", "in",
                                           "cup",   "cap",  "mod", "bmod", NULL};
    static const int32_t signs[] = {0xB1,   0xB7,   0xD7,   0xF7,   0x2013, 0x2044, 0x2212,
                                    0x222A, 0x2260, 0x2264, 0x2265, 0x22C5, 0xFF0F};
    int32_t code = tm_code_at(text, at);
    if (code == '\\') {
        const char *end = letters_end(text, at + 1);
        return is_listed(tm_between(at + 1, end), commands) ? end : NULL;
    }
    if (code < 0x80)
        return tm_is_one_of(code, "+-*/:<>~x") ? at + 1 : NULL;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (code == signs[i])
            return at + tm_code_size(code);
    return NULL;
}

/* Where the operand after an operator at `at` would start, or NULL. An operator has spaces on both
 * sides or on neither, which tells it from a sign, emphasis, a tag and the colon of a label. */
static const char *after_operator(tm_text text, const char *at) {
    bool is_spaced = tm_code_at(text, at) == ' ';
    const char *start = at + is_spaced, *end = operator_end(text, start);
    if (!end)
        return NULL;
    bool has_space_after = tm_code_at(text, end) == ' ';
    if (*start != '\\' &&
        (is_spaced != has_space_after || (!is_spaced && tm_is_one_of(*start, "<>"))))
        return NULL;
    return end + has_space_after;
}

/* ---- Operands ------------------------------------------------------------------------------- */

/* The end of a LaTeX command that is a value or a function, rather than layout or a relation. */
static const char *command_end(tm_text text, const char *at) {
    static const char *const others[] = {
        "text",  "textbf", "textit",     "textrm",     "mathrm",  "mathbf",    "mbox",
        "boxed", "fbox",   "quad",       "qquad",      "approx",  "equiv",     "to",
        "circ",  "degree", "Rightarrow", "rightarrow", "implies", "therefore", "displaystyle",
        "begin", "end",    "euro",       "pounds",     "mu",      "Omega",     "checkmark",
        "right", "n",      NULL};
    const char *end = letters_end(text, at + 1);
    bool is_value = end > at + 1 && !is_listed(tm_between(at + 1, end), others);
    return is_value && !operator_end(text, at) ? end : NULL;
}

/* The end of brackets that hold no words. Intervals close with either kind. */
static const char *group_end(struct scan *self, const char *at) {
    tm_text text = self->text;
    bool has_numeral = false;
    int depth = 0;
    for (const char *start = at;
         at < tm_end_of(text) && at - start < LONGEST_GROUP && depth < DEEPEST_GROUP;) {
        int32_t code = tm_code_at(text, at);
        if (code == '\\') {
            const char *end = letters_end(text, at + 1);
            if (tm_after_literal(text, at, "\\text") ||
                tm_is_one_of(tm_code_at(text, at + 1), "()[]"))
                return NULL;
            at = end;
            continue;
        }
        if ((is_letter(code) && is_letter(tm_code_at(text, at + 1)) && *start != '{') ||
            code == '\n' || (code == '=' && *start != '{') ||
            (code >= 0x80 && tm_script_of(code) != TM_NO_SCRIPT))
            return NULL;
        has_numeral |= tm_digit_value(code) >= 0;
        depth += tm_is_one_of(code, "([{") - tm_is_one_of(code, ")]}");
        at += tm_code_size(code);
        if (depth == 0) {
            self->has_numeral |= has_numeral;
            return at;
        }
    }
    return NULL;
}

static const char *matrix_end(struct scan *self, const char *at) {
    tm_text name = TM_TEXT_OF("matrix}");
    const char *head = tm_on_from(self->text, at, sizeof "\\begin{pmatrix}");
    const char *limit = tm_on_from(self->text, at, 2 * LONGEST_GROUP);
    if (!memmem(at, (size_t)(head - at), name.data, name.size))
        return NULL;
    const char *close = memmem(head, (size_t)(limit - head), name.data, name.size);
    self->has_numeral |= close != NULL;
    return close ? close + name.size : NULL;
}

/* A lone letter, but for the words "I" and "a". */
static const char *variable_end(tm_text text, const char *at) {
    if (tm_script_of(tm_code_at(text, at + 1)) != TM_NO_SCRIPT || *at == 'I' ||
        tm_is_one_of(tm_code_at(text, at + 1), "'"))
        return NULL;
    bool is_article = (*at | 0x20) == 'a' && tm_code_at(text, at + 1) == ' ' &&
                      is_letter(tm_code_at(text, at + 2));
    return is_article ? NULL : at + 1;
}

static const char *bare_operand_end(struct scan *self, const char *at) {
    static const char *const functions[] = {"sqrt", "sin", "cos", "tan", "log", "ln", "pi", NULL};
    tm_text text = self->text;
    int32_t code = tm_code_at(text, at);
    if (is_letter(code)) {
        const char *word = letters_end(text, at);
        bool is_function = word - at > 1 && is_listed(tm_between(at, word), functions) &&
                           (*at == 'p' || tm_code_at(text, word) == '(');
        return is_function ? word : variable_end(text, at);
    }
    if (code == '(' || code == '[')
        return group_end(self, at);
    if (tm_after_literal(text, at, "\\begin{"))
        return matrix_end(self, at);
    if (code == '\\')
        return tm_code_at(text, at + 1) == '{' ? group_end(self, at + 1) : command_end(text, at);
    const char *end =
        tm_is_vulgar_fraction(code) ? at + tm_code_size(code) : tm_numeral_end(text, at);
    self->has_numeral |= end != NULL;
    bool is_symbol = code == 0x3C0 || code == 0x221A || code == 0x221B || code == 0x221E;
    return is_symbol ? at + tm_code_size(code) : end;
}

/* As in ">5". */
static bool is_bound_sign(int32_t code) {
    return code == '<' || code == '>' || code == 0x2264 || code == 0x2265;
}

/* With its sign and its currency. */
static const char *operand_end(struct scan *self, const char *at) {
    tm_text text = self->text;
    const char *next = tm_minus_end(text, at);
    int32_t code = tm_code_at(text, at);
    if (next || code == 0xB1 || is_bound_sign(code))
        at += tm_code_size(code);
    else if ((next = tm_after_literal(text, at, "\\pm")))
        at = next + (tm_code_at(text, next) == ' ');
    const char *money = tm_currency_end(text, at);
    if (!money)
        return bare_operand_end(self, at);
    next = tm_minus_end(text, money);
    const char *end = tm_numeral_end(text, next ? next : money);
    self->has_numeral |= end != NULL;
    const char *word = end ? letters_end(text, end) : NULL;
    static const char *const scales[] = {"k", "K", "M", "B", "bn", NULL};
    return word && is_listed(tm_between(end, word), scales) ? word : end;
}

/* ---- What continues an expression ----------------------------------------------------------- */

/* The end of a power or an index: "^2", "_{n+1}", "²". A degree sign is a unit instead. */
static const char *script_end(tm_text text, const char *at) {
    int32_t code = tm_code_at(text, at);
    if (tm_is_raised_or_lowered(code))
        return at + tm_code_size(code);
    if (code != '^' && code != '_')
        return NULL;
    static const char *const units[] = {"\\circ", "{\\circ", "{\\text", "\\text", "{th}"};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (tm_after_literal(text, at + 1, units[i]))
            return NULL;
    struct scan script = {text};
    return tm_code_at(text, at + 1) == '{' ? group_end(&script, at + 1)
                                           : operand_end(&script, at + 1);
}

/* Letters that touch a number are variables in "2x" and "5xy", but a unit in "5m" and "3rd". */
static const char *factor_end(struct scan *self, const char *at) {
    int32_t code = tm_code_at(self->text, at);
    if (code == '{')
        return group_end(self, at);
    if (!is_letter(code))
        return bare_operand_end(self, at);
    const char *word = letters_end(self->text, at), *end = at;
    while (end < word && tm_is_one_of(*end, word - at == 1 ? "abeiknqruvxyz" : "abcxyz"))
        end++;
    if (end == word && tm_script_of(tm_code_at(self->text, word)) != TM_LATIN)
        return word;
    return word - at > 1 ? bare_operand_end(self, at) : NULL;
}

/* After a space, or after a comma that makes a list. */
static const char *neighbour_end(struct scan *self, const char *start, const char *at) {
    tm_text text = self->text;
    bool is_list = *at == ',';
    const char *next = at + is_list;
    next += tm_code_at(text, next) == ' ';
    int32_t code = tm_code_at(text, next);
    struct scan trial = {text};
    const char *end = is_list && !self->has_numeral ? NULL : operand_end(&trial, next);
    if (!end)
        return NULL;
    bool joins = false;
    if (is_list) {
        /* "3, 5" is a list; in "on day 3, 5 people came" the comma parts two clauses. */
        const tm_language *any = NULL;
        const char *word = tm_after_decoration(text, end);
        joins = trial.has_numeral &&
                (tm_script_of(tm_code_at(text, word)) == TM_NO_SCRIPT
                     ? !after_operator(text, end) && !tm_after_literal(text, word, "=")
                     : tm_after_word(text, word, TM_AND, &any) != NULL);
    } else if (is_letter(code)) {
        joins = end - next > 1 ||
                (tm_is_one_of(code, "inxyz") && tm_is_one_of(tm_code_at(text, end), "$\\^}"));
    } else if (trial.has_numeral && code != '(' && code != '[' && code != '\\') {
        bool follows_scale = tm_script_of(tm_code_before(text, at)) != TM_NO_SCRIPT;
        bool is_mixed =
            self->has_numeral && (tm_is_vulgar_fraction(code) || tm_code_at(text, end) == '/');
        bool is_argument = *start == '\\' && !self->has_numeral;
        joins = is_mixed || is_argument ||
                (follows_scale && self->has_numeral && tm_scale_end(text, end));
    } else {
        joins = (code != '(' && code != '[') || *start == '\\';
    }
    self->has_numeral |= joins && trial.has_numeral;
    return joins ? end : NULL;
}

/* Words that change the number before them, with any operand that they take. */
static const char *worded_end(struct scan *self, const char *at) {
    static const char *const words[] = {
        "squared",         "cubed", "factorial",       "and a half", "sqrt",    "square root of",
        "square roots of", "mod",   "to the power of", "or more",    "or less", "or fewer"};
    tm_text text = self->text;
    at += tm_code_at(text, at) == ' ';
    const char *wrapped = tm_after_literal(text, at, "\\text{ "), *end = NULL;
    for (size_t i = 0; !end && i < sizeof words / sizeof *words; i++)
        end = tm_after_spelling(text, wrapped ? wrapped : at, words[i]);
    const char *operand =
        end && tm_code_at(text, end) == ' ' ? tm_numeral_end(text, end + 1) : NULL;
    return operand ? operand : end;
}

/* The rest of a measure in two units: "3 hours and 30 minutes". */
static const char *measure_end(tm_text text, const char *at) {
    static const char *const units[][2] = {
        {" hour", " min"},    {" minute", " sec"},  {" feet", " inch"}, {" foot", " inch"},
        {" dollar", " cent"}, {" pound", " ounce"}, {" year", " month"}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        const char *end = tm_after_literal(text, at, units[i][0]);
        if (!end)
            continue;
        end = letters_end(text, end);
        const char *next = tm_after_literal(text, end, " and ");
        next = next ? next : tm_after_literal(text, end, " ");
        if (next && (end = tm_numeral_end(text, next)) &&
            (end = tm_after_literal(text, end, units[i][1])))
            return letters_end(text, end);
    }
    return NULL;
}

static const char *continued_end(struct scan *self, const char *start, const char *at) {
    tm_text text = self->text;
    int32_t code = tm_code_at(text, at);
    const char *end = NULL;
    if (code == '.') /* a repeating decimal */
        return tm_after_literal(text, at, ".\\overline") || tm_after_literal(text, at, ".\\dot")
                   ? command_end(text, at + 1)
                   : NULL;
    if (!code || code == '\n' || code == '=')
        return NULL;
    if ((end = script_end(text, at)) || (self->has_numeral && (end = tm_scale_end(text, at))))
        return end;
    if (self->has_numeral && tm_is_one_of(code, " \\") &&
        ((end = worded_end(self, at)) || (end = measure_end(text, at))))
        return end;
    if (tm_after_literal(text, at, "**") && (end = tm_numeral_end(text, at + 2))) /* a power */
        return end;
    /* In prose "!" is an exclamation. */
    if (code == '!')
        return tm_is_one_of(tm_code_at(text, at + 1), "$}\\/") ? at + 1 : NULL;
    const char *operand = after_operator(text, at);
    /* "/h" is a unit; and a colon joins only digits, as in a time or a ratio. */
    bool is_unit = operand && code == '/' && tm_is_one_of(tm_code_at(text, operand), "dghlLms");
    bool is_label =
        operand && (code == ':' || tm_after_literal(text, at, " :")) && !self->has_numeral;
    if (operand && !is_unit && !is_label && (end = operand_end(self, operand)))
        return end;
    if (code == ' ' || code == ',')
        return neighbour_end(self, start, at);
    /* The digits of "A4" or "x2" are part of a name. */
    if (at - start == 1 && is_letter(*start) && tm_digit_value(code) >= 0)
        return tm_numeral_end(text, at);
    return factor_end(self, at);
}

/* ---- Finding the next ----------------------------------------------------------------------- */

/* Past a word with the digits and powers that belong to it, as in "CO2" and "cm^2"; else past one
 * character. Scripts that set no spaces have no such words. */
static const char *skip(tm_text text, const char *at) {
    int32_t code = tm_code_at(text, at);
    const char *end = at + tm_code_size(code), *script = NULL;
    if (code == '\\' && is_letter(tm_code_at(text, end)))
        return letters_end(text, end);
    if (tm_script_of(code) == TM_LATIN) {
        while (tm_script_of(code = tm_code_at(text, end = letters_end(text, end))) == TM_LATIN ||
               (code >= '0' && code <= '9'))
            end += tm_code_size(code);
    } else if (code != '}') {
        return end;
    }
    return (script = script_end(text, end)) ? script : end;
}

/* A dash after a word, a number or a bracket is a hyphen; and "\(" opens a formula. */
static bool may_start(tm_text text, const char *at) {
    int32_t before = tm_code_before(text, at);
    if (tm_minus_end(text, at))
        return tm_script_of(before) > TM_CYRILLIC && tm_digit_value(before) < 0 &&
               !tm_is_one_of(before, ")-%");
    if (is_bound_sign(tm_code_at(text, at))) /* and not a tag */
        return (!before || tm_is_one_of(before, " $({")) &&
               !is_letter(tm_code_at(text, at + tm_code_size(tm_code_at(text, at))));
    return before != '\\' && !(is_letter(*at) && tm_is_one_of(before, "'"));
}

/* Whether a word starts at `at` that can be no function or currency, as most cannot. */
static bool is_plain_word(tm_text text, const char *at) {
    return tm_end_of(text) - at > 1 && is_letter((uint8_t)*at) && is_letter((uint8_t)at[1]) &&
           !tm_is_one_of(*at, "sctlpURE");
}

bool tm_next_expression(tm_text text, const char *at, tm_expression *found) {
    while (at < tm_end_of(text)) {
        if (*at == ' ') {
            at++;
            continue;
        }
        struct scan scan = {text};
        const char *end =
            !is_plain_word(text, at) && may_start(text, at) ? operand_end(&scan, at) : NULL;
        if (!end) {
            at = skip(text, at);
            continue;
        }
        for (const char *more; (more = continued_end(&scan, at, end));)
            end = more;
        *found = (tm_expression){tm_between(at, end), scan.has_numeral};
        return true;
    }
    return false;
}

tm_text tm_next_number(tm_text text, const char *at) {
    for (tm_expression found; tm_next_expression(text, at, &found); at = tm_end_of(found.span))
        if (found.has_numeral)
            return found.span;
    return (tm_text){0};
}
