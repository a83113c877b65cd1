#include "text/tokens/porter.h"

#include "base/inline.h"

typedef struct {
    uint8_t *letters;
    size_t size;
} word;

typedef struct {
    char suffix[12], replacement[8];
    uint8_t suffix_size, replacement_size;
} rule;

#define RULE(suffix, replacement)                                                                  \
    { suffix, replacement, sizeof(suffix) - 1, sizeof(replacement) - 1 }
#define RULES(...) ((const rule[]){__VA_ARGS__, {""}})
#define ENDS_WITH(w, suffix) ends_with(w, suffix, sizeof(suffix) - 1)

/* A step's rules, listed by the last letter of their suffix. */
typedef const rule *const step[26];
#define LAST(letter) [(letter) - 'a']

static step irregular = {
    LAST('d') =
        RULES(RULE("proceed", "proceed"), RULE("exceed", "exceed"), RULE("succeed", "succeed")),
    LAST('e') = RULES(RULE("howe", "howe")),
    LAST('g') =
        RULES(RULE("dying", "die"), RULE("lying", "lie"), RULE("tying", "tie"),
              RULE("inning", "inning"), RULE("outing", "outing"), RULE("canning", "canning")),
    LAST('s') = RULES(RULE("skies", "sky"), RULE("news", "news"), RULE("innings", "inning"),
                      RULE("outings", "outing"), RULE("cannings", "canning")),
    LAST('y') = RULES(RULE("sky", "sky")),
};

static step double_suffixes = {
    LAST('i') =
        RULES(RULE("enci", "ence"), RULE("anci", "ance"), RULE("bli", "ble"), RULE("entli", "ent"),
              RULE("eli", "e"), RULE("ousli", "ous"), RULE("aliti", "al"), RULE("iviti", "ive"),
              RULE("biliti", "ble"), RULE("fulli", "ful")),
    LAST('l') = RULES(RULE("ational", "ate"), RULE("tional", "tion")),
    LAST('m') = RULES(RULE("alism", "al")),
    LAST('n') = RULES(RULE("ization", "ize"), RULE("ation", "ate")),
    LAST('r') = RULES(RULE("izer", "ize"), RULE("ator", "ate")),
    LAST('s') = RULES(RULE("iveness", "ive"), RULE("fulness", "ful"), RULE("ousness", "ous")),
};

static step derivations = {
    LAST('e') = RULES(RULE("icate", "ic"), RULE("ative", ""), RULE("alize", "al")),
    LAST('i') = RULES(RULE("iciti", "ic")),
    LAST('l') = RULES(RULE("ical", "ic"), RULE("ful", "")),
    LAST('s') = RULES(RULE("ness", "")),
};

static step endings = {
    LAST('c') = RULES(RULE("ic", "")),
    LAST('e') = RULES(RULE("ance", ""), RULE("ence", ""), RULE("able", ""), RULE("ible", ""),
                      RULE("ate", ""), RULE("ive", ""), RULE("ize", "")),
    LAST('i') = RULES(RULE("iti", "")),
    LAST('l') = RULES(RULE("al", "")),
    LAST('m') = RULES(RULE("ism", "")),
    LAST('r') = RULES(RULE("er", "")),
    LAST('s') = RULES(RULE("ous", "")),
    LAST('t') = RULES(RULE("ant", ""), RULE("ement", ""), RULE("ment", ""), RULE("ent", "")),
    LAST('u') = RULES(RULE("ou", "")),
};

TM_INLINE bool ends_with(const word *w, const char *suffix, size_t size) {
    if (w->size < size)
        return false;
    for (size_t back = 1; back <= size; back++)
        if (w->letters[w->size - back] != (uint8_t)suffix[size - back])
            return false;
    return true;
}

static bool is_plain_vowel(uint8_t letter) {
    return (letter == 'a') | (letter == 'e') | (letter == 'i') | (letter == 'o') | (letter == 'u');
}

/* A y is a vowel after a consonant. */
static bool is_consonant(const word *w, size_t at) {
    bool flipped = false;
    for (; at > 0 && w->letters[at] == 'y'; at--)
        flipped = !flipped;
    return is_plain_vowel(w->letters[at]) == flipped;
}

/* How often the first `size` letters turn from consonant to vowel or back, starting as consonants.
 * It is not 0 if they hold a vowel, and half of it is Porter's measure. */
static size_t turns(const word *w, size_t size) {
    size_t count = 0;
    bool after_vowel = false;
    for (size_t i = 0; i < size; i++) {
        uint8_t letter = w->letters[i];
        bool vowel = is_plain_vowel(letter) | ((letter == 'y') & (i > 0) & !after_vowel);
        count += vowel != after_vowel;
        after_vowel = vowel;
    }
    return count;
}

static size_t measure(const word *w, size_t size) {
    return turns(w, size) / 2;
}

/* Whether the first `size` letters end as "hop" does, or are like "us". */
static bool ends_short(const word *w, size_t size) {
    if (size < 2 || !is_consonant(w, size - 1) || is_consonant(w, size - 2))
        return false;
    uint8_t last = w->letters[size - 1];
    return size == 2 || (is_consonant(w, size - 3) && last != 'w' && last != 'x' && last != 'y');
}

static const rule *rules_for(const word *w, step rules) {
    uint8_t index = w->letters[w->size - 1] - 'a';
    return index < 26 ? rules[index] : NULL;
}

static void replace(word *w, const rule *change) {
    w->size -= change->suffix_size;
    for (size_t i = 0; i < change->replacement_size; i++)
        w->letters[w->size++] = change->replacement[i];
}

/* The first suffix that matches ends the step, even if too little of the word comes before it. */
static void apply(word *w, step rules, size_t least_measure) {
    for (const rule *r = rules_for(w, rules); r && r->suffix_size; r++) {
        if (ends_with(w, r->suffix, r->suffix_size)) {
            if (measure(w, w->size - r->suffix_size) >= least_measure)
                replace(w, r);
            return;
        }
    }
}

static bool replace_irregular(word *w) {
    for (const rule *r = rules_for(w, irregular); r && r->suffix_size; r++) {
        if (w->size == r->suffix_size && ends_with(w, r->suffix, r->suffix_size)) {
            replace(w, r);
            return true;
        }
    }
    return false;
}

/* Step 1a. */
static void strip_plural(word *w) {
    if (!ENDS_WITH(w, "s") || ENDS_WITH(w, "ss"))
        return;
    w->size -= ENDS_WITH(w, "sses") || (ENDS_WITH(w, "ies") && w->size != 4) ? 2 : 1;
}

/* After -ed or -ing: conflat(e), hop(p), fil(e). */
static void mend_stem(word *w) {
    uint8_t last = w->letters[w->size - 1];
    if (w->size >= 2 && last == w->letters[w->size - 2] && is_consonant(w, w->size - 1))
        w->size -= last != 'l' && last != 's' && last != 'z';
    else if (ENDS_WITH(w, "at") || ENDS_WITH(w, "bl") || ENDS_WITH(w, "iz") ||
             (ends_short(w, w->size) && measure(w, w->size) == 1))
        w->letters[w->size++] = 'e';
}

/* Step 1b. */
static void strip_participle(word *w) {
    size_t suffix = ENDS_WITH(w, "ed") ? 2 : ENDS_WITH(w, "ing") ? 3 : 0;
    if (ENDS_WITH(w, "ied")) {
        w->size -= w->size == 4 ? 1 : 2;
    } else if (ENDS_WITH(w, "eed")) {
        w->size -= measure(w, w->size - 3) > 0;
    } else if (suffix && turns(w, w->size - suffix)) {
        w->size -= suffix;
        mend_stem(w);
    }
}

/* Steps 1c and 2. */
static void shorten_double_suffix(word *w) {
    if (ENDS_WITH(w, "y") && w->size > 2 && is_consonant(w, w->size - 2))
        w->letters[w->size - 1] = 'i';
    if (ENDS_WITH(w, "alli") && measure(w, w->size - 4) > 0)
        w->size -= 2;
    if (ENDS_WITH(w, "logi"))
        w->size -= measure(w, w->size - 3) > 0;
    else
        apply(w, double_suffixes, 1);
}

/* Step 4. */
static void strip_ending(word *w) {
    if (ENDS_WITH(w, "sion") || ENDS_WITH(w, "tion"))
        w->size -= measure(w, w->size - 3) > 1 ? 3 : 0;
    else
        apply(w, endings, 2);
}

/* Step 5. */
static void tidy(word *w) {
    if (ENDS_WITH(w, "e")) {
        size_t before = measure(w, w->size - 1);
        w->size -= before > 1 || (before == 1 && !ends_short(w, w->size - 1));
    }
    if (ENDS_WITH(w, "ll"))
        w->size -= measure(w, w->size - 1) > 1;
}

size_t tm_porter_stem(uint8_t *letters, size_t size) {
    word w = {letters, size};
    if (replace_irregular(&w))
        return w.size;
    strip_plural(&w);
    strip_participle(&w);
    shorten_double_suffix(&w);
    apply(&w, derivations, 1);
    strip_ending(&w);
    tidy(&w);
    return w.size;
}
