#include "slice.h"

#include "base/decimal.h"
#include "base/label.h"
#include "base/lanes.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

bool tm_slice_fail(tm_slice *slice, tm_role role, size_t row, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tm_vfail(slice->error, TM_ERROR_INPUT, format, arguments);
    va_end(arguments);
    slice->error->role = role;
    slice->error->row = slice->first_row + row;
    return false;
}

bool tm_slice_out_of_memory(tm_slice *slice) {
    return tm_out_of_memory(slice->error);
}

void *tm_slice_alloc(tm_slice *slice, size_t count, size_t size) {
    void *memory = tm_arena_alloc(slice->arena, count, size);
    if (!memory)
        tm_slice_out_of_memory(slice);
    return memory;
}

static size_t value_count(const tm_slice *slice, tm_role role) {
    return tm_row_start(slice, role, slice->rows);
}

/* Offsets that only say that each row has one value are dropped, which spares copies later. */
static bool bind_offsets(tm_slice *slice, tm_role role, const size_t *given) {
    bool single = true;
    for (size_t row = 0; row < slice->rows; row++) {
        if (given[row + 1] < given[row])
            return tm_slice_fail(slice, role, row, "the offsets of '%s' go backwards",
                                 tm_role_name(role));
        single &= given[row + 1] - given[row] == 1;
    }
    if (single)
        return true;
    size_t *offsets = tm_slice_alloc(slice, slice->rows + 1, sizeof *offsets);
    for (size_t row = 0; offsets && row <= slice->rows; row++)
        offsets[row] = given[row] - given[0];
    slice->columns[role].offsets = offsets;
    return offsets;
}

/* Adding to the bits of 1.5 * 2^52 converts in vectors on any processor. False if some integer is
 * too large for that. */
static bool convert_integers(const int64_t *restrict integers, size_t count,
                             double *restrict numbers) {
    const uint64_t half_range = (uint64_t)1 << 51;
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (uint64_t)integers[i] + 0x4338000000000000U;
        double shifted;
        memcpy(&shifted, &bits, sizeof shifted);
        numbers[i] = shifted - 0x1.8p52;
        seen |= (uint64_t)integers[i] + half_range;
    }
    return seen < 2 * half_range;
}

/* Those too large for a double become texts, so that long ids stay distinct. */
static bool bind_integers(tm_slice *slice, tm_role role, const int64_t *integers) {
    size_t count = value_count(slice, role);
    double *numbers = tm_slice_alloc(slice, count, sizeof *numbers);
    if (!numbers)
        return false;
    if (convert_integers(integers, count, numbers)) {
        slice->columns[role].numbers = numbers;
        slice->checked_numbers[role] = slice->failed ? NULL : numbers;
        return true;
    }
    tm_text *texts = tm_slice_alloc(slice, count, sizeof *texts);
    for (size_t i = 0; texts && i < count; i++) {
        char digits[TM_NUMBER_SIZE];
        size_t size = (size_t)snprintf(digits, sizeof digits, "%" PRId64, integers[i]);
        texts[i] = (tm_text){tm_arena_copy(slice->arena, digits, size), size};
    }
    slice->columns[role].texts = texts;
    return !slice->arena->failed || tm_slice_out_of_memory(slice);
}

static bool bind_column(tm_slice *slice, tm_role role, const tm_column *given) {
    size_t first = given->offsets ? given->offsets[slice->first_row] : slice->first_row;
    slice->columns[role] =
        (tm_column){given->texts ? given->texts + first : NULL,
                    given->numbers ? given->numbers + first : NULL, .valid_utf8 = given->valid_utf8,
                    .in_units = given->in_units ? given->in_units + first : NULL};
    if (given->offsets && !bind_offsets(slice, role, given->offsets + slice->first_row))
        return false;
    if (given->integers && !given->numbers && !given->texts)
        return bind_integers(slice, role, given->integers + first);
    if (given->texts || given->numbers || value_count(slice, role) == 0)
        return true;
    tm_fail(slice->error, TM_ERROR_ROLE, "the batch has no '%s' column", tm_role_name(role));
    slice->error->role = role;
    return false;
}

bool tm_slice_bind(tm_slice *slice, const tm_column *columns, tm_roles roles) {
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
        if ((roles & TM_ROLE(role)) && !bind_column(slice, role, &columns[role]))
            return false;
    return true;
}

/* Reads value i of a column into `value`. Returns what is wrong with it, or NULL. */
typedef const char *converter(tm_slice *slice, const tm_column *column, size_t i, void *value);

static const char *const NOT_FINITE = "is NaN or infinite";

static const char *convert_to_text(tm_slice *slice, const tm_column *column, size_t i,
                                   void *value) {
    if (column->texts && tm_utf8_valid_size(column->texts[i]) < column->texts[i].size)
        return "is not valid UTF-8";
    if (!column->texts && !isfinite(column->numbers[i]))
        return NOT_FINITE;
    *(tm_text *)value =
        column->texts ? column->texts[i] : tm_number_text(column->numbers[i], slice->arena);
    return NULL;
}

static const char *convert_to_number(tm_slice *slice, const tm_column *column, size_t i,
                                     void *value) {
    if (column->numbers) {
        *(double *)value = column->numbers[i];
        return isfinite(column->numbers[i]) ? NULL : NOT_FINITE;
    }
    if (tm_decimal_read(column->texts[i], value))
        return NULL;
    tm_text text;
    const char *fault = convert_to_text(slice, column, i, &text);
    if (fault)
        return fault;
    return tm_text_number(text, value) ? NULL : "is not a number";
}

static void report_value(tm_slice *slice, tm_role role, size_t row, size_t i, const char *fault) {
    const tm_text *texts = slice->columns[role].texts;
    if (texts && tm_excerpt_size(texts[i]))
        tm_slice_fail(slice, role, row, "the %s '%.*s' %s", tm_role_name(role),
                      TM_EXCERPT(texts[i]), fault);
    else
        tm_slice_fail(slice, role, row, "the %s %s", tm_role_name(role), fault);
}

static void *convert_column(tm_slice *slice, tm_role role, converter *convert, const void *blank,
                            size_t size) {
    char *values = tm_slice_alloc(slice, value_count(slice, role), size);
    for (size_t row = 0, i = 0; values && row < slice->rows; row++) {
        bool failed = tm_row_failed(slice, row);
        for (; i < tm_row_start(slice, role, row + 1); i++) {
            const char *fault = convert(slice, &slice->columns[role], i, values + i * size);
            if (failed && (fault || role == TM_PREDICTION)) {
                memcpy(values + i * size, blank, size);
            } else if (fault) {
                report_value(slice, role, row, i, fault);
                return NULL;
            }
        }
    }
    if (slice->arena->failed) {
        tm_slice_out_of_memory(slice);
        return NULL;
    }
    return values;
}

static bool all_valid(const tm_text *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tm_utf8_valid_size(texts[i]) < texts[i].size)
            return false;
    return true;
}

const tm_text *tm_slice_text_lists(tm_slice *slice, tm_role role) {
    if (!slice->checked_texts[role]) {
        const tm_text *texts = slice->columns[role].texts;
        if (!texts || slice->failed ||
            !(slice->columns[role].valid_utf8 || all_valid(texts, value_count(slice, role))))
            texts = convert_column(slice, role, convert_to_text, &TM_TEXT_OF(""), sizeof *texts);
        slice->checked_texts[role] = texts;
    }
    return slice->checked_texts[role];
}

const double *tm_slice_number_lists(tm_slice *slice, tm_role role) {
    if (!slice->checked_numbers[role]) {
        const double *numbers = slice->columns[role].numbers;
        if (!numbers || slice->failed || !tm_all_finite(numbers, value_count(slice, role)))
            numbers = convert_column(slice, role, convert_to_number, &(double){0}, sizeof *numbers);
        slice->checked_numbers[role] = numbers;
    }
    return slice->checked_numbers[role];
}

static const void *one_for_each_row(tm_slice *slice, tm_role role, const void *lists,
                                    const void *blank, size_t size) {
    if (!lists || !slice->columns[role].offsets)
        return lists;
    char *values = tm_slice_alloc(slice, slice->rows, size);
    for (size_t row = 0; values && row < slice->rows; row++) {
        size_t count = tm_row_size(slice, role, row);
        if (count != 1 && !tm_row_failed(slice, row)) {
            tm_slice_fail(slice, role, row, "the %s must be one value, not a list of %zu",
                          tm_role_name(role), count);
            return NULL;
        }
        const char *value = (const char *)lists + tm_row_start(slice, role, row) * size;
        memcpy(values + row * size, count == 1 ? value : blank, size);
    }
    return values;
}

const tm_text *tm_slice_texts(tm_slice *slice, tm_role role) {
    return one_for_each_row(slice, role, tm_slice_text_lists(slice, role), &TM_TEXT_OF(""),
                            sizeof(tm_text));
}

const double *tm_slice_numbers(tm_slice *slice, tm_role role) {
    return one_for_each_row(slice, role, tm_slice_number_lists(slice, role), &(double){0},
                            sizeof(double));
}

const tm_text *tm_slice_references(tm_slice *slice) {
    for (size_t row = 0; slice->columns[TM_REFERENCE].offsets && row < slice->rows; row++)
        if (tm_row_size(slice, TM_REFERENCE, row) == 0) {
            tm_slice_fail(slice, TM_REFERENCE, row, "the list of references is empty");
            return NULL;
        }
    return tm_slice_text_lists(slice, TM_REFERENCE);
}

uint32_t *tm_slice_spell(tm_slice *slice, const tm_text *texts, size_t count,
                         tm_dictionary *spellings) {
    uint32_t *ids = texts ? tm_slice_alloc(slice, count, sizeof *ids) : NULL;
    for (size_t i = 0; ids && i < count; i++) {
        ids[i] = tm_dictionary_add(spellings, texts[i], slice->arena);
        if (ids[i] == TM_NO_ID) {
            tm_slice_out_of_memory(slice);
            return NULL;
        }
    }
    return ids;
}

/* Classes are few, so a small cache spares nearly every number its conversion to text. */
static bool label_numbers(tm_slice *slice, tm_role role, tm_dictionary *spellings, uint32_t *ids) {
    const double *numbers = tm_slice_numbers(slice, role);
    size_t rows = slice->rows;
    int shift = rows > 1024 ? 52 : 58;
    struct cached {
        uint64_t inverse; /* of the number's bits, so that zeros are a NaN, which never comes */
        uint32_t id;
    } *cache =
        numbers ? tm_arena_zeroed(slice->arena, (size_t)1 << (64 - shift), sizeof *cache) : NULL;
    for (size_t row = 0; cache && row < rows; row++) {
        uint64_t bits;
        memcpy(&bits, &numbers[row], sizeof bits);
        struct cached *cached = &cache[(bits ^ bits >> 32) * TM_SPREADER >> shift];
        if (__builtin_expect(cached->inverse != ~bits, false)) {
            tm_text spelling = tm_number_text(numbers[row], slice->arena);
            *cached = (struct cached){~bits, tm_dictionary_add(spellings, spelling, slice->arena)};
        }
        ids[row] = cached->id;
    }
    return numbers && (!slice->arena->failed || tm_slice_out_of_memory(slice));
}

uint32_t *tm_slice_labels(tm_slice *slice, tm_role role, tm_dictionary *spellings) {
    if (slice->columns[role].texts || slice->failed)
        return tm_slice_spell(slice, tm_slice_texts(slice, role), slice->rows, spellings);
    uint32_t *ids = tm_slice_alloc(slice, slice->rows, sizeof *ids);
    return ids && label_numbers(slice, role, spellings, ids) ? ids : NULL;
}
