#include "text/tokens/squad_words.h"

static bool is_alphanumeric(int32_t code) {
    if (code < 0x80)
        return tm_is_ascii_alphanumeric(code);
    tm_category category = tm_category_of(code);
    return category == TM_LETTER || category == TM_NUMBER;
}

/* Replaces a run of letters and digits by a space if it is an article. Returns its new end. */
static uint8_t *drop_article(uint8_t *start, uint8_t *end) {
    size_t size = end - start;
    if (size == 3 ? memcmp(start, "the", 3) != 0
                  : size == 0 || size > 2 || start[0] != 'a' || (size == 2 && start[1] != 'n'))
        return end;
    *start = ' ';
    return start + 1;
}

/* Punctuation that has no space beside it and yet parts words: that of Tibetan, Burmese, Ethiopic
 * and Khmer, the zero-width space, and the marks of Chinese and Japanese. */
static const tm_code_range parting_marks[] = {{0x0F04, 0x0F14}, {0x104A, 0x104B}, {0x1361, 0x1368},
                                              {0x17D4, 0x17DA}, {0x200B, 0x200B}, {0x3001, 0x30FB},
                                              {0xFF01, 0xFF65}};

/* Drops the punctuation and the invisible characters beyond ASCII. */
static bool drop_wide_punctuation(tm_arena *arena, tm_text *text) {
    uint8_t *kept = TM_NEW(arena, uint8_t, text->size), *out = kept;
    for (const uint8_t *at = tm_bytes(*text), *end = at + text->size; kept && at < end;) {
        int32_t code;
        size_t size = tm_decode(at, &code);
        tm_category category = size > 1 ? tm_category_of(code) : TM_OTHER;
        if (category != TM_PUNCTUATION && category != TM_FORMAT)
            out = mempcpy(out, at, size);
        else if (TM_IN_RANGES(code, parting_marks))
            *out++ = ' ';
        at += size;
    }
    *text = (tm_text){(const char *)kept, out - kept};
    return kept;
}

static bool drop_articles_and_ascii_punctuation(tm_arena *arena, tm_text *text) {
    uint8_t *kept = TM_NEW(arena, uint8_t, text->size), *out = kept, *run = kept;
    if (!kept)
        return false;
    for (const uint8_t *at = tm_bytes(*text), *end = at + text->size; at < end;) {
        int32_t code;
        size_t size = tm_decode(at, &code);
        bool in_run = is_alphanumeric(code);
        if (!in_run && tm_is_ascii_punctuation(*at)) {
            at++;
            continue;
        }
        if (!in_run) {
            out = drop_article(run, out);
            run = out + size;
        }
        while (size--)
            *out++ = *at++;
    }
    out = drop_article(run, out);
    *text = (tm_text){(const char *)kept, out - kept};
    return true;
}

/* Splits at whitespace, and around each letter of an unspaced script with its marks. */
static bool split_in_any_script(tm_workspace *workspace, tm_text text, tm_words *words) {
    tm_scan scan;
    if (!tm_scan_start(&scan, workspace, text))
        return false;
    const uint64_t *spaces = tm_scan_mark_spaces(&scan);
    uint64_t *cuts = TM_NEW_ZEROED(&workspace->row, uint64_t, scan.blocks);
    if (!spaces || !cuts)
        return false;
    bool after_unspaced = false;
    for (size_t at = 0, size; at < text.size; at += size) {
        int32_t code;
        size = tm_decode(scan.bytes + at, &code);
        tm_category category = size > 1 ? tm_category_of(code) : TM_OTHER;
        if (category == TM_MARK)
            continue;
        bool unspaced = tm_is_unspaced(code, category);
        if (unspaced || after_unspaced)
            tm_set_bit(cuts, at);
        after_unspaced = unspaced;
    }
    return tm_scan_words(&scan, spaces, cuts, words);
}

bool tm_squad_script_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    return tm_lower_case(&workspace->row, &text) &&
           drop_articles_and_ascii_punctuation(&workspace->row, &text) &&
           tm_split_at_spaces(workspace, text, words);
}

bool tm_squad_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    if (tm_utf8_is_ascii(text))
        return tm_squad_script_words(workspace, text, words);
    /* Splitting comes last, so that the A of 维生素A is not taken for an article. */
    return tm_fold_case(&workspace->row, &text) && drop_wide_punctuation(&workspace->row, &text) &&
           drop_articles_and_ascii_punctuation(&workspace->row, &text) &&
           split_in_any_script(workspace, text, words);
}
