#include "text/tokens/plain_words.h"

static bool is_no_break_space(int32_t code) {
    return code == 0xA0 || code == 0x2007 || code == 0x202F;
}

/* Whether the character, which is at neither end of the text, has no white space beside it. */
static bool stands_alone(const uint8_t *start, size_t size) {
    int32_t before, after;
    tm_decode_last(start, &before);
    tm_decode(start + size, &after);
    return !tm_is_space(before) && !tm_is_space(after);
}

/* Splits at whitespace, but not at a lone no-break space, nor, for jiwer, at any lone space other
 * than the plain one. */
static bool split_for_wer(tm_workspace *workspace, tm_text text, bool jiwer, tm_words *words) {
    tm_scan scan;
    if (!tm_scan_start(&scan, workspace, tm_utf8_trim(text)))
        return false;
    uint64_t *gaps = tm_scan_mark(&scan, TM_BYTES("  "));
    const uint64_t *unusual = tm_scan_mark(&scan, TM_BYTES("\t\x1F\xC2\xC2\xE1\xE3"));
    if (!gaps || !unusual)
        return false;
    for (tm_bits bits = tm_bits_of(&scan, unusual); tm_next_bit(&bits);) {
        int32_t code;
        size_t size = tm_decode(scan.bytes + bits.at, &code);
        if (tm_is_space(code) &&
            !((jiwer || is_no_break_space(code)) && stands_alone(scan.bytes + bits.at, size)))
            tm_set_bits(gaps, bits.at, size);
    }
    return tm_scan_words(&scan, gaps, NULL, words);
}

bool tm_wer_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    return split_for_wer(workspace, text, false, words);
}

bool tm_jiwer_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    return split_for_wer(workspace, text, true, words);
}

bool tm_chrf_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    tm_words whole;
    if (!tm_split_at_spaces(workspace, text, &whole))
        return false;
    tm_word *parts = TM_NEW(&workspace->row, tm_word, 2 * whole.count), *out = parts;
    if (!parts)
        return false;
    for (const tm_word *word = whole.words; word < whole.words + whole.count; word++) {
        uint32_t cut = tm_is_ascii_punctuation(word->bytes[word->size - 1])
                           ? word->size - 1
                           : tm_is_ascii_punctuation(word->bytes[0]);
        if (cut == 0) {
            *out++ = *word;
        } else {
            tm_word_set(out++, word->bytes, cut);
            tm_word_set(out++, word->bytes + cut, word->size - cut);
        }
    }
    *words = (tm_words){parts, out - parts};
    return true;
}
