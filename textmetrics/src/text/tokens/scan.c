#include "text/tokens/scan.h"

bool tm_scan_start(tm_scan *scan, tm_workspace *workspace, tm_text text) {
    enum { PADDING = TM_BLOCK + TM_WORD_HEAD };
    uint8_t *bytes = TM_NEW(&workspace->row, uint8_t, text.size + PADDING);
    if (!bytes)
        return false;
    if (text.size)
        memcpy(bytes, text.data, text.size);
    memset(bytes + text.size, ' ', PADDING);
    *scan = (tm_scan){workspace, bytes, text.size, text.size / TM_BLOCK + 1};
    return true;
}

void tm_scan_lower_ascii(tm_scan *scan) {
    uint8_t *bytes = scan->bytes;
    for (size_t i = 0, size = scan->blocks * TM_BLOCK; i < size; i++)
        bytes[i] = tm_ascii_lower(bytes[i]);
}

uint64_t *tm_scan_mark(const tm_scan *scan, tm_byte_set set) {
    uint64_t *mask = TM_NEW(&scan->workspace->row, uint64_t, scan->blocks);
    if (mask)
        scan->workspace->kernels->mark(scan->bytes, scan->blocks, set, mask);
    return mask;
}

uint64_t *tm_scan_mark_spaces(const tm_scan *scan) {
    uint64_t *spaces = tm_scan_mark(scan, TM_BYTES("\t\r\x1C "));
    uint64_t *possible = tm_scan_mark(scan, TM_BYTES("\xC2\xC2\xE1\xE3"));
    if (!spaces || !possible)
        return NULL;
    for (tm_bits bits = tm_bits_of(scan, possible); tm_next_bit(&bits);) {
        int32_t code;
        size_t size = tm_decode(scan->bytes + bits.at, &code);
        if (tm_is_space(code))
            tm_set_bits(spaces, bits.at, size);
    }
    return spaces;
}

/* Marks the first byte of each word, and the byte after its last. */
static void mark_edges(const tm_scan *scan, const uint64_t *gaps, const uint64_t *cuts,
                       uint64_t *starts, uint64_t *ends) {
    for (size_t block = 0; block < scan->blocks; block++) {
        uint64_t after_gap = tm_following(gaps, block) | (block == 0);
        uint64_t cut = cuts ? cuts[block] : 0;
        starts[block] = ~gaps[block] & (after_gap | cut);
        ends[block] = ~after_gap & (gaps[block] | cut);
    }
}

bool tm_scan_words(const tm_scan *scan, const uint64_t *gaps, const uint64_t *cuts,
                   tm_words *words) {
    tm_workspace *workspace = scan->workspace;
    size_t room = scan->size + TM_BLOCK;
    tm_arena_empty(&workspace->work);
    uint64_t *edges = TM_NEW(&workspace->work, uint64_t, 2 * scan->blocks);
    uint32_t *starts = TM_NEW(&workspace->work, uint32_t, 2 * room);
    if (!edges || !starts)
        return false;
    uint32_t *ends = starts + room;
    mark_edges(scan, gaps, cuts, edges, edges + scan->blocks);
    size_t count = workspace->kernels->locate(edges, scan->blocks, starts);
    workspace->kernels->locate(edges + scan->blocks, scan->blocks, ends);

    tm_word *all = TM_NEW(&workspace->row, tm_word, count);
    if (!all)
        return false;
    uint8_t *bytes = scan->bytes;
    for (size_t i = 0; i < count; i++)
        tm_word_set(&all[i], bytes + starts[i], ends[i] - starts[i]);
    *words = (tm_words){all, count};
    return true;
}

bool tm_split_at_spaces(tm_workspace *workspace, tm_text text, tm_words *words) {
    tm_scan scan;
    if (!tm_scan_start(&scan, workspace, text))
        return false;
    const uint64_t *spaces = tm_scan_mark_spaces(&scan);
    return spaces && tm_scan_words(&scan, spaces, NULL, words);
}
