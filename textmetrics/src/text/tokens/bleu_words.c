#include "text/tokens/bleu_words.h"

/* A text's bytes by what they do to its words. A character's bytes are all marked alike. */
typedef struct {
    tm_scan scan;
    uint64_t *spaces;
    uint64_t *alone; /* words of their own */
    uint64_t *stops; /* the same, unless they are inside a number */
    uint64_t *digits;
    const uint64_t *starts; /* optional: bytes that start a word, whatever is before them */
    bool padded;            /* whether the text counts as having a space at either end */
} classes;

static size_t character_start(const tm_scan *scan, size_t at) {
    while (tm_is_continuation(scan->bytes[at]))
        at--;
    return at;
}

/*
 * sacreBLEU isolates a stop that follows a non-digit, and then one that precedes a non-digit. Each
 * match of the first pass uses up two characters, so it takes every other stop of a run. The last
 * of a run, which ends before `end`, stays with the next digit if that pass missed it.
 */
static void keep_stop_before_digit(const classes *text, size_t end) {
    size_t start = end, count = 0;
    for (; start > 0 && tm_bit(text->stops, start - 1); count++)
        start = character_start(&text->scan, start - 1);
    bool after_digit = start > 0 ? tm_bit(text->digits, start - 1) : !text->padded;
    if (after_digit == (count % 2 == 1))
        for (size_t at = character_start(&text->scan, end - 1); at < end; at++)
            tm_clear_bit(text->alone, at);
}

static void isolate_stops(const classes *text) {
    const tm_scan *scan = &text->scan;
    if (!text->padded)
        tm_set_bit(text->digits, scan->size); /* neither pass can match across an end */
    for (size_t block = 0; block < scan->blocks; block++) {
        text->alone[block] |= text->stops[block];
        uint64_t digits_after_stop = text->digits[block] & tm_following(text->stops, block);
        for (; digits_after_stop; digits_after_stop &= digits_after_stop - 1)
            keep_stop_before_digit(text, block * TM_BLOCK + __builtin_ctzll(digits_after_stop));
    }
}

static bool split(const classes *text, tm_words *words) {
    uint64_t *cuts = tm_scan_mark(&text->scan, TM_BYTES("\0\x7F\xC0\xFF"));
    if (!cuts)
        return false;
    isolate_stops(text);
    for (size_t block = 0; block < text->scan.blocks; block++)
        cuts[block] &= text->alone[block] | tm_following(text->alone, block) |
                       (text->starts ? text->starts[block] : 0);
    return tm_scan_words(&text->scan, text->spaces, cuts, words);
}

static bool classify(classes *self, tm_workspace *workspace, tm_text text, tm_byte_set alone,
                     tm_byte_set stops) {
    if (!tm_scan_start(&self->scan, workspace, text))
        return false;
    self->spaces = tm_scan_mark_spaces(&self->scan);
    self->alone = tm_scan_mark(&self->scan, alone);
    self->stops = tm_scan_mark(&self->scan, stops);
    self->digits = tm_scan_mark(&self->scan, TM_BYTES("09"));
    return !workspace->row.failed;
}

/* ---- 13a: ASCII punctuation ------------------------------------------------------------------ */

static bool classify_13a(classes *self, tm_workspace *workspace, tm_text text) {
    if (!classify(self, workspace, text, TM_BYTES("!&(+//:@[`{~"), TM_BYTES(",,..")))
        return false;
    const uint64_t *hyphens = tm_scan_mark(&self->scan, TM_BYTES("--"));
    for (size_t block = 0; hyphens && block < self->scan.blocks; block++)
        self->alone[block] |= hyphens[block] & tm_following(self->digits, block);
    return hyphens;
}

/* The replacement is the shorter. */
static bool replace_all(tm_arena *arena, tm_text *text, const char *old, const char *new) {
    size_t old_size = strlen(old);
    const char *from = text->data, *end = from + text->size;
    const char *found = memmem(from, end - from, old, old_size);
    if (!found)
        return true;
    char *copy = TM_NEW(arena, char, text->size), *out = copy;
    if (!copy)
        return false;
    for (; found; from = found + old_size, found = memmem(from, end - from, old, old_size))
        out = mempcpy(mempcpy(out, from, found - from), new, strlen(new));
    out = mempcpy(out, from, end - from);
    *text = (tm_text){copy, out - copy};
    return true;
}

/* `dropped` ends with NULL. Each of its texts holds a '<' or a newline. */
static bool remove_markup(tm_arena *arena, tm_text *text, const char *const *dropped) {
    static const char *const replacements[][2] = {
        {"&quot;", "\""}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}};
    if (!memchr(text->data, '&', text->size) && !memchr(text->data, '<', text->size) &&
        !memchr(text->data, '\n', text->size))
        return true;
    for (; *dropped; dropped++)
        if (!replace_all(arena, text, *dropped, ""))
            return false;
    for (size_t i = 0; i < sizeof replacements / sizeof replacements[0]; i++)
        if (!replace_all(arena, text, replacements[i][0], replacements[i][1]))
            return false;
    return true;
}

bool tm_13a_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    static const char *const dropped[] = {"<skipped>", "-\n", NULL};
    classes self = {.padded = true};
    text = tm_utf8_trim_end(text);
    return remove_markup(&workspace->row, &text, dropped) && classify_13a(&self, workspace, text) &&
           split(&self, words);
}

/* ---- zh: that, and each Chinese character ---------------------------------------------------- */

/* The first range comes of a malformed escape in sacreBLEU, and published scores include it. */
static const tm_code_range chinese[] = {
    {0x2001, 0x2A6D}, {0x2E80, 0x2FDF}, {0x2FF0, 0x303F}, {0x3100, 0x312F}, {0x31A0, 0x31EF},
    {0x3200, 0x4DB5}, {0x4E00, 0x9FBB}, {0xF900, 0xFA2D}, {0xFA30, 0xFA6A}, {0xFA70, 0xFAD9},
    {0xFE10, 0xFE1F}, {0xFE30, 0xFE4F}, {0xFF00, 0xFFEF},
};

bool tm_zh_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    classes self = {.padded = false};
    if (!classify_13a(&self, workspace, tm_utf8_trim(text)))
        return false;
    /* Every character that starts with one of the first bytes is Chinese; they all take three. */
    uint64_t *starts = tm_scan_mark(&self.scan, TM_BYTES("\xE5\xE8"));
    const uint64_t *possible = tm_scan_mark(&self.scan, TM_BYTES("\xE2\xE4\xE9\xE9\xEF\xEF"));
    if (!starts || !possible)
        return false;
    for (tm_bits bits = tm_bits_of(&self.scan, possible); tm_next_bit(&bits);) {
        int32_t code;
        tm_decode(self.scan.bytes + bits.at, &code);
        if (tm_is_han(code) || TM_IN_RANGES(code, chinese))
            tm_set_bit(starts, bits.at);
    }
    for (size_t block = 0; block < self.scan.blocks; block++) {
        uint64_t third_bytes = starts[block] << 2 | (block ? starts[block - 1] >> 62 : 0);
        self.alone[block] |= starts[block] | tm_following(starts, block) | third_bytes;
    }
    return split(&self, words);
}

/* ---- intl: the punctuation and symbols of every script --------------------------------------- */

bool tm_intl_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    classes self = {.padded = false};
    if (!classify(&self, workspace, tm_utf8_trim_end(text), TM_BYTES("$$++<>^^``||~~"),
                  TM_BYTES("!#%*,/:;?@[]__{{}}")))
        return false;
    const uint64_t *others = tm_scan_mark(&self.scan, TM_BYTES("\xC0\xFF"));
    if (!others)
        return false;
    uint64_t *const masks[TM_OTHER + 1] = {
        [TM_SYMBOL] = self.alone, [TM_PUNCTUATION] = self.stops, [TM_NUMBER] = self.digits};
    for (tm_bits bits = tm_bits_of(&self.scan, others); tm_next_bit(&bits);) {
        int32_t code;
        size_t size = tm_decode(self.scan.bytes + bits.at, &code);
        uint64_t *mask = masks[tm_category_of(code)];
        if (mask)
            tm_set_bits(mask, bits.at, size);
    }
    return split(&self, words);
}

/* ---- Tercom's, for TER ----------------------------------------------------------------------- */

static const tm_code_range asian_letters[] = {{0x2E80, 0x2EFF}, {0x31C0, 0x31EF}, {0x3200, 0x4DBF},
                                              {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0xFE30, 0xFE4F}};
static const tm_code_range asian_marks[] = {{0x3001, 0x3002}, {0x3008, 0x3011}, {0x3014, 0x301F},
                                            {0x30FB, 0x30FB}, {0xFF01, 0xFF02}, {0xFF08, 0xFF09},
                                            {0xFF0C, 0xFF0C}, {0xFF0E, 0xFF0E}, {0xFF1A, 0xFF1B},
                                            {0xFF1F, 0xFF1F}, {0xFF61, 0xFF65}};

/* 's is a word before a space, a newline or a mark that 13a always isolates. */
static bool part_possessives(classes *self) {
    uint64_t *starts = tm_scan_mark(&self->scan, TM_BYTES("''"));
    if (!starts)
        return false;
    for (tm_bits bits = tm_bits_of(&self->scan, starts); tm_next_bit(&bits);) {
        const uint8_t *next = self->scan.bytes + bits.at + 1;
        if (next[0] != 's' ||
            !(next[1] == ' ' || next[1] == '\n' || tm_bit(self->alone, bits.at + 2)))
            tm_clear_bit(starts, bits.at);
    }
    self->starts = starts;
    return true;
}

static bool isolate_asian(const classes *self) {
    const uint64_t *possible = tm_scan_mark(&self->scan, TM_BYTES("\xE2\xE9\xEF\xEF"));
    if (!possible)
        return false;
    for (tm_bits bits = tm_bits_of(&self->scan, possible); tm_next_bit(&bits);) {
        int32_t code;
        size_t size = tm_decode(self->scan.bytes + bits.at, &code);
        if (tm_is_han(code) || TM_IN_RANGES(code, asian_letters) || TM_IN_RANGES(code, asian_marks))
            tm_set_bits(self->alone, bits.at, size);
    }
    return true;
}

static bool normalized_words(tm_workspace *workspace, tm_text text, bool asian, tm_words *words) {
    static const char *const dropped[] = {"\n-", NULL};
    classes self = {.padded = true};
    text = tm_utf8_trim_end(text);
    return remove_markup(&workspace->row, &text, dropped) && classify_13a(&self, workspace, text) &&
           part_possessives(&self) && (!asian || isolate_asian(&self)) && split(&self, words);
}

static bool join_words(tm_arena *arena, tm_words words, tm_text *text) {
    size_t size = words.count;
    for (size_t i = 0; i < words.count; i++)
        size += words.words[i].size;
    char *out = TM_NEW(arena, char, size);
    *text = (tm_text){out, size};
    for (size_t i = 0; out && i < words.count; i++) {
        out = mempcpy(out, words.words[i].bytes, words.words[i].size);
        *out++ = ' ';
    }
    return out;
}

bool tm_drop_tercom_marks(tm_arena *arena, tm_text *text, bool asian_support) {
    static const tm_code_range marks[] = {{'!', '"'}, {'(', ')'}, {',', ','},
                                          {'.', '.'}, {':', ';'}, {'?', '?'}};
    char *copy = TM_NEW(arena, char, text->size), *out = copy;
    if (!copy)
        return false;
    for (size_t at = 0; at < text->size;) {
        int32_t code;
        size_t size = tm_decode(tm_bytes(*text) + at, &code);
        if (!TM_IN_RANGES(code, marks) && !(asian_support && TM_IN_RANGES(code, asian_marks)))
            out = mempcpy(out, text->data + at, size);
        at += size;
    }
    *text = tm_between(copy, out);
    return true;
}

bool tm_tercom_words(tm_workspace *workspace, tm_text text, tm_tercom_rules rules,
                     bool is_reference, tm_words *words) {
    tm_arena *arena = &workspace->row;
    for (int passes = rules.normalized && is_reference ? 2 : 1; passes > 0; passes--) {
        if (rules.normalized && !normalized_words(workspace, text, rules.asian_support, words))
            return false;
        if (rules.normalized && !rules.no_punct && passes == 1)
            return true;
        if ((rules.normalized && !join_words(arena, *words, &text)) ||
            (rules.no_punct && !tm_drop_tercom_marks(arena, &text, rules.asian_support)))
            return false;
    }
    return tm_split_at_spaces(workspace, text, words);
}
