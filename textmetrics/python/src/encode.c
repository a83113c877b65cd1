/*
 * UTF-8 for texts in other scripts. Python's own encoder branches on the size of each character,
 * and then allocates a copy that stays with the string; that takes longer than most metrics do.
 */
#include "binding.h"

enum { LANES = 4, STEP = 2 * LANES };
_Static_assert((int)STEP >= (int)TM_UNITS_PADDING, "one padding serves both encodings");
typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

static inline lanes choose(lanes mask, lanes if_set, lanes otherwise) {
    return (mask & if_set) | (~mask & otherwise);
}

/* Writes characters of up to three bytes, and up to three bytes more. Returns their end. */
static inline char *put_characters(char *out, lanes codes) {
    lanes past_one = codes > 0x7F, past_two = codes > 0x7FF;
    lanes three = 0x8080E0 | codes >> 12 | (codes << 2 & 0x3F00) | (codes & 0x3F) << 16;
    lanes bytes = choose(past_two, three, choose(past_one, three >> 8 | 0x40, codes));
    lanes sizes = 1 - past_one - past_two;
    for (int lane = 0; lane < LANES; lane++) {
        memcpy(out, &(int32_t){bytes[lane]}, sizeof(int32_t));
        out += (uint32_t)sizes[lane];
    }
    return out;
}

size_t encode_string(PyObject *string, size_t length, char *out, bool *in_units) {
    Py_UCS4 codes[MAX_ENCODED_LENGTH + STEP];
    if (!PyUnicode_AsUCS4(string, codes, MAX_ENCODED_LENGTH, false)) {
        PyErr_Clear();
        *in_units = false;
        return 0;
    }
    *in_units = *in_units && tm_plain_units(codes, length, (void *)out);
    if (*in_units)
        return length * sizeof(uint16_t);
    memset(codes + length, 0, STEP * sizeof *codes);
    lanes unusual = {0};
    char *end = out;
    size_t done = 0;
    while (done < length)
        for (int i = 0; i < STEP / LANES; i++, done += LANES) {
            lanes some;
            memcpy(&some, codes + done, sizeof some);
            unusual |= (some > 0xFFFF) | ((some & 0xF800) == 0xD800);
            end = put_characters(end, some);
        }
    size_t padding = done - length;
    return unusual[0] | unusual[1] | unusual[2] | unusual[3] ? 0 : (size_t)(end - out) - padding;
}
