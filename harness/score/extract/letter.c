/* The letter of a choice. Each rule returns a capital, or 0 to leave it to the next. */
#include "score/extract/finders.h"

enum { LETTERS = 26, USUAL_CHOICES = 10 };

static const char decoration[] = " \t\r\n*_`\"'([{$:";

static bool is_word_byte(char c) {
    return g_ascii_isalnum(c) || c & 0x80;
}

/* Chinese sets no space after a letter, so only an alphabet's characters continue its word. */
static bool continues_word(const char *at) {
    gunichar next = g_utf8_get_char(at);
    return next == '\'' || next == 0x2019 || (g_unichar_isalnum(next) && !g_unichar_iswide(next));
}

/* Whether the character at `at` names a choice, and is not the word "A" or "I" in a sentence. */
static bool names_choice(const char *at, size_t choices) {
    if (*at < 'A' || *at >= 'A' + (int)choices || continues_word(at + 1))
        return false;
    bool in_sentence = (*at == 'A' || *at == 'I') && at[1] == ' ' && g_ascii_islower(at[2]);
    return !in_sentence || strncmp(at + 1, " is ", 4) == 0 || strncmp(at + 1, " because", 8) == 0;
}

/* "b", "(B)" or "B. Paris". */
static char opening_letter(const char *text, size_t choices) {
    const char *at = text + strspn(text, decoration);
    char capital[] = {g_ascii_toupper(*at), '\0', '\0'};
    if (!names_choice(capital, choices))
        return 0;
    bool alone = !at[1 + strspn(at + 1, " \t\r\n*_`\"'.)]}$")];
    bool is_label = at[1] && strchr(".):*\r\n", at[1]) && !is_word_byte(at[2]);
    return alone || is_label ? capital[0] : 0;
}

static const char *skip_connectives(const char *at) {
    static const char *const words[] = {"is", "would be", "option", "choice", "\\text", "\\boxed"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        at += strspn(at, decoration);
        if (g_ascii_strncasecmp(at, words[i], strlen(words[i])) == 0)
            at += strlen(words[i]);
    }
    return at + strspn(at, decoration);
}

/* The last "the answer is B" or \boxed{B}, since a model may change its mind. */
static char declared_letter(const char *text, size_t choices) {
    static const char *const cues[] = {"answer", "\\boxed", "correct option", "correct choice"};
    char letter = 0;
    for (const char *at = text; *at; at++) {
        for (size_t i = 0; i < G_N_ELEMENTS(cues); i++) {
            if (g_ascii_strncasecmp(at, cues[i], strlen(cues[i])) != 0)
                continue;
            const char *named = skip_connectives(at + strlen(cues[i]));
            if (names_choice(named, choices))
                letter = *named;
            else if (named > at + strlen(cues[i]) && !is_word_byte(named[-1]) &&
                     opening_letter(named, choices))
                letter = g_ascii_toupper(*named);
        }
    }
    return letter;
}

static char quoted_choice(const char *text, const value *choices) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    for (size_t i = 0; i < MIN(value_length(choices), LETTERS); i++) {
        g_autoptr(GString) spelt = g_string_new(NULL);
        value_append_text(spelt, value_member(choices, i));
        const char *choice = g_strstrip(spelt->str);
        size_t size = strlen(choice);
        if (size > 0 && g_ascii_strncasecmp(trimmed, choice, size) == 0 &&
            (!trimmed[size] || g_str_equal(trimmed + size, ".")))
            return (char)('A' + i);
    }
    return 0;
}

static char only_letter(const char *text, size_t choices) {
    char letter = 0;
    for (const char *at = text; *at; at++) {
        if (!names_choice(at, choices) || (at > text && g_ascii_isalnum(at[-1])))
            continue;
        if (letter && letter != *at)
            return 0;
        letter = *at;
    }
    return letter;
}

char *find_letter(const char *text, const value *choices) {
    size_t count = value_length(choices) ? MIN(value_length(choices), LETTERS) : USUAL_CHOICES;
    char letter = declared_letter(text, count);
    if (!letter)
        letter = opening_letter(text, count);
    if (!letter)
        letter = quoted_choice(text, choices);
    if (!letter)
        letter = only_letter(text, count);
    return letter ? g_strndup(&letter, 1) : NULL;
}
