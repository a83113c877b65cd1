#include "reading/tags.h"

#include "text/unicode.h"

enum { MAX_WILDCARD = 32, MAX_QUOTATION = 160 };

size_t tm_tag_size(tm_text text, const char *spelling) {
    size_t size = 0;
    for (; spelling[size] && spelling[size] != '*'; size++)
        if (size == text.size || text.data[size] != spelling[size])
            return 0;
    if (!spelling[size])
        return size;
    const char *tail = spelling + size + 1;
    size_t tail_size = strlen(tail), reach = MAX_WILDCARD + tail_size, left = text.size - size;
    const char *found = memmem(text.data + size, left < reach ? left : reach, tail, tail_size);
    return found ? (size_t)(found - text.data) + tail_size : 0;
}

tm_text tm_find_tag(tm_text text, const char *spelling) {
    size_t head_size = strcspn(spelling, "*");
    const char *end = tm_end_of(text);
    /* Most tags start with a rare byte, and memchr is the quicker at passing over the others. */
    const char *at = memchr(text.data, spelling[0], text.size);
    for (; at && (at = memmem(at, (size_t)(end - at), spelling, head_size)); at++) {
        size_t size = tm_tag_size(tm_between(at, end), spelling);
        if (size)
            return (tm_text){at, size};
    }
    return (tm_text){0};
}

/* ---- Any tag --------------------------------------------------------------------------------- */

enum { LOOKAHEAD = 3 };

TM_INLINE tm_chunk tag_starts(const uint8_t *bytes) {
    tm_chunk first = tm_chunk_at(bytes), second = tm_chunk_at(bytes + 1);
    tm_chunk fourth = tm_chunk_at(bytes + 3);
    tm_chunk angle = tm_chunk_is(first, '<'), slash = tm_chunk_is(second, '/');
    tm_chunk opening = (angle & (slash | tm_chunk_is(second, '|') | tm_chunk_is(second, 'c'))) |
                       (tm_chunk_is(first, '[') & slash);
    /* Without these, mathematics such as a<c and x<|y| would stop the pass. */
    tm_chunk letters = tm_chunk_within(tm_chunk_at(bytes + 2) | 0x20, 'a', 'z') &
                       tm_chunk_within(fourth | 0x20, 'a', 'z');
    tm_chunk wide_bar = angle & tm_chunk_is(second, (uint8_t) "｜"[0]);
    tm_chunk triangle = tm_chunk_is(first, (uint8_t) "◁"[0]) & tm_chunk_is(fourth, '/');
    return (opening & letters) | wide_bar | triangle;
}

static size_t first_flagged(tm_chunk flags) {
    uint64_t halves[2];
    memcpy(halves, &flags, sizeof halves);
    return (size_t)(halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / 8;
}

const char *tm_next_tag(tm_text text) {
    size_t at = 0;
    for (; text.size - at >= TM_CHUNK + LOOKAHEAD; at += TM_CHUNK) {
        tm_chunk flags = tag_starts(tm_bytes(text) + at);
        if (tm_chunk_any(flags))
            return text.data + at + first_flagged(flags);
    }
    /* No tag is short enough to start in what this last chunk leaves out. */
    uint8_t rest[TM_CHUNK + LOOKAHEAD] = {0};
    memcpy(rest, text.data + at, text.size - at);
    tm_chunk flags = tag_starts(rest);
    return tm_chunk_any(flags) ? text.data + at + first_flagged(flags) : NULL;
}

/* ---- Mentions -------------------------------------------------------------------------------- */

/* An apostrophe or a prime follows a word. So does the quote of a raw string, r'...', and that of
 * f'<tag>', which must not be confused with f'(x). */
static bool opens_quotation(const char *start, const char *at) {
    if (*at != '\'')
        return *at == '"' || *at == '`';
    at -= at > start && (at[-1] == 'r' || ((at[-1] == 'f' || at[-1] == 'b') && at[1] == '<'));
    return at == start || !tm_is_ascii_alphanumeric((uint8_t)at[-1]);
}

/* As much of the tag's line before it as is worth reading. */
static const char *line_start(tm_text text, tm_text tag) {
    const char *start = tag.data;
    while (start > text.data && start[-1] != '\n' && tag.data - start < MAX_QUOTATION)
        start--;
    return start;
}

/* Whether the tag is a word of a line that is a comment in code. */
static bool is_in_comment(tm_text text, tm_text tag) {
    const char *start = line_start(text, tag);
    while (start < tag.data && tm_is_ascii_space((uint8_t)*start))
        start++;
    tm_text line = tm_between(start, tag.data);
    return (tm_tag_size(line, "# ") || tm_tag_size(line, "// ")) && tag.data[-1] == ' ';
}

/* Whether a quotation opens before the tag and closes after it, all on one line. */
static bool is_quoted(tm_text text, tm_text tag) {
    const char *start = line_start(text, tag);
    char quote = 0;
    for (const char *at = start; at < tag.data; at++) {
        if (quote && *at == quote)
            quote = 0;
        else if (!quote && opens_quotation(start, at))
            quote = *at;
    }
    for (const char *at = tm_end_of(tag); quote && at < tm_end_of(text) && *at != '\n'; at++)
        if (*at == quote)
            return true;
    return false;
}

static bool has_odd_fences(tm_text text) {
    bool odd = false;
    for (tm_text fence; (fence = tm_find_tag(text, "```")).data; odd = !odd)
        text = tm_between(tm_end_of(fence), tm_end_of(text));
    return odd;
}

/* As in "the </think> tag" and "it ends with </think>." */
static bool is_word_of_sentence(tm_text before, tm_text after) {
    if (before.size < 2 || tm_end_of(before)[-1] != ' ' ||
        !tm_is_ascii_alphanumeric((uint8_t)tm_end_of(before)[-2]) || after.size == 0)
        return false;
    return after.data[0] == '.' || after.data[0] == ',' ||
           (after.size > 1 && after.data[0] == ' ' && after.data[1] >= 'a' && after.data[1] <= 'z');
}

bool tm_tag_is_mentioned(tm_text text, tm_text tag) {
    tm_text before = tm_between(text.data, tag.data);
    tm_text after = tm_between(tm_end_of(tag), tm_end_of(text));
    /* Reasoning may leave a fence open, so a block counts only if it closes too. */
    return is_word_of_sentence(before, after) || is_quoted(text, tag) || is_in_comment(text, tag) ||
           (has_odd_fences(after) && has_odd_fences(before));
}
