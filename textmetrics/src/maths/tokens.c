#include "maths/tokens.h"

#include "text/unicode.h"

struct lexer {
    const char *start, *at, *end;
    tm_token *first, *next;
    char *digits; /* room for those of the numbers to come */
    tm_reading *reading;
    int brackets; /* open ones, inside which a comma parts members */
    bool in_bold; /* of Markdown, where ** is no power */
    /* A bit for each open brace, the innermost lowest: a style opened it; it holds words. */
    uint64_t styled, prose;
};

/* The byte at `at`, or NUL past the end. */
static char peek(const struct lexer *self, const char *at) {
    return at < self->end ? *at : '\0';
}

static size_t run_of(const struct lexer *self, const char *at, bool (*belongs)(char)) {
    size_t size = 0;
    while (belongs(peek(self, at + size)))
        size++;
    return size;
}

static size_t starts_with(const struct lexer *self, const char *at, const char *prefix) {
    size_t size = 0;
    while (prefix[size] && peek(self, at + size) == prefix[size])
        size++;
    return prefix[size] ? 0 : size;
}

static bool skip(struct lexer *self, const char *prefix) {
    size_t size = starts_with(self, self->at, prefix);
    self->at += size;
    return size;
}

static void emit(struct lexer *self, tm_token token) {
    token.is_prose = self->prose & 1;
    *self->next++ = token;
}

static void emit_mark(struct lexer *self, const char *mark) {
    emit(self, *tm_math_mark((tm_text){mark, 1}, &(size_t){0}));
}

/* Returns whether to take the usual way of two. */
static bool choose_usual(struct lexer *self) {
    self->reading->ambiguous = true;
    return !self->reading->unusual;
}

/* ---- Numbers -------------------------------------------------------------------------------- */

/* The size of a mark at `at` that can only part thousands, if three digits follow it. */
static size_t thousands_mark(const struct lexer *self, const char *at) {
    static const char *const marks[] = {",\\! ", ",\\!",   "{,}",    "\\,",   "\\ ",
                                        " ",     "\u00A0", "\u202F", "\u2009"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        size_t size = starts_with(self, at, marks[i]);
        if (size && run_of(self, at + size, tm_is_ascii_digit) == 3)
            return size;
    }
    return 0;
}

/* Whether the bare commas after a number's first `lead` digits part thousands and not members. */
static bool commas_part_thousands(struct lexer *self, size_t lead) {
    const char *at = self->at + lead;
    bool has_leading_zero = false;
    for (; peek(self, at) == ',' && run_of(self, at + 1, tm_is_ascii_digit) == 3; at += 4)
        has_leading_zero |= at[1] == '0';
    if (at == self->at + lead || lead > 3 || *self->at == '0')
        return false;
    bool in_list = (peek(self, at) == ',' && tm_is_ascii_digit(peek(self, at + 1))) ||
                   (self->at > self->start && self->at[-1] == ',');
    if (has_leading_zero || in_list)
        return has_leading_zero;
    return self->brackets == 0 && choose_usual(self);
}

static size_t copy_digits(struct lexer *self) {
    size_t count = run_of(self, self->at, tm_is_ascii_digit);
    memcpy(self->digits, self->at, count);
    self->digits += count;
    self->at += count;
    return count;
}

/* The digits after the point, and those under a bar, as in 0.1\overline{6}. */
static void read_decimals(struct lexer *self, tm_token *number) {
    size_t point = starts_with(self, self->at, ".") + starts_with(self, self->at, "{,}");
    const char *after = self->at + point;
    bool repeats = starts_with(self, after, "\\overline") || starts_with(self, after, "\\bar") ||
                   starts_with(self, after, "\\dot{");
    if (!point || !(repeats || tm_is_ascii_digit(peek(self, after))))
        return;
    self->at = after;
    *self->digits++ = '.';
    copy_digits(self);
    const char *bar = self->at;
    if (!skip(self, "\\overline") && !skip(self, "\\bar") &&
        !(starts_with(self, self->at, "\\dot{") && skip(self, "\\dot")))
        return;
    bool braced = skip(self, "{");
    size_t period = run_of(self, self->at, tm_is_ascii_digit);
    if (period == 0 || (braced && peek(self, self->at + period) != '}')) {
        self->at = bar;
        return;
    }
    number->period = (int16_t)copy_digits(self);
    self->at += braced;
}

static void read_exponent(struct lexer *self, tm_token *number) {
    char letter = peek(self, self->at), sign = peek(self, self->at + 1);
    const char *digits = self->at + 1 + (sign == '-' || sign == '+');
    size_t count = (letter | 0x20) == 'e' ? run_of(self, digits, tm_is_ascii_digit) : 0;
    if (count == 0 || count > 4 || number->period)
        return;
    bool could_be_euler = letter == 'e' && !tm_is_ascii_digit(sign) && *digits != '0';
    if (could_be_euler && !choose_usual(self))
        return;
    for (self->at = digits; count--; self->at++)
        number->amount =
            (int16_t)(number->amount * 10 + (sign == '-' ? -1 : 1) * (*self->at - '0'));
}

static void read_number(struct lexer *self) {
    tm_token number = {{self->digits}, TK_NUMBER};
    size_t lead = run_of(self, self->at, tm_is_ascii_digit);
    bool by_commas = peek(self, self->at + lead) == ',' && commas_part_thousands(self, lead);
    copy_digits(self);
    while (lead > 0 && lead <= 3 && *number.text.data != '0' && self->at < self->end) {
        size_t mark = thousands_mark(self, self->at);
        if (!mark && by_commas && *self->at == ',' &&
            run_of(self, self->at + 1, tm_is_ascii_digit) == 3)
            mark = 1;
        if (!mark)
            break;
        self->at += mark;
        copy_digits(self);
    }
    read_decimals(self, &number);
    read_exponent(self, &number);
    number.text.size = (size_t)(self->digits - number.text.data);
    emit(self, number);
}

/* ---- Letters -------------------------------------------------------------------------------- */

/* "east" is a word, while "xyz", "abc" and "ab" are products. */
static bool looks_like_word(tm_text run) {
    bool has_vowel = false, is_alphabet = true, is_capitals = true;
    for (size_t i = 0; i < run.size; i++) {
        has_vowel |= strchr("aeiou", run.data[i] | 0x20) != NULL;
        is_alphabet &= run.data[i] == run.data[0] + (int)i && run.data[i] >= 'a';
        is_capitals &= run.data[i] <= 'Z';
    }
    return run.size >= 3 && !is_alphabet && (has_vowel || is_capitals);
}

/* Whether the last tokens are a number, and perhaps the start of its superscript. */
static bool follows_number(const struct lexer *self) {
    const tm_token *last = self->next;
    last -= last > self->first && last[-1].kind == TK_OPEN;
    last -= last > self->first && last[-1].kind == TK_POWER;
    return last > self->first && last[-1].kind == TK_NUMBER;
}

/* Outside \text{}, a run of letters may be a product. It is a word only where it stands apart. */
static bool is_word(const struct lexer *self, tm_text run, const tm_token *known) {
    if (known && known->kind == TK_WORD && known->tag == TM_WORD_ORDINAL)
        return follows_number(self);
    if (self->prose & 1)
        return run.size > 1 || (known && self->next > self->first);
    if (known && known->kind != TK_WORD)
        return known->kind != TK_LAYOUT || peek(self, self->at) == '.';
    bool stands_apart = run.data == self->start || strchr(" ,(${", run.data[-1]);
    if (known && known->tag == TM_WORD_UNIT && run.size > 1 && self->next > self->first)
        return follows_number(self) || self->next[-1].kind == TK_WORD || looks_like_word(run);
    bool after_word = self->next > self->first && self->next[-1].kind == TK_WORD;
    return stands_apart &&
           (looks_like_word(run) ||
            (run.size > 1 && (after_word || (known && known->tag == TM_WORD_QUALIFIER))));
}

static void read_letters(struct lexer *self) {
    static const char *const conditions[] = {"for all", "for any", "for every", "for some"};
    for (size_t i = 0; *self->at == 'f' && i < sizeof conditions / sizeof *conditions; i++)
        if (skip(self, conditions[i]))
            return emit(self, *tm_math_word(TM_TEXT_OF("where")));
    if (skip(self, "all real numbers") || skip(self, "All real numbers"))
        return emit(self, *tm_math_mark(TM_TEXT_OF("ℝ"), &(size_t){0}));
    if (skip(self, "a.m") || skip(self, "A.M"))
        return emit(self, *tm_math_word(TM_TEXT_OF("am")));
    if (skip(self, "p.m") || skip(self, "P.M"))
        return emit(self, *tm_math_word(TM_TEXT_OF("pm")));

    tm_text run = {self->at, run_of(self, self->at, tm_is_ascii_letter)};
    self->at += run.size;
    char lower[20];
    const tm_token *known = NULL;
    if (run.size <= sizeof lower && (run.size > 1 || self->prose & 1)) {
        for (size_t i = 0; i < run.size; i++)
            lower[i] = (char)tm_ascii_lower((uint8_t)run.data[i]);
        known = tm_math_word((tm_text){lower, run.size});
    }
    if (!is_word(self, run, known)) {
        for (size_t i = 0; i < run.size; i++)
            emit(self, (tm_token){{run.data + i, 1}, TK_SYMBOL});
        return;
    }
    tm_token word = known ? *known : (tm_token){.kind = TK_WORD};
    if (word.kind == TK_WORD)
        word.text = run;
    if (word.kind != TK_LAYOUT)
        emit(self, word);
}

/* ---- Commands and marks --------------------------------------------------------------------- */

static void skip_group(struct lexer *self) {
    if (skip(self, "{"))
        while (self->at < self->end && *self->at++ != '}')
            continue;
}

/* After \begin or \end. Round and square matrices are alike, and the rest are not read. */
static void read_environment(struct lexer *self, bool begins) {
    static const char *const matrices[] = {"{pmatrix}", "{bmatrix}", "{matrix}", "{smallmatrix}",
                                           "{array}"};
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; i++) {
        if (!skip(self, matrices[i]))
            continue;
        if (begins && matrices[i][1] == 'a')
            skip_group(self); /* the alignment of its columns */
        emit(self, begins ? (tm_token){TM_TEXT_OF("\\begin{pmatrix}"), TK_MATRIX}
                          : (tm_token){TM_TEXT_OF("\\end{pmatrix}"), TK_MATRIX_END});
        return;
    }
    emit(self, (tm_token){begins ? TM_TEXT_OF("\\begin") : TM_TEXT_OF("\\end"), TK_UNKNOWN});
}

static void take(struct lexer *self, tm_token token) {
    bool is_brace = token.tag == TM_GROUPING;
    if (token.kind == TK_STYLE) {
        while (skip(self, " "))
            continue;
        if (skip(self, "{")) {
            self->styled = self->styled << 1 | 1;
            self->prose = self->prose << 1 | (self->prose & 1) | token.tag;
        }
    } else if (token.kind == TK_OPEN && is_brace) {
        emit(self, token);
        self->styled <<= 1;
        self->prose = self->prose << 1 | (self->prose & 1);
    } else if (token.kind == TK_CLOSE && is_brace) {
        if (!(self->styled & 1))
            emit(self, token);
        self->styled >>= 1;
        self->prose >>= 1;
    } else if (token.kind != TK_LAYOUT) {
        self->brackets += (token.kind == TK_OPEN) - (token.kind == TK_CLOSE);
        emit(self, token);
    }
}

static void read_command(struct lexer *self) {
    tm_text name = {self->at + 1, run_of(self, self->at + 1, tm_is_ascii_letter)};
    self->at = name.data + name.size;
    const tm_token *known = name.size ? tm_math_command(name) : NULL;
    bool is_micro =
        tm_same_text(name, TM_TEXT_OF("mu")) &&
        (starts_with(self, self->at, "\\text") || starts_with(self, self->at, "\\mathrm"));
    if (is_micro)
        emit(self, (tm_token){TM_TEXT_OF("micro"), TK_WORD});
    else if (name.size >= strlen("color") &&
             memcmp(self->at - strlen("color"), "color", strlen("color")) == 0)
        skip_group(self);
    else if (known)
        take(self, *known);
    else if (tm_same_text(name, TM_TEXT_OF("begin")) || tm_same_text(name, TM_TEXT_OF("end")))
        read_environment(self, name.size == strlen("begin"));
    else if (name.size)
        emit(self, (tm_token){{name.data - 1, name.size + 1}, TK_UNKNOWN});
    else if (self->at < self->end && strchr(",;:!>$()[]", *self->at))
        self->at++; /* spacing, a currency, or the bounds of a formula in prose */
}

static int superscript_digit(int32_t code) {
    if (code == 0xB9 || code == 0xB2 || code == 0xB3)
        return code == 0xB9 ? 1 : code - 0xB0;
    return code == 0x2070 || (code >= 0x2074 && code <= 0x2079) ? code - 0x2070 : -1;
}

/* As in x² and 10⁻³. */
static void read_superscript(struct lexer *self) {
    emit_mark(self, "^");
    if (skip(self, "⁻"))
        emit_mark(self, "-");
    tm_text digits = {self->digits, 0};
    for (int32_t code; self->at < self->end; digits.size++) {
        size_t size = tm_decode((const uint8_t *)self->at, &code);
        if (superscript_digit(code) < 0)
            break;
        *self->digits++ = (char)('0' + superscript_digit(code));
        self->at += size;
    }
    emit(self, (tm_token){digits, digits.size ? TK_NUMBER : TK_UNKNOWN});
}

/* A character with no row in the vocabulary. Letters of other scripts make words. */
static void read_other(struct lexer *self) {
    static const char *const fractions[] = {"½12", "⅓13", "⅔23", "¼14", "¾34", "⅛18"};
    for (size_t i = 0; i < sizeof fractions / sizeof *fractions; i++) {
        size_t size = strlen(fractions[i]) - 2;
        if (size > (size_t)(self->end - self->at) || memcmp(self->at, fractions[i], size) != 0)
            continue;
        self->at += size;
        emit(self, *tm_math_command(TM_TEXT_OF("frac")));
        return emit(self, (tm_token){{fractions[i] + size, 2}, TK_NUMBER});
    }
    int32_t code;
    tm_text text = {self->at, tm_decode((const uint8_t *)self->at, &code)};
    if (superscript_digit(code) >= 0 || code == 0x207B)
        return read_superscript(self);
    self->at += text.size;
    bool ends_sentence = code == '.' && !tm_is_ascii_digit(peek(self, self->at));
    if (tm_is_space(code) || ends_sentence)
        return;
    tm_category category = tm_category_of(code);
    bool is_greek = code >= 0x370 && code < 0x400 && !(self->prose & 1);
    if (category != TM_LETTER && category != TM_MARK)
        emit(self, (tm_token){text, TK_UNKNOWN});
    else if (!is_greek && self->next > self->first && self->next[-1].kind == TK_WORD &&
             self->next[-1].text.data + self->next[-1].text.size == text.data)
        self->next[-1].text.size += text.size;
    else
        emit(self, (tm_token){text, is_greek ? TK_SYMBOL : TK_WORD});
}

tm_token *tm_math_tokens(tm_text text, tm_reading *reading, tm_arena *arena) {
    /* No byte gives more than one token. */
    tm_token *tokens = tm_arena_alloc(arena, text.size + 1, sizeof *tokens);
    char *digits = tm_arena_alloc(arena, text.size + 1, 1);
    if (!tokens || !digits)
        return NULL;
    struct lexer self = {text.data, text.data, text.data + text.size, tokens, tokens,
                         digits,    reading};
    while (self.at < self.end) {
        char c = *self.at;
        size_t size = 0;
        const tm_token *mark = NULL;
        if (c == ' ') {
            self.at++;
        } else if (c == '*' && (self.in_bold || self.next == self.first) && skip(&self, "**")) {
            self.in_bold = !self.in_bold;
        } else if (tm_is_ascii_digit(c) ||
                   (c == '.' && tm_is_ascii_digit(peek(&self, self.at + 1))) ||
                   starts_with(&self, self.at, ".\\overline")) {
            read_number(&self);
        } else if (tm_is_ascii_letter(c)) {
            read_letters(&self);
        } else if ((mark = tm_math_mark((tm_text){self.at, (size_t)(self.end - self.at)}, &size))) {
            self.at += size;
            take(&self, *mark);
        } else if (c == '\\') {
            read_command(&self);
        } else {
            read_other(&self);
        }
    }
    *self.next = (tm_token){.kind = TK_STOP};
    return tokens;
}
