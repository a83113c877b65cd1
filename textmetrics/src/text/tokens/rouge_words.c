/* A text beyond ASCII is first rewritten so that the rules for ASCII split it: what is not part of
 * a word becomes the ASCII character that plays its role. */
#include "text/tokens/rouge_words.h"

#include "base/chunks.h"

enum { DOTTED_CAPITAL_I = 0x130, ZERO_WIDTH_SPACE = 0x200B, KELVIN_SIGN = 0x212A };

/* Line breaks, and marks that end a sentence and nothing else. */
static const tm_code_range sentence_ends[] = {
    {0x0085, 0x0085}, {0x0589, 0x0589}, {0x061F, 0x061F}, {0x06D4, 0x06D4}, {0x0964, 0x0965},
    {0x0F0D, 0x0F0E}, {0x104B, 0x104B}, {0x1362, 0x1362}, {0x1367, 0x1367}, {0x17D4, 0x17D5},
    {0x2028, 0x2029}, {0x3002, 0x3002}, {0xFF01, 0xFF01}, {0xFF1F, 0xFF1F}, {0xFF61, 0xFF61},
};

static const tm_code_range quotation_marks[] = {
    {0xAB, 0xAB}, {0xBB, 0xBB}, {0x2018, 0x201F}, {0x2039, 0x203A}};

static const tm_code_range variation_selectors[] = {{0xFE00, 0xFE0F}, {0xE0100, 0xE01EF}};

typedef enum {
    IN_WORD,
    ALONE,     /* a word of its own */
    ATTACHED,  /* part of the word before it, if there is one */
    INVISIBLE, /* as if it were not there */
    SEPARATOR
} role;

static role role_of(int32_t code) {
    if (tm_is_han(code))
        return ALONE;
    tm_category category = tm_category_of(code);
    switch (category) {
    case TM_LETTER:
    case TM_NUMBER:
        return tm_is_unspaced(code, category) ? ALONE : IN_WORD;
    case TM_MARK:
        return TM_IN_RANGES(code, variation_selectors) ? INVISIBLE : ATTACHED;
    case TM_FORMAT:
        return code == ZERO_WIDTH_SPACE ? SEPARATOR : INVISIBLE;
    default:
        return SEPARATOR;
    }
}

static uint8_t ascii_separator(int32_t code) {
    if (TM_IN_RANGES(code, sentence_ends))
        return '\n';
    return TM_IN_RANGES(code, quotation_marks) ? '"' : ' ';
}

typedef struct {
    uint8_t *start, *out;
    role last; /* IN_WORD, ALONE or SEPARATOR */
} rewriter;

static void put_bytes(rewriter *writer, const uint8_t *bytes, size_t size, role last) {
    if (writer->last == ALONE || last == ALONE)
        *writer->out++ = ' ';
    memcpy(writer->out, bytes, size);
    writer->out += size;
    writer->last = last;
}

static void put_character(rewriter *writer, const uint8_t *bytes, size_t size, int32_t code) {
    switch (role_of(code)) {
    case IN_WORD:
        put_bytes(writer, bytes, 0, IN_WORD);
        writer->out = tm_put_folded(writer->start, writer->out, code);
        break;
    case ALONE:
        put_bytes(writer, bytes, size, ALONE);
        break;
    case ATTACHED:
        if (writer->last != SEPARATOR)
            writer->out = tm_put_folded(writer->start, writer->out, code);
        break;
    case INVISIBLE:
        break;
    case SEPARATOR:
        *writer->out++ = ascii_separator(code);
        writer->last = SEPARATOR;
        break;
    }
}

/* Python lower-cases just two characters into ASCII. */
static void put_compat_character(rewriter *writer, int32_t code) {
    if (code == DOTTED_CAPITAL_I)
        *writer->out++ = 'i';
    *writer->out++ = code == KELVIN_SIGN ? 'k' : ' ';
}

static size_t ascii_run(const uint8_t *start, const uint8_t *end) {
    const uint8_t *at = start;
    while (end - at >= 8 && !(tm_load_word(at) & TM_TOP_BITS))
        at += 8;
    while (at < end && *at < 0x80)
        at++;
    return at - start;
}

static bool rewrite(tm_arena *arena, tm_text *text, bool compat) {
    uint8_t *copy = tm_arena_alloc(arena, text->size, TM_MAX_GROWTH + 1);
    if (!copy)
        return false;
    rewriter writer = {copy, copy, SEPARATOR};
    for (const uint8_t *at = tm_bytes(*text), *end = at + text->size; at < end;) {
        int32_t code;
        size_t size = tm_decode(at, &code);
        if (size == 1) {
            size = ascii_run(at, end);
            bool in_word = tm_is_ascii_alphanumeric(at[size - 1]);
            put_bytes(&writer, at, size, in_word ? IN_WORD : SEPARATOR);
        } else if (compat) {
            put_compat_character(&writer, code);
        } else {
            put_character(&writer, at, size, code);
        }
        at += size;
    }
    *text = (tm_text){(const char *)copy, writer.out - copy};
    return true;
}

/* The last two bytes of either character. */
TM_INLINE tm_chunk may_lower_into_ascii(const uint8_t *bytes) {
    tm_chunk before = tm_chunk_at(bytes - 1), last = tm_chunk_at(bytes);
    return (tm_chunk_is(before, 0xC4) & tm_chunk_is(last, 0xB0)) |
           (tm_chunk_is(before, 0x84) & tm_chunk_is(last, 0xAA));
}

static bool needs_rewriting(tm_text text, bool compat) {
    return !tm_utf8_is_ascii(text) && (!compat || tm_any_byte(text, may_lower_into_ascii));
}

/* Summarisers and their data sets part sentences with these. They become newlines. */
static void replace_sentence_markers(const tm_scan *scan) {
    static const char *const markers[] = {"<n>", "<q>", "<t>", "</t>", "<s>", "</s>"};
    uint8_t *end = scan->bytes + scan->size;
    for (uint8_t *at = scan->bytes; (at = memchr(at, '<', end - at)); at++)
        for (size_t i = 0; i < sizeof markers / sizeof markers[0]; i++)
            if (memcmp(at, markers[i], strlen(markers[i])) == 0)
                memset(at, '\n', strlen(markers[i]));
}

bool tm_rouge_words(tm_workspace *workspace, tm_text text, bool compat, tm_words *words,
                    tm_sentences *sentences) {
    tm_scan scan;
    if (needs_rewriting(text, compat) && !rewrite(&workspace->row, &text, compat))
        return false;
    if (!tm_scan_start(&scan, workspace, text))
        return false;
    if (!compat)
        replace_sentence_markers(&scan);
    tm_scan_lower_ascii(&scan);
    const uint64_t *gaps =
        tm_scan_mark(&scan, compat ? TM_BYTES("\0/:`{\xFF") : TM_BYTES("\0/:`{\x7F"));
    return gaps && tm_scan_words(&scan, gaps, NULL, words) &&
           (!sentences || tm_find_sentences(&scan, *words, compat, sentences));
}
