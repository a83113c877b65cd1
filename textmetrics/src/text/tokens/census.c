/* Every row is counted, so a character is judged by its first two bytes alone, which name its block
 * of 64. */
#include "text/tokens/census.h"

#include "base/chunks.h"

typedef struct {
    size_t chinese; /* characters, which Japanese has too */
    size_t other_unspaced, spaces;
} tm_census;

/* 0xE2 starts the dashes and quotation marks of any language. */
TM_INLINE tm_chunk may_be_unspaced(const uint8_t *bytes) {
    tm_chunk byte = tm_chunk_at(bytes);
    return tm_chunk_within(byte, 0xE0, 0xFF) & ~tm_chunk_is(byte, 0xE2);
}

TM_INLINE size_t count_flags(tm_chunk flags) {
    uint64_t halves[2];
    flags &= 1;
    memcpy(halves, &flags, sizeof halves);
    return (halves[0] + halves[1]) * UINT64_C(0x0101010101010101) >> 56;
}

TM_INLINE void count_chunk(tm_census *census, const uint8_t *bytes) {
    static const struct {
        uint8_t first, second_from, second_to;
    } blocks[] = {
        {0xE0, 0xB8, 0xBF}, /* Thai, Lao and Tibetan */
        {0xE1, 0x80, 0x82}, /* Burmese */
        {0xE1, 0x9E, 0x9F}, /* Khmer */
        {0xE1, 0xA5, 0xAD}, /* the Tai scripts and Balinese */
        {0xE3, 0x81, 0x83}, /* kana */
        {0xEA, 0x80, 0x92}, /* Yi */
        {0xEA, 0xA6, 0xA7}, /* Javanese */
    };
    tm_chunk first = tm_chunk_at(bytes), second = tm_chunk_at(bytes + 1), other = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++)
        other |= tm_chunk_is(first, blocks[i].first) &
                 tm_chunk_within(second, blocks[i].second_from, blocks[i].second_to);
    census->chinese += count_flags(tm_chunk_within(first, 0xE4, 0xE9));
    census->other_unspaced += count_flags(other);
    census->spaces += count_flags(tm_chunk_is(first, ' '));
}

tm_script tm_script_of(const tm_text *texts, size_t count) {
    tm_census census = {0};
    bool is_needed = false;
    for (size_t i = 0; i < count && !is_needed; i++)
        is_needed = !tm_utf8_is_ascii(texts[i]) && tm_any_byte(texts[i], may_be_unspaced);
    for (const tm_text *text = texts; is_needed && text < texts + count; text++) {
        size_t at = 0;
        for (; text->size - at > TM_CHUNK; at += TM_CHUNK)
            count_chunk(&census, tm_bytes(*text) + at);
        uint8_t rest[TM_CHUNK + 1] = {0};
        if (at < text->size)
            memcpy(rest, text->data + at, text->size - at);
        count_chunk(&census, rest);
    }
    if (census.chinese + census.other_unspaced <= census.spaces)
        return TM_SPACED;
    return 4 * census.other_unspaced > census.chinese ? TM_OTHER_UNSPACED : TM_CHINESE;
}
